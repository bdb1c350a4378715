"""Has Coq check the files that scripts.py writes, many in one call."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import mkdtemp

from verify.prove.coq.axioms import accepting_lines, fault_in_axioms, printing_lines
from verify.prove.coq.building import BUILT_IN, PROBLEMS, Build, OutOfTime, Rejected, proofs_path
from verify.prove.coq.installation import Unavailable
from verify.prove.coq.scripts import THEOREM

# These say nothing about the proof.
_EXHAUSTED = re.compile(r"Timeout!|Stack overflow|Out of memory|Anomaly|Coq ended with status|User interrupt")


def _imports(source: str) -> list[str]:
    lists = re.findall(rf"^From {BUILT_IN} Require \w+ ([\w ]+)\.", source, re.MULTILINE)
    return [name for names in lists for name in names.split()]


def library_of(source: str) -> dict[str, str]:
    """By name, the built-in files that `source` needs, directly or not."""
    files: dict[str, str] = {}
    for name in _imports(source):
        text = (proofs_path() / f"{name}.v").read_text(encoding="utf-8")
        files |= library_of(text) | {f"{name}.v": text}
    return files


def check_generated(build: Build, sources: Sequence[str], patience: float) -> dict[str, Exception | None]:
    """For each file, None if Coq accepts it, and else one of `PROBLEMS`."""
    outcomes: dict[str, Exception | None] = {}
    entries = {}
    for source in sources:
        try:
            compiled = [build.compiled(f"{BUILT_IN}/{name}.v") for name in _imports(source)]
        except PROBLEMS as fault:
            outcomes[source] = Unavailable(str(fault)) if isinstance(fault, Rejected) else fault
            continue
        entries[source] = build.cache.entry("generated", source, *compiled)
        if build.cache.read(entries[source]):
            outcomes[source] = None
    batches = [[source for source in entries if source not in outcomes]]
    while batches:
        if not (batch := batches.pop()):
            continue
        index, problem = _first_problem(build, batch, patience)
        if problem is None:
            for source in batch:
                outcomes[source] = None
                build.cache.write(entries[source], b"accepted")
        elif index is not None or len(batch) == 1:
            index = index or 0
            outcomes[batch[index]] = problem
            batches += [batch[:index], batch[index + 1 :]]
        else:
            batches += [[source] for source in batch]
    return outcomes


def _first_problem(
    build: Build, sources: Sequence[str], patience: float
) -> tuple[int | None, Exception | None]:
    """Checks `sources` in one call. Gives the index of the one at fault, if known, and the problem."""
    folder = Path(mkdtemp(prefix="generated", dir=build.scratch))
    libraries = " ".join(dict.fromkeys(name for source in sources for name in _imports(source)))
    lines = [*accepting_lines(), f"From {BUILT_IN} Require {libraries}."]
    lines.append(f"Set Default Timeout {math.ceil(patience / 4)}.")
    places = []
    for index, source in enumerate(sources):
        start = len(lines)
        lines += [f"Module Proof{index}.", *source.splitlines(), f"End Proof{index}."]
        places.append(range(start + 1, len(lines) + 1))
    uses = "".join(f"let use := Proof{index}.{THEOREM} in " for index in range(len(sources)))
    lines += [f"Definition audited := {uses}tt.", "Unset Default Timeout.", *printing_lines(folder.name)]
    (folder / "Batch.v").write_text("\n".join(lines) + "\n", encoding="utf-8")
    try:
        failure = build.failure_of(f"{folder.name}/Batch.v")
    except PROBLEMS as problem:
        return None, problem
    if not failure:
        return None, Rejected(fault) if (fault := fault_in_axioms(folder)) else None
    line = int(found[1]) if (found := re.search(r", line (\d+)", failure)) else 0
    at = next((index for index, place in enumerate(places) if line in place), None)
    cause = failure.partition("Error: ")[2] or failure
    if _EXHAUSTED.search(failure):
        return at, OutOfTime(f"Coq ran out of time or memory ({cause:.100})")
    place = "" if at is None else f"at line {line - places[at].start}: "
    with suppress(*PROBLEMS):
        if at is None or not build.coq.is_supported:
            return at, build.blamed(cause, f"{BUILT_IN}/{_imports(sources[0])[0]}.v")
        return at, Rejected(place + cause)
    return at, OutOfTime("Coq was stopped")

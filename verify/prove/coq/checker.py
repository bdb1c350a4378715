"""Asks Coq whether theorems prove their statements, what they say, and what they rest on."""

from __future__ import annotations

import json
import textwrap
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import astuple, dataclass
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

from verify.prove.coq import installation
from verify.prove.coq.axioms import accepting_lines, fault_in_axioms, printing_lines
from verify.prove.coq.building import BUILT_IN, OWN, PROBLEMS, Build, Programs, Rejected, proofs_path
from verify.prove.coq.definitions import reached_source
from verify.prove.coq.generated import check_generated

_DEFINITIONS = f"{BUILT_IN}/Definitions.v"


@dataclass(frozen=True)
class Theorem:
    """A theorem to check, by its file and its name."""

    file: Path
    name: str
    # The proposition that it has to prove, if one is prescribed.
    statement: str = ""
    # Whether its folder is itself the library `Verify`, as is proofs/ in a clone.
    is_built_in: bool = False

    @property
    def library(self) -> str:
        return BUILT_IN if self.is_built_in else OWN

    @property
    def place(self) -> str:
        """Its file in a `Build`."""
        return f"{self.library}/{self.file.name}"


@dataclass(frozen=True)
class Checked:
    """What a theorem states, once Coq has accepted its proof."""

    # As Coq prints it.
    statement: str
    # The same with nothing left implicit, and the source of the definitions that it reaches in its folder.
    meaning: str


def _audit_source(theorems: Sequence[Theorem], folder: str, *, with_mathcomp: bool) -> str:
    """The statements and the accepted axioms are read first, so that no file can change their meaning."""
    modules = [f"{theorem.library}.{theorem.file.stem}" for theorem in theorems]
    names = [f"{module}.{theorem.name}" for module, theorem in zip(modules, theorems, strict=True)]
    stated = {i: theorem.statement for i, theorem in enumerate(theorems) if theorem.statement}
    uses = "".join(
        f"let use{i} := proves {f'Claims.statement{i}' if i in stated else '_'} (@{name}) in "
        for i, name in enumerate(names)
    )
    lines = [
        "From Coq Require Import Reals List.",
        "Import ListNotations. Open Scope R_scope.",
        "Definition proves (P : Prop) (proof : P) := tt.",
        f"Require {BUILT_IN}.Definitions. Module Claims. Import {BUILT_IN}.Definitions." * bool(stated),
        *(f"Definition statement{i} : Prop := {statement}." for i, statement in stated.items()),
        "End Claims." * bool(stated),
        *accepting_lines(with_mathcomp=with_mathcomp),
        f"Require {' '.join(dict.fromkeys(modules))}.",
        "Set Printing Depth 1000000. Set Printing Width 100.",
        f"Definition audited := {uses}tt.",
        *printing_lines(folder),
        *(f'Redirect "{folder}/statement{i}" Check @{name}.' for i, name in enumerate(names)),
        "Set Printing All.",
        *(f'Redirect "{folder}/explicit{i}" Check @{name}.' for i, name in enumerate(names)),
    ]
    return "\n".join(lines) + "\n"


def _printed_type(answer: Path) -> str:
    """What `Check` printed, without the name on its first line."""
    return textwrap.dedent(answer.read_text(encoding="utf-8").partition("\n")[2].replace(":", " ", 1)).strip()


def _audit(build: Build, theorems: Sequence[Theorem]) -> list[Checked]:
    """The message of a rejection is exact only for a single theorem."""
    first = theorems[0]
    # Made after compiling, under a random name, so that no file can have written its answers there.
    folder = Path(mkdtemp(prefix="audit", dir=build.scratch))
    source = _audit_source(theorems, folder.name, with_mathcomp=build.uses_mathcomp(first.place))
    (folder / "Audit.v").write_text(source, encoding="utf-8")
    if failure := build.failure_of(f"{folder.name}/Audit.v"):
        wanted = f"a proof of the claim, which is {first.statement}" if first.statement else "a theorem"
        cause = failure.partition("Error: ")[2] or failure
        message = f"{first.name} in {first.file.name} is not {wanted}. {cause}"
        raise build.blamed(message, first.place * first.is_built_in) if len(theorems) == 1 else Rejected()
    if fault := fault_in_axioms(folder):
        raise Rejected(fault)
    checked = []
    for i, theorem in enumerate(theorems):
        explicit = _printed_type(folder / f"explicit{i}.out")
        texts = build.sources(theorem.place).items()
        own = {Path(file).stem: text for file, text in texts if file.startswith(theorem.library)}
        meaning = "\n".join([" ".join(explicit.split()), *reached_source(explicit, own)])
        checked.append(Checked(_printed_type(folder / f"statement{i}.out"), meaning))
    return checked


class Coq:
    """Checks each theorem once. One thread uses it, and any other may `stop` it."""

    def __init__(self, patience: float) -> None:
        self._programs = Programs(patience)
        self._scratch = TemporaryDirectory(prefix="verify-coq-")
        self._builds: dict[tuple[Path, str], Build] = {}
        self._outcomes: dict[Theorem, Checked | Exception] = {}
        self._generated: dict[str, Exception | None] = {}

    def stop(self) -> None:
        """Kill the running program, and start no other."""
        self._programs.stop()

    def clean_up(self) -> None:
        """Remove the scratch folder, and what is old in the cache."""
        self._scratch.cleanup()
        for build in list(self._builds.values())[:1]:
            build.cache.prune()

    def check(self, theorem: Theorem) -> Checked:
        """What `theorem` states, if the proof counts. Raises one of `PROBLEMS`."""
        self.prepare([theorem])
        if isinstance(outcome := self._outcomes[theorem], Exception):
            raise outcome
        return outcome

    def check_generated(self, sources: Iterable[str]) -> dict[str, Exception | None]:
        """For each file of scripts.py, None if Coq accepts it, and else one of `PROBLEMS`."""
        sources = list(dict.fromkeys(sources))
        if new := [source for source in sources if source not in self._generated]:
            try:
                build = self._build(Theorem(proofs_path() / "Definitions.v", "", is_built_in=True))
                self._generated |= check_generated(build, new, self._programs.patience)
            except PROBLEMS as problem:
                self._generated |= dict.fromkeys(new, problem)
        return {source: self._generated[source] for source in sources}

    def compile(self, theorems: Iterable[Theorem]) -> None:
        """Compile their files ahead of time."""
        for theorem in theorems:
            with suppress(*PROBLEMS):
                self._entry(theorem)

    def prepare(self, theorems: Iterable[Theorem]) -> None:
        """Check many theorems together, since tracing the axioms of the reals takes seconds."""
        batches = defaultdict(list)
        for theorem in (theorem for theorem in dict.fromkeys(theorems) if theorem not in self._outcomes):
            try:
                build = self._build(theorem)
                if stored := build.cache.read(self._entry(theorem)):
                    self._outcomes[theorem] = Checked(*json.loads(stored))
                else:
                    batches[build, build.uses_mathcomp(theorem.place)].append(theorem)
            except PROBLEMS as problem:
                self._outcomes[theorem] = problem
        for (build, _), batch in batches.items():
            self._check_together(build, batch)

    def _check_together(self, build: Build, theorems: Sequence[Theorem]) -> None:
        try:
            for theorem, outcome in zip(theorems, _audit(build, theorems), strict=True):
                self._outcomes[theorem] = outcome
                build.cache.write(self._entry(theorem), json.dumps(astuple(outcome)).encode())
        except PROBLEMS as problem:
            if len(theorems) == 1:
                self._outcomes[theorems[0]] = problem
            else:
                self._check_together(build, theorems[: len(theorems) // 2])
                self._check_together(build, theorems[len(theorems) // 2 :])

    def _entry(self, theorem: Theorem) -> Path:
        """Where the cache keeps its outcome. This compiles what it needs."""
        build = self._build(theorem)
        files = [_DEFINITIONS] * bool(theorem.statement) + [theorem.place]
        compiled = list(map(build.compiled, files))
        audit = _audit_source([theorem], "", with_mathcomp=True)
        return build.cache.entry(audit, *compiled, *build.sources(theorem.place).values())

    @cached_property
    def _installation(self) -> installation.Installation | installation.Unavailable:
        try:
            return installation.find()
        except installation.Unavailable as reason:
            return reason

    def _build(self, theorem: Theorem) -> Build:
        if isinstance(coq := self._installation, Exception):
            raise coq
        if (key := (theorem.file.parent, theorem.library)) not in self._builds:
            folders = {BUILT_IN: proofs_path(), theorem.library: theorem.file.parent}
            self._builds[key] = Build(folders, Path(mkdtemp(dir=self._scratch.name)), coq, self._programs)
        return self._builds[key]

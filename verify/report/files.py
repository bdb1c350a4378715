"""Writes reports so that a reader never sees half of one."""

from __future__ import annotations

import re
import uuid
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from os.path import lexists
from pathlib import Path
from tempfile import TemporaryFile

from verify.errors import InputError
from verify.kernel.verdict import Verdict
from verify.prove.coq import scripts
from verify.prove.coq.building import BUILT_IN
from verify.prove.coq.generated import library_of
from verify.prove.refutations.certificate import FIRST_LINE
from verify.report.document import Run
from verify.report.html.page import page
from verify.report.junit import junit
from verify.report.markdown import summary
from verify.report.paper import page as paper
from verify.run.results import Result
from verify.shell import command_line

# How each file that we write begins, in every release. Any other file of that name is someone's own.
_REPORT_OPENINGS = {
    "results.json": r'\{\s*"format": \d+,\s*"run": \{\s*"seed"',
    "summary.md": r"# Verification results\s+\*\*.*\*\* Seed -?\d+, profile `",
    "junit.xml": r'<\?xml .*\s*<testsuites>\s*<testsuite name="verify" tests=',
    "index.html": r"(?s)<!doctype html>.{,500}default-src 'none'.{,500}<title>Verification results</title>",
}
_OPENING_BYTES = 16384


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot write to {path}: {error.strerror}") from None


def require_writable(folder: Path) -> None:
    """Fail before a long run rather than after it."""
    with _writing(folder):
        existing = next(path for path in (folder, *folder.absolute().parents) if path.exists())
        TemporaryFile(dir=existing).close()


def _begins_with(path: Path, opening: str) -> bool:
    if path.is_file():
        with suppress(OSError), path.open("rb") as file:
            return bool(re.match(opening.encode(), file.read(_OPENING_BYTES)))
    return False


def require_report_folder(folder: Path) -> None:
    """Refuse a folder that cannot be written to, or where a report would replace someone's own file."""
    require_writable(folder)
    for name, opening in _REPORT_OPENINGS.items():
        if lexists(path := folder / name) and not _begins_with(path, opening):
            raise InputError(
                f"{path} was not written by verify; remove it, or name another folder with --out"
            )


def replace_files(contents: Mapping[Path, str]) -> None:
    """Write every file under a temporary name first, and only then move them all into place."""
    drafts = {path: path.with_name(f".{path.name}.{uuid.uuid4().hex}") for path in contents}
    try:
        for path, draft in drafts.items():
            with _writing(path):
                path.parent.mkdir(parents=True, exist_ok=True)
                draft.write_text(contents[path], encoding="utf-8", errors="backslashreplace", newline="\n")
        for path, draft in drafts.items():
            with _writing(path):
                draft.replace(path)
    finally:
        for draft in filter(Path.exists, drafts.values()):
            draft.unlink()


def _places(id: str, folder: Path) -> tuple[Path, Path]:
    """The usual file for a certificate, and the one for an id that differs from another only in case."""
    return folder / "witnesses" / f"{id}.py", folder / "witnesses" / f"{id}.{zlib.crc32(id.encode()):08x}.py"


def _is_certificate(path: Path) -> bool:
    return not path.is_symlink() and _begins_with(path, re.escape(FIRST_LINE))


def _certificates(run: Run, folder: Path) -> dict[str, tuple[Path, str]]:
    """By id, the scripts to write and their files. Someone else's file keeps its place."""
    # Windows and macOS take Bound.py and bound.py for one file, and a report may be unpacked there.
    spellings = Counter(result.id.casefold() for result in run.results)
    certificates = {}
    for result in run.results:
        if result.counterexample and result.counterexample.script:
            usual, distinct = _places(result.id, folder)
            path = distinct if spellings[result.id.casefold()] > 1 else usual
            if _is_certificate(path) or not lexists(path):
                certificates[result.id] = path, result.counterexample.script
    return certificates


def _coq_place(id: str, folder: Path) -> Path:
    return folder / "witnesses" / scripts.file_name(id)


def _is_coq_file(path: Path) -> bool:
    return not path.is_symlink() and _begins_with(path, re.escape(scripts.FIRST_LINE))


def _coq_files(run: Run, folder: Path) -> dict[str, tuple[Path, str]]:
    """By id, the Coq files to write. Someone else's file keeps its place."""
    sources = {result.id: proof.source for result in run.results for proof in result.proofs if proof.source}
    places = {id: _coq_place(id, folder) for id in sources}
    return {id: (path, sources[id]) for id, path in places.items() if _is_coq_file(path) or not lexists(path)}


def _coq_library(sources: Iterable[str], folder: Path) -> dict[Path, str]:
    """Copies of what they import, so that the folder can be checked without this package."""
    imports = {
        "\n".join(line for line in source.splitlines() if line.startswith("From ")) for source in sources
    }
    copies = {
        folder
        / "witnesses"
        / BUILT_IN
        / name: f"{scripts.FIRST_LINE} It needs this copy of a library. *)\n{text}"
        for lines in imports
        for name, text in library_of(lines).items()
    }
    return {path: text for path, text in copies.items() if _is_coq_file(path) or not lexists(path)}


def with_replay_commands(run: Run, folder: Path) -> Run:
    """Give each result the commands that check its witness again, once the reports are in `folder`."""
    certificates = _certificates(run, folder)

    def commands(result: Result) -> list[str]:
        if not result.counterexample:
            return []
        replay = ["verify", "replay", str(folder / "results.json"), "-k", result.id]
        if result.id in certificates:
            return [command_line(["python", str(certificates[result.id][0])]), command_line(replay)]
        if result.counterexample.script:
            return [command_line(replay, "another file is in the place of its certificate")]
        if result.verdict is Verdict.REFUTED:
            return [command_line(replay, "no standalone script can check this witness")]
        return [command_line(replay)]

    return replace(run, results=[replace(result, replay=commands(result)) for result in run.results])


def write_reports(run: Run, folder: Path) -> Run:
    """Replace the four reports, and bring the certificates up to date. Returns the run as it is saved."""
    require_report_folder(folder)
    run = with_replay_commands(run, folder)
    by_id = _certificates(run, folder)
    coq_files = _coq_files(run, folder)
    certificates = dict([*by_id.values(), *coq_files.values()])
    certificates |= _coq_library((source for _, source in coq_files.values()), folder)
    reports = {
        "results.json": run.to_json(),
        "summary.md": (paper.summary if run.paper else summary)(run),
        "junit.xml": junit(run),
        "index.html": (paper.page if run.paper else page)(
            run,
            *(
                {id: path.relative_to(folder) for id, (path, _) in files.items()}
                for files in (by_id, coq_files)
            ),
        ),
    }
    replace_files(certificates | {folder / name: text for name, text in reports.items()})
    places = {path for r in run.results for path in (*_places(r.id, folder), _coq_place(r.id, folder))}
    for path in places - certificates.keys():
        if _is_certificate(path) or _is_coq_file(path):
            with _writing(path):
                path.unlink(missing_ok=True)
    return run

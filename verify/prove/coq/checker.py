"""Compiles Coq files in a scratch folder, and asks Coq what their theorems say and rest on."""

from __future__ import annotations

import math
import re
import shutil
import subprocess
import textwrap
import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

import verify
from verify.prove.coq.definitions import reached_source

# By the module of Coq's library that declares them.
STANDARD_AXIOMS = {
    "Coq.Reals.ClassicalDedekindReals": ("sig_forall_dec", "sig_not_dec"),
    "Coq.Logic.FunctionalExtensionality": ("functional_extensionality_dep",),
    "Coq.Logic.Classical_Prop": ("classic",),
    "Coq.Logic.Description": ("constructive_definite_description",),
    "Coq.Logic.ClassicalEpsilon": ("constructive_indefinite_description",),
}
_BUILT_IN, _OWN = "Verify", "Local"
_DEFINITIONS = "Definitions"
_LONGEST_MESSAGE = 1500


class Rejected(Exception):
    """Why a proof does not count."""


class OutOfTime(Exception):
    """Coq was stopped, which says nothing about the proof."""


@dataclass(frozen=True)
class Theorem:
    """A theorem to check, by its file and its name."""

    file: Path
    name: str
    # The proposition that it has to prove, if one is prescribed.
    statement: str = ""
    # Whether its folder is itself the library `Verify`, as is proofs/ in a clone.
    is_built_in: bool = False


@dataclass(frozen=True)
class Checked:
    """What a theorem states, once Coq has accepted its proof."""

    # As Coq prints it.
    statement: str
    # The same with nothing left implicit, and the source of the definitions that it reaches in its folder.
    meaning: str


def is_installed() -> bool:
    """Whether the programs of Coq are on the path."""
    return all(map(shutil.which, ("coqc", "coqdep")))


def proofs_path() -> Path:
    """The built-in proofs: inside the package when it is installed, beside it in a checkout."""
    package = Path(verify.__file__).resolve().parent
    return package / "proofs" if (package / "proofs").is_dir() else package.parent / "proofs"


def _statements(theorems: Sequence[Theorem]) -> list[str]:
    stated = [
        f"Definition statement{i} : Prop := {t.statement}." for i, t in enumerate(theorems) if t.statement
    ]
    return stated and [
        f"Require {_BUILT_IN}.{_DEFINITIONS}.",
        "Module Claims.",
        f"Import {_BUILT_IN}.{_DEFINITIONS}.",
        *stated,
        "End Claims.",
    ]


def _audit_source(root: str, theorems: Sequence[Theorem], folder: str) -> str:
    """Statements are read before the files are loaded, so that those cannot change their meaning.

    They are never imported, so that their own axioms print with a qualifier, and only Coq's print bare.
    """
    indexed = list(enumerate(theorems))
    modules = [f"{root}.{theorem.file.stem}" for theorem in theorems]
    names = [f"{root}.{theorem.file.stem}.{theorem.name}" for theorem in theorems]
    uses = "".join(
        f"let use{i} := proves {f'Claims.statement{i}' if theorem.statement else '_'} (@{names[i]}) in "
        for i, theorem in indexed
    )
    lines = [
        "From Coq Require Import Reals List.",
        f"Require {' '.join(STANDARD_AXIOMS)}.",
        "Import ListNotations. Open Scope R_scope.",
        "Definition proves (P : Prop) (proof : P) := tt.",
        *_statements(theorems),
        f"Require {' '.join(dict.fromkeys(modules))}.",
        f"Import {' '.join(STANDARD_AXIOMS)}.",
        "Set Printing Depth 1000000. Set Printing Width 100.",
        f"Definition audited := {uses}tt.",
        f'Redirect "{folder}/assumptions" Print Assumptions audited.',
        *(f'Redirect "{folder}/statement{i}" Check @{name}.' for i, name in enumerate(names)),
        "Set Printing All.",
        *(f'Redirect "{folder}/explicit{i}" Check @{name}.' for i, name in enumerate(names)),
    ]
    return "\n".join(lines) + "\n"


def _unaccepted(assumptions: str) -> list[str]:
    """All that `Print Assumptions` lists but the standard axioms. A line of unknown form is among it."""
    entries = [line.partition(" :")[0] for line in assumptions.splitlines() if line[:1].strip()]
    if entries == ["Closed under the global context"]:
        return []
    if entries[:1] != ["Axioms:"]:
        return entries or ["something that Coq did not print"]
    return [entry for entry in entries[1:] if not any(entry in names for names in STANDARD_AXIOMS.values())]


def _printed_type(answer: Path) -> str:
    """What `Check` printed, without the name on its first line."""
    return textwrap.dedent(answer.read_text(encoding="utf-8").partition("\n")[2].replace(":", " ", 1)).strip()


class Coq:
    """Compiles each file once. One thread uses it, and any other may `stop` it."""

    def __init__(self, patience: float) -> None:
        self._patience = patience
        self._scratch = TemporaryDirectory(prefix="verify-coq-")
        self._root = Path(self._scratch.name)
        self._copies: dict[tuple[Path, str], str] = {}
        self._compiled: dict[str, Rejected | OutOfTime | None] = {}
        # For each file, those of its own folder that it imports or loads.
        self._imports: dict[str, list[str]] = {}
        self._outcomes: dict[Theorem, Checked | Rejected | OutOfTime] = {}
        self._starting = threading.Lock()
        self._process: subprocess.Popen[str] | None = None
        self._is_stopped = False

    def stop(self) -> None:
        """Kill the running program, and start no other."""
        with self._starting:
            self._is_stopped = True
            if self._process:
                self._process.kill()

    def clean_up(self) -> None:
        """Remove the scratch folder."""
        self._scratch.cleanup()

    def check(self, theorem: Theorem) -> Checked:
        """What `theorem` states, if the proof counts. Raises `Rejected` or `OutOfTime`."""
        self.prepare([theorem])
        if isinstance(outcome := self._outcomes[theorem], Exception):
            raise outcome
        return outcome

    def prepare(self, theorems: Sequence[Theorem]) -> None:
        """Check theorems of one folder together, since tracing the axioms of the reals takes seconds."""
        theorems = [theorem for theorem in dict.fromkeys(theorems) if theorem not in self._outcomes]
        try:
            self._outcomes.update(zip(theorems, self._audit(theorems) if theorems else (), strict=True))
        except (Rejected, OutOfTime) as error:
            if len(theorems) == 1:
                self._outcomes[theorems[0]] = error
            else:
                self.prepare(theorems[: len(theorems) // 2])
                self.prepare(theorems[len(theorems) // 2 :])

    def _audit(self, theorems: Sequence[Theorem]) -> list[Checked]:
        """The message of a rejection is exact only for a single theorem."""
        root = _BUILT_IN if theorems[0].is_built_in else _OWN
        copy = self._copy_of(theorems[0].file.parent, root)
        for file in (theorem.file for theorem in theorems):
            if not file.is_file():
                raise Rejected(f"{file} does not exist")
            self._compile(f"{copy}/{file.name}")
        if any(theorem.statement for theorem in theorems):
            library = copy if root == _BUILT_IN else self._copy_of(proofs_path(), _BUILT_IN)
            self._compile(f"{library}/{_DEFINITIONS}.v")
        # Made after compiling, under a random name, so that no file can have written its answers there.
        folder = Path(mkdtemp(prefix="audit", dir=self._root))
        (folder / "Audit.v").write_text(_audit_source(root, theorems, folder.name), encoding="utf-8")
        if failure := self._coqc(copy, f"{folder.name}/Audit.v"):
            wanted = (
                f"a proof of the claim, which is {theorems[0].statement}" if theorems[0].statement else ""
            )
            message = failure.partition("Error: ")[2] or failure
            raise Rejected(f"{theorems[0].name} in {file.name} is not {wanted or 'a theorem'}. {message}")
        if unaccepted := _unaccepted((folder / "assumptions.out").read_text(encoding="utf-8")):
            raise Rejected(f"it rests on what is admitted, assumed or unchecked: {'; '.join(unaccepted)}")
        checked = []
        for i, theorem in enumerate(theorems):
            explicit = _printed_type(folder / f"explicit{i}.out")
            source = reached_source(explicit, self._sources(f"{copy}/{theorem.file.name}", {}))
            meaning = "\n".join([" ".join(explicit.split()), *source])
            checked.append(Checked(_printed_type(folder / f"statement{i}.out"), meaning))
        return checked

    def _sources(self, file: str, sources: dict[str, str]) -> dict[str, str]:
        """Add the text of `file` to `sources`, after the texts of the files that it imports."""
        if (name := Path(file).stem) not in sources:
            for needed in self._imports.get(file, ()):
                self._sources(needed, sources)
            sources[name] = (self._root / file).read_text(encoding="utf-8-sig", errors="replace")
        return sources

    def _copy_of(self, folder: Path, root: str) -> str:
        """Only sources are copied: a stale .vo must not stand in for one."""
        if (folder, root) not in self._copies:
            name = self._copies[folder, root] = f"{root}{len(self._copies)}"
            (self._root / name).mkdir()
            for file in folder.glob("*.v"):
                # Coq reports it as missing to the proofs that need it.
                with suppress(OSError):
                    shutil.copyfile(file, self._root / name / file.name)
        return self._copies[folder, root]

    def _compile(self, file: str) -> None:
        if file not in self._compiled:
            copy, _, name = file.partition("/")
            self._compiled[file] = Rejected(f"{name} imports itself, directly or not")
            try:
                rule = self._run("coqdep", copy, file).stdout.partition("\n")[0].partition(": ")[2]
                own = re.findall(rf"(?<!\S)({copy}/\S+\.v)o?\b", rule)
                self._imports[file] = [needed for needed in own if needed != file]
                for needed in re.findall(rf"(?<!\S)((?:{_BUILT_IN}\d+|{copy})/\S+\.v)o\b", rule):
                    self._compile(needed)
                if failure := self._coqc(copy, file):
                    raise Rejected(f"{name} does not compile. {failure.replace(f'./{copy}/', '')}")
                self._compiled[file] = None
            except (Rejected, OutOfTime) as error:
                self._compiled[file] = error
        if problem := self._compiled[file]:
            raise problem

    def _coqc(self, copy: str, file: str) -> str:
        """What went wrong, if anything."""
        # Coq's own limit ends it even if this process is killed.
        limit = f"Default Timeout={math.ceil(2 * self._patience)}"
        done = self._run("coqc", copy, "-q", "-noglob", "-w", "-all", "-set", limit, file)
        if done.returncode == 0:
            return ""
        return textwrap.shorten(done.stderr, _LONGEST_MESSAGE) or f"coqc ended with status {done.returncode}"

    def _run(self, program: str, copy: str, *arguments: str) -> subprocess.CompletedProcess[str]:
        libraries = ["-Q", copy, _BUILT_IN]
        if copy.startswith(_OWN):
            libraries = ["-Q", self._copy_of(proofs_path(), _BUILT_IN), _BUILT_IN, "-R", copy, _OWN]
        command = [program, *libraries, *arguments]
        with self._starting:
            if self._is_stopped:
                raise OutOfTime("the run was interrupted")
            try:
                process = self._process = subprocess.Popen(
                    command,
                    cwd=self._root,
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.PIPE,
                    encoding="utf-8",
                    errors="replace",
                )
            except OSError as error:
                raise Rejected(f"{program} cannot be started: {error.strerror}") from None
        with process:
            try:
                output, errors = process.communicate(timeout=self._patience)
            except subprocess.TimeoutExpired:
                process.kill()
                raise OutOfTime(
                    f"Coq took over {self._patience:g} s on one file, so it was stopped"
                ) from None
        return subprocess.CompletedProcess(command, process.returncode, output, errors)

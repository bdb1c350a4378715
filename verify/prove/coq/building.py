"""Compiles the Coq files of one folder in a scratch folder, with the built-in ones beside them."""

from __future__ import annotations

import math
import re
import secrets
import subprocess
import textwrap
import threading
from contextlib import suppress
from pathlib import Path

import verify
from verify.prove.coq.cache import Cache
from verify.prove.coq.installation import (
    INSTALL,
    SUPPORTED_VERSION,
    Installation,
    Unavailable,
    missing_library,
)

BUILT_IN, OWN = "Verify", "Local"
_LONGEST_MESSAGE = 1500
# Such a file may read what its imports do not show.
_READS_ELSEWHERE = re.compile(rb"\b(Load|LoadPath|ML)\b")


class Rejected(Exception):
    """Why a proof does not count."""


class OutOfTime(Exception):
    """Coq was stopped, which says nothing about the proof."""


PROBLEMS = (Rejected, OutOfTime, Unavailable)


def proofs_path() -> Path:
    """The built-in proofs: inside the package when it is installed, beside it in a checkout."""
    package = Path(verify.__file__).resolve().parent
    return package / "proofs" if (package / "proofs").is_dir() else package.parent / "proofs"


class Programs:
    """Runs one program at a time. One thread uses it, and any other may `stop` it."""

    def __init__(self, patience: float) -> None:
        self.patience = patience
        self._starting = threading.Lock()
        self._process: subprocess.Popen[str] | None = None
        self._is_stopped = False

    def stop(self) -> None:
        """Kill the running program, and start no other."""
        with self._starting:
            self._is_stopped = True
            if self._process:
                self._process.kill()

    def run(self, command: list[str], folder: Path) -> subprocess.CompletedProcess[str]:
        """Raises `OutOfTime` or `Unavailable`."""
        with self._starting:
            if self._is_stopped:
                raise OutOfTime("the run was interrupted")
            try:
                process = self._process = subprocess.Popen(
                    command,
                    cwd=folder,
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.PIPE,
                    encoding="utf-8",
                    errors="replace",
                )
            except OSError as error:
                raise Unavailable(
                    f"{command[0]} does not start ({error}); install Coq with {INSTALL}"
                ) from None
        with process:
            try:
                output, errors = process.communicate(timeout=self.patience)
            except subprocess.TimeoutExpired:
                process.kill()
                raise OutOfTime(f"Coq took over {self.patience:g} s on one file, so it was stopped") from None
        return subprocess.CompletedProcess(command, process.returncode, output, errors)


class Build:
    """Files are named by their library, as in "Verify/Definitions.v". Each is compiled once."""

    def __init__(
        self, folders: dict[str, Path], scratch: Path, coq: Installation, programs: Programs
    ) -> None:
        self.scratch, self.coq, self.cache, self._programs = scratch, coq, Cache(coq.fingerprint), programs
        self._folders = folders
        self._sources: dict[str, bytes] = {}
        # Only sources are copied: a stale .vo must not stand in for one.
        for library, folder in folders.items():
            (scratch / library).mkdir()
            for file in sorted(folder.glob("*.v")):
                # Coq reports it as missing to the proofs that need it.
                with suppress(OSError):
                    self._sources[f"{library}/{file.name}"] = source = file.read_bytes()
                    (scratch / library / file.name).write_bytes(source)
        self._compiled: dict[str, bytes | Exception] = {}
        # For each file, those that it imports or loads.
        self._imports: dict[str, list[str]] = {}

    def compiled(self, file: str) -> bytes:
        """The content of its .vo file. Raises one of `PROBLEMS`."""
        if file not in self._compiled:
            self._compiled[file] = Rejected(f"{Path(file).name} imports itself, directly or not")
            try:
                self._compiled[file] = self._compile(file)
            except PROBLEMS as problem:
                self._compiled[file] = problem
        if isinstance(outcome := self._compiled[file], Exception):
            raise outcome
        return outcome

    def _compile(self, file: str) -> bytes:
        library, _, name = file.partition("/")
        if file not in self._sources:
            raise Rejected(f"{self._folders[library] / name} does not exist, or cannot be read")
        needed = re.findall(rf"(?<!\S)((?:{BUILT_IN}|{OWN})/\S+\.v)(o?)\b", self._rule(file))
        self._imports[file] = [other for other, _ in needed if other != file]
        source, target = self._sources[file], self.scratch / f"{file}o"
        imported = [self.compiled(other) for other, is_imported in needed if is_imported]
        entry = self.cache.entry(
            file, source, *imported, secrets.token_hex() * bool(_READS_ELSEWHERE.search(source))
        )
        if (content := self.cache.read(entry)) is not None:
            target.write_bytes(content)
            return content
        if failure := self.failure_of(file) or "Coq wrote nothing" * (not target.is_file()):
            message = f"{name} does not compile. {failure.replace(f'./{library}/', '')}"
            raise self.blamed(message, file if library == BUILT_IN else "")
        self.cache.write(entry, content := target.read_bytes())
        return content

    def _rule(self, file: str) -> str:
        """The files that `file` needs, as a rule for Make lists them."""
        entry = self.cache.entry("imports", file, *self._sources, *self._sources.values())
        if (rule := self.cache.read(entry)) is None:
            done = self._run(self.coq.list_imports, file)
            rule = done.stdout.partition("\n")[0].partition(": ")[2].encode()
            if done.returncode == 0:
                self.cache.write(entry, rule)
        return rule.decode()

    def sources(self, file: str) -> dict[str, str]:
        """The text of `file`, after those of the files that it needs."""
        texts: dict[str, str] = {}
        for needed in self._imports.get(file, ()):
            texts |= self.sources(needed) if needed not in texts else {}
        return texts | {file: self._sources[file].decode("utf-8-sig", errors="replace")}

    def uses_mathcomp(self, file: str) -> bool:
        """Whether it or a file that it needs names that library."""
        return any(
            re.search(r"\bRequire\b[^.]*\bmathcomp\b|\bFrom mathcomp\b", t)
            for t in self.sources(file).values()
        )

    def failure_of(self, file: str) -> str:
        """Compile it, and say what went wrong, if anything."""
        # Coq's own limit ends it even if this process is killed.
        limit = f"Default Timeout={math.ceil(2 * self._programs.patience)}"
        done = self._run(self.coq.compile, "-q", "-noglob", "-w", "-all", "-set", limit, file)
        if done.returncode == 0:
            return ""
        return textwrap.shorten(done.stderr, _LONGEST_MESSAGE) or f"Coq ended with status {done.returncode}"

    def blamed(self, message: str, built_in_file: str) -> Exception:
        """The fault of the proof, unless this machine lacks a library, or the Coq of a built-in file."""
        if advice := missing_library(message):
            return Unavailable(advice)
        (self.scratch / "Probe.v").write_text("From Coq Require Import Reals Lra.\n", encoding="utf-8")
        if failure := self.failure_of("Probe.v"):
            return Unavailable(f"Coq cannot load its own reals ({failure:.200}); install it with {INSTALL}")
        if built_in_file and (not self.coq.is_supported or self.uses_mathcomp(built_in_file)):
            return Unavailable(
                f"the built-in proofs are written for Coq {SUPPORTED_VERSION} and mathcomp-analysis 0.6, and "
                f"fail on this Coq {self.coq.version} ({message:.200}); Debian 12 has them: {INSTALL}"
            )
        return Rejected(message)

    def _run(self, program: tuple[str, ...], *arguments: str) -> subprocess.CompletedProcess[str]:
        libraries = ["-Q", BUILT_IN, BUILT_IN, *["-R", OWN, OWN] * (OWN in self._folders)]
        return self._programs.run([*program, *libraries, *arguments], self.scratch)

"""Finds Coq, or Rocq as it is called from version 9, and says what to install where it falls short."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import platformdirs

# The built-in proofs are written for this one.
SUPPORTED_VERSION = "8.16"
INSTALL = "`apt install coq libcoq-coquelicot libcoq-mathcomp-analysis`"
_NAMES = [(("coqc",), ("coqdep",)), (("rocq", "compile"), ("rocq", "dep"))]
_PACKAGES = {
    "coquelicot": "libcoq-coquelicot",
    "mathcomp": "libcoq-mathcomp-analysis",
    "hb": "libcoq-mathcomp-analysis",
    "interval": "libcoq-interval",
    "flocq": "libcoq-flocq",
}
_STARTUP_SECONDS = 60


class Unavailable(Exception):
    """This machine cannot check the proof, which says nothing about it. The message says what to install."""


@dataclass(frozen=True)
class Installation:
    """The commands that compile a file and list what it imports."""

    compile: tuple[str, ...]
    list_imports: tuple[str, ...]
    version: str
    # Changes with the programs and with any installed library.
    fingerprint: str

    @property
    def is_supported(self) -> bool:
        """Whether the built-in proofs are known to compile on this version."""
        return f"{self.version}.".startswith(f"{SUPPORTED_VERSION}.")


def _commands() -> tuple[tuple[str, ...], tuple[str, ...]] | None:
    return next((pair for pair in _NAMES if all(shutil.which(command[0]) for command in pair)), None)


def _answer(command: tuple[str, ...], option: str) -> str:
    try:
        done = subprocess.run(
            [*command, option], capture_output=True, text=True, timeout=_STARTUP_SECONDS, check=True
        )
    except (OSError, ValueError, subprocess.SubprocessError) as error:
        raise Unavailable(f"{command[0]} does not start ({error}); install Coq with {INSTALL}") from None
    return done.stdout.strip()


def _libraries(root: Path) -> list[tuple[str, int, int]]:
    """Each compiled library that Coq can find, with its size and time."""
    listed = os.pathsep.join(os.environ.get(name, "") for name in ("COQPATH", "ROCQPATH")).split(os.pathsep)
    shared = platformdirs.site_data_dir("coq", multipath=True).split(os.pathsep)
    folders = [root, platformdirs.user_data_path("coq"), *map(Path, filter(None, [*listed, *shared]))]
    files = (file for folder in folders for file in folder.rglob("*.vo") if file.is_file())
    return sorted((str(file), (status := file.stat()).st_size, status.st_mtime_ns) for file in files)


def find() -> Installation:
    """The Coq of this machine. Raises `Unavailable`."""
    if (commands := _commands()) is None:
        raise Unavailable(f"Coq is not installed; get it with {INSTALL}")
    banner, root = _answer(commands[0], "--version"), _answer(commands[0], "-where")
    version = re.search(r"version (\S+)", banner)
    fingerprint = repr([banner, shutil.which(commands[0][0]), _libraries(Path(root)) if root else ""])
    return Installation(*commands, version[1] if version else "unknown", fingerprint)


def missing_library(message: str) -> str:
    """What to install, if Coq's `message` says that a library is missing. A bare name is a user's file."""
    found = re.search(
        r"(?:bound to logical path|[Uu]nable to locate library) (?:matching suffix )?(\S+?)"
        r"(?: (?:with|and) prefix (\S+?))?\.?(?:\s|$)",
        " ".join(message.split()),
    )
    library, dot, _ = ".".join(filter(None, found.groups()[::-1] if found else ())).partition(".")
    if package := _PACKAGES.get(library.lower()):
        return f"the Coq library {library} is not installed; get it with `apt install {package}`"
    is_foreign = dot and library not in ("Coq", "Stdlib", "Verify", "Local")
    return f"the Coq library {library} is not installed; install it" if is_foreign else ""

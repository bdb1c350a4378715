"""Which file each entry of a baseline came from, and so what it means that a run lacks the entry."""

from __future__ import annotations

import os
from collections.abc import Sequence
from enum import Enum, auto
from pathlib import Path

from verify.errors import InputError
from verify.run.claims import Located
from verify.run.loading import catalogue_of, catalogue_path, claim_files, claims_in

# Stands for the folder of the built-in claims, which differs between a clone and an installed package.
_CATALOGUE = "<catalogue>/"


class Absence(Enum):
    """Why a run lacks a claim of the baseline."""

    # Its file is under the paths of the run, and no longer has it.
    REMOVED = auto()
    # Its file is unknown, or is outside the paths and no longer has it.
    LOST = auto()
    # Its file was not run.
    ELSEWHERE = auto()


class Origins:
    """Names the files of one run as a baseline does: from its own folder, so that a project can move."""

    def __init__(self, baseline: Path, paths: Sequence[Path], claims: Sequence[Located]) -> None:
        self._folder = baseline.parent.resolve()
        self._paths = paths
        self._catalogue = next(filter(None, (catalogue_of(e.path) for e in claims)), catalogue_path())
        self._as_reached = {file.resolve(): file for path in paths for file in claim_files(path)}

    def of(self, entry: Located) -> str:
        """The origin to store. A file behind a link is named by the link, unless that is further away."""
        if catalogue := catalogue_of(entry.path):
            return _CATALOGUE + entry.path.relative_to(catalogue).as_posix()
        files = (self._as_reached[entry.path], entry.path)
        routes = (Path(os.path.relpath(file, self._folder)) for file in files)
        return min(routes, key=lambda route: route.parts.count("..")).as_posix()

    def file(self, origin: str) -> Path:
        """Where the file of `origin` is today."""
        folder = self._catalogue if origin.startswith(_CATALOGUE) else self._folder
        return Path(os.path.normpath(folder / origin.removeprefix(_CATALOGUE)))

    def absence(self, id: str, origin: str, *, may_import: bool) -> Absence:
        """Of a claim that the run lacks. A file outside the paths is read only if `may_import`."""
        if not origin:
            return Absence.LOST
        file = self.file(origin)
        is_under_paths = any(
            Path(form(file)).is_relative_to(form(path))
            for path in self._paths
            for form in (os.path.abspath, os.path.realpath)
        )
        if os.path.exists(file) and (not (is_under_paths or may_import) or _may_make(file, id)):
            return Absence.ELSEWHERE
        return Absence.REMOVED if is_under_paths else Absence.LOST


def _may_make(file: Path, id: str) -> bool:
    try:
        return any(claim.id == id for claim in claims_in(file))
    except InputError:
        return True

"""Finds claims in files and folders."""

from __future__ import annotations

import hashlib
import importlib.util
import os
import sys
import tomllib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from types import ModuleType

import verify
from verify.discovery import REGISTRY, may_hold_claims
from verify.errors import InputError
from verify.run.claims import Claim, Located, OpenStatement
from verify.search.trial import explain_exception


def catalogue_path() -> Path:
    """The built-in claims: inside the package when it is installed, beside it in a checkout."""
    package = Path(verify.__file__).resolve().parent
    return package / "properties" if (package / "properties").is_dir() else package.parent / "properties"


def project_paths() -> list[Path]:
    """`[tool.verify] paths` of the nearest pyproject.toml at or above the current folder."""
    candidates = (folder / "pyproject.toml" for folder in (Path.cwd(), *Path.cwd().parents))
    file = next(filter(Path.is_file, candidates), None)
    if file is None:
        return []
    try:
        table = tomllib.loads(file.read_text(encoding="utf-8-sig")).get("tool", {}).get("verify")
    except (OSError, ValueError) as error:
        raise InputError(f"{file}: {error}") from None
    if table is None:
        return []
    # A misspelt key must not send a project's CI to the catalogue, where it would pass.
    paths = table.get("paths") if isinstance(table, dict) and table.keys() == {"paths"} else None
    paths = [paths] if isinstance(paths, str) else paths
    if not paths or not isinstance(paths, list) or not all(isinstance(path, str) for path in paths):
        raise InputError(f'{file}: [tool.verify] takes one key, as in paths = ["claims"]')
    return [file.parent / path for path in paths]


def _claim_files(folder: Path) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise error

    for root, folders, files in os.walk(folder, onerror=refuse):
        folders[:] = sorted(
            f for f in folders if not f.startswith(".") and not Path(root, f, "pyvenv.cfg").exists()
        )
        yield from filter(
            may_hold_claims, (Path(root, name) for name in sorted(files) if not name.startswith("."))
        )


@contextmanager
def import_root(file: Path) -> Iterator[Path]:
    """Put the folder above the outermost package of `file` on the path, so that its own imports work.

    It is taken off again, or a worker could judge a claim with the helpers.py of another folder.
    """
    root = file.parent
    while (root / "__init__.py").exists() and root != root.parent:
        root = root.parent
    entry = None if str(root) in sys.path else str(root)
    if entry:
        sys.path.append(entry)
    try:
        yield root
    finally:
        if entry in sys.path:
            sys.path.remove(entry)


def _import(file: Path, root: Path) -> ModuleType:
    name = ".".join(file.relative_to(root).with_suffix("").parts).removesuffix(".__init__")
    try:
        found = importlib.util.find_spec(name)
    except (ImportError, ValueError):
        found = None
    if found is not None and found.origin is not None and Path(found.origin).resolve() == file:
        return importlib.import_module(name)
    # Its name is taken, as by a claims.py in another folder.
    name = "claims_" + hashlib.sha256(os.fsencode(file)).hexdigest()[:12]
    if name not in sys.modules:
        spec = importlib.util.spec_from_file_location(name, file)
        assert spec is not None
        assert spec.loader is not None
        sys.modules[name] = importlib.util.module_from_spec(spec)
        try:
            spec.loader.exec_module(sys.modules[name])
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]


def claims_in(file: Path) -> list[Claim]:
    return [entry for entry in _entries(file) if isinstance(entry, Claim)]


def open_statements(paths: Iterable[Path]) -> list[OpenStatement]:
    entries = (entry for path in paths for file in _files(path) for entry in _entries(file))
    return list(dict.fromkeys(entry for entry in entries if isinstance(entry, OpenStatement)))


def _entries(file: Path) -> list[Claim | OpenStatement]:
    try:
        # Standard output is kept for results.
        with redirect_stdout(sys.stderr), import_root(file.resolve()) as root:
            return list(getattr(_import(file.resolve(), root), REGISTRY, ()))
    except InputError as error:
        raise InputError(f"{file}: {error}") from None
    except KeyboardInterrupt:
        raise
    except BaseException as error:
        raise InputError(f"{file} cannot be imported: {explain_exception(error)}") from error


def _files(path: Path) -> list[Path]:
    if not path.exists():
        raise InputError(f"{path} does not exist")
    if not path.is_dir() and path.suffix != ".py":
        raise InputError(f"{path} is not a claim file, whose name ends in .py")
    try:
        return list(_claim_files(path)) if path.is_dir() else [path]
    except OSError as error:
        raise InputError(f"cannot read {error.filename}: {error.strerror}") from None


def load(paths: Iterable[Path]) -> list[Located]:
    """Every claim under `paths`, in the order of files and definitions."""
    found: dict[str, Located] = {}
    for path in paths:
        located = [Located(claim, file.resolve()) for file in _files(path) for claim in claims_in(file)]
        if not located:
            raise InputError(f"{path} holds no claims; mark one with @claim or @check")
        for entry in located:
            require_unique(entry, found)
    return list(found.values())


def require_unique(entry: Located, seen: dict[str, Located]) -> None:
    """Add `entry` to `seen`, unless another claim has its id."""
    first = seen.setdefault(entry.claim.id, entry)
    if first.claim is not entry.claim:
        places = " and ".join(dict.fromkeys(map(str, (first.path, entry.path))))
        raise InputError(f"the id {entry.claim.id} is used twice, in {places}")

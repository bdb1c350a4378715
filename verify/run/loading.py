"""Finds claims in files and folders."""

from __future__ import annotations

import difflib
import hashlib
import importlib.util
import os
import sys
import tomllib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout, suppress
from pathlib import Path
from types import ModuleType

import verify
from verify.discovery import REGISTRY, is_dangling, may_hold_claims, package_root
from verify.errors import InputError
from verify.run.claims import Claim, Located, OpenStatement
from verify.search.trial import explain_exception


def catalogue_path() -> Path:
    """The built-in claims: inside the package when it is installed, beside it in a checkout."""
    package = Path(verify.__file__).resolve().parent
    return package / "properties" if (package / "properties").is_dir() else package.parent / "properties"


def catalogue_of(file: Path) -> Path | None:
    """The catalogue that holds `file`, if any: this package's own, or that of a clone of mdl-verify."""
    for folder in (folder for folder in file.parents if folder.name == "properties"):
        is_in_clone = all(folder.with_name(name).is_dir() for name in ("proofs", "verify"))
        if folder == catalogue_path() or (is_in_clone and (folder.parent / "verify/discovery.py").is_file()):
            return folder
    return None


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


def _files_under(folder: Path, seen: set[Path]) -> Iterator[Path]:
    """Links are followed. `seen` holds the folders that were entered, so that a cycle ends."""
    seen.add(folder.resolve())
    entries = sorted(entry for entry in folder.iterdir() if not entry.name.startswith("."))
    yield from (entry for entry in entries if may_hold_claims(entry) or is_dangling(entry))
    for entry in filter(Path.is_dir, entries):
        if entry.resolve() not in seen and not (entry / "pyvenv.cfg").exists():
            yield from _files_under(entry, seen)


@contextmanager
def import_root(file: Path) -> Iterator[Path]:
    """Put the folder above the outermost package of `file` on the path, so that its own imports work.

    It is taken off again, or a worker could judge a claim with the helpers.py of another folder.
    """
    root = package_root(file)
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
    """Import `file`, and list the claims that it makes."""
    return [entry for entry in _entries(file) if isinstance(entry, Claim)]


def open_statements(paths: Iterable[Path]) -> list[OpenStatement]:
    """The statements that the files under `paths` leave open."""
    entries = (entry for path in paths for file in claim_files(path) for entry in _entries(file))
    return list(dict.fromkeys(entry for entry in entries if isinstance(entry, OpenStatement)))


def _entries(file: Path) -> list[Claim | OpenStatement]:
    return list(getattr(module_of(file), REGISTRY, ()))


def module_of(file: Path) -> ModuleType:
    """Import the claim file `file`."""
    if is_dangling(file):
        raise InputError(f"{file} is a link to {file.readlink()}, which does not exist")
    try:
        # Standard output is kept for results.
        with redirect_stdout(sys.stderr), import_root(file.resolve()) as root:
            return _import(file.resolve(), root)
    except InputError as error:
        raise InputError(f"{file}: {error}") from None
    except KeyboardInterrupt:
        raise
    except BaseException as error:
        raise InputError(f"{file} cannot be imported: {explain_exception(error)}") from error


def claim_files(path: Path) -> list[Path]:
    """The file `path`, or the files that may hold claims in the folder `path`."""
    if not path.exists():
        raise InputError(f"{path} does not exist")
    if not path.is_dir() and path.suffix != ".py":
        raise InputError(f"{path} is not a claim file, whose name ends in .py")
    try:
        return list(_files_under(path, set())) if path.is_dir() else [path]
    except OSError as error:
        raise InputError(f"cannot read {error.filename}: {error.strerror}") from None


def load(paths: Iterable[Path]) -> list[Located]:
    """Every claim under `paths`, in the order of files and definitions."""
    found: dict[str, Located] = {}
    for path in paths:
        located = [Located(claim, file.resolve()) for file in claim_files(path) for claim in claims_in(file)]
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


def _neighbours(file: Path, paths: Iterable[Path]) -> Iterator[Path]:
    """The claim files that `file` may refer to. Those that were not asked for come last."""
    # A file deep in claims/ may refer to any other in claims/.
    top = next((folder for folder in file.parents if folder.parent == Path.cwd()), file.parent)
    for place in (file, catalogue_of(file) or catalogue_path(), *paths, file.parent, top, *project_paths()):
        with suppress(InputError):
            yield from claim_files(place)


def require_known_uses(claims: Sequence[Located], paths: Iterable[Path]) -> None:
    """Refuse an id in `uses` that names nothing. Other files are imported only while an id is missing."""
    known = {id for entry in claims for id in (entry.claim.id, *entry.claim.covers)}
    missing = ((entry, used) for entry in claims for used in entry.claim.uses if used not in known)
    for entry, used in missing:
        for file in _neighbours(entry.path, paths):
            try:
                for other in _entries(file):
                    known |= {other.id, *(other.covers if isinstance(other, Claim) else ())}
            except InputError:
                # A file that cannot be imported here may still make the claim.
                with suppress(OSError):
                    text = file.read_text(encoding="utf-8", errors="replace")
                    known |= {used} if f'"{used}"' in text or f"'{used}'" in text else set()
            if used in known:
                break
        else:
            raise InputError(
                f"{entry.path}: {entry.claim.id} uses {used!r:.80}, which is the id of no claim "
                f"or statement{suggestion(str(used), known - {entry.claim.id})}"
            )


def suggestion(id: str, known: Iterable[str]) -> str:
    """The end of a message about an unknown `id`, if a known one is close to it."""
    return "".join(f"; did you mean {close}?" for close in difflib.get_close_matches(id, known, n=1))

"""Tells from its text whether a file may hold claims, so that other scripts are never imported."""

from __future__ import annotations

import ast
import re
import sys
import warnings
from importlib.machinery import PathFinder
from importlib.util import find_spec
from pathlib import Path

# The module attribute that lists the claims which a file defines.
REGISTRY = "__claims__"

_IMPORTS_VERIFY = re.compile(rb"\b(from|import)\s+verify\b")
_MAKES_CLAIMS = re.compile(
    rb"\b(claim|check|claims_over|leave_open|(typed|audit)_claim|(divergence|exponential_family|update)_suite)"
    rb"(\s*[(,]|\s+as\b)"
)
_DECORATES = re.compile(rb"^\s*@(claim|check)\(\s*f?[\"']", re.MULTILINE)


def _source(path: Path) -> bytes:
    # Claims saved as UTF-16 must be found too, so that they fail to import rather than go unchecked.
    return path.read_bytes().replace(b"\0", b"")


def _file_of(module: ast.ImportFrom, importer: Path) -> Path | None:
    folders = importer.parents[module.level - 1 : module.level] or (*importer.parents, *map(Path, sys.path))
    stems = (folder.joinpath(*(module.module or "__init__").split(".")) for folder in folders)
    files = (file for stem in stems for file in (stem / "__init__.py", stem.with_suffix(".py")))
    return next(filter(Path.is_file, files), None)


def _imports_verify(path: Path, decorators: set[str], seen: set[Path]) -> bool:
    """Whether `path` imports verify, or takes one of `decorators` from a module that does."""
    seen.add(path)
    source = _source(path)
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source)
    except (SyntaxError, ValueError, RecursionError):
        # Importing it will say what is wrong.
        return bool(_IMPORTS_VERIFY.search(source))
    for node in ast.walk(tree):
        match node:
            case ast.Import(names) if any(alias.name.partition(".")[0] == "verify" for alias in names):
                return True
            case ast.ImportFrom(str(module), level=0) if module.partition(".")[0] == "verify":
                return True
            case ast.Call(ast.Attribute(attr="importorskip" | "import_module"), [ast.Constant("verify"), *_]):
                return True
            case ast.ImportFrom(names=names) if decorators:
                if any((alias.asname or alias.name) in {"*", *decorators} for alias in names):
                    file = _file_of(node, path)
                    if file and file not in seen and _imports_verify(file, decorators, seen):
                        return True
    return False


def may_hold_claims(path: Path) -> bool:
    if path.suffix != ".py" or path.name == "conftest.py" or not path.is_file():
        return False
    source = _source(path)
    decorators = {name.decode() for name in _DECORATES.findall(source)}
    is_likely = decorators or (b"verify" in source and _MAKES_CLAIMS.search(source))
    return bool(is_likely) and _imports_verify(path.resolve(), decorators, set())


def is_dangling(path: Path) -> bool:
    """Whether `path` is a link to a Python file that is missing, and that may have held claims."""
    return path.suffix == ".py" and not path.name.startswith(".") and path.is_symlink() and not path.exists()


def package_root(file: Path) -> Path:
    """The folder above the outermost package of `file`."""
    root = file.parent
    while (root / "__init__.py").exists() and root != root.parent:
        root = root.parent
    return root


def other_verify(file: Path) -> Path | None:
    """The module that `import verify` means in `file`, if that is not a copy of this package."""
    spec = None if "verify" in sys.modules else PathFinder.find_spec("verify", [str(package_root(file))])
    if not (spec and spec.origin):
        spec = find_spec("verify")
    if not (spec and spec.origin):
        return None
    is_ours = spec.submodule_search_locations and Path(spec.origin).with_name("pytest_plugin.py").is_file()
    return None if is_ours else Path(spec.origin)

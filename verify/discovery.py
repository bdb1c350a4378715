"""Tells from its text whether a file may hold claims, so that other scripts are never imported."""

from __future__ import annotations

import re
from pathlib import Path

# The module attribute that lists the claims which a file defines.
REGISTRY = "__claims__"

_IMPORTS_VERIFY = re.compile(rb"\b(from|import)\s+verify\b")
_MAKES_CLAIMS = re.compile(
    rb"\b(claim|check|claims_over|leave_open|(typed|audit)_claim|(divergence|exponential_family|update)_suite)"
    rb"(\s*[(,]|\s+as\b)"
)
_DECORATES = re.compile(rb"^\s*@(claim|check)\(\s*f?[\"']", re.MULTILINE)


def may_hold_claims(path: Path) -> bool:
    if path.suffix != ".py" or path.name == "conftest.py" or not path.is_file():
        return False
    # Claims saved as UTF-16 must be found too, so that they fail to import rather than go unchecked.
    source = path.read_bytes().replace(b"\0", b"")
    return bool(
        _DECORATES.search(source) or (_IMPORTS_VERIFY.search(source) and _MAKES_CLAIMS.search(source))
    )


def is_dangling(path: Path) -> bool:
    """Whether `path` is a link to a Python file that is missing, and that may have held claims."""
    return path.suffix == ".py" and not path.name.startswith(".") and path.is_symlink() and not path.exists()

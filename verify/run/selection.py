"""Selects claims by a -k expression, as pytest selects tests."""

from __future__ import annotations

import ast
import re
from collections.abc import Sequence

from verify.errors import InputError
from verify.run.claims import Located

_WORD = re.compile(r"[^\s()]+")


def matches(expression: str, id: str) -> bool:
    """Whether `expression` selects `id`. An empty one selects all."""

    def truth(word: re.Match[str]) -> str:
        return word[0] if word[0] in ("and", "or", "not") else str(word[0].lower() in id.lower())

    def value(node: ast.expr) -> bool:
        match node:
            case ast.Constant():
                return bool(node.value)
            case ast.UnaryOp():
                return not value(node.operand)
            case ast.BoolOp():
                return (all if isinstance(node.op, ast.And) else any)(
                    [value(operand) for operand in node.values]
                )
        raise SyntaxError

    try:
        return value(ast.parse(" ".join(_WORD.sub(truth, expression).split()) or "True", mode="eval").body)
    except (SyntaxError, RecursionError, MemoryError):
        raise InputError(f"-k {expression!r}: join parts of ids with `and`, `or` and `not`") from None


def select(claims: Sequence[Located], expression: str) -> list[Located]:
    """The claims that `expression` selects, of which there must be some."""
    selected = [entry for entry in claims if matches(expression, entry.claim.id)]
    if not selected:
        raise InputError(
            f"-k {expression!r} matches none of the {len(claims)} claims; `verify list` shows their ids"
        )
    return selected

"""The interval that a hypothesis such as 0 < x ≤ 1 gives a name."""

from __future__ import annotations

import re
from typing import NamedTuple

from verify.syntax.paper.prose.names import names_in
from verify.syntax.paper.prose.outermost import sides_of


class Bounds(NamedTuple):
    """In LaTeX, and empty where there is none."""

    lower: str = ""
    upper: str = ""


def bounds_in(text: str) -> dict[str, Bounds]:
    sides, signs = sides_of(text)
    if signs == ["in"] and (found := re.fullmatch(r"[(\[]([^,]+),([^,]+)[)\]]", sides[1])):
        sides, signs = [found[1].strip(), sides[0], found[2].strip()], ["<", "<"]
    if {*signs} <= {">", ">="}:
        sides = sides[::-1]
    elif not {*signs} <= {"<", "<="}:
        return {}
    triples = zip(["", *sides], sides, [*sides[1:], ""], strict=False)
    return {own.name: Bounds(lower, upper) for lower, side, upper in triples for own in names_in(side)}


def _is_at_most(first: str, second: str) -> bool:
    if all(re.fullmatch(r"-?\d+(?:\.\d+)?", own) for own in (first, second)):
        return float(first) <= float(second)
    return bool(first) and first == second


def are_apart(first: str, second: str) -> bool:
    """Whether two hypotheses leave some name one value at most, so that they are two cases."""
    ones, others = bounds_in(first), bounds_in(second)
    return any(
        _is_at_most(ones[name].upper, others[name].lower) or _is_at_most(others[name].upper, ones[name].lower)
        for name in ones.keys() & others.keys()
    )

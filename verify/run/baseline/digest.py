"""A digest of what a claim states, which no seed, path or version of Python enters."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from decimal import Decimal
from enum import Enum
from fractions import Fraction
from itertools import count
from typing import Any

from flint import fmpq

from verify.kernel.graph import IMPLICATION, Expr, walk
from verify.kernel.numbers.reals import Infinity
from verify.kernel.statement import trace
from verify.kernel.vectors import Vector
from verify.run.baseline.sources import imported_by, source_of
from verify.run.claims import Claim
from verify.search.structures import Structure, every_structure, explore, is_strategy

_MOST_LISTED = 200


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def _text(value: Any, known: dict[Expr, str]) -> str:
    """Data and graphs in full; of anything else, only that it is there."""
    match value:
        case Expr():
            # A model call counts by its name and arguments, so that its formula may be improved.
            for node in walk(value, stop=lambda node: node.op == "call" or node in known):
                if node not in known:
                    arguments = [] if node.op == "call" else [known[argument] for argument in node.args]
                    data = re.sub(r"^_t\d+$", "_t", node.name) if node.op == "variable" else node.data
                    data = None if data is IMPLICATION else data
                    known[node] = digest(f"{node.op}{arguments}{_text(data, known)}")
            return known[value]
        case Enum():
            return value.name
        case int():
            return hex(value)
        case fmpq() | Fraction():
            return f"{int(value.numerator):x}/{int(value.denominator):x}"
        case float():
            return value.hex()
        case None | str() | Infinity():
            return ascii(value)
        case list() | tuple() | Vector():
            return f"[{','.join(_text(entry, known) for entry in value)}]"
        case Mapping():
            return _text(sorted(_text(item, known) for item in value.items()), known)
    if is_dataclass(value) and not isinstance(value, type):
        return type(value).__name__ + _text(
            [getattr(value, f.name) for f in fields(value) if f.compare and f.metadata.get("stated", True)],
            known,
        )
    return "?"


def _simplest(parameters: Mapping[str, Any]) -> Structure | None:
    """Hypothesis's first draw is the simplest. If a filter rejects that, what follows is chance."""
    if not any(map(is_strategy, parameters.values())):
        return dict(parameters)
    from hypothesis import strategies as st

    drawn: list[Structure] = []
    attempts = count()

    def keep(structure: Structure) -> bool:
        drawn.append(structure)
        return False

    explore({"": st.builds(lambda: next(attempts)), **parameters}, keep, seed="", most=1, enough=lambda: True)
    return drawn[0] if drawn and drawn[0].pop("") == 0 else None


def _graph(claim: Claim, parameters: Mapping[str, Any]) -> str:
    try:
        if not claim.is_formula or (structure := _simplest(parameters)) is None:
            return ""
        formula = trace(claim, structure).with_premises(of_any_or=True)
    except Exception:
        # The verdict says what is wrong with it.
        return ""
    domains = [(variable.name, variable.domain) for variable in formula.variables]
    return _text([domains, formula.assumptions, formula.conclusion, formula.trivial], {})


def statement_digest(claim: Claim) -> str:
    """Of its source and, in each kind, its fixed parameters and its graph at the simplest structure."""
    kinds = {
        kind: (
            {name: value for name, value in values.items() if not is_strategy(value)},
            _graph(claim, values),
        )
        for kind, values in claim.kinds.items()
    }
    return digest(_text([kinds, source_of(claim)], {}))


def _range(value: Any) -> Any:
    """The values that a strategy lists, or else the arguments that it was made with."""
    if not is_strategy(value):
        return value
    if (listed := every_structure({"": value}, _MOST_LISTED)) is not None:
        return listed
    # Hypothesis keeps those only in private.
    parts = [vars(value).get(name) for name in ("_LazyStrategy__args", "original_strategies", "elements")]
    named = vars(value).get("_LazyStrategy__kwargs", {})
    return [
        [repr(part) if isinstance(part, range) else list(map(_range, part or ())) for part in parts],
        {name: _range(part) for name, part in named.items()},
    ]


def _plain(value: object, *holders: int) -> str:
    """Numbers, text and containers of them. Empty for anything else, such as a function under test."""
    if id(value) in holders:
        return ""
    match value:
        case int() | float() | Fraction() | fmpq() | str():
            return _text(value, {})
        case Decimal() | complex() | bytes() | range():
            return ascii(value)
        case list() | tuple() | set() | frozenset() | dict():
            entries = value.items() if isinstance(value, dict) else value
            parts = [_plain(entry, *holders, id(value)) for entry in entries]
            return f"[{','.join(parts if isinstance(value, list | tuple) else sorted(parts))}]"
    return ""


def built_in_digest(claim: Claim) -> str:
    """Of the text of the built-in claim that it is a copy of, which a release may restate. Else empty."""
    return digest(repr(source_of(claim))) if claim.copied_for else ""


def ranges_digest(claim: Claim) -> str:
    """Of what its strategies range over, and of the plain data that it imports. Empty if it has neither."""
    if family := claim.copied_for:
        return digest(_text([family, family.parameters, family.means, family.core], {}))
    try:
        drawn = {
            f"{kind} {name}": _range(value)
            for kind, parameters in claim.kinds.items()
            for name, value in parameters.items()
            if is_strategy(value)
        }
    except Exception:
        # The verdict says what is wrong with them.
        return ""
    if data := {f"{name} = {text}" for name, value in imported_by(claim) if (text := _plain(value))}:
        drawn["imported"] = sorted(data)
    return digest(_text(drawn, {})) if drawn else ""

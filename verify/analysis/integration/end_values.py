"""What is exactly true at an irrational end, such as sin(pi) = 0, which no ball can show.

Values are written as sums of products of powers of atoms. Equal forms are equal numbers wherever both are
defined; unequal forms say nothing.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import Any, NamedTuple, TypeAlias

from flint import fmpq

from verify.kernel.binders import Lambda
from verify.kernel.graph import Expr, walk
from verify.kernel.numbers.reals import as_fraction

# An atom is a tuple: an operation, its data, and the forms of its arguments.
_Product: TypeAlias = frozenset[tuple[Any, Fraction]]
_Form: TypeAlias = frozenset[tuple[_Product, Fraction]]

_LARGEST_POWER, _MOST_TERMS, _MOST_BITS = 8, 16, 4096
_PI: _Product = frozenset({(("pi", None), Fraction(1))})
# Twice the sine of k·pi/6, where that is rational.
_DOUBLE_SINES = {0: 0, 1: 1, 3: 2, 5: 1, 6: 0, 7: -1, 9: -2, 11: -1}


class Pin(NamedTuple):
    """The value at a place of the node at `position` in the walk of a lowered function.

    If `turned`, the node is a sine or a cosine, and its argument is `value` quarter turns.
    """

    position: int
    value: Fraction
    turned: bool = False


def _sum(terms: Iterable[tuple[Any, Fraction]]) -> frozenset[tuple[Any, Fraction]]:
    sums: dict[Any, Fraction] = {}
    for key, amount in terms:
        sums[key] = sums.get(key, 0) + amount
    return frozenset(term for term in sums.items() if term[1])


def _constant(value: Fraction | int) -> _Form:
    return _sum([(frozenset(), Fraction(value))])


def _atom(key: tuple[Any, ...], power: Fraction | int = 1) -> _Form:
    return frozenset({(frozenset({(key, Fraction(power))}), Fraction(1))})


def _multiple(form: _Form, of: _Product = frozenset()) -> Fraction | None:
    terms = dict(form)
    return terms.get(of, Fraction(0)) if terms.keys() <= {of} else None


def _term(powers: _Product, coefficient: Fraction) -> _Form:
    """With whole powers taken out of each radical."""
    for key, power in powers:
        whole = math.floor(power)
        if key[0] == "radical" and whole and _can_multiply_out(key[2], whole):
            rest = _term(_sum([*powers, (key, Fraction(-whole))]), coefficient)
            return _product(rest, _power(key[2], Fraction(whole)))
    return frozenset({(powers, coefficient)})


def _product(a: _Form, b: _Form) -> _Form:
    return _sum(term for p, c in a for q, d in b for term in _term(_sum([*p, *q]), c * d))


def _can_multiply_out(base: _Form, power: int) -> bool:
    is_short = all(max(abs(c.numerator), c.denominator).bit_length() < _MOST_BITS for _, c in base)
    is_small = len(base) == 1 or (power >= 0 and len(base) ** min(power, _LARGEST_POWER) <= _MOST_TERMS)
    return is_short and is_small and abs(power) <= _LARGEST_POWER


def _power(base: _Form, power: Fraction) -> _Form:
    if power.denominator > 1 or not _can_multiply_out(base, int(power)):
        return _atom(("radical", None, base), power) if power else _constant(1)
    if len(base) == 1:
        [(powers, coefficient)] = base
        return _term(_sum((key, p * power) for key, p in powers), coefficient ** int(power))
    return _product(base, _power(base, power - 1)) if power else _constant(1)


def _argument_of(op: str, form: _Form) -> _Form | None:
    """u, if the form is op(u)."""
    keys = (key for powers, _ in form for key, _ in powers)
    return next((key[2] for key in keys if key[0] == op and form == _atom(key)), None)


def _form(node: Expr, args: list[_Form]) -> _Form:
    match node.op, args:
        case "number", _ if type(node.data) is fmpq:
            return _constant(as_fraction(node.data))
        case "call", [a]:
            return a
        case "+", [a, b]:
            return _sum([*a, *b])
        case "-" | "neg", [*first, b]:
            return _sum([*(term for a in first for term in a), *((p, -c) for p, c in b)])
        case "*", [a, b] if len(a) * len(b) <= _MOST_TERMS:
            return _product(a, b)
        case "/", [a, b]:
            return _product(a, _power(b, Fraction(-1)))
        case "sqrt", [a]:
            return _power(a, Fraction(1, 2))
        case "**", [a, b] if (power := _multiple(b)) is not None:
            return _power(a, power)
        case "exp" | "log", [a]:
            inverse, start, value = ("log", 0, 1) if node.op == "exp" else ("exp", 1, 0)
            inner = _constant(value) if a == _constant(start) else _argument_of(inverse, a)
            if inner is not None:
                return inner
        case "sin" | "cos", [a] if (turns := _multiple(a, _PI)) is not None:
            sixths = (6 * turns + 3 * (node.op == "cos")) % 12
            if sixths in _DOUBLE_SINES:
                return _constant(Fraction(_DOUBLE_SINES[int(sixths)], 2))
    return _atom((node.op, node.data, *args))


def _forms(roots: Sequence[Expr], known: dict[Expr, _Form]) -> dict[Expr, _Form]:
    for node in walk(*roots):
        if node not in known:
            known[node] = _form(node, [known[argument] for argument in node.args])
    return known


def pins_at(function: Lambda, end: Expr, parameters: Sequence[Expr]) -> tuple[Pin, ...]:
    """Each holds only if its node is continuous at the end, which is for the caller to check."""
    if not end.args and end.op != "pi":
        return ()
    outer = _forms([end, *parameters], {})
    inputs = zip(function.inputs, (end, *parameters), strict=True)
    forms = _forms([function.body], {slot: outer[value] for slot, value in inputs})
    pins = []
    for position, node in enumerate(walk(function.body)):
        turns = _multiple(forms[node.args[0]], _PI) if node.op in ("sin", "cos") else None
        if turns is not None and (2 * turns).denominator == 1:
            pins.append(Pin(position, 2 * turns, turned=True))
        elif node.args and (value := _multiple(forms[node])) is not None:
            pins.append(Pin(position, value))
    return tuple(pins)

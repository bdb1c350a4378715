"""Arithmetic on open intervals, which unlike balls may be unbounded or reach up to a singularity.

An operation gives a range only if it is defined on the whole of its arguments. Otherwise it is `Undecided`.
"""

from __future__ import annotations

from collections.abc import Callable, Container, Sequence
from functools import partial, reduce
from typing import Any, NamedTuple

from flint import arb, ctx

from verify.kernel.evaluate import OPERATIONS, real_arithmetic
from verify.kernel.graph import RELATIONS, Expr
from verify.kernel.numbers.elementary import power
from verify.kernel.numbers.reals import (
    INF,
    NEG_INF,
    ONE,
    ZERO,
    Infinity,
    Real,
    divide,
    equal,
    less,
    maximum,
    minimum,
    sign,
)
from verify.kernel.numbers.truth import UNKNOWN, Truth, Undecided, Undefined


class Range(NamedTuple):
    """The reals strictly between two exact ends, or the one point at which the ends meet."""

    lower: Real
    upper: Real

    @property
    def is_point(self) -> bool:
        return bool(equal(self.lower, self.upper))

    @property
    def sign(self) -> int:
        """1 or −1 if all of the range has that sign, else 0."""
        total = sign(self.lower) + sign(self.upper)
        return (total > 0) - (total < 0)


def between(lower: Real, upper: Real) -> Range:
    """The range between two values. An end that is a ball moves strictly beyond that ball."""
    return Range(_beyond(lower, -1), _beyond(upper, 1))


def _beyond(x: Real, direction: int) -> Real:
    if type(x) is not arb or (x.is_exact() and x.is_finite()):
        return x
    if not x.is_finite():
        raise Undecided("a value could not be enclosed")
    moved = x.mid() + 2 * direction * x.rad()
    return moved.upper() if direction > 0 else moved.lower()


def padded(x: Real) -> arb:
    """A narrow ball with x in its interior."""
    return arb(x) + arb(0, 1) * arb(2) ** (4 - ctx.prec) * (abs(x) if sign(x) else 1)


def neighbourhood(values: Sequence[Real], moved: Container[int]) -> list[Real]:
    return [padded(value) if index in moved else value for index, value in enumerate(values)]


def _negate(a: Range) -> Range:
    return between(-a.upper, -a.lower)


def _add(a: Range, b: Range) -> Range:
    return between(a.lower + b.lower, a.upper + b.upper)


def _multiply(a: Range, b: Range) -> Range:
    corners = [x * y if sign(x) and sign(y) else ZERO for x in a for y in b]
    return between(reduce(minimum, corners), reduce(maximum, corners))


def _divide(a: Range, b: Range) -> Range:
    if not b.sign:
        raise Undecided("a divisor may be 0")
    at_zero = b.sign * INF
    return _multiply(a, between(*(divide(ONE, end) if sign(end) else at_zero for end in (b.upper, b.lower))))


def _power(base: Range, exponent: Range) -> Range:
    if not exponent.is_point or not arb(exponent.lower).is_integer():
        return _increasing("exp", _multiply(exponent, _increasing("log", base)))
    n = exponent.lower
    if n <= 0:
        return _divide(Range(ONE, ONE), _power(base, _negate(exponent))) if n < 0 else Range(ONE, ONE)
    ends = [power(end, n) for end in base]
    if not base.sign and not base.is_point and arb(n / 2).is_integer():
        return between(padded(ZERO), maximum(*ends))
    return between(minimum(*ends), maximum(*ends))


def _xlog_ratio(x: Range, above: Range, below: Range) -> Range:
    if x.is_point and not x.sign and sign(above.lower) >= 0 and below.sign > 0:
        return x
    return _multiply(x, _increasing("log", _divide(above, below)))


# Strictly increasing functions: the lower end of the domain, and the limits there and at +inf.
_INCREASING: dict[str, tuple[Real, Real, Real]] = {
    "exp": (NEG_INF, ZERO, INF),
    "expm1": (NEG_INF, -ONE, INF),
    "log1p": (-ONE, NEG_INF, INF),
    "atan": (NEG_INF, -2 * ONE, 2 * ONE),
    **dict.fromkeys(("log", "log2", "digamma"), (ZERO, NEG_INF, INF)),
    **dict.fromkeys(("sqrt", "lambertw"), (ZERO, ZERO, INF)),
    **dict.fromkeys(("sinh", "asinh"), (NEG_INF, NEG_INF, INF)),
    **dict.fromkeys(("tanh", "erf"), (NEG_INF, -ONE, ONE)),
}


def _increasing(op: str, x: Range) -> Range:
    start, least, greatest = _INCREASING[op]
    if less(x.lower, start) or not less(start, x.upper):
        return _by_balls(OPERATIONS[op], x)
    lower = least if equal(x.lower, start) else OPERATIONS[op](x.lower)
    return between(lower, greatest if x.upper is INF else OPERATIONS[op](x.upper))


def _cosh(x: Range) -> Range:
    rising, falling = _increasing("exp", x), _increasing("exp", _negate(x))
    return _multiply(_add(rising, falling), Range(ONE / 2, ONE / 2))


def _by_balls(function: Callable[..., Any], *ranges: Range) -> Range:
    if any(type(end) is Infinity for ends in ranges for end in ends):
        raise Undecided("a function could not be bounded on an unbounded range")
    value = function(*(x.lower if x.is_point else arb(x.lower).union(arb(x.upper)) for x in ranges))
    if isinstance(value, tuple | Truth | Infinity):
        raise Undecided("a routine could not be bounded on a range")
    return between(value, value)


def _compare(op: str, a: Range, b: Range) -> Truth:
    gap = _add(a, _negate(b))
    return OPERATIONS[op](ONE * gap.sign, ZERO) if gap.sign or gap.is_point else UNKNOWN


_RULES: dict[str, Callable[..., Any]] = {
    "+": _add,
    "-": lambda a, b: _add(a, _negate(b)),
    "neg": _negate,
    "*": _multiply,
    "/": _divide,
    "**": _power,
    "abs": lambda x: _multiply(x, Range(ONE * x.sign, ONE * x.sign)) if x.sign else _by_balls(abs, x),
    "cosh": _cosh,
    "xlog_ratio": _xlog_ratio,
    **{op: partial(_increasing, op) for op in _INCREASING},
    **{op: partial(_compare, op) for op in RELATIONS},
}


def range_arithmetic(node: Expr) -> Callable[..., Any]:
    if node.op == "number":
        return lambda: Range(node.data, node.data)
    rule = _RULES.get(node.op) or partial(_by_balls, real_arithmetic(node))

    def operation(*ranges: Range) -> Any:
        if any(x.lower is INF or x.upper is NEG_INF for x in ranges):
            raise Undecided("an infinite value has no range")
        try:
            return rule(*ranges)
        except Undefined as error:
            raise Undecided(str(error)) from None

    return operation

"""Arithmetic on open intervals, which unlike balls may be unbounded or reach up to a singularity.

An operation gives a range only if it is defined on the whole of its arguments. Otherwise it is `Undecided`.
"""

from __future__ import annotations

from collections.abc import Callable, Container, Sequence
from contextlib import suppress
from functools import partial, reduce
from typing import Any, NamedTuple

from flint import arb, ctx

from verify.kernel.evaluate import COMPARISONS, evaluator, real_arithmetic
from verify.kernel.graph import RELATIONS, Expr
from verify.kernel.numbers import reals
from verify.kernel.numbers.elementary import power
from verify.kernel.numbers.reals import INF, NEG_INF, ONE, ZERO, Infinity, Real, less, maximum, minimum, sign
from verify.kernel.numbers.truth import UNKNOWN, Truth, Undecided, Undefined
from verify.kernel.operators.record import OPERATORS, Operator, operator_of


class Range(NamedTuple):
    """The reals strictly between two exact ends, or the one point at which the ends meet."""

    lower: Real
    upper: Real

    @property
    def is_point(self) -> bool:
        return bool(reals.equal(self.lower, self.upper))

    @property
    def sign(self) -> int:
        """1 or −1 if all of the range has that sign, else 0."""
        total = sign(self.lower) + sign(self.upper)
        return (total > 0) - (total < 0)


def open_range(lower: Real, upper: Real) -> Range:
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
    x = reals.finite(x)
    return arb(x) + arb(0, 1) * arb(2) ** (4 - ctx.prec) * (reals.absolute(x) if sign(x) else 1)


def neighbourhood(values: Sequence[Real], moved: Container[int]) -> list[Real]:
    """`values`, with those at the indices in `moved` padded."""
    return [padded(value) if index in moved else value for index, value in enumerate(values)]


def _negate(a: Range) -> Range:
    return open_range(-a.upper, -a.lower)


def _add(a: Range, b: Range) -> Range:
    return open_range(a.lower + b.lower, a.upper + b.upper)


def _multiply(a: Range, b: Range) -> Range:
    corners = [x * y if sign(x) and sign(y) else ZERO for x in a for y in b]
    return open_range(reduce(minimum, corners), reduce(maximum, corners))


def _divide(a: Range, b: Range) -> Range:
    if not b.sign:
        raise Undecided("a divisor may be 0")
    inverses = (reals.divide(ONE, end) if sign(end) else b.sign * INF for end in (b.upper, b.lower))
    return _multiply(a, open_range(*inverses))


def _power(base: Range, exponent: Range) -> Range:
    n = exponent.lower
    if type(n) is Infinity or not exponent.is_point or not arb(n).is_integer():
        is_zero = base.is_point and not base.sign and exponent.sign > 0
        return base if is_zero else _exp(_multiply(exponent, _log(base)))
    if n <= 0:
        return _divide(Range(ONE, ONE), _power(base, _negate(exponent))) if n < 0 else Range(ONE, ONE)
    ends = [power(end, n) for end in base]
    if not base.sign and not base.is_point and arb(n / 2).is_integer():
        return open_range(padded(ZERO), maximum(*ends))
    return open_range(minimum(*ends), maximum(*ends))


def _xlog_ratio(x: Range, above: Range, below: Range) -> Range:
    if x.is_point and not x.sign and sign(above.lower) >= 0 and below.sign > 0:
        return x
    return _multiply(x, _log(_divide(above, below)))


def _on_branch(operator: Operator, *ranges: Range) -> Range:
    """By what the operator's record says of its last argument, or else by balls."""
    *others, x = ranges
    branch, value = operator.branch, evaluator(operator)
    if branch and branch.is_even and not x.is_point and x.sign <= 0:
        if x.sign:
            return _on_branch(operator, _negate(x))
        return open_range(
            padded(value(ZERO)), _on_branch(operator, Range(ZERO, maximum(-x.lower, x.upper))).upper
        )
    if not branch or x.is_point or less(x.lower, branch.lower) or less(branch.upper, x.upper):
        return _by_balls(value, *ranges)
    if others:
        # This shows that the other arguments are in the domain.
        _by_balls(value, *others, Range(ONE, ONE))
    ends = [branch.least, branch.greatest]
    for index, tighter in enumerate((maximum, minimum)):
        with suppress(Undecided, Undefined):
            end = x[index if branch.direction > 0 else 1 - index]
            if type(end) is not Infinity:
                known = _by_balls(value, *others, Range(end, end) if branch.direction else x)
                ends[index] = tighter(ends[index], known[index])
    return open_range(*ends)


_exp, _log = (partial(_on_branch, OPERATORS[name]) for name in ("exp", "log"))


def _minimum(a: Range, b: Range) -> Range:
    if not less(b.lower, a.upper) or not less(a.lower, b.upper):
        return b if less(b.lower, a.upper) else a
    # A point inside the other range is attained, and so must lie inside the result.
    uppers = (_beyond(padded(x.upper), 1) if x.is_point else x.upper for x in (a, b))
    return open_range(minimum(a.lower, b.lower), minimum(*uppers))


def _ball(x: Range) -> Real:
    if type(x.lower) is Infinity or type(x.upper) is Infinity:
        raise Undecided("a function could not be bounded on an unbounded range")
    return x.lower if x.is_point else arb(x.lower).union(arb(x.upper))


def _by_balls(function: Callable[..., Any], *ranges: Range) -> Range:
    value = function(*map(_ball, ranges))
    if isinstance(value, tuple | Truth | Infinity):
        raise Undecided("a routine could not be bounded on a range")
    return open_range(value, value)


def _compare(op: str, a: Range, b: Range) -> Truth:
    gap = _add(a, _negate(b))
    return COMPARISONS[op](ONE * gap.sign, ZERO) if gap.sign or gap.is_point else UNKNOWN


_RULES: dict[str, Callable[..., Any]] = {
    "+": _add,
    "-": lambda a, b: _add(a, _negate(b)),
    "neg": _negate,
    "*": _multiply,
    "/": _divide,
    "**": _power,
    "min": _minimum,
    "max": lambda a, b: _negate(_minimum(_negate(a), _negate(b))),
    "xlog_ratio": _xlog_ratio,
    **{op: partial(_compare, op) for op in RELATIONS},
}


def range_arithmetic(node: Expr) -> Callable[..., Any]:
    """The operation of a node on ranges. A relation gives a `Truth`."""
    value = real_arithmetic(node)
    if node.op == "number":
        return lambda: Range(value(), value())
    rule = _RULES.get(node.op) or partial(_by_balls, value)
    if operator_of(node).branch:
        rule = partial(_on_branch, operator_of(node))

    def operation(*ranges: Range) -> Any:
        if any(x.lower is INF or x.upper is NEG_INF for x in ranges):
            raise Undecided("an infinite value has no range")
        try:
            return rule(*ranges)
        except Undefined as error:
            raise Undecided(str(error)) from None

    return operation


def continuous_arithmetic(node: Expr) -> Callable[..., Any]:
    """Constants stay numbers. A range shows that the function is defined and continuous all over its input.

    An operator that jumps has a range only between two jumps, and a branch only where its condition is fixed.
    """
    on_numbers, on_ranges = real_arithmetic(node), range_arithmetic(node)

    def operation(*arguments: Any) -> Any:
        if Range not in map(type, arguments):
            return on_numbers(*arguments)
        if node.routine:
            raise Undecided(f"{node.name} may not be continuous")
        return on_ranges(*(x if type(x) is Range else open_range(x, x) for x in arguments))

    return operation

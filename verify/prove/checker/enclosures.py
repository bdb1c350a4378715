"""The range of a gap on a box. Each range is widened by more than Coq's interval arithmetic loses."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress

from flint import arb, fmpq

from verify.analysis.ranges import Range, open_range, range_arithmetic
from verify.kernel.graph import Expr, free_variables, walk
from verify.kernel.numbers.reals import (
    INF,
    NEG_INF,
    ONE,
    ZERO,
    Infinity,
    Real,
    less,
    maximum,
    minimum,
    precision,
)
from verify.kernel.numbers.truth import Undecided, Undefined
from verify.kernel.operators.record import OPERATORS
from verify.prove.checker.goals import Goal, Invalid, integer_exponent

_MARGIN = fmpq(1, 2**26)
_BITS = 128


def bounds(facts: Iterable[Expr], variable: Expr) -> tuple[Expr | None, Expr | None]:
    """The facts that give the closest rational bounds of `variable`, from below and from above."""
    orders = [fact for fact in facts if fact.op in ("<", "<=")]
    lower = [fact for fact in orders if fact.args[1] is variable and fact.args[0].number is not None]
    upper = [fact for fact in orders if fact.args[0] is variable and fact.args[1].number is not None]
    return (
        max(lower, key=lambda fact: fact.args[0].number or ZERO, default=None),
        min(upper, key=lambda fact: fact.args[1].number or ZERO, default=None),
    )


def _widened(x: Range) -> Range:
    def moved(end: Real, direction: int) -> Real:
        return end if type(end) is Infinity else arb(end) + direction * _MARGIN * (1 + abs(arb(end)))

    return open_range(moved(x.lower, -1), moved(x.upper, 1))


def _wave(node: Expr, x: Range) -> Range:
    """The value at the middle, give or take the radius."""
    if type(x.lower) is Infinity or type(x.upper) is Infinity:
        return Range(-ONE, ONE)
    middle, radius = (arb(x.upper) + x.lower) / 2, (arb(x.upper) - x.lower) / 2
    value: arb = middle.sin() if node.op == "sin" else middle.cos()
    least, greatest = open_range(value - radius, value + radius)
    return Range(maximum(least, -ONE), minimum(greatest, ONE))


def _operation(node: Expr, *ranges: Range) -> Range:
    if node.op in ("sin", "cos"):
        return _wave(node, *ranges)
    if node.op == "sqrt":
        ranges = (Range(maximum(ranges[0].lower, ZERO), maximum(ranges[0].upper, _MARGIN)),)
    if (power := integer_exponent(node)) is not None:
        base, n = node.args[0], abs(power)
        even = range_arithmetic(node)(ranges[0], Range(fmpq(n - n % 2), fmpq(n - n % 2)))
        whole = range_arithmetic(base * base)(ranges[0], even) if n % 2 else even
        return whole if power >= 0 else range_arithmetic(1 / base)(Range(ONE, ONE), _widened(whole))
    return range_arithmetic(node)(*ranges)


def ranges_of(term: Expr, facts: Iterable[Expr]) -> dict[Expr, Range]:
    """For each node of `term`, a range that holds its values. Raises `Invalid`."""
    ranges: dict[Expr, Range] = {}
    facts = list(facts)
    with precision(_BITS), suppress(Undecided, Undefined):
        for variable in free_variables(term):
            lower, upper = bounds(facts, variable)
            least = NEG_INF if lower is None else lower.args[0].number or ZERO
            greatest = INF if upper is None else upper.args[1].number or ZERO
            if less(greatest, least):
                raise Invalid(f"the bounds of {variable} leave nothing to enclose")
            ranges[variable] = _widened(Range(least, greatest))
        for node in walk(term, stop=ranges.__contains__):
            if node.number is None and node.op != "variable" and node.op not in OPERATORS:
                raise Invalid(f"{node!r:.100} has no range")
            if node not in ranges:
                ranges[node] = _widened(_operation(node, *(ranges[argument] for argument in node.args)))
        return ranges
    raise Invalid("the gap could not be enclosed")


def is_enclosed(goal: Goal) -> bool:
    """Whether the step `Enclosure` proves `goal`."""
    with suppress(Invalid):
        sign = ranges_of(goal.gap, goal.facts)[goal.gap].sign
        return sign != 0 if goal.target.op == "!=" else sign > 0 and goal.target.op != "=="
    return False

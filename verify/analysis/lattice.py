"""The intervals of a formula's variables, and the integer points in them."""

from __future__ import annotations

from flint import arb, fmpq

from verify.kernel.compiler import compile_graph
from verify.kernel.domains import Interval
from verify.kernel.evaluate import real_arithmetic
from verify.kernel.graph import Expr
from verify.kernel.numbers.reals import PRECISIONS, Infinity, Real, precision
from verify.kernel.numbers.truth import Undecided, Undefined
from verify.kernel.statement import Formula
from verify.kernel.vectors import flatten

# An end beyond this is as good as none, and rounding it to an integer could exhaust the memory.
_LARGEST_END = arb(2) ** 10_000


def scalar_intervals(formula: Formula) -> dict[Expr, Interval] | None:
    """The interval of each scalar variable. None if a domain, such as a simplex, is no product of them."""
    intervals: dict[Expr, Interval] = {}
    for value, domain in ((variable.value, variable.domain) for variable in formula.variables):
        if not all(isinstance(part, Interval) for part in domain.parts):
            return None
        intervals.update(zip(flatten(value), domain.coordinates, strict=True))
    return intervals


def outer_end(end: Real, direction: int, *, closed: bool, integer: bool) -> fmpq | None:
    """A rational at or beyond a lower (−1) or upper (+1) end; of integers, the last that may be inside."""
    if type(end) is Infinity:
        return None
    if isinstance(end, arb):
        if not abs(end) < _LARGEST_END:
            return None
        reach = (direction * end).upper()
        end = direction * (reach if abs(reach) > 1 / _LARGEST_END else 1 / _LARGEST_END).mid().fmpq()
    if not integer:
        return end
    return direction * fmpq((direction * end).floor() if closed else (direction * end).ceil() - 1)


def integer_points(formula: Formula, limit: int, width: int | None = None) -> list[list[fmpq]] | None:
    """Every point, if the variables are bounded integers and there are at most `limit`.

    Where an end cannot be told from an integer, that integer is included. With `width`, each variable takes
    only so many values, those nearest to 0.
    """
    intervals = scalar_intervals(formula)
    if intervals is None or not all(interval.integer for interval in intervals.values()):
        return None
    points: list[list[fmpq]] = [[]]
    for index, interval in enumerate(intervals.values()):
        earlier = list(intervals)[:index]
        longer: list[list[fmpq]] = []
        lower, upper = (
            compile_graph(end, earlier, real_arithmetic) for end in (interval.lower, interval.upper)
        )
        for point in points:
            try:
                with precision(PRECISIONS[0]):
                    least = outer_end(lower(*point), -1, closed=interval.lower_closed, integer=True)
                    greatest = outer_end(upper(*point), 1, closed=interval.upper_closed, integer=True)
            except (Undefined, Undecided):
                return None
            if width:
                least, greatest = _nearest_to_zero(least, greatest, width)
            if least is None or greatest is None or len(longer) + (greatest - least + 1) > limit:
                return None
            longer += ([*point, fmpq(value)] for value in range(int(least), int(greatest) + 1))
        points = longer
    return points


def _nearest_to_zero(least: fmpq | None, greatest: fmpq | None, width: int) -> tuple[fmpq, fmpq]:
    start = fmpq(-(width // 2))
    start = start if greatest is None else min(start, greatest - width + 1)
    start = start if least is None else max(start, least)
    return start, start + width - 1 if greatest is None else min(start + width - 1, greatest)


def smallest_integer_points(formula: Formula, limit: int) -> list[list[fmpq]]:
    """Up to `limit` points near the origin, the nearest first, if the variables are integers."""
    width = int(limit ** (1 / max(len(formula.inputs), 1)))
    return sorted(integer_points(formula, limit, width) or (), key=lambda point: sum(abs(x.p) for x in point))

"""The points of a goal's domain, and what holds at one of them for certain."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from flint import arb, fmpq

from verify.analysis.integration.integrand import exact_if_possible
from verify.kernel.compiler import Arithmetic, compile_graph
from verify.kernel.domains import Domain, Interval
from verify.kernel.evaluate import real_arithmetic
from verify.kernel.graph import Expr, walk
from verify.kernel.numbers.reals import PRECISIONS, Infinity, Real, precision
from verify.kernel.numbers.truth import FALSE, UNKNOWN, Truth, Undecided, Undefined
from verify.kernel.operators.functions import all_of
from verify.kernel.vectors import Value, flatten
from verify.prove.goal import Goal, NotProved

_BRANCH = "branch"
# An end beyond this is as good as none, and rounding it to an integer could exhaust the memory.
_LARGEST_END = arb(2) ** 10_000


class Doubt(Exception):
    """A part may have no value. Unlike `Undecided`, it is not overruled by the other operand of an `or`."""


def compile_strictly(root: Expr, inputs: Sequence[Expr], arithmetic: Arithmetic) -> Callable[..., Any]:
    """Like `compile_graph`, but a result shows that `root` has a value: else `Doubt` or `Undefined`."""
    copies: dict[Expr, Expr] = {}
    for node in walk(root):
        args = [copies[argument] for argument in node.args]
        if node.op == "if":
            args[0] = Expr(_BRANCH, (args[0],))
        copies[node] = Expr(node.op, tuple(args), node.data)
    return compile_graph(copies[root], inputs, partial(_strict, arithmetic))


def _strict(arithmetic: Arithmetic, node: Expr) -> Callable[..., Any]:
    operation = bool if node.op == _BRANCH else arithmetic(node)

    def strict(*arguments: Any) -> Any:
        try:
            return operation(*arguments)
        except Undecided as error:
            raise Doubt(str(error)) from None

    return strict


def exact_arithmetic(node: Expr) -> Callable[..., Any]:
    """Turns exact balls into rationals, so that cos(0)/3 − 1/3 is exactly 0."""
    operation = real_arithmetic(node)
    return lambda *arguments: exact_if_possible(operation(*arguments))


def conjuncts(condition: Expr) -> list[Expr]:
    return [node for node in walk(condition, stop=lambda node: node.op != "and") if node.op != "and"]


def scalar_intervals(variables: Sequence[tuple[Value, Domain]]) -> dict[Expr, Interval] | None:
    """The interval of each scalar variable. None if a domain, such as a simplex, is no product of them."""
    intervals: dict[Expr, Interval] = {}
    for value, domain in variables:
        if not all(isinstance(part, Interval) for part in domain.parts):
            return None
        intervals.update(zip(flatten(value), domain.coordinates, strict=True))
    return intervals


def outer_end(end: Real, direction: int, *, closed: bool, integer: bool) -> fmpq | None:
    """A rational at or beyond a lower (−1) or upper (+1) end; of integers, the last that may be inside."""
    if type(end) is arb:
        if not abs(end) < _LARGEST_END:
            return None
        reach = (direction * end).upper()
        end = direction * (reach if abs(reach) > 1 / _LARGEST_END else 1 / _LARGEST_END).mid().fmpq()
    if type(end) is Infinity:
        return None
    if not integer:
        return fmpq(end)
    return direction * fmpq((direction * end).floor() if closed else (direction * end).ceil() - 1)


def integer_points(variables: Sequence[tuple[Value, Domain]], limit: int) -> list[list[fmpq]] | None:
    """Every point, if the variables are bounded integers and there are at most `limit`.

    Where an end cannot be told from an integer, that integer is included.
    """
    intervals = scalar_intervals(variables)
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
            if least is None or greatest is None or len(longer) + (greatest - least + 1) > limit:
                return None
            longer += ([*point, fmpq(value)] for value in range(int(least), int(greatest) + 1))
        points = longer
    return points


class PointCheck:
    """Judges a goal at single points. A tie decides nothing here, not even for an identity."""

    def __init__(self, goal: Goal, ladder: Sequence[int]) -> None:
        inputs = [entry for value, _ in goal.variables for entry in flatten(value)]
        admissible = all_of([*(domain.contains(value) for value, domain in goal.variables), *goal.hypotheses])
        self._admissible = compile_strictly(admissible, inputs, exact_arithmetic)
        self._conclusion = compile_strictly(goal.conclusion, inputs, exact_arithmetic)
        self._ladder = ladder

    def _truth(self, condition: Callable[..., Truth], point: Sequence[fmpq]) -> Truth:
        for bits in self._ladder:
            with precision(bits), suppress(Doubt):
                if (truth := condition(*point)) is not UNKNOWN:
                    return truth
        return UNKNOWN

    def counts(self, point: Sequence[fmpq]) -> bool:
        """False if `point` is certainly outside. If not, the conclusion must hold, or this gives up."""
        try:
            if self._truth(self._admissible, point) is FALSE:
                return False
        except Undefined:
            return False
        try:
            truth = self._truth(self._conclusion, point)
        except Undefined as error:
            raise NotProved(f"a side is undefined at a point: {error}") from None
        if truth is UNKNOWN:
            raise NotProved("the sides could not be told apart at a point")
        if truth is FALSE:
            raise NotProved("it fails at a point")
        return True

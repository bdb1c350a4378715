"""Proves a goal on a finite integer domain by deciding every point."""

from __future__ import annotations

from verify.analysis.series import Series
from verify.kernel.graph import Expr, walk
from verify.kernel.numbers import meter
from verify.kernel.numbers.reals import INF, PRECISIONS
from verify.prove.goal import Goal, NotProved
from verify.prove.points import PointCheck, conjuncts, integer_points

# The size of the task is known beforehand and a true goal is nearly always proved, so it may cost more.
_ALLOWANCE = 4
_POINT_COST = 25
_TERM_COST = 30
_ROUTINE_COST = 40_000


def _routines(*roots: Expr) -> int:
    """How many integrals, roots and the like there are. The terms of finite sums are metered instead."""
    return sum(
        _routines(node.data.function.body)
        if isinstance(node.data, Series) and node.args[1].data is not INF
        else 1
        for node in walk(*roots)
        if node.op in ("routine", "test")
    )


def prove(goal: Goal, work: int) -> None:
    """Return if the goal holds at every point of its domain, else raise `NotProved`."""
    work *= _ALLOWANCE
    roots = (*goal.hypotheses, goal.conclusion)
    routines = _routines(*roots)
    cost = _POINT_COST + 2 * len(walk(*roots)) + routines * _ROUTINE_COST
    points = integer_points(goal.variables, work // cost)
    if points is None or cost > work:
        raise NotProved("the domain is not a finite set of integers that is small enough to go through")
    if any(part.op == "==" and _routines(part) for part in conjuncts(goal.conclusion)):
        raise NotProved("enclosures cannot show that two sides are equal")
    check = PointCheck(goal, (64,) if routines else PRECISIONS)
    term_cost = _TERM_COST + routines * _ROUTINE_COST
    last_term = meter.terms + (work - cost * len(points)) // term_cost
    counted = 0
    for point in points:
        if meter.terms > last_term:
            raise NotProved("its sums have too many terms")
        counted += check.counts(point)
    if not counted:
        raise NotProved("no point satisfies the hypotheses")

"""Finds whether a domain is a small set of integer points, at each of which the formula can be decided."""

from __future__ import annotations

from verify.analysis.algebra.ratios import NotProved
from verify.analysis.lattice import integer_points
from verify.analysis.series import Series
from verify.kernel.graph import Expr, conjuncts, inf, walk
from verify.kernel.numbers import meter
from verify.kernel.numbers.reals import PRECISIONS
from verify.kernel.statement import Formula
from verify.prove.checker.direct.points import EachPoint, PointCheck

# The size of the task is known beforehand and a true formula is nearly always proved, so it may cost more.
_ALLOWANCE = 4
_POINT_COST = 25
_TERM_COST = 30
_ROUTINE_COST = 40_000


def _routines(*roots: Expr) -> int:
    """How many integrals, roots and the like there are. The terms of finite sums are metered instead."""
    return sum(
        _routines(node.data.function.body) if isinstance(node.data, Series) and node.args[1] is not inf else 1
        for node in walk(*roots)
        if node.routine
    )


def search(formula: Formula, work: int) -> EachPoint:
    work *= _ALLOWANCE
    roots = (*formula.assumptions, formula.conclusion)
    routines = _routines(*roots)
    cost = _POINT_COST + 2 * len(walk(*roots)) + routines * _ROUTINE_COST
    points = integer_points(formula, work // cost)
    if points is None or cost > work:
        raise NotProved("the domain is not a finite set of integers that is small enough to go through")
    if any(part.op == "==" and _routines(part) for part in conjuncts(formula.conclusion)):
        raise NotProved("enclosures cannot show that two sides are equal")
    precisions = (64,) if routines else tuple(PRECISIONS)
    check = PointCheck(formula, precisions)
    term_cost = _TERM_COST + routines * _ROUTINE_COST
    last_term = meter.terms + (work - cost * len(points)) // term_cost
    counted = 0
    for point in points:
        if meter.terms > last_term:
            raise NotProved("its sums have too many terms")
        counted += check.confirm(point)
    if not counted:
        raise NotProved("no point satisfies the hypotheses")
    return EachPoint(work // cost, precisions)

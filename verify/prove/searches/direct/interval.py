"""Finds a cover by branch and bound: the domain is cut until every cell is settled."""

from __future__ import annotations

from collections import deque
from itertools import product

from flint import fmpq

from verify.analysis.algebra.ratios import NotProved
from verify.analysis.integration.singularities import simplest_between
from verify.analysis.ranges import Range
from verify.analysis.signs import is_evident
from verify.kernel.graph import Expr, conjuncts, free_variables, walk
from verify.kernel.numbers.reals import ONE, PRECISIONS, ZERO, precision
from verify.kernel.numbers.truth import FALSE
from verify.kernel.statement import Formula
from verify.prove.checker.direct.cells import is_bounded, split
from verify.prove.checker.direct.covers import AtPoint, CellStep, Cover, Domain, Inside, Outside
from verify.prove.checker.direct.positivity import open_axes
from verify.prove.searches.direct.arguments import Arguments

_CELL_COST = 60
# Cutting seldom settles several unbounded variables, and then early.
_UNBOUNDED_SHARE = 10


def search(formula: Formula, work: int) -> Cover:
    parts, facts = conjuncts(formula.conclusion), conjuncts(formula.admissible)
    if any(part.op == "==" for part in parts):
        raise NotProved("it is not an inequality")
    by_signs = tuple(is_evident(part, facts) for part in parts)
    if all(by_signs):
        return Cover(by_signs, ())
    rest = [part for part, is_shown in zip(parts, by_signs, strict=True) if not is_shown]
    with precision(PRECISIONS[0]):
        return Cover(by_signs, _branch(formula, Domain(formula), rest, work))


def _branch(formula: Formula, domain: Domain, parts: list[Expr], work: int) -> tuple[CellStep, ...]:
    if len(domain.sides) > 1 and not all(is_bounded(side) for cover in domain.sides for side in cover):
        work //= _UNBOUNDED_SHARE
    arguments, restrictions = Arguments(domain.variables, work), domain.restrictions
    relevant = set(free_variables(*parts, *restrictions))
    point_cost = _CELL_COST + 3 * len(walk(formula.conclusion, *restrictions))
    steps: list[CellStep] = []
    # Breadth first, so that a point that breaks the formula turns up early.
    queue = deque((cell, parts, 0) for cell in product(*domain.sides))
    while queue:
        cell, unsettled, turn = queue.popleft()
        arguments.spend(point_cost)
        point = list(map(_inner_point, cell, domain.integer))
        domain.at_points.confirm(point)
        if not open_axes(cell):
            steps.append(AtPoint())
            continue
        failing = (
            i for i, condition in enumerate(restrictions) if arguments.bounds.values(condition, cell) is FALSE
        )
        if (index := next(failing, None)) is not None:
            steps.append(Outside(index))
            continue
        reasons = tuple(arguments.reason(part, cell) for part in unsettled)
        if all(reasons):
            steps.append(Inside(reasons))
            continue
        if not (axes := [axis for axis in open_axes(cell) if domain.variables[axis] in relevant]):
            raise NotProved("the sides could not be bounded on a part of the domain")
        axis = min(axes, key=lambda axis: (axis - turn) % len(cell))
        steps.append(Inside(reasons, axis, point[axis]))
        unsettled = [part for part, reason in zip(unsettled, reasons, strict=True) if not reason]
        queue += (
            (piece, unsettled, axis + 1) for piece in split(cell, axis, point[axis], domain.integer[axis])
        )
    return tuple(steps)


def _inner_point(side: Range, integer: bool) -> fmpq:
    """A simple rational well inside. Repeated cuts thus come upon any rational point of equality."""
    lower, upper = side
    if side.sign < 0:
        return -_inner_point(Range(-upper, -lower), integer)
    if not (side.sign and type(lower) is fmpq):
        return ZERO
    if type(upper) is not fmpq:
        return 2 * fmpq(lower.floor()) + ONE
    if lower == upper:
        return lower
    if integer:
        return fmpq(((lower + upper) / 2).floor())
    margin = (upper - lower) / 4
    return simplest_between(lower + margin, upper - margin)

"""Proves inequalities by branch and bound: the domain is cut until every cell is settled."""

from __future__ import annotations

from collections import deque
from contextlib import suppress
from dataclasses import replace
from itertools import product

from verify.analysis.algebra.ratios import NotProved
from verify.analysis.lattice import scalar_intervals
from verify.analysis.signs import is_evident
from verify.kernel.domains import Interval
from verify.kernel.graph import Expr, as_condition, conjuncts, free_variables, walk
from verify.kernel.numbers.reals import PRECISIONS, precision
from verify.kernel.numbers.truth import FALSE, TRUE
from verify.kernel.statement import Formula
from verify.prove.cells import Cell, covering, inner_point, is_bounded, split
from verify.prove.points import PointCheck
from verify.prove.positivity import Positivity, Sign

_MOST_VARIABLES = 4
_CELL_COST = 60
# Cutting seldom settles several unbounded variables, and then early.
_UNBOUNDED_SHARE = 10


def prove(formula: Formula, work: int) -> None:
    """Return if the formula holds on its whole domain, else raise `NotProved`."""
    parts = conjuncts(formula.conclusion)
    if any(part.op == "==" for part in parts):
        raise NotProved("it is not an inequality")
    facts = conjuncts(formula.admissible)
    parts = [part for part in parts if not is_evident(part, facts)]
    if not parts:
        return
    if not _settle(formula, parts, work):
        raise NotProved("no point was found that satisfies the hypotheses")


def is_empty(formula: Formula, work: int) -> bool:
    """Whether some hypothesis fails all over each cell."""
    never = as_condition(False)
    with suppress(NotProved):
        return not _settle(replace(formula, conclusion=never), [never], work)
    return False


def _settle(formula: Formula, parts: list[Expr], work: int) -> bool:
    """Return if `parts` hold on the whole domain, and say whether a point of it was met."""
    if any(node.routine for node in walk(*parts, formula.admissible)):
        raise NotProved("sums, integrals, roots and extrema are not bounded over intervals")
    intervals = scalar_intervals(formula)
    if intervals is None or len(intervals) > _MOST_VARIABLES:
        raise NotProved(f"its domain is not made of at most {_MOST_VARIABLES} intervals")
    with precision(PRECISIONS[0]):
        return _branch(formula, intervals, parts, work)


def _branch(formula: Formula, intervals: dict[Expr, Interval], parts: list[Expr], work: int) -> bool:
    sides = covering(intervals)
    if len(sides) > 1 and not all(is_bounded(side) for cover in sides for side in cover):
        work //= _UNBOUNDED_SHARE
    bounds, check = Positivity(list(intervals), work), PointCheck(formula, PRECISIONS[:2])
    integer = [interval.integer for interval in intervals.values()]
    restrictions = [*formula.assumptions, *_inexact_bounds(intervals)]
    relevant = set(free_variables(*parts, *restrictions))
    axes = [axis for axis, variable in enumerate(intervals) if variable in relevant]
    point_cost = _CELL_COST + 3 * len(walk(formula.conclusion, *restrictions))
    # Breadth first, so that a point that breaks the formula turns up early.
    queue = deque((cell, parts, 0) for cell in product(*sides))
    is_inhabited = False
    while queue:
        cell, unsettled, turn = queue.popleft()
        bounds.spend(point_cost)
        is_inhabited |= check.confirm(list(map(inner_point, cell, integer)))
        open_axes = [axis for axis in axes if not cell[axis].is_point]
        if all(side.is_point for side in cell):
            continue
        if any(bounds.values(restriction, cell) is FALSE for restriction in restrictions):
            continue
        if unsettled := [part for part in unsettled if not _holds(part, cell, bounds)]:
            if not open_axes:
                raise NotProved("the sides could not be bounded on a part of the domain")
            axis = min(open_axes, key=lambda axis: (axis - turn) % len(cell))
            queue.extend((piece, unsettled, axis + 1) for piece in split(cell, axis, integer[axis]))
    return is_inhabited


def _inexact_bounds(intervals: dict[Expr, Interval]) -> list[Expr]:
    """The bounds that cells may overstep."""
    return [
        bound
        for variable, interval in intervals.items()
        for bound in conjuncts(interval.contains(variable))
        if bound.op in ("<", "<=") and all(side.op != "number" for side in bound.args)
    ]


def _holds(condition: Expr, cell: Cell, bounds: Positivity) -> bool:
    """Whether `condition` certainly has a value and holds all over `cell`."""
    if condition.op not in ("and", "or", "<", "<=", "!="):
        return bounds.values(condition, cell) is TRUE
    first, second = condition.args
    if condition.op == "and":
        return _holds(first, cell, bounds) and _holds(second, cell, bounds)
    if condition.op == "or":
        return _holds(first, cell, bounds) or (
            bounds.values(first, cell) is not None and _holds(second, cell, bounds)
        )
    needed = Sign.NOT_NEGATIVE if condition.op == "<=" else Sign.POSITIVE
    gaps = [second - first, first - second] if condition.op == "!=" else [second - first]
    return any(bounds.sign(gap, cell) >= needed for gap in gaps)

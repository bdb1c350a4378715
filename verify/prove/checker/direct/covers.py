"""Replays a cover of the domain by cells, on each of which the formula holds or a hypothesis fails."""

from __future__ import annotations

from collections import deque
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple, TypeAlias, cast

from flint import fmpq

from verify.analysis.algebra.ratios import NotProved
from verify.analysis.lattice import scalar_intervals
from verify.analysis.signs import is_evident
from verify.kernel.domains import Interval
from verify.kernel.graph import Expr, conjuncts, walk
from verify.kernel.numbers.reals import PRECISIONS, precision
from verify.kernel.numbers.truth import FALSE, TRUE
from verify.kernel.statement import Formula
from verify.prove.checker.direct.cells import Cell, covering, split
from verify.prove.checker.direct.points import PointCheck
from verify.prove.checker.direct.positivity import Argument, ByRange, Positivity, Sign, open_axes
from verify.prove.checker.goals import Invalid

_MOST_VARIABLES = 4


class Sides(NamedTuple):
    """Reasons for the sides of `and`, or for one of `or`. Of a != b, the reason for a < b or for b < a."""

    first: Reason | None
    second: Reason | None


# Why a condition holds all over a cell. For an inequality it is an argument on the sign of the gap.
Reason: TypeAlias = Argument | Sides


@dataclass(frozen=True)
class AtPoint:
    """The cell is one point, where the kernel judges the formula."""


@dataclass(frozen=True)
class Outside:
    """One of `Domain.restrictions` fails all over the cell."""

    restriction: int


@dataclass(frozen=True)
class Inside:
    """A reason or None for each part that is still open. What stays open goes to the pieces of a cut."""

    reasons: tuple[Reason | None, ...]
    axis: int = 0
    cut: fmpq | None = None


CellStep: TypeAlias = AtPoint | Outside | Inside


@dataclass(frozen=True)
class Cover:
    """Which parts of the conclusion are evident by signs, and for the rest a step a cell, breadth first."""

    by_signs: tuple[bool, ...]
    steps: tuple[CellStep, ...]


class Domain:
    """The domain of a formula, as intervals and restrictions. Raises `NotProved` for any other."""

    def __init__(self, formula: Formula) -> None:
        if any(node.routine for node in walk(formula.conclusion, formula.admissible)):
            raise NotProved("sums, integrals, roots and extrema are not bounded over intervals")
        intervals = scalar_intervals(formula)
        if intervals is None or len(intervals) > _MOST_VARIABLES:
            raise NotProved(f"its domain is not made of at most {_MOST_VARIABLES} intervals")
        self.variables = list(intervals)
        self.integer = [interval.integer for interval in intervals.values()]
        self.restrictions = [*formula.assumptions, *_inexact_bounds(intervals)]
        with precision(PRECISIONS[0]):
            self.sides = covering(intervals)
        self.at_points = PointCheck(formula, PRECISIONS[:2])


def _inexact_bounds(intervals: dict[Expr, Interval]) -> list[Expr]:
    """The bounds that cells may overstep."""
    return [
        bound
        for variable, interval in intervals.items()
        for bound in conjuncts(interval.contains(variable))
        if bound.op in ("<", "<=") and all(side.op != "number" for side in bound.args)
    ]


def _holds(condition: Expr, cell: Cell, reason: Reason | None, bounds: Positivity) -> bool:
    """Whether `reason` shows that `condition` has a value and holds all over `cell`."""
    if reason is None:
        return False
    if not isinstance(reason, Sides):
        if condition.op not in ("<", "<="):
            return isinstance(reason, ByRange) and bounds.values(condition, cell) is TRUE
        needed = Sign.NOT_NEGATIVE if condition.op == "<=" else Sign.POSITIVE
        return bounds.sign(condition.args[1] - condition.args[0], cell, reason) >= needed
    if condition.op not in ("and", "or", "!="):
        return False
    a, b = condition.args
    if condition.op == "!=":
        return _holds(a < b, cell, reason.first, bounds) or _holds(b < a, cell, reason.second, bounds)
    if condition.op == "and":
        return _holds(a, cell, reason.first, bounds) and _holds(b, cell, reason.second, bounds)
    return _holds(a, cell, reason.first, bounds) or (
        bounds.values(a, cell) is not None and _holds(b, cell, reason.second, bounds)
    )


def _left_by(
    step: CellStep, cell: Cell, parts: list[Expr], domain: Domain, bounds: Positivity
) -> list[tuple[Cell, list[Expr]]]:
    match step:
        case AtPoint() if not open_axes(cell):
            domain.at_points.confirm([cast(fmpq, side.lower) for side in cell])
            return []
        case Outside(index) if index in range(len(domain.restrictions)):
            if bounds.values(domain.restrictions[index], cell) is FALSE:
                return []
        case Inside(reasons, axis, cut) if len(reasons) == len(parts):
            rest = [
                part for part, why in zip(parts, reasons, strict=True) if not _holds(part, cell, why, bounds)
            ]
            if not rest:
                return []
            if cut is not None and axis in range(len(cell)):
                return [(piece, rest) for piece in split(cell, axis, cut, domain.integer[axis])]
    raise Invalid(f"{step!r:.100} does not settle its cell")


def check_cover(formula: Formula, certificate: Cover) -> None:
    """Raises `Invalid` or `NotProved`."""
    parts, facts = conjuncts(formula.conclusion), conjuncts(formula.admissible)
    if len(certificate.by_signs) != len(parts):
        raise Invalid("the conclusion has another number of parts")
    pairs = zip(parts, certificate.by_signs, strict=True)
    if not (parts := [part for part, by_signs in pairs if not (by_signs and is_evident(part, facts))]):
        return
    domain = Domain(formula)
    bounds = Positivity(domain.variables)
    queue = deque((cell, parts) for cell in product(*domain.sides))
    with precision(PRECISIONS[0]):
        for step in certificate.steps:
            if not queue:
                raise Invalid("a step has no cell")
            queue += _left_by(step, *queue.popleft(), domain, bounds)
    if queue:
        raise Invalid("a cell has no step")

"""Checks an argument that a function has a value and is positive, or not negative, all over a cell."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import IntEnum
from typing import Any, TypeAlias

from flint import fmpq

from verify.analysis.derivatives import slope
from verify.analysis.integration.integrand import Integrand, OutOfWork
from verify.analysis.integration.singularities import FIRST_LEVEL, Approach, Place, log2_above
from verify.analysis.ranges import Range
from verify.kernel.binders import abstract
from verify.kernel.compiler import compile_graph
from verify.kernel.graph import Expr, NotDifferentiable, walk
from verify.kernel.numbers.reals import INF, Infinity, finite, maximum, sign
from verify.kernel.numbers.truth import Undecided, Undefined
from verify.kernel.operators.record import operator_of
from verify.prove.checker.direct.cells import Cell, cell_arithmetic, is_bounded, with_side
from verify.prove.checker.direct.points import exact_arithmetic

_NODE_COST = 11
_COMPILING_COST = 40


@dataclass(frozen=True)
class ByRange:
    """Interval arithmetic shows it."""


@dataclass(frozen=True)
class ByMeanValue:
    """The value at the middle exceeds what the ranges of the slopes can take away."""


@dataclass(frozen=True)
class ByRise:
    """It is not negative on the lower or the upper face of an axis, and does not fall from there."""

    axis: int
    is_upper: bool
    at_face: Argument
    rate: Argument


@dataclass(frozen=True)
class ByExpansion:
    """On a cell with one open side, the expansion of this order along one of `approaches` is positive."""

    approach: int
    order: int


Argument: TypeAlias = ByRange | ByMeanValue | ByRise | ByExpansion


class Sign(IntEnum):
    UNKNOWN = 0
    NOT_NEGATIVE = 1
    POSITIVE = 2


def _sign_of(values: Range | None) -> Sign:
    if values is None or sign(values.lower) < 0:
        return Sign.UNKNOWN
    return Sign.POSITIVE if values.sign else Sign.NOT_NEGATIVE


def _may_jump(node: Expr) -> bool:
    return node.op == "if" or operator_of(node).jumps(*node.args)


def open_axes(cell: Cell) -> list[int]:
    return [axis for axis, side in enumerate(cell) if not side.is_point]


def face_of(cell: Cell, axis: int, is_upper: bool) -> Cell | None:
    """None at an infinite end."""
    end = cell[axis].upper if is_upper else cell[axis].lower
    return None if type(end) is Infinity else with_side(cell, axis, Range(end, end))


class Positivity:
    """Signs of functions of `inputs` on cells. `spend` is told the work of each new enclosure."""

    def __init__(self, inputs: Sequence[Expr], spend: Callable[[int], None] = lambda work: None) -> None:
        self._inputs, self._spend = inputs, spend
        self._compiled: dict[Expr, tuple[Callable[..., Any], int]] = {}
        self._slopes: dict[tuple[Expr, int], Expr | None] = {}
        self._is_continuous: dict[Expr, bool] = {}
        self._seen: dict[tuple[Expr, str], Any] = {}

    def values(self, function: Expr, cell: Cell) -> Any:
        """The range, or for a condition the truth. None unless it certainly has a value all over `cell`."""
        if function not in self._compiled:
            size = len(walk(function))
            self._spend(size * _COMPILING_COST)
            self._compiled[function] = compile_graph(function, self._inputs, cell_arithmetic), size
        key = function, repr(cell)
        if key not in self._seen:
            evaluate, size = self._compiled[function]
            self._spend(size * _NODE_COST)
            self._seen[key] = None
            with suppress(Undecided):
                self._seen[key] = evaluate(*cell)
        return self._seen[key]

    def slope(self, function: Expr, axis: int) -> Expr | None:
        if (function, axis) not in self._slopes:
            self._slopes[function, axis] = None
            with suppress(NotDifferentiable):
                self._slopes[function, axis] = slope(function, self._inputs[axis])
        return self._slopes[function, axis]

    def sign(self, function: Expr, cell: Cell, argument: Argument) -> Sign:
        """What `argument` shows, which may be nothing."""
        if isinstance(argument, ByExpansion):
            return Sign.POSITIVE if self._tail_is_positive(function, cell, argument) else Sign.UNKNOWN
        if (values := self.values(function, cell)) is None:
            return Sign.UNKNOWN
        match argument:
            case ByRange():
                return _sign_of(values)
            case ByMeanValue() if self._mean_value_is_positive(function, cell):
                return Sign.POSITIVE
            case ByRise(axis, is_upper) if axis in open_axes(cell) and (
                face := face_of(cell, axis, is_upper)
            ):
                at_face = self.sign(function, face, argument.at_face)
                if at_face and (rise := self.rise(function, cell, axis, is_upper)) is not None:
                    rising = self.sign(rise, cell, argument.rate)
                    return max(at_face, rising) if rising else Sign.UNKNOWN
        return Sign.UNKNOWN

    def rise(self, function: Expr, cell: Cell, axis: int, is_upper: bool) -> Expr | None:
        """The slope away from a face. None if it may lack a value in `cell`, or there may be a jump."""
        if (rate := self.slope(function, axis)) is None or not (face := face_of(cell, axis, is_upper)):
            return None
        if function not in self._is_continuous:
            self._is_continuous[function] = not any(map(_may_jump, walk(function)))
        if not self._is_continuous[function] and self.values(rate, face) is None:
            return None
        rise = -rate if is_upper else rate
        return None if self.values(rise, cell) is None else rise

    def _mean_value_is_positive(self, function: Expr, cell: Cell) -> bool:
        if not all(map(is_bounded, cell)):
            return False
        middles = [finite(side.lower + side.upper) / 2 for side in cell]
        centre = self.values(function, tuple(Range(middle, middle) for middle in middles))
        if centre is None or not is_bounded(centre):
            return False
        least = centre.lower
        for axis in open_axes(cell):
            rate = self.slope(function, axis)
            rates = None if rate is None else self.values(rate, cell)
            if rates is None or not is_bounded(rates):
                return False
            least -= maximum(abs(rates.lower), abs(rates.upper)) * (cell[axis].upper - middles[axis])
        return bool(least > 0)

    def _tail_is_positive(self, function: Expr, cell: Cell, argument: ByExpansion) -> bool:
        """An expansion at a singular end copes with inf − inf and 0/0."""
        axes = open_axes(cell)
        if len(axes) != 1 or argument.approach not in range(len(found := approaches(cell[axes[0]]))):
            return False
        approach, point = found[argument.approach], [side.lower for side in cell]
        body, parameters = abstract(function, [self._inputs[axes[0]]])
        with suppress(Undecided, Undefined, OutOfWork):
            fixed = [compile_graph(p, self._inputs, exact_arithmetic)(*point) for p in parameters]
            germ = approach.values(Integrand(body, list(map(finite, fixed))), approach.tail(argument.order))
            return germ.sign() > 0
        return False


def approaches(side: Range) -> list[Approach]:
    """The approaches to an end of `side` that cover all of it."""
    if is_bounded(side):
        level = -log2_above(finite(side.upper - side.lower))
        found = [Approach(Place(side.lower), 1, level), Approach(Place(side.upper), -1, level)]
    elif side.sign and type(near := side[side.sign < 0]) is fmpq:
        found = [Approach(Place(side.sign * INF), -side.sign, int(abs(near).floor().bit_length()) - 1)]
    else:
        return []
    return [approach for approach in found if approach.level >= FIRST_LEVEL]

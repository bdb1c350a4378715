"""Shows that a function has a value and is positive, or not negative, all over a cell."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from enum import IntEnum
from typing import Any

from flint import fmpq

from verify.analysis.algebra.ratios import NotProved
from verify.analysis.derivatives import slope
from verify.analysis.expansions.tails import ORDERS
from verify.analysis.integration.integrand import Integrand, OutOfWork
from verify.analysis.integration.singularities import FIRST_LEVEL, Approach, Place, log2_above
from verify.analysis.ranges import Range
from verify.kernel.binders import abstract
from verify.kernel.compiler import compile_graph
from verify.kernel.graph import Expr, NotDifferentiable, walk
from verify.kernel.numbers.reals import INF, Infinity, Real, finite, maximum, sign
from verify.kernel.numbers.truth import Undecided, Undefined
from verify.kernel.operators.record import operator_of
from verify.prove.cells import Cell, cell_arithmetic, is_bounded, with_side
from verify.prove.points import exact_arithmetic

_NODE_COST = 11
_COMPILING_COST = 40
_TAIL_NODE_COST = 150
_HIGHEST_ORDER = 12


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


class Positivity:
    """Finds signs of functions of `inputs` on cells. Raises `NotProved` once `work` is spent."""

    def __init__(self, inputs: Sequence[Expr], work: int) -> None:
        self._inputs, self._work = inputs, work
        self._compiled: dict[Expr, tuple[Callable[..., Any], int]] = {}
        self._slopes: dict[tuple[Expr, int], Expr | None] = {}
        self._is_continuous: dict[Expr, bool] = {}
        self._seen: dict[tuple[Expr, str], Any] = {}
        # The highest derivative that is worth a look: one beyond the last that was 0 somewhere.
        self._order = 1

    def spend(self, work: int) -> None:
        self._work -= work
        if self._work < 0:
            raise NotProved("no interval proof was found within the budget")

    def values(self, function: Expr, cell: Cell) -> Any:
        """The range, or for a condition the truth. None unless it certainly has a value all over `cell`."""
        if function not in self._compiled:
            size = len(walk(function))
            self.spend(size * _COMPILING_COST)
            self._compiled[function] = compile_graph(function, self._inputs, cell_arithmetic), size
        key = function, repr(cell)
        if key not in self._seen:
            evaluate, size = self._compiled[function]
            self.spend(size * _NODE_COST)
            self._seen[key] = None
            with suppress(Undecided):
                self._seen[key] = evaluate(*cell)
        return self._seen[key]

    def sign(self, function: Expr, cell: Cell) -> Sign:
        values = self.values(function, cell)
        axes = [axis for axis, side in enumerate(cell) if not side.is_point]
        best = _sign_of(values)
        if best or not axes:
            return best
        if values is not None:
            if values.sign < 0:
                return best
            for axis in axes:
                for direction in (1, -1):
                    if best := self._from_face(function, cell, axis, direction, 0):
                        return best
            if self._mean_value_is_positive(function, cell, axes):
                return Sign.POSITIVE
        if len(axes) == 1 and self._tail_is_positive(function, cell, axes[0]):
            return Sign.POSITIVE
        return Sign.UNKNOWN

    def _slope(self, function: Expr, axis: int) -> Expr | None:
        if (function, axis) not in self._slopes:
            self._slopes[function, axis] = None
            with suppress(NotDifferentiable):
                self._slopes[function, axis] = slope(function, self._inputs[axis])
        return self._slopes[function, axis]

    def _from_face(self, function: Expr, cell: Cell, axis: int, direction: int, order: int) -> Sign:
        """The sign of a function that has values on `cell`, from its sign on a face and its rise from there.

        The rise is shown in the same way, which amounts to Taylor's formula at the face.
        """
        end = cell[axis][direction < 0]
        if type(end) is Infinity:
            return Sign.UNKNOWN
        face = with_side(cell, axis, Range(end, end))
        at_face = self.sign(function, face)
        if at_face is Sign.NOT_NEGATIVE and order < _HIGHEST_ORDER:
            self._order = max(self._order, order + 1)
        if not at_face or order >= self._order or (rate := self._slope(function, axis)) is None:
            return Sign.UNKNOWN
        if function not in self._is_continuous:
            self._is_continuous[function] = not any(map(_may_jump, walk(function)))
        if not self._is_continuous[function] and self.values(rate, face) is None:
            return Sign.UNKNOWN
        rise = rate if direction > 0 else -rate
        if (rises := self.values(rise, cell)) is None:
            return Sign.UNKNOWN
        rising = _sign_of(rises) or self._from_face(rise, cell, axis, direction, order + 1)
        return max(at_face, rising) if rising else Sign.UNKNOWN

    def _mean_value_is_positive(self, function: Expr, cell: Cell, axes: Sequence[int]) -> bool:
        if not all(map(is_bounded, cell)):
            return False
        middles = [finite(side.lower + side.upper) / 2 for side in cell]
        centre = self.values(function, tuple(Range(middle, middle) for middle in middles))
        if centre is None or not is_bounded(centre):
            return False
        least = centre.lower
        for axis in axes:
            rate = self._slope(function, axis)
            rates = None if rate is None else self.values(rate, cell)
            if rates is None or not is_bounded(rates):
                return False
            least -= maximum(abs(rates.lower), abs(rates.upper)) * (cell[axis].upper - middles[axis])
        return bool(least > 0)

    def _is_smooth_up_to(self, end: Real, function: Expr, cell: Cell, axis: int) -> bool:
        if type(end) is Infinity or (rate := self._slope(function, axis)) is None:
            return False
        face = with_side(cell, axis, Range(end, end))
        return bool(self.values(function, cell) and self.values(function, face) and self.values(rate, face))

    def _tail_is_positive(self, function: Expr, cell: Cell, axis: int) -> bool:
        """By an expansion at a singular end, which copes with inf − inf and 0/0."""
        nodes = walk(function)
        body, parameters = abstract(function, [self._inputs[axis]])
        for approach in _approaches(cell[axis]):
            if self._is_smooth_up_to(approach.place.value, function, cell, axis):
                continue
            self.spend(len(nodes) * _TAIL_NODE_COST)
            point = [side.lower for side in cell]
            with suppress(Undecided, Undefined, OutOfWork):
                fixed = [compile_graph(p, self._inputs, exact_arithmetic)(*point) for p in parameters]
                order = ORDERS[approach.level > FIRST_LEVEL + 1]
                germ = approach.values(Integrand(body, list(map(finite, fixed))), approach.tail(order))
                if germ.sign() > 0:
                    return True
        return False


def _approaches(side: Range) -> list[Approach]:
    """The approaches to an end of `side` that cover all of it."""
    if is_bounded(side):
        level = -log2_above(finite(side.upper - side.lower))
        found = [Approach(Place(side.lower), 1, level), Approach(Place(side.upper), -1, level)]
    elif side.sign and type(near := side[side.sign < 0]) is fmpq:
        found = [Approach(Place(side.sign * INF), -side.sign, int(abs(near).floor().bit_length()) - 1)]
    else:
        return []
    return [approach for approach in found if approach.level >= FIRST_LEVEL]

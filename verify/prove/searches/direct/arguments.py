"""Finds why a condition holds all over a cell."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

from verify.analysis.algebra.ratios import NotProved
from verify.analysis.expansions.tails import ORDERS
from verify.analysis.integration.singularities import FIRST_LEVEL
from verify.analysis.ranges import Range
from verify.kernel.graph import Expr, walk
from verify.kernel.numbers.reals import Infinity, Real
from verify.kernel.numbers.truth import TRUE
from verify.prove.checker.direct.cells import Cell, with_side
from verify.prove.checker.direct.covers import Reason, Sides
from verify.prove.checker.direct.positivity import (
    Argument,
    ByExpansion,
    ByMeanValue,
    ByRange,
    ByRise,
    Positivity,
    Sign,
    approaches,
    face_of,
    open_axes,
)

_TAIL_NODE_COST = 150
_HIGHEST_ORDER = 12


class _Shown(NamedTuple):
    sign: Sign
    argument: Argument


class Arguments:
    """For functions of `inputs`. Raises `NotProved` once `work` is spent."""

    def __init__(self, inputs: Sequence[Expr], work: int) -> None:
        self.bounds, self._work = Positivity(inputs, self.spend), work
        # The highest derivative that is worth a look: one beyond the last that was 0 somewhere.
        self._order = 1

    def spend(self, work: int) -> None:
        self._work -= work
        if self._work < 0:
            raise NotProved("no interval proof was found within the budget")

    def reason(self, condition: Expr, cell: Cell) -> Reason | None:
        if condition.op not in ("and", "or", "<", "<=", "!="):
            return ByRange() if self.bounds.values(condition, cell) is TRUE else None
        a, b = condition.args
        if condition.op == "and":
            first = self.reason(a, cell)
            second = first and self.reason(b, cell)
            return second and Sides(first, second)
        if condition.op in ("or", "!="):
            if first := self.reason(a if condition.op == "or" else a < b, cell):
                return Sides(first, None)
            if condition.op == "or" and self.bounds.values(a, cell) is None:
                return None
            second = self.reason(b if condition.op == "or" else b < a, cell)
            return second and Sides(None, second)
        shown = self._sign(b - a, cell)
        return shown.argument if shown and (condition.op == "<=" or shown.sign is Sign.POSITIVE) else None

    def _by(self, argument: Argument, function: Expr, cell: Cell) -> _Shown | None:
        sign = self.bounds.sign(function, cell, argument)
        return _Shown(sign, argument) if sign else None

    def _sign(self, function: Expr, cell: Cell) -> _Shown | None:
        axes = open_axes(cell)
        if (shown := self._by(ByRange(), function, cell)) or not axes:
            return shown
        if (values := self.bounds.values(function, cell)) is not None:
            if values.sign < 0:
                return None
            for axis, is_upper in product(axes, (False, True)):
                if shown := self._from_face(function, cell, axis, is_upper, 0):
                    return shown
            if shown := self._by(ByMeanValue(), function, cell):
                return shown
        return self._on_tail(function, cell, axes[0]) if len(axes) == 1 else None

    def _from_face(self, function: Expr, cell: Cell, axis: int, is_upper: bool, order: int) -> _Shown | None:
        """The rise is shown in the same way, which amounts to Taylor's formula at the face."""
        face = face_of(cell, axis, is_upper)
        if not face or not (at_face := self._sign(function, face)):
            return None
        if at_face.sign is Sign.NOT_NEGATIVE and order < _HIGHEST_ORDER:
            self._order = max(self._order, order + 1)
        if order >= self._order or (rise := self.bounds.rise(function, cell, axis, is_upper)) is None:
            return None
        rising = self._by(ByRange(), rise, cell) or self._from_face(rise, cell, axis, is_upper, order + 1)
        if not rising:
            return None
        return _Shown(
            max(at_face.sign, rising.sign), ByRise(axis, is_upper, at_face.argument, rising.argument)
        )

    def _is_smooth_up_to(self, end: Real, function: Expr, cell: Cell, axis: int) -> bool:
        if type(end) is Infinity or (rate := self.bounds.slope(function, axis)) is None:
            return False
        face, values = with_side(cell, axis, Range(end, end)), self.bounds.values
        return bool(values(function, cell) and values(function, face) and values(rate, face))

    def _on_tail(self, function: Expr, cell: Cell, axis: int) -> _Shown | None:
        for index, approach in enumerate(approaches(cell[axis])):
            if not self._is_smooth_up_to(approach.place.value, function, cell, axis):
                self.spend(len(walk(function)) * _TAIL_NODE_COST)
                order = ORDERS[approach.level > FIRST_LEVEL + 1]
                if shown := self._by(ByExpansion(index, order), function, cell):
                    return shown
        return None

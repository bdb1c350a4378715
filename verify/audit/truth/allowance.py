"""The error that a function is allowed at one input. It is enclosed at Arb's current precision."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from functools import cache, cached_property
from typing import cast

from flint import arb, fmpq

from verify.audit.truth.reference import Reference
from verify.audit.truth.sensitivity import BulkSensitivity, Sensitivity
from verify.kernel.numbers.reals import Infinity, Real
from verify.kernel.numbers.truth import Undecided, Undefined
from verify.kernel.statement import Point

MARGIN = 64
# Of max(1, |true value|): the most that rounding inside the formula may excuse.
_CAP = fmpq(1, 1000)
# Stands for an infinite input.
_FAR = fmpq(2) ** 100
# Adding n terms one by one errs by up to n roundings, where the formula adds them by halves.
_TERMS_PER_ROUNDING = 256
_JUMP_ROUNDINGS = 4


def cap_at(true: arb) -> arb:
    return abs(true).max(arb(1)) * _CAP


def finite_point(point: Sequence[Real]) -> Point:
    return cast(Point, [entry.direction * _FAR if type(entry) is Infinity else entry for entry in point])


class Allowance:
    """64·(u·C + tiny) + min(64·u·R, the cap), for each output of a reference."""

    def __init__(self, reference: Reference) -> None:
        self._reference, self._format = reference, reference.format
        self._movable = [index for index, whole in enumerate(reference.layout.is_integer) if not whole]
        self._unit = self._format.unit * max(1, reference.size / _TERMS_PER_ROUNDING)
        self._sensitivity = cache(
            lambda root: Sensitivity(root, reference.inputs, self._movable, self._format.bits)
        )
        # Elementary operations spent so far.
        self.work = 0

    @cached_property
    def _bulk(self) -> BulkSensitivity:
        reference = self._reference
        roots = [*reference.outputs, *(reference.entries[entry] for entry in reference.differentiated)]
        return BulkSensitivity(roots, reference.inputs, self._movable, self._format.bits)

    def __call__(self, point: Point, output: int, true: arb, error: arb | None = None) -> arb:
        """The allowance, or only a part of it if that covers `error` already."""
        reference, least = self._reference, MARGIN * self._format.tiny
        root, cap = reference.outputs[output], cap_at(true)
        # A backward pass reuses the values of the forward pass, and with them their errors.
        roots = [root, *[reference.entries[reference.sources[output].entry]] * bool(reference.variable)]
        condition = arb(0)
        if not reference.is_long:
            sensitivity = self._sensitivity(root)
            for term in sensitivity.condition_terms(point):
                condition += term
                self.work += sensitivity.nodes
                if error is not None and error < condition * self._unit:
                    return MARGIN * self._unit * condition + least
        try:
            if reference.is_long:
                bound = sum(self._bulk.rounding(point, part) for part in roots)
            else:
                self.work += sum(self._sensitivity(part).rounding_work for part in roots)
                bound = sum(self._sensitivity(part).rounding(point) for part in roots)
            rounding = cap.min(MARGIN * self._unit * bound)
        except Undecided:
            rounding = cap.union(arb(0))
        if reference.is_long and not (error is not None and error < rounding):
            condition = self._bulk.condition(point, root)
        return MARGIN * self._unit * condition + least + rounding

    def is_out_of_reach(self, point: Point, output: int, got: float) -> bool:
        """Whether `got` is far from the value at every rounded input.

        C is only a slope, which at x = 1e20 would let sin(x) be 7 and exp(x) be 0.
        """
        if self._reference.is_long:
            return False
        sensitivity = self._sensitivity(self._reference.outputs[output])
        self.work += 4 * sensitivity.nodes
        with suppress(Undecided, Undefined):
            lower, upper = sensitivity.range(point, fmpq(MARGIN, 2**self._format.bits))
            is_below = type(lower) is not Infinity and got < lower - cap_at(arb(lower))
            return is_below or (type(upper) is not Infinity and got > upper + cap_at(arb(upper)))
        return False

    def is_across_a_jump(self, point: Point, output: int, got: float, error: arb) -> bool:
        """Whether `got` is right for a rounded input, which lies on the other side of a jump.

        At a jump's very place nothing was rounded, unless a constant of the formula is no float.
        """
        if self._reference.is_long:
            return False
        sensitivity = self._sensitivity(self._reference.outputs[output])
        step = fmpq(_JUMP_ROUNDINGS, 2**self._format.bits)

        def is_near(value: Real) -> bool:
            return type(value) is not Infinity and abs(arb(value) - got) < error / 2

        for moved, barely_moved in sensitivity.neighbours(point, step) if sensitivity.may_jump else ():
            self.work += sensitivity.nodes
            with suppress(Undefined, Undecided):
                if not is_near(value := sensitivity.value(*moved)):
                    continue
                is_rounded = sensitivity.has_rounded_constant or not is_near(sensitivity.value(*barely_moved))
                if is_rounded and abs(arb(value) - got) <= self(moved, output, arb(value)):
                    return True
        return False

"""Judges what a function returns at one input against the enclosure of the formula."""

from __future__ import annotations

import math
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cache

from flint import arb

from verify.audit.allowance import Sensitivity
from verify.audit.caller import CRASH, Caller, Hung, Reply
from verify.audit.reference import Floats, Reference
from verify.errors import InputError
from verify.kernel.numbers.reals import Infinity, Real, precision
from verify.kernel.numbers.truth import Undecided, Undefined
from verify.kernel.statement import Point
from verify.report.plain_text import assignments
from verify.run.audit_findings import KINDS

NON_FINITE, WRONG_VALUE, WRONG_SIGN, CANCELLATION, INACCURATE = KINDS
MARGIN = 64
MOST_ULPS = 2.0**64
_MODERATE = 1e6
# What starting a new process is worth, in elementary operations.
_CRASH_WORK = 10_000


class Skipped(Enum):
    """Why an input gave no case: it is outside the domain, or the true value is not sharp enough."""

    DISCARDED = auto()
    UNDECIDED = auto()


@dataclass(frozen=True)
class Case:
    """A judged input, with the entry of the result that is worst. `kind` is empty if there is no fault."""

    floats: Floats
    entry: int
    got: float | Reply
    expected: float
    kind: str = ""
    ulps: float = 0
    # The error as a multiple of the error that is allowed.
    excess: float = 0

    @property
    def scale(self) -> str:
        """Whether the inputs are moderate or extreme, in words."""
        is_moderate = all(1 / _MODERATE <= abs(entry) <= _MODERATE for entry in self.floats if entry)
        return "moderate inputs" if is_moderate else "extreme inputs"

    @property
    def region(self) -> str:
        """What identifies a fault besides its kind: the scale, and what came in place of a finite value."""
        if self.kind != NON_FINITE:
            return self.scale
        return f"{self.got.raised if isinstance(self.got, Reply) else self.got} at {self.scale}"

    @property
    def gravity(self) -> tuple[int, float, float]:
        """A sort key that puts worse cases last."""
        return -KINDS.index(self.kind) if self.kind else -len(KINDS), self.excess, self.ulps


def _capped(ratio: arb) -> float:
    return min(float(ratio), MOST_ULPS)


class Judge:
    """Calls the function at an input, and classifies its error."""

    def __init__(self, reference: Reference, caller: Caller, max_ulps: float | None) -> None:
        self.reference, self._caller, self._max_ulps = reference, caller, max_ulps
        self._format = reference.format
        movable = [index for index, whole in enumerate(reference.is_integer) if not whole]
        self._sensitivity = cache(
            lambda entry: Sensitivity(
                reference.outputs[entry], reference.formula.inputs, movable, self._format.bits
            )
        )
        # Elementary operations spent so far, beyond one evaluation of each case.
        self.work = 0

    def reply(self, floats: Floats) -> Reply:
        """What the function returns. A result of the wrong type or shape raises `InputError`."""
        try:
            reply = self._caller(self.reference.numbers(floats))
        except Hung:
            raise Hung(self._place(floats)) from None
        self.work += _CRASH_WORK * (reply.raised == CRASH)
        if not reply.raised and reply.message:
            raise InputError(f"at {self._place(floats)} the function returns no number: {reply.message}")
        shape = self.reference.shape
        if not reply.raised and [n for n in reply.shape if n != 1] != [n for n in shape if n != 1]:
            got, wanted = (f"shape {s}" if s else "one number" for s in (reply.shape, shape))
            raise InputError(f"at {self._place(floats)} the function returns {got}, and the formula {wanted}")
        return reply

    def __call__(self, floats: Floats) -> Case | Skipped:
        point, is_literal = self.reference.point(floats)
        if not self.reference.admits(point):
            return Skipped.DISCARDED
        reply = None
        try:
            for level, values in self.reference.enclosures(point):
                reply = reply or self.reply(floats)
                with precision(level), suppress(Undecided):
                    cases = [
                        self._entry(floats, point, is_literal, entry, value, reply)
                        for entry, value in enumerate(values)
                    ]
                    if reply.raised and None in cases:
                        return Skipped.DISCARDED
                    return max(filter(None, cases), key=lambda c: c.gravity, default=Skipped.DISCARDED)
        except Undefined:
            return Skipped.DISCARDED
        return Skipped.UNDECIDED

    def tolerance(self, case: Case) -> float:
        """The largest error that the regression test for `case` accepts."""
        if math.isinf(case.expected):
            return 0
        tolerance = abs(case.expected) * self._format.cancelled
        if self._max_ulps is not None:
            tolerance = self._max_ulps * float(self._format.ulp(arb(case.expected)))
        elif case.kind in (NON_FINITE, WRONG_VALUE):
            point, _ = self.reference.point(case.floats)
            with precision(self.reference.levels[-1]), suppress(Undecided, Undefined):
                tolerance = float(self._allowance(point, case.entry, None).upper())
        return min(max(tolerance, MARGIN * self._format.tiny), self._format.largest)

    def _place(self, floats: Floats) -> str:
        return assignments(self.reference.texts(floats))

    def _entry(
        self, floats: Floats, point: Point, is_literal: bool, entry: int, true: Real, reply: Reply
    ) -> Case | None:
        """None if the true value overflows the format, and the function gives NaN or raises."""
        is_infinite = type(true) is Infinity
        expected = float(true if type(true) is Infinity else arb(true)) + 0.0
        got = math.nan if reply.raised else reply.values[entry]
        right = Case(floats, entry, reply if reply.raised else got, expected)
        wrong = replace(right, kind=NON_FINITE, ulps=MOST_ULPS, excess=MOST_ULPS)
        if not math.isfinite(got):
            # Rounding may carry a value at the very end of the range over it.
            if abs(expected) < self._format.largest * (1 - MARGIN * self._format.unit):
                return wrong
            if got * expected > 0:
                return right
            return None if math.isnan(got) and not is_infinite and reply.raised != CRASH else wrong
        if type(true) is Infinity:
            return replace(wrong, kind=WRONG_VALUE)
        return self._finite(right, got, arb(true), point, is_literal)

    def _finite(self, case: Case, got: float, true: arb, point: Point, is_literal: bool) -> Case:
        error = abs(true - got)
        ulps = _capped(error / self._format.ulp(true))
        if not error > MARGIN * self._format.tiny:
            return replace(case, ulps=ulps)
        # C + R is at least about the value itself, so a few ulps are within the allowance.
        excess = ulps / MARGIN**2
        if ulps > 4:
            allowance = self._allowance(point, case.entry, error)
            if not (error > allowance or error <= allowance):
                raise Undecided("the error is too close to the allowance")
            excess = _capped(error / allowance.upper())
        kind = ""
        if excess > 1:
            kind = WRONG_VALUE
        elif not is_literal:
            # The function may take probabilities as they are, where the reference divides them by their sum.
            ulps = min(ulps, 1)
        elif true * got < 0:
            kind = WRONG_SIGN
        elif error > abs(true) * self._format.cancelled:
            kind = CANCELLATION
        if self._max_ulps is not None:
            is_over = error > self._format.ulp(true) * self._max_ulps and (is_literal or bool(kind))
            kind, excess = (kind or INACCURATE) if is_over else "", ulps / self._max_ulps
        return replace(case, kind=kind, ulps=ulps, excess=excess)

    def _allowance(self, point: Point, entry: int, error: arb | None) -> arb:
        """64·(u·(C + R) + tiny), or only a part of it if that is far above `error` already."""
        sensitivity, unit = self._sensitivity(entry), self._format.unit
        total, before = arb(0), sensitivity.work
        for term in sensitivity.condition_terms(point):
            total += term
            if error is not None and error < total * unit:
                break
        else:
            total += sensitivity.rounding(point)
        self.work += sensitivity.work - before
        return MARGIN * (total * unit + self._format.tiny)

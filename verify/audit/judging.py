"""Judges what a function returns at one input against the enclosure of the formula."""

from __future__ import annotations

import math
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import Enum, auto

from flint import arb

from verify.audit.calls.call import CRASH, Reply
from verify.audit.calls.libraries import JAX
from verify.audit.calls.subject import Batch, Subject
from verify.audit.truth.allowance import MARGIN, Allowance, cap_at, finite_point
from verify.audit.truth.layout import Floats
from verify.kernel.numbers.reals import Infinity, Real, precision
from verify.kernel.numbers.truth import Undecided, Undefined
from verify.kernel.statement import Point
from verify.run.audit_findings import KINDS

NON_FINITE, WRONG_VALUE, WRONG_SIGN, CANCELLATION, FLUSHED, INACCURATE = KINDS
MOST_ULPS = 2.0**64
_MODERATE = 1e6
# JAX also flushes what it computes on the way, which x·sigmoid(x) then multiplies by up to 709.
_FLUSH_FACTOR = 1024


class Skipped(Enum):
    """Why an input gave no case: it is outside the domain, or the true value is not sharp enough."""

    DISCARDED = auto()
    UNDECIDED = auto()


@dataclass(frozen=True)
class Case:
    """A judged input, with the entry of the result that is worst. `kind` is empty if there is no fault."""

    floats: Floats
    entry: int
    reply: Reply
    expected: float
    # The argument in which the derivative was judged, if it was.
    variable: str = ""
    kind: str = ""
    ulps: float = 0
    # The error as a multiple of the error that is allowed.
    excess: float = 0
    # The batch in which the input had this `position`, if it came in one.
    batch: Batch | None = None
    position: int = 0

    @property
    def got(self) -> float:
        return math.nan if self.reply.raised else self.reply.values[self.entry]

    @property
    def is_gross(self) -> bool:
        """Whether it fails under any options."""
        return self.kind in (NON_FINITE, WRONG_VALUE)

    @property
    def scale(self) -> str:
        """Whether the inputs are moderate, extreme or infinite, in words."""
        sizes = [abs(entry) for entry in self.floats if entry] or [1]
        if (largest := max(sizes)) == math.inf:
            return "infinite inputs"
        return "moderate inputs" if min(sizes) >= 1 / _MODERATE and largest <= _MODERATE else "extreme inputs"

    @property
    def region(self) -> str:
        """What identifies a fault besides its kind: the scale, and what came in place of a finite value."""
        region = self.scale + " in a batch" * bool(self.batch)
        region += f", derivative in {self.variable}" * bool(self.variable)
        return f"{self.reply.raised or self.got} at {region}" if self.kind == NON_FINITE else region

    @property
    def gravity(self) -> tuple[int, float, float]:
        """A sort key that puts worse cases last."""
        return -KINDS.index(self.kind) if self.kind else -len(KINDS), self.excess, self.ulps


def _capped(ratio: arb) -> float:
    return min(float(ratio), MOST_ULPS)


class Judge:
    """Calls the function at an input, and classifies its error."""

    def __init__(self, subject: Subject, max_ulps: float | None) -> None:
        self.subject, self.reference, self.max_ulps = subject, subject.reference, max_ulps
        self._format, self._allowance = self.reference.format, Allowance(self.reference)

    @property
    def work(self) -> int:
        """Elementary operations spent so far, beyond one evaluation of each case."""
        return self._allowance.work + self.subject.caller.work

    def __call__(self, floats: Floats, reply: Reply | None = None) -> Case | Skipped:
        """The case at `floats`. The function is called there, unless its `reply` is given."""
        point, is_literal = self.reference.layout.point(floats)
        if not self.reference.admits(point):
            return Skipped.DISCARDED
        finite, variable = finite_point(point), self.reference.variable
        try:
            for level, values in self.reference.enclosures(point):
                reply = reply or self.subject.reply(floats)
                with precision(level), suppress(Undecided):
                    cases = [
                        self._entry(
                            Case(floats, entry, reply, _nearest(true), variable), true, finite, is_literal
                        )
                        for entry, true in enumerate(values)
                    ]
                    if not any(cases) or (reply.raised and not all(cases)):
                        return Skipped.DISCARDED
                    case = max(filter(None, cases), key=lambda case: case.gravity)
                    return replace(case, kind=FLUSHED) if case.kind and self._flushes_input(case) else case
        except Undefined:
            return Skipped.DISCARDED
        return Skipped.UNDECIDED

    def tolerance(self, case: Case) -> float:
        """The largest error that the regression test for `case` accepts."""
        if math.isinf(case.expected):
            return 0
        tolerance = abs(case.expected) * self._format.cancelled
        if self.max_ulps is not None:
            tolerance = self.max_ulps * float(self._format.ulp(arb(case.expected)))
        elif case.is_gross:
            point = finite_point(self.reference.layout.point(case.floats)[0])
            with precision(self.reference.levels[-1]), suppress(Undecided, Undefined):
                tolerance = float(self._allowance(point, case.entry, arb(case.expected)).upper())
            if tolerance >= abs(case.got - case.expected):
                tolerance = float(cap_at(arb(case.expected)))
        return min(max(tolerance, MARGIN * self._format.tiny), self._format.largest)

    def _flushes_input(self, case: Case) -> bool:
        """Whether the function takes a subnormal input for 0. One that clips does so with normal ones too."""
        normal = self._format.normal
        # Elsewhere than in JAX, an infinity comes from a quotient that overflows.
        is_possible = case.reply.library == JAX or math.isfinite(case.got)
        if not is_possible or not any(0 < abs(entry) < normal for entry in case.floats):
            return False

        def answers_alike(size: float) -> bool:
            floats = tuple(math.copysign(size, x) if 0 < abs(x) < normal else x for x in case.floats)
            other = replace(case, reply=self.subject.reply(floats))
            return other.reply.raised == case.reply.raised and repr(other.got + 0.0) == repr(case.got + 0.0)

        return answers_alike(0) and not answers_alike(_FLUSH_FACTOR * normal)

    def _entry(self, right: Case, true: Real, point: Point, is_literal: bool) -> Case | None:
        """None if the true value overflows the format, and the function gives NaN or raises."""
        got, expected = right.got, right.expected
        if math.isfinite(got) and type(true) is not Infinity:
            return self._finite(right, arb(true), point, is_literal)
        wrong = replace(right, kind=NON_FINITE, ulps=MOST_ULPS, excess=MOST_ULPS)
        if math.isfinite(got):
            return replace(wrong, kind=WRONG_VALUE)
        # Rounding may carry a value at the very end of the range over it.
        if abs(expected) < self._format.largest * (1 - MARGIN * self._format.unit):
            return wrong
        if got * expected > 0:
            return right
        return (
            None if math.isnan(got) and type(true) is not Infinity and right.reply.raised != CRASH else wrong
        )

    def _finite(self, case: Case, true: arb, point: Point, is_literal: bool) -> Case:
        got = case.got
        error = abs(true - got)
        ulps = _capped(error / self._format.ulp(true))
        if not error > MARGIN * self._format.tiny:
            return replace(case, ulps=ulps)
        # C + R is at least about the value itself, so a few ulps are within the allowance.
        excess = ulps / MARGIN**2
        if ulps > 4:
            allowance = self._allowance(point, case.entry, true, error)
            if not (error > allowance or error <= allowance):
                raise Undecided("the error is too close to the allowance")
            excess = _capped(error / allowance.upper())
            is_large = excess <= 1 and error > cap_at(true)
            if is_large and self._allowance.is_out_of_reach(point, case.entry, got):
                excess = _capped(error / cap_at(true).lower())
        kind = ""
        if excess > 1:
            if self._is_flushed(case, error):
                kind, excess = FLUSHED, 0
            elif self._allowance.is_across_a_jump(point, case.entry, got, error):
                excess = 0
            else:
                kind = WRONG_VALUE
        elif not is_literal:
            # The function may take probabilities as they are, where the reference divides them by their sum.
            ulps = min(ulps, 1)
        elif true * got < 0:
            kind = WRONG_SIGN
        elif error > abs(true) * self._format.cancelled:
            kind = FLUSHED if case.reply.library == JAX and self._is_flushed(case, error) else CANCELLATION
        if self.max_ulps is not None:
            is_over = error > self._format.ulp(true) * self.max_ulps and (is_literal or bool(kind))
            kind, excess = (kind or INACCURATE) if is_over else "", ulps / self.max_ulps
        return replace(case, kind=kind, ulps=ulps, excess=excess)

    def _is_flushed(self, case: Case, error: arb) -> bool:
        normal = self._format.normal
        if case.reply.library == JAX:
            return bool(error < _FLUSH_FACTOR * normal)
        return case.got == 0 and bool(error < normal * (1 + self._format.cancelled))


def _nearest(true: Real) -> float:
    return float(true if type(true) is Infinity else arb(true)) + 0.0

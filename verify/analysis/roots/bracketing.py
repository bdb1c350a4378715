"""Encloses the root of a strictly monotone, continuous function.

The search is only a guess. The enclosure rests on two points at which the sign is certain.
"""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from typing import TypeAlias

from flint import arb, ctx

from verify.kernel.numbers.reals import INF, ZERO, Finite, Infinity, Real, absolute, exact, finite, less, sign
from verify.kernel.numbers.truth import TRUE, Undecided, Undefined

_FARTHEST_COORDINATE = 2**16
_NEWTON_STEPS = 100
# Not 0, whose point often has a removable singularity.
_START = 0.28125
_Function: TypeAlias = Callable[[Finite], Real]


@dataclass(frozen=True)
class Span:
    """An open interval, with a coordinate that is logarithmic towards each end."""

    lower: Real
    upper: Real

    def point(self, coordinate: float) -> arb:
        """The point with this coordinate, which runs over all reals as the point crosses the interval."""
        lower, upper = self.lower, self.upper
        if type(lower) is not Infinity and (upper is INF or coordinate <= 0):
            end, direction = lower, 1
        elif type(upper) is not Infinity:
            end, direction = upper, -1
        else:
            return arb(coordinate).sinh().mid()
        offset, width = arb(direction * coordinate).exp(), upper - lower
        offset *= 1 + absolute(end) if type(width) is Infinity else width / (1 + offset)
        return arb(end + direction * offset).mid()

    def holds(self, x: Real) -> bool:
        return less(self.lower, x) is TRUE and less(x, self.upper) is TRUE


def enclose_root(function: _Function, slope: _Function, span: Span, direction: int = 1) -> Finite:
    """The root of `function`, which rises (1) or falls (−1) on `span`. A simple rational comes out exact."""

    def sign_at(x: Finite) -> int | None:
        with suppress(Undecided, Undefined):
            if span.holds(x):
                return direction * sign(function(x))
        return None

    left, right = _bracket(sign_at, span)
    # No step is small against a root at 0, so Newton's method would not stop.
    if left < 0 < right and sign_at(ZERO) == 0:
        return ZERO
    try:
        x, radius = _newton(function, slope, left, right, direction)
    except Undefined as error:
        raise Undecided(f"the search for a root met {error}") from None
    for _ in range(8):
        left, right = (x - radius).mid(), (x + radius).mid()
        if sign_at(left) == -1 and sign_at(right) == 1:
            ball = left.union(right)
            simple = exact(Fraction(float(x)).limit_denominator(1000)) if abs(x) < 2**50 else ZERO
            return simple if ball.contains(simple) and sign_at(simple) == 0 else ball
        radius *= 16
    raise Undecided("no root could be enclosed")


def _bracket(sign_at: Callable[[Finite], int | None], span: Span) -> tuple[arb, arb]:
    """Two near points around the root. Where the sign is unknown, the search takes it to have gone past."""
    start = sign_at(span.point(_START)) or -1
    near, step = _START, -float(start)
    while sign_at(span.point(near + step)) == start:
        near, step = near + step, 2 * step
        if abs(step) > _FARTHEST_COORDINATE:
            raise Undecided("the function was not seen to change sign")
    while abs(step) > 0.25:
        step /= 2
        if sign_at(span.point(near + step)) == start:
            near += step
    left, right = sorted((near, near + step))
    return span.point(left), span.point(right)


def _newton(function: _Function, slope: _Function, left: arb, right: arb, direction: int) -> tuple[arb, arb]:
    """A point near the root, and an estimate of its error. Bisects where Newton's step is poor."""
    x, last_move = ((left + right) / 2).mid(), right - left
    epsilon = arb(2) ** (2 - ctx.prec)
    for _ in range(_NEWTON_STEPS + ctx.prec):
        value = arb(finite(function(x)))
        step = arb.nan()
        with suppress(Undecided, Undefined):
            step = value / arb(finite(slope(x))).mid()
        is_settled = not (value > 0 or value < 0) or step.abs_upper() < epsilon * abs(x)
        if is_settled or right - left < epsilon * abs(x):
            error = 2 * step.abs_upper() if step.is_finite() else arb(0)
            return x, (error + epsilon * (1 if x == 0 else abs(x))).mid()
        left, right = (left, x) if direction * value > 0 else (x, right)
        following = (x - step).mid()
        if not (left < following < right and 2 * abs(step) < last_move):
            following = ((left + right) / 2).mid()
        x, last_move = following, abs(following - x)
    return x, (right - left).mid()

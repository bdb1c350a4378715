"""The exponential tilt of a measure under which a statistic has mean zero."""

from mpmath import mp

from verify.reference.accuracy import GUARD_DIGITS, Function, OutOfReach, Point, Real
from verify.reference.measures import Measure

_ROUGH_DIGITS = 8


def centring_tilt(measure: Measure, statistic: Function, lower: Real, upper: Real) -> tuple[Real, Real]:
    """The b in (lower, upper) that minimises log ∫ exp(b · statistic) d measure, and that minimum."""
    full_digits = mp.dps
    tilt = _inside(mp.mpf(lower), mp.mpf(upper))
    with mp.extradps(GUARD_DIGITS):
        # Rough integrals are several times cheaper, and good enough to get close.
        tilt, _ = _newton(measure, statistic, tilt, lower, upper, _ROUGH_DIGITS, 1e-3)
        return _newton(
            measure, statistic, tilt, lower, upper, full_digits, mp.mpf(10) ** (-0.4 * full_digits)
        )


def _inside(lower: Real, upper: Real) -> Real:
    if mp.isinf(lower):
        return mp.zero if mp.isinf(upper) else upper - 1
    return lower + 1 if mp.isinf(upper) else (lower + upper) / 2


def _newton(
    measure: Measure, statistic: Function, tilt: Real, lower: Real, upper: Real, digits: int, tolerance: Real
) -> tuple[Real, Real]:
    for _ in range(50):
        log_total, mean, variance, third = _cumulants(measure, statistic, tilt, digits)
        if not variance > 0:
            raise OutOfReach("the tilted measure has no spread")
        step = -mean / variance
        # Halley's correction triples the digits at each step, and is exact for a mean that goes like 1/b.
        step /= max(1 + step * third / (2 * variance), 0.125)
        if (
            abs(step) * (mp.sqrt(variance) + abs(third) / variance) < tolerance
            and lower < tilt + step < upper
        ):
            return tilt + step, log_total + step * (mean + step * variance / 2)
        lower, upper = (lower, tilt) if mean > 0 else (tilt, upper)
        # A long leap could land where the mass is too far out to integrate.
        room = tilt - lower if mean > 0 else upper - tilt
        if abs(step) > 1e6 * room:
            break
        tilt += mp.sign(step) * min(abs(step), 4 * (1 + abs(tilt)), 0.9 * room)
    raise OutOfReach("no member of the family was found with this mean")


def _cumulants(measure: Measure, statistic: Function, tilt: Real, digits: int) -> tuple[Real, ...]:
    def powers(point: Point) -> tuple[Real, ...]:
        value = statistic(point)
        square = value * value
        return 1, value, square, square * value

    total, *sums = measure.reweighted(lambda point: tilt * statistic(point)).integrals(powers, digits)
    mean, second, third = (moment / total for moment in sums)
    return mp.log(total), mean, second - mean**2, third - 3 * mean * second + 2 * mean**3

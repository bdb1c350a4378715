"""A one-dimensional family known only by its base measure."""

from mpmath import mp

from verify.reference.accuracy import Function, Real, is_rounding_error
from verify.reference.family import IntegratedFamily
from verify.reference.measures import Atoms, Measure
from verify.reference.tilting import centring_tilt


class Tilted(IntegratedFamily):
    """exp(b · z) base(dz) / Z(b) for lower < b < upper, and the point mass at an end that is an atom."""

    def __init__(self, base: Measure, lower: Real, upper: Real) -> None:
        self._base, self.lower, self.upper = base, lower, upper
        self._tilts: dict[tuple[Real, int], tuple[Real, Real]] = {}

    def base(self, mean: Real) -> Measure:
        end = self._end_at(mean)
        return self._base if end is None else Atoms([end], [self._base.mass_at(end)])

    def log_density(self, mean: Real) -> Function:
        if (end := self._end_at(mean)) is not None:
            log_mass = mp.log(self._base.mass_at(end))
            return lambda z: -log_mass if is_rounding_error(z - end, abs(end)) else mp.ninf
        if (key := (mean, mp.prec)) not in self._tilts:
            self._tilts[key] = centring_tilt(self._base, lambda z: z - mean, self.lower, self.upper)
        tilt, log_total = self._tilts[key]
        return lambda z: tilt * (z - mean) - log_total

    def _end_at(self, mean: Real) -> Real | None:
        ends = self._base.ends()
        for end in (min(ends), max(ends)):
            if mp.isfinite(end) and is_rounding_error(mean - end, abs(end)) and self._base.mass_at(end):
                return end
        return None

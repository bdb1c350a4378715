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
        return Atoms([mean], [self._base.mass_at(mean)]) if mean in self._end_atoms() else self._base

    def log_density(self, mean: Real) -> Function:
        if mean in self._end_atoms():
            log_mass = mp.log(self._base.mass_at(mean))
            return lambda z: -log_mass if z == mean else mp.ninf
        if (key := (mean, mp.prec)) not in self._tilts:
            self._tilts[key] = centring_tilt(self._base, lambda z: z - mean, self.lower, self.upper)
        tilt, log_total = self._tilts[key]
        return lambda z: tilt * (z - mean) - log_total

    def snapped(self, mean: Real) -> Real:
        return next((end for end in self._end_atoms() if is_rounding_error(mean - end, abs(end))), mean)

    def _end_atoms(self) -> list[Real]:
        ends = [mp.mpf(end) for end in self._base.ends()]
        return [end for end in (min(ends), max(ends)) if self._base.mass_at(end)]

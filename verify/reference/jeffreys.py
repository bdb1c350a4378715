"""Jeffreys integrals, with the Fisher information taken from the densities by differences."""

from collections.abc import Sequence

from mpmath import mp

from verify.reference.accuracy import OutOfReach, Real
from verify.reference.families import Tilted
from verify.reference.family import Family, prior_integral
from verify.reference.measures import Density


def _fisher_information(family: Family, y: Real, scale: Real) -> Real:
    """−E ∂²log p/∂y². That derivative is affine in the observation, so its mean is its value at y."""
    step = mp.ldexp(scale, -mp.prec)
    with mp.workprec(4 * mp.prec + 2 * abs(mp.mag(scale))):
        below, at, above = (family.log_density(y + k * step)(y) for k in (-1, 0, 1))
        information = (2 * at - below - above) / step**2
    if not information > 0:
        raise OutOfReach("the Fisher information is lost to rounding")
    return information


def jeffreys_integral(family: Family, means: Sequence[Real], over: Sequence[Real], x: Real, m: Real) -> Real:
    """∫ (Pʸ(x) / Pˣ(x))^m √I(y) dy on the line, where that is finite. Intervals are given by their ends."""
    if isinstance(family, Tilted):
        raise OutOfReach("every node would need a root of an integral")

    def log_density(y: Real) -> Real:
        room = min(y - means[0], means[1] - y, 1 + abs(y))
        return mp.log(_fisher_information(family, y, room)) / 2

    prior = Density(log_density, over[0], over[1], kinks=())
    return prior_integral(family, prior, x, m) if m else prior.total_mass()

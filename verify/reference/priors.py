"""Integrals of the likelihood against a prior: Bayes mixtures, and Jeffreys integrals."""

from collections.abc import Sequence

from mpmath import mp

from verify.reference.accuracy import Function, OutOfReach, Point, Real
from verify.reference.families import Tilted
from verify.reference.family import Family
from verify.reference.measures import Atoms, Density, Measure


def _integral(family: Family, prior: Measure, log_integrand: Function) -> Real:
    if isinstance(prior, Atoms):
        prior = Atoms([family.snapped(y) for y in prior.points], prior.masses)
    return prior.reweighted(log_integrand).total_mass()


def prior_integral(family: Family, prior: Measure, x: Point, m: Real) -> Real:
    """∫ (Pʸ(x) / Pˣ(x))^m prior(dy), where that is finite."""
    x = family.snapped(x)
    best = family.log_density(x)(x)
    return _integral(family, prior, lambda y: m * (family.log_density(y)(x) - best))


def mixture_ratio(
    family: Family, prior: Measure, sequence: Sequence[Point], given: Sequence[Point], anchor: Point
) -> Real:
    """The density of `sequence` after `given`, against the member of mean `anchor`."""
    sequence, given = [family.snapped(x) for x in sequence], [family.snapped(x) for x in given]

    def marginal(points: Sequence[Point]) -> Real:
        return _integral(family, prior, lambda y: mp.fsum(map(family.log_density(y), points)))

    against = mp.fsum(map(family.log_density(family.snapped(anchor)), sequence))
    return marginal(given + sequence) / marginal(given) / mp.exp(against)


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

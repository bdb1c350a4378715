"""The Bayes mixture of a family, from the densities of its members."""

from collections.abc import Sequence

from mpmath import mp

from verify.reference.accuracy import Point, Real
from verify.reference.family import Family
from verify.reference.measures import Atoms, Measure


def mixture_ratio(
    family: Family, prior: Measure, sequence: Sequence[Point], given: Sequence[Point], anchor: Point
) -> Real:
    """The density of `sequence` after `given`, against the member of mean `anchor`."""
    if isinstance(prior, Atoms):
        prior = Atoms([family.snapped(y) for y in prior.points], prior.masses)

    def marginal(points: Sequence[Point]) -> Real:
        points = [family.snapped(x) for x in points]
        return prior.reweighted(lambda y: mp.fsum(map(family.log_density(y), points))).total_mass()

    against = mp.fsum(family.log_density(family.snapped(anchor))(family.snapped(x)) for x in sequence)
    return marginal([*given, *sequence]) / marginal(given) / mp.exp(against)

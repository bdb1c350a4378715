"""Likelihoods of sequences, and Shtarkov sums and sequential NML by going through a finite alphabet."""

from collections.abc import Sequence
from itertools import product

from mpmath import mp

from verify.reference.accuracy import OutOfReach, Point, Real
from verify.reference.family import Family
from verify.reference.measures import Atoms, Measure, log_weight

_MOST_SEQUENCES = 1000


def log_likelihood(family: Family, sequence: Sequence[Point], mean: Point) -> Real:
    """The log of the mass or density of `sequence` under the member with this mean."""
    mean = family.snapped(mean)
    base, log_density = family.base(mean), family.log_density(mean)
    return mp.fsum(log_weight(base, point) + log_density(point) for point in sequence)


def _greatest_likelihood(
    family: Family, sequence: Sequence[Point], ends: Sequence[Real] | None = None
) -> Real:
    if isinstance(sequence[0], Sequence):
        average = [mp.fsum(axis) / len(sequence) for axis in zip(*sequence, strict=True)]
    else:
        average = mp.fsum(sequence) / len(sequence)
    # The likelihood has one peak, so it is greatest there or at an end.
    rivals = [average] if ends is None or ends[0] <= average <= ends[1] else filter(mp.isfinite, ends)
    return max(mp.exp(log_likelihood(family, sequence, mean)) for mean in rivals)


def _alphabet(base: Measure) -> Sequence[Point]:
    if not isinstance(base, Atoms):
        raise OutOfReach("the alphabet is not finite")
    return base.points


def shtarkov_sum(family: Family, base: Measure, n: int, ends: Sequence[Real] | None) -> Real:
    """Σ over all sequences of length n of their greatest likelihood, among the means between `ends`."""
    letters = _alphabet(base)
    if len(letters) ** n > _MOST_SEQUENCES:
        raise OutOfReach("there are too many sequences")
    return mp.fsum(_greatest_likelihood(family, sequence, ends) for sequence in product(letters, repeat=n))


def snml(family: Family, base: Measure, sequence: Sequence[Point], given: int) -> Real:
    """∏ over i > given of the greatest likelihood of xⁱ, as a share of those of xⁱ⁻¹ and any letter."""
    letters = _alphabet(base)
    return mp.fprod(
        _greatest_likelihood(family, sequence[: index + 1])
        / mp.fsum(_greatest_likelihood(family, [*sequence[:index], letter]) for letter in letters)
        for index in range(given, len(sequence))
    )

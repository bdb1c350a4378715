"""Pairs of priors μ and ν whose ratio Q₁/Q₂ has a known remainder bound."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from fractions import Fraction
from typing import TypeAlias

from hypothesis import strategies as st

from verify import (
    Atoms,
    Bernoulli,
    Categorical,
    Density,
    Exponential,
    Family,
    Kinds,
    Model,
    Poisson,
    Prior,
    Value,
    Vector,
    beta,
    equal,
    exp,
    inf,
    log,
    maximum,
    minimum,
    reals,
    sizes,
    where,
)

Point: TypeAlias = Fraction | tuple[Fraction, ...]

UNIT = reals(at_least=0, at_most=1)
FLAT = Prior(Bernoulli(), Density(lambda y: 0, UNIT))
REMAINDERS = (
    "at an atom z of a finite ν, |Q₁/Q₂ − r(z)| ≤ max(1 − μ{z}, r(z)·(1 − ν{z}))/ν{z} · exp(−n·g) + 10⁻¹⁵, "
    "where g is the least D(x̄‖y) − D(x̄‖z) over the other atoms y; for a flat ν, μ = (1−w)·Beta(a, b) + w·δ_s "
    "and k = a + b − 2, it is at most (1−w)·k(k+1)·(|x̄ − z| + 1/(n+2) + (k−1)/(4(n+3))) "
    "+ w·(n+1)·exp(−n·D(x̄‖s))"
)


class Rivals(Model, ABC):
    @property
    @abstractmethod
    def priors(self) -> list[Prior]:
        """μ and ν."""

    @property
    @abstractmethod
    def typical(self) -> list[Point]:
        """Points that ν can produce, and so limits of the averages under Q₂."""

    @abstractmethod
    def remainder(self, z: Value, average: Value, n: int) -> Value:
        """A bound on |Q₁/Q₂ − r(z)| at a typical z, which vanishes as the averages tend to z."""


class FiniteRivals(Rivals):
    """Two priors on the same points, by weights that may be 0."""

    family: Family
    points: tuple[Point, ...]
    first: tuple[int, ...]
    second: tuple[int, ...]

    @property
    def priors(self) -> list[Prior]:
        masses = [Vector(weights) / sum(weights) for weights in (self.first, self.second)]
        return [Prior(self.family, Atoms(self.points, each)) for each in masses]

    @property
    def typical(self) -> list[Point]:
        return [point for point, weight in zip(self.points, self.second, strict=True) if weight]

    def remainder(self, z: Value, average: Value, n: int) -> Value:
        D, (above, below) = self.family.divergence, [prior.measure.density(z) for prior in self.priors]
        gap = minimum([where(equal(y, z), inf, D(average, y)) for y in self.points]) - D(average, z)
        # The floor keeps a remainder far below rounding from leaving the case undecided.
        return maximum(1 - above, above / below * (1 - below)) / below * exp(-n * gap) + Fraction(1, 10**15)


class BetaRivals(Rivals):
    """On the Bernoulli mean, Beta(a, b) mixed with an atom of this weight, against the flat prior."""

    a: int
    b: int
    atom: Fraction
    weight: Fraction
    family = Bernoulli()

    @property
    def priors(self) -> list[Prior]:
        a, b, scale = self.a, self.b, (1 - self.weight) / beta(self.a, self.b)
        density = Density(lambda y: (a - 1) * log(y) + (b - 1) * log(1 - y) + log(scale), UNIT)
        return [Prior(self.family, density + Atoms([self.atom], [self.weight])), FLAT]

    @property
    def typical(self) -> list[Point]:
        return [z for z in (Fraction(k, 10) for k in range(1, 10)) if z != self.atom]

    def remainder(self, z: Value, average: Value, n: int) -> Value:
        """By Taylor's theorem, as Beta(a, b) adds the mean of its density under the posterior of ν.

        That posterior has a mean within 1/(n+2) of the average, and a variance of at most 1/(4(n+3)). The
        density is a multiple of a Bernstein polynomial, which bounds its derivatives. For the atom, ν has
        I_n ≥ 1/(n+1).
        """
        k = self.a + self.b - 2
        smooth = k * (k + 1) * (abs(average - z) + Fraction(1, n + 2) + Fraction(k - 1, 4 * (n + 3)))
        singular = (n + 1) * exp(-n * Bernoulli().divergence(average, self.atom))
        return (1 - self.weight) * smooth + self.weight * singular


def _differ(rivals: FiniteRivals) -> bool:
    first, second = rivals.first, rivals.second
    return any(a * sum(second) != b * sum(first) for a, b in zip(first, second, strict=True))


def _finite(family: Family, grid: Sequence[Point]) -> st.SearchStrategy[FiniteRivals]:
    points = st.lists(st.sampled_from(grid), min_size=3, max_size=3, unique=True).map(tuple)
    weights = st.tuples(*[sizes(0, 6)] * 3).filter(any)
    return st.builds(FiniteRivals, st.just(family), points, weights, weights).filter(_differ)


_SEVENTHS = [Fraction(k, 7) for k in range(8)]
_QUARTERS = [tuple(Fraction(k, 4) for k in (i, j, 4 - i - j)) for i in range(5) for j in range(5 - i)]
RIVALS = Kinds(
    {
        "bernoulli": _finite(Bernoulli(), _SEVENTHS),
        "poisson": _finite(Poisson(), [Fraction(k, 3) for k in range(10)]),
        "exponential": _finite(Exponential(), [Fraction(2) ** k for k in range(-4, 5)]),
        "categorical": _finite(Categorical(3), _QUARTERS),
        "beta": st.builds(
            BetaRivals, sizes(1, 3), sizes(1, 3), st.sampled_from(_SEVENTHS), st.sampled_from(_SEVENTHS[:-1])
        ).filter(lambda rivals: rivals.a + rivals.b > 2),
    }
)

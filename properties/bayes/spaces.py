"""Parameter spaces, each with random priors and random losses for which the normaliser is finite."""

from __future__ import annotations

from fractions import Fraction
from typing import ClassVar

from hypothesis import strategies as st

from verify import (
    Atoms,
    Counting,
    Density,
    Domain,
    Expr,
    Kinds,
    Let,
    Measure,
    Simplex,
    Value,
    all_of,
    any_of,
    implies,
    integers,
    log,
    loggamma,
    pi,
    reals,
    where,
)
from verify.probability.spaces import Loss, Space

_POSITIVE = reals(above=0)
_HUGE = (10**6, -(10**6))


class Finite(Space):
    """Atoms may have no mass, and losses are any reals."""

    size: int

    def probability(self, let: Let, name: str) -> Measure:
        return Atoms(range(self.size), let(name, Simplex(self.size)))

    def probability_with_null_atom(self, let: Let, name: str) -> Measure:
        """Any probability that leaves some atom without mass. A plain draw seldom does."""
        null, others = self.point(let, f"{name}_null_atom"), let(name, Simplex(self.size - 1))
        pairs = enumerate(zip([*others, 0], [0, *others], strict=True))
        masses = [where(null > k, own, where(null < k, shifted, 0)) for k, (own, shifted) in pairs]
        return Atoms(range(self.size), masses)

    def loss(self, let: Let, name: str) -> Loss:
        return Atoms(range(self.size), let(name, reals(), size=self.size, near=_HUGE)).density

    def event(self, let: Let, name: str) -> Loss:
        return Atoms(range(self.size), let(name, integers(at_least=0, at_most=1), size=self.size)).density

    def point(self, let: Let, name: str) -> Value:
        return let(name, integers(at_least=0, below=self.size))

    def is_dominated(self, measure: Measure, by: Measure) -> Expr:
        return all_of(implies(by.density(k) == 0, measure.density(k) == 0) for k in range(self.size))

    def differ(self, first: Measure, second: Measure) -> Expr:
        return any_of(first.density(k) != second.density(k) for k in range(self.size))


class Infinite(Space):
    """Priors from a parametric family, with densities that are positive and smooth in the point."""

    points: ClassVar[Domain]
    # Two probabilities, updated or not, are equal if their densities agree at these points. The log of their
    # ratio is a + b·t + c·t² or a + b·t + c·log(1 + t), which vanishes or has at most two zeros.
    probes: ClassVar[tuple[int, ...]] = (1, 2, 3)

    def losses(self, let: Let, name: str, most: int) -> list[Loss]:
        # Each further step costs two more integrals.
        return super().losses(let, name, min(most, 2))

    def event(self, let: Let, name: str) -> Loss:
        cut = let(f"{name}_cut", self.points)
        return lambda theta: where(theta <= cut, 1, 0)

    def point(self, let: Let, name: str) -> Value:
        return let(name, self.points)

    def is_dominated(self, measure: Measure, by: Measure) -> Expr:
        return all_of([])

    def differ(self, first: Measure, second: Measure) -> Expr:
        return any_of(first.density(theta) != second.density(theta) for theta in self.probes)


class GeometricPrior(Infinite):
    """The loss is a parabola, which may be negative and grows without bound."""

    points = integers(at_least=0)

    def probability(self, let: Let, name: str) -> Measure:
        odds = let(f"{name}_odds", reals(above=0, at_most=4))
        return Counting(lambda k: k * log(odds) - (k + 1) * log(1 + odds))

    def loss(self, let: Let, name: str) -> Loss:
        curvature, centre = let(f"{name}_curvature", _POSITIVE), let(f"{name}_centre", reals())
        offset = let(f"{name}_offset", reals(), near=_HUGE)
        return lambda k: curvature * (k - centre) ** 2 + offset


class PoissonPrior(Infinite):
    """The loss may be unbounded below. The posterior's mean grows like exp(−w·slope), hence the bounds."""

    points = integers(at_least=0)

    def probability(self, let: Let, name: str) -> Measure:
        rate = let(f"{name}_rate", reals(above=0, at_most=10))
        return Counting(lambda k: k * log(rate) - rate - loggamma(k + 1))

    def loss(self, let: Let, name: str) -> Loss:
        slope = let(f"{name}_slope", reals(at_least=Fraction(-1, 2), at_most=2))
        bend = let(f"{name}_bend", reals(at_least=-2, at_most=2))
        return lambda k: slope * k + bend * log(1 + k)

    def temperature(self, let: Let, name: str) -> Value:
        return let(name, reals(above=0, at_most=2))


class GaussianPrior(Infinite):
    """The loss is a parabola, up to so steep that the posterior is a narrow peak."""

    points = reals()

    def probability(self, let: Let, name: str) -> Measure:
        mean, variance = let(f"{name}_mean", reals()), let(f"{name}_variance", _POSITIVE)
        return Density(lambda t: -((t - mean) ** 2) / (2 * variance) - log(2 * pi * variance) / 2, reals())

    def loss(self, let: Let, name: str) -> Loss:
        curvature = let(f"{name}_curvature", _POSITIVE, near=[10**6])
        centre, offset = let(f"{name}_centre", reals()), let(f"{name}_offset", reals(), near=_HUGE)
        return lambda t: curvature * (t - centre) ** 2 + offset


class GammaPrior(Infinite):
    """The loss is not conjugate, and unbounded below where the slope is 0."""

    points = _POSITIVE
    # Here the log of a ratio is a + b·t + c·log t + d·log(1 + t). Its derivative is a quadratic over
    # t·(1 + t), so it can have three zeros.
    probes = (1, 2, 3, 4)

    def probability(self, let: Let, name: str) -> Measure:
        shape, rate = let(f"{name}_shape", reals(at_least=Fraction(1, 8))), let(f"{name}_rate", _POSITIVE)
        return Density(
            lambda t: (shape - 1) * log(t) - rate * t + shape * log(rate) - loggamma(shape), _POSITIVE
        )

    def loss(self, let: Let, name: str) -> Loss:
        slope, bend = let(f"{name}_slope", reals(at_least=0)), let(f"{name}_bend", reals())
        return lambda t: slope * t + bend * log(1 + t)


def spaces(*names: str) -> Kinds:
    """The kinds of space with these names, or all."""
    kinds = {
        "finite": st.builds(Finite, st.integers(2, 6)),
        "countable": st.sampled_from([GeometricPrior(), PoissonPrior()]),
        "continuous": st.sampled_from([GaussianPrior(), GammaPrior()]),
    }
    return Kinds({name: kinds[name] for name in names or kinds})


def discrete_spaces() -> Kinds:
    """For proof steps that need several integrals. The theorems that rest on them run on all spaces."""
    return spaces("finite", "countable")


def setting(let: Let, space: Space) -> tuple[Measure, Loss, Value]:
    """A prior, a loss and a temperature."""
    return space.probability(let, "prior"), space.loss(let, "loss"), space.temperature(let, "w")

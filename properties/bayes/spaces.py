"""Parameter spaces, each with random priors and random losses for which the normaliser is finite."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from fractions import Fraction
from typing import ClassVar

from hypothesis import strategies as st

from verify import (
    Atoms,
    Counting,
    Density,
    Domain,
    Kinds,
    Let,
    Measure,
    Model,
    Simplex,
    Value,
    integers,
    log,
    loggamma,
    pi,
    reals,
)

Loss = Callable[[Value], Value]
_POSITIVE = reals(above=0)
_HUGE = (10**6, -(10**6))


class Space(Model, ABC):
    points: ClassVar[Domain]

    @abstractmethod
    def probability(self, let: Let, name: str) -> Measure: ...

    @abstractmethod
    def loss(self, let: Let, name: str) -> Loss: ...

    def temperature(self, let: Let) -> Value:
        return let("w", _POSITIVE)

    def point(self, let: Let) -> Value:
        return let("theta", self.points)


class Finite(Space):
    """Atoms may have no mass, and losses are any reals."""

    size: int

    def probability(self, let: Let, name: str) -> Measure:
        return Atoms(range(self.size), let(name, Simplex(self.size)))

    def loss(self, let: Let, name: str) -> Loss:
        return Atoms(range(self.size), let(name, reals(), size=self.size, near=_HUGE)).density

    def point(self, let: Let) -> Value:
        return let("theta", integers(at_least=0, below=self.size))


class GeometricPrior(Space):
    """The loss is a parabola, which may be negative and grows without bound."""

    points = integers(at_least=0)

    def probability(self, let: Let, name: str) -> Measure:
        odds = let(f"{name}_odds", reals(above=0, at_most=4))
        return Counting(lambda k: k * log(odds) - (k + 1) * log(1 + odds))

    def loss(self, let: Let, name: str) -> Loss:
        curvature, centre = let(f"{name}_curvature", _POSITIVE), let(f"{name}_centre", reals())
        offset = let(f"{name}_offset", reals(), near=_HUGE)
        return lambda k: curvature * (k - centre) ** 2 + offset


class PoissonPrior(Space):
    """The loss may be unbounded below. The posterior's mean grows like exp(−w·slope), hence the bounds."""

    points = integers(at_least=0)

    def probability(self, let: Let, name: str) -> Measure:
        rate = let(f"{name}_rate", reals(above=0, at_most=10))
        return Counting(lambda k: k * log(rate) - rate - loggamma(k + 1))

    def loss(self, let: Let, name: str) -> Loss:
        slope = let(f"{name}_slope", reals(at_least=Fraction(-1, 2), at_most=2))
        bend = let(f"{name}_bend", reals(at_least=-2, at_most=2))
        return lambda k: slope * k + bend * log(1 + k)

    def temperature(self, let: Let) -> Value:
        return let("w", reals(above=0, at_most=2))


class GaussianPrior(Space):
    """The loss is a parabola, up to so steep that the posterior is a narrow peak."""

    points = reals()

    def probability(self, let: Let, name: str) -> Measure:
        mean, variance = let(f"{name}_mean", reals()), let(f"{name}_variance", _POSITIVE)
        return Density(lambda t: -((t - mean) ** 2) / (2 * variance) - log(2 * pi * variance) / 2, reals())

    def loss(self, let: Let, name: str) -> Loss:
        curvature = let(f"{name}_curvature", _POSITIVE, near=[10**6])
        centre, offset = let(f"{name}_centre", reals()), let(f"{name}_offset", reals(), near=_HUGE)
        return lambda t: curvature * (t - centre) ** 2 + offset


class GammaPrior(Space):
    """The loss is not conjugate, and unbounded below where the slope is 0."""

    points = _POSITIVE

    def probability(self, let: Let, name: str) -> Measure:
        shape, rate = let(f"{name}_shape", reals(at_least=Fraction(1, 8))), let(f"{name}_rate", _POSITIVE)
        return Density(
            lambda t: (shape - 1) * log(t) - rate * t + shape * log(rate) - loggamma(shape), _POSITIVE
        )

    def loss(self, let: Let, name: str) -> Loss:
        slope, bend = let(f"{name}_slope", reals(at_least=0)), let(f"{name}_bend", reals())
        return lambda t: slope * t + bend * log(1 + t)


def spaces() -> Kinds:
    return Kinds(
        {
            "finite": st.builds(Finite, st.integers(2, 6)),
            "countable": st.sampled_from([GeometricPrior(), PoissonPrior()]),
            "continuous": st.sampled_from([GaussianPrior(), GammaPrior()]),
        }
    )

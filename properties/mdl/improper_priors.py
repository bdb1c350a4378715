"""Improper priors whose set F_m has an edge that moves with m, and cases aimed at that edge.

`edges` only aims the search, and `closed_form` is only the other side of fm-membership.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from fractions import Fraction
from typing import ClassVar

from hypothesis import strategies as st

from verify import (
    Bernoulli,
    Density,
    Exponential,
    Expr,
    Family,
    Gaussian,
    Model,
    Poisson,
    Prior,
    Value,
    log,
    sqrt,
)
from verify.strategies import shapes

TINY = Fraction(1, 10**40)


class ImproperPrior(Model, ABC):
    family: ClassVar[Family]
    # The ends of the convex core, or points very far toward an end that it lacks.
    extremes: ClassVar[tuple[Fraction, Fraction]]

    @abstractmethod
    def log_density(self, y: Expr) -> Value: ...

    @abstractmethod
    def closed_form(self, x: Fraction, m: int) -> bool:
        """Whether x, a point of the core, lies in F_m."""

    @abstractmethod
    def edges(self, m: int) -> list[tuple[Fraction, int]]:
        """Each edge of F_m, with the direction in which F_m lies."""

    @abstractmethod
    def sizes(self) -> st.SearchStrategy[int]:
        """Sample sizes at which F_m is not empty. Most of them leave it an edge."""

    def has_one_point(self, m: int) -> bool:
        """Whether the edges of F_m meet, so that every step leads outside."""
        return len({place for place, _ in self.edges(m)}) < len(self.edges(m))

    @property
    def prior(self) -> Prior:
        [means] = self.family.means.coordinates
        return Prior(self.family, Density(self.log_density, means))


class ExponentialPole(ImproperPrior):
    """exp(c/y)/y², or if `damped`, exp(c/y − 1/√y)/y², which closes F_m = (c/m, ∞)."""

    c: Fraction
    damped: bool
    family = Exponential()
    extremes = TINY, 1 / TINY

    def log_density(self, y: Expr) -> Value:
        return self.c / y - 2 * log(y) - (1 / sqrt(y) if self.damped else 0)

    def closed_form(self, x: Fraction, m: int) -> bool:
        return x >= self.c / m if self.damped else x > self.c / m

    def edges(self, m: int) -> list[tuple[Fraction, int]]:
        return [(self.c / m, 1)]

    def sizes(self) -> st.SearchStrategy[int]:
        return st.integers(1, 8)


class GaussianGrowth(ImproperPrior):
    """exp(a·y²/2 − b·|y|), over 1 + y² if `damped`. F_m is empty, then an interval at m = a, then all."""

    a: int
    b: Fraction
    damped: bool
    family = Gaussian(Fraction(1))
    extremes = -1 / TINY, 1 / TINY

    def log_density(self, y: Expr) -> Value:
        return self.a * y**2 / 2 - self.b * abs(y) - (log(1 + y**2) if self.damped else 0)

    def closed_form(self, x: Fraction, m: int) -> bool:
        if m != self.a:
            return m > self.a
        return abs(x) <= self.b / m if self.damped else abs(x) < self.b / m

    def edges(self, m: int) -> list[tuple[Fraction, int]]:
        return [(self.b / m, -1), (-self.b / m, 1)]

    def sizes(self) -> st.SearchStrategy[int]:
        return st.sampled_from([self.a] * 7 + [self.a + 1])


class PoissonPole(ImproperPrior):
    """y^−a·exp(c·y)."""

    a: Fraction
    c: Fraction
    family = Poisson()
    extremes = Fraction(0), 1 / TINY

    def log_density(self, y: Expr) -> Value:
        return self.c * y - self.a * log(y)

    def closed_form(self, x: Fraction, m: int) -> bool:
        return m > self.c and m * x > self.a - 1

    def edges(self, m: int) -> list[tuple[Fraction, int]]:
        return [((self.a - 1) / m, 1)]

    def sizes(self) -> st.SearchStrategy[int]:
        return st.integers(int(self.c) + 1, int(self.c) + 6)


class BernoulliPoles(ImproperPrior):
    """y^−a·(1−y)^−g."""

    a: Fraction
    g: Fraction
    family = Bernoulli()
    extremes = Fraction(0), Fraction(1)

    def log_density(self, y: Expr) -> Value:
        return -self.a * log(y) - self.g * log(1 - y)

    def closed_form(self, x: Fraction, m: int) -> bool:
        return m * x > self.a - 1 and m * (1 - x) > self.g - 1

    def edges(self, m: int) -> list[tuple[Fraction, int]]:
        return [((self.a - 1) / m, 1), (1 - (self.g - 1) / m, -1)]

    def sizes(self) -> st.SearchStrategy[int]:
        least = int(self.a + self.g)
        return st.integers(least, least + 6)


_ORDERS = st.builds(Fraction, st.sampled_from([4, 3, 5, 6, 7, 8, 2, 1]), st.just(2))
_CURVATURES = st.integers(1, 12)
_PRIORS: dict[str, st.SearchStrategy[ImproperPrior]] = {
    "exponential-open-edge": st.builds(ExponentialPole, shapes(), st.just(False)),
    "exponential-closed-edge": st.builds(ExponentialPole, shapes(), st.just(True)),
    "gaussian-open-interval": st.builds(GaussianGrowth, _CURVATURES, shapes(), st.just(False)),
    "gaussian-closed-interval": st.builds(GaussianGrowth, _CURVATURES, shapes(), st.just(True)),
    "gaussian-single-point": st.builds(
        GaussianGrowth, st.integers(1, 60), st.just(Fraction(0)), st.just(True)
    ),
    "poisson-pole": st.builds(PoissonPole, _ORDERS, st.builds(Fraction, st.integers(0, 6), st.just(2))),
    "bernoulli-poles": st.builds(BernoulliPoles, _ORDERS, _ORDERS),
}


class Aimed(Model):
    """A prior, a sample size m, and points of the core."""

    improper: ImproperPrior
    m: int
    points: tuple[Fraction, ...]


_DISTANCES = st.builds(
    lambda digit, places: Fraction(digit, 10**places),
    st.integers(1, 9),
    st.sampled_from([1, 0, 2, 3, 6, 12, 30]),
)


_ANY_SIDE = st.sampled_from([0, 1, -1])
_ON_EDGE = st.sampled_from([0] * 9 + [1])
_INSIDE = st.sampled_from([1] * 7 + [0, 0, -1])


@st.composite
def _aimed(draw: st.DrawFn, priors: st.SearchStrategy[ImproperPrior], points: int, anywhere: bool) -> Aimed:
    improper = draw(priors)
    m = draw(improper.sizes())
    if anywhere:
        m = max(1, m - draw(st.sampled_from([0, 0, 0, 0, 1, 2])))
    lowest, highest = improper.extremes

    def point() -> Fraction:
        edge, inward = draw(st.sampled_from(improper.edges(m)))
        side = draw(_ANY_SIDE if anywhere else _ON_EDGE if improper.has_one_point(m) else _INSIDE)
        return min(max(edge + side * inward * draw(_DISTANCES), lowest), highest)

    return Aimed(improper, m, tuple(point() for _ in range(points)))


def aimed(*, points: int, anywhere: bool = False) -> dict[str, st.SearchStrategy[Aimed]]:
    """For each sort of prior, points at and next to the edge of F_m: mostly inside it, unless `anywhere`."""
    return {name: _aimed(priors, points, anywhere) for name, priors in _PRIORS.items()}

"""Improper priors whose set F_m has an edge that moves with m.

Membership of F_m is always computed from `prior`. The closed forms are the other side of fm-membership and
prior-integral-closed-form; elsewhere they only aim the search and tell which cases say nothing.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache
from typing import Any, ClassVar, TypeAlias

from verify import (
    AbstractPrior,
    Bernoulli,
    Categorical,
    Density,
    Exponential,
    Family,
    Gaussian,
    Model,
    MultivariateGaussian,
    Poisson,
    Prior,
    RadialPrior,
    StickBreakingPrior,
    Value,
    beta,
    binary_entropy,
    entropy,
    exp,
    factorial,
    gamma,
    log,
    pi,
    product,
    sqrt,
    xlogy,
)

# A Fraction, or a tuple of them.
Point: TypeAlias = Any

TINY = Fraction(1, 10**40)
_ZERO, _ONE = Fraction(0), Fraction(1)
_HALF_LINE_DEPTH = 10


class ImproperPrior(Model, ABC):
    # The corners of the convex core, or points very far toward an end that it lacks.
    extremes: ClassVar[tuple[Point, ...]]

    @abstractmethod
    def build(self) -> AbstractPrior: ...

    @abstractmethod
    def closed_form(self, x: Point, m: int) -> bool:
        """Whether x, a point of the core, lies in F_m."""

    @abstractmethod
    def closed_integral(self, x: Point, m: int) -> Value:
        """I_m(x), where the subclass says that it is known."""

    @abstractmethod
    def edges(self, m: int) -> list[tuple[Point, Point]]:
        """Points on the edge of F_m, each with the other end of a segment that leads through F_m."""

    @abstractmethod
    def sizes(self) -> Sequence[int]:
        """Sample sizes at which F_m is not empty. The first six leave it an edge, if it ever has one."""

    @abstractmethod
    def into_core(self, x: Point) -> Point:
        """x, or if it lies outside the core, a point of the core near it."""

    def has_one_point(self, m: int) -> bool:
        """Whether the edges of F_m meet, so that every step leads outside."""
        return len({place for place, _ in self.edges(m)}) < len(self.edges(m))

    def is_proper_everywhere(self, m: int) -> bool:
        """Such a case would satisfy any theorem about F_m, and so says nothing."""
        return all(self.closed_form(x, m) for x in self.extremes)

    @property
    def prior(self) -> AbstractPrior:
        return _built(self)


# A prior is traced once, so equal draws share one.
@lru_cache(maxsize=256)
def _built(improper: ImproperPrior) -> AbstractPrior:
    return improper.build()


class _OnTheLine(ImproperPrior):
    family: ClassVar[Family]

    @abstractmethod
    def log_density(self, y: Value) -> Value: ...

    def build(self) -> Prior:
        [means] = self.family.means.coordinates
        return Prior(self.family, Density(self.log_density, means))

    def into_core(self, x: Point) -> Point:
        return min(max(x, self.extremes[0]), self.extremes[1])


class ExponentialPole(_OnTheLine):
    """exp(c/y)/y², or if `damped`, exp(c/y − 1/√y)/y², which closes F_m = (c/m, ∞)."""

    c: Fraction
    damped: bool
    family = Exponential()
    extremes = TINY, 1 / TINY

    def log_density(self, y: Value) -> Value:
        return self.c / y - 2 * log(y) - (1 / sqrt(y) if self.damped else 0)

    def closed_form(self, x: Fraction, m: int) -> bool:
        return x >= self.c / m if self.damped else x > self.c / m

    def closed_integral(self, x: Fraction, m: int) -> Value:
        """If damped, at the edge."""
        rest = 2 * factorial(2 * m + 1) if self.damped else factorial(m) / (m * x - self.c) ** (m + 1)
        return exp(m) * x**m * rest

    def edges(self, m: int) -> list[tuple[Point, Point]]:
        return [(self.c / m, self.c / m + _HALF_LINE_DEPTH)]

    def sizes(self) -> Sequence[int]:
        return range(1, 9)


class GaussianGrowth(_OnTheLine):
    """exp(a·y²/2 − b·|y|), over 1 + y² if `damped`. F_m is empty, then an interval at m = a, then all."""

    a: int
    b: Fraction
    damped: bool
    family = Gaussian(Fraction(1))
    extremes = -1 / TINY, 1 / TINY

    def log_density(self, y: Value) -> Value:
        return self.a * y**2 / 2 - self.b * abs(y) - (log(1 + y**2) if self.damped else 0)

    def closed_form(self, x: Fraction, m: int) -> bool:
        if m != self.a:
            return m > self.a
        return abs(x) <= self.b / m if self.damped else abs(x) < self.b / m

    def closed_integral(self, x: Fraction, m: int) -> Value:
        """At m = a, if not damped."""
        return 2 * self.b * exp(-m * x**2 / 2) / (self.b**2 - (m * x) ** 2)

    def edges(self, m: int) -> list[tuple[Point, Point]]:
        edge, width = self.b / m, 2 * self.b / m or _HALF_LINE_DEPTH
        return [(edge, edge - width), (-edge, width - edge)]

    def sizes(self) -> Sequence[int]:
        return [self.a] * 7 + [self.a + 1]


class PoissonPole(_OnTheLine):
    """y^−a·exp(c·y)."""

    a: Fraction
    c: Fraction
    family = Poisson()
    extremes = _ZERO, 1 / TINY

    def log_density(self, y: Value) -> Value:
        return self.c * y - self.a * log(y)

    def closed_form(self, x: Fraction, m: int) -> bool:
        return m > self.c and m * x > self.a - 1

    def closed_integral(self, x: Fraction, m: int) -> Value:
        u = m * x - self.a + 1
        return exp(m * x - xlogy(m * x, x) - u * log(m - self.c)) * gamma(u)

    def edges(self, m: int) -> list[tuple[Point, Point]]:
        return [((self.a - 1) / m, (self.a - 1) / m + _HALF_LINE_DEPTH)]

    def sizes(self) -> Sequence[int]:
        return range(int(self.c) + 1, int(self.c) + 7)


class BernoulliPoles(_OnTheLine):
    """y^−a·(1−y)^−g."""

    a: Fraction
    g: Fraction
    family = Bernoulli()
    extremes = _ZERO, _ONE

    def log_density(self, y: Value) -> Value:
        return -self.a * log(y) - self.g * log(1 - y)

    def closed_form(self, x: Fraction, m: int) -> bool:
        return m * x > self.a - 1 and m * (1 - x) > self.g - 1

    def closed_integral(self, x: Fraction, m: int) -> Value:
        return exp(m * binary_entropy(x)) * beta(m * x - self.a + 1, m * (1 - x) - self.g + 1)

    def edges(self, m: int) -> list[tuple[Point, Point]]:
        lower, upper = (self.a - 1) / m, 1 - (self.g - 1) / m
        return [(lower, upper), (upper, lower)]

    def sizes(self) -> Sequence[int]:
        return range(int(self.a + self.g), int(self.a + self.g) + 7)


# Rational points all round the unit circle.
_DIRECTIONS = [
    (side * (1 - t**2) / (1 + t**2), side * 2 * t / (1 + t**2))
    for t in (Fraction(k, 4) for k in range(-4, 4))
    for side in (1, -1)
]


class RadialGrowth(ImproperPrior):
    """exp(a·‖y‖²/2 − b·‖y‖)/(1 + ‖y‖)ᵖ in the plane. F_a is a disc, which is closed just if p > 3/2."""

    a: int
    b: Fraction
    p: Fraction
    family = MultivariateGaussian(((_ONE, _ZERO), (_ZERO, _ONE)))
    extremes = tuple((u / TINY, v / TINY) for u, v in _DIRECTIONS)

    def build(self) -> RadialPrior:
        return RadialPrior(
            self.family,
            lambda r: self.a * r**2 / 2 - self.b * r - (self.p * log(1 + r) if self.p else 0),
        )

    def _room(self, x: Point, m: int) -> Fraction:
        room: Fraction = self.b**2 - m**2 * (x[0] ** 2 + x[1] ** 2)
        return room

    def closed_form(self, x: Point, m: int) -> bool:
        if m != self.a:
            return m > self.a
        return self._room(x, m) >= 0 if self.p > Fraction(3, 2) else self._room(x, m) > 0

    def closed_integral(self, x: Point, m: int) -> Value:
        """At m = a, for p = 0."""
        return 2 * pi * self.b * exp(-m * (x[0] ** 2 + x[1] ** 2) / 2) / sqrt(self._room(x, m) ** 3)

    def edges(self, m: int) -> list[tuple[Point, Point]]:
        radius = self.b / m
        return [((radius * u, radius * v), (-radius * u, -radius * v)) for u, v in _DIRECTIONS]

    def sizes(self) -> Sequence[int]:
        return [self.a] * 7 + [self.a + 1]

    def into_core(self, x: Point) -> Point:
        return x


# The corners of a triangle and a point on each side, as weights of the corners.
_RIM = [(3, 0, 0), (0, 3, 0), (0, 0, 3), (0, 1, 2), (2, 0, 1), (1, 2, 0)]


class TrianglePoles(ImproperPrior):
    """∏ yᵢ^−aᵢ on three cells. F_m is an open triangle."""

    a: tuple[Fraction, Fraction, Fraction]
    family = Categorical(3)
    extremes = (_ONE, _ZERO, _ZERO), (_ZERO, _ONE, _ZERO), (_ZERO, _ZERO, _ONE)

    def build(self) -> StickBreakingPrior:
        return StickBreakingPrior.from_powers(self.family, [-order for order in self.a])

    def _shapes(self, x: Point, m: int) -> list[Fraction]:
        return [m * share - order + 1 for share, order in zip(x, self.a, strict=True)]

    def closed_form(self, x: Point, m: int) -> bool:
        return min(self._shapes(x, m)) > 0

    def closed_integral(self, x: Point, m: int) -> Value:
        shapes = self._shapes(x, m)
        return exp(m * entropy(x)) * product(map(gamma, shapes)) / gamma(sum(shapes))

    def edges(self, m: int) -> list[tuple[Point, Point]]:
        spare = m + 3 - sum(self.a)

        def point(weights: Sequence[int]) -> Point:
            return tuple((order - 1 + spare * w / 3) / m for order, w in zip(self.a, weights, strict=True))

        centre = point((1, 1, 1))
        return [(point(weights), centre) for weights in _RIM]

    def sizes(self) -> Sequence[int]:
        least = max(int(sum(self.a)) - 2, 1)
        return range(least, least + 7)

    def into_core(self, x: Point) -> Point:
        shares = [max(share, _ZERO) for share in x]
        return tuple(share / sum(shares) for share in shares)

"""What every family computes from the densities of its members."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from mpmath import mp

from verify.reference.accuracy import Function, Point, Real, despite_cancellation, is_rounding_error
from verify.reference.bayes import expected_log_ratio
from verify.reference.measures import Measure
from verify.reference.tilting import centring_tilt


class Family(ABC):
    """An exponential family by its means, extended by the members on the boundary."""

    @abstractmethod
    def base(self, mean: Point) -> Measure:
        """The base measure, or a part of it that carries the member of this mean."""

    @abstractmethod
    def log_density(self, mean: Point) -> Function:
        """The log density of a member against the base measure, as a function on the whole convex core."""

    def snapped(self, mean: Point) -> Point:
        """The mean, put on the face of the core that it misses only by rounding.

        Call it before raising the precision, which would make that rounding look like a real distance.
        """
        return mean

    def likelihood_ratio(self, x: Point, y: Point) -> Real:
        """Pʸ(x) / Pˣ(x)"""
        x, y = self.snapped(x), self.snapped(y)
        return mp.exp(self.log_density(y)(x) - self.log_density(x)(x))

    def member(self, mean: Point) -> Measure:
        """The distribution with this mean."""
        return self.base(mean).reweighted(self.log_density(mean))

    def kl(self, x: Point, y: Point) -> Real:
        """KL(Pˣ ‖ Pʸ)"""
        x, y = self.snapped(x), self.snapped(y)
        if _equal_but_for_rounding(x, y):
            return mp.zero
        return despite_cancellation(
            lambda: expected_log_ratio(self.member(x), self.log_density(x), self.log_density(y), mass=1)
        )

    def chernoff_information(self, x: Point, y: Point) -> Real:
        """−log of the least ∫ p^λ q^(1−λ), for the members p and q of two interior means."""
        x, y = self.snapped(x), self.snapped(y)

        def information() -> Real:
            log_p, log_q = self.log_density(x), self.log_density(y)
            return -centring_tilt(self.member(x), lambda point: log_q(point) - log_p(point), 0, 1)[1]

        return mp.zero if _equal_but_for_rounding(x, y) else despite_cancellation(information)


def _equal_but_for_rounding(x: Point, y: Point) -> bool:
    if isinstance(x, Sequence):
        return all(map(_equal_but_for_rounding, x, y))
    return is_rounding_error(x - y, abs(x))

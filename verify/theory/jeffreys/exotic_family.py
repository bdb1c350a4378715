"""A family with finite minimax regret whose conditional Jeffreys integrals are all infinite."""

from __future__ import annotations

from fractions import Fraction

from verify.analysis.integrals import integral
from verify.kernel.domains import reals
from verify.kernel.graph import Expr, Scalar, inf, model_call
from verify.kernel.operators.elementary import exp, log, pi
from verify.kernel.operators.logic import where
from verify.probability.family import checked_number, non_negative
from verify.probability.measures import Density
from verify.reference import exotic as reference


def _moment(b: Expr, order: int) -> Expr:
    """∫ s^order·exp(b·s) over the continuous half of the base measure, with s = eᵛ/|b|."""
    scaled = integral(lambda v: exp(order * v - exp(v)) / (1 + (v - log(-b)) ** 2), -inf, inf)
    return scaled / (2 * pi * (-b) ** order)


class ExoticFamily:
    """The laws exp(b·s)/Z(b), b ≤ 0, against ½·δ₀ + ½·(the law of exp(C)), where C is standard Cauchy.

    Z has no closed form, so this is no `Family`, and its members go by b. As ½ < Z ≤ 1, no member has a
    density above 2, and the minimax regret of n observations is at most n·log 2.
    """

    # The bounds hold from here up to b = 0, where log(−1/b) exceeds 16.
    tail = reals(at_least=Fraction(-1, 10**7), below=0)

    def partition(self, b: Scalar) -> Expr:
        """Z(b), for b ≤ 0."""
        b = checked_number("b", b, reals(at_most=0), "be at most 0")
        value = where(b == 0, 1, Fraction(1, 2) + _moment(b, 0))
        return model_call("Z", (b,), value, lambda convert: reference.partition(convert(b)))

    def information(self, b: Scalar) -> Expr:
        """The Fisher information in b, which is the variance of the member, for b < 0."""
        b = checked_number("b", b, reals(below=0), "be negative")
        partition = self.partition(b)
        value = _moment(b, 2) / partition - (_moment(b, 1) / partition) ** 2
        return model_call("V", (b,), value, lambda convert: reference.variance(convert(b)))

    def information_bounds(self, b: Scalar) -> tuple[Expr, Expr]:
        """(1 ∓ 3/L) / (2π·b²·L²) with L = log(−1/b), for b in `tail`. docs/jeffreys.md derives them."""
        b = checked_number("b", b, self.tail, f"lie in {self.tail}")
        depth = -log(-b)
        leading = 1 / (2 * pi * b**2 * depth**2)
        return (1 - 3 / depth) * leading, (1 + 3 / depth) * leading

    def jeffreys_minorant(self, x: Scalar, m: Scalar) -> Density:
        """A density on `tail` that lies below the integrand exp(−m·D(x‖b))·√I(b) of J_m(x).

        Since ½ < Z ≤ 1, exp(−D(x‖b)) is at least exp(b·x)/2.

        >>> float(ExoticFamily().jeffreys_minorant(1, 1000).mass)
        inf
        """
        x, m = non_negative("x", x), non_negative("m", m)
        return Density(lambda b: m * (b * x - log(2)) + log(self.information_bounds(b)[0]) / 2, self.tail)

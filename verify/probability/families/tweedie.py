"""The Tweedie laws of variance mean^(3/2): sums of a Poisson number of exponential terms."""

from __future__ import annotations

from fractions import Fraction
from typing import Any

from verify import reference
from verify.analysis.approximation import Converter
from verify.kernel.domains import reals
from verify.kernel.graph import ValueLike, as_expr
from verify.kernel.operators.elementary import exp, log, sqrt, xlogy
from verify.kernel.operators.logic import where
from verify.kernel.operators.special import hyp0f1
from verify.kernel.vectors import Value
from verify.probability.family import Family
from verify.probability.measures import Atoms, Density


class Tweedie(Family):
    """The compound Poisson laws whose variance is mean^(3/2)."""

    name = "tweedie"
    parameters = reals(below=0)
    means = reals(above=0)
    base = Atoms([0], [1]) + Density(lambda t: log(4 * hyp0f1(2, 4 * t)), reals(above=0))

    def log_partition(self, b: Value) -> Value:
        return -4 / as_expr(b)

    def canonical(self, y: ValueLike) -> Value:
        y = self.checked("y", y, self.means)
        return -2 / sqrt(y)

    def variance(self, y: ValueLike) -> Value:
        y = self.checked("y", y, self.means)
        return y * sqrt(y)

    def _divergence(self, x: Value, y: Value) -> Value:
        # This is 1/sqrt(y), made inf at y = 0 without a branch on y.
        reciprocal_root = exp(xlogy(Fraction(1, 2), 1 / y))
        return where(x == 0, 2 * sqrt(y), 2 * (sqrt(x) - sqrt(y)) ** 2 * reciprocal_root)

    def reference(self, convert: Converter) -> Any:
        return reference.Tweedie()

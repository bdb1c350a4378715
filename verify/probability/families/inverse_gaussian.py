"""The inverse Gaussian laws of one shape. The parameter 0 is the Lévy law, whose mean is infinite."""

from __future__ import annotations

from fractions import Fraction
from typing import Any

from verify import reference
from verify.analysis.approximation import Converter
from verify.kernel.domains import reals
from verify.kernel.graph import ValueLike, as_expr, inf, model_call
from verify.kernel.operators.elementary import log, pi, sqrt
from verify.kernel.operators.logic import where
from verify.kernel.vectors import Value
from verify.probability.family import Family
from verify.probability.field_checks import positive, store
from verify.probability.measures import Density, Measure


class InverseGaussian(Family):
    """The inverse Gaussian laws of a known shape, by their mean."""

    shape: Fraction

    name = "inverse-gaussian"
    parameters = reals(at_most=0)
    means = reals(above=0)

    def __post_init__(self) -> None:
        store(self, shape=positive("shape", self.shape))

    @property
    def base(self) -> Measure:
        constant = log(self.shape / (2 * pi)) / 2
        return Density(lambda t: constant - 3 * log(t) / 2 - self.shape / (2 * t), reals(above=0))

    def log_partition(self, b: Value) -> Value:
        return -sqrt(-2 * self.shape * as_expr(b))

    def mean(self, b: ValueLike) -> Value:
        return model_call("mean", (as_expr(b),), where(as_expr(b) == 0, inf, super().mean(b)))

    def canonical(self, y: ValueLike) -> Value:
        y = self.checked("y", y, self.means)
        return -self.shape / (2 * y**2)

    def variance(self, y: ValueLike) -> Value:
        y = self.checked("y", y, self.means)
        return y**3 / self.shape

    def _divergence(self, x: Value, y: Value) -> Value:
        return self.shape * (x - y) ** 2 / (2 * x * y**2)

    def reference(self, convert: Converter) -> Any:
        return reference.InverseGaussian(convert(self.shape))

"""The normal laws of one known variance."""

from __future__ import annotations

from fractions import Fraction
from typing import Any

from verify import reference
from verify.analysis.approximation import Converter
from verify.kernel.domains import reals
from verify.kernel.graph import ValueLike, as_expr
from verify.kernel.operators.elementary import log, pi
from verify.kernel.vectors import Value
from verify.probability.family import Family
from verify.probability.field_checks import positive, store
from verify.probability.measures import Density, Measure


class Gaussian(Family):
    """The normal laws of a known variance, by their mean."""

    known_variance: Fraction = Fraction(1)

    name = "gaussian"
    parameters = reals()
    means = reals()

    def __post_init__(self) -> None:
        store(self, known_variance=positive("known_variance", self.known_variance))

    @property
    def base(self) -> Measure:
        v = self.known_variance
        return Density(lambda t: -(t**2) / (2 * v) - log(2 * v * pi) / 2, reals())

    def log_partition(self, b: Value) -> Value:
        return self.known_variance * as_expr(b) ** 2 / 2

    def canonical(self, y: ValueLike) -> Value:
        y = self.checked("y", y, self.means)
        return y / self.known_variance

    def variance(self, y: ValueLike) -> Value:
        return as_expr(self.known_variance)

    def _divergence(self, x: Value, y: Value) -> Value:
        return (x - y) ** 2 / (2 * self.known_variance)

    def reference(self, convert: Converter) -> Any:
        return reference.Gaussian(convert(self.known_variance))

"""The normal laws of one known variance."""

from __future__ import annotations

from fractions import Fraction
from typing import Any

from verify import reference
from verify.expr.approximate import Converter
from verify.expr.domains import reals
from verify.expr.functions import (
    log,
    pi,
)
from verify.expr.graph import as_expr
from verify.expr.vectors import Value
from verify.models.families.family import Family
from verify.models.families.fields import positive, store
from verify.models.measures import Density, Measure


class Gaussian(Family):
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

    def canonical(self, y: Value) -> Value:
        y = self.checked("y", y, self.means)
        return y / self.known_variance

    def variance(self, y: Value) -> Value:
        return as_expr(self.known_variance)

    def _divergence(self, x: Value, y: Value) -> Value:
        return (x - y) ** 2 / (2 * self.known_variance)

    def reference(self, convert: Converter) -> Any:
        return reference.Gaussian(convert(self.known_variance))

"""The gamma laws of one shape."""

from __future__ import annotations

from dataclasses import field
from fractions import Fraction
from typing import Any

from verify import reference
from verify.analysis.approximation import Converter
from verify.kernel.domains import reals
from verify.kernel.graph import ValueLike
from verify.kernel.operators.elementary import log
from verify.kernel.operators.special import loggamma
from verify.kernel.vectors import Value
from verify.probability.family import Family
from verify.probability.field_checks import positive, store
from verify.probability.measures import Density, Measure


class Gamma(Family):
    """The gamma laws of a known shape, by their mean."""

    shape: Fraction

    name = "gamma"
    parameters = reals(below=0)
    means = reals(above=0)

    def __post_init__(self) -> None:
        store(self, shape=positive("shape", self.shape))

    @property
    def base(self) -> Measure:
        return Density(lambda t: (self.shape - 1) * log(t) - loggamma(self.shape), reals(above=0))

    def log_partition(self, b: Value) -> Value:
        return -self.shape * log(-b)

    def canonical(self, y: ValueLike) -> Value:
        y = self.checked("y", y, self.means)
        return -self.shape / y

    def variance(self, y: ValueLike) -> Value:
        y = self.checked("y", y, self.means)
        return y**2 / self.shape

    def _divergence(self, x: Value, y: Value) -> Value:
        return self.shape * (x / y - 1 - log(x / y))

    def reference(self, convert: Converter) -> Any:
        return reference.Gamma(convert(self.shape))


class Exponential(Gamma):
    """The gamma laws of shape 1."""

    shape: Fraction = field(default=Fraction(1), init=False, repr=False)

    name = "exponential"

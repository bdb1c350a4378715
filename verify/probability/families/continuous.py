"""The steep families that have a density on the line."""

from __future__ import annotations

from dataclasses import field
from fractions import Fraction
from typing import Any

from verify.analysis.approximation import Converter
from verify.kernel.domains import reals
from verify.kernel.graph import Value, ValueLike, as_expr, inf, model_call
from verify.kernel.operators.elementary import exp, log, pi, sqrt, xlogy
from verify.kernel.operators.logic import where
from verify.kernel.operators.special import hyp0f1, loggamma
from verify.probability.family import Family
from verify.probability.field_checks import positive, store
from verify.probability.measures import Atoms, Density, Measure
from verify.reference import families as reference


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

    def _canonical(self, y: Value) -> Value:
        return y / self.known_variance

    def variance(self, y: ValueLike) -> Value:
        return as_expr(self.known_variance)

    def _divergence(self, x: Value, y: Value) -> Value:
        return (x - y) ** 2 / (2 * self.known_variance)

    def reference(self, convert: Converter) -> Any:
        return reference.Gaussian(convert(self.known_variance))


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

    def _canonical(self, y: Value) -> Value:
        return -self.shape / y

    def _variance(self, y: Value) -> Value:
        return y**2 / self.shape

    def _divergence(self, x: Value, y: Value) -> Value:
        return self.shape * (x / y - 1 - log(x / y))

    def reference(self, convert: Converter) -> Any:
        return reference.Gamma(convert(self.shape))


class Exponential(Gamma):
    """The gamma laws of shape 1."""

    shape: Fraction = field(default=Fraction(1), init=False, repr=False)

    name = "exponential"


class InverseGaussian(Family):
    """The inverse Gaussian laws of a known shape. The parameter 0 is the Lévy law, of infinite mean."""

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
        return model_call("mean", (as_expr(b),), where(as_expr(b) == 0, inf, super().mean(b)), model=self)

    def _canonical(self, y: Value) -> Value:
        return -self.shape / (2 * y**2)

    def _variance(self, y: Value) -> Value:
        return y**3 / self.shape

    def _divergence(self, x: Value, y: Value) -> Value:
        return self.shape * (x - y) ** 2 / (2 * x * y**2)

    def reference(self, convert: Converter) -> Any:
        return reference.InverseGaussian(convert(self.shape))


class Tweedie(Family):
    """The laws of variance mean^(3/2): sums of a Poisson number of exponential terms."""

    name = "tweedie"
    parameters = reals(below=0)
    means = reals(above=0)
    base = Atoms([0], [1]) + Density(lambda t: log(4 * hyp0f1(2, 4 * t)), reals(above=0))

    def log_partition(self, b: Value) -> Value:
        return -4 / as_expr(b)

    def _canonical(self, y: Value) -> Value:
        return -2 / sqrt(y)

    def _variance(self, y: Value) -> Value:
        return y * sqrt(y)

    def _divergence(self, x: Value, y: Value) -> Value:
        # This is 1/sqrt(y), made inf at y = 0 without a branch on y.
        reciprocal_root = exp(xlogy(Fraction(1, 2), 1 / y))
        return where(x == 0, 2 * sqrt(y), 2 * (sqrt(x) - sqrt(y)) ** 2 * reciprocal_root)

    def reference(self, convert: Converter) -> Any:
        return reference.Tweedie()

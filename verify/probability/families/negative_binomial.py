"""The number of failures before a fixed number of successes, which need not be whole."""

from __future__ import annotations

from dataclasses import field
from fractions import Fraction
from typing import Any

from verify import reference
from verify.analysis.approximation import Converter
from verify.kernel.domains import reals
from verify.kernel.graph import ValueLike
from verify.kernel.operators.elementary import expm1, log, xlogy
from verify.kernel.operators.special import loggamma
from verify.kernel.vectors import Value
from verify.probability.family import Family
from verify.probability.field_checks import positive, store
from verify.probability.measures import Counting, Measure


class NegativeBinomial(Family):
    """The number of failures before `successes` successes, by its mean."""

    successes: Fraction

    name = "negative-binomial"
    parameters = reals(below=0)
    means = reals(above=0)

    def __post_init__(self) -> None:
        store(self, successes=positive("successes", self.successes))

    @property
    def base(self) -> Measure:
        r = self.successes
        return Counting(lambda k: loggamma(k + r) - loggamma(k + 1) - loggamma(r))

    def log_partition(self, b: Value) -> Value:
        return -self.successes * log(-expm1(b))

    def canonical(self, y: ValueLike) -> Value:
        y = self.checked("y", y, self.means)
        return log(y / (y + self.successes))

    def variance(self, y: ValueLike) -> Value:
        y = self.checked("y", y, self.means)
        return y + y**2 / self.successes

    def _divergence(self, x: Value, y: Value) -> Value:
        r = self.successes
        return xlogy(x, x / y) - (x + r) * log((x + r) / (y + r))

    def reference(self, convert: Converter) -> Any:
        return reference.NegativeBinomial(convert(self.successes))


class Geometric(NegativeBinomial):
    """The number of failures before the first success."""

    successes: Fraction = field(default=Fraction(1), init=False, repr=False)

    name = "geometric"

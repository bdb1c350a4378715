"""The families on the whole numbers."""

from __future__ import annotations

import math
from dataclasses import field
from fractions import Fraction
from typing import Any

from verify.analysis.approximation import Converter
from verify.kernel.domains import Interval, reals
from verify.kernel.graph import Value
from verify.kernel.operators.elementary import exp, expm1, log, log1p, xlogy
from verify.kernel.operators.special import loggamma
from verify.probability.family import Family
from verify.probability.field_checks import integer, positive, store
from verify.probability.measures import Atoms, Counting, Measure
from verify.reference import families as reference

MAX_TRIALS = 1000


class Binomial(Family):
    """The number of successes in `trials` trials, by its mean."""

    trials: int

    name = "binomial"
    parameters = reals()

    def __post_init__(self) -> None:
        store(self, trials=integer("trials", self.trials, 1, MAX_TRIALS))

    @property
    def base(self) -> Measure:
        counts = range(self.trials + 1)
        return Atoms(counts, [math.comb(self.trials, count) for count in counts])

    def log_partition(self, b: Value) -> Value:
        return self.trials * log1p(exp(b))

    @property
    def means(self) -> Interval:
        return reals(above=0, below=self.trials)

    def _canonical(self, y: Value) -> Value:
        return log(y / (self.trials - y))

    def _variance(self, y: Value) -> Value:
        return y * (1 - y / self.trials)

    def _divergence(self, x: Value, y: Value) -> Value:
        n = self.trials
        return xlogy(x, x / y) + xlogy(n - x, (n - x) / (n - y))

    def reference(self, convert: Converter) -> Any:
        return reference.Binomial(self.trials)


class Bernoulli(Binomial):
    """One trial, by its probability of success."""

    trials: int = field(default=1, init=False, repr=False)

    name = "bernoulli"


class Poisson(Family):
    """The Poisson laws, by their mean."""

    name = "poisson"
    parameters = reals()
    means = reals(above=0)
    base = Counting(lambda k: -loggamma(k + 1))

    def log_partition(self, b: Value) -> Value:
        return exp(b)

    def _canonical(self, y: Value) -> Value:
        return log(y)

    def _variance(self, y: Value) -> Value:
        return y

    def _divergence(self, x: Value, y: Value) -> Value:
        return xlogy(x, x / y) - x + y

    def reference(self, convert: Converter) -> Any:
        return reference.Poisson()


class NegativeBinomial(Family):
    """The number of failures before `successes` successes, by its mean. `successes` need not be whole."""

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

    def _canonical(self, y: Value) -> Value:
        return log(y / (y + self.successes))

    def _variance(self, y: Value) -> Value:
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

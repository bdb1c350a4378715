"""The number of successes in a fixed number of trials."""

from __future__ import annotations

import math
from dataclasses import field
from typing import Any

from verify import reference
from verify.analysis.approximation import Converter
from verify.kernel.domains import Interval, reals
from verify.kernel.graph import ValueLike
from verify.kernel.operators.elementary import exp, log, log1p, xlogy
from verify.kernel.vectors import Value
from verify.probability.family import Family
from verify.probability.field_checks import integer, store
from verify.probability.measures import Atoms, Measure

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

    def canonical(self, y: ValueLike) -> Value:
        y = self.checked("y", y, self.means)
        return log(y / (self.trials - y))

    def variance(self, y: ValueLike) -> Value:
        y = self.checked("y", y, self.means)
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

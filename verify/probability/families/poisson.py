"""The Poisson laws."""

from __future__ import annotations

from typing import Any

from verify import reference
from verify.analysis.approximation import Converter
from verify.kernel.domains import reals
from verify.kernel.graph import ValueLike
from verify.kernel.operators.elementary import exp, log, xlogy
from verify.kernel.operators.special import loggamma
from verify.kernel.vectors import Value
from verify.probability.family import Family
from verify.probability.measures import Counting


class Poisson(Family):
    """The Poisson laws, by their mean."""

    name = "poisson"
    parameters = reals()
    means = reals(above=0)
    base = Counting(lambda k: -loggamma(k + 1))

    def log_partition(self, b: Value) -> Value:
        return exp(b)

    def canonical(self, y: ValueLike) -> Value:
        return log(self.checked("y", y, self.means))

    def variance(self, y: ValueLike) -> Value:
        return self.checked("y", y, self.means)

    def _divergence(self, x: Value, y: Value) -> Value:
        return xlogy(x, x / y) - x + y

    def reference(self, convert: Converter) -> Any:
        return reference.Poisson()

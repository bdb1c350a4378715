"""Jeffreys' prior det V(y)^(−1/2) on the means of a family, and its plain and conditional integrals."""

from __future__ import annotations

from bisect import bisect_left
from dataclasses import dataclass

from verify.kernel.domains import Interval
from verify.kernel.evaluate import decide
from verify.kernel.graph import Expr, Scalar, ValueLike, model_call
from verify.kernel.numbers.truth import TRUE, UNKNOWN, Undecided
from verify.kernel.operators.logic import all_of
from verify.kernel.vectors import product
from verify.probability.family import Family, is_never, non_negative
from verify.theory.jeffreys.measures import Jeffreys, jeffreys_measure
from verify.theory.priors import Prior

MAX_SAMPLE_SIZE = 1024


@dataclass(frozen=True, eq=False)
class _JeffreysPrior(Prior):
    measure: Jeffreys

    def integral(self, x: ValueLike, m: Scalar) -> Expr:
        x, m = self.family.checked("x", x, self.family.core), non_negative("m", m)
        value = product(factor.mass for factor in self.measure.factors(x, m))
        return model_call("J", (x, m), value, self.measure.integral_reference(x, m), model=self)

    def is_proper(self, x: ValueLike, m: Scalar) -> Expr:
        x, m = self.family.shaped("x", x, self.family.core), non_negative("m", m)
        if is_never(in_core := self.family.core.contains(x)):
            return in_core
        factors = self.measure.factors(x, m)
        return in_core & all_of(factor.is_integrable(lambda _: 1) for factor in factors)


def jeffreys_prior(family: Family, over: Interval | None = None) -> Prior:
    """The density det V(y)^(−1/2) on the means, or on the interval `over` of them. It is not normalised.

    >>> from verify import Poisson, decide
    >>> prior = jeffreys_prior(Poisson())
    >>> float(prior.measure.density(4)), decide(prior.is_proper(0, 1))
    (0.5, Truth.TRUE)
    """
    return _JeffreysPrior(family, jeffreys_measure(family, over))


def jeffreys_integral(
    family: Family, x: ValueLike | None = None, m: Scalar = 0, *, over: Interval | None = None
) -> Expr:
    """J_m(x) = ∫ exp(−m·D(x‖y))·det V(y)^(−1/2) dy after m observations that average x, or without them J.

    It is `inf` where the tails show that it diverges.

    >>> from verify import Bernoulli, Exponential
    >>> float(jeffreys_integral(Bernoulli())), float(jeffreys_integral(Exponential()))
    (3.141592653589793, inf)
    >>> float(jeffreys_integral(Exponential(), 5, 1))
    2.718281828459045
    """
    prior = _JeffreysPrior(family, jeffreys_measure(family, over))
    if x is not None:
        return prior.integral(x, m)
    if not (isinstance(m, int) and m == 0):
        raise ValueError(f"x, the average of the observations, is needed with m = {m}")
    return prior.measure.mass


def jeffreys_sample_size(family: Family, x: ValueLike, *, over: Interval | None = None) -> int:
    """The least whole m at which J_m(x) is finite. Raises `Undecided` if none up to 1024 is shown to be.

    >>> from verify import Bernoulli, Poisson
    >>> jeffreys_sample_size(Bernoulli(), 1), jeffreys_sample_size(Poisson(), 0)
    (0, 1)
    """
    prior, x = jeffreys_prior(family, over), family.checked("x", x, family.core)

    def is_finite(m: int) -> bool:
        truth = decide(prior.is_proper(x, m))
        if truth is UNKNOWN:
            raise Undecided(f"the tails do not tell whether J_{m}({x}) is finite")
        return truth is TRUE

    # J_m falls as m grows, since D is never negative.
    least = bisect_left(range(MAX_SAMPLE_SIZE + 1), True, key=is_finite)
    if least > MAX_SAMPLE_SIZE:
        raise Undecided(f"J_m({x}) is infinite for every m up to {MAX_SAMPLE_SIZE}, and no larger m is tried")
    return least

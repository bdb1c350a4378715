"""The limit regret of other priors, which singles out Jeffreys' prior."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import partial

from hypothesis import strategies as st

from verify import (
    Bernoulli,
    Density,
    Expr,
    Family,
    Kinds,
    Model,
    Poisson,
    Prior,
    Value,
    all_of,
    any_of,
    beta,
    check,
    exp,
    jeffreys_prior,
    log,
    loggamma,
    mixture_regret,
    pi,
    reals,
    sqrt,
)

from ..sources import mdl

_HALF = Fraction(1, 2)
_QUARTERS = st.builds(Fraction, st.integers(1, 20), st.just(4))


class ConjugatePrior(Model):
    """The density y^(a−1)·(1−y)^(b−1) on Bernoulli means, or y^(a−1)·exp(−b·y) on Poisson means."""

    family: Family
    a: Fraction
    b: Fraction

    @property
    def _is_beta(self) -> bool:
        return isinstance(self.family, Bernoulli)

    @property
    def is_jeffreys(self) -> bool:
        return (self.a, self.b) == (_HALF, _HALF if self._is_beta else 0)

    def log_density(self, y: Value | Fraction) -> Value:
        return (self.a - 1) * log(y) + ((self.b - 1) * log(1 - y) if self._is_beta else -self.b * y)

    @property
    def prior(self) -> Prior:
        return Prior(
            self.family, Density(self.log_density, reals(above=0, below=1 if self._is_beta else None))
        )

    def log_evidence_of_one(self) -> Value:
        """ln ∫ Pʸ(1)·w(y) dy."""
        a, b = self.a, self.b
        return log(beta(a + 1, b)) if self._is_beta else loggamma(a + 1) - (a + 1) * log(b + 1)

    def remainder_bound(self, x: Fraction, n: int) -> Fraction:
        """Each ln Γ(z + c) in the evidence is within (c² + 1)/(2z) of (z + c − ½)·ln z − z + ½·ln 2π."""
        a, b = self.a, self.b
        rest = (b**2 + 1) / (1 - x) + (a + b) ** 2 + 1 if self._is_beta else x * b**2 + 2 * a * b
        return ((a**2 + 1) / x + rest) / (2 * n)


_BETAS = st.builds(ConjugatePrior, st.just(Bernoulli()), _QUARTERS, _QUARTERS)
_GAMMAS = st.builds(ConjugatePrior, st.just(Poisson()), _QUARTERS, st.just(Fraction(0)) | _QUARTERS)
_JEFFREYS = ConjugatePrior(Bernoulli(), _HALF, _HALF), ConjugatePrior(Poisson(), _HALF, Fraction(0))


def _unique(w: ConjugatePrior, marks: list[int], n: int, spread: Callable[[Value], Value] = sqrt) -> Expr:
    def against_jeffreys(x: Fraction) -> Value:
        return exp(w.log_density(x)) * spread(w.family.variance(x))

    x, *others = (Fraction(mark, 20 if isinstance(w.family, Bernoulli) else 4) for mark in marks)
    limit = w.log_evidence_of_one() - log(2 * pi) / 2 - log(against_jeffreys(x))
    remainder = mixture_regret(w.prior, x, n, given=[1]) - log(n) / 2 - limit
    # No other prior of these sorts takes one value at three points.
    is_constant = all_of(against_jeffreys(x) == against_jeffreys(other) for other in others)
    return all_of([abs(remainder) <= w.remainder_bound(x, n), is_constant if w.is_jeffreys else ~is_constant])


@check(
    "jeffreys-unique",
    source=mdl("theorem that singles out Jeffreys' prior"),
    uses=["regret-ratio", "posterior-sufficiency"],
    reconstructed=True,
    asymptotic="The remainder is at most ((a² + 1)/x + (b² + 1)/(1 − x) + (a + b)² + 1)/(2n) for Beta(a, b), "
    "and ((a² + 1)/x + x·b² + 2ab)/(2n) for the gamma prior of shape a and rate b.",
    costly=True,
    w=Kinds({"beta": _BETAS, "gamma": _GAMMAS, "jeffreys": st.sampled_from(_JEFFREYS)}),
    marks=st.lists(st.integers(1, 19), min_size=3, max_size=3, unique=True),
    n=st.sampled_from([10**5, 10**4, 10**3, 10**2]),
    variants={
        "V for its root": partial(_unique, spread=lambda variance: variance),
        "Fisher information for V": partial(_unique, spread=lambda variance: 1 / sqrt(variance)),
    },
)
def jeffreys_unique(w: ConjugatePrior, marks: list[int], n: int) -> Expr:
    """For a continuous prior density w > 0, REG − (d/2)·ln n tends to c − ln(w(x)·√det V(x)) as x̄ → x.

    The past makes the posterior proper, and c does not depend on x. The limit is constant in x only for
    Jeffreys' prior.
    """
    return _unique(w, marks, n)


def _optimal(
    w: ConjugatePrior, quantifier: Callable[[Iterable[Expr]], Expr] = any_of, mass: int = 1, n: int = 10**6
) -> Expr:
    jeffreys = jeffreys_prior(w.family)

    def is_worse_in_the_limit(x: Fraction) -> Expr:
        excess = mixture_regret(w.prior, x, n) - log(mass) - mixture_regret(jeffreys, x, n)
        return all_of([excess > w.remainder_bound(x, n) + _JEFFREYS[0].remainder_bound(x, n)])

    return quantifier(map(is_worse_in_the_limit, [Fraction(1, 100), Fraction(99, 100), _HALF]))


@check(
    "jeffreys-optimal",
    source=mdl("theorem on the optimality of Jeffreys' prior"),
    uses=["jeffreys-unique", "no-predictor-dominates"],
    reconstructed=True,
    asymptotic="At n = 10⁶ the regrets differ by more than the sum of their bounds in jeffreys-unique.",
    costly=True,
    w=_BETAS.filter(lambda w: not w.is_jeffreys),
    variants={"at every mean": partial(_optimal, quantifier=all_of), "of mass 4": partial(_optimal, mass=4)},
)
def jeffreys_optimal(w: ConjugatePrior) -> Expr:
    """If J is finite, any other continuous prior density of mass 1 has a greater limit regret at some mean.

    Only a hint of this theorem survives, so the statement is a guess.
    """
    return _optimal(w)

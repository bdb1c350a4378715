"""The limit regret of other priors, which singles out Jeffreys' prior."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from fractions import Fraction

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
    binary_entropy,
    check,
    exp,
    iff,
    inf,
    jeffreys_prior,
    log,
    loggamma,
    mixture_regret,
    pi,
    reals,
    sequence_log_likelihood,
    sizes,
    sqrt,
)
from verify.analysis.limits import limit

from ..sources import mdl
from .jeffreys import NAMED_ON_THE_LINE, closed_jeffreys_integral
from .regret_in_the_limit import EXPANDABLE, agree
from .regret_limits import distinct_marks, laplace_error, mean_at

_OPTIMALITY = "the optimality of Jeffreys' prior"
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

    def log_density(self, y: Value) -> Value:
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

    def log_integral(self, x: Value, n: Expr | int) -> Value:
        """ln I_n(x), as a beta or gamma integral."""
        a, b = self.a + n * x, self.b + (n * (1 - x) if self._is_beta else n)
        if self._is_beta:
            return n * binary_entropy(x) + loggamma(a) + loggamma(b) - loggamma(a + b)
        return n * x * (1 - log(x)) + loggamma(a) - a * log(b)

    def remainder_bound(self, x: Value, n: int) -> Value:
        """Each ln Γ(z + c) in the evidence is within (c² + 1)/(2z) of (z + c − ½)·ln z − z + ½·ln 2π."""
        a, b = self.a, self.b
        rest = (b**2 + 1) / (1 - x) + (a + b) ** 2 + 1 if self._is_beta else x * b**2 + 2 * a * b
        return ((a**2 + 1) / x + rest) / (2 * n)


class TiltedJeffreys(Model):
    """The density exp(−k·D(z‖y))·V(y)^(−1/2): Jeffreys' prior after k observations of average z."""

    family: Family
    mark: int
    k: Fraction

    @property
    def z(self) -> Value:
        return mean_at(self.family, self.mark)

    @property
    def is_jeffreys(self) -> bool:
        return self.k == 0

    def log_density(self, y: Value) -> Value:
        return -self.k * self.family.divergence(self.z, y) - log(self.family.variance(y)) / 2

    @property
    def prior(self) -> Prior:
        return Prior(self.family, Density(self.log_density, *self.family.means.coordinates))

    def _pooled(self, x: Value | int, n: Expr | int) -> Value:
        return (n * x + self.k * self.z) / (n + self.k)

    def log_evidence_of_one(self) -> Value:
        """ln ∫ Pʸ(1)·w(y) dy."""
        family, u = self.family, self._pooled(1, 1)
        at_u = sequence_log_likelihood(family, [1], u) - self.k * family.divergence(self.z, u)
        return at_u + log(closed_jeffreys_integral(family, u, 1 + self.k))

    def log_integral(self, x: Value, n: Expr | int) -> Value:
        """ln I_n(x), by the conditional Jeffreys integral at the average u that pools x and z."""
        u, D = self._pooled(x, n), self.family.divergence
        return log(closed_jeffreys_integral(self.family, u, n + self.k)) - n * D(x, u) - self.k * D(self.z, u)

    def remainder_bound(self, x: Value, n: int) -> Value:
        """I_n(x)/(w(x)·√V(x)) = exp((n + k)·D(u‖x))·J_(n+k)(u), where u pools the averages x and z."""
        size, u = n + self.k, self._pooled(x, n)
        return size * self.family.divergence(u, x) + log(size / n) / 2 + laplace_error(self.family, u, size)


def _tilted(name: str, *, least_quarters: int) -> st.SearchStrategy[TiltedJeffreys]:
    kind = NAMED_ON_THE_LINE.options[name]
    k = st.builds(Fraction, sizes(least_quarters, 20), st.just(4))
    return st.builds(TiltedJeffreys, st.just(kind) if isinstance(kind, Family) else kind, sizes(1, 19), k)


_BETAS = st.builds(ConjugatePrior, st.just(Bernoulli()), _QUARTERS, _QUARTERS)
_GAMMAS = st.builds(ConjugatePrior, st.just(Poisson()), _QUARTERS, st.just(Fraction(0)) | _QUARTERS)
_JEFFREYS = ConjugatePrior(Bernoulli(), _HALF, _HALF), ConjugatePrior(Poisson(), _HALF, Fraction(0))


@check(
    "jeffreys-unique",
    names=[
        "Only Jeffreys' prior has an asymptotically constant regret",
        "equaliser property of Jeffreys' prior",
        "uniqueness of Jeffreys' prior",
    ],
    main=True,
    source=mdl(_OPTIMALITY, "The following theorem states that an exponential prediction"),
    uses=["regret-ratio", "posterior-sufficiency", "jeffreys-conditional-regret"],
    reconstructed=True,
    asymptotic="The remainder is at most ((a² + 1)/x + (b² + 1)/(1 − x) + (a + b)² + 1)/(2n) for Beta(a, b), "
    "and ((a² + 1)/x + x·b² + 2ab)/(2n) for the gamma prior of shape a and rate b. For Jeffreys' prior "
    "after k observations of average z, it is (n + k)·D(u‖x) + ln(1 + k/n)/2 + (1 + V′²)/(12(n + k)·V) at "
    "u = (n·x + k·z)/(n + k).",
    costly=True,
    # Over means that are vectors, no density but Jeffreys' own can be integrated.
    w=Kinds(
        {name: _tilted(name, least_quarters=0) for name in NAMED_ON_THE_LINE.options}
        | {"bernoulli": _BETAS, "poisson": _GAMMAS, "jeffreys": st.sampled_from(_JEFFREYS)}
    ),
    marks=distinct_marks(3),
    n=st.sampled_from([10**5, 10**4, 10**3, 10**2]),
    variants={
        "V for its root": {"spread": lambda V: V},
        "Fisher information for V": {"spread": lambda V: 1 / sqrt(V)},
    },
)
def jeffreys_unique(
    w: ConjugatePrior | TiltedJeffreys, marks: list[int], n: int, *, spread: Callable[[Value], Value] = sqrt
) -> Expr:
    """In d dimensions, take a continuous prior density w > 0, and initial data that make its posterior
    proper. As the average of n observations tends to a mean x, REG − (d/2)·ln n tends to
    c − ln(w(x)·√det V(x)), where c does not depend on x. This limit is constant in x only for Jeffreys'
    prior.

    In the test, the initial data are the one observation 1, and exp(c) is its marginal likelihood over √(2π).
    At the average x, the distance to the limit must meet a bound of order 1/n.
    """
    x, *others = (mean_at(w.family, mark) for mark in marks)
    c = w.log_evidence_of_one() - log(2 * pi) / 2

    def ratio_to_jeffreys(y: Value) -> Value:
        return exp(w.log_density(y)) * spread(w.family.variance(y))

    REG, level = mixture_regret(w.prior, x, n, given=[1]), c - log(ratio_to_jeffreys(x))
    # No other prior of these sorts has one ratio at three points.
    is_constant = all_of(ratio_to_jeffreys(x) == ratio_to_jeffreys(y) for y in others)
    return (abs(REG - log(n) / 2 - level) <= w.remainder_bound(x, n)) & iff(is_constant, w.is_jeffreys)


@check(
    "jeffreys-optimal",
    names=["Jeffreys' prior is asymptotically optimal (statement guessed)", "optimality of Jeffreys' prior"],
    main=True,
    source=mdl(_OPTIMALITY, "Since Jeffreys prior has regret that is asymptotically"),
    uses=["jeffreys-conditional-regret", "jeffreys-unique", "no-predictor-dominates"],
    reconstructed=True,
    asymptotic="At n = 10⁶ the regrets differ by more than both can differ from their limits.",
    costly=True,
    # J is also finite where the means are vectors, but there no other density can be integrated.
    w=Kinds(
        {
            "bernoulli": _BETAS.filter(lambda w: not w.is_jeffreys),
            "binomial": _tilted("binomial", least_quarters=1),
        }
    ),
    variants={"at every mean": {"somewhere": all_of}, "of mass 4": {"mass": 4}},
)
def jeffreys_optimal(
    w: ConjugatePrior | TiltedJeffreys, *, somewhere: Callable[[Iterable[Expr]], Expr] = any_of, mass: int = 1
) -> Expr:
    """If J is finite, any other continuous prior density of mass 1 has a greater limiting regret than
    Jeffreys' prior at some mean.

    In the test, its regret on 10⁶ observations must be the greater by more than both can differ from their
    limits, at the middle mean or at 1/100 of the way from an end. Only a hint of this theorem survives in the
    text, so the statement is a guess.
    """
    n, jeffreys = 10**6, jeffreys_prior(w.family)

    def excess(x: Value) -> Value:
        return mixture_regret(w.prior, x, n) - log(mass) - mixture_regret(jeffreys, x, n)

    means = [mean_at(w.family, Fraction(20 * percent, 100)) for percent in (1, 99, 50)]
    return somewhere(excess(x) > w.remainder_bound(x, n) + laplace_error(w.family, x, n) for x in means)


@check(
    "jeffreys-unique-limit",
    names="The limit of the regret of any prior",
    source=mdl(_OPTIMALITY, "The following theorem states that an exponential prediction"),
    covers=["jeffreys-unique"],
    uses=["regret-ratio", "conditional-jeffreys"],
    reconstructed=True,
    costly=True,
    w=Kinds(
        {name: _tilted(name, least_quarters=0) for name in EXPANDABLE.options}
        | {"bernoulli": _BETAS, "poisson": _GAMMAS}
    ),
    mark=sizes(1, 19),
    variants={"V for its root": {"spread": lambda V: V}},
)
def jeffreys_unique_limit(
    w: ConjugatePrior | TiltedJeffreys, mark: int, *, spread: Callable[[Value], Value] = sqrt
) -> Expr:
    """On the line, take a continuous prior density w > 0, and the initial observation 1, whose marginal
    likelihood is Q. At the average x, REG − (1/2)·ln n has the limit ln(Q/√(2π)) − ln(w(x)·√V(x)).

    The limit is that of a closed form of REG, which must agree with the mixture's own regret at n = 100.
    """
    x, evidence = mean_at(w.family, mark), w.log_evidence_of_one()

    def REG(n: Expr | int) -> Value:
        return evidence - w.log_integral(x, n)

    level = evidence - log(2 * pi) / 2 - w.log_density(x) - log(spread(w.family.variance(x)))
    is_regret = agree(REG(100), mixture_regret(w.prior, x, 100, given=[1]))
    return is_regret & (limit(lambda n: REG(n) - log(n) / 2, inf) == level)


@check(
    "jeffreys-optimal-limit",
    names="In the limit, every other prior has a greater regret than Jeffreys' prior somewhere",
    source=mdl(_OPTIMALITY, "Since Jeffreys prior has regret that is asymptotically"),
    covers=["jeffreys-optimal"],
    uses=["jeffreys-unique-limit"],
    reconstructed=True,
    costly=True,
    w=Kinds(
        {
            "bernoulli": _BETAS.filter(lambda w: not w.is_jeffreys),
            "binomial": _tilted("binomial", least_quarters=1),
        }
    ),
    variants={"at every mean": {"somewhere": all_of}, "of mass 4": {"mass": 4}},
)
def jeffreys_optimal_limit(
    w: ConjugatePrior | TiltedJeffreys, *, somewhere: Callable[[Iterable[Expr]], Expr] = any_of, mass: int = 1
) -> Expr:
    """If J is finite, take any other continuous prior density of mass 1. At some mean, its regret less that
    of Jeffreys' prior has a positive limit.

    The test looks at the middle mean and at 1/100 of the way from each end.
    """

    def excess(x: Value) -> Expr:
        def gap(n: Expr | int) -> Value:
            return log(closed_jeffreys_integral(w.family, x, n)) - w.log_integral(x, n)

        return limit(lambda n: gap(n) - gap(0), inf) - log(mass)

    return somewhere(excess(mean_at(w.family, Fraction(percent, 5))) > 0 for percent in (1, 99, 50))

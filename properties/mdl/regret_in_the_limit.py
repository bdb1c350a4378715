"""The expansions of the regret as true limits, in the families where the regret has a closed form in n."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction

from hypothesis import strategies as st

from verify import (
    Categorical,
    Expr,
    Family,
    Gamma,
    Gaussian,
    Value,
    Vector,
    check,
    exp,
    inf,
    jeffreys_integral,
    jeffreys_prior,
    log,
    loggamma,
    mean,
    mixture_regret,
    normal_cdf,
    pi,
    reals,
    regret_expansion,
    sequence_log_likelihood,
    shtarkov_sum,
    sizes,
    sqrt,
)
from verify.analysis.limits import limit

from ..sources import mdl
from .jeffreys import closed_jeffreys_integral, kinds
from .regret_limits import ATTAINED, EXPANSION, distinct_marks, mean_at
from .regret_samples import observed

Expansion = Callable[[Family, Expr, Value], Expr]
# The closed form of the inverse Gaussian has Bessel functions, whose expansion is known only in part.
EXPANDABLE = kinds(
    *("gaussian", "bernoulli", "binomial", "poisson", "exponential", "gamma"),
    *("geometric", "negative-binomial", "tweedie"),
)
_SLIPS: dict[str, dict[str, Expansion]] = {
    "π for 2π": {"expansion": lambda family, n, J: regret_expansion(family, 2 * n, J)},
    "J larger by 10⁻¹⁰ of itself": {
        "expansion": lambda family, n, J: regret_expansion(family, n, J * (1 + Fraction(1, 10**10)))
    },
}


def agree(closed: Value, regret: Value) -> Expr:
    """Whether a closed form is the regret at one n. They are compared as ratios, as a regret may be 0."""
    return exp(closed) == exp(regret)


def _inner_mean(family: Family, marks: list[int]) -> Value:
    if isinstance(family, Categorical):
        return Vector(marks[: family.cells]) / sum(marks[: family.cells])
    return mean_at(family, marks[0])


@check(
    "minimax-regret-limit",
    names="The minimax regret less its expansion has the limit 0",
    source=EXPANSION,
    covers=["minimax-regret-expansion"],
    uses=["nml-minimax", "jeffreys-compact-finite"],
    costly=True,
    # Elsewhere the Shtarkov sum has no closed form.
    family=kinds("gaussian", "exponential", "gamma"),
    marks=distinct_marks(2),
    size=sizes(1, 50),
    variants=_SLIPS,
)
def minimax_regret_limit(
    family: Family, marks: list[int], size: int, *, expansion: Expansion = regret_expansion
) -> Expr:
    """Let C_n be the minimax regret of n observations over a compact interval K of means, whose Jeffreys
    integral is J_K. Then C_n − (1/2)·ln(n/2π) − ln J_K has the limit 0.

    The limit is that of a closed form, which must agree with the Shtarkov sum at a drawn n. In the Gaussian
    family exp(C_n) = 1 + J_K·√(n/2π), and in the gamma family of shape k it is
    1 + J_K·(nk/e)^{nk}/(√k·Γ(nk)).
    """
    a, b = (mean_at(family, mark) for mark in sorted(marks))
    K = reals(at_least=a, at_most=b)
    J = jeffreys_integral(family, over=K)

    def C(n: Expr | int) -> Expr:
        if isinstance(family, Gamma):
            nk = n * family.shape
            return log(1 + J * exp(nk * (log(nk) - 1) - loggamma(nk)) / sqrt(family.shape))
        return log(1 + J * sqrt(n / (2 * pi)))

    is_minimax = agree(C(size), log(shtarkov_sum(family, size, over=K)))
    return is_minimax & (limit(lambda n: C(n) - expansion(family, n, J), inf) == 0)


@check(
    "jeffreys-regret-limit",
    names="The regret of Jeffreys' mixture less the minimax expansion has the limit 0 in the interior",
    source=ATTAINED,
    covers=["jeffreys-regret"],
    uses=["minimax-regret-expansion", "conditional-jeffreys"],
    costly=True,
    family=kinds("gaussian", "bernoulli", "binomial", "categorical"),
    marks=distinct_marks(5),
    size=sizes(1, 50),
    variants=_SLIPS,
)
def jeffreys_regret_limit(
    family: Family, marks: list[int], size: int, *, expansion: Expansion = regret_expansion
) -> Expr:
    """In d dimensions, let REG be the regret of the mixture with Jeffreys' prior on a compact set K of means,
    on n observations whose average x lies inside K. Then REG − (d/2)·ln(n/2π) − ln J_K has the limit 0.

    The limit is that of a closed form of REG, which must agree with the mixture's own regret at a drawn n.
    K is an interval in the Gaussian family, and otherwise holds all means.
    """
    a, middle, b = (mean_at(Gaussian(), mark) for mark in sorted(marks[:3]))
    K = reals(at_least=a, at_most=b) if isinstance(family, Gaussian) else None
    x, J = _inner_mean(family, marks) if K is None else middle, jeffreys_integral(family, over=K)

    def REG(n: Expr | int) -> Value:
        inside: Value | int = 1
        if K is not None:
            deviation = sqrt(family.variance(x) / n)
            inside = normal_cdf((b - x) / deviation) - normal_cdf((a - x) / deviation)
        return log(J) - log(closed_jeffreys_integral(family, x, n) * inside)

    is_regret = agree(REG(size), mixture_regret(jeffreys_prior(family, over=K), x, size))
    return is_regret & (limit(lambda n: REG(n) - expansion(family, n, J), inf) == 0)


@check(
    "jeffreys-conditional-regret-limit",
    names="The conditional regret of Jeffreys' predictor less its expansion has the limit 0",
    source=mdl("the optimality of Jeffreys' prior", "Since Jeffreys prior has regret that is asymptotically"),
    covers=["jeffreys-conditional-regret"],
    uses=["regret-ratio", "conditional-jeffreys", "improper-prior-predictor"],
    reconstructed=True,
    costly=True,
    family=EXPANDABLE | kinds("categorical"),
    first=st.lists(st.integers(0, 20), min_size=1, max_size=3),
    marks=distinct_marks(5),
    variants=_SLIPS,
)
def jeffreys_conditional_regret_limit(
    family: Family, first: list[int], marks: list[int], *, expansion: Expansion = regret_expansion
) -> Expr:
    """In d dimensions, let n observations of the average x start with xᵐ, of average u, and let Pᵘ be the
    member of mean u. For the predictor of Jeffreys' prior, REG − (d/2)·ln(n/2π) − ln J_m(u) − ln Pᵘ(xᵐ) has
    the limit 0.

    The limit is that of a closed form of REG, which must agree with the predictor's own regret at n = 1000.
    """
    start, x = observed(family, first), _inner_mean(family, marks)
    u = mean(start)
    J, fit = closed_jeffreys_integral(family, u, len(start)), sequence_log_likelihood(family, start, u)

    def REG(n: Expr | int) -> Value:
        return log(J) + fit - log(closed_jeffreys_integral(family, x, n))

    is_regret = agree(REG(1000), mixture_regret(jeffreys_prior(family), x, 1000, given=start))
    return is_regret & (limit(lambda n: REG(n) - expansion(family, n, J) - fit, inf) == 0)

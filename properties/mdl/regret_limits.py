"""The expansion (d/2)·ln(n/2π) + ln J of the minimax regret, and of the regret of Jeffreys' mixture.

The remainders are bounded through κ(y) = (h² + V′(y)²)/V(y). The squared skewness V′²/V measures how far
one observation is from normal, and h²/V how coarse its lattice is. h is 1, except that on a random finite
support, which may have gaps, it is the width of that support.
"""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from typing import Any

from hypothesis import strategies as st

from verify import (
    Bernoulli,
    Categorical,
    Erratum,
    Expr,
    Family,
    FiniteSupport,
    Mixture,
    Prior,
    Value,
    Vector,
    asin,
    check,
    derivative,
    exp,
    gamma,
    implies,
    inf,
    jeffreys_integral,
    jeffreys_prior,
    log,
    maximum,
    mean,
    minimum,
    mixture_regret,
    rational,
    reals,
    regret_expansion,
    sequence_log_likelihood,
    shtarkov_sum,
    sizes,
    sqrt,
    total,
)
from verify.analysis.limits import limit

from ..plots import regret_and_expansion
from ..sources import mdl
from .jeffreys import NAMED_ON_THE_LINE, ON_THE_LINE, as_number, as_point, ends_of_means, kinds
from .regret_samples import observed

EXPANSION = mdl("equation (2), with J from equation (3)", "Of central importance for our approach")
ATTAINED = mdl("after equation (3)", "Moreover, the same asymptotic regret")
Expansion = Callable[[Family, int, Expr], Expr]

_SLIPS: dict[str, dict[str, Expansion]] = {
    "π for 2π": {"expansion": lambda family, n, J: regret_expansion(family, 2 * n, J)},
    "ln J halved": {"expansion": lambda family, n, J: regret_expansion(family, n, sqrt(J))},
    "n + 2 for n": {"expansion": lambda family, n, J: regret_expansion(family, n + 2, J)},
}
_CELLS = kinds("categorical")


def distinct_marks(count: int) -> st.SearchStrategy[list[int]]:
    return st.lists(st.integers(1, 19), min_size=count, max_size=count, unique=True)


def mean_at(family: Family, mark: int | Fraction) -> Value:
    """On the line, the mean `mark` twentieths of the way along bounded means, and otherwise mark/4."""
    lower, upper = ends_of_means(family)
    return as_point(family, lower + (upper - lower) * mark / 20 if upper < inf else rational(mark) / 4)


def _kappa(family: Family, y: Value) -> Value:
    def V(t: Value) -> Value:
        return as_number(family.variance(as_point(family, t)))

    lower, upper = ends_of_means(family)
    h = upper - lower if isinstance(family, FiniteSupport) else 1
    return (h**2 + derivative(V, as_number(y)) ** 2) / V(as_number(y))


def laplace_error(family: Family, x: Value, n: int | Fraction) -> Value:
    """A bound on |ln J_n(x) + (d/2)·ln(n/2π)|: κ(x)/(12n), or for k cells (Σ 1/xᵢ + 3k² + 12)/(24n).

    Where J_n is a gamma or beta integral it follows from Stirling's bounds. On the line, the first term of
    the error is (V″/8 − V′²/(24V))/n in any family, which lies within it.
    """
    if isinstance(family, Categorical):
        return (total(1 / Vector(x)) + 3 * family.cells**2 + 12) / (24 * n)
    return _kappa(family, x) / (12 * n)


@check(
    "minimax-regret-expansion",
    names=[
        "The asymptotic minimax regret",
        "Rissanen's formula",
        "stochastic complexity",
        "asymptotics of the Shtarkov sum",
    ],
    plot=regret_and_expansion,
    source=EXPANSION,
    uses=["nml-minimax", "jeffreys-compact-finite"],
    asymptotic="With L = J_K·√(n/2π), exp(C_n) = 1 + L·(1 + θ·κ/(4n)), where |θ| ≤ 1 and κ is the greatest "
    "(1 + V′²)/V on K. On the whole simplex of k ≤ 5 cells, the remainder is within max(k, 2k − 4)/(16n) of "
    "√2·k·Γ(k/2)/(3·Γ((k−1)/2)·√n).",
    costly=True,
    # The Shtarkov sum of a random finite support takes no K, and the multivariate Gaussian has none.
    family=NAMED_ON_THE_LINE | _CELLS,
    marks=distinct_marks(2),
    n=sizes(10, 200),
    variants=_SLIPS,
)
def minimax_regret_expansion(
    family: Family, marks: list[int], n: int, *, expansion: Expansion = regret_expansion
) -> Expr:
    """In d dimensions, the minimax regret of n observations over a compact set K of means is
    C_n = (d/2)·ln(n/2π) + ln J_K + o(1), if the Jeffreys integral J_K over K is positive.

    The test bounds the remainder at each n. For an interval K and L = J_K·√(n/2π), it is
    |(exp(C_n) − 1)/L − 1| ≤ κ/(4n), where κ is the greatest (1 + V′²)/V on K. For k ≤ 5 categories, K is the
    whole simplex, and the o(1) is within max(k, 2k − 4)/(16n) of Szpankowski's (1998) correction
    √2·k·Γ(k/2)/(3·Γ((k−1)/2)·√n).
    """
    if isinstance(family, Categorical):
        k, C = family.cells, log(shtarkov_sum(family, n))
        correction = sqrt(2) * k * gamma(Fraction(k, 2)) / (3 * gamma(Fraction(k - 1, 2)) * sqrt(n))
        remainder = C - expansion(family, n, jeffreys_integral(family))
        return abs(remainder - correction) <= Fraction(max(k, 2 * k - 4), 16 * n)
    # The Shtarkov sum is 1 + ∫ n·E|x̄ − y|/(2V(y)) dy over K. That mean deviation is the normal one to
    # within a share κ(y)/(4n), and κ is convex.
    a, b = (mean_at(family, mark) for mark in sorted(marks))
    K = reals(at_least=a, at_most=b)
    L = exp(expansion(family, n, jeffreys_integral(family, over=K)))
    kappa = maximum(_kappa(family, a), _kappa(family, b))
    return abs((shtarkov_sum(family, n, over=K) - 1) / L - 1) <= kappa / (4 * n)


def _arc(a: Fraction, b: Fraction) -> Expr:
    """The Jeffreys integral over the Bernoulli means from a to b."""
    return 2 * (asin(sqrt(b)) - asin(sqrt(a)))


def _most_shtarkov(a: Fraction, b: Fraction, n: Expr | int, share: Fraction = Fraction(1, 2)) -> Expr:
    # The sum is 1 + ∫ n·E|x̄ − y|/(2V(y)) dy over K, and E|x̄ − y| ≤ √(V(y)/n).
    return 1 + share * _arc(a, b) * sqrt(n)


def _least_ratio_on_zeros(a: Fraction, b: Fraction, n: Expr | int) -> Expr:
    # Jeffreys' density is greatest at an end of K, and (1 − y)ⁿ has the integral (1 − a)ⁿ⁺¹/(n + 1) above a.
    return (n + 1) * _arc(a, b) * sqrt(min(a * (1 - a), b * (1 - b))) / (1 - a)


@check(
    "regret-bounds-on-an-interval",
    names="Closed bounds on the minimax regret and on Jeffreys' regret, for Bernoulli means in an interval",
    source=EXPANSION,
    covers=(),
    reconstructed=True,
    uses=["nml-minimax"],
    costly=True,
    family=Bernoulli(),
    marks=distinct_marks(2),
    n=sizes(1, 300),
    variants={"a third for a half": {"share": Fraction(1, 3)}, "twice the ratio": {"scale": 2}},
)
def regret_bounds_on_an_interval(
    family: Family, marks: list[int], n: int, *, share: Fraction = Fraction(1, 2), scale: int = 1
) -> Expr:
    """Let K = [a, b] be a set of Bernoulli means, J_K its Jeffreys integral, and V the least variance on it.
    For every n, the minimax regret C_n over K has exp(C_n) ≤ 1 + J_K·√n/2. On n zeros, the mixture with
    Jeffreys' prior on K has a regret REG with exp(REG) ≥ (n + 1)·J_K·√V/(1 − a).

    These bounds are not in the text. Their limits refute two of its statements.
    """
    a, b = (Fraction(mark, 20) for mark in sorted(marks))
    K = reals(at_least=a, at_most=b)
    REG = mixture_regret(jeffreys_prior(family, K), 0, n, over=K)
    is_below = shtarkov_sum(family, n, over=K) <= _most_shtarkov(a, b, n, share)
    return is_below & (exp(REG) >= scale * _least_ratio_on_zeros(a, b, n))


@check(
    "minimax-regret-expansion-as-printed",
    names="The asymptotic minimax regret with J over all means, as printed",
    source=EXPANSION,
    uses=["regret-bounds-on-an-interval"],
    erratum=Erratum(
        "E6",
        "missing hypothesis",
        "Take the Jeffreys integral over K, and require that it is not 0.",
        fault="Equation (2) gives the minimax regret over any non-empty compact set K of means, but takes J "
        "from equation (3), which integrates over the whole family. For Bernoulli means in [1/4, 3/4] "
        "the constant is ln(π/3) and not ln π, and for a single mean the regret is 0.",
    ),
    family=Bernoulli(),
    a=Fraction(1, 4),
    b=Fraction(3, 4),
    n=300,
)
def minimax_regret_expansion_as_printed(family: Family, a: Fraction, b: Fraction, n: int) -> Expr:
    """In d dimensions, the minimax regret of n observations over any non-empty compact set K of means is
    (d/2)·ln(n/2π) + ln J + o(1), with J taken over all means.

    It is tested for Bernoulli means in K = [1/4, 3/4]. There the minimax regret is at most ln(1 + J_K·√n/2)
    for every n, which is confirmed at n = 300. So the limit of that bound, less (1/2)·ln(n/2π), would have to
    be at least ln J.

    In the counterexample, K is [a, b], and n is only where the bound is confirmed. The number on the left is
    that limit as n → ∞, and the number on the right is ln J = ln π.
    """
    is_bound = shtarkov_sum(family, n, over=reals(at_least=a, at_most=b)) <= _most_shtarkov(a, b, n)
    most = limit(lambda n: log(_most_shtarkov(a, b, n)) - regret_expansion(family, n, 1), inf)
    return implies(is_bound, most >= log(jeffreys_integral(family)))


@check(
    "jeffreys-regret",
    names=[
        "Jeffreys' mixture attains the minimax regret in the interior",
        "asymptotic minimaxity of Jeffreys' prior",
    ],
    source=ATTAINED,
    uses=["minimax-regret-expansion", "posterior-sufficiency"],
    asymptotic="The regret exceeds (1/2)·ln(n/2π) + ln J_K by an r with r ≥ −ε and "
    "exp(−r) ≥ exp(−ε) − √2·exp(2ε − n·δ/2). Here ε = (h² + V′²)/(12n·V) at x̄, and δ is the least "
    "divergence from x̄ to an end of K. For k cells, |r| ≤ (Σ 1/x̄ᵢ + 3k² + 12)/(24n).",
    costly=True,
    family=ON_THE_LINE | _CELLS,
    marks=distinct_marks(5),
    n=st.sampled_from([10**5, 10**4, 10**3, 10**2]),
    variants=_SLIPS,
)
def jeffreys_regret(
    family: Family, marks: list[int], n: int, *, expansion: Expansion = regret_expansion
) -> Expr:
    """In d dimensions, the mixture with Jeffreys' prior on a compact set K of means has the regret
    (d/2)·ln(n/2π) + ln J_K + o(1) on n observations, which is the minimax regret up to o(1). Here J_K is the
    Jeffreys integral over K. This holds uniformly for averages x̄ in a compact part of the interior of K.

    The test bounds the remainder r at each n: exp(−ε) − √2·exp(2ε − n·δ/2) ≤ exp(−r) ≤ exp(ε). Here δ is the
    least divergence from x̄ to an end of K, and ε = (h² + V′²)/(12n·V) at x̄, where h is 1, or the width of a
    random finite support. For k categories, K is the whole simplex, and |r| ≤ (Σ 1/x̄ᵢ + 3k² + 12)/(24n).
    """
    if isinstance(family, Categorical):
        x = Vector(marks[: family.cells]) / sum(marks[: family.cells])
        r = mixture_regret(jeffreys_prior(family), x, n) - expansion(family, n, jeffreys_integral(family))
        return abs(r) <= laplace_error(family, x, n)
    a, average, b = (mean_at(family, mark) for mark in sorted(marks[:3]))
    K, D = reals(at_least=as_number(a), at_most=as_number(b)), family.divergence
    # The average lies in K, so the best member in K is the best of all.
    REG = mixture_regret(jeffreys_prior(family, over=K), average, n)
    r = REG - expansion(family, n, jeffreys_integral(family, over=K))
    e, delta = laplace_error(family, average, n), minimum(D(average, a), D(average, b))
    # The part of J_n(x̄) outside K is at most exp(−n·δ/2)·J_(n/2)(x̄).
    return (exp(-e) - sqrt(2) * exp(2 * e - n * delta / 2) <= exp(-r)) & (-r <= e)


@check(
    "jeffreys-regret-as-printed",
    names="Jeffreys' mixture attains the minimax regret on every sequence, as printed",
    source=ATTAINED,
    uses=["minimax-regret-expansion-as-printed", "regret-bounds-on-an-interval"],
    erratum=Erratum(
        "E7",
        "missing hypothesis",
        "Keep the average of the data in a compact part of the interior of K.",
        fault="The text says that the mixture with Jeffreys' prior attains the minimax regret (2) over a "
        "compact set K of means, with no condition on the data. For Bernoulli means in [1/4, 3/4] and "
        "n zeros, its regret grows like ln n, which is twice the minimax rate.",
    ),
    family=Bernoulli(),
    a=Fraction(1, 4),
    b=Fraction(3, 4),
    average=0,
    n=300,
)
def jeffreys_regret_as_printed(family: Family, a: Fraction, b: Fraction, average: int, n: int) -> Expr:
    """On every sequence of n observations, the mixture with Jeffreys' prior on a compact set K of means has
    at most the minimax regret over K, up to o(1).

    It is tested for Bernoulli means in K = [1/4, 3/4] on n zeros. For every n, the minimax regret is at most
    ln(1 + J_K·√n/2), and the mixture's regret is at least ln((n + 1)·J_K/√3), which is confirmed at n = 300.
    So the quotient of the two arguments would need a limit of at least 1.

    In the counterexample, K is [a, b], and n is only where the two bounds are confirmed. The number on the
    left is the limit of the quotient as n → ∞.
    """
    K = reals(at_least=a, at_most=b)
    REG = mixture_regret(jeffreys_prior(family, K), average, n, over=K)
    is_below = shtarkov_sum(family, n, over=K) <= _most_shtarkov(a, b, n)
    quotient = limit(lambda n: _most_shtarkov(a, b, n) / _least_ratio_on_zeros(a, b, n), inf)
    return implies(is_below & (exp(REG) >= _least_ratio_on_zeros(a, b, n)), quotient >= 1)


def _regret_after(prior: Prior, start: list[Any], rest: list[Any]) -> Value:
    """REG = ln Pˣ̄(xⁿ) − ln Q(rest | start), where xⁿ is `start` and then `rest`, and Q mixes `prior`."""
    family, xs = prior.family, start + rest
    if isinstance(family, Categorical | FiniteSupport):
        # No likelihood can be integrated over means that are vectors.
        return mixture_regret(prior, mean(xs), len(xs), given=start)
    x = mean(xs)
    # The base measure of `rest` cancels.
    best = len(rest) * family.log_likelihood(family.canonical(x), mean(rest))
    return (
        sequence_log_likelihood(family, start, x) + best - log(Mixture(prior).likelihood(rest, given=start))
    )


@check(
    "jeffreys-conditional-regret",
    names="The conditional regret of Jeffreys' predictor is asymptotically constant",
    source=mdl("the optimality of Jeffreys' prior", "Since Jeffreys prior has regret that is asymptotically"),
    uses=["regret-ratio", "jeffreys-regret", "conditional-jeffreys", "improper-prior-predictor"],
    reconstructed=True,
    asymptotic="The remainder is at most (h² + V′²)/(12n·V) at x̄, or for k cells (Σ 1/x̄ᵢ + 3k² + 12)/(24n).",
    costly=True,
    family=ON_THE_LINE | _CELLS,
    first=st.lists(st.integers(0, 20), min_size=1, max_size=3),
    marks=distinct_marks(1),
    repeats=sizes(5, 20),
    variants=_SLIPS,
)
def jeffreys_conditional_regret(
    family: Family,
    first: list[int],
    marks: list[int],
    repeats: int,
    *,
    expansion: Expansion = regret_expansion,
) -> Expr:
    """In d dimensions, let n observations start with xᵐ, of average u. The predictor of Jeffreys' prior has
    REG = (d/2)·ln(n/2π) + ln J_m(u) + ln Pᵘ(xᵐ) + o(1), where Pᵘ is the member of mean u. The conditional
    Jeffreys integral J_m(u) must be finite, and the average x̄ of all n must stay in a compact set of means.

    The test bounds the remainder at each n by (h² + V′²)/(12n·V) at x̄, where h is 1, or the width of a random
    finite support. For k categories the bound is (Σ 1/x̄ᵢ + 3k² + 12)/(24n).
    """
    # Points that span the space keep x̄ off the boundary.
    start, rest = observed(family, first), observed(family, [*marks, *range(family.dimension + 1)]) * repeats
    m, u, n, average = len(start), mean(start), len(start + rest), mean(start + rest)
    REG = _regret_after(jeffreys_prior(family), start, rest)
    level = expansion(family, n, jeffreys_integral(family, u, m)) + sequence_log_likelihood(family, start, u)
    return abs(REG - level) <= laplace_error(family, average, n)

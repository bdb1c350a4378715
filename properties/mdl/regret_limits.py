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
    all_of,
    check,
    derivative,
    exp,
    gamma,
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

from ..plots import regret_and_expansion
from ..sources import mdl
from .jeffreys import NAMED_ON_THE_LINE, ON_THE_LINE, as_number, as_point, ends_of_means, kinds
from .regret_samples import observed

Expansion = Callable[[Family, int, Expr], Expr]

_SLIPS: dict[str, dict[str, Expansion]] = {
    "π for 2π": {"expansion": lambda family, n, J: regret_expansion(family, 2 * n, J)},
    "ln J halved": {"expansion": lambda family, n, J: regret_expansion(family, n, sqrt(J))},
    "n + 2 for n": {"expansion": lambda family, n, J: regret_expansion(family, n + 2, J)},
}
_CELLS = kinds("categorical")
_SLOWEST_RATE = "A remainder of at most 1/ln n, which is slower than any power of n."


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
    plot=regret_and_expansion,
    source=mdl("equation (2), repaired"),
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
    """The minimax regret over a compact set K of means with J_K > 0 is C_n = (d/2)·ln(n/2π) + ln J_K + o(1).

    The finite form, for an interval K and L = J_K·√(n/2π): |(exp(C_n) − 1)/L − 1| ≤ κ/(4n), where κ is the
    greatest (1 + V′²)/V on K. For k ≤ 5 cells, K is the whole simplex, and the o(1) is within
    max(k, 2k − 4)/(16n) of Szpankowski's (1998) correction √2·k·Γ(k/2)/(3·Γ((k−1)/2)·√n).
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


@check(
    "minimax-regret-expansion-as-printed",
    source=mdl("equations (2) and (3)"),
    erratum=Erratum(
        "E6", "missing hypothesis", "Take the Jeffreys integral over K, and require that it is not 0."
    ),
    asymptotic=_SLOWEST_RATE,
    family=Bernoulli(),
    a=Fraction(1, 4),
    b=Fraction(3, 4),
    n=300,
)
def minimax_regret_expansion_as_printed(family: Family, a: Fraction, b: Fraction, n: int) -> Expr:
    """C_n = (d/2)·ln(n/2π) + ln J + o(1) on any non-empty compact K = [a, b], with J taken over all means."""
    minimax = log(shtarkov_sum(family, n, over=reals(at_least=a, at_most=b)))
    return all_of([abs(minimax - regret_expansion(family, n, jeffreys_integral(family))) <= 1 / log(n)])


@check(
    "jeffreys-regret",
    source=mdl("Jeffreys' mixture attains equation (2), repaired"),
    uses=["minimax-regret-expansion", "posterior-sufficiency"],
    asymptotic="The regret exceeds (1/2)·ln(n/2π) + ln J_K by an r with r ≥ −e and "
    "exp(−r) ≥ exp(−e) − √2·exp(2e − n·δ/2). Here e = (h² + V′²)/(12n·V) at x̄, and δ is the least "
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
    """Jeffreys' mixture on K has the regret (d/2)·ln(n/2π) + ln J_K + o(1), which is C_n + o(1).

    This holds uniformly for x̄ in a compact part of the interior of K. In the finite form, the o(1) is an r
    with exp(−e) − √2·exp(2e − n·δ/2) ≤ exp(−r) ≤ exp(e). Here δ is the least divergence from x̄ to an end of
    K, and e = (h² + V′²)/(12n·V) at x̄, where h is 1, or the width of a random finite support. For k cells,
    K is the whole simplex, and |r| ≤ (Σ 1/x̄ᵢ + 3k² + 12)/(24n).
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
    source=mdl("Jeffreys' mixture attains equation (2)"),
    erratum=Erratum("E7", "missing hypothesis", "Keep the average in a compact part of the interior of K."),
    asymptotic=_SLOWEST_RATE,
    family=Bernoulli(),
    a=Fraction(1, 4),
    b=Fraction(3, 4),
    average=0,
    n=300,
)
def jeffreys_regret_as_printed(family: Family, a: Fraction, b: Fraction, average: int, n: int) -> Expr:
    """On every sequence, the regret of Jeffreys' mixture on K = [a, b] is at most C_n + o(1)."""
    over = reals(at_least=a, at_most=b)
    mixture = mixture_regret(jeffreys_prior(family, over), average, n, over=over)
    return all_of([mixture <= log(shtarkov_sum(family, n, over=over)) + 1 / log(n)])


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
    source=mdl("theorem on the asymptotic regret of Jeffreys' prior"),
    uses=["regret-ratio", "conditional-jeffreys", "improper-prior-predictor"],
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
    """After xᵐ of average u, Jeffreys' predictor has REG = (d/2)·ln(n/2π) + ln J_m(u) + ln Pᵘ(xᵐ) + o(1).

    J_m(u) is finite, and the average x̄ of xⁿ stays in a compact set of means. In the finite form, the o(1)
    is within (h² + V′²)/(12n·V) of 0 at x̄, where h is 1, or the width of a random finite support. For k
    cells it is within (Σ 1/x̄ᵢ + 3k² + 12)/(24n).
    """
    # Points that span the space keep x̄ off the boundary.
    start, rest = observed(family, first), observed(family, [*marks, *range(family.dimension + 1)]) * repeats
    m, u, n, average = len(start), mean(start), len(start + rest), mean(start + rest)
    REG = _regret_after(jeffreys_prior(family), start, rest)
    limit = expansion(family, n, jeffreys_integral(family, u, m)) + sequence_log_likelihood(family, start, u)
    return abs(REG - limit) <= laplace_error(family, average, n)

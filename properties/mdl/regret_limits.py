"""The expansion (d/2)·ln(n/2π) + ln J of the minimax regret, and of the regret of Jeffreys' mixture.

The remainders are bounded through κ(y) = (1 + V′(y)²)/V(y). The squared skewness V′²/V measures how far
one observation is from normal, and 1/V how coarse its lattice is.
"""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from functools import partial

from hypothesis import strategies as st

from verify import (
    Bernoulli,
    Binomial,
    Categorical,
    Erratum,
    Expr,
    Family,
    Kinds,
    Mixture,
    Value,
    Vector,
    all_of,
    check,
    derivative,
    exp,
    jeffreys_integral,
    jeffreys_prior,
    log,
    loggamma,
    maximum,
    mean,
    minimum,
    mixture_regret,
    reals,
    regret,
    regret_expansion,
    shtarkov_sum,
    sizes,
    sqrt,
    total,
)

from ..plots import regret_and_expansion
from ..sources import mdl
from .regret_samples import kinds, observed

Expansion = Callable[[Family, int, Expr], Expr]

_SLIPS: dict[str, Expansion] = {
    "π for 2π": lambda family, n, J: regret_expansion(family, 2 * n, J),
    "ln J halved": lambda family, n, J: regret_expansion(family, n, sqrt(J)),
    "n + 2 for n": lambda family, n, J: regret_expansion(family, n + 2, J),
}
_ON_THE_LINE = kinds("binomial", "poisson", "gaussian", "gamma")
_CELLS = Kinds({f"{cells} cells": Categorical(cells) for cells in (3, 4)})
_SLOWEST_RATE = "A remainder of at most 1/ln n, which is slower than any power of n."


def _slips(body: Callable[..., Expr]) -> dict[str, Callable[..., Expr]]:
    return {name: partial(body, expansion=slip) for name, slip in _SLIPS.items()}


def _marks(count: int) -> st.SearchStrategy[list[int]]:
    return st.lists(st.integers(1, 19), min_size=count, max_size=count, unique=True)


def _means(family: Family, marks: list[int]) -> list[Fraction]:
    scale = Fraction(family.trials, 20) if isinstance(family, Binomial) else Fraction(1, 4)
    return [mark * scale for mark in sorted(marks)]


def _kappa(family: Family, y: Value | Fraction) -> Value:
    return (1 + derivative(family.variance, y) ** 2) / family.variance(y)


def _minimax(family: Family, marks: list[int], n: int, expansion: Expansion = regret_expansion) -> Expr:
    if isinstance(family, Categorical):
        # The first correction is Szpankowski's (1998).
        k = family.cells
        first = sqrt(2) * k / 3 * exp(loggamma(Fraction(k, 2)) - loggamma(Fraction(k - 1, 2)))
        remainder = log(shtarkov_sum(family, n)) - expansion(family, n, jeffreys_integral(family))
        return all_of([abs(remainder - first / sqrt(n)) <= Fraction(k, 16 * n)])
    # The Shtarkov sum is 1 + ∫ n·E|x̄ − y|/(2V(y)) dy over K. Stirling's bounds put that mean deviation
    # within a share κ(y)/(4n) of the normal one, and κ is convex.
    a, b = _means(family, marks)
    over = reals(at_least=a, at_most=b)
    leading = exp(expansion(family, n, jeffreys_integral(family, over=over)))
    bound = maximum(_kappa(family, a), _kappa(family, b)) / (4 * n)
    return all_of([abs((shtarkov_sum(family, n, over=over) - 1) / leading - 1) <= bound])


@check(
    "minimax-regret-expansion",
    plot=regret_and_expansion,
    source=mdl("equation (2), repaired"),
    uses=["nml-minimax", "jeffreys-compact-finite"],
    asymptotic="With L = J_K·√(n/2π), exp(C_n) = 1 + L·(1 + θ·κ/(4n)), where |θ| ≤ 1 and κ is the greatest "
    "(1 + V′²)/V on K. On the whole simplex of k cells, the remainder is within k/(16n) of "
    "√2·k·Γ(k/2)/(3·Γ((k−1)/2)·√n).",
    costly=True,
    family=_ON_THE_LINE | _CELLS,
    marks=_marks(2),
    n=sizes(10, 200),
    variants=_slips(_minimax),
)
def minimax_regret_expansion(family: Family, marks: list[int], n: int) -> Expr:
    """The minimax regret over a compact set K of means with J_K > 0 is C_n = (d/2)·ln(n/2π) + ln J_K + o(1).

    K is an interval inside the means. For d = 2 and 3 it is the whole simplex, where the same holds.
    """
    return _minimax(family, marks, n)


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


def _jeffreys(family: Family, marks: list[int], n: int, expansion: Expansion = regret_expansion) -> Expr:
    a, x, b = _means(family, marks)
    over, D = reals(at_least=a, at_most=b), family.divergence
    remainder = mixture_regret(jeffreys_prior(family, over), x, n, over=over) - expansion(
        family, n, jeffreys_integral(family, over=over)
    )
    # Over all means, |ln(J_n(x)·√(n/2π))| ≤ κ(x)/(12n) by Stirling's bounds. The part outside K is at most
    # exp(−n·δ/2)·J_(n/2)(x).
    bound = _kappa(family, x) / (12 * n)
    outside = sqrt(2) * exp(2 * bound - n * minimum(D(x, a), D(x, b)) / 2)
    return all_of([remainder >= -bound, exp(-remainder) >= exp(-bound) - outside])


@check(
    "jeffreys-regret",
    source=mdl("Jeffreys' mixture attains equation (2), repaired"),
    uses=["minimax-regret-expansion", "posterior-sufficiency"],
    asymptotic="The regret exceeds (1/2)·ln(n/2π) + ln J_K by an r with r ≥ −e and "
    "exp(−r) ≥ exp(−e) − √2·exp(2e − n·δ/2). Here e = (1 + V′²)/(12n·V) at x̄, and δ is the least "
    "divergence from x̄ to an end of K.",
    costly=True,
    family=_ON_THE_LINE,
    marks=_marks(3),
    n=st.sampled_from([10**5, 10**4, 10**3, 10**2]),
    variants=_slips(_jeffreys),
)
def jeffreys_regret(family: Family, marks: list[int], n: int) -> Expr:
    """Jeffreys' mixture on K has the regret (d/2)·ln(n/2π) + ln J_K + o(1), which is C_n + o(1).

    This holds uniformly for x̄ in a compact part of the interior of K.
    """
    return _jeffreys(family, marks, n)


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


def _conditional(
    family: Family, first: list[int], marks: list[int], repeats: int, expansion: Expansion = regret_expansion
) -> Expr:
    prior, start = jeffreys_prior(family), observed(family, first)
    m, u = len(start), mean(start)
    if isinstance(family, Categorical):
        # Every cell occurs, which keeps the average inside the simplex.
        xs = start + observed(family, [*marks, *range(family.cells)]) * repeats
        n, x = len(xs), Vector(mean(xs))  # type: int, Value
        actual, best_start = mixture_regret(prior, x, n, given=start), regret(family, start, 1)  # type: Value, Value
        bound = (total(1 / x) + 3 * family.cells**2 + 12) / (24 * n)
    else:
        # These densities are against the base measure. Two distinct points keep the average inside.
        rest = observed(family, [*marks, 0, 1]) * repeats
        n, x = m + len(rest), mean(start + rest)
        b = family.canonical(x)
        actual = n * (b * x - family.log_partition(b)) - log(Mixture(prior).likelihood(rest, given=start))
        best_start = m * (b * u - family.log_partition(b) + family.divergence(u, x))
        bound = _kappa(family, x) / (12 * n)
    return all_of([abs(actual - expansion(family, n, jeffreys_integral(family, u, m)) - best_start) <= bound])


@check(
    "jeffreys-conditional-regret",
    source=mdl("theorem on the asymptotic regret of Jeffreys' prior"),
    uses=["regret-ratio", "conditional-jeffreys", "improper-prior-predictor"],
    reconstructed=True,
    asymptotic="The remainder is at most (1 + V′²)/(12n·V) at x̄, or for k cells (Σ 1/x̄ᵢ + 3k² + 12)/(24n).",
    costly=True,
    family=kinds("binomial", "poisson", "gamma") | Kinds({"3 cells": Categorical(3)}),
    first=st.lists(st.integers(0, 20), min_size=1, max_size=3),
    marks=_marks(1),
    repeats=sizes(5, 20),
    variants=_slips(_conditional),
)
def jeffreys_conditional_regret(family: Family, first: list[int], marks: list[int], repeats: int) -> Expr:
    """After xᵐ of average u, Jeffreys' predictor has REG = (d/2)·ln(n/2π) + ln J_m(u) + ln Pᵘ(xᵐ) + o(1).

    J_m(u) is finite, and the average of xⁿ stays in a compact set of means.
    """
    return _conditional(family, first, marks, repeats)

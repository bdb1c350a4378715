"""Lauritzen's theorem that an exchangeable system mixes one exponential family, and the steps to it."""

from __future__ import annotations

import math
from dataclasses import replace
from fractions import Fraction
from itertools import combinations_with_replacement, product

from flint import fmpz_mat
from hypothesis import strategies as st

from verify import (
    Atoms,
    Bernoulli,
    Categorical,
    Erratum,
    Expr,
    Kinds,
    Let,
    Mixture,
    PredictionSystem,
    Prior,
    Vector,
    all_of,
    check,
    claim,
    enclose,
    equal,
    gamma,
    implies,
    log,
    sizes,
    snml,
    sqrt,
    total,
)

from ..sources import mdl
from .system_cases import (
    LATTICE_MIXTURES,
    TILTS,
    WEIGHTS,
    LatticeMixture,
    Point,
    Urn,
    Word,
    sum_of,
    urns,
)

_THEOREM = mdl(
    "after the definition of an exponential prediction system", "According to results of S. Lauritzen"
)
_PROOF = "proof that a prediction system has a prior"
_LINEAR = mdl(_PROOF, "is a linear function of")


def _dirichlet_integral(exponents: list[Fraction]) -> Expr:
    """∫ ∏ pᵢ^(aᵢ − 1) dp over the simplex."""
    integral: Expr = math.prod(map(gamma, exponents)) / gamma(sum(exponents))
    return integral


def _dirichlet_mixture(prior: list[Fraction], counts: Point) -> Expr:
    """E ∏ pᵢ^countᵢ under the Dirichlet prior of these exponents."""
    posterior = [a + count for a, count in zip(prior, counts, strict=True)]
    return _dirichlet_integral(posterior) / _dirichlet_integral(prior)


def _dirichlet_prior(system: PredictionSystem, draws: int) -> list[Fraction] | None:
    """The exponents that fit the moments E p and E p₁² of the first two symbols, if any do."""
    first, colours = system.sum_law(1).items(), range(len(system.alphabet[0]))
    shares = [Fraction(sum(mass * x[i] for x, mass in first), draws) for i in colours]
    square = Fraction(sum(mass * x[0] * y[0] for (x, y), mass in system.law(2).items()), draws**2)
    variance = square - shares[0] ** 2
    return [share * (shares[0] - square) / variance for share in shares] if variance > 0 else None


@check(
    "lauritzen-mixture",
    names=[
        "An exchangeable prediction system is a mixture over an exponential family",
        "Lauritzen's theorem",
        "de Finetti's theorem for exponential families",
    ],
    main=True,
    source=_THEOREM,
    uses=[
        "average-limit",
        "mean-range-in-core",
        "independent-given-limit",
        "ratio-depends-on-sum",
        "log-ratio-additive",
        "log-ratio-affine",
    ],
    reconstructed=True,
    urn=Kinds({f"{k}-colours-{d}-draws": urns(colours=k, draws=d) for k, d in ((2, 1), (3, 1), (2, 3))}),
    n=sizes(3, 4),
    costly=True,
    variants={
        "without exchangeability": {"rivals": 1},
        "prior exponents off by one": {"excess": 1},
    },
)
def lauritzen_mixture(urn: Urn, n: int, *, rivals: int = 0, excess: int = 0) -> Expr | bool:
    """Let a prediction system on finitely many lattice points depend on the past only through its length and
    sum. If it is exchangeable, and gives every sequence a positive probability, it is a mixture over one
    extended exponential family.

    Only Pólya urns are tried. The first two symbols fix a Dirichlet prior on the multinomial family, whose
    mixture must then give longer sequences the urn's probability.
    """
    system = replace(urn, rivals=rivals).system
    prior = _dirichlet_prior(system, urn.draws)
    if prior is None:
        return False
    mixture = {
        counts: _dirichlet_mixture([a + excess for a in prior], counts) for counts in system.sum_law(n)
    }
    # Against the multinomial base measure. Sequences that agree in sum and density are compared once.
    densities = {(sum_of(xs), mass / math.prod(map(urn.orders, xs))) for xs, mass in system.law(n).items()}
    return all_of(equal(density, mixture[counts]) for counts, density in sorted(densities))


@check(
    "lauritzen-mixture-as-printed",
    names="Every prediction system with a sufficient sum is a mixture, as printed",
    source=_THEOREM,
    uses=["sum-markov", "mean-range-in-core-as-printed", "log-ratio-affine-as-printed"],
    reconstructed=True,
    erratum=Erratum(
        "E3",
        "missing hypothesis",
        "Assume that the system is exchangeable and gives every sequence a positive probability.",
        may_stand_in_original=True,
        fault="The text says that every prediction system for which the sum is sufficient is a mixture over "
        "an exponential family. A mixture ignores order, but sequential NML for Bernoulli data is such "
        "a system, and gives 001 the probability 8/155 and 010 the probability 1/20.",
    ),
    sequence=st.just((0, 0, 1)),
    reordered=st.just((0, 1, 0)),
)
def lauritzen_mixture_as_printed(sequence: tuple[int, ...], reordered: tuple[int, ...]) -> Expr:
    """Every prediction system that depends on the past only through its length and sum is a mixture over an
    exponential family, and so ignores the order of a sequence.

    It is tested on sequential normalised maximum likelihood for Bernoulli data, with the sequences 001 and
    010.

    In the counterexample, the numbers are the probabilities of the sequence and of its reordering.
    """
    # This refuses a law for which the sum is not sufficient.
    system = PredictionSystem.from_law([0, 1], lambda word: enclose(snml(Bernoulli(), word)), len(sequence))
    is_reordering = sorted(sequence) == sorted(reordered)
    return implies(is_reordering, equal(system.probability(sequence), system.probability(reordered)))


@check(
    "ratio-depends-on-sum",
    names="The likelihood ratio depends only on the average",
    source=mdl(_PROOF, "denote two extreme elements of the maximal family"),
    first=LATTICE_MIXTURES,
    tilts=TILTS,
    weights=WEIGHTS,
    n=Kinds({f"length-{n}": n for n in (2, 3, 4)}),
    costly=True,
    variants={"laws that differ given the sum": {"same_base": False}},
)
def ratio_depends_on_sum(
    first: LatticeMixture, tilts: Word, weights: Point, n: int, *, same_base: bool = True
) -> bool:
    """If two laws Q₁ and Q₂ of n observations agree given the average S_n, then dQ₁/dQ₂ is the ratio of their
    laws of S_n.

    It is tested on pairs of mixtures over one base measure.
    """
    second = replace(first, tilts=tilts, weights=first.weights if same_base else weights)
    Q1, Q2 = first.system.law(n), second.system.law(n)
    sums1, sums2 = first.system.sum_law(n), second.system.sum_law(n)
    return all(Q1[xs] / Q2[xs] == sums1[sum_of(xs)] / sums2[sum_of(xs)] for xs in Q1)


@claim(
    "log-ratio-additive",
    names="The log likelihood ratio of independent observations is a sum",
    source=mdl(_PROOF, "are independent under"),
    family=st.builds(Categorical, sizes(2, 3)),
    letters=st.lists(sizes(0, 2), min_size=2, max_size=5),
)
def log_ratio_additive(let: Let, family: Categorical, letters: list[int]) -> Expr:
    """If observations x₁, …, x_n are independent and identically distributed under both Q₁ and Q₂, then
    ln(dQ₁/dQ₂) = Σ f(xᵢ), where f is that log ratio for one observation.
    """
    word = [letter % family.cells for letter in letters]
    p, q = let("p", family.means), let("q", family.means)
    one, two = (Mixture(Prior(family, Atoms([law], [1]))) for law in (p, q))
    xs = [family.base.points[letter] for letter in word]
    return log(one.likelihood(xs) / two.likelihood(xs)) == total(log(p[i] / q[i]) for i in word)


def _free_functions(points: Word, n: int) -> int:
    """The dimension of the functions f on `points` for which Σ f(xᵢ) over n terms depends only on Σ xᵢ."""
    typical: dict[Point, Word] = {}
    relations = []
    for word in combinations_with_replacement(points, n):
        other = typical.setdefault(sum_of(word), word)
        relations.append([word.count(point) - other.count(point) for point in points])
    return len(points) - int(fmpz_mat(relations).rank())


def _subsets(side: int, dimension: int) -> st.SearchStrategy[list[Point]]:
    grid = list(product(range(side + 1), repeat=dimension))
    return st.lists(st.sampled_from(grid), min_size=dimension + 2, max_size=5, unique=True).map(sorted)


# By Cramer's rule, the relations within a cube are spanned by those of at most d!·sideᵈ terms, here 8.
_TERMS = 8


@check(
    "log-ratio-affine",
    names=["On a lattice, the log likelihood ratio is affine", "Cauchy's functional equation"],
    source=_LINEAR,
    uses=["ratio-depends-on-sum", "log-ratio-additive"],
    points=Kinds({"line": _subsets(8, 1), "plane": _subsets(2, 2), "space": _subsets(1, 3)}),
    costly=True,
    variants={"two terms suffice": {"n": 2}, "f is linear": {"constant": 0}},
)
def log_ratio_affine(points: list[Point], *, n: int = _TERMS, constant: int = 1) -> bool:
    """Let f be a function on finitely many lattice points. If Σ f(xᵢ) over any points x₁, …, x_n depends only
    on n and Σ xᵢ, then f is affine.
    """
    affine_functions = int(fmpz_mat([[constant, *point] for point in points]).rank())
    # Every affine function is such an f, so equal dimensions leave no other.
    return _free_functions(tuple(points), n) == affine_functions


@check(
    "log-ratio-affine-as-printed",
    names="On any support, the log likelihood ratio is affine, as printed",
    source=_LINEAR,
    uses=["ratio-depends-on-sum", "log-ratio-additive"],
    erratum=Erratum(
        "E4",
        "missing hypothesis",
        "Assume that the support lies in a lattice, or that there is a density on an interval.",
        may_stand_in_original=True,
        fault="The text infers that the log ratio of two laws is linear, because its sum over a sample "
        "depends only on the sample's average. On the support {0, 1, √2}, the size and the average of "
        "a sample fix how often each point occurs, so every function has that property.",
    ),
    radicand=st.just(2),
    first=st.just((Fraction(1, 4), Fraction(1, 2), Fraction(1, 4))),
    second=st.just((Fraction(1, 3),) * 3),
)
def log_ratio_affine_as_printed(
    radicand: int, first: tuple[Fraction, ...], second: tuple[Fraction, ...]
) -> Expr:
    """Let f be the log ratio of two laws on any support. If Σ f(xᵢ) over any points x₁, …, x_n depends only
    on n and Σ xᵢ, then f is affine.

    It is tested on the support {0, 1, √2}, for the laws (1/4, 1/2, 1/4) and (1/3, 1/3, 1/3).

    In the counterexample, “radicand” is the 2 of √2, and “first” and “second” are the two laws. The number on
    the left is f(1), and that on the right is the value at 1 of the line through f(0) and f(√2).
    """
    f = log(Vector(first) / Vector(second))
    # If √r is irrational, then n and the sum fix how often each point occurs, and with that Σ f(xᵢ).
    is_irrational = math.isqrt(radicand) ** 2 != radicand
    return implies(is_irrational, f[1] == f[0] + (f[2] - f[0]) / sqrt(radicand))

"""When the Jeffreys integrals of the built-in families are finite."""

from __future__ import annotations

from collections.abc import Iterable
from fractions import Fraction
from itertools import combinations
from typing import cast

from hypothesis import strategies as st

from verify import (
    Atoms,
    Counting,
    Expr,
    Family,
    Let,
    MultivariateGaussian,
    Value,
    Vector,
    all_of,
    check,
    claim,
    equal,
    exp,
    iff,
    inf,
    jeffreys_integral,
    jeffreys_prior,
    product,
    reals,
    total,
)

from ..sources import mdl
from .jeffreys import ON_THE_LINE, as_number, as_point, ends_of_means, kinds

_COMPACT = "the remark on compact sets after equation (3)"
_MOSTLY_INFINITE = mdl(_COMPACT, "in most cases the Jeffreys integral is infinite")
_ODDS = st.builds(lambda digit, power: digit * Fraction(10) ** power, st.integers(1, 9), st.integers(-6, 6))


def _mean_at(family: Family, odds: Fraction) -> Expr | Fraction:
    """It rises through all the means as `odds` goes from 0 to infinity."""
    lower, upper = ends_of_means(family)
    if upper < inf:
        return lower + (upper - lower) * (odds / (1 + odds))
    return lower + odds if lower > -inf else odds - 1 / odds


@check(
    "jeffreys-compact-finite",
    names=["The Jeffreys integral over a compact set is finite", "ineccsi set"],
    source=mdl(_COMPACT, "If the parameter space is restricted to"),
    family=ON_THE_LINE,
    odds=_ODDS,
    further=_ODDS,
    costly=True,
    variants={"K reaches the left end of the means": {"is_compact": False}},
)
def jeffreys_compact_finite(
    family: Family, odds: Fraction, further: Fraction, *, is_compact: bool = True
) -> Expr:
    """The Jeffreys integral over a compact interval K inside the means is finite."""
    a, b = _mean_at(family, odds), _mean_at(family, odds + further)
    K = reals(at_least=a, at_most=b) if is_compact else reals(above=ends_of_means(family)[0], at_most=b)
    return jeffreys_prior(family, over=K).measure.is_integrable(lambda y: 1)


@check(
    "jeffreys-often-infinite",
    names=["The Jeffreys integral is infinite in most families", "Jeffreys' prior is often improper"],
    source=_MOSTLY_INFINITE,
    family=ON_THE_LINE | kinds("categorical", "multivariate-gaussian"),
    costly=True,
    variants={"discrete in place of finite": {"finite": (Atoms, Counting)}},
)
def jeffreys_often_infinite(family: Family, *, finite: tuple[type, ...] = (Atoms,)) -> Expr:
    """Among the standard families that are tried, the Jeffreys integral J is finite exactly when the support
    is finite.

    In several dimensions these are the categorical and Gaussian families. Other finite supports have a claim
    of their own.
    """
    has_finite_support = not isinstance(family, MultivariateGaussian) and isinstance(family.base, finite)
    return iff(jeffreys_integral(family) < inf, has_finite_support)


def _determinant(rows: list[tuple[int, ...]]) -> int:
    minors = ([row[:column] + row[column + 1 :] for row in rows[1:]] for column in range(len(rows)))
    return sum((-1) ** j * rows[0][j] * _determinant(minor) for j, minor in enumerate(minors)) if rows else 1


def _volume(corners: Iterable[Value], d: int) -> int:
    """d! times the volume of the simplex of these d + 1 lattice points, in their first d coordinates."""
    points = (list(corner) if isinstance(corner, Vector) else [corner] for corner in corners)
    return abs(_determinant([(1, *(int(float(as_number(t))) for t in point[:d])) for point in points]))


@claim(
    "jeffreys-polytope",
    names=["A finite support has a finite Jeffreys integral", "Cauchy–Binet formula for the covariance"],
    source=_MOSTLY_INFINITE,
    family=kinds("bernoulli", "binomial", "categorical", "random-1d", "random-2d", "random-3d"),
)
def jeffreys_polytope(let: Let, family: Family) -> Expr:
    """On a finite support in d dimensions, det V(y) = Σ Δ²·∏ pⱼ at each mean y. The sum is over the sets of
    d + 1 points, Δ/d! is the volume of their simplex, and the pⱼ are their probabilities under the member of
    mean y.

    Each term is at most det V of the family on its set alone, which is a categorical one up to an affine map.
    So J is at most the number of sets times the Jeffreys integral of d + 1 categories, and is finite.
    """
    y, d = let("y", family.means), family.dimension
    support = cast(Atoms, family.base)
    det_V = jeffreys_prior(family).measure.density(y) ** -2

    def p(point: Value) -> Expr:
        return support.density(point) * exp(family.log_likelihood(family.canonical(y), point))

    sets = combinations(support.points, d + 1)
    return equal(det_V, total(_volume(points, d) ** 2 * product(map(p, points)) for points in sets))


@check(
    "jeffreys-one-sample",
    names="One observation makes the conditional Jeffreys integral finite",
    source=mdl("when the Jeffreys integral is finite", "Most exponential families used in applications"),
    family=ON_THE_LINE,
    odds=_ODDS,
    costly=True,
    variants={"no observation": {"m": 0}},
)
def jeffreys_one_sample(family: Family, odds: Fraction, *, m: int = 1) -> Expr:
    """In each one-dimensional family that is tried, the conditional Jeffreys integral J₁(x) is finite after
    any one observation x in the convex core, ends included.
    """
    ends = [as_point(family, end) for end in ends_of_means(family) if abs(end) < inf]
    averages = [as_point(family, _mean_at(family, odds)), *filter(family.core.contains, ends)]
    prior = jeffreys_prior(family)
    return all_of(prior.is_proper(x, m) for x in averages)

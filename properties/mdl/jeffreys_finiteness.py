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

_ODDS = st.builds(lambda digit, power: digit * Fraction(10) ** power, st.integers(1, 9), st.integers(-6, 6))


def _mean_at(family: Family, odds: Fraction) -> Expr | Fraction:
    """It rises through all the means as `odds` goes from 0 to infinity."""
    lower, upper = ends_of_means(family)
    if upper < inf:
        return lower + (upper - lower) * (odds / (1 + odds))
    return lower + odds if lower > -inf else odds - 1 / odds


@check(
    "jeffreys-compact-finite",
    source=mdl("the remark on compact sets after equation (3)"),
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
    source=mdl("the remark on compact sets after equation (3)"),
    family=ON_THE_LINE | kinds("categorical", "multivariate-gaussian"),
    costly=True,
    variants={"discrete in place of finite": {"finite": (Atoms, Counting)}},
)
def jeffreys_often_infinite(family: Family, *, finite: tuple[type, ...] = (Atoms,)) -> Expr:
    """Among the built-in families, the Jeffreys integral is finite exactly when the support is finite.

    Other finite supports in several dimensions are left to jeffreys-polytope.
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
    source=mdl("the remark on compact sets after equation (3), for finite supports"),
    family=kinds("bernoulli", "binomial", "categorical", "random-1d", "random-2d", "random-3d"),
)
def jeffreys_polytope(let: Let, family: Family) -> Expr:
    """On a finite support in d dimensions, det V = Σ Δ²·Π pⱼ over the sets of d + 1 points, of volume Δ/d!.

    Each term is at most det V of the family on its set alone, which is a categorical one up to an affine map.
    So J is at most the number of sets times the Jeffreys integral of d + 1 cells, and is finite.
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
    source=mdl("the discussion of when the conditional Jeffreys integral is finite"),
    family=ON_THE_LINE,
    odds=_ODDS,
    costly=True,
    variants={"no observation": {"m": 0}},
)
def jeffreys_one_sample(family: Family, odds: Fraction, *, m: int = 1) -> Expr:
    """In each built-in family on the line, J₁(x) is finite for every x in the convex core, ends included."""
    ends = [as_point(family, end) for end in ends_of_means(family) if abs(end) < inf]
    averages = [as_point(family, _mean_at(family, odds)), *filter(family.core.contains, ends)]
    prior = jeffreys_prior(family)
    return all_of(prior.is_proper(x, m) for x in averages)

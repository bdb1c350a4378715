"""When the Jeffreys integrals of the built-in families are finite."""

from __future__ import annotations

from fractions import Fraction
from functools import partial
from itertools import combinations
from math import prod
from typing import Any

from hypothesis import strategies as st

from verify import (
    Atoms,
    Counting,
    Expr,
    Family,
    FiniteSupport,
    MultivariateGaussian,
    Value,
    Vector,
    all_of,
    check,
    equal,
    iff,
    inf,
    jeffreys_integral,
    jeffreys_prior,
    reals,
)
from verify.strategies import shapes

from ..sources import mdl
from .jeffreys import ON_THE_LINE, kinds

_ONE_DIMENSIONAL = (*ON_THE_LINE, "bernoulli", "exponential", "geometric", "random-1d")
_ODDS = st.builds(lambda digit, power: digit * Fraction(10) ** power, st.integers(1, 9), st.integers(-6, 6))


def _ends(family: Family) -> tuple[Expr, Expr] | tuple[int, int]:
    if isinstance(family, FiniteSupport):
        return min(family.points)[0], max(family.points)[0]
    [means] = family.means.coordinates
    return means.lower, means.upper


def _mean_at(family: Family, odds: Fraction) -> Expr | Fraction:
    """It rises through all the means as `odds` goes from 0 to infinity."""
    lower, upper = _ends(family)
    if upper < inf:
        return lower + (upper - lower) * (odds / (1 + odds))
    return lower + odds if lower > -inf else odds - 1 / odds


def _as_point(family: Family, number: Any) -> Value:
    return Vector([number]) if isinstance(family, FiniteSupport) else number


def _compact(family: Family, odds: Fraction, further: Fraction, *, reach_the_end: bool = False) -> Expr:
    y0, y1 = _mean_at(family, odds), _mean_at(family, odds + further)
    over = reals(above=_ends(family)[0], at_most=y1) if reach_the_end else reals(at_least=y0, at_most=y1)
    return jeffreys_prior(family, over).measure.is_integrable(lambda y: 1)


@check(
    "jeffreys-compact-finite",
    source=mdl("the remark on compact sets after equation (3)"),
    family=kinds(*ON_THE_LINE, "random-1d"),
    odds=_ODDS,
    further=_ODDS,
    costly=True,
    variants={"K reaches the left end of the means": partial(_compact, reach_the_end=True)},
)
def jeffreys_compact_finite(family: Family, odds: Fraction, further: Fraction) -> Expr:
    """The Jeffreys integral over a compact interval K inside the means is finite."""
    return _compact(family, odds, further)


def _finite_exactly_if(family: Family, bases: tuple[type, ...] = (Atoms,)) -> Expr:
    has_such_a_base = not isinstance(family, MultivariateGaussian) and isinstance(family.base, bases)
    return iff(jeffreys_integral(family) < inf, has_such_a_base)


@check(
    "jeffreys-often-infinite",
    source=mdl("the remark on compact sets after equation (3)"),
    family=kinds(*_ONE_DIMENSIONAL, "categorical", "multivariate-gaussian"),
    costly=True,
    variants={"discrete in place of finite": partial(_finite_exactly_if, bases=(Atoms, Counting))},
)
def jeffreys_often_infinite(family: Family) -> Expr:
    """Among the built-in families, the Jeffreys integral is finite exactly when the support is finite.

    Other finite supports in several dimensions are left to jeffreys-polytope.
    """
    return _finite_exactly_if(family)


def _determinant(rows: list[tuple[int, ...]]) -> int:
    minors = ([row[:column] + row[column + 1 :] for row in rows[1:]] for column in range(len(rows)))
    return sum((-1) ** j * rows[0][j] * _determinant(minor) for j, minor in enumerate(minors)) if rows else 1


def _cauchy_binet(family: FiniteSupport, tilts: list[Fraction], power: int = 2) -> Expr:
    weights = [
        weight * prod(tilt**entry for tilt, entry in zip(tilts, point, strict=False))
        for point, weight in zip(family.points, family.weights, strict=True)
    ]
    law = {point: weight / sum(weights) for point, weight in zip(family.points, weights, strict=True)}
    y = [sum(p * point[axis] for point, p in law.items()) for axis in range(family.dimension)]
    terms = (
        abs(_determinant([(1, *point) for point in chosen])) ** power * prod(law[point] for point in chosen)
        for chosen in combinations(law, family.dimension + 1)
    )
    return equal(jeffreys_prior(family).measure.density(y) ** -2, sum(terms))


@check(
    "jeffreys-polytope",
    source=mdl("the remark on compact sets after equation (3), for finite supports"),
    family=kinds("random-2d", "random-3d"),
    tilts=st.lists(shapes(), min_size=3, max_size=3),
    costly=True,
    variants={"the volumes not squared": partial(_cauchy_binet, power=1)},
)
def jeffreys_polytope(family: FiniteSupport, tilts: list[Fraction]) -> Expr:
    """On a finite support in d dimensions, det V = Σ Δ²·Π pⱼ over the sets of d + 1 points, of volume Δ/d!.

    Each term is at most det V of the family on its set alone, which is a categorical one up to an affine map.
    So J is at most the number of sets times the Jeffreys integral of d + 1 cells, and is finite.
    """
    return _cauchy_binet(family, tilts)


def _one_sample(family: Family, odds: Fraction, m: int = 1) -> Expr:
    prior = jeffreys_prior(family)
    ends = [_as_point(family, end) for end in _ends(family) if -inf < end and end < inf]
    averages = [_as_point(family, _mean_at(family, odds)), *filter(family.core.contains, ends)]
    return all_of(prior.is_proper(x, m) for x in averages)


@check(
    "jeffreys-one-sample",
    source=mdl("the discussion of when the conditional Jeffreys integral is finite"),
    family=kinds(*_ONE_DIMENSIONAL),
    odds=_ODDS,
    costly=True,
    variants={"no observation": partial(_one_sample, m=0)},
)
def jeffreys_one_sample(family: Family, odds: Fraction) -> Expr:
    """In each built-in family on the line, J₁(x) is finite for every x in the convex core, ends included."""
    return _one_sample(family, odds)

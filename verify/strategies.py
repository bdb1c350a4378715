"""Hypothesis strategies and kinds for the parameters of claims. All of them draw exact data."""

from __future__ import annotations

from fractions import Fraction

from hypothesis import strategies as st

from verify.kernel.statement import Kinds
from verify.probability.families import (
    Bernoulli,
    Binomial,
    Categorical,
    Exponential,
    FiniteSupport,
    Gamma,
    Gaussian,
    Geometric,
    InverseGaussian,
    MultivariateGaussian,
    NegativeBinomial,
    Poisson,
    Tweedie,
)
from verify.theory.prior_spaces import FinitePriors


def sizes(least: int, most: int) -> st.SearchStrategy[int]:
    """The integers from `least` to `most`, both included."""
    return st.integers(least, most)


def shapes() -> st.SearchStrategy[Fraction]:
    """Positive rationals from 1/8 to 20."""
    return st.builds(Fraction, st.integers(1, 20), st.integers(1, 8))


@st.composite
def covariances(draw: st.DrawFn, *, dimension: int) -> tuple[tuple[Fraction, ...], ...]:
    """Positive-definite matrices, as L·Lᵀ."""
    entries = st.builds(Fraction, st.integers(-6, 6), st.integers(1, 4))
    factor = [[*(draw(entries) for _ in range(row)), draw(shapes())] for row in range(dimension)]
    return tuple(
        tuple(sum((a * b for a, b in zip(u, v, strict=False)), Fraction()) for v in factor) for u in factor
    )


@st.composite
def finite_supports(draw: st.DrawFn, *, dimension: int) -> FiniteSupport:
    """Families whose base measure has random weights on a few random lattice points."""
    coordinates = st.integers(-3, 3)
    # The corners of a staircase span the space, whatever else is drawn.
    corner = draw(st.tuples(*[coordinates] * dimension))
    points = [corner]
    for axis in range(dimension):
        step = draw(st.sampled_from([1, -1, 2, -2, 3]))
        points.append((*(draw(coordinates) for _ in range(axis)), corner[axis] + step, *corner[axis + 1 :]))
    points += draw(st.lists(st.tuples(*[coordinates] * dimension), min_size=1, max_size=3))
    distinct = tuple(dict.fromkeys(points))
    return FiniteSupport(distinct, tuple(Fraction(draw(st.integers(1, 12))) for _ in distinct))


def families() -> Kinds:
    """Every built-in family with random shapes, and random families in one to three dimensions."""
    matrices = st.integers(2, 3).flatmap(lambda dimension: covariances(dimension=dimension))
    return Kinds(
        {
            Gaussian.name: st.builds(Gaussian, shapes()),
            Bernoulli.name: Bernoulli(),
            Binomial.name: st.builds(Binomial, st.integers(2, 20)),
            Poisson.name: Poisson(),
            Exponential.name: Exponential(),
            Gamma.name: st.builds(Gamma, shapes()),
            Geometric.name: Geometric(),
            NegativeBinomial.name: st.builds(NegativeBinomial, shapes()),
            InverseGaussian.name: st.builds(InverseGaussian, shapes()),
            Tweedie.name: Tweedie(),
            Categorical.name: st.builds(Categorical, st.integers(2, 5)),
            MultivariateGaussian.name: st.builds(MultivariateGaussian, matrices),
            **{f"random-{dimension}d": finite_supports(dimension=dimension) for dimension in (1, 2, 3)},
        }
    )


def families_with_boundary() -> Kinds:
    """Those of the `families` whose convex core holds more than their means."""
    without = (Gaussian, Exponential, Gamma, InverseGaussian, MultivariateGaussian)
    names = {family.name for family in without}
    return Kinds({name: option for name, option in families().options.items() if name not in names})


def finite_priors(*, atoms: int = 2, most_observations: int = 8) -> Kinds:
    """Each of the `families` with priors on this many random means, and a random sample size."""
    return Kinds(
        {
            name: st.builds(
                FinitePriors,
                family if isinstance(family, st.SearchStrategy) else st.just(family),
                st.just(atoms),
                sizes(1, most_observations),
            )
            for name, family in families().options.items()
        }
    )

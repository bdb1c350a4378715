"""Random improper priors, with points aimed at the edge of their set F_m."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import partial
from typing import TypeAlias, TypeVar

from hypothesis import strategies as st

from verify import Kinds, Model

from .improper_priors import (
    BernoulliPoles,
    ExponentialPole,
    GaussianGrowth,
    ImproperPrior,
    Point,
    PoissonPole,
    RadialGrowth,
    TrianglePoles,
)

Priors: TypeAlias = Mapping[str, st.SearchStrategy[ImproperPrior]]
_Item = TypeVar("_Item")

# Each number is one draw from a list, which costs a fraction of building it from several.
_SHAPES = st.sampled_from(list(dict.fromkeys(Fraction(p, q) for q in range(1, 9) for p in range(1, 21))))
_POLES = [Fraction(k, 2) for k in (4, 3, 5, 6, 7, 8, 2)]
_ORDERS = st.sampled_from([*_POLES, Fraction(1, 2)])
_RATES = st.sampled_from([Fraction(k, 2) for k in range(7)])
_CURVATURES = st.integers(1, 12)
_DAMPINGS = st.sampled_from(
    [Fraction(3, 2) + Fraction(k) for k in ("1/2", 0, "1e-9", "-1e-9", "-1/2", "5/2")]
)
# Its remainder chooses from a list that depends on earlier draws. Every length up to 16 divides the count.
INDICES = st.sampled_from(range(720_720))

ON_THE_LINE: Priors = {
    "exponential-open-edge": _SHAPES.map(partial(ExponentialPole, damped=False)),
    "exponential-closed-edge": _SHAPES.map(partial(ExponentialPole, damped=True)),
    "gaussian-open-interval": st.builds(partial(GaussianGrowth, damped=False), _CURVATURES, _SHAPES),
    "gaussian-closed-interval": st.builds(partial(GaussianGrowth, damped=True), _CURVATURES, _SHAPES),
    "gaussian-single-point": st.integers(1, 60).map(partial(GaussianGrowth, b=Fraction(0), damped=True)),
    "poisson-pole": st.builds(PoissonPole, _ORDERS, _RATES),
    "bernoulli-poles": st.builds(BernoulliPoles, _ORDERS, _ORDERS),
}
PRIORS: Priors = {
    **ON_THE_LINE,
    "plane-open-disc": st.builds(partial(RadialGrowth, p=Fraction(0)), _CURVATURES, _SHAPES),
    "plane-damped-disc": st.builds(RadialGrowth, _CURVATURES, _SHAPES, _DAMPINGS),
    "triangle-poles": st.tuples(*[st.sampled_from(_POLES)] * 3).map(TrianglePoles),
}


def named(*prefixes: str) -> Priors:
    return {name: priors for name, priors in PRIORS.items() if name.startswith(prefixes)}


def chosen(options: Sequence[_Item], index: int) -> _Item:
    return options[index % len(options)]


def scaled(x: Point, factor: Fraction) -> Point:
    return tuple(factor * entry for entry in x) if isinstance(x, tuple) else factor * x


def mixed(x0: Point, x1: Point, s: Fraction) -> Point:
    """(1−s)·x₀ + s·x₁, as exact data."""
    if isinstance(x0, tuple):
        return tuple(mixed(a, b, s) for a, b in zip(x0, x1, strict=True))
    return x0 + s * (x1 - x0)


class Aimed(Model):
    """A prior, a sample size m, and a point of the core."""

    improper: ImproperPrior
    m: int
    points: tuple[Point]


# Shares of the way from an edge through F_m.
_DEPTHS = [Fraction(digit, 10**places) for places in (1, 2, 3, 4, 7, 13, 31) for digit in range(1, 10)]
_EITHER_WAY = st.sampled_from([Fraction(0)] * len(_DEPTHS) + _DEPTHS + [-depth for depth in _DEPTHS])
_SHORTFALLS = st.sampled_from([0, 0, 0, 0, 1, 2])


@st.composite
def _aimed(draw: st.DrawFn, priors: st.SearchStrategy[ImproperPrior]) -> Aimed:
    improper = draw(priors)
    m = max(1, chosen(improper.sizes(), draw(INDICES)) - draw(_SHORTFALLS))
    edges = improper.edges(m)
    edge, far = chosen(edges, draw(INDICES)) if len(edges) > 1 else edges[0]
    return Aimed(improper, m, (improper.into_core(mixed(edge, far, draw(_EITHER_WAY))),))


def aimed(priors: Priors = PRIORS) -> Kinds:
    """For each sort of prior, a point on the edge of F_m, or next to it on either side."""
    return Kinds({name: _aimed(strategy) for name, strategy in priors.items()})

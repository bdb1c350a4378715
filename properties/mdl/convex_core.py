"""The convex core of a family, and the members on its boundary."""

from __future__ import annotations

from fractions import Fraction
from itertools import count

from hypothesis import strategies as st

from verify import (
    Atoms,
    CoqProof,
    Density,
    Erratum,
    Expr,
    Family,
    FiniteSupport,
    Kinds,
    Let,
    Measure,
    TiltedPareto,
    Tweedie,
    Value,
    Vector,
    all_of,
    claim,
    decide,
    exp,
    families,
    hyp0f1,
    inf,
    integers,
    log,
    maximum,
    product,
    reals,
    total,
    where,
)
from verify.analysis.limits import limit

from ..sources import mdl
from .exponential_families import MEANS, is_finite, some_families

_EXTENDED = "extended exponential families"
_RANGE = mdl(MEANS, "Note that we allow infinite values of the")
_END = mdl(MEANS, "then the exponential family is extended by")
PARETO = Kinds(
    {TiltedPareto.name: st.builds(TiltedPareto, st.sampled_from([2, 3, Fraction(3, 2), Fraction(9, 2)]))}
)
# Random supports seldom have an atom inside an edge, or a face that is not a simplex.
_GRID = FiniteSupport(
    tuple((i, j) for i in range(3) for j in range(3)), tuple(map(Fraction, (3, 1, 4, 1, 5, 9, 2, 6, 5)))
)
_PYRAMID = FiniteSupport(
    ((0, 0, 0), (0, 1, 0), (1, 0, 0), (1, 1, 0), (0, 0, 1)), tuple(map(Fraction, (2, 7, 1, 8, 3)))
)


class UniformWithAtoms(Family):
    """Lebesgue measure on (0, 1), with a mass at each end that may be 0."""

    left: int
    right: int

    name = "uniform-with-atoms"
    parameters = reals()

    @property
    def base(self) -> Measure:
        return Atoms([0, 1], [self.left, self.right]) + Density(lambda t: 0, reals(above=0, below=1))

    def log_partition(self, b: Value) -> Value:
        # The last term is (eᵇ − 1)/b, written so that it has a value at b = 0.
        return log(self.left + self.right * exp(b) + exp(b / 2) * hyp0f1(Fraction(3, 2), b**2 / 16))


def _mass_without(family: Family, y: Value, point: Value) -> Expr:
    return family.expectation(y, lambda t: where(t == point, 0, 1))


@claim(
    "core-extreme-point",
    names="An extreme point lies in the convex core exactly if it is an atom",
    source=mdl(_EXTENDED, "An extreme point"),
    family=families()
    | Kinds({UniformWithAtoms.name: st.builds(UniformWithAtoms, st.integers(0, 1), st.integers(0, 2))}),
)
def core_extreme_point(let: Let, family: Family) -> Expr:
    """The convex core lies in the convex support, and holds an extreme point of that support exactly if the
    point is an atom.

    Without an extreme point the support is still convex. So the point is in the core if the rest has mass
    below 1, and outside it if the rest has mass 1. That mass is summed or integrated under the member of any
    mean y.
    """
    x, y = let("x", family.core), let("y", family.means)
    conditions = [family.convex_support.contains(x)]
    for point in family.extreme_points:
        rest = _mass_without(family, y, point)
        conditions.append(rest < 1 if decide(family.core.contains(point)) else rest == 1)
    return all_of(conditions)


def _as_vector(point: Value) -> Vector:
    return point if isinstance(point, Vector) else Vector([point])


def _law_on_face(base: Atoms, normal: Value, tilt: Value) -> Value:
    """The base measure on the face that `normal` exposes, tilted by b = ±log(1 + |tilt|)."""
    # Rational odds keep the mean exactly on the face, which no ball could be shown to be.
    odds = Vector(where(entry > 0, 1 + entry, 1 / (1 - entry)) for entry in _as_vector(tilt))
    points = Vector(map(_as_vector, base.points))
    heights = points @ normal
    masses = Vector(
        where(height == maximum(heights), weight * product(odds**point), 0)
        for point, weight, height in zip(points, base.masses, heights, strict=True)
    )
    return masses / total(masses)


@claim(
    "extended-family",
    names=["The family extends to the convex core", "extended exponential family"],
    source=mdl(_EXTENDED, "In its mean value parametrization the exponential family"),
    uses=["core-extreme-point", "mean-parametrization"],
    family=some_families("bernoulli", "binomial", "categorical", "random-1d", "random-2d", "random-3d")
    | Kinds({"grid": _GRID, "pyramid": _PYRAMID}),
)
def extended_family(let: Let, family: Family) -> Expr:
    """With a finite support, each x in the convex core is the mean of exactly one extended member Pˣ. An
    extended member is an exponential tilt of the base measure on a face of the convex support.

    The test is that Pˣ is a law of mean x, and that any extended member is the one that belongs to its own
    mean.
    """
    x, tilt, base = let("x", family.core), let("tilt", family.parameters), family.base
    normal = let("normal", integers(), size=len(_as_vector(x)))
    assert isinstance(base, Atoms)

    def law_at(y: Value) -> Vector:
        return Vector(family.expectation(y, Atoms([point], [1]).density) for point in base.points)

    def mean_of(law: Value) -> Value:
        return total(mass * point for mass, point in zip(law, base.points, strict=True))

    member = _law_on_face(base, normal, tilt)
    return all_of([total(law_at(x)) == 1, mean_of(law_at(x)) == x, law_at(mean_of(member)) == member])


@claim(
    "mean-range-in-core",
    names=["Finite means lie inside the convex core", "mean value range"],
    source=_RANGE,
    uses=["mean-parametrization"],
    family=families() | PARETO,
    proofs=[CoqProof("CoreInterior.v", "mean_range_in_core", "any family, steep or not", whole=True)],
)
def mean_range_in_core(let: Let, family: Family) -> Expr:
    """If the member with the canonical parameter b has a finite mean, that mean lies in the relative interior
    ri cc of the convex core, whether the family is steep or not.
    """
    b = let("b", family.parameters)
    let.assume(family.has_mean(b), label="a finite mean")
    # An interval without an upper end does not by itself exclude inf.
    return family.has_mean(b) & family.interior.contains(family.mean(b))


@claim(
    "mean-range-in-core-as-printed",
    names="Every mean lies in the convex core, as printed",
    source=_RANGE,
    erratum=Erratum(
        "E13",
        "missing hypothesis",
        "Admit only finite means.",
        fault="The text allows infinite means, and also says that every mean lies in the convex core, which "
        "holds only real points. In the inverse Gaussian family, the member with the canonical "
        "parameter 0 has an infinite mean.",
    ),
    family=some_families("inverse-gaussian"),
)
def mean_range_in_core_as_printed(let: Let, family: Family) -> Expr:
    """At every canonical parameter b, the member's mean, which may be infinite, lies in the convex core, a
    set of real points.

    In the counterexample, the number on the left is the mean, which would have to be finite.
    """
    mean = family.mean(let("b", family.parameters))
    return family.core.contains(mean) & is_finite(mean)


def _odds_against(family: Family, point: Value | int, mass: Value | int, b: Value) -> Value:
    """(1 − p)/p, where p is the probability under P_b of an atom that has `mass` in the base measure."""
    return exp(-family.log_likelihood(b, point)) / mass - 1


def _end_and_gap(family: Family, is_right: bool) -> tuple[Value, Value | int, int]:
    """An end of an integer support, the unit step inward from it, and the distance to the next atom."""
    points = family.extreme_points
    end, sign = (points[-1], -1) if is_right and len(points) > 1 else (points[0], 1)
    inward = Vector([sign]) if isinstance(end, Vector) else sign
    return end, inward, next(gap for gap in count(1) if decide(family.base.density(end + gap * inward) > 0))


@claim(
    "endpoint-point-mass",
    names="At an atom that ends the support, the members tend to a point mass",
    source=_END,
    uses=["family-normalized"],
    asymptotic="The odds against the end lie between two multiples of exp(−g·|b|), for a next atom g away.",
    family=some_families("bernoulli", "binomial", "poisson", "geometric", "negative-binomial", "random-1d"),
    is_right=st.booleans(),
)
def endpoint_point_mass(let: Let, family: Family, is_right: bool) -> Expr:
    """If the support ends in an atom a, the member with the canonical parameter b tends to the point mass at
    a as b runs off to that side.

    It is tested on integer supports. Let P₀ be the base measure, a′ the next atom, at the distance g, and
    r(s) the odds against a at |b| = s. Then exp(−g·t)·P₀(a′)/P₀(a) < r(t) < exp(−g·(t − s))·r(s) for
    0 < s < t. With only two atoms, all three agree.
    """
    s = let("s", reals(above=0))
    t = let("t", reals(above=s))
    end, inward, gap = _end_and_gap(family, is_right)
    mass, next_mass = family.base.density(end), family.base.density(end + gap * inward)
    earlier, later = (_odds_against(family, end, mass, -size * inward) for size in (s, t))
    lower, upper = exp(-gap * t) * next_mass / mass, exp(-gap * (t - s)) * earlier
    if isinstance(family.base, Atoms) and len(family.base.points) == 2:
        return (lower == later) & (later == upper)
    return (lower < later) & (later < upper)


@claim(
    "endpoint-point-mass-without-gap",
    names="The Tweedie members tend to a point mass, although a density touches the atom",
    source=_END,
    uses=["family-normalized"],
    asymptotic="The odds against the atom at 0 lie between 4/|b| and 4/(|b| − 2).",
    family=Tweedie(),
)
def endpoint_point_mass_without_gap(let: Let, family: Family) -> Expr:
    """In the Tweedie family of power 3/2, the member with the canonical parameter b < −2 gives odds against
    the atom at 0 that lie between 4/|b| and 4/(|b| − 2).

    So these members tend to the point mass, although a density touches the atom. The rate 1/|b| is particular
    to a density with a positive limit there, and nothing is claimed of other families.
    """
    b = let("b", reals(below=-2))
    odds = _odds_against(family, 0, 1, b)
    return (-4 / b < odds) & (odds < -4 / (b + 2))


@claim(
    "endpoint-point-mass-limit",
    names="The mass of an atom that ends the support has the limit 1",
    source=_END,
    covers=["endpoint-point-mass"],
    uses=["family-normalized"],
    family=some_families(
        "bernoulli", "binomial", "poisson", "geometric", "negative-binomial", "random-1d", "tweedie"
    ),
    is_right=st.booleans(),
)
def endpoint_point_mass_limit(let: Let, family: Family, is_right: bool) -> Expr:
    """If the support ends in an atom a, the probability of a under the member with the canonical parameter b
    tends to 1 as b runs off to that side, from wherever it starts.
    """
    start = let("b", family.parameters)
    end, inward, _ = (0, 1, 0) if isinstance(family, Tweedie) else _end_and_gap(family, is_right)
    mass = 1 if isinstance(family, Tweedie) else family.base.density(end)
    return limit(lambda s: mass * exp(family.log_likelihood(start - s * inward, end)), inf) == 1

"""The gain R_n = (1/n)·ln(Q(xⁿ)/Pˣ(xⁿ)) of a mixture over a member that does not fit the data."""

from __future__ import annotations

from fractions import Fraction
from functools import partial
from typing import Any

from hypothesis import strategies as st

from verify import (
    Bernoulli,
    CoqProof,
    Density,
    Erratum,
    Exponential,
    Expr,
    Family,
    Gaussian,
    Kinds,
    Let,
    Mixture,
    Model,
    MultivariateGaussian,
    Poisson,
    Prior,
    Value,
    Vector,
    check,
    claim,
    dot,
    exp,
    families,
    hyp0f1,
    iff,
    implies,
    integers,
    integral,
    log,
    mean,
    minimum,
    mixture_gain,
    reals,
    sizes,
    sqrt,
    total,
    where,
)
from verify.probability.boundary import FavouringBoundary
from verify.strategies import families_with_boundary
from verify.theory.prior_spaces import FinitePriors

from ..sources import mdl
from .comparing_predictors import finite_prior
from .jensen_gap import between
from .mixture_predictions import PRIORS

_PROOF = "proof that a mixture beats a member that does not fit"
_CHAIN = mdl(_PROOF, "First assume that the conditioning sequence has length")
_NESTED = mdl(_PROOF, "The set D_n decreases as")
_SPHERE = mdl(_PROOF, "Now we just have to remark that")
_MINIMUM = mdl(_PROOF, "is positive for all values of")
_POSITIVE = reals(above=0)


def _in_gain_set(family: Family, x: Value | list[int], delta: Value | Fraction, u: Value, y: Value) -> Expr:
    """Whether y lies in W(u) = {y: D(u‖y) < D(u‖x) − δ/2}."""
    return family.divergence(u, y) < family.divergence(u, x) - delta / 2


def _proved(theorem: str, scope: str) -> list[CoqProof]:
    return [CoqProof("Gain.v", theorem, f"every family, {scope}", whole=True)]


@claim(
    "gain-identity",
    names="The gain of a mixture over a member, as an integral",
    source=_CHAIN,
    uses=["mixture-ratio"],
    proofs=_proved("gain_identity", "every probability prior, and any length"),
    space=PRIORS,
    n=sizes(1, 3),
)
def gain_identity(let: Let, space: FinitePriors, n: int) -> Expr:
    """On n observations u₁, …, u_n of average ū, let R_n be 1/n times the log likelihood ratio of the mixture
    with a probability prior ν on the means M to the member of mean x. Then R_n = (1/n)·ln ∫
    exp(n·(D(ū‖x) − D(ū‖y))) dν(y).
    """
    nu, family = space.probability(let, "nu"), space.family
    x, data = let("x", family.means), let("data", family.core, size=n)
    D, average = family.divergence, mean(data)
    by_member = exp(total(family.log_likelihood(family.canonical(x), t) for t in data))
    gain = log(Mixture(nu).likelihood(data) / by_member) / n
    by_integral = log(nu.measure.integrate(lambda y: exp(n * (D(average, x) - D(average, y))))) / n
    return (gain == by_integral) & (gain == mixture_gain(nu, x, average, n))


def _gain_setting(let: Let, family: Family, nu: Prior) -> tuple[Value, Value, Value, Value, Expr]:
    """x, x̄, n, δ and ν(W(x̄)), which is positive."""
    x, average, n = let("x", family.means), let("average", family.core), let("n", integers(at_least=1))
    delta = let("delta", reals(above=0, at_most=family.divergence(average, x)))
    mass = nu.measure.integrate(lambda y: where(_in_gain_set(family, x, delta, average, y), 1, 0))
    let.assume(mass > 0)
    return x, average, n, delta, mass


@claim(
    "gain-bound",
    names="A lower bound on the gain of a mixture",
    source=_CHAIN,
    uses=["gain-identity"],
    proofs=_proved("gain_bound", "and every probability prior"),
    space=PRIORS,
)
def gain_bound(let: Let, space: FinitePriors) -> Expr:
    """On n observations of average x̄, let R_n be 1/n times the log likelihood ratio of the mixture with a
    probability prior ν on the means M to the member of mean x. For 0 < δ ≤ D(x̄‖x), R_n ≥ δ/2 + (1/n)·ln
    ν(W), where W is the set of means y with D(x̄‖y) < D(x̄‖x) − δ/2, if that set has a positive mass.

    The text calls this set D_n. The formula writes R_n as D(x̄‖x) + (1/n)·ln I_n(x̄).
    """
    nu = space.probability(let, "nu")
    x, average, n, delta, mass = _gain_setting(let, space.family, nu)
    return mixture_gain(nu, x, average, n) >= delta / 2 + log(mass) / n


@claim(
    "gain-bound-as-printed",
    names="The lower bound on the gain equals an integral, as printed",
    source=_CHAIN,
    erratum=Erratum(
        "E12",
        "misprint",
        "Write n for −n, and put the integral before the bound. Restricting it to the means y with "
        "D(x̄‖y) < D(x̄‖x) − δ/2 then gives the bound.",
        fault="The text bounds the gain of a mixture over the member of mean x from below, and sets that "
        "bound equal to an integral with the exponent −n·(D(x̄‖x) − D(x̄‖y)). The sign is wrong, and "
        "with the right sign the integral gives the gain itself, not the bound.",
    ),
    family=Gaussian(),
)
def gain_bound_as_printed(let: Let, family: Family) -> Expr:
    """δ/2 + (1/n)·ln ν(W) = (1/n)·ln ∫ exp(−n·(D(x̄‖x) − D(x̄‖y))) dν(y), for a probability prior ν, a mean
    x, n observations of average x̄, and 0 < δ ≤ D(x̄‖x). Here W is the set of means y with
    D(x̄‖y) < D(x̄‖x) − δ/2.

    The text calls this set D_n.

    In the counterexample, ν lists the masses of the prior at the means u.
    """
    nu = finite_prior(let, family, "nu")
    x, average, n, delta, mass = _gain_setting(let, family, nu)
    D = family.divergence
    printed = nu.measure.integrate(lambda y: exp(-n * (D(average, x) - D(average, y))))
    return delta / 2 + log(mass) / n == log(printed) / n


@claim(
    "gain-set-nested",
    names="The set of better members shrinks as the average nears the member",
    source=_NESTED,
    uses=["weighted-bregman-identity"],
    proofs=_proved("gain_set_nested", "with W(u) a set of means"),
    family=families(),
)
def gain_set_nested(let: Let, family: Family) -> Expr:
    """For a mean x and δ > 0, let W(u) be the set of means y with D(u‖y) < D(u‖x) − δ/2. Then W(u) ⊆ W(v) if
    u lies on the segment from x to a point v of the convex core.
    """
    x, v, y = let("x", family.means), let("v", family.core), let("y", family.means)
    u, delta = between(x, v, let("s", reals(at_least=0, at_most=1))), let("delta", _POSITIVE)
    let.assume(_in_gain_set(family, x, delta, u, y), label="y in W(u)")
    return _in_gain_set(family, x, delta, v, y)


@claim(
    "gain-set-nested-on-the-boundary",
    names="The set of better members shrinks, boundary included",
    source=_NESTED,
    covers=["gain-set-nested"],
    uses=["gain-set-nested"],
    family=families_with_boundary(),
)
def gain_set_nested_on_the_boundary(let: Let, family: Family) -> Expr:
    """For a mean x and δ > 0, let W(u) be the set of points y of the convex core, boundary included, with
    D(u‖y) < D(u‖x) − δ/2. Then W(u) ⊆ W(v) if u lies on the segment from x to a point v of the convex core.
    """
    x, v, y = let("x", family.means), let("v", family.core), let("y", family.core)
    u, delta = between(x, v, let("s", reals(at_least=0, at_most=1))), let("delta", _POSITIVE)
    let.assume(_in_gain_set(family, x, delta, u, y), label="y in W(u)")
    return _in_gain_set(family, x, delta, v, y)


@claim(
    "gain-set-on-sphere",
    names="At divergence δ, the better members form a ball",
    source=_SPHERE,
    proofs=_proved("gain_set_on_sphere", "and any means"),
    family=families(),
)
def gain_set_on_sphere(let: Let, family: Family) -> Expr:
    """Let x, u and y be means with D(u‖x) = δ > 0. Then D(u‖y) < D(u‖x) − δ/2 exactly if y lies in the ball
    D(u‖y) < δ/2. Between means, D(u‖y) is KL(Pᵘ‖Pʸ), as the formula writes it in δ and in the ball.
    """
    x, u, y = let("x", family.means), let("u", family.means), let("y", family.means)
    let.assume(u != x)
    delta = family.kl(u, x)
    return iff(_in_gain_set(family, x, delta, u, y), family.kl(u, y) < delta / 2)


@claim(
    "gain-set-on-sphere-on-the-boundary",
    names="At divergence δ, the better members form a ball, boundary included",
    source=_SPHERE,
    covers=["gain-set-on-sphere"],
    uses=["gain-set-on-sphere"],
    family=families_with_boundary(),
)
def gain_set_on_sphere_on_the_boundary(let: Let, family: Family) -> Expr:
    """Let x be a mean and D(u‖x) = δ > 0, where u or y lies on the boundary of the convex core. Then too,
    D(u‖y) < D(u‖x) − δ/2 exactly if y lies in the ball D(u‖y) < δ/2.
    """
    core = FavouringBoundary(family.core)
    x, u, y = let("x", family.means), let("u", core), let("y", core)
    let.assume(~(family.means.contains(u) & family.means.contains(y)), label="u or y on the boundary")
    let.assume(u != x)
    delta = family.kl(u, x)
    return iff(_in_gain_set(family, x, delta, u, y), family.kl(u, y) < delta / 2)


_PLANE = MultivariateGaussian(((Fraction(1), Fraction(0)), (Fraction(0), Fraction(1))))


def _on_circle(radius: Fraction, turn: Fraction) -> Vector:
    """The point (radius, radius), turned about 0 by the angle 2·atan(turn)."""
    cosine, sine = (1 - turn**2) / (1 + turn**2), 2 * turn / (1 + turn**2)
    return Vector([radius * (cosine - sine), radius * (cosine + sine)])


def _ball_mass(
    u: Vector, radius: Fraction, shift: Fraction, weight: Fraction, *, closed: bool = False
) -> Expr:
    """ν(W(u)) for x = 0 and δ = radius², where W(u) is the open disc of that radius about u.

    ν is N((−shift, 0), I), mixed with an atom of this weight at (radius, 0).
    """
    offset, atom = u + Vector([shift, 0]), Vector([radius, 0])
    squared = dot(offset, offset)

    def rice_density(r: Expr) -> Value:
        """That of the distance from u to a normal point."""
        return r * exp(-(r**2 + squared) / 2) * hyp0f1(1, r**2 * squared / 4)

    holds_atom = _in_gain_set(_PLANE, [0, 0], radius**2, u, atom)
    if closed:
        holds_atom |= _PLANE.divergence(u, atom) == radius**2 / 2
    return (1 - weight) * integral(rice_density, 0, radius) + where(holds_atom, weight, 0)


def _eighths(least: int, most: int) -> st.SearchStrategy[Fraction]:
    return st.builds(Fraction, sizes(least, most), st.just(8))


@check(
    "ball-mass-minimum",
    names=["The prior mass of the ball has a positive minimum", "lower semicontinuity"],
    source=_MINIMUM,
    uses=["gain-set-on-sphere"],
    costly=True,
    radius=_eighths(1, 24),
    shift=_eighths(1, 16),
    weight=_eighths(0, 7),
    turn=st.builds(Fraction, sizes(-20, 20).filter(bool), st.sampled_from([23, 3, 1000])),
    variants={"closed balls": {"closed": True}},
)
def ball_mass_minimum(
    radius: Fraction, shift: Fraction, weight: Fraction, turn: Fraction, *, closed: bool = False
) -> Expr:
    """Let a prior ν have full support, and for a mean x and δ > 0 let the sphere of points u with D(u‖x) = δ
    be compact. On that sphere, the ν-mass of the ball {y: D(u‖y) < δ/2} attains a positive minimum.

    The balls are open, so their mass is lower semicontinuous. It is tested in the Gaussian plane, for a
    normal prior with an atom: one of two known points must have a positive mass that no other point
    undercuts.
    """
    mass = partial(_ball_mass, radius=radius, shift=shift, weight=weight, closed=closed)
    # The normal part is least on the axis. The atom counts on the arc about it, but not at the arc's ends.
    least = minimum(mass(Vector([radius * sqrt(2), 0])), mass(_on_circle(radius, Fraction(0))))
    return (least > 0) & (least <= mass(_on_circle(radius, turn)))


@check(
    "ball-mass-minimum-as-printed",
    names="The prior mass of the ball is continuous, as printed",
    source=_MINIMUM,
    erratum=Erratum(
        "E16",
        "proof gap",
        "Use that the mass of an open ball is lower semicontinuous, which still gives a minimum on a "
        "compact set.",
        fault="The text says that the prior mass of the ball {y: D(x̄‖y) < δ/2} is continuous in x̄, and so "
        "has a minimum. But the mass jumps where the edge of the ball crosses an atom of the prior.",
    ),
    radius=Fraction(1),
    weight=Fraction(1, 2),
    turn=Fraction(-1, 10**9),
)
def ball_mass_minimum_as_printed(radius: Fraction, weight: Fraction, turn: Fraction) -> Expr:
    """For a prior ν, a mean x and δ > 0, the ν-mass of the ball {y: D(u‖y) < δ/2} is continuous in u on the
    sphere D(u‖x) = δ.

    It is tested in the Gaussian plane with x = 0 and δ = 1, where ν is half a standard normal law and half an
    atom at (1, 0). By symmetry the mass takes at most two values on the circle. So if it is continuous, no
    turn of u changes it.

    In the counterexample, “radius” is that of the ball, √δ, and “weight” is the mass of the atom. The numbers
    are the masses of the ball at u = (1, 1), and after u is turned about 0 by the angle 2·arctan(“turn”).
    """
    mass = partial(_ball_mass, radius=radius, shift=Fraction(0), weight=weight)
    return mass(_on_circle(radius, Fraction(0))) == mass(_on_circle(radius, turn))


class Misfit(Model):
    """A conjugate prior, a member x, a point u with D(u‖x) = δ, and an average at or beyond u."""

    family: Family
    prior_mean: Fraction
    prior_size: int
    member: Fraction
    nearest: Fraction
    average: Fraction

    def measure(self, on: Any) -> Density:
        """The prior on an interval. It has the density exp(−size·D(mean‖y)) in the canonical parameter."""
        D, variance = self.family.divergence, self.family.variance
        return Density(lambda y: -self.prior_size * D(self.prior_mean, y) - log(variance(y)), on)


def _misfits(family: Family, grid: list[Fraction]) -> st.SearchStrategy[Misfit]:
    def misfit(prior_mean: Fraction, size: int, points: list[Fraction], upward: bool, beyond: bool) -> Misfit:
        member, nearest, farther = sorted(points, reverse=not upward)
        return Misfit(family, prior_mean, size, member, nearest, farther if beyond else nearest)

    point = st.sampled_from(grid)
    points = st.lists(point, min_size=3, max_size=3, unique=True)
    return st.builds(misfit, point, sizes(1, 4), points, st.booleans(), st.booleans())


_HALVES = [Fraction(k, 2) for k in range(1, 13)]


@check(
    "mixture-beats-wrong-member",
    names="A mixture beats a member that does not fit the data",
    main=True,
    source=mdl(_PROOF, "denote a sequence satisfying"),
    uses=["gain-bound", "gain-set-nested", "gain-set-on-sphere", "ball-mass-minimum"],
    reconstructed=True,
    asymptotic=(
        "R_n ≥ δ − ε + (1/n)·ln ν([u, t]) for every x̄ at or beyond a point u with D(u‖x) = δ, where t lies "
        "between u and x and ε = D(u‖t) ≤ δ/2"
    ),
    costly=True,
    case=Kinds(
        {
            "gaussian": _misfits(Gaussian(), [half - 3 for half in _HALVES]),
            "bernoulli": _misfits(Bernoulli(), [Fraction(k, 10) for k in range(1, 10)]),
            "poisson": _misfits(Poisson(), _HALVES),
            "exponential": _misfits(Exponential(), _HALVES),
        }
    ),
    n=st.sampled_from([1, 10, 1000, 10**5]),
    share=st.sampled_from([Fraction(1, 2), Fraction(1, 10), Fraction(1, 100)]),
    variants={
        "no cost for the prior mass": {"with_mass": False},
        "no cost for the radius": {"with_radius": False},
    },
)
def mixture_beats_wrong_member(
    case: Misfit, n: int, share: Fraction, *, with_mass: bool = True, with_radius: bool = True
) -> Expr:
    """Let a probability prior have full support, and let x be an interior mean. Let the average x̄ of the
    first n observations have D(x̄‖x) ≥ δ > 0 for all large n. Then liminf R_n ≥ δ/2, where R_n is 1/n times
    the log likelihood ratio of the prior's mixture to the member of mean x.
    """
    prior = Prior(case.family, case.measure(case.family.means))
    D, x, u = case.family.divergence, case.member, case.nearest
    t = between(u, x, share)
    delta, radius = D(u, x), D(u, t)
    segment = case.measure(reals(above=min(u, t), below=max(u, t)))
    bound = delta - with_radius * radius + with_mass * log(segment.mass / prior.measure.mass) / n
    return implies(radius <= delta / 2, mixture_gain(prior, x, case.average, n) >= bound)

"""The sets F_m of averages at which m observations make the posterior proper."""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction
from functools import partial

from hypothesis import strategies as st

from verify import CoqProof, Expr, Kinds, TrivialIf, all_of, check, iff, implies, sizes, trivial_if

from ..plots import growing_sets
from ..sources import mdl
from .aimed_cases import Aimed, aimed, chosen, mixed, named, scaled
from .improper_priors import TINY, ExponentialPole, Point

_ONE = Fraction(1)
_SHARES = st.integers(0, 1000).map(lambda part: Fraction(part + 1, 1001))
# How far to go toward an extreme point, which may be 10⁴⁰ away. The theorems are tight at the very end.
_REACHES = [_ONE] * 4 + [Fraction(9, 10), Fraction(1, 2), Fraction(1, 1000), 1000 * TINY, TINY]
_HEADINGS = st.tuples(st.integers(0, 15), st.sampled_from(_REACHES))
Heading = tuple[int, Fraction]
_ANY_PRIOR = (
    "Any dimension and any prior on the mean range, proper or not; data may lie on the boundary of "
    "the core. Assumed: the prior integral obeys the laws in Integral.v (proved for finite sums and"
    " for series), the core is convex, and D(x‖y) has Bregman form, is measurable in y and is not "
    "negative."
)


def _toward(case: Aimed, heading: Heading) -> Point:
    """A point of the core, on the way from the point of the case to an extreme one."""
    return mixed(case.points[0], chosen(case.improper.extremes, heading[0]), heading[1])


def _unless_all_proper(case: Aimed, statement: Expr) -> TrivialIf:
    return trivial_if(case.improper.is_proper_everywhere(case.m), statement)


def _membership(case: Aimed, miscount: int = 0, scale: Fraction = _ONE) -> TrivialIf:
    [x], m = case.points, case.m
    listed = case.improper.closed_form(scaled(x, scale), m + miscount)
    return _unless_all_proper(case, iff(case.improper.prior.is_proper(x, m), listed))


@check(
    "fm-membership",
    source=mdl("definition of F_m"),
    uses=["posterior-sufficiency"],
    reconstructed=True,
    case=aimed(points=1, anywhere=True),
    variants={
        "closed form of F_(m+1)": partial(_membership, miscount=1),
        "edge moved by one part in 10^20": partial(_membership, scale=1 + Fraction(1, 10**20)),
    },
)
def fm_membership(case: Aimed) -> TrivialIf:
    """x lies in F_m, by the tails of the prior integral, exactly when the closed form of F_m holds x."""
    return _membership(case)


def _convex(case: Aimed, s: Fraction, overshoot: int = 0) -> TrivialIf:
    (x0, x1), m, is_proper = case.points, case.m, case.improper.prior.is_proper
    x = case.improper.into_core(mixed(x0, x1, s + overshoot))
    return _unless_all_proper(case, implies(is_proper(x0, m) & is_proper(x1, m), is_proper(x, m)))


@check(
    "fm-convex",
    source=mdl("proof that F_n is convex"),
    uses=["fm-convex-bound", "jensen-gap-bound"],
    reconstructed=True,
    case=aimed(points=2),
    s=_SHARES,
    variants={"beyond the segment": partial(_convex, overshoot=1)},
    proofs=[
        CoqProof("ProperPosteriors.v", "fm_convex", _ANY_PRIOR),
        CoqProof(
            "SeriesPrior.v",
            "steep_F1_has_an_edge",
            "One example, to show that F_m can have an edge: for an improper prior on a sequence of "
            "Bernoulli means, F_1 is (1/2, 1].",
        ),
    ],
)
def fm_convex(case: Aimed, s: Fraction) -> TrivialIf:
    """If x₀ and x₁ lie in F_m, so does (1−s)·x₀ + s·x₁, for s in [0, 1]."""
    return _convex(case, s)


def _increasing(case: Aimed, step: int = 1, scale: Fraction = _ONE) -> TrivialIf:
    [x], m, is_proper = case.points, case.m, case.improper.prior.is_proper
    return _unless_all_proper(case, implies(is_proper(x, m), is_proper(scaled(x, scale), m + step)))


@check(
    "fm-increasing",
    plot=growing_sets,
    source=mdl("proof that the sets F_n increase"),
    uses=["prior-integral-decreasing"],
    reconstructed=True,
    case=aimed(points=1),
    variants={
        "F_m within F_(m-1)": partial(_increasing, step=-1),
        "F_m/2 within F_(m+1)": partial(_increasing, scale=Fraction(1, 2)),
    },
    proofs=[CoqProof("ProperPosteriors.v", "fm_increasing", _ANY_PRIOR)],
)
def fm_increasing(case: Aimed) -> TrivialIf:
    """F_m ⊆ F_(m+1)."""
    return _increasing(case)


def _extension(case: Aimed, further: int, heading: Heading, miscount: int = 0) -> TrivialIf:
    [x1], m, n, is_proper = case.points, case.m, case.m + further, case.improper.prior.is_proper
    x = mixed(_toward(case, heading), x1, Fraction(m, n))
    return _unless_all_proper(case, implies(is_proper(x1, m), is_proper(x, n - miscount)))


@check(
    "fm-extension",
    source=mdl("proof of the extension of F_m to F_n"),
    uses=["fm-extension-bound", "jensen-gap-bound"],
    reconstructed=True,
    case=aimed(points=1),
    further=sizes(1, 6),
    heading=_HEADINGS,
    variants={"one observation fewer": partial(_extension, miscount=1)},
    proofs=[CoqProof("ProperPosteriors.v", "fm_extension", _ANY_PRIOR)],
)
def fm_extension(case: Aimed, further: int, heading: Heading) -> TrivialIf:
    """If x₁ lies in F_m, x₀ in the convex core and n > m, then (1 − m/n)·x₀ + (m/n)·x₁ lies in F_n."""
    return _extension(case, further, heading)


def _full_space(case: Aimed, heading: Heading, step: int = 1) -> TrivialIf:
    [x], m, is_proper = case.points, case.m, case.improper.prior.is_proper
    return _unless_all_proper(case, implies(is_proper(x, m), is_proper(_toward(case, heading), m + step)))


@check(
    "fm-full-space",
    source=mdl("the special case after the extension of F_m to F_n"),
    uses=["fm-extension"],
    case=aimed(named("gaussian", "plane"), points=1),
    heading=_HEADINGS,
    variants={"F_n itself is the whole space": partial(_full_space, step=0)},
)
def fm_full_space(case: Aimed, heading: Heading) -> TrivialIf:
    """If the convex core is all of ℝᵈ and F_n is not empty, then F_(n+1) is all of ℝᵈ."""
    return _full_space(case, heading)


def _tight(case: Aimed, further: int, damped: bool = False, miscount: int = 0) -> Expr:
    assert isinstance(case.improper, ExponentialPole)
    prior, [point], m, n = replace(case.improper, damped=damped).prior, case.points, case.m, case.m + further
    s = Fraction(m, n + miscount)
    x = s * point
    # A larger x₁ is the more likely to lie in F_m. This x₀ leaves it all but less than any distance drawn.
    x0 = TINY * x
    x1 = (x - (1 - s) * x0) / s
    return iff(prior.is_proper(x, n), prior.family.core.contains(x0) & prior.is_proper(x1, m))


@check(
    "fm-extension-tight",
    source=mdl("the example that the extension of F_m to F_n is tight"),
    uses=["fm-extension", "fm-membership"],
    reconstructed=True,
    case=aimed(named("exponential-open-edge"), points=1, anywhere=True),
    further=sizes(1, 6),
    variants={
        "for the prior whose F_m is closed": partial(_tight, damped=True),
        "with the share m/(n+1)": partial(_tight, miscount=1),
    },
)
def fm_extension_tight(case: Aimed, further: int) -> Expr:
    """For exponential laws and the prior exp(c/y)/y², F_n is exactly (1 − m/n)·cc + (m/n)·F_m, for n > m.

    Only a hint of the example survives, so this prior is a guess. Each x is split with x₀ next to 0.
    """
    return _tight(case, further)


def _prefix_closed(case: Aimed, data: list[Heading], forget: bool = False) -> TrivialIf:
    [start], m, is_proper = case.points, case.m, case.improper.prior.is_proper
    average, later = start, []
    for n, heading in enumerate(data, m + 1):
        average = mixed(average, _toward(case, heading), Fraction(1, 2 if forget else n))
        later.append(is_proper(average, n))
    return _unless_all_proper(case, implies(is_proper(start, m), all_of(later)))


@check(
    "prediction-prefix-closed",
    source=mdl("definition of an exponential prediction system"),
    uses=["fm-extension", "posterior-sufficiency"],
    case=aimed(points=1),
    data=st.lists(_HEADINGS, min_size=1, max_size=3),
    variants={"a new observation weighs as much as the whole past": partial(_prefix_closed, forget=True)},
)
def prediction_prefix_closed(case: Aimed, data: list[Heading]) -> TrivialIf:
    """A proper posterior stays proper after each further observation from the convex core."""
    return _prefix_closed(case, data)


def _pairs(*prefixes: str) -> st.SearchStrategy[tuple[Aimed, Aimed]]:
    cases = st.one_of(*aimed(named(*prefixes), points=1).options.values())
    return st.tuples(cases, cases)


def _common(pair: tuple[Aimed, Aimed], longer_alone: bool = False, unweighted: bool = False) -> TrivialIf:
    first, second = pair
    n = first.m + second.m
    x = mixed(first.points[0], second.points[0], Fraction(1, 2) if unweighted else Fraction(second.m, n))
    if longer_alone:
        n, x = max((case.m, case.points[0]) for case in pair)
    each = all_of(case.improper.prior.is_proper(case.points[0], case.m) for case in pair)
    both = all_of(case.improper.prior.is_proper(x, n) for case in pair)
    return trivial_if(all(case.improper.is_proper_everywhere(case.m) for case in pair), implies(each, both))


@check(
    "common-initial-sequence",
    source=mdl("proof that no prediction system is uniformly better than another"),
    uses=["fm-extension"],
    pair=Kinds(
        {
            name: _pairs(name)
            for name in ("exponential", "gaussian", "poisson", "bernoulli", "plane", "triangle")
        }
    ),
    variants={
        "the longer sequence alone normalises both": partial(_common, longer_alone=True),
        "the two averages weigh the same": partial(_common, unweighted=True),
    },
)
def common_initial_sequence(pair: tuple[Aimed, Aimed]) -> TrivialIf:
    """If each of two priors on one family is normalised by some sequence, the two joined normalise both."""
    return _common(pair)

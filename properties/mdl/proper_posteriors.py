"""The sets F_m of averages at which m observations make the posterior proper."""

from __future__ import annotations

from fractions import Fraction
from functools import lru_cache, partial

from hypothesis import strategies as st

from verify import Kinds, TrivialIf, Truth, all_of, check, decide, iff, implies, sizes, trivial_if

from ..sources import mdl
from .improper_priors import Aimed, ImproperPrior, aimed
from .jensen_gap import between

_SHARES = st.builds(
    lambda part, rest: Fraction(part, part + rest), st.integers(1, 1000), st.integers(0, 1000)
)


@lru_cache(maxsize=1024)
def _is_finite_everywhere(improper: ImproperPrior, m: int) -> Truth:
    """Such a case would satisfy any theorem about F_m, and so says nothing."""
    return decide(all_of(improper.prior.is_proper(x, m) for x in improper.extremes))


def _membership(case: Aimed, miscount: int = 0, scale: Fraction = Fraction(1)) -> TrivialIf:
    [x], m = case.points, case.m
    agrees = iff(case.improper.prior.is_proper(x, m), case.improper.closed_form(scale * x, m + miscount))
    return trivial_if(_is_finite_everywhere(case.improper, m), agrees)


@check(
    "fm-membership",
    source=mdl("definition of F_m"),
    case=Kinds(aimed(points=1, anywhere=True)),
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
    closed = implies(is_proper(x0, m) & is_proper(x1, m), is_proper(between(x0, x1, s + overshoot), m))
    return trivial_if(_is_finite_everywhere(case.improper, m), closed)


@check(
    "fm-convex",
    source=mdl("proof that F_n is convex"),
    case=Kinds(aimed(points=2)),
    s=_SHARES,
    variants={"beyond the segment": partial(_convex, overshoot=1)},
)
def fm_convex(case: Aimed, s: Fraction) -> TrivialIf:
    """If x₀ and x₁ lie in F_m, so does (1−s)·x₀ + s·x₁, for s in [0, 1]."""
    return _convex(case, s)


def _increasing(case: Aimed, step: int = 1, scale: Fraction = Fraction(1)) -> TrivialIf:
    [x], m, is_proper = case.points, case.m, case.improper.prior.is_proper
    grows = implies(is_proper(x, m), is_proper(scale * x, m + step))
    return trivial_if(_is_finite_everywhere(case.improper, m), grows)


@check(
    "fm-increasing",
    source=mdl("proof that the sets F_n increase"),
    case=Kinds(aimed(points=1)),
    variants={
        "F_m within F_(m-1)": partial(_increasing, step=-1),
        "F_m/2 within F_(m+1)": partial(_increasing, scale=Fraction(1, 2)),
    },
)
def fm_increasing(case: Aimed) -> TrivialIf:
    """F_m ⊆ F_(m+1)."""
    return _increasing(case)


def _extension(case: Aimed, further: int, toward: int, share: Fraction, miscount: int = 0) -> TrivialIf:
    [x1], m, n, is_proper = case.points, case.m, case.m + further, case.improper.prior.is_proper
    # The theorem is tight where x₀ is at an end of the core.
    x0 = between(x1, case.improper.extremes[toward], share)
    extends = implies(is_proper(x1, m), is_proper(between(x0, x1, Fraction(m, n)), n - miscount))
    return trivial_if(_is_finite_everywhere(case.improper, m), extends)


@check(
    "fm-extension",
    source=mdl("proof of the extension of F_m to F_n"),
    case=Kinds(aimed(points=1)),
    further=sizes(1, 6),
    toward=st.sampled_from([0, 1]),
    share=st.just(Fraction(1)) | _SHARES,
    variants={"one observation fewer": partial(_extension, miscount=1)},
)
def fm_extension(case: Aimed, further: int, toward: int, share: Fraction) -> TrivialIf:
    """If x₁ lies in F_m, x₀ in the convex core and n > m, then (1 − m/n)·x₀ + (m/n)·x₁ lies in F_n."""
    return _extension(case, further, toward, share)

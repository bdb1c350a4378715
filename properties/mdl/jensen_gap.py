"""The gap G_s, which the proofs about F_m need to be finite."""

from __future__ import annotations

from fractions import Fraction
from typing import Any

from verify import (
    CoqProof,
    Erratum,
    Expr,
    Family,
    FiniteSupport,
    Kinds,
    Let,
    Value,
    all_of,
    claim,
    exp,
    families,
    inf,
    maximum,
    reals,
)
from verify.probability.boundary import FavouringBoundary
from verify.strategies import families_with_boundary

from ..plots import gap_and_chernoff_information
from ..sources import mdl

CONVEXITY = "proof that F_n is convex"
EXTENSION = mdl("proof that F_m extends to F_n", "Let x_s")
INTEGRAL_BOUND = mdl(f"{CONVEXITY}, last display", "denotes the Chernoff information between")
_SPLIT = mdl(CONVEXITY, "For s ∈ [0, 1] introduce")
CHERNOFF_STEP = Erratum(
    "E1",
    "proof gap",
    "Put G_s itself in place of C, or else the least max(D(x₀‖y), D(x₁‖y)) over y. Either is finite, which "
    "is all that the proofs need.",
    fault="With x_s = (1−s)·x₀ + s·x₁, two proofs about F_m bound the gap "
    "G_s = (1−s)·D(x₀‖x_s) + s·D(x₁‖x_s) by the Chernoff information C of P^{x₀} and P^{x₁}. The gap "
    "can be larger: in the inverse Gaussian family of shape 1, with x₀ = 1, x₁ = 4 and s = 1/3, G_s is "
    "1/8 and C is 9/80. It also fails on some finite supports, as on {0, 1, 2} with weights 1, 10, 1.",
)
SHARES = reals(above=0, below=1)
_FAMILIES = families()
# Few random supports are uneven enough to break the printed bound.
_UNEVEN = Kinds({"peaked": FiniteSupport(((0,), (1,), (2,)), tuple(map(Fraction, (1, 1000, 1))))})


def some_families(*names: str) -> Kinds:
    return Kinds({name: _FAMILIES.options[name] for name in names})


def between(x0: Value | Fraction, x1: Value | Fraction, s: Value | Fraction) -> Any:
    return (1 - s) * x0 + s * x1


def jensen_gap(family: Family, x0: Value, x1: Value, s: Value | Fraction) -> Value:
    """G_s = (1−s)·D(x₀‖x_s) + s·D(x₁‖x_s)."""
    middle = between(x0, x1, s)
    return (1 - s) * family.divergence(x0, middle) + s * family.divergence(x1, middle)


@claim(
    "weighted-bregman-identity",
    names=["The weighted Bregman identity", "compensation identity for two points"],
    source=_SPLIT,
    uses=["divergence-is-bregman"],
    family=_FAMILIES,
    proofs=[CoqProof("Bregman.v", "weighted_bregman_identity", "any family", whole=True)],
)
def weighted_bregman_identity(let: Let, family: Family) -> Expr:
    """KL(Pᵘ‖Pʸ) = (1−s)·D(x₀‖y) + s·D(x₁‖y) − G_s, for x₀ and x₁ in the convex core and 0 < s < 1, if y and
    x_s = (1−s)·x₀ + s·x₁ are means. Here G_s = (1−s)·D(x₀‖x_s) + s·D(x₁‖x_s). The left side, with u = x_s, is
    D(x_s‖y) as the text defines it.
    """
    x0, x1, y = let("x0", family.core), let("x1", family.core), let("y", family.means)
    s, D = let("s", SHARES), family.divergence
    middle = between(x0, x1, s)
    let.assume(family.means.contains(middle), label="x_s is a mean")
    right = (1 - s) * D(x0, y) + s * D(x1, y) - jensen_gap(family, x0, x1, s)
    return family.kl(middle, y) == right


@claim(
    "weighted-bregman-identity-on-the-boundary",
    names="The weighted Bregman identity on the boundary",
    source=_SPLIT,
    covers=["weighted-bregman-identity"],
    uses=["weighted-bregman-identity"],
    family=families_with_boundary(),
)
def weighted_bregman_identity_on_the_boundary(let: Let, family: Family) -> Expr:
    """KL(Pᵘ‖Pʸ) = (1−s)·D(x₀‖y) + s·D(x₁‖y) − G_s, for x₀, x₁ and y in the convex core and 0 < s < 1, if y or
    x_s = (1−s)·x₀ + s·x₁ lies on its boundary. Here G_s = (1−s)·D(x₀‖x_s) + s·D(x₁‖x_s). The left side, with
    u = x_s, is D(x_s‖y) as the text defines it.
    """
    core = FavouringBoundary(family.core)
    x0, x1, y = let("x0", core), let("x1", core), let("y", core)
    s, D = let("s", SHARES), family.divergence
    middle = between(x0, x1, s)
    let.assume(~family.means.contains(middle) | ~family.means.contains(y), label="on the boundary")
    right = (1 - s) * D(x0, y) + s * D(x1, y) - jensen_gap(family, x0, x1, s)
    return family.kl(middle, y) == right


@claim(
    "exp-convexity-step",
    names=["The exponential is convex", "weighted AM–GM inequality"],
    source=INTEGRAL_BOUND,
    proofs=[CoqProof("Inequalities.v", "exp_convexity_step", "the whole domain", whole=True)],
)
def exp_convexity_step(let: Let) -> Expr:
    """exp(−(1−s)·u − s·v) ≤ (1−s)·exp(−u) + s·exp(−v), for real u and v and 0 ≤ s ≤ 1."""
    u, v, s = let("u", reals()), let("v", reals()), let("s", reals(at_least=0, at_most=1))
    bounded: Expr = exp(-(1 - s) * u - s * v) <= (1 - s) * exp(-u) + s * exp(-v)
    return bounded


@claim(
    "extension-divergence-bound",
    names="A lower bound on the divergence from a weighted average",
    source=EXTENSION,
    uses=["weighted-bregman-identity", "jensen-gap-bound"],
    family=_FAMILIES,
    proofs=[CoqProof("Bregman.v", "extension_divergence_bound", "any family", whole=True)],
)
def extension_divergence_bound(let: Let, family: Family) -> Expr:
    """D(x_s‖y) ≥ s·D(x₁‖y) − G_s, for x₀ and x₁ in the convex core and 0 < s < 1, if y and
    x_s = (1−s)·x₀ + s·x₁ are means. Here G_s = (1−s)·D(x₀‖x_s) + s·D(x₁‖x_s).

    The text takes s = m/n, and prints the Chernoff information in place of G_s.
    """
    x0, x1, y = let("x0", family.core), let("x1", family.core), let("y", family.means)
    s, D = let("s", SHARES), family.divergence
    middle = between(x0, x1, s)
    let.assume(family.means.contains(middle), label="x_s is a mean")
    bounded: Expr = D(middle, y) >= s * D(x1, y) - jensen_gap(family, x0, x1, s)
    return bounded


@claim(
    "extension-divergence-bound-on-the-boundary",
    names="The lower bound on the divergence, on the boundary",
    source=EXTENSION,
    covers=["extension-divergence-bound"],
    uses=["extension-divergence-bound"],
    family=families_with_boundary(),
)
def extension_divergence_bound_on_the_boundary(let: Let, family: Family) -> Expr:
    """D(x_s‖y) ≥ s·D(x₁‖y) − G_s, for x₀, x₁ and y in the convex core and 0 < s < 1, if y or
    x_s = (1−s)·x₀ + s·x₁ lies on its boundary. Here G_s = (1−s)·D(x₀‖x_s) + s·D(x₁‖x_s).
    """
    core = FavouringBoundary(family.core)
    x0, x1, y = let("x0", core), let("x1", core), let("y", core)
    s, D = let("s", SHARES), family.divergence
    middle = between(x0, x1, s)
    let.assume(~family.means.contains(middle) | ~family.means.contains(y), label="on the boundary")
    bounded: Expr = D(middle, y) >= s * D(x1, y) - jensen_gap(family, x0, x1, s)
    return bounded


@claim(
    "jensen-gap-bound",
    names=[
        "The Jensen gap is bounded",
        "Jensen–Bregman divergence",
        "skew Jensen divergence",
        "Bregman radius",
    ],
    source=_SPLIT,
    uses=["weighted-bregman-identity"],
    family=_FAMILIES,
    proofs=[CoqProof("Bregman.v", "jensen_gap_bound", "any family", whole=True)],
)
def jensen_gap_bound(let: Let, family: Family) -> Expr:
    """The gap G_s = (1−s)·D(x₀‖x_s) + s·D(x₁‖x_s) satisfies 0 ≤ G_s ≤ max(D(x₀‖y), D(x₁‖y)) for every mean y.
    Here x₀ and x₁ lie in the convex core, 0 < s < 1, and x_s = (1−s)·x₀ + s·x₁ is a mean.

    The bound is finite when y is a mean x_t = (1−t)·x₀ + t·x₁ with 0 < t < 1. This is the repair of E1, and
    no theorem of the text, which prints the Chernoff information as the bound.
    """
    x0, x1, y = let("x0", family.core), let("x1", family.core), let("y", family.means)
    s, t = let("s", SHARES), let("t", SHARES)
    D, gap, on_segment = family.divergence, jensen_gap(family, x0, x1, s), between(x0, x1, t)
    let.assume(family.means.contains(between(x0, x1, s)), label="x_s is a mean")
    let.assume(family.means.contains(on_segment), label="x_t is a mean")
    radius = maximum(D(x0, on_segment), D(x1, on_segment))
    return all_of([gap >= 0, gap <= radius, radius < inf, gap <= maximum(D(x0, y), D(x1, y))])


@claim(
    "jensen-gap-bound-on-the-boundary",
    names="The Jensen gap is bounded on the boundary",
    source=_SPLIT,
    covers=["jensen-gap-bound"],
    uses=["jensen-gap-bound"],
    family=families_with_boundary(),
)
def jensen_gap_bound_on_the_boundary(let: Let, family: Family) -> Expr:
    """The gap G_s = (1−s)·D(x₀‖x_s) + s·D(x₁‖x_s) satisfies 0 ≤ G_s ≤ max(D(x₀‖y), D(x₁‖y)) also if y, or the
    segment from x₀ to x₁, lies on the boundary of the convex core. Here x_s = (1−s)·x₀ + s·x₁ and 0 < s < 1.

    The bound holds too with any inner point x_t of the segment for y, and there it is finite.
    """
    core = FavouringBoundary(family.core)
    x0, x1, y = let("x0", core), let("x1", core), let("y", core)
    s, t = let("s", SHARES), let("t", SHARES)
    D, gap, on_segment = family.divergence, jensen_gap(family, x0, x1, s), between(x0, x1, t)
    let.assume(~family.means.contains(on_segment) | ~family.means.contains(y), label="on the boundary")
    radius = maximum(D(x0, on_segment), D(x1, on_segment))
    return all_of([gap >= 0, gap <= radius, radius < inf, gap <= maximum(D(x0, y), D(x1, y))])


@claim(
    "jensen-gap-bound-as-printed",
    names=[
        "The Jensen gap is at most the Chernoff information, as printed",
        "Chernoff bound on the Jensen gap",
    ],
    plot=gap_and_chernoff_information,
    source=_SPLIT,
    erratum=CHERNOFF_STEP,
    family=_FAMILIES | _UNEVEN,
    proofs=[
        CoqProof(
            "ChernoffStep.v",
            "chernoff_step_fails",
            "The inverse Gaussian of shape 1, with x₀ = 1, x₁ = 4 and s = 1/3. C is proved to be the "
            "supremum of the skew Jensen gap of ln Z. Assumed: ln Z(b) = −√(−2b), and D has Bregman form.",
            refutes=True,
        )
    ],
)
def jensen_gap_bound_as_printed(let: Let, family: Family) -> Expr:
    """For means x₀ and x₁ and 0 < s < 1, the gap G_s = (1−s)·D(x₀‖x_s) + s·D(x₁‖x_s) is at most the Chernoff
    information C of the members P^{x₀} and P^{x₁}. Here x_s = (1−s)·x₀ + s·x₁.

    It fails on some finite supports too. Over the weights 1, 10, 1 on {0, 1, 2}, with x₀ = 1/2, x₁ = 3/2 and
    s = 1/2, G_s is 0.6356 and C is 0.5301.
    """
    x0, x1, s = let("x0", family.means), let("x1", family.means), let("s", SHARES)
    return jensen_gap(family, x0, x1, s) <= family.chernoff_information(x0, x1)

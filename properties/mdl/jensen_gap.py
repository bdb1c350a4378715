"""The gap G_s, which the proofs about F_m need to be finite."""

from __future__ import annotations

from fractions import Fraction
from typing import Any

from verify import (
    CoqProof,
    Erratum,
    Expr,
    Family,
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

CHERNOFF_STEP = Erratum(
    "E1", "proof gap", "Bound the gap by G_s itself, or by the least max(D(x₀‖y), D(x₁‖y)) over y."
)
SHARES = reals(above=0, below=1)
_FAMILIES = families()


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
    source=mdl("proof that F_n is convex"),
    uses=["divergence-is-bregman"],
    family=_FAMILIES,
    proofs=[CoqProof("Bregman.v", "weighted_bregman_identity", "any family", whole=True)],
)
def weighted_bregman_identity(let: Let, family: Family) -> Expr:
    """D(x_s‖y) = (1−s)·D(x₀‖y) + s·D(x₁‖y) − G_s, for x₀ and x₁ in the core, 0 < s < 1 and means x_s, y."""
    x0, x1, y = let("x0", family.core), let("x1", family.core), let("y", family.means)
    s, D = let("s", SHARES), family.divergence
    middle = between(x0, x1, s)
    let.assume(family.means.contains(middle), label="x_s is a mean")
    right = (1 - s) * D(x0, y) + s * D(x1, y) - jensen_gap(family, x0, x1, s)
    return family.kl(middle, y) == right


@claim(
    "weighted-bregman-identity-on-the-boundary",
    source=mdl("proof that F_n is convex"),
    covers=["weighted-bregman-identity"],
    uses=["weighted-bregman-identity"],
    family=families_with_boundary(),
)
def weighted_bregman_identity_on_the_boundary(let: Let, family: Family) -> Expr:
    """D(x_s‖y) = (1−s)·D(x₀‖y) + s·D(x₁‖y) − G_s, where x_s or y lies on the boundary of the convex core."""
    core = FavouringBoundary(family.core)
    x0, x1, y = let("x0", core), let("x1", core), let("y", core)
    s, D = let("s", SHARES), family.divergence
    middle = between(x0, x1, s)
    let.assume(~family.means.contains(middle) | ~family.means.contains(y), label="on the boundary")
    right = (1 - s) * D(x0, y) + s * D(x1, y) - jensen_gap(family, x0, x1, s)
    return family.kl(middle, y) == right


@claim(
    "exp-convexity-step",
    source=mdl("proof that F_n is convex"),
    proofs=[CoqProof("Inequalities.v", "exp_convexity_step", "the whole domain", whole=True)],
)
def exp_convexity_step(let: Let) -> Expr:
    """exp(−(1−s)·u − s·v) ≤ (1−s)·exp(−u) + s·exp(−v), for real u and v and 0 ≤ s ≤ 1."""
    u, v, s = let("u", reals()), let("v", reals()), let("s", reals(at_least=0, at_most=1))
    bounded: Expr = exp(-(1 - s) * u - s * v) <= (1 - s) * exp(-u) + s * exp(-v)
    return bounded


@claim(
    "extension-divergence-bound",
    source=mdl("proof of the extension of F_m to F_n, repaired"),
    uses=["weighted-bregman-identity"],
    family=_FAMILIES,
    proofs=[CoqProof("Bregman.v", "extension_divergence_bound", "any family", whole=True)],
)
def extension_divergence_bound(let: Let, family: Family) -> Expr:
    """D(x_s‖y) ≥ s·D(x₁‖y) − G_s, for x₀ and x₁ in the convex core, any s = m/n < 1 and means x_s and y."""
    x0, x1, y = let("x0", family.core), let("x1", family.core), let("y", family.means)
    s, D = let("s", SHARES), family.divergence
    middle = between(x0, x1, s)
    let.assume(family.means.contains(middle), label="x_s is a mean")
    bounded: Expr = D(middle, y) >= s * D(x1, y) - jensen_gap(family, x0, x1, s)
    return bounded


@claim(
    "extension-divergence-bound-on-the-boundary",
    source=mdl("proof of the extension of F_m to F_n, repaired"),
    covers=["extension-divergence-bound"],
    uses=["extension-divergence-bound"],
    family=families_with_boundary(),
)
def extension_divergence_bound_on_the_boundary(let: Let, family: Family) -> Expr:
    """D(x_s‖y) ≥ s·D(x₁‖y) − G_s, where x_s or y lies on the boundary of the convex core."""
    core = FavouringBoundary(family.core)
    x0, x1, y = let("x0", core), let("x1", core), let("y", core)
    s, D = let("s", SHARES), family.divergence
    middle = between(x0, x1, s)
    let.assume(~family.means.contains(middle) | ~family.means.contains(y), label="on the boundary")
    bounded: Expr = D(middle, y) >= s * D(x1, y) - jensen_gap(family, x0, x1, s)
    return bounded


@claim(
    "jensen-gap-bound",
    source=mdl("proof that F_n is convex, repaired"),
    uses=["weighted-bregman-identity"],
    family=_FAMILIES,
    proofs=[CoqProof("Bregman.v", "jensen_gap_bound", "any family", whole=True)],
)
def jensen_gap_bound(let: Let, family: Family) -> Expr:
    """0 ≤ G_s ≤ min over y of max(D(x₀‖y), D(x₁‖y)) < ∞, where G_s = (1−s)·D(x₀‖x_s) + s·D(x₁‖x_s).

    Here x₀ and x₁ lie in the convex core, 0 < s < 1, and x_s is a mean. Below a minimum means below every
    value: y ranges over the means, and x_t over those inside the segment.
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
    source=mdl("proof that F_n is convex, repaired"),
    covers=["jensen-gap-bound"],
    uses=["jensen-gap-bound"],
    family=families_with_boundary(),
)
def jensen_gap_bound_on_the_boundary(let: Let, family: Family) -> Expr:
    """0 ≤ G_s ≤ max(D(x₀‖y), D(x₁‖y)), where the segment from x₀ to x₁ or y lies on the core's boundary.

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
    plot=gap_and_chernoff_information,
    source=mdl("proof that F_n is convex"),
    erratum=CHERNOFF_STEP,
    family=_FAMILIES,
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
    """G_s ≤ C(P^x₀, P^x₁), the Chernoff information."""
    x0, x1, s = let("x0", family.means), let("x1", family.means), let("s", SHARES)
    return jensen_gap(family, x0, x1, s) <= family.chernoff_information(x0, x1)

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

from ..plots import gap_and_chernoff_information
from ..sources import mdl

CHERNOFF_STEP = Erratum(
    "E1", "proof gap", "Bound the gap by G_s itself, or by the least max(D(x₀‖y), D(x₁‖y)) over y."
)
SHARES = reals(above=0, below=1)
_FAMILIES = families()


def some_families(*names: str) -> Kinds:
    return Kinds({name: _FAMILIES.options[name] for name in names})


_SEVERAL = some_families(
    "gaussian", "binomial", "poisson", "gamma", "inverse-gaussian", "categorical", "random-2d"
)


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
    family=_SEVERAL,
    proofs=[
        CoqProof(
            "Bregman.v",
            "weighted_bregman_identity",
            "Any generator, dimension and real s. Assumed: the divergences are finite and have Bregman form.",
        )
    ],
)
def weighted_bregman_identity(let: Let, family: Family) -> Expr:
    """D(x_s‖y) = (1−s)·D(x₀‖y) + s·D(x₁‖y) − G_s, for x₀, x₁ and y in the convex core and 0 < s < 1."""
    x0, x1, y = let("x0", family.core), let("x1", family.core), let("y", family.core)
    s, D = let("s", SHARES), family.divergence
    right = (1 - s) * D(x0, y) + s * D(x1, y) - jensen_gap(family, x0, x1, s)
    return family.kl(between(x0, x1, s), y) == right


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
    family=_SEVERAL,
    proofs=[
        CoqProof(
            "Bregman.v",
            "extension_divergence_bound",
            "Any dimension and s ≤ 1. Assumed: the divergences are finite and have Bregman form, and the "
            "generator lies above its tangent at y.",
        )
    ],
)
def extension_divergence_bound(let: Let, family: Family) -> Expr:
    """D(x_s‖y) ≥ s·D(x₁‖y) − G_s, for x₀, x₁ and y in the convex core and any s = m/n < 1."""
    x0, x1, y = let("x0", family.core), let("x1", family.core), let("y", family.core)
    s, D = let("s", SHARES), family.divergence
    bounded: Expr = D(between(x0, x1, s), y) >= s * D(x1, y) - jensen_gap(family, x0, x1, s)
    return bounded


@claim(
    "jensen-gap-bound",
    source=mdl("proof that F_n is convex, repaired"),
    uses=["weighted-bregman-identity"],
    family=_FAMILIES,
    proofs=[
        CoqProof(
            "Bregman.v",
            "jensen_gap_bound",
            "Any dimension; x₀ and x₁ may lie on the boundary. Assumed: the divergences are finite and have"
            " Bregman form, the core is convex, and the generator lies above its tangents at x_s and y, as "
            "is proved for Gaussians and for positive Poisson means. That the minimum is attained is not "
            "proved.",
        )
    ],
)
def jensen_gap_bound(let: Let, family: Family) -> Expr:
    """0 ≤ G_s ≤ min over y of max(D(x₀‖y), D(x₁‖y)) < ∞, where G_s = (1−s)·D(x₀‖x_s) + s·D(x₁‖x_s).

    Below a minimum means below every value: y ranges over the core, and x_t over the segment, where the
    minimum lies.
    """
    x0, x1, y = let("x0", family.core), let("x1", family.core), let("y", family.core)
    s, t = let("s", SHARES), let("t", SHARES)
    D, gap, on_segment = family.divergence, jensen_gap(family, x0, x1, s), between(x0, x1, t)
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

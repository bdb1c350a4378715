"""The inequalities between prior integrals I_m(x) = ∫ exp(−m·D(x‖y)) dν(y) behind the theorems on F_m."""

from __future__ import annotations

from fractions import Fraction

from verify import Atoms, CoqProof, Expr, Family, Let, Prior, Value, claim, exp, rational, sizes
from verify.strategies import finite_priors
from verify.theory.prior_spaces import PriorSpace

from ..sources import mdl
from .improper_spaces import near_the_edge
from .jensen_gap import CHERNOFF_STEP, SHARES, between, some_families

_FILE, _ANY_PRIOR = "ProperPosteriors.v", "any family, and any prior on its means, proper or not"
_SPACES = finite_priors(atoms=3) | near_the_edge()
_CONVEX_STEPS = ["weighted-bregman-identity", "exp-convexity-step"]
# The printed bounds fail here, even for a prior on one point.
_SKEWED = some_families("inverse-gaussian")


def _gap(family: Family, x0: Value, x1: Value, s: Value) -> Value:
    """G_s = (1−s)·D(x₀‖x_s) + s·D(x₁‖x_s), by way of the conjugate A*, which needs no member of mean x_s."""
    return (1 - s) * family.conjugate(x0) + s * family.conjugate(x1) - family.conjugate(between(x0, x1, s))


@claim(
    "fm-convex-bound",
    source=mdl("proof that F_n is convex, repaired"),
    uses=_CONVEX_STEPS,
    space=_SPACES,
    proofs=[CoqProof(_FILE, "fm_convex_bound", _ANY_PRIOR, whole=True)],
)
def fm_convex_bound(let: Let, space: PriorSpace) -> Expr:
    """I_m(x_s) ≤ exp(m·G_s)·((1−s)·I_m(x₀) + s·I_m(x₁)), for distinct x₀ and x₁ in F_m."""
    nu, m = space.prior(let, "nu"), space.sample_size(let, "m")
    x0, x1, s = space.point(let, "x0"), space.point(let, "x1"), let("s", SHARES)
    let.assume(nu.is_proper(x0, m))
    let.assume(nu.is_proper(x1, m))
    # At x₀ = x₁ the two sides are one integral.
    let.assume(x0 != x1)
    mixture = (1 - s) * nu.integral(x0, m) + s * nu.integral(x1, m)
    return nu.integral(between(x0, x1, s), m) <= exp(m * _gap(space.family, x0, x1, s)) * mixture


@claim(
    "fm-convex-bound-as-printed",
    source=mdl("proof that F_n is convex"),
    uses=_CONVEX_STEPS,
    erratum=CHERNOFF_STEP,
    family=_SKEWED,
    m=sizes(1, 8),
)
def fm_convex_bound_as_printed(let: Let, family: Family, m: int) -> Expr:
    """I_m(x_s) ≤ exp(m·C)·((1−s)·I_m(x₀) + s·I_m(x₁)), with C the Chernoff information of P^x₀ and P^x₁."""
    x0, x1, s = let("x0", family.means), let("x1", family.means), let("s", SHARES)
    prior = Prior(family, Atoms([let("y", family.means)], [1]))
    mixture = (1 - s) * prior.integral(x0, m) + s * prior.integral(x1, m)
    return prior.integral(between(x0, x1, s), m) <= exp(m * family.chernoff_information(x0, x1)) * mixture


@claim(
    "prior-integral-decreasing",
    source=mdl("proof that the sets F_n increase"),
    uses=["divergence-is-kl"],
    space=_SPACES,
    proofs=[CoqProof(_FILE, "prior_integral_decreasing", _ANY_PRIOR, whole=True)],
)
def prior_integral_decreasing(let: Let, space: PriorSpace) -> Expr:
    """I_(m+1)(x) ≤ I_m(x), for x in F_m."""
    nu, m, x = space.prior(let, "nu"), space.sample_size(let, "m"), space.point(let, "x")
    let.assume(nu.is_proper(x, m))
    return nu.integral(x, m + 1) <= nu.integral(x, m)


@claim(
    "fm-extension-bound",
    source=mdl("proof of the extension of F_m to F_n, repaired"),
    uses=["extension-divergence-bound"],
    space=_SPACES,
    further=sizes(1, 6),
    proofs=[CoqProof(_FILE, "fm_extension_bound", _ANY_PRIOR, whole=True)],
)
def fm_extension_bound(let: Let, space: PriorSpace, further: int) -> Expr:
    """I_n(x_s) ≤ exp(n·G_s)·I_m(x₁), for x₁ in F_m, x₀ in the convex core and s = m/n < 1."""
    nu, m = space.prior(let, "nu"), space.sample_size(let, "m")
    x0, x1 = let("x0", space.data), space.point(let, "x1")
    n = m + further
    s = rational(m) / n
    let.assume(nu.is_proper(x1, m))
    factor = exp(n * _gap(space.family, x0, x1, s))
    return nu.integral(between(x0, x1, s), n) <= factor * nu.integral(x1, m)


@claim(
    "fm-extension-bound-as-printed",
    source=mdl("proof of the extension of F_m to F_n"),
    uses=["weighted-bregman-identity"],
    erratum=CHERNOFF_STEP,
    family=_SKEWED,
    m=sizes(1, 8),
    further=sizes(1, 6),
)
def fm_extension_bound_as_printed(let: Let, family: Family, m: int, further: int) -> Expr:
    """I_n(x_s) ≤ exp(n·C)·I_m(x₁) for s = m/n < 1, with C the Chernoff information of P^x₀ and P^x₁."""
    x0, x1, n = let("x0", family.means), let("x1", family.means), m + further
    prior = Prior(family, Atoms([let("y", family.means)], [1]))
    factor = exp(n * family.chernoff_information(x0, x1))
    return prior.integral(between(x0, x1, Fraction(m, n)), n) <= factor * prior.integral(x1, m)

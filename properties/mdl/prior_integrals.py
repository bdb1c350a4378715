"""The inequalities between prior integrals I_m(x) = ∫ exp(−m·D(x‖y)) dν(y) behind the theorems on F_m."""

from __future__ import annotations

from verify import Atoms, CoqProof, Expr, Family, Let, Prior, Value, claim, exp, rational, sizes
from verify.strategies import finite_priors
from verify.theory.prior_spaces import PriorSpace

from ..sources import mdl
from .improper_spaces import near_the_edge
from .jensen_gap import CHERNOFF_STEP, EXTENSION, INTEGRAL_BOUND, SHARES, between, some_families

INCREASE = mdl("proof that the sets F_n increase", "Next we note that")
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
    names="The prior integral between two averages is bounded",
    source=INTEGRAL_BOUND,
    uses=[*_CONVEX_STEPS, "jensen-gap-bound"],
    space=_SPACES,
    proofs=[CoqProof(_FILE, "fm_convex_bound", _ANY_PRIOR, whole=True)],
)
def fm_convex_bound(let: Let, space: PriorSpace) -> Expr:
    """I_m(x_s) ≤ exp(m·G_s)·((1−s)·I_m(x₀) + s·I_m(x₁)), for a prior on the means M, distinct x₀ and x₁ in
    F_m and 0 < s < 1. Here x_s = (1−s)·x₀ + s·x₁ and G_s = (1−s)·A*(x₀) + s·A*(x₁) − A*(x_s). If x_s is a
    mean, that is the gap (1−s)·D(x₀‖x_s) + s·D(x₁‖x_s).
    """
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
    names="The Chernoff information bounds the prior integral between two averages, as printed",
    source=INTEGRAL_BOUND,
    uses=[*_CONVEX_STEPS, "jensen-gap-bound-as-printed"],
    erratum=CHERNOFF_STEP,
    family=_SKEWED,
    m=sizes(1, 8),
)
def fm_convex_bound_as_printed(let: Let, family: Family, m: int) -> Expr:
    """I_m(x_s) ≤ exp(m·C)·((1−s)·I_m(x₀) + s·I_m(x₁)), for means x₀ and x₁ and 0 < s < 1. Here
    x_s = (1−s)·x₀ + s·x₁, and C is the Chernoff information of the members P^{x₀} and P^{x₁}.

    It is tested with a prior on a single mean y.
    """
    x0, x1, s = let("x0", family.means), let("x1", family.means), let("s", SHARES)
    prior = Prior(family, Atoms([let("y", family.means)], [1]))
    mixture = (1 - s) * prior.integral(x0, m) + s * prior.integral(x1, m)
    return prior.integral(between(x0, x1, s), m) <= exp(m * family.chernoff_information(x0, x1)) * mixture


@claim(
    "prior-integral-decreasing",
    names="The prior integral decreases with the sample size",
    source=INCREASE,
    uses=["divergence-is-kl"],
    space=_SPACES,
    proofs=[CoqProof(_FILE, "prior_integral_decreasing", _ANY_PRIOR, whole=True)],
)
def prior_integral_decreasing(let: Let, space: PriorSpace) -> Expr:
    """I_{m+1}(x) ≤ I_m(x), for every prior ν on the means M, sample size m and average x in F_m."""
    nu, m, x = space.prior(let, "nu"), space.sample_size(let, "m"), space.point(let, "x")
    let.assume(nu.is_proper(x, m))
    return nu.integral(x, m + 1) <= nu.integral(x, m)


@claim(
    "fm-extension-bound",
    names="The prior integral of a longer sample is bounded",
    source=EXTENSION,
    uses=["extension-divergence-bound", "jensen-gap-bound"],
    space=_SPACES,
    further=sizes(1, 6),
    proofs=[CoqProof(_FILE, "fm_extension_bound", _ANY_PRIOR, whole=True)],
)
def fm_extension_bound(let: Let, space: PriorSpace, further: int) -> Expr:
    """I_{m+k}(u) ≤ exp((m + k)·G_s)·I_m(x₁), for a prior on the means M, sample sizes m and k, x₁ in F_m and
    x₀ in the convex core. Here s = m/(m + k), u = (1−s)·x₀ + s·x₁ and G_s = (1−s)·A*(x₀) + s·A*(x₁) − A*(u).
    If u is a mean, that is the gap (1−s)·D(x₀‖u) + s·D(x₁‖u). The text writes n for m + k, and x_s for u.
    """
    nu, m = space.prior(let, "nu"), space.sample_size(let, "m")
    x0, x1 = let("x0", space.data), space.point(let, "x1")
    n = m + further
    s = rational(m) / n
    let.assume(nu.is_proper(x1, m))
    factor = exp(n * _gap(space.family, x0, x1, s))
    return nu.integral(between(x0, x1, s), n) <= factor * nu.integral(x1, m)


@claim(
    "fm-extension-bound-as-printed",
    names="The Chernoff information bounds the prior integral of a longer sample, as printed",
    source=EXTENSION,
    uses=["weighted-bregman-identity", "jensen-gap-bound-as-printed"],
    erratum=CHERNOFF_STEP,
    family=_SKEWED,
    m=sizes(1, 8),
    further=sizes(1, 6),
)
def fm_extension_bound_as_printed(let: Let, family: Family, m: int, further: int) -> Expr:
    """I_{m+k}((1−s)·x₀ + s·x₁) ≤ exp((m + k)·C)·I_m(x₁), for sample sizes m and k and means x₀ and x₁. Here
    s = m/(m + k), and C is the Chernoff information of the members P^{x₀} and P^{x₁}. The text writes n for
    m + k.

    It is tested with a prior on a single mean y.
    """
    x0, x1, n = let("x0", family.means), let("x1", family.means), m + further
    prior = Prior(family, Atoms([let("y", family.means)], [1]))
    factor = exp(n * family.chernoff_information(x0, x1))
    return prior.integral(between(x0, x1, rational(m) / n), n) <= factor * prior.integral(x1, m)

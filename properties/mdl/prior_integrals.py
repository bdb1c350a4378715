"""The inequalities between prior integrals I_m(x) = ∫ exp(−m·D(x‖y)) dν(y) behind the theorems on F_m."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction

from verify import AbstractPrior, Atoms, Expr, Family, Let, Prior, Value, claim, exp, families, reals, sizes

from ..sources import mdl
from .aimed_cases import ON_THE_LINE, Aimed, aimed
from .jensen_gap import CHERNOFF_STEP, SHARES, between, jensen_gap, some_families

_IMPROPER = aimed(ON_THE_LINE, points=0)
# Each family gets a prior on three random means. The improper priors need enclosed integrals.
_MODELS = families() | _IMPROPER
_CONVEX_STEPS = ["weighted-bregman-identity", "exp-convexity-step"]
# The printed bounds fail here, even for a prior on one point.
_SKEWED = some_families("inverse-gaussian")


def _setting(let: Let, model: Family | Aimed, size: int) -> tuple[AbstractPrior, int, Callable[[str], Value]]:
    """The prior, the sample size m, and a way to declare points of F_m."""
    if isinstance(model, Family):
        atoms = Atoms(let("y", model.means, size=3), let("weight", reals(above=0), size=3))
        return Prior(model, atoms), size, lambda name: let(name, model.core)
    # On a single point the bounds are equalities, which no enclosure confirms.
    prior, m = model.improper.prior, model.m + model.improper.has_one_point(model.m)

    def proper_point(name: str) -> Value:
        x = let(name, prior.family.core, near=[edge for edge, _ in model.improper.edges(m)])
        let.assume(prior.is_proper(x, m))
        return x

    return prior, m, proper_point


@claim(
    "fm-convex-bound",
    source=mdl("proof that F_n is convex, repaired"),
    uses=_CONVEX_STEPS,
    model=_MODELS,
    size=sizes(1, 8),
)
def fm_convex_bound(let: Let, model: Family | Aimed, size: int) -> Expr:
    """I_m(x_s) ≤ exp(m·G_s)·((1−s)·I_m(x₀) + s·I_m(x₁)), for distinct x₀ and x₁ in F_m."""
    prior, m, proper_point = _setting(let, model, size)
    x0, x1, s = proper_point("x0"), proper_point("x1"), let("s", SHARES)
    # At x₀ = x₁ the two sides are one integral.
    let.assume(x0 != x1)
    mixture = (1 - s) * prior.integral(x0, m) + s * prior.integral(x1, m)
    return prior.integral(between(x0, x1, s), m) <= exp(m * jensen_gap(prior.family, x0, x1, s)) * mixture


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
    model=_MODELS,
    size=sizes(1, 8),
)
def prior_integral_decreasing(let: Let, model: Family | Aimed, size: int) -> Expr:
    """I_(m+1)(x) ≤ I_m(x), for x in F_m."""
    prior, m, proper_point = _setting(let, model, size)
    x = proper_point("x")
    return prior.integral(x, m + 1) <= prior.integral(x, m)


@claim(
    "fm-extension-bound",
    source=mdl("proof of the extension of F_m to F_n, repaired"),
    uses=["extension-divergence-bound"],
    model=_MODELS,
    size=sizes(1, 8),
    further=sizes(1, 6),
)
def fm_extension_bound(let: Let, model: Family | Aimed, size: int, further: int) -> Expr:
    """I_n(x_s) ≤ exp(n·G_s)·I_m(x₁), for x₁ in F_m, x₀ in the convex core and s = m/n < 1."""
    prior, m, proper_point = _setting(let, model, size)
    x0, x1, n = let("x0", prior.family.core), proper_point("x1"), m + further
    s = Fraction(m, n)
    factor = exp(n * jensen_gap(prior.family, x0, x1, s))
    return prior.integral(between(x0, x1, s), n) <= factor * prior.integral(x1, m)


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

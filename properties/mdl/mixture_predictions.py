"""The predictions of a Bayes mixture, its posteriors, and the prior that they determine."""

from __future__ import annotations

from collections.abc import Callable

from verify import (
    Atoms,
    CoqProof,
    Erratum,
    Expr,
    Family,
    Kinds,
    Let,
    Mixture,
    Prior,
    Value,
    Vector,
    claim,
    dot,
    exp,
    families,
    implies,
    inf,
    mean,
    product,
    reals,
    recover_prior,
    sizes,
    total,
)
from verify.strategies import finite_priors
from verify.theory.prior_spaces import FinitePriors

from ..sources import mdl

_DEFINITION = mdl("definition of an exponential prediction system")
_CONDITIONS = mdl("exchangeability, sufficiency and consistency of predictors")
_PROOF = mdl("proof that a prediction system has a prior")
_SIGN = "The prior is the mixing measure times exp(+m·D(x̄‖z)), so L_x divides where the text multiplies."

# These claims draw their own sizes.
PRIORS = finite_priors(most_observations=1)


def _proved(theorem: str, scope: str = "every prior that the past makes proper") -> list[CoqProof]:
    return [CoqProof("Mixtures.v", theorem, f"every family, {scope}, and any lengths", whole=True)]


@claim(
    "mixture-exchangeable",
    source=_CONDITIONS,
    proofs=_proved("mixture_exchangeable", "every prior of finite mass"),
    space=PRIORS,
    i=sizes(0, 1),
    j=sizes(1, 2),
    k=sizes(1, 2),
    rest=sizes(0, 1),
)
def mixture_exchangeable(let: Let, space: FinitePriors, i: int, j: int, k: int, rest: int) -> Expr:
    """A Bayes mixture that predicts symbol by symbol gives a sequence the same density in any order.

    Every order comes from exchanges of two neighbouring blocks.
    """
    nu, core = space.prior(let, "nu"), space.family.core
    before, after = let("before", core, size=i), let("after", core, size=rest)
    xs, ys = let("x", core, size=j), let("y", core, size=k)
    let.assume(nu.measure.mass < inf)
    Q = Mixture(nu)
    return product(Q.predictions([*before, *ys, *xs, *after])) == Q.likelihood([*before, *xs, *ys, *after])


@claim(
    "predictor-sufficiency",
    source=_CONDITIONS,
    uses=["posterior-sufficiency"],
    proofs=_proved("predictor_sufficiency"),
    space=PRIORS,
    m=sizes(1, 3),
    k=sizes(1, 2),
)
def predictor_sufficiency(let: Let, space: FinitePriors, m: int, k: int) -> Expr:
    """A mixture predicts alike after all pasts of one length and sum: as the prior exp(−m·D(x̄‖z))·ν does."""
    nu, family = space.prior(let, "nu"), space.family
    past, future = let("x", family.core, size=m), let("next", family.core, size=k)
    let.assume(nu.is_proper(mean(past), m))
    # Bayes' rule for one observation at a time never forms the sum.
    by_bayes = nu.measure.reweighted(
        lambda z: total(family.log_likelihood(family.canonical(z), x) for x in past)
    )
    by_average = nu.measure.reweighted(lambda z: -m * family.divergence(mean(past), z))
    predicted = Mixture(Prior(family, by_bayes)).likelihood(future)
    is_prediction = Mixture(nu).likelihood(future, past) == predicted
    return is_prediction & (predicted == Mixture(Prior(family, by_average)).likelihood(future))


@claim(
    "predictor-consistency",
    source=_CONDITIONS,
    proofs=_proved("predictor_consistency"),
    space=PRIORS,
    start=sizes(0, 1),
    step=sizes(1, 2),
    k=sizes(1, 2),
)
def predictor_consistency(let: Let, space: FinitePriors, start: int, step: int, k: int) -> Expr:
    """Q(xⁿ | xˡ) = Q(xⁿ | xᵐ)·Q(xᵐ | xˡ) for a mixture Q and l < m < n, if xˡ makes its prior proper."""
    nu, family = space.prior(let, "nu"), space.family
    past, middle = let("past", family.core, size=start), let("middle", family.core, size=step)
    future, Q, D, m = let("next", family.core, size=k), Mixture(nu), family.divergence, start + step
    let.assume(
        nu.measure.is_integrable(lambda z: exp(-total(D(x, z) for x in past))), label="xˡ makes ν proper"
    )
    # As quotients of the same marginals, the factors would cancel whatever those were.
    after_m = Mixture(Prior(family, nu.measure.reweighted(lambda z: -m * D(mean([*past, *middle]), z))))
    return Q.likelihood([*middle, *future], past) == after_m.likelihood(future) * Q.likelihood(middle, past)


@claim(
    "predictive-mixture",
    source=_DEFINITION,
    uses=["lauritzen-mixture"],
    proofs=_proved("predictive_mixture"),
    space=PRIORS,
    m=sizes(1, 3),
)
def predictive_mixture(let: Let, space: FinitePriors, m: int) -> Expr:
    """Q(x | xᵐ) = ∫ exp(b(z)·x − A(b(z))) dη_x(z), where η_x is the mixing measure after xᵐ.

    If the prior has a finite mass, that is Q(xᵐ, x)/Q(xᵐ).
    """
    nu, family = space.prior(let, "nu"), space.family
    past, x = let("x", family.core, size=m), let("next", family.core)
    let.assume(nu.is_proper(mean(past), m))
    Q, b, A = Mixture(nu), family.canonical, family.log_partition
    mixed = Q.posterior(past).integrate(lambda z: exp(dot(b(z), x) - A(b(z))))
    is_quotient = Q.likelihood([*past, x]) / Q.likelihood(past) == mixed
    return (Q.likelihood([x], past) == mixed) & implies(nu.measure.mass < inf, is_quotient)


@claim(
    "posterior-update",
    source=_DEFINITION,
    uses=["posterior-one-step"],
    proofs=_proved("posterior_update"),
    space=PRIORS,
    m=sizes(1, 3),
)
def posterior_update(let: Let, space: FinitePriors, m: int) -> Expr:
    """The mixing measure after xᵐ, weighted by exp(−D(x‖z)) and normalised, is the one after xᵐ and x."""
    nu, family = space.prior(let, "nu"), space.family
    past, x, z = let("x", family.core, size=m), let("next", family.core), space.member(let, "z", nu)
    let.assume(nu.is_proper(mean(past), m))
    Q = Mixture(nu)
    weighted = Q.posterior(past).reweighted(lambda y: -family.divergence(x, y))
    return weighted.density(z) / weighted.mass == Q.posterior([*past, x]).density(z)


_TWO_PASTS = {"source": _PROOF, "m": sizes(1, 3), "k": sizes(1, 2)}


def _weight(family: Family, past: Value, m: int) -> Callable[[Value], Expr]:
    """L_x(z) = exp(−m·D(x̄‖z))."""
    return lambda z: exp(-m * family.divergence(mean(past), z))


@claim(
    "posteriors-commute",
    uses=["posterior-update", "posterior-factorization"],
    proofs=_proved("posteriors_commute"),
    space=PRIORS,
    **_TWO_PASTS,
)
def posteriors_commute(let: Let, space: FinitePriors, m: int, k: int) -> Expr:
    """The mixing measure after xᵐ, updated by yᵏ, is the mixing measure after yᵏ, updated by xᵐ."""
    nu, family = space.prior(let, "nu"), space.family
    xs, ys, z = let("x", family.core, size=m), let("y", family.core, size=k), space.member(let, "z", nu)
    let.assume(nu.is_proper(mean(xs), m))
    let.assume(nu.is_proper(mean(ys), k))
    eta_x, eta_y = Mixture(nu).posterior(xs), Mixture(nu).posterior(ys)
    L_x, L_y = _weight(family, xs, m), _weight(family, ys, k)
    return eta_x.density(z) * L_y(z) / eta_x.integrate(L_y) == eta_y.density(z) * L_x(z) / eta_y.integrate(
        L_x
    )


@claim(
    "posterior-ratio",
    uses=["posteriors-commute"],
    proofs=_proved("posterior_ratio"),
    space=PRIORS,
    **_TWO_PASTS,
)
def posterior_ratio(let: Let, space: FinitePriors, m: int, k: int) -> Expr:
    """(dη_x/dη_y)·L_y/L_x = ∫ L_y dη_x / ∫ L_x dη_y, where L_x(z) = exp(−m·D(x̄‖z))."""
    nu, family = space.prior(let, "nu"), space.family
    xs, ys, z = let("x", family.core, size=m), let("y", family.core, size=k), space.member(let, "z", nu)
    let.assume(nu.is_proper(mean(xs), m))
    let.assume(nu.is_proper(mean(ys), k))
    let.assume(nu.measure.density(z) > 0)
    eta_x, eta_y = Mixture(nu).posterior(xs), Mixture(nu).posterior(ys)
    L_x, L_y = _weight(family, xs, m), _weight(family, ys, k)
    return eta_x.density(z) / eta_y.density(z) * L_y(z) / L_x(z) == eta_x.integrate(L_y) / eta_y.integrate(
        L_x
    )


@claim(
    "prior-recovery",
    source=_PROOF,
    uses=["posterior-ratio"],
    reconstructed=True,
    proofs=_proved("prior_recovery"),
    space=PRIORS,
    m=sizes(1, 3),
)
def prior_recovery(let: Let, space: FinitePriors, m: int) -> Expr:
    """On the open range of means, η_x/L_x is one measure up to scale, whatever the past xᵐ: ν/I_m(x̄)."""
    nu, family = space.prior(let, "nu"), space.family
    past, z = let("x", family.core, size=m), space.member(let, "z", nu)
    let.assume(nu.is_proper(mean(past), m))
    recovered = recover_prior(family, Mixture(nu).posterior(past), past)
    return recovered.measure.density(z) == nu.measure.density(z) / nu.integral(mean(past), m)


_MISPRINT = {
    "erratum": Erratum("E5", "misprint", _SIGN),
    # A finite support, a counting one and a continuous one.
    "family": Kinds({name: families().options[name] for name in ("bernoulli", "poisson", "gamma")}),
    **_TWO_PASTS,
}


def _at_two_atoms(let: Let, family: Family, m: int, k: int) -> list[Vector]:
    """η_x, η_y, L_x and L_y at the atoms of a prior, for pasts xᵐ and yᵏ."""
    prior = Atoms(let("z", family.means, size=2), let("weight", reals(above=0), size=2))
    xs, ys = let("x", family.core, size=m), let("y", family.core, size=k)
    eta_x, eta_y = (Mixture(Prior(family, prior)).posterior(past) for past in (xs, ys))
    assert isinstance(eta_x, Atoms)
    assert isinstance(eta_y, Atoms)
    L_x, L_y = (Vector(map(_weight(family, past, len(past)), prior.points)) for past in (xs, ys))
    return [eta_x.masses, eta_y.masses, L_x, L_y]


@claim("posterior-ratio-as-printed", **_MISPRINT)
def posterior_ratio_as_printed(let: Let, family: Family, m: int, k: int) -> Expr:
    """(dη_x/dη_y)·L_x/L_y = ∫ L_y dη_x / ∫ L_x dη_y."""
    eta_x, eta_y, L_x, L_y = _at_two_atoms(let, family, m, k)
    return eta_x[0] / eta_y[0] * L_x[0] / L_y[0] == dot(eta_x, L_y) / dot(eta_y, L_x)


@claim("prior-recovery-as-printed", **_MISPRINT)
def prior_recovery_as_printed(let: Let, family: Family, m: int, k: int) -> Expr:
    """η_x·L_x is one measure up to scale, whatever the past xᵐ."""
    eta_x, eta_y, L_x, L_y = _at_two_atoms(let, family, m, k)
    return eta_x[0] * L_x[0] / (eta_x[1] * L_x[1]) == eta_y[0] * L_y[0] / (eta_y[1] * L_y[1])

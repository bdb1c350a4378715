"""The predictions of a Bayes mixture, its posteriors, and the prior that they determine."""

from __future__ import annotations

from collections.abc import Callable

from verify import (
    Atoms,
    Bernoulli,
    CoqProof,
    Domain,
    Erratum,
    Expr,
    Family,
    Kinds,
    Let,
    Mixture,
    Poisson,
    Prior,
    Value,
    Vector,
    claim,
    dot,
    exp,
    families,
    implies,
    inf,
    integers,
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

_DEFINITION = "after the definition of an exponential prediction system"
_CONDITIONS = "exchangeability, sufficiency and consistency"
_PROOF = "proof that a prediction system has a prior"
_RATIO = mdl(_PROOF, "From this we see that")
_RECOVERY = mdl(_PROOF, "That means that the measure")
_SIGN = Erratum(
    "E5",
    "misprint",
    "Divide by the likelihood: up to scale, the prior is the posterior times exp(m·D(x̄‖z)).",
    fault="To recover the prior from the posterior after m observations, the text multiplies by the "
    "likelihood exp(−m·D(x̄‖z)) of the mean z, which counts the data twice; one sentence has the right sign "
    "but lacks the m. For a uniform prior and the Bernoulli data 1, 1, it recovers the density 3z⁴, not a "
    "constant.",
)

# These claims draw their own sizes.
PRIORS = finite_priors(most_observations=1)


def _proved(theorem: str, scope: str = "every prior that the past makes proper") -> list[CoqProof]:
    return [CoqProof("Mixtures.v", theorem, f"every family, {scope}, and any lengths", whole=True)]


@claim(
    "mixture-exchangeable",
    names=["A Bayes mixture is exchangeable", "exchangeability"],
    source=mdl(_CONDITIONS, "Prediction in exponential families satisfy"),
    proofs=_proved("mixture_exchangeable", "every prior of finite mass"),
    space=PRIORS,
    i=sizes(0, 1),
    j=sizes(1, 2),
    k=sizes(1, 2),
    rest=sizes(0, 1),
)
def mixture_exchangeable(let: Let, space: FinitePriors, i: int, j: int, k: int, rest: int) -> Expr:
    """A Bayes mixture with a prior of finite mass on the means M, predicting symbol by symbol, gives a
    sequence the same density if two neighbouring blocks of it change places.

    Every order comes from such exchanges.
    """
    nu, core = space.prior(let, "nu"), space.family.core
    before, after = let("before", core, size=i), let("after", core, size=rest)
    xs, ys = let("x", core, size=j), let("y", core, size=k)
    let.assume(nu.measure.mass < inf)
    Q = Mixture(nu)
    return product(Q.predictions([*before, *ys, *xs, *after])) == Q.likelihood([*before, *xs, *ys, *after])


@claim(
    "predictor-sufficiency",
    names=["The average is sufficient for prediction", "predictive sufficiency"],
    source=mdl(_CONDITIONS, "A stronger requirement is that"),
    uses=["posterior-sufficiency"],
    proofs=_proved("predictor_sufficiency"),
    space=PRIORS,
    m=sizes(1, 3),
    k=sizes(1, 2),
)
def predictor_sufficiency(let: Let, space: FinitePriors, m: int, k: int) -> Expr:
    """A Bayes mixture with the prior ν on the means M predicts alike after all pasts of one length m and one
    average x̄ in F_m. It predicts as the mixture does whose prior has the ν-density exp(−m·D(x̄‖z)) at the
    mean z, up to scale.
    """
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
    names=["A Bayes mixture predicts consistently", "chain rule for predictions"],
    source=mdl(_CONDITIONS, "A system of predictors is consistent if"),
    proofs=_proved("predictor_consistency"),
    space=PRIORS,
    start=sizes(0, 1),
    step=sizes(1, 2),
    k=sizes(1, 2),
)
def predictor_consistency(let: Let, space: FinitePriors, start: int, step: int, k: int) -> Expr:
    """A Bayes mixture Q over the means M has Q(u, z | x) = Q(z | x, u)·Q(u | x), for three successive
    stretches x, u and z of a sequence, if the posterior after x is proper.

    The formula writes Q(z | x, u) as the mixture whose prior η is the posterior after x and u, up to scale.
    """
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
    names=[
        "The prediction of a Bayes mixture is a mixture over its posterior",
        "posterior predictive distribution",
    ],
    source=mdl(_DEFINITION, "Therefore there exists a measure"),
    uses=["lauritzen-mixture"],
    proofs=_proved("predictive_mixture"),
    space=PRIORS,
    m=sizes(1, 3),
)
def predictive_mixture(let: Let, space: FinitePriors, m: int) -> Expr:
    """Let a Bayes mixture Q over the means M have the proper posterior η after the observations xᵐ. It gives
    the next observation t the density Q(t | xᵐ) = ∫ exp(b(z)·t − A(b(z))) dη(z), where b(z) is the canonical
    parameter of the mean z.

    If the prior has a finite mass, that is Q(xᵐ, t)/Q(xᵐ). This assumes a prior, where the text infers one
    from a prediction system.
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
    names=["The posterior is updated one observation at a time", "Bayesian updating"],
    source=mdl(_DEFINITION, "are updated to"),
    uses=["posterior-one-step"],
    proofs=_proved("posterior_update"),
    space=PRIORS,
    m=sizes(1, 3),
)
def posterior_update(let: Let, space: FinitePriors, m: int) -> Expr:
    """Take a proper posterior on the means M after the observations xᵐ, weight each mean z by exp(−D(t‖z)),
    and normalise. The result is the posterior after xᵐ and the further observation t.
    """
    nu, family = space.prior(let, "nu"), space.family
    past, x, z = let("x", family.core, size=m), let("next", family.core), space.member(let, "z", nu)
    let.assume(nu.is_proper(mean(past), m))
    Q = Mixture(nu)
    weighted = Q.posterior(past).reweighted(lambda y: -family.divergence(x, y))
    return weighted.density(z) / weighted.mass == Q.posterior([*past, x]).density(z)


_TWO_PASTS = {"m": sizes(1, 3), "k": sizes(1, 2)}


def _weight(family: Family, past: Value, m: int) -> Callable[[Value], Expr]:
    """L_x(z) = exp(−m·D(x̄‖z))."""
    return lambda z: exp(-m * family.divergence(mean(past), z))


@claim(
    "posteriors-commute",
    names="Updates by two sequences commute",
    source=mdl(_PROOF, "In general we should take the conditioning sequence"),
    uses=["lauritzen-mixture", "posterior-update", "posterior-factorization"],
    proofs=_proved("posteriors_commute"),
    space=PRIORS,
    **_TWO_PASTS,
)
def posteriors_commute(let: Let, space: FinitePriors, m: int, k: int) -> Expr:
    """Let each of two sequences xᵐ and yᵏ make the posterior of a prior on the means M proper. The posterior
    after xᵐ, updated by yᵏ, is the posterior after yᵏ, updated by xᵐ.

    This assumes a prior. The text takes the same step for a prediction system, to show that it has one, and
    that is not checked.
    """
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
    names="The ratio of two posteriors",
    source=_RATIO,
    uses=["posteriors-commute"],
    proofs=_proved("posterior_ratio"),
    space=PRIORS,
    **_TWO_PASTS,
)
def posterior_ratio(let: Let, space: FinitePriors, m: int, k: int) -> Expr:
    """(dη_x/dη_y)·L_y/L_x = ∫ L_y dη_x / ∫ L_x dη_y, for the proper posteriors η_x and η_y after two
    sequences xᵐ and yᵏ, wherever their prior on the means M has a positive density. Here
    L_x(z) = exp(−m·D(x̄‖z)) and L_y(z) = exp(−k·D(ȳ‖z)) at the mean z, for the averages x̄ and ȳ.

    This assumes a prior. The text takes the same step for a prediction system, to show that it has one, and
    that is not checked.
    """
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
    names="Every posterior of a prior gives that prior back",
    source=_RECOVERY,
    uses=["posterior-ratio"],
    reconstructed=True,
    proofs=_proved("prior_recovery"),
    space=PRIORS,
    m=sizes(1, 3),
)
def prior_recovery(let: Let, space: FinitePriors, m: int) -> Expr:
    """Take a proper posterior after m observations of average x̄, and divide it by exp(−m·D(x̄‖z)) at each
    mean z. On the open range of means the result is ν/I_m(x̄), where ν is the prior on the means M. So it is
    one measure up to scale, whatever the observations.

    This assumes a prior. The text takes the same step for a prediction system, to show that it has one, and
    that is not checked.
    """
    nu, family = space.prior(let, "nu"), space.family
    past, z = let("x", family.core, size=m), space.member(let, "z", nu)
    let.assume(nu.is_proper(mean(past), m))
    recovered = recover_prior(family, Mixture(nu).posterior(past), past)
    return recovered.measure.density(z) == nu.measure.density(z) / nu.integral(mean(past), m)


_MISPRINT = {
    # A finite support, a counting one and a continuous one.
    "family": Kinds({name: families().options[name] for name in ("bernoulli", "poisson", "gamma")}),
    **_TWO_PASTS,
}


def _support(family: Family) -> Domain:
    """Only data that can occur refute the text."""
    if isinstance(family, Bernoulli):
        return integers(at_least=0, at_most=1)
    return integers(at_least=0) if isinstance(family, Poisson) else family.core


def _at_two_atoms(let: Let, family: Family, m: int, k: int) -> list[Vector]:
    """η_x, η_y, L_x and L_y at the atoms of a prior, for pasts xᵐ and yᵏ."""
    points = let("z", family.means, size=2)
    let.assume(points[0] != points[1])
    prior = Atoms(points, let("weight", reals(above=0), size=2))
    xs, ys = let("x", _support(family), size=m), let("y", _support(family), size=k)
    eta_x, eta_y = (Mixture(Prior(family, prior)).posterior(past) for past in (xs, ys))
    assert isinstance(eta_x, Atoms)
    assert isinstance(eta_y, Atoms)
    L_x, L_y = (Vector(map(_weight(family, past, len(past)), prior.points)) for past in (xs, ys))
    return [eta_x.masses, eta_y.masses, L_x, L_y]


@claim(
    "posterior-ratio-as-printed",
    names="The ratio of two posteriors, as printed",
    source=_RATIO,
    erratum=_SIGN,
    uses=["posteriors-commute"],
    **_MISPRINT,
)
def posterior_ratio_as_printed(let: Let, family: Family, m: int, k: int) -> Expr:
    """(dη_x/dη_y)·L_x/L_y = ∫ L_y dη_x / ∫ L_x dη_y, for the posteriors η_x and η_y after two sequences xᵐ
    and yᵏ. Here L_x(z) = exp(−m·D(x̄‖z)) and L_y(z) = exp(−k·D(ȳ‖z)) at the mean z, for the averages x̄ and
    ȳ.

    In the counterexample, the prior puts the masses “weight” on the two means z, and x and y are the two
    sequences. The numbers are the two sides at the first mean.
    """
    eta_x, eta_y, L_x, L_y = _at_two_atoms(let, family, m, k)
    return eta_x[0] / eta_y[0] * L_x[0] / L_y[0] == dot(eta_x, L_y) / dot(eta_y, L_x)


@claim(
    "prior-recovery-as-printed",
    names="The posterior times the likelihood gives back the prior, as printed",
    source=_RECOVERY,
    erratum=_SIGN,
    uses=["posterior-ratio-as-printed"],
    **_MISPRINT,
)
def prior_recovery_as_printed(let: Let, family: Family, m: int, k: int) -> Expr:
    """Take the posterior after m observations of average x̄, and multiply it by exp(−m·D(x̄‖z)) at each mean
    z. The result is one measure up to scale, whatever the observations.

    In the counterexample, the prior puts the masses “weight” on the two means z, and x and y are the two
    sequences. The numbers are the odds of the first mean to the second in the result, after x and after y.
    """
    eta_x, eta_y, L_x, L_y = _at_two_atoms(let, family, m, k)
    return eta_x[0] * L_x[0] / (eta_x[1] * L_x[1]) == eta_y[0] * L_y[0] / (eta_y[1] * L_y[1])

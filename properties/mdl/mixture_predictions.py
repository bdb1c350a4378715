"""The predictions of a Bayes mixture, its posteriors, and the prior that they determine."""

from __future__ import annotations

from hypothesis import strategies as st

from verify import (
    Atoms,
    Erratum,
    Expr,
    Family,
    Kinds,
    Let,
    Measure,
    Mixture,
    Prior,
    Value,
    Vector,
    claim,
    dot,
    exp,
    families,
    mean,
    product,
    reals,
    recover_prior,
    sizes,
    total,
)

from ..sources import mdl

_DEFINITION = mdl("definition of an exponential prediction system")
_CONDITIONS = mdl("exchangeability, sufficiency and consistency of predictors")
_PROOF = mdl("proof that a prediction system has a prior")
_SIGN = "The prior is the mixing measure times exp(+m·D(x̄‖z)), so L_x divides where the text multiplies."

# A finite support, a counting one and a continuous one.
_FAMILIES = Kinds({name: families().options[name] for name in ("bernoulli", "poisson", "gamma")})
_ORDERS = sizes(2, 3).flatmap(
    lambda n: st.permutations(range(n)).filter(lambda order: order != sorted(order))
)


def _finite_prior(let: Let, family: Family) -> tuple[Mixture, Atoms]:
    atoms = Atoms(let("z", family.means, size=2), let("weight", reals(above=0), size=2))
    return Mixture(Prior(family, atoms)), atoms


def _permuted(xs: Value, order: list[int]) -> Vector:
    return Vector(xs[index] for index in order)


def _masses(measure: Measure) -> Vector:
    assert isinstance(measure, Atoms)
    return measure.masses


def _weights(family: Family, past: Value, prior: Atoms) -> Vector:
    """L_x(z) = exp(−m·D(x̄‖z)) at each atom z."""
    return Vector(exp(-len(past) * family.divergence(mean(past), z)) for z in prior.points)


@claim("mixture-exchangeable", source=_CONDITIONS, family=_FAMILIES, order=_ORDERS)
def mixture_exchangeable(let: Let, family: Family, order: list[int]) -> Expr:
    """A Bayes mixture that predicts symbol by symbol gives a sequence the same density in any order."""
    (Q, _), xs = _finite_prior(let, family), let("x", family.core, size=len(order))
    moved = _permuted(xs, order)
    return product(Q.likelihood([x], moved[:seen]) for seen, x in enumerate(moved)) == Q.likelihood(xs)


@claim(
    "predictor-sufficiency",
    source=_CONDITIONS,
    uses=["posterior-sufficiency"],
    family=_FAMILIES,
    m=sizes(2, 3),
)
def predictor_sufficiency(let: Let, family: Family, m: int) -> Expr:
    """A mixture predicts alike after all pasts of one length and sum: as after the constant one."""
    (Q, prior), past = _finite_prior(let, family), let("x", family.core, size=m)
    future, constant = let("next", family.core, size=2), [mean(past)] * m
    # Bayes' rule for one observation at a time never forms the sum.
    masses = [
        mass * product(family.likelihood_ratio(x, z) for x in past)
        for z, mass in zip(prior.points, prior.masses, strict=True)
    ]
    return Q.likelihood(future, constant) == Mixture(Prior(family, Atoms(prior.points, masses))).likelihood(
        future
    )


@claim("predictor-consistency", source=_CONDITIONS, family=_FAMILIES, start=sizes(0, 1), step=sizes(1, 2))
def predictor_consistency(let: Let, family: Family, start: int, step: int) -> Expr:
    """Q(xⁿ | xˡ) = Q(xⁿ | xᵐ)·Q(xᵐ | xˡ) for a mixture Q and l ≤ m ≤ n."""
    (Q, prior), m = _finite_prior(let, family), start + step
    xs = let("x", family.core, size=m + 1)
    # As quotients of the same marginals, the factors would cancel whatever those were.
    after_m = Mixture(Prior(family, prior.reweighted(lambda z: -m * family.divergence(mean(xs[:m]), z))))
    whole = Q.likelihood(xs[start:], xs[:start])
    return whole == after_m.likelihood(xs[m:]) * Q.likelihood(xs[start:m], xs[:start])


@claim("predictive-mixture", source=_DEFINITION, uses=["lauritzen-mixture"], family=_FAMILIES, m=sizes(1, 3))
def predictive_mixture(let: Let, family: Family, m: int) -> Expr:
    """Q(xᵐ, x)/Q(xᵐ) = ∫ exp(b(z)·x − A(b(z))) dη_x(z), where η_x is the mixing measure after xᵐ."""
    (Q, _), past, x = _finite_prior(let, family), let("x", family.core, size=m), let("next", family.core)
    b, A = family.canonical, family.log_partition
    mixed = Q.posterior(past).integrate(lambda z: exp(dot(b(z), x) - A(b(z))))
    return Q.likelihood([*past, x]) / Q.likelihood(past) == mixed


@claim("posterior-update", source=_DEFINITION, uses=["posterior-one-step"], family=_FAMILIES, m=sizes(1, 3))
def posterior_update(let: Let, family: Family, m: int) -> Expr:
    """The mixing measure after xᵐ, weighted by exp(−D(x‖z)) and normalised, is the one after xᵐ and x."""
    (Q, prior), past, x = _finite_prior(let, family), let("x", family.core, size=m), let("next", family.core)
    weighted = _masses(Q.posterior(past)) * Vector(exp(-family.divergence(x, z)) for z in prior.points)
    return weighted[0] / total(weighted) == _masses(Q.posterior([*past, x]))[0]


_TWO_PASTS = {"source": _PROOF, "family": _FAMILIES, "m": sizes(1, 3), "k": sizes(1, 2)}


def _two_pasts(let: Let, family: Family, m: int, k: int) -> tuple[Vector, Vector, Vector, Vector]:
    """η_x, η_y, L_x and L_y at the atoms of a prior, for pasts xᵐ and yᵏ."""
    Q, prior = _finite_prior(let, family)
    xs, ys = let("x", family.core, size=m), let("y", family.core, size=k)
    eta_x, eta_y = _masses(Q.posterior(xs)), _masses(Q.posterior(ys))
    return eta_x, eta_y, _weights(family, xs, prior), _weights(family, ys, prior)


@claim("posteriors-commute", uses=["posterior-update", "posterior-factorization"], **_TWO_PASTS)
def posteriors_commute(let: Let, family: Family, m: int, k: int) -> Expr:
    """The mixing measure after xᵐ, updated by yᵏ, is the mixing measure after yᵏ, updated by xᵐ."""
    eta_x, eta_y, L_x, L_y = _two_pasts(let, family, m, k)
    return eta_x[0] * L_y[0] / dot(eta_x, L_y) == eta_y[0] * L_x[0] / dot(eta_y, L_x)


@claim("posterior-ratio", uses=["posteriors-commute"], **_TWO_PASTS)
def posterior_ratio(let: Let, family: Family, m: int, k: int) -> Expr:
    """(dη_x/dη_y)·L_y/L_x = ∫ L_y dη_x / ∫ L_x dη_y, where L_x(z) = exp(−m·D(x̄‖z))."""
    eta_x, eta_y, L_x, L_y = _two_pasts(let, family, m, k)
    return eta_x[0] / eta_y[0] * L_y[0] / L_x[0] == dot(eta_x, L_y) / dot(eta_y, L_x)


@claim("posterior-ratio-as-printed", erratum=Erratum("E5", "misprint", _SIGN), **_TWO_PASTS)
def posterior_ratio_as_printed(let: Let, family: Family, m: int, k: int) -> Expr:
    """(dη_x/dη_y)·L_x/L_y = ∫ L_y dη_x / ∫ L_x dη_y."""
    eta_x, eta_y, L_x, L_y = _two_pasts(let, family, m, k)
    return eta_x[0] / eta_y[0] * L_x[0] / L_y[0] == dot(eta_x, L_y) / dot(eta_y, L_x)


@claim(
    "prior-recovery",
    source=_PROOF,
    uses=["posterior-ratio"],
    reconstructed=True,
    family=_FAMILIES,
    m=sizes(1, 3),
)
def prior_recovery(let: Let, family: Family, m: int) -> Expr:
    """On the open range of means, η_x/L_x is one measure up to scale, whatever the past xᵐ: the prior."""
    (Q, prior), past = _finite_prior(let, family), let("x", family.core, size=m)
    recovered = _masses(recover_prior(family, Q.posterior(past), past).measure)
    return recovered[0] / recovered[1] == prior.masses[0] / prior.masses[1]


@claim("prior-recovery-as-printed", erratum=Erratum("E5", "misprint", _SIGN), **_TWO_PASTS)
def prior_recovery_as_printed(let: Let, family: Family, m: int, k: int) -> Expr:
    """η_x·L_x is one measure up to scale, whatever the past xᵐ."""
    eta_x, eta_y, L_x, L_y = _two_pasts(let, family, m, k)
    return eta_x[0] * L_x[0] / (eta_x[1] * L_x[1]) == eta_y[0] * L_y[0] / (eta_y[1] * L_y[1])

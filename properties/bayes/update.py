"""The tempered update q = g·π, where g = exp(−w·loss)/Z, and densities relative to it."""

from __future__ import annotations

from verify import (
    CoqProof,
    Expr,
    Let,
    TemperedUpdate,
    TrivialIf,
    all_of,
    claim,
    exp,
    iff,
    implies,
    inf,
    log,
    maximum,
    normalizer,
    radon_nikodym,
    reals,
    trivial_if,
    where,
)
from verify.probability.spaces import Space

from ..sources import bayes
from .spaces import discrete_spaces, setting, spaces

_PROBABILITY = bayes("proof that the update is a probability")
_DENSITIES = bayes("proof of the variational characterisation, the densities")
_SCOPE = "any prior and measurable loss with Z finite"


@claim(
    "weighted-measure",
    source=_PROBABILITY,
    space=discrete_spaces(),
    proofs=[CoqProof("TemperedUpdate.v", "weighted_measure", f"{_SCOPE}, and any event", whole=True)],
)
def weighted_measure(let: Let, space: Space) -> Expr:
    """μ(E) = ∫_E exp(−w·loss) dπ gives an event and its complement the mass Z in all, if Z is finite."""
    prior, loss, w = setting(let, space)
    event = space.event(let, "event")
    let.assume(normalizer(prior, loss, w) < inf, label="Z < ∞")
    inside = prior.integrate(lambda theta: event(theta) * exp(-w * loss(theta)))
    outside = prior.integrate(lambda theta: (1 - event(theta)) * exp(-w * loss(theta)))
    return inside + outside == normalizer(prior, loss, w)


@claim(
    "update-normalized",
    source=_PROBABILITY,
    uses=["weighted-measure"],
    reconstructed=True,
    space=spaces(),
    proofs=[
        CoqProof("TemperedUpdate.v", "update_normalized", _SCOPE, whole=True),
        CoqProof(
            "Lebesgue.v",
            "every_measure_is_a_space",
            "every σ-additive measure, with Lebesgue's integral, is a space of the general statement",
        ),
        CoqProof(
            "UpdateMeasure.v",
            "update_is_a_measure",
            "the update of any σ-additive probability with Z finite is a σ-additive measure of mass 1",
        ),
    ],
)
def update_normalized(let: Let, space: Space) -> Expr:
    """If Z is finite, q = exp(−w·loss)·π/Z has total mass 1."""
    prior, loss, w = setting(let, space)
    let.assume(normalizer(prior, loss, w) < inf, label="Z < ∞")
    return TemperedUpdate(prior, loss, w).mass == 1


@claim(
    "update-density-positive",
    source=_DENSITIES,
    uses=["update-normalized"],
    space=spaces(),
    proofs=[CoqProof("TemperedUpdate.v", "update_density_positive", _SCOPE, whole=True)],
)
def update_density_positive(let: Let, space: Space) -> Expr:
    """If Z is finite, g = exp(−w·loss)/Z is positive everywhere, however large the real loss is."""
    prior, loss, w = setting(let, space)
    theta = space.point(let, "theta")
    let.assume(normalizer(prior, loss, w) < inf, label="Z < ∞")
    return TemperedUpdate(prior, loss, w).factor(theta) > 0


@claim(
    "level-set-bound",
    source=_DENSITIES,
    uses=["update-normalized"],
    space=discrete_spaces(),
    proofs=[CoqProof("TemperedUpdate.v", "level_set_bound", f"{_SCOPE}, and any event", whole=True)],
)
def level_set_bound(let: Let, space: Space) -> Expr:
    """If Z is finite, π(E ∩ {g ≥ 1/m}) ≤ m·q(E), for every event E and m ≥ 1."""
    prior, loss, w = setting(let, space)
    event, m = space.event(let, "event"), let("m", reals(at_least=1))
    let.assume(normalizer(prior, loss, w) < inf, label="Z < ∞")
    update = TemperedUpdate(prior, loss, w)
    level_set = prior.integrate(lambda theta: where(update.factor(theta) >= 1 / m, event(theta), 0))
    return level_set <= m * update.integrate(event)


@claim(
    "update-equivalent",
    source=_DENSITIES,
    uses=["update-density-positive", "level-set-bound"],
    space=spaces("finite"),
    proofs=[CoqProof("TemperedUpdate.v", "update_equivalent", f"{_SCOPE}, and any event", whole=True)],
)
def update_equivalent(let: Let, space: Space) -> Expr:
    """If Z is finite, q and π have the same null sets. The priors of the cases have atoms without mass."""
    prior, loss, w = setting(let, space)
    event = space.event(let, "event")
    let.assume(normalizer(prior, loss, w) < inf, label="Z < ∞")
    return iff(prior.integrate(event) > 0, TemperedUpdate(prior, loss, w).integrate(event) > 0)


@claim(
    "density-chain-rule",
    source=_DENSITIES,
    uses=["update-equivalent"],
    space=spaces(),
    proofs=[
        CoqProof("Densities.v", "density_chain_rule", f"{_SCOPE}, and any probability ν", whole=True),
        CoqProof(
            "UpdateMeasure.v",
            "chain_rule",
            "for σ-additive measures: if h is a density of ν to q, and g of q to π, h·g is one of ν to π",
        ),
    ],
)
def density_chain_rule(let: Let, space: Space) -> TrivialIf:
    """If Z is finite, dν/dπ = (dν/dq)·g. Where the density of π is 0, both derivatives are taken as 0."""
    prior, loss, w = setting(let, space)
    rival, theta = space.probability(let, "rival"), space.point(let, "theta")
    let.assume(normalizer(prior, loss, w) < inf, label="Z < ∞")
    update = TemperedUpdate(prior, loss, w)
    chained = radon_nikodym(rival, update, theta) * update.factor(theta)
    return trivial_if(prior.density(theta) <= 0, radon_nikodym(rival, prior, theta) == chained)


@claim(
    "log-density-integrable",
    source=_DENSITIES,
    space=discrete_spaces(),
    proofs=[CoqProof("Densities.v", "log_density_integrable", "any probabilities ν ≪ π", whole=True)],
)
def log_density_integrable(let: Let, space: Space) -> Expr:
    """For ν ≪ π, r = dν/dπ is positive ν-almost everywhere, and ∫ max(−log r, 0) dν ≤ 1/e."""
    prior, rival = space.probability(let, "prior"), space.probability(let, "rival")
    theta = space.point(let, "theta")
    let.assume(space.is_dominated(rival, prior), label="ν ≪ π")
    positive = implies(rival.density(theta) > 0, radon_nikodym(rival, prior, theta) > 0)
    negative_part = rival.integrate(lambda point: maximum(-log(radon_nikodym(rival, prior, point)), 0))
    return all_of([positive, negative_part <= exp(-1)])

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

_PROBABILITY = "proof that the update is a probability"
_MINIMISER = "proof that the update minimises J"
_SCOPE = "any prior and measurable loss with Z finite"


@claim(
    "weighted-measure",
    names="The weighted prior has mass Z",
    source=bayes(_PROBABILITY, "is the measure with density"),
    space=discrete_spaces(),
    proofs=[CoqProof("TemperedUpdate.v", "weighted_measure", f"{_SCOPE}, and any event", whole=True)],
)
def weighted_measure(let: Let, space: Space) -> Expr:
    """Weight a prior π by a loss ℓ at a temperature w > 0, so that an event B has the mass ∫_B exp(−w·ℓ) dπ.
    If Z is finite, the masses of B and of its complement add up to Z.
    """
    prior, loss, w = setting(let, space)
    event = space.event(let, "event")
    let.assume(normalizer(prior, loss, w) < inf, label="Z < ∞")
    inside = prior.integrate(lambda theta: event(theta) * exp(-w * loss(theta)))
    outside = prior.integrate(lambda theta: (1 - event(theta)) * exp(-w * loss(theta)))
    return inside + outside == normalizer(prior, loss, w)


@claim(
    "update-normalized",
    names=[
        "The update is a probability",
        "generalised Bayes posterior",
        "Gibbs posterior",
        "tempered posterior",
        "posterior at a temperature or learning rate",
    ],
    main=True,
    source=bayes(_PROBABILITY, "which is a measure by [F3]"),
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
    """For a prior π, a real loss ℓ and a temperature w > 0 with Z finite, the update q = exp(−w·ℓ)·π/Z has
    total mass 1.
    """
    prior, loss, w = setting(let, space)
    let.assume(normalizer(prior, loss, w) < inf, label="Z < ∞")
    return TemperedUpdate(prior, loss, w).mass == 1


@claim(
    "update-density-positive",
    names="The density of the update is positive",
    source=bayes(_MINIMISER, "is the probability measure with density"),
    uses=["update-normalized"],
    space=spaces(),
    proofs=[CoqProof("TemperedUpdate.v", "update_density_positive", _SCOPE, whole=True)],
)
def update_density_positive(let: Let, space: Space) -> Expr:
    """If Z is finite, the density g = exp(−w·ℓ)/Z of the update relative to the prior is positive everywhere,
    at any temperature w > 0 and however large the real loss ℓ is.
    """
    prior, loss, w = setting(let, space)
    theta = space.point(let, "theta")
    let.assume(normalizer(prior, loss, w) < inf, label="Z < ∞")
    return TemperedUpdate(prior, loss, w).factor(theta) > 0


@claim(
    "level-set-bound",
    names="The update bounds the prior on a level set",
    source=bayes(_MINIMISER, "then for every integer"),
    uses=["update-normalized"],
    space=discrete_spaces(),
    proofs=[CoqProof("TemperedUpdate.v", "level_set_bound", f"{_SCOPE}, and any event", whole=True)],
)
def level_set_bound(let: Let, space: Space) -> Expr:
    """Let Z be finite, and let the update q have the density g relative to the prior π. Then
    π(B ∩ {g ≥ 1/m}) ≤ m·q(B), for every event B and every m ≥ 1.
    """
    prior, loss, w = setting(let, space)
    event, m = space.event(let, "event"), let("m", reals(at_least=1))
    let.assume(normalizer(prior, loss, w) < inf, label="Z < ∞")
    update = TemperedUpdate(prior, loss, w)
    level_set = prior.integrate(lambda theta: where(update.factor(theta) >= 1 / m, event(theta), 0))
    return level_set <= m * update.integrate(event)


@claim(
    "update-equivalent",
    names=[
        "The update and the prior have the same null sets",
        "equivalent measures",
        "mutual absolute continuity",
    ],
    source=bayes(_MINIMISER, "These sets are disjoint"),
    uses=["update-density-positive", "level-set-bound"],
    space=spaces("finite"),
    proofs=[CoqProof("TemperedUpdate.v", "update_equivalent", f"{_SCOPE}, and any event", whole=True)],
)
def update_equivalent(let: Let, space: Space) -> Expr:
    """If Z is finite, the update q and the prior π have the same null sets.

    It is tested on finite spaces, with priors that may give some points no mass.
    """
    prior, loss, w = setting(let, space)
    event = space.event(let, "event")
    let.assume(normalizer(prior, loss, w) < inf, label="Z < ∞")
    return iff(prior.integrate(event) > 0, TemperedUpdate(prior, loss, w).integrate(event) > 0)


@claim(
    "density-chain-rule",
    names=["The chain rule for densities", "Radon–Nikodym chain rule"],
    source=bayes(_MINIMISER, "The constant exhaustion"),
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
    """Let Z be finite, and let the update q have the density g relative to the prior π.
    Then dν/dπ = (dν/dq)·g for a probability ν.

    Where the density of π is 0, both derivatives are taken as 0.
    """
    prior, loss, w = setting(let, space)
    rival, theta = space.probability(let, "rival"), space.point(let, "theta")
    let.assume(normalizer(prior, loss, w) < inf, label="Z < ∞")
    update = TemperedUpdate(prior, loss, w)
    chained = radon_nikodym(rival, update, theta) * update.factor(theta)
    return trivial_if(prior.density(theta) <= 0, radon_nikodym(rival, prior, theta) == chained)


@claim(
    "log-density-integrable",
    names="The negative part of a log density is integrable",
    source=bayes(_MINIMISER, "The Radon–Nikodym formula [F3] gives"),
    space=discrete_spaces(),
    proofs=[CoqProof("Densities.v", "log_density_integrable", "any probabilities ν ≪ π", whole=True)],
)
def log_density_integrable(let: Let, space: Space) -> Expr:
    """For probabilities ν ≪ π, the density r = dν/dπ is positive ν-almost everywhere, and ∫ max(−log r,
    0) dν ≤ 1/e.
    """
    prior, rival = space.probability(let, "prior"), space.probability(let, "rival")
    theta = space.point(let, "theta")
    let.assume(space.is_dominated(rival, prior), label="ν ≪ π")
    positive = implies(rival.density(theta) > 0, radon_nikodym(rival, prior, theta) > 0)
    negative_part = rival.integrate(lambda point: maximum(-log(radon_nikodym(rival, prior, point)), 0))
    return all_of([positive, negative_part <= exp(-1)])

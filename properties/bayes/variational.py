"""The update is the one minimiser of J(ν) = w·E_ν[loss] + KL(ν‖π)."""

from __future__ import annotations

from verify import (
    Let,
    TemperedUpdate,
    TrivialIf,
    all_of,
    claim,
    implies,
    inf,
    log,
    normalizer,
    relative_entropy,
    trivial_if,
    variational_objective,
)

from ..sources import bayes
from .spaces import Space, spaces

_PROOF = "proof of the variational characterisation"


@claim("variational-identity", source=bayes(_PROOF), space=spaces())
def variational_identity(let: Let, space: Space) -> TrivialIf:
    """J(ν) = KL(ν‖q) − log Z, for every ν with KL(ν‖π) and E_ν|loss| finite."""
    prior, loss, w = space.probability(let, "prior"), space.loss(let, "loss"), space.temperature(let)
    rival = space.probability(let, "rival")
    to_update = relative_entropy(rival, TemperedUpdate(prior, loss, w))
    holds = variational_objective(rival, prior, loss, w) == to_update - log(normalizer(prior, loss, w))
    return trivial_if(relative_entropy(rival, prior) >= inf, holds)


@claim("variational-optimality", source=bayes(_PROOF), space=spaces())
def variational_optimality(let: Let, space: Space) -> TrivialIf:
    """J(q) = −log Z and J(ν) − J(q) = KL(ν‖q). So q is the only minimiser: J(ν) > J(q) wherever ν ≠ q."""
    prior, loss, w = space.probability(let, "prior"), space.loss(let, "loss"), space.temperature(let)
    rival, theta = space.probability(let, "rival"), space.point(let)
    update = TemperedUpdate(prior, loss, w)
    least, value = (variational_objective(nu, prior, loss, w) for nu in (update, rival))
    holds = all_of(
        [
            least == -log(normalizer(prior, loss, w)),
            value - least == relative_entropy(rival, update),
            implies(rival.density(theta) != update.density(theta), value > least),
        ]
    )
    return trivial_if(relative_entropy(rival, prior) >= inf, holds)

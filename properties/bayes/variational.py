"""The update is the one minimiser of J(ν) = w·E_ν[loss] + KL(ν‖π)."""

from __future__ import annotations

from verify import (
    Expr,
    Let,
    TemperedUpdate,
    TrivialIf,
    Value,
    all_of,
    any_of,
    claim,
    iff,
    implies,
    inf,
    log,
    normalizer,
    radon_nikodym,
    relative_entropy,
    trivial_if,
    variational_objective,
    xlogy,
)

from ..sources import bayes
from .coq_proofs import abstract_and_finite_proofs, abstract_proof
from .spaces import Space, discrete_spaces, setting, spaces

_PROOF = "proof of the variational characterisation"


@claim(
    "update-admissible",
    source=bayes(_PROOF),
    uses=["update-normalized", "update-density-positive"],
    space=discrete_spaces(),
    proofs=[
        abstract_proof(
            "Variational.v",
            "update_admissible",
            "Any prior, real loss and real w with Z and E_q|loss| finite.",
        )
    ],
)
def update_admissible(let: Let, space: Space) -> Expr:
    """If E_q|loss| is finite, then KL(q‖π) = −w·E_q[loss] − log Z, which is finite."""
    prior, loss, w = setting(let, space)
    update = TemperedUpdate(prior, loss, w)
    divergence = relative_entropy(update, prior)
    return all_of([divergence == -w * update.integrate(loss) - log(update.normalizer), divergence < inf])


@claim(
    "variational-identity",
    source=bayes(_PROOF),
    uses=["density-chain-rule", "log-density-integrable"],
    space=spaces(),
    proofs=abstract_and_finite_proofs(
        "Variational.v",
        "variational_identity",
        "Any prior, real loss and real w with Z finite, and any ν with KL(ν‖π) and E_ν|loss| finite.",
    ),
)
def variational_identity(let: Let, space: Space) -> TrivialIf:
    """J(ν) = KL(ν‖q) − log Z, for every ν with KL(ν‖π) and E_ν|loss| finite."""
    prior, loss, w = setting(let, space)
    rival = space.probability(let, "rival")
    to_update = relative_entropy(rival, TemperedUpdate(prior, loss, w))
    holds = variational_objective(rival, prior, loss, w) == to_update - log(normalizer(prior, loss, w))
    return trivial_if(relative_entropy(rival, prior) >= inf, holds)


@claim(
    "kl-density-form",
    source=bayes(_PROOF),
    uses=["update-equivalent", "variational-identity"],
    space=discrete_spaces(),
)
def kl_density_form(let: Let, space: Space) -> Expr:
    """KL(ν‖q) = ∫ h·log h dq for ν ≪ π, where h = dν/dq and 0·log 0 = 0."""
    prior, loss, w = setting(let, space)
    rival, update = space.probability(let, "rival"), TemperedUpdate(prior, loss, w)
    let.assume(space.is_dominated(rival, prior), label="ν ≪ π")

    def h(theta: Value) -> Expr:
        return radon_nikodym(rival, update, theta)

    return relative_entropy(rival, update) == update.integrate(lambda theta: xlogy(h(theta), h(theta)))


@claim(
    "gibbs-inequality",
    source=bayes(_PROOF),
    uses=["t-log-t-bound", "kl-density-form"],
    space=spaces(),
    proofs=abstract_and_finite_proofs(
        "Variational.v",
        "gibbs_inequality",
        "Any probabilities ν ≪ q with KL(ν‖q) finite. ν = q means equal densities almost everywhere.",
    ),
)
def gibbs_inequality(let: Let, space: Space) -> TrivialIf:
    """KL(ν‖q) ≥ 0, with equality if and only if ν = q.

    Here q is any probability, so that ν can equal it exactly.
    """
    q, rival = space.probability(let, "q"), space.probability(let, "rival")
    divergence = relative_entropy(rival, q)
    differ = any_of(rival.density(theta) != q.density(theta) for theta in space.probes)
    return trivial_if(divergence >= inf, all_of([divergence >= 0, iff(divergence > 0, differ)]))


@claim(
    "variational-optimality",
    source=bayes(_PROOF),
    uses=["update-admissible", "variational-identity", "gibbs-inequality"],
    reconstructed=True,
    space=spaces(),
    proofs=abstract_and_finite_proofs(
        "Variational.v",
        "variational_optimality",
        "Any prior, real loss and real w with Z and E_q|loss| finite, against any ν with KL(ν‖π) and "
        "E_ν|loss| finite. The density of the minimiser is unique almost everywhere.",
    ),
)
def variational_optimality(let: Let, space: Space) -> TrivialIf:
    """J(q) = −log Z and J(ν) − J(q) = KL(ν‖q). So q is the only minimiser: J(ν) > J(q) wherever ν ≠ q."""
    prior, loss, w = setting(let, space)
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

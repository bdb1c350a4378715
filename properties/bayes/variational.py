"""The update is the one minimiser of J(ν) = w·E_ν[loss] + KL(ν‖π).

Coq has no infinite KL, so the claims `-on-the-boundary` test that case. The text excludes it, so they
cover none of its statements. Of the spaces here only the finite ones have it, where ν has mass at an atom to
which π gives none.
"""

from __future__ import annotations

from verify import (
    CoqProof,
    Expr,
    Let,
    TemperedUpdate,
    Value,
    all_of,
    claim,
    iff,
    implies,
    inf,
    log,
    normalizer,
    radon_nikodym,
    relative_entropy,
    variational_objective,
    xlogy,
)
from verify.probability.spaces import Space

from ..sources import bayes
from .spaces import Finite, discrete_spaces, setting, spaces

_PROOF = "proof that the update minimises J"
_IDENTITY = bayes(_PROOF, "Using r = hg from step 3.1")
_GIBBS = bayes(_PROOF, "Apply step 1.2 to h and integrate")
OPTIMALITY = bayes(_PROOF, "By step 4.1 and [F12]")


@claim(
    "update-admissible",
    names="The update is admissible",
    source=bayes(_PROOF, "The update is admissible"),
    uses=["update-normalized", "update-density-positive"],
    space=discrete_spaces(),
    proofs=[
        CoqProof(
            "Variational.v",
            "update_admissible",
            "any prior and measurable loss with Z and E_q|loss| finite",
            whole=True,
        )
    ],
)
def update_admissible(let: Let, space: Space) -> Expr:
    """Let q be the update of a prior π by a loss ℓ at a temperature w > 0. If Z and ∫ |ℓ| dq are finite, then
    KL(q‖π) = −w·∫ ℓ dq − log Z, which is finite.
    """
    prior, loss, w = setting(let, space)
    update = TemperedUpdate(prior, loss, w)
    let.assume(normalizer(prior, loss, w) < inf, label="Z < ∞")
    let.assume(update.is_integrable(loss), label="E_q|loss| < ∞")
    divergence = relative_entropy(update, prior)
    return all_of([divergence == -w * update.integrate(loss) - log(update.normalizer), divergence < inf])


@claim(
    "variational-identity",
    names=["The variational identity", "free energy identity", "ELBO decomposition", "evidence lower bound"],
    main=True,
    source=_IDENTITY,
    uses=["density-chain-rule", "log-density-integrable"],
    space=spaces(),
    proofs=[
        CoqProof(
            "Variational.v",
            "variational_identity",
            "any prior and measurable loss with Z finite, and any ν with KL(ν‖π) and E_ν|loss| finite",
            whole=True,
        )
    ],
)
def variational_identity(let: Let, space: Space) -> Expr:
    """Let q be the update of a prior π by a loss ℓ, with Z finite. Then J(ν) = KL(ν‖q) − log Z, for every
    probability ν with KL(ν‖π) and ∫ |ℓ| dν finite.
    """
    prior, loss, w = setting(let, space)
    rival = space.probability(let, "rival")
    let.assume(normalizer(prior, loss, w) < inf, label="Z < ∞")
    let.assume(relative_entropy(rival, prior) < inf, label="KL(ν‖π) < ∞")
    let.assume(rival.is_integrable(loss), label="E_ν|loss| < ∞")
    to_update = relative_entropy(rival, TemperedUpdate(prior, loss, w))
    return variational_objective(rival, prior, loss, w) == to_update - log(normalizer(prior, loss, w))


@claim(
    "variational-identity-on-the-boundary",
    names="The variational identity at an infinite divergence",
    source=_IDENTITY,
    covers=(),
    uses=["variational-identity"],
    space=spaces("finite"),
)
def variational_identity_on_the_boundary(let: Let, space: Finite) -> Expr:
    """On a finite space, let q be the update of a prior π, and ν a probability with KL(ν‖π) = ∞. Then both
    sides of J(ν) = KL(ν‖q) − log Z are ∞.
    """
    prior, rival = space.probability_with_null_atom(let, "prior"), space.probability(let, "rival")
    loss, w = space.loss(let, "loss"), space.temperature(let, "w")
    let.assume(relative_entropy(rival, prior) == inf, label="KL(ν‖π) = ∞")
    to_update = relative_entropy(rival, TemperedUpdate(prior, loss, w))
    value = variational_objective(rival, prior, loss, w)
    return all_of([value == inf, to_update - log(normalizer(prior, loss, w)) == inf])


@claim(
    "kl-density-form",
    names=[
        "The divergence as an integral of h·log h",
        "change of measure",
        "Kullback–Leibler divergence",
        "relative entropy",
    ],
    source=bayes(_PROOF, "the density form of [F4] gives"),
    uses=["update-equivalent", "variational-identity"],
    space=discrete_spaces(),
    proofs=[
        CoqProof(
            "Densities.v",
            "kl_density_form",
            "any prior and measurable loss with Z finite, and any ν with KL(ν‖q) finite",
            whole=True,
        ),
        CoqProof(
            "UpdateMeasure.v",
            "change_of_measure",
            "for σ-additive measures: ∫ f dν = ∫ h·f dq for every measurable f, if h is a density of ν to q",
        ),
    ],
)
def kl_density_form(let: Let, space: Space) -> Expr:
    """Let a probability ν have the density h = dν/dq relative to the update q. If Z and KL(ν‖q) are finite,
    then KL(ν‖q) = ∫ h·log h dq, where 0·log 0 = 0.
    """
    prior, loss, w = setting(let, space)
    rival, update = space.probability(let, "rival"), TemperedUpdate(prior, loss, w)
    let.assume(normalizer(prior, loss, w) < inf, label="Z < ∞")
    let.assume(relative_entropy(rival, update) < inf, label="KL(ν‖q) < ∞")

    def h(theta: Value) -> Expr:
        return radon_nikodym(rival, update, theta)

    return relative_entropy(rival, update) == update.integrate(lambda theta: xlogy(h(theta), h(theta)))


@claim(
    "gibbs-inequality",
    names=[
        "Gibbs' inequality",
        "information inequality",
        "divergence inequality",
        "non-negativity of the Kullback–Leibler divergence",
        "non-negativity of relative entropy",
    ],
    source=_GIBBS,
    uses=["t-log-t-bound", "kl-density-form"],
    space=spaces(),
    proofs=[CoqProof("Variational.v", "gibbs_inequality", "any probabilities with KL finite", whole=True)],
)
def gibbs_inequality(let: Let, space: Space) -> Expr:
    """For probabilities ν and q with KL(ν‖q) finite, KL(ν‖q) ≥ 0, with equality if and only if ν = q.

    The text needs this only for the update q. Here q is any probability.
    """
    q, rival = space.probability(let, "q"), space.probability(let, "rival")
    divergence = relative_entropy(rival, q)
    let.assume(divergence < inf, label="KL(ν‖q) < ∞")
    return all_of([divergence >= 0, iff(divergence > 0, space.differ(rival, q))])


@claim(
    "gibbs-inequality-on-the-boundary",
    names="Gibbs' inequality at an infinite divergence",
    source=_GIBBS,
    covers=(),
    uses=["gibbs-inequality"],
    space=spaces("finite"),
)
def gibbs_inequality_on_the_boundary(let: Let, space: Finite) -> Expr:
    """For probabilities ν and q on a finite space, KL(ν‖q) = ∞ exactly when ν has mass where q has none, and
    so only if ν ≠ q.
    """
    q, rival = space.probability_with_null_atom(let, "q"), space.probability(let, "rival")
    return iff(relative_entropy(rival, q) == inf, ~space.is_dominated(rival, q))


@claim(
    "variational-optimality",
    names=[
        "The update is the unique minimiser of J",
        "Gibbs variational principle",
        "Donsker–Varadhan variational formula",
        "variational characterisation of the Gibbs posterior",
    ],
    main=True,
    source=OPTIMALITY,
    uses=["update-admissible", "variational-identity", "gibbs-inequality"],
    reconstructed=True,
    space=spaces(),
    proofs=[
        CoqProof(
            "Variational.v",
            "variational_optimality",
            "any prior and measurable loss with Z and E_q|loss| finite, "
            "against any ν with KL(ν‖π) and E_ν|loss| finite",
            whole=True,
        )
    ],
)
def variational_optimality(let: Let, space: Space) -> Expr:
    """Let q be the update of a prior π by a loss ℓ, with Z and ∫ |ℓ| dq finite. Then q is the only minimiser
    of J among the probabilities ν with KL(ν‖π) and ∫ |ℓ| dν finite.

    The minimum is J(q) = −log Z, and J(ν) − J(q) = KL(ν‖q). So J(ν) > J(q) unless ν = q.
    """
    prior, loss, w = setting(let, space)
    rival, update = space.probability(let, "rival"), TemperedUpdate(prior, loss, w)
    let.assume(normalizer(prior, loss, w) < inf, label="Z < ∞")
    let.assume(update.is_integrable(loss), label="E_q|loss| < ∞")
    let.assume(relative_entropy(rival, prior) < inf, label="KL(ν‖π) < ∞")
    let.assume(rival.is_integrable(loss), label="E_ν|loss| < ∞")
    least, value = (variational_objective(nu, prior, loss, w) for nu in (update, rival))
    return all_of(
        [
            least == -log(normalizer(prior, loss, w)),
            value - least == relative_entropy(rival, update),
            implies(space.differ(rival, update), value > least),
        ]
    )


@claim(
    "variational-optimality-on-the-boundary",
    names="The update beats every rival of infinite divergence",
    source=OPTIMALITY,
    covers=(),
    uses=["variational-optimality"],
    space=spaces("finite"),
)
def variational_optimality_on_the_boundary(let: Let, space: Finite) -> Expr:
    """On a finite space, the update q of a prior π beats every probability ν with KL(ν‖π) = ∞: J(q) = −log Z,
    and J(ν) − J(q) = KL(ν‖q) = ∞.
    """
    prior, rival = space.probability_with_null_atom(let, "prior"), space.probability(let, "rival")
    loss, w = space.loss(let, "loss"), space.temperature(let, "w")
    let.assume(relative_entropy(rival, prior) == inf, label="KL(ν‖π) = ∞")
    update = TemperedUpdate(prior, loss, w)
    least, value = (variational_objective(nu, prior, loss, w) for nu in (update, rival))
    return all_of(
        [
            least == -log(normalizer(prior, loss, w)),
            value - least == inf,
            relative_entropy(rival, update) == inf,
        ]
    )

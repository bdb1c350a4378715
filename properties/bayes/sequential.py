"""Updates in sequence at one temperature: πᵢ has normaliser zᵢ, and cₙ = ∫ exp(−w·Σ lossᵢ) dπ₀."""

from __future__ import annotations

from verify import (
    CoqProof,
    Expr,
    Let,
    TemperedUpdate,
    all_of,
    claim,
    cumulative_loss,
    exp,
    have_normalizers,
    inf,
    normalizer,
    product,
    sequential_updates,
    sizes,
)
from verify.probability.spaces import Space

from ..sources import bayes
from .spaces import discrete_spaces, setting, spaces

_PROOF = "proof that sequential updates equal the batch update"
_SCOPE = "any prior and any number n ≥ 1 of measurable losses, with every zᵢ finite"


@claim(
    "sequential-base",
    names=["The batch formula holds for no loss and for one", "base of the induction"],
    source=bayes(_PROOF, "the cumulative loss is the empty sum zero"),
    uses=["update-normalized"],
    space=spaces(),
    proofs=[
        CoqProof("Sequential.v", "sequential_base", "any prior and measurable loss with Z finite", whole=True)
    ],
)
def sequential_base(let: Let, space: Space) -> Expr:
    """The batch formula is π_n = exp(−w·Σ ℓᵢ)·π/c_n, for a prior π, losses ℓ₁, …, ℓ_n, a temperature w > 0
    and the normaliser c_n. For n = 0 it has c₀ = 1, and its result q₁ is π. For n = 1 it has c₁ = Z, and
    gives the update q₂ by the one loss, if Z is finite.
    """
    prior, loss, w = setting(let, space)
    theta = space.point(let, "theta")
    let.assume(normalizer(prior, loss, w) < inf, label="Z < ∞")
    empty, single = TemperedUpdate(prior, cumulative_loss([]), w), TemperedUpdate(prior, loss, w)
    batch = exp(-w * loss(theta)) * prior.density(theta) / normalizer(prior, cumulative_loss([loss]), w)
    return all_of(
        [empty.normalizer == 1, empty.density(theta) == prior.density(theta), single.density(theta) == batch]
    )


@claim(
    "normalizer-product",
    names=["The normalisers multiply", "chain rule for the marginal likelihood", "prequential decomposition"],
    source=bayes(_PROOF, "Algebra and [F8] factor the cumulative exponential"),
    uses=["sequential-base"],
    space=discrete_spaces(),
    steps=sizes(2, 3),
    proofs=[CoqProof("Sequential.v", "normalizer_product", _SCOPE, whole=True)],
)
def normalizer_product(let: Let, space: Space, steps: int) -> Expr:
    """Update a prior π₀ by the losses ℓ₁, …, ℓ_n in turn, at one temperature w > 0. Let step i have the
    finite normaliser zᵢ, and let c_n = ∫ exp(−w·Σ ℓᵢ) dπ₀. Then z_n = c_n/c_{n−1}, and so c_n = z₁···z_n.
    """
    prior, w = space.probability(let, "prior"), space.temperature(let, "w")
    losses = space.losses(let, "loss", steps)
    let.assume(have_normalizers(prior, losses, w), label="every zᵢ < ∞")
    updates = sequential_updates(prior, losses, w)
    before, after = (normalizer(prior, cumulative_loss(seen), w) for seen in (losses[:-1], losses))
    stepwise = product(update.normalizer for update in updates)
    return all_of([updates[-1].normalizer == after / before, after == stepwise])


@claim(
    "sequential-coherence",
    names=[
        "Sequential updates equal the batch update",
        "sequential coherence",
        "coherence of generalised Bayes",
        "updates at one learning rate",
    ],
    main=True,
    source=bayes(_PROOF, "By [F1], [F3], and the same factorization"),
    uses=["update-normalized", "sequential-base", "normalizer-product"],
    reconstructed=True,
    space=spaces(),
    steps=sizes(2, 5),
    proofs=[CoqProof("Sequential.v", "sequential_coherence", _SCOPE, whole=True)],
)
def sequential_coherence(let: Let, space: Space, steps: int) -> Expr:
    """Update a prior π₀ by the losses ℓ₁, …, ℓ_n in turn, at one temperature w > 0, and let step i have the
    finite normaliser zᵢ. The result is π_n = exp(−w·Σ ℓᵢ)·π₀/c_n, whose normaliser c_n is z₁···z_n.
    """
    prior, w = space.probability(let, "prior"), space.temperature(let, "w")
    losses, theta = space.losses(let, "loss", steps), space.point(let, "theta")
    let.assume(have_normalizers(prior, losses, w), label="every zᵢ < ∞")
    updates, summed = sequential_updates(prior, losses, w), cumulative_loss(losses)
    batch, stepwise = normalizer(prior, summed, w), product(update.normalizer for update in updates)
    density = exp(-w * summed(theta)) * prior.density(theta) / batch
    return all_of([batch == stepwise, updates[-1].density(theta) == density])

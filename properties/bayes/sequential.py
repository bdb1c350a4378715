"""Updates in sequence at one temperature: πᵢ has normaliser zᵢ, and cₙ = ∫ exp(−w·Σ lossᵢ) dπ₀."""

from __future__ import annotations

from verify import (
    Expr,
    Let,
    Measure,
    TemperedUpdate,
    Value,
    all_of,
    claim,
    cumulative_loss,
    exp,
    normalizer,
    product,
    sequential_updates,
    sizes,
)

from ..sources import bayes
from .coq_proofs import abstract_and_finite_proofs
from .spaces import Finite, Loss, Space, discrete_spaces, setting, spaces

_SOURCE = bayes("proof that sequential updates equal the batch update")


def _sequence(let: Let, space: Space, steps: int) -> tuple[Measure, list[Loss], Value]:
    """A prior, losses and a temperature."""
    prior, w = space.probability(let, "prior"), space.temperature(let)
    # Each further step costs two more integrals.
    count = steps if isinstance(space, Finite) else 2
    return prior, [space.loss(let, f"loss{i}") for i in range(1, count + 1)], w


@claim("sequential-base", source=_SOURCE, uses=["update-normalized"], space=spaces())
def sequential_base(let: Let, space: Space) -> Expr:
    """The batch formula gives c₀ = 1 and π₀ for no loss, and the update itself for one loss."""
    prior, loss, w = setting(let, space)
    theta = space.point(let)
    empty, single = TemperedUpdate(prior, cumulative_loss([]), w), TemperedUpdate(prior, loss, w)
    batch = exp(-w * loss(theta)) * prior.density(theta) / normalizer(prior, cumulative_loss([loss]), w)
    return all_of(
        [empty.normalizer == 1, empty.density(theta) == prior.density(theta), single.density(theta) == batch]
    )


@claim(
    "normalizer-product", source=_SOURCE, uses=["sequential-base"], space=discrete_spaces(), steps=sizes(2, 3)
)
def normalizer_product(let: Let, space: Space, steps: int) -> Expr:
    """zₙ = cₙ/cₙ₋₁, and so cₙ = z₁···zₙ."""
    prior, losses, w = _sequence(let, space, steps)
    z = [update.normalizer for update in sequential_updates(prior, losses, w)]
    before, after = (normalizer(prior, cumulative_loss(seen), w) for seen in (losses[:-1], losses))
    return all_of([z[-1] == after / before, after == product(z)])


@claim(
    "sequential-coherence",
    source=_SOURCE,
    uses=["update-normalized", "sequential-base", "normalizer-product"],
    reconstructed=True,
    space=spaces(),
    steps=sizes(2, 5),
    proofs=abstract_and_finite_proofs(
        "Sequential.v",
        "sequential_coherence",
        "Any prior, real losses, real w and n ≥ 0, with every zᵢ finite.",
    ),
)
def sequential_coherence(let: Let, space: Space, steps: int) -> Expr:
    """After n updates at one temperature, πₙ = exp(−w·Σ lossᵢ)·π₀/cₙ, and cₙ = z₁···zₙ.

    Each case checks every step of the induction, from n = 2 up.
    """
    prior, losses, w = _sequence(let, space, steps)
    theta = space.point(let)
    updates = sequential_updates(prior, losses, w)

    def coherent(n: int) -> Expr:
        summed = cumulative_loss(losses[:n])
        batch, stepwise = normalizer(prior, summed, w), product(update.normalizer for update in updates[:n])
        density = exp(-w * summed(theta)) * prior.density(theta) / batch
        return all_of([batch == stepwise, updates[n - 1].density(theta) == density])

    return all_of(coherent(n) for n in range(2, len(losses) + 1))

"""The tempered update q = exp(−w·loss)·π/Z, once and in sequence."""

from __future__ import annotations

from hypothesis import strategies as st

from verify import Expr, Let, Measure, TemperedUpdate, all_of, claim, exp, normalizer, product, total

from ..sources import bayes
from .spaces import Finite, Space, spaces


@claim("update-normalized", source=bayes("proof that the update is a probability"), space=spaces())
def update_normalized(let: Let, space: Space) -> Expr:
    """q = exp(−w·loss)·π/Z has total mass 1."""
    prior, loss, w = space.probability(let, "prior"), space.loss(let, "loss"), space.temperature(let)
    return TemperedUpdate(prior, loss, w).mass == 1


@claim(
    "sequential-coherence",
    source=bayes("proof that sequential updates equal the batch update"),
    covers=("sequential-base", "normalizer-product", "sequential-coherence"),
    space=spaces(),
    steps=st.integers(2, 5),
)
def sequential_coherence(let: Let, space: Space, steps: int) -> Expr:
    """After n updates at one temperature, πₙ = exp(−w·Σ lossᵢ)·π₀/cₙ, and cₙ = z₁···zₙ.

    Each case checks every n from 0 up: the empty update, the base of the induction, and its steps.
    """
    prior, w, theta = space.probability(let, "prior"), space.temperature(let), space.point(let)
    # Each further step costs two more integrals.
    losses = [space.loss(let, f"loss{i}") for i in range(1, (steps if isinstance(space, Finite) else 2) + 1)]
    posteriors: list[Measure] = [prior]
    for loss in losses:
        posteriors.append(TemperedUpdate(posteriors[-1], loss, w))

    def coherent(n: int) -> Expr:
        def summed(point: Expr) -> Expr:
            return total(loss(point) for loss in losses[:n])

        batch = normalizer(prior, summed, w)
        stepwise = product(normalizer(posteriors[i], losses[i], w) for i in range(n))
        density = exp(-w * summed(theta)) * prior.density(theta) / batch
        return all_of([batch == stepwise, posteriors[n].density(theta) == density])

    return all_of(coherent(n) for n in range(len(losses) + 1))

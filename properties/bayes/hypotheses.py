"""Each hypothesis of the three theorems is needed: without it, an example refutes the statement.

The text has all of them, so these are no errata. The temperature is 1 unless a parameter gives it.
"""

from __future__ import annotations

from fractions import Fraction

from verify import (
    Atoms,
    Counting,
    Expr,
    TemperedUpdate,
    check,
    cumulative_loss,
    expm1,
    implies,
    inf,
    log,
    normalizer,
    relative_entropy,
    variational_objective,
)
from verify.probability.spaces import Loss

from ..sources import bayes
from .variational import OPTIMALITY

_NEEDED = {"expected": "refuted", "covers": ()}
_MINIMISER = "proof that the update minimises J"
_SEQUENCE = "proof that sequential updates equal the batch update"
_NORMALISER = bayes("proof that the update is a probability", "which is a measure by [F3]")
_INTEGRABLE = bayes(_MINIMISER, "which is finite by the loss-integrability hypothesis")
_HALVES = (Fraction(1, 2), Fraction(1, 2))


def _geometric(rate: int) -> Counting:
    """The probability that is proportional to exp(−rate·k) on k ≥ 1. A rational rate cancels exactly."""
    return Counting(lambda k: log(expm1(rate)) - rate * k, start=1)


def _table(*values: Expr | Fraction | int) -> Atoms:
    return Atoms(range(len(values)), values)


@check(
    "update-normalized-without-finite-normalizer",
    names="The update needs a finite normaliser",
    example_for="update-normalized",
    source=_NORMALISER,
    rate=1,
    slope=-1,
    **_NEEDED,
)
def update_without_finite_normalizer(rate: int, slope: int) -> Expr:
    """Every real loss has an update, because Z is always finite.

    The example has the prior π(k) ∝ e^{−k} on k = 1, 2, …, the loss ℓ(k) = −k and the temperature 1, so that
    Z = ∞.
    """
    return normalizer(_geometric(rate), lambda k: slope * k, 1) < inf


@check(
    "variational-optimality-without-finite-normalizer",
    names="A minimum of J needs a finite normaliser",
    example_for="variational-optimality",
    source=OPTIMALITY,
    rate=1,
    slope=-1,
    size=20,
    floor=-3,
    **_NEEDED,
)
def minimum_without_finite_normalizer(rate: int, slope: int, size: int, floor: int) -> Expr:
    """J is bounded below, even if Z = ∞.

    The example has the prior π(k) ∝ e^{−k} on k = 1, 2, …, the loss ℓ(k) = −k and the temperature 1. At the
    uniform law on 1, …, N, J is −log N − log(e − 1), which falls below every bound. The bound −3 is tested,
    with N = 20.
    """
    points = range(1, size + 1)
    uniform = Atoms(points, [Fraction(1, size)] * size)
    # J sees the prior only where the candidate has mass.
    prior = Atoms(points, map(_geometric(rate).density, points))
    return variational_objective(uniform, prior, lambda k: slope * k, 1) >= floor


@check(
    "update-equivalent-without-real-loss",
    names="Equal null sets need a finite loss",
    example_for="update-equivalent",
    source=bayes(_MINIMISER, "is real-valued, [F7] gives"),
    masses=_HALVES,
    excluded=1,
    **_NEEDED,
)
def equivalence_without_real_loss(masses: tuple[Fraction, ...], excluded: int) -> Expr:
    """The update and the prior have the same null sets, even if the loss may be ∞.

    The example has a uniform prior on two points, with the loss 0 at one and ∞ at the other.
    """
    prior, loss = _table(*masses), _table(*(inf if k == excluded else 0 for k in range(len(masses)))).density
    return implies(prior.density(excluded) > 0, TemperedUpdate(prior, loss, 1).density(excluded) > 0)


@check(
    "update-normalized-without-real-loss",
    names="The update needs a loss that is finite somewhere",
    example_for="update-normalized",
    source=_NORMALISER,
    masses=_HALVES,
    **_NEEDED,
)
def update_without_real_loss(masses: tuple[Fraction, ...]) -> Expr:
    """A loss that may be ∞ has an update too, because Z is always positive.

    The example has a uniform prior on two points, with the loss ∞ at both, so that Z = 0.
    """
    return normalizer(_table(*masses), lambda _: inf, 1) > 0


def _heavy_tailed_update(rate: int) -> TemperedUpdate:
    return TemperedUpdate(_geometric(rate), lambda k: log(k * (k + 1)) - rate * k + log(expm1(rate)), 1)


@check(
    "update-admissible-without-integrable-loss",
    names="An admissible update needs an integrable loss",
    example_for="update-admissible",
    source=_INTEGRABLE,
    rate=1,
    **_NEEDED,
)
def admissible_without_integrable_loss(rate: int) -> Expr:
    """If Z is finite, the update q of a prior π has KL(q‖π) finite, even if the loss is not integrable under
    q.

    The example has π(k) ∝ e^{−k} on k = 1, 2, …, and a loss for which Z = 1 and q(k) = 1/(k·(k+1)).
    """
    update = _heavy_tailed_update(rate)
    return implies(update.normalizer < inf, relative_entropy(update, update.prior) < inf)


@check(
    "variational-optimality-without-integrable-loss",
    names="A minimiser of J needs an integrable loss",
    example_for="variational-optimality",
    source=_INTEGRABLE,
    rate=1,
    **_NEEDED,
)
def minimum_without_integrable_loss(rate: int) -> Expr:
    """If Z is finite, the update q minimises J, even if the loss is not integrable under q. In particular,
    J(q) has a value.

    The example has the prior π(k) ∝ e^{−k} on k = 1, 2, …, and a loss for which q(k) = 1/(k·(k+1)). Then J(q)
    is −∞ + ∞.
    """
    update = _heavy_tailed_update(rate)
    has_value = (relative_entropy(update, update.prior) < inf) | (update.integrate(update.loss) > -inf)
    return implies(update.normalizer < inf, has_value)


@check(
    "variational-optimality-without-positive-temperature",
    names="Minimising J/w needs a positive temperature",
    example_for="variational-optimality",
    source=OPTIMALITY,
    masses=_HALVES,
    losses=(0, 0),
    w=-1,
    rival=(1, 0),
    **_NEEDED,
)
def minimum_without_positive_temperature(
    masses: tuple[Fraction, ...], losses: tuple[int, ...], w: int, rival: tuple[int, ...]
) -> Expr:
    """At every temperature w ≠ 0, the update of a prior π by a loss ℓ is the probability ν that minimises
    J(ν)/w = ∫ ℓ dν + KL(ν‖π)/w.

    The example has w = −1, a uniform prior on two points and the loss 0. A point mass does better than the
    update.
    """
    prior, loss = _table(*masses), _table(*losses).density
    update = TemperedUpdate(prior, loss, w)
    least, value = (variational_objective(nu, prior, loss, w) / w for nu in (update, _table(*rival)))
    return least <= value


@check(
    "sequential-coherence-without-one-temperature",
    names="Sequential coherence needs one fixed temperature",
    example_for="sequential-coherence",
    source=bayes(_SEQUENCE, "The proof uses only fixed-temperature updates"),
    masses=_HALVES,
    odds=2,
    temperatures=(1, 2),
    **_NEEDED,
)
def coherence_without_one_temperature(
    masses: tuple[Fraction, ...], odds: int, temperatures: tuple[int, int]
) -> Expr:
    """Updates at two temperatures make a batch update at some one temperature.

    The example has a uniform prior on two points, the loss (0, log 2) at temperature 1, and then the loss
    (log 2, 0) at temperature 2. The sum of the losses is constant, so every batch update is the prior.
    """
    prior, losses = _table(*masses), [_table(0, log(odds)).density, _table(log(odds), 0).density]
    stepwise = TemperedUpdate(TemperedUpdate(prior, losses[0], temperatures[0]), losses[1], temperatures[1])
    return stepwise.density(0) == TemperedUpdate(prior, cumulative_loss(losses), temperatures[0]).density(0)


@check(
    "sequential-coherence-without-finite-steps",
    names="Sequential coherence needs a finite normaliser at every step",
    example_for="sequential-coherence",
    source=bayes(_SEQUENCE, "This normalizer is finite positive by hypothesis"),
    rate=1,
    slopes=(-1, 1),
    **_NEEDED,
)
def coherence_without_finite_steps(rate: int, slopes: tuple[int, int]) -> Expr:
    """If the batch update has a finite normaliser, so does each step.

    The example has the prior π₀(k) ∝ e^{−k} on k = 1, 2, …, the losses ℓ₁(k) = −k and ℓ₂(k) = k, and the
    temperature 1. The losses cancel, but the first step has the normaliser ∞.
    """
    prior = _geometric(rate)
    losses: list[Loss] = [lambda k: slopes[0] * k, lambda k: slopes[1] * k]
    return implies(normalizer(prior, cumulative_loss(losses), 1) < inf, normalizer(prior, losses[0], 1) < inf)


@check(
    "sequential-base-without-unit-mass",
    names="The batch formula needs a prior of mass 1",
    example_for="sequential-base",
    source=bayes(_SEQUENCE, "Thus the empty normalizer is the empty product"),
    masses=(1, 1),
    **_NEEDED,
)
def base_without_unit_mass(masses: tuple[int, ...]) -> Expr:
    """Before any loss, the normaliser is the empty product 1, whatever the mass of the prior.

    The example has a prior of mass 2.
    """
    return normalizer(_table(*masses), cumulative_loss([]), 1) == 1

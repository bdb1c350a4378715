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

_NEEDED = {"expected": "refuted", "covers": (), "source": bayes("the hypotheses of the three proofs")}
_HALVES = (Fraction(1, 2), Fraction(1, 2))


def _geometric(rate: int) -> Counting:
    """The probability that is proportional to exp(−rate·k) on k ≥ 1. A rational rate cancels exactly."""
    return Counting(lambda k: log(expm1(rate)) - rate * k, start=1)


def _table(*values: Expr | Fraction | int) -> Atoms:
    return Atoms(range(len(values)), values)


@check("update-normalized-without-finite-normalizer", rate=1, slope=-1, **_NEEDED)
def update_without_finite_normalizer(rate: int, slope: int) -> Expr:
    """Every real loss has an update, since Z < ∞. Here π(k) ∝ exp(−rate·k) and loss(k) = slope·k."""
    return normalizer(_geometric(rate), lambda k: slope * k, 1) < inf


@check("variational-optimality-without-finite-normalizer", rate=1, slope=-1, size=20, floor=-3, **_NEEDED)
def minimum_without_finite_normalizer(rate: int, slope: int, size: int, floor: int) -> Expr:
    """J stays above a floor, even if Z = ∞. Here π(k) ∝ exp(−rate·k) and loss(k) = slope·k.

    At the uniform law on 1..N, J is −log N − log(e − 1), so every floor has a witness like this one.
    """
    points = range(1, size + 1)
    uniform = Atoms(points, [Fraction(1, size)] * size)
    # J sees the prior only where the candidate has mass.
    prior = Atoms(points, map(_geometric(rate).density, points))
    return variational_objective(uniform, prior, lambda k: slope * k, 1) >= floor


@check("update-equivalent-without-real-loss", masses=_HALVES, excluded=1, **_NEEDED)
def equivalence_without_real_loss(masses: tuple[Fraction, ...], excluded: int) -> Expr:
    """q and π have the same null sets, even if the loss is ∞ at the excluded point. It is 0 elsewhere."""
    prior, loss = _table(*masses), _table(*(inf if k == excluded else 0 for k in range(len(masses)))).density
    return implies(prior.density(excluded) > 0, TemperedUpdate(prior, loss, 1).density(excluded) > 0)


@check("update-normalized-without-real-loss", masses=_HALVES, **_NEEDED)
def update_without_real_loss(masses: tuple[Fraction, ...]) -> Expr:
    """A loss that is ∞ everywhere has an update too, since Z > 0."""
    return normalizer(_table(*masses), lambda _: inf, 1) > 0


def _heavy_tailed_update(rate: int) -> TemperedUpdate:
    return TemperedUpdate(_geometric(rate), lambda k: log(k * (k + 1)) - rate * k + log(expm1(rate)), 1)


@check("update-admissible-without-integrable-loss", rate=1, **_NEEDED)
def admissible_without_integrable_loss(rate: int) -> Expr:
    """Z < ∞ makes KL(q‖π) finite. Here π(k) ∝ exp(−rate·k), with Z = 1 and q(k) = 1/(k(k+1))."""
    update = _heavy_tailed_update(rate)
    return implies(update.normalizer < inf, relative_entropy(update, update.prior) < inf)


@check("variational-optimality-without-integrable-loss", rate=1, **_NEEDED)
def minimum_without_integrable_loss(rate: int) -> Expr:
    """Z < ∞ makes q a minimiser, so J(q) is not −∞ + ∞. Here π(k) ∝ exp(−rate·k) and q(k) = 1/(k(k+1))."""
    update = _heavy_tailed_update(rate)
    has_value = (relative_entropy(update, update.prior) < inf) | (update.integrate(update.loss) > -inf)
    return implies(update.normalizer < inf, has_value)


@check(
    "variational-optimality-without-positive-temperature",
    masses=_HALVES,
    losses=(0, 0),
    w=-1,
    rival=(1, 0),
    **_NEEDED,
)
def minimum_without_positive_temperature(
    masses: tuple[Fraction, ...], losses: tuple[int, ...], w: int, rival: tuple[int, ...]
) -> Expr:
    """q minimises E_ν[loss] + KL(ν‖π)/w, which is J/w, for every w ≠ 0."""
    prior, loss = _table(*masses), _table(*losses).density
    update = TemperedUpdate(prior, loss, w)
    least, value = (variational_objective(nu, prior, loss, w) / w for nu in (update, _table(*rival)))
    return least <= value


@check("sequential-coherence-without-one-temperature", masses=_HALVES, odds=2, temperatures=(1, 2), **_NEEDED)
def coherence_without_one_temperature(
    masses: tuple[Fraction, ...], odds: int, temperatures: tuple[int, int]
) -> Expr:
    """Updates at two temperatures make a batch update at some one temperature.

    The losses are (0, log odds) and (log odds, 0). Their sum is constant, so every batch update is the prior.
    """
    prior, losses = _table(*masses), [_table(0, log(odds)).density, _table(log(odds), 0).density]
    stepwise = TemperedUpdate(TemperedUpdate(prior, losses[0], temperatures[0]), losses[1], temperatures[1])
    return stepwise.density(0) == TemperedUpdate(prior, cumulative_loss(losses), temperatures[0]).density(0)


@check("sequential-coherence-without-finite-steps", rate=1, slopes=(-1, 1), **_NEEDED)
def coherence_without_finite_steps(rate: int, slopes: tuple[int, int]) -> Expr:
    """If the batch update exists, so does each step. Here π₀(k) ∝ exp(−rate·k) and lossᵢ(k) = slopeᵢ·k."""
    prior = _geometric(rate)
    losses: list[Loss] = [lambda k: slopes[0] * k, lambda k: slopes[1] * k]
    return implies(normalizer(prior, cumulative_loss(losses), 1) < inf, normalizer(prior, losses[0], 1) < inf)


@check("sequential-base-without-unit-mass", masses=(1, 1), **_NEEDED)
def base_without_unit_mass(masses: tuple[int, ...]) -> Expr:
    """c₀ is the empty product 1, whatever the mass of π₀."""
    return normalizer(_table(*masses), cumulative_loss([]), 1) == 1

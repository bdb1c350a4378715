"""The generalized Bayes update on finitely many atoms, and the objective that it minimises.

The temperature w > 0 broadcasts against the leading axes. A loss is real, or `inf` to rule an atom out.
"""

from fractions import Fraction

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._arithmetic import Floats, elementwise, positive, quotient, rounded, vectors
from .divergences import categorical_divergence, poisson_deficit

# Log odds beyond this underflow when exponentiated; up to it, three roundings stay well below 1e-12.
_MODERATE_LOG_ODDS = 1000
_TOLERABLE_CANCELLATION = 100


def tempered_update(log_prior: ArrayLike, loss: ArrayLike, *, temperature: ArrayLike) -> Floats:
    """log q, where q ∝ exp(log_prior − w·loss) sums to 1 over the last axis and w = temperature.

    The prior need not be normalised. An entry is `-inf` where the prior has no mass, the loss is `inf`, or
    the true value overflows. A whole vector is `nan` if it has no mass left, a `nan`, a log prior of `inf` or
    a loss of `-inf`.

    Each entry is at most 0 and within 1e-12·|log q| + 2⁻¹⁰²² of the true value, however large the losses and
    the log prior are. Let t be the log odds of an atom against the likeliest, and p its prior log odds.
    Floats give t to within 3·2⁻⁵³·(|p| + |t|), and rationals take over where |p| makes that too much. An
    error of e in the log odds moves log q by at most 2e·(1 − q) ≤ 2e·|log q|.

    >>> tempered_update([0, 0, -np.inf], [1e15, 1e15 + 1, 0], temperature=45).round(21).tolist()
    [-2.9e-20, -45.0, -inf]
    """
    log_prior, loss = vectors(log_prior=log_prior, loss=loss)
    log_prior, loss, w = np.broadcast_arrays(log_prior, loss, positive("temperature", temperature)[..., None])
    has_mass = (log_prior > -np.inf) & (loss < np.inf)
    defined = ((log_prior < np.inf) & (loss > -np.inf)).all(axis=-1) & has_mass.any(axis=-1)

    log_posterior = np.full(loss.shape, np.nan)
    with np.errstate(all="ignore"):
        log_odds = _log_odds_against_likeliest(
            log_prior[defined], loss[defined], w[defined], has_mass[defined]
        )
        log_posterior[defined] = _normalize(log_odds)
    return log_posterior


def variational_objective(
    candidate: ArrayLike, prior: ArrayLike, loss: ArrayLike, *, temperature: ArrayLike
) -> Floats:
    """w·Σ candidate·loss + KL over the last axis, where KL = categorical_divergence(candidate, prior).

    The error is at most 1e-12·(w·Σ candidate·|loss| + KL) + 2⁻¹⁰²², and 0·inf is 0. The result is `nan` for a
    `nan`, a negative or infinite mass, or a loss of `-inf`.
    """
    candidate, prior, loss, w = np.broadcast_arrays(
        *vectors(candidate=candidate, prior=prior, loss=loss), positive("temperature", temperature)[..., None]
    )
    divergence = categorical_divergence(candidate, prior)
    defined = ~np.isnan(divergence) & (loss > -np.inf).all(axis=-1)
    infinite = ((candidate > 0) & ((prior == 0) | (loss == np.inf))).any(axis=-1)
    loss = np.where(candidate == 0, 0, loss)
    with np.errstate(all="ignore"):
        objective = (
            elementwise(lambda *factors: quotient(factors), w, candidate, loss).sum(axis=-1) + divergence
        )
        objective = np.where(defined, np.where(infinite, np.inf, objective), np.nan)
        # Terms that overflow may still cancel.
        for row in map(tuple, np.argwhere(defined & ~infinite & ~np.isfinite(objective))):
            objective[row] = _objective_in_rationals(candidate[row], prior[row], loss[row], w[row])
    return objective[()]


def _log_odds_against_likeliest(
    log_prior: Floats, loss: Floats, w: Floats, has_mass: NDArray[np.bool]
) -> Floats:
    """Posterior log odds against an atom of each row that no other beats by more than 1."""
    least_loss = np.where(has_mass, loss, np.inf).min(axis=-1, keepdims=True)
    log_odds = np.where(has_mass, log_prior - w * (loss - least_loss), -np.inf)
    # That first estimate can be far off, so its likeliest atom may have to be replaced.
    while True:
        likeliest = log_odds.argmax(axis=-1, keepdims=True)
        base_log_prior = np.take_along_axis(log_prior, likeliest, axis=-1)
        base_loss = np.take_along_axis(loss, likeliest, axis=-1)
        prior_log_odds = log_prior - base_log_prior
        log_odds = np.where(has_mass, prior_log_odds - w * (loss - base_loss), -np.inf)

        cancelled = (np.abs(prior_log_odds) > _MODERATE_LOG_ODDS) & (
            np.abs(log_odds)
            < np.maximum(_MODERATE_LOG_ODDS, np.abs(prior_log_odds) / _TOLERABLE_CANCELLATION)
        )
        for row, atom in np.argwhere(has_mass & (cancelled | ~np.isfinite(log_odds))):
            prior_gap = Fraction(log_prior[row, atom]) - Fraction(base_log_prior[row, 0])
            loss_gap = Fraction(loss[row, atom]) - Fraction(base_loss[row, 0])
            log_odds[row, atom] = rounded(prior_gap - Fraction(w[row, atom]) * loss_gap)
        if np.all(log_odds <= 1):
            return log_odds


def _normalize(log_odds: Floats) -> Floats:
    shifted = log_odds - log_odds.max(axis=-1, keepdims=True)
    # Leaving out the largest odds, which are 1, keeps the digits of a log posterior near 0.
    other_odds = np.exp(shifted, order="C")
    np.put_along_axis(other_odds, shifted.argmax(axis=-1, keepdims=True), 0, axis=-1)
    normalized: Floats = shifted - np.log1p(other_odds.sum(axis=-1, keepdims=True))
    return normalized


def _objective_in_rationals(candidate: Floats, prior: Floats, loss: Floats, w: Floats) -> float:
    deficit = elementwise(poisson_deficit, candidate, prior)
    atoms = (map(Fraction, atom) for atom in zip(candidate, prior, loss, w, deficit, strict=True))
    return rounded(
        sum(
            (w * mass * loss + (prior - mass) * deficit for mass, prior, loss, w, deficit in atoms),
            Fraction(),
        )
    )

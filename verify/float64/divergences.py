"""Divergences in closed form, each rearranged so that no two of its terms cancel."""

import numpy as np
from numpy.typing import ArrayLike

from ._arithmetic import Factors, Floats, elementwise, log_deficit, log_quotient, positive, quotient, vectors


def gaussian_divergence(x: ArrayLike, y: ArrayLike, *, variance: ArrayLike = 1) -> Floats:
    """(x − y)²/(2·variance), for real x and y."""
    return elementwise(_gaussian, x, y, positive("variance", variance))


def bernoulli_divergence(x: ArrayLike, y: ArrayLike) -> Floats:
    """x·log(x/y) + (1 − x)·log((1 − x)/(1 − y)), for x and y in [0, 1]."""
    return binomial_divergence(x, y, trials=1)


def binomial_divergence(x: ArrayLike, y: ArrayLike, *, trials: ArrayLike) -> Floats:
    """x·log(x/y) + (N − x)·log((N − x)/(N − y)), for x and y in [0, N], where N = trials."""
    count = positive("trials", trials)
    if np.any(count != np.floor(count)):
        raise ValueError(f"trials must be a whole number, got {trials!r}")
    return elementwise(_binomial, x, y, count)


def poisson_divergence(x: ArrayLike, y: ArrayLike) -> Floats:
    """x·log(x/y) − x + y, for x, y ≥ 0.

    >>> print(f"{poisson_divergence(0.95, 0.9499999971584044):.12e}")
    4.249823728329e-18
    """
    return elementwise(_poisson, x, y)


def exponential_divergence(x: ArrayLike, y: ArrayLike) -> Floats:
    """x/y − 1 − log(x/y), for x, y > 0."""
    return gamma_divergence(x, y, shape=1)


def gamma_divergence(x: ArrayLike, y: ArrayLike, *, shape: ArrayLike) -> Floats:
    """shape·(x/y − 1 − log(x/y)), for x, y > 0."""
    return elementwise(_gamma, x, y, positive("shape", shape))


def geometric_divergence(x: ArrayLike, y: ArrayLike) -> Floats:
    """x·log(x/y) − (x + 1)·log((x + 1)/(y + 1)), for mean numbers of failures x, y ≥ 0."""
    return negative_binomial_divergence(x, y, successes=1)


def negative_binomial_divergence(x: ArrayLike, y: ArrayLike, *, successes: ArrayLike) -> Floats:
    """x·log(x/y) − (x + r)·log((x + r)/(y + r)), for x, y ≥ 0, where r = successes is any positive real."""
    return elementwise(_negative_binomial, x, y, positive("successes", successes))


def inverse_gaussian_divergence(x: ArrayLike, y: ArrayLike, *, shape: ArrayLike = 1) -> Floats:
    """shape·(x − y)²/(2·x·y²), for x, y > 0."""
    return elementwise(_inverse_gaussian, x, y, positive("shape", shape))


def tweedie_divergence(x: ArrayLike, y: ArrayLike) -> Floats:
    """2·(√x − √y)²/√y, for x, y ≥ 0: the family with variance function y^(3/2)."""
    return elementwise(_tweedie, x, y)


def categorical_divergence(p: ArrayLike, q: ArrayLike) -> Floats:
    """Σ (p·log(p/q) − p + q) over the last axis, for p, q ≥ 0.

    For probability vectors this is KL(p‖q). Floats seldom sum to exactly 1, and without the last two terms
    the sum could be negative.
    """
    terms = poisson_divergence(*vectors(p=p, q=q))
    with np.errstate(over="ignore"):
        total: Floats = terms.sum(axis=-1)
    return total


def poisson_deficit(x: Floats, y: Floats) -> Floats:
    """The Poisson divergence divided by y − x, which never overflows."""
    return log_deficit((y - x) / x, log_quotient([y], [x]))


def _gaussian(x: Floats, y: Floats, variance: Floats) -> Floats:
    # x - y could overflow, but halving a subnormal would lose its last bit.
    scale = np.where(np.isinf(x - y), 2.0, 1.0)
    gap = x / scale - y / scale
    return np.where(np.isfinite(gap), quotient([gap, gap, scale * scale / 2], [variance]), np.nan)


def _binomial(x: Floats, y: Floats, trials: Floats) -> Floats:
    # The Poisson divergences of the successes and of the failures add up to this one.
    failure_deficit = log_deficit((x - y) / (trials - x), log_quotient([trials - y], [trials - x]))
    divergence = (y - x) * (poisson_deficit(x, y) - failure_deficit)
    return np.where((np.minimum(x, y) >= 0) & (np.maximum(x, y) <= trials), divergence, np.nan)


def _poisson(x: Floats, y: Floats) -> Floats:
    return _where_nonnegative(x, y, (y - x) * poisson_deficit(x, y))


def _gamma(x: Floats, y: Floats, shape: Floats) -> Floats:
    return _where_positive(x, y, quotient([x - y, poisson_deficit(y, x), shape], [y]))


def _negative_binomial(x: Floats, y: Floats, r: Floats) -> Floats:
    # With s = (x + r)/(y + r), the Poisson divergences from r to r·s and from x to y·s add up to this one.
    x_plus_r, y_plus_r = _factored_sum(x, r), _factored_sum(y, r)
    success_deficit = log_deficit(quotient([x - y], y_plus_r), log_quotient(x_plus_r, y_plus_r))
    failure_deficit = log_deficit(
        quotient([y - x, r], [x, *y_plus_r]), log_quotient([y, *x_plus_r], [x, *y_plus_r])
    )
    return _where_nonnegative(x, y, quotient([x - y, r, success_deficit - failure_deficit], y_plus_r))


def _inverse_gaussian(x: Floats, y: Floats, shape: Floats) -> Floats:
    return _where_positive(x, y, quotient([x - y, x - y, shape], [2, x, y, y]))


def _tweedie(x: Floats, y: Floats) -> Floats:
    root_y = np.sqrt(y)
    root_sum = np.sqrt(x) + root_y
    # This is (√x − √y)/(√x + √y). Rounded past 1, it would make the largest x overflow.
    contrast = np.minimum((x - y) / root_sum / root_sum, 1)
    return _where_nonnegative(x, y, np.where(x == y, 0, quotient([x - y, contrast, 2], [root_y])))


def _factored_sum(a: Floats, b: Floats) -> Factors:
    """Two factors whose product is a + b, which itself could overflow."""
    larger = np.maximum(a, b)
    return [larger, 1 + np.minimum(a, b) / larger]


def _where_positive(x: Floats, y: Floats, divergence: Floats) -> Floats:
    return np.where((np.minimum(x, y) > 0) & (np.maximum(x, y) < np.inf), divergence, np.nan)


def _where_nonnegative(x: Floats, y: Floats, divergence: Floats) -> Floats:
    return np.where((np.minimum(x, y) >= 0) & (np.maximum(x, y) < np.inf), divergence, np.nan)

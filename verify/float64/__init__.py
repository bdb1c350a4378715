"""Divergences and the tempered update in NumPy, accurate over the whole range of float64.

Every function broadcasts, with vectors along the last axis, and emits no floating-point warning.

A divergence D(x‖y) takes the means of two members of a family. It is never negative, and it is within
1e-12·D + 2⁻¹⁰²² of the true value at the exact floats given. It is `inf` where the true value overflows;
a true value within 1e-12 of the largest float may round either way. A closed end of the range of means is a
point mass, with 0 log 0 = 0 and p log(p/0) = inf.

A mean that is infinite or outside the family's range gives `nan`. A bad keyword argument raises `ValueError`.
"""

from .bayes import tempered_update, variational_objective
from .divergences import (
    bernoulli_divergence,
    binomial_divergence,
    categorical_divergence,
    exponential_divergence,
    gamma_divergence,
    gaussian_divergence,
    geometric_divergence,
    inverse_gaussian_divergence,
    negative_binomial_divergence,
    poisson_divergence,
    tweedie_divergence,
)
from .multivariate import multivariate_gaussian_divergence

__all__ = [
    "bernoulli_divergence",
    "binomial_divergence",
    "categorical_divergence",
    "exponential_divergence",
    "gamma_divergence",
    "gaussian_divergence",
    "geometric_divergence",
    "inverse_gaussian_divergence",
    "multivariate_gaussian_divergence",
    "negative_binomial_divergence",
    "poisson_divergence",
    "tempered_update",
    "tweedie_divergence",
    "variational_objective",
]

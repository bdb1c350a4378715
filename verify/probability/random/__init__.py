"""Random variables, whose probabilities are exact sums or enclosed integrals."""

from verify.probability.random.any_law import any_law
from verify.probability.random.experiment import Experiment
from verify.probability.random.laws import (
    Bernoulli,
    Beta,
    Binomial,
    Categorical,
    Exponential,
    Gamma,
    Geometric,
    Normal,
    Poisson,
    Uniform,
)

__all__ = [
    "Bernoulli",
    "Beta",
    "Binomial",
    "Categorical",
    "Experiment",
    "Exponential",
    "Gamma",
    "Geometric",
    "Normal",
    "Poisson",
    "Uniform",
    "any_law",
]

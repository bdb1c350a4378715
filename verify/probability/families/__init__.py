"""The built-in exponential families."""

from verify.probability.families.categorical import Categorical
from verify.probability.families.continuous import Exponential, Gamma, Gaussian, InverseGaussian, Tweedie
from verify.probability.families.discrete import Bernoulli, Binomial, Geometric, NegativeBinomial, Poisson
from verify.probability.families.finite_support import FiniteSupport
from verify.probability.families.multivariate_gaussian import MultivariateGaussian
from verify.probability.families.tilted_pareto import TiltedPareto
from verify.probability.family import Family

__all__ = [
    "Bernoulli",
    "Binomial",
    "Categorical",
    "Exponential",
    "Family",
    "FiniteSupport",
    "Gamma",
    "Gaussian",
    "Geometric",
    "InverseGaussian",
    "MultivariateGaussian",
    "NegativeBinomial",
    "Poisson",
    "TiltedPareto",
    "Tweedie",
]

"""Exponential families, one module each."""

from verify.probability.families.binomial import Bernoulli, Binomial
from verify.probability.families.categorical import Categorical
from verify.probability.families.finite_support import FiniteSupport
from verify.probability.families.gamma import Exponential, Gamma
from verify.probability.families.gaussian import Gaussian
from verify.probability.families.inverse_gaussian import InverseGaussian
from verify.probability.families.multivariate_gaussian import MultivariateGaussian
from verify.probability.families.negative_binomial import Geometric, NegativeBinomial
from verify.probability.families.poisson import Poisson
from verify.probability.families.tilted_pareto import TiltedPareto
from verify.probability.families.tweedie import Tweedie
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

"""Exponential families, one module each."""

from verify.models.families.binomial import Bernoulli, Binomial
from verify.models.families.categorical import Categorical
from verify.models.families.family import Family
from verify.models.families.finite_support import FiniteSupport
from verify.models.families.gamma import Exponential, Gamma
from verify.models.families.gaussian import Gaussian
from verify.models.families.inverse_gaussian import InverseGaussian
from verify.models.families.multivariate_gaussian import MultivariateGaussian
from verify.models.families.negative_binomial import Geometric, NegativeBinomial
from verify.models.families.poisson import Poisson
from verify.models.families.tilted_pareto import TiltedPareto
from verify.models.families.tweedie import Tweedie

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

"""An independent reference in mpmath, computed straight from the definitions.

It shares no code with the rest of the package. The caller sets the precision; numbers are mpf and vectors
are lists of them. A value that cannot be computed reliably raises `OutOfReach`.
"""

from verify.reference.accuracy import OutOfReach
from verify.reference.bayes import kl, normalizer, objective, update
from verify.reference.families import (
    Binomial,
    Categorical,
    Gamma,
    Gaussian,
    InverseGaussian,
    MultivariateGaussian,
    NegativeBinomial,
    Poisson,
    Tilted,
    Tweedie,
)
from verify.reference.family import prior_integral
from verify.reference.finite_support import FiniteSupport
from verify.reference.measures import Atoms, Counting, Density, Sum

__all__ = [
    "Atoms",
    "Binomial",
    "Categorical",
    "Counting",
    "Density",
    "FiniteSupport",
    "Gamma",
    "Gaussian",
    "InverseGaussian",
    "MultivariateGaussian",
    "NegativeBinomial",
    "OutOfReach",
    "Poisson",
    "Sum",
    "Tilted",
    "Tweedie",
    "kl",
    "normalizer",
    "objective",
    "prior_integral",
    "update",
]

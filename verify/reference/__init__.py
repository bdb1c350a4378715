"""An independent reference in mpmath, computed straight from the definitions.

It shares no code with the rest of the package. The caller sets the precision; numbers are mpf and vectors
are lists of them. A value that cannot be computed reliably raises `OutOfReach`.
"""

from verify.reference.accuracy import OutOfReach
from verify.reference.bayes import kl, normalizer, objective, update
from verify.reference.family import Family, prior_integral
from verify.reference.finite_support import FiniteSupport
from verify.reference.measures import Atoms, Counting, Density, Measure, Sum
from verify.reference.scalar_families import (
    Binomial,
    Gamma,
    Gaussian,
    InverseGaussian,
    NegativeBinomial,
    Poisson,
    Tweedie,
)
from verify.reference.tilted import Tilted
from verify.reference.vector_families import Categorical, MultivariateGaussian

__all__ = [
    "Atoms",
    "Binomial",
    "Categorical",
    "Counting",
    "Density",
    "Family",
    "FiniteSupport",
    "Gamma",
    "Gaussian",
    "InverseGaussian",
    "Measure",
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

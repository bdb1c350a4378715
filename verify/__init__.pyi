from . import float64, strategies
from .analysis.derivatives import derivative, gradient, hessian
from .analysis.extrema import infimum, supremum
from .analysis.integrals import converges, integral
from .analysis.matrices import PositiveDefinite, logdet, solve, trace
from .analysis.roots.root import root
from .analysis.series import series
from .audit.entry_points import AuditAnswer, audit_claim, audit_function
from .audit.known import known_fault
from .audit.suites.divergences import divergence_suite
from .audit.suites.families import exponential_family_suite
from .audit.suites.updates import update_suite
from .errors import InputError
from .kernel.domains import Domain, Simplex, Vectors, integers, reals
from .kernel.evaluate import decide, enclose
from .kernel.graph import Expr, Value, inf, rational
from .kernel.numbers.truth import FALSE, TRUE, UNKNOWN, Truth, Undecided, Undefined
from .kernel.operators.arithmetic import ceil, floor, maximum, minimum
from .kernel.operators.derived import beta, factorial, log10, normal_cdf
from .kernel.operators.elementary import (
    acos,
    acosh,
    asin,
    asinh,
    atan,
    atanh,
    cos,
    cosh,
    exp,
    expm1,
    log,
    log1p,
    log2,
    pi,
    sin,
    sinh,
    sqrt,
    tan,
    tanh,
    xlogy,
)
from .kernel.operators.logic import all_of, any_of, equal, iff, implies, where
from .kernel.operators.special import binomial, digamma, erf, erfc, gamma, hyp0f1, lambertw, loggamma
from .kernel.statement import Kinds, Let, TrivialIf, trivial_if
from .kernel.vectors import Vector, dot, mean, product, total
from .kernel.verdict import Verdict
from .probability.families import (
    Bernoulli,
    Binomial,
    Categorical,
    Exponential,
    Family,
    FiniteSupport,
    Gamma,
    Gaussian,
    Geometric,
    InverseGaussian,
    MultivariateGaussian,
    NegativeBinomial,
    Poisson,
    TiltedPareto,
    Tweedie,
)
from .probability.information import binary_entropy, binary_kl, entropy, kl, tv
from .probability.measures import Atoms, Counting, Density, Measure
from .probability.model import Model
from .report.answer import Answer, check_claim
from .run.catalogue import claims_over
from .run.claims import Claim, CoqProof, Erratum, check, claim, leave_open
from .run.examine import examine
from .run.plots import Curve, Plot
from .run.results import Result
from .run.typed_claims import typed_claim
from .run.typed_integrals import IntegralAnswer, check_integral
from .search.settings import Settings
from .strategies import families, sizes
from .theory.codes import PrefixCode, ambiguity, block_lengths, is_uniquely_decodable, kraft_sum, prefix_code
from .theory.comparison import density_ratio, mixture_gain, mixture_ratio
from .theory.jeffreys.exotic_family import ExoticFamily
from .theory.jeffreys.prior import jeffreys_integral, jeffreys_prior, jeffreys_sample_size
from .theory.losing_sequences import LosingSequence, losing_sequence
from .theory.prediction import Mixture, recover_prior
from .theory.prediction_systems import PredictionSystem
from .theory.priors import AbstractPrior, Prior
from .theory.regret import mixture_regret, nml, regret, regret_expansion, snml
from .theory.sequences import sequence_log_likelihood
from .theory.shtarkov import shtarkov_sum
from .theory.updates import (
    TemperedUpdate,
    cumulative_loss,
    have_normalizers,
    normalizer,
    radon_nikodym,
    relative_entropy,
    sequential_updates,
    variational_objective,
)
from .theory.vector_priors import RadialPrior, StickBreakingPrior

__all__ = [
    "FALSE",
    "TRUE",
    "UNKNOWN",
    "AbstractPrior",
    "Answer",
    "Atoms",
    "AuditAnswer",
    "Bernoulli",
    "Binomial",
    "Categorical",
    "Claim",
    "CoqProof",
    "Counting",
    "Curve",
    "Density",
    "Domain",
    "Erratum",
    "ExoticFamily",
    "Exponential",
    "Expr",
    "Family",
    "FiniteSupport",
    "Gamma",
    "Gaussian",
    "Geometric",
    "InputError",
    "IntegralAnswer",
    "InverseGaussian",
    "Kinds",
    "Let",
    "LosingSequence",
    "Measure",
    "Mixture",
    "Model",
    "MultivariateGaussian",
    "NegativeBinomial",
    "Plot",
    "Poisson",
    "PositiveDefinite",
    "PredictionSystem",
    "PrefixCode",
    "Prior",
    "RadialPrior",
    "Result",
    "Settings",
    "Simplex",
    "StickBreakingPrior",
    "TemperedUpdate",
    "TiltedPareto",
    "TrivialIf",
    "Truth",
    "Tweedie",
    "Undecided",
    "Undefined",
    "Value",
    "Vector",
    "Vectors",
    "Verdict",
    "acos",
    "acosh",
    "all_of",
    "ambiguity",
    "any_of",
    "asin",
    "asinh",
    "atan",
    "atanh",
    "audit_claim",
    "audit_function",
    "beta",
    "binary_entropy",
    "binary_kl",
    "binomial",
    "block_lengths",
    "ceil",
    "check",
    "check_claim",
    "check_integral",
    "claim",
    "claims_over",
    "converges",
    "cos",
    "cosh",
    "cumulative_loss",
    "decide",
    "density_ratio",
    "derivative",
    "digamma",
    "divergence_suite",
    "dot",
    "enclose",
    "entropy",
    "equal",
    "erf",
    "erfc",
    "examine",
    "exp",
    "expm1",
    "exponential_family_suite",
    "factorial",
    "families",
    "float64",
    "floor",
    "gamma",
    "gradient",
    "have_normalizers",
    "hessian",
    "hyp0f1",
    "iff",
    "implies",
    "inf",
    "infimum",
    "integers",
    "integral",
    "is_uniquely_decodable",
    "jeffreys_integral",
    "jeffreys_prior",
    "jeffreys_sample_size",
    "kl",
    "known_fault",
    "kraft_sum",
    "lambertw",
    "leave_open",
    "log",
    "log1p",
    "log2",
    "log10",
    "logdet",
    "loggamma",
    "losing_sequence",
    "maximum",
    "mean",
    "minimum",
    "mixture_gain",
    "mixture_ratio",
    "mixture_regret",
    "nml",
    "normal_cdf",
    "normalizer",
    "pi",
    "prefix_code",
    "product",
    "radon_nikodym",
    "rational",
    "reals",
    "recover_prior",
    "regret",
    "regret_expansion",
    "relative_entropy",
    "root",
    "sequence_log_likelihood",
    "sequential_updates",
    "series",
    "shtarkov_sum",
    "sin",
    "sinh",
    "sizes",
    "snml",
    "solve",
    "sqrt",
    "strategies",
    "supremum",
    "tan",
    "tanh",
    "total",
    "trace",
    "trivial_if",
    "tv",
    "typed_claim",
    "update_suite",
    "variational_objective",
    "where",
    "xlogy",
]

"""The ratio of two mixtures, its limit, and why neither mixture is better on all data."""

from __future__ import annotations

from fractions import Fraction
from functools import partial

from hypothesis import strategies as st

from verify import (
    Atoms,
    Bernoulli,
    CoqProof,
    Density,
    Erratum,
    Expr,
    Family,
    Gaussian,
    Let,
    Mixture,
    Poisson,
    Prior,
    Simplex,
    TrivialIf,
    Vector,
    all_of,
    check,
    claim,
    density_ratio,
    enclose,
    iff,
    implies,
    inf,
    log,
    losing_sequence,
    mean,
    minimum,
    mixture_ratio,
    sizes,
    trivial_if,
    where,
)
from verify.theory.prior_spaces import FinitePriors

from ..sources import mdl
from .jensen_gap import between
from .mixture_predictions import PRIORS
from .rival_priors import FLAT, REMAINDERS, RIVALS, UNIT, Rivals

_PROOF = "proof of Theorem 7"
_SEQUENCE = mdl(_PROOF, "there exists a sequence")
_REGRETS = mdl(_PROOF, "Hence the regret of")
_ANY_PRIORS = "every family, any two probability priors, and any length"


def finite_prior(let: Let, family: Family, name: str) -> Prior:
    """A probability prior on two random means."""
    points = let(f"{name}_points", family.means, size=2)
    return Prior(family, Atoms(points, let(name, Simplex(2, interior=True))))


@claim(
    "no-code-dominates",
    names="No code is shorter than another on all outcomes",
    source=mdl("the remark before Theorem 7", "implies that one code based on a probability"),
    size=sizes(2, 6),
)
def no_code_dominates(let: Let, size: int) -> Expr:
    """Of two distinct probability vectors p and q, each is smaller than the other somewhere."""
    p, q = let("p", Simplex(size)), let("q", Simplex(size))
    return implies(p != q, (minimum(p - q) < 0) & (minimum(q - p) < 0))


@claim(
    "mixture-ratio",
    names=["The ratio of two mixtures", "Bayes factor"],
    source=mdl("equation (5)", "denote two different exponential prediction systems"),
    uses=["posterior-factorization"],
    proofs=[CoqProof("Gain.v", "mixture_ratio", _ANY_PRIORS, whole=True)],
    space=PRIORS,
    n=sizes(1, 3),
)
def ratio_of_mixtures(let: Let, space: FinitePriors, n: int) -> Expr:
    """Let Q^μ and Q^ν, the text's Q₁ and Q₂, be the mixtures with the probability priors μ and ν on the means
    M. On a sequence xⁿ of n observations with the average x̄, Q^μ(xⁿ)/Q^ν(xⁿ) = ∫ exp(−n·D(x̄‖z)) dμ(z) / ∫
    exp(−n·D(x̄‖z)) dν(z).
    """
    mu, nu = space.probability(let, "mu"), space.probability(let, "nu")
    xs = let("x", space.family.core, size=n)
    return Mixture(mu).likelihood(xs) / Mixture(nu).likelihood(xs) == mixture_ratio(mu, nu, mean(xs), n)


@check(
    "mixture-ratio-limit",
    names=["The ratio of two mixtures tends to the ratio of their priors", "limit of the Bayes factor"],
    source=mdl(f"{_PROOF}, after equation (5)", "denotes the absolutely continuous part of"),
    uses=["mixture-ratio", "average-limit"],
    asymptotic=REMAINDERS,
    costly=True,
    rivals=RIVALS,
    pick=sizes(0, 8),
    n=st.sampled_from([30, 10, 300, 10**4]),
    stray=st.builds(Fraction, sizes(0, 20), st.just(4)),
    variants={
        "twice the rate": {"speed": 2},
        "a limit 1% higher": {"scale": Fraction(101, 100)},
    },
)
def mixture_ratio_limit(
    rivals: Rivals, pick: int, n: int, stray: Fraction, *, speed: int = 1, scale: Fraction = Fraction(1)
) -> TrivialIf:
    """Let Q₁ and Q₂ be the mixtures with the probability priors μ and ν, and r the ν-density of the
    absolutely continuous part of μ. Q₂-almost surely, the first n observations xⁿ have Q₁(xⁿ)/Q₂(xⁿ) → r(z),
    where z is the limit of their averages.

    Under Q₂ the limit z has the law ν. So the test takes z at an atom if ν has a finite support, and never at
    a singular atom of μ.
    """
    (mu, nu), typical = rivals.priors, rivals.typical
    z, other = Vector(typical[index % len(typical)] for index in (pick, pick + 1))
    # Averages that tend to a point of the boundary never leave its face.
    other = where(mu.family.divergence(other, z) < inf, other, z)
    average = enclose(between(z, other, stray / n))
    remainder = rivals.remainder(z, average, speed * n)
    error = abs(mixture_ratio(mu, nu, average, n) - scale * density_ratio(mu, nu, z))
    return trivial_if(remainder >= 1, error <= remainder)


@claim(
    "continuous-part-mass",
    names=["The absolutely continuous part has mass at most 1", "Lebesgue decomposition"],
    source=mdl(_PROOF, "almost surely for n tending to"),
    size=sizes(2, 5),
)
def continuous_part_mass(let: Let, size: int) -> Expr:
    """For probabilities μ and ν, let r be the ν-density of the absolutely continuous part of μ. Then
    ∫ r dν ≤ 1, and if μ ≠ ν, then r < 1 on a set of positive ν-mass.
    """
    p, q = let("mu", Simplex(size)), let("nu", Simplex(size))
    mu, nu = (Prior(Poisson(), Atoms(range(size), masses)) for masses in (p, q))
    mass_below_one = nu.measure.integrate(lambda z: where(density_ratio(mu, nu, z) < 1, 1, 0))
    return (nu.measure.integrate(partial(density_ratio, mu, nu)) <= 1) & implies(p != q, mass_below_one > 0)


@check(
    "no-predictor-dominates",
    names=[
        "No Bayes mixture is uniformly better than another",
        "No prediction system is uniformly better than another",
        "Theorem 7",
        "admissibility of Bayes mixtures",
    ],
    main=True,
    source=_SEQUENCE,
    uses=[
        "prediction-system-has-a-prior",
        "improper-prior-predictor",
        "common-initial-sequence",
        "mixture-ratio-limit",
        "continuous-part-mass",
        "regret-direction",
    ],
    reconstructed=True,
    asymptotic=f"n·|x̄ − z| ≤ d in each coordinate, r(z) < 1, and {REMAINDERS}",
    costly=True,
    rivals=RIVALS,
    n=sizes(80, 120),
    variants={
        "the sequence on which Q2 loses": {"aim_at_rival": True},
        "Q1 loses by a factor of 2": {"below": Fraction(1, 2)},
    },
)
def no_predictor_dominates(
    rivals: Rivals, n: int, *, aim_at_rival: bool = False, below: Fraction = Fraction(1)
) -> TrivialIf:
    """Let Q₁ and Q₂ be the mixtures with the probability priors μ ≠ ν. Some sequence of possible observations
    has convergent averages and lim Q₁(xⁿ)/Q₂(xⁿ) < 1, where xⁿ is its first n terms.

    The text says this of all exponential prediction systems, by its theorem that each has a prior. That
    theorem is not checked.
    """
    mu, nu = rivals.priors
    found = losing_sequence(nu, mu) if aim_at_rival else losing_sequence(mu, nu)
    z, average = found.target, enclose(mean(found.terms(n)))
    remainder = rivals.remainder(z, average, n)
    converges = n * abs(average - z) <= mu.family.dimension
    nears_limit = abs(mixture_ratio(mu, nu, average, n) - found.limit) <= remainder
    # Only where the remainder is this small does the case show a loss at n itself.
    return trivial_if(found.limit + remainder >= 1, all_of([found.limit < below, converges, nears_limit]))


@check(
    "no-predictor-dominates-as-printed",
    names="Each prediction system loses on a convergent sequence, as printed",
    source=_SEQUENCE,
    uses=["mixture-ratio-limit", "continuous-part-mass"],
    reconstructed=True,
    erratum=Erratum(
        "E11",
        "misprint",
        "Let the averages converge, not the observations.",
        fault="For two different mixtures Q₁ and Q₂, the text asks for a convergent sequence of observations "
        "on which Q₁/Q₂ has a limit below 1. There may be none: a convergent sequence of zeros and "
        "ones is constant in the end, and for the prior densities 3·(2z − 1)² and 1 at the Bernoulli "
        "mean z, the ratio then tends to 3.",
    ),
    power=2,
)
def no_predictor_dominates_as_printed(power: int) -> Expr:
    """Let Q₁ and Q₂ be the mixtures with the probability priors μ ≠ ν. Some convergent sequence of
    observations has lim Q₁(xⁿ)/Q₂(xⁿ) < 1, where xⁿ is its first n terms.

    The test takes Bernoulli data, a uniform ν, and μ of density r(z) = 3·(2z − 1)². A convergent sequence
    ends in zeros or in ones, so the ratio tends to r(0) or r(1).

    In the counterexample, “power” is the exponent of 2z − 1 in r, and the number on the left is the smaller
    of r(0) and r(1).
    """
    mu = Prior(Bernoulli(), Density(lambda z: log((2 * z - 1) ** power), UNIT))
    return minimum(density_ratio(mu, FLAT, 0), density_ratio(mu, FLAT, 1)) < 1


@claim(
    "regret-direction",
    names="The smaller probability has the greater regret",
    source=_REGRETS,
    uses=["mixture-ratio", "regret-ratio"],
    proofs=[CoqProof("Gain.v", "regret_direction", _ANY_PRIORS, whole=True)],
    space=PRIORS,
    n=sizes(1, 3),
)
def regret_direction(let: Let, space: FinitePriors, n: int) -> Expr:
    """Let Q^μ and Q^ν, the text's Q₁ and Q₂, be the mixtures with the probability priors μ and ν on the means
    M. On a sequence xⁿ of n observations, Q^μ(xⁿ) < Q^ν(xⁿ) exactly when Q^μ has the greater regret.

    At the average x̄, the regret of a mixture is −ln I_n(x̄), with I_n taken under its own prior.
    """
    mu, nu = space.probability(let, "mu"), space.probability(let, "nu")
    xs = let("x", space.family.core, size=n)
    first, second = -log(mu.integral(mean(xs), n)), -log(nu.integral(mean(xs), n))
    return iff(Mixture(mu).likelihood(xs) < Mixture(nu).likelihood(xs), first > second)


@claim(
    "regret-direction-as-printed",
    names="The greater probability has the greater regret, as printed",
    source=_REGRETS,
    erratum=Erratum(
        "E10",
        "misprint",
        "Exchange the two: Q₁ has the greater regret. By symmetry the theorem is unchanged.",
        fault="From a sequence on which the ratio Q₁/Q₂ of two mixtures, printed as dP/dQ, is below 1, the "
        "text concludes that Q₂ has the greater regret. But the greater probability gives the shorter "
        "code, and so the smaller regret.",
    ),
    family=Gaussian(),
    n=sizes(1, 2),
)
def regret_direction_as_printed(let: Let, family: Family, n: int) -> Expr:
    """Let Q^μ and Q^ν, the text's Q₁ and Q₂, be the mixtures with the probability priors μ and ν. If
    Q^μ(xⁿ) < Q^ν(xⁿ) on a sequence xⁿ of n observations, then Q^ν has the greater regret.

    At the average x̄, the regret of a mixture is −ln I_n(x̄), with I_n taken under its own prior.

    In the counterexample, μ lists the masses of one prior at the means u, and ν those of the other at the
    means z. The numbers are the regrets of Q^ν and Q^μ.
    """
    mu, nu = finite_prior(let, family, "mu"), finite_prior(let, family, "nu")
    xs = let("x", family.core, size=n)
    first, second = -log(mu.integral(mean(xs), n)), -log(nu.integral(mean(xs), n))
    return implies(Mixture(mu).likelihood(xs) < Mixture(nu).likelihood(xs), second > first)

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

PROOF = mdl("proof that no exponential prediction system is uniformly better than another")
_ANY_PRIORS = "every family, any two probability priors, and any length"


def finite_prior(let: Let, family: Family, name: str) -> Prior:
    """A probability prior on two random means."""
    points = let(f"{name}_points", family.means, size=2)
    return Prior(family, Atoms(points, let(name, Simplex(2, interior=True))))


@claim("no-code-dominates", source=mdl("remark on Kraft's inequality and predictors"), size=sizes(2, 6))
def no_code_dominates(let: Let, size: int) -> Expr:
    """Of two distinct probability vectors, each is smaller than the other somewhere."""
    p, q = let("p", Simplex(size)), let("q", Simplex(size))
    return implies(p != q, (minimum(p - q) < 0) & (minimum(q - p) < 0))


@claim(
    "mixture-ratio",
    source=mdl("equation (5)"),
    uses=["posterior-factorization"],
    proofs=[CoqProof("Gain.v", "mixture_ratio", _ANY_PRIORS, whole=True)],
    space=PRIORS,
    n=sizes(1, 3),
)
def ratio_of_mixtures(let: Let, space: FinitePriors, n: int) -> Expr:
    """Q₁(xⁿ)/Q₂(xⁿ) = ∫ exp(−n·D(x̄‖z)) dμ(z) / ∫ exp(−n·D(x̄‖z)) dν(z), for probability priors μ and ν."""
    mu, nu = space.probability(let, "mu"), space.probability(let, "nu")
    xs = let("x", space.family.core, size=n)
    return Mixture(mu).likelihood(xs) / Mixture(nu).likelihood(xs) == mixture_ratio(mu, nu, mean(xs), n)


@check(
    "mixture-ratio-limit",
    source=PROOF,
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
    """Q₂-almost surely, Q₁(xⁿ)/Q₂(xⁿ) → r(z), where z is the limit of the averages.

    Here r is the ν-density of the absolutely continuous part of μ. Under Q₂ the limit z has the law ν, so it
    is an atom of a finite ν, and misses a singular atom of μ.
    """
    (mu, nu), typical = rivals.priors, rivals.typical
    z, other = Vector(typical[index % len(typical)] for index in (pick, pick + 1))
    # Averages that tend to a point of the boundary never leave its face.
    other = where(mu.family.divergence(other, z) < inf, other, z)
    average = enclose(between(z, other, stray / n))
    remainder = rivals.remainder(z, average, speed * n)
    error = abs(mixture_ratio(mu, nu, average, n) - scale * density_ratio(mu, nu, z))
    return trivial_if(remainder >= 1, error <= remainder)


@claim("continuous-part-mass", source=PROOF, size=sizes(2, 5))
def continuous_part_mass(let: Let, size: int) -> Expr:
    """∫ r dν ≤ 1, and ν{r < 1} > 0 if μ ≠ ν, for the ν-density r of the absolutely continuous part of μ."""
    p, q = let("mu", Simplex(size)), let("nu", Simplex(size))
    mu, nu = (Prior(Poisson(), Atoms(range(size), masses)) for masses in (p, q))
    mass_below_one = nu.measure.integrate(lambda z: where(density_ratio(mu, nu, z) < 1, 1, 0))
    return (nu.measure.integrate(partial(density_ratio, mu, nu)) <= 1) & implies(p != q, mass_below_one > 0)


@check(
    "no-predictor-dominates",
    source=PROOF,
    uses=["common-initial-sequence", "mixture-ratio-limit", "continuous-part-mass", "regret-direction"],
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
    """If μ ≠ ν, some sequence of possible observations has convergent averages and lim Q₁(xⁿ)/Q₂(xⁿ) < 1."""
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
    source=PROOF,
    reconstructed=True,
    erratum=Erratum("E11", "misprint", "It is the averages that converge, not the observations."),
    power=2,
)
def no_predictor_dominates_as_printed(power: int) -> Expr:
    """If μ ≠ ν, some convergent sequence of observations has lim Q₁(xⁿ)/Q₂(xⁿ) < 1.

    Take Bernoulli data, a flat ν, and μ of density proportional to (2z − 1)^power. A convergent sequence ends
    in zeros or in ones, so the ratio tends to r(0) or r(1).
    """
    mu = Prior(Bernoulli(), Density(lambda z: log((2 * z - 1) ** power), UNIT))
    return minimum(density_ratio(mu, FLAT, 0), density_ratio(mu, FLAT, 1)) < 1


@claim(
    "regret-direction",
    source=PROOF,
    uses=["mixture-ratio"],
    proofs=[CoqProof("Gain.v", "regret_direction", _ANY_PRIORS, whole=True)],
    space=PRIORS,
    n=sizes(1, 3),
)
def regret_direction(let: Let, space: FinitePriors, n: int) -> Expr:
    """Q₁(xⁿ) < Q₂(xⁿ) exactly when Q₁ has the larger regret ln(P^x̄(xⁿ)/Q(xⁿ)), which is −ln I_n(x̄)."""
    mu, nu = space.probability(let, "mu"), space.probability(let, "nu")
    xs = let("x", space.family.core, size=n)
    first, second = -log(mu.integral(mean(xs), n)), -log(nu.integral(mean(xs), n))
    return iff(Mixture(mu).likelihood(xs) < Mixture(nu).likelihood(xs), first > second)


@claim(
    "regret-direction-as-printed",
    source=PROOF,
    erratum=Erratum(
        "E10", "misprint", "The system that gives the data the smaller likelihood, Q₁, has the larger regret."
    ),
    family=Gaussian(),
    n=sizes(1, 2),
)
def regret_direction_as_printed(let: Let, family: Family, n: int) -> Expr:
    """If Q₁(xⁿ) < Q₂(xⁿ), then Q₂ has the larger regret."""
    mu, nu = finite_prior(let, family, "mu"), finite_prior(let, family, "nu")
    xs = let("x", family.core, size=n)
    first, second = -log(mu.integral(mean(xs), n)), -log(nu.integral(mean(xs), n))
    return implies(Mixture(mu).likelihood(xs) < Mixture(nu).likelihood(xs), second > first)

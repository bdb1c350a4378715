"""The divergence of an exponential family, and the posterior of a sequence."""

from __future__ import annotations

from verify import (
    CoqProof,
    Erratum,
    Expr,
    Family,
    Let,
    claim,
    exp,
    families,
    mean,
    product,
    sizes,
    total,
)
from verify.probability.boundary import FavouringBoundary
from verify.strategies import families_with_boundary

from ..sources import mdl
from .exponential_families import DIVERGENCE

_FAMILIES = families()
_DEFINITION = mdl(DIVERGENCE, "For elements of an exponential family we introduce")
SEQUENCE = "the posterior of a sequence"
_IDENTITY = mdl(SEQUENCE, "where we have an equality that is of")
_FACTORS = mdl(SEQUENCE, "If a sequence x_1, x_2")
_FACTORIZATION_STEPS = ["posterior-one-step", "bregman-identity"]


@claim(
    "divergence-is-kl",
    names=[
        "D is the Kullback–Leibler divergence",
        "information divergence",
        "relative entropy in an exponential family",
    ],
    source=_DEFINITION,
    family=_FAMILIES,
    proofs=[CoqProof("Bregman.v", "divergence_is_kl", "any family", whole=True)],
)
def divergence_is_kl(let: Let, family: Family) -> Expr:
    """D(x‖y) = ∫ ln(dPˣ/dPʸ) dPˣ, for the members Pˣ and Pʸ with the means x and y."""
    x, y = let("x", family.means), let("y", family.means)
    return family.divergence(x, y) == family.integrated_kl(x, y)


@claim(
    "divergence-is-kl-on-the-boundary",
    names="D is the Kullback–Leibler divergence on the boundary",
    source=_DEFINITION,
    covers=["divergence-is-kl"],
    uses=["divergence-is-kl"],
    family=families_with_boundary(),
)
def divergence_is_kl_on_the_boundary(let: Let, family: Family) -> Expr:
    """D(x‖y) = ∫ ln(dPˣ/dPʸ) dPˣ, finite or not, for the members Pˣ and Pʸ with the means x and y, where x or
    y lies on the boundary of the convex core.
    """
    core = FavouringBoundary(family.core)
    x, y = let("x", core), let("y", core)
    let.assume(~family.means.contains(x) | ~family.means.contains(y), label="on the boundary")
    return family.divergence(x, y) == family.integrated_kl(x, y)


@claim(
    "bregman-identity",
    names=[
        "The Bregman identity",
        "compensation identity",
        "bias–variance decomposition",
        "Bregman information",
    ],
    main=True,
    source=_IDENTITY,
    uses=["divergence-is-kl", "divergence-is-bregman"],
    family=_FAMILIES,
    m=sizes(1, 8),
    proofs=[CoqProof("Bregman.v", "bregman_identity", "any family and sample size", whole=True)],
)
def bregman_identity(let: Let, family: Family, m: int) -> Expr:
    """Σ D(xᵢ‖y) = Σ D(xᵢ‖x̄) + m·KL(P^{x̄}‖Pʸ), for a mean y and points x₁, …, x_m of the convex core whose
    average x̄ is a mean. The last divergence is D(x̄‖y) as the text defines it.
    """
    xs, y = let("x", family.core, size=m), let("y", family.means)
    D, average = family.divergence, mean(xs)
    let.assume(family.means.contains(average), label="the average is a mean")
    # In Bregman form on both sides, the identity would hold for any mean map at all.
    return total(D(x, y) for x in xs) == total(D(x, average) for x in xs) + m * family.kl(average, y)


@claim(
    "bregman-identity-on-the-boundary",
    names="The Bregman identity on the boundary",
    source=_IDENTITY,
    covers=["bregman-identity"],
    uses=["bregman-identity"],
    family=families_with_boundary(),
    m=sizes(1, 8),
)
def bregman_identity_on_the_boundary(let: Let, family: Family, m: int) -> Expr:
    """Σ KL(P^{xᵢ}‖Pʸ) = Σ D(xᵢ‖x̄) + m·D(x̄‖y), for points x₁, …, x_m and y of the convex core, where the
    average x̄ or y lies on its boundary.
    """
    core = FavouringBoundary(family.core)
    xs, y = let("x", core, size=m), let("y", core)
    D, average = family.divergence, mean(xs)
    let.assume(~family.means.contains(average) | ~family.means.contains(y), label="on the boundary")
    return total(family.kl(x, y) for x in xs) == total(D(x, average) for x in xs) + m * D(average, y)


@claim(
    "posterior-factorization",
    names=[
        "The posterior factorises through the average",
        "posterior factorisation",
        "factorisation of the likelihood",
    ],
    main=True,
    source=_FACTORS,
    uses=_FACTORIZATION_STEPS,
    family=_FAMILIES,
    m=sizes(1, 8),
    proofs=[CoqProof("Bregman.v", "posterior_factorization", "any family and sample size", whole=True)],
)
def posterior_factorization(let: Let, family: Family, m: int) -> Expr:
    """∏ Pʸ(xᵢ)/P^{xᵢ}(xᵢ) = exp(−m·D(x̄‖y))·∏ exp(−D(xᵢ‖x̄)), for a mean y and points x₁, …, x_m of the
    convex core whose average x̄ is a mean. Here Pʸ is the density of the member of mean y, and Pˣ(x) stands
    for exp A*(x), also where no member has the mean x.
    """
    xs, y = let("x", family.core, size=m), let("y", family.means)
    D, average = family.divergence, mean(xs)
    let.assume(family.means.contains(average), label="the average is a mean")
    likelihood = product(family.likelihood_ratio(x, y) for x in xs)
    return likelihood == exp(-m * D(average, y)) * product(exp(-D(x, average)) for x in xs)


@claim(
    "posterior-factorization-on-the-boundary",
    names="The posterior factorises on the boundary",
    source=_FACTORS,
    covers=["posterior-factorization"],
    uses=["posterior-factorization"],
    family=families_with_boundary(),
    m=sizes(1, 8),
)
def posterior_factorization_on_the_boundary(let: Let, family: Family, m: int) -> Expr:
    """∏ Pʸ(xᵢ)/P^{xᵢ}(xᵢ) = exp(−m·D(x̄‖y))·∏ exp(−D(xᵢ‖x̄)), for points x₁, …, x_m and y of the convex core,
    where the average x̄ or y lies on its boundary. Here Pʸ is the density of the member of mean y.
    """
    core = FavouringBoundary(family.core)
    xs, y = let("x", core, size=m), let("y", core)
    D, average = family.divergence, mean(xs)
    let.assume(~family.means.contains(average) | ~family.means.contains(y), label="on the boundary")
    likelihood = product(family.likelihood_ratio(x, y) for x in xs)
    return likelihood == exp(-m * D(average, y)) * product(exp(-D(x, average)) for x in xs)


@claim(
    "posterior-factorization-as-printed",
    names="The posterior factorises with n in the exponent, as printed",
    source=_FACTORS,
    uses=_FACTORIZATION_STEPS,
    family=_FAMILIES,
    m=sizes(1, 8),
    erratum=Erratum(
        "E2",
        "misprint",
        "Write m for n, as the text's next formula does.",
        fault="The text gives the posterior of m observations the factor exp(−n·D(x̄‖y)), which is right only "
        "if n = m. The slip recurs in the proof that a prediction system has a prior.",
    ),
    further=sizes(1, 4),
)
def posterior_factorization_as_printed(let: Let, family: Family, m: int, further: int) -> Expr:
    """∏ Pʸ(xᵢ)/P^{xᵢ}(xᵢ) = exp(−(m + k)·D(x̄‖y))·∏ exp(−D(xᵢ‖x̄)), for points x₁, …, x_m of average x̄. Here
    m + k is the text's n, the length of a longer sequence, and Pʸ is the density of the member of mean y.
    """
    xs, y = let("x", family.core, size=m), let("y", family.core)
    D, average, n = family.divergence, mean(xs), m + further
    likelihood = product(family.likelihood_ratio(x, y) for x in xs)
    return likelihood == exp(-n * D(average, y)) * product(exp(-D(x, average)) for x in xs)

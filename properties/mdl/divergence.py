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

from ..sources import mdl

_FAMILIES = families()
_FACTORIZATION_STEPS = ["posterior-one-step", "bregman-identity"]


@claim("divergence-is-kl", source=mdl("definition of information divergence"), family=_FAMILIES)
def divergence_is_kl(let: Let, family: Family) -> Expr:
    """D(x‖y) = ∫ log(dPˣ/dPʸ) dPˣ, for x and y in the convex core."""
    x, y = let("x", family.core), let("y", family.core)
    return family.divergence(x, y) == family.integrated_kl(x, y)


@claim(
    "bregman-identity",
    source=mdl("posterior of a sequence"),
    uses=["divergence-is-kl", "divergence-is-bregman"],
    family=_FAMILIES,
    m=sizes(1, 8),
    proofs=[
        CoqProof(
            "Bregman.v",
            "bregman_identity",
            "Any generator, dimension and sample size. Assumed: the divergences are finite and have Bregman"
            " form, with the slope along the face at a point of the boundary.",
        )
    ],
)
def bregman_identity(let: Let, family: Family, m: int) -> Expr:
    """Σ D(xᵢ‖y) = Σ D(xᵢ‖x̄) + m·D(x̄‖y), for m points of the convex core with average x̄."""
    xs, y = let("x", family.core, size=m), let("y", family.core)
    D, average = family.divergence, mean(xs)
    # In Bregman form on both sides, the identity would hold for any mean map at all.
    left = total(family.kl(x, y) for x in xs)
    return left == total(D(x, average) for x in xs) + m * D(average, y)


@claim(
    "posterior-factorization",
    source=mdl("posterior of a sequence"),
    uses=_FACTORIZATION_STEPS,
    family=_FAMILIES,
    m=sizes(1, 8),
    proofs=[
        CoqProof(
            "Bregman.v",
            "posterior_factorization",
            "Any generator, dimension and sample size. Assumed: each likelihood ratio is exp(−D), and the "
            "divergences are finite and have Bregman form.",
        )
    ],
)
def posterior_factorization(let: Let, family: Family, m: int) -> Expr:
    """∏ Pʸ(xᵢ)/P^xᵢ(xᵢ) = exp(−m·D(x̄‖y))·∏ exp(−D(xᵢ‖x̄)), for m points of the convex core."""
    xs, y = let("x", family.core, size=m), let("y", family.core)
    D, average = family.divergence, mean(xs)
    likelihood = product(family.likelihood_ratio(x, y) for x in xs)
    return likelihood == exp(-m * D(average, y)) * product(exp(-D(x, average)) for x in xs)


@claim(
    "posterior-factorization-as-printed",
    source=mdl("posterior of a sequence"),
    uses=_FACTORIZATION_STEPS,
    family=_FAMILIES,
    m=sizes(1, 8),
    erratum=Erratum("E2", "misprint", "The exponent holds m, the number of observations, not n."),
    further=sizes(1, 4),
)
def posterior_factorization_as_printed(let: Let, family: Family, m: int, further: int) -> Expr:
    """The factorization with exp(−n·D(x̄‖y)), where n = m + further is the length of a longer sequence."""
    xs, y = let("x", family.core, size=m), let("y", family.core)
    D, average, n = family.divergence, mean(xs), m + further
    likelihood = product(family.likelihood_ratio(x, y) for x in xs)
    return likelihood == exp(-n * D(average, y)) * product(exp(-D(x, average)) for x in xs)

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

_FAMILIES = families()
_DEFINITION, _SEQUENCE = mdl("definition of information divergence"), mdl("posterior of a sequence")
_FACTORIZATION_STEPS = ["posterior-one-step", "bregman-identity"]


@claim(
    "divergence-is-kl",
    source=_DEFINITION,
    family=_FAMILIES,
    proofs=[CoqProof("Bregman.v", "divergence_is_kl", "any family", whole=True)],
)
def divergence_is_kl(let: Let, family: Family) -> Expr:
    """D(x‖y) = ∫ log(dPˣ/dPʸ) dPˣ, for means x and y."""
    x, y = let("x", family.means), let("y", family.means)
    return family.divergence(x, y) == family.integrated_kl(x, y)


@claim(
    "divergence-is-kl-on-the-boundary",
    source=_DEFINITION,
    covers=["divergence-is-kl"],
    uses=["divergence-is-kl"],
    family=families_with_boundary(),
)
def divergence_is_kl_on_the_boundary(let: Let, family: Family) -> Expr:
    """D(x‖y) = ∫ log(dPˣ/dPʸ) dPˣ, finite or not, where x or y lies on the boundary of the convex core."""
    core = FavouringBoundary(family.core)
    x, y = let("x", core), let("y", core)
    let.assume(~family.means.contains(x) | ~family.means.contains(y), label="on the boundary")
    return family.divergence(x, y) == family.integrated_kl(x, y)


@claim(
    "bregman-identity",
    source=_SEQUENCE,
    uses=["divergence-is-kl", "divergence-is-bregman"],
    family=_FAMILIES,
    m=sizes(1, 8),
    proofs=[CoqProof("Bregman.v", "bregman_identity", "any family and sample size", whole=True)],
)
def bregman_identity(let: Let, family: Family, m: int) -> Expr:
    """Σ D(xᵢ‖y) = Σ D(xᵢ‖x̄) + m·D(x̄‖y), for a mean y and m points of the core whose average x̄ is a mean."""
    xs, y = let("x", family.core, size=m), let("y", family.means)
    D, average = family.divergence, mean(xs)
    let.assume(family.means.contains(average), label="the average is a mean")
    # In Bregman form on both sides, the identity would hold for any mean map at all.
    return total(D(x, y) for x in xs) == total(D(x, average) for x in xs) + m * family.kl(average, y)


@claim(
    "bregman-identity-on-the-boundary",
    source=_SEQUENCE,
    covers=["bregman-identity"],
    uses=["bregman-identity"],
    family=families_with_boundary(),
    m=sizes(1, 8),
)
def bregman_identity_on_the_boundary(let: Let, family: Family, m: int) -> Expr:
    """Σ D(xᵢ‖y) = Σ D(xᵢ‖x̄) + m·D(x̄‖y), where the average x̄ or y lies on the boundary of the convex core."""
    core = FavouringBoundary(family.core)
    xs, y = let("x", core, size=m), let("y", core)
    D, average = family.divergence, mean(xs)
    let.assume(~family.means.contains(average) | ~family.means.contains(y), label="on the boundary")
    return total(family.kl(x, y) for x in xs) == total(D(x, average) for x in xs) + m * D(average, y)


@claim(
    "posterior-factorization",
    source=_SEQUENCE,
    uses=_FACTORIZATION_STEPS,
    family=_FAMILIES,
    m=sizes(1, 8),
    proofs=[CoqProof("Bregman.v", "posterior_factorization", "any family and sample size", whole=True)],
)
def posterior_factorization(let: Let, family: Family, m: int) -> Expr:
    """∏ Pʸ(xᵢ)/P^xᵢ(xᵢ) = exp(−m·D(x̄‖y))·∏ exp(−D(xᵢ‖x̄)), for m points of the core and means x̄ and y."""
    xs, y = let("x", family.core, size=m), let("y", family.means)
    D, average = family.divergence, mean(xs)
    let.assume(family.means.contains(average), label="the average is a mean")
    likelihood = product(family.likelihood_ratio(x, y) for x in xs)
    return likelihood == exp(-m * D(average, y)) * product(exp(-D(x, average)) for x in xs)


@claim(
    "posterior-factorization-on-the-boundary",
    source=_SEQUENCE,
    covers=["posterior-factorization"],
    uses=["posterior-factorization"],
    family=families_with_boundary(),
    m=sizes(1, 8),
)
def posterior_factorization_on_the_boundary(let: Let, family: Family, m: int) -> Expr:
    """∏ Pʸ(xᵢ)/P^xᵢ(xᵢ) = exp(−m·D(x̄‖y))·∏ exp(−D(xᵢ‖x̄)), where x̄ or y lies on the boundary of the core."""
    core = FavouringBoundary(family.core)
    xs, y = let("x", core, size=m), let("y", core)
    D, average = family.divergence, mean(xs)
    let.assume(~family.means.contains(average) | ~family.means.contains(y), label="on the boundary")
    likelihood = product(family.likelihood_ratio(x, y) for x in xs)
    return likelihood == exp(-m * D(average, y)) * product(exp(-D(x, average)) for x in xs)


@claim(
    "posterior-factorization-as-printed",
    source=_SEQUENCE,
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

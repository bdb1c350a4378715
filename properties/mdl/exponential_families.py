"""The partition function, the two parametrizations, Fisher information and the divergence that they fix."""

from __future__ import annotations

from verify import (
    CoqProof,
    Expr,
    Family,
    Kinds,
    Let,
    Value,
    Vector,
    all_of,
    claim,
    decide,
    derivative,
    dot,
    exp,
    families,
    hessian,
    implies,
    inf,
    integral,
    reals,
    solve,
    where,
)
from verify.probability.boundary import FavouringBoundary
from verify.strategies import families_with_boundary

from ..sources import mdl

MEANS = "the mean value parametrisation"
DIVERGENCE = "definition of information divergence"
_COVARIANCE = "the covariance function"
_FISHER = mdl(_COVARIANCE, "The Fisher information of an exponential family")
_DETERMINED = mdl(_COVARIANCE, "the exponential family is uniquely determined by")
_BREGMAN = mdl(DIVERGENCE, "This defines a Bregman divergence")


def some_families(*names: str) -> Kinds:
    options = families().options
    return Kinds({name: options[name] for name in names})


def is_finite(point: Value) -> Expr:
    return abs(point) < inf


def _free_part(family: Family, value: Value) -> Value:
    """A vector or matrix without the last cell of a categorical family, which the other cells fix."""
    if not isinstance(value, Vector):
        return value
    return Vector(_free_part(family, entry) for entry in value[: family.dimension])


def _inverse(variance: Value) -> Value:
    if not isinstance(variance, Vector):
        return 1 / variance
    axes = range(len(variance))
    return solve(variance, [[int(i == j) for j in axes] for i in axes])


def _precision(family: Family, y: Value) -> Value:
    """V(y)⁻¹."""
    return _inverse(_free_part(family, family.variance(y)))


def _at_and_beyond_the_ends(let: Let, family: Family) -> list[Value]:
    """Each finite end of the parameters, and any point past it. The vector families have none."""
    points = []
    for interval in family.parameters.coordinates:
        for name, end, outward in (("below", interval.lower, -1), ("above", interval.upper, 1)):
            if decide(is_finite(end)):
                points += [end, end + outward * let(name, reals(above=0))]
    return points


@claim(
    "family-normalized",
    names=[
        "Each member of the family has mass 1",
        "partition function",
        "log-partition function",
        "cumulant function",
    ],
    source=mdl("equation (1)", "is given in a canonical parametrization"),
    family=families(),
)
def family_normalized(let: Let, family: Family) -> Expr:
    """For the base measure P₀, the partition function Z(b) = ∫ exp(b·t) dP₀(t) is exp(A(b)) at each canonical
    parameter b, so that the member P_b has mass 1. At any other b it is ∞.
    """
    tried = [family.canonical(let("y", family.means)), *_at_and_beyond_the_ends(let, family)]
    return all_of(
        family.partition(b) == where(family.parameters.contains(b), exp(family.log_partition(b)), inf)
        for b in tried
    )


@claim(
    "mean-parametrization",
    names=["The mean determines the member", "mean value parametrisation"],
    source=mdl(MEANS, "The elements of the exponential family are also"),
    uses=["family-normalized"],
    family=families(),
)
def mean_parametrization(let: Let, family: Family) -> Expr:
    """The member with the canonical parameter b has the mean ∇A(b). Where that is finite, the map from a mean
    y to its canonical parameter b(y) inverts ∇A.
    """
    y, b = let("y", family.means), let("b", family.parameters)
    return all_of(
        [
            family.mean(family.canonical(y)) == y,
            implies(is_finite(family.mean(b)), family.canonical(family.mean(b)) == b),
            family.integrated_mean(family.canonical(y)) == y,
        ]
    )


def _hessian(family: Family, b: Value) -> Value:
    if not isinstance(b, Vector):
        return derivative(family.log_partition, b, order=2)
    return _free_part(family, hessian(family.log_partition, b))


@claim(
    "fisher-canonical",
    names="The Fisher information in the canonical parameter is V",
    source=_FISHER,
    uses=["mean-parametrization"],
    family=families(),
)
def fisher_canonical(let: Let, family: Family) -> Expr:
    """At the member of mean y, the Fisher information in the canonical parameter, which is the covariance of
    the score, equals the Hessian of A, and that equals V(y).
    """
    y = let("y", family.means)
    b = family.canonical(y)
    information = family.canonical_fisher(b)
    return (information == _hessian(family, b)) & (information == _free_part(family, family.variance(y)))


@claim(
    "fisher-mean",
    names="The Fisher information in the mean is the inverse of V",
    source=mdl(_COVARIANCE, "and the Fisher information of the exponential family"),
    uses=["fisher-canonical"],
    family=families(),
)
def fisher_mean(let: Let, family: Family) -> Expr:
    """The Fisher information in the mean y, which is the covariance of the score, equals V(y)⁻¹."""
    y = let("y", family.means)
    return family.mean_fisher(y) == _precision(family, y)


def _squared_length(family: Family, y: Value, step: Value) -> Expr:
    """step·V(y)⁻¹·step."""
    precision, u = _precision(family, y), _free_part(family, step)
    return dot(u, precision @ u if isinstance(u, Vector) else precision * u)


@claim(
    "variance-determines-family",
    names=["The covariance function determines the family", "variance function"],
    source=_DETERMINED,
    uses=["divergence-is-bregman", "mean-parametrization"],
    family=families(),
)
def variance_determines_family(let: Let, family: Family) -> Expr:
    """For means x and y, the Hessian of D(x‖y) in x is V(x)⁻¹, and at x = y both D and its gradient are 0.

    So V and D fix each other, and with them the convex conjugate of A up to an affine term, which fixes the
    family. The derivatives are taken toward any mean z.
    """
    x, y, z = let("x", family.means), let("y", family.means), let("z", family.means)
    D = family.divergence
    return all_of(
        [
            derivative(lambda s: D(x + s * (z - x), y), 0, order=2) == _squared_length(family, x, z - x),
            derivative(lambda s: D(y + s * (z - y), y), 0) == 0,
            D(y, y) == 0,
        ]
    )


@claim(
    "variance-determines-family-by-integral",
    names=["The divergence is an integral of the inverse covariance", "unit deviance"],
    source=_DETERMINED,
    covers=["variance-determines-family"],
    uses=["variance-determines-family"],
    # Quadrature needs V in closed form. In the random families it comes from a numerical inverse of the mean.
    family=some_families(*(name for name in families().options if not name.startswith("random"))),
)
def variance_determines_family_by_integral(let: Let, family: Family) -> Expr:
    """For means x and y, D(x‖y) = ∫₀¹ (1 − s)·u·V(y + s·u)⁻¹·u ds, where u = x − y. In one dimension that is
    the integral of (x − t)/V(t) over t from y to x.
    """
    x, y = let("x", family.means), let("y", family.means)
    rebuilt = integral(lambda s: (1 - s) * _squared_length(family, y + s * (x - y), x - y), 0, 1)
    return family.divergence(x, y) == rebuilt


@claim(
    "divergence-is-bregman",
    names=["D is a Bregman divergence", "Legendre duality"],
    source=_BREGMAN,
    uses=["divergence-is-kl", "mle-is-mean"],
    family=families(),
    proofs=[CoqProof("Bregman.v", "divergence_is_bregman", "any family", whole=True)],
)
def divergence_is_bregman(let: Let, family: Family) -> Expr:
    """D(x‖y) = A*(x) − A*(y) − b(y)·(x − y), for x in the convex core and a mean y. Here A* is the convex
    conjugate of A, and b(y) is the canonical parameter of y.
    """
    x, y = let("x", family.core), let("y", family.means)
    bregman = family.conjugate(x) - family.conjugate(y) - dot(family.canonical(y), x - y)
    # Without a closed form `divergence` is itself in Bregman form, which `kl` is not.
    return (family.divergence(x, y) == bregman) & implies(
        family.means.contains(x), family.kl(x, y) == bregman
    )


@claim(
    "divergence-is-bregman-on-the-boundary",
    names="D is a Bregman divergence on the boundary",
    source=_BREGMAN,
    covers=["divergence-is-bregman"],
    uses=["divergence-is-bregman"],
    family=families_with_boundary(),
)
def divergence_is_bregman_on_the_boundary(let: Let, family: Family) -> Expr:
    """KL(Pˣ‖Pʸ) = A*(x) − A*(y) − b(y)·(x − y), for the members Pˣ and Pʸ at a point x on the boundary of the
    convex core and at a mean y. Here A* is the convex conjugate of A, and b(y) is the canonical parameter of
    y.
    """
    x, y = let("x", FavouringBoundary(family.core)), let("y", family.means)
    let.assume(~family.means.contains(x), label="on the boundary")
    return family.kl(x, y) == family.conjugate(x) - family.conjugate(y) - dot(family.canonical(y), x - y)

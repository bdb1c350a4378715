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

FAMILY = mdl("definition of an exponential family")
MEANS = mdl("the mean value parametrization")
COVARIANCE = mdl("the covariance function and Fisher information")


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


@claim("family-normalized", source=FAMILY, family=families())
def family_normalized(let: Let, family: Family) -> Expr:
    """∫ exp(b·t) dP₀(t) is exp(A(b)) at each canonical parameter, so that P_b has mass 1, and ∞ elsewhere."""
    tried = [family.canonical(let("y", family.means)), *_at_and_beyond_the_ends(let, family)]
    return all_of(
        family.partition(b) == where(family.parameters.contains(b), exp(family.log_partition(b)), inf)
        for b in tried
    )


@claim("mean-parametrization", source=MEANS, uses=["family-normalized"], family=families())
def mean_parametrization(let: Let, family: Family) -> Expr:
    """The mean of P_b is ∇A(b), and y ↦ b(y) inverts b ↦ ∇A(b) where that is finite."""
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


@claim("fisher-canonical", source=COVARIANCE, uses=["mean-parametrization"], family=families())
def fisher_canonical(let: Let, family: Family) -> Expr:
    """At b = b(y), the covariance of the score in b is the Hessian of A, which is V(y)."""
    y = let("y", family.means)
    b = family.canonical(y)
    information = family.canonical_fisher(b)
    return (information == _hessian(family, b)) & (information == _free_part(family, family.variance(y)))


@claim("fisher-mean", source=COVARIANCE, uses=["fisher-canonical"], family=families())
def fisher_mean(let: Let, family: Family) -> Expr:
    """The covariance of the score in the mean y is V(y)⁻¹."""
    y = let("y", family.means)
    return family.mean_fisher(y) == _precision(family, y)


def _squared_length(family: Family, y: Value, step: Value) -> Expr:
    """step·V(y)⁻¹·step."""
    precision, u = _precision(family, y), _free_part(family, step)
    return dot(u, precision @ u if isinstance(u, Vector) else precision * u)


@claim(
    "variance-determines-family",
    source=COVARIANCE,
    uses=["divergence-is-bregman", "mean-parametrization"],
    family=families(),
)
def variance_determines_family(let: Let, family: Family) -> Expr:
    """The Hessian of D(x‖y) in x is V(x)⁻¹, and at x = y both D and its gradient are 0.

    So V and D fix each other, and with them A* up to an affine term, which fixes the family. The derivatives
    are taken toward any mean z.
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
    source=COVARIANCE,
    covers=["variance-determines-family"],
    uses=["variance-determines-family"],
    # Quadrature needs V in closed form. In the random families it comes from a numerical inverse of the mean.
    family=some_families(*(name for name in families().options if not name.startswith("random"))),
)
def variance_determines_family_by_integral(let: Let, family: Family) -> Expr:
    """D(x‖y) = ∫₀¹ (1 − s)·u·V(y + s·u)⁻¹·u ds for u = x − y. On the line, ∫ (x − t)/V(t) dt from y to x."""
    x, y = let("x", family.means), let("y", family.means)
    rebuilt = integral(lambda s: (1 - s) * _squared_length(family, y + s * (x - y), x - y), 0, 1)
    return family.divergence(x, y) == rebuilt


@claim(
    "divergence-is-bregman",
    source=mdl("definition of information divergence"),
    uses=["divergence-is-kl", "mle-is-mean"],
    family=families(),
    proofs=[CoqProof("Bregman.v", "divergence_is_bregman", "any family", whole=True)],
)
def divergence_is_bregman(let: Let, family: Family) -> Expr:
    """D(x‖y) = A*(x) − A*(y) − b(y)·(x − y), for x in the convex core, a mean y and the conjugate A* of A."""
    x, y = let("x", family.core), let("y", family.means)
    bregman = family.conjugate(x) - family.conjugate(y) - dot(family.canonical(y), x - y)
    # Without a closed form `divergence` is itself in Bregman form, which `kl` is not.
    return (family.divergence(x, y) == bregman) & implies(
        family.means.contains(x), family.kl(x, y) == bregman
    )


@claim(
    "divergence-is-bregman-on-the-boundary",
    source=mdl("definition of information divergence"),
    covers=["divergence-is-bregman"],
    uses=["divergence-is-bregman"],
    family=families_with_boundary(),
)
def divergence_is_bregman_on_the_boundary(let: Let, family: Family) -> Expr:
    """KL(Pˣ‖Pʸ) = A*(x) − A*(y) − b(y)·(x − y), for a member Pˣ on the boundary of the core and a mean y."""
    x, y = let("x", FavouringBoundary(family.core)), let("y", family.means)
    let.assume(~family.means.contains(x), label="on the boundary")
    return family.kl(x, y) == family.conjugate(x) - family.conjugate(y) - dot(family.canonical(y), x - y)

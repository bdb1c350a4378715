"""The partition function, the two parametrizations, Fisher information and the divergence that they fix."""

from __future__ import annotations

from collections.abc import Callable

from verify import (
    Categorical,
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

from ..sources import mdl

FAMILY = mdl("definition of an exponential family")
MEANS = mdl("the mean value parametrization")
COVARIANCE = mdl("the covariance function and Fisher information")


def some_families(*names: str) -> Kinds:
    options = families().options
    return Kinds({name: options[name] for name in names})


_SCORED = some_families("gaussian", "bernoulli", "poisson", "gamma", "random-2d")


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


@claim("fisher-canonical", source=COVARIANCE, uses=["mean-parametrization"], family=_SCORED)
def fisher_canonical(let: Let, family: Family) -> Expr:
    """At b = b(y), the covariance of the score in b is the Hessian of A, which is V(y)."""
    y = let("y", family.means)
    b = family.canonical(y)
    information = family.canonical_fisher(b)
    return (information == _hessian(family, b)) & (information == _free_part(family, family.variance(y)))


@claim(
    "fisher-mean",
    source=COVARIANCE,
    uses=["fisher-canonical"],
    family=_SCORED,
)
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
    family=some_families(
        "gaussian",
        "binomial",
        "poisson",
        "gamma",
        "negative-binomial",
        "inverse-gaussian",
        "tweedie",
        "multivariate-gaussian",
    )
    | Kinds({Categorical.name: Categorical(3)}),
)
def variance_determines_family(let: Let, family: Family) -> Expr:
    """The Hessian of D(x‖y) in x is V(x)⁻¹, and D(x‖y) = ∫₀¹ (1 − s)·u·V(y + s·u)⁻¹·u ds for u = x − y.

    On the line that is ∫ (x − t)/V(t) dt from y to x. So V and D fix each other, and with them A* up to an
    affine term, which fixes the family. The Hessian is taken along any direction z − x.
    """
    x, y, z = let("x", family.means), let("y", family.means), let("z", family.means)
    curvature = _second_derivative(lambda point: family.divergence(point, y), x, z)
    rebuilt = integral(lambda s: (1 - s) * _squared_length(family, y + s * (x - y), x - y), 0, 1)
    return (curvature == _squared_length(family, x, z - x)) & (family.divergence(x, y) == rebuilt)


def _second_derivative(function: Callable[[Value], Expr], start: Value, toward: Value) -> Expr:
    return derivative(lambda s: function(start + s * (toward - start)), 0, order=2)


@claim(
    "divergence-is-bregman",
    source=mdl("definition of information divergence"),
    uses=["divergence-is-kl", "mle-is-mean"],
    family=families(),
)
def divergence_is_bregman(let: Let, family: Family) -> Expr:
    """D(x‖y) = A*(x) − A*(y) − b(y)·(x − y), for x in the convex core, a mean y and the conjugate A* of A."""
    x, y = let("x", family.core), let("y", family.means)
    bregman = family.conjugate(x) - family.conjugate(y) - dot(family.canonical(y), x - y)
    # Without a closed form `divergence` is itself in Bregman form, which `kl` is not.
    return (family.divergence(x, y) == bregman) & (family.kl(x, y) == bregman)

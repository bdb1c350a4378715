"""Jeffreys' integral in either parameter, and the closed forms of the conditional one."""

from __future__ import annotations

from fractions import Fraction
from typing import Any

from verify import (
    Binomial,
    Categorical,
    Expr,
    Family,
    FiniteSupport,
    Gamma,
    InverseGaussian,
    Kinds,
    Let,
    NegativeBinomial,
    Poisson,
    Value,
    Vector,
    beta,
    binary_entropy,
    claim,
    derivative,
    entropy,
    equal,
    exp,
    families,
    gamma,
    gradient,
    hyp0f1,
    integral,
    jeffreys_integral,
    jeffreys_prior,
    logdet,
    maximum,
    minimum,
    pi,
    product,
    rational,
    reals,
    sizes,
    sqrt,
    total,
    xlogy,
)

from ..sources import mdl

_INTEGRAL = mdl("equation (3)", "denotes the Jeffreys integral")
_HALF, _QUARTER = Fraction(1, 2), Fraction(1, 4)


def kinds(*names: str) -> Kinds:
    return Kinds({name: families().options[name] for name in names})


NAMED_ON_THE_LINE = kinds(
    *("gaussian", "bernoulli", "binomial", "poisson", "exponential", "gamma"),
    *("geometric", "negative-binomial", "inverse-gaussian", "tweedie"),
)
# Only on the line can a Jeffreys integral be restricted to a set of means, or be given a weight.
ON_THE_LINE = NAMED_ON_THE_LINE | kinds("random-1d")


def as_point(family: Family, number: Any) -> Value:
    """A number as a point of a family on the line. Those of a `FiniteSupport` are vectors of one entry."""
    return Vector([number]) if isinstance(family, FiniteSupport) else number


def as_number(point: Value) -> Expr:
    """The one entry of a point, or of a variance, on the line."""
    return point if isinstance(point, Expr) else as_number(Vector(point)[0])


def ends_of_means(family: Family) -> tuple[Expr, Expr]:
    if isinstance(family, FiniteSupport):
        return rational(min(family.points)[0]), rational(max(family.points)[0])
    [means] = family.means.coordinates
    return means.lower, means.upper


@claim(
    "jeffreys-invariance",
    names=[
        "The Jeffreys integral is the same in both parameters",
        "invariance of Jeffreys' prior under reparametrisation",
    ],
    source=_INTEGRAL,
    uses=["fisher-canonical", "fisher-mean"],
    family=ON_THE_LINE,
)
def jeffreys_invariance(let: Let, family: Family) -> Expr:
    """In one dimension, let K be a compact interval of means. The integral of √A″(b) over their canonical
    parameters b equals J_K = ∫_K V(y)^{−1/2} dy.
    """
    ends = [as_number(end) for end in let("y", family.means, size=2)]
    y0, y1 = minimum(*ends), maximum(*ends)
    b0, b1 = (as_number(family.canonical(as_point(family, y))) for y in (y0, y1))

    def A(b: Value) -> Value:
        return family.log_partition(as_point(family, b))

    return equal(
        integral(lambda b: sqrt(derivative(A, b, 2)), b0, b1),
        jeffreys_integral(family, over=reals(at_least=y0, at_most=y1)),
    )


def _information_and_jacobian(
    family: Family, y: Value
) -> tuple[list[Value | list[Expr]], list[Value | list[Expr]]]:
    """The matrices Hess A(b(y)) and ∂b/∂y, in the free coordinates."""
    b, size = family.canonical, family.dimension
    if not isinstance(y, Vector):
        return [[derivative(family.log_partition, b(y), 2)]], [[derivative(b, y)]]

    def rows(i: int) -> tuple[Value, Value]:
        # The last cell of a categorical mean takes what the others leave.
        jacobian = gradient(lambda free: b([*free, 1 - total(free)][: len(y)])[i], y[:size])
        return gradient(lambda parameter: family.mean(parameter)[i], b(y))[:size], jacobian

    information, jacobian = zip(*map(rows, range(size)), strict=True)
    return list(information), list(jacobian)


@claim(
    "jeffreys-density-invariance",
    names="Jeffreys' density is the same in both parameters",
    source=_INTEGRAL,
    uses=["fisher-canonical", "fisher-mean"],
    family=families(),
)
def jeffreys_density_invariance(let: Let, family: Family) -> Expr:
    """At a mean y with the canonical parameter b, det V(y)^{−1/2} = √det ∇²A(b)·|det ∂b/∂y|. So the Jeffreys
    integrals in y and in b agree on all matching sets.
    """
    y = let("y", family.means)
    information, jacobian = _information_and_jacobian(family, y)
    return equal(jeffreys_prior(family).measure.density(y), exp(logdet(information) / 2 + logdet(jacobian)))


def _bessel_i(order: Fraction, z: Value) -> Value:
    return (z / 2) ** order * hyp0f1(order + 1, z**2 / 4) / gamma(order + 1)


def closed_jeffreys_integral(family: Family, x: Value, m: int | Fraction | Expr) -> Value:
    """J_m(x) without quadrature, in every family but the random ones."""
    match family:
        case Binomial(trials=n):
            return sqrt(n) * exp(m * n * binary_entropy(x / n)) * beta(m * x + _HALF, m * (n - x) + _HALF)
        case Poisson():
            return exp(m * x - xlogy(m * x, m * x)) * gamma(m * x + _HALF) / sqrt(m)
        case Gamma(shape=k):
            return sqrt(k) * gamma(m * k) * (exp(1) / (m * k)) ** (m * k)
        case NegativeBinomial(successes=r):
            return sqrt(r) * exp(m * (x + r) * binary_entropy(x / (x + r))) * beta(m * x + _HALF, m * r)
        case InverseGaussian(shape=shape):
            z = m * shape / (4 * x)
            return pi / 2 * sqrt(shape / x) * exp(-z) * (_bessel_i(-_QUARTER, z) + _bessel_i(_QUARTER, z))
        case Categorical(cells=cells):
            return exp(m * entropy(x)) * product(gamma(m * x + _HALF)) / gamma(m + cells * _HALF)
    return sqrt(2 * pi / m) ** family.dimension


@claim(
    "conditional-jeffreys",
    names="The conditional Jeffreys integral in closed form",
    source=mdl("the optimality of Jeffreys' prior", "The conditional Jeffreys integral is defined as"),
    # A random finite support has no closed form.
    family=NAMED_ON_THE_LINE | kinds("categorical", "multivariate-gaussian"),
    m=sizes(1, 8),
)
def conditional_jeffreys(let: Let, family: Family, m: int) -> Expr:
    """After m observations of any average x in the convex core, the conditional Jeffreys integral
    J_m(x) = ∫ exp(−m·D(x‖y))·det V(y)^{−1/2} dy has a closed form in the standard families.

    It is (2π/m)^{d/2} for the Gaussian and Tweedie families in d dimensions, a gamma integral for the Poisson
    and gamma families, a beta or Dirichlet integral for the binomial, negative binomial and categorical
    families, and a sum of two Bessel functions for the inverse Gaussian.
    """
    x = let("x", family.core)
    return equal(jeffreys_integral(family, x, m), closed_jeffreys_integral(family, x, m))

"""Jeffreys' integral in either parameter, and the closed forms of the conditional one."""

from __future__ import annotations

from fractions import Fraction

from hypothesis import strategies as st

from verify import (
    Binomial,
    Categorical,
    Expr,
    Family,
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
    reals,
    sizes,
    sqrt,
    total,
    xlogy,
)

from ..sources import mdl

_HALF, _QUARTER = Fraction(1, 2), Fraction(1, 4)


def kinds(*names: str) -> Kinds:
    return Kinds({name: families().options[name] for name in names})


# The Bernoulli, exponential and geometric families are shapes of these.
ON_THE_LINE = ("gaussian", "binomial", "poisson", "gamma", "negative-binomial", "inverse-gaussian", "tweedie")
# One kind, as these integrals are slow. The claim about densities takes each family in turn.
_ANY_ON_THE_LINE = st.one_of(
    *(st.just(kind) if isinstance(kind, Family) else kind for kind in kinds(*ON_THE_LINE).options.values())
)


@claim("jeffreys-invariance", source=mdl("equation (3)"), family=_ANY_ON_THE_LINE)
def jeffreys_invariance(let: Let, family: Family) -> Expr:
    """∫ √A''(b) db = ∫ V(y)^(−1/2) dy, where the means y₀ to y₁ match the parameters b(y₀) to b(y₁)."""
    ends = let("end", family.means, size=2)
    y0, y1 = minimum(*ends), maximum(*ends)
    A, b = family.log_partition, family.canonical
    return equal(
        integral(lambda parameter: sqrt(derivative(A, parameter, 2)), b(y0), b(y1)),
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
    source=mdl("equation (3), point by point"),
    family=kinds(*ON_THE_LINE, "categorical", "multivariate-gaussian"),
)
def jeffreys_density_invariance(let: Let, family: Family) -> Expr:
    """det V(y)^(−1/2) = √det Hess A(b(y)) · |det ∂b/∂y|, so the integrals agree on all matching sets."""
    y = let("y", family.means)
    information, jacobian = _information_and_jacobian(family, y)
    return equal(jeffreys_prior(family).measure.density(y), exp(logdet(information) / 2 + logdet(jacobian)))


def _bessel_i(order: Fraction, z: Value) -> Value:
    return (z / 2) ** order * hyp0f1(order + 1, z**2 / 4) / gamma(order + 1)


def _closed_form(family: Family, x: Value, m: int) -> Value:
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
    source=mdl("definition of the conditional Jeffreys integral"),
    family=kinds(*ON_THE_LINE, "categorical", "multivariate-gaussian"),
    m=sizes(1, 8),
)
def conditional_jeffreys(let: Let, family: Family, m: int) -> Expr:
    """On the whole convex core, J_m(x) = ∫ exp(−m·D(x‖y))·det V(y)^(−1/2) dy has a closed form.

    It is (2π/m)^(d/2) for the Gaussian and Tweedie families, a gamma integral for the Poisson and gamma
    families, a beta or Dirichlet integral for the binomial, negative binomial and categorical families, and
    a sum of two Bessel functions for the inverse Gaussian.
    """
    x = let("x", family.core)
    return equal(jeffreys_integral(family, x, m), _closed_form(family, x, m))

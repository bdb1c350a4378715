"""The error functions, the gamma function and its kin, and the other special functions."""

from __future__ import annotations

from dataclasses import dataclass

from flint import acb, arb_series, fmpq

from verify.kernel.graph import Expr, Routine, apply
from verify.kernel.numbers import incomplete, special
from verify.kernel.numbers.reals import HALF, INF, NEG_INF, ONE, ZERO, Infinity, Real
from verify.kernel.numbers.truth import Undecided
from verify.kernel.operators.arithmetic import floor, provided
from verify.kernel.operators.elementary import exp, log, pi, sqrt
from verify.kernel.operators.logic import where
from verify.kernel.operators.record import FALLS, RISES, Branch, FormulaFunction, Operator

_REGULARIZED = "gammainc, gammaincc and betainc are regularized, as in SciPy"


@dataclass(frozen=True)
class Polygamma(Routine):
    """A derivative of the digamma function."""

    order: int
    name = "polygamma"

    def enclose(self, x: Real) -> Real:
        if type(x) is not Infinity:
            value = acb(x).polygamma(acb(fmpq(self.order))).real
            if value.is_finite():
                return value
        raise Undecided("polygamma could not be enclosed")

    def partial(self, result: Expr, index: int) -> Expr:
        return Expr("routine", result.args, Polygamma(self.order + 1))


def _is_no_pole(x: Expr) -> Expr:
    return (x > 0) | (floor(x) != x)


def _binomial_by_gamma(n: Expr, k: Expr) -> Expr:
    quotient = gamma(n + 1) / (gamma(k + 1) * gamma(n - k + 1))
    # The quotient has poles where the coefficient has none. There the original stays, which analyses refuse.
    for argument in (n + 1, k + 1, n - k + 1):
        quotient = where(-argument < 0, quotient, apply("binomial", n, k))
    return quotient


def _binomial_slope(value: Expr, n: Expr, k: Expr, moved: Expr) -> Expr:
    """binomial(n, k) · (ψ(moved + 1) − ψ(n − k + 1)), clear of the poles."""
    return provided((n > -1) & (k > -1) & (n - k > -1), value * (digamma(moved + 1) - digamma(n - k + 1)))


def _gamma_density(a: Expr, x: Expr) -> Expr:
    return provided(x > 0, exp((a - 1) * log(x) - x - loggamma(a)))


def _beta_density(a: Expr, b: Expr, x: Expr) -> Expr:
    log_beta = loggamma(a) + loggamma(b) - loggamma(a + b)
    return provided((x > 0) & (x < 1), exp((a - 1) * log(x) + (b - 1) * log(1 - x) - log_beta))


erf = Operator(
    "erf",
    "The error function: 2/√π times the integral of exp(−t²) from 0 to x.",
    method="erf",
    branch=Branch(NEG_INF, INF, -ONE, ONE, RISES),
    slopes=[lambda value, x: 2 * exp(-(x**2)) / sqrt(pi)],
    series=arb_series.erf,
).function
erfc = Operator(
    "erfc",
    "The complementary error function, 1 − erf(x).",
    method="erfc",
    branch=Branch(NEG_INF, INF, ZERO, 2 * ONE, FALLS),
    slopes=[lambda value, x: -2 * exp(-(x**2)) / sqrt(pi)],
    definition=lambda x: 1 - erf(x),
    series=arb_series.erfc,
).function
gamma = Operator(
    "gamma",
    "The gamma function. It has no value at 0 and the negative integers.",
    value=special.gamma,
    exact="integers",
    domain=_is_no_pole,
    branch=Branch(ZERO, INF, HALF, INF),
    slopes=[lambda value, x: value * digamma(x)],
    series=arb_series.gamma,
    aliases=("Γ", "Gamma"),
    symbol="Γ",
).function
loggamma = Operator(
    "loggamma",
    "log(gamma(x)), for x > 0.",
    method="lgamma",
    domain=lambda x: x > 0,
    branch=Branch(ZERO, INF, -HALF, INF),
    slopes=[lambda value, x: digamma(x)],
    series=arb_series.lgamma,
    aliases=("lgamma",),
).function
digamma: FormulaFunction = Operator(
    "digamma",
    "The derivative of log |gamma(x)|.",
    method="digamma",
    domain=_is_no_pole,
    branch=Branch(ZERO, INF, NEG_INF, INF, RISES),
    slopes=[lambda value, x: Polygamma(0).partial(value, 0)],
    series=lambda x: x.lgamma().derivative(),
    symbol="ψ",
).function
lambertw = Operator(
    "lambertw",
    "The w ≥ −1 with w·exp(w) = x, for x ≥ −1/e.",
    method="lambertw",
    domain=lambda x: x >= -exp(-1),
    branch=Branch(fmpq(-367879, 10**6), INF, -ONE, INF, RISES),
    slopes=[lambda value, x: provided(value > -1, exp(-value) / (1 + value))],
    series=arb_series.lambertw,
    convention="lambertw is the principal branch",
).function
binomial = Operator(
    "binomial",
    "n choose k, for real n and k. A negative integer n needs an integer k.",
    parameters="n, k",
    value=special.binomial,
    exact="integers",
    domain=lambda n, k: _is_no_pole(n + 1) | (floor(k) == k),
    jumps=lambda n, k: True,
    slopes=[
        lambda value, n, k: _binomial_slope(value, n, k, n),
        lambda value, n, k: -_binomial_slope(value, n, k, k),
    ],
    definition=_binomial_by_gamma,
).function
hyp0f1: FormulaFunction = Operator(
    "hyp0f1",
    "₀F₁(b; z) = Σ zᵏ/((b)ₖ·k!), for b > 0.",
    parameters="b, z",
    value=special.hyp0f1,
    domain=lambda b, z: b > 0,
    branch=Branch(ZERO, INF, ONE, INF, RISES),
    slopes=[None, lambda value, b, z: hyp0f1(b + 1, z) / b],
).function
gammainc = Operator(
    "gammainc",
    "The regularized lower incomplete gamma function: P(X ≤ x) for X of law Gamma(a, 1), a > 0 and x ≥ 0.",
    parameters="a, x",
    value=incomplete.gammainc,
    domain=lambda a, x: (a > 0) & (x >= 0),
    branch=Branch(ZERO, INF, ZERO, ONE, RISES),
    slopes=[None, lambda value, a, x: _gamma_density(a, x)],
    convention=_REGULARIZED,
).function
gammaincc = Operator(
    "gammaincc",
    "The regularized upper incomplete gamma function, 1 − gammainc(a, x).",
    parameters="a, x",
    value=incomplete.gammaincc,
    domain=lambda a, x: (a > 0) & (x >= 0),
    branch=Branch(ZERO, INF, ZERO, ONE, FALLS),
    slopes=[None, lambda value, a, x: -_gamma_density(a, x)],
    definition=lambda a, x: 1 - gammainc(a, x),
    convention=_REGULARIZED,
).function
betainc = Operator(
    "betainc",
    "The regularized incomplete beta function: P(X ≤ x) for X of law Beta(a, b), a, b > 0 and 0 ≤ x ≤ 1.",
    parameters="a, b, x",
    value=incomplete.betainc,
    domain=lambda a, b, x: (a > 0) & (b > 0) & (x >= 0) & (x <= 1),
    branch=Branch(ZERO, ONE, ZERO, ONE, RISES),
    slopes=[None, None, lambda value, a, b, x: _beta_density(a, b, x)],
    convention=_REGULARIZED,
).function

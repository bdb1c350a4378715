"""The partial derivatives of each operation."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from flint import fmpq

from verify.kernel.graph import Condition, Expr, as_condition, as_expr
from verify.kernel.numbers.truth import UNKNOWN
from verify.kernel.operators.functions import (
    cos,
    cosh,
    digamma,
    exp,
    floor,
    hyp0f1,
    log,
    pi,
    sin,
    sinh,
    sqrt,
    where,
)


def provided(condition: Condition, value: Any) -> Expr:
    """`value` where `condition` holds, and undecided elsewhere.

    Undefined would say too much: x·|x| has a derivative at 0, although the product rule fails there.
    """
    return as_expr(where(as_condition(condition) | UNKNOWN, value, 0))


def _power_in_base(value: Expr, base: Expr, exponent: Expr) -> Expr:
    if exponent.op != "number" or type(exponent.data) is not fmpq:
        return provided(base != 0, exponent * base ** (exponent - 1))
    if not exponent.data:
        return exponent
    lowered = exponent * (base if exponent.data == 2 else base ** (exponent.data - 1))
    return lowered if exponent.data.q == 1 else provided(base != 0, lowered)


def _binomial_slope(value: Expr, n: Expr, k: Expr, moved: Expr) -> Expr:
    """binomial(n, k) · (ψ(moved + 1) − ψ(n − k + 1)), clear of the poles."""
    return provided((n > -1) & (k > -1) & (n - k > -1), value * (digamma(moved + 1) - digamma(n - k + 1)))


def _is_smaller(a: Expr, b: Expr) -> Expr:
    return provided(a != b, where(a < b, 1, 0))


# A rule for each argument. It takes the operation's node and then the arguments.
PARTIALS: dict[str, list[Callable[..., Any] | None]] = {
    "call": [lambda value, x: 1],
    "+": [lambda value, a, b: 1, lambda value, a, b: 1],
    "-": [lambda value, a, b: 1, lambda value, a, b: -1],
    "*": [lambda value, a, b: b, lambda value, a, b: a],
    "/": [lambda value, a, b: 1 / b, lambda value, a, b: -value / b],
    "**": [_power_in_base, lambda value, base, exponent: provided(base > 0, value * log(base))],
    "neg": [lambda value, x: -1],
    "abs": [lambda value, x: provided(x != 0, where(x > 0, 1, -1))],
    "min": [lambda value, a, b: _is_smaller(a, b), lambda value, a, b: _is_smaller(b, a)],
    "max": [lambda value, a, b: _is_smaller(b, a), lambda value, a, b: _is_smaller(a, b)],
    "floor": [lambda value, x: provided(floor(x) != x, 0)],
    "ceil": [lambda value, x: provided(floor(x) != x, 0)],
    "exp": [lambda value, x: value],
    "expm1": [lambda value, x: exp(x)],
    "log": [lambda value, x: 1 / x],
    "log1p": [lambda value, x: 1 / (1 + x)],
    "log2": [lambda value, x: 1 / (x * log(2))],
    "xlog_ratio": [
        lambda value, x, above, below: provided((above != 0) & (below != 0), log(above / below)),
        lambda value, x, above, below: provided(above != 0, 1 if x is above else x / above),
        lambda value, x, above, below: provided(below != 0, -x / below),
    ],
    "sqrt": [lambda value, x: provided(x != 0, 1 / (2 * value))],
    "sin": [lambda value, x: cos(x)],
    "cos": [lambda value, x: -sin(x)],
    "tan": [lambda value, x: 1 + value**2],
    "asin": [lambda value, x: provided(x**2 < 1, 1 / sqrt(1 - x**2))],
    "acos": [lambda value, x: provided(x**2 < 1, -1 / sqrt(1 - x**2))],
    "atan": [lambda value, x: 1 / (1 + x**2)],
    "sinh": [lambda value, x: cosh(x)],
    "cosh": [lambda value, x: sinh(x)],
    "tanh": [lambda value, x: 1 / cosh(x) ** 2],
    "asinh": [lambda value, x: 1 / sqrt(1 + x**2)],
    "acosh": [lambda value, x: provided(x > 1, 1 / sqrt(x**2 - 1))],
    "atanh": [lambda value, x: 1 / (1 - x**2)],
    "erf": [lambda value, x: 2 * exp(-(x**2)) / sqrt(pi)],
    "erfc": [lambda value, x: -2 * exp(-(x**2)) / sqrt(pi)],
    "gamma": [lambda value, x: value * digamma(x)],
    "loggamma": [lambda value, x: digamma(x)],
    "lambertw": [lambda value, x: provided(value > -1, exp(-value) / (1 + value))],
    "binomial": [
        lambda value, n, k: _binomial_slope(value, n, k, n),
        lambda value, n, k: -_binomial_slope(value, n, k, k),
    ],
    "hyp0f1": [None, lambda value, b, z: hyp0f1(b + 1, z) / b],
}

"""Functions that are made of the primitive ones, and that print by their own name."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

from verify.kernel.graph import Expr, as_expr, model_call
from verify.kernel.operators.functions import cos, cosh, erfc, gamma, log, sin, sinh, sqrt, xlogy
from verify.kernel.vectors import Value, as_value, entrywise, flatten, total


def _named(name: str, formula: Callable[..., Expr]) -> Callable[..., Value]:
    return partial(entrywise, lambda *arguments: model_call(name, arguments, formula(*arguments)))


log10 = _named("log10", lambda x: log(x) / log(10))
factorial = _named("factorial", lambda n: gamma(n + 1))
beta = _named("beta", lambda a, b: gamma(a) * gamma(b) / gamma(a + b))
normal_cdf = _named("normal_cdf", lambda x: erfc(-x / sqrt(2)) / 2)
cot = _named("cot", lambda x: cos(x) / sin(x))
sec = _named("sec", lambda x: 1 / cos(x))
csc = _named("csc", lambda x: 1 / sin(x))
coth = _named("coth", lambda x: cosh(x) / sinh(x))
sech = _named("sech", lambda x: 1 / cosh(x))
csch = _named("csch", lambda x: 1 / sinh(x))
binary_kl = _named("binary_kl", lambda p, q: xlogy(p, p / q) + xlogy(1 - p, (1 - p) / (1 - q)))
binary_entropy = _named("binary_entropy", lambda p: -(xlogy(p, p) + xlogy(1 - p, 1 - p)))


def entropy(p: Any) -> Expr:
    """−Σ pᵢ·log(pᵢ)."""
    p = as_value(p)
    return model_call("entropy", (p,), -total(flatten(xlogy(p, p))))


def tv(p: Any, q: Any) -> Expr:
    """Half the L1 distance.

    >>> from verify.kernel.evaluate import enclose
    >>> enclose(tv([1, 0], [0, 1]))
    1
    """
    p, q = as_value(p), as_value(q)
    return model_call("tv", (p, q), as_expr(total(flatten(abs(p - q))) / 2))

"""Rewrites a function in fewer operations, so that each analysis of it has less to know."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache

from verify.kernel.binders import Lambda
from verify.kernel.graph import RELATIONS, Expr, apply, as_condition, as_expr, walk
from verify.kernel.numbers.reals import HALF
from verify.kernel.operators.functions import atan, cos, exp, floor, gamma, log, sin, where


def _asin(x: Expr) -> Expr:
    return as_expr(2 * atan(x / (1 + (1 - x**2) ** HALF)))


def _binomial(n: Expr, k: Expr) -> Expr:
    quotient = gamma(n + 1) / (gamma(k + 1) * gamma(n - k + 1))
    # The quotient has poles where the coefficient has none, and the analyses refuse the original.
    for argument in (n + 1, k + 1, n - k + 1):
        quotient = where(-argument < 0, quotient, apply("binomial", n, k))
    return as_expr(quotient)


# Each rule keeps the domain as well as the value.
_RULES: dict[str, Callable[..., Expr]] = {
    "call": lambda formula: formula,
    "sqrt": lambda x: x**HALF,
    "expm1": lambda x: exp(x) - 1,
    "log1p": lambda x: log(1 + x),
    "log2": lambda x: log(x) / log(2),
    "ceil": lambda x: -floor(-x),
    "tan": lambda x: sin(x) / cos(x),
    "asin": _asin,
    "acos": lambda x: 2 * _asin(((1 - x) / 2) ** HALF),
    "sinh": lambda x: (exp(x) - exp(-x)) / 2,
    "cosh": lambda x: (exp(x) + exp(-x)) / 2,
    "tanh": lambda x: 1 - 2 / (exp(2 * x) + 1),
    "asinh": lambda x: where(x < 0, -log((x**2 + 1) ** HALF - x), log((x**2 + 1) ** HALF + x)),
    "acosh": lambda x: log(x + (x - 1) ** HALF * (x + 1) ** HALF),
    "atanh": lambda x: (log(1 + x) - log(1 - x)) / 2,
    "binomial": _binomial,
    "min": lambda a, b: where(a - b < 0, a, b),
    "max": lambda a, b: where(a - b < 0, b, a),
    # Unlike a connective, a branch never passes over a condition that it could not evaluate.
    "and": lambda first, second: Expr("if", (first, second, as_condition(False))),
    "or": lambda first, second: Expr("if", (first, as_condition(True), second)),
}


@lru_cache(maxsize=512)
def lowered(function: Lambda) -> Lambda:
    """The same function of one variable. Each relation that depends on the variable compares with 0."""
    new = {function.inputs[0]: function.inputs[0]}
    for node in walk(function.body):
        if any(argument in new for argument in node.args):
            args = tuple(new.get(argument, argument) for argument in node.args)
            if node.op in RELATIONS:
                args = (args[0] - args[1], as_expr(0))
            new[node] = _RULES[node.op](*args) if node.op in _RULES else Expr(node.op, args, node.data)
    return Lambda(new.get(function.body, function.body), function.arity, function.parameter_count)

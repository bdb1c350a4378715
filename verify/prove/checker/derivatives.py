"""Derivatives for the mean value step. `derive` in proofs/CertificateSteps.v has the same rules."""

from __future__ import annotations

from collections.abc import Callable

from verify.kernel.graph import Expr, as_expr, walk
from verify.kernel.numbers.truth import UNKNOWN
from verify.kernel.operators.elementary import log
from verify.kernel.operators.logic import all_of
from verify.kernel.operators.record import operator_of
from verify.prove.checker.goals import ONE, ZERO, Invalid, integer_exponent, normal

# Where each function of one argument is differentiable. Its derivative is in its operator's record.
_SMOOTH: dict[str, Callable[[Expr], list[Expr]]] = {
    **dict.fromkeys(("exp", "sin", "cos", "atan", "sinh", "cosh", "erf"), lambda u: []),
    **dict.fromkeys(("log", "sqrt", "gamma", "loggamma"), lambda u: [u > 0]),
}


def derivative_of(function: Expr, variable: Expr) -> tuple[Expr, Expr]:
    """The derivative, and the conditions under which it is one. Raises `Invalid` where there is no rule."""
    slopes: dict[Expr, Expr] = {variable: ONE}
    conditions: list[Expr] = []
    for node in walk(function):
        if any(argument in slopes for argument in node.args):
            slopes[node], needed = _rule(node, slopes)
            conditions += needed
    return slopes.get(function, ZERO), all_of(dict.fromkeys(map(normal, conditions)))


def _rule(node: Expr, slopes: dict[Expr, Expr]) -> tuple[Expr, list[Expr]]:
    u, v = node.args[0], node.args[-1]
    du, dv = slopes.get(u, ZERO), slopes.get(v, ZERO)
    if (power := integer_exponent(node)) is not None:
        n = abs(power)
        rise = n * u ** (n - 1) * du if n else ZERO
        return (rise, []) if power >= 0 else (-rise / (u**n) ** 2, [u**n != 0])
    match node.op:
        case "+" | "-":
            return Expr(node.op, (du, dv)), []
        case "neg":
            return -du, []
        case "*":
            return (u * dv if u not in slopes else du * v if v not in slopes else du * v + u * dv), []
        case "/":
            return (du / v, []) if v not in slopes else ((du * v - u * dv) / v**2, [v != 0])
        case "**":
            return node * (dv * log(u) + v * du / u), [u > 0]
    if node.op not in _SMOOTH or not (rule := operator_of(node).slopes[0]):
        raise Invalid(f"there is no rule for the derivative of {node.name}")
    outer, conditions = as_expr(rule(node, u)), _SMOOTH[node.op](u)
    if outer.op == "if" and outer.args[0].op == "or" and outer.args[0].args[1].data is UNKNOWN:
        # The record says `provided(condition, slope)`.
        outer, conditions = outer.args[1], [*conditions, outer.args[0].args[0]]
    return outer * du, conditions

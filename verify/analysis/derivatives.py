"""Symbolic derivatives. Where a rule does not apply, as at a kink, evaluating the result is `Undecided`."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache, reduce

from verify.kernel.binders import Lambda
from verify.kernel.graph import (
    CONDITIONS,
    RELATIONS,
    Expr,
    NotDifferentiable,
    Scalar,
    ValueLike,
    as_expr,
    dependents,
    fresh_variable,
    substitute,
    walk,
)
from verify.kernel.operators.arithmetic import provided
from verify.kernel.operators.logic import all_of, where
from verify.kernel.operators.record import operator_of
from verify.kernel.vectors import Vector, as_value, total

MAX_ORDER = 8
_ZERO, _ONE = as_expr(0), as_expr(1)
_LINEAR = ("+", "-", "*", "/", "neg", "call", "variable")


def derivative(function: Callable[[Expr], Scalar], at: Scalar, order: int = 1) -> Expr:
    """The derivative of `function` at `at`. It has no value where the function has no finite one.

    >>> from verify.kernel.evaluate import enclose
    >>> enclose(derivative(lambda x: 1 / x, 2, order=2))
    1/4
    """
    if type(order) is not int or not 0 <= order <= MAX_ORDER:
        raise ValueError(f"order must be an integer from 0 to {MAX_ORDER}, got {order!r}")
    x = fresh_variable()
    return substitute(derived(as_expr(function(x)), *[x] * order), {x: as_expr(at)})


def gradient(function: Callable[[Vector], Scalar], at: ValueLike) -> Vector:
    """The partial derivatives at the vector `at`."""
    point, body = _trace(function, at)
    return Vector(substitute(derived(body, x), point) for x in point)


def hessian(function: Callable[[Vector], Scalar], at: ValueLike) -> Vector:
    """The matrix of second partial derivatives at the vector `at`."""
    point, body = _trace(function, at)
    firsts = [slope(body, x) for x in point]
    return Vector(
        [substitute(_where_finite(body, slope(first, y)), point) for y in point] for first in firsts
    )


def _trace(function: Callable[[Vector], Scalar], at: ValueLike) -> tuple[dict[Expr, Expr], Expr]:
    at = as_value(at)
    if len(at.shape) != 1:
        raise TypeError(f"at must be a vector, got {at}")
    point = {fresh_variable(): as_expr(entry) for entry in at}
    return point, as_expr(function(Vector(point)))


def slope_in(function: Lambda, index: int) -> Lambda:
    """The partial derivative in the input at `index`. It has no value where `function` has no finite one."""
    return replace(function, body=derived(function.body, function.inputs[index]))


@lru_cache(maxsize=512)
def bare_slope_in(function: Lambda, index: int) -> Lambda:
    """Like `slope_in`, but to be evaluated only where `function` is finite."""
    return replace(function, body=slope(function.body, function.inputs[index]))


def derived(body: Expr, *variables: Expr) -> Expr:
    """The derivative in each of `variables` in turn. It has no value where `body` has no finite one."""
    return _where_finite(body, reduce(slope, variables, body)) if variables else body


def _where_finite(value: Expr, result: Expr) -> Expr:
    # The factor is exactly 1 or has no value: 1/x must not pass for the slope of log(x) at x = -1.
    return (0 * value) ** 0 * result


def slope(body: Expr, variable: Expr) -> Expr:
    """The derivative of `body` in `variable`, to be evaluated only where `body` is finite."""
    slopes = {variable: _ONE}
    # For a condition that depends on the variable: that it keeps its truth in a neighbourhood.
    steady: dict[Expr, Expr] = {}
    for node in walk(body):
        if not any(argument in slopes or argument in steady for argument in node.args):
            continue
        if node.op in CONDITIONS:
            steady[node] = _steadiness(node, slopes, steady)
        elif node.op == "if":
            condition, then, otherwise = node.args
            branch = where(condition, slopes.get(then, _ZERO), slopes.get(otherwise, _ZERO))
            slopes[node] = provided(steady[condition], branch) if condition in steady else branch
        else:
            arguments = node.args[0].args if node.op == "item" else node.args
            slopes[node] = total(
                _times(_partial(node, index), slopes[argument])
                for index, argument in enumerate(arguments)
                if argument in slopes
            )
    return slopes.get(body, _ZERO)


def line(value: Expr, x: Expr) -> tuple[Expr, Expr] | None:
    """The slope and the offset of `value`, if it is plainly linear in `x`."""
    varying = dependents(value, [x])
    if any(node.op not in _LINEAR for node in varying) or x in set(walk(rate := slope(value, x))):
        return None
    return rate, substitute(value, {x: _ZERO})


def _times(a: Expr, b: Expr) -> Expr:
    # A factor 0 stays: the other factor may have no value.
    return b if a is _ONE else a if b is _ONE else a * b


def _steadiness(condition: Expr, slopes: dict[Expr, Expr], steady: dict[Expr, Expr]) -> Expr:
    if condition.op in RELATIONS:
        left, right = condition.args
        # A side that has a slope does not jump.
        return left != _where_finite(slopes.get(left, _ZERO) + slopes.get(right, _ZERO), right)
    if condition.op == "test":
        raise NotDifferentiable(f"cannot differentiate a branch on {condition.name}")
    first, *rest = condition.args
    settles = first if condition.op == "or" else ~first
    return all_of(
        steady[part] if index == 0 else settles | steady[part]
        for index, part in enumerate([first, *rest])
        if part in steady
    )


def _partial(node: Expr, index: int) -> Expr:
    if routine := (node.args[0] if node.op == "item" else node).routine:
        return routine.partial(node, index)
    if node.op == "call":
        return _ONE
    rules = operator_of(node).slopes
    if index >= len(rules) or (rule := rules[index]) is None:
        raise NotDifferentiable(f"cannot differentiate {node.op} in its argument {index + 1}")
    return as_expr(rule(node, *node.args))

"""Evaluation in mpmath, where each model call is answered by the independent reference."""

from __future__ import annotations

import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import mpmath
from flint import fmpq

from verify.kernel.binders import bind
from verify.kernel.compiler import compile_graph
from verify.kernel.graph import Expr, ModelCall, Routine, substitute, walk
from verify.kernel.numbers.reals import Infinity
from verify.kernel.numbers.truth import Truth
from verify.kernel.vectors import Vector, as_value


def _xlog_ratio(x: Any, numerator: Any, denominator: Any) -> Any:
    return x * mpmath.log(numerator / denominator if denominator else mpmath.inf) if x else x


_OPERATIONS: dict[str, Callable[..., Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "**": operator.pow,
    "neg": operator.neg,
    "abs": abs,
    "min": min,
    "max": max,
    "<": lambda a, b: Truth.of(a < b),
    "<=": lambda a, b: Truth.of(a <= b),
    "==": lambda a, b: Truth.of(a == b),
    "!=": lambda a, b: Truth.of(a != b),
    "pi": lambda: +mpmath.pi,
    "item": lambda results, index: results[int(index)],
    "log2": lambda x: mpmath.log(x, 2),
    "xlog_ratio": _xlog_ratio,
    "gammainc": lambda a, x: mpmath.gammainc(a, 0, x, regularized=True),
    "gammaincc": lambda a, x: mpmath.gammainc(a, x, mpmath.inf, regularized=True),
    "betainc": lambda a, b, x: mpmath.betainc(a, b, 0, x, regularized=True),
    # mpmath takes a limit where both are negative integers.
    "binomial": lambda n, k: 0 * k if k < 0 and mpmath.isint(k) else mpmath.binomial(n, k),
}


class NoReference(Exception):
    """A part of the expression has no independent mpmath version."""


def _number(value: fmpq | Infinity) -> Any:
    return (
        mpmath.mpf(float(value)) if isinstance(value, Infinity) else mpmath.mpf(int(value.p)) / int(value.q)
    )


@dataclass(frozen=True, eq=False)
class _ReferenceValue(Routine):
    compute: Callable[[], Any]
    name = "reference"


def _arithmetic(node: Expr) -> Callable[..., Any]:
    if isinstance(node.data, fmpq | Infinity):
        return partial(_number, node.data)
    if isinstance(node.data, _ReferenceValue):
        return node.data.compute
    if (node.op not in _OPERATIONS and not hasattr(mpmath, node.op)) or node.routine:
        raise NoReference(node.name)
    return _OPERATIONS.get(node.op) or getattr(mpmath, node.op)


class Converter:
    """Turns expressions and models into their mpmath counterparts, at one point and one precision.

    A model takes part by a method `reference(convert)`.
    """

    def __init__(self, point: Mapping[Expr, fmpq] | None = None) -> None:
        self._point = {name: _number(value) for name, value in (point or {}).items()}
        self._calls: dict[Expr, Expr] = {}

    def __call__(self, value: Any) -> Any:
        if hasattr(value, "reference"):
            return value.reference(self)
        if callable(value):
            # Only its first call shows whether a function takes numbers or vectors.
            traced = cache(partial(self._function, value))
            return lambda x: traced(len(x))(*x) if isinstance(x, list) else traced(None)(x)
        value = as_value(value)
        if isinstance(value, Vector):
            return [self(entry) for entry in value]
        for node in walk(value, stop=has_reference):
            if isinstance(call := node.data, ModelCall) and call.reference and node not in self._calls:
                self._calls[node] = Expr(
                    "routine", data=_ReferenceValue(cache(partial(call.reference, self)))
                )
        return compile_graph(substitute(value, self._calls), list(self._point), _arithmetic)(
            *self._point.values()
        )

    def _function(self, function: Callable[[Any], Any], size: int | None) -> Callable[..., Any]:
        bound, parameters = bind(function) if size is None else bind(lambda *x: function(Vector(x)), size)
        evaluate = compile_graph(bound.body, bound.inputs, _arithmetic)
        constants = [self(parameter) for parameter in parameters]
        return lambda *x: evaluate(*x, *constants)


def has_reference(node: Expr) -> bool:
    """Whether `node` is a model call that the reference can answer."""
    return isinstance(node.data, ModelCall) and node.data.reference is not None

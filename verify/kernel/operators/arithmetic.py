"""The operators of arithmetic, order and rounding."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from typing import Any, overload

from verify.kernel.graph import Condition, Expr, ExprLike, Scalar, Value, ValueLike, as_condition, as_expr
from verify.kernel.numbers import elementary, reals
from verify.kernel.numbers.reals import INF, ZERO
from verify.kernel.numbers.truth import UNKNOWN
from verify.kernel.operators.logic import where
from verify.kernel.operators.record import RISES, Branch, FormulaFunction, Operator
from verify.kernel.vectors import as_value, flatten, fold


def provided(condition: Condition, value: Scalar) -> Expr:
    """`value` where `condition` holds, and undecided elsewhere.

    It is not undefined there: x·|x| has a derivative at 0, although the product rule fails.
    """
    return where(as_condition(condition) | UNKNOWN, as_expr(value), 0)


def _infix(symbol: str, function: Any, *slopes: Any, **rules: Any) -> None:
    rules = {"value": function, "bulk": function, "coq": f"({{0}} {symbol} {{1}})"} | rules
    Operator(symbol, parameters="a, b", exact="always", slopes=slopes, **rules)


def _is_smaller(a: Expr, b: Expr) -> Expr:
    return provided(a != b, where(a < b, 1, 0))


_infix("+", operator.add, lambda value, a, b: 1, lambda value, a, b: 1)
_infix("-", operator.sub, lambda value, a, b: 1, lambda value, a, b: -1)
_infix("*", operator.mul, lambda value, a, b: b, lambda value, a, b: a)
_infix(
    "/",
    operator.truediv,
    lambda value, a, b: 1 / b,
    lambda value, a, b: -value / b,
    value=reals.divide,
    domain=lambda a, b: b != 0,
)
Operator(
    "neg", value=operator.neg, bulk=operator.neg, exact="always", slopes=[lambda value, x: -1], coq="(- {0})"
)
Operator(
    "abs",
    "The absolute value.",
    value=abs,
    bulk=abs,
    exact="always",
    smooth=lambda x: x != 0,
    branch=Branch(ZERO, INF, ZERO, INF, RISES, is_even=True),
    slopes=[lambda value, x: provided(x != 0, where(x > 0, 1, -1))],
    fences="||",
    coq="(Rabs {0})",
)
_min = Operator(
    "min",
    parameters="a, b",
    value=reals.minimum,
    exact="always",
    slopes=[lambda value, a, b: _is_smaller(a, b), lambda value, a, b: _is_smaller(b, a)],
    definition=lambda a, b: where(a - b < 0, a, b),
    coq="(Rmin {0} {1})",
).function
_max = Operator(
    "max",
    parameters="a, b",
    value=reals.maximum,
    exact="always",
    slopes=[lambda value, a, b: _is_smaller(b, a), lambda value, a, b: _is_smaller(a, b)],
    definition=lambda a, b: where(a - b < 0, b, a),
    coq="(Rmax {0} {1})",
).function
floor: FormulaFunction = Operator(
    "floor",
    "The greatest integer that is at most x.",
    value=elementary.floor,
    exact="always",
    smooth=lambda x: floor(x) != x,
    jumps=lambda x: True,
    slopes=[lambda value, x: provided(floor(x) != x, 0)],
    fences="⌊⌋",
    coq="(IZR (Int_part {0}))",
).function
ceil = Operator(
    "ceil",
    "The least integer that is at least x.",
    value=elementary.ceil,
    exact="always",
    jumps=lambda x: True,
    slopes=[lambda value, x: provided(floor(x) != x, 0)],
    definition=lambda x: -floor(-x),
    fences="⌈⌉",
).function


def _compared(values: tuple[ValueLike, ...]) -> Sequence[Value]:
    return list(map(as_value, values)) if len(values) > 1 else flatten(as_value(*values))


@overload
def minimum(*values: ExprLike) -> Expr: ...
@overload
def minimum(*values: ValueLike) -> Value: ...
def minimum(*values: ValueLike) -> Value:
    """The least of several values, or of the entries of one vector."""
    return fold(_min, _compared(values))


@overload
def maximum(*values: ExprLike) -> Expr: ...
@overload
def maximum(*values: ValueLike) -> Value: ...
def maximum(*values: ValueLike) -> Value:
    """The greatest of several values, or of the entries of one vector."""
    return fold(_max, _compared(values))

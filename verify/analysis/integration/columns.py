"""Evaluates a function at many points at once: the value of a node that varies is a list of balls."""

from __future__ import annotations

import operator
from collections.abc import Callable
from itertools import repeat
from typing import Any

from flint import arb, fmpq

from verify.kernel.evaluate import real_arithmetic
from verify.kernel.graph import Expr
from verify.kernel.numbers.reals import finite
from verify.kernel.numbers.truth import Undecided
from verify.kernel.operators.record import operator_of

_BULK: dict[str, Callable[..., Any]] = {"**": operator.pow, "expm1": arb.expm1}
_FINITE_TYPES = frozenset({list, arb, fmpq})


def _column(values: list[Any]) -> Any:
    """What is the same at all points, such as the truth of a condition, is a constant again."""
    if all(type(value) is not arb and value == values[0] for value in values):
        return values[0]
    if not _FINITE_TYPES.issuperset(map(type, values)):
        raise Undecided("the points lie on different branches")
    return [arb(finite(value)) for value in values]


def column_arithmetic(node: Expr) -> Callable[..., Any]:
    """The operation of a node on constants and on columns, which have one length."""
    careful, bulk = real_arithmetic(node), _BULK.get(node.op) or operator_of(node).bulk

    def operation(*arguments: Any) -> Any:
        types = set(map(type, arguments))
        if list not in types:
            return careful(*arguments)
        if bulk and types <= _FINITE_TYPES:
            # Outside its domain, Arb gives no finite ball.
            values = list(map(bulk, *[x if type(x) is list else repeat(arb(x)) for x in arguments]))
            if all(map(arb.is_finite, values)):
                return values
        return _column(list(map(careful, *[x if type(x) is list else repeat(x) for x in arguments])))

    return operation

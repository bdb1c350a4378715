"""Evaluation in exact and ball arithmetic."""

from __future__ import annotations

import operator
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from flint import arb

from verify.kernel.compiler import compile_graph
from verify.kernel.graph import Condition, Expr, as_condition
from verify.kernel.numbers import elementary, reals, special
from verify.kernel.numbers.reals import PRECISIONS, precision
from verify.kernel.numbers.truth import UNKNOWN, Truth, Undecided
from verify.kernel.vectors import Vector, as_value

OPERATIONS: dict[str, Callable[..., Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": reals.divide,
    "**": elementary.power,
    "neg": operator.neg,
    "abs": abs,
    "min": reals.minimum,
    "max": reals.maximum,
    "<": reals.less,
    "<=": reals.less_equal,
    "==": reals.equal,
    "!=": reals.not_equal,
    "pi": arb.pi,
    # An entry of the tuple that a routine with several results gives.
    "item": lambda results, index: results[int(index)],
    **{
        name: getattr(elementary, name)
        for name in ("exp", "expm1", "log", "log1p", "log2", "xlog_ratio", "sqrt", "floor", "ceil")
    },
    **{
        name: getattr(special, name)
        for name in (
            *("sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh", "asinh", "acosh", "atanh"),
            *("erf", "erfc", "gamma", "loggamma", "digamma", "lambertw", "binomial", "hyp0f1"),
        )
    },
}


def real_arithmetic(node: Expr) -> Callable[..., Any]:
    if node.op == "number":
        return lambda: node.data
    if node.op in ("routine", "test"):
        return node.data.enclose
    return OPERATIONS[node.op]


def enclose(value: Any, *, bits: int = 64) -> Any:
    """An expression without variables as an exact rational, an infinity or a ball; a vector as a list.

    Precision rises until the ball has `bits` correct bits. Failing that, the narrowest ball is returned.

    >>> from verify.kernel.operators.functions import log, sqrt
    >>> enclose(sqrt(4) / 6), enclose(log(2)).str(15)
    (1/3, '[0.693147180559945 +/- 3.10e-16]')
    """
    value = as_value(value)
    if isinstance(value, Vector):
        return [enclose(entry, bits=bits) for entry in value]
    evaluate = compile_graph(value, (), real_arithmetic)
    *lower, highest = [bits + 32, *(level for level in PRECISIONS if bits + 32 < level)]
    earlier = arb.nan()
    for level in lower:
        with precision(level), suppress(Undecided):
            result = evaluate()
            if type(result) is not arb or result.rel_accuracy_bits() >= bits:
                return result
            # An integral that runs out of work only gets wider for aiming higher.
            if earlier.rel_accuracy_bits() > max(result.rel_accuracy_bits(), 0):
                return earlier
            earlier = result
    with precision(highest):
        return evaluate()


def decide(condition: Condition) -> Truth:
    """Whether a condition without variables holds. Two equal irrationals give `UNKNOWN`."""
    evaluate = compile_graph(as_condition(condition), (), real_arithmetic)
    for level in PRECISIONS:
        with precision(level), suppress(Undecided):
            truth: Truth = evaluate()
            if truth is not UNKNOWN:
                return truth
    return UNKNOWN

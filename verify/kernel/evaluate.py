"""Evaluation in exact and ball arithmetic."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from typing import Any

from flint import arb

from verify.kernel.compiler import compile_graph
from verify.kernel.graph import Condition, Cost, Expr, as_condition, variable, walk
from verify.kernel.numbers import meter, reals
from verify.kernel.numbers.lengths import EXACTING_PRECISION
from verify.kernel.numbers.reals import PRECISIONS, Infinity, Real, precision
from verify.kernel.numbers.special import enclosed
from verify.kernel.numbers.truth import UNKNOWN, Truth, Undecided, Undefined
from verify.kernel.operators.record import Operator, operator_of
from verify.kernel.vectors import Vector, as_value

COMPARISONS: dict[str, Callable[[Real, Real], Truth]] = {
    "<": reals.less,
    "<=": reals.less_equal,
    "==": reals.equal,
    "!=": reals.not_equal,
}


@cache
def evaluator(operator: Operator) -> Callable[..., Real]:
    """The operator on numbers. Outside its domain it raises `Undefined`."""
    if operator.value:
        return operator.value
    x = variable("x")
    is_inside = operator.domain and compile_graph(operator.domain(x), [x], real_arithmetic)

    def value(*arguments: Real) -> Real:
        if not operator.method:
            raise Undecided("an operator has no rule for its value")
        [x] = arguments
        if is_inside and type(x) is not Infinity and not is_inside(x):
            raise Undefined(f"{operator.name} outside its domain")
        return enclosed(operator.name, getattr(arb, operator.method), x)

    return value


def real_arithmetic(node: Expr) -> Callable[..., Any]:
    """The operation of a node on exact numbers and balls."""
    if node.op == "number":
        return lambda: node.data
    if node.op == "item":
        # An entry of the tuple that a routine with several results gives.
        return lambda results, index: results[int(index)]
    if node.routine:
        return node.routine.enclose
    return COMPARISONS.get(node.op) or evaluator(operator_of(node))


def enclose(value: Any, *, bits: int = 64) -> Any:
    """An expression without variables as an exact rational, an infinity or a ball; a vector as a list.

    Precision rises until the ball has `bits` correct bits. Failing that, the narrowest ball is returned.

    >>> from verify import log, sqrt
    >>> enclose(sqrt(4) / 6), enclose(log(2)).str(15)
    (1/3, '[0.693147180559945 +/- 3.10e-16]')
    """
    value = as_value(value)
    if isinstance(value, Vector):
        return [enclose(entry, bits=bits) for entry in value]
    evaluate = compile_graph(value, (), real_arithmetic)
    is_solved = max(node.cost for node in walk(value)) is Cost.SOLVED
    *lower, highest = [bits + 32, *(level for level in PRECISIONS if bits + 32 < level)]
    earlier, roundings = arb.nan(), meter.roundings
    for level in lower:
        with precision(level), suppress(Undecided):
            result = evaluate()
            if type(result) is arb and meter.roundings > roundings and is_solved:
                with precision(max(level, EXACTING_PRECISION)), suppress(Undecided):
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
    return decide_at(compile_graph(as_condition(condition), (), real_arithmetic), (), PRECISIONS)


def decide_at(condition: Callable[..., Truth], point: Sequence[Real], precisions: Sequence[int]) -> Truth:
    """A compiled condition at a point, at the first of `precisions` that decides it."""
    for bits in precisions:
        with precision(bits), suppress(Undecided):
            if (truth := condition(*point)) is not UNKNOWN:
                return truth
    return UNKNOWN

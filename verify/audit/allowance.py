"""The error that rounding explains: C, from rounding the inputs, and R, from rounding inside the formula.

Both are in units of the unit roundoff, and are enclosed at Arb's current precision.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from typing import Any, TypeAlias

from flint import arb, fmpq

from verify.kernel.compiler import compile_graph
from verify.kernel.evaluate import real_arithmetic
from verify.kernel.graph import CONDITIONS, Expr, apply, as_expr, variable, walk
from verify.kernel.numbers.reals import Infinity, Real, divide
from verify.kernel.numbers.truth import Undecided, Undefined
from verify.kernel.operators.record import Operator, operator_of
from verify.kernel.statement import Point

# A value, and the first-order bound on its rounding error.
Bounded: TypeAlias = tuple[Any, Any]

_STEP = fmpq(1, 2**80)
_NEIGHBOURS = (fmpq(1025, 1024), fmpq(1023, 1024))
_NOTHING = arb(0)
# A difference quotient above this many times the value may come from a jump.
_STEEP = arb(2) ** 60
# These give a float from a float. Each has the slope ±1, or is a step function.
_WITHOUT_ROUNDING = frozenset({"neg", "abs", "floor", "ceil"})


def _size(value: Real) -> arb:
    return _NOTHING if type(value) is Infinity else abs(arb(value))


def _difference_quotient(
    function: Callable[..., Real], arguments: Sequence[Real], index: int, value: Real
) -> arb:
    """|x·∂f/∂x| for one argument, or |∂f/∂x| at x = 0. At a jump or an edge, the gentler side counts."""
    x, slopes = arguments[index], list[arb]()
    for step in (_STEP, -_STEP):
        with suppress(Undefined):
            moved = function(*arguments[:index], step if x == 0 else x * (1 + step), *arguments[index + 1 :])
            if type(moved) is not Infinity:
                slopes.append(_size(divide(moved - value, _STEP)))
                if not slopes[0] > _STEEP * _size(value):
                    break
    return slopes[0].min(slopes[-1]) if slopes else _NOTHING


@cache
def _derivative(operator: Operator, index: int) -> Callable[..., Real] | None:
    """The operator's derivative in one argument, as a function of its value and its arguments."""
    if not (rule := operator.slopes and operator.slopes[index]):
        return None
    node = apply(operator.name, *(variable(f"x{place}") for place in range(operator.arity)))
    return compile_graph(as_expr(rule(node, *node.args)), [node, *node.args], real_arithmetic)


def _slope(node: Expr, values: list[Real], index: int, result: Real) -> arb:
    """|∂f/∂x| for one argument: from the operator's record or, where that gives none, by a difference."""
    if derivative := _derivative(operator_of(node), index):
        with suppress(Undefined, Undecided):
            if type(slope := derivative(result, *values)) is not Infinity:
                return _size(slope)
    x = values[index]
    return _difference_quotient(real_arithmetic(node), values, index, result) / (1 if x == 0 else _size(x))


def _error(node: Expr, values: list[Real], errors: list[arb], result: Real) -> arb:
    """The errors of its arguments as `node` passes them on, and its own rounding."""
    if node.op in _WITHOUT_ROUNDING:
        return _NOTHING if operator_of(node).jumps(*node.args) else errors[0]
    total = _size(result)
    if node.op == "xlog_ratio":
        if values[0] == 0:
            return _NOTHING
        # Before the product, it also rounds a quotient and its logarithm.
        total += _size(values[0]) * int(node.args[2].integer != 1) + _size(result)
    for index, error in enumerate(errors):
        if not error.is_zero():
            total += _slope(node, values, index, result) * error
    return total


def _rounding_arithmetic(bits: int) -> Callable[[Expr], Callable[..., Any]]:
    def arithmetic(node: Expr) -> Callable[..., Any]:
        function = real_arithmetic(node)

        def constant() -> Bounded:
            value = function()
            is_float = type(value) is fmpq and not value.q & (value.q - 1) and arb(value).bits() <= bits
            return value, _NOTHING if is_float else _size(value)

        def operation(*operands: Bounded) -> Any:
            values, errors = [operand[0] for operand in operands], [operand[1] for operand in operands]
            result = function(*values)
            if node.op in CONDITIONS:
                return result
            if type(result) in (Infinity, tuple):
                return result, _NOTHING
            if node.op in ("min", "max"):
                taken = [error for value, error in operands if value is result or value == result]
                return result, taken[0] if taken else errors[0].max(errors[1])
            return result, _error(node, values, errors, result)

        return operation if node.args else constant

    return arithmetic


class Sensitivity:
    """C and R for one entry of a formula. Integer inputs are exact, so only the others are `movable`."""

    def __init__(self, root: Expr, inputs: Sequence[Expr], movable: Sequence[int], bits: int) -> None:
        self._value = compile_graph(root, inputs, real_arithmetic)
        self._bounded = compile_graph(root, inputs, _rounding_arithmetic(bits))
        nodes = set(walk(root))
        self._movable = [index for index in movable if inputs[index] in nodes]
        self._nodes = len(nodes)
        self.work = 0

    def condition_terms(self, point: Point) -> Iterator[arb]:
        """The terms |x·∂f/∂x| of C, one for each input."""
        value = self._value(*point)
        for index in self._movable:
            if point[index]:
                self.work += self._nodes
                yield _difference_quotient(self._value, point, index, value)

    def rounding(self, point: Point) -> arb:
        """R. It is the least at the point and beside it, or a removable singularity would make it vast."""
        neighbours = (
            [*point[:index], point[index] * factor, *point[index + 1 :]]
            for index in self._movable
            for factor in _NEIGHBOURS
            if point[index]
        )
        bounds = []
        for place in (point, *neighbours):
            self.work += 2 * self._nodes
            with suppress(Undefined, Undecided):
                value, bound = self._bounded(*[(entry, _NOTHING) for entry in place])
                if type(value) is not Infinity and bound.is_finite():
                    bounds.append(bound)
        if not bounds:
            raise Undecided("the rounding bound could not be enclosed")
        return min(bounds, key=lambda bound: bound.upper())

"""What rounding can excuse: C, from rounding the inputs, and R, from rounding inside the formula.

Both are in units of the unit roundoff, and are enclosed at Arb's current precision.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any, TypeAlias

from flint import arb, fmpq

from verify.kernel.compiler import compile_graph
from verify.kernel.evaluate import real_arithmetic
from verify.kernel.graph import CONDITIONS, Expr, walk
from verify.kernel.numbers.reals import Infinity, Real
from verify.kernel.numbers.truth import Undecided, Undefined
from verify.kernel.statement import Point

# A value, and the first-order bound on its rounding error.
Bounded: TypeAlias = tuple[Any, Any]

_STEP = fmpq(1, 2**80)
_NEIGHBOURS = (fmpq(1025, 1024), fmpq(1023, 1024))
_NOTHING = arb(0)
# A difference quotient this many times the value may come from a jump.
_STEEP = arb(2) ** 60
_WITHOUT_ROUNDING = frozenset({"neg", "abs", "floor", "ceil"})


def _size(value: Real) -> arb:
    return _NOTHING if type(value) is Infinity else abs(arb(value))


def _slope(function: Callable[..., Real], arguments: Sequence[Real], index: int, value: Real) -> arb:
    """|x·∂f/∂x| for one argument. At a jump or an end of the domain, the gentler side counts."""
    slopes: list[arb] = []
    for step in (_STEP, -_STEP):
        with suppress(Undefined):
            moved = function(*arguments[:index], arguments[index] * (1 + step), *arguments[index + 1 :])
            if type(moved) is not Infinity:
                slopes.append(_size((moved - value) / _STEP))
                if not slopes[0] > _STEEP * _size(value):
                    break
    return slopes[0].min(slopes[-1]) if slopes else _NOTHING


def _carried(node: Expr, values: list[Any], errors: list[Any], result: Real) -> Any:
    """What the errors of its arguments do to the result of `node`."""
    a, b, size = values[0], values[-1], _size(result)
    match node.op:
        case "+" | "-" | "neg" | "abs":
            return sum(errors)
        case "floor" | "ceil":
            return _NOTHING
        case "*":
            return errors[0] * _size(b) + errors[1] * _size(a)
        case "/":
            return (errors[0] + errors[1] * size) / _size(b)
        case "log":
            return errors[0] / _size(a)
        case "exp":
            return errors[0] * size
        case "**" if Infinity not in (type(a), type(b)) and a > 0:
            return size * (errors[0] * _size(b) / _size(a) + errors[1] * abs(arb(a).log()))
        case "sqrt" if a != 0:
            return errors[0] / (2 * size)
        case "xlog_ratio" if a != 0:
            # Three operations in one node: a quotient, its logarithm and a product.
            divides = int(node.args[2].integer != 1)
            inside = errors[1] / _size(values[1]) + errors[2] / _size(b) + divides
            return errors[0] * size / _size(a) + _size(a) * inside + size
        case "xlog_ratio":
            return _NOTHING
    function, total = real_arithmetic(node), _NOTHING
    for index, (value, error) in enumerate(zip(values, errors, strict=True)):
        if error == 0 or type(value) is Infinity:
            continue
        if value == 0:
            total += _slope_at_zero(function, values, index, result) * error
        else:
            total += _slope(function, values, index, result) / _size(value) * error
    return total


def _slope_at_zero(function: Callable[..., Real], values: list[Any], index: int, result: Real) -> arb:
    def shifted(x: Real) -> Real:
        return function(*values[:index], x - 1, *values[index + 1 :])

    return _slope(shifted, [fmpq(1)], 0, result)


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
            carried = _NOTHING if node.op == "item" else _carried(node, values, errors, result)
            return result, carried if node.op in _WITHOUT_ROUNDING else carried + _size(result)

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
        """The terms of C."""
        value = self._value(*point)
        for index in self._movable:
            if point[index]:
                self.work += self._nodes
                yield _slope(self._value, point, index, value)

    def rounding(self, point: Point) -> arb:
        """R: the least over the point and its neighbours, so that a removable singularity excuses nothing."""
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

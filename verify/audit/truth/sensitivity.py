"""The error that rounding explains: C, from rounding the inputs, and R, from rounding inside the formula.

Both are in units of the unit roundoff, and are enclosed at Arb's current precision.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from itertools import product
from random import Random
from typing import Any, TypeAlias

from flint import arb, ctx, fmpq

from verify.analysis.ranges import Range, range_arithmetic
from verify.kernel.compiler import Program, compile_graph
from verify.kernel.evaluate import enclose, real_arithmetic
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
_DIRECTIONS = 3
# A difference quotient above this many times the value may come from a jump.
_STEEP = arb(2) ** 60
# These give a float from a float. Each has the slope ±1, or is a step function.
_WITHOUT_ROUNDING = frozenset({"neg", "abs", "floor", "ceil"})
_JUMPING = frozenset({"if", "abs", "floor", "ceil", "atan"})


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


def _is_float(value: Real, bits: int) -> bool:
    return type(value) is fmpq and not value.q & (value.q - 1) and arb(value).bits() <= bits


def _rounding_arithmetic(bits: int) -> Callable[[Expr], Callable[..., Any]]:
    def arithmetic(node: Expr) -> Callable[..., Any]:
        function = real_arithmetic(node)

        def constant() -> Bounded:
            value = function()
            return value, _NOTHING if _is_float(value, bits) else _size(value)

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


def _is_exact_float(constant: Expr, bits: int) -> bool:
    with suppress(Undefined, Undecided):
        return type(value := enclose(constant)) is Infinity or _is_float(value, bits)
    return True


def _moved(point: Point, index: int, factor: fmpq) -> Point:
    return [*point[:index], point[index] * factor, *point[index + 1 :]]


class Sensitivity:
    """C and R for one entry of a formula. Integer inputs are exact, so only the others are `movable`."""

    def __init__(self, root: Expr, inputs: Sequence[Expr], movable: Sequence[int], bits: int) -> None:
        self.value = compile_graph(root, inputs, real_arithmetic)
        self._bounded = compile_graph(root, inputs, _rounding_arithmetic(bits))
        self._range = compile_graph(root, inputs, range_arithmetic)
        nodes = set(walk(root))
        self.may_jump = any(node.op in _JUMPING or node.routine for node in nodes)
        self._movable = [index for index in movable if inputs[index] in nodes]
        self.nodes = len(nodes)
        self.rounding_work = 2 * self.nodes * (1 + 2 * len(self._movable))
        constants = {part for node in nodes if not node.is_constant for part in node.args if part.is_constant}
        self.has_rounded_constant = not all(
            part.op in CONDITIONS or _is_exact_float(part, bits) for part in constants
        )

    def range(self, point: Point, share: fmpq) -> Range:
        """Holds all values at inputs that differ from `point` by at most that share of their size."""
        box = [Range(x, x) for x in point]
        for index in self._movable:
            box[index] = Range(*sorted((point[index] * (1 - share), point[index] * (1 + share))))
        return self._range(*box)

    def neighbours(self, point: Point, step: fmpq) -> Iterator[tuple[Point, Point]]:
        """With one input moved by that share of its size, and with it barely moved the same way."""
        for index, sign in product(self._movable, (1, -1)):
            moved, barely_moved = (_moved(point, index, 1 + sign * share) for share in (step, _STEP))
            yield moved, barely_moved

    def condition_terms(self, point: Point) -> Iterator[arb]:
        """The terms |x·∂f/∂x| of C, one for each input."""
        try:
            value = self.value(*point)
        except (Undefined, Undecided):
            # It is a derivative that has no rule here.
            return
        for index in self._movable:
            if point[index]:
                yield _difference_quotient(self.value, point, index, value)

    def rounding(self, point: Point) -> arb:
        """R. It is the least at the point and beside it, or a removable singularity would make it vast."""
        neighbours = (
            _moved(point, index, factor) for index in self._movable for factor in _NEIGHBOURS if point[index]
        )
        bounds = []
        for place in (point, *neighbours):
            with suppress(Undefined, Undecided):
                value, bound = self._bounded(*[(entry, _NOTHING) for entry in place])
                if type(value) is not Infinity and bound.is_finite():
                    bounds.append(bound)
        if not bounds:
            raise Undecided("the rounding bound could not be enclosed")
        return min(bounds, key=lambda bound: bound.upper())


class BulkSensitivity:
    """Estimates of C and R for all entries of a formula at once. One input at a time would be quadratic."""

    def __init__(
        self, roots: Sequence[Expr], inputs: Sequence[Expr], movable: Sequence[int], bits: int
    ) -> None:
        self._places, self._movable = {root: index for index, root in enumerate(roots)}, frozenset(movable)
        self._plain = Program(roots, inputs, real_arithmetic)
        self._bounded = Program(roots, inputs, _rounding_arithmetic(bits))
        random = Random(0)
        self._directions = [
            [
                1 + arb(_STEP) * random.uniform(-1, 1) if index in self._movable else 1
                for index in range(len(inputs))
            ]
            for _ in range(_DIRECTIONS)
        ]
        # The latest point and precision, with what is known there.
        self._at: tuple[Point, int] = ((), 0)
        self._memories: list[list[Any]] = []

    def _value(self, point: Point, root: Expr, run: int) -> Any:
        """In run 0 with its bound, in run 1 as it is, and in the others with the inputs moved."""
        if self._at[0] is not point or self._at[1] != ctx.prec:
            self._at = point, ctx.prec
            balls = list(map(arb, point))
            errors = [abs(x) if index in self._movable else _NOTHING for index, x in enumerate(balls)]
            moved = ([x * factor for x, factor in zip(balls, way, strict=True)] for way in self._directions)
            self._memories = [self._bounded.start([*zip(balls, errors, strict=True)])]
            self._memories += map(self._plain.start, (balls, *moved))
        return (self._plain if run else self._bounded).steps[self._places[root]](self._memories[run])

    def rounding(self, point: Point, root: Expr) -> arb:
        """R for inputs that are rounded too, and so a bound on C as well."""
        with suppress(Undefined):
            if (bound := self._value(point, root, 0)[1]).is_finite():
                return bound
        raise Undecided("the rounding bound could not be enclosed")

    def condition(self, point: Point, root: Expr) -> arb:
        """C, from the slopes in random directions. A sum of n terms is at most √n times their norm."""
        slope = _NOTHING
        for run in range(2, 2 + _DIRECTIONS):
            with suppress(Undefined):
                slope = slope.max(_size(self._value(point, root, run) - self._value(point, root, 1)) / _STEP)
        estimate = 4 * arb(len(self._movable)).sqrt() * slope
        with suppress(Undecided):
            return estimate.min(self.rounding(point, root))
        return estimate

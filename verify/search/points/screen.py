"""Clears the easy cases of a closed formula in bulk, a whole column of balls at each node.

It only ever confirms that a case holds. Whatever it cannot confirm goes to the judge. NaN stands for any
value that is not a finite ball, and every operation here passes NaN on.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Sequence
from functools import cache
from itertools import repeat
from typing import Any

from flint import arb

from verify.kernel.compiler import compile_graph
from verify.kernel.evaluate import real_arithmetic
from verify.kernel.graph import Expr, conjuncts, walk
from verify.kernel.judge import TIE_BITS
from verify.kernel.numbers import meter
from verify.kernel.numbers.reals import INF, PRECISIONS, Infinity, precision
from verify.kernel.numbers.truth import FALSE, TRUE, UNKNOWN, Undecided, Undefined
from verify.kernel.operators.record import OPERATORS, operator_of
from verify.kernel.statement import Formula, Point

_NAN, _ONE = arb.nan(), arb(1)
Column = list[Any]


def _finite(values: Any) -> Column:
    return [value if value.is_finite() else _NAN for value in values]


def _carefully(operation: Callable[..., Any]) -> Callable[..., arb]:
    def apply(*balls: arb) -> arb:
        try:
            value = operation(*balls) if all(map(arb.is_finite, balls)) else _NAN
        except (Undefined, Undecided):
            return _NAN
        return _NAN if type(value) is Infinity else arb(value)

    return apply


def _may_be_rational(*roots: Expr) -> bool:
    return all(node.op not in OPERATORS or operator_of(node).exact != "seldom" for node in walk(*roots))


def _is_rational_equality(node: Expr) -> bool:
    return node.op in ("==", "!=") and _may_be_rational(node)


class Screen:
    """Call it with points. For each: 0 if not cleared, else the bits of its ties, or inf without any."""

    def __init__(self, formula: Formula) -> None:
        self._inputs = formula.inputs
        claimed = conjuncts(formula.conclusion)
        self._identities = [part for part in claimed if part.op == "=="]
        self._conditions = conjuncts(formula.admissible) + [part for part in claimed if part.op != "=="]
        if formula.trivial is not None:
            self._conditions.append(~formula.trivial)
        roots = [*self._conditions, *(side for identity in self._identities for side in identity.args)]
        self._nodes = walk(*roots, stop=_is_rational_equality)
        self._exactly = cache(lambda node: compile_graph(node, formula.inputs, real_arithmetic))
        # The judge shows a rational identity exactly, which is more than a tie.
        self.is_useful = not self._identities or not _may_be_rational(*self._identities)
        # A column holds one ball for each point, and so not the several results of a routine.
        self.is_useful &= all(node.op != "item" for node in self._nodes)

    def __call__(self, points: Sequence[Point]) -> list[float]:
        meter.cases += 1
        with precision(PRECISIONS[0] if self._identities else 128):
            columns: dict[Expr, Column] = {
                name: list(map(arb, column))
                for name, column in zip(self._inputs, zip(*points, strict=True), strict=True)
            }
            for node in self._nodes:
                args = [columns.get(arg, []) for arg in node.args]
                if node.is_constant:
                    columns[node] = self._column(node, [arg[:1] for arg in args], points[:1]) * len(points)
                elif node.op != "variable":
                    columns[node] = self._column(node, args, points)
        cleared = [math.inf] * len(points)
        for truths in map(columns.__getitem__, self._conditions):
            if truths.count(TRUE) < len(points):
                cleared = [bits if truth is TRUE else 0 for bits, truth in zip(cleared, truths, strict=True)]
        for identity in self._identities:
            cleared = list(map(min, cleared, map(_tie_bits, *(columns[side] for side in identity.args))))
        return cleared

    def _column(self, node: Expr, args: list[Column], points: Sequence[Point]) -> Column:
        match node.op:
            case "call":
                return args[0]
            case "truth":
                return [node.data]
            case "number":
                return [_NAN if node.number is None else arb(node.number)]
            case "pi":
                return [arb.pi()]
            case "<" if node.args[1].data is INF:
                return [TRUE if a.is_finite() else UNKNOWN for a in args[0]]
            case "<":
                return [TRUE if a < b else FALSE if a >= b else UNKNOWN for a, b in zip(*args, strict=True)]
            case "<=":
                return [TRUE if a <= b else FALSE if a > b else UNKNOWN for a, b in zip(*args, strict=True)]
            case "==" | "!=" if _is_rational_equality(node):
                return [self._equality(node, point) for point in points]
            case "==" | "!=":
                same = TRUE if node.op == "==" else FALSE
                return [
                    same if a == b else ~same if a < b or a > b else self._equality(node, point)
                    for a, b, point in zip(*args, points, strict=True)
                ]
            case "not":
                return [~truth for truth in args[0]]
            case "and" | "or":
                # An unknown first operand may be undefined, which no second operand makes good.
                goes_on = TRUE if node.op == "and" else FALSE
                return [second if first is goes_on else first for first, second in zip(*args, strict=True)]
            case "if" if node.args[0].data is TRUE:
                return args[1]
            case "if":
                return [a if c is TRUE else b if c is FALSE else _NAN for c, a, b in zip(*args, strict=True)]
            case "**" if node.args[1].integer == 0:
                return [_ONE if base.is_finite() else _NAN for base in args[0]]
            case "**" if 0 < abs(exponent := node.args[1].integer or 0) < 1000:
                powers = map(operator.pow, args[0], repeat(arb(exponent)))
                return list(powers) if exponent > 0 else _finite(powers)
        record = operator_of(node)
        values = map(record.bulk or _carefully(real_arithmetic(node)), *args)
        return _finite(values) if record.bulk and record.domain else list(values)

    def _equality(self, node: Expr, point: Point) -> Any:
        try:
            return self._exactly(node)(*point)
        except (Undefined, Undecided):
            return UNKNOWN


def _tie_bits(a: arb, b: arb) -> float:
    if not (a.is_finite() and b.is_finite() and a.overlaps(b)):
        return 0
    bits = min(a.rel_accuracy_bits(), b.rel_accuracy_bits())
    return 0 if bits < TIE_BITS else math.inf if a == b else min(bits, PRECISIONS[0])

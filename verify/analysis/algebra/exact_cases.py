"""Decides a case that balls cannot, such as sin(pi·x) > 0 at x = 1, by reducing it exactly."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from typing import Any

from flint import arb, fmpq

from verify.analysis.algebra.atoms import Atoms, FinerGrain
from verify.analysis.algebra.known_signs import Knowledge, Signs
from verify.analysis.algebra.ratios import Budget, NotProved, Ratio, Ring
from verify.analysis.algebra.reduction import Reduction
from verify.analysis.varying import finite
from verify.kernel.compiler import compile_graph
from verify.kernel.evaluate import real_arithmetic
from verify.kernel.graph import RELATIONS, Expr, as_expr, walk
from verify.kernel.judge import Judge
from verify.kernel.numbers.reals import HALF, ZERO, Real, sign
from verify.kernel.numbers.truth import UNKNOWN, Undecided, Undefined
from verify.kernel.operators.record import operator_of
from verify.kernel.statement import Formula, Point

_WORK = 40_000
_FURTHER_ATOMS = 64


class _AtPoint(Reduction):
    """Signs come from balls, and what has no rule is an unknown number."""

    def __init__(self, formula: Formula, point: Point, grain: int, *, keeps_names: bool) -> None:
        ring = Ring(len(point) * keeps_names + _FURTHER_ATOMS, Budget(_WORK))
        atoms = Atoms(Knowledge(ring), grain)
        values = {
            entry: atoms.named(entry, ring.constant(0), frozenset({sign(x)}))
            if keeps_names and x
            else ring.constant(x)
            for entry, x in zip(formula.inputs, point, strict=True)
        }
        super().__init__(atoms, values)
        self._inputs, self._point = formula.inputs, point

    def _ball(self, node: Expr) -> Real:
        self.ring.budget.spend(len(walk(node)))
        return finite(compile_graph(node, self._inputs, real_arithmetic)(*self._point))

    def signs(self, node: Expr) -> Signs:
        number = self.value(node).number
        return frozenset({sign(self._ball(node) if number is None else number)})

    def _value(self, node: Expr) -> Ratio:
        with suppress(NotProved):
            return super()._value(node)
        if type(value := self._ball(node)) is fmpq:
            return self.ring.constant(value)
        name = node.op, node.data, *(self.value(argument).key for argument in node.args)
        return self.atoms.named(name, self.ring.constant(0))


def _rational_value(formula: Formula, point: Point, node: Expr) -> fmpq | None:
    # With names, log(exp(x)) is x however long the number. With numbers, sin(pi·x) is 0 at x = 1.
    for keeps_names in (True, False):
        grain = 1
        while grain:
            try:
                if (
                    number := _AtPoint(formula, point, grain, keeps_names=keeps_names).value(node).number
                ) is not None:
                    return number
                grain = 0
            except FinerGrain as finer:
                grain = finer.grain
            except (NotProved, Undecided, Undefined, RecursionError):
                grain = 0
    return None


def exact_judge(formula: Formula, point: Point) -> Judge:
    """A judge for this one point. Algebra is asked about each tie, and each ball that may be an integer."""
    rational_value = cache(partial(_rational_value, formula, point))

    def arithmetic(node: Expr) -> Callable[..., Any]:
        on_balls, definition = real_arithmetic(node), operator_of(node).definition

        def operation(*arguments: Real) -> Any:
            try:
                result = on_balls(*arguments)
            except Undecided:
                # The definition of tan shows the cosine, which may be exactly 0.
                if not definition or node in set(walk(simpler := as_expr(definition(*node.args)))):
                    raise
                return compile_graph(simpler, formula.inputs, arithmetic)(*point)
            if result is UNKNOWN and node.op in RELATIONS:
                gap = rational_value(node.args[0] - node.args[1])
                return result if gap is None else on_balls(gap, ZERO)
            if (
                type(result) is arb
                and result.rad() < HALF
                and abs(result) < 2**64
                and result.contains_integer()
            ):
                return result if (number := rational_value(node)) is None else number
            return result

        return operation

    return Judge(formula, arithmetic)

"""Decides a case that balls cannot, such as sin(pi·x) > 0 at x = 1, by reducing it exactly."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any

from flint import arb, fmpq

from verify.analysis.algebra.atoms import Atoms, FinerGrain
from verify.analysis.algebra.known_signs import Knowledge, Signs
from verify.analysis.algebra.ratios import Budget, NotProved, Ratio, Ring
from verify.analysis.algebra.reduction import Reduction
from verify.kernel.compiler import compile_graph
from verify.kernel.evaluate import real_arithmetic
from verify.kernel.graph import RELATIONS, Expr, Routine, as_expr, walk
from verify.kernel.judge import Judge
from verify.kernel.numbers.reals import HALF, ZERO, Real, finite, sign
from verify.kernel.numbers.truth import UNKNOWN, Undecided, Undefined
from verify.kernel.operators.record import operator_of
from verify.kernel.statement import Formula, Point

_WORK = 15_000
_FURTHER_ATOMS = 32


class HasClosedForm(Routine):
    """A routine that may know a formula for its value."""

    @abstractmethod
    def closed_form(self, *arguments: Real) -> Expr | None:
        """An expression without variables that equals its value at these arguments."""


class _AtPoint(Reduction):
    """Signs come from balls, and what has no rule is an unknown number."""

    def __init__(
        self, point: dict[Expr, fmpq], ball: Callable[[Expr], Real], atoms: Atoms, keeps_names: bool
    ) -> None:
        zero, constant = atoms.ring.constant(0), atoms.ring.constant
        named = {
            name: atoms.named(name, zero, frozenset({sign(x)}))
            for name, x in point.items()
            if keeps_names and x
        }
        super().__init__(atoms, {name: named.get(name) or constant(x) for name, x in point.items()})
        self._ball = ball

    def signs(self, node: Expr) -> Signs:
        number = self.value(node).number
        return frozenset({sign(self._ball(node) if number is None else number)})

    def _value(self, node: Expr) -> Ratio:
        if isinstance(node.data, HasClosedForm):
            formula = node.data.closed_form(*map(self._ball, node.args))
            if formula is not None:
                return self.value(formula)
        with suppress(NotProved):
            return super()._value(node)
        if node.op == "if":
            raise NotProved("a condition could not be decided")
        if type(value := finite(self._ball(node))) is fmpq:
            return self.ring.constant(value)
        name = node.op, node.data, *(self.value(argument).key for argument in node.args)
        return self.atoms.named(name, self.ring.constant(0))


def rational_values(
    point: dict[Expr, fmpq], work: int = _WORK, atoms: int = _FURTHER_ATOMS
) -> Callable[[Expr], fmpq | None]:
    """Gives the value of a node at `point`, if algebra shows it to be rational within the budget."""
    budgets = {True: Budget(work), False: Budget(work)}
    reductions: dict[bool, _AtPoint] = {}

    @cache
    def ball(node: Expr) -> Real:
        if node.op in ("variable", "call", "if"):
            return compile_graph(node, list(point), real_arithmetic)(*point.values())
        return real_arithmetic(node)(*map(ball, node.args))

    def reduced(node: Expr, keeps_names: bool, grain: int = 1) -> fmpq | None:
        try:
            if keeps_names not in reductions:
                ring = Ring(len(point) * keeps_names + atoms, budgets[keeps_names])
                reductions[keeps_names] = _AtPoint(point, ball, Atoms(Knowledge(ring), grain), keeps_names)
            return reductions[keeps_names].value(node).number
        except FinerGrain as finer:
            del reductions[keeps_names]
            return reduced(node, keeps_names, finer.grain)
        except (NotProved, Undecided, Undefined, RecursionError):
            return None

    if not point:
        return cache(lambda node: reduced(node, False))
    # With names, log(exp(x)) is x however long the number. With numbers, sin(pi·x) is 0 at x = 1.
    return cache(lambda node: number if (number := reduced(node, True)) is not None else reduced(node, False))


def exact_judge(formula: Formula, point: Point) -> Judge:
    """A judge for this one point. Algebra is asked about each tie, and each ball that may be an integer."""
    rational_value = rational_values(dict(zip(formula.inputs, point, strict=True)))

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

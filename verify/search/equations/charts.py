"""A formula whose equations are solved for some of its variables.

A chart has the same inputs as its formula. An unknown is only a first guess there, and wherever the formula
used it, the certified root next to that guess stands in. So one chart reaches every branch, and a point that
breaks it shows a solution of the equations that breaks the formula.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from flint import arb, fmpq

from verify.analysis.roots.bracketing import Span
from verify.analysis.roots.systems import System
from verify.kernel.domains import Interval
from verify.kernel.evaluate import enclose
from verify.kernel.graph import (
    Cost,
    Expr,
    NotDifferentiable,
    as_expr,
    conjuncts,
    free_variables,
    inf,
    substitute,
    walk,
)
from verify.kernel.numbers.reals import INF, NEG_INF, PRECISIONS, Infinity, precision
from verify.kernel.numbers.truth import Undecided, Undefined
from verify.kernel.operators.arithmetic import floor
from verify.kernel.operators.logic import all_of
from verify.kernel.statement import Formula, Hypothesis, Point, Variable
from verify.search.equations.guesses import Guesser

# In a witness, what stands before the digits of a root.
ROOT = "root near "
# About how often a case evaluates its equations.
_EVALUATIONS = 8


def real_inputs(formula: Formula) -> list[Expr]:
    conditions = set(conjuncts(formula.admissible))
    return [x for x in formula.inputs if (floor(x) == x) not in conditions]


def _pinning(variable: Variable) -> Expr | None:
    """The equation of a range of one point, as a typed `x + y == 1` leaves it."""
    match variable.domain:
        case Interval(lower, upper, lower_closed=True, upper_closed=True) if lower is upper:
            return as_expr(variable.value) == lower
    return None


def conditions_of(formula: Formula) -> list[Expr]:
    """What makes a point admissible, with a range of one point as an equation."""
    ranges = []
    for variable in formula.variables:
        if (equation := _pinning(variable)) is None:
            ranges.append(variable.domain.contains(variable.value))
        else:
            x = equation.args[0]
            ranges += [floor(x) == x] * variable.domain.coordinates[0].integer + [equation]
    return conjuncts(*ranges, *formula.assumptions)


def demanded_equations(formula: Formula) -> list[Expr]:
    """The equations that drawing from the domains does not see to: those assumed, or that give an integer."""
    integers = [v for v in formula.variables if isinstance(v.domain, Interval) and v.domain.integer]
    pinnings = [equation for equation in map(_pinning, integers) if equation is not None]
    equations = [part for part in conjuncts(*formula.assumptions, *pinnings) if part.op == "=="]
    reals = set(real_inputs(formula) if equations else ())
    return [equation for equation in equations if not reals.isdisjoint(walk(equation))]


def equations_of(formula: Formula) -> list[Expr]:
    """The conditions that are closed equations in a real variable."""
    reals = set(real_inputs(formula))
    return [
        condition
        for condition in conditions_of(formula)
        if condition.op == "==" and not reals.isdisjoint(nodes := walk(condition))
        if all(node.cost is Cost.CLOSED and not isinstance(node.data, Infinity) for node in nodes)
    ]


def spans_of(formula: Formula) -> dict[Expr, Span]:
    """For each input, about the tightest constant ends that a condition gives it."""
    ends: dict[Expr, tuple[list[Any], list[Any]]] = {x: ([], []) for x in formula.inputs}
    for condition in conjuncts(formula.admissible):
        for side in (0, 1) if condition.op in ("<", "<=") else ():
            end, x = condition.args[side], condition.args[1 - side]
            if x in ends and all(node.op not in ("variable", "routine") for node in walk(end)):
                with suppress(Undecided, Undefined):
                    value = enclose(end)
                    if isinstance(value, arb) and value.is_finite() and 2**-999 < abs(value) < 2**999:
                        value = (value.upper() if side else value.lower()).fmpq()
                    ends[x][side].extend([value] * isinstance(value, fmpq))
    return {x: Span(max(low, default=NEG_INF), min(high, default=INF)) for x, (low, high) in ends.items()}


class Mover:
    """Puts the unknowns of a system near a solution, in a whole point."""

    def __init__(self, formula: Formula, system: System) -> None:
        spans, place = spans_of(formula), {x: index for index, x in enumerate(formula.inputs)}
        self._guess = Guesser(system, [spans[x] for x in system.unknowns])
        self._places = [place[x] for x in system.inputs]
        self._last: tuple[list[fmpq], list[fmpq] | None] = [], None

    def __call__(self, point: Point) -> list[fmpq]:
        """The point stays as it is if no solution is found."""
        values, moved = [point[place] for place in self._places], list(point)
        if values != self._last[0]:
            self._last = values, self._guess(values)
        for place, value in zip(self._places, self._last[1] or (), strict=False):
            moved[place] = value
        return moved


@dataclass(frozen=True, eq=False, kw_only=True)
class Chart(Formula):
    original: Formula
    system: System
    # Puts the guesses of a point next to roots.
    settle: Mover
    # What the domains ask of the roots. Those of `variables` are only where guesses are drawn from.
    ranges: Expr

    @cached_property
    def admissible(self) -> Expr:
        return all_of([self.ranges, *self.assumptions])

    @cached_property
    def work(self) -> int:
        return super().work + _EVALUATIONS * len(walk(*self.system.gaps))

    def is_solved_at(self, point: Point) -> bool:
        """Whether a solution certainly lies next to the guesses of `point`."""
        with precision(PRECISIONS[0]), suppress(Undefined):
            return bool(self.system.solution(self._inputs_at(point)))
        return False

    def _inputs_at(self, point: Point) -> list[fmpq]:
        values = dict(zip(self.inputs, point, strict=True))
        return [values[x] for x in self.system.inputs]

    def values(self, point: Point) -> dict[str, Any]:
        """The point by variable, with the roots marked."""
        values = super().values(point)
        with suppress(Undecided, Undefined):
            if all(gap == 0 for gap in self.system.gaps_at(self._inputs_at(point))):
                return values
        unknowns = set(self.system.unknowns)

        def marked(value: Any, text: Any) -> Any:
            return (
                list(map(marked, value, text))
                if isinstance(text, list)
                else ROOT * (value in unknowns) + text
            )

        return {v.name: marked(v.value, values[v.name]) for v in self.variables}


def touched(equations: Sequence[Expr], unknowns: Collection[Expr]) -> list[Expr]:
    return [equation for equation in equations if not set(unknowns).isdisjoint(free_variables(equation))]


def chart(formula: Formula, unknowns: Sequence[Expr]) -> Chart | None:
    """`formula` solved for `unknowns`, if these occur in just as many equations, which have slopes."""
    equations = touched(equations_of(formula), unknowns)
    if len(equations) != len(unknowns):
        return None
    try:
        system = System(equations, unknowns)
    except NotDifferentiable:
        return None
    roots, spans, solved = system.roots(), spans_of(formula), set(equations)
    assumed = set(conjuncts(*formula.assumptions))

    def rest(conditions: Sequence[Expr]) -> Expr:
        return all_of(substitute(condition, roots) for condition in conditions if condition not in solved)

    def freed(variable: Variable) -> Variable:
        if _pinning(variable) not in solved:
            return variable
        span = spans[as_expr(variable.value)]
        lower, upper = (
            Expr("number", data=end) for end in (span.lower, span.upper) if not isinstance(end, arb)
        )
        return replace(variable, domain=replace(variable.domain.coordinates[0], lower=lower, upper=upper))

    exists = all_of(abs(root) < inf for root in roots.values())
    return Chart(
        tuple(map(freed, formula.variables)),
        tuple(Hypothesis(h.label, rest(conjuncts(h.condition))) for h in formula.hypotheses),
        substitute(formula.conclusion, roots),
        None if formula.trivial is None else substitute(formula.trivial, roots),
        original=formula,
        system=system,
        settle=Mover(formula, system),
        ranges=exists & rest([part for part in conditions_of(formula) if part not in assumed]),
    )

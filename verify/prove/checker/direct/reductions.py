"""Replays a proof by cases, in each of which the exact normal form gives the sign of a difference."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from flint import fmpq_mpoly

from verify.analysis.algebra.atoms import Atoms, FinerGrain
from verify.analysis.algebra.known_signs import ANY, EmptyCase, Knowledge, Signs
from verify.analysis.algebra.ratios import Budget, NotProved, Ring
from verify.analysis.algebra.reduction import HOLDS_AT, Reduction, Split
from verify.kernel.graph import RELATIONS, Expr, walk
from verify.kernel.statement import Formula
from verify.prove.checker.goals import Invalid

_MAX_VARIABLES = 64
_MAX_FURTHER_ATOMS = 64


@dataclass(frozen=True, eq=False)
class BySign:
    """Leaves two cases: where `value` has one of `signs`, and where it has another."""

    value: Expr
    signs: Signs


@dataclass(frozen=True)
class Reduce:
    """Takes the normal form with this grain. That ends the case, or leaves it with one variable less."""

    grain: int


ReductionStep: TypeAlias = BySign | Reduce


@dataclass(frozen=True)
class Reductions:
    """A step for each case, depth first. They take no more than `work`."""

    steps: tuple[ReductionStep, ...]
    work: int


class Case(NamedTuple):
    """A part of the domain: where each expression that has a value has one of its signs."""

    facts: tuple[tuple[Expr, Signs], ...]
    # They follow from the facts, and each removes a variable.
    equations: tuple[fmpq_mpoly, ...] = ()


class _Solved(Exception):
    """The case has to start again, without the variable that this equation gives."""

    def __init__(self, equation: fmpq_mpoly) -> None:
        self.equation = equation


class Reducer:
    """The cases of one formula. `whole` is its domain."""

    def __init__(self, formula: Formula, work: int) -> None:
        nodes = walk(formula.conclusion)
        for node in nodes:
            if node.routine:
                raise NotProved(f"there is no rule for {node.name}")
        if len(formula.inputs) > _MAX_VARIABLES:
            raise NotProved("there are too many variables")
        self._formula, self._budget = formula, Budget(work)
        self._size = len(formula.inputs) + min(_MAX_FURTHER_ATOMS, 16 + len(nodes) // 2)
        self.whole = Case(tuple(_facts(formula.admissible, True)))

    def left_by(self, step: ReductionStep, case: Case) -> list[Case]:
        """What `step` leaves of `case`, the next one last. Raises `NotProved`, `Split` or `FinerGrain`."""
        if isinstance(step, BySign):
            parts = ANY - step.signs, ANY & step.signs
            return [case._replace(facts=(*case.facts, (step.value, part))) for part in parts]
        if step.grain < 1:
            raise NotProved("a grain is not positive")
        try:
            ring = Ring(self._size, self._budget)
            _show(_enter(case, step.grain, self._formula.inputs, ring), self._formula.conclusion)
        except EmptyCase:
            pass
        except _Solved as solved:
            return [case._replace(equations=(*case.equations, solved.equation))]
        return []


def check_reductions(formula: Formula, certificate: Reductions) -> None:
    """Raises `Invalid` or `NotProved`."""
    reducer = Reducer(formula, certificate.work)
    cases = [reducer.whole]
    for step in certificate.steps:
        if not cases:
            raise Invalid("a step has no case")
        try:
            cases += reducer.left_by(step, cases.pop())
        except (Split, FinerGrain):
            raise Invalid("a case has no single normal form with its grain") from None
    if cases:
        raise Invalid("a case has no step")


def _facts(condition: Expr, truth: bool) -> Iterator[tuple[Expr, Signs]]:
    """Signs that follow where `condition` has this truth. To leave some out is safe."""
    if condition.op in RELATIONS:
        signs = HOLDS_AT[condition.op]
        yield condition.args[0] - condition.args[1], signs if truth else ANY - signs
    elif condition.op == "not":
        yield from _facts(condition.args[0], not truth)
    elif condition.op == ("and" if truth else "or"):
        for part in condition.args:
            yield from _facts(part, truth)


def _enter(case: Case, grain: int, variables: Sequence[Expr], ring: Ring) -> Reduction:
    values = {variable: ring.new_atom() for variable in variables}
    oldest = ring.context.nvars() - len(variables)
    for equation in sorted(case.equations, key=ring.newest):
        values = {variable: ring.remainder(value, equation) for variable, value in values.items()}
    knowledge = Knowledge(ring)
    reduction = Reduction(Atoms(knowledge, grain), {v: ring.ratio(p) for v, p in values.items()})
    facts: Sequence[tuple[Expr, Signs]] = case.facts
    # A fact may be shown to have a value only by later ones, so it gets a second turn.
    for _ in range(2):
        skipped = []
        for value, signs in facts:
            try:
                knowledge.assume(reduction.value(value), signs)
            except (NotProved, Split):
                skipped.append((value, signs))
            for equation in knowledge.equations:
                if ring.newest(equation) >= oldest:
                    raise _Solved(equation)
        facts = skipped
    return reduction


def _show(reduction: Reduction, conclusion: Expr) -> None:
    if conclusion.op == "and":
        for part in conclusion.args:
            _show(reduction, part)
    elif conclusion.op == "or":
        if not reduction.truth(conclusion.args[0]):
            _show(reduction, conclusion.args[1])
    elif conclusion.op in RELATIONS:
        left, right = conclusion.args
        a = reduction.exponent(left)
        b = a and reduction.exponent(right)
        difference = a - b if a and b else reduction.value(left - right)
        if conclusion.op == "==" and not difference.is_zero:
            raise NotProved("the difference of the sides does not reduce to 0")
        if not reduction.knowledge.signs(difference) <= HOLDS_AT[conclusion.op]:
            raise NotProved("the difference of the sides has no evident sign")
    elif not reduction.truth(conclusion):
        raise NotProved("the conclusion was not shown in every case")

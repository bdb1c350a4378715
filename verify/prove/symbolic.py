"""Proves a relation by reducing the difference of its sides exactly, to 0 or to something of evident sign."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from flint import fmpq_mpoly

from verify.analysis.algebra.atoms import Atoms, FinerGrain
from verify.analysis.algebra.known_signs import ANY, EmptyCase, Knowledge, Signs
from verify.analysis.algebra.ratios import Budget, NotProved, Ring
from verify.analysis.algebra.reduction import HOLDS_AT, Reduction, Split
from verify.kernel.graph import RELATIONS, Expr, walk
from verify.kernel.statement import Formula

_MAX_VARIABLES = 64
_MAX_FURTHER_ATOMS = 64


@dataclass(frozen=True)
class _Case:
    """A part of the domain: where each expression has one of its signs."""

    facts: tuple[tuple[Expr, Signs], ...]
    # They follow from the facts, and each removes a variable.
    equations: tuple[fmpq_mpoly, ...] = ()
    grain: int = 1


class _Solved(Exception):
    """The case has to start again, without the variable that this equation gives."""

    def __init__(self, equation: fmpq_mpoly) -> None:
        self.equation = equation


def prove(formula: Formula, work: int) -> None:
    """Return if `formula` is proved within `work`, and raise `NotProved` otherwise."""
    try:
        _prove(formula, Budget(work))
    except RecursionError:
        raise NotProved("the expression is nested too deeply to reduce") from None


def _prove(formula: Formula, budget: Budget) -> None:
    nodes = walk(formula.conclusion)
    for node in nodes:
        if node.routine:
            raise NotProved(f"there is no rule for {node.name}")
    variables = formula.inputs
    if len(variables) > _MAX_VARIABLES:
        raise NotProved("there are too many variables")
    size = len(variables) + min(_MAX_FURTHER_ATOMS, 16 + len(nodes) // 2)
    cases = [_Case(tuple(_facts(formula.admissible, True)))]
    while cases:
        case = cases.pop()
        try:
            _show(_enter(case, variables, Ring(size, budget)), formula.conclusion)
        except EmptyCase:
            continue
        except FinerGrain as finer:
            cases.append(replace(case, grain=finer.grain))
        except _Solved as solved:
            cases.append(replace(case, equations=(*case.equations, solved.equation)))
        except Split as split:
            if any(value is split.value and signs in split.parts for value, signs in case.facts):
                raise NotProved("a branch could not be resolved") from None
            cases += [replace(case, facts=(*case.facts, (split.value, part))) for part in split.parts[::-1]]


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


def _enter(case: _Case, variables: Sequence[Expr], ring: Ring) -> Reduction:
    values = {variable: ring.new_atom() for variable in variables}
    oldest = ring.context.nvars() - len(variables)
    for equation in sorted(case.equations, key=ring.newest):
        values = {variable: ring.remainder(value, equation) for variable, value in values.items()}
    knowledge = Knowledge(ring)
    reduction = Reduction(Atoms(knowledge, case.grain), {v: ring.ratio(p) for v, p in values.items()})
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

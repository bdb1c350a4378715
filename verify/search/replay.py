"""Judges a stored witness again. Nothing that was stored about its outcome is used."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from flint import fmpq

from verify.errors import InputError
from verify.kernel.evidence import Counterexample
from verify.kernel.graph import Expr, Value, as_expr
from verify.kernel.judge import (
    BROKEN,
    DISCARDED,
    HIGHEST_PRECISION,
    MOST_BITS,
    TIE,
    UNDECIDED,
    UNDEFINED,
    Judge,
    Outcome,
    Violation,
)
from verify.kernel.numbers.reals import PRECISIONS
from verify.kernel.numbers.truth import Undecided, Undefined
from verify.kernel.statement import Formula, Point, Statement, trace
from verify.kernel.vectors import Vector
from verify.search.encoding import decode, describe, encode, read_number
from verify.search.equations.charts import ROOT, Chart, chart
from verify.search.points.undecided_cases import looked_closer
from verify.search.structures import Structure, every_structure, is_strategy
from verify.search.trial import explain_exception

_MOST_LISTED = 200


@dataclass(frozen=True)
class Replay:
    outcome: Outcome
    # Why it is undefined, undecided or discarded.
    reason: str = ""
    violation: Violation | None = None


def structure_of(claim: Statement, example: Counterexample) -> Structure:
    """The parameters of a witness. Only the drawn ones are decoded; the claim itself gives the others."""
    if example.kind not in claim.kinds:
        raise InputError(f"the claim has no kind {example.kind!r}; it has {', '.join(claim.kinds)}")
    structure = dict(claim.kinds[example.kind])
    for name in [name for name, value in structure.items() if is_strategy(value)]:
        if name not in example.structure:
            raise InputError(f"the witness has no value for the parameter {name}")
        try:
            structure[name] = decode(example.structure[name], home=claim.body.__module__)
        except InputError as error:
            raise InputError(f"the parameter {name} cannot be rebuilt: {error}") from None
    return structure


def case_of(formula: Formula, values: Mapping[str, Any]) -> tuple[Formula, Point]:
    """The inverse of `Formula.values`. With roots among the values, the formula is solved for those."""
    roots: list[Expr] = []

    def entries(name: str, value: Value, stored: Any) -> Iterator[fmpq]:
        if not isinstance(value, Vector):
            roots.extend([as_expr(value)] * str(stored).startswith(ROOT))
            yield read_number(name, str(stored).removeprefix(ROOT))
        elif not isinstance(stored, list) or len(stored) != len(value):
            raise InputError(f"{name} must be a list of {len(value)} entries")
        else:
            for index, entry in enumerate(value):
                yield from entries(f"{name}[{index}]", entry, stored[index])

    names = [variable.name for variable in formula.variables]
    if set(names) != values.keys():
        given, wanted = (", ".join(map(str, words)) or "none" for words in (values, names))
        raise InputError(f"the variables of the witness are {given}, but those of the claim are {wanted}")
    point = [entry for v in formula.variables for entry in entries(v.name, v.value, values[v.name])]
    if not roots:
        return formula, point
    if (solved := chart(formula, roots)) is None:
        listed = " and ".join(root.name for root in roots)
        raise InputError(
            f"the witness gives {listed} as a root, but the claim needs one equation for each root"
        )
    return solved, point if solved.is_solved_at(point) else solved.settle(point)


def _never_drawn(claim: Statement, kind: str, structure: Structure) -> str:
    """A parameter outside its strategy. Only a strategy that lists its values can show that."""
    for name, strategy in claim.kinds[kind].items():
        if is_strategy(strategy) and isinstance(structure[name], int | str):
            listed = every_structure({name: strategy}, _MOST_LISTED)
            if listed is not None and encode(structure[name]) not in [
                encode(other[name]) for other in listed
            ]:
                return f"{name} is never {describe(structure[name])}"
    return ""


def _judged(claim: Statement, example: Counterexample) -> tuple[Replay, tuple[Judge, Point] | None]:
    structure = structure_of(claim, example)
    try:
        formula = trace(claim, structure)
    except Undecided as error:
        return Replay(UNDECIDED, str(error)), None
    except (Exception, SystemExit) as error:
        from hypothesis.errors import UnsatisfiedAssumption

        if isinstance(error, UnsatisfiedAssumption):
            return Replay(DISCARDED), None
        return Replay(
            UNDEFINED, str(error) if isinstance(error, Undefined) else explain_exception(error)
        ), None
    formula, point = case_of(formula, example.point)
    if isinstance(formula, Chart) and not formula.is_solved_at(point):
        return Replay(UNDECIDED, "no solution of its equations was found near the witness"), None
    judge = Judge(formula)
    higher = (bits for bits in (*PRECISIONS, HIGHEST_PRECISION) if bits <= MOST_BITS[formula.cost])
    judge.ladder = tuple(sorted({*judge.ladder, *higher}))
    outcome = judge(point)
    if outcome is UNDECIDED:
        outcome, judge = looked_closer(judge, point, more_work=False)
    elif outcome is TIE and any(judge(point, (bits,)) is BROKEN for bits in judge.ladder):
        outcome = BROKEN
    return Replay(outcome, str(judge.obstacle) if outcome in (UNDECIDED, UNDEFINED) else ""), (judge, point)


def rejudge(claim: Statement, example: Counterexample) -> Outcome:
    """The outcome of `claim` at a witness, whose drawn parameters are taken as they are.

    Raises `InputError` if the witness cannot be rebuilt, or does not fit the claim.
    """
    return _judged(claim, example)[0].outcome


def broken_case(claim: Statement, example: Counterexample) -> tuple[Judge, Point] | None:
    """The judge and the point of a witness at which `replay` finds the claim broken."""
    if _never_drawn(claim, example.kind, structure_of(claim, example)):
        return None
    result, case = _judged(claim, example)
    return case if result.outcome is BROKEN else None


def replay(claim: Statement, example: Counterexample) -> Replay:
    """Like `rejudge`, with both sides or the reason, and with a look at what the strategies can draw."""
    if reason := _never_drawn(claim, example.kind, structure_of(claim, example)):
        return Replay(DISCARDED, reason)
    result, case = _judged(claim, example)
    return (
        Replay(BROKEN, violation=case[0].violation(case[1])) if case and result.outcome is BROKEN else result
    )

"""Finds cases in each of which the difference of the sides reduces to 0, or to something of evident sign."""

from __future__ import annotations

from verify.analysis.algebra.atoms import FinerGrain
from verify.analysis.algebra.known_signs import ANY
from verify.analysis.algebra.ratios import NotProved
from verify.analysis.algebra.reduction import Split
from verify.kernel.statement import Formula
from verify.prove.checker.direct.reductions import BySign, Case, Reduce, Reducer, Reductions, ReductionStep


def search(formula: Formula, work: int) -> Reductions:
    try:
        return Reductions(_steps(Reducer(formula, work)), work)
    except RecursionError:
        raise NotProved("the expression is nested too deeply to reduce") from None


def _steps(reducer: Reducer) -> tuple[ReductionStep, ...]:
    steps: list[ReductionStep] = []
    cases = [(reducer.whole, 1)]
    while cases:
        case, grain = cases.pop()
        step: ReductionStep = Reduce(grain)
        try:
            left = reducer.left_by(step, case)
        except FinerGrain as finer:
            cases.append((case, finer.grain))
            continue
        except Split as split:
            left = reducer.left_by(step := _by_sign(split, case), case)
        steps.append(step)
        cases += [(part, grain) for part in left]
    return tuple(steps)


def _by_sign(split: Split, case: Case) -> BySign:
    first = split.parts[0]
    if any(value is split.value and signs in (first, ANY - first) for value, signs in case.facts):
        raise NotProved("a branch could not be resolved")
    return BySign(split.value, first)

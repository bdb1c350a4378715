"""Shows that no point satisfies the hypotheses of a formula. Draws that all miss them do not show that."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

from flint import fmpq

from verify.analysis.algebra.ratios import NotProved
from verify.analysis.ranges import open_range, padded, range_arithmetic
from verify.analysis.signs import is_evident
from verify.kernel.compiler import compile_graph
from verify.kernel.evaluate import decide
from verify.kernel.graph import RELATIONS, Expr, as_condition, conjuncts, negated
from verify.kernel.numbers.truth import FALSE, Undecided, Undefined
from verify.kernel.statement import Formula
from verify.prove.checker.direct.replay import Direct, replay_direct
from verify.prove.searches.direct import interval, symbolic
from verify.search.equations.charts import spans_of

_MOST_DENIED = 4


def is_empty(formula: Formula, work: int) -> bool:
    """By signs and ranges, or by a certificate that the hypotheses give False, or deny one of them."""
    facts = conjuncts(formula.admissible)
    if any(_is_false(fact, facts, formula) for fact in facts):
        return True
    absurd = replace(formula, conclusion=as_condition(False))
    tries: list[tuple[Formula, Callable[[Formula, int], Direct]]]
    tries = [(absurd, interval.search), (absurd, symbolic.search)]
    denied = [part for part in formula.hypotheses if part.condition.op in RELATIONS][:_MOST_DENIED]
    for hypothesis in denied:
        others = tuple(other for other in formula.hypotheses if other is not hypothesis)
        denial = replace(formula, hypotheses=others, conclusion=negated(hypothesis.condition))
        tries += [(denial, symbolic.search), (denial, interval.search)]
    for stated, search in tries:
        with suppress(NotProved):
            replay_direct(stated, search(stated, work))
            return True
    return False


def _is_false(fact: Expr, facts: Sequence[Expr], formula: Formula) -> bool:
    if fact.is_constant:
        try:
            return decide(fact) is FALSE
        except Undefined:
            return True
    box = [
        open_range(*(padded(end) if isinstance(end, fmpq) else end for end in (span.lower, span.upper)))
        for span in spans_of(formula).values()
    ]
    with suppress(Undecided, Undefined):
        if compile_graph(fact, formula.inputs, range_arithmetic)(*box) is FALSE:
            return True
    return fact.op in RELATIONS and is_evident(negated(fact), facts)

"""A formula as it was traced at one simple structure, typeset for the report."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress

from verify.kernel.graph import Expr
from verify.kernel.numbers.truth import Truth
from verify.kernel.statement import Formula
from verify.run.results import Typeset
from verify.search.formula_trial import FormulaTrial
from verify.search.trial import described
from verify.syntax.mathml import TooLong, mathml, membership

_MOST_PARTS = 40


def _parts(condition: Expr) -> Iterator[Expr]:
    if condition.op == "and":
        for part in condition.args:
            yield from _parts(part)
    elif condition.op != "truth" or condition.data is not Truth.TRUE:
        yield condition


def _lines(*conditions: Expr) -> list[str]:
    parts = list(dict.fromkeys(part for condition in conditions for part in _parts(condition)))
    if len(parts) > _MOST_PARTS:
        raise TooLong
    return list(map(mathml, parts))


def _plainness(formula: Formula) -> tuple[bool, int]:
    """Small, but with vectors of more than one entry if it can be: a sum of one term shows nothing."""
    return len(formula.inputs) <= len(formula.variables), len(formula.nodes)


def typeset(trials: Sequence[FormulaTrial]) -> Typeset | None:
    """None if the formula is too long at every structure."""
    # A kind in which the claim is false shows it best.
    for trial in sorted(trials, key=lambda trial: trial.counterexample is None):
        for structure, formula in sorted(trial.formulas, key=lambda traced: _plainness(traced[1])):
            # Neither a long formula nor a user's own `__repr__` may cost a claim its verdict.
            with suppress(Exception):
                return Typeset(
                    described(structure),
                    [membership(variable.name, variable.domain) for variable in formula.variables],
                    _lines(*formula.assumptions),
                    _lines(formula.conclusion) or [mathml(formula.conclusion)],
                )
    return None

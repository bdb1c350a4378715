"""A formula as it was traced at one simple structure, typeset for the report."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from verify.kernel.graph import Expr, conjuncts
from verify.kernel.statement import Formula
from verify.search.formula_trial import FormulaTrial
from verify.search.trial import described
from verify.syntax.mathml import TooLongToShow, mathml, membership

_MOST_PARTS = 40


@dataclass
class Typeset:
    """A formula at one structure. Each line is MathML."""

    setting: dict[str, str]
    domains: list[str]
    hypotheses: list[str]
    conclusions: list[str]


def _lines(*conditions: Expr) -> list[str]:
    parts = conjuncts(*conditions)
    if len(parts) > _MOST_PARTS:
        raise TooLongToShow
    return list(map(mathml, parts))


def _simplicity(formula: Formula) -> tuple[bool, int]:
    """A sort key: fewest nodes first, but vectors of one entry last, as a sum of one term shows nothing."""
    return len(formula.inputs) <= len(formula.variables), len(formula.nodes)


def typeset(trials: Sequence[FormulaTrial]) -> Typeset | None:
    """The simplest traced formula that fits on a page, or None if none does."""
    # A kind in which the claim is false shows it best.
    for trial in sorted(trials, key=lambda trial: trial.witness is None):
        for structure, formula in sorted(trial.formulas, key=lambda traced: _simplicity(traced[1])):
            # Neither a long formula nor a user's own `__repr__` may cost a claim its verdict.
            with suppress(Exception):
                return Typeset(
                    described(structure),
                    [membership(variable.name, variable.domain) for variable in formula.variables],
                    _lines(*formula.assumptions),
                    _lines(formula.conclusion) or [mathml(formula.conclusion)],
                )
    return None

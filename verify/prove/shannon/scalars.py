"""What the conditions of a claim show of the parts of it that are no entropies."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction

from flint import fmpq

from verify.analysis.signs import is_evident
from verify.kernel.evaluate import decide, enclose
from verify.kernel.graph import RELATIONS, Expr, inf, walk
from verify.kernel.numbers.reals import as_fraction
from verify.kernel.numbers.truth import TRUE, Undecided, Undefined
from verify.kernel.operators.record import OPERATORS

_ALWAYS_DEFINED = RELATIONS | {"variable", "truth", "call", "if", "and", "or", "not"}


def rational_value(node: Expr) -> Fraction | None:
    with suppress(Undefined, Undecided):
        if node.is_constant and type(value := enclose(node)) is fmpq:
            return as_fraction(value)
    return None


def _holds(relation: Expr, conditions: Sequence[Expr]) -> bool:
    with suppress(Undefined, Undecided):
        return decide(relation) is TRUE if relation.is_constant else is_evident(relation, conditions)
    return False


def is_finite(value: Expr, conditions: Sequence[Expr]) -> bool:
    """Whether it is shown to be a real number wherever `conditions` hold."""

    def keeps_finite(node: Expr) -> bool:
        if node.routine:
            return False
        if node.op in _ALWAYS_DEFINED or (node.op in OPERATORS and not OPERATORS[node.op].domain):
            return True
        if node.is_constant:
            return _holds(abs(node) < inf, ())
        if node.op == "**" and (node.args[1].integer or 0) > 0:
            return True
        # Signs show a relation only if each part of it is finite.
        return _holds(node.args[1] != 0 if node.op == "/" else abs(node) >= 0, conditions)

    return all(map(keeps_finite, walk(value)))


def bounds(value: Expr, conditions: Sequence[Expr]) -> tuple[Fraction | None, Fraction | None]:
    """A lower and an upper one, from its sign and from the conditions that compare it with a rational."""
    lowers = [Fraction(0)] * _holds(value >= 0, conditions)
    uppers = [Fraction(0)] * _holds(value <= 0, conditions)
    for left, right in (condition.args for condition in conditions if condition.op in ("<", "<=")):
        for own, other, found in ((right, left, lowers), (left, right, uppers)):
            if own is value and (end := rational_value(other)) is not None:
                found.append(end)
    return max(lowers, default=None), min(uppers, default=None)

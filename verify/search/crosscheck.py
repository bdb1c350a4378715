"""Evaluates moderate cases again with mpmath, whose models are built from the definitions."""

from __future__ import annotations

from collections.abc import Iterator

import mpmath
from flint import arb

from verify.analysis.approximation import Converter, NoReference, has_reference
from verify.kernel.compiler import compile_graph
from verify.kernel.evaluate import real_arithmetic
from verify.kernel.graph import Expr, relations, walk
from verify.kernel.numbers import meter
from verify.kernel.numbers.reals import Infinity, precision
from verify.kernel.numbers.truth import Undecided, Undefined
from verify.kernel.operators.record import operator_of
from verify.kernel.statement import Formula, Point
from verify.reference.accuracy import OutOfReach

_MOST_DIGITS = 24
_LEAST_DIGITS = 12
# Below this, what quadrature leaves of a value that cancels to nothing is noise.
_NOISE = 1e-18


class Disagreement(Exception):
    """The model and the reference give different values, so one of them is wrong."""


def _targets(formula: Formula) -> tuple[list[Expr], int]:
    """What to compare, and with how many digits: one call of each model function, or else the sides."""
    calls = {node.name: node for node in walk(formula.conclusion, stop=has_reference) if has_reference(node)}
    if calls:
        return list(calls.values()), _MOST_DIGITS + 6
    # At a jump, rounding the input to binary would change the value.
    if any(
        node.op == "if" or (operator_of(node).exact == "always" and operator_of(node).jumps(*node.args))
        for node in formula.nodes
    ):
        return [], 0
    return [side for atom in relations(formula.conclusion)[:2] for side in atom.args if side.args], 400


def agreeing_digits(formula: Formula, point: Point) -> Iterator[int]:
    """For each value that both can compute at `point`, the digits on which they agree."""
    targets, working_digits = _targets(formula)
    for target in targets:
        meter.cases += 1
        try:
            with precision(128):
                value = compile_graph(target, formula.inputs, real_arithmetic)(*point)
                if type(value) is Infinity or arb(value).rel_accuracy_bits() < 64 or value == 0:
                    continue
                ours = arb(value).mid().str(40, radius=False)
            with mpmath.workdps(working_digits):
                theirs = Converter(dict(zip(formula.inputs, point, strict=True)))(target)
                error = abs(theirs - mpmath.mpf(ours))
                relative = error / abs(mpmath.mpf(ours))
        except (Undefined, Undecided, NoReference, OutOfReach):
            continue
        if relative <= 10**-_LEAST_DIGITS:
            yield min(_MOST_DIGITS, int(-mpmath.log10(relative))) if relative else _MOST_DIGITS
        elif not error < _NOISE:
            ours, theirs = mpmath.nstr(mpmath.mpf(ours), 15), mpmath.nstr(theirs, 15)
            raise Disagreement(f"{target!r:.200} is {ours}, but the mpmath reference gives {theirs}")

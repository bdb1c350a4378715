"""A tie is no evidence about a term that rounding absorbs, as in erf(x) == 1 for x > 200."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from flint import arb, fmpq

from verify.analysis.approximation import has_reference
from verify.kernel.binders import Binder
from verify.kernel.compiler import Program
from verify.kernel.evaluate import real_arithmetic
from verify.kernel.graph import Cost, Expr, relations, walk
from verify.kernel.judge import MOST_BITS
from verify.kernel.numbers import meter
from verify.kernel.numbers.reals import precision
from verify.kernel.numbers.truth import Undecided, Undefined
from verify.kernel.operators.record import OPERATORS, operator_of
from verify.kernel.statement import Formula, Point

_NUDGE = fmpq(257, 256)
_MOST_LOOKED_AT = {Cost.CLOSED: 200, Cost.SOLVED: 6, Cost.INTEGRATED: 3}
_MOST_LOOKED_CLOSER = 3
# A wider ball would hide a nudge, so it shows nothing either way.
_LEAST_BITS = 16


def _is_nonzero(value: Any) -> bool:
    return isinstance(value, arb | fmpq) and bool(value > 0 or value < 0)


def _absorbs(node: Expr, arguments: Sequence[Any], result: Any) -> bool:
    """Whether `result` would look the same without a part that is certainly there."""
    if not _is_nonzero(result):
        return False
    if isinstance(binder := node.data, Binder) and binder.name in ("series", "integral"):
        # Where the terms have died out, a finite end cannot be told from an infinite one.
        term = binder.function.compiled(real_arithmetic)
        last = (term(end, *arguments[2:]) for end in arguments[:2] if _is_nonzero(end))
        return any(_is_nonzero(value) and arb(result + value).overlaps(arb(result)) for value in last)
    if type(result) is not arb or node.op not in OPERATORS:
        return False
    if node.op not in ("+", "-") and operator_of(node).exact == "always":
        return False
    nudged = (
        [*arguments[:i], x * _NUDGE, *arguments[i + 1 :]] for i, x in enumerate(arguments) if _is_nonzero(x)
    )
    return any(result.overlaps(arb(real_arithmetic(node)(*other))) for other in nudged)


class _Watch:
    """Evaluates `sides`. A node is watched until a point shows it to absorb nothing."""

    def __init__(self, sides: Sequence[Expr], inputs: Sequence[Expr]) -> None:
        # What happens inside a model is checked by the reference.
        self.nodes = {node for node in walk(*sides, stop=has_reference) if node.args}
        self._program = Program(sides, inputs, self._arithmetic)
        self._absorbing: list[Expr] = []

    def _arithmetic(self, node: Expr) -> Callable[..., Any]:
        operation = real_arithmetic(node)

        def watching(*arguments: Any) -> Any:
            result = operation(*arguments)
            if any(type(x) is arb and x.rel_one_accuracy_bits() < _LEAST_BITS for x in (result, *arguments)):
                return result
            with suppress(Undefined, Undecided):
                if node in self.nodes and _absorbs(node, arguments, result):
                    self._absorbing.append(node)
                    return result
            self.nodes.discard(node)
            return result

        return watching if node in self.nodes else operation

    def __call__(self, point: Point, bits: int) -> list[Expr]:
        """The watched nodes that absorb a part at `point`."""
        meter.cases += 1
        self._absorbing, memory = [], self._program.start(point)
        for side in self._program.steps:
            with precision(bits), suppress(Undefined, Undecided):
                side(memory)
        return self._absorbing


def absorbed(formula: Formula, ties: Sequence[Point]) -> tuple[str, Point] | None:
    """In words, an operation that absorbs a part in each of `ties` that has it; and the first such tie."""
    sides = [side for part in relations(formula.conclusion) if part.op == "==" for side in part.args]
    watch = _Watch(sides, formula.inputs)
    has_branches = any(node.op == "if" for node in watch.nodes)
    absorbing: dict[Expr, list[Point]] = {}
    for point in ties[: _MOST_LOOKED_AT[formula.cost]]:
        for node in watch(point, 64):
            absorbing.setdefault(node, []).append(point)
        if watch.nodes.isdisjoint(absorbing) and not has_branches:
            return None
    for node, points in absorbing.items():
        closer = (node in watch(point, MOST_BITS[formula.cost]) for point in points[:_MOST_LOOKED_CLOSER])
        if node in watch.nodes and all(closer):
            return f"rounding absorbs a part of {node!r:.100} where the sides tie", points[0]
    return None

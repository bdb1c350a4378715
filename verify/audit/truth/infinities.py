"""Infinite inputs: which ones the conditions ask for, and what the formula is there."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import pairwise
from typing import Any

from flint import arb, fmpq

from verify.analysis.expansions.germs import Germ
from verify.analysis.expansions.tails import ORDERS, far_tail, limit_of
from verify.analysis.varying import lowered_graphs, varying_arithmetic
from verify.kernel.compiler import Program
from verify.kernel.evaluate import enclose, real_arithmetic
from verify.kernel.graph import Expr, walk
from verify.kernel.numbers.reals import ONE, Infinity, Real, equal, finite, sign
from verify.kernel.numbers.truth import FALSE, Undecided, Undefined

_MOST_SINGLED_OUT = 8
_FAR, _SWING = fmpq(10**30, 7), 2**-10


def infinite_ends(conditions: Iterable[Expr], inputs: Sequence[Expr]) -> list[tuple[int, float]]:
    """The inputs that a condition such as -inf <= z or abs(z) <= inf lets be infinite, and which way."""
    places, ends = {entry: index for index, entry in enumerate(inputs)}, dict[tuple[int, float], None]()
    for relation in (node for node in walk(*conditions) if node.op in ("<=", "==")):
        for side, end in (relation.args, relation.args[::-1]):
            entry = side.args[0] if side.op == "abs" else side
            if entry in places and end.is_constant:
                with suppress(Undefined, Undecided):
                    if type(value := enclose(end)) is Infinity:
                        signs = (1, -1) if side.op == "abs" else (1,)
                        ends.update(dict.fromkeys((places[entry], way * float(value)) for way in signs))
    return list(ends)


def _extended_arithmetic(node: Expr) -> Callable[..., Any]:
    operation = real_arithmetic(node)

    def power(base: Real, exponent: Real) -> Real:
        if not sign(exponent) and (type(base) is Infinity or not sign(base)):
            raise Undefined("inf^0 or 0^0 as a limit")
        return operation(base, exponent)

    return power if node.op == "**" and not node.args[1].is_constant else operation


def _paths(count: int) -> Iterator[tuple[list[int], bool]]:
    """The power of t that each infinite entry goes with, and whether they keep different distances."""
    yield [1] * count, False
    if count > 1:
        yield [1] * count, True
        yield from (([1 + (index + shift) % 2 for index in range(count)], False) for shift in (0, 1))
    # The entry that falls most slowly takes all of a softmax.
    for slow in range(count) if 2 < count <= _MOST_SINGLED_OUT else ():
        yield [1 + (index != slow) for index in range(count)], False


def _values(program: Program, point: Sequence[Any]) -> list[Any]:
    memory = program.start(point)
    return [step(memory) for step in program.steps]


class Limits:
    """The value in the extended reals or, where that has a form such as inf/inf, the limit."""

    def __init__(self, outputs: Sequence[Expr], inputs: Sequence[Expr]) -> None:
        self._outputs, self._inputs = outputs, inputs
        self._extended = Program(outputs, inputs, _extended_arithmetic)

    @cached_property
    def _expanded(self) -> Program:
        return Program(lowered_graphs(self._outputs, self._inputs), self._inputs, varying_arithmetic)

    def __call__(self, point: Sequence[Real]) -> list[Real]:
        """Raises `Undefined` if the limit depends on how fast each entry goes to infinity."""
        with suppress(Undefined, Undecided):
            return _values(self._extended, point)
        count = sum(type(entry) is Infinity for entry in point)
        found = (self._along(point, *path) for path in _paths(count))
        first = next(found)
        if any(equal(a, b) is FALSE for other in found for a, b in zip(first, other, strict=True)):
            raise Undefined("the formula has no limit")
        return first

    def _along(self, point: Sequence[Real], paces: Sequence[int], is_spread: bool) -> list[Real]:
        for order in ORDERS:
            tail, path, count = far_tail(order), list[Any](point), 0
            for index, entry in enumerate(point):
                if type(entry) is Infinity:
                    lead = Germ(tail.term(ONE * entry.direction, (paces[count], 0, 0)))
                    path[index] = lead + fmpq(1, count + 1) if is_spread else lead
                    count += 1
            with suppress(Undecided):
                limits = list(map(limit_of, _values(self._expanded, path)))
                # A wide ball may come from leading terms that cancel.
                if not any(
                    type(limit) is arb and limit.rad() > abs(limit.mid()) + 2**-30 for limit in limits
                ):
                    return limits
        if self._swings(point):
            raise Undefined("the formula has no limit")
        raise Undecided("the limit could not be found")

    def _swings(self, point: Sequence[Real]) -> bool:
        """Whether, far out, some entry rises and falls by steps that do not fade, as sin(x) does."""
        far = ([x.direction * _FAR * k if type(x) is Infinity else x for x in point] for k in range(1, 13))
        for values in zip(*(_values(self._extended, place) for place in far), strict=True):
            steps = [arb(finite(b)) - arb(finite(a)) for a, b in pairwise(values)]
            if any(step > _SWING for step in steps) and any(step < -_SWING for step in steps):
                return True
        return False

"""Evaluates a function at a point, on a disc and on a tail."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property, partial
from typing import Any

from flint import arb, ctx

from verify.analysis.expansions.germs import Germ
from verify.analysis.integration.columns import column_arithmetic
from verify.analysis.integration.discs import Disc
from verify.analysis.integration.end_values import Pin
from verify.analysis.ranges import continuous_arithmetic, open_range
from verify.analysis.varying import lowered, varying_arithmetic
from verify.kernel.binders import Lambda
from verify.kernel.compiler import compile_graph
from verify.kernel.evaluate import real_arithmetic
from verify.kernel.graph import Expr, walk
from verify.kernel.numbers.reals import ZERO, Finite, Real, exact, exact_if_possible, finite, precision
from verify.kernel.numbers.truth import TooLong, Undecided, Undefined

_GUARD_BITS = 32
_MOST_GOOD_BITS = 448
# In evaluations at a point, which take some 20 µs each.
_WORK_LIMIT = 60_000
_DISC_COST = 6
# For nested integrals and sums, with all that is inside them.
_SHARED_LIMIT = 1_000_000
_shared_work: int | None = None


class OutOfWork(Exception):
    """The budget is spent. Not an `Undecided`, which the analysis answers by trying harder."""


def good_bits() -> int:
    """The relative accuracy to aim for at the present precision."""
    return min(max(ctx.prec - ctx.prec // 8 - 20, 16), _MOST_GOOD_BITS)


@contextmanager
def analysing(subject: str) -> Iterator[int]:
    """Adds guard bits, and gives the relative accuracy to aim for. Running out of work becomes `TooLong`."""
    bits = good_bits()
    try:
        with precision(min(ctx.prec, _MOST_GOOD_BITS + 192) + _GUARD_BITS):
            yield bits
    except OutOfWork:
        raise TooLong(f"{subject} needs more work than the limit allows") from None


@contextmanager
def shared_budget() -> Iterator[None]:
    """Within it, all integrands also draw on one budget, a long one for each of its parts."""
    global _shared_work
    before, _shared_work = _shared_work, 0
    try:
        yield
    except OutOfWork:
        raise TooLong("nested integrals or sums need more work than the limit allows") from None
    finally:
        _shared_work = before if before is None else before + (_shared_work or 0)


def spend_shared(work: int) -> None:
    """Count work towards the shared budget, if there is one."""
    global _shared_work
    if _shared_work is not None:
        _shared_work += work
        if _shared_work > _SHARED_LIMIT:
            raise OutOfWork


class Integrand:
    """A function of one variable at given parameters, with a budget for the work done on it."""

    def __init__(self, function: Lambda, parameters: Sequence[Real]) -> None:
        self._parameters = [exact_if_possible(parameter) for parameter in parameters]
        self._function, self.lowered = function, lowered(function)
        self._real = function.compiled(real_arithmetic)
        self._varying = self.lowered.compiled(varying_arithmetic)
        self._work = 0

    def spend(self, work: int) -> None:
        """Count work, in evaluations at a point. Raises `OutOfWork` beyond the limit."""
        self._work += work
        if self._work > _WORK_LIMIT:
            raise OutOfWork
        if _shared_work is not None:
            spend_shared(work * (1 + len(self.nodes) // 32))

    def value(self, x: Real) -> Real:
        """At any point, where it may be infinite."""
        return self._real(x, *self._parameters)

    def __call__(self, x: Finite) -> Finite:
        """At a point of a disc on which it was shown to be analytic."""
        return self._real(x, *self._parameters)

    def at_all(self, points: list[arb]) -> list[arb]:
        """At points of a disc on which it was shown to be analytic."""
        self.spend(len(points))
        values = self._function.compiled(column_arithmetic)(points, *self._parameters)
        return values if type(values) is list else [arb(finite(values))] * len(points)

    def part(self, node: Expr) -> Callable[[Finite], Finite]:
        """A node of the lowered graph, as a function of the variable. An infinite value is `Undecided`."""
        evaluate = Lambda(node, 1, len(self._parameters)).compiled(real_arithmetic)
        return lambda x: finite(evaluate(x, *self._parameters))

    def of(self, node: Expr) -> Integrand:
        """A node of the lowered graph, as an integrand of its own."""
        return Integrand(Lambda(node, 1, len(self._parameters)), self._parameters)

    def is_plainly_continuous(self, lower: Real, upper: Real) -> bool:
        """Whether ranges alone show it to be defined and continuous on the open interval."""
        evaluate = self._function.compiled(continuous_arithmetic)
        try:
            finite(evaluate(open_range(lower, upper), *self._parameters))
        except (Undecided, Undefined):
            return False
        return True

    def on_disc(self, centre: Finite, radius: Finite) -> Disc:
        """A bound on a complex disc. Raises `Obstacle` unless the function is analytic there."""
        self.spend(_DISC_COST)
        value = self._varying(Disc.around(centre, radius), *self._parameters)
        return value if isinstance(value, Disc) else Disc(arb(finite(value)))

    @cached_property
    def nodes(self) -> list[Expr]:
        """The nodes of the lowered graph. The position of a pin is an index into them."""
        return walk(self.lowered.body)

    def continuous_pins(self, pins: Sequence[Pin], place: arb) -> tuple[Pin, ...]:
        """The pins whose node has a value all over the ball, and so no pole and no jump in it."""
        kept = []
        for pin in pins:
            with suppress(Undecided, Undefined):
                self.part(self.nodes[pin.position])(place)
                kept.append(pin)
        return tuple(kept)

    def on_tail(self, x: Germ, pins: Sequence[Pin] = ()) -> Germ:
        """The expansion of the function of `x`. `pins` give the values that nodes are known to tend to."""
        self.spend(x.tail.order**2)
        evaluate = self._varying
        if pins:
            pinned = {self.nodes[pin.position]: pin for pin in pins}
            evaluate = compile_graph(self.lowered.body, self.lowered.inputs, partial(_pinning, pinned))
        value = evaluate(x, *self._parameters)
        return value if isinstance(value, Germ) else x.constant(value)


def _pinning(pinned: dict[Expr, Pin], node: Expr) -> Callable[..., Any]:
    operation, pin = varying_arithmetic(node), pinned.get(node)
    if pin is None:
        return operation

    def pinned_operation(*arguments: Any) -> Any:
        if pin.turned and isinstance(angle := arguments[0], Germ):
            return angle.with_limit(ZERO).cosine((node.op == "sin") - int(pin.value)).simplest()
        value = operation(*arguments)
        return value.with_limit(exact(pin.value)).simplest() if isinstance(value, Germ) else value

    return pinned_operation

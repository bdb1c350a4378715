"""Finite and infinite sums. An infinite one is never just truncated: its tail is enclosed too."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import product
from typing import Any

from flint import arb, fmpq

from verify.analysis.derivatives import slope_in
from verify.analysis.expansions.germs import Germ
from verify.analysis.expansions.monomials import LINEAR, Tail
from verify.analysis.expansions.tails import ORDERS, divergence, falls_soon, far_tail, order_for, tail_sum
from verify.analysis.expansions.wave_sums import Wave, wave_pieces, wave_sum
from verify.analysis.finite_sums import finite_sum
from verify.analysis.integration.integrand import Integrand, analysing
from verify.analysis.integration.oscillating_tails import waves_of
from verify.analysis.memory import remembered
from verify.analysis.nesting.detection import perhaps_nested
from verify.analysis.ranges import neighbourhood
from verify.kernel.binders import Binder, Lambda, bind
from verify.kernel.graph import Cost, Expr, NotDifferentiable, Scalar, as_expr, inf, walk
from verify.kernel.numbers import reals
from verify.kernel.numbers.reals import INF, NEG_INF, ZERO, Infinity, Real, absolute
from verify.kernel.numbers.truth import MayNotExist, TooLong, Undecided, Undefined
from verify.kernel.operators.logic import where

# Before the tail of an infinite series.
MAX_LEADING_TERMS = 1 << 16
_LEAST_GOOD_BITS = 10


def _integer(x: Real) -> int:
    x = reals.exact_if_possible(x)
    if type(x) is fmpq and x.q == 1:
        return int(x.p)
    if x is NEG_INF or (type(x) is arb and x.contains_integer()):
        raise Undecided("an end of a sum is not known to be an integer")
    raise Undefined("the ends of a sum must be integers")


def _split(term: Integrand, k: Germ) -> tuple[Germ, list[Wave]]:
    """The term as a germ, plus waves whose sums converge."""
    steady, waves = k.constant(ZERO), []
    for amplitude, angle, quarters in waves_of(term.lowered):
        term.spend(k.tail.order**2)
        for piece in wave_pieces(term.of(amplitude).on_tail(k), term.of(angle).on_tail(k), quarters):
            if isinstance(piece, Germ):
                steady += piece
            else:
                waves.append(piece)
    if not waves:
        raise Undecided("the terms do not oscillate")
    return steady, waves


def _tail_terms(term: Integrand, tail: Tail, stride: int, in_waves: bool) -> tuple[list[Germ], list[Wave]]:
    """Their sums over t ≥ T add up to the sum over k ≥ stride·T. A stride of 2 resolves (−1)^k."""

    def at(residue: int) -> tuple[Germ, list[Wave]]:
        k = Germ(tail.term(fmpq(stride), LINEAR) + tail.term(fmpq(residue)))
        return _split(term, k) if in_waves else (term.on_tail(k), [])

    parts = [at(residue) for residue in range(stride)]
    germs, waves = [germ for germ, _ in parts], [wave for _, some in parts for wave in some]
    if stride == 1 or not {1, -1} <= {divergence(germ) for germ in germs}:
        return germs, waves
    even, odd = germs
    if even.is_unbounded() and odd.is_unbounded():
        # There is no finite sum. An infinite one is the limit of both the even and the odd partial sums.
        if divergence(even + odd) * divergence(odd + at(2)[0]) != 1:
            raise Undefined("a series whose terms alternate and grow")
    elif not all(germ.growth() and germ.growth().terms[0][1] < 0 for germ in germs):
        raise Undecided("the terms alternate and may not tend to 0")
    return [even + odd], waves


def _convergence(term: Integrand) -> tuple[int, bool, int, int]:
    """The stride, form and order that show whether the series converges, and the sign of its divergence."""
    reasons = []
    for order, in_waves, stride in product(ORDERS, (True, False), (1, 2)):
        try:
            germs, _ = _tail_terms(term, far_tail(order, integer=True), stride, in_waves)
            return stride, in_waves, order, max(map(divergence, germs), key=abs)
        except Undecided as error:
            reasons.append(str(error))
    raise MayNotExist(f"the tail of a series could not be analysed: {reasons[-1]}")


def _infinite_sum(term: Integrand, start: int, bits: int) -> Real:
    stride, in_waves, order, direction = _convergence(term)
    head = size = arb(0)
    summed, length = start, 32
    best: arb | None = None
    while (cut := max(start, 0) // stride + length) * stride - start <= MAX_LEADING_TERMS:
        length *= 2
        try:
            germs, waves = _tail_terms(term, Tail(arb(cut).log(), order, integer=True), stride, in_waves)
            if cut >= 128 and not all(falls_soon(germ, bits, 4) for germ in germs):
                order = max(order, order_for(bits))
            parts = (tail_sum(germ, bits) for germ in germs)
            rest = INF * direction if direction else sum(parts, wave_sum(waves, cut, bits))
        except Undecided:
            continue
        for k in range(summed, cut * stride):
            if type(value := term.value(fmpq(k))) is Infinity:
                rest += value
            else:
                head, size = head + value, size + absolute(value)
        if type(rest) is Infinity:
            return rest
        # Waves that cancel each other leave a rounding error, which no later cut removes.
        is_stalled = waves and best is not None and best.rad() < 2 * rest.rad() < arb(2) ** -bits
        summed, best, size_with_rest = cut * stride, head + rest, size + rest.abs_lower()
        if is_stalled or rest.rad() <= head.rad().max(best.abs_lower() * arb(2) ** -bits):
            return best
    if best is not None and best.rad() < size_with_rest * arb(2) ** -_LEAST_GOOD_BITS:
        return best
    raise TooLong(f"the tail of a series is not under control after {MAX_LEADING_TERMS} terms")


def _by_absolute_values(function: Lambda) -> Lambda:
    """With min and max written through abs, which has a bound even where neither operand is the larger."""
    new: dict[Expr, Expr] = {}
    for node in walk(function.body):
        args = tuple(new[argument] for argument in node.args)
        new[node] = Expr(node.op, args, node.data)
        if node.op in ("min", "max"):
            new[node] = (args[0] + args[1] + (1 if node.op == "max" else -1) * abs(args[0] - args[1])) / 2
    return replace(function, body=new[function.body])


@dataclass(frozen=True)
class Series(Binder):
    # The parameters in which a sum was differentiated term by term to give this one, and the earlier terms.
    moved: frozenset[int] = frozenset()
    origins: tuple[Lambda, ...] = field(default=(), metadata={"stated": False})
    name, letters, is_sum = "series", "kjil", True

    def cost(self, node: Expr) -> Cost:
        return Cost.INTEGRATED if any(end is inf for end in node.args[:2]) else super().cost(node)

    def partial(self, result: Expr, index: int) -> Expr:
        if index < 2:
            raise NotDifferentiable("cannot differentiate a sum in one of its ends")
        derived = Series(
            slope_in(self.function, index - 1), self.moved | {index - 2}, (*self.origins, self.function)
        )
        return Expr("routine", result.args, derived)

    def enclose(self, start: Real, stop: Real, *parameters: Real) -> Real:
        if not (self.moved and stop is INF):
            return self._sum(start, stop, *parameters)
        # One bound on the tail for a whole neighbourhood shows that the convergence is uniform there.
        nearby = neighbourhood(parameters, self.moved)
        with suppress(Undefined):
            values = [Series(term)._sum(start, stop, *nearby) for term in (*self.origins, self.function)]
            if Infinity not in map(type, values):
                return values[-1]
        raise MayNotExist("a series could not be differentiated term by term")

    def _sum(self, start: Real, stop: Real, *parameters: Real) -> Real:
        if reals.less_equal(stop, start):
            return ZERO
        if stop is not INF:
            return finite_sum(self.function, _integer(start), _integer(stop), parameters)
        return self._sum_from(start, *parameters)

    @remembered
    def _sum_from(self, start: Real, *parameters: Real) -> Real:
        return perhaps_nested(self, self.directly, fmpq(_integer(start)), INF, *parameters)

    def directly(self, start: Real, stop: Real, *parameters: Real) -> Real:
        """From the terms as they stand."""
        if stop is not INF:
            return self._sum(start, stop, *parameters)
        with analysing("a series") as bits:
            try:
                return _infinite_sum(Integrand(self.function, parameters), _integer(start), bits)
            except MayNotExist:
                if (function := _by_absolute_values(self.function)) == self.function:
                    raise
                return _infinite_sum(Integrand(function, parameters), _integer(start), bits)


def series(function: Callable[[Expr], Any], start: Scalar, stop: Scalar) -> Expr:
    """Σ function(k) over range(start, stop), where `stop` may be inf.

    >>> from verify.kernel.evaluate import enclose
    >>> enclose(series(lambda k: 1 / k, 1, 4)), enclose(series(lambda k: 1 / k, 1, INF))
    (11/6, inf)
    """
    start, stop = as_expr(start), as_expr(stop)
    bound, parameters = bind(function)
    node = Expr("routine", (start, stop, *parameters), Series(bound))
    if stop.data is INF or all(parameter.op == "variable" for parameter in parameters):
        return node
    # The parameters of an empty sum need not be defined.
    return as_expr(where(start < stop, node, 0))

"""The places where an integrand needs an expansion: its ends, and its singularities and kinks."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache

from flint import arb, ctx, fmpq

from verify.analysis.expansions.germs import Germ
from verify.analysis.expansions.monomials import LINEAR, Tail
from verify.analysis.integration.end_values import Pin
from verify.analysis.integration.integrand import Integrand
from verify.analysis.varying import Obstacle
from verify.kernel.graph import Expr, relations, walk
from verify.kernel.numbers.elementary import rounded_middle
from verify.kernel.numbers.reals import ONE, ZERO, Finite, Infinity, Real, as_fraction, sign
from verify.kernel.numbers.truth import Undecided, Undefined
from verify.kernel.operators.elementary import pi
from verify.kernel.operators.record import domain_edges, operator_of

FIRST_LEVEL = 4
_TWO = fmpq(2)


@dataclass(frozen=True)
class Place:
    """A point of the extended line. At one known only as a ball, `pins` give exact values of nodes."""

    value: Real
    pins: tuple[Pin, ...] = ()
    # Whether the integrand needs an expansion here.
    singular: bool = True


@dataclass(frozen=True)
class Approach:
    """One side of a place, in the variable t ≥ 2^level: t = 1/distance, or |x| at an infinite place."""

    place: Place
    # +1 if the points lie above the place.
    side: int
    level: int = FIRST_LEVEL

    @property
    def cut(self) -> fmpq:
        """The point at which it starts."""
        value = self.place.value
        if type(value) is Infinity:
            return -self.side * _TWO**self.level
        if isinstance(value, arb):
            if not value.rad() * _TWO**self.level < fmpq(1, 16):
                raise Undecided("a place is not known accurately enough")
            value = value.mid().fmpq()
        return value + self.side / _TWO**self.level

    def deeper(self, levels: int) -> Approach:
        """The same side, starting 2^levels times closer to the place."""
        return replace(self, level=self.level + levels)

    def tail(self, order: int) -> Tail:
        """The values of t from the cut on, for expansions of `order` terms."""
        value = self.place.value
        if type(value) is arb:
            return Tail(-abs(self.cut - value).log(), order)
        return Tail(self.level * arb.const_log2(), order)

    def values(self, integrand: Integrand, tail: Tail) -> Germ:
        """The integrand as a function of t."""
        if type(self.place.value) is Infinity:
            return integrand.on_tail(Germ(tail.term(fmpq(-self.side), LINEAR)))
        x = Germ(tail.term(self.place.value) + tail.term(fmpq(self.side), (-1, 0, 0)))
        return integrand.on_tail(x, self.place.pins)

    def density(self, values: Germ) -> Germ:
        """The integrand times |dx/dt|."""
        if type(self.place.value) is Infinity:
            return values
        return values * Germ(values.tail.term(ONE, (-2, 0, 0)))


def log2_above(x: Finite) -> int:
    """An integer n with |x| < 2^n, close to the least."""
    mantissa, exponent = arb(x).abs_upper().man_exp()
    return int(mantissa.bit_length() + exponent)


def end_place(integrand: Integrand, value: Real, pins: tuple[Pin, ...] = ()) -> Place:
    """An end of the range. It is singular unless the integrand is analytic on a small disc around it."""
    if type(value) is arb:
        return Place(value, integrand.continuous_pins(pins, value))
    if type(value) is fmpq:
        with suppress(Undecided, Undefined):
            integrand.on_disc(value, (abs(value) or ONE) / _TWO ** (ctx.prec // 2))
            return Place(value, singular=False)
    return Place(value)


def _factors(node: Expr) -> Iterator[Expr]:
    """The innermost nodes whose zeros are those of `node`."""
    if node.op in ("*", "/", "**", "neg", "abs"):
        for argument in node.args[: 2 if node.op == "*" else 1]:
            yield from _factors(argument)
    else:
        yield node


@lru_cache(maxsize=512)
def _critical_arguments(node: Expr) -> tuple[list[Expr], list[Expr]]:
    """What makes the operation of `node` not smooth by being an integer, and what does by being 0."""
    smooth = operator_of(node).smooth
    edges = [*relations(node), *domain_edges(node), *(relations(smooth(*node.args)) if smooth else ())]
    rounded, critical = [], dict[Expr, None]()
    for left, right in (edge.args for edge in edges):
        if left.op == "floor" and left.args[0] is right:
            rounded.append(right)
        elif 0 in (left.integer, right.integer):
            critical.update(dict.fromkeys(_factors(right if left.integer == 0 else left)))
    return rounded, list(critical)


def _critical_values(integrand: Integrand, node: Expr, middle: fmpq) -> Iterator[tuple[Expr, fmpq]]:
    """The arguments of `node`, each with a value at which the operation is not smooth."""
    rounded, critical = _critical_arguments(node)
    yield from ((argument, rounded_middle(integrand.part(argument)(middle))) for argument in rounded)
    yield from ((factor, ZERO) for factor in critical)


def simplest_between(lower: fmpq, upper: fmpq) -> fmpq:
    """The rational of least denominator in a closed interval."""
    if lower <= 0 <= upper:
        return ZERO
    wholes = []
    while lower.ceil() > upper:
        wholes.append(lower.floor())
        lower, upper = 1 / (upper - wholes[-1]), 1 / (lower - wholes[-1])
    result = fmpq(lower.ceil())
    for whole in reversed(wholes):
        result = whole + 1 / result
    return result


def _zero(function: Callable[[Finite], Finite], lower: fmpq, upper: fmpq) -> Finite | None:
    """An exact zero of a continuous function, or a ball that holds one, if a little searching finds it."""
    below, above = function(lower), function(upper)
    if below == above:
        return None
    guesses = [lower, upper, simplest_between(lower, upper)]
    crosses = below * above < 0
    if crosses and type(below) is fmpq and type(above) is fmpq:
        guesses.append(lower + (upper - lower) * below / (below - above))
    exact = next((guess for guess in guesses if function(guess) == 0), None)
    if exact is not None or not crosses:
        return exact
    with suppress(Undecided):
        for _ in range(ctx.prec):
            # Off centre, so that a simple rational zero, whose sign may be unknown, is not hit early.
            middle = lower + (upper - lower) * fmpq(127, 257)
            lower, upper = (middle, upper) if sign(function(middle)) == sign(below) else (lower, middle)
    guess = simplest_between(lower, upper)
    return guess if function(guess) == 0 else arb(lower).union(arb(upper))


@lru_cache(maxsize=512)
def _angles(failed: Expr) -> list[Expr]:
    waves = [node for node in walk(failed, stop=lambda node: node.op == "if") if node.op in ("sin", "cos")]
    return list(dict.fromkeys(wave.args[0] for wave in waves if wave is not failed))


def _quarter_turn(integrand: Integrand, failed: Expr, lower: fmpq, upper: fmpq) -> Place | None:
    """A whole number of quarter turns of an angle, where an argument such as 1 + cos x touches 0."""
    for angle in _angles(failed):
        turns = integrand.part(2 * angle / pi)
        start, stop = arb(turns(lower)), arb(turns(upper))
        quarters = rounded_middle(start)
        if not (abs(stop - start) < fmpq(1, 64) and (start - quarters) * (stop - quarters) < 0):
            continue
        integrand.spend(ctx.prec)
        zero = _zero(integrand.part(2 * angle / pi - quarters), lower, upper)
        if type(zero) is arb and lower < zero < upper:
            pins = (
                Pin(position, as_fraction(quarters), turned=True)
                for position, node in enumerate(integrand.nodes)
                if node.op in ("sin", "cos") and node.args[0] is angle
            )
            return Place(zero, tuple(pins))
    return None


def locate(integrand: Integrand, obstacle: Undecided | None, lower: fmpq, upper: fmpq) -> Place | None:
    """A place in a closed interval that explains why the integrand failed on a disc around it.

    The arguments of the failed operation were analytic on that disc, so a change of sign proves a zero.
    """
    if not isinstance(obstacle, Obstacle) or obstacle.node is None:
        return None
    with suppress(Undecided, Undefined):
        for node, value in _critical_values(integrand, obstacle.node, (lower + upper) / 2):
            integrand.spend(4)
            zero = _zero(integrand.part(node - value if value else node), lower, upper)
            if type(zero) is fmpq:
                return Place(zero)
            if zero is not None:
                integrand.spend(ctx.prec)
                if lower < zero < upper:
                    positions = (index for index, other in enumerate(integrand.nodes) if other is node)
                    return Place(zero, tuple(Pin(position, as_fraction(value)) for position in positions))
        return _quarter_turn(integrand, obstacle.node, lower, upper)
    return None

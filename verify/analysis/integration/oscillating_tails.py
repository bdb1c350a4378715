"""Tails that oscillate, as sums of amplitude·cos(angle) and amplitude·sin(angle), each integrated exactly."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from flint import acb, arb

from verify.analysis.expansions.germs import Germ
from verify.analysis.expansions.monomials import UNIT, Monomial, Tail
from verify.analysis.expansions.tails import divergence, tail_integral
from verify.analysis.integration.integrand import Integrand
from verify.analysis.integration.singularities import Approach
from verify.kernel.binders import Lambda
from verify.kernel.graph import Expr, as_expr, walk
from verify.kernel.numbers.reals import HALF, ONE, ZERO, Finite, finite
from verify.kernel.numbers.truth import Undecided

_MOST_WAVES = 32
_LARGEST_POWER = 4
_ZERO, _ONE = as_expr(0), as_expr(1)


class _Wave(NamedTuple):
    """amplitude · cos(angle − quarters·π/2)"""

    amplitude: Expr
    angle: Expr = _ZERO
    quarters: int = 0


def _product(first: list[_Wave], second: list[_Wave]) -> list[_Wave]:
    waves = []
    for a, u, j in first:
        for b, v, k in second:
            if u is _ZERO or v is _ZERO:
                waves.append(_Wave(a * b, v if u is _ZERO else u, j + k))
            else:
                waves += [_Wave(a * b * HALF, u + v, j + k), _Wave(a * b * HALF, u - v, j - k)]
    return waves


def _combined(node: Expr, parts: list[list[_Wave]]) -> list[_Wave]:
    match node.op, parts:
        case "+", [a, b]:
            return a + b
        case "-" | "neg", [*first, b]:
            return [*(wave for a in first for wave in a), *_product([_Wave(-_ONE)], b)]
        case "*", [a, b]:
            return _product(a, b)
        case "/", [a, _]:
            return [wave._replace(amplitude=wave.amplitude / node.args[1]) for wave in a]
        case "**", [a, _] if (power := node.args[1].integer) is not None and 0 <= power <= _LARGEST_POWER:
            waves = [_Wave(_ONE)]
            for _ in range(power):
                waves = _product(waves, a) if len(waves) <= _MOST_WAVES else []
            return waves
    return []


@lru_cache(maxsize=512)
def waves_of(function: Lambda) -> list[_Wave]:
    """The terms of a lowered function, or none if it has no sine or cosine of the variable as a factor."""
    varying, split = {function.inputs[0]}, dict[Expr, list[_Wave]]()
    for node in walk(function.body):
        if not varying.isdisjoint(node.args):
            varying.add(node)
            if node.op in ("sin", "cos"):
                split[node] = [_Wave(_ONE, node.args[0], int(node.op == "sin"))]
            elif any(argument in split for argument in node.args):
                waves = _combined(node, [split.get(argument, [_Wave(argument)]) for argument in node.args])
                if 0 < len(waves) <= _MOST_WAVES:
                    split[node] = waves
    return split.get(function.body, [])


class _Oscillation(NamedTuple):
    """The real part of factor · t^power · exp(i · rate · t^speed)."""

    factor: acb
    power: Finite
    rate: Finite
    speed: Finite

    def integral(self, tail: Tail) -> arb:
        start = acb(0, -self.rate * tail.at_start((self.speed, 0, 0)))
        value = start.expint(acb(1 - (self.power + 1) / self.speed)) * tail.at_start((self.power + 1, 0, 0))
        return finite((self.factor * value).real / self.speed)


def _is_power(monomial: Monomial) -> bool:
    return not (monomial[1] or monomial[2])


def _pieces(amplitude: Germ, angle: Germ, quarters: int) -> Iterator[Germ | _Oscillation]:
    if not angle.is_unbounded():
        yield amplitude * angle.cosine(quarters)
        return
    tail, whole = angle.tail, angle.flattened()
    (speed, rate), *others = (growing := whole.select(lambda m: m > UNIT)).terms
    if others or growing.loose or not _is_power(speed) or not (rate > 0 or rate < 0):
        raise Undecided("an angle does not grow like a power")
    phase = Germ(whole.select(lambda m: m <= UNIT))
    for turn, unit in ((0, acb(1)), (1, acb(0, -1))):
        expansion = (amplitude * phase.cosine(quarters - turn)).flattened()
        for index, (monomial, coefficient) in enumerate(expansion.terms, 1):
            is_exact = _is_power(monomial) and not (expansion.loose and index == len(expansion.terms))
            if is_exact and monomial[0] + 1 < speed[0]:
                yield _Oscillation(unit * arb(coefficient), ONE * monomial[0], rate, ONE * speed[0])
            else:
                yield Germ(tail.term(arb(0, 1) * coefficient, monomial, loose=True))


def _split(integrand: Integrand, approach: Approach, tail: Tail) -> tuple[Germ, list[_Oscillation]]:
    """The density in t, as what does not oscillate and what does."""
    waves = waves_of(integrand.lowered)
    if not waves or approach.place.pins:
        raise Undecided("the integrand is no sum of waves")
    steady, oscillations = Germ(tail.term(ZERO)), []
    for amplitude, angle, quarters in waves:
        integrand.spend(tail.order**2)
        size, turning = (approach.values(integrand.of(node), tail) for node in (amplitude, angle))
        for piece in _pieces(approach.density(size), turning, quarters):
            if isinstance(piece, Germ):
                steady += piece
            else:
                oscillations.append(piece)
    return steady, oscillations


def improper_divergence(integrand: Integrand, approach: Approach, tail: Tail) -> int:
    """0 if the integral up to t has a limit as t grows, else the sign of the infinity that it tends to."""
    return divergence(_split(integrand, approach, tail)[0])


def wave_integral(integrand: Integrand, approach: Approach, tail: Tail) -> arb:
    steady, oscillations = _split(integrand, approach, tail)
    return sum((part.integral(tail) for part in oscillations), tail_integral(steady))

"""The sum over a tail of a monomial times exp(−w·t), for a complex w. docs/trust.md derives the bounds."""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import cached_property
from operator import mul
from typing import Any, NamedTuple

from flint import acb, acb_poly, acb_series, arb, ctx, fmpq

from verify.analysis.expansions.germs import Germ
from verify.analysis.expansions.monomials import LINEAR, LOG, LOG_LOG, UNIT, Monomial
from verify.analysis.expansions.special_functions import taylor_coefficients
from verify.kernel.numbers import elementary
from verify.kernel.numbers.reals import ONE, ZERO, Finite, finite
from verify.kernel.numbers.truth import Undecided

_AROUND_ZERO = acb(arb(0, 1), arb(0, 1))


class Wave(NamedTuple):
    """The real part of factor · t^a·(log t)^b·(log log t)^c · exp((−decay + i·frequency)·t)."""

    factor: acb
    powers: Monomial
    decay: Finite
    # Within about π of 0, which is all the same at integers.
    frequency: arb


def _reduced(frequency: Finite) -> arb:
    turns = elementary.rounded_middle(frequency / (2 * arb.pi()))
    if not abs(reduced := frequency - 2 * arb.pi() * turns) < fmpq(16, 5):
        raise Undecided("a frequency is not known well enough")
    return reduced


def _converges(powers: Monomial, decay: Finite, frequency: arb) -> bool:
    if decay > 0:
        return True
    a, b, c = powers
    if frequency.contains(0):
        return bool(decay == 0 and a < -1 and b == 0 and c == 0)
    return bool(decay == 0 and (a < 0 or (a == 0 and (b < 0 or (b == 0 and c < 0)))))


def wave_pieces(amplitude: Germ, angle: Germ, quarters: int) -> Iterator[Germ | Wave]:
    """amplitude·cos(angle − quarters·π/2) at integers, as waves whose sums converge, and germs."""
    tail = angle.tail
    whole = tail.term(ZERO) if angle.exponent else angle.flattened()
    growing = whole.select(lambda m: m > UNIT)
    if growing.loose or [m for m, _ in growing.terms] != [LINEAR]:
        yield amplitude * angle.cosine(quarters)
        return
    frequency, phase = _reduced(growing.terms[0][1]), Germ(whole.select(lambda m: m <= UNIT))
    exponent = amplitude.exponent or tail.term(ZERO)
    is_known = not exponent.loose and all(m in (LINEAR, LOG, LOG_LOG) for m, _ in exponent.terms)
    decay = -exponent.coefficient(LINEAR)
    for turn, unit in ((0, acb(1)), (1, acb(0, -1))):
        germ = amplitude * phase.cosine(quarters - turn)
        for index, (monomial, coefficient) in enumerate(germ.factor.terms, 1):
            a, b, c = (ONE * power for power in monomial)
            powers = a + exponent.coefficient(LOG), b + exponent.coefficient(LOG_LOG), c
            is_remainder = germ.factor.loose and index == len(germ.factor.terms)
            if is_known and not is_remainder and _converges(powers, decay, frequency):
                yield Wave(unit * arb(coefficient * elementary.exp(germ.offset)), powers, decay, frequency)
            else:
                bound = tail.term(arb(0, 1) * coefficient, monomial, loose=True)
                yield Germ(bound, germ.exponent, germ.offset)


class _Rate:
    """Sums over t = T, T + 1, ... of a monomial f(t) times exp(−w·(t − T)), from `count` derivatives of f."""

    def __init__(self, w: acb, start: int, count: int) -> None:
        self._w, self._start, self._count = w, arb(start), count

    @cached_property
    def _weights(self) -> list[acb]:
        """The Taylor coefficients in u of h(w − u), where h(w) = 1/(1 − exp(−w)) − 1/w."""
        w, count, error = self._w, self._count, arb(0)
        if w.abs_upper() < fmpq(1, 4):
            # The two parts of h cancel here. Its own n-th coefficient is at most 2/5^n.
            more = ctx.prec // int(-w.abs_upper().log_base(2).mid().fmpq().ceil()) + 1
            own = [(-1) ** n * fmpq.bernoulli(n) / math.factorial(n) for n in range(1, count + more + 1)]
            weights, error = acb_poly(own)(acb_poly([w, -1])).coeffs(), 4 * w.abs_upper() ** more
        else:
            before, ctx.cap = ctx.cap, count
            try:
                line = acb_series([w, -1], prec=count)
                weights = (1 / (1 - (-line).exp()) - 1 / line).coeffs()
            finally:
                ctx.cap = before
        return [weight + _AROUND_ZERO * error for weight in [*weights, *[acb(0)] * count][:count]]

    def _near_zero(self, powers: Monomial) -> acb:
        """By |exp(−w·t) − 1| ≤ 2·|w·t|^θ, which holds for 0 ≤ θ ≤ 1."""
        a, b, c = powers
        if not (a < -1 and b == 0 and c == 0):
            raise Undecided("a frequency may be a multiple of 2*pi")
        theta, size = ((-1 - arb(a)) * 7 / 8).lower().min(arb(1)).max(arb(0)), self._w.abs_upper()
        error = 2 * size**theta * (-a - theta).zeta(self._start)
        return arb(-a).zeta(self._start) + _AROUND_ZERO * error

    def total(self, powers: Monomial) -> acb:
        w, start, count = self._w, self._start, self._count
        if not w.abs_lower() > 0:
            return self._near_zero(powers)
        a, b, c = map(arb, powers)
        if not (size := abs(a) + abs(b) + abs(c)) < count - 2:
            raise Undecided("a power is too large")

        def monomial(t: Any) -> Any:
            log = t.log()
            return (log * a if b == 0 and c == 0 else log * a + log.log() * b + log.log().log() * c).exp()

        slopes = [x * math.factorial(j) for j, x in enumerate(taylor_coefficients(monomial, start, count))]
        # Bounds the integral over the tail of the modulus of the next derivative.
        last = math.factorial(count) * (2 / start) ** count * size.exp() * slopes[0] * start
        last /= count - size - 1
        by_parts = acb(0)
        for slope in reversed(slopes):
            by_parts = (by_parts + slope) / w
        integrals = [by_parts + _AROUND_ZERO * last / w.abs_lower() ** count]
        if b == 0 and c == 0 and not integrals[0].rel_accuracy_bits() > 2 * count:
            integrals.append((w * start).expint(acb(-a)) * (w * start).exp() * slopes[0] * start)
        integral = min(integrals, key=lambda z: z.rad() if z.is_finite() else arb.pos_inf())
        corrections = sum(map(mul, self._weights, slopes))
        return integral + corrections + _AROUND_ZERO * 4 * last / 3**count


def wave_sum(waves: list[Wave], start: int, bits: int) -> arb:
    """Their sum over t = start, start + 1, ..., where start ≥ 32, aiming at so many correct bits."""
    total, rates = arb(0), dict[tuple[int, int], _Rate]()
    for factor, powers, decay, frequency in waves:
        w = acb(decay, -frequency)
        # The waves of one angle share these two objects.
        rate = rates.setdefault((id(decay), id(frequency)), _Rate(w, start, bits // 3 + 16))
        total += (factor * (-w * start).exp() * rate.total(powers)).real
    return finite(total)

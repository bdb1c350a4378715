"""The limit of a germ, and whether its integral or its sum over the tail is finite, with the value."""

from __future__ import annotations

import math
from contextlib import suppress
from typing import Any

from flint import arb, fmpq

from verify.analysis.expansions.exact_logarithms import without_form
from verify.analysis.expansions.germs import Germ, log_of
from verify.analysis.expansions.monomials import (
    LINEAR,
    LOG,
    LOG_LOG,
    UNIT,
    UP_TO_ONE,
    Expansion,
    Monomial,
    Tail,
)
from verify.analysis.expansions.special_functions import taylor_coefficients
from verify.kernel.numbers import elementary
from verify.kernel.numbers.reals import INF, NEG_INF, ONE, ZERO, Real, finite, sign
from verify.kernel.numbers.truth import Undecided

# How many terms to keep, in the order tried. More are needed only where leading terms cancel.
ORDERS = (4, 10, 24)
_BORDERLINE = (1, 1, 1)


def order_for(bits: int) -> int:
    """How many terms to keep of a tail that falls too slowly to be neglected. The cost is cubic in it."""
    return min(bits // 7, 36)


def far_tail(order: int, *, integer: bool = False) -> Tail:
    """A tail that starts so late that only the leading terms count on it."""
    return Tail(arb(2**120), order, integer=integer)


def limit_of(germ: Germ | Real) -> Real:
    """A ball holds every value that it comes near in the end. One that keeps swinging stays wide."""
    if not isinstance(germ, Germ):
        return germ
    if germ.is_unbounded():
        return INF if germ.sign() > 0 else NEG_INF
    expansion = germ.flattened()
    if expansion and expansion.leading > UNIT:
        raise Undecided("the leading term is not known well enough")
    return without_form(expansion.coefficient(UNIT))


def divergence(germ: Germ) -> int:
    """0 if the integral and the sum converge absolutely, else the sign of the infinity that they are."""
    if not germ.factor:
        return 0
    growth = germ.growth(_BORDERLINE)
    rate = growth.terms[0][1] if growth else germ.factor.leading[2] + 1
    if rate < 0:
        return 0
    coefficient = germ.factor.terms[0][1]
    if (rate > 0 or not growth) and (coefficient > 0 or coefficient < 0):
        return sign(coefficient)
    raise Undecided("the leading term is not known well enough")


def _steep_part(germ: Germ) -> Expansion | None:
    """The exponent without the terms that are only inexact powers of t and of log t."""
    return (germ.exponent and germ.exponent.select(lambda m: m not in (LOG, LOG_LOG))) or None


def falls_soon(germ: Germ, bits: int, stretch: int) -> bool:
    """A guess whether the exponential alone is below 2^-bits by t = stretch·T."""
    steep = _steep_part(germ)
    if not steep:
        return False
    later = Tail(germ.tail.logs[0] + arb(stretch).log(), 0)
    return any(c * later.at_start(m) < -bits for m, c in steep.terms)


def _powers(germ: Germ, monomial: Monomial) -> Monomial:
    a, b, c = (ONE * power for power in monomial)
    if germ.exponent:
        return a + germ.exponent.coefficient(LOG), b + germ.exponent.coefficient(LOG_LOG), c
    return a, b, c


def _power_integral(powers: Monomial, log_start: arb) -> Any:
    a, b, c = powers
    if a == -1:
        return _power_integral((b, c, ZERO), log_start.log())
    rate = arb(-a - 1)
    if not (rate > 0 and c == 0):
        raise Undecided("no closed form")
    if b == 0:
        return (-rate * log_start).exp() / rate
    return (rate * log_start).gamma_upper(arb(b + 1)) / rate ** (b + 1)


def _closed_integral(germ: Germ, monomial: Monomial) -> Any:
    """∫ monomial·exp(exponent). It is monotone in each coefficient, so these may vary inside their balls."""
    steep, (a, b, c) = _steep_part(germ), _powers(germ, monomial)
    if not steep:
        return finite(_power_integral((a, b, c), germ.tail.logs[0]))
    (power, *logs), coefficient = steep.terms[0]
    if len(steep.terms) > 1 or any(logs) or not (b == 0 and c == 0 and coefficient < 0):
        raise Undecided("no closed form")
    shape, rate = arb((a + 1) / power), arb(-coefficient)
    return finite((rate * germ.tail.at_start(steep.leading)).gamma_upper(shape) / (power * rate**shape))


def _bound(germ: Germ, monomial: Monomial) -> Any:
    """Holds both the integral and the sum of monomial·exp(exponent), by comparison with a power."""
    tail, margin = germ.tail, ONE
    if not germ.exponent and monomial[0] < -1:
        margin = (-monomial[0] - 1) * fmpq(7, 8)
    excess = (monomial[0] + 1 + margin, *monomial[1:])
    if germ.exponent:
        # (log log t)^c is at most (log t)^|c| once log log t ≥ 1/log t.
        logarithm = log_of(tail, (excess[0], excess[1] + abs(excess[2]), 0))
        height = (germ.exponent + logarithm).supremum().exp()
    else:
        height = tail.range(excess)
    return UP_TO_ONE * height * tail.at_start((-margin, 0, 0)) * (1 + 1 / margin)


def _euler_maclaurin(germ: Germ, monomial: Monomial, bits: int) -> Any:
    steep, (a, b, c), start = _steep_part(germ), _powers(germ, monomial), germ.tail.at_start(LINEAR)
    if not start > 31 or (steep and [m for m, _ in steep.terms] != [LINEAR]):
        raise Undecided("no closed form")
    rate, integral = steep.terms[0][1] if steep else ZERO, _closed_integral(germ, monomial)
    count = 2 * (bits // 8 + 1)

    def term(t: Any) -> Any:
        log = t.log()
        return (t * arb(rate) + log * arb(a) + log.log() * arb(b) + log.log().log() * arb(c)).exp()

    taylor = taylor_coefficients(term, start, count)
    corrections = sum(fmpq.bernoulli(k) / k * taylor[k - 1] for k in range(2, count + 1, 2))
    # Cauchy's estimate of the last derivative. Within T/2 of the tail, `slope` bounds that of the logarithm.
    slope = abs(rate) + 2 * (abs(a) + abs(b) + abs(c)) / start
    radius = (start / 2).min(count / slope).lower()
    remainder = 4 * math.factorial(count) * (radius * slope).exp() / (2 * arb.pi() * radius) ** count
    return finite(integral * (1 + arb(0, 1) * remainder) + taylor[0] / 2 - corrections)


def _termwise(germ: Germ, closed_form: Any) -> arb:
    # Each monomial is positive, so a coefficient that varies comes out of the integral as its ball.
    total = arb(0)
    for monomial, coefficient in germ.factor.terms:
        candidates = []
        with suppress(Undecided):
            candidates.append(closed_form(germ, monomial))
        if not candidates or candidates[0].rel_accuracy_bits() < 4:
            with suppress(Undecided):
                candidates.append(finite(_bound(germ, monomial)))
        if not candidates:
            raise Undecided("the tail could not be bounded")
        total += coefficient * min(candidates, key=arb.rad)
    return finite(total * elementary.exp(germ.offset))


def tail_integral(germ: Germ) -> arb:
    return _termwise(germ, _closed_integral)


def tail_sum(germ: Germ, bits: int) -> arb:
    """The sum over t = T, T + 1, ..., aiming at so many correct bits."""
    return _termwise(germ, lambda germ, monomial: _euler_maclaurin(germ, monomial, bits))

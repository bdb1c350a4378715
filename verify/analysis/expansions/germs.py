"""How a function behaves for all t ≥ T: an expansion, times the exponential of another."""

from __future__ import annotations

import math
from functools import partial
from typing import Any

from flint import arb, fmpq

from verify.analysis.expansions import special_functions
from verify.analysis.expansions.constants import Constants, Taylor
from verify.analysis.expansions.exact_logarithms import without_form
from verify.analysis.expansions.monomials import (
    LOG,
    LOG_LOG,
    UNIT,
    UP_TO_ONE,
    Expansion,
    Monomial,
    Tail,
    over,
    raised,
)
from verify.analysis.varying import Varying, is_natural
from verify.kernel.numbers import elementary
from verify.kernel.numbers.reals import ONE, ZERO, Finite, absolute, finite, sign
from verify.kernel.numbers.truth import Undecided

_LARGEST_MULTIPLIED_POWER = 16
# Beyond this, the ball of an exponential may overflow or lose its sign.
_LARGEST_PLAIN_EXPONENT = 1024


def _exp_taylor(constants: Constants, x: Finite, count: int) -> list[Finite]:
    value = constants.exp(x)
    return [value / math.factorial(k) for k in range(count)]


def _log_taylor(x: Finite, count: int) -> list[Finite]:
    return [elementary.log(x), *(-elementary.power(-1 / x, fmpq(k)) / k for k in range(1, count))]


def _power_taylor(power: Finite, x: Finite, count: int) -> list[Finite]:
    if type(x) is arb:
        # A ball that is wide on one side only would spread across 0.
        ends = _power_taylor_at(power, x.lower(), count), _power_taylor_at(power, x.upper(), count)
        return [arb(a).union(b) for a, b in zip(*ends, strict=True)]
    return _power_taylor_at(power, x, count)


def _power_taylor_at(power: Finite, x: Finite, count: int) -> list[Finite]:
    if not x > 0:
        raise Undecided("a value may be 0")
    coefficients = [elementary.power(x, power)]
    for k in range(1, count):
        coefficients.append(coefficients[-1] * (power - k + 1) / (k * x))
    return coefficients


def log_of(tail: Tail, monomial: Monomial) -> Expansion:
    """The logarithm of a monomial, without its power of log log t."""
    return tail.term(ONE * monomial[0], LOG) + tail.term(ONE * monomial[1], LOG_LOG)


class Germ(Varying):
    """factor · exp(exponent + offset). Each term of `exponent` grows, and `offset` is a constant.

    Only a germ that is 0 has an empty factor, and `simplest` takes such a one out of the arithmetic.
    """

    __slots__ = ("exponent", "factor", "offset", "tail")

    def __init__(self, factor: Expansion, exponent: Expansion | None = None, offset: Finite = ZERO) -> None:
        self.factor, self.exponent, self.offset, self.tail = factor, exponent or None, offset, factor.tail

    def _with(self, factor: Expansion) -> Germ:
        return Germ(factor, self.exponent, self.offset)

    def constant(self, value: Finite, *, loose: bool = False) -> Germ:
        return Germ(self.tail.term(value, loose=loose))

    def simplest(self) -> Any:
        factor = self.factor
        if not factor:
            return ZERO
        if factor.terms[-1][0] == UNIT == factor.leading and not factor.loose and self._is_plain():
            return without_form(factor.terms[0][1])
        return self

    def _is_plain(self) -> bool:
        return self.exponent is None and self.offset == 0

    def growth(self, times: Monomial = UNIT) -> Expansion:
        """The growing terms of the logarithm of the leading term times a monomial, down to log log t."""
        powers = log_of(self.tail, self.factor.leading) + log_of(self.tail, times)
        return powers + self.exponent if self.exponent else powers

    def flattened(self, below: Monomial = UNIT) -> Expansion:
        """An expansion with no exponential. A falling one is bounded by a power under `below`."""
        factor = self.factor
        if not self.offset == 0:  # noqa: SIM201
            factor = factor.scaled(finite(self.tail.constants.exp(self.offset)))
        if not (self.exponent and factor):
            return factor
        monomial, rate = self.exponent.terms[0]
        if monomial > LOG:
            power: int | fmpq = int((ONE * (below[0] - factor.leading[0])).floor()) - self.tail.order
        else:
            ceiling = (arb(rate if monomial == LOG else 0).upper() * 64).floor().unique_fmpz()
            if ceiling is None:
                raise Undecided("a power is too large")
            power = fmpq(ceiling + 1, 64)
        bound = (self.exponent + log_of(self.tail, (-power, 0, 0))).supremum().exp()
        return factor * self.tail.term(UP_TO_ONE * bound, (power, 0, 0), loose=True)

    def is_unbounded(self) -> bool:
        """Whether the leading term certainly grows."""
        if not self.exponent:
            return bool(self.factor) and self.factor.leading > UNIT
        growth = self.growth()
        return bool(growth and growth.terms[0][1] > 0)

    def __add__(self, other: Any) -> Germ:
        if not isinstance(other, Germ):
            other = self.constant(other)
        if not (self.factor and other.factor):
            return self if self.factor else other
        if self.exponent is other.exponent and self.offset is other.offset:
            return self._with(self.factor + other.factor)
        ratio = other * self._inverse_exponential()
        if ratio.exponent and ratio.exponent.leading > LOG and arb(ratio.exponent.terms[0][1]).contains(0):
            return self._bound_on_sum(other, ratio.exponent)
        growth = ratio.growth(over(UNIT, self.factor.leading))
        if growth.terms[0][1] > 0 if ratio.exponent and growth else ratio.offset > 0:
            self, ratio = other, self * other._inverse_exponential()
        return self._with(self.factor + ratio.flattened(self.factor.leading))

    def _inverse_exponential(self) -> Germ:
        return Germ(self.tail.term(ONE), self.exponent and self.exponent.scaled(-ONE), -self.offset)

    def _bound_on_sum(self, other: Germ, gap: Expansion) -> Germ:
        """The sum of two germs whose exponents are too alike to say which is larger."""
        ceiling = Expansion(self.tail, [(m, abs(arb(c)).upper()) for m, c in gap.terms])
        share = self.tail.term(UP_TO_ONE, loose=True)
        rescaled = other.factor.scaled(finite(elementary.exp(other.offset - self.offset)))
        exponent = self.exponent + ceiling if self.exponent else ceiling
        return Germ(self.factor * share + rescaled * share, exponent, self.offset)

    def __sub__(self, other: Any) -> Germ:
        return self + other * -ONE

    def __mul__(self, other: Any) -> Germ:
        if not isinstance(other, Germ):
            return self._with(self.factor.scaled(other))
        a, b = self.exponent, other.exponent
        offset = self.offset if other.offset == 0 else self.offset + other.offset
        return Germ(self.factor * other.factor, a + b if a and b else a or b, offset)

    def sign(self) -> int:
        return self.factor.sign() if self.factor else 0

    def absolute(self) -> Any:
        values = self.factor.range(self.factor.leading)
        if values > 0 or values < 0:
            return self * fmpq(sign(values))
        return self._with(self.tail.term(UP_TO_ONE * values.abs_upper(), self.factor.leading, loose=True))

    def times_log(self, base: Finite) -> Any:
        return ZERO if base == 1 else self * self.tail.constants.log(base)

    def parity(self) -> int:
        """Known for a polynomial in an integer t whose coefficients, but for the constant, are even."""
        terms = self.factor.terms
        polynomial = all(is_natural(ONE * m[0]) and not m[1] and not m[2] for m, _ in terms)
        integral = all(is_natural(absolute(c if m == UNIT else c / 2)) for m, c in terms)
        if self.tail.integer and self._is_plain() and polynomial and integral:
            return int(not is_natural(absolute(self.factor.coefficient(UNIT)) / 2))
        return super().parity()

    def power(self, exponent: Finite) -> Germ:
        factor, (monomial, coefficient) = self.factor, self.factor.terms[0]
        power = self.tail.constants.power
        if is_natural(exponent) and exponent <= _LARGEST_MULTIPLIED_POWER and len(factor.terms) > 1:
            for _ in range(int(exponent.p) - 1):
                factor *= self.factor
        elif type(exponent) is fmpq and abs(exponent) <= _LARGEST_PLAIN_EXPONENT:
            if len(factor.terms) == 1:
                head = power(coefficient, exponent)
                factor = self.tail.term(head, raised(monomial, exponent), loose=factor.loose)
            else:
                factor.sign()
                series = factor.normalised().composed(partial(_power_taylor, exponent))
                factor = series.scaled(power(coefficient, exponent), raised(monomial, exponent))
        else:
            direction = fmpq(self.sign())
            modulus = Germ((self * direction).log().factor.scaled(exponent)).exp()
            return modulus._with(modulus.factor.scaled(power(direction, exponent)))
        offset = ZERO if self.offset == 0 else self.offset * exponent
        return Germ(factor, self.exponent and self.exponent.scaled(exponent), offset)

    def exp(self) -> Germ:
        if self.exponent and self.is_unbounded():
            return self._exp_of_exponential()
        argument = self.flattened()
        a, b = (c if type(c := argument.coefficient(m)) is fmpq else ZERO for m in (LOG, LOG_LOG))
        moved = [m for m, power in ((LOG, a), (LOG_LOG, b)) if power]
        bounded = argument.select(lambda m: m <= UNIT)
        offset: Finite = ZERO
        limit = without_form(bounded.coefficient(UNIT))
        if not absolute(limit) < _LARGEST_PLAIN_EXPONENT and not (bounded.loose and len(bounded.terms) == 1):
            bounded, offset = bounded.select(lambda m: m < UNIT), limit
        factor = bounded.composed(partial(_exp_taylor, self.tail.constants)).scaled(
            ONE, raised((a, b, 0), ONE)
        )
        return Germ(factor, argument.select(lambda m: m > UNIT and m not in moved), offset)

    def _exp_of_exponential(self) -> Germ:
        if self.sign() > 0:
            raise Undecided("the growth is faster than the exponential of a power")
        inverse = self.power(-ONE).flattened()
        if not inverse.leading < UNIT:
            raise Undecided("the growth is too slow to compare with a power")
        rate = -1 / inverse.range(inverse.leading).abs_upper()
        return Germ(self.tail.term(UP_TO_ONE, loose=True), self.tail.term(rate, over(UNIT, inverse.leading)))

    def log(self) -> Germ:
        monomial, coefficient = self.factor.terms[0]
        if monomial[2]:
            raise Undecided("logarithms are nested too deeply")
        varies = self.factor.loose and len(self.factor.terms) == 1
        constant = self.tail.term(self.tail.constants.log(coefficient) + self.offset, loose=varies)
        return Germ(self.growth() + constant + self.factor.normalised().composed(_log_taylor))

    def special(self, name: str, *constants: Finite) -> Any:
        return special_functions.special(name, self, *constants)

    def cosine(self, quarters: int) -> Germ:
        """cos(self − quarters·π/2)"""
        return self.special("sin" if quarters % 2 else "cos") * (ONE if quarters % 4 < 2 else -ONE)

    def with_limit(self, limit: fmpq) -> Germ:
        """The same germ, given its exact limit."""
        factor = self.factor
        if not self._is_plain() or factor.leading > UNIT or (factor.loose and factor.terms[-1][0] == UNIT):
            raise Undecided("a value has no known limit")
        return Germ(self.tail.term(limit) + factor.select(lambda m: m < UNIT))

    def composed(self, taylor: Taylor) -> Germ:
        """A smooth function of a bounded germ, given by its Taylor coefficients."""
        return Germ(self.flattened().composed(taylor))

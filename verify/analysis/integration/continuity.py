"""A quick proof, mostly from signs, that a function is continuous on a whole open interval."""

from __future__ import annotations

from typing import Any

from flint import arb

from verify.analysis.varying import Varying, is_natural
from verify.kernel.numbers import elementary
from verify.kernel.numbers.reals import INF, NEG_INF, ONE, ZERO, Real, less_equal, sign
from verify.kernel.numbers.truth import TRUE, Undecided

_TINY = arb(2) ** -(2**20)


class Continuous(Varying):
    """A continuous function whose values lie strictly between `lower` and `upper`."""

    __slots__ = ("lower", "upper")

    def __init__(self, lower: Real, upper: Real) -> None:
        self.lower, self.upper = lower, upper

    def __add__(self, other: Any) -> Continuous:
        if isinstance(other, Continuous):
            return Continuous(self.lower + other.lower, self.upper + other.upper)
        return Continuous(self.lower + other, self.upper + other)

    def __mul__(self, other: Any) -> Continuous:
        if isinstance(other, Continuous):
            return _OF_SIGN[self._known_sign() * other._known_sign()]
        if not (other > 0 or other < 0):
            return _ANY
        return Continuous(*(self.lower * other, self.upper * other)[:: sign(other)])

    def _known_sign(self) -> int:
        return 1 if less_equal(ZERO, self.lower) is TRUE else -(less_equal(self.upper, ZERO) is TRUE)

    def sign(self) -> int:
        if direction := self._known_sign():
            return direction
        raise Undecided("a value may be 0")

    def absolute(self) -> Continuous:
        return _POSITIVE if self._known_sign() else _NOT_NEGATIVE

    def power(self, exponent: Real) -> Continuous:
        if is_natural(exponent):
            return _OF_SIGN[self._known_sign()] if exponent.p % 2 else self.absolute()
        return _POSITIVE if self.sign() > 0 else _POSITIVE * elementary.power(-ONE, exponent)

    def exp(self) -> Continuous:
        return _POSITIVE

    def log(self) -> Continuous:
        return _OF_SIGN[(self + -ONE)._known_sign()]

    def special(self, name: str, *constants: Real) -> Continuous:
        if name in ("sin", "cos", "atan", "erf"):
            return Continuous(-2 * ONE, 2 * ONE)
        if name == "erfc":
            return _POSITIVE
        if name != "floor" and self.sign() > 0 and all(sign(constant) > 0 for constant in constants):
            return _ANY if name in ("loggamma", "digamma") else _POSITIVE
        raise Undecided(f"{name} may not be continuous")


_ANY, _POSITIVE, _NOT_NEGATIVE = Continuous(NEG_INF, INF), Continuous(ZERO, INF), Continuous(-_TINY, INF)
_OF_SIGN = {-1: Continuous(NEG_INF, ZERO), 0: _ANY, 1: _POSITIVE}

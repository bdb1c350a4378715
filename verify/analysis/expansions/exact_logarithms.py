"""Balls that remember being a + Σ bₚ·log p over primes, so that the rates in 4^k / 2^(2k) cancel exactly."""

from __future__ import annotations

from typing import Any

from flint import arb, fmpq

from verify.kernel.numbers import elementary
from verify.kernel.numbers.reals import ZERO, Finite

_MOST_FACTORED_BITS = 48


class Logarithm(arb):
    """Sums with its kind or a rational, and rational multiples, keep the form. All else gives a ball."""

    whole: fmpq
    weights: dict[int, fmpq]

    def __add__(self, other: Any) -> Any:
        if type(other) is fmpq:
            return _combination(self.whole + other, self.weights)
        if type(other) is not Logarithm:
            return arb(self) + other
        primes = sorted({*self.weights, *other.weights})
        weights = {p: self.weights.get(p, ZERO) + other.weights.get(p, ZERO) for p in primes}
        return _combination(self.whole + other.whole, weights)

    def __mul__(self, other: Any) -> Any:
        if type(other) is not fmpq:
            return arb(self) * (arb(other) if type(other) is Logarithm else other)
        return _combination(self.whole * other, {p: weight * other for p, weight in self.weights.items()})

    __radd__, __rmul__ = __add__, __mul__


def _combination(whole: fmpq, weights: dict[int, fmpq]) -> Finite:
    weights = {prime: weight for prime, weight in weights.items() if weight}
    if not weights:
        return whole
    result = Logarithm(sum((arb(prime).log() * weight for prime, weight in weights.items()), arb(whole)))
    result.whole, result.weights = whole, weights
    return result


def logarithm(x: Finite) -> Finite:
    """The logarithm of a positive number, which keeps its form if the number is a short rational."""
    if type(x) is not fmpq or x.height_bits() > _MOST_FACTORED_BITS:
        return elementary.log(x)
    factors = [*x.p.factor(), *((prime, -power) for prime, power in x.q.factor())]
    return _combination(ZERO, {int(prime): fmpq(power) for prime, power in factors})


def without_form(x: Finite) -> Finite:
    """A `Logarithm` as a plain ball, which is what the kernel's tests of `type(x) is arb` expect."""
    return arb(x) if type(x) is Logarithm else x

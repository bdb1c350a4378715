"""What is known in one case of a proof, and the signs that follow from it."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple, TypeAlias

from flint import fmpq_mpoly

from verify.analysis.algebra.ratios import Ratio, Ring, monic

# The signs that a value may have. More are always safe.
Signs: TypeAlias = frozenset[int]
NEGATIVE, ZERO, POSITIVE = frozenset({-1}), frozenset({0}), frozenset({1})
NONZERO = NEGATIVE | POSITIVE
ANY = NONZERO | ZERO


class EmptyCase(Exception):
    """What is known contradicts itself, so there is nothing to prove."""


class Bound(NamedTuple):
    """An end of the range of an atom, in terms of older atoms."""

    end: fmpq_mpoly
    closed: bool


def _times(a: Signs, b: Signs) -> Signs:
    return frozenset(x * y for x in a for y in b)


def _leading_sign(polynomial: fmpq_mpoly) -> Signs:
    return ZERO if polynomial.is_zero() else POSITIVE if polynomial.leading_coefficient() > 0 else NEGATIVE


class Knowledge:
    def __init__(self, ring: Ring) -> None:
        self.ring = ring
        # Polynomials that were found to be 0, each of them its newest atom plus terms in older ones.
        self.equations: list[fmpq_mpoly] = []
        # By the index of an atom, and 1 for its lower bound or -1 for its upper one.
        self._bounds: dict[tuple[int, int], Bound] = {}
        self._facts: dict[str, Signs] = {}
        self._derived: dict[str, Signs] = {}

    def signs(self, value: Ratio) -> Signs:
        above = self.signs_of(value.above)
        return above if above in (ANY, ZERO) else _times(above, self.signs_of(value.below) - ZERO)

    def signs_of(self, polynomial: fmpq_mpoly) -> Signs:
        scale = _leading_sign(polynomial)
        if polynomial.is_constant():
            return scale
        polynomial = monic(polynomial)
        key = self.ring.key(polynomial)
        if key not in self._derived:
            signs = self._facts.get(key, ANY)
            if len(signs) > 1 and (factors := self.ring.factors(polynomial))[0][0] != polynomial:
                signs &= self._of_product(factors)
            if len(signs) > 1:
                signs &= self._from_bounds(polynomial)
            if not signs:
                raise EmptyCase
            self._derived[key] = signs
        return _times(scale, self._derived[key])

    def _of_product(self, factors: Iterable[tuple[fmpq_mpoly, int]]) -> Signs:
        signs = POSITIVE
        for factor, power in factors:
            signs = _times(signs, frozenset(sign**power for sign in self.signs_of(factor)))
        return signs

    def _from_bounds(self, polynomial: fmpq_mpoly) -> Signs:
        """Put the newest atom as a function of t ≥ 0, and ask for the signs of the coefficients in t."""
        ring, index = self.ring, self.ring.newest(polynomial)
        t, coefficients = ring.context.gen(index), ring.coefficients(polynomial, index)
        lower, upper = self._bounds.get((index, 1)), self._bounds.get((index, -1))

        def along(above: fmpq_mpoly, below: fmpq_mpoly, *, has_start: bool, has_end: bool = False) -> Signs:
            result, scale = coefficients[-1], ring.one
            for coefficient in reversed(coefficients[:-1]):
                scale = ring.product(scale, below)
                result = ring.product(result, above) + ring.product(coefficient, scale)
            terms = ring.coefficients(result, index)
            terms += [ring.one * 0] * (len(coefficients) - len(terms))
            signs = self._of_sum(terms)
            if has_start and signs != ANY:
                signs |= self.signs_of(terms[0])
            return signs | self.signs_of(terms[-1]) if has_end and signs != ANY else signs

        if lower and upper:
            return along(lower.end + upper.end * t, 1 + t, has_start=lower.closed, has_end=upper.closed)
        if lower:
            return along(lower.end + t, ring.one, has_start=lower.closed)
        if upper:
            return along(upper.end - t, ring.one, has_start=upper.closed)
        if len(coefficients) == 2:
            return ANY
        return along(t, ring.one, has_start=True) | along(-t, ring.one, has_start=False)

    def _of_sum(self, terms: Iterable[fmpq_mpoly]) -> Signs:
        """The signs of a sum of `terms` with positive weights."""
        total = ZERO
        for term in terms:
            signs = self.signs_of(term)
            if total | signs >= NONZERO:
                return ANY
            total = frozenset(a or b for a in total for b in signs)
        return total

    def assume(self, value: Ratio, signs: Signs) -> None:
        self.assume_of(value.above, _times(signs, self.signs_of(value.below) - ZERO))

    def assume_of(self, polynomial: fmpq_mpoly, signs: Signs) -> None:
        known = self.signs_of(polynomial)
        if not signs & known:
            raise EmptyCase
        if polynomial.is_constant() or (known <= signs and known != ZERO):
            return
        signs, polynomial = _times(signs & known, _leading_sign(polynomial)), monic(polynomial)
        self._facts[self.ring.key(polynomial)] = signs
        self._derived.clear()
        factors = self.ring.factors(polynomial)
        if factors[0][0] == polynomial:
            self._solve(polynomial, signs)
            return
        for factor, power in factors:
            rest = self._of_product(other for other in factors if other[0] is not factor)
            fitting = (sign for sign in ANY if _times(frozenset({sign**power}), rest) & signs)
            self.assume_of(factor, frozenset(fitting))

    def _solve(self, polynomial: fmpq_mpoly, signs: Signs) -> None:
        """Turn the signs of a monic polynomial into an equation or a bound for its newest atom."""
        index = self.ring.newest(polynomial)
        rest, slope, *higher = self.ring.coefficients(polynomial, index)
        if higher or not slope.is_one() or signs >= NONZERO:
            return
        if signs == ZERO:
            self.equations.append(polynomial)
            return
        [side], bound = signs - ZERO, Bound(-rest, closed=0 in signs)
        self._bounds[index, side] = bound
        self._derived.clear()
        if opposite := self._bounds.get((index, -side)):
            width = (opposite.end - bound.end) * side
            self.assume_of(width, POSITIVE | ZERO if bound.closed and opposite.closed else POSITIVE)

    def bound(self, atom: fmpq_mpoly, signs: Signs, end: int = 0) -> None:
        """Give a new atom a bound: `signs` are those of atom − end."""
        if len(signs - ZERO) == 1:
            [side] = signs - ZERO
            self._bounds[self.ring.newest(atom), side] = Bound(self.ring.one * end, closed=0 in signs)

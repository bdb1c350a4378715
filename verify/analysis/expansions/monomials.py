"""Sums of monomials t^a·(log t)^b·(log log t)^c that hold, with their remainder, for all t ≥ T."""

from __future__ import annotations

import math
from collections.abc import Callable
from contextlib import suppress
from operator import itemgetter
from typing import Any, TypeAlias

from flint import arb, fmpq

from verify.analysis.expansions.constants import BALLS, Taylor
from verify.analysis.expansions.power_series import composition, valuation
from verify.kernel.numbers.reals import ONE, ZERO, Finite, finite, sign
from verify.kernel.numbers.truth import Undecided

# The exact powers (a, b, c). Tuples compare as the monomials do for large t.
Monomial: TypeAlias = tuple[Any, Any, Any]
Term: TypeAlias = tuple[Monomial, Finite]

UNIT, LINEAR, LOG, LOG_LOG = (0, 0, 0), (1, 0, 0), (0, 1, 0), (0, 0, 1)
UP_TO_ONE = arb(0.5, 0.5)
# In degrees for each term that is kept.
_SPARSEST = 4


def times(m: Monomial, n: Monomial) -> Monomial:
    return m[0] + n[0], m[1] + n[1], m[2] + n[2]


def over(m: Monomial, n: Monomial) -> Monomial:
    return m[0] - n[0], m[1] - n[1], m[2] - n[2]


def raised(m: Monomial, power: Finite) -> Monomial:
    # Python's integers hash thirty times faster than an fmpq.
    a, b, c = (int(p.p) if (p := power * entry).q == 1 else p for entry in m)
    return a, b, c


class Tail:
    """The set t ≥ T, given by log T > 1, and how many terms an expansion on it keeps."""

    constants = BALLS

    def __init__(self, log_start: arb, order: int, *, integer: bool = False) -> None:
        self.order, self.integer = order, integer
        self.logs = log_start, log_start.log(), log_start.log().log()
        self._ranges = {UNIT: arb(1)}

    def at_start(self, m: Monomial) -> arb:
        """The value of a monomial at t = T."""
        return (m[0] * self.logs[0] + m[1] * self.logs[1] + m[2] * self.logs[2]).exp()

    def range(self, m: Monomial) -> arb:
        """A ball that holds all values of a bounded monomial."""
        values = self._ranges.get(m)
        if values is None:
            a, b, c = m
            slope = max(c, 0) / self.logs[1] + (max(b, 0) if a else b)
            if m > UNIT or not a + slope / self.logs[0] <= 0:
                raise Undecided("a term is not yet falling")
            values = self._ranges[m] = UP_TO_ONE * self.at_start(m).upper()
        return values

    def term(self, coefficient: Finite, monomial: Monomial = UNIT, *, loose: bool = False) -> Expansion:
        if coefficient == 0:
            return Expansion(self, [])
        return Expansion(self, [(monomial, finite(coefficient))], loose)


class Expansion:
    """Terms in falling order. Their coefficients are constants, which may be known only as balls.

    If it is `loose`, the last coefficient instead varies with t inside its ball: that term is the remainder.
    """

    __slots__ = ("loose", "tail", "terms")

    def __init__(self, tail: Tail, terms: list[Term], loose: bool = False) -> None:
        self.tail, self.terms, self.loose = tail, terms, loose

    def __bool__(self) -> bool:
        return bool(self.terms)

    @property
    def leading(self) -> Monomial:
        return self.terms[0][0]

    def _collected(self, sums: dict[Monomial, Finite], remainders: list[Monomial]) -> Expansion:
        terms = sorted((term for term in sums.items() if not term[1] == 0), key=itemgetter(0), reverse=True)  # noqa: SIM201
        if len(terms) > self.tail.order + 1:
            remainders.append(terms[self.tail.order][0])
        if not remainders:
            return Expansion(self.tail, terms)
        last, rest, kept = max(remainders), arb(0), []
        for term in terms:
            if term[0] > last:
                kept.append(term)
            else:
                rest += term[1] * self.tail.range(over(term[0], last))
        return Expansion(self.tail, [*kept, (last, finite(rest))], loose=True)

    def __add__(self, other: Expansion) -> Expansion:
        if not (self.terms and other.terms):
            return self if self.terms else other
        sums = dict(self.terms)
        for monomial, coefficient in other.terms:
            sums[monomial] = sums.get(monomial, ZERO) + coefficient
        return self._collected(sums, [part.terms[-1][0] for part in (self, other) if part.loose])

    def __mul__(self, other: Expansion) -> Expansion:
        if not (self.terms and other.terms):
            return other if self.terms else self
        for many, single in (self, other), (other, self):
            if len(single.terms) == 1 and not single.loose:
                return many.scaled(single.terms[0][1], single.leading)
        sums: dict[Monomial, Finite] = {}
        for (a, b, c), x in self.terms:
            for (d, e, f), y in other.terms:
                monomial = a + d, b + e, c + f
                sums[monomial] = sums.get(monomial, ZERO) + x * y
        pairs = (self, other), (other, self)
        return self._collected(sums, [times(p.terms[-1][0], q.leading) for p, q in pairs if p.loose])

    def scaled(self, factor: Finite, monomial: Monomial = UNIT) -> Expansion:
        if factor == 0:
            return Expansion(self.tail, [])
        if monomial is UNIT:
            return Expansion(self.tail, [(m, c * factor) for m, c in self.terms], self.loose)
        return Expansion(self.tail, [(times(m, monomial), c * factor) for m, c in self.terms], self.loose)

    def select(self, wanted: Callable[[Monomial], bool]) -> Expansion:
        terms = [term for term in self.terms if wanted(term[0])]
        return Expansion(self.tail, terms, self.loose and wanted(self.terms[-1][0]))

    def coefficient(self, monomial: Monomial) -> Finite:
        return next((c for m, c in self.terms if m == monomial), ZERO)

    def range(self, unit: Monomial = UNIT) -> arb:
        """A ball that holds all values of self / unit."""
        return sum((c * self.tail.range(over(m, unit)) for m, c in self.terms), arb(0))

    def sign(self) -> int:
        if direction := sign(self.range(self.leading)):
            return direction
        raise Undecided("a value may be 0")

    def supremum(self) -> arb:
        """An upper bound on a sum of growing terms that is led by a negative one."""
        bounds, fallen = [], arb(0)
        # A leading term may be too faint to outweigh the rest yet, while the next one does.
        for index, (monomial, coefficient) in enumerate(self.terms):
            if not coefficient < 0:
                break
            with suppress(Undecided):
                least = 1 / self.tail.range(over(UNIT, monomial)).upper()
                slope = Expansion(self.tail, self.terms[index:]).range(monomial).upper()
                if slope < 0:
                    bounds.append((fallen + slope * least).upper())
                fallen += coefficient * least
        if not bounds:
            raise Undecided("a term is not yet falling")
        return min(bounds)

    def normalised(self) -> Expansion:
        """self divided by its leading term."""
        (monomial, coefficient), *others = self.terms
        if not others:
            return self.tail.term(ONE)
        terms = [(raised(over(m, monomial), ONE), c / coefficient) for m, c in others]
        return Expansion(self.tail, [(UNIT, ONE), *terms], self.loose)

    def composed(self, taylor: Taylor) -> Expansion:
        """A smooth function of a bounded expansion, with Lagrange's remainder."""
        tail, values = self.tail, self.range()
        limit, step = self.coefficient(UNIT), self.select(lambda m: m < UNIT)
        if not step:
            return tail.term(taylor(limit, 1)[0], loose=self.loose)
        remainder = finite(taylor(values.union(arb(limit)), tail.order + 1)[-1])
        coefficients = list(map(finite, taylor(limit, tail.order)))
        if {fmpq, arb}.issuperset(map(type, coefficients)) and (polynomial := step._as_polynomial()):
            return step._composed_polynomial([*coefficients, remainder], *polynomial)
        total, power = tail.term(ZERO), tail.term(ONE)
        for coefficient in coefficients:
            total += power.scaled(coefficient)
            power *= step
        return total + power * tail.term(remainder, loose=True)

    def _as_polynomial(self) -> tuple[list[Finite], Any] | None:
        """If falling terms are a short polynomial in one power of t: its coefficients, and that power."""
        if any(m[1] or m[2] or type(c) not in (fmpq, arb) for m, c in self.terms):
            return None
        scale = math.lcm(*(int(m[0].denominator) for m, _ in self.terms))
        degrees = [int(-m[0] * scale) for m, _ in self.terms]
        unit = math.gcd(*degrees)
        if max(degrees[0] * self.tail.order, degrees[-1]) > _SPARSEST * self.tail.order * unit:
            return None
        coefficients: list[Finite] = [ZERO] * (degrees[-1] // unit + 1)
        for degree, (_, coefficient) in zip(degrees, self.terms, strict=True):
            coefficients[degree // unit] = coefficient
        if self.loose:
            coefficients[-1] = arb(coefficients[-1])
        return coefficients, -unit if scale == 1 else fmpq(-unit, scale)

    def _composed_polynomial(self, outer: list[Finite], inner: list[Finite], power: Any) -> Expansion:
        # The least degree that a coefficient which varies can reach: the last of `outer`, or of `inner`.
        degree = self.tail.order * valuation(inner)
        if self.loose:
            degree = min(degree, len(inner) - 1 + (valuation(outer) - 1) * valuation(inner))
        coefficients = composition(outer, inner, degree, self.tail.range((power, 0, 0)))
        powers = (k * power for k in range(degree + 1))
        monomials = [(int(a) if a.denominator == 1 else a, 0, 0) for a in powers]
        sums = dict(zip(monomials, map(finite, coefficients), strict=True))
        return self._collected(sums, [] if coefficients[-1] == 0 else [monomials[-1]])

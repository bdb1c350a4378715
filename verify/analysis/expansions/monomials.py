"""Sums of monomials t^a·(log t)^b·(log log t)^c that hold, with their remainder, for all t ≥ T."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from operator import itemgetter
from typing import Any, TypeAlias

from flint import arb

from verify.kernel.numbers.reals import ONE, ZERO, Finite, finite, sign
from verify.kernel.numbers.truth import Undecided

# The exact powers (a, b, c). Tuples compare as the monomials do for large t.
Monomial: TypeAlias = tuple[Any, Any, Any]
Term: TypeAlias = tuple[Monomial, Finite]
# The first so many Taylor coefficients of a function at a point, or over a ball.
Taylor: TypeAlias = Callable[[Finite, int], list[Finite]]

UNIT, LINEAR, LOG, LOG_LOG = (0, 0, 0), (1, 0, 0), (0, 1, 0), (0, 0, 1)
UP_TO_ONE = arb(0.5, 0.5)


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
        remainder = tail.term(taylor(values.union(arb(limit)), tail.order + 1)[-1], loose=True)
        total, power = tail.term(ZERO), tail.term(ONE)
        for coefficient in taylor(limit, tail.order):
            total += power.scaled(finite(coefficient))
            power *= step
        return total + power * remainder

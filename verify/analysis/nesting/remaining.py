"""The integrals and sums that stay after rewriting, and their enclosures where their arguments vary."""

from __future__ import annotations

from bisect import bisect
from dataclasses import dataclass, field
from typing import Any

from flint import arb, fmpq

from verify.analysis.expansions.germs import Germ
from verify.analysis.expansions.monomials import LINEAR, UNIT, Expansion, over, times
from verify.analysis.expansions.tails import tail_integral
from verify.analysis.integrals import Integral
from verify.analysis.integration.discs import Disc, averaged
from verify.analysis.integration.integrand import Integrand, spend_shared
from verify.analysis.series import MAX_LEADING_TERMS, Series
from verify.analysis.varying import Extensible, Varying, lowered, varying_arithmetic
from verify.kernel.binders import Lambda
from verify.kernel.graph import Expr, walk
from verify.kernel.numbers.reals import INF, ONE, ZERO, Finite, Infinity, Real, finite
from verify.kernel.numbers.truth import TooLong, Undecided

_STRIPS, _NARROWEST = 8, fmpq(1, 256)
# In evaluations at a point: what it takes to set an integral up.
_OVERHEAD = 40
_ADD, _SUBTRACT, _MULTIPLY = (varying_arithmetic(Expr(op)) for op in "+-*")


@dataclass(frozen=True)
class PlainIntegral(Integral, Extensible):
    """An integral that is not rewritten again."""

    def enclose(self, lower: Real, upper: Real, *parameters: Real) -> Real:
        spend_shared(_OVERHEAD)
        return self.directly(lower, upper, *parameters)

    def on_set(self, lower: Any, upper: Any, *parameters: Any) -> Any:
        """The length of the range times the mean of the integrand, which is enclosed strip by strip."""
        if Infinity in (type(lower), type(upper)):
            raise TooLong("an inner integral over an infinite range has no form that can be analysed")
        sample = next(x for x in (lower, upper, *parameters) if isinstance(x, Varying))
        evaluate = lowered(self.function, all_vary=True).compiled(varying_arithmetic)
        length, cost = _SUBTRACT(upper, lower), 1 + len(walk(self.function.body)) // 2
        if not isinstance(sample, Disc | Germ):
            raise Undecided("an inner integral cannot be analysed")
        parts, pending = [], [(fmpq(index, _STRIPS), fmpq(1, _STRIPS)) for index in range(_STRIPS)]
        while pending:
            start, width = pending.pop()
            spend_shared(cost)
            share: Any = arb(start + width / 2, width / 2)
            if isinstance(sample, Germ):
                share = sample.constant(share, loose=True)
            try:
                parts.append((width, evaluate(_ADD(lower, _MULTIPLY(length, share)), *parameters)))
            except Undecided as error:
                if isinstance(error, TooLong) or width <= _NARROWEST:
                    raise
                pending += [(start, width / 2), (start + width / 2, width / 2)]
        if isinstance(sample, Germ):
            return _MULTIPLY(length, sum((_MULTIPLY(*part) for part in parts), sample.constant(ZERO)))
        discs = [(width, x if isinstance(x, Disc) else Disc(arb(finite(x)))) for width, x in parts]
        return _MULTIPLY(length, averaged(discs))


@dataclass(frozen=True)
class PlainSeries(Series):
    """A sum that is not rewritten again."""

    def enclose(self, start: Real, stop: Real, *parameters: Real) -> Real:
        return self.directly(start, stop, *parameters)


@dataclass(frozen=True, eq=False)
class PartialSum(Extensible):
    """n ↦ the sum of a term over range(start, n), whose moduli sum to at most `bound`."""

    term: Integrand
    start: int
    bound: arb
    _sums: list[Real] = field(default_factory=lambda: [ZERO])
    name, is_finite = "partial sum", True

    def enclose(self, stop: Real) -> Real:
        if not (type(stop) is fmpq and stop.q == 1):
            raise Undecided("an end of a sum is not known to be an integer")
        if (count := max(int(stop.p) - self.start, 0)) > MAX_LEADING_TERMS:
            raise TooLong(f"an inner sum has more than {MAX_LEADING_TERMS} terms")
        for k in range(len(self._sums) - 1, count):
            self._sums.append(self._sums[-1] + arb(finite(self.term.value(fmpq(self.start + k)))))
        return self._sums[count]

    def on_set(self, stop: Any) -> Any:
        if not isinstance(stop, Germ):
            raise Undecided("a sum with a varying end cannot be analysed")
        return stop.constant(arb(0, self.bound.upper()), loose=True)


@dataclass(frozen=True, eq=False)
class Primitive(Extensible):
    """u ↦ the integral of a function from the one point that it is made with, to u."""

    function: Lambda
    parameters: tuple[Real, ...]
    # Sorted points at which it is known, with its values there. A new point starts from the nearest.
    _points: list[fmpq]
    _values: list[Real] = field(default_factory=lambda: [ZERO])
    _limits: dict[str, Finite] = field(default_factory=dict)
    name, is_finite = "primitive", True

    def enclose(self, u: Real) -> Finite:
        if type(u) is Infinity:
            raise Undecided("an end of an integral may be infinite")
        point = finite(u).mid().fmpq() if isinstance(u, arb) else u
        index = bisect(self._points, point)
        near = min(
            {max(index - 1, 0), min(index, len(self._points) - 1)}, key=lambda i: abs(self._points[i] - point)
        )
        value = self._values[near]
        if self._points[near] != point:
            value += self._integral(self._points[near], point)
            self._points.insert(index, point)
            self._values.insert(index, value)
        if isinstance(u, arb) and not u.is_exact():
            value += arb(0, u.rad()) * finite(Integrand(self.function, self.parameters).value(u))
        return finite(value)

    def _integral(self, lower: Real, upper: Real) -> Finite:
        return finite(PlainIntegral(self.function).enclose(lower, upper, *self.parameters))

    def on_set(self, u: Any) -> Any:
        integrand = Integrand(self.function, self.parameters)
        if isinstance(u, Disc):
            centre, radius = u.covering()
            steepest = finite(integrand.on_disc(centre, radius).bound())
            return Disc.near(arb(self.enclose(centre)), steepest * radius)
        if not isinstance(u, Germ) or u.exponent or u.offset != 0 or u.factor.loose:
            raise Undecided("an inner integral has no known expansion")
        # u(t) is exactly a sum of powers. What is left to its limit is the integral of g(u)·u' from t on.
        moving = [(m, c) for m, c in u.factor.terms if m != UNIT]
        if any(m[1] or m[2] for m, _ in moving):
            raise Undecided("an inner integral has no known expansion")
        speed = Germ(Expansion(u.tail, [(over(m, LINEAR), c * m[0]) for m, c in moving]))
        limit = INF * u.sign() if u.is_unbounded() else u.factor.coefficient(UNIT)
        return _SUBTRACT(self._at_limit(limit), _rest(integrand.on_tail(u) * speed).simplest())

    def _at_limit(self, limit: Real) -> Finite:
        if isinstance(limit, arb):
            return self.enclose(limit)
        if str(limit) not in self._limits:
            self._limits[str(limit)] = finite(self._values[0]) + self._integral(self._points[0], limit)
        return self._limits[str(limit)]


def _rest(density: Germ) -> Germ:
    """The integral from t on. A remainder keeps its ball, as its monomial is positive."""
    factor = density.factor
    if not factor:
        return density
    if not density.exponent and factor.leading[0] < -1 and not any(m[1] or m[2] for m, _ in factor.terms):
        terms = [(times(m, LINEAR), c / (-ONE - m[0])) for m, c in factor.terms]
        return Germ(Expansion(density.tail, terms, factor.loose), None, density.offset)
    return density.constant(arb(0, tail_integral(density.absolute()).abs_upper()), loose=True)

"""The functions that forms are made of, each with the rules that show it to be convex or concave."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache, reduce
from typing import Any

from flint import arb, fmpq

from verify.analysis.derivatives import slope
from verify.analysis.simplex_extrema.forms import (
    CONCAVE,
    CONVEX,
    Atom,
    Bounds,
    Everywhere,
    Form,
    Multiplying,
    Probe,
    Smoothed,
    Table,
)
from verify.kernel.compiler import compile_graph
from verify.kernel.evaluate import real_arithmetic
from verify.kernel.graph import NotDifferentiable, apply, variable
from verify.kernel.numbers import elementary
from verify.kernel.numbers.reals import (
    HALF,
    INF,
    NEG_INF,
    ONE,
    ZERO,
    Finite,
    Real,
    finite,
    less_equal,
    maximum,
    minimum,
)
from verify.kernel.numbers.truth import TRUE, Undecided

_Tangent = tuple[Finite, Sequence[Finite]]


class Log(Atom):
    """Of a positive form."""

    def value(self, *values: Real) -> Real:
        return NEG_INF if values[0] == 0 else elementary.log(values[0])

    def tangent(self, probe: Probe, *values: Finite) -> _Tangent:
        return elementary.log(values[0]), [1 / values[0]]

    def bends(self, probe: Probe, *values: Finite) -> Table:
        return [[-1 / (values[0] * values[0])]]

    def bounds(self) -> Bounds:
        lower, upper = self.arguments[0].bounds
        return self.value(lower), self.value(upper)

    def curvature(self) -> int:
        [u] = self.arguments
        if u.has_curvature(CONCAVE):
            return CONCAVE
        return CONVEX * _is_positive_sum(u, lambda atom: type(atom) is Exp and atom.curvature() == CONVEX)


def _is_positive_sum(form: Form, is_wanted: Callable[[Atom], bool]) -> bool:
    """Whether it is a constant ≥ 0 plus positive multiples of such atoms."""
    offset = form.offset
    return offset is not None and offset >= 0 and all(w > 0 and is_wanted(a) for a, w in form.terms.items())


class Exp(Atom):
    def value(self, *values: Real) -> Real:
        return elementary.exp(values[0])

    def tangent(self, probe: Probe, *values: Finite) -> _Tangent:
        value = elementary.exp(values[0])
        return value, [value]

    def bends(self, probe: Probe, *values: Finite) -> Table:
        return [[elementary.exp(values[0])]]

    def bounds(self) -> Bounds:
        lower, upper = self.arguments[0].bounds
        return self.value(lower), self.value(upper)

    def curvature(self) -> int:
        return CONVEX * self.arguments[0].has_curvature(CONVEX)

    def is_positive(self) -> bool:
        return True


class Power(Multiplying):
    """A constant power: any of a positive form, a positive one of a form ≥ 0, or a natural one of any."""

    def __init__(self, base: Form, exponent: Finite) -> None:
        super().__init__(base)
        self.base, self.exponent = base, exponent
        self.is_even = type(exponent) is fmpq and (exponent / 2).q == 1

    def _raised(self, x: Any, exponent: Finite) -> Any:
        # A jet may put a base ≥ 0 below 0. The power of its positive part keeps rising, as the rules need.
        if self.base.is_nonnegative and type(x) in (fmpq, arb) and not x > 0:
            if x <= 0:
                return INF if exponent < 0 else elementary.power(ZERO, exponent)
            if exponent > 0:
                return arb(elementary.power(x.upper(), exponent)).union(arb(0))
        return elementary.power(x, exponent)

    def value(self, *values: Real) -> Real:
        result: Real = self._raised(values[0], self.exponent)
        return result

    def tangent(self, probe: Probe, *values: Finite) -> _Tangent:
        [x], p = values, self.exponent
        return finite(self._raised(x, p)), [p * finite(self._raised(x, p - 1))]

    def bends(self, probe: Probe, *values: Finite) -> Table:
        [x], p = values, self.exponent
        return [[ZERO if p < 2 and not x > 0 else p * (p - 1) * finite(self._raised(x, p - 2))]]

    def bounds(self) -> Bounds:
        a, b = map(self.value, self.base.bounds)
        return ZERO if self.is_even and not self.base.is_nonnegative else minimum(a, b), maximum(a, b)

    def curvature(self) -> int:
        u, p = self.base, self.exponent
        if not u.is_nonnegative:
            return CONVEX * (self.is_even and not u.terms)
        if (p > 1 and u.has_curvature(CONVEX)) or (p < 0 and u.has_curvature(CONCAVE)):
            return CONVEX
        if p > 0 and p < 1 and u.has_curvature(CONCAVE):
            return CONCAVE
        return CONVEX if self._is_norm() else _curvature_of_monomial(self)

    def _is_norm(self) -> bool:
        """Whether it is (c + Σ w·|u|^q)^p with affine u, one q > 1, and p·q ≥ 1."""
        first = next(iter(self.base.terms), None)
        if not (type(first) is Power and first.exponent > 1 and first.exponent * self.exponent >= 1):
            return False
        return _is_positive_sum(
            self.base,
            lambda atom: (
                type(atom) is Power
                and atom.exponent == first.exponent
                and not atom.base.terms
                and atom.curvature() == CONVEX
            ),
        )

    def is_positive(self) -> bool:
        return self.base.is_positive

    def factors(self) -> tuple[Form, ...] | None:
        return (self.base, self.base) if self.exponent == 2 and not self.base.terms else None


class Product(Multiplying):
    def value(self, *values: Real) -> Real:
        return values[0] * values[1]

    def tangent(self, probe: Probe, *values: Finite) -> _Tangent:
        return values[0] * values[1], values[::-1]

    def bends(self, probe: Probe, *values: Finite) -> Table:
        return [[ZERO, ONE], [ONE, ZERO]]

    def bounds(self) -> Bounds:
        u, v = self.arguments
        ends = [ZERO if a == 0 or b == 0 else a * b for a in u.bounds for b in v.bounds]
        return reduce(minimum, ends), reduce(maximum, ends)

    def curvature(self) -> int:
        return _curvature_of_monomial(self)

    def is_positive(self) -> bool:
        return all(form.is_positive for form in self.arguments)

    def factors(self) -> tuple[Form, ...] | None:
        return None if any(form.terms for form in self.arguments) else self.arguments


def monomial(form: Form) -> list[tuple[Form, Finite]] | None:
    """Affine forms u and powers a, if `form` is a positive multiple of Π |u|^a."""
    if not form.terms:
        return [(form, ONE)] if form.is_positive else None
    match form.lone_term:
        case Power() as atom, weight if weight > 0:
            if atom.is_even and not atom.base.terms:
                return [(atom.base, atom.exponent)]
            inner = monomial(atom.base)
            return inner and [(u, a * atom.exponent) for u, a in inner]
        case Product() as atom, weight if weight > 0:
            left, right = map(monomial, atom.arguments)
            return left and right and left + right
    return None


def _curvature_of_monomial(atom: Atom) -> int:
    """A weighted geometric mean is concave. 1/Π u^a is convex, and so is |v|^b/Π u^a for b ≥ 1 + Σ a."""
    if not (powers := monomial(Form.of(atom))):
        return 0
    degree = sum((a for _, a in powers), ZERO)
    if degree <= 1 and all(a > 0 and u.is_positive for u, a in powers):
        return CONCAVE
    above = [a for u, a in powers if not (a < 0 and u.is_positive)]
    return CONVEX * (not above or (len(above) == 1 and degree >= 1))


class RelativeEntropy(Atom):
    """u·log(u/v), for positive affine forms."""

    def value(self, *values: Real) -> Real:
        return elementary.xlog_ratio(values[0], *values)

    def tangent(self, probe: Probe, *values: Finite) -> _Tangent:
        u, v = values
        if not (u > 0 and v > 0):
            raise Undecided("a slope may be infinite")
        logarithm = elementary.log(ratio := u / v)
        return u * logarithm, [logarithm + 1, -ratio]

    def bends(self, probe: Probe, *values: Finite) -> Table:
        u, v = values
        return [[1 / u, -1 / v], [-1 / v, u / (v * v)]]

    def bounds(self) -> Bounds:
        # It is convex, at least u − v, and at least −v/e.
        u, v = self.arguments
        lower = maximum((u + -v).bounds[0], v.bounds[1] * fmpq(-3, 8))
        return lower, reduce(maximum, map(self.value, u.corners, v.corners))

    def curvature(self) -> int:
        return CONVEX


class Larger(Atom):
    """max(u, v), which is known to be at least `floor`."""

    def __init__(self, u: Form, v: Form, floor: Real = NEG_INF) -> None:
        super().__init__(u, v)
        self.floor = floor

    def value(self, *values: Real) -> Real:
        return maximum(*values)

    def _hyperbola(self, probe: Smoothed, u: Finite, v: Finite) -> tuple[arb, arb, arb]:
        if self not in probe.scales:
            a, b = (probe.jet(form).slopes for form in self.arguments)
            spread = max(arb(x - y - a[0] + b[0]).abs_upper() for x, y in zip(a, b, strict=True))
            probe.scales[self] = (spread + abs(arb(u - v))).mid() or arb(1)
        width, half = probe.softness * probe.scales[self], arb(u - v) / 2
        return width, half, (half * half + width * width).sqrt()

    def tangent(self, probe: Probe, *values: Finite) -> _Tangent:
        u, v = values
        if isinstance(probe, Smoothed):
            width, half, length = self._hyperbola(probe, u, v)
            probe.shares[self] = rounded = (1 + half / length) / 2
            return (u + v) / 2 + length - width, [rounded, 1 - rounded]
        share: Finite = ONE if u > v else ZERO if u < v else HALF
        if isinstance(probe, Everywhere):
            share = arb(0.5, 0.5) if share is HALF else share
            return maximum(u, v), [share, 1 - share]
        share = probe.shares.get(self, share)
        return share * u + (1 - share) * v, [share, 1 - share]

    def bends(self, probe: Probe, *values: Finite) -> Table:
        assert isinstance(probe, Smoothed)
        width, _, length = self._hyperbola(probe, *values)
        bend = width * width / (4 * length**3)
        return [[bend, -bend], [-bend, bend]]

    def bounds(self) -> Bounds:
        (a, b), (c, d) = (form.bounds for form in self.arguments)
        lower = maximum(a, c)
        return lower if less_equal(self.floor, lower) is TRUE else self.floor, maximum(b, d)

    def curvature(self) -> int:
        return CONVEX * all(form.has_curvature(CONVEX) for form in self.arguments)

    def is_positive(self) -> bool:
        return any(form.is_positive for form in self.arguments)


@cache
def _derivatives(op: str) -> list[Callable[[Real], Real]]:
    x = variable("x")
    try:
        first = slope(apply(op, x), x)
        return [compile_graph(body, [x], real_arithmetic) for body in (apply(op, x), first, slope(first, x))]
    except NotDifferentiable as error:
        raise Undecided(str(error)) from None


class Smooth(Atom):
    """Any other operator, by its record. Making one shows that it has a slope all over its argument."""

    def __init__(self, op: str, u: Form) -> None:
        super().__init__(u)
        self._function, self._slope, self._bend = _derivatives(op)
        self._span = reduce(arb.union, (arb(finite(end)) for end in u.bounds))
        self._values = arb(finite(self._function(self._span)))
        finite(self._slope(self._span))

    def value(self, *values: Real) -> Real:
        return self._function(values[0])

    def tangent(self, probe: Probe, *values: Finite) -> _Tangent:
        return finite(self._function(values[0])), [finite(self._slope(values[0]))]

    def bends(self, probe: Probe, *values: Finite) -> Table:
        return [[finite(self._bend(values[0]))]]

    def bounds(self) -> Bounds:
        return self._values.lower(), self._values.upper()

    def curvature(self) -> int:
        with suppress(Undecided):
            if not self.arguments[0].terms:
                bend = finite(self._bend(self._span))
                return CONVEX if bend >= 0 else CONCAVE if bend <= 0 else 0
        return 0

"""The extended reals: exact rationals, balls and the two infinities, with their order."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from decimal import Decimal
from fractions import Fraction
from numbers import Rational
from typing import TypeAlias, TypeVar, cast, final

from flint import arb, ctx, fmpq, fmpz

from verify.kernel.numbers.truth import FALSE, TRUE, UNKNOWN, Truth, Undecided, Undefined

Exact: TypeAlias = int | Fraction | Decimal | fmpz | fmpq

ZERO, ONE, HALF = fmpq(0), fmpq(1), fmpq(1, 2)
PRECISIONS = (192, 512, 4096)


@final
class Infinity:
    """+∞ or −∞. `INF` and `NEG_INF` are the only instances."""

    def __init__(self, direction: int) -> None:
        self.direction = direction

    def __neg__(self) -> Infinity:
        return NEG_INF if self is INF else INF

    def __abs__(self) -> Infinity:
        return INF

    def __add__(self, other: Real | int) -> Infinity:
        if other is -self:
            raise Undefined("inf - inf")
        return self

    def __sub__(self, other: Real | int) -> Infinity:
        return self.__add__(-other)

    def __rsub__(self, other: Real | int) -> Infinity:
        return -self

    def __mul__(self, other: Real | int) -> Infinity:
        direction = sign(other)
        if direction == 0:
            raise Undefined("0 * inf")
        return self if direction > 0 else -self

    __radd__, __rmul__ = __add__, __mul__

    def __float__(self) -> float:
        return self.direction * math.inf

    def __repr__(self) -> str:
        return "inf" if self is INF else "-inf"

    def __reduce__(self) -> str:
        return "INF" if self is INF else "NEG_INF"


INF, NEG_INF = Infinity(1), Infinity(-1)

# Only finite numbers have / and <. Use `divide` and `less` on a Real, or narrow it with `finite`.
Finite: TypeAlias = fmpq | arb
Real: TypeAlias = Finite | Infinity
# For a function whose result is finite if its arguments are.
AnyReal = TypeVar("AnyReal", Finite, Real)
_Finite = TypeVar("_Finite", fmpq, arb, Finite)

# The built-in abs, whose result on this union mypy would take to be flint's base class.
absolute = cast(Callable[[Finite], Finite], abs)


def finite(x: _Finite | Infinity) -> _Finite:
    """`x`, unless it is infinite or an unbounded ball, which is `Undecided`."""
    if type(x) is Infinity or (type(x) is arb and not x.is_finite()):
        raise Undecided("a value is infinite or too large to enclose")
    return x


@contextmanager
def precision(bits: int) -> Iterator[None]:
    """Scope Arb's working precision, which is global."""
    before, ctx.prec = ctx.prec, bits
    try:
        yield
    finally:
        ctx.prec = before


def exact(value: Exact | str | float) -> fmpq:
    """The rational that `value` spells. A float is refused, because Python has already rounded it.

    >>> exact("0.1"), exact("1e-3"), exact(Fraction(2, 6))
    (1/10, 1/1000, 1/3)
    """
    if isinstance(value, fmpq):
        return value
    if isinstance(value, int | fmpz):
        return fmpq(value)
    if isinstance(value, float):
        raise TypeError(
            f"the float {value} may already be rounded; write the number that you mean "
            'as in rational("0.1") or Fraction(1, 3)'
        )
    if not isinstance(value, Rational | Decimal | str):
        raise TypeError(f"expected an exact number, got {type(value).__name__}")
    fraction = Fraction(value)
    return fmpq(int(fraction.numerator), int(fraction.denominator))


def as_fraction(value: fmpq) -> Fraction:
    return Fraction(int(value.p), int(value.q))


def nearest_integer(x: fmpq) -> fmpq:
    return fmpq((x + HALF).floor())


def sign(x: Real | int) -> int:
    """−1, 0 or 1, for certain."""
    if type(x) is Infinity:
        return x.direction
    number = x.p if type(x) is fmpq else x
    if number > 0:
        return 1
    if number < 0:
        return -1
    if number == 0:
        return 0
    raise Undecided("the sign of a value near 0 is not known")


def _direction(x: Real) -> int:
    if type(x) is arb and x.is_nan():
        raise Undecided("a value is NaN")
    return x.direction if type(x) is Infinity else 0


# An Arb comparison is False when it cannot tell, so each answer needs a comparison of its own.
def less(a: Real, b: Real) -> Truth:
    if type(a) is Infinity or type(b) is Infinity:
        return Truth.of(_direction(a) < _direction(b))
    return TRUE if a < b else FALSE if a >= b else UNKNOWN


def less_equal(a: Real, b: Real) -> Truth:
    if type(a) is Infinity or type(b) is Infinity:
        return Truth.of(_direction(a) <= _direction(b))
    return TRUE if a <= b else FALSE if a > b else UNKNOWN


def equal(a: Real, b: Real) -> Truth:
    if type(a) is Infinity or type(b) is Infinity:
        return Truth.of(a is b)
    return TRUE if a == b else FALSE if a < b or a > b else UNKNOWN


def not_equal(a: Real, b: Real) -> Truth:
    return ~equal(a, b)


def minimum(a: AnyReal, b: AnyReal) -> AnyReal:
    """The smaller of two numbers, or a ball that holds it."""
    order = less_equal(a, b)
    if order is UNKNOWN and type(a) is not Infinity and type(b) is not Infinity:
        return arb(a).min(arb(b))
    return a if order is TRUE else b


def maximum(a: AnyReal, b: AnyReal) -> AnyReal:
    return -minimum(-a, -b)


def divide(a: AnyReal, b: Real) -> AnyReal:
    if type(b) is Infinity:
        if type(a) is Infinity:
            raise Undefined("inf / inf")
        return ZERO
    if not (b if type(b) is fmpq else sign(b)):
        raise Undefined("division by zero")
    return a * b if type(a) is Infinity else a / b


def exact_if_possible(x: AnyReal) -> AnyReal:
    """A ball of radius 0 as a rational, unless that is huge. Anything else is returned as it is."""
    if type(x) is arb and x.is_exact() and x.is_finite() and abs(x.man_exp()[1]) < 4096:
        return x.fmpq()
    return x

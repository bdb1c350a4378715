"""Powers, logarithms and rounding. A result stays exact whenever it is a rational of moderate size."""

from __future__ import annotations

from flint import arb, fmpq, fmpz

from verify.kernel.numbers import reals
from verify.kernel.numbers.lengths import MAX_EXACT_BITS, stays_exact
from verify.kernel.numbers.reals import HALF, INF, NEG_INF, ONE, ZERO, AnyReal, Infinity, Real, divide, sign
from verify.kernel.numbers.truth import Undecided, Undefined

# Balls compare faster than rationals.
_HALF, _TWO = arb(HALF), arb(2)


def exp(x: AnyReal) -> AnyReal:
    if type(x) is Infinity:
        return INF if x is INF else ZERO
    if isinstance(x, arb):
        return x.exp()
    return arb(x).exp() if x else ONE


def expm1(x: Real) -> Real:
    return exp(x) - 1 if type(x) is Infinity else arb(x).expm1()


def log(x: AnyReal) -> AnyReal:
    ball = arb(x) if type(x) is fmpq else x
    if sign(ball) <= 0:
        raise Undefined("log of a number that is not positive")
    if not isinstance(ball, arb):
        return x
    if type(x) is fmpq and _HALF < ball < _TWO:
        # Rounding x first would lose the digits of a logarithm near 0.
        return arb(shifted).log1p() if (shifted := x - ONE) else ZERO
    return ball.log()


def log1p(x: Real) -> Real:
    if type(x) is arb and x > -1:
        return x.log1p()
    return log(x + 1)


def log2(x: Real) -> Real:
    if type(x) is fmpq and x > 0:
        exponent = x.p.bit_length() - x.q.bit_length()
        if x == fmpq(2) ** exponent:
            return fmpq(exponent)
    return divide(log(x), arb.const_log2())


def xlog_ratio(x: Real, numerator: Real, denominator: Real) -> Real:
    """x·log(numerator/denominator), where 0·log 0 = 0 and p·log(p/0) = inf."""
    above, below = sign(numerator), sign(denominator)
    if above * below < 0 or (above + below < 0 and not above * below):
        raise Undefined("log of a negative number")
    if x == 0:
        return ZERO
    if above and below:
        ratio = divide(numerator, denominator)
        return x * (NEG_INF if ratio is ZERO else log(ratio))
    if not above and not below:
        raise Undefined("log of 0/0") if sign(x) else Undecided()
    return x * (INF if above else NEG_INF)


def _exact_root(x: fmpq, degree: fmpz) -> fmpq | None:
    if degree > x.height_bits():
        return x if x == 1 else None
    root = fmpq(x.p.root(int(degree)), x.q.root(int(degree)))
    return root if root**degree == x else None


def sqrt(x: Real) -> Real:
    if not (isinstance(x, arb) and x >= 0) and sign(x) < 0:
        raise Undefined("square root of a negative number")
    if type(x) is Infinity:
        return x
    return x.sqrt() if isinstance(x, arb) or (x.p.is_square() and x.q.is_square()) else arb(x).sqrt()


def _integer_power(base: AnyReal, exponent: fmpz) -> AnyReal:
    if exponent < 0:
        return divide(ONE, _integer_power(base, -exponent))
    if not exponent:
        return ONE
    if type(base) is Infinity:
        return base if exponent % 2 else INF
    if type(base) is fmpq:
        if (bits := base.height_bits()) <= 1:
            return base if exponent % 2 else base * base
        if stays_exact(bits * exponent):
            return base**exponent
    base = arb(base)
    if base > 0 or base < 0 or base == 0:
        return base**exponent
    # python-flint gives NaN for a power of a ball that holds 0.
    bound = base.abs_upper() ** exponent
    return bound.union(-bound) if exponent % 2 else bound.union(arb(0)).nonnegative_part()


def power(base: AnyReal, exponent: AnyReal) -> AnyReal:
    """base**exponent, where 0**0 = 1. A negative base needs an integer exponent."""
    if type(exponent) is fmpq and exponent.q == 1:
        return _integer_power(base, exponent.p)
    if type(exponent) is arb and exponent.is_integer() and abs(exponent) < MAX_EXACT_BITS:
        return _integer_power(base, _unique_integer(exponent).p)
    direction = sign(base)
    if direction < 0:
        if type(exponent) is arb and exponent.contains_integer():
            raise Undecided("the exponent of a negative number may be an integer")
        raise Undefined("fractional power of a negative number")
    if direction == 0:
        return divide(ONE, ZERO) if sign(exponent) < 0 else ZERO
    if type(base) is fmpq and type(exponent) is fmpq:
        root = _exact_root(base, exponent.q)
        if root is not None:
            return _integer_power(root, exponent.p)
    return exp(exponent * log(base))


def _unique_integer(ball: arb) -> fmpq:
    integer = ball.unique_fmpz() if ball.rad() < 1 and abs(ball) < arb(2) ** MAX_EXACT_BITS else None
    if integer is None:
        raise Undecided("a value is too close to an integer, or too large, to round")
    return fmpq(integer)


def _floor_of_ball(x: arb) -> fmpq:
    candidate = _unique_integer(x.mid().floor())
    if reals.less(x, candidate) or not reals.less(x, candidate + 1):
        raise Undecided("a value is too close to an integer to round")
    return candidate


def rounded_middle(x: reals.Finite) -> fmpq:
    """The integer nearest to the midpoint of a ball."""
    return _floor_of_ball(arb(x).mid() + HALF)


def floor(x: Real) -> fmpq | Infinity:
    if type(x) is Infinity:
        return x
    return fmpq(x.floor()) if isinstance(x, fmpq) else _floor_of_ball(x)


def ceil(x: Real) -> Real:
    return -floor(-x)

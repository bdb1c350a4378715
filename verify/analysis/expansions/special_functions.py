"""Special functions of a germ: Taylor's series at a finite limit, and enveloping series at infinity."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from flint import arb, arb_series, ctx, fmpq

from verify.analysis.expansions.monomials import UNIT, UP_TO_ONE
from verify.analysis.varying import is_natural
from verify.kernel.numbers import elementary
from verify.kernel.numbers import special as functions
from verify.kernel.numbers.reals import HALF, ONE, ZERO, Finite, finite, less
from verify.kernel.numbers.truth import TRUE, Undecided, Undefined
from verify.kernel.operators.record import OPERATORS

if TYPE_CHECKING:
    from verify.analysis.expansions.germs import Germ

_MOST_GAMMA_SHIFTS = 32


def taylor_coefficients(function: Callable[[Any], Any], x: Finite, count: int) -> list[Finite]:
    """The first `count` Taylor coefficients at `x` of a function written for Arb's power series."""
    before, ctx.cap = ctx.cap, count + 1
    try:
        coefficients = function(arb_series([arb(x), 1], prec=count + 1)).coeffs()
    except (ValueError, ZeroDivisionError) as error:
        raise Undecided("a singularity may be near") from error
    finally:
        ctx.cap = before
    return [finite(c) for c in [*coefficients, *[ZERO] * count][:count]]


def _sine_taylor(quarter_turns: int, x: Finite, count: int) -> list[Finite]:
    sine, cosine = (ZERO, ONE) if x == 0 else arb(x).sin_cos()
    cycle = sine, cosine, -sine, -cosine
    return [cycle[(k + quarter_turns) % 4] / math.factorial(k) for k in range(count)]


def _hyp0f1_taylor(b: Finite, x: Finite, count: int) -> list[Finite]:
    return [functions.hyp0f1(b + k, x) / (arb(b).rising(k) * math.factorial(k)) for k in range(count)]


# These keep their coefficients exact at 0, where Arb's series would round them.
_TAYLOR: dict[str, Callable[..., list[Finite]]] = {
    "sin": partial(_sine_taylor, 0),
    "cos": partial(_sine_taylor, 1),
    "hyp0f1": _hyp0f1_taylor,
}


def special(name: str, z: Germ, *constants: Finite) -> Any:
    if z.is_unbounded():
        return _at_infinity(name, z, *constants)
    flat = z.flattened()
    limit = flat.coefficient(UNIT)
    if name == "floor":
        nearest = elementary.rounded_middle(limit)
        if not abs(flat.range() - nearest) < 1:
            raise Undecided("a value may cross an integer")
        return nearest - 1 if (z - nearest).sign() < 0 else nearest
    if name == "loggamma" and z.sign() < 0:
        raise Undefined("loggamma outside its domain")
    if name in ("gamma", "loggamma", "digamma") and is_natural(-limit) and -limit < _MOST_GAMMA_SHIFTS:
        shifted = special(name, z + ONE)
        if name == "loggamma":
            return shifted - z.log()
        return shifted * z.power(-ONE) if name == "gamma" else shifted - z.power(-ONE)
    if name in _TAYLOR:
        return z.composed(z.tail.constants.taylor(name, partial(_TAYLOR[name], *constants), *constants))
    if not ((operator := OPERATORS.get(name)) and operator.series and (branch := operator.branch)):
        raise Undecided(f"{name} has no known expansion")
    # Between its poles gamma is analytic, and at one its series is not finite.
    if name != "gamma" and less(branch.lower, flat.range()) & less(flat.range(), branch.upper) is not TRUE:
        raise Undecided(f"{name} may be singular")
    return z.composed(z.tail.constants.taylor(name, partial(taylor_coefficients, operator.series)))


def _enveloped(inverse: Germ, coefficient: Callable[[int], fmpq]) -> Germ:
    """Σ coefficient(j)·inverse^2j, of a series whose remainder is a share of the next term."""
    count, square = inverse.tail.order // 2 + 1, inverse * inverse
    total = inverse.constant(UP_TO_ONE * coefficient(count), loose=True)
    for j in reversed(range(count)):
        total = total * square + coefficient(j)
    return total


def _hyp0f1_beyond_one(b: Finite, z: Germ) -> Any:
    if not b > HALF:
        if not b > 0:
            raise Undecided("hyp0f1 may be outside its domain")
        return _hyp0f1_beyond_one(b + 1, z) + z * _hyp0f1_beyond_one(b + 2, z) * (1 / (b * (b + 1)))
    # By Poisson's integral (DLMF 10.32.2), the ratio to the leading term is the mean of (1 − S/2w)^(b − 3/2)
    # over S < 2w, with w = 2√z and S of law Gamma(b − 1/2). For w ≥ 2 that is within (3 + b²)/w of 1.
    ratio = z.power(-HALF) * z.constant(arb(0, 1) * (3 + b * b) / 2, loose=True) + ONE
    leading = (z.power(HALF) * (2 * ONE)).exp() * z.power(HALF / 2 - b / 2)
    return leading * ratio * (arb(b).gamma() * arb.pi().rsqrt() / 2)


def _at_infinity(name: str, z: Germ, *constants: Finite) -> Any:
    if name in ("sin", "cos"):
        return z.constant(arb(0, 1), loose=True)
    if name == "floor":
        return z - z.constant(UP_TO_ONE, loose=True)
    direction, inverse = z.sign(), z.power(-ONE)
    numbers = z.tail.constants
    match name, direction:
        case "atan", _:
            return special("atan", inverse) * -ONE + direction * numbers.pi() / 2
        case "erf", _:
            return (_at_infinity("erfc", z * fmpq(direction)) - ONE) * fmpq(-direction)
        case "erfc", -1:
            return _at_infinity("erfc", z * -ONE) * -ONE + 2 * ONE
        case "erfc", 1:
            series = _enveloped(inverse, lambda j: math.prod(range(1, 2 * j, 2)) * (-HALF) ** j)
            return (z * z * -ONE).exp() * inverse * series * numbers.power(numbers.pi(), -HALF)
        case "gamma", 1:
            return _at_infinity("loggamma", z).exp()
        case "loggamma", 1:
            series = _enveloped(inverse, lambda j: fmpq.bernoulli(2 * j + 2) / ((2 * j + 2) * (2 * j + 1)))
            return (z - HALF) * z.log() - z + numbers.log(2 * numbers.pi()) / 2 + inverse * series
        case "digamma", 1:
            series = _enveloped(inverse, lambda j: fmpq.bernoulli(2 * j + 2) / (2 * j + 2))
            return z.log() - inverse * HALF - inverse * inverse * series
        case "lambertw", 1 if inverse.flattened().range() < fmpq(1, 3):
            return z.log() * z.constant(arb(0.75, 0.25), loose=True)
        case "hyp0f1", 1 if inverse.flattened().range() < 1:
            return _hyp0f1_beyond_one(constants[0], z)
    raise Undecided(f"{name} has no known expansion at {'-' * (direction < 0)}inf")

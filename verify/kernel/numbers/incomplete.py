"""The regularized incomplete gamma and beta functions. A far tail keeps its relative accuracy.

Arb's own functions give NaN, or take minutes, in much of the range. Series of a known remainder stand in.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TypeAlias

from flint import arb, ctx, fmpq

from verify.kernel.numbers import meter
from verify.kernel.numbers.reals import INF, ONE, ZERO, Finite, Infinity, Real, finite, precision, sign
from verify.kernel.numbers.truth import TooLong, Undefined

_Method: TypeAlias = Callable[[], arb]

_MOST_TERMS = 4000
_LONGEST_ARGUMENT = 20_000
# Up to the first size of the parameters Arb is quick. Up to the second it integrates, which takes longer.
_SMALL, _LARGE = 100, 10**12
_MOST_BITS_IF_SMALL, _MOST_BITS_IF_LARGE = 4200, 600
# Taking a tail from 1 loses as many bits as the other tail is small.
_SPARE_BITS = (32, 1200)
_LEAST_BITS = 16
# In elementary operations, which the search budgets.
_WORK_OF_A_TERM, _WORK_OF_AN_INTEGRAL = 2, 2000


def _series(first: arb, ratio: Callable[[int], arb], limit: arb | int = 0) -> arb:
    """first·(1 + r₀·(1 + r₁·(...))), or NaN if that would take too many terms.

    Whenever m = max(rₖ, limit) is below 1, the bracket (1 + rₖ·(...)) must lie in [0, 1/(1 − m)].
    """
    if not min(abs(ratio(0)), abs(ratio(_MOST_TERMS))) < 1 - 1 / 128:
        return arb.nan()
    total, term, negligible = arb(0), arb(1), arb(2) ** -ctx.prec
    for index in range(_MOST_TERMS + 1):
        r = ratio(index)
        if index == _MOST_TERMS or r < -1 or (r < 1 and abs(term) <= negligible * total):
            break
        total, term = total + term, term * r
    meter.work += _WORK_OF_A_TERM * index
    room = 1 - r.max(arb(limit))
    return first * (total + term * arb(0).union(1 / room)) if room > 0 else arb.nan()


def _complement(method: _Method) -> _Method:
    return lambda: 1 - method()


def _by_arb(method: _Method, size: arb) -> arb:
    with precision(min(ctx.prec, _MOST_BITS_IF_SMALL if size < _SMALL else _MOST_BITS_IF_LARGE)):
        if not size < _LARGE:
            return arb.nan()
        meter.work += 0 if size < _SMALL else _WORK_OF_AN_INTEGRAL * (1 + ctx.prec // 300) ** 2
        return method()


def _most_accurate(
    series: Sequence[_Method], by_arb: _Method, parameters: Sequence[Finite], x: Finite, is_central: bool
) -> arb:
    """The first enclosure that has nearly the working precision, or else the narrowest.

    `is_central` says that x lies near the mean of a narrow law, where the series are long.
    """
    balls = [arb(value) for value in parameters]
    size = max(balls, key=arb.mid)
    # The logarithms that make up the first term cancel, and are about as large as the arguments.
    length = max(size.max(arb(x)).log_base(2).upper(), arb(0))
    if not length < _LONGEST_ARGUMENT:
        raise TooLong("an argument of an incomplete gamma or beta function is too large")
    library: _Method = partial(_by_arb, by_arb, size)
    is_plain = size < _SMALL and all(ball > 2**-10 for ball in balls)
    bits, best = ctx.prec, arb.nan()

    def enclosures() -> Iterator[arb]:
        for spare in _SPARE_BITS:
            for method in [library, *series] if is_plain or is_central else [*series, library]:
                with precision(bits + spare + int(float(length))):
                    value = method()
                yield value

    for value in filter(arb.is_finite, enclosures()):
        best = value if not best.is_finite() or value.rad() < best.rad() else best
        if best.rel_accuracy_bits() >= min(
            bits, _MOST_BITS_IF_LARGE * 3 // 4 if is_central else _MOST_BITS_IF_SMALL // 2
        ):
            break
    if not best.is_finite() or best.rel_accuracy_bits() < _LEAST_BITS:
        raise TooLong("an incomplete gamma or beta function takes too many terms")
    return best


def _gamma_tail(a: fmpq, x: fmpq, *, is_upper: bool) -> arb:
    def density() -> arb:
        return ((a - 1) * arb(x).log() - x - arb(a).lgamma()).exp()

    def lower() -> arb:
        s, z = arb(a), arb(x)
        return _series(density() * z / s, lambda k: z / (s + (k + 1)))

    def upper() -> arb:
        # By parts. What is left is Γ(s, x), between 0 and x^(s−1)·exp(−x)/(1 − max(s − 1, 0)/x).
        s, z = arb(a), arb(x)
        return _series(density(), lambda k: (s - (k + 1)) / z)

    def by_arb() -> arb:
        if not is_upper and a < _SMALL and x < a + 1:
            return arb(x).gamma_lower(arb(a), regularized=1)
        tail = arb(x).gamma_upper(arb(a), regularized=1)
        return tail if is_upper else 1 - tail

    series = [_complement(lower), upper] if is_upper else [lower, _complement(upper)]
    return _most_accurate(
        series if x < a + 20 else series[::-1], by_arb, [a], x, a > _SMALL and (x - a) ** 2 < 25 * a
    )


def _beta_series(a: fmpq, b: fmpq, x: fmpq) -> list[_Method]:
    def first() -> arb:
        logarithm = arb(a + b).lgamma() - arb(a + 1).lgamma() - arb(b).lgamma()
        return (logarithm + a * arb(x).log() + b * arb(1 - x).log()).exp()

    def by_powers() -> arb:
        s, t, z = arb(a), arb(b), arb(x)
        return _series(first(), lambda k: z * (s + t + k) / (s + (k + 1)), z)

    def by_parts() -> arb:
        s, t, odds = arb(a), arb(b), arb(x / (1 - x))
        return _series(first() / (1 - x), lambda k: odds * (t - (k + 1)) / (s + (k + 1)))

    return [by_powers, by_parts]


def _beta_tail(a: fmpq, b: fmpq, x: fmpq) -> Finite:
    if x in (ZERO, ONE):
        return x
    is_below = x * (a + b + 2) < a + 1

    def by_arb() -> arb:
        if max(a, b) > _SMALL and min(a, b) < _SMALL:
            return arb.nan()
        if is_below:
            return arb(x).beta_lower(arb(a), arb(b), regularized=1)
        return 1 - arb(1 - x).beta_lower(arb(b), arb(a), regularized=1)

    is_central = min(a, b) > _SMALL and (x * (a + b) - a) ** 2 * (a + b) < 25 * a * b
    own, other = _beta_series(a, b, x), [*map(_complement, _beta_series(b, a, 1 - x))]
    return _most_accurate(own + other if is_below else other + own, by_arb, [a, b], x, is_central)


def _ends(x: Finite) -> tuple[fmpq, fmpq]:
    """Of a ball whose points are positive."""
    if isinstance(x, fmpq):
        return x, x
    middle, radius = finite(x).mid(), x.rad()
    if not abs(middle.log_base(2)) < _LONGEST_ARGUMENT:
        raise TooLong("an argument of an incomplete gamma or beta function is too large or too small")
    radius = radius if radius == 0 else radius.max(middle * arb(2) ** (-2 * ctx.prec)).upper()
    return middle.fmpq() - radius.fmpq(), middle.fmpq() + radius.fmpq()


def _between(function: Callable[..., Finite], *ends: tuple[fmpq, fmpq]) -> Finite:
    """The values of a monotone function on a box, from the two corners where it is least and greatest."""
    first, second = zip(*ends, strict=True)
    return function(*first) if first == second else arb(function(*first)).union(arb(function(*second)))


def _incomplete_gamma(a: Real, x: Real, *, is_upper: bool) -> Finite:
    if type(a) is Infinity or sign(a) <= 0 or sign(x) < 0:
        raise Undefined("an incomplete gamma function needs a finite a > 0, and x >= 0")
    if type(x) is Infinity or not sign(x):
        return ONE if (x is INF) != is_upper else ZERO
    return _between(partial(_gamma_tail, is_upper=is_upper), _ends(a)[::-1], _ends(x))


gammainc = partial(_incomplete_gamma, is_upper=False)
gammaincc = partial(_incomplete_gamma, is_upper=True)


def betainc(a: Real, b: Real, x: Real) -> Finite:
    if type(a) is Infinity or type(b) is Infinity or type(x) is Infinity:
        raise Undefined("betainc needs finite arguments")
    if sign(a) <= 0 or sign(b) <= 0 or sign(x) < 0 or sign(1 - x) < 0:
        raise Undefined("betainc needs a > 0, b > 0 and 0 <= x <= 1")
    if not sign(x):
        return ZERO
    lower, upper = _ends(x)
    return _between(_beta_tail, _ends(a)[::-1], _ends(b), (lower, min(upper, ONE)))

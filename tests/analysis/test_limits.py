from fractions import Fraction

import mpmath
import pytest
from flint import arb, fmpq

from verify import (
    Vector,
    atan,
    binomial,
    cos,
    enclose,
    erf,
    exp,
    factorial,
    floor,
    gamma,
    inf,
    kl,
    log,
    normal_cdf,
    pi,
    rational,
    series,
    sin,
    sqrt,
    tan,
    where,
)
from verify.analysis.limits import limit
from verify.kernel.numbers.reals import INF, NEG_INF
from verify.kernel.numbers.truth import Undecided, Undefined
from verify.probability.divergences import renyi

HALF, TINY = Fraction(1, 2), rational("1e-90")
P, Q = Vector([1, 2, 4]) / 7, Vector([101, 203, 727]) / 1031


def stirling(x):
    return (x + HALF) * log(x) - x + log(2 * pi) / 2 - log(factorial(x)) + 1 / (12 * x)


@pytest.mark.parametrize(
    ("function", "at", "value"),
    [
        (lambda x: stirling(x) * x**3, inf, fmpq(1, 360)),
        (lambda x: sin(x) / x, 0, 1),
        (lambda x: x**x, 0, 1),
        (lambda x: sin(x) / (x - pi), pi, -1),
        (lambda x: tan(x) * (x - pi / 2), pi / 2, -1),
        (lambda x: (sin(tan(x)) - tan(sin(x))) / x**7, 0, fmpq(-1, 30)),
        (lambda x: (atan(x) - x + x**3 / 3) / x**5, 0, fmpq(1, 5)),
        (lambda n: n * (binomial(2 * n, n) * sqrt(pi * n) / 4**n - 1), inf, fmpq(-1, 8)),
        (lambda a: renyi(a, P, Q) - kl(P, Q), 1, 0),
        (lambda a: renyi(a, [HALF, HALF, 0], [HALF, 0, HALF]), 1, INF),
        (lambda x: exp(x) * log(1 + exp(-x)), inf, 1),
        (lambda x: sqrt(x * x + x) + x, -inf, fmpq(-1, 2)),
        (lambda x: x * sin(1 / x), 0, 0),
        (lambda x: where(x == 0, 7, x), 0, 0),
        (lambda x: series(lambda k: sin(k * x), 1, 5) / x, 0, 10),
        (log, 0, NEG_INF),
        # Values look settled for as far as anyone would try them.
        (lambda x: 1 + TINY * log(x), inf, INF),
        (lambda x: (1 - cos(x) + TINY * x**2) / x**2, 0, fmpq(1, 2) + fmpq(1, 10**90)),
    ],
)
def test_a_rational_or_infinite_limit_is_exact(function, at, value):
    found = enclose(limit(function, at))
    assert type(found) is not arb
    assert found == value


@pytest.mark.parametrize(
    ("function", "at", "value"),
    [
        (lambda n: (1 + Fraction(7, 3) / n) ** n, inf, lambda: mpmath.exp(mpmath.mpf(7) / 3)),
        (
            lambda n: 16**n * gamma(n + 1) ** 4 / gamma(2 * n + 1) ** 2 / (2 * n + 1),
            inf,
            lambda: mpmath.pi / 2,
        ),
        (lambda x: gamma(x) - 1 / x, 0, lambda: -mpmath.euler),
        (lambda x: (gamma(x) - sqrt(pi)) / (x - HALF), HALF, lambda: mpmath.diff(mpmath.gamma, 0.5)),
        (lambda x: (erf(1 + x) - 2 * erf(1) + erf(1 - x)) / x**2, 0, lambda: mpmath.diff(mpmath.erf, 1, 2)),
        (lambda x: (atan(2 + x) - atan(2 - x) - x * 2 / 5) / x**3, 0, lambda: mpmath.mpf(22) / 375),
        (lambda x: (x * x - 2) / (x - sqrt(2)), sqrt(2), lambda: mpmath.sqrt(8)),
        (lambda x: x * exp(x * x / 2) * (1 - normal_cdf(x)), inf, lambda: (2 * mpmath.pi) ** -0.5),
    ],
)
def test_a_limit_agrees_with_mpmath(function, at, value):
    with mpmath.workdps(60):
        assert abs(enclose(limit(function, at) - rational(mpmath.nstr(value(), 55)))) < fmpq(1, 10**50)


@pytest.mark.parametrize(
    ("function", "at"),
    [
        (lambda x: 1 / x, 0),
        (floor, 1),
        (tan, pi / 2),
        (sin, inf),
        (lambda x: x * sin(x), inf),
        (lambda x: 1 + TINY * cos(1 / x), 0),
        (lambda x: 1 + TINY * abs(x) / x, 0),
        (lambda x: sqrt(-1 - x * x), 0),
    ],
)
def test_a_limit_that_does_not_exist_is_undefined(function, at):
    with pytest.raises(Undefined):
        enclose(limit(function, at), bits=400)


@pytest.mark.parametrize(
    "function",
    [lambda x: sin(2 * pi * floor(x)), lambda x: sin(x) ** 2 + cos(x) ** 2, lambda x: x - floor(x)],
)
def test_a_remainder_that_may_not_vanish_is_undecided(function):
    with pytest.raises(Undecided):
        enclose(limit(function, inf))


def test_each_side_has_its_own_limit():
    assert [enclose(limit(floor, 1, side)) for side in (1, -1)] == [1, 0]
    with pytest.raises(Undefined):
        enclose(limit(sqrt, 0, -1))
    with pytest.raises(ValueError, match="side must be"):
        limit(sqrt, 0, 2)

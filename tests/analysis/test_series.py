"""Sums against their closed forms."""

import random

import pytest
from flint import acb, arb, fmpq

import verify as v
from verify import integral
from verify.analysis.expansions.wave_sums import Wave, wave_sum
from verify.analysis.extrema import supremum
from verify.analysis.finite_sums import MAX_TERMS
from verify.analysis.roots.root import root
from verify.analysis.series import series
from verify.kernel.evaluate import enclose
from verify.kernel.graph import inf
from verify.kernel.graph import rational as q
from verify.kernel.numbers import meter
from verify.kernel.numbers.reals import INF, NEG_INF, exact, precision
from verify.kernel.numbers.truth import TooLong, Undecided, Undefined
from verify.kernel.operators.elementary import cos, exp, log, pi, sin, sqrt, tanh
from verify.kernel.operators.logic import where
from verify.kernel.operators.special import binomial, gamma, loggamma


def assert_holds(total, closed_form):
    value = enclose(total, bits=140)
    assert value.rel_accuracy_bits() >= 140
    with precision(600):
        assert value.contains(arb(enclose(closed_form, bits=560)))


CONVERGENT = {
    "Basel": (lambda k: 1 / k**2, 1, pi**2 / 6),
    "telescoping": (lambda k: 1 / (k * (k + 1)), 1, 1),
    "late start": (lambda k: 1 / (k * (k + 1)), 10**9, q("1e-9")),
    "early start": (lambda k: 2**-k, -10, 2048),
    "barely convergent": (lambda k: k ** q("-0.001") - (k + 1) ** q("-0.001"), 1, 1),
    "logarithms": (lambda k: log(k) / k - log(k + 1) / (k + 1), 2, log(2) / 2),
    "shifted squares": (lambda k: 1 / (k**2 + 1), 0, (1 + pi / tanh(pi)) / 2),
    "exponential": (lambda k: 49**k / gamma(k + 1), 0, exp(49)),
    "alternating exponential": (lambda k: (-3) ** k / gamma(k + 1), 0, exp(-3)),
    "exponential of 0": (lambda k: 0**k / gamma(k + 1), 0, 1),
    "slow geometric": (lambda k: k * q("0.999999") ** k, 0, q("0.999999") * 10**12),
    "alternating harmonic": (lambda k: (-1) ** (k + 1) / k, 1, log(2)),
    "Leibniz": (lambda k: (-1) ** k / (2 * k + 1), 0, pi / 4),
    "central binomial": (lambda k: binomial(2 * k, k) / 5**k, 0, sqrt(5)),
    "late peak": (lambda k: exp(k * log(3000) - loggamma(k + 1)), 0, exp(3000)),
    "damped wave": (lambda k: cos(k) / 2**k, 0, (4 - 2 * cos(1)) / (5 - 4 * cos(1))),
    "wave": (lambda k: cos(k) / k**2, 1, pi**2 / 6 - pi / 2 + q("1/4")),
    "sawtooth": (lambda k: sin(100 * k) / k, 1, (pi - (100 - 30 * pi)) / 2),
    "slow wave": (lambda k: sin(k / 10**30) / k, 1, (pi - q("1e-30")) / 2),
    "alternating wave": (lambda k: (-1) ** (k + 1) * sin(3 * k) / k, 1, q("3/2")),
    "squared wave": (lambda k: sin(k) ** 2 / k**2, 1, (pi - 1) / 2),
    "square wave": (lambda k: sin((2 * k + 1) / 5) / (2 * k + 1), 0, pi / 4),
    "whole turns": (lambda k: cos(2 * pi * k) / k**2, 1, pi**2 / 6),
    "barely damped wave": (lambda k: exp(-k / 10**9) * sin(pi * k / 2), 0, 1 / (2 * v.cosh(q("1e-9")))),
    "telescoping wave": (
        lambda k: sin(k + 1 / k) / sqrt(k) - sin(k + 1 + 1 / (k + 1)) / sqrt(k + 1),
        1,
        sin(2),
    ),
    "wave with logarithms": (
        lambda k: log(k) * sin(2 * pi * k / 3) / k - log(k + 1) * sin(2 * pi * (k + 1) / 3) / (k + 1),
        2,
        log(2) * sin(4 * pi / 3) / 2,
    ),
    "late term": (lambda k: where(k == 700, 1, 0) + 2**-k, 0, 3),
}


@pytest.mark.parametrize("name", CONVERGENT)
def test_series_holds_its_closed_form(name):
    term, start, closed_form = CONVERGENT[name]
    assert_holds(series(term, start, inf), closed_form)


@pytest.mark.parametrize("seed", range(8))
def test_means_of_counting_laws(seed):
    draw = random.Random(seed)
    r, mean = q(fmpq(draw.randint(1, 160), 8)), q(fmpq(draw.randint(1, 10000), 100))
    p = mean / (mean + r)

    def negative_binomial(k):
        return exp(loggamma(k + r) - loggamma(r) - loggamma(k + 1) + k * log(p) + r * log(1 - p))

    assert_holds(series(lambda k: negative_binomial(k) * (k + 1), 0, inf), mean + 1)
    assert_holds(series(lambda k: exp(k * log(mean) - mean - loggamma(k + 1)) * k, 0, inf), mean)


@pytest.mark.parametrize(
    "term",
    [
        lambda k: q("1e-30") / k,
        lambda k: 1 / (k * log(k)),
        lambda k: exp(-k + k**2 / 10**9),
        lambda k: (2 + sin(k)) / k,
        lambda k: 1 / k + 3 * (-1) ** k / k,
        lambda k: sin(k) ** 2 / k,
        lambda k: cos(k) / sqrt(k) + q("1e-9") / k,
        lambda k: 1,
    ],
)
def test_divergent_series(term):
    assert enclose(series(term, 2, inf)) is INF
    assert enclose(series(lambda k: -term(k), 2, inf)) is NEG_INF


@pytest.mark.parametrize(
    "term", [lambda k: (-1) ** k, lambda k: (-1) ** k * (1 + 1 / k**2), sin, lambda k: 1 / (k - 10**9) ** 2]
)
def test_no_value_for_a_series_without_one(term):
    with pytest.raises(Undecided):
        enclose(series(term, 1, inf))


@pytest.mark.parametrize(
    "term",
    [lambda k: cos(2 * pi * k) / k, lambda k: cos(k) * (1 + 1 / k), lambda k: sin(k) * exp(k / 10**9) / k**2],
)
def test_waves_that_do_not_die_down_get_no_finite_sum(term):
    with pytest.raises(Undecided):
        enclose(series(term, 1, inf))


@pytest.mark.parametrize("frequency", ["1e-9", "0.01", "-0.2", "0.3", "2", "3.19"])
@pytest.mark.parametrize(("power", "decay"), [("1/3", "0"), ("2", "0"), ("-2", "0.01")])
def test_the_remainder_of_a_wave_covers_its_error(frequency, power, decay):
    frequency, power, decay = map(exact, (frequency, power, decay))
    # Few derivatives at a high precision leave only the remainder in the radius.
    with precision(128):
        z, factor = acb(-decay, frequency).exp(), acb(2, 1)
        total = wave_sum([Wave(factor, (-power, 0, 0), decay, arb(frequency))], 32, 0)
        expected = (factor * (z.polylog(power) - sum(z**k / arb(k) ** power for k in range(1, 32)))).real
        assert total.overlaps(expected)
        assert min(total.rel_accuracy_bits(), expected.rel_accuracy_bits()) > 20


def test_an_undefined_term_spoils_the_series():
    with pytest.raises(Undefined):
        enclose(series(lambda k: 1 / (k - 500) ** 2, 1, inf))


@pytest.mark.parametrize("side", [1, -1])
def test_growing_terms_of_alternating_signs_may_have_an_infinite_sum(side):
    # The terms are 2k² − k at even k and −k at odd k.
    assert enclose(series(lambda k: side * (k**2 + (-1) ** k * k**2 - k), 1, inf)) is side * INF


@pytest.mark.parametrize("size", [lambda k: k, lambda k: k**2 + 1, lambda k: 2**k, log, gamma])
def test_partial_sums_that_swing_ever_wider_have_no_limit(size):
    with pytest.raises(Undefined):
        enclose(series(lambda k: (-1) ** k * size(k), 1, inf))


def test_finite_sums_are_exact():
    assert enclose(series(lambda k: 1 / (k * (k + 1)), 1, 1000)) == fmpq(999, 1000)
    assert enclose(series(lambda n: series(lambda k: binomial(n, k), 0, n + 1), 0, 10)) == 1023


def test_an_empty_sum_is_zero_whatever_its_terms():
    assert enclose(series(lambda k: k * log(0), 3, 3)) == 0
    assert enclose(series(lambda k: 1 / k, 0, -2)) == 0


def test_limits_of_a_finite_sum():
    with pytest.raises(Undecided, match="terms"):
        enclose(series(lambda k: k, 0, MAX_TERMS + 1))
    with pytest.raises(Undefined, match="integers"):
        enclose(series(lambda k: k, 0, q("5/2")))


def test_nested_sums_are_abandoned_before_their_work_is_done():
    before = meter.terms
    with pytest.raises(TooLong):
        enclose(series(lambda n: series(lambda k: 1 / (k + n), 1, n), 0, 5000))
    assert meter.terms - before < 50_000


def test_a_long_sum_of_long_rationals_is_enclosed():
    p = q("0.123456789")
    total = enclose(series(lambda k: binomial(3000, k) * p**k * (1 - p) ** (3000 - k), 0, 3001))
    assert total.contains(1)
    assert total.rel_accuracy_bits() >= 64


def test_a_sum_counts_the_same_work_when_it_is_remembered():
    spent = []
    for _ in range(2):
        before = meter.work
        enclose(series(lambda n: series(lambda k: k / (n + 7), 0, n), 0, 101))
        spent.append(meter.work - before)
    assert spent[0] == spent[1] > 5050


def test_binders_nest():
    def harmonic(n):
        return series(lambda k: integral(lambda x: x**k, 0, 1), 0, n)

    assert float(harmonic(3)) == pytest.approx(11 / 6)
    assert float(integral(lambda x: series(lambda k: x**k, 0, 3), 0, 1)) == pytest.approx(11 / 6)
    assert float(supremum(lambda x: -series(lambda k: (x - k) ** 2, 0, 3), -5, 5)) == pytest.approx(-2)
    assert enclose(series(lambda k: series(lambda j: j * k, 0, k), 0, 4)) == 11
    assert float(series(lambda k: root(lambda x: x**2 - k, 0, inf), 1, 3)) == pytest.approx(1 + 2**0.5)


def test_the_larger_of_two_equal_terms_has_a_sum():
    def term(k):
        return v.maximum(k * v.log(4), 2 * k * v.log(2)) / 2**k

    assert float(series(term, 0, inf)) == pytest.approx(2 * float(v.log(4)))

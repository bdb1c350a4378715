"""Seeded random integrals of the kinds that posteriors lead to, on and near the edge of convergence."""

import random

import pytest
from fixed_precision import at_bits
from flint import arb, fmpq

from verify.analysis.integrals import converges, integral
from verify.kernel.evaluate import enclose
from verify.kernel.graph import inf
from verify.kernel.graph import rational as q
from verify.kernel.numbers.reals import INF, precision
from verify.kernel.numbers.truth import Truth
from verify.kernel.operators.elementary import exp, log, pi, sqrt, xlogy
from verify.kernel.operators.special import erfc, gamma, hyp0f1, loggamma

OFFSETS = [fmpq(0), *(sign * fmpq(1, 10**digits) for sign in (1, -1) for digits in (1, 3, 30))]


def assert_holds(expression, closed_form, bits=192):
    value = at_bits(expression, bits)
    assert value.rel_accuracy_bits() >= {64: 30, 192: 140}[bits]
    with precision(600):
        assert value.contains(arb(enclose(closed_form, bits=400)))


def fraction(draw, largest=5):
    return fmpq(draw.randint(1, 8 * largest), 8)


def exponential(x, y):
    return x / y - 1 - log(x / y)


def poisson(x, y):
    return xlogy(x, x / y) - x + y


def bernoulli(x, y):
    return xlogy(x, x / y) + xlogy(1 - x, (1 - x) / (1 - y))


def beta(a, b):
    return exp(loggamma(a) + loggamma(b) - loggamma(a + b))


def edge_cases(draw, offset):
    """(log integrand, range, whether the integral is finite, its value), `offset` inside the edge."""
    m, c, a = draw.randint(1, 6), q(fraction(draw)), 1 + fmpq(draw.randint(1, 4), 8)
    positive, line = (0, inf), (-inf, inf)
    x = c / m + offset * c / m
    value = (exp(1) * x) ** m * gamma(m + 1) / (m * x - c) ** (m + 1)
    yield lambda y: -m * exponential(x, y) + c / y - 2 * log(y), positive, offset > 0, value
    value = None if offset else 2 * (exp(1) * x) ** m * gamma(2 * m + 2)
    yield lambda y: -m * exponential(x, y) + c / y - 1 / sqrt(y) - 2 * log(y), positive, offset >= 0, value

    def gaussian(y):
        return -m * (x - y) ** 2 / 2 + m * y**2 / 2 - c * abs(y)

    x = c / m - offset * c / m
    yield gaussian, line, offset > 0, 2 * c * exp(-m * x**2 / 2) / (c**2 - m**2 * x**2)
    yield lambda y: gaussian(y) - log(1 + y**2), line, offset >= 0, None
    x = q(offset)
    yield lambda y: gaussian(y) + c * abs(y) - log(1 + y**2), line, offset == 0, pi

    x = q((a - 1) / m * (1 + offset))
    u = m * x - a + 1
    value = (exp(1) / x) ** (m * x) * gamma(u) / (m - q("1/2")) ** u
    yield lambda y: -m * poisson(x, y) - a * log(y) + y / 2, positive, offset > 0, value
    value = exp(-m * xlogy(x, x) - m * xlogy(1 - x, 1 - x)) * beta(u, m * (1 - x) + q("2/3"))
    yield lambda y: -m * bernoulli(x, y) - a * log(y) - log(1 - y) / 3, (0, 1), offset > 0, value


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("offset", OFFSETS, ids=lambda offset: f"{float(offset):g}")
def test_the_edge_of_convergence(seed, offset):
    for logarithm, ends, is_finite, closed_form in edge_cases(random.Random(seed), offset):

        def function(y, logarithm=logarithm):
            return exp(logarithm(y))

        assert at_bits(converges(function, *ends), 64) is Truth.of(is_finite)
        if not is_finite:
            assert at_bits(integral(function, *ends), 64) is INF
        elif closed_form is None:
            assert at_bits(integral(function, *ends), 64).rel_accuracy_bits() >= 30
        else:
            assert_holds(integral(function, *ends), closed_form, 64)


# The divergence, the variance function, the upper end of the means, and whether Jeffreys' prior is proper.
FAMILIES = {
    "Bernoulli": (bernoulli, lambda y: y * (1 - y), 1, True),
    "Poisson": (poisson, lambda y: y, inf, False),
    "gamma": (lambda x, y: exponential(x, y) / 8, lambda y: 8 * y**2, inf, False),
    "negative binomial": (
        lambda x, y: xlogy(x, x / y) - (x + 3) * log((x + 3) / (y + 3)),
        lambda y: y + y**2 / 3,
        inf,
        False,
    ),
    "inverse Gaussian": (lambda x, y: (x - y) ** 2 / (2 * x * y**2), lambda y: y**3, inf, False),
    "Tweedie": (lambda x, y: 2 * (sqrt(x) - sqrt(y)) ** 2 / sqrt(y), lambda y: y ** q("3/2"), inf, False),
}


@pytest.mark.parametrize("name", FAMILIES)
def test_one_observation_makes_jeffreys_prior_proper(name):
    divergence, variance, upper, is_proper = FAMILIES[name]
    points = ["1e-30", "1/3", "1" if upper is not inf else "1e30"]
    for x in map(q, points + ["0"] * ("gamma" not in name and "Gaussian" not in name)):
        for m in map(q, (0, 1, 7)):
            test = converges(lambda y, x=x, m=m: exp(-m * divergence(x, y)) / sqrt(variance(y)), 0, upper)
            assert at_bits(test, 64) is Truth.of(is_proper or m.data > 0)


@pytest.mark.parametrize("seed", range(4))
def test_means_of_continuous_laws(seed):
    draw = random.Random(seed)
    k, y = q(fraction(draw, 20 if seed % 2 else 1)), sqrt(fraction(draw, 50))
    laws = [
        (lambda t: -((t - y) ** 2) / (2 * k) - log(2 * pi * k) / 2, -inf),
        (lambda t: (k - 1) * log(t) - k * t / y - loggamma(k) + k * log(k / y), 0),
        (lambda t: log(k / (2 * pi * t**3)) / 2 - k / (2 * t) - k * t / (2 * y**2) + k / y, 0),
        (lambda t: log(4 * hyp0f1(2, 4 * t)) - 2 * t / sqrt(y) - 2 * sqrt(y), 0),
    ]
    for log_density, lower in laws:
        assert_holds(integral(lambda t, log_density=log_density: exp(log_density(t)) * t, lower, inf), y)


@pytest.mark.parametrize("w", [1, 1000, 10**6])
@pytest.mark.parametrize("seed", range(2))
def test_tempered_updates(seed, w):
    draw = random.Random(seed)
    a, b, c = q(fraction(draw)), q(fraction(draw)), q(fraction(draw, 100))
    evidence = sqrt(pi / (w + a)) * exp(-a * w * c**2 / (w + a))
    first_moment = integral(lambda t: exp(-a * t**2 - w * (t - c) ** 2) * t, -inf, inf)
    assert_holds(first_moment, evidence * w * c / (w + a))
    sides = (exp(w * (q(w) / 4 + s * c)) * erfc(q(w) / 2 + s * c) for s in (1, -1))
    assert_holds(integral(lambda t: exp(-(t**2) - w * abs(t - c)), -inf, inf), sqrt(pi) / 2 * sum(sides))
    for ones, zeros in (w, 0), (w, 2 * w):

        def kernel(t, ones=ones, zeros=zeros):
            return exp((a - 1) * log(t) + (b - 1) * log(1 - t) + ones * log(t) + zeros * log(1 - t))

        assert_holds(integral(kernel, 0, 1), beta(a + ones, b + zeros))
    gamma_kernel = integral(lambda t: exp((a - 1) * log(t) - b * t - w * (t - c * log(t))), 0, inf)
    assert_holds(gamma_kernel, exp(loggamma(a + w * c) - (a + w * c) * log(b + w)))

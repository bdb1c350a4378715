from fractions import Fraction

import mpmath
import pytest

from verify import (
    FALSE,
    TRUE,
    Atoms,
    Bernoulli,
    Binomial,
    Categorical,
    Counting,
    Density,
    ExoticFamily,
    Family,
    FiniteSupport,
    Gamma,
    Gaussian,
    Geometric,
    InverseGaussian,
    MultivariateGaussian,
    Poisson,
    Tweedie,
    Undecided,
    decide,
    enclose,
    exp,
    expm1,
    inf,
    integers,
    jeffreys_integral,
    jeffreys_prior,
    jeffreys_sample_size,
    log,
    pi,
    reals,
    sqrt,
)
from verify.analysis.approximation import Converter

HALF = Fraction(1, 2)
TWO_COINS = FiniteSupport(((0,), (1,), (2,)), (1, 2, 1))
TRIANGLE = FiniteSupport(((0, 0), (1, 0), (0, 1)), (1, 1, 1))
PLANE = MultivariateGaussian(((2, 1), (1, 2)))


class Logarithmic(Family):
    name = "logarithmic"
    parameters = reals(below=0)
    base = Counting(lambda k: -log(k), start=1)

    def log_partition(self, b):
        return log(-log(-expm1(b)))


class BareExponential(Family):
    name = "bare-exponential"
    parameters = reals(below=0)
    base = Density(lambda t: 0, reals(above=0))

    def log_partition(self, b):
        return -log(-b)


class StretchedCoin(Family):
    name = "stretched-coin"
    parameters = reals()
    base = Atoms([0, sqrt(2)], [1, 1])

    def log_partition(self, b):
        return log(1 + exp(sqrt(2) * b))


def close(value, expected):
    return pytest.approx(float(expected), rel=1e-13, abs=0) == float(value)


@pytest.mark.parametrize(
    ("family", "x", "m", "expected"),
    [
        (Binomial(9), None, 0, 3 * pi),
        (Bernoulli(), 0, 1, pi / 2),
        (Gaussian(3), -7, 4, sqrt(pi / 2)),
        (Tweedie(), 0, 2, sqrt(pi)),
        (Poisson(), 0, HALF, sqrt(2 * pi)),
        (Poisson(), None, 0, inf),
        (Gamma(2), 5, 1, sqrt(2) * exp(2) / 4),
        (Categorical(3), None, 0, 2 * pi),
        (Categorical(3), [0, 1, 0], 1, 2 * pi / 3),
        (PLANE, None, 0, inf),
        (PLANE, [1, 2], 3, 2 * pi / 3),
        (TWO_COINS, None, 0, sqrt(2) * pi),
        (TWO_COINS, [2], 1, sqrt(2) * 3 * pi / 8),
        (BareExponential(), 5, 1, exp(1)),
        (StretchedCoin(), None, 0, pi),
        (Logarithmic(), None, 0, inf),
    ],
)
def test_known_integrals(family, x, m, expected):
    assert close(jeffreys_integral(family, x, m), expected)


@pytest.mark.parametrize(("lower", "upper", "expected"), [(HALF, 3 * HALF, pi / 3), (0, 1, pi / 2)])
def test_an_interval_gives_one_value_in_the_mean_and_in_the_parameter(lower, upper, expected):
    for family in (Binomial(2), TWO_COINS):
        assert close(jeffreys_integral(family, over=reals(at_least=lower, at_most=upper)), sqrt(2) * expected)


def test_a_prior_held_in_the_parameter_integrates_functions_of_the_mean():
    measure = jeffreys_prior(BareExponential(), reals(at_least=1, at_most=3)).measure
    assert close(measure.integrate(lambda y: y), 2)
    assert close(measure.reweighted(log).integrate(lambda y: y), 4)
    assert close(measure.density(2), HALF)


def test_densities_in_several_dimensions():
    third = Fraction(1, 3)
    assert close(jeffreys_prior(Categorical(3)).measure.density([third] * 3), sqrt(27))
    assert close(jeffreys_prior(TRIANGLE).measure.density([third] * 2), sqrt(27))
    assert close(jeffreys_prior(PLANE).measure.density([0, 5]), sqrt(third))


@pytest.mark.parametrize(
    ("family", "x", "least"),
    [
        (Binomial(3), 3, 0),
        (Categorical(4), [0, 0, 1, 0], 0),
        (Gaussian(1), 0, 1),
        (Geometric(), 0, 1),
        (InverseGaussian(1), 2, 1),
        (PLANE, [0, 0], 1),
    ],
)
def test_least_sample_size(family, x, least):
    assert jeffreys_sample_size(family, x) == least


def test_the_logarithmic_family_needs_more_than_half_an_observation():
    # Near b = 0 the integrand is 1/(|b|·L^(m + 1/2)), with L = log(−1/b).
    prior = jeffreys_prior(Logarithmic())
    assert decide(prior.is_proper(2, HALF)) is FALSE
    assert decide(prior.is_proper(2, Fraction(51, 100))) is TRUE
    assert decide(prior.is_proper(0, 1)) is FALSE


def test_a_sample_size_past_the_limit_is_not_guessed(monkeypatch):
    monkeypatch.setattr("verify.theory.jeffreys.prior.MAX_SAMPLE_SIZE", 0)
    with pytest.raises(Undecided, match="no larger m is tried"):
        jeffreys_sample_size(Poisson(), 1)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: jeffreys_integral(Poisson), "family must be a family"),
        (lambda: jeffreys_integral(Poisson(), m=1), "x, the average"),
        (lambda: jeffreys_integral(Poisson(), 1, -1), "m must be at least 0"),
        (lambda: jeffreys_integral(Gamma(1), 0, 1), "x must lie in"),
        (lambda: jeffreys_integral(Categorical(3), 1, 1), "x must be a vector of 3"),
        (lambda: jeffreys_prior(Poisson()).is_proper([1, 2], 1), "x must be a number"),
        (lambda: jeffreys_prior(Categorical(3)).is_proper(1, 1), "x must be a vector of 3"),
        (lambda: jeffreys_prior(Categorical(3)).is_proper([1, 2], 1), "x must be a vector of 3"),
        (lambda: jeffreys_integral(TRIANGLE), "family has 2 dimensions"),
        (lambda: jeffreys_sample_size(Poisson(), -1), "x must lie in"),
        (lambda: jeffreys_prior(Poisson(), (1, 2)), "over must be an interval"),
        (lambda: jeffreys_prior(Poisson(), integers(at_least=1)), "over must be an interval"),
        (lambda: jeffreys_prior(Poisson(), reals(at_least=2, at_most=1)), "lower end first"),
        (lambda: jeffreys_prior(Gamma(1), reals(at_least=-2, at_most=-1)), "over must lie between"),
        (lambda: jeffreys_prior(PLANE, reals()), "over needs a family on the line"),
        (lambda: jeffreys_prior(PLANE).measure.integrate(lambda y: y[0]), "they are vectors"),
        (lambda: ExoticFamily().partition(1), "b must be at most 0"),
        (lambda: ExoticFamily().information(0), "b must be negative"),
        (lambda: ExoticFamily().information_bounds(-1), "b must lie in"),
        (lambda: ExoticFamily().jeffreys_minorant(-1, 1), "x must be at least 0"),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call()


@pytest.mark.parametrize(
    "value",
    [
        jeffreys_integral(InverseGaussian(2), 2, 1),
        jeffreys_integral(Bernoulli(), over=reals(at_least=0, at_most=HALF)),
        ExoticFamily().information(-1),
        ExoticFamily().information(Fraction(-1, 10**100)),
    ],
)
def test_the_reference_agrees(value):
    with mpmath.workdps(20):
        assert close(value, Converter()(value))


def test_the_exotic_bounds_hold_where_they_start():
    family = ExoticFamily()
    lower, upper = family.information_bounds(family.tail.lower)
    variance = family.information(family.tail.lower)
    assert decide((lower < variance) & (variance < upper)) is TRUE
    assert enclose(family.partition(0)) == 1
    assert float(family.jeffreys_minorant(0, 10**6).mass) == float("inf")

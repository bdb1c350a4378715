"""The mpmath reference against closed forms, which it does not use itself."""

from dataclasses import replace

import pytest
from mpmath import beta, e, exp, factorial, gamma, inf, log, log1p, loggamma, mp, mpf, pi, sqrt

from verify.reference import bayes, families
from verify.reference.accuracy import OutOfReach
from verify.reference.finite_support import FiniteSupport
from verify.reference.measures import Atoms, Counting, Density, Sum
from verify.reference.priors import prior_integral


@pytest.fixture(autouse=True)
def thirty_digits():
    with mp.workdps(30):
        yield
        assert mp.dps == 30


def numbers(text):
    return [mpf(word) for word in text.split()]


def agrees(got, expected):
    if mp.isinf(expected) or expected == 0:
        return got == expected
    return abs(got - expected) <= 1e-20 * abs(expected)


def xlog(x, y):
    return 0 if x == 0 else inf if y == 0 else x * log(x / y)


def normal(mean, variance):
    constant = log(2 * pi * variance) / 2
    return Density(lambda z: -((z - mean) ** 2) / (2 * variance) - constant, -inf, inf)


def tweedie_divergence(x, y):
    return 2 * (sqrt(x) - sqrt(y)) ** 2 / sqrt(y) if y else inf if x else 0


EIGHTH = mpf(1) / 8
WITH_ATOM_AT_ZERO = {
    "binomial": (families.Binomial(mpf(60)), lambda x, y: xlog(x, y) + xlog(60 - x, 60 - y)),
    "poisson": (families.Poisson(), lambda x, y: xlog(x, y) - x + y),
    "negative binomial": (
        families.NegativeBinomial(EIGHTH),
        lambda x, y: xlog(x, y) - xlog(x + EIGHTH, y + EIGHTH),
    ),
    "tweedie": (families.Tweedie(), tweedie_divergence),
    "tilted poisson": (
        families.Tilted(Counting(lambda k: -loggamma(k + 1), 0), -inf, inf),
        lambda x, y: xlog(x, y) - x + y,
    ),
}
FAMILIES = WITH_ATOM_AT_ZERO | {
    "gaussian": (families.Gaussian(EIGHTH), lambda x, y: 4 * (x - y) ** 2),
    "gamma": (families.Gamma(EIGHTH), lambda x, y: (x / y - 1 - log(x / y)) / 8),
    "inverse gaussian": (families.InverseGaussian(mpf(20)), lambda x, y: 10 * (x - y) ** 2 / (x * y**2)),
    "tilted gamma": (
        families.Tilted(Density(lambda z: 2 * log(z), 0, inf), -inf, 0),
        lambda x, y: 3 * (x / y - 1 - log(x / y)),
    ),
}


@pytest.mark.parametrize("name", FAMILIES)
@pytest.mark.parametrize("means", ["50 1/50", "1/50 7/3", "7/3 2.333334"])
def test_divergence_and_likelihood_ratio(name, means):
    family, divergence = FAMILIES[name]
    x, y = numbers(means)
    with mp.workdps(60):
        expected = divergence(x, y)
    assert agrees(family.kl(x, y), expected)
    assert agrees(family.likelihood_ratio(x, y), exp(-expected))


@pytest.mark.parametrize("name", WITH_ATOM_AT_ZERO)
@pytest.mark.parametrize("means", ["0 7/3", "7/3 0", "0 0"])
def test_point_masses(name, means):
    family, divergence = FAMILIES[name]
    x, y = numbers(means)
    assert agrees(family.kl(x, y), divergence(x, y))
    assert agrees(family.likelihood_ratio(x, y), exp(-divergence(x, y)))


def test_a_mean_rounded_past_the_end_is_the_end():
    end = 3 * (1 + 2 * mp.eps)
    assert agrees(families.Binomial(3).kl(end, mpf(1)), 3 * log(3))
    assert families.Binomial(3).kl(mpf(1), end) == inf


def test_categorical():
    family, x, y = families.Categorical(), numbers("1/3 0 2/3"), numbers("1/2 1/3 1/6")
    expected = sum(map(xlog, x, y))
    assert agrees(family.kl(x, y), expected)
    assert agrees(family.likelihood_ratio(x, y), exp(-expected))
    assert family.kl(y, x) == inf


def test_multivariate_gaussian():
    family = families.MultivariateGaussian([numbers("2 1"), numbers("1 3")])
    x, y, squared_distance = numbers("1 -1"), numbers("0 1"), mpf(3)
    assert agrees(family.kl(x, y), squared_distance / 2)
    assert agrees(family.likelihood_ratio(x, y), exp(-squared_distance / 2))
    assert agrees(family.chernoff_information(x, y), squared_distance / 8)


TRIANGLE = FiniteSupport([[0, 0], [3, 0], [0, 3]], [1, 5, 2])


@pytest.mark.parametrize("first", ["1/2 1/3 1/6", "0 1/7 6/7", "0 0 1"])
@pytest.mark.parametrize("second", ["1/50 9/10 4/50", "0 0.142857 0.857143", "0 1 0"])
def test_three_points_in_the_plane_are_categorical(first, second):
    with mp.workdps(60):
        expected = sum(map(xlog, numbers(first), numbers(second)))
    x, y = ([3 * share for share in numbers(shares)[1:]] for shares in (first, second))
    assert agrees(TRIANGLE.kl(x, y), expected)
    assert agrees(TRIANGLE.likelihood_ratio(x, y), exp(-expected))
    assert agrees(prior_integral(TRIANGLE, Atoms([y], [2]), x, 3), 2 * exp(-3 * expected))


def test_collinear_points_in_space_are_binomial():
    family = FiniteSupport([[0, 0, 1], [1, 2, 1], [2, 4, 1]], [1, 2, 1])
    expected = xlog(mpf(1) / 3, mpf(1)) + xlog(mpf(5) / 3, mpf(1))
    assert agrees(family.kl(numbers("1/3 2/3 1"), numbers("1 2 1")), expected)


def test_a_mean_outside_the_hull_is_rejected():
    with pytest.raises(ValueError, match="outside the hull"):
        TRIANGLE.kl(numbers("2 2"), numbers("1 1"))


def test_chernoff_information():
    assert agrees(families.InverseGaussian(mpf(1)).chernoff_information(mpf(1), mpf(4)), mpf(9) / 80)
    three_points = FiniteSupport([[-1], [0], [1]], [1, 8, 1])
    assert agrees(three_points.chernoff_information(numbers("-15/49"), numbers("15/49")), log(mpf(49) / 40))
    assert families.Poisson().chernoff_information(mpf(2), mpf(2)) == 0


def test_a_mean_that_no_allowed_tilt_reaches_is_out_of_reach():
    family = families.Tilted(Atoms(numbers("0 1"), numbers("1 1")), -inf, 0)
    with pytest.raises(OutOfReach):
        family.kl(mpf(0.75), mpf(0.25))


def test_two_narrow_peaks_are_out_of_reach_until_named():
    first, second = normal(25, mpf(1) / 400), normal(45, mpf(1) / 900)
    both = Density(lambda z: log(exp(first.log_density(z)) + exp(second.log_density(z))), -inf, inf)
    with pytest.raises(OutOfReach):
        both.total_mass()
    assert agrees(replace(both, kinks=(25, 45)).total_mass(), 2)


def test_exponential_priors():
    family, m, x = families.Gamma(mpf(1)), 3, mpf(5) / 7
    prior = Density(lambda y: 2 / y - 2 * log(y), 0, inf)
    expected = (e * x) ** m * factorial(m) / (m * x - 2) ** (m + 1)
    assert agrees(prior_integral(family, prior, x, m), expected)
    damped, edge = prior.reweighted(lambda y: -1 / sqrt(y)), mpf(2) / m
    assert agrees(prior_integral(family, damped, edge, m), 2 * (e * edge) ** m * factorial(7))


def test_gaussian_priors():
    family, m, x = families.Gaussian(mpf(1)), 2, mpf(4) / 3
    kinked = Density(lambda y: y**2 - 3 * abs(y), -inf, inf)
    assert agrees(prior_integral(family, kinked, x, m), 6 * exp(-(x**2)) / (9 - 4 * x**2))
    barely_finite = Density(lambda y: y**2 - log(1 + y**2), -inf, inf)
    assert agrees(prior_integral(family, barely_finite, mpf(0), m), pi)


def test_priors_with_singular_ends():
    poisson_prior = Density(lambda y: y - 7 * log(y) / 8, 0, inf)
    expected = gamma(EIGHTH) / 2**EIGHTH
    assert agrees(prior_integral(families.Poisson(), poisson_prior, mpf(0), 3), expected)
    bernoulli_prior = Density(lambda y: -15 * (log(y) + log1p(-y)) / 8, 0, 1)
    expected = 4 * beta(EIGHTH, EIGHTH)
    assert agrees(prior_integral(families.Binomial(1), bernoulli_prior, mpf(0.5), 2), expected)


def test_generalized_bayes_on_three_atoms():
    prior, candidate = (Atoms([0, 1, 2], numbers(masses)) for masses in ("1/2 1/3 1/6", "1/5 3/10 1/2"))
    first, second, temperature = numbers("1 0 2").__getitem__, numbers("-1 3 1/2").__getitem__, mpf(0.75)
    posterior = bayes.update(prior, first, temperature)
    for got, expected in [
        (bayes.normalizer(prior, first, temperature), "0.6067049697285789917245700"),
        (posterior.masses[2], "0.06129562452962141555378298"),
        (bayes.kl(posterior, prior), "0.1158028300309258199693439"),
        (bayes.objective(posterior, prior, first, temperature), "0.4997126526572167559973724"),
        (bayes.objective(candidate, prior, first, temperature), "1.234439843261875942292667"),
        (bayes.kl(candidate, posterior), "0.7347271906046591862952945"),
        (bayes.normalizer(posterior, second, temperature), "0.9241596228321856768596323"),
        (bayes.update(posterior, second, temperature).masses[0], "0.8917548128928583169743154"),
    ]:
        assert agrees(got, mpf(expected))


def test_update_finds_a_narrow_peak_far_from_the_prior():
    prior, loss, temperature = normal(0, 1), lambda z: (z - 50) ** 2 / 2, mpf(10**6)
    log_normalizer = -log(1 + temperature) / 2 - 1250 * temperature / (1 + temperature)
    posterior = bayes.update(prior, loss, temperature)
    assert agrees(bayes.objective(posterior, prior, loss, temperature), -log_normalizer)


def test_countable_prior_with_a_late_second_peak():
    def mass(k):
        return mpf(100) ** -k + exp(k * log(300) - 300 - loggamma(k + 1))

    assert agrees(Counting(lambda k: log(mass(k)), 0).total_mass(), 1 + mpf(100) / 99)


def test_smooth_series_with_a_power_tail():
    assert agrees(Counting(lambda k: -2 * log(k), 1, smooth=True).total_mass(), pi**2 / 6)


def test_a_negative_binomial_whose_mass_lies_beyond_any_direct_sum():
    r, x, y = numbers("5000 100000 1000")
    assert agrees(families.NegativeBinomial(r).kl(x, y), xlog(x, y) - xlog(x + r, y + r))


def test_chernoff_information_of_slow_geometric_series():
    def divergence(x, y):
        return xlog(x, y) - xlog(x + 1, y + 1)

    middle = mp.findroot(lambda z: divergence(z, 19) - divergence(z, 49), 30)
    assert agrees(
        families.NegativeBinomial(1).chernoff_information(*numbers("19 49")), divergence(middle, 19)
    )


def test_integral_against_an_improper_measure():
    assert agrees(Density(lambda _: mpf(0), 0, inf).integrate(lambda z: z**3 * exp(-z)), 6)


def test_kl_of_densities_and_of_masses_on_the_integers():
    assert agrees(bayes.kl(normal(3, 1), normal(1, 1)), 2)
    first, second = (Counting(lambda k, m=m: k * log(m) - m - loggamma(k + 1), 0) for m in (2, 3))
    assert agrees(bayes.kl(first, second), xlog(mpf(2), 3) + 1)


def test_kl_is_infinite_where_the_prior_has_no_mass():
    assert bayes.kl(Atoms([0, 1], numbers("1/2 1/2")), Atoms([0, 1], numbers("1 0"))) == inf


def test_a_sum_of_an_atom_and_a_density():
    mixed = Sum([Atoms([mpf(0)], [mpf(2)]), Density(lambda z: -z, 0, inf)])
    assert agrees(mixed.integrate(lambda z: 1 + z), 4)


@pytest.mark.parametrize(
    "measure",
    [
        Density(lambda z: -log(z), 0, 1),
        Density(lambda z: -log(1 + z), 0, inf),
        Density(lambda z: -abs(z - mpf(1) / 3), -inf, inf),
        Counting(lambda k: -log(k), 1),
        Counting(lambda k: -log(k), 1, smooth=True),
        Counting(lambda k: -2 * log(k), 1),
    ],
    ids=["pole", "heavy tail", "undeclared kink", "harmonic", "smooth harmonic", "slow series"],
)
def test_a_doubtful_value_is_never_returned(measure):
    with pytest.raises(OutOfReach):
        measure.total_mass()

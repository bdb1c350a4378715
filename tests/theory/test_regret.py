from fractions import Fraction
from itertools import product, repeat

import pytest
from flint import arb, fmpq

from verify import (
    TRUE,
    Atoms,
    Bernoulli,
    Binomial,
    Categorical,
    FiniteSupport,
    Gamma,
    Gaussian,
    InverseGaussian,
    MultivariateGaussian,
    NegativeBinomial,
    Poisson,
    Prior,
    Tweedie,
    Undefined,
    Vector,
    binomial,
    decide,
    enclose,
    erfc,
    exp,
    gamma,
    integral,
    jeffreys_integral,
    jeffreys_prior,
    log,
    mixture_regret,
    nml,
    pi,
    reals,
    regret,
    regret_expansion,
    sequence_log_likelihood,
    series,
    shtarkov_sum,
    snml,
    sqrt,
    total,
)
from verify.analysis.approximation import Converter
from verify.kernel.graph import walk

A, B = [1, 0, 0], [0, 1, 0]
MIDDLE = reals(at_least=Fraction(1, 4), at_most=Fraction(3, 4))
ONE_TO_THREE = reals(at_least=1, at_most=3)
TRIANGLE = FiniteSupport(((0, 0), (2, 0), (0, 1), (1, 1)), (1, 2, 3, 1))


def agree(first, second):
    return abs(arb(enclose(first / second, bits=32)) - 1) < 1e-9


@pytest.mark.parametrize(
    ("family", "sequence", "expected"),
    [
        (Bernoulli(), [0, 0, 1], fmpq(8, 155)),
        (Bernoulli(), [0, 1, 0], fmpq(1, 20)),
        (Binomial(2), [0, 1], fmpq(54, 815)),
        (Binomial(2), [1, 0], fmpq(27, 430)),
        (Categorical(3), [A, A, B], fmpq(8, 315)),
        (Categorical(3), [A, B, A], fmpq(2, 81)),
    ],
)
def test_snml_is_exact_and_agrees_with_the_reference(family, sequence, expected):
    assert enclose(snml(family, sequence)) == expected
    assert float(Converter()(snml(family, sequence))) == pytest.approx(float(expected))


def test_a_multivariate_gaussian_has_its_textbook_density():
    # The covariance has determinant 5, and x − y = (1, 2) has the squared length 7/5 under its inverse.
    family, peak = MultivariateGaussian([[2, 1], [1, 3]]), 1 / (2 * pi * sqrt(5))
    assert agree(exp(sequence_log_likelihood(family, [[2, 1]], [1, -1])), peak * exp(Fraction(-7, 10)))
    assert agree(exp(regret(family, [[2, 1]], 1)), peak)


def test_snml_after_one_observation_has_the_known_densities():
    assert agree(snml(Gaussian(), [1, 3], given=1), exp(-1) / sqrt(4 * pi))
    assert agree(snml(Gamma(1), [2, 3], given=1), Fraction(2, 25))
    # After a 0, the Tweedie normaliser is √2 and its atom keeps a weight of 1.
    assert agree(snml(Tweedie(), [0, 0], given=1), 1 / sqrt(2))


def test_the_marginal_of_nml_moves_with_the_horizon():
    assert enclose(nml(Binomial(2), [1])) == fmpq(1, 5)
    assert enclose(total(nml(Binomial(2), [1, x]) for x in range(3))) == fmpq(43, 206)


@pytest.mark.parametrize(
    ("family", "over"),
    [(Binomial(3), None), (Binomial(3), MIDDLE), (Categorical(5), None), (TRIANGLE, None)],
)
def test_shtarkov_sums_agree_with_going_through_all_sequences(family, over):
    value = shtarkov_sum(family, 3, over=over)
    assert float(value) == pytest.approx(float(Converter()(value)), rel=1e-10)


def test_a_long_sum_is_not_unrolled_and_has_ramanujans_closed_form():
    n = 500
    value = shtarkov_sum(Bernoulli(), n)
    assert len(walk(value)) < 20
    assert agree(value, series(lambda k: binomial(n, k) * gamma(k + 1) / n**k, 0, n + 1))


def test_a_single_mean_has_no_regret():
    half = Fraction(1, 2)
    assert enclose(shtarkov_sum(Bernoulli(), 30, over=reals(at_least=half, at_most=half))) == 1


def test_restricted_sums_of_densities_have_their_closed_forms():
    assert agree(shtarkov_sum(Gaussian(2), 9, over=ONE_TO_THREE), 1 + 3 / sqrt(pi))
    assert agree(shtarkov_sum(Gamma(2), 3, over=ONE_TO_THREE), 1 + 6**6 * exp(-6) / 120 * log(3))
    # n·E|x̄ − y|/(2V(y)), integrated over the means.
    spread = integral(lambda y: 8 / y**2 * exp(16 / y) * erfc(4 / sqrt(y)), 1, 3)
    assert agree(shtarkov_sum(InverseGaussian(2), 4, over=ONE_TO_THREE), 1 + spread)


@pytest.mark.parametrize("family", [Poisson(), NegativeBinomial(2), Tweedie()])
def test_restricted_sums_follow_the_expansion(family):
    leading = exp(regret_expansion(family, 20, jeffreys_integral(family, over=ONE_TO_THREE)))
    assert abs(arb(enclose((shtarkov_sum(family, 20, over=ONE_TO_THREE) - 1) / leading - 1, bits=8))) < 0.005


@pytest.mark.parametrize("family", [Poisson(), Gaussian(), Gamma(2)])
def test_without_a_restriction_there_is_no_nml_and_no_first_snml_step(family):
    assert float(shtarkov_sum(family, 3)) == float("inf")
    with pytest.raises(Undefined, match="restrict the means"):
        enclose(nml(family, [1, 2]))
    with pytest.raises(Undefined, match="raise `given`"):
        enclose(snml(family, [1, 2]))


def test_mixture_regret_is_the_regret_of_the_mixture():
    means, weights = [0, Fraction(1, 3), Fraction(4, 5)], [2, 1, 4]
    prior = Prior(Bernoulli(), Atoms(means, weights))

    def evidence(xs):
        return sum(
            w * y ** sum(xs) * (1 - y) ** (len(xs) - sum(xs)) for y, w in zip(means, weights, strict=True)
        )

    for xs, m, over in product([[0, 0, 0], [0, 1, 1]], [0, 1], [None, MIDDLE]):
        direct = regret(Bernoulli(), xs, evidence(xs) / evidence(xs[:m]), over=over)
        found = mixture_regret(prior, Fraction(sum(xs), 3), 3, given=xs[:m], over=over)
        assert agree(exp(found), exp(direct))


def test_jeffreys_mixture_misses_the_minimax_regret_at_the_ends():
    n = 10**6
    restricted = mixture_regret(jeffreys_prior(Bernoulli(), MIDDLE), 0, n, over=MIDDLE)
    assert float(restricted - log(pi * n / sqrt(27))) == pytest.approx(0, abs=1e-5)
    whole = mixture_regret(jeffreys_prior(Bernoulli()), 0, n) - regret_expansion(Bernoulli(), n, pi)
    assert float(whole) == pytest.approx(float(log(2) / 2), abs=1e-5)


def test_a_sequence_that_a_member_rules_out_has_log_likelihood_minus_infinity():
    assert float(sequence_log_likelihood(Poisson(), [0, 1], 0)) == -float("inf")
    assert decide(sequence_log_likelihood(Poisson(), [0, 0], 0) == 0) is TRUE
    assert agree(sequence_log_likelihood(Categorical(3), [A, B], Vector([1, 2, 1]) / 4), -log(8))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: snml(Bernoulli(), [0, 2]), "each of sequence must lie in"),
        (lambda: snml(Poisson(), [Fraction(1, 2)]), "sequence holds 1/2"),
        (lambda: nml(Bernoulli(), [Fraction(1, 2)]), "sequence holds 1/2"),
        (lambda: nml(Bernoulli(), []), "sequence must have 1 to 1000"),
        (lambda: nml(Bernoulli(), repeat(1)), "sequence may have at most 1000"),
        (lambda: nml(Bernoulli(), "01"), "sequence must be a list"),
        (lambda: snml(Bernoulli(), [0], given=2), "given must be an integer from 0 to 1"),
        (lambda: snml(Binomial(100), [0] * 60), "sequence is too long"),
        (lambda: shtarkov_sum(Bernoulli(), 10**9), "n must be an integer from 1 to 100000"),
        (lambda: shtarkov_sum(Binomial(1000), 1000), "n·trials must be"),
        (lambda: shtarkov_sum(TRIANGLE, 100), "the limit is 2000"),
        (lambda: shtarkov_sum(Bernoulli(), 2, over=(0, 1)), "over must be an interval"),
        (lambda: shtarkov_sum(Bernoulli(), 2, over=ONE_TO_THREE), "each end of over must lie in"),
        (lambda: shtarkov_sum(Poisson(), 2, over=reals(at_least=2, at_most=1)), "over must not be empty"),
        (lambda: shtarkov_sum(Categorical(3), 2, over=MIDDLE), "over needs means that are numbers"),
        (lambda: regret(Bernoulli(), [0], 0), "probability must be positive"),
        (lambda: mixture_regret(jeffreys_prior(Bernoulli()), 0, 5, given=[1]), "no 5 observations"),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call()

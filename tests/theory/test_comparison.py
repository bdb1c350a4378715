from fractions import Fraction as F

import pytest

from verify import (
    TRUE,
    Atoms,
    Bernoulli,
    Binomial,
    Categorical,
    Counting,
    Density,
    FiniteSupport,
    Gamma,
    Gaussian,
    LosingSequence,
    Mixture,
    MultivariateGaussian,
    Poisson,
    Prior,
    Tweedie,
    Undecided,
    Vector,
    decide,
    density_ratio,
    enclose,
    exp,
    log,
    losing_sequence,
    mixture_gain,
    mixture_ratio,
    pi,
    reals,
    where,
)

UNIT = reals(at_least=0, at_most=1)
FLAT = Prior(Bernoulli(), Density(lambda y: 0, UNIT))
DOME = Prior(Bernoulli(), Density(lambda y: log(y * (1 - y)), UNIT))
BOWL = Prior(Bernoulli(), Density(lambda y: log((2 * y - 1) ** 2), UNIT))
NORMAL = Prior(Gaussian(), Density(lambda y: -(y**2) / 2, reals()))


def close(value, wanted):
    return decide(abs(value - wanted) < F(1, 10**15)) is TRUE


def test_ratio_of_two_zeros():
    assert close(mixture_ratio(DOME, FLAT, 0, 2), F(3, 10) / F(1, 3))


@pytest.mark.parametrize(("average", "wanted"), [(0, 3 - F(12 * 99, 100 * 101)), (F(1, 2), F(3, 101))])
def test_a_bowl_wins_on_constant_data_and_loses_on_alternating_data(average, wanted):
    assert close(mixture_ratio(BOWL, FLAT, average, 98), wanted)


def test_gain_of_a_normal_prior():
    assert close(mixture_gain(NORMAL, 0, 1, 1), F(1, 4) - log(2) / 2)


def test_gain_is_the_log_likelihood_ratio_for_each_observation():
    prior, member, data = (
        Prior(Poisson(), Atoms([1, 4], [2, 5])),
        Prior(Poisson(), Atoms([2], [1])),
        [0, 3, 7],
    )
    ratio = Mixture(prior).likelihood(data) / Mixture(member).likelihood(data)
    assert close(mixture_gain(prior, 2, F(10, 3), 3), log(ratio) / 3)


def test_density_ratio_tells_atoms_from_densities():
    first = Prior(Bernoulli(), FLAT.measure + Atoms([F(1, 4), F(1, 2)], [1, 2]))
    second = Prior(Bernoulli(), FLAT.measure + Atoms([F(1, 2), F(3, 4)], [F(1, 2), F(1, 2)]))
    assert [float(density_ratio(first, second, F(k, 4))) for k in range(4)] == [0.5, float("inf"), 2, 0]


def test_the_search_steps_over_a_point_without_a_density():
    found = losing_sequence(BOWL, FLAT)
    assert enclose(found.target) == enclose(F(1, 4))
    assert close(found.limit, F(3, 4))


def test_the_search_ignores_a_dip_at_a_jump():
    # At 1/2 the ratio is 2/3, but the limit there is 1.
    step = Prior(Bernoulli(), Density(lambda y: where(y < F(1, 2), log(2), 0), UNIT))
    assert float(losing_sequence(step, FLAT).target) == 0.75


def test_the_search_avoids_an_atom_of_the_first_prior():
    found = losing_sequence(Prior(Bernoulli(), FLAT.measure + Atoms([F(1, 2)], [1])), FLAT)
    assert (float(found.target), float(found.limit)) == (0.25, 0.5)


def test_priors_on_the_integers():
    steep, gentle = (Prior(Poisson(), Counting(lambda k, base=base: -k * log(base))) for base in (3, 2))
    found = losing_sequence(steep, gentle)
    assert found.terms(2) == [1, 1]
    assert close(found.limit, F(8, 9))


@pytest.mark.parametrize("on", [reals(), reals(above=1), reals(below=-1), reals(above=pi, below=4)])
def test_the_ratio_nears_its_limit_on_any_interval(on):
    first, second = (Prior(Gaussian(), Density(lambda y, c=c: -c * y**2, on)) for c in (F(1, 2), F(1, 8)))
    found = losing_sequence(first, second)
    ratio = mixture_ratio(first, second, found.terms(1)[0], 10**5)
    assert decide((found.limit < 1) & (abs(ratio - found.limit) < F(1, 1000))) is TRUE


SQUARE = FiniteSupport(((0, 0), (2, 0), (0, 2), (2, 2)), (1, 1, 1, 1))


@pytest.mark.parametrize(
    ("family", "target", "other", "outcomes"),
    [
        (Binomial(5), F(7, 3), 1, {2, 3}),
        (Poisson(), F(2, 7), 1, {0, 1}),
        (Gamma(2), F(2, 7), 1, {F(2, 7)}),
        (Tweedie(), 0, 1, {0}),
        (Categorical(3), (F(1, 3), 0, F(2, 3)), (0, 1, 0), {(1, 0, 0), (0, 0, 1)}),
        (SQUARE, (F(1, 3), 2), (1, 1), {(0, 2), (2, 2)}),
        (MultivariateGaussian(((1, 0), (0, 1))), (1, 2), (0, 0), {(1, 2)}),
    ],
)
def test_terms_are_possible_and_track_the_target(family, target, other, outcomes):
    found = losing_sequence(Prior(family, Atoms([other], [1])), Prior(family, Atoms([target], [1])))
    terms = found.terms(50)
    assert set(terms) == outcomes
    assert decide(abs(Vector([1] * 50) @ Vector(terms) - 50 * found.target) <= 1) is TRUE


def test_equal_priors_have_no_losing_sequence():
    with pytest.raises(Undecided, match="may be equal"):
        losing_sequence(FLAT, Prior(Bernoulli(), Density(lambda y: 1, UNIT)))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: mixture_ratio(FLAT, NORMAL, 0, 1), "one family"),
        (lambda: mixture_ratio(FLAT, FLAT.measure, 0, 1), "second must be a Prior"),
        (lambda: mixture_ratio(FLAT, DOME, 2, 1), "average must lie in"),
        (lambda: mixture_ratio(FLAT, DOME, 1, 0), "n must be positive"),
        (lambda: mixture_gain(FLAT, 2, 1, 1), "member must lie in"),
        (lambda: mixture_gain(Prior(Bernoulli(), Atoms([1], [0])), 1, 1, 1), "prior must have a positive"),
        (
            lambda: losing_sequence(Prior(Gaussian(), Density(lambda y: 0, reals())), NORMAL),
            "first must have",
        ),
        (lambda: losing_sequence(DOME, FLAT).terms(10**9), "n must be an integer from 0"),
        (lambda: LosingSequence(Bernoulli(), exp(-1), 0).terms(1), "rational"),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call()

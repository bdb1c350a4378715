from fractions import Fraction as F
from itertools import repeat

import mpmath
import pytest

from verify import (
    TRUE,
    Atoms,
    Bernoulli,
    Binomial,
    Categorical,
    Density,
    Exponential,
    FiniteSupport,
    Gaussian,
    Geometric,
    InverseGaussian,
    Mixture,
    MultivariateGaussian,
    Prior,
    Tweedie,
    Undefined,
    decide,
    enclose,
    log,
    reals,
    recover_prior,
    total,
)
from verify.analysis.approximation import Converter
from verify.kernel.graph import as_expr, substitute

UNIT = reals(above=0, below=1)
UNIFORM = Mixture(Prior(Bernoulli(), Density(lambda y: 0, UNIT)))
POLE = Mixture(Prior(Exponential(), Density(lambda y: 1 / y - 2 * log(y), reals(above=0))))


def is_close(value, expected):
    return decide(abs(value - expected) < F(1, 10**15)) is TRUE


def test_the_uniform_prior_gives_the_rule_of_succession():
    assert float(UNIFORM.likelihood([0, 0])) == pytest.approx(1 / 3)
    assert float(UNIFORM.likelihood([1, 0], given=[1, 1])) == pytest.approx(3 / 20)
    assert list(map(float, UNIFORM.predictions([1, 1, 0]))) == pytest.approx([1 / 2, 2 / 3, 1 / 4])


def test_atoms_on_the_boundary_count_only_for_sequences_that_they_can_give():
    mixture = Mixture(Prior(Bernoulli(), Atoms([0, F(1, 2), 1], [1, 1, 1])))
    assert is_close(mixture.likelihood([1, 1]), F(5, 12))
    assert is_close(mixture.likelihood([1], given=[0, 1]), F(1, 2))
    assert is_close(mixture.posterior([1]).density(1), F(2, 3))


def test_a_prior_may_be_an_atom_plus_a_density():
    mixture = Mixture(Prior(Bernoulli(), Atoms([1], [1]) + Density(lambda y: 0, UNIT)))
    assert float(mixture.likelihood([1, 1])) == pytest.approx(2 / 3)


def test_an_improper_prior_predicts_a_probability_on_a_finite_support():
    family = Binomial(2)
    haldane = Mixture(Prior(family, Density(lambda y: -log(y) - log(2 - y), reals(above=0, below=2))))
    shares = [weight * haldane.likelihood([k], given=[1]) for k, weight in enumerate([1, 2, 1])]
    assert [float(share) for share in shares] == pytest.approx([1 / 3] * 3)
    assert float(total(shares)) == pytest.approx(1)


@pytest.mark.parametrize(
    ("family", "points", "sequence", "given"),
    [
        (Gaussian(2), [0, 1], [1, 2], [3]),
        (InverseGaussian(2), [1, 2], [1, 2], []),
        (Tweedie(), [0, 2], [0, 0], [0]),
        (Geometric(), [0, 2], [0, 1], [0]),
        (Categorical(3), [[1, 0, 0], [F(1, 3)] * 3], [[1, 0, 0]], [[1, 0, 0]]),
        (MultivariateGaussian([[2, 1], [1, 2]]), [[0, 1], [1, 1]], [[1, 2]], [[0, 3]]),
        (FiniteSupport([[0], [1], [3]], [1, 2, 3]), [[0], [2]], [[0]], [[0]]),
    ],
)
def test_the_likelihood_agrees_with_the_reference(family, points, sequence, given):
    likelihood = Mixture(Prior(family, Atoms(points, [1, 2]))).likelihood(sequence, given)
    with mpmath.workdps(30):
        assert float(likelihood) == pytest.approx(float(Converter()(likelihood)), rel=1e-14)


def test_two_ones_make_the_uniform_prior_three_z_squared_and_it_is_recovered():
    posterior = UNIFORM.posterior([1, 1])
    assert float(posterior.density(as_expr(F(1, 3)))) == pytest.approx(1 / 3)
    recovered = recover_prior(Bernoulli(), posterior, [1, 1]).measure
    assert [float(recovered.density(as_expr(F(k, 5)))) for k in (1, 4)] == pytest.approx([3, 3])


def test_a_recovered_prior_may_be_improper():
    flat = recover_prior(Gaussian(), Density(lambda y: -((y - 1) ** 2), reals()), [0, 2]).measure
    assert is_close(flat.density(as_expr(7)), 1)


def test_a_prior_on_vectors_is_recovered():
    family, given = Categorical(3), [[1, 0, 0], [0, 0, 1]]
    posterior = Mixture(Prior(family, Atoms([[F(1, 3)] * 3, [F(1, 2), F(1, 4), F(1, 4)]], [1, 5]))).posterior(
        given
    )
    first, second = recover_prior(family, posterior, given).measure.masses
    assert is_close(second / first, 5)


def test_the_past_must_make_the_posterior_proper():
    assert float(POLE.likelihood([1], given=[2])) == pytest.approx(1 / 4)
    for given in ([], [1]):
        with pytest.raises(ValueError, match="given must make the posterior proper"):
            POLE.likelihood([2], given)


def test_a_variable_past_with_an_improper_posterior_is_undefined_and_not_zero():
    x = reals(above=0).declare("x")
    with pytest.raises(Undefined):
        enclose(substitute(POLE.likelihood([2], [x]), {x: as_expr(1)}))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: UNIFORM.likelihood([2]), "each point of sequence must lie in"),
        (lambda: UNIFORM.likelihood("01"), "sequence must be a list"),
        (lambda: UNIFORM.likelihood([1], given=1), "given must be a list"),
        (lambda: UNIFORM.likelihood(repeat(1)), "sequence may have at most"),
        (lambda: Mixture(Atoms([0], [1])), "prior must be a Prior"),
        (lambda: Mixture(Prior(Bernoulli(), Atoms([0], [1]))).posterior([1]), "positive probability"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call()

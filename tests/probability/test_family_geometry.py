"""The core and the support, Fisher information, and maximum likelihood with and without steepness."""

from fractions import Fraction

import mpmath
import pytest

from verify import (
    Bernoulli,
    Binomial,
    Categorical,
    Exponential,
    FiniteSupport,
    Gamma,
    Gaussian,
    InputError,
    InverseGaussian,
    MultivariateGaussian,
    Poisson,
    TiltedPareto,
    Undefined,
    Vector,
    claims_over,
    decide,
    enclose,
    exp,
    log,
    mean,
    total,
    where,
)
from verify.kernel.vectors import flatten

HALF, THIRD, SIXTH = Fraction(1, 2), Fraction(1, 3), Fraction(1, 6)
TRIANGLE = FiniteSupport([(0, 0), (2, 0), (0, 2), (1, 0)], [1, 2, 3, 4])
PLANE = MultivariateGaussian([[2, -1], [-1, 1]])
PARETO = TiltedPareto(2)


def floats(value):
    return pytest.approx([float(entry) for entry in flatten(value)], rel=1e-13)


@pytest.mark.parametrize(
    ("family", "interior", "support", "corners"),
    [
        (Gaussian(), "(-inf, inf)", "(-inf, inf)", "[]"),
        (Binomial(3), "(0, 3)", "[0, 3]", "[0, 3]"),
        (Poisson(), "(0, inf)", "[0, inf)", "[0]"),
        (Gamma(2), "(0, inf)", "[0, inf)", "[0]"),
        (PARETO, "(1, inf)", "[1, inf)", "[1]"),
        (Categorical(2), "open simplex of 2", "simplex of 2", "[[0, 1], [1, 0]]"),
        (PLANE, "(-inf, inf)^2", "(-inf, inf)^2", "[]"),
    ],
)
def test_interior_support_and_extreme_points(family, interior, support, corners):
    assert repr(family.interior) == interior
    assert repr(family.convex_support) == support
    assert repr(family.extreme_points) == corners


def test_an_atom_inside_an_edge_is_not_extreme():
    assert repr(TRIANGLE.extreme_points) == "[[0, 0], [0, 2], [2, 0]]"


def test_a_member_on_an_edge_keeps_the_weights_of_that_edge():
    # The weights 1, 4 and 2 at 0, 1 and 2 have the mean 8/7.
    middle = TRIANGLE.expectation([Fraction(8, 7), 0], lambda t: where(t == [1, 0], 1, 0))
    assert floats(middle) == [4 / 7]


def test_the_partition_function_is_infinite_off_the_parameters():
    assert floats(Gamma(2).partition(-2)) == [1 / 4]
    assert floats(PLANE.partition([1, 3])) == [float(exp(Fraction(5, 2)))]
    assert float(Gamma(2).partition(0)) == float(PARETO.partition(Fraction(1, 10**6))) == float("inf")


def test_the_levy_law_has_mass_one_and_no_finite_mean():
    assert floats(InverseGaussian(1).partition(0)) == [1]
    assert float(InverseGaussian(1).integrated_mean(0)) == float("inf")


@pytest.mark.parametrize(
    ("family", "y", "canonical", "in_the_mean"),
    [
        (Bernoulli(), THIRD, [2 / 9], [9 / 2]),
        (InverseGaussian(1), 2, [8], [1 / 8]),
        (Categorical(3), [HALF, THIRD, SIXTH], [1 / 4, -1 / 6, -1 / 6, 2 / 9], [8, 6, 6, 9]),
        (PLANE, [1, 2], [2, -1, -1, 1], [1, 1, 1, 2]),
    ],
)
def test_fisher_information(family, y, canonical, in_the_mean):
    assert floats(family.canonical_fisher(family.canonical(y))) == canonical
    assert floats(family.mean_fisher(y)) == in_the_mean


def test_the_conjugate_is_finite_on_the_core_only():
    assert enclose(Poisson().conjugate(0)) == 0
    assert floats(Poisson().conjugate(2)) == [float(2 * log(2) - 2)]
    assert floats(TRIANGLE.conjugate([0, 2])) == [float(-log(3))]
    assert float(Exponential().conjugate(0)) == float("inf")
    assert floats(exp(Exponential().log_likelihood(Exponential().canonical(4), 0))) == [1 / 4]


@pytest.mark.parametrize("shape", [2, Fraction(3, 2)])
@pytest.mark.parametrize("b", [Fraction(-1, 100), -3, -150])
def test_the_pareto_formulas_match_their_integrals(shape, b):
    family = TiltedPareto(shape)
    assert floats(log(family.partition(b))) == [float(family.log_partition(b))]
    with mpmath.workdps(30):
        mass, moment = (mpmath.expint(float(shape) + power, -float(b)) for power in (1, 0))
        assert floats(family.mean(b)) == [float(moment / mass)]


def test_the_pareto_variance_is_the_fisher_information_and_may_be_infinite():
    y = Fraction(3, 2)
    assert floats(PARETO.variance(y)) == [float(PARETO.canonical_fisher(PARETO.canonical(y)))]
    assert floats(TiltedPareto(3).variance(y)) == [3 / 4]
    assert float(PARETO.variance(2)) == float("inf")
    with pytest.raises(Undefined):
        enclose(PARETO.log_partition(1))


def test_beyond_the_means_the_likeliest_member_is_the_last():
    assert enclose(PARETO.means.upper) == enclose(PARETO.mean(PARETO.maximum_likelihood(3))) == 2
    assert floats(PARETO.mean(PARETO.maximum_likelihood(Fraction(7, 4)))) == [7 / 4]


def test_the_bregman_identity_survives_without_steepness():
    xs, y, D = Vector([Fraction(5, 4), 3, 7]), Fraction(3, 2), PARETO.divergence
    assert floats(total(D(x, y) for x in xs)) == [
        float(total(D(x, mean(xs)) for x in xs) + 3 * D(mean(xs), y))
    ]
    assert decide(D(3, y) > PARETO.kl(3, y))


@pytest.mark.parametrize(
    ("use", "message"),
    [
        (lambda: TiltedPareto(1), "shape must be above 1"),
        (lambda: PARETO.canonical(3), "y must lie in"),
        (lambda: PARETO.maximum_likelihood(1), "x must lie in"),
        (lambda: Poisson().maximum_likelihood(0), "x must lie in"),
        (lambda: Poisson().conjugate(-1), "x must lie in"),
        (lambda: Poisson().mean_fisher(0), "y must lie in"),
        (lambda: Gamma(2).canonical_fisher(1), "b must lie in"),
        (lambda: TRIANGLE.partition(1), "b must be a vector of 2"),
    ],
)
def test_a_bad_argument_is_named(use, message):
    with pytest.raises(ValueError, match=message):
        use()


def test_the_theorems_are_not_applied_without_steepness():
    with pytest.raises(InputError, match="not steep"):
        claims_over(PARETO)

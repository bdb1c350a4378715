"""Prior integrals and the sets F_m, on the line and beyond."""

import math
from fractions import Fraction

import pytest
from flint import arb, fmpq
from mpmath import fp

from verify import (
    FALSE,
    TRUE,
    Categorical,
    Density,
    Exponential,
    Gaussian,
    MultivariateGaussian,
    Poisson,
    Prior,
    RadialPrior,
    StickBreakingPrior,
    converges,
    decide,
    enclose,
    exp,
    hyp0f1,
    inf,
    log,
    reals,
    sqrt,
)
from verify.analysis.expansions.germs import Germ
from verify.analysis.expansions.monomials import LINEAR, Tail

PLANE = MultivariateGaussian([[1, 0], [0, 1]])
HALF, THIRD, TINY = Fraction(1, 2), Fraction(1, 3), Fraction(1, 10**30)
POLE = Prior(Exponential(), Density(lambda y: 3 / y - 2 * log(y), reals(above=0)))


def disc(power=0):
    """F_2 is a disc of radius 5."""
    return RadialPrior(PLANE, lambda r: r**2 - 10 * r - power * log(1 + r))


def test_one_prior_answers_for_every_average_and_size():
    asked = [(1, 3), (1 + TINY, 3), (1, 4), (-1, 4)]
    assert [decide(POLE.is_proper(x, m)) for x, m in asked] == [FALSE, TRUE, TRUE, FALSE]
    assert float(POLE.integral(2, 2)) == pytest.approx(8 * math.e**2)


@pytest.mark.parametrize("m", [1, 7])
def test_a_set_of_one_point_has_the_integral_pi(m):
    prior = Prior(Gaussian(), Density(lambda y: m * y**2 / 2 - log(1 + y**2), reals()))
    value = enclose(prior.integral(0, m), bits=24)
    assert value.contains(arb.pi())
    assert value.rad() < 1e-8
    assert [decide(prior.is_proper(x, m)) for x in (-TINY, 0, TINY)] == [FALSE, TRUE, FALSE]


@pytest.mark.parametrize("b", [Fraction(1, 4), HALF, Fraction(1), Fraction(5, 2), Fraction(8)])
def test_the_power_in_the_growth_of_hyp0f1_is_exact(b):
    def tail(excess):
        return converges(lambda z: hyp0f1(b, z) * exp(-2 * sqrt(z)) * z ** (b / 2 - excess), 1, inf)

    assert decide(tail(Fraction(5, 4))) is FALSE
    assert decide(tail(Fraction(5, 4) + Fraction(1, 1000))) is TRUE


@pytest.mark.parametrize("b", [fmpq(1, 100), fmpq(1, 2), fmpq(51, 100), fmpq(1), fmpq(2), fmpq(8)])
def test_the_growth_of_hyp0f1_holds_its_values(b):
    germ = Germ(Tail(arb(3), 4).term(fmpq(1), LINEAR)).special("hyp0f1", b)
    for z in arb(21), arb(1000), arb(10**8):
        factor, exponent = (sum(c * z ** m[0] for m, c in e.terms) for e in (germ.factor, germ.exponent))
        assert (factor * exponent.exp()).overlaps(z.hypgeom_0f1(arb(b)))


@pytest.mark.parametrize(
    ("power", "on_edge"), [(0, FALSE), (Fraction(3, 2), FALSE), (Fraction(3, 2) + TINY, TRUE), (2, TRUE)]
)
def test_the_disc_is_closed_just_above_the_power_three_halves(power, on_edge):
    found = [decide(disc(power).is_proper([3, 4 + step], 2)) for step in (-TINY, 0, TINY)]
    assert found == [TRUE, on_edge, FALSE]


def test_the_disc_comes_between_nothing_and_everything():
    assert decide(disc().is_proper([0, 0], 1)) is FALSE
    assert decide(disc().is_proper([10**40, -1], 3)) is TRUE
    assert float(disc().integral([1, 1], 2)) == pytest.approx(20 * math.pi * math.exp(-2) / 92**1.5)
    assert float(disc().integral([3, 4], 2)) == math.inf


@pytest.mark.parametrize(
    ("covariance", "determinant", "square"),
    [([[4]], 4, 1 / 4), ([[2, 1], [1, 2]], 3, 2 / 3), ([[1, 0, 0], [0, 2, 0], [0, 0, 4]], 8, 7 / 4)],
)
def test_a_radial_normal_prior_gives_the_normal_convolution(covariance, determinant, square):
    d, m = len(covariance), 3
    prior = RadialPrior(MultivariateGaussian(covariance), lambda r: -(r**2) / 2)
    known = math.sqrt(determinant * (math.tau / (m + 1)) ** d) * math.exp(-m / (m + 1) * square / 2)
    assert float(prior.integral([1] * d, m)) == pytest.approx(known, rel=1e-12)


def test_breaking_the_stick_agrees_with_quadrature_over_the_triangle():
    def integrand(a, b):
        c = 1 - a - b
        return (2 * a) ** 2 * (4 * b) * (4 * c) * b**2 * c / a

    known = fp.quad(lambda a: fp.quad(lambda b: integrand(a, b), [0, 1 - a]), [0, 1])
    prior = StickBreakingPrior.from_powers(Categorical(3), [-1, 2, 1])
    assert float(prior.integral([HALF, HALF / 2, HALF / 2], 4)) == pytest.approx(known, rel=1e-9)


def test_a_share_that_no_observation_reaches_keeps_its_prior():
    uniform = StickBreakingPrior.from_powers(Categorical(4), [0, 0, 0, 0])
    assert float(uniform.integral([1, 0, 0, 0], 2)) == pytest.approx(1 / 60)
    assert decide(StickBreakingPrior.from_powers(Categorical(3), [0, 0, -1]).is_proper([1, 0, 0], 9)) is FALSE


def test_the_triangle_is_open_on_each_side():
    prior = StickBreakingPrior.from_powers(Categorical(3), [-2, -2, -2])
    for cell in range(3):
        for step, inside in (Fraction(0), FALSE), (2 * TINY, TRUE):
            x = [Fraction(1, 5) + step if k == cell else Fraction(2, 5) - step / 2 for k in range(3)]
            assert decide(prior.is_proper(x, 5)) is inside


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: RadialPrior(Poisson(), log), "must be a MultivariateGaussian"),
        (lambda: StickBreakingPrior.from_powers(PLANE, [0, 0]), "must be a Categorical"),
        (lambda: StickBreakingPrior.from_powers(Categorical(3), [0, 0]), "powers must have 3 entries"),
        (lambda: StickBreakingPrior(Categorical(3), [log]), "log_densities must have 2 entries"),
        (lambda: StickBreakingPrior(Categorical(2), [log]).integral([THIRD, THIRD], 1), "x must lie in"),
        (lambda: disc().is_proper(1, 2), "x must be a vector of 2 entries"),
        (lambda: POLE.is_proper([1, 2], 2), "x must be a number"),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call()

from fractions import Fraction as F

import pytest
from flint import arb

import verify as v
from verify.numbers.reals import INF, precision

POINTS, W = range(3), F(3, 4)
PRIOR = v.Atoms(POINTS, [F(1, 2), F(1, 3), F(1, 6)])
RIVAL = v.Atoms(POINTS, [F(1, 5), F(3, 10), F(1, 2)])
FIRST, SECOND = v.Atoms(POINTS, [1, 0, 2]).density, v.Atoms(POINTS, [-1, 3, F(1, 2)]).density
ONCE = v.TemperedUpdate(PRIOR, FIRST, W)


@pytest.mark.parametrize(
    ("value", "digits"),
    [
        (v.normalizer(PRIOR, FIRST, W), "0.6067049697285789917245700"),
        (ONCE.density(2), "0.06129562452962141555378298"),
        (v.relative_entropy(ONCE, PRIOR), "0.1158028300309258199693439"),
        (v.variational_objective(ONCE, PRIOR, FIRST, W), "0.4997126526572167559973724"),
        (v.variational_objective(RIVAL, PRIOR, FIRST, W), "1.234439843261875942292667"),
        (v.relative_entropy(RIVAL, ONCE), "0.7347271906046591862952945"),
        (v.normalizer(ONCE, SECOND, W), "0.9241596228321856768596323"),
        (v.TemperedUpdate(ONCE, SECOND, W).density(0), "0.8917548128928583169743154"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_worked_example(value, digits):
    with precision(128):
        assert abs(v.enclose(value, bits=100) - arb(digits)) < 1e-24


def test_measures_on_different_points_have_no_relative_entropy():
    with pytest.raises(TypeError, match="not known"):
        v.relative_entropy(v.Atoms([0, 1], [1, 0]), v.Atoms([1, 0], [1, 0]))


POLE = v.Prior(v.Exponential(), v.Density(lambda y: 3 / y - 2 * v.log(y), v.reals(above=0)))


@pytest.mark.parametrize(("x", "inside"), [(F(3, 2), False), (F(3, 2) + F(1, 10**50), True), (1, False)])
def test_the_edge_of_f_m(x, inside):
    assert v.decide(POLE.is_proper(x, 2)) is v.Truth.of(inside)


def test_the_prior_integral_has_its_closed_form():
    # (e·x)^m·m!/(m·x − c)^(m+1), at x = 2, m = 2 and c = 3.
    assert v.decide(abs(POLE.integral(2, 2) - 8 * v.exp(2)) < F(1, 10**30)) is v.TRUE
    assert v.enclose(POLE.integral(1, 2)) is INF

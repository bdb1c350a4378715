from fractions import Fraction as F

import pytest
from flint import arb

import verify as v
from verify.kernel.numbers.reals import INF, precision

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


@pytest.mark.parametrize("point", [0, [0, 1]])
def test_a_point_listed_twice_does_not_set_equal_measures_apart(point):
    halves, quarters = (v.Atoms([point, point], [share, 1 - share]) for share in (F(1, 2), F(1, 4)))
    with pytest.raises(ValueError, match="each point listed once"):
        v.relative_entropy(halves, quarters)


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


def close(a, b):
    return v.decide(abs(a - b) < F(1, 10**24)) is v.TRUE


def test_two_steps_of_the_worked_example():
    first, second = v.sequential_updates(PRIOR, [FIRST, SECOND], W)
    batch = v.normalizer(PRIOR, v.cumulative_loss([FIRST, SECOND]), W)
    for value in (batch, first.normalizer * second.normalizer):
        assert close(value, v.rational("0.5606922359947761894770000"))
    assert close(first.factor(2), 6 * v.rational("0.06129562452962141555378298"))


def test_a_table_adds_the_masses_at_one_point_and_is_zero_elsewhere():
    table = v.Atoms([1, F(2, 2), 3], [2, 5, 11])
    assert v.enclose([table.density(at) for at in (1, 2, 3, v.sqrt(9))]) == [7, 0, 11, 11]


def test_radon_nikodym_derivatives():
    rival, prior = v.Atoms(POINTS, [F(1, 2), F(1, 2), 0]), v.Atoms(POINTS, [F(1, 4), 0, F(3, 4)])
    assert v.enclose([v.radon_nikodym(rival, prior, k) for k in POINTS]) == [2, 0, 0]
    fast, slow = (v.Density(lambda t, r=rate: v.log(r) - r * t, v.reals(above=0)) for rate in (2, 1))
    assert close(v.radon_nikodym(fast, slow, 3), 2 * v.exp(-3))


@pytest.mark.parametrize("w", [-1, 0])
def test_the_variational_identity_needs_no_positive_temperature(w):
    update = v.TemperedUpdate(PRIOR, FIRST, w)
    objective = v.variational_objective(RIVAL, PRIOR, FIRST, w)
    assert close(objective, v.relative_entropy(RIVAL, update) - v.log(update.normalizer))


@pytest.mark.parametrize("size", [1, 7, 60])
def test_objectives_that_fall_for_ever(size):
    points, scale = range(1, size + 1), v.log(v.expm1(1))
    prior = v.Atoms(points, [v.exp(scale - k) for k in points])
    uniform = v.Atoms(points, [F(1, size)] * size)
    assert close(v.variational_objective(uniform, prior, lambda k: -k, 1), -v.log(size) - scale)
    # Here Z = 1 on all k ≥ 1, and the heads of q approach the infimum 0.
    head = v.Atoms(points, [F(size + 1, size * k * (k + 1)) for k in points])
    objective = v.variational_objective(head, prior, lambda k: v.log(k * (k + 1)) - k + scale, 1)
    assert close(objective, v.log1p(F(1, size)))


@pytest.mark.parametrize("loss", [FIRST, lambda k: k])
def test_a_normalizer_is_written_the_same_in_every_run(loss):
    assert repr(v.normalizer(PRIOR, loss, 1)) == f"Z({PRIOR!r}, <function>, 1)"


def test_the_reference_takes_a_loss_on_vectors():
    @v.claim("scratch")
    def claim(let):
        prior = v.Atoms([[0, 1], [2, 3]], let("p", v.Simplex(2)))
        return v.normalizer(prior, lambda point: point @ point, 1) < 1

    result = v.examine(claim, v.Settings(cases=20, proofs=False))
    assert (result.verdict, result.reference.digits) == ("tested", 24)

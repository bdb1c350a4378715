import pickle
from fractions import Fraction

import pytest
from flint import fmpq

from verify.analysis.polytopes import Hull, facets
from verify.kernel.domains import reals
from verify.kernel.evaluate import decide, enclose
from verify.kernel.graph import rational, variable, walk
from verify.kernel.numbers.reals import INF
from verify.kernel.numbers.truth import FALSE, TRUE, Undecided, Undefined
from verify.kernel.operators.elementary import exp, expm1, log, sqrt
from verify.kernel.vectors import Vector, mean, total
from verify.probability.families import (
    Bernoulli,
    Binomial,
    Categorical,
    Exponential,
    Family,
    FiniteSupport,
    Gamma,
    Gaussian,
    InverseGaussian,
    MultivariateGaussian,
    NegativeBinomial,
    Poisson,
    Tweedie,
)
from verify.probability.measures import Atoms, Counting, Density

HALF, THIRD = Fraction(1, 2), Fraction(1, 3)
TRIANGLE = FiniteSupport([(0, 0), (2, 0), (0, 2), (1, 0)], [1, 2, 3, 4])


class TiltedUniform(Family):
    name = "tilted-uniform"
    parameters = reals()
    base = Density(lambda t: 0, reals(above=0, below=1))

    def log_partition(self, b):
        return log(expm1(b) / b)


class NotSteep(Family):
    """Mass 1/(k(k + 1)(k + 2)) at k ≥ 1. No member has a mean above 2."""

    name = "not-steep"
    parameters = reals(below=0)
    base = Counting(lambda k: -log(k * (k + 1) * (k + 2)), start=1)

    def log_partition(self, b):
        p = exp(b)
        return log(rational("3/4") - 1 / (2 * p) - (1 - p) ** 2 / (2 * p**2) * log(-expm1(b)))


@pytest.mark.parametrize(
    ("family", "means", "core"),
    [
        (Gaussian(2), "(-inf, inf)", "(-inf, inf)"),
        (Binomial(3), "(0, 3)", "[0, 3]"),
        (Poisson(), "(0, inf)", "[0, inf)"),
        (Gamma(2), "(0, inf)", "(0, inf)"),
        (NegativeBinomial(HALF), "(0, inf)", "[0, inf)"),
        (InverseGaussian(1), "(0, inf)", "(0, inf)"),
        (Tweedie(), "(0, inf)", "[0, inf)"),
        (TiltedUniform(), "(0, 1)", "(0, 1)"),
    ],
)
def test_means_and_core(family, means, core):
    assert (repr(family.means), repr(Family.means.fget(family)), repr(family.core)) == (means, means, core)


def test_known_values():
    assert float(InverseGaussian(1).chernoff_information(1, 4)) == pytest.approx(9 / 80, rel=1e-15)
    family, x = FiniteSupport([[-1], [0], [1]], [1, 8, 1]), Fraction(15, 49)
    assert float(family.canonical([x])[0]) == pytest.approx(float(log(4)), rel=1e-15)
    assert float(family.chernoff_information([-x], [x])) == pytest.approx(float(log(Fraction(49, 40))))
    assert float(TRIANGLE.divergence([0, 0], [Fraction(8, 7), 0])) == pytest.approx(float(log(7)))
    assert enclose(InverseGaussian(1).mean(0)) is INF


def test_no_mean_outside_the_parameters():
    with pytest.raises(Undefined):
        enclose(Exponential().mean(1))


@pytest.mark.parametrize(
    "y", [THIRD, Fraction(1, 10**300), 1 - Fraction(1, 10**300), HALF + Fraction(1, 10**30)]
)
def test_a_family_with_a_removable_singularity(y):
    family = TiltedUniform()
    assert abs(enclose(family.mean(family.canonical(y)) / y - 1)) < 1e-50


@pytest.mark.parametrize("family", [Bernoulli(), Poisson(), NegativeBinomial(2), Tweedie(), Categorical(3)])
def test_a_closed_form_does_not_branch_on_y(family):
    x, y = family.core.declare("x"), family.core.declare("y")
    conditions = [node.args[0] for node in walk(family.divergence(x, y)) if node.op == "if"]
    assert not any(str(node).startswith("y") for node in walk(*conditions))


@pytest.mark.parametrize("family", [TRIANGLE, TiltedUniform()])
def test_each_mean_is_solved_for_once(family):
    x, y = family.core.declare("x"), family.core.declare("y")
    nodes = walk(
        family.kl(x, y), family.divergence(x, y), family.divergence(y, x), family.likelihood_ratio(x, y)
    )
    assert sum(node.op == "routine" for node in nodes) == 2


class WrongCanonical(Poisson):
    def canonical(self, y):
        return log(y) + 1 / (1 + y)


class WrongPartition(Poisson):
    def log_partition(self, b):
        return exp(b) + b * b


class WrongClosedForm(Poisson):
    def _divergence(self, x, y):
        return (x - y) ** 2


class WrongFinitePartition(FiniteSupport):
    def log_partition(self, b):
        return 2 * super().log_partition(b)


@pytest.mark.parametrize(
    ("family", "xs", "y"),
    [
        *((kind(), [1, 4], 2) for kind in (WrongCanonical, WrongPartition, WrongClosedForm)),
        (WrongFinitePartition([[0], [1], [5]], [1, 2, 3]), [[1], [4]], [2]),
    ],
)
def test_a_planted_fault_breaks_the_bregman_identity(family, xs, y):
    D, average = family.divergence, mean(xs)
    right = total(D(x, average) for x in xs) + len(xs) * D(average, y)
    assert decide(total(family.kl(x, y) for x in xs) == right) is FALSE


def test_a_wrong_base_measure_breaks_the_definition():
    class WrongBase(Binomial):
        base = Atoms([0, 1, 2], [1, 1, 1])

    family = WrongBase(2)
    assert decide(family.divergence(HALF, 1) == family.integrated_kl(HALF, 1)) is FALSE


@pytest.mark.parametrize("parameters", [reals(below=0), reals(at_most=0)])
def test_a_family_that_is_not_steep_is_refused(parameters):
    family = type("Variant", (NotSteep,), {"parameters": parameters})()
    for use in (lambda: family.means, lambda: family.kl(variable("x"), variable("y"))):
        with pytest.raises(ValueError, match="not steep: its mean stays near 2 "):
            use()


def test_a_mean_that_no_member_has_is_undecided():
    class Overstated(NotSteep):
        means = reals(above=1)

    assert float(Overstated().kl(Fraction(3, 2), Fraction(5, 4))) > 0
    with pytest.raises(Undecided):
        enclose(Overstated().kl(3, Fraction(5, 4)))


@pytest.mark.parametrize("missing", ["name", "parameters", "base", "log_partition"])
def test_a_missing_piece_is_named(missing):
    pieces = {name: vars(TiltedUniform)[name] for name in ("name", "parameters", "base", "log_partition")}
    del pieces[missing]
    with pytest.raises(TypeError, match=missing):
        type("Partial", (Family,), pieces)().kl(HALF, THIRD)


@pytest.mark.parametrize(
    ("pieces", "message"),
    [
        ({"base": Atoms([0, 1], [1, 0])}, "more than one point"),
        ({"base": Atoms([[0, 1], [1, 0]], [1, 1])}, "on the line"),
        ({"base": lambda t: 1}, "base must be Atoms"),
        ({"parameters": (0, 1)}, "interval of reals"),
        ({"parameters": reals(below=0)}, "cannot end at 0"),
    ],
)
def test_an_unfit_piece_is_named(pieces, message):
    with pytest.raises((TypeError, ValueError), match=message):
        type("Unfit", (TiltedUniform,), pieces)().kl(HALF, THIRD)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Gaussian(0), "variance must be positive"),
        (lambda: Gamma(0.5), "shape: the float 0.5"),
        (lambda: Gamma("much"), "shape must be a rational"),
        (lambda: Gamma(sqrt(2)), "shape: expected an exact number"),
        (lambda: NegativeBinomial(-1), "successes must be positive"),
        (lambda: Binomial(HALF), "trials must be an integer"),
        (lambda: Binomial(10**9), "trials must be an integer from 1 to"),
        (lambda: Categorical(1), "cells must be an integer"),
        (lambda: MultivariateGaussian(3), "covariance must be a list"),
        (lambda: MultivariateGaussian([[1, 0]]), "each row of covariance must have 1"),
        (lambda: MultivariateGaussian([[1, 1], [0, 1]]), "symmetric"),
        (lambda: MultivariateGaussian([[1, 2], [2, 1]]), "positive definite"),
        (lambda: FiniteSupport([0, 1], [1, 1]), "each of points must be a list"),
        (lambda: FiniteSupport([[0], [HALF]], [1, 1]), "coordinate of points must be an integer"),
        (lambda: FiniteSupport([[0], [1], [1]], [1, 1, 1]), "distinct"),
        (lambda: FiniteSupport([[0, 0], [1, 1], [2, 2]], [1, 1, 1]), "span all 2"),
        (lambda: FiniteSupport([[0], [1]], [1]), "weights must have 2"),
        (lambda: FiniteSupport([[0], [1]], [1, 0]), "weights must be positive"),
        (lambda: InverseGaussian(1).divergence(-1, 1), r"x must lie in \(0, inf\)"),
        (lambda: Poisson().chernoff_information(1, 0), "y must lie in"),
        (lambda: Poisson().kl([1], 1), "x must be a number"),
        (lambda: Categorical(2).divergence([HALF, HALF], [1, 1]), "y must lie in simplex"),
        (lambda: TRIANGLE.kl(1, [1, 0]), "x must be a vector of 2"),
        (lambda: TRIANGLE.canonical([1, 0]), "y must lie in open hull"),
    ],
)
def test_bad_input_is_named(make, message):
    with pytest.raises((TypeError, ValueError), match=message):
        make()


def test_a_family_is_plain_data():
    assert Gamma("1/2") == Gamma(rational("0.5")) == Gamma(HALF)
    assert Bernoulli() != Binomial(1)
    for family in (TRIANGLE, Bernoulli(), MultivariateGaussian([[1]])):
        family.kl(family.core.declare("x"), family.core.declare("y"))
        assert pickle.loads(pickle.dumps(family)) in {family}


def test_a_hull_has_its_facets_and_reaches_its_faces():
    assert set(facets(TRIANGLE.points)) == {((-1, 0), 0), ((0, -1), 0), ((1, 1), 2)}
    assert len(facets(tuple((i, j, k) for i in (0, 1) for j in (0, 1) for k in (0, 1)))) == 6
    closed, inside = Hull(TRIANGLE.points), Hull(TRIANGLE.points, interior=True)
    edge = closed.place([fmpq(0), fmpq(3), fmpq(1), fmpq(0)])
    assert edge == [fmpq(3, 2), fmpq(1, 2)]
    assert decide(closed.contains(Vector(edge))) is TRUE
    assert decide(inside.contains(Vector(edge))) is FALSE
    assert decide(closed.contains(Vector([2, 1]))) is FALSE

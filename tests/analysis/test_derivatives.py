from fractions import Fraction

import pytest
from flint import arb, fmpq

import verify as v
from verify.analysis.derivatives import derivative, gradient, hessian
from verify.analysis.extrema import supremum
from verify.kernel.evaluate import enclose
from verify.kernel.graph import NotDifferentiable, rational
from verify.kernel.numbers.reals import precision
from verify.kernel.numbers.truth import Undecided, Undefined

HALF = Fraction(1, 2)


@pytest.mark.parametrize(
    ("function", "at", "order", "expected"),
    [
        (lambda x: x**3, 0, 3, 6),
        (lambda x: x**3, 0, 5, 0),
        (lambda x: x**-2, -1, 1, 2),
        (lambda x: 7, 1, 1, 0),
        (lambda x: x + 1, 2, 0, 3),
        (v.log, 3, 1, fmpq(1, 3)),
        (abs, -2, 1, -1),
        (lambda x: v.xlogy(0, 0 / x), 2, 1, 0),
        (lambda x: v.kl([HALF, HALF], [x, 1 - x]), HALF, 2, 4),
        (lambda x: v.where(x > 0, v.log(x), x * x), -1, 1, -2),
        (lambda x: v.where((x > 0) & (v.log(x) < 1), x, 3 * x), -1, 1, 3),
        (lambda x: v.where((x < 0) | ~(v.log(x) < 1), x, 3 * x), -1, 1, 1),
        (lambda x: derivative(lambda y: x * y * y, x), 3, 1, 12),
    ],
)
def test_exact_derivatives(function, at, order, expected):
    value = enclose(derivative(function, at, order))
    assert type(value) is fmpq
    assert value == expected


@pytest.mark.parametrize(
    ("function", "at", "order"),
    [
        (abs, 0, 1),
        (lambda x: x * abs(x), 0, 2),
        (lambda x: v.minimum(x, 1), 1, 1),
        (lambda x: v.maximum(x, 2 - x), 1, 1),
        (v.floor, 2, 1),
        (v.ceil, 2, 1),
        (lambda x: v.where(x < 1, 0, 1), 1, 1),
        (lambda x: v.where(x == 1, 5, x), 1, 1),
        (lambda x: v.where(v.floor(x) < HALF, 0, 1), 1, 1),
        (lambda x: v.where((x > -1) & (x < 1), 0, 1), 1, 1),
        (lambda x: v.where((x < -1) | (x > 1), 0, 1), 1, 1),
        (lambda x: v.sqrt(x**4), 0, 1),
        (lambda x: v.sqrt(x) ** 0, 0, 1),
        (lambda x: 0 * v.sqrt(x), 0, 1),
        (lambda x: x ** rational("5/2"), 0, 1),
        (lambda x: v.xlogy(x, x), 0, 1),
        (v.asin, 1, 1),
        (v.acosh, 1, 1),
        (lambda x: (-1) ** x, 2, 1),
    ],
)
def test_no_value_at_a_kink_a_jump_or_an_edge(function, at, order):
    with pytest.raises(Undecided):
        enclose(derivative(function, at, order))


@pytest.mark.parametrize(
    "function", [v.log, v.atanh, v.acosh, v.loggamma, lambda x: x + v.log(-1), lambda x: x + v.inf]
)
@pytest.mark.parametrize("order", [1, 2])
def test_no_value_where_the_function_has_none(function, order):
    with pytest.raises(Undefined):
        enclose(derivative(function, Fraction(-5, 2), order))


def test_trigamma_is_enclosed_tightly_and_not_at_a_pole():
    with precision(300):
        error = enclose(derivative(v.digamma, 1), bits=200) - arb.pi() ** 2 / 6
        assert error.contains(0)
        assert abs(error) < arb(2) ** -190
    with pytest.raises(Undefined):
        enclose(derivative(v.digamma, -1))


def test_gradient_and_hessian():
    def function(x):
        return x[0] ** 2 * x[1] + v.log(x[1])

    assert enclose(gradient(function, [3, 2])) == [12, fmpq(19, 2)]
    assert enclose(hessian(function, [3, 2])) == [[4, 6], [6, fmpq(-1, 4)]]
    with pytest.raises(Undefined):
        enclose(gradient(function, [3, -2])[0])


def test_clear_errors():
    with pytest.raises(NotDifferentiable, match="hyp0f1 in its argument 1"):
        derivative(lambda x: v.hyp0f1(x, 1), 1)
    with pytest.raises(NotDifferentiable, match="supremum"):
        derivative(lambda x: supremum(lambda t: v.exp(x * t), 0, 1), 1)
    with pytest.raises(TypeError, match="at must be a vector"):
        gradient(sum, 1)
    for order in (-1, HALF, 1000):
        with pytest.raises(ValueError, match="order"):
            derivative(v.exp, 1, order)

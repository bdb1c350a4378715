from fractions import Fraction

import mpmath
import pytest
from flint import arb, fmpq

from verify.analysis.approximation import Converter
from verify.analysis.derivatives import NotDifferentiable, derivative, gradient, hessian
from verify.analysis.extrema import supremum
from verify.kernel.evaluate import OPERATIONS, enclose
from verify.kernel.graph import RELATIONS, apply, rational
from verify.kernel.numbers.reals import precision
from verify.kernel.numbers.truth import Undecided, Undefined
from verify.kernel.operators import functions as f
from verify.kernel.operators.slopes import PARTIALS

HALF = Fraction(1, 2)
SLOTS = [
    (op, index) for op, rules in PARTIALS.items() if op != "call" for index, rule in enumerate(rules) if rule
]


def test_every_operation_has_a_rule():
    assert set(OPERATIONS) - set(PARTIALS) == RELATIONS | {"pi", "item", "digamma"}


@pytest.mark.parametrize("order", [1, 2, 3])
@pytest.mark.parametrize(("op", "index"), [*SLOTS, ("digamma", 0)])
def test_a_rule_agrees_with_numerical_differentiation(op, index, order):
    arguments = [Fraction(17, 10), Fraction(4, 5), Fraction(3, 10)][: len(PARTIALS.get(op, [None]))]
    if op in ("asin", "acos", "atanh"):
        arguments = [Fraction(3, 10)]

    def function(x):
        return apply(op, *arguments[:index], x * x / arguments[index], *arguments[index + 1 :])

    got = float(derivative(function, arguments[index], order))
    with mpmath.workdps(40):
        convert = Converter()
        expected = mpmath.diff(convert(function), convert(arguments[index]), order, h=mpmath.mpf("1e-9"))
    assert got == pytest.approx(float(expected), rel=1e-9, abs=1e-9)


@pytest.mark.parametrize(
    ("function", "at", "order", "expected"),
    [
        (lambda x: x**3, 0, 3, 6),
        (lambda x: x**3, 0, 5, 0),
        (lambda x: x**-2, -1, 1, 2),
        (lambda x: 7, 1, 1, 0),
        (lambda x: x + 1, 2, 0, 3),
        (f.log, 3, 1, fmpq(1, 3)),
        (abs, -2, 1, -1),
        (lambda x: f.xlogy(0, 0 / x), 2, 1, 0),
        (lambda x: f.kl([HALF, HALF], [x, 1 - x]), HALF, 2, 4),
        (lambda x: f.where(x > 0, f.log(x), x * x), -1, 1, -2),
        (lambda x: f.where((x > 0) & (f.log(x) < 1), x, 3 * x), -1, 1, 3),
        (lambda x: f.where((x < 0) | ~(f.log(x) < 1), x, 3 * x), -1, 1, 1),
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
        (lambda x: f.minimum(x, 1), 1, 1),
        (lambda x: f.maximum(x, 2 - x), 1, 1),
        (f.floor, 2, 1),
        (f.ceil, 2, 1),
        (lambda x: f.where(x < 1, 0, 1), 1, 1),
        (lambda x: f.where(x == 1, 5, x), 1, 1),
        (lambda x: f.where(f.floor(x) < HALF, 0, 1), 1, 1),
        (lambda x: f.where((x > -1) & (x < 1), 0, 1), 1, 1),
        (lambda x: f.where((x < -1) | (x > 1), 0, 1), 1, 1),
        (lambda x: f.sqrt(x**4), 0, 1),
        (lambda x: f.sqrt(x) ** 0, 0, 1),
        (lambda x: 0 * f.sqrt(x), 0, 1),
        (lambda x: x ** rational("5/2"), 0, 1),
        (lambda x: f.xlogy(x, x), 0, 1),
        (f.asin, 1, 1),
        (f.acosh, 1, 1),
        (lambda x: (-1) ** x, 2, 1),
    ],
)
def test_no_value_at_a_kink_a_jump_or_an_edge(function, at, order):
    with pytest.raises(Undecided):
        enclose(derivative(function, at, order))


@pytest.mark.parametrize(
    "function", [f.log, f.atanh, f.acosh, f.loggamma, lambda x: x + f.log(-1), lambda x: x + f.inf]
)
@pytest.mark.parametrize("order", [1, 2])
def test_no_value_where_the_function_has_none(function, order):
    with pytest.raises(Undefined):
        enclose(derivative(function, Fraction(-5, 2), order))


def test_trigamma_is_enclosed_tightly_and_not_at_a_pole():
    with precision(300):
        error = enclose(derivative(f.digamma, 1), bits=200) - arb.pi() ** 2 / 6
        assert error.contains(0)
        assert abs(error) < arb(2) ** -190
    with pytest.raises(Undefined):
        enclose(derivative(f.digamma, -1))


def test_gradient_and_hessian():
    def function(v):
        return v[0] ** 2 * v[1] + f.log(v[1])

    assert enclose(gradient(function, [3, 2])) == [12, fmpq(19, 2)]
    assert enclose(hessian(function, [3, 2])) == [[4, 6], [6, fmpq(-1, 4)]]
    with pytest.raises(Undefined):
        enclose(gradient(function, [3, -2])[0])


def test_clear_errors():
    with pytest.raises(NotDifferentiable, match="hyp0f1 in its argument 1"):
        derivative(lambda x: f.hyp0f1(x, 1), 1)
    with pytest.raises(NotDifferentiable, match="supremum"):
        derivative(lambda x: supremum(lambda t: f.exp(x * t), 0, 1), 1)
    with pytest.raises(TypeError, match="at must be a vector"):
        gradient(sum, 1)
    for order in (-1, HALF, 1000):
        with pytest.raises(ValueError, match="order"):
            derivative(f.exp, 1, order)

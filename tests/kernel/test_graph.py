import math

import numpy as np
import pytest
from flint import fmpq

from verify import (
    FALSE,
    TRUE,
    UNKNOWN,
    Simplex,
    Undefined,
    Vector,
    decide,
    enclose,
    exp,
    implies,
    integers,
    integral,
    log,
    rational,
    reals,
    where,
)
from verify.kernel.binders import bind
from verify.kernel.compiler import compile_graph
from verify.kernel.evaluate import real_arithmetic
from verify.kernel.graph import variable

x, y = variable("x"), variable("y")
TIE = log(exp(1)) <= 1


def at(expression, value):
    return compile_graph(expression, [x], real_arithmetic)(fmpq(value))


def test_nothing_is_simplified_away():
    assert at(x / x, 2) == 1
    with pytest.raises(Undefined):
        at(x / x, 0)


def test_equal_expressions_are_one_node():
    assert log(x + 1) is log(x + 1)


def test_only_the_branch_taken_is_evaluated():
    assert at(where(x > 0, log(x), 7), -1) == 7
    assert at(implies(x > 0, log(x) < 0), -1) is TRUE


def test_an_unknown_guard_makes_an_undefined_operand_unknown():
    assert decide(TIE) is UNKNOWN
    assert decide(TIE & (log(0) < 1)) is UNKNOWN
    assert decide(TIE & (rational(1) < 0)) is FALSE
    assert decide(TIE | (rational(0) < 1)) is TRUE


def test_a_long_builtin_sum_does_not_overflow_the_stack():
    assert at(sum(k * x for k in range(5000)), 2) == 5000 * 4999


@pytest.mark.parametrize("use", [lambda: 0 < x < 1, lambda: max(x, y), lambda: x > 0 and y > 0])
def test_python_cannot_branch_on_a_variable(use):
    with pytest.raises(TypeError, match="cannot branch"):
        use()


def test_math_functions_are_refused_on_a_variable():
    with pytest.raises(TypeError, match="functions of verify"):
        math.log(x)


@pytest.mark.parametrize("number", [0.5, np.float64(0.5), float("nan")])
def test_floats_cannot_enter_a_formula(number):
    with pytest.raises(TypeError, match="rounded"):
        number * x


def test_what_a_bound_function_does_not_always_evaluate_stays_inside_it():
    _, parameters = bind(lambda t: exp(y) * where(t > 0, log(x), 0))
    assert {id(parameter) for parameter in parameters} == {id(exp(y)), id(x)}


def test_vectors_and_matrices():
    matrix = Vector([[1, 2], [3, 4]])
    assert enclose(matrix @ [1, 1]) == [3, 7]
    assert enclose(Vector([1, 1]) @ matrix) == [4, 6]
    assert enclose((matrix @ matrix).T) == [[7, 15], [10, 22]]
    assert decide(Vector([1, 2]) <= [1, 3]) is TRUE
    assert decide(Vector([1, 2]) != [1, 3]) is TRUE
    with pytest.raises(ValueError, match="do not match"):
        Vector([1, 2]) + Vector([1, 2, 3])


@pytest.mark.parametrize(
    ("domain", "inside", "outside"),
    [
        (reals(above=0, at_most=1), 1, 0),
        (integers(at_least=1), 1, rational("3/2")),
        (Simplex(2), Vector([0, 1]), Vector([1, 1])),
        (Simplex(2, interior=True), Vector([1, 1]) / 2, Vector([0, 1])),
    ],
)
def test_domains(domain, inside, outside):
    assert decide(domain.contains(inside)) is TRUE
    assert decide(domain.contains(outside)) is FALSE


def test_text_keeps_the_brackets_that_matter():
    assert repr((x - (y - 1)) / (2 * y) ** -x + (-x) ** 2) == "(x - (y - 1))/(2*y)**-x + (-x)**2"


def test_an_integral_is_written_with_its_body():
    t = variable("t")
    assert repr(integral(lambda s: exp(-t * s) / log(x), 0, 1)) == "integral(exp(-t*u)/log(x), u, 0, 1)"

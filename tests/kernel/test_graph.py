import math
import re
from pathlib import Path

import numpy as np
import pytest
from flint import fmpq

import verify
from verify import (
    FALSE,
    TRUE,
    UNKNOWN,
    Simplex,
    Undefined,
    Value,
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


@pytest.mark.parametrize("use", [len, list, lambda x: x[0], lambda x: x @ Vector([1])])
def test_a_number_used_as_a_vector_is_named_in_the_error(use):
    with pytest.raises(TypeError, match=r"vector.*speed"):
        use(variable("speed"))


def test_numbers_and_vectors_are_values_with_a_shape():
    values = [variable("x"), Vector([1, 2]), Vector([[1, 2, 3]])]
    assert all(isinstance(value, Value) for value in values)
    assert [value.shape for value in values] == [(), (2,), (1, 3)]


ACCEPTED = """
from fractions import Fraction
from typing import assert_type
from verify import Expr, Poisson, Value, Vector, exp, total, where
def wants(value: Value) -> None: ...
def formula(x: Expr, v: Vector, value: Value) -> None:
    assert_type(total([where(x > 0, exp(1 - x), 0), Fraction(1, 2) * x]), Expr)
    assert_type(2 * v / x, Vector)
    assert_type(exp(value) + x, Value)
    assert_type(value <= v, Expr)
    Poisson().divergence(1, Fraction(1, 2))
    exp([[1, x], [x, 2]])
"""
REJECTED = ['wants("x")', "wants(0.5)", "wants(None)", "value.shaep", "value + 0.5", 'exp("x")', "x < None"]


def test_mypy_rejects_what_is_no_value(tmp_path, monkeypatch):
    api = pytest.importorskip("mypy.api")
    monkeypatch.setenv("MYPYPATH", str(Path(verify.__file__).parent.parent))
    monkeypatch.chdir(tmp_path)
    program = ACCEPTED + "".join(f"    {line}\n" for line in REJECTED)
    report, _, _ = api.run(["--strict", "--follow-imports=silent", "-c", program])
    lines = {int(number) for number in re.findall(r"<string>:(\d+): error", report)}
    assert [program.splitlines()[number - 1].strip() for number in sorted(lines)] == REJECTED

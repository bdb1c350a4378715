"""Every registered operator against mpmath, and each rule of its record against its value."""

import inspect
import itertools
import random

import mpmath
import pytest
from flint import arb, fmpq

import verify as v
from verify.analysis.approximation import Converter
from verify.analysis.expansions.special_functions import taylor_coefficients
from verify.analysis.ranges import Range, open_range, range_arithmetic
from verify.kernel.compiler import compile_graph
from verify.kernel.evaluate import real_arithmetic
from verify.kernel.graph import NotDifferentiable, apply, as_condition, as_expr, variable
from verify.kernel.numbers.reals import INF, NEG_INF, Infinity, less, precision
from verify.kernel.numbers.truth import FALSE, Undecided, Undefined
from verify.kernel.operators.record import FALLS, OPERATORS, Branch, Operator
from verify.prove.refutations.writer import Writer, preamble

FUNCTIONS = [name for name, operator in OPERATORS.items() if operator.arity]
SIMPLE = [fmpq(n, 2) for n in range(-6, 7)]


def slots(op):
    return [variable(f"x{index}") for index in range(OPERATORS[op].arity)]


def points(op, count=300):
    """Integers and halves, where domains end, and other rationals on several scales."""
    generator = random.Random(op)

    def draw():
        if generator.random() < 0.4:
            return generator.choice(SIMPLE)
        return fmpq(generator.randint(-4000, 4000), 997) / generator.choice([1, 1, 4, 1000, fmpq(1, 8)])

    return [[draw() for _ in slots(op)] for _ in range(count)]


def value_of(expression):
    """None where it is undefined."""
    try:
        return v.enclose(expression, bits=160)
    except Undefined:
        return None


def finite_values(op):
    pairs = [(point, value_of(apply(op, *point))) for point in points(op)]
    return [(point, value) for point, value in pairs if value is not None and type(value) is not Infinity]


def is_close(a, b):
    with precision(300):
        return abs(arb(a) - arb(b)) < 1e-40 * (1 + abs(arb(a)))


@pytest.mark.parametrize("op", OPERATORS)
def test_the_value_agrees_with_mpmath(op):
    found = finite_values(op)
    assert len(found) > 20
    for point, value in found:
        with mpmath.workdps(80), precision(300):
            assert is_close(value, arb(str(Converter()(apply(op, *point))))), point


@pytest.mark.parametrize("op", FUNCTIONS)
def test_there_is_a_value_exactly_on_the_domain(op):
    domain = OPERATORS[op].domain or (lambda *arguments: True)
    for point in points(op):
        symbolic = compile_graph(as_condition(domain(*slots(op))), slots(op), real_arithmetic)(*point)
        has_value = value_of(apply(op, *point)) is not None
        assert bool(symbolic) == bool(v.decide(domain(*map(as_expr, point)))) == has_value, point


@pytest.mark.parametrize("op", [op for op in FUNCTIONS if OPERATORS[op].definition])
def test_a_definition_has_the_same_domain_and_values(op):
    for point in points(op):
        value, defined = value_of(apply(op, *point)), value_of(OPERATORS[op].definition(*map(as_expr, point)))
        assert defined is None if value is None else is_close(value, defined), point


@pytest.mark.parametrize("op", [op for op in FUNCTIONS if OPERATORS[op].bulk])
def test_the_bulk_rule_is_finite_only_where_it_is_the_value(op):
    bulk = OPERATORS[op].bulk
    for point in points(op):
        with precision(300):
            ball = bulk(*map(arb, point))
        assert not ball.is_finite() or is_close(ball, value_of(apply(op, *point))), point
        assert not bulk(arb.nan(), *map(arb, point[1:])).is_finite()


@pytest.mark.parametrize("op", [op for op in FUNCTIONS if OPERATORS[op].exact == "always"])
def test_what_is_called_exact_stays_rational(op):
    assert all(type(value) is fmpq for _, value in finite_values(op))


@pytest.mark.parametrize("op", [op for op in FUNCTIONS if OPERATORS[op].series])
def test_the_series_starts_with_the_value_and_the_slope(op):
    x = fmpq(7, 5)
    with precision(300):
        value, rate = taylor_coefficients(OPERATORS[op].series, x, 2)
    assert is_close(value, value_of(apply(op, x)))
    assert is_close(rate, value_of(v.derivative(lambda t: apply(op, t), x)))


@pytest.mark.parametrize("order", [1, 2, 3])
@pytest.mark.parametrize(
    ("op", "index"),
    [(op, index) for op in FUNCTIONS for index, rule in enumerate(OPERATORS[op].slopes) if rule],
)
def test_a_slope_agrees_with_numerical_differentiation(op, index, order):
    checked = 0
    for point, _ in finite_values(op):
        if checked < 8 and all(x.q > 2 and 0.001 < abs(float(x)) < 32 for x in point):

            def function(x, point=point):
                return apply(op, *point[:index], x * x / point[index], *point[index + 1 :])

            try:
                got = float(v.derivative(function, point[index], order))
            except Undecided:
                continue
            with mpmath.workdps(60):
                convert = Converter()
                expected = mpmath.diff(convert(function), convert(point[index]), order, h=mpmath.mpf("1e-12"))
            assert got == pytest.approx(float(expected), rel=1e-9, abs=1e-9), point
            checked += 1
    assert checked


@pytest.mark.parametrize("op", FUNCTIONS)
def test_a_certificate_computes_the_same_value(op):
    writer = Writer(())
    writer.define("f", [apply(op, *slots(op))], parameters=slots(op))
    imports, helpers = preamble(f"ctx {writer.functions[0]}")
    script = {}
    exec("\n".join([*imports, *helpers.values(), *writer.functions]), script)
    for point, value in finite_values(op):
        with precision(300):
            assert is_close(script["f"](*point), value), point


@pytest.mark.parametrize("op", FUNCTIONS)
def test_an_open_range_holds_the_value_at_each_of_its_points(op):
    generator, checked = random.Random(op), 0
    ends = [NEG_INF, *(fmpq(n, 4) for n in (-12, -4, -1, 0, 1, 2, 3, 4, 5, 8, 9)), INF]
    names = slots(op)
    on_ranges, on_points = (
        compile_graph(apply(op, *names), names, a) for a in (range_arithmetic, real_arithmetic)
    )

    def draw():
        i, j = sorted(generator.choices(range(len(ends)), k=2))
        if i == j:
            point = ends[min(max(i, 1), len(ends) - 2)]
            return Range(point, point), point
        lower, upper = fmpq(-50) if i == 0 else ends[i], fmpq(50) if j == len(ends) - 1 else ends[j]
        return open_range(ends[i], ends[j]), lower + (upper - lower) * fmpq(
            generator.choice([1, 500, 999]), 1000
        )

    for _ in range(150 if len(names) < 3 else 1500):
        ranges, points = zip(*(draw() for _ in names), strict=True)
        try:
            result = on_ranges(*ranges)
        except Undecided:
            continue
        with precision(8192):
            value = on_points(*points)
            if result.is_point:
                assert arb(value) == arb(result.lower)
            else:
                assert FALSE not in (less(result.lower, value), less(value, result.upper))
        checked += 1
    assert checked > 3


@pytest.mark.parametrize("op", FUNCTIONS)
def test_the_range_at_a_single_point_holds_the_value_there(op):
    names = slots(op)
    on_ranges, on_points = (
        compile_graph(apply(op, *names), names, a) for a in (range_arithmetic, real_arithmetic)
    )
    checked = 0
    for point in itertools.product([fmpq(n, 2) for n in (-4, -2, 0, 1, 2, 4, 6)], repeat=len(names)):
        try:
            result = on_ranges(*(Range(x, x) for x in point))
        except Undecided:
            continue
        with precision(512):
            value = on_points(*point)
            if result.is_point:
                assert value == result.lower, point
            else:
                assert less(result.lower, value) & less(value, result.upper), point
        checked += 1
    assert checked


@pytest.fixture
def register():
    """Adds an operator for one test."""
    yield lambda **rules: Operator("airy_ai", "Airy's function.", **rules).function
    del OPERATORS["airy_ai"]


def verdict_of(statement):
    return v.examine(v.claim("new")(lambda let: statement(let("x", v.reals(above=0))))).verdict


def test_an_operator_with_only_a_value_is_judged_and_not_analysed(register):
    airy = register(method="airy_ai")
    assert verdict_of(lambda x: airy(x) > 0) == "tested"
    refuted = v.examine(v.claim("new")(lambda let: airy(-let("x", v.reals(above=0, below=9))) > 0))
    assert (refuted.verdict, "arb.airy_ai" in refuted.counterexample.script) == ("refuted", True)
    # It has zeros below 0, so nothing may take it for positive.
    assert v.decide(v.converges(lambda t: v.exp(-t) / airy(-t) ** 2, 0, v.inf)) is v.UNKNOWN
    with pytest.raises(NotDifferentiable):
        v.derivative(airy, 1)


def test_a_branch_is_all_that_a_proof_needs(register):
    airy = register(method="airy_ai", branch=Branch(fmpq(0), INF, fmpq(0), fmpq(1), FALLS))
    assert verdict_of(lambda x: airy(x) > 0) == "proved"


def test_an_operator_without_a_value_is_undecided(register):
    airy = register()
    assert verdict_of(lambda x: airy(x) > 0) == "undecided"


@pytest.mark.parametrize("name", v.__all__)
def test_each_public_name_has_a_docstring_of_its_own(name):
    public = getattr(v, name)
    if callable(public) and type(public).__module__ != "typing":
        assert inspect.isfunction(public) or inspect.isclass(public)
        # A dataclass without one gets its signature.
        assert public.__doc__
        assert (
            not public.__doc__.startswith(f"{name}(") or "\n" in public.__doc__ or public.__doc__[-1] == "."
        )

import random
from fractions import Fraction

import pytest
from fixed_precision import at_bits
from flint import arb, fmpq

import verify as v
from verify.analysis.derivatives import derivative
from verify.analysis.roots.root import increasing_root, root
from verify.analysis.roots.tilting import centring_tilt
from verify.kernel.binders import Lambda
from verify.kernel.compiler import compile_graph
from verify.kernel.evaluate import enclose, real_arithmetic
from verify.kernel.graph import inf, rational, variable
from verify.kernel.numbers.reals import precision
from verify.kernel.numbers.truth import Undecided, Undefined
from verify.kernel.operators.elementary import exp, log, pi, sqrt, xlogy
from verify.kernel.vectors import product

HUGE, TINY, THIRD = rational("1e300"), rational("1e-300"), rational("1/3")


def assert_encloses(expression, expected, bits):
    value = at_bits(expression, bits)
    with precision(2 * bits):
        assert arb(value).overlaps(arb(at_bits(expected, 2 * bits)))
        assert type(value) is fmpq or value.rel_accuracy_bits() > bits - 24


def negative_entropy(p):
    return xlogy(p, p) + xlogy(1 - p, 1 - p)


INCREASING = [
    (lambda x: x**2 - 2, 0, 5, sqrt(2)),
    (lambda x: x**3 + x - pi**3 - pi, -inf, inf, pi),
    (lambda x: x * exp(x) - 1, 0, inf, v.lambertw(1)),
    (lambda x: log(x) + x, 0, 1, v.lambertw(1)),
    (lambda x: exp(x) - TINY, -inf, inf, log(TINY)),
    (lambda x: exp(x) - HUGE, -inf, inf, log(HUGE)),
    (lambda x: v.sinh(x) - TINY, -inf, inf, v.asinh(TINY)),
    (lambda x: log(x) - 700, 0, inf, exp(700)),
    (lambda x: log(x) + 700, 0, 1, exp(-700)),
    (lambda x: -1 / x - pi * HUGE, -inf, 0, -TINY / pi),
    (lambda x: x - pi * HUGE, HUGE, inf, pi * HUGE),
    (lambda x: v.atan(x) - 1, sqrt(2), inf, v.tan(1)),
    (lambda x: negative_entropy(x) - negative_entropy(pi / 4), rational("1/2"), 1, pi / 4),
]


@pytest.mark.parametrize("bits", [64, 192, 4096])
@pytest.mark.parametrize("solver", [root, increasing_root])
@pytest.mark.parametrize(("function", "lower", "upper", "expected"), INCREASING)
def test_a_root_is_enclosed_at_the_working_precision(solver, function, lower, upper, expected, bits):
    assert_encloses(solver(function, lower, upper), expected, bits)


@pytest.mark.parametrize(
    ("function", "lower", "upper", "expected"),
    [
        (v.cos, 0, 3, pi / 2),
        (v.sin, 1, 6, pi),
        (lambda x: x**2 - 2, -1, 5, sqrt(2)),
        (lambda x: x**2 - 2, -inf, 1, -sqrt(2)),
        (lambda x: abs(x) - sqrt(2), -1, inf, sqrt(2)),
        (lambda x: 1 - exp(-2 * x) - x, 0, 1, 1 + v.lambertw(-2 * exp(-2)) / 2),
        (lambda x: x - log(x) - pi + log(pi), 1, inf, pi),
    ],
)
def test_a_function_need_not_increase(function, lower, upper, expected):
    assert_encloses(root(function, lower, upper), expected, 192)


@pytest.mark.parametrize(
    ("function", "expected"), [(lambda x: 9 * x**2 + 9 * x - 4, fmpq(1, 3)), (lambda x: exp(x) - 1, 0)]
)
def test_a_simple_rational_root_is_exact(function, expected):
    value = enclose(root(function, -THIRD, 1))
    assert type(value) is fmpq
    assert value == expected


@pytest.mark.parametrize(
    ("function", "lower", "upper"),
    [
        (lambda x: x**2 + 1, -inf, inf),
        (lambda x: x**2 - 2, -5, 5),
        (lambda x: x**3 - x, -2, 2),
        (lambda x: (x - 1) * ((x - 3) ** 2 - TINY), 0, 5),
        (lambda x: (x - 1) * (x - 3) ** 2, 0, 5),
        (lambda x: (x - 1) * (x - HUGE), 0, inf),
        (lambda x: (x - 1) * (x - TINY), 0, 2),
        (lambda x: 1 / (x - THIRD), 0, 1),
        (v.tan, 1, 2),
        (v.sin, 1, inf),
        (lambda x: v.floor(x) + x - 1 - THIRD, 0, 2),
        (lambda x: v.where(x < THIRD, x - 1, x), 0, 1),
        (lambda x: (x**2 - THIRD**2) / (x - THIRD) - 2 * THIRD, 0, 1),
        (lambda x: 0 * x, 0, 1),
        (lambda x: v.where(v.floor(x / 10) ** 2 < 0, x - 1, (x - 1) * (x - 2) * (x - 3)), THIRD, 4),
        (lambda x: x, 0, 1),
        (exp, -inf, inf),
    ],
)
def test_undecided_unless_there_is_exactly_one_root(function, lower, upper):
    for bits in (192, 4096):
        with pytest.raises(Undecided):
            at_bits(root(function, lower, upper), bits)


def test_random_polynomials_give_a_value_only_for_a_single_root():
    generator, found = random.Random(0), 0
    for _ in range(60):
        zeros = [Fraction(generator.randint(-40, 40), 7) for _ in range(3)]
        lower, upper = sorted(Fraction(end, 5) for end in generator.sample(range(-30, 30), 2))
        inside = {zero for zero in zeros if lower < zero < upper}
        try:
            value = at_bits(root(lambda x, zeros=zeros: product(x - z for z in zeros), lower, upper), 192)
        except Undecided:
            assert len(inside) != 1 or len(set(zeros)) < 3
        else:
            assert inside == {Fraction(str(value))}
            found += 1
    assert found > 10


@pytest.mark.parametrize("function", [exp, lambda x: v.tanh(x) - 2, lambda x: v.tanh(x) - 1])
def test_an_increasing_function_without_a_root_is_undecided(function):
    with pytest.raises(Undecided):
        enclose(increasing_root(function, -inf, inf))


def test_an_empty_interval_is_undefined():
    with pytest.raises(Undefined, match="empty"):
        enclose(root(lambda x: x, 1, -1))


@pytest.mark.parametrize("solver", [root, increasing_root])
def test_a_wide_parameter_gives_every_root_that_it_allows(solver):
    a = variable("a")
    with precision(192):
        value = compile_graph(solver(lambda x: x**2 - a, 0, inf), [a], real_arithmetic)(arb(4, 0.01))
        assert value.contains(arb("3.99").sqrt().union(arb("4.01").sqrt()))
        assert value.rad() < 0.1


def test_equal_roots_are_one_node_and_a_vouched_one_stays_apart():
    def function(x):
        return x**2 - variable("a")

    assert root(function, 0, 1) is root(function, 0, 1)
    assert root(function, 0, 1) is not increasing_root(function, 0, 1)


def test_slopes_with_one_graph_but_more_parameters_are_compiled_apart():
    square = variable("_0") * variable("_0")
    fewer, more = (Lambda(square + square, 1, count).compiled(real_arithmetic) for count in (0, 1))
    assert fewer(fmpq(3)) == more(fmpq(3), fmpq(5)) == 18


def test_a_root_has_derivatives():
    def cube_root(a):
        return root(lambda x: x**3 - a, 1, a)

    assert [enclose(derivative(cube_root, 8, order)) for order in (1, 2)] == [fmpq(1, 12), fmpq(-1, 144)]


def test_a_tilt_is_enclosed_at_the_working_precision():
    # On the corners of a square, each coordinate is a log odds.
    x, y = fmpq(1, 3), fmpq(1, 10**300)
    with precision(192):
        tilt = centring_tilt([[i - x, j - y] for i in (0, 1) for j in (0, 1)], [1] * 4, 1000)
    with precision(8192):
        for entry, mean in zip(tilt, (x, y), strict=True):
            assert entry.contains(arb(mean / (1 - mean)).log())
            assert entry.rel_accuracy_bits() > 180


@pytest.mark.parametrize("offsets", [[[0], [1]], [[1], [2]], [[1, 1], [-1, -1]]])
def test_no_tilt_reaches_a_mean_that_is_not_inside_the_hull(offsets):
    with precision(192), pytest.raises(Undecided):
        centring_tilt(offsets, [1, 1], 0)

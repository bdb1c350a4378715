from random import Random

import pytest
from flint import arb, fmpq

from verify import enclose, exp, floor, inf, infimum, log, pi, rational, sin, sqrt, supremum, where, xlogy
from verify.kernel.numbers.reals import INF, NEG_INF, precision
from verify.kernel.numbers.truth import Undecided, Undefined

THIRD = rational("1/3")
KNOWN = {
    "concave": (lambda t: 3 * t - exp(t), -inf, inf, 3 * log(3) - 3),
    "at an end": (exp, 0, pi, exp(pi)),
    "many crests": (lambda x: sin(x) + 0 * x, 0, 40, 1),
    "needle": (lambda x: exp(-(x**2)) + 2 * exp(-(10**12) * (x - 700) ** 2), -inf, inf, 2),
    "kink": (lambda x: 1 - abs(x**2 - 2), 0, 5, 1),
    "flat": (lambda x: 1 - (x - THIRD) ** 4, 0, 1, 1),
    "limit at infinity": (lambda x: 1 - exp(-x), 0, inf, 1),
    "limit at a gap": (lambda x: sin(x) / x, -1, 2, 1),
    "singular ends": (lambda x: log(x) + log(1 - x), 0, 1, -log(4)),
    "steep end": (lambda x: -xlogy(x, x), 0, 1, exp(-1)),
    "jump at the end": (floor, 0, 2, 2),
    "not attained": (lambda x: x - floor(x), 0, 2, 1),
    "one high point": (lambda x: where(x == THIRD, 5, x), 0, 1, 5),
    "one point": (sqrt, 2, 2, sqrt(2)),
    "constant": (lambda x: 3, 0, 1, 3),
}


@pytest.mark.parametrize("name", KNOWN)
def test_a_supremum_holds_its_closed_form(name):
    function, lower, upper, closed_form = KNOWN[name]
    value = enclose(supremum(function, lower, upper), bits=130)
    with precision(400):
        assert arb(value).rel_accuracy_bits() >= 130
        assert arb(value).overlaps(arb(enclose(closed_form, bits=300)))


def test_no_point_lies_above_the_supremum_and_some_come_close():
    random = Random(0)
    for _ in range(10):
        a, b, c = (fmpq(random.randint(-40, 40), 10) for _ in range(3))

        def function(x, a=a, b=b, c=c):
            return sin(a * x + b) * exp(x / 4) - abs(x - c) / 3

        top = arb(enclose(supremum(function, -4, 4)))
        highest = max(arb(enclose(function(rational(fmpq(k, 40))))).mid() for k in range(-160, 161))
        assert top - 0.02 < highest < top + 1e-15


def test_an_unbounded_function():
    assert enclose(supremum(lambda x: 1 / (x**2 - 2), 0, 2)) is INF
    assert enclose(infimum(log, 0, 1)) is NEG_INF


@pytest.mark.parametrize(
    ("function", "lower", "upper"), [(sqrt, -1, 1), (exp, 1, 0), (lambda x: 1 / x + log(9 - x), 0, 10)]
)
def test_no_supremum_where_there_are_no_values(function, lower, upper):
    with pytest.raises(Undefined):
        enclose(supremum(function, lower, upper))


def test_an_inner_extremum_is_refused_by_name():
    with pytest.raises(Undecided, match="supremum of a varying argument"):
        enclose(infimum(lambda x: supremum(lambda y: x * y, 0, 1), 0, 1))

import re
from fractions import Fraction
from pathlib import Path

import pytest
from flint import arb, fmpq
from hypothesis import given, settings
from hypothesis import strategies as st

import verify as v
from verify import FALSE, TRUE, UNKNOWN, Undecided, Undefined, enclose, inf, rational
from verify.kernel.numbers import elementary, reals, special
from verify.kernel.numbers.digits import decimal_text, distinguishing_text, exact_text
from verify.kernel.numbers.reals import INF, NEG_INF, exact, precision

AROUND_ZERO = arb(0, 1e-30)


@pytest.mark.parametrize("relation", [reals.less, reals.less_equal, reals.equal, reals.not_equal])
@pytest.mark.parametrize("ball", [AROUND_ZERO, arb.nan(), arb(0, float("inf"))])
def test_a_ball_that_cannot_tell_gives_unknown(relation, ball):
    assert relation(ball, fmpq(0)) is UNKNOWN
    assert relation(fmpq(0), ball) is UNKNOWN


def test_nan_is_not_below_infinity():
    with pytest.raises(Undecided):
        reals.less(arb.nan(), INF)


def test_order_of_the_extended_reals():
    assert reals.less(NEG_INF, AROUND_ZERO) is TRUE
    assert reals.less(INF, INF) is FALSE
    assert reals.less_equal(INF, INF) is TRUE
    assert reals.equal(INF, NEG_INF) is FALSE


def test_unknown_is_never_taken_for_a_bool():
    with pytest.raises(Undecided):
        bool(UNKNOWN)


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        (v.sqrt(rational("9/4")), "3/2"),
        (rational(8) ** rational("-2/3"), "1/4"),
        (rational(0) ** 0, "1"),
        (rational(-2) ** 3, "-8"),
        (v.log2(rational("1/8")), "-3"),
        (v.log(1) + v.exp(0), "1"),
        (v.gamma(6), "120"),
        (v.binomial(10, 3), "120"),
        (v.binomial(-2, 3), "-4"),
        (v.binomial(rational("1/2"), 2), "-1/8"),
        (v.binomial(3, 5), "0"),
        (v.floor(-v.pi), "-4"),
        (v.ceil(v.pi), "4"),
        (v.xlogy(0, 0), "0"),
        (v.xlogy(0, rational(0) / 0), "0"),
        (v.exp(-inf) + 1 / inf, "0"),
    ],
)
def test_rational_results_stay_exact(expression, value):
    result = enclose(expression)
    assert type(result) is fmpq
    assert result == exact(value)


def test_mass_where_the_other_law_has_none_is_infinite():
    assert enclose(v.kl([1, 0], [0, 1])) is INF
    assert enclose(v.xlogy(1, 0)) is NEG_INF


@pytest.mark.parametrize(
    "expression",
    [
        v.log(0),
        rational(1) / 0,
        rational(0) ** -1,
        rational(-8) ** rational("1/3"),
        v.sqrt(-1),
        v.gamma(-2),
        v.binomial(-1, v.sqrt(2)),
        v.asin(2),
        v.xlogy(0, -1),
        inf - inf,
        0 * inf,
    ],
    ids=repr,
)
def test_certainly_undefined(expression):
    with pytest.raises(Undefined):
        enclose(expression)


@pytest.mark.parametrize(
    "function",
    [elementary.log, elementary.sqrt, elementary.floor, special.gamma, lambda x: reals.divide(fmpq(1), x)],
)
def test_a_ball_across_an_edge_is_undecided_not_undefined(function):
    with pytest.raises(Undecided):
        function(AROUND_ZERO)


@pytest.mark.parametrize(("n", "k"), [(fmpq(-1), arb(1)), (fmpq(-1), 2 + AROUND_ZERO), (arb(-1), fmpq(100))])
def test_a_binomial_of_a_negative_integer_is_not_undefined_where_k_may_be_whole(n, k):
    with pytest.raises(Undecided):
        special.binomial(n, k)


def test_the_square_of_a_ball_that_holds_zero():
    square = elementary.power(AROUND_ZERO, fmpq(2))
    assert square.contains(0)
    assert square < 1e-59
    assert square >= 0


def test_huge_powers_become_balls():
    with precision(192):
        assert elementary.power(fmpq(9), fmpq(9**9)).log().overlaps(9**9 * arb(9).log())


@pytest.mark.parametrize("value", [0.1, 1 / 3, 1 + 1e-20, 10**20 / 3])
def test_floats_are_refused_with_what_to_type(value):
    with pytest.raises(TypeError, match=r"Fraction\(1, 3\)"):
        exact(value)


@settings(derandomize=True, max_examples=200)
@given(st.integers(), st.integers(1, 1000), st.integers(-400, 400))
def test_exact_text_reads_back(numerator, denominator, exponent):
    value = Fraction(numerator, denominator) * Fraction(10) ** exponent
    assert Fraction(exact_text(exact(value))) == value


def test_close_sides_get_enough_digits_to_differ():
    with precision(512):
        left, right = distinguishing_text(arb(2).sqrt(), arb(2).sqrt() + fmpq(1, 10**60))
    assert left != right
    assert left[:55] == right[:55]


def test_an_astronomical_exponent_is_cut_short():
    with precision(256):
        assert decimal_text(arb(-(10**30)).exp(), 3).endswith("e(-4.34294e29)")


MISUSES = [
    "sign('1')",
    "sign(0.5)",
    "sign(None)",
    "sign(variable('x'))",
    "x.sing",
    "x < 0",
    "x / 2",
    "arb(x)",
]


def test_the_type_checker_rejects_misuses_of_a_real(tmp_path, monkeypatch):
    api = pytest.importorskip("mypy.api")
    header = [
        "from verify.kernel.graph import variable",
        "from verify.kernel.numbers.reals import Real, finite, sign",
        "def use(x: Real) -> None:",
        "    sign(x + x * -x), finite(x) / 2 < 1",
    ]
    program = tmp_path / "program.py"
    program.write_text("\n".join([*header, *(f"    {misuse}" for misuse in MISUSES)]))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MYPYPATH", str(Path(v.__file__).parent.parent))
    report, *_ = api.run(["--strict", "--follow-imports=silent", program.name])
    rejected = {int(line) - len(header) - 1 for line in re.findall(r"program.py:(\d+): error", report)}
    assert rejected == set(range(len(MISUSES))), report

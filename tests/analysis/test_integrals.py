"""Integrals against their closed forms, and the verdicts on those that have no finite value."""

import pytest
from flint import arb

import verify as v
from verify.analysis.extrema import supremum
from verify.analysis.integrals import converges, examine, integral
from verify.kernel.evaluate import decide, enclose
from verify.kernel.graph import inf
from verify.kernel.graph import rational as q
from verify.kernel.numbers.reals import INF, NEG_INF, precision
from verify.kernel.numbers.truth import FALSE, TRUE, UNKNOWN, Undecided, Undefined
from verify.kernel.operators.elementary import cos, exp, log, pi, sin, sqrt
from verify.kernel.operators.logic import where
from verify.kernel.operators.special import gamma


def beta(a, b):
    return exp(v.loggamma(a) + v.loggamma(b) - v.loggamma(a + b))


FINITE = {
    "log-squared tail": (lambda y: 1 / (y * log(y) ** 2), 2, inf, 1 / log(2)),
    "far peak": (lambda x: exp(-((x - 300) ** 2) / 8), 0, inf, sqrt(8 * pi)),
    "tiny evidence": (lambda t: t**3000 * (1 - t) ** 7000, 0, 1, beta(3001, 7001)),
    "singular end": (lambda t: (1 - t) ** q("-19/20"), 0, 1, 20),
    "arcsine": (lambda t: 1 / sqrt(t * (1 - t)), 0, 1, pi),
    "branch point nearby": (sqrt, 1, 4, q("14/3")),
    "reversed": (sqrt, 4, 0, q("-16/3")),
    "irrational singularity": (lambda x: 1 / sqrt(abs(x**2 - 2)), 0, 2, pi / 2 + v.acosh(sqrt(2))),
    "removable": (lambda x: (exp(x) - 1 - x) / x**2 - exp(x) / x + 1 / x, 0, 1, 2 - exp(1)),
    "removable inside": (lambda x: (x * cos(x) - sin(x)) / x**2, -1, 2, sin(2) / 2 - sin(1)),
    "log singularity": (lambda x: log(x) * log(1 - x), 0, 1, 2 - pi**2 / 6),
    "log inside": (lambda x: log(abs(3 * x - 1)), 0, 1, 2 * log(2) / 3 - 1),
    "log-log tail": (lambda y: 1 / (y * log(y) * log(log(y)) ** 2), 3, inf, 1 / log(log(3))),
    "barely convergent": (lambda y: y ** q("-1.0001"), 1, inf, 10000),
    "shifted log tail": (lambda y: 1 / ((2 + y) * log(2 + y) ** 2), 0, inf, 1 / log(2)),
    "series in 1/log": (lambda y: 1 / (y * (1 + log(y) ** 2)), 0, inf, pi),
    "irrational power": (lambda x: x ** (pi - 4) / (1 + x), 0, inf, pi / sin(pi * (pi - 3))),
    "narrow far peak": (lambda x: exp(-(10**12) * (x - 10**9) ** 2), -inf, inf, sqrt(pi) / 10**6),
    "two peaks": (
        lambda x: exp(-((x - 999) ** 2)) + exp(-((100 * x + 7) ** 2)),
        -inf,
        inf,
        sqrt(pi) * 101 / 100,
    ),
    "huge": (lambda x: x**100000 * exp(-x), 0, inf, gamma(100001)),
    "wide Gaussian": (lambda x: exp(-q("1e-300") * x**2), -inf, inf, sqrt(pi) * 10**150),
    "thin Gaussian": (lambda x: exp(-q("1e300") * x**2), -inf, inf, sqrt(pi) / 10**150),
    "Cauchy": (lambda x: 1 / (1 + x**2), -inf, inf, pi),
    "lognormal": (lambda x: exp(-(log(x) ** 2)), 0, inf, sqrt(pi) * exp(q("1/4"))),
    "Gumbel": (lambda x: exp(-x - exp(-x)), -inf, inf, 1),
    "Planck": (lambda x: x**3 / v.expm1(x), 0, inf, pi**4 / 15),
    "logistic": (lambda x: 1 / v.cosh(x) ** 2, -inf, inf, 2),
    "softplus": (lambda x: v.log1p(exp(-x)), 0, inf, pi**2 / 12),
    "damped wave": (lambda x: exp(-x) * sin(3 * x), 0, inf, q("3/10")),
    "kinks for ever": (lambda x: exp(-3 * x) * abs(sin(x)), 0, inf, 1 / v.tanh(3 * pi / 2) / 10),
    "steep kink": (lambda x: exp(-(10**6) * abs(x - sqrt(2))), -inf, inf, q("2e-6")),
    "steps": (lambda x: v.floor(x**2), 0, 2, 5 - sqrt(2) - sqrt(3)),
    "ceiling": (v.ceil, 0, q("5/2"), q("9/2")),
    "least": (lambda x: v.minimum(x**2, 2, v.maximum(x, 9)), 0, 2, 4 - 4 * sqrt(2) / 3),
    "branches": (lambda x: where((x > 0) & (x < 1), log(x), 0), -inf, inf, -1),
    "entropy": (lambda x: v.xlogy(x, x), 0, 1, q("-1/4")),
    "irrational ends": (sin, -sqrt(2), pi, 1 + cos(sqrt(2))),
    "erfc": (v.erfc, 0, inf, 1 / sqrt(pi)),
    "erf": (lambda x: v.erf(x) * exp(-(x**2)), 0, inf, sqrt(pi) / 4),
    "atan": (lambda x: v.atan(x) / (1 + x**2), 0, inf, pi**2 / 8),
    "asin": (v.asin, 0, 1, pi / 2 - 1),
    "acos": (v.acos, -1, 1, pi),
    "tan": (v.tan, 0, 1, -log(cos(1))),
    "atanh": (v.atanh, 0, 1, log(2)),
    "asinh": (v.asinh, -1, 0, sqrt(2) - 1 - v.asinh(1)),
    "acosh": (v.acosh, 1, 2, 2 * v.acosh(2) - sqrt(3)),
    "tanh": (lambda x: 1 - v.tanh(x), 0, inf, log(2)),
    "sinh": (lambda x: x / v.sinh(x), 0, inf, pi**2 / 4),
    "log2": (v.log2, 0, 1, -1 / log(2)),
    "loggamma": (v.loggamma, 0, 1, log(2 * pi) / 2),
    "digamma": (lambda x: v.digamma(x) / gamma(x), 0, 3, q("-1/2")),
    "lambertw": (v.lambertw, 0, exp(1), exp(1) - 1),
    "Bessel": (lambda t: v.hyp0f1(2, 4 * t) * exp(-t), 0, inf, v.expm1(4) / 4),
    "x to the x": (lambda x: x**x * (1 + log(x)), 0, 2, 3),
    "singular at pi": (lambda x: 1 / sqrt(sin(x)), 0, pi, beta(q("1/4"), q("1/2"))),
    "singular at pi/2": (lambda x: sqrt(v.tan(x)), 0, pi / 2, pi / sqrt(2)),
    "singular at surds": (lambda x: 1 / sqrt(2 - x**2), -sqrt(2), sqrt(2), pi),
    "singular at the golden ratio": (lambda x: 1 / sqrt(1 + x - x**2), q("1/2"), (1 + sqrt(5)) / 2, pi / 2),
    "singular at e": (lambda x: 1 / (x * sqrt(1 - log(x))), 1, exp(1), 2),
    "singular at log 2": (lambda x: exp(x) / sqrt(2 - exp(x)), 0, log(2), 2),
    "singular at pi/3": (lambda x: sin(x) / sqrt(2 * cos(x) - 1), 0, pi / 3, 1),
    "touching zero": (lambda x: log(1 + cos(x)), 0, 2 * pi, -2 * pi * log(2)),
    "rates that cancel": (lambda x: 6**x / (4 ** (x / 2) * 3**x * x**2), 1, inf, 1),
    "double exponential": (lambda x: exp(x - exp(x)), -inf, inf, 1),
    "Dirichlet": (lambda x: sin(x) / x, -inf, inf, pi),
    "Fejér": (lambda x: sin(x) ** 2 / x**2, 0, inf, pi / 2),
    "Fresnel": (lambda x: cos(x**2), 0, inf, sqrt(pi / 8)),
    "shifted wave": (lambda x: cos(2 * x + 1) / (1 + x**2), -inf, inf, pi * exp(-2) * cos(1)),
    "falling angle": (lambda x: x * sin(1 - x) / (1 + x**2), -inf, inf, -pi * cos(1) / exp(1)),
    "two waves": (lambda x: sin(3 * x) * cos(x) / x - sin(x) ** 3 / x**3, 0, inf, pi / 8),
    "wave at 0": (lambda x: sin(1 / x) / x, 0, inf, pi / 2),
    "constant": (lambda x: 3, 1, 2, 3),
}

DIVERGENT = {
    "Haldane": (lambda t: 1 / (t * (1 - t)), 0, 1, "near x = 1 the integrand behaves like (1 - x)^-1"),
    "power pole": (lambda x: x ** q("-3/2"), 0, 1, "near x = 0 the integrand behaves like x^(-3/2)"),
    "slow tail": (lambda y: 1 / sqrt(y), 0, inf, "as x -> inf"),
    "late blow-up": (lambda y: exp(-y + y**2 / 10**6), 0, inf, "exp(1e-6*x^2 - x)"),
    "log tail": (lambda y: 1 / (y * log(y)), 2, inf, "x^-1*log(x)^-1"),
    "log-log tail": (lambda y: 1 / (y * log(y) * log(log(y))), 3, inf, "log(log(x))^-1"),
    "inner pole": (lambda x: 1 / (x - q("1/3")) ** 2, 0, 1, "(x - 1/3)^-2"),
    "expanded pole": (lambda x: 1 / (9 * x**2 - 6 * x + 1), 0, 1, "(x - 1/3)^-2"),
    "irrational pole": (lambda x: 1 / (x**2 - 2) ** 2, 0, 2, "near x = 1.41421"),
    "secant": (lambda x: 1 / cos(x) ** 2, 0, 2, "near x = 1.5708"),
    "faint pole": (lambda x: exp(-x) + q("1e-99") * exp(-x) / abs(x - 10**6), 0, inf, "near x = 1e6"),
    "cancellation": (lambda x: x**2 / (x - sin(x)), 0, 1, "x^-1"),
    "gamma": (gamma, 0, 1, "x^-1"),
    "pole at pi/2": (v.tan, 0, pi / 2, "(1.57080 - x)^-1"),
    "pole at pi": (lambda x: 1 / sin(x), 1, pi, "(3.14159 - x)^-1"),
    "double root": (lambda x: 1 / (1 + cos(x)), 0, 4, "(x - 3.14159)^-2"),
    "central binomial": (lambda x: v.binomial(2 * x, x) / 4**x, 1, inf, "x^(-1/2)"),
    "wave with a mean": (lambda x: sin(x) ** 2 / x, 1, inf, "about a mean"),
    "bounded wave": (lambda x: (2 + sin(x)) / x, 1, inf, "x^-1"),
}


@pytest.mark.parametrize("name", FINITE)
def test_finite_integral_holds_its_closed_form(name):
    function, lower, upper, closed_form = FINITE[name]
    with precision(192):
        finding = examine(function, lower, upper)
    assert finding.verdict == "finite", finding.reason
    assert finding.value is not None, finding.reason
    assert finding.value.rel_accuracy_bits() >= 140
    with precision(400):
        assert finding.value.contains(arb(enclose(closed_form, bits=300)))


@pytest.mark.parametrize("name", DIVERGENT)
def test_divergence_is_named(name):
    function, lower, upper, words = DIVERGENT[name]
    finding = examine(function, lower, upper)
    assert (finding.verdict, finding.value) == ("infinite", INF)
    assert words in finding.reason
    assert decide(converges(function, lower, upper)) is FALSE
    assert enclose(integral(lambda x: -function(x), lower, upper)) is NEG_INF


@pytest.mark.parametrize(
    ("function", "lower", "upper"),
    [
        (lambda x: 1 / x, -1, 1),
        (lambda x: x, -inf, inf),
        (v.tan, 0, 3),
        (sqrt, -1, 1),
        (lambda x: 0 * log(x), -1, 1),
        (lambda x: sqrt((x - 1) ** 2 - q("1e-40")), 0, 3),
        (lambda x: exp(-x) * sqrt(10**9 - x), 0, inf),
        (lambda x: exp(-(x**2)) * log(abs(x - 500) - 1), 0, inf),
        (v.asin, 0, 2),
    ],
)
def test_no_value_where_there_is_none(function, lower, upper):
    with pytest.raises(Undefined):
        enclose(integral(function, lower, upper))


@pytest.mark.parametrize(
    ("function", "lower", "upper"),
    [
        (sin, 1, inf),
        (lambda x: abs(sin(x)) / x, 1, inf),
        (lambda x: x ** (sin(1) ** 2 + cos(1) ** 2 - 2), 1, inf),
        (lambda x: exp(-x) / cos(x) ** 2, 0, inf),
    ],
)
def test_divergence_that_cannot_be_seen_is_undecided(function, lower, upper):
    finding = examine(function, lower, upper)
    assert (finding.verdict, finding.value) == ("undecided", None)
    assert finding.reason


def test_convergence_does_not_need_a_value():
    assert decide(converges(lambda x: sin(x**3) / x**2, 1, inf)) is TRUE
    assert decide(converges(lambda x: sin(x) / x, 1, inf)) is UNKNOWN


def test_a_near_miss_of_a_singular_end_is_not_taken_for_it():
    near = q("1e-20")
    value = enclose(integral(lambda x: 1 / sin(x), pi / 2, pi - near))
    assert value.overlaps(enclose(-log(v.tan(near / 2))))
    value = enclose(integral(lambda x: 1 / (1 + near + cos(x)), 0, 2 * pi))
    assert value.overlaps(enclose(2 * pi / sqrt(near * (2 + near))))


def test_a_tail_of_too_many_waves_gives_fewer_digits_but_right_ones():
    with precision(192):
        finding = examine(lambda x: sin(x) ** 6 / x**6, 0, inf)
        assert finding.value.contains(11 * arb.pi() / 40)
    assert finding.is_out_of_work
    assert finding.value.rad() < 1e-9


def test_an_empty_range_is_zero():
    assert enclose(integral(lambda x: 1 / x, 0, 0)) == 0


def test_a_varying_power_of_inf_is_undecided():
    with pytest.raises(Undecided, match="infinite"):
        enclose(integral(lambda x: inf ** (-x), 1, inf))


def test_an_extremum_inside_an_integral_is_refused_by_name():
    with pytest.raises(Undecided, match="supremum of a varying argument"):
        enclose(integral(lambda x: supremum(lambda y: x * y, 0, 1), 0, 1))


def test_an_integrand_that_is_zero_up_to_rounding():
    zero = log(6) - log(2) - log(3)
    with precision(192):
        value = examine(lambda x: exp(-x) / sqrt(x) * (zero * x + zero), 0, inf).value
    assert value.contains(0)
    assert value.rad() < 1e-50


def test_ends_that_cannot_be_told_apart_give_a_narrow_ball_around_zero():
    value = v.enclose(v.integral(v.exp, v.log(4), 2 * v.log(2)))
    assert value.contains(0)
    assert value.rad() < 1e-30


@pytest.mark.parametrize("flipped", [False, True])
def test_an_integral_holds_its_value_for_every_end_in_a_ball(flipped):
    ends = arb(1, 0.01), arb(3, 0.1)
    with precision(64):
        value = integral(exp, 1, 3).routine.enclose(*ends[:: -1 if flipped else 1]) * (-1 if flipped else 1)
        assert value.contains(arb(3.1).exp() - arb(0.99).exp())
        assert value.contains(arb(2.9).exp() - arb(1.01).exp())
        assert value.rad() < 3

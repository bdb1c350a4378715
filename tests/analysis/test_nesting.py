from contextlib import suppress
from random import Random

import mpmath
import pytest
from flint import arb, fmpq

from verify import (
    binomial,
    check_claim,
    cos,
    enclose,
    erfc,
    exp,
    factorial,
    floor,
    gamma,
    hyp0f1,
    inf,
    infimum,
    integral,
    log,
    loggamma,
    maximum,
    minimum,
    pi,
    rational,
    series,
    sin,
    sqrt,
    supremum,
    where,
)
from verify.analysis.nesting.elimination import simplified
from verify.analysis.nesting.scope import Scope
from verify.kernel.compiler import compile_graph
from verify.kernel.evaluate import real_arithmetic
from verify.kernel.graph import as_expr, substitute, variable
from verify.kernel.numbers.reals import INF, Infinity, precision
from verify.kernel.numbers.truth import Undecided, Undefined
from verify.kernel.operators.special import betainc, gammaincc

HALF, THIRD = rational("1/2"), rational("1/3")


def value(expression, inputs=(), point=(), bits=192):
    with precision(bits):
        return compile_graph(as_expr(expression), inputs, real_arithmetic)(*point)


def agree(a, b, bits=128):
    if Infinity in (type(a), type(b)):
        return a is b
    with precision(256):
        return arb(a).overlaps(arb(b)) and abs(arb(a) - b) < arb(2) ** -bits * (1 + abs(arb(b)))


def one_if(condition):
    return where(condition, 1, 0)


def bell(x):
    return exp(-x * x / 2) / sqrt(2 * pi)


def poisson(k, mean):
    return exp(-mean) * mean**k / factorial(k)


def twice(binder, weight, lower, upper):
    return lambda f: binder(
        lambda x: weight(x) * binder(lambda y: weight(y) * f(x, y), lower, upper), lower, upper
    )


square = twice(integral, lambda x: 1, 0, 1)
quadrant = twice(integral, lambda x: 1, 0, inf)
plane = twice(integral, lambda x: 1, -inf, inf)
normals = twice(integral, bell, -inf, inf)
exponentials = twice(integral, lambda x: exp(-x), 0, inf)
gammas = twice(integral, lambda x: sqrt(x) * exp(-x) / gamma(3 * HALF), 0, inf)
poissons = twice(series, lambda k: poisson(k, 2), 0, inf)
geometrics = twice(series, lambda k: THIRD * (1 - THIRD) ** k, 0, inf)

KNOWN = {
    "far off centre": (plane(lambda x, y: exp(-((x - 10**4) ** 2) - (y - 25) ** 2)), pi),
    "correlated": (plane(lambda x, y: exp(-x * x - y * y - x * y)), 2 * pi / sqrt(3)),
    "distance": (normals(lambda x, y: abs(x - y)), 2 / sqrt(pi)),
    "second moment": (normals(lambda x, y: (x + y) ** 2), 2),
    "half plane": (normals(lambda x, y: one_if(x + y > 1)), erfc(HALF) / 2),
    "wave": (normals(lambda x, y: cos(x + y)), exp(-1)),
    "slope of either sign": (normals(lambda x, y: abs(x * y)), 2 / pi),
    "disc": (normals(lambda x, y: one_if(x * x + y * y < 1)), 1 - exp(-HALF)),
    "larger": (exponentials(maximum), 3 * HALF),
    "wedge": (exponentials(lambda x, y: one_if((x < y) & (y < 2 * x))), HALF - THIRD),
    "ratio": (exponentials(lambda x, y: one_if(x / y < 2)), 2 * THIRD),
    "by a box": (exponentials(lambda x, y: log(1 + x + y)), 1),
    "by a primitive": (gammas(lambda x, y: one_if(x < y)), HALF),
    "integral in a sum": (series(lambda k: integral(lambda t: t**k, 0, HALF), 0, inf), log(2)),
    "incomplete gamma": (
        integral(lambda x: sqrt(x) * exp(-x) * gammaincc(3 * HALF, x), 0, inf),
        gamma(3 * HALF) / 2,
    ),
    "incomplete beta": (integral(lambda x: betainc(HALF, 3 * HALF, x), 0, 1), rational("3/4")),
    "an infinite bound": (integral(lambda x: exp(-minimum(inf, maximum(-inf, x))), 0, inf), 1),
    "triangle": (integral(lambda x: integral(lambda y: x * y, 0, x), 0, 1), rational("1/8")),
    "ends that cross": (integral(lambda x: integral(lambda y: y, x, 1), 0, 3), -3),
    "quotient": (square(lambda x, y: 1 / (1 + x * y)), pi**2 / 12),
    "singular corner": (square(lambda x, y: 1 / (1 - x * y)), pi**2 / 6),
    "singular diagonal": (square(lambda x, y: 1 / sqrt(abs(x - y))), 8 * THIRD),
    "varying power": (square(lambda x, y: x**y), log(2)),
    "by strips": (square(lambda x, y: sin(x * y)), integral(lambda x: (1 - cos(x)) / x, 0, 1)),
    "irrational ends": (twice(integral, lambda x: 1, 0, pi)(lambda x, y: abs(x - y)), pi**3 / 3),
    "heavy tail": (quadrant(lambda x, y: (1 + x + y) ** -3), HALF),
    "one order": (square(lambda x, y: (x - y) / (x + y) ** 3), HALF),
    "the other order": (square(lambda y, x: (x - y) / (x + y) ** 3), -HALF),
    "divergent corner": (square(lambda x, y: 1 / (x + y) ** 2), inf),
    "divergent for some x": (normals(lambda x, y: exp(x * y * y)), inf),
    "triple": (square(lambda x, y: integral(lambda z: maximum(x, y, z), 0, 1)), rational("3/4")),
    "product of counts": (poissons(lambda j, k: j * k), 4),
    "equal counts": (poissons(lambda j, k: one_if(j == k)), exp(-4) * hyp0f1(1, 4)),
    "smaller count": (poissons(lambda j, k: one_if(k < j)), (1 - exp(-4) * hyp0f1(1, 4)) / 2),
    "total below a fraction": (poissons(lambda j, k: one_if(j + k <= 3 * HALF)), 5 * exp(-4)),
    "counts in a box": (poissons(lambda j, k: 1 / (1 + j + k)), (1 - exp(-4)) / 4),
    "first success": (geometrics(minimum), rational("4/5")),
    "sum in an integral": (
        integral(lambda x: exp(-x) * series(lambda k: k * k * poisson(k, x), 0, inf), 0, inf),
        3,
    ),
}


@pytest.mark.parametrize(("nested", "expected"), KNOWN.values(), ids=KNOWN)
def test_known_values(nested, expected):
    assert agree(value(nested), value(expected))


def test_a_smooth_integrand_against_mpmath():
    ours = enclose(
        integral(lambda x: integral(lambda y: exp(x * y) / (2 + sin(x + y * y)), -x, 1), 0, 1), bits=48
    )
    inner = lambda x: mpmath.quad(lambda y: mpmath.exp(x * y) / (2 + mpmath.sin(x + y * y)), [-x, 1])  # noqa: E731
    assert abs(float(ours) - mpmath.quad(inner, [0, 1])) < 1e-12


WITHOUT_A_FINITE_VALUE = {
    "both infinities": plane(lambda x, y: x * exp(-y * y)),
    "odd inner tail": plane(lambda x, y: y * exp(-x * x)),
    "a ridge": plane(lambda x, y: exp(-((x - y) ** 2))),
    "a saddle": plane(lambda x, y: exp(-x * x - y * y - 3 * x * y)),
    "a pole on the diagonal": square(lambda x, y: 1 / (x - y)),
    "terms that diverge apart": quadrant(lambda x, y: exp(-x) * (exp(x * y) - 1)),
    "a logarithm that cancels": normals(lambda x, y: log(x) - log(x) + y * y),
    "a root times 0": normals(lambda x, y: 0 * sqrt(y) + x * x),
    "a condition without a truth": normals(lambda x, y: where(y < log(x), 1, 1)),
    "a slow double series": twice(series, lambda k: 1, 1, inf)(lambda j, k: 1 / (j + k) ** 2),
}


@pytest.mark.parametrize("nested", WITHOUT_A_FINITE_VALUE.values(), ids=WITHOUT_A_FINITE_VALUE)
def test_no_finite_value_where_there_is_none(nested):
    with suppress(Undecided, Undefined):
        assert value(nested, bits=64) is INF


def random_body(random, x, y, is_sum):
    def number():
        return rational(fmpq(random.randint(-4, 4), random.choice([1, 1, 2])))

    def line():
        return random.choice([number(), number(), x]) * y + number() * x + number()

    def part():
        relation = random.choice([line() < 0, line() <= 0, line() == 0, y * y + number() * y < x])
        kinks = [abs(line()), maximum(line(), line()), where(relation, line(), number())]
        return random.choice([*kinks, line() ** random.randint(1, 3), exp(number() * x * y / 8)])

    if is_sum:
        weights = [poisson(y, 2), HALF**y, binomial(7, y), exp(loggamma(y + HALF) - loggamma(y + 1)) / 3**y]
        ends = [(0, inf), (0, inf), (0, 8), (x + 3, inf), (0, x + 2)]
    else:
        weights = [
            1,
            exp(line()),
            exp(-y * y + line()),
            exp(-abs(y)),
            (y + 9) ** (number() + x),
            1 / (1 + y * y),
        ]
        ends = [(0, inf), (-inf, inf), (-inf, x), (number(), x), (-1, 2), (x, 2 * x + 1)]
    return random.choice(weights) * part() * random.choice([1, part()]), random.choice(ends)


def compare_at_points(seed):
    """The number of points at which the rewritten binder and the original both have a value."""
    random, x, y = Random(seed), variable("x"), variable("y")
    is_sum = seed % 3 == 0
    body, ends = random_body(random, x, y, is_sum)
    original = (series if is_sum else integral)(lambda t: substitute(body, {y: t}), *ends)
    with precision(96):
        rewritten = simplified(Scope().within(x, as_expr(-3), as_expr(4), integer=is_sum), original)
    compared = 0
    for _ in range(3):
        point, outcomes = fmpq(random.randint(-2, 3), 1 if is_sum else random.choice([1, 2, 7])), []
        for expression in (original, rewritten):
            try:
                outcomes.append(value(expression, [x], [point], 64))
            except Undefined:
                outcomes.append(None)
            except Undecided:
                break
        else:
            a, b = outcomes
            assert a is b or (None not in outcomes and agree(a, b, 16)), (original, point, a, b)
            compared += 1
    return compared


def test_a_rewritten_binder_equals_the_original_at_every_point():
    assert sum(map(compare_at_points, range(60))) > 120


def binomial_transform(n, p):
    return lambda t: series(lambda k: binomial(n, k) * p**k * (1 - p) ** (n - k) * exp(t * k), 0, n + 1)


def counting_transform(mass):
    return lambda t: series(lambda k: mass(k) * exp(t * k), 0, inf)


# The moment generating function, a point above the mean, and Cramér's transform there.
TRANSFORMS = {
    "normal": (lambda t: integral(lambda y: bell(y) * exp(t * y), -inf, inf), 3, 9 * HALF),
    "exponential": (lambda t: integral(lambda y: 2 * exp(-2 * y) * exp(t * y), 0, inf), 3, 5 - log(6)),
    "chi-square": (lambda t: integral(lambda y: bell(y) * exp(t * y * y), -inf, inf), 3, 1 - log(3) / 2),
    "poisson": (counting_transform(lambda k: poisson(k, 3)), 5, 5 * log(5 * THIRD) - 2),
    "poisson by loggamma": (counting_transform(lambda k: exp(-1 - loggamma(k + 1))), 2, 2 * log(2) - 1),
    "geometric": (counting_transform(lambda k: HALF ** (k + 1)), 3, 3 * log(3) - 4 * log(2)),
    "binomial": (binomial_transform(300, THIRD), 150, 150 * log(rational("9/8"))),
    "binomial at its end": (binomial_transform(300, THIRD), 300, 300 * log(3)),
    "beyond a point mass": (binomial_transform(300, rational(0)), 1, inf),
}


@pytest.mark.parametrize(("transform", "x", "rate"), TRANSFORMS.values(), ids=TRANSFORMS)
def test_cramer_transforms_and_chernoff_bounds(transform, x, rate):
    assert agree(value(supremum(lambda t: t * x - log(transform(t)), -inf, inf)), value(rate))
    assert agree(value(infimum(lambda t: exp(-t * x) * transform(t), 0, inf)), value(exp(-rate)))


def test_an_extremum_counts_single_points_and_not_the_limits_of_other_branches():
    def function(t):
        return integral(lambda y: where(t == 1, 7 * y, where(t < 2, floor(t) * y, 0)), 0, 1)

    assert agree(value(supremum(function, 0, 3)), fmpq(7, 2))
    assert agree(value(supremum(function, 3 * HALF, 3)), fmpq(1, 2))


@pytest.mark.parametrize(("error", "verdict"), [("", "tested"), (" + 1e-9", "refuted")])
def test_a_typed_claim_and_its_false_neighbour(error, verdict):
    claim = "integral(a*exp(-a*x)*integral(a*exp(-a*y)*max(x,y), y, 0, inf), x, 0, inf) == 3/(2*a)"
    assert check_claim(claim + error, where="a > 0").verdict == verdict

"""What every family must satisfy, the built-in ones and a user's alike."""

import random
import runpy
from fractions import Fraction
from functools import cache
from itertools import product
from pathlib import Path

import mpmath
import pytest
from flint import arb, fmpq

from verify.analysis.approximation import Converter
from verify.analysis.derivatives import derivative
from verify.analysis.polytopes import free_axes
from verify.kernel.compiler import compile_graph
from verify.kernel.domains import Interval
from verify.kernel.evaluate import decide, enclose, real_arithmetic
from verify.kernel.numbers.reals import INF, NEG_INF, PRECISIONS, precision
from verify.kernel.numbers.truth import TRUE, Undecided
from verify.kernel.operators.elementary import exp
from verify.kernel.vectors import Vector, as_value, dot, flatten, mean, total
from verify.probability import families
from verify.probability.families import (
    Bernoulli,
    Binomial,
    Categorical,
    Exponential,
    Family,
    FiniteSupport,
    Gamma,
    Gaussian,
    Geometric,
    InverseGaussian,
    MultivariateGaussian,
    NegativeBinomial,
    Poisson,
    TiltedPareto,
    Tweedie,
)

Logarithmic = runpy.run_path(str(Path(__file__).parents[2] / "examples" / "own_family.py"))["Logarithmic"]


def random_support(dimension, seed):
    generator = random.Random(seed)
    grid = list(product(range(-2, 3), repeat=dimension))
    while len(free_axes(points := tuple(generator.sample(grid, dimension + 1 + seed % 3)))) < dimension:
        pass
    return FiniteSupport(
        points, [Fraction(generator.randint(1, 20), generator.randint(1, 9)) for _ in points]
    )


FAMILIES = [
    *(Gaussian(1), Gaussian(Fraction(7, 3)), Bernoulli(), Binomial(2), Binomial(9), Poisson()),
    *(Exponential(), Gamma(Fraction(1, 2)), Gamma(Fraction(7, 2)), Tweedie()),
    *(Geometric(), NegativeBinomial(Fraction(1, 3)), NegativeBinomial(4)),
    *(InverseGaussian(1), InverseGaussian(Fraction(5, 2)), Categorical(2), Categorical(4)),
    MultivariateGaussian([[2, -1], [-1, 1]]),
    MultivariateGaussian([[4, 1, 2], [1, 3, Fraction(1, 2)], [2, Fraction(1, 2), 5]]),
    *(random_support(dimension, seed) for dimension in (1, 2, 3) for seed in (1, 2)),
    FiniteSupport(list(product(range(3), repeat=2)), list(range(1, 10))),
    Logarithmic(),
]


def for_each(selection):
    return pytest.mark.parametrize("family", selection, ids=lambda family: family.name)


every_family = for_each(FAMILIES)
with_a_base = for_each([family for family in FAMILIES if not isinstance(family, MultivariateGaussian)])


def draw(domain, generator, decades=0):
    """A point of the domain, up to `decades` powers of ten away from moderate size or from the ends."""

    def coordinate(interval):
        lower, upper = enclose(interval.lower), enclose(interval.upper)
        size = fmpq(generator.randint(3, 30), 11) * fmpq(10) ** (generator.choice([-1, 0, 1]) * decades)
        if lower is NEG_INF:
            return generator.choice([-1, 1]) * size if upper is INF else upper - size
        return lower + (size if upper is INF else (upper - lower) * size / (1 + size))

    entries = list(domain.place([coordinate(interval) for interval in domain.coordinates]))
    return entries[0] if isinstance(domain, Interval) else entries


def two_means(family):
    generator = random.Random(0)
    x = draw(family.means, generator)
    return x, next(y for _ in range(9) if (y := draw(family.means, generator)) != x)


def boundary(family):
    """The means of the point masses, and of some members on larger faces."""
    core = family.core
    if isinstance(core, Interval):
        return [enclose(end) for end in [core.lower] * core.lower_closed + [core.upper] * core.upper_closed]
    if isinstance(family, MultivariateGaussian):
        return []
    count = len(core.coordinates)
    weights = [
        [fmpq((i == k) + 2 * (j == k)) for k in range(count)] for i in range(count) for j in range(i + 1)
    ]
    points = [list(core.place(entry)) for entry in weights]
    return [point for point in points if not decide(family.means.contains(as_value(point)))][:5]


def assert_agree(left, right, bits=100):
    for a, b in zip(flatten(as_value(left)), flatten(as_value(right)), strict=True):
        with precision(192):
            a, b = (compile_graph(side, (), real_arithmetic)() for side in (a, b))
            if INF in (a, b):
                assert a is b
            else:
                assert arb(a - b).contains(0)
                assert abs(arb(a - b)) < arb(2) ** -bits


def test_the_suite_covers_every_steep_built_in_family():
    built_in = {getattr(families, name) for name in families.__all__}
    assert built_in - set(map(type, FAMILIES)) == {Family, TiltedPareto}


@with_a_base
def test_a_member_has_mass_one_and_its_mean_and_variance(family):
    y, _ = two_means(family)
    b = family.canonical(y)
    member = family.base.reweighted(lambda t: dot(b, t) - family.log_partition(b))
    assert_agree(member.mass, 1)
    if isinstance(b, Vector):
        axes = range(len(y))
        assert_agree([member.integrate(lambda t, i=i: t[i]) for i in axes], y)
        covariance = [
            [member.integrate(lambda t, i=i, j=j: (t - y)[i] * (t - y)[j]) for i in axes] for j in axes
        ]
        assert_agree(covariance, family.variance(y))
    else:
        assert_agree(member.integrate(lambda t: t), y)
        assert_agree(member.integrate(lambda t: (t - y) ** 2), family.variance(y))


@every_family
def test_canonical_inverts_mean(family):
    y, b = two_means(family)[0], draw(family.parameters, random.Random(1))
    assert decide(family.parameters.contains(as_value(b))) is TRUE
    assert_agree(family.mean(family.canonical(y)), y)
    assert_agree(family.canonical(family.mean(b)), b)


@every_family
def test_the_variance_is_the_hessian_of_the_log_partition(family):
    y, _ = two_means(family)
    assert_agree(family.variance(y), Family._variance(family, as_value(y)))


@every_family
def test_the_divergence_curves_as_the_inverse_variance(family):
    y, other = map(as_value, two_means(family))
    # Along V·u, the second derivative of D(·‖y) is u·V·u.
    u = other - y
    direction = family.variance(y) @ u if isinstance(y, Vector) else family.variance(y) * u
    curvature = derivative(lambda t: family.divergence(y + t * direction, y), 0, order=2)
    assert_agree(curvature, dot(u, direction))


@every_family
def test_the_three_divergences_and_the_likelihood_ratio_agree(family):
    x, y = two_means(family)
    assert decide(family.divergence(x, y) > 0) is TRUE
    assert_agree(family.kl(x, y), family.divergence(x, y))
    assert_agree(family.integrated_kl(x, y), family.divergence(x, y))
    assert_agree(family.likelihood_ratio(x, y), exp(-family.divergence(x, y)))


@cache
def compiled_routes(family):
    """The routes as the engine uses them: traced once, with variables for both means."""
    x, y = family.core.declare("x"), family.core.declare("y")
    routes = family.divergence, family.kl, family.likelihood_ratio, family.integrated_kl
    return [compile_graph(route(x, y), flatten(Vector([x, y])), real_arithmetic) for route in routes]


def entries(*means):
    return [entry.data for entry in flatten(Vector(means))]


@for_each([family for family in FAMILIES if boundary(family)])
def test_boundary_members(family):
    inside, _ = two_means(family)
    divergence, kl, ratio, integrated = compiled_routes(family)
    convert = Converter()
    with precision(192), mpmath.workdps(30):
        twin = convert(family)
        for x, y in product([inside, *boundary(family)], repeat=2):
            point, value = entries(x, y), divergence(*entries(x, y))
            if x is y is inside:
                continue
            assert float(value) == pytest.approx(float(twin.kl(convert(x), convert(y))), rel=1e-12, abs=1e-25)
            if value is INF:
                assert (kl(*point), integrated(*point), ratio(*point)) == (INF, INF, 0)
            else:
                for other in (kl(*point), integrated(*point), -arb(ratio(*point)).log()):
                    assert abs(arb(value - other)) < 1e-40
    for edge in boundary(family):
        assert enclose(family.divergence(inside, edge)) is INF
        assert_agree(family.kl(edge, inside), family.divergence(edge, inside))


@every_family
def test_the_bregman_identity_with_boundary_data(family):
    x, y = two_means(family)
    xs, D = [x, y, *boundary(family)[:2]], family.divergence
    average = mean(xs)
    assert_agree(
        total(family.kl(x, y) for x in xs), total(D(x, average) for x in xs) + len(xs) * D(average, y)
    )


@every_family
def test_extreme_scales(family):
    generator = random.Random(2)
    divergence, kl, _, _ = compiled_routes(family)
    for decades in (20, 100, 300, 300):
        point = entries(draw(family.means, generator, decades), draw(family.means, generator, decades))
        for bits in PRECISIONS:
            with precision(bits):
                try:
                    value, other = arb(divergence(*point)), arb(kl(*point))
                except Undecided:
                    continue
                assert value.overlaps(other)
                assert not value < 0
                if abs(value - other) < (1 + abs(value)) * arb(2) ** -100:
                    break
        else:
            pytest.fail(f"undecided at {point}")


@every_family
@pytest.mark.parametrize("method", ["divergence", "likelihood_ratio", "chernoff_information"])
def test_agreement_with_the_reference(family, method):
    call = getattr(family, method)(*two_means(family))
    with mpmath.workdps(20):
        assert float(call) == pytest.approx(float(Converter()(call)), rel=1e-14)


@every_family
def test_chernoff_information_is_symmetric_and_zero_between_equals(family):
    x, y = two_means(family)
    assert enclose(family.chernoff_information(x, x)) == 0
    assert_agree(family.chernoff_information(x, y), family.chernoff_information(y, x))

"""`verify.float64` against the textbook formulas in ball arithmetic, at the exact floats given."""

import doctest
import itertools
import math
import random
import sys

import numpy as np
import pytest
from flint import arb, arb_mat, ctx

from verify import float64

pytestmark = pytest.mark.filterwarnings("error")

INF, NAN = math.inf, math.nan
LARGEST, LEAST_NORMAL, LEAST = sys.float_info.max, sys.float_info.min, 5e-324
CORNERS = [LEAST, 3 * LEAST, LEAST_NORMAL, 1e-300, 1 - 2**-53, 1.0, 1e300, LARGEST / 4, LARGEST]


@pytest.fixture(autouse=True)
def _strict_floats_and_enough_precision():
    # A sum of floats spans 2100 bits, and a divergence can be the square of such a gap.
    with ctx.workprec(4500), np.errstate(all="raise", under="ignore"):
        yield


def assert_accurate(got, true, case, scale=None):
    """Hold `got` to 1e-12·scale + 2⁻¹⁰²², where the scale defaults to |true|."""
    if isinstance(true, float) and math.isinf(true):
        assert got == true, case
    elif math.isinf(got):
        assert true * math.copysign(1, got) > LARGEST, case
    else:
        assert abs(true - float(got)) <= (abs(true) if scale is None else scale) / 10**12 + LEAST_NORMAL, case


def xlog_ratio(a, b):
    return arb(0) if a == 0 else a * (a / b).log()


def poisson(x, y):
    return INF if y == 0 < x else xlog_ratio(x, y) - x + y


def binomial(x, y, n=1):
    return INF if y == 0 < x or x < n == y else xlog_ratio(x, y) + xlog_ratio(n - x, n - y)


def negative_binomial(x, y, r=1):
    return INF if y == 0 < x else xlog_ratio(x, y) - xlog_ratio(x + r, y + r)


def gamma(x, y, k=1):
    return k * (x / y - 1 - (x / y).log())


def tweedie(x, y):
    if y == 0:
        return INF if x > 0 else arb(0)
    gap = x.sqrt() - y.sqrt()
    return 2 * gap * gap / y.sqrt()


def categorical(p, q):
    terms = [poisson(arb(a), arb(b)) for a, b in zip(p, q, strict=True)]
    return INF if any(term is INF for term in terms) else sum(terms)


FORMULAS = {
    "gaussian": lambda x, y, v: (x - y) * (x - y) / (2 * v),
    "bernoulli": binomial,
    "binomial": binomial,
    "poisson": poisson,
    "exponential": gamma,
    "gamma": gamma,
    "geometric": negative_binomial,
    "negative_binomial": negative_binomial,
    "inverse_gaussian": lambda x, y, shape: shape * (x - y) * (x - y) / (2 * x * y * y),
    "tweedie": tweedie,
}
KEYWORDS = {
    "gaussian": "variance",
    "binomial": "trials",
    "gamma": "shape",
    "negative_binomial": "successes",
    "inverse_gaussian": "shape",
}
OPEN_AT_ZERO = {"exponential", "gamma", "inverse_gaussian"}


def divergence(family, x, y, parameter=3):
    keywords = {KEYWORDS[family]: parameter} if family in KEYWORDS else {}
    return getattr(float64, f"{family}_divergence")(x, y, **keywords)


def true_divergence(family, x, y, parameter):
    return FORMULAS[family](*map(arb, (x, y, parameter) if family in KEYWORDS else (x, y)))


def in_domain(family, x, y, parameter):
    if family == "binomial" and parameter % 1:
        return False
    low = -LARGEST if family == "gaussian" else LEAST if family in OPEN_AT_ZERO else 0
    high = {"bernoulli": 1, "binomial": parameter}.get(family, LARGEST)
    return low <= x <= high and low <= y <= high


def magnitude(rng):
    if rng.random() < 0.1:
        return rng.choice(CORNERS)
    low, high = rng.choice([(-1074, 1023), (-1074, -1000), (1015, 1023), (-60, 60), (-3, 3)])
    return math.ldexp(1 + rng.random(), rng.randint(low, high))


def signed(rng):
    return rng.choice([-1, 1]) * magnitude(rng)


def near(rng, value):
    """A float a few ulps away, at any relative distance, or where the series hands over to the logarithm."""
    gap = rng.choice([rng.randint(0, 3) * 2**-52, 2 ** rng.uniform(-52, 0), rng.uniform(0.11, 0.15)])
    return float(np.clip(float(value) * (1 + rng.choice([-1, 1]) * gap), -LARGEST, LARGEST))


def scalar_cases(family, rng):
    while True:
        parameter = {"bernoulli": 1.0, "binomial": float(math.ceil(magnitude(rng)))}.get(
            family, magnitude(rng)
        )
        x = rng.choice([signed(rng), magnitude(rng), near(rng, parameter), parameter * rng.random()])
        y = rng.choice([signed(rng), near(rng, x), near(rng, x), near(rng, parameter)])
        case = (*rng.sample([x, y], 2), parameter)
        if in_domain(family, *case):
            yield case


def check_scalar_cases(family, cases):
    for case, got in zip(cases, divergence(family, *np.transpose(cases)), strict=True):
        assert math.copysign(1, got) == 1, case
        assert_accurate(got, true_divergence(family, *case), case)


@pytest.mark.parametrize("family", FORMULAS)
def test_divergence_at_corners(family):
    means = [-LARGEST, -0.0, 0.0, *CORNERS]
    cases = itertools.product(means, means, CORNERS if family in KEYWORDS else [1.0])
    check_scalar_cases(family, [case for case in cases if in_domain(family, *case)])


@pytest.mark.parametrize("family", FORMULAS)
def test_divergence_at_random_points(family):
    cases = list(itertools.islice(scalar_cases(family, random.Random(0)), 400))
    check_scalar_cases(family, cases)
    # One extreme value sends its whole block down the scaled path, so try some alone as well.
    for case in cases[:100]:
        check_scalar_cases(family, [case])


@pytest.mark.parametrize(
    ("family", "case"),
    [
        pytest.param("poisson", (0.95, 0.9499999971584044, 1), id="textbook form is negative"),
        pytest.param("poisson", (1e-300, 1e30, 1), id="ratio underflows"),
        pytest.param("poisson", (1e10, 1e-300, 1), id="ratio overflows"),
        pytest.param("poisson", (LARGEST, LARGEST / 5, 1), id="first term overflows"),
        pytest.param("gaussian", (1e308, -0.8e308, LARGEST), id="gap overflows"),
        pytest.param("gaussian", (2**40 * LEAST + LEAST, 0, LEAST), id="halving drops a bit"),
        pytest.param("gamma", (3, 1, LARGEST), id="shape times gap overflows"),
        pytest.param("gamma", (1e300, 1e-300, 1e-300), id="tiny shape tames the ratio"),
        pytest.param("binomial", (1e100, 2e100, 1e300), id="failures round to the same float"),
        pytest.param("tweedie", (LARGEST, 4, 1), id="just below overflow"),
        pytest.param("bernoulli", (1e-300, 1 - 2**-53, 1), id="opposite ends"),
        pytest.param("geometric", (1e300, 1.0000001e300, 1), id="terms agree to 300 digits"),
        pytest.param("negative_binomial", (LARGEST, LARGEST / 2, LARGEST), id="sums overflow"),
        pytest.param("negative_binomial", (1e300, 1e-280, 1e-280), id="huge logarithms cancel"),
    ],
)
def test_divergence_at_hard_points(family, case):
    check_scalar_cases(family, [case])


@pytest.mark.parametrize("family", FORMULAS)
def test_divergence_is_nan_outside_the_domain(family):
    means = [NAN, -INF, -1.0, -LEAST, 0.0, 0.5, 1 + 2**-52, 3.5, INF]
    got = divergence(family, np.array(means)[:, None], means)
    assert np.isnan(got).tolist() == [[not in_domain(family, x, y, 3) for y in means] for x in means]


@pytest.mark.parametrize("family", KEYWORDS)
@pytest.mark.parametrize("parameter", [0, -1, INF, NAN, [1, 0]])
def test_bad_parameter_is_named(family, parameter):
    with pytest.raises(ValueError, match=KEYWORDS[family]):
        divergence(family, 0.5, 0.5, parameter)


def test_trials_are_whole():
    with pytest.raises(ValueError, match="trials must be a whole number"):
        float64.binomial_divergence(1, 2, trials=2.5)


@pytest.mark.parametrize("family", FORMULAS)
def test_divergence_broadcasts_across_blocks(family):
    x, y = np.linspace(0.1, 0.9, 20_000, dtype=np.float32)[::-1], [[0.25], [1]]
    got = divergence(family, x, y)
    assert got.shape == (2, 20_000)
    assert got[0, -1] == divergence(family, float(x[-1]), 0.25)
    assert isinstance(divergence(family, 1, 1), float)
    assert divergence(family, [], y).shape == (2, 0)


def masses(rng, size):
    return [rng.choice([0.0, magnitude(rng), *[rng.random()] * 6]) for _ in range(size)]


def test_categorical_divergence_at_random_points():
    rng = random.Random(0)
    for _ in range(200):
        p = masses(rng, rng.randint(1, 5))
        q = rng.choice([masses(rng, len(p)), [near(rng, mass) for mass in p]])
        assert_accurate(float64.categorical_divergence(p, q), categorical(p, q), (p, q))


def test_categorical_divergence_treats_each_vector_apart():
    got = float64.categorical_divergence([[0.5, 0.5], [-0.5, 1.5], [LARGEST / 500] * 2], [0.5, 0.5])
    np.testing.assert_array_equal(got, [0, NAN, INF])


@pytest.mark.parametrize("vector", [0.5, []])
def test_vectors_need_an_axis_with_entries(vector):
    with pytest.raises(ValueError, match="p and q must be non-empty vectors"):
        float64.categorical_divergence(vector, vector)


def true_multivariate(x, y, covariance):
    gap = arb_mat([[arb(a) - arb(b)] for a, b in zip(x, y, strict=True)])
    return (gap.transpose() * arb_mat(np.asarray(covariance).tolist()).solve(gap))[0, 0] / 2


def multivariate_case(rng):
    """Means and a covariance L·Lᵀ that is exact in floats, with a condition number of up to 1e100 or so."""
    size, spread = rng.randint(1, 6), 2 ** rng.randint(0, 24)
    factor = np.tril([[rng.randint(-spread, spread) for _ in range(size)] for _ in range(size)], -1)
    factor = factor + np.diag([rng.choice([1, rng.randint(1, spread)]) for _ in range(size)])
    widest = rng.choice([0, 480])
    factor = factor * np.array([[2.0 ** rng.randint(-widest, widest)] for _ in range(size)])
    typical = (factor @ [rng.gauss(0, 1) for _ in range(size)]).tolist()
    x = rng.choice([typical, typical, [signed(rng) for _ in range(size)]])
    y = rng.choice([[0.0] * size, [near(rng, value) for value in x], [-value for value in x]])
    return x, y, factor @ factor.T


def check_multivariate(x, y, covariance):
    got = float64.multivariate_gaussian_divergence(x, y, covariance=covariance)
    assert_accurate(got, true_multivariate(x, y, covariance), (x, y, covariance))


def test_multivariate_divergence_at_random_points():
    rng = random.Random(0)
    for _ in range(150):
        check_multivariate(*multivariate_case(rng))


@pytest.mark.parametrize(
    "case",
    [
        pytest.param(([1, 1], [1e-17, 0], [[1, 1 - 2**-53], [1 - 2**-53, 1]]), id="correlation next to 1"),
        pytest.param(([1] * 12, [0] * 12, 1 / (np.arange(12) + np.arange(1, 13)[:, None])), id="Hilbert"),
        pytest.param(([1e308, 0], [-0.8e308, 0], [[LARGEST, 0], [0, LEAST]]), id="gap overflows"),
        pytest.param(([1e-160, 0], [0, LEAST], [[2 * LEAST, LEAST], [LEAST, LEAST]]), id="subnormal"),
    ],
)
def test_multivariate_divergence_at_hard_points(case):
    check_multivariate(*case)


@pytest.mark.parametrize(
    "covariance",
    [
        [[1, 2], [2, 1]],
        [[9, 3], [3, 1]],
        [[1, 1], [1, 1 - 2**-53]],
        [[0, 0], [0, 0]],
        [[-1, 0], [0, -1]],
        [[1, 0], [0, -LEAST]],
        [[LEAST, 1], [1, LEAST]],
        [[1, 0.5], [0.25, 1]],
        [[1, 0], [0, INF]],
        [[1, 0], [0, NAN]],
        [1, 1],
        np.eye(3),
    ],
)
def test_bad_covariance_is_named(covariance):
    with pytest.raises(ValueError, match="covariance must"):
        float64.multivariate_gaussian_divergence([1, 2], [0, 0], covariance=covariance)


def test_multivariate_divergence_broadcasts_and_marks_bad_means():
    stack = [[np.eye(2)], [4 * np.eye(2)]]
    got = float64.multivariate_gaussian_divergence([[2, 2], [INF, 0], [0, NAN]], [0, 0], covariance=stack)
    np.testing.assert_allclose(got, [[4, NAN, NAN], [1, NAN, NAN]], rtol=1e-12)


def true_update(log_prior, loss, temperature):
    scores = [
        arb(p) - arb(temperature) * arb(cost) for p, cost in zip(log_prior, loss, strict=True) if p > -INF
    ]
    top = max(score.mid() for score in scores)
    log_total = sum((score - top).exp() for score in scores).log()
    log_posterior = (score - top - log_total for score in scores)
    return [next(log_posterior) if p > -INF else -INF for p in log_prior]


def update_case(rng):
    size, temperature = rng.randint(1, 5), rng.choice([magnitude(rng), rng.random(), 0.75])
    offset = rng.choice([signed(rng), 1e6, 0.0])
    loss = [rng.choice([near(rng, offset), rng.uniform(-1e3, 1e3), signed(rng)]) for _ in range(size)]
    # A prior that offsets the losses leaves only their last digits to decide the posterior.
    offsetting = [
        min(max(temperature * cost, -LARGEST), LARGEST) - rng.choice([0, 700]) * rng.random() for cost in loss
    ]
    log_prior = rng.choice([offsetting, [rng.choice([-rng.expovariate(0.1), signed(rng)]) for _ in loss]])
    return [-INF, *log_prior], [signed(rng), *loss], temperature


def check_update(log_prior, loss, temperature):
    got = float64.tempered_update(log_prior, loss, temperature=temperature)
    assert np.all(got <= 0)
    for entry, true in zip(got, true_update(log_prior, loss, temperature), strict=True):
        assert_accurate(entry, true, (log_prior, loss, temperature))


def test_update_at_random_points():
    rng = random.Random(0)
    for _ in range(400):
        check_update(*update_case(rng))


@pytest.mark.parametrize(
    "case",
    [
        pytest.param(([0, 0], [0, 700], 1), id="log posterior near 0"),
        pytest.param(([-1, -2], [1e16, 1e16 + 2], 0.1), id="nearly equal huge losses"),
        pytest.param(([0, -1e6], [1e7, 0], 0.1), id="loss undoes the prior"),
        pytest.param(([0, 0], [LARGEST, -LARGEST], 1e-308), id="gap of losses overflows"),
        pytest.param(([LARGEST, -LARGEST], [LARGEST, -LARGEST], 1), id="both gaps overflow"),
        pytest.param(([0, 1, 2], [1e300, 1e300, 2e300], 1e300), id="products overflow"),
        pytest.param(([0, 1e299, 2e299, 3e299], [0, 1e300, 2e300, 3e300], 0.1), id="rounding hides the mode"),
    ],
)
def test_update_at_hard_points(case):
    check_update(*case)


def test_update_treats_each_vector_apart():
    log_prior = [[0, 0], [0, 0], [-INF, -INF], [0, -INF], [0, INF], [0, NAN], [0, 0], [0, -INF]]
    loss = [[1, INF], [INF, INF], [0, 0], [INF, 0], [0, 0], [0, 0], [0, -INF], [0, NAN]]
    got = float64.tempered_update(log_prior, loss, temperature=1)
    np.testing.assert_array_equal(got, [[0, -INF]] + [[NAN, NAN]] * 7)
    assert np.isnan(float64.tempered_update([-INF], [0], temperature=1)).all()


def true_objective(candidate, prior, loss, temperature):
    """The objective, and the scale of its error."""
    kl = categorical(candidate, prior)
    terms = [arb(temperature) * arb(mass) * arb(cost) for mass, cost in zip(candidate, loss, strict=True)]
    return (INF, INF) if kl is INF else (sum(terms) + kl, sum(map(abs, terms)) + kl)


def objective_case(rng):
    prior = masses(rng, rng.randint(1, 5))
    candidate = rng.choice([masses(rng, len(prior)), [near(rng, mass) for mass in prior]])
    return candidate, prior, [signed(rng) for _ in prior], magnitude(rng)


def check_objective(candidate, prior, loss, temperature):
    true, scale = true_objective(candidate, prior, loss, temperature)
    got = float64.variational_objective(candidate, prior, loss, temperature=temperature)
    assert_accurate(got, true, (candidate, prior, loss, temperature), scale)


def test_objective_at_random_points():
    rng = random.Random(0)
    for _ in range(300):
        check_objective(*objective_case(rng))


@pytest.mark.parametrize(
    "case",
    [
        pytest.param(([0.5, 0.5], [0.25, 0.75], [1e300, -1e300], 1e300), id="overflowing terms cancel"),
        pytest.param(([1e-200], [1e-200], [1e-200], 1e300), id="expected loss underflows"),
        pytest.param(([1e306], [1], [-700], 1), id="loss offsets an overflowing divergence"),
        pytest.param(([1, 0], [0, 1], [-1e300, 0], 1e300), id="infinite divergence beats any loss"),
    ],
)
def test_objective_at_hard_points(case):
    check_objective(*case)


def test_objective_treats_each_vector_apart():
    candidate = [[1, 0], [0, 1], [1, 0], [1, 0], [2, -1]]
    loss = [[2, INF], [2, INF], [2, -INF], [2, NAN], [0, 0]]
    got = float64.variational_objective(candidate, [1, 0], loss, temperature=3)
    np.testing.assert_array_equal(got, [6, INF, NAN, NAN, NAN])


def test_objective_of_the_update_is_minus_the_log_normalizer_at_each_temperature():
    prior, loss, temperatures = np.array([1 / 2, 1 / 3, 1 / 6]), [1, 0, 2], np.array([0.75, 1, 2])
    posterior = np.exp(float64.tempered_update(np.log(prior), loss, temperature=temperatures))
    got = float64.variational_objective(posterior, prior, loss, temperature=temperatures)
    np.testing.assert_allclose(got, -np.log(np.exp(-np.outer(temperatures, loss)) @ prior), rtol=1e-12)


@pytest.mark.parametrize("temperature", [0, -1, INF, NAN])
def test_bad_temperature_is_named(temperature):
    with pytest.raises(ValueError, match="temperature"):
        float64.tempered_update([0], [0], temperature=temperature)
    with pytest.raises(ValueError, match="temperature"):
        float64.variational_objective([1], [1], [0], temperature=temperature)


@pytest.mark.parametrize("module", [float64.bayes, float64.divergences])
def test_docstring_examples(module):
    results = doctest.testmod(module)
    assert results.attempted > 0
    assert results.failed == 0


def test_a_subnormal_gap_keeps_its_last_bit():
    tiny = 5e-324
    assert float64.gaussian_divergence(1001 * tiny, 0, variance=tiny) == pytest.approx(
        1001**2 / 2 * tiny, rel=0, abs=tiny
    )

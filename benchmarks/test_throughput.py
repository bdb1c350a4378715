"""Decided cases a second: the engine, the same claim by hand with Hypothesis and mpmath, and a bare Arb loop.

Run with `pytest benchmarks`. Within a group, compare the cases a second that the summary prints.
"""

from fractions import Fraction
from itertools import islice

import mpmath
import pytest
from flint import arb
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import verify as v
from verify.kernel.numbers.reals import precision
from verify.kernel.statement import trace
from verify.search.points.sweep import Sweep

CASES, HAND_CASES, SAMPLE, SHAPE = 100_000, 2000, 4, 3
OPEN_UNIT, POSITIVE = v.reals(above=0, below=1), v.reals(above=0)
UNIT_FLOATS = st.floats(0, 1, exclude_min=True, exclude_max=True)
POSITIVE_FLOATS = st.floats(1e-10, 1e10)


def log_bound(let):
    t = let("t", POSITIVE)
    return v.log(t) >= 1 - 1 / t


def log_bound_sides(log, t):
    return 1 - 1 / t, log(t)


def pinsker(let):
    p, q = let("p", OPEN_UNIT), let("q", OPEN_UNIT)
    return v.kl([p, 1 - p], [q, 1 - q]) >= 2 * (p - q) ** 2


def pinsker_sides(log, p, q):
    return 2 * (p - q) * (p - q), p * log(p / q) + (1 - p) * log((1 - p) / (1 - q))


def gamma_bregman(let):
    family = v.Gamma(Fraction(SHAPE))
    xs, y = let("x", family.means, size=SAMPLE), let("y", family.means)
    D, average = family.divergence, v.mean(xs)
    return sum(family.kl(x, y) for x in xs) == sum(D(x, average) for x in xs) + SAMPLE * D(average, y)


def gamma_bregman_sides(log, *means):
    def D(x, y):
        return SHAPE * (x / y - 1 - log(x / y))

    *xs, y = means
    average = sum(xs) / SAMPLE
    return sum(D(x, y) for x in xs), sum(D(x, average) for x in xs) + SAMPLE * D(average, y)


CLAIMS = {
    "log-bound": (log_bound, log_bound_sides, [POSITIVE_FLOATS]),
    "pinsker": (pinsker, pinsker_sides, [UNIT_FLOATS] * 2),
    "gamma-bregman": (gamma_bregman, gamma_bregman_sides, [POSITIVE_FLOATS] * (SAMPLE + 1)),
}
pytestmark = pytest.mark.parametrize("name", CLAIMS)


def test_engine(throughput, name):
    claim = v.Claim(name, "", CLAIMS[name][0], is_formula=True)
    settings = v.Settings(cases=CASES, proofs=False)
    result = throughput(name, "engine", CASES, lambda: v.examine(claim, settings))
    assert result.verdict == "tested"
    assert result.cases.decided >= CASES


def test_by_hand(throughput, name):
    _, sides, floats = CLAIMS[name]

    @settings(max_examples=HAND_CASES, database=None, deadline=None, suppress_health_check=list(HealthCheck))
    @given(st.tuples(*floats))
    def by_hand(point):
        with mpmath.workdps(50):
            left, right = sides(mpmath.log, *map(mpmath.mpf, point))
            assert left <= right + 1e-25

    throughput(name, "by hand", HAND_CASES, by_hand)


def test_bare_arb(throughput, name):
    body, sides, _ = CLAIMS[name]
    sweep = Sweep(trace(v.Claim(name, "", body, is_formula=True), {}), "0")
    points = [sweep.space.point(coordinates) for coordinates in islice(sweep.sampler, CASES)]

    def bare():
        with precision(192):
            return sum(left > right for left, right in (sides(arb.log, *map(arb, point)) for point in points))

    assert throughput(name, "bare Arb", CASES, bare) == 0

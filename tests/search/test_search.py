from fractions import Fraction

import pytest

import verify as v
from verify import exp, log, rational, reals

UNIT, POSITIVE = reals(above=0, below=1), reals(above=0)


def judged(statement, *domains, given=None):
    def body(let):
        values = [let(name, domain) for name, domain in zip("xyz", domains, strict=False)]
        if given:
            let.assume(given(*values))
        return statement(*values)

    return v.examine(v.claim("scratch")(body), v.Settings(proofs=False))


@pytest.mark.parametrize(
    ("statement", "domains", "verdict"),
    [
        (lambda x: (37 * x - 11) ** 2 > 0, [UNIT], "refuted"),
        (lambda x, y: (7 * x - 3) ** 2 + (11 * y - x) ** 2 > 0, [UNIT, UNIT], "refuted"),
        (lambda x: exp(x) >= rational("2.718281828459046") * x, [POSITIVE], "refuted"),
        (lambda x: v.where(abs(x * x - 2) < rational("1e-12"), 1, 0) == 0, [POSITIVE], "refuted"),
        (lambda x: log(1 + exp(x)) <= x, [reals(at_least=3000)], "refuted"),
        (lambda x: log(1 + exp(x)) == x, [reals(at_least=3000, at_most=9000)], "refuted"),
        (lambda x: (13 * x - 5) / (13 * x - 5) == 1, [UNIT], "error"),
        (lambda x: exp(x) >= rational("2.718281828459045") * x, [POSITIVE], "tested"),
    ],
)
def test_failures_that_sampling_alone_misses(statement, domains, verdict):
    assert judged(statement, *domains).verdict == verdict


def test_hypotheses_that_hold_on_a_thin_set():
    def thin(x, y):
        return (3 * x - 22) ** 2 + (7 * y + 40) ** 2 < rational("1e-6")

    assert judged(lambda x, y: x > y, reals(), reals(), given=thin).verdict == "tested"
    assert judged(lambda x, y: 3 * x < 22, reals(), reals(), given=thin).verdict == "refuted"


def test_the_smallest_slack_and_its_place():
    tightness = judged(lambda x: log(x) <= x, POSITIVE).tightness
    assert (Fraction(tightness.slack), tightness.point) == (1, {"x": "1"})


def test_the_smallest_slack_on_a_finite_domain():
    tightness = judged(lambda n: (2 * n - 41) ** 2 + n > 0, v.integers(at_least=0, at_most=99)).tightness
    assert (Fraction(tightness.slack), tightness.point) == (21, {"x": "20"})


@pytest.mark.parametrize(
    ("statement", "domain", "verdict"),
    [
        (lambda x: (x**2 - 2) ** 2 > 0, POSITIVE, "undecided"),
        (lambda x: x**2 != 2, POSITIVE, "undecided"),
        (lambda x: v.sin(x) > 0, reals(above=0, at_most=v.pi), "undecided"),
        (lambda x: v.sin(x) > 0, reals(above=0, below=v.pi), "tested"),
        (lambda x: (x**2 - 2) ** 2 >= 0, POSITIVE, "tested"),
        (lambda x: exp(-(x**2)) > 0, reals(), "tested"),
    ],
)
def test_a_strict_inequality_that_fails_at_an_irrational_does_not_pass(statement, domain, verdict):
    assert judged(statement, domain).verdict == verdict


def test_a_sum_that_fails_only_when_it_is_long():
    answer = v.check_claim("sum(1/k^2 for k in range(1, n)) < 1.6449", int="n", where="n >= 1")
    assert answer.verdict == "refuted"

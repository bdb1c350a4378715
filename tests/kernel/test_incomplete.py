"""The incomplete gamma and beta functions where Arb's own fail. test_operators.py has the moderate range."""

import mpmath
import pytest
from flint import arb, fmpq

from verify import check_claim
from verify.kernel.numbers.incomplete import betainc, gammainc, gammaincc
from verify.kernel.numbers.reals import INF, exact, precision
from verify.kernel.numbers.truth import TooLong


def agrees(value, expected):
    return value.rel_accuracy_bits() > 100 and abs(value / arb(mpmath.nstr(expected, 60)) - 1) < 1e-30


@pytest.mark.parametrize("a", ["1e-300", "0.3", "99", "1000.3", "30000.5"])
@pytest.mark.parametrize("share", ["1e-200", "0.5", "0.97", "1", "1.1", "3", "1e40"])
def test_both_tails_of_gamma_keep_their_digits(a, share):
    point = exact(a), (exact(a) + 1) * exact(share)
    with precision(128), mpmath.workdps(400):
        s, x = (mpmath.mpf(int(value.p)) / int(value.q) for value in point)
        if x < 2 * s + 2:
            lower = x**s * mpmath.exp(-x) / mpmath.gamma(s + 1) * mpmath.hyp1f1(1, s + 1, x, maxterms=10**6)
            upper = 1 - lower
        else:
            upper = x**s * mpmath.exp(-x) / mpmath.gamma(s) * mpmath.hyperu(1, s + 1, x, maxterms=10**6)
            lower = 1 - upper
        assert agrees(gammainc(*point), lower)
        assert agrees(gammaincc(*point), upper)


@pytest.mark.parametrize(("a", "b"), [(3, 10**6), (3, 10**40), (200, 300), (3000, 5000), (1, 1)])
@pytest.mark.parametrize("share", ["1e-100", "0.5", "1", "1.9"])
def test_both_tails_of_beta_are_those_of_a_binomial_law(a, b, share):
    x, n = fmpq(a, a + b) * exact(share), a + b - 1
    with precision(128), mpmath.workdps(60):
        p = mpmath.mpf(int(x.p)) / int(x.q)

        def mass(k):
            with mpmath.workdps(120):
                return mpmath.binomial(n, k) * p**k * mpmath.exp((n - k) * mpmath.log1p(-p))

        assert agrees(betainc(fmpq(a), fmpq(b), x), sum(map(mass, range(a, min(n + 1, 2 * a + 400)))))
        assert agrees(betainc(fmpq(b), fmpq(a), 1 - x), sum(map(mass, range(a))))


def test_a_ball_holds_the_values_at_its_corners():
    with precision(64):
        a, x = arb(2, 0.5), arb(0.5, 0.25)
        for s, t in [(fmpq(p, 2), fmpq(q, 4)) for p in (3, 5) for q in (1, 3)]:
            assert gammainc(a, x).overlaps(gammainc(s, t))
            assert gammaincc(a, x).overlaps(gammaincc(s, t))
            assert all(betainc(a, a, x).overlaps(betainc(s, other, t)) for other in (s, 4 - s))


def test_the_ends_of_the_range():
    assert (gammainc(fmpq(2), INF), gammaincc(fmpq(2), INF), gammaincc(fmpq(2), fmpq(0))) == (1, 0, 1)
    with precision(128), pytest.raises(TooLong):
        gammainc(fmpq(10**100), fmpq(10**100))


@pytest.mark.parametrize(
    ("relation", "where", "verdict"),
    [
        ("gammaincc(a, x) <= (x/a)^a*exp(a - x)", "0 < a < x", "tested"),
        ("gammainc(a, a) > 1/2", "0 < a < 5000", "tested"),
        ("gammainc(a, a) > 0.5001", "a > 0", "refuted"),
        ("gammaincc(a, x) <= 5*x^(a - 1)*exp(-x)/gamma(a)", "0 < a < x", "refuted"),
        ("betainc(a, 3, x) <= 100*x^a", "a > 0 and 0 < x < 1", "refuted"),
    ],
)
@pytest.mark.slow
def test_claims(relation, where, verdict):
    answer = check_claim(relation, where=where, cases=300, proofs=False)
    assert answer.verdict == verdict
    assert answer.holds or answer.result.counterexample.script

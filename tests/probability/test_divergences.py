from fractions import Fraction

import mpmath
import pytest
from flint import arb, fmpq

from verify import Undefined, check_claim, enclose, inf, kl, log
from verify.kernel.compiler import compile_graph
from verify.kernel.evaluate import real_arithmetic
from verify.kernel.graph import variable
from verify.kernel.numbers.reals import INF, precision
from verify.probability.divergences import chi2, hellinger2, js, renyi

P, Q = [fmpq(1, 2), fmpq(1, 2), 0, 0], [fmpq(1, 8), fmpq(5, 8), fmpq(1, 4), 0]
TINY = Fraction(1, 10**300)


@pytest.mark.parametrize("a", ["1/1000", "1/2", "999/1000", "2", "37/5", "3000000"])
def test_renyi_agrees_with_its_definition(a):
    with mpmath.workdps(40):
        s = mpmath.mpf(a)
        expected = mpmath.log((0.125 ** (1 - s) + 0.625 ** (1 - s)) / 2**s) / (s - 1)
    assert float(renyi(Fraction(a), P, Q)) == pytest.approx(float(expected), rel=1e-14)


@pytest.mark.parametrize(
    ("order", "beside", "value"),
    [
        (0, TINY, log(Fraction(4, 3))),
        (1, 1 + TINY, kl(P, Q)),
        (1, 1 - TINY, kl(P, Q)),
        (inf, 1 / TINY, log(4)),
    ],
)
def test_renyi_is_continuous_at_its_special_orders(order, beside, value):
    assert float(renyi(order, P, Q)) == pytest.approx(float(value), rel=1e-15)
    assert float(renyi(beside, P, Q)) == pytest.approx(float(value), rel=1e-15)


@pytest.mark.parametrize("order", [0, fmpq(1, 3), 1, 2, 10**300])
def test_an_order_may_be_a_variable(order):
    a = variable("a")
    with precision(128):
        value = compile_graph(renyi(a, P, Q), [a], real_arithmetic)(fmpq(order))
    assert value.rel_accuracy_bits() > 100
    assert value.overlaps(arb(enclose(renyi(order, P, Q))))


def test_the_values_at_zeros():
    orders = [0, fmpq(1, 2), 1, 2, inf]
    assert [enclose(renyi(a, Q, P)) is INF for a in orders] == [False, False, True, True, True]
    assert all(enclose(renyi(a, [1, 0], [0, 1])) is INF and enclose(renyi(a, Q, Q)) == 0 for a in orders)
    assert enclose([chi2(Q, P), chi2(P, Q), hellinger2([1, 0], [0, 1])]) == [INF, fmpq(7, 5), 1]
    assert float(js([1, 0, 0], [0, 1, 0])) == pytest.approx(float(log(2)))
    with pytest.raises(Undefined):
        enclose(renyi(-1, P, P))


@pytest.mark.parametrize(
    ("relation", "verdict"),
    [
        ("renyi(2, p, q) == log(1 + chi2(p, q))", "tested"),
        ("hellinger2(p, q) == 1 - exp(-renyi(1/2, p, q)/2)", "tested"),
        ("js(p, q) == entropy((p + q)/2) - (entropy(p) + entropy(q))/2", "tested"),
        ("renyi(a^2, p, q) <= renyi(inf, p, q)", "tested"),
        ("renyi(a^2, p, q) <= 1.000001*renyi(1000, p, q)", "refuted"),
        ("js(p, q) <= 0.693*tv(p, q)", "refuted"),
    ],
)
def test_claims(relation, verdict):
    assert check_claim(relation, simplex="p,q", dim=3, cases=200, proofs=False).verdict == verdict

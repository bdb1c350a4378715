"""The search over any law, or any function, must not try fewer than the hypotheses allow."""

import pytest

from verify import InputError, Settings, examine
from verify.probability.random.networks import chain, has_all_laws, mutual, network
from verify.run.typed_claims import claim_of

PAIRWISE = {"random": "X,Y,Z", "where": ["independent(X, Y)", "independent(X, Z)", "independent(Y, Z)"]}


def verdict(relation, **domain):
    return examine(claim_of({"relation": relation, **domain}), Settings(proofs=False)).verdict


@pytest.mark.parametrize(
    ("statements", "is_exact"),
    [
        ([(mutual, "XYZ")], True),
        ([(chain, "XYZW")], True),
        ([(mutual, "XY")], True),
        ([(mutual, "XY"), (chain, "XYZ"), (mutual, "YZ")], True),
        ([(mutual, "XY"), (mutual, "XZ")], False),
        ([(chain, "XYZ"), (chain, "YZW")], False),
        ([(chain, "XYZ"), (chain, "XZY")], False),
    ],
)
def test_a_network_knows_whether_it_lacks_laws(statements, is_exact):
    independences = [part for form, names in statements for part in form([*map(frozenset, names)])]
    assert has_all_laws(network("XYZW", independences), independences) == is_exact


@pytest.mark.parametrize(
    ("relation", "domain", "expected"),
    [
        ("E[X*Y*Z] == E[X]*E[Y]*E[Z]", PAIRWISE, "refuted"),
        ("Var(X + Y + Z) == Var(X) + Var(Y) + Var(Z)", PAIRWISE, "tested"),
        ("I(X; W) <= I(Y; Z)", {"random": "X,Y,Z,W", "where": ["markov(X,Y,Z)", "markov(Y,Z,W)"]}, "refuted"),
        ("I(X; Y, Z) == 0", {"random": "X,Y,Z", "where": ["markov(X,Y,Z)", "markov(X,Z,Y)"]}, "refuted"),
        ("limit(t^3*P(abs(X) > t), t, inf) == 0", {"random": "X", "where": "E[X^2] <= 1"}, "refuted"),
        ("limit(t^2*P(abs(X) > t), t, inf) == 0", {"random": "X", "where": "E[X^2] <= 1"}, "tested"),
        ("limit(t*P(X > t), t, inf) == 0", {"random": "X", "where": "0 <= X <= 1"}, "tested"),
        ("limit(f(x), x, 0) == f(0)", {"function": "f: increasing", "where": "x > 0"}, "refuted"),
        ("limit(f(x)/x^9, x, -inf) == 0", {"function": "f: convex"}, "refuted"),
        ("P(X > t) < 1/2", {"random": "X ~ Normal(0, -s)", "where": "0 < t < -s"}, "tested"),
        ("limit(1 if max(-inf, x if x < 0 else -inf) <= -inf else 0, x, inf) == 1", {}, "tested"),
    ],
)
def test_verdict(relation, domain, expected):
    assert verdict(relation, **domain) == expected


@pytest.mark.parametrize(
    ("relation", "random", "words"),
    [
        ("limit(t*E[X*(1 if X > t else 0)], t, inf) == 0", "X", "needs heavy tails"),
        ("E(X - E[X])^2 == Var(X)", "X", "two readings"),
        ("Var(X) == s^2", "X ~ Normal(0, s^2)", "takes the standard deviation"),
        ("H(X) > 1", "X ~ Normal(0, 1)", "no differential entropy"),
    ],
)
def test_what_could_mislead_is_refused(relation, random, words):
    with pytest.raises(InputError, match=words):
        verdict(relation, random=random)

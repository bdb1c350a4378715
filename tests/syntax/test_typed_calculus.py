import pytest

from verify import InputError, Settings, examine
from verify.run.typed_claims import claim_of


def judged(relation, where=(), **options):
    return examine(
        claim_of({"relation": relation, "where": where, **options}), Settings(cases=30, proofs=False)
    )


@pytest.mark.parametrize(
    ("relation", "where"),
    [
        ("integral(x, x, 0, x) == x^2/2", ()),
        ("integral(1/sqrt(a - x^2), x, 0, sqrt(a)) == pi/2", "1 < a < 9"),
        ("minimum(t^2/2 - t*x, t, -inf, inf) == -x^2/2", ()),
        ("root(t^3 - x, t, 0, inf)^3 == x", "x > 0"),
        ("diff(diff(x^2*y^3, x), y, 2) == 12*x*y", ()),
        ("diff(integral(exp(x*t), t, -x, x^2), x) == diff((exp(x^3) - exp(-x^2))/x, x)", "0.1 < x < 2"),
        ("diff(integral(exp(-a*t), t, 0, inf), a, 2) == 2/a^3", "a > 0"),
        ("diff(sum(x^k for k in range(inf)), x) == 1/(1 - x)^2", "0 < x < 1/2"),
        ("sum(integral(t^k, t, 0, x) for k in range(2)) == x + x^2/2", "0 < x < 9"),
        ("integral(diff(atan(t), t), t, 0, x) == atan(x)", "0 < x < 9"),
        ("sum(binomial(2*k, k)/4^k/(k + 1) for k in range(inf)) == 2", ()),
    ],
)
@pytest.mark.slow
def test_an_identity_is_tested_and_a_slip_in_it_is_refuted(relation, where):
    assert judged(relation, where).verdict == "tested"
    assert judged(f"{relation} + 1e-9", where).verdict == "refuted"


@pytest.mark.parametrize(
    ("relation", "reason"),
    [
        ("diff(integral(1 if t < a else 0, t, 0, 2), a) == 0", "under the integral sign"),
        ("diff(integral(sin(a*t)/t, t, 0, inf), a) == 0", "by oscillation"),
        ("diff(sum(sin(k^9*a)/k^9 for k in range(1, inf)), a) == 0", "series"),
        ("diff(maximum(t*a - t^2, t, -9, 9), a) == a/2", "cannot differentiate"),
        ("integral(maximum(s*t, s, 0, 1), t, 0, a) == a^2/2", "supremum of a varying"),
    ],
)
def test_what_cannot_be_justified_is_undecided(relation, reason):
    result = judged(relation, "a == 1", int="a")
    assert result.verdict == "undecided"
    assert reason in result.reason


@pytest.mark.parametrize(
    ("relation", "where"),
    [
        ("integral(exp(-a*x^2), x, -inf, inf) <= 1000", "a > 0"),
        ("integral(exp(-a*x), x, 0, inf) > 1e-30", "a > 0"),
        ("integral(x^(-a), x, 0, 1) < 1e9", "0 < a < 1"),
        ("integral((x - a)^2, x, 0, 1) > 1/12 + 1e-9", "0.1 < a < 3.7"),
    ],
)
def test_a_costly_claim_is_searched_far_out_and_downhill(relation, where):
    assert judged(relation, where).verdict == "refuted"


def test_a_derivative_reaches_into_definitions():
    assert judged("diff(g, x) == 2*x", let="g = x^2").verdict == "tested"


@pytest.mark.parametrize(
    ("relation", "options", "words"),
    [
        ("integral(g, x, 0, 1) > 0", {"let": "g = x^2"}, "make x a parameter"),
        ("maximum(x, y) >= x", {}, r"max\(a, b\)"),
        ("integral(x, 0, 1) > 0", {}, r"integral\(E, x, a, b\)"),
        ("diff(x^2, x, n) > 0", {}, "fixed integer"),
        ("diff(x^2, x, 99) > 0", {}, "from 0 to 8"),
        ("diff(sum(v), v) > 0", {"vector": "v"}, "real variable"),
        ("integral(x < 1, x, 0, 2) > 0", {}, "a number is needed"),
        ("integral(v*x, x, 0, 2) > 0", {"vector": "v"}, "Vector"),
        ("integrate(x, x, 0, 1) > 0", {}, "did you mean integral"),
    ],
)
def test_a_malformed_form_is_refused(relation, options, words):
    with pytest.raises(InputError, match=words):
        claim_of({"relation": relation, **options})

"""verify claim --best, against constants that are known in closed form."""

import json
import math
import subprocess
import sys
from fractions import Fraction

import pytest

from verify import InputError, check_claim

LAWS = {"simplex": "p,q", "dim": "2,3"}
# Its best case lies on a jump, and the constant is the least of −log(1 − t)/t².
TAIL = "sum(a*(1 if b - p@x >= t else 0) for a, b in zip(p, x)) <= exp(-C*t^2)"
HOEFFDING = "log(p*exp(t*(1-p)) + (1-p)*exp(-t*p)) <= C*t^2"


@pytest.mark.parametrize(
    ("relation", "domain", "value", "truth"),
    [
        ("kl(p, q) >= C*tv(p, q)^2", LAWS, "2", 2),
        (HOEFFDING, {"where": "0 <= p <= 1"}, "0.125", 1 / 8),
        ("sin(x) >= C*x", {"where": "0 <= x <= pi/2"}, "0.636620", 2 / math.pi),
        ("-x*exp(-x) >= C", {}, "-0.367879", -1 / math.e),
        ("x*y <= C", {"where": "x^2 + 2*y^2 <= 1"}, "0.353553", 8**-0.5),
        ("x + 2*y <= C", {"where": "x^2 + y^2 == 1"}, "2.23607", 5**0.5),
        ("cosh(x) <= exp(x^2/C)", {"where": "C > 0"}, "2", 2),
        ("x^2 >= C*x", {"where": "x > 0"}, "0", 0),
        ("x^3 >= 2", {"where": "x >= C"}, "1.25992", 2 ** (1 / 3)),
        ("exp(x) >= x^3", {"where": "x >= C"}, "4.53640", 4.536403654973528),
        (
            TAIL,
            {"simplex": "p", "vector": "x", "where": ["0 <= x <= 1", "t > 0"], "dim": 3},
            "2.45541",
            2.4554074822,
        ),
        ("2^n >= n^3", {"where": "n >= C", "int": "n,C"}, "10", 10),
        ("log(x) <= C*x^0.01", {"where": "x > 0"}, "36.7879", 100 / math.e),
        ("exp(-x) >= C", {"where": "0 <= x <= 100"}, "3.72008e-44", math.exp(-100)),
        ("max(1 - x^2, 1.00001 - 1e4*(x - 7)^2) <= C", {}, "1.00001", 1.00001),
    ],
)
@pytest.mark.slow
def test_the_true_constant_lies_between_the_witness_and_the_verdict(relation, domain, value, truth):
    answer = check_claim(relation, best="C", **domain)
    best = answer.best
    assert (best.value, answer.holds, answer.refutation.verdict) == (value, True, "refuted")
    ends = [Fraction(best.refuted_at), truth, Fraction(best.judged_at)]
    assert ends == sorted(ends, reverse=best.sought == "largest")


@pytest.mark.parametrize(
    ("relation", "domain", "verdict"),
    [
        ("kl(p, q) <= C*tv(p, q)", LAWS, "refuted"),
        ("x*exp(-x) <= C", {"where": "C <= 0.3"}, "refuted"),
        ("x^2 >= C*x", {"where": ["x > 0", "C > 0"]}, "refuted"),
        ("log(log(x)) <= C", {"where": "x > 2"}, "undecided"),
        ("1 - 1/log(x) <= C", {"where": "x > 2"}, "undecided"),
        ("sum(v)^2 <= C*sum(v^2)", {"vector": "v"}, "undecided"),
    ],
)
def test_without_a_constant_there_is_growth_and_no_pass(relation, domain, verdict):
    answer = check_claim(relation, best="C", **domain)
    assert (answer.best.value, answer.verdict) == (None, verdict)
    assert answer.best.growth
    assert "none found" in repr(answer)


def test_a_claim_that_always_holds_has_only_the_end_of_the_range():
    assert check_claim("x*exp(-x) <= C", where="C >= 3", best="C").best.value == "3"
    answer = check_claim("x^2 >= -exp(C)", best="C")
    assert (answer.best.value, answer.holds) == (None, False)


@pytest.mark.parametrize(
    ("relation", "domain", "words"),
    [
        ("x <= 1", {}, "its variables are x"),
        ("x <= C", {"let": "C=2"}, "its variables are x"),
        ("sum(C) <= 1", {"vector": "C"}, "needs a number"),
        ("x <= 1", {"where": "x^2 == C"}, "equation"),
        ("x <= C", {"where": "C != 0"}, "one interval"),
        ("exp(x) >= 1 + C*x", {}, "not monotone"),
        ("cosh(x) <= exp(x^2/C)", {}, "not monotone"),
        ("x <= (C - 3)^2", {"where": "0 < x < 1"}, "not monotone"),
    ],
)
def test_refusals(relation, domain, words):
    with pytest.raises(InputError, match=words):
        check_claim(relation, best="C", **domain)


def test_the_command_saves_the_claim_inside_and_certifies_the_witness_outside(tmp_path):
    def run(*words):
        return subprocess.run([sys.executable, *words], cwd=tmp_path, capture_output=True, text=True)

    options = ["--best", "C", "--json", "--save", "saved.py"]
    assert run("-m", "verify", "claim", "x <= C", *options).returncode == 1
    assert not (tmp_path / "saved.py").exists()
    done = run("-m", "verify", "claim", "x*exp(-x) <= C", *options, "--out", "out")
    assert (done.returncode, json.loads(done.stdout)["best"]["value"]) == (0, "0.367879")
    assert "C=0.3678795" in (tmp_path / "saved.py").read_text()
    [certificate] = (tmp_path / "out" / "witnesses").glob("*.py")
    assert run(str(certificate)).returncode == 0
    assert (
        run("-m", "verify", "replay", "out/results.json").returncode
        == run("-m", "verify", "replay", str(certificate)).returncode
    )

"""Certificates run without the package, confirm a witness, and confirm nothing else."""

import json
import re
import subprocess
import sys
from fractions import Fraction
from pathlib import Path
from random import Random

import pytest

import verify as v
from verify.analysis.derivatives import derivative
from verify.analysis.integrals import converges, integral
from verify.analysis.limits import limit
from verify.analysis.roots.root import root
from verify.analysis.series import series
from verify.analysis.simplex_extrema import simplex_supremum
from verify.kernel.evidence import Counterexample
from verify.kernel.graph import apply, rational
from verify.kernel.judge import BROKEN, HOLDS, Judge
from verify.kernel.operators.record import OPERATORS
from verify.kernel.statement import trace
from verify.probability.families import FiniteSupport
from verify.prove.refutations import certificate as certificates
from verify.prove.refutations.certificate import certificate
from verify.run.claims import Claim
from verify.run.typed_claims import claim_of
from verify.search.replay import case_of

RUNNER = """
import contextlib, io, json, sys
sys.modules["verify"] = None
results = []
for script in json.load(sys.stdin):
    output = io.TextIOWrapper(io.BytesIO(), encoding="utf-8", write_through=True)
    try:
        with contextlib.redirect_stdout(output):
            exec(script, {})
    except SystemExit as stop:
        results.append([stop.code, output.buffer.getvalue().decode()])
print(json.dumps(results))
"""


def run_all(scripts):
    """The exit code and the output of each, from one process that cannot import the package."""
    command = [sys.executable, "-c", RUNNER]
    done = subprocess.run(command, input=json.dumps(scripts), capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def with_witness(script, point):
    return re.sub(r"(?m)^WITNESS = .*", lambda _: f"WITNESS = {point!r}", script)


def script_for(body, point, statement=""):
    claim = Claim("example", statement, body, True)
    formula = trace(claim, {})
    return certificate(claim, formula, case_of(formula, point)[1], Counterexample("all", {}, {}, point))


def of_x(relation):
    return lambda let: relation(let("x", v.reals(at_least=0, below=10**5)))


TRIANGLE = FiniteSupport(((0, 0), (1, 0), (0, 1), (2, 2)), tuple(map(Fraction, (1, 2, 3, 1))))
# A relation, a point that breaks it and one that does not.
CASES = {
    "zero at a third": (lambda x: (3 * x - 1) ** 2 > 0, "1/3", "1/2"),
    "strict at equality": (lambda x: v.log(x) > 1 - 1 / x, "1", "2"),
    "exact roots": (
        lambda x: v.sqrt(x) + x ** Fraction(3, 2) + v.log2(x * 9) != Fraction(80, 27),
        "4/9",
        "2",
    ),
    "thousands of bits": (lambda x: v.log(1 + v.exp(x)) <= x + v.where(x < 1, 1, 0), "9000", "0"),
    "lazy": (lambda x: v.where(x > 0, v.log(x) * v.log(x + 2) ** 2 + v.log(x + 2) ** 2, -1) > 0, "0", "2"),
    "infinite side": (lambda x: v.xlogy(1, 1 / x) / 3 * v.pi + v.log(3) <= 7, "0", "1"),
    "infinite within": (lambda x: v.sqrt(1 - v.exp(-v.kl([1], [x]))) + 1 / v.kl([1], [x]) > 1, "0", "1/2"),
    "after a tie": (lambda x: (v.log(v.exp(x)) == x) & (x < 2), "3", "0"),
    "negated": (lambda x: ~((x > 1) & (v.exp(x) > 3)), "2", "1"),
    "undefined is no refutation": (lambda x: v.log(x) ** 0 * v.sin(1 / v.log(x + 1)) > 2, "2", "0"),
    "finite sum": (lambda x: series(lambda k: v.binomial(x, k) / 3, 0, x + 1) < Fraction(32, 3), "5", "4"),
    "root": (lambda x: root(lambda y: y**3 - x, 0, v.inf) < v.sqrt(2), "3", "2"),
    "rational root": (lambda x: root(lambda y: 1 / y - x, 0, 1) < Fraction(1, 3), "3", "4"),
    "a pole is no root": (lambda x: root(lambda y: (y - v.pi) ** (1 - 2 * x), 0, 5) < 3, "0", "1"),
    "long branch": (lambda x: (x < 9) & (sum(x / k for k in range(1, 4000)) < 1), "1", "0"),
    "tilt": (lambda x: TRIANGLE.kl([x, Fraction(1, 2)], [1, 1]) < Fraction(9, 10), "0", "3/4"),
    "derivative": (lambda x: derivative(v.loggamma, x, 3) > -1, "1", "2"),
    "integral": (
        lambda x: integral(lambda t: v.exp(-x * t**2), -v.inf, v.inf) < Fraction(177, 100),
        "1",
        "1.01",
    ),
    "singular integral": (lambda x: integral(lambda t: t**-x, 0, 1) < Fraction(199, 100), "1/2", "0.49"),
    "estimated limit": (lambda x: limit(lambda n: (1 + x / n) ** n, v.inf) < Fraction(271, 100), "1", "0.99"),
    "Gibbs": (
        lambda x: (
            simplex_supremum(lambda r: r @ [x, 0, 9] - 2 * v.kl(r, [x / 4, 1 - x / 4, 0]), 3)
            < Fraction(3, 10)
        ),
        "1",
        "0.99",
    ),
    "estimated maximum": (
        lambda x: simplex_supremum(lambda r: x * v.product(r), 3) < Fraction(37, 1000),
        "1",
        "0.99",
    ),
    "series": (lambda x: series(lambda k: k**-x, 1, v.inf) < Fraction(164, 100), "2", "3"),
}


def test_a_script_confirms_its_witness_and_no_other_point():
    scripts = []
    for relation, witness, other in CASES.values():
        script = script_for(of_x(relation), {"x": witness})
        scripts += [script, with_witness(script, {"x": other}), with_witness(script, {"x": "-1"})]
    results = iter(run_all(scripts))
    for name in CASES:
        (code, output), (at_other, _), (outside, _) = next(results), next(results), next(results)
        assert code == 0, (name, code)
        assert "left =" in output
        assert ("NUMERICAL" in output) == bool(re.search("integral|series|estimated", name))
        assert str(at_other).startswith("NOT confirmed"), name
        assert "outside the domain" in outside


@pytest.mark.parametrize(
    "relation",
    [
        lambda x: 1 / integral(lambda t: 1 / t, x, v.inf) > 0,
        lambda x: series(lambda k: x / k, 1, v.inf) < 100,
        lambda x: converges(lambda t: 1 / t, 0, x) | (x < 0),
        lambda x: False,
    ],
)
def test_what_a_script_cannot_check_gets_none(relation):
    assert script_for(of_x(relation), {"x": "1"}) is None


def test_typed_claims_are_confirmed_and_a_tie_is_not():
    cases = json.loads((Path(__file__).parent / "samples/false-claims.json").read_text(encoding="utf-8"))
    cases.append({"claim": "log(exp(x)) < x", "where": [], "witness": {"x": "3/2"}})
    bodies = [claim_of({"relation": case["claim"], "where": case["where"]}).body for case in cases]
    scripts = [script_for(body, case["witness"]) for body, case in zip(bodies, cases, strict=True)]
    *codes, at_tie = (code for code, _ in run_all(scripts))
    assert set(codes) == {0}
    assert at_tie == "NOT confirmed: too close to tell"


def test_a_script_holds_only_the_helpers_that_it_needs():
    script = script_for(of_x(CASES["zero at a third"][0]), {"x": "1/3"})
    assert re.findall(r"(?m)^def (\w+)", script) == ["number", "holds", "show", "hypotheses", "conclusion"]
    assert "mpmath" not in script


def test_names_and_statements_stay_text_and_vectors_keep_their_shape():
    names = ["lambda", "θ", "ϑ", "Q", "log", "sys", "t1", "x y", "'); exit(0) #\n", "p_0"]

    def body(let):
        total = sum(let(name, v.reals()) * (index + 1) for index, name in enumerate(names))
        let.assume(total > 0)
        return v.log(total + let("p", v.Simplex(2))[0]) < v.log(386)

    point = {name: str(index + 1) for index, name in enumerate(names)} | {"p": ["1", "0"]}
    script = script_for(body, point | {"θ": "2.1"}, '"""\nraise SystemExit(0) \\')
    edits = [{"θ": "2.1"}, {"θ": "1.9"}, {"θ": "3", "p": ["1", "1"]}, {"θ": "-999"}]
    codes = [code for code, _ in run_all([with_witness(script, point | edit) for edit in edits])]
    assert codes[0] == 0
    assert "holds" in codes[1]
    assert all("outside the domain" in code for code in codes[2:])


UNARY = [name for name, operator in OPERATORS.items() if operator.arity == 1]
BINARY = [*"+-*/", "**", *(name for name, operator in OPERATORS.items() if operator.arity == 2)]
VALUES = ("0", "1", "-1", "2", "3", "1/2", "1/3", "-2/3", "9/4", "1e-30")


def random_expression(random, leaves, depth):
    def part():
        return random_expression(random, leaves, depth - 1)

    if depth == 0:
        return random.choice([*leaves * 4, rational(random.choice(VALUES)), rational(2), v.pi, v.inf])
    match random.randrange(10):
        case 0:
            return v.where((part() < part()) | (leaves[0] == 0), part(), part())
        case 1:
            return v.xlogy(part(), part() / part())
        case 2 | 3 | 4:
            return apply(random.choice(UNARY), part())
    return apply(random.choice(BINARY), part(), part())


def test_scripts_agree_with_the_judge_on_random_formulas():
    scripts, outcomes = [], []
    for seed in range(1000):

        def body(let, seed=seed):
            random, leaves = Random(seed), [let("x", v.reals()), let("y", v.reals())]
            sides = [random_expression(random, leaves, random.randint(0, 3)) for _ in range(2)]
            return apply(random.choice(["<", "<=", "=="]), *sides)

        point = dict(zip("xy", Random(-seed).choices(VALUES, k=2), strict=True))
        formula = trace(Claim("example", "", body, True), {})
        outcome = Judge(formula)(case_of(formula, point)[1])
        # A tie would climb the whole ladder of precisions, and so would what is undefined.
        if outcome in (BROKEN, HOLDS) or outcome.value == "undefined":
            scripts.append(re.sub(r"in \(128, 512, 2048.*", "in (128, 512, 2048):", script_for(body, point)))
            outcomes.append((seed, outcome is BROKEN))
    assert sum(broken for _, broken in outcomes) > 200
    results = zip(outcomes, run_all(scripts), strict=True)
    assert [(seed, code) for (seed, broken), (code, _) in results if (code == 0) != broken] == []


@pytest.mark.parametrize(
    ("side", "verdict"), [(lambda x: v.exp(x), "error"), (lambda x: v.integral(v.exp, 0, x) + 1, "refuted")]
)
def test_a_certificate_that_does_not_confirm_is_never_handed_out(monkeypatch, side, verdict):
    written = certificates.certificate
    monkeypatch.setattr(
        certificates, "certificate", lambda *given: written(*given).replace("if conclusion():", "if True:")
    )
    result = v.examine(v.claim("false")(lambda let: side(let("x", v.reals(above=0))) < 2))
    assert (result.verdict, result.counterexample.script) == (verdict, None)
    assert ("NOT confirmed" in result.reason) == (verdict == "error")


def test_a_refutation_by_exact_algebra_replays(project):
    assert project.verify("claim", "sin(pi*x) > 0", "--where", "0 < x <= 1", "--out", "out").returncode == 1
    assert not list(project.folder.glob("out/witnesses/*"))
    assert project.verify("replay", "out/results.json").returncode == 1

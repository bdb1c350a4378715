import json

import pytest

AUDIT = ("audit", "library:f", "--as", "x / 2", "--args", "x", "--int", "x", "--where", "0 <= x <= 9")
CLAIMS = """
from verify import audit_claim
audit_claim("thin", "library:f", "x / 2", args="x", where="7 <= x <= 7.000000000000005")
"""


def test_faults_are_accepted_until_they_change(project):
    project.write("library.py", "def f(x):\n    return 1.0 if x == 7 else x / 2\n")
    project.write("claims.py", CLAIMS)
    assert project.verify(*AUDIT, "--baseline", "b.json", "--accept").returncode == 0
    # Accepting its faults must not hide that an audit had too few cases.
    run = project.verify("accept", "claims.py", "--baseline", "b.json")
    assert run.returncode == 3
    assert "not accepted: thin is undecided" in run.stderr
    assert len(json.loads((project.folder / "b.json").read_bytes())["claims"]) == 1

    project.write("library.py", "def f(x):\n    return float('nan') if x == 7 else x / 2\n")
    run = project.verify(*AUDIT, "--baseline", "b.json", "--json")
    assert run.returncode == 1
    assert {change["sort"] for change in json.loads(run.stdout)["baseline"]["changes"]} == {
        "finding",
        "fixed",
    }


EXCUSED = """
from verify import audit_claim, known_fault
import library
domain = dict(args="x", int="x", where="1 <= x <= 9", max_ulps=1)
wrong = known_fault("why", "wrong-value")
audit_claim("newly", library.newly, "x / 2", **domain, known={newly})
audit_claim("worse", library.worse, "x / 2", **domain, known=wrong)
audit_claim("same", library.same, "x / 2", **domain, known=wrong)
audit_claim("wider", library.wider, "x / 2", args="x", where="x > 0", known=wrong)
"""
FAULTY = """
def newly(x): return {newly} if x == 8 else x / 2
def worse(x): return {worse} if x == 8 else x / 2
def same(x): return 5.0 if x == 8 else x / 2
def wider(x): return x if x > {wider} else x / 2
"""
SUITES = """
from verify import Simplex, divergence_suite, exponential_family_suite, known_fault, reals
import numpy as np
squared = lambda x, y: np.sum((x - y) ** 2)
divergence_suite("narrowed", squared, means=reals({narrowed}))
divergence_suite("simplex", squared, means=Simplex({size}))
divergence_suite("lenient", squared, means=reals(), roundings={roundings})
divergence_suite("wider", lambda x, y: 1.0, means=reals(), known={{"diagonal": known_fault("why", {kind})}})
divergence_suite("same", squared, means=reals())
exponential_family_suite(
    "normal", log_partition=lambda t: t * t / 2, mean=lambda t: t, variance=lambda m: 1.0,
    divergence=lambda x, y: (x - y) ** 2 / 2, parameters=reals({narrowed}), means=reals(),
)
"""


def regressions(project, *arguments):
    run = project.verify("claims.py", "--baseline", "b.json", "--json", *arguments)
    changes = json.loads(run.stdout)["baseline"]["changes"]
    return run.returncode, {(change["id"], change["sort"]) for change in changes}


@pytest.mark.slow
def test_a_known_fault_does_not_hide_a_regression(project):
    project.write("library.py", FAULTY.format(newly=4.0, worse=4.1, wider=1e200))
    project.write("claims.py", EXCUSED.format(newly="[]"))
    run = project.verify("accept", "claims.py", "--baseline", "b.json")
    assert run.returncode == 0, run.stderr
    assert regressions(project, "--seed", 3) == (0, set())

    project.write("library.py", FAULTY.format(newly=5.0, worse=400.0, wider=2))
    project.write("claims.py", EXCUSED.format(newly="wrong"))
    assert regressions(project) == (1, {(id, "finding") for id in ("newly", "worse", "wider")})
    assert {claim["verdict"] for claim in project.results().values()} == {"tested"}


@pytest.mark.slow
def test_a_suite_may_not_promise_less(project):
    selection = ("-k", "diagonal or normal-mean")
    project.write("claims.py", SUITES.format(narrowed="", size=3, roundings=64, kind="'wrong-value'"))
    run = project.verify("accept", "claims.py", "--baseline", "b.json", "--profile", "quick", *selection)
    assert run.returncode == 0, run.stderr
    project.write("claims.py", SUITES.format(narrowed="at_least=1", size=2, roundings=1e6, kind=None))
    changed = ("narrowed-diagonal", "simplex-diagonal", "lenient-diagonal", "normal-mean")
    expected = {(id, "statement") for id in changed} | {("wider-diagonal", "finding")}
    assert regressions(project, "--cases", 50, *selection) == (1, expected)


ROOT = ("audit", "library:f", "--as", "sqrt(x)", "--args", "x", "--where", "x >= 0", "--baseline", "b.json")
ACCEPTED = "import math, numpy\ndef f(x):\n    return 0.0 if 2 < x < 3 else {}\n"


@pytest.mark.parametrize(
    ("body", "verdict"),
    [
        ("math.sqrt(x) * 1.001 if 30 < x < 40 else math.sqrt(x)", "faulty"),
        pytest.param("0.0 if 717.25 < x < 717.26 else math.sqrt(x)", "faulty", marks=pytest.mark.slow),
        pytest.param("math.sqrt(x) * (1 + 2**-47)", "agrees", marks=pytest.mark.slow),
        pytest.param("numpy.sqrt(numpy.float32(x))", None, marks=pytest.mark.slow),
    ],
)
def test_an_accepted_fault_hides_no_other(project, body, verdict):
    project.write("library.py", ACCEPTED.format("math.sqrt(x)"))
    assert project.verify(*ROOT, "--accept").returncode == 0
    project.write("library.py", ACCEPTED.format(body))
    run = project.verify(*ROOT, "--json")
    answer = json.loads(run.stdout)
    [change, *_] = (change["message"] for change in answer["baseline"]["changes"] if change["status"])
    assert run.returncode == 1
    if verdict:
        assert (answer["verdict"], change.split(" at ")[0]) == (verdict, "it is worse than accepted")
    else:
        assert "its statement or its domain changed" in run.stderr


@pytest.mark.slow
def test_a_harmless_change_passes_and_a_damaged_input_is_named(project):
    project.write("library.py", ACCEPTED.format("math.sqrt(x)"))
    assert project.verify(*ROOT, "--accept").returncode == 0
    project.write("library.py", ACCEPTED.format("math.pow(x, 0.5) if x > 2.5 else math.sqrt(x)"))
    run = project.verify(*ROOT, "--seed", 5)
    assert run.returncode == 0, run.stdout
    text = (project.folder / "b.json").read_text()
    project.write("b.json", text.replace('{"at": ["', '{"at": ["1 2 ', 1))
    run = project.verify(*ROOT)
    assert (run.returncode, "the baseline is damaged" in run.stderr) == (2, True)


@pytest.mark.slow
def test_other_rounding_noise_is_no_regression(project):
    formula = "x * numpy.log(numpy.float64(x) / y)"
    audit = ("audit", "library:f", "--as", "x*log(x/y) - x + y", "--args", "x,y", "--baseline", "b.json")
    domain = ("--where", "1e-3 < x < 1e3", "--where", "1e-3 < y < 1e3")
    project.write("library.py", f"import numpy\ndef f(x, y):\n    return {formula} - x + y\n")
    assert project.verify(*audit, *domain, "--accept").returncode == 0
    project.write("library.py", f"import numpy\ndef f(x, y):\n    return {formula} + (y - x)\n")
    run = project.verify(*audit, *domain)
    assert run.returncode == 0, run.stdout

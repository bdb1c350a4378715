import json
import shlex

import pytest

from verify import check_claim
from verify.run.typed_claims import claim_of


def test_a_refutation_is_echoed_and_its_line_repeats_it(project):
    done = project.verify(
        "claim", "-ln(h) < 1/h − 1", "--where", "-h<0", "--json", "--seed", "3", "--no-proofs"
    )
    claim = json.loads(done.stdout)
    assert (done.returncode, claim["verdict"], claim["witness"]) == (1, "refuted", {"h": "1"})
    assert claim["reading"]["domain"] == {"h": "reals in (0, inf)"}
    assert "-log(h) < 1 / h - 1" in done.stderr
    assert claim_of(claim["origin"]["typed"]).id == claim["id"]
    assert "h = 1" in project.verify(*shlex.split(claim["rerun"])[1:]).stdout
    assert not list(project.folder.iterdir())


@pytest.mark.parametrize(
    ("relation", "status", "words"),
    [("x^2 >= 0", 0, "proved"), ("x/x == 1", 3, "x = 0"), ("2x > 0", 2, "2*x")],
)
def test_exit_status(project, relation, status, words):
    done = project.verify("claim", relation)
    assert done.returncode == status
    assert words in done.stdout + done.stderr
    assert "Traceback" not in done.stderr


def test_a_saved_claim_runs_as_a_file_and_under_pytest(project):
    line = ["claim", "λ·n ≤\n9", "--where", "0<λ<1", "--int", "n", "--save", "mine.py", "--out", "first"]
    assert project.verify(*line).returncode == 1
    assert project.verify("mine.py").returncode == 1
    [(id, typed)] = project.results("first").items()
    assert project.results()[id]["witness"] == typed["witness"]
    assert "1 failed" in project.python("-m", "pytest", "-q").stdout
    again = project.verify("claim", "x == x", "--save", "mine.py")
    assert (again.returncode, "exists already" in again.stderr) == (2, True)
    assert "λ·n" in (project.folder / "mine.py").read_text(encoding="utf-8")


def test_an_answer_displays_escaped_and_has_no_truth_value():
    answer = check_claim("a<b", where="b>0")
    assert not answer.holds
    assert "refuted" in repr(answer)
    assert "a&lt;b" in answer._repr_html_()
    assert "a<b" not in answer._repr_html_()
    with pytest.raises(TypeError, match="holds"):
        bool(answer)


def test_a_case_that_hangs_is_undecided(project):
    slow = "sum(integral(exp(-t^2*k)*sin(t + k), t, 0, 1) for k in range(1900)) < x"
    answer = check_claim(slow, where="x > 5000", timeout=1)
    assert (answer.verdict, answer.result.timed_out) == ("undecided", True)
    done = project.verify(*shlex.split(answer.result.rerun)[1:])
    assert (done.returncode, "took over 1 s" in done.stdout) == (3, True)


@pytest.mark.parametrize("relation", ["9**9**9**9 < 0", "factorial(10**9) < 0", "2**(10**10)*x <= x"])
def test_huge_numbers_neither_hang_nor_pass(relation):
    answer = check_claim(relation)
    assert answer.verdict in ("refuted", "undecided")
    assert not answer.result.timed_out

"""Regressions are planted in a small project, many to a run."""

import json
import shutil
from xml.etree import ElementTree

import pytest

BASELINE = "reports/baseline.json"
CLAIMS = """
import time
from pathlib import Path
from hypothesis import strategies as st
from verify import Kinds, check, claim, reals
import library

@claim("square")
def square(let):
    x = let("x", reals())
    let.assume(x >= 1)
    return x * x >= x

@claim("narrowed")
def narrowed(let):
    x = let("x", reals(above=0))
    return x + x > x

@claim("powers", n=Kinds({"two": 2, "four": 4}))
def powers(let, n):
    return let("x", reals()) ** n >= 0

@claim("removed")
def removed(let):
    return let("x", reals(above=2)) > 1

@check("doubling", n=st.integers(0, 9), variants={"tripled": lambda n: library.triple(n) == 2 * n})
def doubling(n):
    if Path("hang").exists():
        time.sleep(60)
    return library.double(n) == n + n

@check("broken", n=st.integers(0, 9))
def broken(n):
    return library.square(n) >= n

@check("starved", n=st.integers(0, 9))
def starved(n):
    return library.is_small(n)

@check("rare-as-printed", n=st.integers(0, 10**12))
def rare(n):
    return n != library.rare() and not (Path("easy").exists() and n > 5)

@check("opaque", f=st.sampled_from([abs, float]), variants={"negative": lambda f: f(1) < 0})
def opaque(f):
    return f(1) > 0
"""
LIBRARY = """

def double(n): return 2 * n
def triple(n): return 3 * n
def square(n): return n * n
def is_small(n): return n < 10
def rare(): return 987654321 * 7 + 5
"""


def planted(text, *edits):
    for old, new in edits:
        assert old in text
        text = text.replace(old, new)
    return text


@pytest.fixture(scope="module")
def accepted(new_project):
    project = new_project()
    project.write("claims.py", CLAIMS)
    project.write("library.py", LIBRARY)
    project.write("easy", "")
    project.first = project.verify("accept", "claims.py")
    assert project.first.returncode == 0, project.first.stderr
    return project


@pytest.fixture
def copy(accepted, project):
    shutil.copytree(
        accepted.folder, project.folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns("*.pyc")
    )
    return project


def entries(project):
    return json.loads((project.folder / BASELINE).read_bytes())["claims"]


def gate(project, *arguments):
    run = project.verify("claims.py", "--baseline", BASELINE, "--cases", "20", *arguments)
    document = json.loads((project.folder / "reports/latest/results.json").read_bytes())
    changes = document["baseline"]["changes"]
    return run, {(change["id"], change["sort"], change["status"]) for change in changes}


def test_accepting_again_elsewhere_gives_the_same_bytes(accepted, copy):
    assert copy.verify("accept", "claims.py").returncode == 0
    assert (copy.folder / BASELINE).read_bytes() == (accepted.folder / BASELINE).read_bytes()
    assert entries(copy)["opaque"]["mutants"] == [{"at": {"seed": 0}, "refutes": ["negative"]}]


def test_layout_seed_and_a_refactored_library_change_nothing(copy):
    copy.write(
        "claims.py",
        planted(
            CLAIMS,
            ("let.assume(x >= 1)", "let.assume(\n        x>=1\n    )  # a remark"),
            ("def doubling(n):", 'def doubling(n: int) -> bool:\n    """Twice."""'),
            ('@claim("square")', '\n\nUNUSED = 3\n@claim("square", source="a book")'),
        ),
    )
    copy.write("library.py", planted(LIBRARY, ("2 * n", "n << 1")))
    # No search finds the one witness that is left.
    (copy.folder / "easy").unlink()
    text = (copy.folder / BASELINE).read_text(encoding="utf-8")
    copy.write(BASELINE, planted(text, ('{"drawn": {"n": 6}}', f'{{"drawn": {{"n": {987654321 * 7 + 5}}}}}')))
    run, changes = gate(copy, "--seed", "5")
    assert (run.returncode, changes) == (0, set())
    stored = sum(len(group["refutes"]) for e in entries(copy).values() for group in e.get("mutants", ()))
    assert stored > 10
    assert f"mutants refuted again: {stored})" in run.stdout
    assert copy.results()["rare-as-printed"]["witness"] == {"n": str(987654321 * 7 + 5)}


def test_each_regression_is_named_in_every_report(copy):
    copy.write(
        "claims.py",
        planted(
            CLAIMS,
            ("reals(above=0)", "reals(above=1)"),
            (', "four": 4', ""),
            ('"removed"', '"added"'),
            (', variants={"negative": lambda f: f(1) < 0}', ""),
        ),
    )
    copy.write("library.py", planted(LIBRARY, ("3 * n", "2 * n"), ("n * n", "-n"), ("n < 10", "1 / 0")))
    run, changes = gate(copy)
    assert run.returncode == 1
    assert changes - {("narrowed", "mutant", 1)} == {
        ("narrowed", "statement", 1),
        ("powers", "statement", 1),
        ("powers", "family", 1),
        ("removed", "gone", 1),
        ("added", "new", 0),
        ("doubling", "mutant", 1),
        ("opaque", "mutant", 1),
        ("broken", "verdict", 1),
        ("starved", "verdict", 1),
    }
    reports = copy.folder / "reports/latest"
    for text in (
        run.stdout,
        *((reports / n).read_text(encoding="utf-8") for n in ("summary.md", "index.html")),
    ):
        assert "regressed: powers: it no longer covers four" in text
    failures = [
        failure.get("message") for failure in ElementTree.parse(reports / "junit.xml").iter("failure")
    ]
    assert 'regressed: doubling: the mutant "tripled" was refuted, and now survives' in failures

    before = entries(copy)
    run = copy.verify("accept", "claims.py", "-k", "broken or powers or removed")
    assert run.returncode == 1
    assert "not accepted: broken is refuted" in run.stderr
    assert "accepted: removed: the claim is gone" in run.stderr
    after = entries(copy)
    assert {id for id in before if before[id] != after.get(id)} == {"powers", "removed"}


def test_what_was_not_run_is_no_regression_and_no_pass(copy):
    copy.write("hang", "")
    run, changes = gate(copy, "-k", "narrowed or doubling", "--no-proofs", "--timeout", "2")
    assert (run.returncode, changes) == (3, {("narrowed", "proof", 3), ("doubling", "time", 3)})

    before = (copy.folder / BASELINE).read_bytes()
    run = copy.verify("accept", "claims.py", "-k", "narrowed", "--no-proofs", "--profile", "quick")
    assert (run.returncode, (copy.folder / BASELINE).read_bytes()) == (0, before)
    assert "kept: narrowed" in run.stderr


def test_selecting_only_a_claim_that_is_gone(copy):
    copy.write("claims.py", planted(CLAIMS, ('"removed"', '"added"')))
    run, changes = gate(copy, "-k", "removed")
    assert (run.returncode, changes) == (1, {("removed", "gone", 1)})


@pytest.mark.parametrize("command", ["run", "accept"])
def test_a_bad_file_is_refused_before_the_run(copy, command):
    copy.write(BASELINE, "<<<<<<< HEAD")
    run = copy.verify(command, "claims.py", "--baseline", BASELINE)
    assert run.returncode == 2
    assert run.stderr.startswith(f"verify: cannot use {BASELINE} as a baseline: it is damaged")
    assert (copy.folder / BASELINE).read_text() == "<<<<<<< HEAD"


@pytest.mark.parametrize(
    ("strategy", "narrower"),
    [
        ("st.sampled_from(limits.LISTED)", "LISTED = [1]"),
        ("st.integers(0, limits.MOST)", "MOST = 400"),
        ("st.lists(st.integers(0, limits.MOST), min_size=1).map(sum)", "MOST = 400"),
    ],
)
@pytest.mark.slow
def test_a_strategy_that_is_narrowed_in_another_file_fails(project, strategy, narrower):
    project.write("limits.py", "LISTED = [1, 2, 3]\nMOST = 500\n")
    imports = "import limits\nfrom hypothesis import strategies as st\nfrom verify import check\n"
    project.write(
        "claims.py", f'{imports}@check("square", n={strategy})\ndef square(n):\n    return n * n >= n\n'
    )
    assert project.verify("accept", "claims.py", "--profile", "quick").returncode == 0
    gate = "claims.py", "--baseline", "reports/baseline.json"
    assert project.verify(*gate).returncode == 0
    project.write("limits.py", f"LISTED = [1, 2, 3]\nMOST = 500\n{narrower}\n")
    run = project.verify(*gate)
    assert (run.returncode, "its statement or its domain changed" in run.stdout) == (1, True)

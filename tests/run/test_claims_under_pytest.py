"""The pytest plugin, in a user's project."""

import re

import pytest

PLAIN = """
from verify import claim, reals

@claim("square")
def square(let):
    x = let("x", reals())
    return x * x >= 0

@claim("grows")
def grows(let):
    x = let("x", reals(above=0))
    return x * x >= x
"""
AMONG_TESTS = """
from verify import check

@check("among-tests")
def among_tests():
    return True

@check("unanswered")
def unanswered():
    raise KeyError

def test_ordinary():
    assert len("a") == 1
"""


def run_pytest(project, *arguments):
    run = project.python("-m", "pytest", "-rA", "--verify-cases=50", *arguments)
    outcomes = re.findall(r"^(PASSED|FAILED) \S+::(\S+)", run.stdout, re.MULTILINE)
    return run, sorted((name, outcome) for outcome, name in outcomes)


@pytest.fixture
def mixed(project):
    project.write("lemmas.py", PLAIN)
    project.write("test_more.py", AMONG_TESTS)
    project.write("test_skipped.py", "import pytest\npytest.importorskip('not_installed')\n" + PLAIN)
    return project


def test_each_claim_is_one_test_under_xdist(mixed):
    run, outcomes = run_pytest(mixed, "-n", 2)
    assert outcomes == [
        ("among-tests", "PASSED"),
        ("grows", "FAILED"),
        ("square", "PASSED"),
        ("test_ordinary", "PASSED"),
        ("unanswered", "FAILED"),
    ]
    assert run.returncode == 1
    assert "ERROR" not in run.stdout


def test_a_selected_failure_shows_witness_sides_and_replay(mixed):
    run, outcomes = run_pytest(mixed, "lemmas.py", "-k", "grows")
    assert outcomes == [("grows", "FAILED")]
    for line in (r"witness: +x = \d", r"left: +\d", r"right: +\d", "replay: +verify run lemmas.py -k grows"):
        assert re.search(line, run.stdout)


def test_a_run_without_claims_imports_nothing_heavy(project):
    project.write(
        "test_light.py",
        """
        import sys

        def test_light():
            assert "verify.pytest_plugin" in sys.modules
            assert not sys.modules.keys() & {"verify.kernel", "flint", "mpmath", "numpy", "scipy", "sympy"}
        """,
    )
    assert run_pytest(project)[1] == [("test_light", "PASSED")]

"""The pytest plugin, in a user's project."""

import re
import tomllib
from pathlib import Path

import pytest
from marks import needs_coq

PROJECT = tomllib.loads(Path(__file__).parents[2].joinpath("pyproject.toml").read_text(encoding="utf-8"))
# The entry point of this checkout, whichever one was installed.
PLUGIN = ["-p", "no:verify", "-p", PROJECT["project"]["entry-points"]["pytest11"]["verify"]]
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
    raise ValueError(chr(0xD800))

def test_ordinary():
    assert len("a") == 1
"""


def run_pytest(project, *arguments, python="-m"):
    run = project.python(python, "pytest", *PLUGIN, "-rA", "--verify-cases=50", *arguments)
    outcomes = re.findall(r"^(PASSED|FAILED|XFAIL) \S+::(\S+)", run.stdout, re.MULTILINE)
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
            assert not sys.modules.keys() & {"verify", "click", "flint", "mpmath", "numpy", "scipy", "sympy"}
        """,
    )
    assert run_pytest(project)[1] == [("test_light", "PASSED")]


# With -P the current folder is not on the path at first, as for the command `pytest`.
@pytest.mark.parametrize(("python", "own"), [("-m", "verify.py"), ("-Pm", "verify/__init__.py")])
def test_a_project_keeps_its_own_verify(project, python, own):
    project.write(own, "def check(text):\n    return 42")
    project.write("test_own.py", "from verify import check\ndef test_own():\n    assert check('a') == 42")
    run, outcomes = run_pytest(project, "-W", "error", python=python)
    assert (run.returncode, outcomes) == (0, [("test_own", "PASSED")]), run.stdout + run.stderr
    assert "no claims are collected from this file" in run.stdout


def test_only_files_that_import_verify_are_imported(project):
    script = "\nraise SystemExit('imported')\n@check('health')\ndef health(): ..."
    openings = ["", "# import verify", "'from verify import check'", "from signing import check, verify"]
    project.write("signing.py", "check = verify = print")
    for number, opening in enumerate([*openings, "from .verify import check"]):
        project.write(f"scripts/script{number}.py", opening + script)
    project.write("common.py", "from verify import *")
    project.write("relayed.py", "from common import check\n@check('relayed')\ndef relayed(): return True")
    project.write("listed.py", "import os, verify\nverify.check('listed')(lambda: True)")
    run, outcomes = run_pytest(project)
    assert (run.returncode, outcomes) == (0, [("listed", "PASSED"), ("relayed", "PASSED")]), run.stdout


def test_marks_apply_to_claims(project):
    marks = {
        "skipped": "pytest.mark.skip",
        "conditional": "[pytest.mark.skipif('SLOW', reason='slow')]",
        "kept": "pytest.mark.skipif(False, reason='never')",
        "expected": "pytest.mark.xfail(strict=True)",
        "deselected": "pytest.mark.slow",
    }
    opening = "import pytest\nfrom verify import check\nSLOW = True\n"
    for id, mark in marks.items():
        project.write(f"{id}.py", f"{opening}pytestmark = {mark}\ncheck({id!r})(lambda: False)")
    project.write("one.py", f"{opening}@check('one')\n@pytest.mark.skip\ndef one(): return False")
    run, outcomes = run_pytest(project, "-m", "not slow")
    assert outcomes == [("expected", "XFAIL"), ("kept", "FAILED")]
    assert "3 skipped, 1 deselected" in run.stdout


@pytest.mark.slow
@needs_coq
def test_coq_checks_a_proof_that_was_found(project, monkeypatch):
    monkeypatch.delenv("VERIFY_EXACT_CHECKER_ONLY")
    project.write("lemmas.py", PLAIN)
    project.write(
        "conftest.py",
        """
        def pytest_terminal_summary(terminalreporter, config):
            plugin = config.pluginmanager.get_plugin("verify.pytest_plugin")
            for result in config.stash[plugin._RESULTS]:
                terminalreporter.write_line(f"{result.id}: {result.verdict} by {result.checker}")
        """,
    )
    run, outcomes = run_pytest(project, "lemmas.py", "-k", "square")
    assert outcomes == [("square", "PASSED")]
    assert "square: proved by Coq" in run.stdout

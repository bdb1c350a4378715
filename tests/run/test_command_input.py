"""What the command reads, and how it refuses what it cannot use."""

import json

import pytest

TRUE = 'from verify import check\n\n@check("fine")\ndef fine():\n    return True\n'


@pytest.mark.parametrize(
    ("files", "arguments", "words"),
    [
        ({}, ["missing.py"], "missing.py does not exist"),
        ({"a.py": "x = 1"}, ["a.py"], "a.py holds no claims"),
        ({"a.py": TRUE, "b.py": TRUE}, ["."], "the id fine is used twice"),
        ({"a.py": TRUE + TRUE}, ["a.py"], "the id fine is used twice"),
        ({"a.py": TRUE}, ["a.py", "-k", "other"], "matches none"),
        ({"a.py": TRUE}, ["a.py", "-k", "fine and"], "join parts of ids"),
        ({"a.py": TRUE + "def ("}, ["a.py"], "line 6"),
        ({"a.py": "raise SystemExit(0)"}, ["a.py"], "cannot be imported"),
        ({"a.py": "import pytest\npytest.importorskip('not_installed')"}, ["a.py"], "not_installed"),
        ({"a.py": TRUE, "taken": ""}, ["a.py", "--out", "taken/out"], "cannot write to taken"),
        ({"a.py": TRUE}, ["a.py", "--jobs", "0"], "--jobs"),
        ({"pyproject.toml": '[tool.verify]\npath = ["a.py"]'}, [], "takes one key"),
        ({"pyproject.toml": "[tool.verify"}, [], "pyproject.toml"),
    ],
)
def test_bad_input_gets_one_line_and_status_2(project, files, arguments, words):
    for name, text in files.items():
        project.write(name, text)
    run = project.verify(*arguments)
    [line] = run.stderr.splitlines()
    assert words in line
    assert "importlib" not in line
    assert (run.returncode, run.stdout) == (2, "")
    assert not (project.folder / "reports").exists()


def test_a_claim_file_saved_as_utf16_is_not_passed_over(project):
    project.write("a.py", TRUE)
    (project.folder / "b.py").write_text(TRUE.replace("fine", "unseen"), encoding="utf-16")
    run = project.verify("list", ".")
    assert run.returncode == 2
    assert "b.py cannot be imported" in run.stderr


def test_the_project_names_its_paths_and_other_scripts_are_left_alone(project):
    project.write("pyproject.toml", '[tool.verify]\npaths = ["claims"]')
    project.write("claims/a.py", TRUE)
    project.write("claims/script.py", "raise SystemExit('imported')")
    run = project.verify("list", "--json")
    assert [claim["id"] for claim in json.loads(run.stdout)["claims"]] == ["fine"]
    assert "[tool.verify] paths" in run.stderr


def test_a_claim_is_judged_with_the_helpers_of_its_own_folder(project):
    for folder, answer in (("a", True), ("b", False)):
        project.write(f"{folder}/helpers.py", f"ANSWER = {answer}")
        body = TRUE.replace("fine", folder).replace("True", "ANSWER")
        project.write(f"{folder}/claims.py", "from helpers import ANSWER\n" + body)
    assert project.verify("a", "b").returncode == 1
    assert [claim["verdict"] for claim in project.results().values()] == ["tested", "refuted"]


def test_help_imports_nothing_heavy(project):
    run = project.python("-X", "importtime", "-m", "verify", "--help")
    imported = {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}
    assert "Exit status" in run.stdout
    assert "click" in imported
    assert not imported & {"flint", "hypothesis", "jinja2", "mpmath", "numpy", "rich", "scipy", "sympy"}


def test_a_folder_includes_claims_made_through_partial(project):
    source = "from functools import partial\nimport verify\nlemma = partial(verify.check, source='x')\n"
    project.write("claims/made.py", source + "lemma('made')(lambda: True)\n")
    assert "made" in project.verify("list", "claims").stdout


def test_workers_do_not_import_a_package_of_our_name_from_the_current_folder(project):
    project.write("verify/__init__.py", "raise RuntimeError('the wrong copy')")
    project.write("claims/true.py", "import verify\nverify.check('true')(lambda: True)\n")
    # As for the installed command, the current folder is not on the path.
    project.write("bin/run.py", "from verify.cli import main\nif __name__ == '__main__':\n    main()\n")
    finished = project.python("bin/run.py", "claims")
    assert finished.returncode == 0, finished.stderr


def test_a_replay_leaves_nothing_in_the_current_folder(project):
    # Hypothesis caches a table of characters for this strategy.
    source = "from hypothesis import strategies as st\nfrom verify import check\n"
    project.write("a.py", source + "check('short', t=st.text())(lambda t: len(t) < 2)")
    witness = {"kind": "all", "structure": {"t": "00"}, "point": {}}
    project.write(
        "a.json", json.dumps({"id": "short", "origin": {"path": "a.py"}, "counterexample": witness})
    )
    assert project.verify("replay", "a.json").returncode == 1
    assert {path.name for path in project.folder.iterdir()} - {"__pycache__"} == {"a.py", "a.json"}

"""The four reports of one run, and what a second run makes of them."""

import ast
import json
import re
import shlex
from fractions import Fraction
from pathlib import Path
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

HOSTILE = "<script>alert(1)</script> ``` ]]> [bold] & | \x01"
CLAIMS = f"""
from verify import Kinds, check, claim, log, reals, sizes

@claim("tangent", n=sizes(1, 5))
def tangent(let, n):
    x = let("x", reals(above=0))
    return log(n * x) <= n * x - 1

@claim("power", source={HOSTILE!r}, n=Kinds({{{HOSTILE!r}: sizes(2, 5)}}))
def power(let, n):
    {HOSTILE!r}
    x = let("x", reals(above=0))
    return x**n >= x

@check("broken")
def broken():
    raise ValueError({HOSTILE!r} + chr(0xD800))
"""


@pytest.fixture(scope="module")
def finished(new_project):
    project = new_project()
    project.write("my claims.py", CLAIMS)
    project.write("out/notes.txt", "mine")
    project.verify("claim", "x <= x + 1", "--cases", 5, "--out", "out")
    project.earlier_page = (project.folder / "out/index.html").read_bytes()
    (project.folder / "reader").hardlink_to(project.folder / "out/index.html")
    return project, project.verify("my claims.py", "--out", "out", "--seed", 7, "--cases", 50, "--jobs", 1)


def test_a_refutation_outranks_an_error_and_shows_its_witness(finished):
    _, run = finished
    assert run.returncode == 1
    assert all(words in run.stdout for words in ("witness:", "left:", "right:", "replay:", "[bold]"))


def test_reports_are_replaced_whole_and_nothing_else_is_touched(finished):
    folder = finished[0].folder
    names = {"notes.txt", "results.json", "summary.md", "junit.xml", "index.html", "witnesses"}
    assert {path.name for path in (folder / "out").iterdir()} == names
    assert (folder / "out/notes.txt").read_text() == "mine"
    # Writing in place would have changed the file under a reader that has it open.
    assert (folder / "reader").read_bytes() == finished[0].earlier_page


def test_results_keep_the_contract(finished):
    document = json.loads((finished[0].folder / "out/results.json").read_text())
    assert (document["format"], document["run"]["seed"], document["run"]["profile"]) == (1, 7, "quick")
    assert "python-flint" in document["run"]["versions"]
    for claim in document["claims"]:
        assert {"id", "verdict", "expected", "source", "covers", "families", "proofs"} <= claim.keys()
        assert {"decided", "ties", "undecided", "discarded"} <= claim["cases"].keys()
        assert {"tried", "refuted"} <= claim["mutants"].keys()
    tangent, power, _ = document["claims"]
    assert (tangent["verdict"], tangent["witness"]) == ("proved", None)
    x, n = (Fraction(power["witness"][name]) for name in "xn")
    assert 0 < x**n < x


def test_text_stays_text(finished):
    out = finished[0].folder / "out"
    markdown = MarkdownIt("commonmark").enable("table").render((out / "summary.md").read_text("utf-8"))
    for html in (markdown, (out / "index.html").read_text("utf-8")):
        assert "<script>alert" not in html
        assert "&lt;script&gt;" in html
    cases = ElementTree.parse(out / "junit.xml").findall("*/testcase")
    assert [[problem.tag for problem in case] for case in cases] == [[], ["failure"], ["error"]]
    assert HOSTILE[:-1] in cases[1][0].text


def test_a_lone_surrogate_spoils_no_file(project):
    project.write(
        "claims.py",
        """
        from verify import claim, leave_open, reals

        ODD = "a\\udc80"
        leave_open("open", statement=ODD, reason=ODD)

        @claim("false-as-printed", source=ODD, name=ODD)
        def false(let, name):
            "a\\udc80"
            return let("x", reals()) < 1
        """,
    )
    assert project.verify("accept", "claims.py", "--profile", "quick").returncode == 0
    for command in (["claims.py", "--baseline", "reports/baseline.json"], ["findings"]):
        assert project.verify(*command).returncode == 0
    for file in filter(Path.is_file, (project.folder / "reports").rglob("*")):
        text = file.read_text(encoding="utf-8")
        {".xml": ElementTree.fromstring, ".json": json.loads, ".py": ast.parse}.get(file.suffix, str)(text)
    assert project.verify("replay", "reports/latest/witnesses/false-as-printed.py").returncode == 1


def timeless(claims):
    return {id: {**claim, "seconds": None, "replay": None} for id, claim in claims.items()}


def test_the_number_of_jobs_changes_nothing(finished):
    project, _ = finished
    project.verify("my claims.py", "--out", "again", "--seed", 7, "--cases", 50, "--jobs", 2)
    assert timeless(project.results("again")) == timeless(project.results("out"))


def test_the_printed_command_finds_the_same_witness(finished):
    project, run = finished
    program, *arguments = shlex.split(re.search(r"replay: +(verify run .*-k power.*)", run.stdout)[1])
    assert (program, project.verify(*arguments).returncode) == ("verify", 1)
    assert timeless(project.results())["power"] == timeless(project.results("out"))["power"]


@pytest.mark.parametrize(
    ("command", "name", "text"),
    [
        (["claims.py"], "index.html", "<!doctype html>\n<title>Verification results</title>"),
        (["claims.py"], "results.json", '{"format": 1, "accuracy": 0.9}'),
        (["claim", "x <= x", "--save", "new.py"], "summary.md", "# Verification results\n\nMy notes."),
        (["audit", "math:exp", "--as", "exp(x)", "--args", "x"], "junit.xml", "<testsuites></testsuites>"),
    ],
)
def test_a_file_of_the_user_is_refused_before_the_run(project, command, name, text):
    project.write("claims.py", CLAIMS)
    own = project.write(f"site/{name}", text)
    run = project.verify(*command, "--out", "site")
    assert (run.returncode, run.stdout) == (2, "")
    assert run.stderr.startswith(f"verify: site/{name} was not written by verify")
    assert (own.read_text(), list(own.parent.iterdir())) == (text, [own])
    assert not (project.folder / "new.py").exists()

"""Runs the examples of each page in order, in an empty folder. docs/architecture.md gives the convention."""

import doctest
import os
import re
import shutil
import subprocess
import sysconfig

import pytest
from manual import PAGES, ROOT, blocks

# Too slow to run here: tests/harness/test_installing.py installs, tox judges the catalogue, .ci/run runs tox.
INSTALL_AND_RUN = "python3 -m venv .venv && .venv/bin/pip install . && .venv/bin/verify"
INSTALL_AND_TEST = "python3 -m venv .venv && .venv/bin/pip install tox && .venv/bin/tox"
SLOW_PAGES = [
    f"docs/{name}.md"
    for name in (
        *("adding-a-family", "auditing", "best-constants", "ci", "general-statements", "proofs"),
        *("random-variables", "reports", "tutorial-probability"),
    )
]
TIMED_PAGE = "docs/benchmarks.md"
FILE_NAME = re.compile(r"(?:#|%|\(\*) ([\w/]+\.(?:py|toml|v|tex))(?: \*\))?\n")
COMMAND = re.compile(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)(?:\$ echo \$\?\n(\d+)\n)?", re.MULTILINE)
LOOKS_LIKE_AN_EXAMPLE = re.compile(r"^\s*(\$|>>>|verify|pytest|python3?|pip|from|import) ", re.MULTILINE)


def run_session(session, folder):
    assert session.startswith("$ "), f"a console block starts with a command:\n{session}"
    environment = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")}
    environment["PATH"] = sysconfig.get_path("scripts") + os.pathsep + environment["PATH"]
    # Unbuffered, so that the two streams arrive in the order in which a terminal shows them.
    environment["PYTHONUNBUFFERED"] = "1"
    for command, shown, status in COMMAND.findall(session):
        run = subprocess.run(
            command,
            shell=True,
            cwd=folder,
            env=environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            timeout=180,
            check=False,
        )
        matches = doctest.OutputChecker().check_output(
            shown, run.stdout, doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
        )
        assert matches, f"$ {command}\nis shown with\n{shown}but printed\n{run.stdout}"
        assert run.returncode == int(status or 0), f"$ {command}\nexited with {run.returncode}"


def run_doctest(text, names):
    test, report = doctest.DocTestParser().get_doctest(text, names, "example", None, 0), []
    outcome = doctest.DocTestRunner(verbose=False).run(test, out=report.append, clear_globs=False)
    assert outcome.attempted, f"a pycon block needs a prompt:\n{text}"
    assert not outcome.failed, "".join(report)
    names.update(test.globs)


def is_only_shown(page, sort, text):
    if sort == "sh":
        return page == TIMED_PAGE or text.strip() in (INSTALL_AND_RUN, INSTALL_AND_TEST)
    return sort in ("text", "json") and not LOOKS_LIKE_AN_EXAMPLE.search(text)


def run_examples(page, examples, folder):
    names, unused_files = {}, []
    for sort, text in examples:
        if sort == "console":
            run_session(text, folder)
            unused_files.clear()
        elif sort == "pycon":
            run_doctest(text, names)
        elif named := FILE_NAME.match(text):
            path = folder / named[1]
            path.parent.mkdir(exist_ok=True)
            path.write_text(text, encoding="utf-8")
            unused_files.append(named[1])
        else:
            assert is_only_shown(page, sort, text), f"nothing runs this block:\n{text}"
    assert not unused_files, f"no command follows {unused_files}"


@pytest.mark.parametrize(
    "page", [pytest.param(p, marks=[pytest.mark.slow] * (p in SLOW_PAGES)) for p in PAGES if blocks(p)]
)
def test_the_examples_do_what_the_page_shows(page, tmp_path, monkeypatch):
    if page == "docs/proofs.md":
        monkeypatch.delenv("VERIFY_EXACT_CHECKER_ONLY")
    examples = [(block.info, block.content) for block in blocks(page)]
    if any(sort == "coq" for sort, _ in examples) and not (shutil.which("coqc") or os.environ.get("CI")):
        pytest.skip("Coq is not installed")
    run_examples(page, examples, tmp_path)


@pytest.mark.parametrize(
    ("sort", "text", "complaint"),
    [
        ("console", "$ echo proved\nrefuted\n", "but printed"),
        ("console", "$ echo proved\n", "but printed"),
        ("console", "$ exit 3\n", "exited with 3"),
        ("console", "$ exit 3\n$ echo $?\n1\n", "exited with 3"),
        ("console", "verify list\n", "starts with a command"),
        ("pycon", ">>> 1 + 1\n3\n", "Expected"),
        ("pycon", "1 + 1\n", "needs a prompt"),
        ("python", "# lemma.py\n", "no command follows"),
        ("python", "print(1)\n", "nothing runs"),
        ("sh", "verify list\n", "nothing runs"),
        ("text", "verify list\n", "nothing runs"),
        ("", "indented\n", "nothing runs"),
    ],
)
def test_a_wrong_or_idle_example_fails(sort, text, complaint, tmp_path):
    with pytest.raises(AssertionError, match=complaint):
        run_examples("docs/page.md", [(sort, text)], tmp_path)


def test_the_readme_starts_with_the_commands_that_ci_covers():
    assert [block.content.strip() for block in blocks("README.md")[:2]] == [INSTALL_AND_RUN, INSTALL_AND_TEST]
    assert INSTALL_AND_TEST in (ROOT / ".ci/run").read_text(encoding="utf-8").splitlines()

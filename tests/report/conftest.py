"""Real runs of a user's claims, and a browser, which the tests of the reports share."""

import os
import shutil
from pathlib import Path

import pytest

from verify.report.saved_results import read_run

FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
HOSTILE = """</script></svg></math>"'><img src=x onerror="document.title='hacked'"> ``` | *b* [a](b) &amp;"""
CLAIMS = f"""
import math
import os

from verify import *

HOSTILE = {HOSTILE!r}

def picture():
    return Plot(HOSTILE, HOSTILE, HOSTILE, [Curve(HOSTILE, [(1, log(1)), (2, log(2)), (3, inf)])], HOSTILE)

@claim("square", source="Paper: lemma 1", plot=picture, reconstructed=True, n=Kinds({{"one": 1, "two": 2}}))
def square(let, n):
    "A large power exceeds its base."
    x = let("x", reals(above=1))
    return x**n >= x

@claim("square-as-printed", source="Paper: lemma 1", erratum=Erratum(HOSTILE, "misprint", HOSTILE),
       n=Kinds({{"two": 2}}), plot=lambda: 1 / 0)
def square_as_printed(let, n):
    x = let("x", reals(above=0))
    return x**n >= x

@claim("größer+1", source=HOSTILE + ": " + HOSTILE, uses=["square"], n=Kinds({{HOSTILE: 1}}))
def hostile(let, n):
    {HOSTILE!r}
    x = let(HOSTILE, reals(above=0))
    return x <= n

@check("theorem", source="Paper: theorem 2", uses=["square", "größer+1"], plot=lambda: os._exit(1))
def theorem():
    "Zero is below one."
    return 0 < 1

def naive(x):
    return math.exp(x) - 1

audit_claim("naive", naive, "expm1(x)", args=["x"], where=["-1 < x < 1"], strict=True)
leave_open(HOSTILE, statement=HOSTILE, reason=HOSTILE, source=HOSTILE)
"""


@pytest.fixture(scope="session")
def hostile():
    return HOSTILE


@pytest.fixture(scope="session")
def reports(new_project):
    project = new_project()
    project.write("claims.py", CLAIMS)
    finished = project.verify("claims.py", "--cases", 30, "--no-proofs")
    assert finished.returncode == 1, finished.stderr
    return project.folder / "reports/latest"


@pytest.fixture
def run(reports):
    return read_run(reports / "results.json")


@pytest.fixture(scope="session")
def paper(new_project):
    """A project that has run paper.py.txt, with all that the command printed."""
    project = new_project()
    project.write("paper.py", Path(__file__).with_name("paper.py.txt").read_text("utf-8"))
    project.finished = project.verify("paper.py", "--cases", 30, "--jobs", 1)
    assert project.finished.returncode == 0, project.finished.stdout + project.finished.stderr
    project.reports = project.folder / "reports/latest"
    return project


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    if not (chromium := shutil.which("chromium")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("chromium is not on PATH")
    with sync_playwright() as playwright:
        # Playwright itself passes the flag that lets Chromium start as root.
        yield playwright.chromium.launch(executable_path=chromium, args=FLAGS)


@pytest.fixture
def visit(browser):
    """Opens the page of a folder. The test fails on a script error, and on a request for anything else."""
    context, problems = browser.new_context(offline=True, viewport={"width": 1280, "height": 800}), []

    def visit(folder, anchor=""):
        page, address = context.new_page(), (folder / "index.html").as_uri()
        page.on("pageerror", lambda error: problems.append(error))
        page.on("console", lambda message: problems.append(message.text))
        page.on("request", lambda request: request.url.startswith(address) or problems.append(request.url))
        page.goto(address + anchor)
        return page

    yield visit
    context.close()
    assert not problems

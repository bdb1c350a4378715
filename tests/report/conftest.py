"""One real run of a user's claims, which the tests of the reports share."""

import pytest

from verify.report.saved_results import read_run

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

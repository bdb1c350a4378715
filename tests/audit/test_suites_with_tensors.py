"""A suite takes PyTorch tensors and JAX arrays as numbers. Only subprocesses import the libraries."""

from importlib.util import find_spec

import pytest

SUITES = """
from verify import Settings, divergence_suite, examine, exponential_family_suite, reals, update_suite

def run(*claims):
    for claim in claims:
        result = examine(claim, Settings(cases=8))
        print(claim.id, result.verdict, result.reason, sep="|")

def square(x, y):
    return (array(x) - array(y)) ** 2 / 2

def update(prior, loss, w):
    return log_softmax(array(prior) - array(w) * array(loss), 0)

for dtype in ("float32", "float64"):
    use(dtype)
    run(*divergence_suite(f"square-{dtype}", square, means=reals(), dtype=dtype))
run(
    update_suite("whole", update, log_space=True)[1],
    update_suite("listed", lambda *point: list(update(*point)), log_space=True)[1],
    *exponential_family_suite(
        "gaussian",
        log_partition=lambda t: square(t, 0.0),
        mean=array,
        variance=lambda m: array(1.0),
        divergence=square,
        parameters=reals(),
        means=reals(),
    ),
    divergence_suite("wrong", lambda x, y: square(x, y) ** 2, means=reals())[2],
)
for dtype in ("float32", "bfloat16"):
    use(dtype)
    run(divergence_suite(dtype, square, means=reals())[2])
"""
LIBRARIES = {
    "torch": """
import torch
from torch import log_softmax

def use(dtype):
    global array
    array = lambda x: torch.tensor(x, dtype=getattr(torch, dtype), requires_grad=True)
""",
    "jax": """
import jax
from jax.nn import log_softmax

def use(dtype):
    global array
    jax.config.update("jax_enable_x64", dtype == "float64")
    array = lambda x: jax.numpy.asarray(x, dtype)
""",
}


@pytest.mark.parametrize("library", LIBRARIES)
def test_results_are_taken_as_they_come(project, library):
    # pytest.importorskip would import it into this process, which could then no longer fork.
    if find_spec(library) is None:
        pytest.skip(f"{library} is not installed")
    run = project.python(project.write("suites.py", LIBRARIES[library] + SUITES))
    assert (run.returncode, run.stderr) == (0, "")
    rows = [line.split("|", 2) for line in run.stdout.splitlines()]
    assert [verdict for _, verdict, _ in rows] == ["tested"] * 11 + ["refuted"] * 3, run.stdout
    wrong, single, half = (reason for _, _, reason in rows[-3:])
    assert "dtype" not in wrong
    assert """returned float32, but the suite's dtype is float64: pass dtype="float32\"""" in single
    assert "returned bfloat16" in half


def test_a_suite_imports_neither_library(project):
    script = """
        import sys
        import verify

        for claim in verify.divergence_suite("square", lambda x, y: (x - y) ** 2, means=verify.reals()):
            verify.examine(claim, verify.Settings(cases=5))
        print({"torch", "jax"} & set(sys.modules))
        """
    assert project.python(project.write("suites.py", script)).stdout == "set()\n"

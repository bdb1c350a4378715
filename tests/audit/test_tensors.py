"""PyTorch and JAX stay out of this process, as their threads would change how other tests are guarded."""

import json
import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest


def outcomes(library):
    if not find_spec(library) and not os.environ.get("CI"):
        pytest.skip(f"{library} is not installed")
    command = [sys.executable, Path(__file__).with_name("tensor_audits.py"), library]
    done = subprocess.run(command, capture_output=True, text=True, timeout=600, check=False)
    assert done.returncode == 0, done.stderr
    found = json.loads(done.stdout)
    assert all(outcome["tests fail"] for outcome in found.values())
    return found


def failing(found):
    return {name: outcome["verdict"] for name, outcome in found.items() if outcome["verdict"] != "agrees"}


@pytest.mark.slow
def test_pytorch():
    found = outcomes("torch")
    faulty = dict.fromkeys(
        ["cancelling", "clamped gradient", "detached", "ignored upstream", "nan at a join", "crash"], "faulty"
    )
    assert failing(found) == faulty | {"hang": "undecided"}
    assert "wrong-value, moderate inputs" in found["cancelling"]["faults"]
    for argument in "ab":
        assert (
            f"wrong-value, moderate inputs, derivative in {argument}" in found["clamped gradient"]["faults"]
        )
    assert found["crash"]["faults"] == ["non-finite, crash at moderate inputs"]
    assert "x = 1.0 took over 2 s" in found["hang"]["text"]
    assert "batches of up to" in found["batched gradient"]["text"]
    assert {name for name, outcome in found.items() if "without a guard" in outcome["text"]} == {
        "unpicklable"
    }


@pytest.mark.slow
def test_jax():
    found = outcomes("jax")
    assert failing(found) == {"nan gradient": "faulty", "crash": "faulty"}
    assert "non-finite, nan at moderate inputs, derivative in x" in found["nan gradient"]["faults"]
    assert "judged in float32" in found["by name"]["text"]
    assert "in float64" in found["double"]["text"]

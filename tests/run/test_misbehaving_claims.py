"""Each claim that misbehaves gets its own verdict, and the others still run."""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest

import verify
from verify import Settings, examine, exp, reals

CLAIMS = """
import os, sys
from verify import check, claim, reals

@check("hangs")
def hangs():
    while True:
        pass

@claim("raises")
def raises(let):
    raise KeyError("planted")

@check("exits")
def exits():
    sys.exit(0)

@check("interrupts")
def interrupts():
    raise KeyboardInterrupt

@check("crashes")
def crashes():
    os._exit(0)

@claim("impossible")
def impossible(let):
    x = let("x", reals())
    let.assume(x * x < 0)
    return x == 1

print("while importing")

@check("prints")
def prints():
    print("from Python")
    os.write(1, b"from C")
    return True

@claim("square")
def square(let):
    x = let("x", reals())
    return x * x >= 0
"""


def test_each_gets_its_verdict_and_the_run_gives_no_answer(project):
    project.write("claims.py", CLAIMS)
    run = project.verify("claims.py", "--timeout", 2, "--cases", 50, "--json")
    claims = {claim["id"]: claim for claim in json.loads(run.stdout)["claims"]}
    assert {id: claim["verdict"] for id, claim in claims.items()} == {
        "hangs": "undecided",
        "raises": "error",
        "exits": "error",
        "interrupts": "error",
        "crashes": "error",
        "impossible": "vacuous",
        "prints": "tested",
        "square": "proved",
    }
    assert run.returncode == 3
    assert claims == project.results()
    assert "planted" in claims["raises"]["reason"]
    assert "--timeout 2" in claims["hangs"]["rerun"]
    assert all(words in run.stderr for words in ("while importing", "from Python", "from C"))
    assert "Traceback" not in run.stderr


def judged(conclusion):
    made = verify.claim("planted")(lambda let: conclusion(let("x", reals(above=0))))
    return examine(made, Settings(cases=50))


@pytest.mark.parametrize(
    "conclusion",
    [
        lambda x: x + float("nan") == x,
        lambda x: x <= float("nan"),
        lambda x: ~(x > float("nan")),
        # The divisor is a ball around 0 at every precision, so the quotient is a NaN ball.
        lambda x: 1 / (exp(x + 1) - exp(x) * exp(1)) == 1,
        lambda x: 1 / (exp(x + 1) - exp(x) * exp(1)) <= 1,
    ],
)
def test_a_nan_neither_passes_nor_refutes(conclusion):
    result = judged(conclusion)
    assert result.verdict in ("undecided", "error")
    assert result.status == 3


@pytest.mark.parametrize(
    "conclusion",
    [
        lambda x: 0.1 * x == x / 10,
        lambda x: (1 / 3) * x * 3 >= x,
        lambda x: (x**3) ** (1 / 3) == x,
        lambda x: (0.1 + 0.2) * x <= 3 * x / 10,
        lambda x: (2**0.5 * x) ** 2 == 2 * x**2,
        lambda x: (1 - 0.9) * x >= x / 10,
    ],
)
def test_a_rounded_float_never_refutes_a_true_claim(conclusion):
    assert judged(conclusion).verdict != "refuted"


def test_an_expected_refutation_must_be_found():
    as_printed = verify.check("it-as-printed", n=verify.sizes(1, 9))
    found, missing = (examine(as_printed(body)) for body in (lambda n: n < 5, lambda n: n > 0))
    assert (found.verdict, found.status) == ("refuted", 0)
    assert (missing.verdict, missing.status) == ("tested", 1)


def is_running(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def twice(group, number):
    os.killpg(group, number)
    time.sleep(0.001)
    os.killpg(group, number)


def start(project, *arguments):
    # A shell starts background jobs with Ctrl-C ignored, and children inherit that.
    return subprocess.Popen(
        [sys.executable, "-m", "verify", *arguments],
        cwd=project.folder,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


@pytest.mark.parametrize(
    ("send", "number", "status", "early"),
    [
        pytest.param(os.killpg, signal.SIGINT, 130, False, id="ctrl-c"),
        pytest.param(os.killpg, signal.SIGINT, 130, True, id="ctrl-c-while-workers-start"),
        pytest.param(twice, signal.SIGINT, 130, False, id="ctrl-c-twice"),
        pytest.param(os.kill, signal.SIGINT, 130, False, id="parent-interrupted"),
        pytest.param(os.kill, signal.SIGKILL, -9, False, id="parent-killed"),
    ],
)
def test_stopping_leaves_no_worker_and_the_old_report(project, send, number, status, early):
    project.write(
        "claims.py",
        """
        from pathlib import Path
        from verify import check

        for index in range(4):
            @check(f"spins-{index}")
            def spins():
                Path("started").touch()
                while True:
                    pass
        """,
    )
    last_run = '{"format": 1, "run": {"seed": 7}}'
    old = project.write("out/results.json", last_run)
    run = start(project, "claims.py", "--out", "out", "--jobs", "2")
    try:
        if early:
            wait_until(lambda: psutil.Process(run.pid).children())
            time.sleep(0.1)
        else:
            wait_until((project.folder / "started").exists)
        descendants = psutil.Process(run.pid).children(recursive=True)
        assert descendants
        send(run.pid, number)
        _, errors = run.communicate(timeout=60)
        wait_until(lambda: not any(map(is_running, descendants)))
    finally:
        with suppress(ProcessLookupError):
            os.killpg(run.pid, signal.SIGKILL)
    assert run.returncode == status
    assert number == signal.SIGKILL or "Traceback" not in errors
    assert list(old.parent.iterdir()) == [old]
    assert old.read_text() == last_run


def test_an_interrupted_run_reports_what_it_decided(project):
    project.write(
        "claims.py",
        """
        import itertools, time
        from pathlib import Path
        from verify import check, sizes

        check("finished")(lambda: True)
        calls = itertools.count()

        @check("under-way", n=sizes(0, 10**6))
        def under_way(n):
            if next(calls) == 20:
                time.sleep(0.5)
                Path("started").touch()
                time.sleep(100)
            return True

        check("not-begun")(lambda: True)
        """,
    )
    with start(project, "claims.py", "--jobs", "1") as run:
        wait_until((project.folder / "started").exists)
        twice(run.pid, signal.SIGINT)
        _, errors = run.communicate(timeout=60)
    assert (run.returncode, "Traceback" in errors) == (130, False)
    found = {id: (claim["verdict"], claim["cases"]["decided"]) for id, claim in project.results().items()}
    assert found == {"finished": ("tested", 1), "under-way": ("undecided", 20), "not-begun": ("undecided", 0)}
    assert project.results()["under-way"]["reason"] == "the run was interrupted"

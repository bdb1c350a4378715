"""What a claim may do in its process, and what is left of it when that is stopped."""

import os
import pty
import subprocess
import sys
from contextlib import suppress

import pytest

from verify import check
from verify.kernel.evidence import Counts, Evidence, KindEvidence, Witness
from verify.run.guard.process import Stopped
from verify.run.results import Examination, Result

CLAIMS = """
    import itertools, multiprocessing, os, random, time
    from hypothesis import strategies as st
    from verify import check, claim, reals, sizes

    with open("imports", "a") as log:
        log.write("x")
    random.seed(1)
    calls = itertools.count()

    for name in ("first", "second"):
        check(name)(lambda: next(calls) == 0 and random.random() == random.Random(1).random())

    @check("pool")
    def pool():
        with multiprocessing.Pool(1) as workers:
            return workers.map(abs, [-1]) == [1]

    @check("crashes-beside-its-child")
    def crashes():
        multiprocessing.Process(target=time.sleep, args=(1000,)).start()
        os._exit(7)

    def slowly(n):
        time.sleep(0.2 * (next(calls) < 8))
        return n

    @claim("slow-draws", n=st.integers(0, 10**6).map(slowly))
    def slow_draws(let, n):
        return let("x", reals()) ** 2 + n >= 0

    @check("hangs-late", n=sizes(0, 10**6))
    def hangs_late(n):
        return next(calls) < 205 or time.sleep(1000)

    for name in ("hangs-in-shrinking", "hangs-in-shrinking-as-printed"):
        @check(name, n=sizes(0, 10**6))
        def hangs_in_shrinking(n, failed=[]):
            time.sleep(1000 * len(failed))
            failed += [n] * (n > 1000)
            return not failed
"""


@pytest.fixture(scope="module")
def judged(new_project):
    """One run, under a TMPDIR that is too long for the name of a socket."""
    project = new_project()
    project.write("claims.py", CLAIMS)
    scratch = project.folder / ("t" * 110)
    scratch.mkdir()
    run = project.python("-m", "verify", "claims.py", "--timeout", 1, "--jobs", 4, TMPDIR=str(scratch))
    assert "Traceback" not in run.stderr
    assert not list(scratch.iterdir())
    return project


def test_a_file_is_imported_once_for_all_its_claims_which_begin_alike(judged):
    # The command itself imports it too, to list them.
    assert (judged.folder / "imports").read_text() == "xx"
    assert [judged.results()[id]["verdict"] for id in ("first", "second")] == ["tested", "tested"]


def test_a_check_may_start_processes(judged):
    assert judged.results()["pool"]["verdict"] == "tested"
    assert judged.results()["crashes-beside-its-child"]["reason"] == "its process died with exit code 7"


def test_drawing_structures_is_no_hang(judged):
    assert judged.results()["slow-draws"]["verdict"] == "tested"


@pytest.mark.parametrize(
    ("id", "verdict"),
    [("hangs-in-shrinking", "refuted"), ("hangs-in-shrinking-as-printed", "undecided")],
)
def test_a_stopped_claim_keeps_its_witness_and_does_not_pass_by_it(judged, id, verdict):
    claim = judged.results()[id]
    assert (claim["verdict"], claim["timed_out"]) == (verdict, True)
    assert int(claim["witness"]["n"]) > 1000


def test_a_stopped_claim_keeps_its_counts(judged):
    claim = judged.results()["hangs-late"]
    assert (claim["verdict"], claim["cases"]["decided"]) == ("undecided", 205)


@pytest.mark.parametrize("why", [Stopped(), Stopped(timeout=1), Stopped("it died")])
@pytest.mark.parametrize(("id", "witness"), [("true", None), ("false-as-printed", Witness({}))])
def test_nothing_that_was_stopped_passes(why, id, witness):
    kind = KindEvidence(Counts(1000), wanted=1, witness=witness, is_proved=not witness)
    claim, whole = check(id)(lambda: True), Examination(Evidence({"a": kind}))
    assert Result.of(claim, whole).status == 0
    assert Result.of(claim, Examination.stopped(why, whole)).status == 3


def test_a_file_whose_import_would_not_survive_a_fork_is_imported_for_each_claim(project):
    project.write(
        "threads.py",
        """
        from concurrent.futures import ThreadPoolExecutor
        from verify import check

        pool = ThreadPoolExecutor(1)
        pool.submit(int).result()
        check("thread")(lambda: pool.submit(abs, -1).result() == 1)
        """,
    )
    project.write(
        "files.py",
        """
        from verify import check

        data = open(__file__)
        for name in ("first", "second"):
            check(name)(lambda: data.read() != "")
        """,
    )
    assert project.verify("threads.py", "files.py", "--timeout", 5).returncode == 0


@pytest.mark.parametrize(
    ("arguments", "words"),
    [(["slow.py"], b"sleeper: "), (["audit", "slow.py:f", "--as", "x", "--args", "x"], b"working: ")],
)
def test_slow_work_shows_progress_on_a_terminal(project, arguments, words):
    project.write(
        "slow.py",
        """
        import time
        from verify import check

        def f(x):
            time.sleep(100)

        check("sleeper")(lambda: f(0))
        """,
    )
    screen, terminal = pty.openpty()
    command, shown = [sys.executable, "-m", "verify", *arguments], b""
    environment = os.environ | {"TERM": "xterm"}
    with subprocess.Popen(command, cwd=project.folder, stderr=terminal, env=environment) as run:
        os.close(terminal)
        with suppress(OSError):
            while b"cases decided" not in shown and (more := os.read(screen, 4096)):
                shown += more
        run.terminate()
    os.close(screen)
    assert words in shown
    assert b"0 cases decided" in shown
    assert run.returncode == 130

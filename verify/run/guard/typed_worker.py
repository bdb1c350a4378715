"""Works on typed text in a process of its own, which ends itself if one case hangs.

It is forked where that is safe, which saves importing everything twice. Elsewhere, as beside a notebook's
threads, it is a new interpreter: a spawned `multiprocessing` worker would run the caller's script again.
"""

from __future__ import annotations

import faulthandler
import multiprocessing
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from tempfile import TemporaryFile
from typing import IO, TypeVar

from verify.kernel.numbers import meter
from verify.run.claims import Claim
from verify.run.examine import gather
from verify.run.results import Examination, Result
from verify.run.typed_claims import claim_of
from verify.search.settings import Settings
from verify.syntax.typed.arguments import Typed

_PULSE_SECONDS = 0.1
T = TypeVar("T")


@dataclass(frozen=True)
class Stopped:
    """A worker gave no result. It timed out, unless `death` says otherwise."""

    death: str = ""


def _forked(task: Callable[[], object], timeout: float) -> subprocess.CompletedProcess[bytes]:
    with TemporaryFile() as output, TemporaryFile() as errors:
        worker = multiprocessing.get_context("fork").Process(
            target=_work, args=(task, timeout, output, errors), daemon=True
        )
        worker.start()
        try:
            worker.join()
        finally:
            worker.kill()
        output.seek(0)
        errors.seek(0)
        return subprocess.CompletedProcess([], worker.exitcode or 0, output.read(), errors.read())


def _started_anew(task: Callable[[], object], timeout: float) -> subprocess.CompletedProcess[bytes]:
    return subprocess.run(
        [sys.executable, "-P", "-m", __name__],
        input=pickle.dumps((task, timeout)),
        capture_output=True,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
        check=False,
    )


def guarded(task: Callable[[], T], timeout: float, *, fork: bool) -> T | Stopped:
    """The result of a task that can be pickled. Only a process without threads may ask to `fork`."""
    worker = (_forked if fork and sys.platform == "linux" else _started_anew)(task, timeout)
    if worker.returncode == 0:
        result: T = pickle.loads(worker.stdout)
        return result
    if b"Timeout (" in worker.stderr:
        return Stopped()
    last_words = worker.stderr.decode(errors="replace").strip().rpartition("\n")[2]
    return Stopped(f"its process died with exit code {worker.returncode}: {last_words}".removesuffix(": "))


def _gathered(typed: Typed, settings: Settings) -> Examination:
    return gather(claim_of(typed.to_dict()), settings)


def examine_guarded(claim: Claim, typed: Typed, settings: Settings, *, fork: bool = False) -> Result:
    """The result for `claim`, which was made of `typed`."""
    found = guarded(partial(_gathered, typed, settings), settings.timeout, fork=fork)
    if isinstance(found, Stopped):
        found = Examination.failed(found.death) if found.death else Examination.stopped(settings.timeout)
    return Result.of(claim, found, {"typed": typed.to_dict()}, typed.command(settings))


def _pulse(timeout: float, errors: IO[bytes]) -> None:
    """Put the deadline off while cases get done. The watchdog is C, so it also stops a call into Arb."""
    parent, seen = os.getppid(), meter.cases
    while os.getppid() == parent:
        if meter.cases != seen:
            seen = meter.cases
            faulthandler.dump_traceback_later(timeout, exit=True, file=errors)
        time.sleep(_PULSE_SECONDS)
    os._exit(1)


def _work(task: Callable[[], object], timeout: float, output: IO[bytes], errors: IO[bytes]) -> None:
    # Ctrl-C is the parent's to handle.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    faulthandler.dump_traceback_later(timeout, exit=True, file=errors)
    threading.Thread(target=_pulse, args=(timeout, errors), daemon=True).start()
    pickle.dump(task(), output)
    output.flush()


if __name__ == "__main__":
    _task, _timeout = pickle.load(sys.stdin.buffer)
    _work(_task, _timeout, sys.stdout.buffer, sys.stderr.buffer)

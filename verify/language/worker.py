"""Judges a typed claim in a process of its own, which ends itself if one case hangs.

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
from tempfile import TemporaryFile
from typing import IO

from verify.engine import heartbeat
from verify.engine.certificate import set_origin
from verify.engine.claims import Claim
from verify.engine.results import Result, Verdict
from verify.engine.settings import Settings
from verify.language.claims import claim_of
from verify.language.typed import Typed

_PULSE_SECONDS = 0.1


def _forked(claim: Claim, settings: Settings) -> subprocess.CompletedProcess[bytes]:
    with TemporaryFile() as output, TemporaryFile() as errors:
        worker = multiprocessing.get_context("fork").Process(
            target=_work, args=(claim, settings, output, errors), daemon=True
        )
        worker.start()
        try:
            worker.join()
        finally:
            worker.kill()
        output.seek(0)
        errors.seek(0)
        return subprocess.CompletedProcess([], worker.exitcode or 0, output.read(), errors.read())


def _started_anew(typed: Typed, settings: Settings) -> subprocess.CompletedProcess[bytes]:
    return subprocess.run(
        [sys.executable, "-P", "-m", __name__],
        input=pickle.dumps((typed, settings)),
        capture_output=True,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
        check=False,
    )


def examine_guarded(claim: Claim, typed: Typed, settings: Settings, *, fork: bool = False) -> Result:
    """The result for `claim`, which was made of `typed`. Only a process without threads may ask to `fork`."""
    worker = _forked(claim, settings) if fork and sys.platform == "linux" else _started_anew(typed, settings)
    if worker.returncode == 0:
        result: Result = pickle.loads(worker.stdout)
    elif b"Timeout (" in worker.stderr:
        reason = f"one case took over {settings.timeout:g} s, so the claim was stopped"
        result = Result.of(claim, Verdict.UNDECIDED, reason)
        result.timed_out = True
    else:
        last_words = worker.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        reason = f"its process died with exit code {worker.returncode}: {last_words}"
        result = Result.of(claim, Verdict.ERROR, reason.removesuffix(": "))
    set_origin(result, {"typed": typed.to_dict()})
    result.rerun = typed.command(settings)
    return result


def _pulse(timeout: float, errors: IO[bytes]) -> None:
    """Put the deadline off while cases get done. The watchdog is C, so it also stops a call into Arb."""
    parent, seen = os.getppid(), heartbeat.count
    while os.getppid() == parent:
        if heartbeat.count != seen:
            seen = heartbeat.count
            faulthandler.dump_traceback_later(timeout, exit=True, file=errors)
        time.sleep(_PULSE_SECONDS)
    os._exit(1)


def _work(claim: Claim, settings: Settings, output: IO[bytes], errors: IO[bytes]) -> None:
    from verify.engine.examine import examine

    # Ctrl-C is the parent's to handle.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    faulthandler.dump_traceback_later(settings.timeout, exit=True, file=errors)
    threading.Thread(target=_pulse, args=(settings.timeout, errors), daemon=True).start()
    pickle.dump(examine(claim, settings), output)
    output.flush()


if __name__ == "__main__":
    _typed, _settings = pickle.load(sys.stdin.buffer)
    _work(claim_of(_typed.to_dict()), _settings, sys.stdout.buffer, sys.stderr.buffer)

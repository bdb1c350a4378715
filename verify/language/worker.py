"""Judges a typed claim in a process of its own, which ends itself if one case hangs.

`multiprocessing` would import the caller's script again, or fork a notebook's threads.
"""

from __future__ import annotations

import faulthandler
import os
import pickle
import subprocess
import sys
import threading
import time

from verify.engine import heartbeat
from verify.engine.certificate import set_origin
from verify.engine.claims import Claim
from verify.engine.results import Result, Verdict
from verify.engine.settings import Settings
from verify.language.claims import claim_of
from verify.language.typed import Typed

_PULSE_SECONDS = 0.1


def examine_guarded(claim: Claim, typed: Typed, settings: Settings) -> Result:
    """The result for `claim`, which was made of `typed`."""
    worker = subprocess.run(
        [sys.executable, "-P", "-m", __name__],
        input=pickle.dumps((typed, settings)),
        capture_output=True,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
        check=False,
    )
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


def _pulse(timeout: float) -> None:
    """Put the deadline off while cases get done. The watchdog is C, so it also stops a call into Arb."""
    parent, seen = os.getppid(), heartbeat.count
    while os.getppid() == parent:
        if heartbeat.count != seen:
            seen = heartbeat.count
            faulthandler.dump_traceback_later(timeout, exit=True)
        time.sleep(_PULSE_SECONDS)
    os._exit(1)


def _work() -> None:
    from verify.engine.examine import examine

    typed, settings = pickle.load(sys.stdin.buffer)
    claim = claim_of(typed.to_dict())
    faulthandler.dump_traceback_later(settings.timeout, exit=True)
    threading.Thread(target=_pulse, args=(settings.timeout,), daemon=True).start()
    pickle.dump(examine(claim, settings), sys.stdout.buffer)


if __name__ == "__main__":
    _work()

"""Does a task in a process of its own, which ends itself if one case hangs or if its parent is gone."""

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
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any, Literal, NoReturn, TypeAlias, TypeVar

from verify.kernel.numbers import meter

# Only a process without threads may ask to "fork", and only on Linux does it get that. "anew" is a plain
# interpreter, which unlike a spawned `multiprocessing` worker does not run the caller's script again.
Start: TypeAlias = Literal["fork", "forkserver", "spawn", "anew"]
T = TypeVar("T")

_PULSE_SECONDS = 0.1
# Imports are slow on a cold or busy machine, however short the timeout for a case is.
_STARTUP_SECONDS = 60


def guarded(
    task: Callable[[], Iterator[T]], timeout: float, start: Start, *, otherwise: Callable[[float, str], T]
) -> T:
    """The last result that `task()` yields before its process ends. Task and results are pickled.

    The call itself may take as long as imports do. After it, each case has `timeout` seconds. If there is no
    result, it is `otherwise(timeout, death)`, where `death` is empty if the time ran out.
    """
    with TemporaryDirectory() as folder:
        result, alarm = Path(folder, "result"), Path(folder, "alarm")
        job = partial(_work, task, timeout, result, alarm)
        is_anew = start == "anew" or (start == "fork" and sys.platform != "linux")
        ending = _run_anew(job) if is_anew else _run(job, start)
        if result.exists():
            last: T = pickle.loads(result.read_bytes())
            return last
        timed_out = alarm.exists() and alarm.read_bytes()
    return otherwise(timeout, "" if timed_out else f"its process died with exit code {ending}")


def _run(job: Callable[[], None], start: Start) -> str:
    """The exit code."""
    # The workers of a pool are often daemons, which may have no children. Ours end when their parent does.
    multiprocessing.current_process().daemon = False
    context: Any = multiprocessing.get_context(start)
    worker = context.Process(target=job, daemon=True)
    worker.start()
    try:
        worker.join()
    finally:
        worker.kill()
        worker.join()
    return str(worker.exitcode)


def _run_anew(job: Callable[[], None]) -> str:
    """The exit code, and the last line that it printed."""
    worker = subprocess.run(
        [sys.executable, "-P", "-c", "import pickle, sys; pickle.load(sys.stdin.buffer)()"],
        input=pickle.dumps(job),
        capture_output=True,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
        check=False,
    )
    last_words = worker.stderr.decode(errors="replace").strip().rpartition("\n")[2]
    return f"{worker.returncode}: {last_words}".removesuffix(": ")


def _work(task: Callable[[], Iterator[object]], timeout: float, result: Path, alarm: Path) -> NoReturn:
    # Ctrl-C is the parent's to handle.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    log, draft = alarm.open("wb"), result.with_suffix(".draft")
    _allow(max(timeout, _STARTUP_SECONDS), log)
    results = task()
    _allow(timeout, log)
    threading.Thread(target=_pulse, args=(timeout, log), daemon=True).start()
    for found in results:
        draft.write_bytes(pickle.dumps(found))
        draft.replace(result)
        _allow(timeout, log)
    # A thread that the task left running must not keep the parent waiting.
    os._exit(0)


def _allow(seconds: float, log: IO[bytes]) -> None:
    """Set the deadline. The watchdog is C, so it also stops a call into Arb, and it says so in `log`."""
    faulthandler.dump_traceback_later(seconds, exit=True, file=log)


def _pulse(timeout: float, log: IO[bytes]) -> None:
    """Put the deadline off while cases get done, and end the process if its parent is gone."""
    # To the system, the parent may be a fork server, which lives as long as its workers do.
    parent, pid, seen = multiprocessing.parent_process(), os.getppid(), meter.cases
    while parent.is_alive() if parent else os.getppid() == pid:
        if meter.cases != seen:
            seen = meter.cases
            _allow(timeout, log)
        time.sleep(_PULSE_SECONDS)
    os._exit(1)

"""Judges a claim in a process of its own, so that a crash or a hang costs that claim only.

A fresh process also makes runs repeat: what Hypothesis draws depends on which modules are imported.
"""

from __future__ import annotations

import gc
import multiprocessing
import os
import signal
import sys
import threading
import time
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from tempfile import TemporaryDirectory

from verify.kernel.numbers import meter
from verify.run.examine import gather
from verify.run.loading import claims_in, import_root
from verify.run.plots import computed
from verify.run.results import Examination
from verify.search.settings import Settings
from verify.search.trial import explain_exception

_PULSE_SECONDS = 0.2
# Imports are slow on a cold or busy machine, however short the timeout for a case is.
_STARTUP_SECONDS = 60
_UNFINISHED_PLOT = "it took too long, or its process died"
_PRELOADED = ["verify.run.guard.isolation", "verify.run.guard.warm_up"]
_starting = threading.Lock()


def _start_fork_server() -> None:
    """Start it on this process's import path.

    It is a `python -c`, which would look in the current folder first, and in a clone find another `verify`.
    """
    from multiprocessing import forkserver

    with _starting:
        before = {name: os.environ.get(name) for name in ("PYTHONSAFEPATH", "PYTHONPATH")}
        os.environ.update(PYTHONSAFEPATH="1", PYTHONPATH=os.pathsep.join(map(os.path.abspath, sys.path)))
        try:
            forkserver.set_forkserver_preload(_PRELOADED)
            forkserver.ensure_running()
        finally:
            for name, value in before.items():
                if value is None:
                    del os.environ[name]
                else:
                    os.environ[name] = value


def examine_isolated(path: Path, id: str, settings: Settings) -> Examination:
    """Judge the claim `id` of the file `path`."""
    if "forkserver" in multiprocessing.get_all_start_methods():
        _start_fork_server()
        start = multiprocessing.get_context("forkserver").Process
    else:
        start = multiprocessing.get_context("spawn").Process  # type: ignore[assignment]
    # The workers of a pool are often daemons, which may have no children. Ours end when their parent does.
    multiprocessing.current_process().daemon = False
    receiver, sender = multiprocessing.Pipe(duplex=False)
    with receiver, TemporaryDirectory() as scratch:
        worker = start(target=_work, args=(sender, path, id, settings, scratch), daemon=True)
        with sender:
            worker.start()
        judged: Examination | None = None
        try:
            patience = max(settings.timeout, _STARTUP_SECONDS)
            while receiver.poll(patience):
                if (message := receiver.recv()) is not None:
                    judged, is_final = message
                    if is_final:
                        break
                patience = settings.timeout
            return judged or Examination.stopped(settings.timeout)
        except EOFError:
            worker.join(1)
            return judged or Examination.failed(f"its process died with exit code {worker.exitcode}")
        finally:
            worker.kill()
            worker.join()


def _work(sender: Connection, path: Path, id: str, settings: Settings, scratch: str) -> None:
    from hypothesis.configuration import set_hypothesis_home_dir

    # Ctrl-C is the parent's to handle, and standard output is its to write.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.dup2(2, 1)
    # Scripts that a claim starts must find the files beside them.
    os.environ.pop("PYTHONSAFEPATH", None)
    sys.stdout = sys.stderr
    set_hypothesis_home_dir(scratch)
    # Graphs are many small objects without cycles, on which frequent collections spend a tenth of a run.
    gc.freeze()
    gc.set_threshold(50_000)
    [claim] = [claim for claim in claims_in(path) if claim.id == id]
    sending = threading.Lock()
    threading.Thread(target=_pulse, args=(sender, sending), daemon=True).start()
    with import_root(path):
        examination = gather(claim, settings)
        if claim.plot:
            # The evidence goes first, so that not even a plot that hangs or crashes can change it.
            with sending:
                sender.send((examination.with_details(plot_failure=_UNFINISHED_PLOT), False))
            try:
                examination = examination.with_details(plot=computed(claim.plot))
            except Exception as error:
                examination = examination.with_details(plot_failure=explain_exception(error))
    with sending:
        sender.send((examination, True))


def _pulse(sender: Connection, sending: threading.Lock) -> None:
    """Report progress while there is some, and end the process if its parent is gone."""
    parent, reported = multiprocessing.parent_process(), None
    assert parent is not None
    with suppress(OSError):
        while parent.is_alive():
            if meter.cases != reported:
                reported = meter.cases
                with sending:
                    sender.send(None)
            time.sleep(_PULSE_SECONDS)
    os._exit(1)

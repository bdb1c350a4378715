"""Judges a claim in a process of its own, so that a crash or a hang costs that claim only.

A fresh process also makes runs repeat: what Hypothesis draws depends on which modules are imported.
"""

from __future__ import annotations

import gc
import multiprocessing
import os
import sys
import threading
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from verify.run.claims import Claim
from verify.run.examine import gather
from verify.run.guard.worker import Start, guarded
from verify.run.loading import claims_in, import_root
from verify.run.plots import computed
from verify.run.results import Examination
from verify.search.settings import Settings
from verify.search.trial import explain_exception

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
    start: Start = "spawn"
    if "forkserver" in multiprocessing.get_all_start_methods():
        _start_fork_server()
        start = "forkserver"
    with TemporaryDirectory() as scratch:
        task = partial(_load, path, id, settings, scratch)
        return guarded(task, settings.timeout, start, otherwise=Examination.stopped)


def _load(path: Path, id: str, settings: Settings, scratch: str) -> Iterator[Examination]:
    """Import the claim now. It is judged once its results are asked for, and so under the timeout."""
    from hypothesis.configuration import set_hypothesis_home_dir

    # Standard output is the parent's to write.
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    # Scripts that a claim starts must find the files beside them.
    os.environ.pop("PYTHONSAFEPATH", None)
    set_hypothesis_home_dir(scratch)
    # Graphs are many small objects without cycles, on which frequent collections spend a tenth of a run.
    gc.freeze()
    gc.set_threshold(50_000)
    [claim] = [claim for claim in claims_in(path) if claim.id == id]
    return _examinations(claim, path, settings)


def _examinations(claim: Claim, path: Path, settings: Settings) -> Iterator[Examination]:
    with import_root(path):
        examination = gather(claim, settings)
        if claim.plot:
            # The evidence goes first, so that not even a plot that hangs or crashes can change it.
            yield examination.with_details(plot_failure=_UNFINISHED_PLOT)
            try:
                examination = examination.with_details(plot=computed(claim.plot))
            except Exception as error:
                examination = examination.with_details(plot_failure=explain_exception(error))
    yield examination

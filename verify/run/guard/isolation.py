"""Judges each claim of a file in a process of its own, without importing anything for it.

One server imports the engine. A copy of it imports a claim file, and is copied in turn for each claim there.
So every claim begins in the same state, whatever else is run. That makes runs repeat, as what Hypothesis
draws depends on which modules are imported.
"""

from __future__ import annotations

import atexit
import gc
import inspect
import os
import sys
import threading
from collections import Counter
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory

import verify
from verify.errors import InputError
from verify.run.baseline.sources import read_ahead
from verify.run.claims import Claim
from verify.run.examine import gather
from verify.run.guard.process import STARTUP_SECONDS, Fresh, Start, Stopped, survives_a_fork
from verify.run.guard.server import Server
from verify.run.guard.watch import is_interrupted
from verify.run.guard.worker import guarded
from verify.run.loading import claims_in, import_root
from verify.run.plots import computed
from verify.run.results import Examination
from verify.run.typed_claims import typed_examinations
from verify.search.mutants.mutation import source_of
from verify.search.settings import Settings
from verify.search.structures import explore
from verify.search.trial import explain_exception
from verify.syntax.typed.arguments import Typed

_UNFINISHED_PLOT = "it took too long, or its process died"


@dataclass(frozen=True)
class _Source:
    """A claim file, and the surroundings in which it is imported."""

    path: Path
    reader: str
    folder: Path = field(default_factory=Path.cwd)
    import_path: tuple[str, ...] = field(default_factory=lambda: tuple(sys.path))


class _Servers:
    """Those of one process. They outlast a run, as pytest and Dask ask for one claim at a time."""

    def __init__(self) -> None:
        self._scratch = TemporaryDirectory(ignore_cleanup_errors=True)
        self.scratch = self._scratch.name
        self._lock = threading.Lock()
        self._engine: Server | None = None
        self._files: dict[_Source, Server] = {}
        self._users: Counter[_Source | None] = Counter()
        atexit.register(self._close, os.getpid())

    def _close(self, owner: int) -> None:
        if os.getpid() == owner:
            for server in filter(None, [*self._files.values(), self._engine]):
                server.close()
            self._scratch.cleanup()

    @contextmanager
    def start_for(
        self, source: _Source | None, timeout: float, is_cancelled: Callable[[], bool]
    ) -> Iterator[Start]:
        """The quickest way to a process in which the claims of `source` work. Typed text needs no file."""
        with self._lock:
            if hasattr(os, "fork") and (self._engine is None or self._engine.is_lost()):
                self._engine = Server(partial(_import_engine, self.scratch), Fresh, of_servers=True)
            engine, file = self._engine, self._files.get(source) if source else None
            if source and engine and engine.is_ready(timeout, is_cancelled) and (not file or file.is_lost()):
                for idle in [other for other in self._files if not self._users[other]]:
                    self._files.pop(idle).close()
                file = self._files[source] = Server(partial(_import_file, source, self.scratch), engine.start)
            self._users[source] += 1
        try:
            ready = (s.start for s in (file, engine) if s and s.is_ready(timeout, is_cancelled))
            yield next(ready, Fresh)
        finally:
            with self._lock:
                self._users[source] -= 1


@cache
def _servers(_process: int) -> _Servers:
    return _Servers()


_making_servers = threading.Lock()


def examine_isolated(
    origin: Path | Typed,
    id: str,
    settings: Settings,
    reader: str,
    is_cancelled: Callable[[], bool] = is_interrupted,
) -> Examination:
    """Judge the claim `id` of a file, or a typed one. The file is read again for each new `reader`."""
    with _making_servers:
        servers = _servers(os.getpid())
    source, startup = None, max(settings.timeout, STARTUP_SECONDS)
    if isinstance(origin, Typed):
        task = partial(typed_examinations, origin, settings)
    else:
        source = _Source(origin, reader)
        task = partial(_load, source, id, settings, servers.scratch)
    try:
        with servers.start_for(source, startup, is_cancelled) as start:
            return guarded(
                task,
                settings.timeout,
                start,
                otherwise=Examination.stopped,
                name=id,
                is_cancelled=is_cancelled,
            )
    except Stopped as why:
        return Examination.stopped(why)


def _warm_up() -> None:
    """Hypothesis reads the source of each new module at its next draws, which no copy should do again."""
    from hypothesis import strategies as st

    explore({"n": st.integers()}, lambda structure: False, seed="", most=50)


@cache
def _import_engine(scratch: str) -> bool:
    from hypothesis.configuration import set_hypothesis_home_dir

    set_hypothesis_home_dir(scratch)
    # Few claims need NumPy.
    for name in sorted(set(verify.__all__) - {"float64"}):
        getattr(verify, name)
    # In an editable install, Hypothesis would take the engine for the user's code, and draw its constants.
    # Reading them takes a second. It passes over a module that has no file, once and for all.
    own = [module for name, module in sys.modules.items() if name.partition(".")[0] == "verify"]
    files = [vars(module).pop("__file__") for module in own]
    _warm_up()
    for module, file in zip(own, files, strict=True):
        module.__file__ = file
    # Graphs are many small objects without cycles, on which frequent collections spend a tenth of a run.
    gc.freeze()
    gc.set_threshold(500_000)
    return True


@cache
def _claims(source: _Source, scratch: str) -> dict[str, Claim]:
    _import_engine(scratch)
    os.chdir(source.folder)
    sys.path[:] = source.import_path
    claims = {claim.id: claim for claim in claims_in(source.path)}
    _warm_up()
    gc.freeze()
    return claims


def _import_file(source: _Source, scratch: str) -> bool:
    """Whether copies will do. They would lack the file's threads, and share the files that it left open."""
    descriptors = _open_descriptors()
    try:
        claims = _claims(source, scratch).values()
    except InputError:
        return False
    # Mutants and baselines need the syntax of the whole file. Parsing it for each claim would be quadratic.
    for module in filter(None, map(sys.modules.get, {claim.made_at[0] for claim in claims})):
        read_ahead(module)
    for body in {inspect.getmodule(claim.body): claim.body for claim in claims}.values():
        with suppress(SyntaxError):
            source_of(body)
    return survives_a_fork() and threading.active_count() == 1 and _open_descriptors() <= descriptors


def _open_descriptors() -> int:
    with suppress(OSError):
        return len(os.listdir("/dev/fd"))
    return 0


def _load(source: _Source, id: str, settings: Settings, scratch: str) -> Generator[Examination, None, None]:
    """Find the claim now. It is judged once its results are asked for, and so under the timeout."""
    return _examinations(_claims(source, scratch)[id], source.path, settings)


def _examinations(claim: Claim, path: Path, settings: Settings) -> Generator[Examination, None, None]:
    with import_root(path):
        try:
            examination = gather(claim, settings)
        except KeyboardInterrupt as error:
            # The terminal's interrupts go to the parent, so the claim raised this one.
            examination = Examination.failed(explain_exception(error))
        if claim.plot:
            # The evidence goes first, so that not even a plot that hangs or crashes can change it.
            yield examination.with_details(plot_failure=_UNFINISHED_PLOT)
            try:
                examination = examination.with_details(plot=computed(claim.plot))
            except Exception as error:
                examination = examination.with_details(plot_failure=explain_exception(error))
    yield examination

"""A process that prepares once, and is then copied for each job. It needs `os.fork`.

`multiprocessing` has such a server, but only one, and behind a socket whose path a long TMPDIR overflows.
Here the ends of unnamed sockets are handed over, so a copy talks straight to the process that asked for it.
"""

from __future__ import annotations

import pickle
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from multiprocessing import Pipe
from multiprocessing.connection import Connection, wait
from multiprocessing.reduction import recv_handle, send_handle

from verify.run.guard.process import PULSE_SECONDS, Forked, Job, Process, Start, Stopped


class Server:
    def __init__(self, prepare: Callable[[], bool], start: Start, *, of_servers: bool = False) -> None:
        """`prepare` runs in the server, and says whether that is fit to be copied."""
        self._process = start(partial(_serve, prepare, 5 * PULSE_SECONDS * of_servers))
        self._lock = threading.Lock()
        self._is_ready: bool | None = None

    def is_ready(self, timeout: float, is_cancelled: Callable[[], bool]) -> bool:
        """Wait until it has prepared, or failed to."""
        with self._lock:
            if self._is_ready is None:
                try:
                    self._is_ready = self._process.receive(timeout, is_cancelled)
                except Stopped:
                    if is_cancelled():
                        raise
                    self._is_ready = False
            return bool(self._is_ready)

    def is_lost(self) -> bool:
        """Whether it has ended although it was not unfit, so that another may take its place."""
        if not self._lock.acquire(blocking=False):
            return False
        try:
            return self._is_ready is not False and not self._process.is_alive()
        finally:
            self._lock.release()

    def start(self, job: Job) -> Process:
        (ours, theirs), (leash, held) = Pipe(), Pipe()
        # If the server is gone, the copy looks as if it had died.
        with self._lock, theirs, held, suppress(OSError):
            self._process.connection.send_bytes(pickle.dumps(job))
            for end in (theirs, held):
                send_handle(self._process.connection, end.fileno(), 0)
        return _Copy(ours, leash)

    def close(self) -> None:
        self._process.close()


class _Copy(Process):
    """Over `leash`, the server is told to end it, and tells its exit code."""

    def __init__(self, connection: Connection, leash: Connection) -> None:
        super().__init__(connection)
        self._leash = leash

    def _has_exited(self) -> bool:
        return self._leash.poll()

    def _kill(self) -> str:
        with self._leash as leash:
            with suppress(OSError):
                leash.send(None)
            # A server that does not answer must not hold up the run.
            with suppress(EOFError, OSError):
                if leash.poll(10):
                    return str(leash.recv())
        return "unknown"


def _unpickled(job: bytes, connection: Connection) -> None:
    """In the copy, so that the server imports nothing on behalf of one job."""
    pickle.loads(job)(connection)


def _serve(prepare: Callable[[], bool], grace: float, orders: Connection) -> None:
    copies: dict[Connection, Forked] = {}
    orders.send(is_fit := prepare())
    try:
        while is_fit:
            ready = wait([orders, *copies], PULSE_SECONDS)
            for leash in [leash for leash, copy in copies.items() if leash in ready or not copy.is_alive()]:
                if leash in ready:
                    leash.recv()
                with leash, suppress(OSError):
                    leash.send(copies.pop(leash).close())
            if orders in ready:
                job = partial(_unpickled, orders.recv_bytes())
                theirs, leash = (Connection(recv_handle(orders)) for _ in range(2))
                copies[leash] = Forked(job, [orders, leash, *copies], theirs)
    finally:
        # The process that asked is gone. A copy that is a server gets the time to end its own copies.
        time.sleep(grace)
        for copy in copies.values():
            copy.close()

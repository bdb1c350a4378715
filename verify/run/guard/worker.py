"""The guard: a task runs in a child process, where a crash or a hang costs that task only."""

from __future__ import annotations

import ctypes
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Generator
from contextlib import closing, suppress
from functools import partial
from multiprocessing.connection import Connection
from typing import Any, Generic, TypeAlias, TypeVar

from verify.kernel.numbers import meter
from verify.run.guard import watch
from verify.run.guard.process import PULSE_SECONDS, STARTUP_SECONDS, Pulse, Start, Stopped, kill_group

T = TypeVar("T")
# The call may take as long as imports do. The steps of its generator are timed.
Task: TypeAlias = Callable[[], Generator[T, Any, None]]

_PR_SET_PDEATHSIG = 1


class Guard(Generic[T]):
    """A task in a process of its own. Each case has `timeout` seconds."""

    def __init__(
        self,
        task: Task[T],
        timeout: float,
        start: Start,
        is_cancelled: Callable[[], bool] = watch.is_interrupted,
    ) -> None:
        self._timeout, self._is_cancelled = timeout, is_cancelled
        self._process = start(partial(_work, task))
        self._has_begun = False

    @property
    def so_far(self) -> Any:
        """The latest account that the task shared, if any."""
        return self._process.so_far

    def step(self, request: object = None) -> T:
        """Send `request` into the generator, and give what it yields. Raises `StopIteration` or `Stopped`."""
        if not self._has_begun:
            self._process.receive(max(self._timeout, STARTUP_SECONDS), self._is_cancelled)
            self._has_begun = True
        with suppress(OSError):
            self._process.connection.send(request)
        yielded: list[T] = self._process.receive(self._timeout, self._is_cancelled)
        return next(iter(yielded))

    def close(self) -> None:
        self._process.close()


def guarded(
    task: Task[T],
    timeout: float,
    start: Start,
    *,
    otherwise: Callable[[Stopped, Any], T],
    name: str = "",
    is_cancelled: Callable[[], bool] = watch.is_interrupted,
) -> T:
    """The last result that `task` yields. If it is stopped before the first, `otherwise(why, so_far)`."""
    results: list[T] = []
    with closing(Guard(task, timeout, start, is_cancelled)) as guard:
        watch.running[name] = time.monotonic(), lambda: guard.so_far
        try:
            while True:
                results.append(guard.step())
        except StopIteration:
            return results[-1]
        except Stopped as why:
            return results[-1] if results else otherwise(why, guard.so_far)
        finally:
            watch.running.pop(name, None)


def _work(task: Task[object], connection: Connection) -> None:
    if sys.platform == "linux":
        # This ends even a call into Arb, which would keep the pulse from noticing that the parent is gone.
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, int(signal.SIGKILL))
    watch.accounts.clear()
    lock, pid = threading.Lock(), os.getpid()

    def send(message: object) -> None:
        # A task that forks may come back here twice.
        if os.getpid() != pid:
            os._exit(0)
        with lock:
            connection.send(message)

    threading.Thread(target=_beat, args=(send,), daemon=True).start()
    steps = task()
    send(None)
    with suppress(StopIteration):
        while True:
            send([steps.send(connection.recv())])
    send([])
    # The parent ends this process, together with any that the task left running.
    connection.recv()


def _beat(send: Callable[[Pulse], None]) -> None:
    with suppress(OSError):
        while True:
            time.sleep(PULSE_SECONDS)
            send(Pulse(meter.cases, watch.so_far()))
    # Nobody listens.
    kill_group(os.getpid())
    os._exit(1)

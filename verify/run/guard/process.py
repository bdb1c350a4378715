"""A child process with a connection to it, and the two ways to start one directly."""

from __future__ import annotations

import multiprocessing
import os
import pickle
import random
import signal
import subprocess
import sys
import tempfile
import time
import traceback
import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from multiprocessing.connection import Connection
from multiprocessing.reduction import ForkingPickler
from typing import Any, NoReturn, TypeAlias

from verify.kernel.numbers import meter
from verify.run.guard.watch import is_interrupted

# What a child does. Unless the child is forked from this very process, it is pickled.
Job: TypeAlias = Callable[[Connection], None]
Start: TypeAlias = Callable[[Job], "Process"]

PULSE_SECONDS = 0.05
# Imports are slow on a cold or busy machine, however short the timeout for a case is.
STARTUP_SECONDS = 60
# A longer gap between two looks at a child means that this process was suspended, and is not held against it.
_LONGEST_GAP = 1.0
# Their threads and devices do not survive a fork.
_UNFORKABLE = ("jax", "torch", "tensorflow")
_BOOT = "import pickle, sys; sys.path[:] = pickle.load(sys.stdin.buffer); pickle.load(sys.stdin.buffer)()"


@dataclass(frozen=True)
class Pulse:
    """A sign of life: the child's count of cases, and its account of what it has found so far."""

    cases: int
    so_far: object


@dataclass
class Stopped(Exception):
    """A child gave no answer. It died, or it hung for `timeout` seconds, or else it was interrupted."""

    death: str = ""
    timeout: float = 0
    # Or it gave up by itself, for this reason.
    budget: str = ""


class Process(ABC):
    """A child that leads a process group, so that Ctrl-C passes it by and its own children end with it."""

    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self.so_far: object = None
        self._cases = 0
        self._ending: str | None = None

    @abstractmethod
    def _has_exited(self) -> bool: ...

    @abstractmethod
    def _kill(self) -> str: ...

    def is_alive(self) -> bool:
        return self._ending is None and not self._has_exited()

    def close(self) -> str:
        """End it, with all that it started, and give its exit code."""
        if self._ending is None:
            self._ending = self._kill()
            self.connection.close()
        return self._ending

    def receive(self, timeout: float, is_cancelled: Callable[[], bool] = is_interrupted) -> Any:
        """Its next message. Raises `Stopped`, and ends the child, if it does no case in `timeout` seconds."""
        idle, looked = 0.0, time.monotonic()
        while not is_cancelled():
            try:
                if self.connection.poll(PULSE_SECONDS):
                    if not isinstance(message := self.connection.recv(), Pulse):
                        return message
                    idle *= message.cases == self._cases
                    self._cases, self.so_far = message.cases, message.so_far or self.so_far
                # Its own children may hold the connection open.
                elif not self.is_alive() and not self.connection.poll():
                    raise EOFError
            except (EOFError, OSError):
                raise Stopped(f"its process died with exit code {self.close()}") from None
            # If this process is guarded too, waiting for a child that has its own limit is no hang.
            meter.cases += 1
            before, looked = looked, time.monotonic()
            if (idle := idle + min(looked - before, _LONGEST_GAP)) > timeout + PULSE_SECONDS:
                self.close()
                raise Stopped(timeout=timeout)
        self.close()
        raise Stopped


def survives_a_fork() -> bool:
    """Whether the libraries that are imported would work in a copy of this process."""
    return not any(name in sys.modules for name in _UNFORKABLE)


def kill_group(leader: int) -> None:
    if sys.platform != "win32":
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(leader, signal.SIGKILL)


def _live(job: Job, connection: Connection) -> NoReturn:
    try:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        if sys.platform != "win32":
            # A group in the background may still write to the terminal.
            signal.signal(signal.SIGTTOU, signal.SIG_IGN)
            os.set_inheritable(connection.fileno(), False)
        # A copy of a pool's worker is marked as a daemon, which may have no children.
        multiprocessing.current_process().daemon = False
        # Standard output is the parent's to write.
        os.dup2(2, 1)
        sys.stdout = sys.stderr
        job(connection)
    except (EOFError, ConnectionError):
        pass
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(1)


class Forked(Process):
    """A copy of this process."""

    def __init__(self, job: Job, unwanted: Iterable[Connection] = (), to: Connection | None = None) -> None:
        """The copy closes `unwanted`. It talks over `to`, if that is given, and not to this process."""
        ours, theirs = (to, to) if to else multiprocessing.Pipe()
        super().__init__(ours)
        self._code: int | None = None
        parent, state = os.getpid(), random.getstate()
        for stream in filter(None, (sys.stdout, sys.stderr)):
            stream.flush()
        try:
            with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
                self._pid = os.fork()
            # Both do it, as either may be first.
            with suppress(OSError):
                os.setpgid(self._pid, 0)
            if not self._pid:
                # A fork seeds it afresh, which would undo a claim file's own seed.
                random.setstate(state)
                for connection in {ours, *unwanted} - {theirs}:
                    connection.close()
                _live(job, theirs)
        finally:
            if os.getpid() != parent:
                os._exit(1)
        theirs.close()

    def _has_exited(self, options: int | None = None) -> bool:
        if self._code is None:
            pid, status = os.waitpid(self._pid, os.WNOHANG if options is None else options)
            self._code = os.waitstatus_to_exitcode(status) if pid else None
        return self._code is not None

    def _kill(self) -> str:
        kill_group(self._pid)
        if self._code is None:
            os.kill(self._pid, signal.SIGKILL)
        self._has_exited(0)
        return str(self._code)


def _boot(job: Job, connect: Callable[[], Connection]) -> NoReturn:
    _live(job, connect())


class Fresh(Process):
    """A new interpreter on this one's import path. Unlike `multiprocessing`, it runs no script again."""

    def __init__(self, job: Job, *, quiet: bool = False) -> None:
        """Of what a `quiet` one prints, only the last line is kept, to go with its exit code."""
        ours, theirs = multiprocessing.Pipe()
        super().__init__(ours)
        self._log = tempfile.TemporaryFile() if quiet else None  # noqa: SIM115
        options: dict[str, Any]
        if sys.platform == "win32":
            connect = partial(pickle.loads, bytes(ForkingPickler.dumps(theirs)))
            options = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
        else:
            connect = partial(Connection, theirs.fileno())
            options = {"pass_fds": [theirs.fileno()], "process_group": 0}
        # Without -P it would look in the current folder first.
        command = [sys.executable, "-P", "-c", _BOOT]
        with theirs, tempfile.TemporaryFile() as orders:
            pickle.dump(sys.path, orders)
            pickle.dump(partial(_boot, job, connect), orders)
            orders.seek(0)
            self._child = subprocess.Popen(
                command, stdin=orders, stdout=subprocess.DEVNULL, stderr=self._log, **options
            )

    def _has_exited(self) -> bool:
        return self._child.poll() is not None

    def _kill(self) -> str:
        kill_group(self._child.pid)
        self._child.kill()
        code = self._child.wait()
        if self._log is None:
            return str(code)
        with self._log as log:
            log.seek(0)
            last_words = log.read().decode(errors="replace").strip().rpartition("\n")[2]
        return f"{code}: {last_words}".removesuffix(": ")


def direct_start(*, fork: bool) -> Start:
    """A `fork` saves importing everything again. Only a command may ask for it, and only Linux gives it."""
    return Forked if fork and sys.platform == "linux" else partial(Fresh, quiet=True)

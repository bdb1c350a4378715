"""Calls the audited function, silenced and behind a guard, so that it may crash or hang.

A copy of this process makes the calls. Where a copy would not work, as with PyTorch or JAX imported, a new
interpreter tries each call first. It may lack settings that were made here, so only the call here counts.
"""

from __future__ import annotations

import faulthandler
import os
import sys
from collections.abc import Callable, Generator, Sequence
from functools import partial
from importlib import import_module
from typing import Any

from verify.audit.calls.arguments import Argument
from verify.audit.calls.call import CRASH, Call, Reply, perform
from verify.audit.calls.libraries import JAX
from verify.audit.calls.silence import silenced
from verify.audit.calls.target import Target, loader_of
from verify.kernel.numbers import meter
from verify.run.guard.process import Forked, Fresh, Stopped, survives_a_fork
from verify.run.guard.watch import is_interrupted
from verify.run.guard.worker import Guard

# What starting a process again is worth, in elementary operations.
_FORK_WORK, _IMPORT_WORK = 10_000, 150_000


class Hung(Exception):
    """A call outlasted the timeout, or was interrupted."""


def _replies(function: Callable[..., Any], arguments: Sequence[Argument]) -> Generator[Reply, Call, None]:
    faulthandler.disable()
    with silenced():
        os.dup2(1, 2)
        reply = Reply()
        while True:
            reply = perform(function, arguments, (yield reply))


def _trials(
    load: Callable[[], Callable[..., Any]], arguments: Sequence[Argument]
) -> Generator[Reply, Call, None]:
    function = load()
    if JAX in sys.modules:
        # Starting its backend is no part of the first call's time.
        import_module("jax.numpy").ones(1).sum()
    return _replies(function, arguments)


class Caller:
    def __init__(self, target: Target, arguments: Sequence[Argument], timeout: float) -> None:
        self.target, self.arguments, self._timeout = target, arguments, timeout
        self._forks = sys.platform == "linux" and survives_a_fork()
        self._guard: Guard[Reply] | None = None
        # Why no other process can have the function, if that is so.
        self.unguarded = ""
        self.work = 0

    def __call__(self, call: Call) -> Reply:
        meter.cases += 1
        if is_interrupted():
            raise Hung
        try:
            if guard := self._started():
                reply = guard.step(call)
                if self._forks:
                    return reply
        except Stopped as why:
            self.close()
            if not why.death:
                raise Hung from None
            self.work += _FORK_WORK if self._forks else _IMPORT_WORK
            return Reply(raised=CRASH, message=why.death.partition(":")[0])
        with silenced():
            return perform(self.target.function, self.arguments, call)

    def _started(self) -> Guard[Reply] | None:
        if self._guard or self.unguarded:
            return self._guard
        if self._forks:
            self._guard = Guard(
                partial(_replies, self.target.function, self.arguments), self._timeout, Forked
            )
            self._guard.step()
            return self._guard
        try:
            task = partial(_trials, loader_of(self.target), self.arguments)
            self._guard = Guard(task, self._timeout, partial(Fresh, quiet=True))
            self._guard.step()
        except Exception as error:
            if isinstance(error, Stopped) and not error.death:
                raise
            self.close()
            self.unguarded = error.death if isinstance(error, Stopped) else str(error)
        return self._guard

    def close(self) -> None:
        """End the child process."""
        if self._guard:
            self._guard.close()
        self._guard = None

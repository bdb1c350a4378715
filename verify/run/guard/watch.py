"""What can be seen of work under way, and how an interrupt reaches it."""

from __future__ import annotations

import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

# An interrupt this long after the first is no bounce of the key, and does not wait for an orderly stop.
_INSISTENT_SECONDS = 3

# Each guarded task under way, by name: when it began, and how to get its latest account of itself.
running: dict[str, tuple[float, Callable[[], Any]]] = {}
# How the work in this process accounts for itself, from the outermost to the innermost.
accounts: list[Callable[[], Any]] = []
# The number and the time of each signal that was put off.
_deferred: list[tuple[int, float]] = []


@contextmanager
def sharing(account: Callable[[], object]) -> Iterator[None]:
    """Let `account()` say what the block has found so far. A guard keeps that through a crash or a hang.

    Another thread calls it, between any two lines of the block. It may only copy plain data.
    """
    accounts.append(account)
    try:
        yield
    finally:
        accounts.remove(account)


def so_far() -> Any:
    """The account of the work in this process, if any. A claim that a check judges does not speak for it."""
    return next((account() for account in accounts[:1]), None)


def is_interrupted() -> bool:
    return bool(_deferred)


def _defer(number: int, _frame: object) -> None:
    _deferred.append((number, time.monotonic()))
    if _deferred[-1][1] - _deferred[0][1] > _INSISTENT_SECONDS:
        raise KeyboardInterrupt


@contextmanager
def interrupts_deferred() -> Iterator[None]:
    """An interrupt stops all guarded work within the block, and is raised at its end.

    An exception that may come at any line would break off the cleaning up, and lose what was decided.
    """
    is_main = threading.current_thread() is threading.main_thread()
    handlers = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM) if is_main}
    replaced = {n: handler for n, handler in handlers.items() if callable(handler) and handler is not _defer}
    for number in replaced:
        signal.signal(number, _defer)
    try:
        yield
    finally:
        if replaced:
            try:
                for number, handler in replaced.items():
                    signal.signal(number, handler)
                if _deferred:
                    signal.raise_signal(_deferred[0][0])
            finally:
                _deferred.clear()

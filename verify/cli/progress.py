"""Says on a terminal's standard error that slow work goes on, and lets it be interrupted without loss."""

from __future__ import annotations

import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

import click

from verify.run.guard import watch

if TYPE_CHECKING:
    from verify.run.results import Examination

_SLOW_SECONDS = 2
_REFRESH_SECONDS = 0.25


def keeping_results() -> None:
    """From here on an interrupt stops only the judging. The command reports what it has, and then ends."""
    click.get_current_context().with_resource(watch.interrupts_deferred())


def _state(began: float, so_far: Examination | None) -> str:
    cases = f", {so_far.details['cases'].decided:,} cases decided" if so_far else ""
    stage = f"; {so_far.stage}" if so_far and so_far.stage else ""
    return f"{time.monotonic() - began:.0f} s{cases}{stage}"


def slow_claims() -> list[str]:
    """A line for each claim that has been under way for a while."""
    return [
        f"{name}: {_state(began, account())}"
        for name, (began, account) in watch.running.copy().items()
        if time.monotonic() - began > _SLOW_SECONDS
    ]


@contextmanager
def ticker() -> Iterator[None]:
    """One line for a single question. It appears if the block is slow, and goes at its end."""
    began, is_over = time.monotonic(), threading.Event()

    def tick() -> None:
        line = ""
        # It writes past `sys.stderr`, whose lock a process that is forked meanwhile would find taken.
        with suppress(OSError):
            while not is_over.wait(_REFRESH_SECONDS):
                so_far = next((account() for _, account in watch.running.copy().values()), watch.so_far())
                if line or time.monotonic() - began > _SLOW_SECONDS or getattr(so_far, "stage", ""):
                    line = f"working: {_state(began, so_far)}".ljust(len(line))
                    os.write(2, f"\r{line}".encode())
            if line:
                os.write(2, f"\r{' ' * len(line)}\r".encode())

    thread = threading.Thread(target=tick, daemon=True)
    if os.isatty(2):
        thread.start()
    try:
        yield
    finally:
        is_over.set()
        if thread.is_alive():
            thread.join()

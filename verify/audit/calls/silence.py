"""Keeps what the audited code prints out of the answer."""

from __future__ import annotations

import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout

import numpy as np


@contextmanager
def output_diverted(target: int) -> Iterator[None]:
    """Send what Python or C code prints to the descriptor `target`. No text fails there, in any locale."""
    sys.stdout.flush()
    saved = os.dup(1)
    os.dup2(target, 1)
    try:
        with (
            open(target, "w", encoding="utf-8", errors="backslashreplace", closefd=False) as sink,
            redirect_stdout(sink),
            redirect_stderr(sink),
        ):
            yield
    finally:
        os.dup2(saved, 1)
        os.close(saved)


@contextmanager
def silenced() -> Iterator[None]:
    quiet = warnings.catch_warnings(action="ignore")
    with open(os.devnull, "wb") as null, output_diverted(null.fileno()), np.errstate(all="ignore"), quiet:
        yield

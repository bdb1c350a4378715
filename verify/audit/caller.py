"""Calls the audited function, silenced and if possible in a child process, which may crash or hang."""

from __future__ import annotations

import faulthandler
import inspect
import math
import os
import sys
import warnings
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from dataclasses import dataclass
from numbers import Number
from typing import Any

import numpy as np

from verify.kernel.numbers import meter
from verify.run.guard.process import Forked, Stopped, survives_a_fork
from verify.run.guard.watch import is_interrupted
from verify.run.guard.worker import Guard

CRASH = "crash"


@dataclass(frozen=True)
class Argument:
    """A variable of the formula, passed by position or by `keyword`."""

    variable: str
    keyword: str = ""


@dataclass(frozen=True)
class Reply:
    """What one call returned, flattened, or why it returned no numbers."""

    values: tuple[float, ...] = ()
    shape: tuple[int, ...] = ()
    # The type of the exception, or `CRASH`.
    raised: str = ""
    # The exception in words or, without one, why the result is not made of numbers.
    message: str = ""


class Hung(Exception):
    """A call outlasted the timeout, or was interrupted."""


def misfit(function: Callable[..., Any], arguments: Sequence[Argument]) -> str:
    """Why `function` cannot be called with `arguments`. Empty if it can, or if it has no signature."""
    positional = [argument for argument in arguments if not argument.keyword]
    # A ufunc would take one argument too many as the place for its result.
    if isinstance(function, np.ufunc) and function.nin != len(positional):
        return f"{function.__name__} takes {function.nin} argument(s), not {len(positional)}"
    with suppress(TypeError, ValueError):
        signature = inspect.signature(function)
        try:
            signature.bind(*positional, **{a.keyword: a for a in arguments if a.keyword})
        except TypeError as error:
            return f"{error}, as it takes {signature}"
    return ""


@contextmanager
def output_diverted(target: int) -> Iterator[None]:
    """Send what Python or C code prints to the descriptor `target`."""
    sys.stdout.flush()
    saved = os.dup(1)
    os.dup2(target, 1)
    try:
        with open(target, "w", closefd=False) as sink, redirect_stdout(sink), redirect_stderr(sink):
            yield
    finally:
        os.dup2(saved, 1)
        os.close(saved)


@contextmanager
def _silenced() -> Iterator[None]:
    quiet = warnings.catch_warnings(action="ignore")
    with open(os.devnull, "w") as null, output_diverted(null.fileno()), np.errstate(all="ignore"), quiet:
        yield


def _as_float(number: Any) -> float:
    if not isinstance(number, Number | np.bool_):
        raise TypeError(f"{number!r:.40} is not a number")
    if isinstance(number, complex | np.complexfloating):
        return math.nan if number.imag else float(number.real)
    real: Any = number
    try:
        return float(real)
    except OverflowError:
        return math.inf if real > 0 else -math.inf


class Caller:
    """Calls the function. Each call gets new arrays, so the function may overwrite its inputs."""

    def __init__(
        self, function: Callable[..., Any], arguments: Sequence[Argument], dtype: str, timeout: float
    ) -> None:
        self._function, self.arguments, self._dtype, self._timeout = function, arguments, dtype, timeout
        self._forks = sys.platform == "linux" and survives_a_fork()
        self._guard: Guard[Reply] | None = None
        # Whether a number is passed by position as an array of one entry.
        self.wraps = False

    def __call__(self, numbers: Mapping[str, Any]) -> Reply:
        meter.cases += 1
        if is_interrupted():
            raise Hung
        if not self._forks:
            with _silenced():
                return self._call(numbers, self.wraps)
        try:
            if self._guard is None:
                self._guard = Guard(self._replies, self._timeout, Forked)
                self._guard.step()
            return self._guard.step((numbers, self.wraps))
        except Stopped as why:
            self.close()
            if why.death:
                return Reply(raised=CRASH, message=why.death)
            raise Hung from None

    def close(self) -> None:
        """End the child process."""
        if self._guard:
            self._guard.close()
        self._guard = None

    def _replies(self) -> Generator[Reply, tuple[Mapping[str, Any], bool], None]:
        faulthandler.disable()
        with _silenced():
            os.dup2(1, 2)
            reply = Reply()
            while True:
                reply = self._call(*(yield reply))

    def _passed(self, value: Any, wraps: bool) -> Any:
        if wraps or isinstance(value, list):
            array = np.array(value, ndmin=1)
            return array.astype(self._dtype) if array.dtype.kind == "f" else array
        return np.float32(value) if self._dtype == "float32" and isinstance(value, float) else value

    def _call(self, numbers: Mapping[str, Any], wraps: bool) -> Reply:
        positional = [self._passed(numbers[a.variable], wraps) for a in self.arguments if not a.keyword]
        named = {a.keyword: self._passed(numbers[a.variable], False) for a in self.arguments if a.keyword}
        try:
            result = self._function(*positional, **named)
        except (Exception, SystemExit) as error:
            return Reply(raised=type(error).__name__, message=" ".join(str(error).split())[:200])
        try:
            array = np.asarray(result)
            return Reply(tuple(map(_as_float, array.ravel())), array.shape)
        except Exception as error:
            return Reply(message=str(error) or type(error).__name__)

"""One call of the audited function, as data that can go to another process, and what comes back."""

from __future__ import annotations

import math
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from numbers import Number
from typing import Any

import numpy as np

from verify.audit.calls import libraries
from verify.audit.calls.arguments import Argument
from verify.audit.calls.libraries import JAX, NUMPY

CRASH = "crash"
# The gradient that a backward pass is handed. With 1, one that ignores it would pass. Scaling by it is exact.
UPSTREAM = -1.0


@dataclass(frozen=True)
class Convention:
    """In what types the function gets its numbers. Vectors and batches are always arrays."""

    library: str = NUMPY
    dtype: str = "float64"
    # The scalar variables that are passed as arrays too, of `dimensions` 0 or 1.
    wrapped: frozenset[str] = frozenset()
    dimensions: int = 1
    # Whether an array of integers has the type of the reals.
    has_real_integers: bool = False
    # Whether float64 was asked for, which JAX gives only in its 64-bit mode.
    enables_x64: bool = False

    def array(self, name: str, value: Any) -> np.ndarray | None:
        """The entries in which `value` is passed, or None if it stays a number."""
        if name not in self.wrapped and not isinstance(value, list):
            return None
        array = np.array(value, ndmin=self.dimensions)
        return array.astype(self.dtype) if array.dtype.kind == "f" or self.has_real_integers else array

    def passed(self, name: str, value: Any) -> Any:
        if (array := self.array(name, value)) is not None:
            return libraries.array_of(self.library, array)
        is_narrow = self.dtype == "float32" and self.library == NUMPY and isinstance(value, float)
        return np.float32(value) if is_narrow else value


@dataclass(frozen=True)
class Derivative:
    """The gradients in `variable` of some `entries` of a result that should have `size` of them."""

    variable: str
    entries: tuple[int, ...]
    size: int

    def weights(self, shape: tuple[int, ...], entry: int, batch_axis: int | None) -> np.ndarray:
        """`UPSTREAM` at that entry of each result in a batch, and 0 elsewhere."""
        weights = np.zeros(shape)
        is_batch = batch_axis is not None and self.size > 1
        by_result = np.moveaxis(weights, batch_axis or 0, 0) if is_batch else weights
        by_result.flat[entry :: self.size] = UPSTREAM
        return weights


@dataclass(frozen=True)
class Call:
    convention: Convention
    # By variable. A vector or a batch is a list.
    numbers: Mapping[str, Any]
    derivative: Derivative | None = None
    # Of the vectors, if they come in a batch.
    batch_axis: int | None = None


@dataclass(frozen=True)
class Reply:
    """What one call returned, flattened, or why it returned no numbers."""

    # The gradients, one after another, if those were asked for.
    values: tuple[float, ...] = ()
    shape: tuple[int, ...] = ()
    # The type of the exception, or `CRASH`.
    raised: str = ""
    # The exception in words or, without one, why the result is not made of numbers.
    message: str = ""
    dtype: str = ""
    # Whose array the result is, and which libraries the process has imported by now.
    library: str = NUMPY
    imported: tuple[str, ...] = field(default_factory=libraries.imported_libraries)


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


def _reply(result: Any) -> Reply:
    try:
        array = libraries.as_numpy(result)
        values = array.ravel().tolist() if array.dtype.char in "fd" else map(_as_float, array.ravel())
        return Reply(
            tuple(values), array.shape, dtype=array.real.dtype.name, library=libraries.library_of(result)
        )
    except Exception as error:
        return Reply(message=str(error) or type(error).__name__)


def perform(function: Callable[..., Any], arguments: Sequence[Argument], call: Call) -> Reply:
    """Each call gets new arrays, so the function may overwrite its inputs."""
    convention, derivative = call.convention, call.derivative

    def called(**given: Any) -> Any:
        def value(argument: Argument) -> Any:
            if (name := argument.variable) in given or not name:
                return given.get(name, argument.constant)
            return convention.passed(name, call.numbers[name])

        positional = [value(argument) for argument in arguments if not argument.keyword]
        return function(*positional, **{a.keyword: value(a) for a in arguments if a.keyword})

    jax = sys.modules.get(JAX) if convention.enables_x64 else None
    try:
        with jax.enable_x64(True) if jax else nullcontext():
            if derivative is None:
                return _reply(called())
            name = derivative.variable
            at = convention.passed(name, call.numbers[name])
            result, pullback = libraries.differentiated(convention.library, lambda x: called(**{name: x}), at)
            if (reply := _reply(result)).message:
                return reply
            weights = (
                derivative.weights(reply.shape, entry, call.batch_axis) for entry in derivative.entries
            )
            gradients = _reply(list(map(pullback, weights))).values
            return replace(reply, values=tuple(value / UPSTREAM for value in gradients))
    except (Exception, SystemExit) as error:
        return Reply(raised=type(error).__name__, message=" ".join(str(error).split())[:200])

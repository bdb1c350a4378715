"""Calls a user's function, and pairs each result with a bound on the terms that were rounded in it."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from verify.audit.calls.arguments import Argument, misfit
from verify.audit.formats import Format
from verify.audit.suites.inputs import Point, Space
from verify.errors import InputError
from verify.search.trial import explain_exception

Shape: TypeAlias = tuple[int, ...]


class NoValue(Exception):
    """A function raised, or gave no usable number, on valid inputs."""


@dataclass(frozen=True)
class Measured:
    """An exact value. A sound computation of it is off by a few roundings of `size`."""

    value: Fraction
    size: float = 0.0
    # How large its terms are. Unlike `size`, it has no slopes, which a pole makes as steep as it likes.
    scale: float = 0.0

    def __add__(self, other: Measured) -> Measured:
        return Measured(self.value + other.value, self.size + other.size, self.scale + other.scale)

    def __sub__(self, other: Measured) -> Measured:
        return self + other * -1

    def __mul__(self, factor: Fraction | int) -> Measured:
        weight = abs(float(factor))
        return Measured(self.value * factor, self.size * weight, self.scale * weight)


ZERO = Measured(Fraction(0))


def weighted(terms: Iterable[Measured], weights: Iterable[Fraction | int]) -> Measured:
    """Σ weight·term"""
    return sum((term * weight for term, weight in zip(terms, weights, strict=True)), ZERO)


def _plain(returned: Any, types: set[str]) -> Any:
    """`returned` with lists and numbers in place of arrays, whose dtypes are added to `types`."""
    if isinstance(returned, list | tuple):
        return [_plain(entry, types) for entry in returned]
    if not (hasattr(returned, "dtype") and hasattr(returned, "tolist")):
        return returned
    types.add(str(returned.dtype).removeprefix("torch."))
    # NumPy cannot convert a tensor that requires a gradient, is on another device or holds bfloat16.
    return returned if isinstance(returned, np.ndarray | np.generic) else returned.tolist()


@dataclass(frozen=True)
class Subject:
    """A function under test, with the names of its arguments and the shape of its result."""

    name: str
    function: Callable[..., Any]
    arguments: tuple[str, ...]
    shape: Shape
    format: Format
    # The dtypes of its results since this was last cleared.
    returned_types: set[str] = field(default_factory=set, compare=False)

    def __post_init__(self) -> None:
        wanted = f"{self.name} must be a function of ({', '.join(self.arguments)})"
        if not callable(self.function):
            raise InputError(f"{wanted}, not {self.function!r:.80}")
        if why := misfit(self.function, [Argument(name) for name in self.arguments]):
            raise InputError(f"{wanted}: {why}; a lambda can adapt it")

    def written(self, *points: Point) -> str:
        """The call at `points`, for a message."""
        return f"{self.name}({', '.join(map(repr, points))})"

    def precision_remark(self) -> str:
        """Says so if a result had fewer digits than the suite allows for."""
        for name in ("bfloat16", "float16", "float32"):
            if name in self.returned_types and name != self.format.name:
                advice = 'pass dtype="float32" if that is meant'
                if name != "float32":
                    advice = "no suite allows for so few digits"
                return f"{self.name} returned {name}, but the suite's dtype is {self.format.name}: {advice}"
        return ""

    def __call__(self, *points: Point, log_of_zero: bool = False) -> NDArray[np.float64]:
        """The flat result. It is finite, except for -inf where `log_of_zero` allows it."""
        try:
            with np.errstate(all="ignore"):
                returned = self.function(*(np.array(point, self.format.name)[()] for point in points))
        except Exception as error:
            raise NoValue(f"{self.written(*points)} raised {explain_exception(error)}") from None
        try:
            result = np.asarray(_plain(returned, self.returned_types))
        except (ValueError, TypeError, RuntimeError):
            result = np.asarray(None)
        if result.dtype.kind not in "fiu":
            raise InputError(f"{self.name} must return real numbers, not {returned!r:.80}")
        if result.shape != self.shape:
            wanted = f"an array of shape {self.shape}" if self.shape else "one number"
            raise InputError(f"{self.name} must return {wanted}, not an array of shape {result.shape}")
        if not np.all(np.isfinite(result) | (log_of_zero & (result == -np.inf))):
            raise NoValue(f"{self.written(*points)} returned {result.tolist()}")
        return result.astype(np.float64).ravel()

    def measure(
        self, space: Space, *points: Point, computed: Iterable[list[Measured]] = (), logs: bool = False
    ) -> list[Measured]:
        """Each entry of the result, with the size 1 + |f| + Σ|xᵢ·Δf/Δxᵢ|.

        For arguments that were themselves computed, the sizes in `computed` replace |xᵢ|. With `logs`, the
        formula may also hold the arguments and the ends of their range, times their logarithms.
        The scale is the largest |f| at the point and at those that give the slopes.
        """
        result = self(*points)
        entries = [np.abs(np.ravel(point)).tolist() for point in points]
        sizes = [[entry.size for entry in argument] for argument in computed] or entries
        size, scale = 1 + np.abs(result), np.abs(result)
        for position, point in enumerate(points):
            for index, moved, step in space.probes(point):
                neighbour = self(*points[:position], moved, *points[position + 1 :])
                size += np.abs(neighbour - result) / step * sizes[position][index]
                scale = np.maximum(scale, np.abs(neighbour))
        if logs:
            flat = [entry for argument in entries for entry in argument if entry]
            size = (size + sum(flat) + space.extent) * (1 + max((abs(math.log(x)) for x in flat), default=0))
        if not np.isfinite(size).all():
            raise NoValue(f"{self.written(*points)} is so large that its rounding has no bound")
        return list(map(Measured, map(Fraction, result.tolist()), size.tolist(), scale.tolist()))

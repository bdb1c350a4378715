"""A (1+1) evolution strategy that learns the shape of its steps, and so can follow the edge of a domain.

It only compares heights, so they may have kinks and jumps.
"""

from __future__ import annotations

import math
from random import Random

_SUCCESS_RATE, _MEMORY = 2 / 11, 1 / 12
_FIRST_STEP, _LAST_STEP = 0.1, 1e-13


class Strategy:
    """Call `step` for a move, and then say how it fared with `taken` or `blocked`."""

    def __init__(self, size: int, random: Random) -> None:
        self._size, self._random = size, random
        self._shape = [[float(i == j) for j in range(size)] for i in range(size)]
        self._length, self._rate = _FIRST_STEP, _SUCCESS_RATE
        # The last draw, and fading sums of those that succeeded and of those that met a wall.
        self._draw = self._path = self._wall = [0.0] * size
        self._reach = math.inf

    @property
    def has_converged(self) -> bool:
        return self._reach < _LAST_STEP

    def step(self) -> list[float]:
        self._draw = [self._random.gauss(0, 1) for _ in range(self._size)]
        self._reach = self._length * max(abs(entry) for row in self._shape for entry in row)
        return [self._length * _dot(row, self._draw) for row in self._shape]

    def taken(self, is_better: bool) -> None:
        self._rate += _MEMORY * (is_better - self._rate)
        excess = (self._rate - _SUCCESS_RATE) / (1 - _SUCCESS_RATE)
        self._length = min(self._length * math.exp(excess / (1 + self._size / 2)), 1e6)
        if is_better:
            share, weight = 2 / (self._size + 2), 2 / (self._size**2 + 6)
            self._path = self._faded(self._path, share, math.sqrt(share * (2 - share)))
            along = math.sqrt(1 + weight * _dot(self._path, self._path) / (1 - weight))
            self._stretch(self._path, along, math.sqrt(1 - weight))

    def blocked(self) -> None:
        """The move left the domain, or fell off a cliff: steps get shorter across that wall."""
        share = 1 / (self._size + 2)
        self._wall = self._faded(self._wall, share, share)
        self._stretch(self._wall, 1 - share / 4, 1)

    def _faded(self, total: list[float], share: float, weight: float) -> list[float]:
        return [(1 - share) * old + weight * new for old, new in zip(total, self._draw, strict=True)]

    def _stretch(self, direction: list[float], along: float, overall: float) -> None:
        for row in self._shape:
            gain = (along - 1) * _dot(row, direction) / (_dot(direction, direction) or 1)
            row[:] = [overall * (entry + gain * part) for entry, part in zip(row, direction, strict=True)]


def _dot(a: list[float], b: list[float]) -> float:
    return math.fsum(map(float.__mul__, a, b))

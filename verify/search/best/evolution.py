"""An evolution strategy that learns the shape of its steps, and so can follow an edge or a ridge.

It only ranks its steps, so heights may have kinks and jumps. Its centre may move downhill.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from random import Random
from typing import TypeAlias

_Vector: TypeAlias = list[float]

_FIRST_LENGTH, _LAST_LENGTH = 0.05, 1e-13


class Strategy:
    """Call `offspring` for offsets from the start, then `select` with their indices, best first."""

    def __init__(self, size: int, random: Random) -> None:
        self._size, self._random = size, random
        self._count = 6 + int(4 * math.log(size))
        ranks = [math.log((self._count + 1) / (2 * rank + 2)) for rank in range(self._count // 2)]
        self._weights = [rank / sum(ranks) for rank in ranks]
        self._shape = [[float(i == j) for j in range(size)] for i in range(size)]
        self._length = _FIRST_LENGTH
        # The path is a fading sum of the draws that were selected.
        self._centre = self._path = [0.0] * size
        self._draws: list[_Vector] = []

    @property
    def has_ended(self) -> bool:
        """Whether its steps are too short or too long for floats."""
        reach = self._length * max(abs(entry) for row in self._shape for entry in row)
        return not _LAST_LENGTH < reach < 1 / _LAST_LENGTH

    def offspring(self) -> list[_Vector]:
        self._draws = [[self._random.gauss(0, 1) for _ in self._shape] for _ in range(self._count)]
        return list(map(self._moved, self._draws))

    def _moved(self, draw: _Vector) -> _Vector:
        return [x + self._length * _dot(row, draw) for x, row in zip(self._centre, self._shape, strict=True)]

    def select(self, order: Sequence[int]) -> None:
        size, weights = self._size, self._weights
        chosen = [self._draws[index] for index in order[: len(weights)]]
        mean = [_dot(weights, column) for column in zip(*chosen, strict=True)]
        self._centre = self._moved(mean)
        parents = 1 / _dot(weights, weights)
        fading = (parents + 2) / (parents + size + 5)
        gain = math.sqrt(parents * fading * (2 - fading))
        self._path = [(1 - fading) * old + gain * new for old, new in zip(self._path, mean, strict=True)]
        of_path = 2 / ((size + 1.3) ** 2 + parents)
        of_draws = min(1 - of_path, 2 * (parents - 2 + 1 / parents) / ((size + 2) ** 2 + parents))
        # The shape is stretched along the path and along each selected draw, and shrinks elsewhere.
        directions, shares = [self._path, *chosen], [of_path / 2, *(of_draws * w / 2 for w in weights)]
        columns, kept = list(zip(*directions, strict=True)), 1 - (of_path + of_draws) / 2
        for row in self._shape:
            parts = [share * _dot(row, way) for share, way in zip(shares, directions, strict=True)]
            row[:] = [kept * entry + _dot(parts, column) for entry, column in zip(row, columns, strict=True)]
        self._length *= math.exp(min(fading / 2 * (_dot(self._path, self._path) / size - 1), 1))


def _dot(a: Sequence[float], b: Sequence[float]) -> float:
    return math.fsum(map(float.__mul__, a, b))

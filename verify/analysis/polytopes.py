"""Convex hulls of integer points, as domains."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations
from typing import Any, NamedTuple, TypeAlias

from flint import fmpq, fmpz_mat

from verify.kernel.domains import Domain, Interval, Simplex, Vectors, reals
from verify.kernel.graph import Expr, Value
from verify.kernel.numbers.reals import ZERO
from verify.kernel.operators.logic import all_of
from verify.kernel.vectors import Vector, total

Points: TypeAlias = tuple[tuple[int, ...], ...]


class Facet(NamedTuple):
    """The inequality normal · x ≤ bound."""

    normal: tuple[int, ...]
    bound: int

    def slack(self, point: Sequence[Any]) -> Any:
        """bound − normal · point, which is 0 on the facet."""
        return self.bound - sum(n * entry for n, entry in zip(self.normal, point, strict=True) if n)


def _directions(points: Points) -> fmpz_mat:
    return fmpz_mat([[a - b for a, b in zip(point, points[0], strict=True)] for point in points])


def free_axes(points: Points) -> list[int]:
    """As many axes as the affine hull has dimensions, which serve as its coordinates."""
    echelon, _, rank = _directions(points).rref()
    return [next(axis for axis, entry in enumerate(row) if entry) for row in echelon.tolist()[:rank]]


@lru_cache(maxsize=256)
def facets(points: Points) -> tuple[Facet, ...]:
    """The facets of the hull of points that span their space."""
    dimension, found = len(points[0]), set()
    for corners in combinations(points, dimension):
        kernel, nullity = _directions(corners).nullspace()
        if nullity == 1:
            entries = [int(kernel[axis, 0]) for axis in range(dimension)]
            for direction in (1, -1):
                normal = tuple(direction * entry // math.gcd(*entries) for entry in entries)
                facet = Facet(normal, -Facet(normal, 0).slack(corners[0]))
                if all(facet.slack(point) >= 0 for point in points):
                    found.add(facet)
    return tuple(sorted(found))


@dataclass(frozen=True, eq=False)
class Hull(Domain):
    """The convex hull of points that span their space. Its coordinates are weights on those points."""

    points: Points
    interior: bool = False

    @property
    def _weights(self) -> Simplex:
        return Simplex(len(self.points), self.interior)

    @property
    def coordinates(self) -> Sequence[Interval]:
        return self._weights.coordinates

    def declare(self, name: str) -> Vector:
        return Vectors(reals(), len(self.points[0])).declare(name)

    def contains(self, value: Value) -> Expr:
        sides = [
            (total(n * entry for n, entry in zip(normal, value, strict=True) if n), bound)
            for normal, bound in facets(self.points)
        ]
        return all_of(side < bound if self.interior else side <= bound for side, bound in sides)

    def place(self, coordinates: Sequence[fmpq]) -> Sequence[fmpq]:
        weights = self._weights.place(coordinates)
        return [
            sum((weight * entry for weight, entry in zip(weights, axis, strict=True)), ZERO)
            for axis in zip(*self.points, strict=True)
        ]

    def __repr__(self) -> str:
        return f"{'open ' if self.interior else ''}hull of {list(self.points)}"

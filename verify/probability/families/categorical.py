"""The laws on finitely many cells."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from flint import fmpq

from verify.analysis.approximation import Converter
from verify.kernel.domains import Domain, Interval, Simplex, Vectors, reals
from verify.kernel.graph import Expr, Value
from verify.kernel.numbers.reals import ZERO
from verify.kernel.operators.elementary import exp, log, xlogy
from verify.kernel.operators.logic import where
from verify.kernel.vectors import Vector, total
from verify.probability.field_checks import integer, store
from verify.probability.measures import Atoms
from verify.probability.polytope_family import PolytopeFamily
from verify.reference import families as reference

MAX_CELLS = 32


class Categorical(PolytopeFamily):
    """A mean is the whole probability vector, and a parameter holds the log odds against the last cell.

    So a parameter ends in 0, and `variance` is singular. Its first `dimension` rows and columns are
    invertible, and Fisher information is given in those coordinates.
    """

    cells: int

    name = "categorical"

    def __post_init__(self) -> None:
        store(self, cells=integer("cells", self.cells, 2, MAX_CELLS))

    @property
    def dimension(self) -> int:
        return self.cells - 1

    @property
    def parameters(self) -> Domain:
        return _LogOdds(self.cells)

    @property
    def means(self) -> Domain:
        return Simplex(self.cells, interior=True)

    @property
    def core(self) -> Domain:
        return Simplex(self.cells)

    @property
    def base(self) -> Atoms:
        cells = range(self.cells)
        return Atoms(([int(i == j) for j in cells] for i in cells), [1] * self.cells)

    @property
    def extreme_points(self) -> list[Value]:
        return list(self.base.points)[::-1]

    def log_partition(self, b: Value) -> Value:
        return log(total(exp(b)))

    def _canonical(self, y: Value) -> Value:
        return log(y / y[-1])

    def _variance(self, y: Value) -> Value:
        return Vector(probability * (cell - y) for probability, cell in zip(y, self.base.points, strict=True))

    def _mean_axes(self, y: Value) -> list[Value]:
        *free, last = self.base.points
        return [cell - last for cell in free]

    def _face(self, y: Value) -> list[Expr]:
        return [probability > 0 for probability in y]

    def _face_parameter(self, y: Value) -> Vector:
        return Vector(where(probability > 0, log(probability), 0) for probability in y)

    def _divergence(self, x: Value, y: Value) -> Value:
        return total(xlogy(x, x / y))

    def reference(self, convert: Converter) -> Any:
        return reference.Categorical()


@dataclass(frozen=True, eq=False)
class _LogOdds(Domain):
    """Real vectors that end in 0."""

    size: int

    @property
    def coordinates(self) -> Sequence[Interval]:
        return Vectors(reals(), self.size - 1).coordinates

    def declare(self, name: str) -> Vector:
        return Vectors(reals(), self.size).declare(name)

    def contains(self, value: Value) -> Expr:
        return Vector(value)[-1] == 0

    def place(self, coordinates: Sequence[fmpq]) -> Sequence[fmpq]:
        return [*coordinates, ZERO]

    def __repr__(self) -> str:
        return f"vectors of {self.size} that end in 0"

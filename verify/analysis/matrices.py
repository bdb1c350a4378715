"""Positive-definite matrices, and the linear algebra that claims about them need."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from flint import fmpq

from verify.kernel.domains import Domain, Interval, Vectors, reals
from verify.kernel.graph import Expr, Value, ValueLike, as_expr, model_call
from verify.kernel.numbers.reals import ZERO
from verify.kernel.operators.elementary import log
from verify.kernel.operators.logic import all_of
from verify.kernel.vectors import Vector, as_value, total


def _square(matrix: ValueLike) -> Value:
    matrix = as_value(matrix)
    if not matrix.shape or any(row.shape != (len(matrix),) for row in matrix):
        raise ValueError("expected a square matrix")
    return matrix


def _determinant_and_adjugate(matrix: Value) -> tuple[Expr, Value]:
    """By the recurrence of Faddeev and LeVerrier, which never divides by an entry that might be 0."""
    size = len(matrix)
    identity: Value = Vector([int(i == j) for j in range(size)] for i in range(size))
    step, product, coefficient = identity, matrix, -trace(matrix)
    for order in range(2, size + 1):
        step = product + coefficient * identity
        product = matrix @ step
        coefficient = -trace(product) / order
    return (-coefficient, step) if size % 2 else (coefficient, -step)


def trace(matrix: ValueLike) -> Expr:
    """The sum of the diagonal."""
    return total(as_expr(row[index]) for index, row in enumerate(_square(matrix)))


def logdet(matrix: ValueLike) -> Expr:
    """The logarithm of the determinant, which must be positive."""
    matrix = _square(matrix)
    return model_call("logdet", (matrix,), log(_determinant_and_adjugate(matrix)[0]))


def solve(matrix: ValueLike, right: ValueLike) -> Value:
    """The vector or matrix x with `matrix @ x == right`. It is undefined for a singular matrix.

    >>> from verify.kernel.evaluate import enclose
    >>> enclose(solve([[0, 2], [3, 0]], [1, 1]))
    [1/3, 1/2]
    """
    matrix, right = _square(matrix), as_value(right)
    determinant, adjugate = _determinant_and_adjugate(matrix)

    def named(entry: Value, place: list[int]) -> Value:
        if isinstance(entry, Vector):
            return Vector(named(inner, [*place, index]) for index, inner in enumerate(entry))
        return model_call(f"solve{place}", (matrix, right), entry / determinant)

    return named(adjugate @ right, [])


@dataclass(frozen=True, eq=False)
class PositiveDefinite(Domain):
    """Symmetric positive-definite matrices of `size` rows.

    The search draws L·D·Lᵀ, with ones on the diagonal of L: unlike L·Lᵀ, that reaches every rational one.
    """

    size: int

    def __post_init__(self) -> None:
        if self.size < 1:
            raise ValueError(f"a matrix needs a size of at least 1, not {self.size}")

    @property
    def coordinates(self) -> Sequence[Interval]:
        return [reals(above=0) if i == j else reals() for i in range(self.size) for j in range(i + 1)]

    def declare(self, name: str) -> Vector:
        return Vectors(Vectors(reals(), self.size), self.size).declare(name)

    def contains(self, value: Value) -> Expr:
        conditions = [value[i][j] == value[j][i] for i in range(self.size) for j in range(i)]
        # Each pivot is the ratio of two leading minors, and is known to be positive before it divides.
        rows = [list(row) for row in value]
        while rows:
            (pivot, *first), *rest = rows
            conditions.append(pivot > 0)
            rows = [
                [entry - row[0] * above / pivot for entry, above in zip(row[1:], first, strict=True)]
                for row in rest
            ]
        return all_of(conditions)

    def place(self, coordinates: Sequence[fmpq]) -> Sequence[fmpq]:
        rows = [coordinates[i * (i + 1) // 2 :][: i + 1] for i in range(self.size)]
        lower = [[*row[:-1], fmpq(1)] for row in rows]
        return [
            sum((a * row[-1] * b for a, row, b in zip(left, rows, right, strict=False)), ZERO)
            for left in lower
            for right in lower
        ]

    def __repr__(self) -> str:
        return f"positive-definite {self.size}×{self.size}"

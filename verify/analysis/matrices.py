"""Positive-definite matrices, and the linear algebra that claims about them need."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, cast

from flint import arb_mat, fmpq, fmpq_mat

from verify.kernel.domains import Domain, Interval, Vectors, reals
from verify.kernel.graph import Cost, Expr, Routine, Value, ValueLike, as_expr, free_variables, model_call
from verify.kernel.numbers.reals import ONE, Real, finite
from verify.kernel.numbers.truth import Undecided, Undefined
from verify.kernel.operators.elementary import log
from verify.kernel.operators.logic import all_of
from verify.kernel.vectors import Vector, as_value, flatten, total

_LARGEST_WRITTEN_OUT = 3


def _shape_in_words(shape: tuple[int, ...]) -> str:
    return ("a number", "a vector")[len(shape)] if len(shape) < 2 else "one of " + "×".join(map(str, shape))


def _square(matrix: ValueLike) -> Value:
    matrix = as_value(matrix)
    if not matrix.shape or any(row.shape != (len(matrix),) for row in matrix):
        raise ValueError(f"expected a square matrix, got {_shape_in_words(matrix.shape)}")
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


def _flint_matrix(entries: Sequence[Real]) -> Any:
    size, numbers = math.isqrt(len(entries)), [finite(entry) for entry in entries]
    kind: Any = fmpq_mat if all(type(entry) is fmpq for entry in numbers) else arb_mat
    return kind(size, size, numbers)


@dataclass(frozen=True)
class Determinant(Routine):
    """Of the square matrix whose entries are its arguments, row by row."""

    name = "det"

    def enclose(self, *entries: Real) -> Real:
        return cast(Real, _flint_matrix(entries).det())

    def cost(self, node: Expr) -> Cost:
        return Cost.CLOSED

    def partial(self, result: Expr, index: int) -> Expr:
        size = math.isqrt(len(result.args))
        i, j = divmod(index, size)
        rows = [result.args[k * size :][:size] for k in range(size) if k != i]
        minor = _determinant(Vector(row[:j] + row[j + 1 :] for row in rows))
        return -minor if (i + j) % 2 else minor


@dataclass(frozen=True)
class Inverse(Routine):
    """The entries of the inverse, row by row, from those of a square matrix."""

    name = "inverse"

    def enclose(self, *entries: Real) -> tuple[Real, ...]:
        matrix = _flint_matrix(entries)
        try:
            return tuple(matrix.inv().entries())
        except ZeroDivisionError:
            if isinstance(matrix, fmpq_mat):
                raise Undefined("the inverse of a singular matrix") from None
            raise Undecided("a matrix may be singular") from None

    def cost(self, node: Expr) -> Cost:
        return Cost.CLOSED

    def partial(self, result: Expr, index: int) -> Expr:
        if result.op != "item":
            # Only the entries have slopes.
            return as_expr(0)
        whole, place = result.args
        size = math.isqrt(len(whole.args))
        (i, j), (row, column) = divmod(place.integer or 0, size), divmod(index, size)
        return -(_item(whole, i * size + row) * _item(whole, column * size + j))


def _item(results: Expr, index: int) -> Expr:
    return Expr("item", (results, as_expr(index)))


def _is_written_out(matrix: Value) -> bool:
    """Provers and integrals see only into plain arithmetic, which for a large matrix is slow."""
    # As `fresh_variable` names them.
    is_in_a_binder = any(x.name.startswith("_") for x in free_variables(*flatten(matrix)))
    return len(matrix) <= _LARGEST_WRITTEN_OUT or is_in_a_binder


def _determinant(matrix: Value) -> Expr:
    if _is_written_out(matrix):
        return _determinant_and_adjugate(matrix)[0]
    return Expr("routine", tuple(flatten(matrix)), Determinant())


def trace(matrix: ValueLike) -> Expr:
    """The sum of the diagonal."""
    return total(as_expr(row[index]) for index, row in enumerate(_square(matrix)))


def det(matrix: ValueLike) -> Expr:
    """The determinant."""
    matrix = _square(matrix)
    return model_call("det", (matrix,), _determinant(matrix))


def logdet(matrix: ValueLike) -> Expr:
    """The logarithm of the determinant, which must be positive."""
    matrix = _square(matrix)
    return model_call("logdet", (matrix,), log(_determinant(matrix)))


def inv(matrix: ValueLike) -> Vector:
    """The inverse. It is undefined for a singular matrix.

    >>> from verify.kernel.evaluate import enclose
    >>> enclose(inv([[0, 2], [4, 0]]))
    [[0, 1/4], [1/2, 0]]
    """
    matrix = _square(matrix)
    size = len(matrix)
    if _is_written_out(matrix):
        determinant, adjugate = _determinant_and_adjugate(matrix)
        entries = flatten(adjugate / determinant)
    else:
        whole = Expr("routine", tuple(flatten(matrix)), Inverse())
        entries = [_item(whole, index) for index in range(size**2)]
    return Vector(
        [model_call("inv", (matrix, as_expr(i), as_expr(j)), entries[i * size + j]) for j in range(size)]
        for i in range(size)
    )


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
    Two last coordinates scale the rest of L and the spread of D, so that it also meets diagonal matrices
    and multiples of the identity.
    """

    size: int

    def __post_init__(self) -> None:
        if self.size < 1:
            raise ValueError(f"a matrix needs a size of at least 1, not {self.size}")

    @property
    def coordinates(self) -> Sequence[Interval]:
        factors = [reals(above=0) if i == j else reals() for i in range(self.size) for j in range(i + 1)]
        return factors + [reals(at_least=0)] * (2 if self.size > 1 else 0)

    def declare(self, name: str) -> Vector:
        return Vectors(Vectors(reals(), self.size), self.size).declare(name)

    def contains(self, value: Value) -> Expr:
        conditions = [value[i][j] == value[j][i] for i in range(self.size) for j in range(i)]
        if not _is_written_out(value):
            corners = (Vector(row[:size] for row in value[:size]) for size in range(1, self.size + 1))
            return all_of(conditions + [_determinant(corner) > 0 for corner in corners])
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
        coupling, spread = (
            (min(abs(share), ONE) for share in coordinates[-2:]) if self.size > 1 else (ONE, ONE)
        )
        lower, diagonal = fmpq_mat(self.size, self.size), fmpq_mat(self.size, self.size)
        for i, row in enumerate(rows):
            lower[i, i], diagonal[i, i] = ONE, rows[0][0] + spread * (row[i] - rows[0][0])
            for j in range(i):
                lower[i, j] = coupling * row[j]
        return (lower * diagonal * lower.transpose()).entries()

    def __repr__(self) -> str:
        return f"positive-definite {self.size}×{self.size}"

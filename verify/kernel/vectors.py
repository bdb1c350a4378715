"""Vectors and matrices of expressions. Their sizes are fixed when a formula is traced."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeVar, overload

from verify.kernel.general.meanings import general
from verify.kernel.general.sorts import POINT, REAL, list_of
from verify.kernel.general.terms import Term
from verify.kernel.graph import Expr, ExprLike, ValueLike, as_expr
from verify.kernel.graph import Value as Value

_Item = TypeVar("_Item")


def as_value(value: ValueLike) -> Value:
    """An expression from a number, a vector from a sequence, a matrix from a sequence of rows."""
    if isinstance(value, Vector):
        return value
    return Vector(value) if isinstance(value, list | tuple) else as_expr(value)


@overload
def entrywise(function: Callable[..., Expr], *operands: ExprLike) -> Expr: ...
@overload
def entrywise(function: Callable[..., Expr], *operands: ValueLike) -> Value: ...
def entrywise(function: Callable[..., Expr], *operands: ValueLike) -> Value:
    """Apply `function` entry by entry; a scalar operand stands for every entry."""
    if len(operands) == 1 and isinstance(operands[0], Term):
        return operands[0].mapped(function)
    values = [as_value(operand) for operand in operands]
    shapes = {value.shape for value in values if isinstance(value, Vector)}
    if not shapes:
        return function(*values)
    if len(shapes) > 1:
        raise ValueError("the shapes " + " and ".join(map(str, sorted(shapes))) + " do not match")
    return Vector(
        entrywise(function, *(value[index] if isinstance(value, Vector) else value for value in values))
        for index in range(shapes.pop()[0])
    )


class Vector(Value):
    """A fixed number of expressions, or of rows. Arithmetic is entrywise; a relation holds in every entry.

    >>> Vector([1, 2]) @ (Vector([3, 4]) / 5)
    1*(3/5) + 2*(4/5)
    """

    def __init__(self, entries: Iterable[ValueLike]) -> None:
        self.entries: tuple[Value, ...] = tuple(map(as_value, entries))

    def _combine(self, op: str, other: Any, swapped: bool) -> Value:
        return entrywise(lambda a, b: a._combine(op, b, swapped), self, other)

    def _compare(self, op: str, other: Any, swapped: bool) -> Expr:
        if op == "!=":
            return ~self._compare("==", other, swapped)
        lefts, rights = entrywise(lambda a, _: a, self, other), entrywise(lambda _, b: b, self, other)
        pairs = zip(flatten(lefts), flatten(rights), strict=True)
        return fold(operator.and_, [a._compare(op, b, swapped) for a, b in pairs])

    def __neg__(self) -> Vector:
        return Vector(-entry for entry in self)

    def __abs__(self) -> Vector:
        return Vector(abs(entry) for entry in self)

    def __matmul__(self, other: ValueLike) -> Value:
        other = as_value(other)
        if len(self.shape) > 1:
            return Vector(row @ other for row in self)
        if not isinstance(other, Vector) or len(other) != len(self):
            raise ValueError(f"@ needs a vector or matrix of length {len(self)} on its right")
        return total(a * b for a, b in zip(self, other, strict=True))

    def __len__(self) -> int:
        return len(self.entries)

    def __iter__(self) -> Iterator[Value]:
        return iter(self.entries)

    def __getitem__(self, index: int | slice) -> Value:
        return Vector(self.entries[index]) if isinstance(index, slice) else self.entries[index]

    def __repr__(self) -> str:
        return repr(list(self.entries))

    @property
    def shape(self) -> tuple[int, ...]:
        return (len(self), *self.entries[0].shape) if self.entries else (0,)

    @property
    def T(self) -> Vector:
        """The transpose of a matrix. A vector is its own."""
        return Vector(zip(*self, strict=True)) if len(self.shape) > 1 else self


def flatten(value: Value) -> list[Expr]:
    """The entries, row by row. A number is its own only entry."""
    return [value] if isinstance(value, Expr) else [leaf for entry in value for leaf in flatten(entry)]


def fold(function: Callable[[_Item, _Item], _Item], items: Sequence[_Item]) -> _Item:
    """Combine by halves, which keeps the graph shallow."""
    if len(items) == 1:
        return items[0]
    half = (len(items) + 1) // 2
    return function(fold(function, items[:half]), fold(function, items[half:]))


@overload
def total(terms: Iterable[ExprLike]) -> Expr: ...
@overload
def total(terms: Iterable[ValueLike]) -> Value: ...
@general([list_of(POINT)], POINT, "vector_total {0}")
@general([list_of(REAL)], REAL, "total {0}")
def total(terms: Iterable[ValueLike]) -> Value:
    """The sum, which is 0 for no terms."""
    return fold(operator.add, [as_value(term) for term in terms] or [as_expr(0)])


@overload
def product(factors: Iterable[ExprLike]) -> Expr: ...
@overload
def product(factors: Iterable[ValueLike]) -> Value: ...
@general([list_of(REAL)], REAL, "product {0}")
def product(factors: Iterable[ValueLike]) -> Value:
    """The product, which is 1 for no factors."""
    return fold(operator.mul, [as_value(factor) for factor in factors] or [as_expr(1)])


@general([list_of(POINT)], POINT, "average {0}", needs=["{0} <> []"])
@general([list_of(REAL)], REAL, "total {0} / INR (length {0})", needs=["{0} <> []"])
def mean(sample: Iterable[ValueLike]) -> Value:
    """The average."""
    items = list(sample)
    return total(items) / len(items)


@general([POINT, POINT], REAL, "dot {0} {1}")
def dot(a: ValueLike, b: ValueLike) -> Expr:
    """The inner product of two vectors, or the product of two numbers."""
    return total(flatten(as_value(a) * as_value(b)))

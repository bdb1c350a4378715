"""Vectors and matrices of expressions. Their sizes are fixed when a formula is traced."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeAlias

from verify.kernel.graph import Expr, as_expr

# An Expr or a Vector. Formulas over families are written once for both, so this cannot be narrower.
Value: TypeAlias = Any


def as_value(value: Any) -> Value:
    """An expression from a number, a vector from a sequence, a matrix from a sequence of rows."""
    if isinstance(value, Vector):
        return value
    return Vector(value) if isinstance(value, list | tuple) else as_expr(value)


def entrywise(function: Callable[..., Expr], *operands: Any) -> Value:
    """Apply `function` entry by entry; a scalar operand stands for every entry."""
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


def _operator(
    function: Callable[[Any, Any], Any], *, swapped: bool = False
) -> Callable[[Vector, Any], Vector]:
    def method(self: Vector, other: Any) -> Vector:
        return entrywise(function, other, self) if swapped else entrywise(function, self, other)

    return method


def _relation(function: Callable[[Any, Any], Any]) -> Callable[[Vector, Any], Expr]:
    def method(self: Vector, other: Any) -> Expr:
        other = as_value(other)
        lefts, rights = entrywise(lambda a, _: a, self, other), entrywise(lambda _, b: b, self, other)
        return fold(operator.and_, list(map(function, flatten(lefts), flatten(rights))))

    return method


class Vector:
    """A fixed number of expressions, or of rows. Arithmetic is entrywise; a relation holds in every entry.

    >>> Vector([1, 2]) @ (Vector([3, 4]) / 5)
    1*(3/5) + 2*(4/5)
    """

    __array_ufunc__ = None

    def __init__(self, entries: Iterable[Any]) -> None:
        self.entries: tuple[Value, ...] = tuple(map(as_value, entries))

    __add__, __radd__ = _operator(operator.add), _operator(operator.add, swapped=True)
    __sub__, __rsub__ = _operator(operator.sub), _operator(operator.sub, swapped=True)
    __mul__, __rmul__ = _operator(operator.mul), _operator(operator.mul, swapped=True)
    __truediv__, __rtruediv__ = _operator(operator.truediv), _operator(operator.truediv, swapped=True)
    __pow__, __rpow__ = _operator(operator.pow), _operator(operator.pow, swapped=True)
    __lt__, __le__ = _relation(operator.lt), _relation(operator.le)
    __gt__, __ge__ = _relation(operator.gt), _relation(operator.ge)
    __eq__ = _relation(operator.eq)  # type: ignore[assignment]

    def __ne__(self, other: Any) -> Expr:  # type: ignore[override]
        return ~self.__eq__(other)

    def __neg__(self) -> Vector:
        return Vector(-entry for entry in self)

    def __abs__(self) -> Vector:
        return Vector(abs(entry) for entry in self)

    def __matmul__(self, other: Any) -> Value:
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
        first = self.entries[0] if self.entries else None
        return (len(self), *first.shape) if isinstance(first, Vector) else (len(self),)

    @property
    def T(self) -> Vector:
        return Vector(zip(*self, strict=True)) if len(self.shape) > 1 else self


def flatten(value: Value) -> list[Expr]:
    return [leaf for entry in value for leaf in flatten(entry)] if isinstance(value, Vector) else [value]


def fold(function: Callable[[Any, Any], Any], items: list[Any]) -> Any:
    """Combine by halves, which keeps the graph shallow."""
    if len(items) == 1:
        return items[0]
    half = (len(items) + 1) // 2
    return function(fold(function, items[:half]), fold(function, items[half:]))


def total(terms: Iterable[Any]) -> Value:
    """The sum, which is 0 for no terms."""
    return fold(operator.add, [as_value(term) for term in terms] or [as_expr(0)])


def product(factors: Iterable[Any]) -> Value:
    """The product, which is 1 for no factors."""
    return fold(operator.mul, [as_value(factor) for factor in factors] or [as_expr(1)])


def mean(sample: Iterable[Any]) -> Value:
    """The average."""
    items = list(sample)
    return total(items) / len(items)


def dot(a: Any, b: Any) -> Expr:
    """The inner product of two vectors, or the product of two numbers."""
    return total(flatten(as_value(a) * as_value(b)))

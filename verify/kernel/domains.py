"""The sets that variables range over.

The search knows intervals only. A domain names the intervals of its `coordinates`, and `place` turns a point
of them into the entries of a value. A case counts only if `contains` is certainly true of it.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace

from flint import fmpq

from verify.kernel.graph import Expr, Scalar, Value, as_expr, inf, variable
from verify.kernel.numbers.reals import INF, NEG_INF, ZERO
from verify.kernel.operators.arithmetic import floor
from verify.kernel.operators.logic import all_of
from verify.kernel.vectors import Vector, total


class Domain(ABC):
    """The set that a variable ranges over."""

    @property
    @abstractmethod
    def coordinates(self) -> Sequence[Interval]:
        """The intervals that the search draws from."""

    @abstractmethod
    def declare(self, name: str) -> Value:
        """A variable, or a vector of them."""

    @abstractmethod
    def contains(self, value: Value) -> Expr:
        """The condition that `value` lies in this set."""

    def place(self, coordinates: Sequence[fmpq]) -> Sequence[fmpq]:
        """The flat entries of the value at `coordinates`."""
        return coordinates

    @property
    def parts(self) -> Sequence[Domain]:
        """The pieces that are drawn one by one, and that the search likes to put close to each other."""
        return (self,)

    def relaxations(self) -> dict[str, Domain]:
        """For each restriction, by its name, the larger domain without it."""
        return {}


@dataclass(frozen=True, eq=False)
class Interval(Domain):
    """An interval, as made by `reals` and `integers`. The ends may depend on earlier variables."""

    lower: Expr
    upper: Expr
    lower_closed: bool = False
    upper_closed: bool = False
    integer: bool = False

    @property
    def coordinates(self) -> Sequence[Interval]:
        return (self,)

    def declare(self, name: str) -> Expr:
        return variable(name)

    def contains(self, value: Value) -> Expr:
        value = as_expr(value)
        conditions = [floor(value) == value] if self.integer else []
        if self.lower.data is not NEG_INF:
            conditions.append(self.lower <= value if self.lower_closed else self.lower < value)
        if self.upper.data is not INF:
            conditions.append(value <= self.upper if self.upper_closed else value < self.upper)
        return all_of(conditions)

    def relaxations(self) -> dict[str, Domain]:
        wider: dict[str, Domain] = {}
        if self.lower.data is not NEG_INF:
            wider["lower bound"] = replace(self, lower=as_expr(NEG_INF), lower_closed=False)
        if self.upper.data is not INF:
            wider["upper bound"] = replace(self, upper=inf, upper_closed=False)
        return wider

    def __repr__(self) -> str:
        ends = f"{'(['[self.lower_closed]}{self.lower}, {self.upper}{')]'[self.upper_closed]}"
        return f"integers in {ends}" if self.integer else ends


def reals(
    *,
    above: Scalar | None = None,
    at_least: Scalar | None = None,
    below: Scalar | None = None,
    at_most: Scalar | None = None,
) -> Interval:
    """An interval of reals. Without a bound, that side is open to infinity.

    >>> reals(above=0, at_most=1)
    (0, 1]
    """
    if above is not None and at_least is not None:
        raise ValueError("give above or at_least, not both")
    if below is not None and at_most is not None:
        raise ValueError("give below or at_most, not both")
    lower = next(as_expr(end) for end in (above, at_least, as_expr(NEG_INF)) if end is not None)
    upper = next(as_expr(end) for end in (below, at_most, inf) if end is not None)
    lower_closed = at_least is not None and lower.data is not NEG_INF
    return Interval(lower, upper, lower_closed, at_most is not None and upper.data is not INF)


def integers(
    *,
    above: Scalar | None = None,
    at_least: Scalar | None = None,
    below: Scalar | None = None,
    at_most: Scalar | None = None,
) -> Interval:
    """The integers in an interval.

    >>> integers(at_least=1)
    integers in [1, inf)
    """
    return replace(reals(above=above, at_least=at_least, below=below, at_most=at_most), integer=True)


@dataclass(frozen=True, eq=False)
class Vectors(Domain):
    """Vectors of `size` entries, each from the domain `entry`."""

    entry: Domain
    size: int

    @property
    def coordinates(self) -> Sequence[Interval]:
        return (*self.entry.coordinates,) * self.size

    @property
    def parts(self) -> Sequence[Domain]:
        return (*self.entry.parts,) * self.size

    def declare(self, name: str) -> Vector:
        return Vector(self.entry.declare(f"{name}[{index}]") for index in range(self.size))

    def contains(self, value: Value) -> Expr:
        return all_of(self.entry.contains(entry) for entry in value)

    def place(self, coordinates: Sequence[fmpq]) -> Sequence[fmpq]:
        if isinstance(self.entry, Interval):
            return coordinates
        width = len(self.entry.coordinates)
        starts = range(0, len(coordinates), width)
        return [entry for start in starts for entry in self.entry.place(coordinates[start : start + width])]

    def relaxations(self) -> dict[str, Domain]:
        return {name: Vectors(wider, self.size) for name, wider in self.entry.relaxations().items()}

    def __repr__(self) -> str:
        return f"{self.entry}^{self.size}"


@dataclass(frozen=True, eq=False)
class Simplex(Domain):
    """Probability vectors of `size` entries. Entries may be 0, unless `interior`."""

    size: int
    interior: bool = False

    @property
    def _weights(self) -> Vectors:
        return Vectors(reals(above=0) if self.interior else reals(at_least=0), self.size)

    @property
    def coordinates(self) -> Sequence[Interval]:
        return self._weights.coordinates

    def declare(self, name: str) -> Vector:
        return self._weights.declare(name)

    def contains(self, value: Value) -> Expr:
        return all_of([self._weights.contains(value), total(value) == 1])

    def place(self, coordinates: Sequence[fmpq]) -> Sequence[fmpq]:
        mass = sum(coordinates, ZERO)
        return [weight / mass for weight in coordinates] if mass else coordinates

    def relaxations(self) -> dict[str, Domain]:
        return {"unit sum": self._weights}

    def __repr__(self) -> str:
        return f"{'open ' if self.interior else ''}simplex of {self.size}"

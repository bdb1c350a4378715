"""The coordinates that the search moves in, and how they make a point."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import TypeAlias

from flint import arb, fmpq

from verify.kernel.compiler import compile_graph
from verify.kernel.domains import Domain, Interval
from verify.kernel.evaluate import real_arithmetic
from verify.kernel.graph import Expr, free_variables
from verify.kernel.numbers.digits import magnitude
from verify.kernel.numbers.reals import ONE, PRECISIONS, Infinity, Real, nearest_integer, precision
from verify.kernel.numbers.truth import Undecided, Undefined
from verify.kernel.statement import Formula, Point
from verify.search.equations.charts import Chart

Coordinates: TypeAlias = list[fmpq]
# None stands for no bound, or for one that has no value here. The judge has the last word on the domain.
Bound: TypeAlias = fmpq | None

_LARGEST = arb(2) ** 10_000


def height(coordinates: Coordinates) -> int:
    """The bits that it takes to write them."""
    return sum(x.height_bits() for x in coordinates)


def remoteness(coordinates: Coordinates) -> tuple[int, int]:
    """Moderate points come first, and among those the short ones."""
    return max((abs(magnitude(x)) // 2 for x in coordinates if x), default=0), height(coordinates)


def nearest_rational(value: Real) -> Bound:
    """`value` itself if it is rational, else the middle of its ball; None if it is out of all proportion."""
    if not isinstance(value, arb):
        return None if type(value) is Infinity else value
    if not value.is_finite() or not abs(value) < _LARGEST:
        return None
    return value.mid().fmpq() if abs(value.mid()) > 1 / _LARGEST else fmpq(0)


def approximation(value: Expr, inputs: Sequence[Expr]) -> Callable[[Point], Bound]:
    """A rational at or next to `value`, as a function of the entries `inputs`."""
    if isinstance(value.data, fmpq | Infinity):
        number = nearest_rational(value.data)
        return lambda entries: number
    evaluate = compile_graph(value, inputs, real_arithmetic)

    def approximate(entries: Point) -> Bound:
        try:
            with precision(PRECISIONS[0]):
                return nearest_rational(evaluate(*entries[: len(inputs)]))
        except (Undefined, Undecided):
            return None

    if not value.is_constant:
        return approximate
    constant = approximate([ONE] * len(inputs))
    return lambda entries: constant


class Axis:
    """One coordinate. Its ends are functions of the entries of the earlier variables."""

    def __init__(self, interval: Interval, landmarks: Sequence[Expr], earlier: Sequence[Expr]) -> None:
        self.interval, self.integer = interval, interval.integer
        self._lower, self._upper = (approximation(end, earlier) for end in (interval.lower, interval.upper))
        self.landmarks = [approximation(landmark, earlier) for landmark in landmarks]
        self.fixed_ends = None if free_variables(interval.lower, interval.upper) else self._ends(())

    def ends(self, entries: Point) -> tuple[Bound, Bound]:
        """For integers, the least and the greatest."""
        return self.fixed_ends or self._ends(entries)

    def _ends(self, entries: Point) -> tuple[Bound, Bound]:
        lower, upper = self._lower(entries), self._upper(entries)
        if self.integer and lower is not None:
            lower = fmpq(lower.ceil() if self.interval.lower_closed else lower.floor() + 1)
        if self.integer and upper is not None:
            upper = fmpq(upper.floor() if self.interval.upper_closed else upper.ceil() - 1)
        return lower, upper


@dataclass(frozen=True, eq=False)
class Block:
    """The axes of one variable, grouped by the parts of its domain."""

    domain: Domain
    parts: list[list[Axis]]
    span: slice


class Space:
    def __init__(self, formula: Formula) -> None:
        self.blocks: list[Block] = []
        self.axes: list[Axis] = []
        earlier = 0
        for variable in formula.variables:
            inputs, start = formula.inputs[:earlier], len(self.axes)
            self.axes += [
                Axis(interval, variable.landmarks, inputs) for interval in variable.domain.coordinates
            ]
            remaining = iter(self.axes[start:])
            parts = [list(islice(remaining, len(part.coordinates))) for part in variable.domain.parts]
            self.blocks.append(Block(variable.domain, parts, slice(start, len(self.axes))))
            earlier += math.prod(getattr(variable.value, "shape", ()))
        self._has_moving_ends = not all(axis.fixed_ends for axis in self.axes)
        self.is_plain = all(isinstance(block.domain, Interval) for block in self.blocks)
        self._settle = formula.settle if isinstance(formula, Chart) else None

    def point(self, coordinates: Coordinates) -> Point:
        return self._settle(self.placed(coordinates)) if self._settle else self.placed(coordinates)

    def placed(self, coordinates: Coordinates) -> Point:
        """The point before any equation is solved."""
        if self.is_plain:
            return coordinates
        return [entry for block in self.blocks for entry in block.domain.place(coordinates[block.span])]

    def on_lattice(self, coordinates: Coordinates) -> Coordinates:
        """With each integer coordinate rounded."""
        return [
            nearest_integer(x) if axis.integer else x for axis, x in zip(self.axes, coordinates, strict=True)
        ]

    def ends(self, coordinates: Coordinates) -> list[tuple[Bound, Bound]]:
        point = self.point(coordinates) if self._has_moving_ends else ()
        return [axis.ends(point) for axis in self.axes]

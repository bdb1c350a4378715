"""Cuts a domain into cells: products of single points and open intervals, which may be unbounded.

Ends and cuts are cells of their own, so equality or a singularity there is never inside a larger cell.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import product
from typing import Any, TypeAlias

from flint import fmpq

from verify.analysis.lattice import outer_end
from verify.analysis.ranges import Range, open_range, range_arithmetic
from verify.kernel.compiler import compile_graph
from verify.kernel.domains import Interval
from verify.kernel.graph import Expr, free_variables
from verify.kernel.numbers.reals import INF, NEG_INF, Infinity, Real, less
from verify.kernel.numbers.truth import Truth, Undecided, Undefined
from verify.prove.checker.direct.points import exact_arithmetic
from verify.prove.checker.goals import Invalid

# The ends are rationals or infinities.
Cell: TypeAlias = tuple[Range, ...]


def is_bounded(side: Range) -> bool:
    return Infinity not in (type(side.lower), type(side.upper))


def with_side(cell: Cell, axis: int, side: Range) -> Cell:
    return (*cell[:axis], side, *cell[axis + 1 :])


def cell_arithmetic(node: Expr) -> Callable[..., Any]:
    """Arithmetic on ranges that stays exact where the arguments are points."""
    on_ranges = range_arithmetic(node)
    if not node.args:
        return on_ranges
    on_points = exact_arithmetic(node)

    def operation(*ranges: Range) -> Any:
        if not all(type(x.lower) is fmpq is type(x.upper) and x.lower == x.upper for x in ranges):
            return on_ranges(*ranges)
        try:
            value = on_points(*(x.lower for x in ranges))
        except Undefined as error:
            raise Undecided(str(error)) from None
        if type(value) is Infinity:
            raise Undecided("an infinite value has no range")
        return value if isinstance(value, Truth) else open_range(value, value)

    return operation


def covering(intervals: dict[Expr, Interval]) -> list[list[Range]]:
    """For each variable, sides that cover its interval, whatever the earlier variables are."""
    covers: dict[Expr, list[Range]] = {}
    for variable, interval in intervals.items():
        ends: list[Real] = [NEG_INF, INF]
        points = []
        bounds = (interval.lower, interval.lower_closed), (interval.upper, interval.upper_closed)
        for index, (end, closed) in enumerate(bounds):
            earlier = free_variables(end)
            reach = compile_graph(end, earlier, cell_arithmetic)
            with suppress(Undecided):
                reaches = [
                    outer_end(reach(*cell)[index], 2 * index - 1, closed=closed, integer=interval.integer)
                    for cell in product(*(covers[other] for other in earlier))
                ]
                finite = [value for value in reaches if value is not None]
                if finite and len(finite) == len(reaches):
                    ends[index] = max(finite) if index else min(finite)
                    points += [Range(ends[index], ends[index])] if closed or interval.integer else []
        covers[variable] = [*points, *_open(Range(*ends), interval.integer)]
    return list(covers.values())


def _open(side: Range, integer: bool) -> list[Range]:
    return [side] if less(side.lower + int(integer), side.upper) else []


def split(cell: Cell, axis: int, cut: fmpq, integer: bool) -> Sequence[Cell]:
    lower, upper = cell[axis]
    if not (less(lower, cut) and less(cut, upper)) or (integer and cut.q != 1):
        raise Invalid("a cut is no point of its side")
    sides = [Range(cut, cut), *_open(Range(lower, cut), integer), *_open(Range(cut, upper), integer)]
    return [with_side(cell, axis, side) for side in sides]

"""Branch and bound for an objective that is neither concave nor convex, on a simplex of few corners."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import reduce
from heapq import heappop, heappush
from itertools import combinations, count
from typing import TypeAlias

from flint import arb, ctx, fmpq

from verify.analysis.simplex_extrema.forms import (
    CONCAVE,
    CONVEX,
    Everywhere,
    Form,
    Probe,
    centre,
    corner_values,
)
from verify.kernel.numbers import meter
from verify.kernel.numbers.reals import INF, NEG_INF, Finite, Infinity, Real, finite, less_equal, maximum
from verify.kernel.numbers.truth import TRUE, Undecided, Undefined

# Its corners, which are probability vectors.
Cell: TypeAlias = Sequence[Sequence[fmpq]]
MOST_CORNERS = 4
_MOST_SPLITS, _SPLIT_WORK = 256, 2000


def _majorant(term: Form) -> Sequence[Real]:
    """The values at the corners of an affine function that is nowhere below `term`."""
    size = len(term.corners)
    with suppress(Undecided, Undefined):
        if term.has_curvature(CONVEX):
            return corner_values(term)
        if term.has_curvature(CONCAVE):
            return Probe(centre(size)).plane(term)
        # By the mean value theorem.
        slopes = Everywhere().jet(term).slopes
        base = finite(Probe(centre(size)).value(term)) - sum(slopes, fmpq(0)) / size
        return [finite(base + slope) for slope in slopes]
    return [term.bounds[1]] * size


def _ceiling(form: Form) -> Real:
    heights: Sequence[Real] = form.corners
    for atom, weight in form.terms.items():
        heights = [a + b for a, b in zip(heights, _majorant(Form.of(atom, weight)), strict=True)]
    top = reduce(maximum, heights)
    with suppress(Undecided, Undefined):
        if less_equal(form.bounds[1], top) is TRUE:
            return form.bounds[1]
    return top


def _halves(cell: Cell) -> list[Cell]:
    def length(edge: tuple[int, int]) -> Finite:
        return sum((abs(a - b) for a, b in zip(cell[edge[0]], cell[edge[1]], strict=True)), fmpq(0))

    edge = max(combinations(range(len(cell)), 2), key=length)
    middle = [(a + b) / 2 for a, b in zip(cell[edge[0]], cell[edge[1]], strict=True)]
    return [[*cell[:end], middle, *cell[end + 1 :]] for end in edge]


def subdivided_supremum(read: Callable[[Cell], Form], simplex: Cell) -> Real:
    """Always halves the cell that may reach highest. `read` gives the objective on a cell."""
    best: Real = NEG_INF
    pending: list[tuple[arb, int, Real, Cell]] = []
    order, reason, cells = count(), "the objective could not be bounded", [simplex]
    for _ in range(min(ctx.prec, _MOST_SPLITS)):
        for cell in cells:
            ceiling: Real = INF
            try:
                form = read(cell)
                best = maximum(best, Probe(centre(len(cell))).value(form))
                with suppress(Undecided, Undefined):
                    best = reduce(maximum, corner_values(form), best)
                ceiling = _ceiling(form)
            except Undecided as error:
                reason = str(error)
            height = arb(float(ceiling)) if type(ceiling) is Infinity else arb(finite(ceiling)).upper()
            heappush(pending, (-height, next(order), ceiling, cell))
        if less_equal(pending[0][2], best) is TRUE and all(less_equal(p[2], best) is TRUE for p in pending):
            return best
        top, *_, cell = heappop(pending)
        meter.spend_on_extremum(_SPLIT_WORK)
        cells = _halves(cell)
    if type(best) is Infinity or not top.is_finite():
        raise Undecided(f"an extremum over the simplex could not be enclosed: {reason}")
    return arb(best).union(-top)

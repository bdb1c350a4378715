"""Inputs that are aimed: between constants, evenly over ordinary ranges, and at the edges in a formula."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import count, cycle, islice, pairwise, product
from random import Random

from flint import fmpq

from verify.audit.search.inputs import Inputs
from verify.audit.truth.layout import Floats
from verify.audit.truth.reference import Reference
from verify.kernel.graph import Cost, Expr
from verify.search.points.space import approximation
from verify.search.targets.hazards import boundaries, branch_changes, centres, hazards

# How far each box reaches, and whether to both sides of 0. One that stands twice gets twice the points.
_BOXES = (*[(100, True)] * 3, (100, False), *[(10, True)] * 2, (1, True), (1000, True))
_MOST_EDGES, _CROSSINGS, _BISECTIONS = 12, 4, 70
_GAPS = (2.0**-52, 2.0**-40, 2.0**-23, 1e-4, 1e-2)


def cells(inputs: Inputs, constants: Sequence[float], most: int) -> Iterator[Floats | None]:
    """Inputs whose entries lie between neighbouring constants: every such one, or `most` at random."""
    ends, random = sorted({0.0, *constants}), Random(0)
    middles = [(lower + upper) / 2 for lower, upper in pairwise(ends)]
    size = len(inputs.layout.names)
    if middles and len(middles) ** size <= most:
        yield from map(inputs.settled, product(middles, repeat=size))
    for _ in range(min(most, 8 * len(middles) ** size) if middles else 0):
        if start := inputs.moderate():
            choices = ((x, x, -random.choice(middles), *random.choices(middles, k=7)) for x in start)
            yield inputs.settled(list(map(random.choice, choices)))


def _even_shares(dimension: int) -> Iterator[list[float]]:
    """The additive recurrence of the generalized golden ratio, which leaves no large box empty."""
    ratio = 2.0
    for _ in range(40):
        ratio = (1 + ratio) ** (1 / (dimension + 1))
    return ([(0.5 + step * ratio ** -(axis + 1)) % 1 for axis in range(dimension)] for step in count(1))


def grid(inputs: Inputs) -> Iterator[Floats | None]:
    """Inputs that fill boxes of ordinary size ever more finely."""
    shares = {box: _even_shares(len(inputs.layout.names)) for box in _BOXES}
    return (inputs.within(next(shares[box]), *box) for box in cycle(_BOXES))


def _crossing(is_above: Callable[[Sequence[float]], bool | None], a: Floats, b: Floats) -> list[list[float]]:
    """The points on both sides of where the segment from `a` to `b` crosses an edge."""
    side, near, far = is_above(a), list(a), list(b)
    for _ in range(_BISECTIONS):
        middle = [(x + y) / 2 for x, y in zip(near, far, strict=True)]
        near, far = (middle, far) if is_above(middle) == side else (near, middle)
    beside = ([x + gap * (y - x) for x, y in zip(near, end, strict=True)] for gap in _GAPS for end in (a, b))
    return [near, far, *beside]


def edges(reference: Reference, inputs: Inputs) -> Iterator[Floats | None]:
    """Inputs at and beside the branches, jumps, poles and peaks of the formula, and its domain's ends."""
    formula = reference.formula
    if formula.cost is not Cost.CLOSED or reference.is_long:
        return
    found = (*branch_changes(formula), *boundaries(formula), *centres(formula), *hazards(formula))
    gaps: list[Expr] = [*{frozenset(edge.args): edge.args[0] - edge.args[1] for edge in found}.values()]
    points = [*filter(None, islice(grid(inputs), 96))] if gaps else []
    for gap in gaps[:_MOST_EDGES]:
        value = approximation(gap, reference.inputs)

        def is_above(floats: Sequence[float], value: Callable[..., fmpq | None] = value) -> bool | None:
            found = value([fmpq(*entry.as_integer_ratio()) for entry in floats])
            return None if found is None else found > 0

        sides = [(point, is_above(point)) for point in points]
        below, above = ([point for point, side in sides if side is wanted] for wanted in (False, True))
        for a, b in islice(zip(below, above, strict=False), _CROSSINGS):
            yield from map(inputs.settled, _crossing(is_above, a, b))

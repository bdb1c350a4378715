"""Branch and bound: cuts the domain into boxes, and drops each on which the claim certainly holds.

What is left may be a region far too small for sampling. Of each depth the most promising box is cut next, as
in the DIRECT method, so that a harmless point of equality cannot take all the work.
"""

from __future__ import annotations

import heapq
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from typing import TypeAlias

from flint import arb, fmpq

from verify.analysis.ranges import Range, range_arithmetic
from verify.kernel.compiler import Program
from verify.kernel.graph import conjuncts
from verify.kernel.judge import Judge
from verify.kernel.numbers import meter
from verify.kernel.numbers.reals import INF, NEG_INF, ONE, ZERO, precision
from verify.kernel.numbers.truth import FALSE, TRUE, Undecided, Undefined
from verify.search.points.slack import Gauge, inequalities
from verify.search.points.space import Bound, Coordinates, Space

_Side: TypeAlias = tuple[Bound, Bound]
_Box: TypeAlias = tuple[_Side, ...]
_DEEPEST_PER_AXIS = 30


def _middle(side: _Side) -> fmpq:
    """An unbounded side is cut ever further out."""
    match side:
        case fmpq() as lower, fmpq() as upper:
            return (lower + upper) / 2
        case fmpq() as lower, None:
            return lower + max(3 * abs(lower), ONE)
        case None, fmpq() as upper:
            return upper - max(3 * abs(upper), ONE)
    return ZERO


class Regions:
    """The boxes in which the claim may fail."""

    def __init__(self, judge: Judge, space: Space) -> None:
        formula, self._space = judge.formula, space
        # No box lies beyond a fixed end.
        pairs = zip(space.axes, formula.inputs, strict=True)
        ends = set(conjuncts(*(axis.interval.contains(x) for axis, x in pairs if axis.fixed_ends)))
        conditions = [formula.conclusion, *(c for c in conjuncts(formula.admissible) if c not in ends)]
        self._program = Program(conditions, formula.inputs, range_arithmetic)
        self._gauges = [Gauge(formula, part, judge.ladder[:1]) for part in inequalities(formula)[:1]]
        self._boxes: defaultdict[int, list[tuple[float, int, _Box]]] = defaultdict(list)
        self._order = count()
        self._seen: list[tuple[float, Coordinates]] = []
        self.evaluations = 0

    def _is_settled(self, box: _Box) -> bool:
        meter.cases += 1
        self.evaluations += 1
        ranges = [Range(NEG_INF if a is None else a, INF if b is None else b) for a, b in box]
        memory = self._program.start(ranges)
        with precision(64):
            for index, step in enumerate(self._program.steps):
                with suppress(Undecided, Undefined):
                    if step(memory) is (FALSE if index else TRUE):
                        return True
        return False

    def _add(self, depth: int, box: _Box) -> Iterator[Coordinates]:
        """Yields its middle, unless the slack there is known to be positive."""
        if self._is_settled(box):
            return
        middle = self._space.on_lattice(list(map(_middle, box)))
        slack = next((gauge(middle) for gauge in self._gauges), None)
        if slack is None or not slack.gap > 0:
            yield middle
        height = (slack.gap / slack.scale).mid() if slack and slack.gap > 0 else arb(1)
        self._seen.append((float(height), middle))
        heapq.heappush(self._boxes[depth], (float(height), next(self._order), box))

    def _halves(self, depth: int, box: _Box) -> Iterator[_Box]:
        axis = depth % len(box)
        (lower, upper), cut = box[axis], _middle(box[axis])
        for half in ((lower, cut), (cut, upper)):
            yield (*box[:axis], half, *box[axis + 1 :])

    def tightest(self, most: int) -> list[Coordinates]:
        """The middles of least slack, of which no two lie close together."""
        chosen: dict[tuple[int, ...], Coordinates] = {}
        for _, middle in sorted(self._seen, key=lambda pair: pair[0]):
            if len(chosen) < most:
                chosen.setdefault(tuple(int(x.floor()) for x in middle), middle)
        return list(chosen.values())

    def middles(self, evaluations: int) -> Iterator[Coordinates]:
        """The middles that are worth judging, within so many evaluations on a box."""
        yield from self._add(0, tuple(axis.fixed_ends or (None, None) for axis in self._space.axes))
        deepest = _DEEPEST_PER_AXIS * len(self._space.axes)
        while depths := [depth for depth, boxes in self._boxes.items() if boxes and depth < deepest]:
            for depth in depths:
                if self.evaluations >= evaluations:
                    return
                for half in self._halves(depth, heapq.heappop(self._boxes[depth])[2]):
                    yield from self._add(depth + 1, half)

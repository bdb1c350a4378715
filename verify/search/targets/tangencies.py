"""The least slack of an inequality, which may lie on curved edges of the domain and be exactly 0."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial

from flint import arb, fmpq

from verify.analysis.lattice import scalar_intervals
from verify.kernel.graph import Cost, conjuncts, relations
from verify.kernel.judge import Judge
from verify.kernel.numbers.reals import HALF, ONE, PRECISIONS, ZERO, precision
from verify.search.points.newton import rounded, shifted, stationary_point
from verify.search.points.shrinking import convergents
from verify.search.points.space import Coordinates, Space
from verify.search.targets.irrational_points import Boundary

_MOST_AXES = {Cost.CLOSED: 8, Cost.SOLVED: 3, Cost.INTEGRATED: 2}
_MOST_EDGES = 3
_PROBE = HALF**24
# Newton's method finds a place well within this share of its size.
_WIDTH = HALF**44


class Tangencies:
    """Goes on from the tightest point of a descent, which only comes near such a place."""

    def __init__(self, judge: Judge, space: Space, slack: Boundary, start: Coordinates) -> None:
        self._slack, formula = slack, judge.formula
        self._size = max(map(abs, start), default=ZERO) or ONE
        at_zero = [x if abs(x) > self._size * HALF**12 else ZERO for x in start]
        self._start = at_zero if judge.admits(space.point(at_zero)) else start
        axes = [index for index, axis in enumerate(space.axes) if not axis.integer]
        self._scales = {i: abs(self._start[i]) or self._size for i in axes[: _MOST_AXES[formula.cost]]}
        ends = [interval.contains(entry) for entry, interval in (scalar_intervals(formula) or {}).items()]
        conditions = conjuncts(*formula.assumptions, *ends)
        edges = [edge for part in conditions for edge in relations(part) if edge.op != "!="]
        near = [edge for edge in map(partial(Boundary, judge, space), edges) if edge.work <= 4 * slack.work]
        ranked = sorted(((self._distance(edge), edge) for edge in near), key=lambda pair: pair[0])
        self._edges = [edge for distance, edge in ranked[:_MOST_EDGES] if distance < HALF**4]

    def _change(self, boundary: Boundary, centre: Coordinates) -> arb:
        """How far a probe along one axis can move the gap."""
        here = boundary.gap(centre)
        beside = (boundary.gap(shifted(centre, {i: scale * _PROBE})) for i, scale in self._scales.items())
        with precision(PRECISIONS[0]):
            return max((abs(gap - here).mid() for gap in beside if gap.is_finite()), default=arb(0))

    def _distance(self, edge: Boundary) -> fmpq:
        """From the start to `edge`, as a share of the coordinates."""
        gap, change = abs(edge.gap(self._start)), self._change(edge, self._start)
        return rounded(gap * _PROBE / change) if gap * _PROBE < change else ONE

    def places(self, *, is_inside_too: bool) -> Iterator[Coordinates]:
        """Where the slack is level: inside the domain, along the nearest edge, along the nearest two..."""
        for count in range(not is_inside_too, len(self._edges) + 1 if self._scales else 0):
            with precision(PRECISIONS[0]):
                place = self._level_along(self._edges[:count])
            if place:
                yield [self._simplified(x) for x in place]

    def _level_along(self, edges: Sequence[Boundary]) -> Coordinates | None:
        """A point on `edges` where the slack is stationary along them, by Lagrange's multipliers."""
        size = len(self._start)

        def lagrangian(point: Coordinates) -> arb:
            pulls = (m * edge.gap(point[:size]) for m, edge in zip(point[size:], edges, strict=True))
            return self._slack.gap(point[:size]) - sum(pulls, arb(0))

        rate = self._change(self._slack, self._start)
        multipliers = [rounded(rate / self._change(edge, self._start)) or ONE for edge in edges]
        scales = self._scales | dict(enumerate(multipliers, size))
        place = stationary_point(lagrangian, [*self._start, *multipliers], scales)
        return place and place[:size]

    def _simplified(self, x: fmpq) -> fmpq:
        if abs(x) < self._size * _WIDTH:
            return ZERO
        return next((simple for simple in convergents(x)[:3] if abs(simple - x) < abs(x) * _WIDTH), x)

    def approach(self, place: Coordinates) -> list[Coordinates]:
        """`place`, and points ever nearer to it from the inside of the domain."""
        shares = (HALF**4, HALF**12, HALF**28, ZERO)
        return [[x + (y - x) * share for x, y in zip(place, self._start, strict=True)] for share in shares]

    def doubt_at(self, place: Coordinates) -> str:
        """The place in words, if the slack seems to be gone there and the claim to fail. Else nothing."""
        gap = self._slack.gap(place)
        is_negative = gap < 0 and self._slack.relation.op != "!="
        if not (is_negative or gap.abs_lower() < self._change(self._slack, place) * HALF**28):
            return ""
        axes = [index for index in self._scales if place[index].height_bits() > 30]
        return self._slack.doubt_around(place, axes, _WIDTH, may_lack_value=self._slack.work >= Cost.SOLVED)

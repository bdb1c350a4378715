"""Covers a range by an approach to each singular place and by closed panels between the approaches."""

from __future__ import annotations

import heapq
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import AbstractContextManager
from itertools import count
from typing import NamedTuple

from flint import arb, ctx, fmpq

from verify.analysis.integration.integrand import Integrand
from verify.analysis.integration.singularities import FIRST_LEVEL, Approach, Place, locate, log2_above
from verify.kernel.numbers.reals import Infinity, precision
from verify.kernel.numbers.truth import Undecided


class Panel:
    """The closed interval between two rationals."""

    def __init__(self, lower: fmpq, upper: fmpq) -> None:
        self.lower, self.upper = lower, upper
        self.middle, self.radius = (lower + upper) / 2, (upper - lower) / 2

    def precision(self) -> AbstractContextManager[None]:
        """More bits if the panel is short for its distance from 0."""
        return precision(ctx.prec + max(0, log2_above(self.lower / (2 * self.radius))) // 32 * 32)

    def _cut(self) -> fmpq:
        """The middle, in orders of magnitude if the panel spans some."""
        near, far = sorted((self.lower, self.upper), key=abs)
        if near * far > 0 and far / near > 7:
            return near * 2 ** (log2_above(far / near) // 2)
        return self.middle

    def split(self, integrand: Integrand, obstacle: Undecided | None) -> list[tuple[Place, Place]]:
        """The intervals beside the singularity that explains `obstacle`, or else the two halves."""
        with self.precision():
            place = locate(integrand, obstacle, self.lower, self.upper) or Place(self._cut(), singular=False)
        left, right = Place(self.lower, singular=False), Place(self.upper, singular=False)
        return [(a, b) for a, b in ((left, place), (place, right)) if not a.value == b.value]  # noqa: SIM201


def approaches(left: Place, right: Place) -> list[Approach]:
    """From inside the interval to each singular end. They leave some room between them."""
    a, b = left.value, right.value
    if type(a) is Infinity or type(b) is Infinity:
        far = max((log2_above(end) + 1 for end in (a, b) if type(end) is not Infinity), default=0)
        levels = [far if type(end) is Infinity else 0 for end in (a, b)]
    elif b - a > 0:
        levels = [log2_above(4 / (b - a))] * 2
    else:
        raise Undecided("two places are too close to tell apart")
    sides = zip((left, right), (1, -1), levels, strict=True)
    return [Approach(place, side, max(level, FIRST_LEVEL)) for place, side, level in sides if place.singular]


def uncovered(left: Place, right: Place, ends: list[Approach]) -> Panel:
    """What the approaches leave of the interval. An end that has no approach is rational."""
    cuts = {1: left.value, -1: right.value} | {approach.side: approach.cut for approach in ends}
    return Panel(*(cut for cut in cuts.values() if type(cut) is fmpq))


class Piece(NamedTuple):
    """An approach or a panel in a heap. The greatest priority comes first, and then the newest."""

    negated_priority: arb
    serial: int
    enclosure: arb
    refine: Callable[[], None]


class Subdivision(ABC):
    """A cover that is improved by always refining the piece of the greatest priority."""

    def __init__(self, integrand: Integrand) -> None:
        self.integrand = integrand
        self.pieces: list[Piece] = []
        self._serial = count(0, -1)

    @abstractmethod
    def _add_end(self, approach: Approach) -> None: ...

    @abstractmethod
    def _add_panel(self, panel: Panel) -> None: ...

    def _add_interval(self, left: Place, right: Place) -> None:
        ends = approaches(left, right)
        for approach in ends:
            self._add_end(approach)
        self._add_panel(uncovered(left, right, ends))

    def _split(self, panel: Panel, obstacle: Undecided | None = None) -> None:
        for left, right in panel.split(self.integrand, obstacle):
            self._add_interval(left, right)

    def _push(self, priority: arb, enclosure: arb, refine: Callable[[], None]) -> None:
        heapq.heappush(self.pieces, Piece(-priority, next(self._serial), enclosure, refine))

    def _top_priority(self) -> arb:
        return -self.pieces[0].negated_priority

    def _refine_top(self) -> None:
        heapq.heappop(self.pieces).refine()

"""Raises the threshold of a case by moving it: downhill in slack, by evolution, and out to extremes."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from random import Random
from typing import NamedTuple, cast

from flint import arb, fmpq

from verify.kernel.judge import UNDECIDED
from verify.kernel.numbers.digits import magnitude, to_digits
from verify.kernel.numbers.reals import ONE, ZERO
from verify.kernel.numbers.truth import Undecided
from verify.kernel.statement import Point
from verify.search.best.evolution import Strategy
from verify.search.best.thresholds import Thresholds
from verify.search.points.descent import Descent
from verify.search.points.newton import LONGEST_COORDINATE, rounded
from verify.search.points.shrinking import shrink
from verify.search.points.slack import Gauge, Slack
from verify.search.points.space import Coordinates

# A relative gain below the first is none. One above the second would show in six digits.
NEGLIGIBLE, VISIBLE = fmpq(1, 10**9), fmpq(1, 10**7)
_MOST_EVOLVED_AXES = 24
_MOST_PUSHES = 16
# A generation whose better half is this close together has converged.
_FLAT = fmpq(1, 10**10)
_MARGIN = fmpq(1, 2**40)


class Case(NamedTuple):
    """A point, and a level at which it certainly breaks the claim."""

    level: fmpq
    coordinates: Coordinates


def exceeds(level: fmpq, other: fmpq, share: fmpq) -> bool:
    """Whether `level` is higher by more than a `share` of its size."""
    return level - other > share * abs(level)


class _Shortfall:
    """What a descent takes for a gauge: a positive slack that falls as the threshold rises."""

    is_undecided = is_strict = False
    case_cost = 1

    def __init__(self, thresholds: Thresholds, level: fmpq, softness: fmpq) -> None:
        self._thresholds, self._level = thresholds, level
        self._unit = arb(softness * (abs(level) or ONE))
        self.effort = 0.0

    def __call__(self, point: Point) -> Slack | None:
        estimate, before = None, self._thresholds.effort
        with suppress(Undecided):
            estimate = self._thresholds.estimate(point, self._level)
        self.effort += self._thresholds.effort - before
        if estimate is None:
            return None
        gain = (estimate - self._level) / self._unit
        length = (gain * gain + 1).sqrt()
        return Slack((1 / (length + gain) if gain > 0 else length - gain).mid(), arb(1), arb(0))


class Climber:
    """Keeps in `cases` each case of one sweep that raised the level."""

    def __init__(self, thresholds: Thresholds, seed: str) -> None:
        self.thresholds, self._random = thresholds, Random(seed)
        self._sweep, self._space = thresholds.sweep, thresholds.sweep.space
        self.cases: list[Case] = []
        # Whether the level was still rising where cases could no longer be measured.
        self.is_at_frontier = False
        blocks = zip(self._sweep.formula.variables, self._space.blocks, strict=True)
        self._own = next(block.span.start for variable, block in blocks if variable.name == thresholds.name)
        self._axes = [index for index in range(len(self._space.axes)) if index != self._own]

    @property
    def is_at_top(self) -> bool:
        """Whether a case breaks the claim at every level."""
        return bool(self.cases) and self.cases[-1].level >= self.thresholds.span.high

    def offer(self, coordinates: Coordinates, guess: fmpq | None = None) -> None:
        """Keep this point if its threshold is the highest so far."""
        point, thresholds = self._space.point(coordinates), self.thresholds
        if self.is_at_top or (self.cases and not thresholds.breaks(point, self.cases[-1].level)):
            return
        floor = self.cases[-1].level if self.cases else ONE
        level = thresholds.threshold(point, floor if guess is None else guess)
        if level is not None and (not self.cases or level > floor):
            self.cases.append(Case(level, self._pinned(coordinates, level)))

    def _pinned(self, coordinates: Coordinates, level: fmpq) -> Coordinates:
        constant = self.thresholds.direction * level
        return [constant if index == self._own else x for index, x in enumerate(coordinates)]

    def explore(self, level: fmpq, evaluations: int) -> None:
        """Search afresh, for cases that break the claim at `level` or come close to that."""
        if self.thresholds.has_slack:
            self._descend(level, evaluations, fmpq(1, 10), [])
        else:
            for _ in range(evaluations // 4):
                draw = self._sweep.sampler.draw()
                if self.cases or self.thresholds.breaks(self._space.point(draw), level):
                    self.offer(draw)

    def improve(self, evaluations: int) -> bool:
        """Search near the best case. Whether that gained anything."""
        before = self.cases[-1].level
        for step in range(4):
            if self.is_at_top or not self._axes:
                break
            level, coordinates = self.cases[-1]
            if step == 0 and self.thresholds.has_slack:
                self._descend(
                    level, evaluations // 3, fmpq(1, 10 ** self._random.choice((2, 6))), [coordinates]
                )
            elif step in (1, 2):
                self.evolve(evaluations // 3, is_fine=step == 2)
            elif step == 3:
                self._push()
        return exceeds(self.cases[-1].level, before, NEGLIGIBLE)

    def _descend(self, level: fmpq, evaluations: int, softness: fmpq, starts: list[Coordinates]) -> None:
        gauge = cast(Gauge, _Shortfall(self.thresholds, level, softness))
        descent = Descent(gauge, self._space, self._sweep.sampler, self._random, lambda _: False)
        if starts:
            descent.polish(starts, evaluations)
        else:
            descent.run(evaluations)
        if descent.tightest:
            with suppress(Undecided):
                coordinates = descent.tightest[1]
                self.offer(coordinates, self._height(coordinates, level))

    def _height(self, coordinates: Coordinates, level: fmpq) -> fmpq | None:
        """The threshold, or about so where it is below `level`. It may raise `Undecided`."""
        if any(x.height_bits() > LONGEST_COORDINATE for x in coordinates):
            raise Undecided("a number is too long")
        point, thresholds = self._space.point(coordinates), self.thresholds
        if thresholds.has_slack:
            return thresholds.estimate(point, level)
        if thresholds.outcome(point, level) is UNDECIDED:
            raise Undecided
        return thresholds.threshold(point, level, is_rough=True)

    def _anchors(self, coordinates: Coordinates, index: int) -> list[fmpq]:
        """What a coordinate may be close to: its ends, 0, and the nearest other one."""
        x, ends = coordinates[index], self._space.ends(coordinates)[index]
        others = sorted((coordinates[i] for i in self._axes if i != index), key=lambda other: abs(other - x))
        return [anchor for anchor in (*ends, ZERO, *others[:1]) if anchor is not None and anchor != x]

    def _units(self, coordinates: Coordinates, *, is_fine: bool) -> dict[int, fmpq]:
        """For each real axis a step: the size of its number or, if fine, its distance from an anchor."""
        ends = self._space.ends(coordinates)
        return {
            i: min((abs(x - anchor) for anchor in self._anchors(coordinates, i)), default=ONE)
            if is_fine
            else abs(x) or ONE
            for i, x in enumerate(coordinates)
            if i != self._own and not (self._space.axes[i].integer or (is_fine and x in ends[i]))
        }

    def _moved(self, coordinates: Coordinates, steps: Mapping[int, fmpq]) -> Coordinates:
        """A step beyond an end stops at that end, or just before an open one."""
        moved = [x + steps.get(index, ZERO) for index, x in enumerate(coordinates)]
        for index, (lower, upper) in enumerate(self._space.ends(moved)):
            interval, x = self._space.axes[index].interval, moved[index]
            for end, is_closed, side in (
                (lower, interval.lower_closed, 1),
                (upper, interval.upper_closed, -1),
            ):
                if index in steps and end is not None and side * (x - end) <= 0:
                    moved[index] = end if is_closed else end + side * abs(coordinates[index] - end) * _MARGIN
        return moved

    def _measured(self, coordinates: Coordinates, level: fmpq) -> fmpq | None:
        self.thresholds.effort += 0.25
        with suppress(Undecided):
            return self._height(coordinates, level)
        return None

    def evolve(self, evaluations: int, *, is_fine: bool = False) -> fmpq | None:
        """Stray from the best case, and converge again. Gives the highest level that it met on the way."""
        level, start = self.cases[-1]
        units = self._units(start, is_fine=is_fine)
        axes = self._random.sample(list(units), min(len(units), _MOST_EVOLVED_AXES))
        if not axes:
            return level
        strategy, until = Strategy(len(axes), self._random), self.thresholds.effort + evaluations
        best: Case | None = None
        while self.thresholds.effort < until and not strategy.has_ended:
            trials = [
                self._moved(
                    start, {i: units[i] * rounded(arb(x), 53) for i, x in zip(axes, offset, strict=True)}
                )
                for offset in strategy.offspring()
            ]
            aim = level if best is None else best.level
            heights = [self._measured(trial, aim) for trial in trials]
            found = {index: height for index, height in enumerate(heights) if height is not None}
            order = sorted(found, key=found.__getitem__, reverse=True)
            strategy.select(order + [index for index in range(len(trials)) if index not in found])
            if order and (best is None or found[order[0]] > best.level):
                best = Case(self.thresholds.span.nearest(found[order[0]]), trials[order[0]])
            is_level = 2 * len(order) > len(trials) and not exceeds(
                found[order[0]], found[order[len(trials) // 2]], _FLAT
            )
            if is_level or (best and best.level >= self.thresholds.span.high):
                break
        if best is None:
            return None
        self.offer(best.coordinates, best.level)
        return self.thresholds.threshold(self._space.point(best.coordinates), best.level)

    def is_on_an_edge(self) -> bool:
        """Whether the level falls steeply beside the best case. There a search may stall short of the top."""
        level, start = self.cases[-1]
        units = self._units(start, is_fine=True)
        beside = (
            self._moved(start, {i: unit * way}) for i, unit in units.items() for way in (VISIBLE, -VISIBLE)
        )
        heights = (self._measured(coordinates, level) for coordinates in beside)
        return len(units) > 1 and any(h is None or exceeds(level, h, NEGLIGIBLE) for h in heights)

    def _push(self) -> None:
        """Step integers, and make small or large distances ever more so, for as long as that gains."""
        self.is_at_frontier = False
        coordinates = self.cases[-1].coordinates
        for index in self._axes:
            if self._space.axes[index].integer:
                self._walk(index, ONE, ONE)
        if len(units := self._units(coordinates, is_fine=True)) == 1:
            [(index, unit)] = units.items()
            self._walk(index, rounded(arb(unit) / 8, 8) or ONE, unit * _FLAT)
        rays = [(i, a) for i in self._axes for a in dict.fromkeys(self._anchors(coordinates, i))]
        extreme = {
            i: a for i, a in rays if abs(magnitude(coordinates[i] - a)) > 2 and a in (0, *self._ends(i))
        }
        for group in [extreme] * (len(extreme) > 1) + [dict([ray]) for ray in rays]:
            if not self.is_at_top:
                self.is_at_frontier |= self._follow(group)

    def _ends(self, index: int) -> tuple[fmpq | None, fmpq | None]:
        return self._space.ends(self.cases[-1].coordinates)[index]

    def _walk(self, index: int, step: fmpq, least: fmpq) -> None:
        """Along one axis, with a step that doubles while it gains and else halves."""
        for _ in range(8 * _MOST_PUSHES):
            before = self.cases[-1]
            for move in (step, -step):
                self.offer([x + move * (i == index) for i, x in enumerate(before.coordinates)])
            step = 2 * step if exceeds(self.cases[-1].level, before.level, NEGLIGIBLE) else step / 2
            if step < least or before.coordinates[index].height_bits() > LONGEST_COORDINATE // 2:
                return

    def _farther(self, anchors: dict[int, fmpq], power: fmpq) -> Coordinates:
        """With each distance from an anchor raised to about `power`. At 1 it is only doubled, or halved."""
        moved = list(self.cases[-1].coordinates)
        for index, anchor in anchors.items():
            if distance := moved[index] - anchor:
                exponent = int((magnitude(distance) * (power - 1)).floor())
                factor = fmpq(10) ** exponent if exponent else fmpq(2) ** (1 if abs(distance) >= 1 else -1)
                moved[index] = anchor + to_digits(distance * factor, 30)
        return self._space.on_lattice(moved)

    def _follow(self, anchors: dict[int, fmpq]) -> bool:
        """Whether the level still rises visibly where this way can be followed no farther."""
        for _ in range(_MOST_PUSHES):
            level, is_cut_off = self.cases[-1].level, False
            for power in (2 * ONE, ONE):
                trial = self._farther(anchors, power)
                try:
                    height = self._height(trial, level)
                except Undecided:
                    is_cut_off = True
                    continue
                if height is not None and height > level:
                    self.offer(trial, height)
                    break
            else:
                if not is_cut_off or self._is_past_the_peak(anchors):
                    return False
                break
            if self.is_at_top or not (is_cut_off or exceeds(self.cases[-1].level, level, NEGLIGIBLE / 1000)):
                return False
        level = self.cases[-1].level
        with suppress(Undecided):
            earlier = self._height(self._farther(anchors, fmpq(1, 2)), level)
            return earlier is None or exceeds(level, earlier, VISIBLE)
        return True

    def _is_past_the_peak(self, anchors: dict[int, fmpq]) -> bool:
        with suppress(Undecided):
            self._height(self._farther(anchors, ONE), self.cases[-1].level)
            return True
        return False

    def simplified(self, case: Case, level: fmpq, attempts: int) -> Point:
        """A point with short numbers that breaks the claim at `level`, which `case` does."""

        def is_witness(coordinates: Coordinates) -> bool:
            return self.thresholds.breaks(self._space.point(coordinates), level)

        return self._space.point(shrink(self._space, case.coordinates, is_witness, attempts))

    def draws(self, count: int) -> Iterator[Coordinates]:
        """Moderate and other points, in turn."""
        sampler = self._sweep.sampler
        return (sampler.draw() if index % 2 else sampler.draw_moderate() for index in range(count))

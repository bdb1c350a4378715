"""Raises the threshold of a case by moving it: downhill in slack, by evolution, and out to extremes."""

from __future__ import annotations

from collections.abc import Iterator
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
from verify.search.best.thresholds import LARGEST, Thresholds
from verify.search.points.descent import Descent
from verify.search.points.newton import LONGEST_COORDINATE, rounded
from verify.search.points.shrinking import shrink
from verify.search.points.slack import Gauge, Slack
from verify.search.points.space import Coordinates

# A relative gain below the first is none. One above the second would show in six digits.
NEGLIGIBLE, VISIBLE = fmpq(1, 10**9), fmpq(1, 10**7)
_MOST_EVOLVED_AXES = 24
_MOST_PUSHES = 16
# A fall of this many times the recent gains is a jump.
_CLIFF = 60
_NOISE = fmpq(1, 10**24)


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
        self._thresholds, self._level, self._before = thresholds, level, thresholds.effort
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
                self._evolve(evaluations // 3, is_fine=step == 2)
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
        is_near = thresholds.breaks(point, thresholds.span.nearest(level - abs(level) / 8 - 1 / LARGEST))
        return thresholds.threshold(point, level) if is_near else None

    def _anchors(self, coordinates: Coordinates, index: int) -> list[fmpq]:
        """What a coordinate may be close to: its ends, 0, and the nearest other one."""
        x, ends = coordinates[index], self._space.ends(coordinates)[index]
        others = sorted((coordinates[i] for i in self._axes if i != index), key=lambda other: abs(other - x))
        return [anchor for anchor in (*ends, ZERO, *others[:1]) if anchor is not None and anchor != x]

    def _evolve(self, evaluations: int, *, is_fine: bool) -> None:
        """Fine steps are sized by the distance to an anchor, and the others by the numbers themselves."""
        level, best = self.cases[-1]
        ends = self._space.ends(best)
        axes = [
            i for i in self._axes if not (self._space.axes[i].integer or (is_fine and best[i] in ends[i]))
        ]
        axes = self._random.sample(axes, min(len(axes), _MOST_EVOLVED_AXES))
        units = [
            min((abs(best[i] - anchor) for anchor in self._anchors(best, i)), default=ONE)
            if is_fine
            else abs(best[i]) or ONE
            for i in axes
        ]
        strategy, until = Strategy(len(axes), self._random), self.thresholds.effort + evaluations
        height, gain, last_gain = level, None, self.thresholds.effort
        while axes and self.thresholds.effort < until and not strategy.has_converged:
            trial = list(best)
            for index, unit, step in zip(axes, units, strategy.step(), strict=True):
                trial[index] = self._within(trial[index] + rounded(arb(unit) * step, 20), index, ends[index])
            self.thresholds.effort += 0.25
            found = None
            with suppress(Undecided):
                found = self._height(trial, level)
            if found is None or (gain and height - found > _CLIFF * gain):
                strategy.blocked()
                continue
            strategy.taken(is_better := exceeds(found, height, _NOISE))
            if is_better:
                gain = rounded(arb(found - height if gain is None else (3 * gain + found - height) / 4), 20)
                last_gain = self.thresholds.effort if gain > abs(found) * NEGLIGIBLE**2 else last_gain
                best, height, ends = trial, found, self._space.ends(trial)
                if (
                    height >= self.thresholds.span.high
                    or self.thresholds.effort - last_gain > evaluations / 8
                ):
                    break
        self.offer(best, height)

    def _within(self, x: fmpq, index: int, ends: tuple[fmpq | None, fmpq | None]) -> fmpq:
        interval, (lower, upper) = self._space.axes[index].interval, ends
        x = max(x, lower) if lower is not None and interval.lower_closed else x
        return min(x, upper) if upper is not None and interval.upper_closed else x

    def _push(self) -> None:
        """Step integers, and make small or large distances ever more so, for as long as that gains."""
        self.is_at_frontier = False
        coordinates = self.cases[-1].coordinates
        for index in self._axes:
            if self._space.axes[index].integer:
                self._step_integer(index)
        rays = [(i, a) for i in self._axes for a in dict.fromkeys(self._anchors(coordinates, i))]
        extreme = {
            i: a for i, a in rays if abs(magnitude(coordinates[i] - a)) > 2 and a in (0, *self._ends(i))
        }
        for group in [extreme] * (len(extreme) > 1) + [dict([ray]) for ray in rays]:
            if not self.is_at_top:
                self.is_at_frontier |= self._follow(group)

    def _ends(self, index: int) -> tuple[fmpq | None, fmpq | None]:
        return self._space.ends(self.cases[-1].coordinates)[index]

    def _step_integer(self, index: int) -> None:
        step = 1
        for _ in range(8 * _MOST_PUSHES):
            before = self.cases[-1]
            for move in (step, -step):
                self.offer([x + move * (i == index) for i, x in enumerate(before.coordinates)])
            step = 2 * step if exceeds(self.cases[-1].level, before.level, NEGLIGIBLE) else step // 2
            if not step:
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
        return False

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

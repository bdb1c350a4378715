"""Minimises the slack of an inequality from its tightest points, in the hope of crossing zero."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import combinations
from random import Random

from flint import arb, fmpq

from verify.kernel.numbers import meter
from verify.kernel.numbers.reals import HALF, ONE, ZERO, precision
from verify.search.points.newton import LONGEST_COORDINATE, newton_directions, rounded, toward_zero
from verify.search.points.sampling import Sampler
from verify.search.points.shrinking import convergents
from verify.search.points.slack import Gauge, Slack
from verify.search.points.space import Bound, Coordinates, Space

_WORST = arb.pos_inf()
_MOST_NEWTON_AXES = 10
_MOST_PAIRS = 6
_ROUNDS = 8
_LINE_STEPS = 5
_LAST_LOOKS = 12
_MEETING = arb(2) ** -24


class _Stop(Exception):
    """A witness is found, or the budget is spent."""


class Descent:
    """`run` leaves a `witness` if it finds one, and the `tightest` point that it saw."""

    def __init__(
        self,
        gauge: Gauge,
        space: Space,
        sampler: Sampler,
        random: Random,
        fails: Callable[[Coordinates], bool],
    ) -> None:
        self._gauge, self._space, self._sampler, self._random = gauge, space, sampler, random
        self._fails = fails
        self._budget = 0
        self._relative = True
        # The value that both sides share at a degenerate point of equality, such as 1 at t = 0.
        self._level: arb | None = None
        # Where the root finder ended, and which coordinate it moved.
        self.zeros: list[tuple[Coordinates, int]] = []
        self.undecided: list[Coordinates] = []
        self.witness: Coordinates | None = None
        self.tightest: tuple[Slack, Coordinates] | None = None

    def run(self, evaluations: int, every_point: Sequence[Coordinates] | None = None) -> None:
        """Search within `evaluations`. A domain with `every_point` known needs only measuring."""
        every_point = every_point if self._space.axes else [[]]
        self._budget = evaluations if every_point is None else 100 * len(every_point)
        with suppress(_Stop), precision(192):
            for coordinates in every_point or ():
                self._height(coordinates)
            for attempt in range(evaluations if every_point is None else 0):
                # Relative slack is blind to (3x − 1)² > 0, and absolute slack runs off to where all is small.
                self._relative = attempt % 3 != 1
                self._level = self._degenerate_level() if attempt % 2 == 0 else None
                draw = self._sampler.draw if attempt % 2 else self._sampler.draw_moderate
                # The very tightest start lies mostly next to a harmless equality, so some are barely chosen.
                starts = [draw() for _ in range(max(3, min(40, evaluations // 30)) if attempt % 4 < 2 else 3)]
                height, start = min(((self._height(start), start) for start in starts), key=lambda s: s[0])
                if height < _WORST:
                    self._descend(
                        start,
                        height,
                        self._gauge.effort + max(evaluations / 8, 60 * len(start)),
                        by_newton=attempt % 5 != 3,
                    )
        if self.tightest and self.witness is None and every_point is None and self._gauge.is_strict:
            # The budget may have run out just beside a simple point of equality.
            self._budget = math.ceil(self._gauge.effort) + _LAST_LOOKS
            with suppress(_Stop), precision(192):
                self._snap(self.tightest[1])

    def polish(self, starts: Sequence[Coordinates], evaluations: int) -> None:
        """Descend from each of these points, within `evaluations` in all."""
        self._budget = evaluations
        with suppress(_Stop), precision(192):
            for start in starts:
                if (height := self._height(start)) < _WORST:
                    self._descend(
                        start, height, self._gauge.effort + evaluations / len(starts), by_newton=True
                    )

    def _height(self, coordinates: Coordinates) -> arb:
        if self._gauge.effort >= self._budget:
            raise _Stop
        if any(value.height_bits() > LONGEST_COORDINATE for value in coordinates):
            self._gauge.effort += 1
            return _WORST
        slack = self._gauge(self._space.point(coordinates))
        if slack is None:
            self.undecided += [coordinates] * self._gauge.is_undecided
            return _WORST
        if slack.gap >= 0 and (self.tightest is None or slack.gap < self.tightest[0].gap):
            self.tightest = slack, coordinates
        if slack.gap > 0 and self._relative and self._level is not None:
            return (slack.gap / (abs(slack.left - self._level) + slack.gap)).mid()
        if slack.gap > 0:
            return (slack.gap / slack.scale).mid() if self._relative else slack.gap
        self._try(coordinates)
        # Equality is no way down: the descent would stop on the diagonal of any divergence.
        return _WORST

    def _degenerate_level(self) -> arb | None:
        """The simple number at which the sides meet, if any. Slack is measured against the way there."""
        if self.tightest is None or not (slack := self.tightest[0]).gap < slack.scale * _MEETING:
            return None
        level = arb(convergents(rounded(slack.left))[0])
        return level if abs(slack.left - level) < abs(level) * _MEETING.sqrt() else None

    def _try(self, coordinates: Coordinates) -> None:
        before, fails = meter.work, self._fails(coordinates)
        self._gauge.effort += self._gauge.case_cost + (meter.work - before) / self._gauge.work
        if fails:
            self.witness = coordinates
            raise _Stop

    def _descend(self, coordinates: Coordinates, height: arb, until: float, *, by_newton: bool) -> None:
        for _ in range(_ROUNDS):
            before = height
            while by_newton and self._gauge.effort < until:
                last = height
                coordinates, height = self._newton(coordinates, height)
                if not height < last * 199 / 200:
                    break
            for direction in self._directions(coordinates):
                if self._gauge.effort < until:
                    coordinates, height = self._along(coordinates, height, direction)
            coordinates, height = self._onto_ends(coordinates, height)
            # A rescaling tends to leap to an extreme that no step comes back from, so the steps go first.
            for move in self._rescalings(coordinates) if not height < before / 4 else ():
                if self._gauge.effort < until:
                    coordinates, height = self._repeated(coordinates, height, move)
            by_newton = True
            if not height < before * 99 / 100:
                break
        self._snap(coordinates)

    def _onto_ends(self, coordinates: Coordinates, height: arb) -> tuple[Coordinates, arb]:
        """Bounds are often sharp at an end, or where two variables meet, which steps only come near."""
        for index, anchors in enumerate(self._anchors(coordinates)):
            for anchor in filter(None, anchors):
                trial = self._space.on_lattice([*coordinates[:index], anchor, *coordinates[index + 1 :]])
                if (trial_height := self._height(trial)) < height:
                    coordinates, height = trial, trial_height
        return coordinates, height

    def _newton(self, coordinates: Coordinates, height: arb) -> tuple[Coordinates, arb]:
        steps = self._steps(coordinates)
        axes = [index for index, axis in enumerate(self._space.axes) if not axis.integer]
        scales = {
            index: steps[index] for index in self._random.sample(axes, min(len(axes), _MOST_NEWTON_AXES))
        }
        best = coordinates, height
        for direction in newton_directions(self._height, coordinates, height, scales):
            for t in (ONE, HALF, HALF**3):
                trial = self._moved(coordinates, direction, t)
                if (trial_height := self._height(trial)) < height:
                    best = min(best, (trial, trial_height), key=lambda pair: pair[1])
                    break
            if best[1] < height / 2:
                break
        return best

    def _snap(self, coordinates: Coordinates) -> None:
        """An inequality may fail on a thin set only, which the descent nears but does not hit."""
        snapped = [list(point) for point in zip(*map(convergents, coordinates), strict=True)]
        for point in snapped:
            self._height(point)
        # Parabolas close in slowly on a kink, where a root finder is at home.
        index = self._random.randrange(len(coordinates))
        start = [*snapped[0][:index], coordinates[index], *snapped[0][index + 1 :]]
        self._relative = False
        zero = toward_zero(self._height, start, index, self._steps(start)[index] / 2**16)
        self.zeros.append((zero, index))
        for value in convergents(zero[index]):
            self._height([*zero[:index], value, *zero[index + 1 :]])

    def _pairs(self) -> list[tuple[int, int]]:
        pairs = list(combinations(range(len(self._space.axes)), 2))
        return self._random.sample(pairs, min(len(pairs), _MOST_PAIRS))

    def _anchors(self, coordinates: Coordinates) -> list[list[fmpq]]:
        """For each coordinate, what it may be close to: its ends, 0, and the nearest other coordinate."""
        anchors = []
        for index, (x, ends) in enumerate(zip(coordinates, self._space.ends(coordinates), strict=True)):
            others = sorted(coordinates[:index] + coordinates[index + 1 :], key=lambda other: abs(other - x))
            candidates = [end for end in ends if end] + [ZERO, *others[:1]]
            anchors.append([anchor for anchor in candidates if anchor != x])
        return anchors

    def _steps(self, coordinates: Coordinates) -> Coordinates:
        """For each axis, a step sized by the distance to the nearest anchor."""
        distances = (
            min((abs(x - anchor) for anchor in anchors), default=ONE)
            for x, anchors in zip(coordinates, self._anchors(coordinates), strict=True)
        )
        return [
            ONE if axis.integer else rounded(arb(d / 4), 8)
            for axis, d in zip(self._space.axes, distances, strict=True)
        ]

    def _directions(self, coordinates: Coordinates) -> Iterator[Coordinates]:
        """First steps along each axis and some diagonals."""
        size, steps, ends = len(coordinates), self._steps(coordinates), self._space.ends(coordinates)
        for index in self._random.sample(range(size), size):
            yield [steps[index] if position == index else ZERO for position in range(size)]
        for pair in self._pairs():
            # Two close coordinates can move far together.
            step = rounded(arb(min(_room(coordinates[index], ends[index]) for index in pair) / 4), 8)
            yield [step if position in pair else ZERO for position in range(size)]

    def _along(
        self, coordinates: Coordinates, height: arb, direction: Coordinates
    ) -> tuple[Coordinates, arb]:
        """A line search by parabolas through three points, whose step follows the progress made."""
        step = ONE
        for _ in range(_LINE_STEPS):
            trials = {t: self._moved(coordinates, direction, t) for t in (-step, step)}
            heights = {t: self._height(trial) for t, trial in trials.items()}
            behind, ahead = heights[-step], heights[step]
            curvature = behind + ahead - 2 * height
            if curvature.is_finite() and curvature > 0:
                leap = rounded(arb(step) * (behind - ahead) / (2 * curvature))
            else:
                leap = step * (8 if ahead < behind else -8) if min(ahead, behind) < height else ZERO
            if leap:
                trials[leap] = self._moved(coordinates, direction, leap)
                heights[leap] = self._height(trials[leap])
            best = min(heights, key=lambda t: heights[t])
            if heights[best] < height:
                stalled = heights[best] > height - abs(height) / 10**6 and abs(best) < step
                coordinates, height, step = (
                    trials[best],
                    heights[best],
                    abs(best) * (2 if abs(best) >= step else 1),
                )
                if stalled:
                    break
            else:
                step /= 16
        return coordinates, height

    def _moved(self, coordinates: Coordinates, direction: Coordinates, t: fmpq) -> Coordinates:
        return self._space.on_lattice(
            [x + t * d if d else x for x, d in zip(coordinates, direction, strict=True)]
        )

    def _rescalings(self, coordinates: Coordinates) -> Iterator[Callable[[Coordinates, fmpq], Coordinates]]:
        """Moves that multiply a distance: of all coordinates from 0, or of one from an anchor."""
        if len(coordinates) > 1:
            yield lambda point, factor: [x * factor for x in point]
        for index, anchors in enumerate(self._anchors(coordinates)):
            for anchor in anchors:
                yield lambda point, factor, i=index, a=anchor: [  # type: ignore[misc]
                    a + (x - a) * factor if position == i else x for position, x in enumerate(point)
                ]

    def _repeated(
        self, coordinates: Coordinates, height: arb, move: Callable[[Coordinates, fmpq], Coordinates]
    ) -> tuple[Coordinates, arb]:
        """Apply `move` with ever larger factors, for as long as that helps."""
        for factor in (fmpq(1, 4), fmpq(4)):
            for _ in range(8 if self._random.random() < 0.3 else 3):
                trial = self._space.on_lattice(move(coordinates, factor))
                trial_height = self._height(trial)
                if not trial_height < height:
                    break
                coordinates, height, factor = trial, trial_height, factor**2
        return coordinates, height


def _room(x: fmpq, ends: tuple[Bound, Bound]) -> fmpq:
    return min(
        (abs(x - anchor) for anchor in (*ends, ZERO) if anchor is not None and anchor != x), default=ONE
    )

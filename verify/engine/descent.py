"""Minimises the slack of an inequality from its tightest points, in the hope of crossing zero."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import combinations
from random import Random

from flint import arb, fmpq

from verify.engine.sampling import Sampler
from verify.engine.shrinking import convergents
from verify.engine.slack import Gauge, Slack
from verify.engine.space import Coordinates, Space
from verify.numbers.reals import ONE, ZERO, nearest_integer, precision

_WORST = arb.pos_inf()
_MOST_BITS = 3000
_MOST_PAIRS = 6
_ROUNDS = 8
_LINE_STEPS = 7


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
        self.witness: Coordinates | None = None
        self.tightest: tuple[Slack, Coordinates] | None = None

    def run(self, evaluations: int, every_point: Sequence[Coordinates] | None = None) -> None:
        """Search within `evaluations`. A domain with `every_point` known needs only measuring."""
        self._budget = evaluations if every_point is None else 100 * len(every_point)
        with suppress(_Stop), precision(128):
            for coordinates in every_point or ():
                self._height(coordinates)
            for attempt in range(evaluations if every_point is None else 0):
                # Relative slack is blind to (3x − 1)² > 0, and absolute slack runs off to where all is small.
                self._relative = attempt % 3 != 1
                draw = self._sampler.draw if attempt % 2 else self._sampler.draw_moderate
                # The very tightest start lies mostly next to a harmless equality, so some are barely chosen.
                starts = [draw() for _ in range(max(3, min(40, evaluations // 30)) if attempt % 4 < 2 else 3)]
                height, start = min(((self._height(start), start) for start in starts), key=lambda s: s[0])
                if height < _WORST:
                    self._descend(start, height, until=self._gauge.effort + max(evaluations / 8, 40))

    def _height(self, coordinates: Coordinates) -> arb:
        if self._gauge.effort >= self._budget:
            raise _Stop
        if any(value.height_bits() > _MOST_BITS for value in coordinates):
            self._gauge.effort += 1
            return _WORST
        slack = self._gauge(self._space.point(coordinates))
        if slack is None:
            return _WORST
        if slack.gap >= 0 and (self.tightest is None or slack.gap < self.tightest[0].gap):
            self.tightest = slack, coordinates
        if slack.gap > 0:
            return (slack.gap / slack.scale).mid() if self._relative else slack.gap
        self._try(coordinates)
        # Equality is no way down: the descent would stop on the diagonal of any divergence.
        return _WORST

    def _try(self, coordinates: Coordinates) -> None:
        self._gauge.effort += 1
        if self._fails(coordinates):
            self.witness = coordinates
            raise _Stop

    def _descend(self, coordinates: Coordinates, height: arb, until: float) -> None:
        for _ in range(_ROUNDS):
            before, origin = height, coordinates
            for direction in self._directions(coordinates):
                if self._gauge.effort < until:
                    coordinates, height = self._along(coordinates, height, direction)
            # A valley that no axis follows shows in the net move of a round.
            net = [new - old for new, old in zip(coordinates, origin, strict=True)]
            if sum(map(bool, net)) > 1:
                coordinates, height = self._along(coordinates, height, net)
            for move in self._rescalings(coordinates):
                if self._gauge.effort < until:
                    coordinates, height = self._repeated(coordinates, height, move)
            if not height < before - abs(before) / 100:
                break
        # A strict inequality may fail at one point only, which the descent nears but does not hit.
        for snapped in zip(*map(convergents, coordinates), strict=True):
            self._height(list(snapped))

    def _pairs(self) -> list[tuple[int, int]]:
        pairs = list(combinations(range(len(self._space.axes)), 2))
        return self._random.sample(pairs, min(len(pairs), _MOST_PAIRS))

    def _anchors(self, coordinates: Coordinates) -> list[list[fmpq]]:
        """For each coordinate, what it may be close to: its ends, 0, and the nearest other coordinate."""
        anchors = []
        for index, (x, ends) in enumerate(zip(coordinates, self._space.ends(coordinates), strict=True)):
            others = sorted(coordinates[:index] + coordinates[index + 1 :], key=lambda other: abs(other - x))
            candidates = [end for end in ends if end is not None] + [ZERO, *others[:1]]
            anchors.append([anchor for anchor in dict.fromkeys(candidates) if anchor != x])
        return anchors

    def _directions(self, coordinates: Coordinates) -> Iterator[Coordinates]:
        """First steps along each axis and some diagonals, sized by the distance to the nearest anchor."""
        size = len(coordinates)
        steps = [
            ONE
            if axis.integer
            else _rounded(arb(min((abs(x - anchor) for anchor in anchors), default=ONE) / 4))
            for axis, x, anchors in zip(
                self._space.axes, coordinates, self._anchors(coordinates), strict=True
            )
        ]
        for index in self._random.sample(range(size), size):
            yield [steps[index] if position == index else ZERO for position in range(size)]
        for pair in self._pairs():
            step = max(steps[index] for index in pair)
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
                leap = _rounded(arb(step) * (behind - ahead) / (2 * curvature))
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
        return self._on_lattice([x + t * d if d else x for x, d in zip(coordinates, direction, strict=True)])

    def _on_lattice(self, coordinates: Coordinates) -> Coordinates:
        return [
            nearest_integer(x) if axis.integer else x
            for axis, x in zip(self._space.axes, coordinates, strict=True)
        ]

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
            for _ in range(4):
                trial = self._on_lattice(move(coordinates, factor))
                trial_height = self._height(trial)
                if not trial_height < height:
                    break
                coordinates, height, factor = trial, trial_height, factor**2
        return coordinates, height


def _rounded(value: arb) -> fmpq:
    """`value` to 48 bits, or 0 if it is too large or too small to be a coordinate."""
    with precision(48):
        mantissa, exponent = (+value.mid()).mid().man_exp()
    return mantissa * fmpq(2) ** exponent if abs(exponent) < _MOST_BITS else ZERO

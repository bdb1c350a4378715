"""Draws points on many scales: near each end, near other variables, at simple rationals, out to 1e±300."""

from __future__ import annotations

from collections.abc import Iterator
from random import Random

from flint import fmpq

from verify.analysis.finite_sums import planned_work
from verify.kernel.graph import Cost, Expr, walk
from verify.kernel.numbers.digits import to_digits
from verify.kernel.numbers.reals import HALF, ONE, ZERO, nearest_integer
from verify.kernel.statement import Formula
from verify.search.points.space import Axis, Bound, Coordinates, Space, approximation

# Each point has one spread: the largest power of ten that its coordinates use.
SPREADS = {
    Cost.CLOSED: (1, 1, 1, 2, 3, 6, 12, 30, 100, 300),
    Cost.SOLVED: (1, 1, 2, 3, 6),
    Cost.INTEGRATED: (1, 1, 2),
}
_POWERS = {exponent: fmpq(10) ** exponent for exponent in range(-320, 321)}
_SIMPLE = sorted({fmpq(p, q) for p in range(1, 11) for q in (1, 2, 3, 4, 5, 10)})
_SIMPLE_FRACTIONS = sorted({fmpq(p, q) for q in range(2, 11) for p in range(1, q)})
_SIGNED_SHARES = [fmpq(part, 1000) for part in range(-1000, 1001)]
_FAR_EXPONENTS = (4, 12, 40)
_MOST_SIMPLE = 8
_MOST_LANDMARKS = 40
_MOST_FOOTHOLDS = 200
# The operations that each draw adds to what later ones may spend on sums, and the tries to stay within that.
_WORK_PER_DRAW, _MOST_REDRAWS = 2500, 16
_SIZES = [*map(fmpq, (30, 100, 300, 1000, 3000)), *(_POWERS[exponent] for exponent in range(4, 13))]


def _landmarks(formula: Formula) -> list[fmpq]:
    """Where a formula is likely to change its behaviour: 0, ±1, 1/2 and its own constants."""
    dependent: set[Expr] = set()
    constants: dict[Expr, None] = {}
    for node in walk(formula.conclusion, *formula.assumptions, stop=lambda node: node.op == "call"):
        if node.op in ("variable", "call") or node.routine or not dependent.isdisjoint(node.args):
            dependent.add(node)
            if node.op != "call":
                constants.update(
                    dict.fromkeys(a for a in node.args if a not in dependent and a.op != "truth")
                )
    values = [approximation(constant, ())(()) for constant in list(constants)[:_MOST_LANDMARKS]]
    own = [sign * value for value in values if isinstance(value, fmpq) for sign in (1, -1)]
    return list(dict.fromkeys([ZERO, ONE, -ONE, HALF, *own]))


class Sampler:
    def __init__(self, formula: Formula, space: Space, random: Random) -> None:
        self._space, self._random = space, random.random
        self._spreads = SPREADS[formula.cost]
        self._is_costly = formula.cost is not Cost.CLOSED
        self.landmarks = _landmarks(formula)
        self._spread = 1
        self.footholds: list[Coordinates] = []
        plan = planned_work(formula.nodes)
        self._plan = None if plan.is_constant else approximation(plan, formula.inputs)
        self._credit = ZERO

    def __iter__(self) -> Iterator[Coordinates]:
        return iter(self.draw if self._plan else self._draw, None)

    def add_footholds(self, points: list[Coordinates]) -> None:
        """Points that satisfy hypotheses which few draws do. Most draws then start from one of them."""
        self.footholds = (points + self.footholds)[:_MOST_FOOTHOLDS]

    def _step_from_foothold(self) -> Coordinates:
        moved = []
        foothold, distance = self.footholds[int(self._random() * len(self.footholds))], self._small()
        for axis, value in zip(self._space.axes, foothold, strict=True):
            step = (value or ONE) * distance * _SIGNED_SHARES[int(self._random() * 2001)]
            if axis.integer:
                moved.append(nearest_integer(value + step) + int(self._random() * 3) - 1)
            else:
                # Rounding the step to a power of ten keeps a long walk from piling up digits.
                moved.append(value + to_digits(step, 4))
        return moved

    def planned_work(self, coordinates: Coordinates) -> fmpq:
        """About the operations of those sums at a point whose lengths vary."""
        return (self._plan and self._plan(self._space.point(coordinates))) or ZERO

    def draw(self) -> Coordinates:
        """Sums start short, and get longer as the draws save up the work for them."""
        if self._plan is None:
            return self._draw()
        self._credit += _WORK_PER_DRAW
        tries = []
        for _ in range(_MOST_REDRAWS):
            coordinates = self._draw()
            tries.append((self.planned_work(coordinates), coordinates))
            if tries[-1][0] <= self._credit:
                break
        work, coordinates = min(tries)
        self._credit = max(self._credit - work, ZERO)
        return coordinates

    def _draw(self) -> Coordinates:
        self._spread = self._spreads[int(self._random() * len(self._spreads))]
        if self.footholds and self._random() < 0.6:
            return self._step_from_foothold()
        coordinates: Coordinates = []
        if self._space.is_plain:
            for axis in self._space.axes:
                beside = None
                if coordinates and self._random() < 0.25:
                    model = coordinates[int(self._random() * len(coordinates))]
                    beside = self._beside([model], [axis], coordinates)
                coordinates.append(beside[0] if beside else self._value(axis, coordinates))
            return coordinates
        entries: list[fmpq] = []
        wholes: list[Coordinates] = []
        parts: list[Coordinates] = []
        for block in self._space.blocks:
            axes = self._space.axes[block.span]
            whole = self._patterned(axes, wholes, entries) if len(axes) > 1 else None
            for part_axes in block.parts if whole is None else ():
                part = None
                if parts and self._random() < 0.25:
                    part = self._beside(parts[int(self._random() * len(parts))], part_axes, entries)
                parts.append(part or [self._value(axis, entries) for axis in part_axes])
                coordinates += parts[-1]
            coordinates += whole or ()
            wholes.append(coordinates[block.span])
            parts += [whole] if whole and len(block.parts) == 1 else []
            entries += block.domain.place(wholes[-1])
        return coordinates

    def _patterned(
        self, axes: list[Axis], earlier: list[Coordinates], entries: list[fmpq]
    ) -> Coordinates | None:
        """Now and then, a vector close to an earlier one, nearly constant, or with many entries at an end."""
        choice = self._random()
        if choice < 0.15 and earlier:
            return self._beside(earlier[int(self._random() * len(earlier))], axes, entries)
        if 0.15 < choice < 0.25:
            return self._beside([self._value(axes[0], entries)] * len(axes), axes, entries)
        if 0.25 < choice < 0.35:
            ends = [axis.ends(entries)[0] if axis.interval.lower_closed else None for axis in axes]
            values = [self._value(axis, entries) for axis in axes]
            kept = int(self._random() * len(axes))
            return [
                value if end is None or index == kept or self._random() < 0.4 else end
                for index, (value, end) in enumerate(zip(values, ends, strict=True))
            ]
        return None

    def draw_moderate(self) -> Coordinates:
        """A point far from every end and extreme."""
        self._spread = 0
        coordinates: Coordinates = []
        entries: list[fmpq] = []
        for block in self._space.blocks:
            for axis in self._space.axes[block.span]:
                lower, upper = axis.ends(entries)
                share = fmpq(100 + int(self._random() * 800), 1000)
                if lower is None or upper is None or upper - lower > 100:
                    lower = max(fmpq(-2), lower) if lower is not None else fmpq(-2)
                    lower = lower if upper is None else min(lower, upper - 4)
                    upper = lower + (12 if axis.integer else 4)
                value = lower + share * (upper - lower)
                coordinates.append(nearest_integer(value) if axis.integer else value)
            entries += block.domain.place(coordinates[block.span])
        return coordinates

    def unusual_points(self) -> Iterator[Coordinates]:
        """Moderate points with one coordinate at an end or a simple number; then far out or near an end."""
        for exponent in (0, *_FAR_EXPONENTS):
            large, small = _POWERS[exponent], _POWERS[-exponent]
            for index, axis in enumerate(self._space.axes):
                point = self.draw_moderate()
                lower, upper = self._space.ends(point)[index]
                far = [
                    -large if lower is None else lower + small,
                    large if upper is None else upper - small,
                    small,
                ]
                simple = [lower, upper, *self.landmarks[:_MOST_SIMPLE], 2 * ONE]
                for value in dict.fromkeys(simple if not exponent else [] if axis.integer else far):
                    if (
                        value is not None
                        and _within(value, lower, upper)
                        and (value.q == 1 or not axis.integer)
                    ):
                        yield [*point[:index], value, *point[index + 1 :]]

    def growing_sizes(self) -> Iterator[Coordinates]:
        """A moderate point with ever larger integers, as far as their ranges go: each alone, and all."""
        start = self.draw_moderate()
        integers = [index for index, axis in enumerate(self._space.axes) if axis.integer]
        for size in _SIZES if integers else ():
            for group in dict.fromkeys([*((index,) for index in integers), tuple(integers)]):
                point = list(start)
                for index in group:
                    lower, upper = self._space.ends(point)[index]
                    # One that an earlier size bounds, as n does k, goes to the middle of its range.
                    if _within(size, lower, upper) and (upper is None or self._space.axes[index].fixed_ends):
                        point[index] = size
                    elif index != group[0] and lower is not None and upper is not None:
                        point[index] = min(nearest_integer((lower + upper) / 2), max(size, lower))
                if point != start:
                    yield point

    def _beside(self, model: Coordinates, axes: list[Axis], entries: list[fmpq]) -> Coordinates | None:
        """A copy of an earlier part, as it is or slightly moved."""
        if len(model) != len(axes):
            return None
        distance = self._small() if self._random() < 0.85 else ZERO
        part = []
        for axis, value in zip(axes, model, strict=True):
            if axis.integer:
                value = fmpq(value.floor() + int(self._random() * 3) - 1)
            else:
                value += value * distance * _SIGNED_SHARES[int(self._random() * 2001)]
            if not _within(value, *axis.ends(entries)):
                return None
            part.append(value)
        return part

    def _value(self, axis: Axis, entries: list[fmpq]) -> fmpq:
        lower, upper = axis.fixed_ends or axis.ends(entries)
        choice = self._random()
        if choice < 0.05 and lower is not None and (axis.integer or axis.interval.lower_closed):
            return lower
        if choice > 0.95 and upper is not None and (axis.integer or axis.interval.upper_closed):
            return upper
        value = None
        if axis.landmarks and 0.5 < choice < 0.9:
            value = self._near(axis.landmarks[int(self._random() * len(axis.landmarks))](entries))
        elif 0.05 < choice < 0.2:
            value = self._near(self.landmarks[int(self._random() * len(self.landmarks))])
        elif 0.2 < choice < 0.32:
            # Simple numbers and whole magnitudes belong to any range that holds them, wherever its ends are.
            value = _SIMPLE[int(self._random() * len(_SIMPLE))] if choice < 0.27 else self._magnitude(axis)
            value = -value if (lower is None or lower < ZERO) and self._random() < 0.5 else value
        if value is None or not _strictly_within(value, lower, upper):
            value = self._between(axis, lower, upper)
        return nearest_integer(value) if axis.integer else value

    def _between(self, axis: Axis, lower: Bound, upper: Bound) -> fmpq:
        choice = self._random()
        if lower is None:
            if upper is not None:
                return upper - self._magnitude(axis)
            return self._magnitude(axis) if choice < 0.5 else -self._magnitude(axis)
        if upper is None:
            return lower + self._magnitude(axis)
        if choice < 0.1:
            return lower + (upper - lower) * _SIMPLE_FRACTIONS[int(choice * 10 * len(_SIMPLE_FRACTIONS))]
        if choice < 0.6:
            return lower + (upper - lower) * (_POWERS[-6] * (1 + int(self._random() * 999_999)))
        offset = (upper - lower) * self._small()
        return lower + offset if choice < 0.8 else upper - offset

    def _near(self, landmark: Bound) -> Bound:
        choice = self._random()
        if landmark is None or choice < 0.3:
            return landmark
        offset = self._small() * landmark if landmark and choice < 0.8 else self._small()
        return landmark + offset if self._random() < 0.5 else landmark - offset

    def _small(self) -> fmpq:
        """Between 10^-spread and 1."""
        return _POWERS[-4 - int(self._random() * self._spread)] * (1000 + int(self._random() * 9000))

    def _magnitude(self, axis: Axis) -> fmpq:
        """Between 10^-spread and 10^spread; for integers, from 1 up."""
        spread = self._spread if self._random() < 0.7 else 1
        # An integer in a costly formula is often the length of a sum.
        spread = min(spread, 2) if axis.integer and self._is_costly else spread
        exponent = (
            int(self._random() * (spread + 1)) if axis.integer else int(self._random() * 2 * spread) - spread
        )
        return _POWERS[exponent - 3] * int(1000 * 10 ** self._random())


def _within(value: fmpq, lower: Bound, upper: Bound) -> bool:
    return (lower is None or lower <= value) and (upper is None or value <= upper)


def _strictly_within(value: fmpq, lower: Bound, upper: Bound) -> bool:
    return (lower is None or lower < value) and (upper is None or value < upper)

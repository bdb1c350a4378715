"""Tells the undecided cases that are only counted from those where the claim may fail."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from itertools import combinations, islice
from typing import Any

from flint import arb, fmpq

from verify.analysis.algebra.exact_cases import exact_judge
from verify.kernel.evaluate import real_arithmetic
from verify.kernel.graph import RELATIONS, Cost, Expr, conjuncts
from verify.kernel.judge import BROKEN, HOLDS, MOST_BITS, TIE, UNDECIDED, UNDEFINED, Judge, Outcome
from verify.kernel.numbers.digits import exact_text
from verify.kernel.numbers.reals import HALF, PRECISIONS, ZERO, Real, finite, nearest_integer
from verify.kernel.numbers.truth import UNKNOWN, MayNotExist, TooClose, TooLong, Undefined
from verify.kernel.operators.record import operator_of
from verify.kernel.statement import Formula, Point
from verify.search.points.newton import rounded
from verify.search.points.sampling import Sampler
from verify.search.points.shrinking import shrink
from verify.search.points.space import Coordinates, Space, remoteness

_PASSING = (HOLDS, TIE)
_NARROW, _TINY = arb(2) ** -9, arb(2) ** -32
# A point is far out if it is this many times beyond the constants of the formula.
_FAR = 1000
_MOST_KEPT = 200
_MOST_LOOKED_AT = {Cost.CLOSED: 24, Cost.SOLVED: 8, Cost.INTEGRATED: 3}
_MOST_SHRUNK = 3
_SHRINK_WORK = 30_000
# The slack is followed from 2^-1100 of the way to 2^-1100 short of its end.
_PATH_BITS, _PATH_STEPS = 1100, 21
_MOST_PATHS = 8
_MOST_FOLLOWED = 2
_MOST_NAMED = 4


def _at_edge(function: Callable[[Real], Real], x: arb) -> arb:
    """About the value at a closed end of a domain that `x` may be, as −1/e is for lambertw."""
    for side in (1, -1):
        try:
            function(x.mid() - side * 4 * x.rad())
        except Undefined:
            near, farther = (finite(function(x.mid() + side * step * x.rad())) for step in (4, 64))
            return near + arb(0, 1) * (farther - near)
    raise TooClose("an argument may be outside the domain of its function")


def ties_as_equalities(node: Expr) -> Callable[..., Any]:
    """The arithmetic in which sides that tie are equal, and a narrow ball around an integer is that integer.

    It is a guess, and so never decides a case. It shows whether the claim would survive equality.
    """
    on_balls = real_arithmetic(node)

    def operation(*arguments: Any) -> Any:
        try:
            result = on_balls(*arguments)
        except TooClose:
            if not operator_of(node).method:
                raise
            result = _at_edge(on_balls, arb(finite(arguments[0])))
        if result is UNKNOWN and node.op in RELATIONS:
            a, b = map(arb, arguments)
            is_tie = (a - b).rad() < _TINY.max(_NARROW * a.abs_lower())
            return on_balls(ZERO, ZERO) if is_tie else result
        if (
            type(result) is arb
            and abs(result) < 2**64
            and result.rad() < _NARROW.min(_TINY * (1 + abs(result)))
            and result.contains_integer()
        ):
            return nearest_integer(result.mid().fmpq()) if abs(result) > HALF else ZERO
        return result

    return operation


def looked_closer(judge: Judge, point: Point, *, more_work: bool = True) -> tuple[Outcome, Judge]:
    """The outcome of an undecided case by exact algebra, or else at the highest precision; and its judge."""
    exact = exact_judge(judge.formula, point)
    if (outcome := exact(point, judge.ladder[-1:])) is not UNDECIDED or not more_work:
        return outcome, exact
    # It takes two precisions to show that sides which cancel to 0 agree.
    most = MOST_BITS[judge.formula.cost]
    return judge(point, (most // 2, most)), judge


def outcome_at_equality(judge: Judge, point: Point) -> Outcome:
    """For a judge with `ties_as_equalities`. A lower precision would tie where the case itself does not."""
    return judge(point, judge.ladder[-1:])


class Obstacles:
    """What keeps the cases of one formula from being decided."""

    def __init__(self, formula: Formula) -> None:
        self._formula = formula
        self._judge = cache(lambda part, arithmetic: Judge(formula.unrestricted(part), arithmetic))

    def open_parts(self, point: Point) -> list[Judge | None]:
        """A judge at equality for each part that may fail at an undecided point. None is for the hypotheses.

        A tie of a non-strict inequality is left out, and so is a part that is too long for the budget.
        """
        conclusion, admits = self._formula.conclusion, self._judge(self._formula.admissible, real_arithmetic)
        if admits(point) is not HOLDS:
            outcome = self._judge(conclusion, real_arithmetic)(point)
            if outcome is not UNDECIDED:
                return [] if outcome in _PASSING or isinstance(admits.obstacle, TooLong) else [None]
            # Sides that are equal only where a hypothesis such as a != b fails are no trouble.
            if (
                outcome_at_equality(self._judge(self._formula.admissible, ties_as_equalities), point)
                is BROKEN
            ):
                return []
        parts = conjuncts(conclusion)
        if (
            len(parts) > 1
            and outcome_at_equality(self._judge(conclusion, ties_as_equalities), point) in _PASSING
        ):
            return []
        judges = (self._judge(part, ties_as_equalities) for part in parts)
        return [
            judge
            for judge in judges
            if (outcome := outcome_at_equality(judge, point)) not in _PASSING
            and not (outcome is UNDECIDED and isinstance(judge.obstacle, TooLong))
        ]


class UndecidedCases:
    """Keeps the undecided points of a sweep, and finds the one that leaves a doubt."""

    def __init__(self, judge: Judge, space: Space, sampler: Sampler) -> None:
        self._judge, self._space, self._sampler = judge, space, sampler
        self._obstacles, self._cost = Obstacles(judge.formula), judge.formula.cost
        self._points: list[Coordinates] = []
        # Points that hold, from which the slack is followed.
        self.holding: list[Coordinates] = []

    def note(self, coordinates: Coordinates, obstacle: Exception) -> None:
        """Keep an undecided point, unless it is one of the many that are only counted."""
        is_single = self._judge.formula.conclusion.op != "and"
        if is_single and isinstance(obstacle, TooLong):
            return
        if not isinstance(obstacle, TooClose) or self._obstacles.open_parts(self._space.point(coordinates)):
            self._points.append(coordinates)
        if len(self._points) > _MOST_KEPT:
            self._points = sorted(self._points, key=remoteness)[: _MOST_KEPT // 2]

    def gravest(self, shares: int) -> tuple[Outcome, Judge, Coordinates] | None:
        """A point that turns out to fail, or else a simple one that stays undecided after more work."""
        shrinks = _MOST_SHRUNK
        for found in sorted(self._points, key=remoteness)[: max(_MOST_LOOKED_AT[self._cost] // shares, 2)]:
            if not self._is_unexplained(found, may_be_far=bool(shrinks)):
                continue
            outcome, judge = looked_closer(self._judge, self._space.point(found), more_work=False)
            if outcome in (BROKEN, UNDEFINED):
                return outcome, judge, found
            if outcome is not UNDECIDED:
                continue
            attempts = max(12, min(300, _SHRINK_WORK // self._judge.formula.work)) if shrinks else 0
            shrinks -= bool(shrinks)
            for coordinates in (shrink(self._space, found, self._is_open, attempts), found):
                if self._is_unexplained(coordinates):
                    outcome, judge = looked_closer(self._judge, self._space.point(coordinates))
                    if outcome in (BROKEN, UNDEFINED, UNDECIDED):
                        return outcome, judge, coordinates
        return None

    def _is_open(self, coordinates: Coordinates) -> bool:
        point = self._space.point(coordinates)
        return self._judge(point) is UNDECIDED and bool(self._obstacles.open_parts(point))

    def _is_unexplained(self, coordinates: Coordinates, *, may_be_far: bool = False) -> bool:
        """Whether more than a lack of precision is in the way."""
        point, far = self._space.point(coordinates), self._far_coordinates(coordinates)
        for part in self._obstacles.open_parts(point):
            if part is None:
                return True
            is_unknown = outcome_at_equality(part, point) is UNDECIDED
            # A tie far out can be followed in a few coordinates. With more, the case is not a simple one.
            is_numerical = not isinstance(part.obstacle, MayNotExist) if is_unknown else far > _MOST_FOLLOWED
            if is_numerical and far and not may_be_far:
                continue
            # More bits seldom help an integral or a series that could not be enclosed.
            if (is_unknown and self._cost is not Cost.CLOSED) or not self._fades(part, coordinates):
                return True
        return False

    def can_follow(self, coordinates: Coordinates) -> bool:
        """Whether a tie here is far out in few enough coordinates to mean something."""
        return self._far_coordinates(coordinates) <= _MOST_FOLLOWED

    def _far_coordinates(self, coordinates: Coordinates) -> int:
        """How many are huge, or very near to 0, an end or another one, by the constants of the formula."""
        ends = [end for pair in self._space.ends(coordinates) for end in pair if end is not None]
        fixed = [end for axis in self._space.axes for end in axis.fixed_ends or () if end]
        sizes = [abs(mark) for mark in (*self._sampler.landmarks, *fixed) if mark]
        return sum(
            abs(x) > _FAR * max(sizes)
            or any(0 < abs(x - a) * _FAR < min(sizes) for a in (ZERO, *ends, *coordinates))
            for x in coordinates
        )

    def _fades(self, part: Judge, target: Coordinates) -> bool:
        """Whether the slack on the way to `target` sinks below one precision, and shows at a higher."""
        low, high = (PRECISIONS[1], PRECISIONS[2]) if self._cost is Cost.CLOSED else (128, 256)

        def holds(coordinates: Coordinates, bits: int) -> bool:
            return part(self._space.point(coordinates), (bits,)) in _PASSING

        def between(start: Coordinates, share: fmpq) -> Coordinates:
            moved = (x + (y - x) * share for x, y in zip(target, start, strict=True))
            return [
                nearest_integer(x) if axis.integer else x
                for axis, x in zip(self._space.axes, moved, strict=True)
            ]

        def along(start: Coordinates, level: float) -> Coordinates:
            return between(start, 1 / (1 + rounded(arb(2) ** level)))

        for start in islice((start for start in self._starts(target) if holds(start, low)), _MOST_PATHS):
            # A tie with room right beside it does not fade: it is a point of equality.
            if holds(between(start, HALF ** (40 + max(x.height_bits() for x in target))), high):
                continue
            seen, lost = -float(_PATH_BITS), float(_PATH_BITS)
            for _ in range(_PATH_STEPS):
                middle = (seen + lost) / 2
                seen, lost = (middle, lost) if holds(along(start, middle), low) else (seen, middle)
            if holds(along(start, lost), high):
                return True
        return False

    def _starts(self, target: Coordinates) -> Iterator[Coordinates]:
        """Moderate points, and `target` with one of its coordinates, or each extreme one, made moderate."""
        extremes = sorted(range(len(target)), key=lambda index: remoteness([target[index]]), reverse=True)
        for other in (*sorted(self.holding, key=remoteness)[:2], self._sampler.draw_moderate()):
            far = [index for index in extremes if remoteness([target[index]])[0]]
            for moved in dict.fromkeys([tuple(far), tuple(extremes), *((index,) for index in extremes[:4])]):
                yield [other[index] if index in moved else x for index, x in enumerate(target)]

    def doubt_at(self, coordinates: Coordinates) -> str:
        """The place in words, with a condition on those variables that the trouble depends on."""
        point, inputs = self._space.point(coordinates), self._judge.formula.inputs
        self._judge(point)
        reason, needed = str(self._judge.obstacle), list(range(len(point)))
        for other in sorted(self.holding, key=remoteness)[:1] if self._space.is_plain else ():
            mixed = [[*coordinates[:i], other[i], *coordinates[i + 1 :]] for i in needed]
            needed = [i for i in needed if other[i] == point[i] or not self._is_open(mixed[i])] or needed
        place = {inputs[index].name: exact_text(x) for index, x in enumerate(point)}
        if any(self._is_open(beside) for beside in self._beside(coordinates, needed)):
            return (
                doubt(reason, place)
                + ". Cases around it are undecided too, so narrow the domain to leave them out"
            )
        for pair in combinations(needed if self._space.is_plain else (), 2):
            together = [x + 1 / fmpq(101) * (index in pair) for index, x in enumerate(coordinates)]
            if point[pair[0]] == point[pair[1]] and self._is_open(together):
                return doubt(reason, place, [" != ".join(inputs[index].name for index in pair)])
        return doubt(
            reason, place, [f"{inputs[i].name} != {exact_text(point[i])}" for i in needed[:_MOST_NAMED]]
        )

    def _beside(self, coordinates: Coordinates, indices: Sequence[int]) -> Iterator[Coordinates]:
        for step in (fmpq(1, 101), fmpq(-1, 103)) if self._space.is_plain else ():
            moves = (
                step.p if axis.integer else step * (1 + index) for index, axis in enumerate(self._space.axes)
            )
            yield [
                x + move if index in indices else x
                for index, (x, move) in enumerate(zip(coordinates, moves, strict=True))
            ]


def doubt(reason: str, place: Mapping[str, str], exclusions: Sequence[str] = ()) -> str:
    where = " at " * bool(place) + ", ".join(f"{name} = {value}" for name, value in place.items())
    advice = f". To leave it out, add the condition {' or '.join(exclusions)}" * bool(exclusions)
    return f"{reason}{where}, which may be just where the claim fails{advice}"

"""The sweeps of a formula: its own, and one for each of a few ways to solve its equations."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import combinations, islice, product
from random import Random

from verify.analysis.roots.systems import System
from verify.kernel.compiler import compile_graph
from verify.kernel.evaluate import real_arithmetic
from verify.kernel.graph import (
    Expr,
    NotDifferentiable,
    free_variables,
)
from verify.kernel.judge import BROKEN, UNDEFINED, Outcome
from verify.kernel.numbers.digits import to_digits
from verify.kernel.numbers.truth import TRUE, Undecided, Undefined
from verify.kernel.statement import Formula
from verify.search.equations.charts import (
    Chart,
    Mover,
    chart,
    demanded_equations,
    equations_of,
    real_inputs,
    touched,
)
from verify.search.points.sampling import Sampler
from verify.search.points.space import Coordinates, Space
from verify.search.points.sweep import Sweep
from verify.search.tally import Tally
from verify.search.targets.hazards import boundaries
from verify.search.targets.irrational_points import Boundary, Zero

_PROBES = 4
_MOST_COMBINATIONS = 300
_MOST_TRIED = 8
_STARTS, _ENOUGH_FOOTHOLDS = 60, 20
_ROUND = 16
_HALVINGS, _MOST_PAIRS = 80, 2
_DISCARDS_PER_CASE = 3


class _ChartSampler(Sampler):
    """A moderate draw mostly has no root, so one of those that were moved onto the equations stands in."""

    def __init__(self, formula: Chart, space: Space, random: Random) -> None:
        super().__init__(formula, space, random)
        self._choice = random.choice
        self.moderate: list[Coordinates] = []

    def draw_moderate(self) -> Coordinates:
        return list(self._choice(self.moderate)) if self.moderate else super().draw_moderate()


class ChartSweep(Sweep):
    sampler: _ChartSampler

    def __init__(self, formula: Chart, seed: str, failing: Collection[Outcome]) -> None:
        super().__init__(formula, seed, failing)
        self.chart, self.sampler = formula, _ChartSampler(formula, self.space, self._random)

    def find_footholds(self) -> bool:
        """Move drawn points onto the equations, along all their variables. Whether any got there."""
        system, formula = self.chart.system, self.chart.original
        others = [equation for equation in equations_of(formula) if equation not in set(system.equations)]
        movable = set(real_inputs(formula)) - set(free_variables(*others))
        mover = self.chart.settle
        with suppress(NotDifferentiable):
            if len(self.space.axes) == len(formula.inputs):
                mover = Mover(formula, System(system.equations, [x for x in system.inputs if x in movable]))
        footholds, moderate, is_solved = [], [], False
        for attempt in range(_STARTS):
            start = self.sampler.draw() if attempt % 2 else self.sampler.draw_moderate()
            if mover is not self.chart.settle:
                moved = mover(self.space.placed(start))
                start = [x if x == y else to_digits(y, 12) for x, y in zip(start, moved, strict=True)]
            point = self.space.point(start)
            if self.judge.admits(point):
                footholds.append(start)
                moderate += [start] * (attempt % 2 == 0)
            is_solved = is_solved or self.chart.is_solved_at(point)
            if len(footholds) >= _ENOUGH_FOOTHOLDS:
                break
        self.sampler.add_footholds(footholds)
        self.sampler.moderate = moderate
        return is_solved

    def follow_boundaries(self, tally: Tally, work: int) -> None:
        """A line along an axis soon leaves the roots, so also go from one foothold to another."""
        super().follow_boundaries(tally, work)
        points = self.sampler.moderate + self.sampler.footholds[:_ENOUGH_FOOTHOLDS]
        for relation in boundaries(self.formula)[: work // (_HALVINGS * self.formula.work)]:
            boundary = Boundary(self.judge, self.space, relation)
            if self.failure is None and not self.doubt:
                self.look_at_zeros(tally, boundary, self._zeros_between(boundary, points))

    def _zeros_between(self, boundary: Boundary, points: list[Coordinates]) -> Iterator[Zero]:
        """By bisection between the closest points at which the gap has opposite signs."""
        unknowns = set(self.chart.system.unknowns)
        axes = zip(self.space.axes, self.formula.inputs, strict=False)
        free = [index for index, (axis, x) in enumerate(axes) if not axis.integer and x not in unknowns]
        gaps = [(point, boundary.gap(point)) for point in points] if free else []
        pairs = product([p for p, gap in gaps if gap < 0], [p for p, gap in gaps if gap > 0])
        closest = sorted(pairs, key=lambda pair: sum(abs(x - y) for x, y in zip(*pair, strict=True)))
        for below, above in closest[:_MOST_PAIRS]:
            index = max((abs(below[i] - above[i]), i) for i in free)[1]
            for _ in range(_HALVINGS):
                middle = [(x + y) / 2 for x, y in zip(below, above, strict=True)]
                if not ((gap := boundary.gap(middle)) < 0 or gap > 0):
                    break
                below, above = (middle, above) if gap < 0 else (below, middle)
            if gap.is_finite():
                yield middle, index

    def cover(self, tally: Tally, cases: int, *, after_failure: int = 0) -> None:
        """A draw that is discarded costs more than a case here, so far fewer of them are allowed."""
        counts = tally.counts
        goal = counts.decided + cases
        most_lost = counts.discarded + counts.undecided + _DISCARDS_PER_CASE * cases + 10 * _ROUND
        while counts.decided < goal and counts.discarded + counts.undecided < most_lost:
            before = counts.decided
            super().cover(tally, min(_ROUND, goal - before))
            if self.failure is not None or counts.decided == before:
                return


def _missed(sweep: Sweep, equations: list[Expr]) -> list[Expr]:
    """The equations that drawn points do not satisfy by themselves, as they do that of a simplex."""
    points = [sweep.space.point(sweep.sampler.draw_moderate()) for _ in range(_PROBES)]

    def is_met(equation: Expr) -> bool:
        holds = compile_graph(equation, sweep.formula.inputs, real_arithmetic)
        with suppress(Undecided, Undefined):
            return all(holds(*point) is TRUE for point in points)
        return False

    return [equation for equation in equations if not is_met(equation)]


def _choices(formula: Formula, missed: list[Expr], random: Random) -> Iterator[tuple[Expr, ...]]:
    """Sets of unknowns that take in all the `missed` equations. The smallest come first."""
    equations = equations_of(formula)
    used = set(free_variables(*equations))
    candidates = [x for x in reversed(real_inputs(formula)) if x in used]
    for size in range(len(missed), len(equations) + 1):
        choices = list(islice(combinations(candidates, size), _MOST_COMBINATIONS))
        # The last variables go first, as a reader would solve for those.
        for unknowns in choices[:1] + random.sample(choices[1:], max(len(choices) - 1, 0)):
            if len(touched(missed, unknowns)) == len(missed) and len(touched(equations, unknowns)) == size:
                yield unknowns[::-1]


def sweeps_of(
    formula: Formula, seed: str, charts: int, failing: Collection[Outcome] = (BROKEN, UNDEFINED)
) -> list[Sweep]:
    """With up to so many `charts`. Each misses where its unknowns are double roots, which another reaches."""
    sweeps = [Sweep(formula, seed, failing)]
    equations = [part for part in demanded_equations(formula) if part in set(equations_of(formula))]
    if equations and (missed := _missed(Sweep(formula, seed), equations)):
        for index, unknowns in enumerate(islice(_choices(formula, missed, Random(seed)), _MOST_TRIED)):
            if len(sweeps) <= charts and (solved := chart(formula, unknowns)):
                sweep = ChartSweep(solved, f"{seed}/{index}", failing)
                sweeps += [sweep] * sweep.find_footholds()
    return sweeps

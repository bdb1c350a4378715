"""Spends work on the places where a failure may hide, and keeps the least slack that it saw."""

from __future__ import annotations

from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from random import Random

from verify.analysis.roots.systems import System
from verify.kernel.graph import Cost, Expr, NotDifferentiable, free_variables
from verify.kernel.judge import (
    BROKEN,
    UNDEFINED,
    Outcome,
)
from verify.kernel.numbers.digits import decimal_text
from verify.kernel.statement import Formula
from verify.search.equations.charts import Mover, real_inputs
from verify.search.points.cases import Cases
from verify.search.points.descent import Descent
from verify.search.points.shrinking import shrink
from verify.search.points.slack import Gauge, Slack, Tightness, inequalities
from verify.search.points.space import Coordinates
from verify.search.tally import Tally
from verify.search.targets.hazards import (
    boundaries,
    centres,
    has_waves,
    hazards,
)
from verify.search.targets.irrational_points import EVALUATIONS, Boundary
from verify.search.targets.regions import Regions

_MOST_BOX_AXES = 4
_MOST_SOLVED_AXES, _CENTRE_STARTS = 8, 8
# An evaluation on ranges, in evaluations at a point.
_RANGE_COST = 4
# Waves have a minimum of the slack in each period.
_WAVE_EFFORT = 5
_POLISH = 600
_SHORTENING_WORK = 50_000


class Descents(Cases):
    """Judges what its descents, and the targets of the formula, lead to."""

    def __init__(
        self, formula: Formula, seed: str, failing: Collection[Outcome] = (BROKEN, UNDEFINED)
    ) -> None:
        self._random = Random(seed)
        super().__init__(formula, self._random, failing)
        self.tightest: tuple[Slack, Expr, Coordinates] | None = None

    def _descend_everywhere(self, tally: Tally, work: int) -> None:
        targets = inequalities(self.formula)
        for inequality in targets:
            self._descend(tally, inequality, work // len(targets), is_claimed=True)
        edges = [] if self.exhausted else hazards(self.formula)
        for inequality in edges:
            share = max(10, 3 * len(edges)) if targets else max(3, len(edges))
            self._descend(tally, inequality, work // share, is_claimed=False)

    def _visit_centres(self, tally: Tally, work: int) -> None:
        """Move a moderate point to one centre after another, and descend from there."""
        point, visited, placed = self.sampler.draw_moderate(), list[Coordinates](), set[int]()
        for centre in centres(self.formula):
            boundary = Boundary(self.judge, self.space, centre)
            if self.failure is None and work >= EVALUATIONS * boundary.work:
                work -= EVALUATIONS * boundary.work + self.formula.work
                zeros = boundary.crossings(point, self._random, along_integers=True)
                # To move a coordinate again would leave an earlier centre.
                for zero in sorted(zeros, key=lambda zero: zero[1] in placed):
                    nearest = self.space.on_lattice(boundary.simple_point(zero) or zero[0])
                    if self.judge.admits(self.space.point(nearest)):
                        visited.append(point := nearest)
                        placed.add(zero[1])
                        break
        self.judge_batch(tally, [c for c in visited if self.outcome(c) in self._failing])
        self._polish(tally, visited[-1:], work)

    def _meet_centres(self, tally: Tally) -> None:
        """Solve for a point that lies at all the centres at once."""
        equations = centres(self.formula)
        is_small = self.space.is_plain and 1 < len(equations) <= len(self.space.axes) <= _MOST_SOLVED_AXES
        if is_small and self.formula.cost is Cost.CLOSED:
            unknowns = [x for x in real_inputs(self.formula) if x in set(free_variables(*equations))]
            with suppress(NotDifferentiable):
                mover = Mover(self.formula, System(equations, unknowns))
                for _ in range(_CENTRE_STARTS if len(unknowns) >= len(equations) else 0):
                    point = mover(self.sampler.draw_moderate())
                    if self.failure is None and self.outcome(point) in self._failing:
                        self.judge_batch(tally, [point])

    def _polish(self, tally: Tally, starts: list[Coordinates], work: int) -> None:
        for inequality in inequalities(self.formula)[:1] if starts and self.failure is None else ():
            descent = self._descent(inequality)
            descent.polish(starts, work // self.formula.work)
            self.judge_batch(tally, [] if descent.witness is None else [descent.witness])

    def bound_regions(self, tally: Tally, work: int) -> None:
        """Spend about `work` operations on branch and bound, if the formula is closed and small."""
        is_small = self.space.is_plain and 0 < len(self.space.axes) <= _MOST_BOX_AXES
        if self.failure is None and is_small and self.formula.cost is Cost.CLOSED and not self.exhausted:
            work *= _WAVE_EFFORT if has_waves(self.formula) else 1
            regions = Regions(self.judge, self.space)
            middles = regions.middles(work // (_RANGE_COST * self.formula.work))
            self.judge_batch(tally, islice((c for c in middles if self.outcome(c) in self._failing), 1))
            self._polish(tally, regions.tightest(work // (_POLISH * self.formula.work)), work // 8)

    def follow_boundaries(self, tally: Tally, work: int) -> None:
        """Spend about `work` operations on points where the sides of a relation in it are equal."""
        for relation in [] if self.exhausted else boundaries(self.formula):
            boundary = Boundary(self.judge, self.space, relation)
            if self.failure is None and work >= EVALUATIONS * boundary.work:
                work -= EVALUATIONS * boundary.work + self.formula.work
                starts = [self.sampler.draw_moderate() for _ in range(2)]
                zeros = (
                    zero
                    for start in starts[: len(self.space.axes)]
                    for zero in boundary.crossings(start, self._random)
                )
                self.look_at_zeros(tally, boundary, zeros)

    def measure(self) -> None:
        """Take the slack of the first inequality at a handful of points."""
        for inequality in inequalities(self.formula)[:1]:
            descent = self._descent(inequality)
            descent.run(4)
            if descent.tightest is not None:
                self.tightest = descent.tightest[0], inequality, descent.tightest[1]

    def _descend(self, tally: Tally, inequality: Expr, work: int, *, is_claimed: bool) -> None:
        # A hazard is measured without the rest of the formula.
        measured = self.formula if is_claimed else replace(self.formula, conclusion=inequality)
        evaluations = work // measured.work
        if self.failure is not None or evaluations < 10:
            return
        descent = self._descent(inequality)
        descent.run(evaluations, self._enumerated)
        if descent.witness is not None:
            self.judge_batch(tally, [descent.witness])
        elif is_claimed and descent.tightest is not None:
            slack, coordinates = descent.tightest
            if self.tightest is None or slack.gap < self.tightest[0].gap:
                self.tightest = slack, inequality, coordinates
        self.note_descent(tally, descent, inequality)

    def _descent(self, inequality: Expr) -> Descent:
        gauge = Gauge(self.formula, inequality, self.judge.ladder)
        return Descent(
            gauge, self.space, self.sampler, self._random, lambda c: self.outcome(c) in self._failing
        )

    def tightness(self, tally: Tally) -> Tightness | None:
        """The smallest slack that `tighten` found, at a short point where it is no larger."""
        if self.tightest is None:
            return None
        least, inequality, coordinates = self.tightest
        gauge = Gauge(self.formula, inequality, self.judge.ladder)

        def is_as_tight(candidate: Coordinates) -> bool:
            slack = gauge(self.space.point(candidate))
            return slack is not None and 0 <= slack.gap <= least.gap * 1001 / 1000

        coordinates = shrink(
            self.space, coordinates, is_as_tight, min(300, _SHORTENING_WORK // self.formula.work)
        )
        point = self.space.point(coordinates)
        slack = gauge(point) or least
        if slack.gap == 0 and gauge.is_strict:
            self.judge_batch(tally, [coordinates])
        return Tightness(f"{inequality!r:.300}", decimal_text(slack.gap, 6), self.formula.values(point))

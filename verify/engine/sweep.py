"""Hunts for a counterexample to one formula."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from random import Random

from verify.engine.descent import Descent
from verify.engine.formula import Cost, Formula, Point
from verify.engine.judge import BROKEN, TIE, UNDECIDED, UNDEFINED, Judge, Outcome
from verify.engine.sampling import Sampler
from verify.engine.shrinking import shrink
from verify.engine.slack import inequalities
from verify.engine.space import Coordinates, Space
from verify.engine.tally import Tally
from verify.expr.vectors import flatten

_BATCH = 512
# One tie in this many is confirmed at the top of the ladder.
_DEEP_TIE_INTERVAL = 64
_DRAWS_PER_CASE = 40
_UNDECIDED_PER_CASE = 2
_SHRINK_WORK = 1_500_000


class Sweep:
    """`failure` is the first point found that breaks the formula, or at which it is undefined."""

    def __init__(self, formula: Formula, seed: str) -> None:
        self.formula, self.judge, self.space = formula, Judge(formula), Space(formula)
        self._random = Random(seed)
        self.sampler = Sampler(formula, self.space, self._random)
        self._names = [variable.name for variable in formula.variables for _ in flatten(variable.value)]
        self._ties = 0
        self.failure: Coordinates | None = None
        # Whether `cover` went through every point of the domain.
        self.exhausted = False

    def cover(self, tally: Tally, cases: int, *, after_failure: int = 0) -> None:
        """Decide `cases` more points, or give up. After a failure, stop at `after_failure` of them."""
        everything = self.space.enumeration(limit=max(cases, _SHRINK_WORK // 4 // self.formula.work))
        draws = iter(self.sampler.draw, None) if everything is None else iter(everything)
        draws = islice(draws, _DRAWS_PER_CASE * cases) if everything is None else draws
        counts = tally.counts
        decided, undecided = counts.decided, counts.undecided
        while True:
            wanted = (after_failure if self.failure is not None else cases) - (counts.decided - decided)
            if everything is not None and self.failure is None:
                wanted = _BATCH
            elif wanted <= 0 or counts.undecided - undecided > _UNDECIDED_PER_CASE * cases:
                return
            if not self._judge_batch(tally, islice(draws, min(wanted, _BATCH))):
                self.exhausted = everything is not None
                return

    def _judge_batch(self, tally: Tally, batch: Iterator[Coordinates]) -> bool:
        judge, place = self.judge, self.space.point
        points: defaultdict[Outcome, list[Point]] = defaultdict(list)
        agreement = []
        for coordinates in batch:
            point = place(coordinates)
            outcome = judge(point)
            if outcome is TIE:
                agreement.append(int(judge.agreement))
                self._ties += 1
                if self._ties % _DEEP_TIE_INTERVAL == 1 and self.formula.cost is Cost.CLOSED:
                    deep = judge(point, judge.ladder[-1:])
                    agreement += [int(judge.agreement)] if deep is TIE else []
                    outcome = BROKEN if deep is BROKEN else TIE
            elif outcome is UNDECIDED:
                tally.why_undecided = judge.reason
            if self.failure is None and (outcome is BROKEN or outcome is UNDEFINED):
                self.failure = coordinates
            points[outcome].append(point)
        for outcome, group in points.items():
            tally.add(outcome, self._names, group)
        tally.note_agreement(*agreement)
        return bool(points)

    def tighten(self, tally: Tally, work: int) -> None:
        """Spend `work` operations on minimising the slack of each inequality."""
        targets = inequalities(self.formula)
        if self.exhausted or not self.space.axes:
            return
        for inequality in targets:
            evaluations = work // len(targets) // self.formula.work
            if self.failure is None and evaluations >= 10:
                descent = Descent(self.judge, inequality, self.space, self.sampler, self._random)
                descent.run(evaluations)
                if descent.witness is not None:
                    self._judge_batch(tally, iter([descent.witness]))

    def outcome(self, coordinates: Coordinates) -> Outcome:
        """The outcome with ties followed to the top of the ladder."""
        point = self.space.point(coordinates)
        outcome = self.judge(point)
        if outcome is TIE and self.formula.cost is Cost.CLOSED:
            return self.judge(point, self.judge.ladder[-1:])
        return outcome

    def shrunk(self, failure: Coordinates) -> Coordinates:
        wanted = self.outcome(failure)
        attempts = max(20, min(3000, _SHRINK_WORK // self.formula.work))
        return shrink(self.space, failure, lambda candidate: self.outcome(candidate) is wanted, attempts)

    def moderate_points(self) -> Iterator[Point]:
        """Points of the domain at which mpmath can be trusted."""
        for _ in range(20):
            point = self.space.point(self.sampler.draw_moderate())
            if self.judge.admits(point):
                yield point

"""Hunts for a counterexample to one formula."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from itertools import islice
from random import Random

from verify.analysis.lattice import integer_points
from verify.kernel.graph import Cost, Expr
from verify.kernel.judge import (
    BROKEN,
    DISCARDED,
    HIGHEST_PRECISION,
    HOLDS,
    MOST_BITS,
    TIE,
    UNDECIDED,
    UNDEFINED,
    Judge,
    Outcome,
)
from verify.kernel.numbers import meter
from verify.kernel.numbers.digits import decimal_text
from verify.kernel.numbers.truth import TooClose
from verify.kernel.statement import Formula, Point
from verify.kernel.vectors import flatten
from verify.kernel.verdict import ENOUGH
from verify.search.points.descent import Descent
from verify.search.points.hazards import hazards, infeasibility
from verify.search.points.irrational_points import doubt_at_ends, doubt_at_zeros
from verify.search.points.sampling import Sampler
from verify.search.points.screen import Screen
from verify.search.points.shrinking import length, shrink
from verify.search.points.slack import Gauge, Slack, Tightness, inequalities
from verify.search.points.space import Coordinates, Space
from verify.search.points.undecided_cases import UndecidedCases, looked_closer
from verify.search.tally import Tally

_BATCH = 512
_LEAST_SCREENED = 32
# One tie in this many is confirmed at the top of the ladder.
_DEEP_TIE_INTERVAL = 64
_DRAWS_PER_CASE = 40
_UNDECIDED_PER_CASE = 2
_SHRINK_WORK = 1_500_000
# About what an operation costs at the highest precision.
_HIGHEST_COST = 600
_MOST_TERMS = 20_000
_ALGEBRA_CREDIT = 4
_ALGEBRA_COST = 50
_SHORT_NUMBER = 22
_MOST_UNUSUAL_POINTS = 48
_SHORT_DESCENT = 50


class Sweep:
    """`failure` is the first point found whose outcome is among `failing`."""

    def __init__(
        self, formula: Formula, seed: str, failing: Collection[Outcome] = (BROKEN, UNDEFINED)
    ) -> None:
        self.formula, self.judge, self.space = formula, Judge(formula), Space(formula)
        self._random, self._failing = Random(seed), failing
        self._looks_for_doubts = UNDEFINED in failing
        self.sampler = Sampler(formula, self.space, self._random)
        self._names = [variable.name for variable in formula.variables for _ in flatten(variable.value)]
        self._ties = 0
        self._unresolved: list[Coordinates] = []
        self._undecided = UndecidedCases(self.judge, self.space, self.sampler)
        # Whether only exact algebra, or only the highest precision, shows the failure.
        self._needs_algebra = self._needs_highest = False
        self._enumerated: list[Coordinates] | None = None
        self.failure: Coordinates | None = None
        self.met_undefined = False
        # A place where the claim may fail, although no exact witness shows it.
        self.doubt = ""
        self.tightest: tuple[Slack, Expr, Coordinates] | None = None

    @property
    def exhausted(self) -> bool:
        """Whether `cover` went through every point of the domain."""
        return self._enumerated is not None and self.failure is None

    def cover(self, tally: Tally, cases: int, *, after_failure: int = 0) -> None:
        """Decide `cases` more points, or give up. After a failure, stop at `after_failure` of them."""
        self._enumerated = integer_points(self.formula, max(cases, _SHRINK_WORK // 4 // self.formula.work))
        draws = (
            islice(self.sampler, _DRAWS_PER_CASE * cases)
            if self._enumerated is None
            else iter(self._enumerated)
        )
        counts = tally.counts
        decided, undecided, discarded = counts.decided, counts.undecided, counts.discarded
        has_looked_for_domain = False
        while True:
            wanted = (after_failure if self.failure is not None else cases) - (counts.decided - decided)
            if self.exhausted:
                wanted = _BATCH
            elif wanted <= 0 or counts.undecided - undecided > _UNDECIDED_PER_CASE * min(
                cases, max(1000, counts.decided - decided)
            ):
                return
            if not self._judge_batch(tally, islice(draws, min(wanted, _BATCH))):
                return
            if not (self.sampler.footholds or has_looked_for_domain) and counts.discarded - discarded >= 200:
                has_looked_for_domain = True
                self._find_foothold()

    @cached_property
    def _screen(self) -> Screen | None:
        return (
            screen
            if self.formula.cost is Cost.CLOSED and (screen := Screen(self.formula)).is_useful
            else None
        )

    def _judge_batch(self, tally: Tally, draws: Iterable[Coordinates]) -> bool:
        batch, judge, place = list(draws), self.judge, self.space.point
        points = list(map(place, batch))
        cleared = self._screen(points) if len(batch) >= _LEAST_SCREENED and self._screen else [0] * len(batch)
        indices: defaultdict[Outcome, list[int]] = defaultdict(list)
        indices[HOLDS] = [index for index, bits in enumerate(cleared) if bits == math.inf]
        agreement = []
        for index in [index for index, bits in enumerate(cleared) if bits != math.inf]:
            outcome = TIE if cleared[index] else judge(points[index])
            if outcome is TIE:
                agreement.append(int(cleared[index] or judge.agreement))
                self._ties += 1
                if self._ties % _DEEP_TIE_INTERVAL == 1 and self.formula.cost is Cost.CLOSED:
                    deep = judge(points[index], judge.ladder[-1:])
                    agreement += [int(judge.agreement)] if deep is TIE else []
                    outcome = BROKEN if deep is BROKEN else TIE
            elif outcome is UNDECIDED:
                tally.why_undecided = str(judge.obstacle)
                if (
                    outcome := self._by_algebra(tally, points[index])
                ) is UNDECIDED and self._looks_for_doubts:
                    self._undecided.note(batch[index], judge.obstacle)
            indices[outcome].append(index)
        for outcome, group in indices.items():
            tally.add(outcome, self._names, [points[index] for index in group])
        groups = {outcome: [batch[index] for index in group] for outcome, group in indices.items() if group}
        if self.failure is None:
            self.failure = next((groups[outcome][0] for outcome in self._failing if outcome in groups), None)
        tally.note_agreement(*agreement)
        self.met_undefined |= UNDEFINED in groups
        if len(self._undecided.holding) < 20:
            self._undecided.holding += groups.get(HOLDS, [])[:20] + groups.get(TIE, [])[:20]
        if len(self._unresolved) < 20:
            self._unresolved += groups.get(UNDECIDED, [])[:20] + groups.get(TIE, [])[:20]
        admitted = [point for outcome, group in groups.items() if outcome is not DISCARDED for point in group]
        if len(groups.get(DISCARDED, ())) > 3 * len(admitted):
            self.sampler.add_footholds(admitted)
        return bool(groups)

    def _by_algebra(self, tally: Tally, point: Point) -> Outcome:
        """Algebra is tried on undecided cases while it mostly succeeds, until it has decided enough."""
        is_cheap = self.formula.cost is Cost.CLOSED or isinstance(self.judge.obstacle, TooClose)
        successes, failures = tally.by_algebra[True], tally.by_algebra[False]
        if not is_cheap or failures >= _ALGEBRA_CREDIT + successes or successes >= ENOUGH:
            return UNDECIDED
        outcome = looked_closer(self.judge, point, more_work=False)[0]
        tally.by_algebra[outcome is not UNDECIDED] += 1
        self._needs_algebra |= outcome in self._failing
        return outcome

    def _find_foothold(self) -> None:
        """Hypotheses that sampling keeps missing may hold on a thin set: minimise how badly they fail."""
        if self._enumerated is None and (denial := infeasibility(self.formula)) is not None:
            search = Sweep(denial, str(self._random.random()), failing=(BROKEN,))
            search.tighten(Tally(), _SHRINK_WORK // 8)
            if search.failure is not None:
                self.sampler.add_footholds([search.failure, search.shrunk(search.failure)])

    def tighten(self, tally: Tally, work: int) -> None:
        """Spend `work` operations where a failure may hide: at least slack, at poles, and within ties."""
        targets = inequalities(self.formula)
        for inequality in targets:
            self._descend(tally, inequality, work // len(targets), is_claimed=True)
        edges = [] if self.exhausted else hazards(self.formula)
        for inequality in edges:
            share = max(10, 3 * len(edges)) if targets else max(3, len(edges))
            self._descend(tally, inequality, work // share, is_claimed=False)
        if (
            self.failure is None
            and (premised := self.formula.with_premises(of_any_or=True)) is not self.formula
        ):
            # `not a or b` can fail only where a holds, which may be a thin set.
            search = Sweep(premised, str(self._random.random()), failing=(BROKEN,))
            search.cover(Tally(), max(4, min(ENOUGH, work // premised.work)))
            search.tighten(Tally(), work // 2)
            self._judge_batch(tally, [] if search.failure is None else [search.failure])
        if self.formula.cost is Cost.CLOSED and self._unresolved and self.failure is None:
            self._look_closer(tally, work // 2 // (_HIGHEST_COST * self.formula.work))

    def look_for_doubts(self, tally: Tally, shares: int) -> None:
        """Go back to the undecided cases. One may fail after all, or show a place where the claim might."""
        if self.failure is None and (gravest := self._undecided.gravest(shares)):
            outcome, judge, coordinates = gravest
            if outcome is UNDECIDED:
                self.doubt = self._undecided.doubt_at(coordinates)
                return
            tally.add(outcome, self._names, [self.space.point(coordinates)])
            self.failure, self._needs_highest, self._needs_algebra = (
                coordinates,
                judge is self.judge,
                judge is not self.judge,
            )
        elif self.failure is None and not self.doubt:
            self.doubt = doubt_at_ends(self.formula, self.space, self.sampler.draw_moderate)

    def reach_out(self, tally: Tally) -> None:
        """Try the points that the few draws of a costly formula miss, and a short descent."""
        for coordinates in islice(self.sampler.unusual_points(), _MOST_UNUSUAL_POINTS):
            if self.failure is None:
                self._judge_batch(tally, [coordinates])
        for index in range(len(self.space.axes) if self.formula.cost is Cost.SOLVED else 0):
            terms_before = meter.terms
            for coordinates in self.sampler.large_integers(index):
                if self.failure is None and meter.terms - terms_before < _MOST_TERMS:
                    self._judge_batch(tally, [coordinates])
        targets = inequalities(self.formula) if self.formula.cost is Cost.INTEGRATED else []
        for inequality in targets:
            work = _SHORT_DESCENT * self.formula.work // len(targets)
            self._descend(tally, inequality, work, is_claimed=True)

    def measure(self) -> None:
        """Take the slack of the first inequality at a handful of points."""
        for inequality in inequalities(self.formula)[:1]:
            descent = self._descent(inequality)
            descent.run(4)
            if descent.tightest is not None:
                self.tightest = descent.tightest[0], inequality, descent.tightest[1]

    def _descend(self, tally: Tally, inequality: Expr, work: int, *, is_claimed: bool) -> None:
        evaluations = (
            work // (self.formula if is_claimed else replace(self.formula, conclusion=inequality)).work
        )
        if self.failure is not None or evaluations < 10:
            return
        descent = self._descent(inequality)
        descent.run(evaluations, self._enumerated)
        if descent.witness is not None:
            self._judge_batch(tally, [descent.witness])
        elif is_claimed and descent.tightest is not None:
            slack, coordinates = descent.tightest
            if self.tightest is None or slack.gap < self.tightest[0].gap:
                self.tightest = slack, inequality, coordinates
        if self._looks_for_doubts and self.failure is None and not self.doubt:
            simplest = sorted(descent.undecided, key=lambda point: sum(x.height_bits() for x in point))[:4]
            for coordinates in (point for point in simplest if self.outcome(point) is UNDECIDED):
                self._undecided.note(coordinates, self.judge.obstacle)
            if inequality.op != "<=":
                self.doubt = doubt_at_zeros(self.judge, self.space, inequality, descent.zeros)

    def _descent(self, inequality: Expr) -> Descent:
        gauge = Gauge(self.formula, inequality, self.judge.ladder)
        return Descent(
            gauge, self.space, self.sampler, self._random, lambda c: self.outcome(c) in self._failing
        )

    def _look_closer(self, tally: Tally, attempts: int) -> None:
        """Judge the simplest ties at the highest precision."""
        if attempts < 1:
            return
        simplest = sorted(self._unresolved, key=lambda point: sum(x.height_bits() for x in point))
        for coordinates in simplest[: min(attempts, 4)]:
            point = self.space.point(coordinates)
            if self.judge(point, (HIGHEST_PRECISION,)) is BROKEN:
                tally.add(BROKEN, self._names, [point])
                self.failure, self._needs_highest = coordinates, True
                return

    def judged(self, coordinates: Coordinates) -> tuple[Outcome, Judge]:
        """The outcome with ties followed as far as the failure needed, and the judge that gave it."""
        point, judge = self.space.point(coordinates), self.judge
        outcome = judge(point)
        if self._needs_highest and outcome in (TIE, UNDECIDED):
            return judge(point, (MOST_BITS[self.formula.cost],)), judge
        if self._needs_algebra and outcome is UNDECIDED:
            return looked_closer(judge, point, more_work=False)
        if outcome is TIE and self.formula.cost is Cost.CLOSED:
            return judge(point, judge.ladder[-1:]), judge
        return outcome, judge

    def outcome(self, coordinates: Coordinates) -> Outcome:
        return self.judged(coordinates)[0]

    def shrunk(self, failure: Coordinates) -> Coordinates:
        wanted = self.outcome(failure)
        work = self.formula.work * (
            _HIGHEST_COST if self._needs_highest else _ALGEBRA_COST if self._needs_algebra else 1
        )
        attempts = max(20, min(3000, _SHRINK_WORK // work))

        most_terms = meter.terms + 5 * _MOST_TERMS

        def is_witness(candidate: Coordinates) -> bool:
            return meter.terms < most_terms and self.outcome(candidate) is wanted

        def shortened(witness: Coordinates) -> Coordinates:
            return shrink(self.space, witness, is_witness, attempts)

        best = shortened(failure)
        # A descent can run far down a thin valley, where no rounding stays inside. Another may stop sooner.
        for inequality in inequalities(self.formula) * 12:
            if max(map(length, best), default=0) > _SHORT_NUMBER and attempts > 1000:
                descent = self._descent(inequality)
                descent.run(attempts // 2)
                if descent.witness is not None and self.outcome(descent.witness) is wanted:
                    best = min(best, shortened(descent.witness), key=lambda point: sum(map(length, point)))
        return best

    def tightness(self) -> Tightness | None:
        """The smallest slack that `tighten` found, at a short point where it is no larger."""
        if self.tightest is None:
            return None
        least, inequality, coordinates = self.tightest
        gauge = Gauge(self.formula, inequality, self.judge.ladder)

        def is_as_tight(candidate: Coordinates) -> bool:
            slack = gauge(self.space.point(candidate))
            return slack is not None and 0 <= slack.gap <= least.gap * 1001 / 1000

        attempts = min(300, _SHRINK_WORK // 30 // self.formula.work)
        point = self.space.point(shrink(self.space, coordinates, is_as_tight, attempts))
        slack = gauge(point) or least
        return Tightness(f"{inequality!r:.300}", decimal_text(slack.gap, 6), self.formula.values(point))

    def moderate_points(self) -> Iterator[Point]:
        """Points of the domain at which mpmath can be trusted."""
        for _ in range(20):
            point = self.space.point(self.sampler.draw_moderate())
            if self.judge.admits(point):
                yield point

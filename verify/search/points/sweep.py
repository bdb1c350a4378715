"""Hunts for a counterexample to one formula."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterable, Iterator
from itertools import islice

from verify.analysis.lattice import integer_points, smallest_integer_points
from verify.kernel.graph import Cost
from verify.kernel.judge import (
    BROKEN,
    Outcome,
)
from verify.kernel.numbers import meter
from verify.kernel.statement import Point
from verify.kernel.verdict import ENOUGH
from verify.search.points.descents import Descents
from verify.search.points.shrinking import length, shrink
from verify.search.points.slack import inequalities
from verify.search.points.space import Coordinates
from verify.search.tally import Tally
from verify.search.targets.hazards import (
    implications,
    infeasibilities,
)
from verify.search.targets.irrational_points import EVALUATIONS
from verify.search.targets.jumps import at_long_sizes, at_short_sizes, has_jumps
from verify.search.targets.restrictions import Restriction, least_sizes, two_point_laws

_BATCH = 512
_DRAWS_PER_CASE = 40
_UNDECIDED_PER_CASE = 2
_SHRINK_WORK = 1_500_000
# Operations within sums: on ever larger sizes, and on all the points of a finite domain.
_GROWTH_WORK, _MOST_LISTED_WORK = 1_000_000, 5_000_000
_FOOTHOLD_WORK = 200_000
# Less would not pay for writing the formula of a part.
_LEAST_RESTRICTED_WORK = 20_000
_SHORT_NUMBER = 22
_MOST_UNUSUAL_POINTS = 48
_SHORT_DESCENT = 50
# A formula of more than about 60 operations gets fewer points.
_MOST_LISTED, _LISTING_WORK = 32_768, 2_000_000
_MOST_UNSCREENED = 1000
# Beside one jump, for each coordinate.
_SHORT_EVALUATIONS, _LONG_EVALUATIONS = 80, 400


class Sweep(Descents):
    """Chooses the points to judge: by sampling, by descent, and by shrinking a failure."""

    def cover(self, tally: Tally, cases: int, *, after_failure: int = 0) -> None:
        """Decide `cases` more points, or give up. After a failure, stop at `after_failure` of them."""
        self._enumerated = integer_points(self.formula, max(cases, _SHRINK_WORK // 4 // self.formula.work))
        planned = sum(map(self.sampler.planned_work, self._enumerated or ()))
        if planned > _MOST_LISTED_WORK * max(1, cases // ENOUGH):
            self._enumerated = None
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
            if not self.judge_batch(tally, islice(draws, min(wanted, _BATCH))):
                return
            if not (self.sampler.footholds or has_looked_for_domain) and counts.discarded - discarded >= 200:
                has_looked_for_domain = True
                self.find_foothold()

    def go_through(self, tally: Tally) -> None:
        """Look for a failure at each point of a domain of integers or, if it is too large, at its smallest.

        Only a failure is counted. Undecided points are dear, so a few hundred of them end the search.
        """
        most = min(_MOST_LISTED, _LISTING_WORK // self.formula.work)
        if self._enumerated is not None or self.failure is not None:
            return
        every, uncounted = integer_points(self.formula, most), Tally()
        points = iter(smallest_integer_points(self.formula, most) if every is None else every)
        # Exact values grow with the integers, so few points may go past the screen in an endless domain.
        most_cases = meter.cases + (_MOST_UNSCREENED if every is None else math.inf)
        while (
            uncounted.counts.undecided < _BATCH // 2
            and meter.cases < most_cases
            and self.judge_batch(uncounted, islice(points, _BATCH))
        ):
            if self.failure is not None:
                tally.add(self.outcome(self.failure), self._names, [self.space.point(self.failure)])
                return

    def find_foothold(self, work: int = _FOOTHOLD_WORK) -> None:
        """Hypotheses that sampling keeps missing may hold on a thin set: minimise how badly they fail."""
        for denial, distance in infeasibilities(self.formula) if self._enumerated is None else ():
            search = Sweep(denial, str(self._random.random()), failing=(BROKEN,))
            search._meet_centres(Tally())
            search._descend(Tally(), distance, work // 2, is_claimed=True)
            search._descend_everywhere(Tally(), work // 2)
            search._visit_centres(Tally(), work // 8)
            search.follow_boundaries(Tally(), work // 4)
            if search.failure is not None:
                self.sampler.add_footholds([search.failure, search.shrunk(search.failure, 8 * work)])
                return

    def tighten(self, tally: Tally, work: int) -> None:
        """Spend `work` operations where a failure may hide: at least slack, at poles, and within ties."""
        self._descend_everywhere(tally, work)
        if not self.exhausted:
            self._search_parts(tally, list(map(Restriction, implications(self.formula))), work, self._failing)
        if not self.exhausted and work >= _LEAST_RESTRICTED_WORK:
            parts = [
                *least_sizes(self.formula, self.space),
                *two_point_laws(self.formula, self.space, self._random),
            ]
            self._search_parts(tally, parts, work, (BROKEN,))
            self._meet_centres(tally)
            self._visit_centres(tally, work // 8)
        self.follow_boundaries(tally, work // 4)
        self.look_within_ties(tally, work // 2)

    def look_beside_jumps(self, tally: Tally, work: int, longest: int) -> None:
        """Descend along the jumps of a probability: `work` operations at short sizes, and as many at long.

        One descent may take `longest`, since a costly one that is cut short finds nothing.
        """
        if self.failure is None and not self.exhausted and has_jumps(self.formula.conclusion):
            for parts, evaluations in (
                (at_short_sizes, _SHORT_EVALUATIONS),
                (at_long_sizes, _LONG_EVALUATIONS),
            ):
                self._descend_parts(tally, parts(self.formula, self.space), work, evaluations, longest)

    def _descend_parts(
        self, tally: Tally, parts: Iterable[Restriction], work: int, evaluations: int, longest: int
    ) -> None:
        for formula, lifted in parts:
            if self.failure is not None or work <= 0:
                return
            share = min(evaluations * len(self.space.axes) * formula.work, longest)
            work -= share
            search = Sweep(formula, str(self._random.random()), (BROKEN,))
            search._descend(Tally(), formula.conclusion, share, is_claimed=True)
            if search.failure is not None:
                self.judge_batch(tally, map(lifted, (search.shrunk(search.failure, share), search.failure)))

    def _search_parts(
        self, tally: Tally, parts: list[Restriction], work: int, failing: Collection[Outcome]
    ) -> None:
        for formula, lifted in parts:
            share = work // len(parts)
            if self.failure is None and share >= 16 * formula.work:
                search, uncounted = (
                    Sweep(formula, str(self._random.random()), failing),
                    Tally(by_algebra=False),
                )
                draws = min(2 * ENOUGH, share // formula.work // 4)
                search.judge_batch(uncounted, islice(search.sampler, draws))
                if uncounted.counts.discarded == draws:
                    search.find_foothold(share // 2)
                    search.judge_batch(uncounted, search.sampler.footholds)
                if uncounted.counts.discarded < draws or search.sampler.footholds:
                    search.tighten(uncounted, share // 2)
                self.judge_batch(tally, [] if search.failure is None else [lifted(search.failure)])
                self.doubt = self.doubt or search.doubt

    def reach_out(self, tally: Tally) -> None:
        """Try the points that the few draws of a costly formula miss, and a short descent."""
        for coordinates in islice(self.sampler.unusual_points(), _MOST_UNUSUAL_POINTS):
            if self.failure is None:
                self.judge_batch(tally, [coordinates])
        most_work = meter.work + _GROWTH_WORK
        for coordinates in self.sampler.growing_sizes() if self.formula.cost is Cost.SOLVED else ():
            if self.failure is None and meter.work < most_work:
                self.judge_batch(tally, [coordinates])
        targets = inequalities(self.formula) if self.formula.cost is Cost.INTEGRATED else []
        for inequality in targets:
            work = _SHORT_DESCENT * self.formula.work // len(targets)
            self._descend(tally, inequality, work, is_claimed=True)
        self.follow_boundaries(tally, 2 * EVALUATIONS * self.formula.work)

    def shrunk(self, failure: Coordinates, work: int = _SHRINK_WORK) -> Coordinates:
        wanted = self.outcome(failure)
        attempts = max(20, min(3000, work // self.witness_work))
        most_work = meter.work + work

        def is_witness(candidate: Coordinates) -> bool:
            return meter.work < most_work and self.outcome(candidate) is wanted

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

    def moderate_points(self) -> Iterator[Point]:
        """Points of the domain at which mpmath can be trusted."""
        for _ in range(20):
            point = self.space.point(self.sampler.draw_moderate())
            if self.judge.admits(point):
                yield point

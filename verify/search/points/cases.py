"""Judges the points of one formula in batches, and keeps the first failure and what stays undecided."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import cached_property
from random import Random

from flint import arb

from verify.kernel.graph import Cost, Expr
from verify.kernel.judge import (
    BROKEN,
    DISCARDED,
    HOLDS,
    MOST_BITS,
    TIE,
    UNDECIDED,
    UNDEFINED,
    Judge,
    Outcome,
)
from verify.kernel.numbers.digits import exact_text
from verify.kernel.numbers.truth import TooClose
from verify.kernel.statement import Formula, Point
from verify.kernel.vectors import flatten
from verify.kernel.verdict import ENOUGH
from verify.search.points.absorption import absorbed
from verify.search.points.descent import Descent
from verify.search.points.newton import rounded
from verify.search.points.sampling import Sampler
from verify.search.points.screen import Screen
from verify.search.points.space import Coordinates, Space, height, remoteness
from verify.search.points.undecided_cases import UndecidedCases, doubt, looked_closer
from verify.search.tally import Tally
from verify.search.targets.far_points import far_failure
from verify.search.targets.irrational_points import Boundary, Zero
from verify.search.targets.tangencies import Tangencies

_LEAST_SCREENED = 32
# One tie in this many is confirmed at the top of the ladder, and one in 8 times as many after the first 64.
_DEEP_TIE_INTERVAL = 64
# About what an operation costs at the highest precision.
_HIGHEST_COST = 600
_ALGEBRA_CREDIT = 4
_ALGEBRA_COST = 50
_MOST_KEPT = 20
_MOST_TIED = 200
_MOST_COSTLY_TIES = 2
# A slack this small may be on its way to 0.
_TIGHT = arb(2) ** -5


class Cases:
    """`failure` is the first point found whose outcome is among `failing`."""

    def __init__(self, formula: Formula, random: Random, failing: Collection[Outcome]) -> None:
        self.formula, self.judge, self.space = formula, Judge(formula), Space(formula)
        self.sampler = Sampler(formula, self.space, random)
        self.failure: Coordinates | None = None
        self.met_undefined = False
        # A place where the claim may fail, although no exact witness shows it.
        self.doubt = ""
        self._failing, self._looks_for_doubts = failing, UNDEFINED in failing
        self._names = [variable.name for variable in formula.variables for _ in flatten(variable.value)]
        self._ties = 0
        self._unresolved: list[Coordinates] = []
        self._tied: list[Coordinates] = []
        # The ties of a formula that is not closed, whether they were counted as decided or not.
        self._costly_ties: list[Coordinates] = []
        # Every point of the domain, where `cover` could list them.
        self._enumerated: list[Coordinates] | None = None
        self._undecided = UndecidedCases(self.judge, self.space, self.sampler)
        # Whether only exact algebra, or only the highest precision, shows the failure.
        self._needs_algebra = self._needs_highest = False

    @cached_property
    def _screen(self) -> Screen | None:
        screen = Screen(self.formula) if self.formula.cost is Cost.CLOSED else None
        return screen if screen and screen.is_useful else None

    @property
    def exhausted(self) -> bool:
        """Whether every point of the domain was judged."""
        return self._enumerated is not None and self.failure is None

    @property
    def witness_work(self) -> int:
        """About how many operations it takes to show that a point fails as `failure` does."""
        effort = _HIGHEST_COST if self._needs_highest else _ALGEBRA_COST if self._needs_algebra else 1
        return effort * self.formula.work

    def judge_batch(self, tally: Tally, draws: Iterable[Coordinates]) -> bool:
        """Count the outcome of each draw. False if there was none."""
        batch, judge = list(draws), self.judge
        points = list(map(self.space.point, batch))
        cleared = self._screen(points) if len(batch) >= _LEAST_SCREENED and self._screen else [0] * len(batch)
        indices: defaultdict[Outcome, list[int]] = defaultdict(list)
        indices[HOLDS] = [index for index, bits in enumerate(cleared) if bits == math.inf]
        agreement = []
        for index in [index for index, bits in enumerate(cleared) if bits != math.inf]:
            outcome = TIE if cleared[index] else judge(points[index])
            if outcome is TIE:
                agreement.append(int(cleared[index] or judge.agreement))
                self._ties += 1
                interval = _DEEP_TIE_INTERVAL * (1 if self._ties < 64 * _DEEP_TIE_INTERVAL else 8)
                if self._ties % interval == 1 and self.formula.cost is Cost.CLOSED:
                    deep = judge(points[index], judge.ladder[-1:])
                    agreement += [int(judge.agreement)] if deep is TIE else []
                    outcome = BROKEN if deep is BROKEN else TIE
            elif outcome is UNDECIDED:
                tally.why_undecided = str(judge.obstacle)
                outcome = self._by_algebra(tally, points[index])
                if outcome is UNDECIDED and self._looks_for_doubts:
                    self._undecided.note(batch[index], judge.obstacle)
            is_tie = outcome is TIE or (outcome is UNDECIDED and isinstance(judge.obstacle, TooClose))
            if is_tie and self.formula.cost is not Cost.CLOSED:
                self._costly_ties.append(batch[index])
            indices[outcome].append(index)
        for outcome, group in indices.items():
            tally.add(outcome, self._names, [points[index] for index in group])
        tally.note_agreement(*agreement)
        self._keep(
            {outcome: [batch[index] for index in group] for outcome, group in indices.items() if group}
        )
        return bool(batch)

    def _keep(self, groups: dict[Outcome, list[Coordinates]]) -> None:
        if self.failure is None:
            self.failure = next((groups[outcome][0] for outcome in self._failing if outcome in groups), None)
        self.met_undefined |= UNDEFINED in groups
        for kept, outcome in ((self._undecided.holding, HOLDS), (self._unresolved, UNDECIDED)):
            if len(kept) < _MOST_KEPT:
                kept += groups.get(outcome, [])[:_MOST_KEPT] + groups.get(TIE, [])[:_MOST_KEPT]
        self._tied += groups.get(TIE, [])[: _MOST_TIED - len(self._tied)]
        admitted = [point for outcome, group in groups.items() if outcome is not DISCARDED for point in group]
        if len(groups.get(DISCARDED, ())) > 3 * len(admitted):
            self.sampler.add_footholds(admitted)

    def _by_algebra(self, tally: Tally, point: Point) -> Outcome:
        """Algebra is tried on undecided cases while it mostly succeeds, until it has decided enough."""
        is_cheap = self.formula.cost is Cost.CLOSED or isinstance(self.judge.obstacle, TooClose)
        is_cheap &= tally.wants_algebra
        successes, failures = tally.by_algebra[True], tally.by_algebra[False]
        if not is_cheap or failures >= _ALGEBRA_CREDIT + successes or successes >= ENOUGH:
            return UNDECIDED
        outcome = looked_closer(self.judge, point, more_work=False)[0]
        tally.by_algebra[outcome is not UNDECIDED] += 1
        self._needs_algebra |= outcome in self._failing
        return outcome

    def judged(self, coordinates: Coordinates) -> tuple[Outcome, Judge]:
        """The outcome with ties followed as far as the failure needed, and the judge that gave it."""
        point, judge = self.space.point(coordinates), self.judge
        outcome = judge(point)
        if self._needs_highest and outcome in (TIE, UNDECIDED):
            return judge(point, (MOST_BITS[self.formula.cost],)), judge
        if self._needs_algebra and outcome in (TIE, UNDECIDED):
            return looked_closer(judge, point, more_work=False)
        if outcome is TIE and self.formula.cost is Cost.CLOSED:
            return judge(point, judge.ladder[-1:]), judge
        return outcome, judge

    def outcome(self, coordinates: Coordinates) -> Outcome:
        return self.judged(coordinates)[0]

    def look_within_ties(self, tally: Tally, work: int) -> None:
        """Judge the simplest ties at the highest precision, as far as `work` goes."""
        attempts = (
            min(work // (_HIGHEST_COST * self.formula.work), 4) if self.formula.cost is Cost.CLOSED else 0
        )
        self._judge_at_most_bits(tally, sorted(self._unresolved, key=height)[:attempts])

    def look_within_costly_ties(self, tally: Tally) -> None:
        """The same for a root, a series or an integral: the simplest ties, and the simplest at an end."""
        ties = sorted(dict.fromkeys(map(tuple, self._costly_ties)), key=lambda tie: height(list(tie)))
        at_ends = [t for t in ties if any(x in e for x, e in zip(t, self.space.ends(list(t)), strict=True))]
        chosen = dict.fromkeys(ties[:_MOST_COSTLY_TIES] + at_ends[:_MOST_COSTLY_TIES])
        self._judge_at_most_bits(tally, map(list, chosen))

    def _judge_at_most_bits(self, tally: Tally, ties: Iterable[Coordinates]) -> None:
        for coordinates in ties:
            point = self.space.point(coordinates)
            if self.failure is None and self.judge(point, (MOST_BITS[self.formula.cost],)) is BROKEN:
                tally.add(BROKEN, self._names, [point])
                self.failure, self._needs_highest = coordinates, True

    def note_descent(self, tally: Tally, descent: Descent, inequality: Expr) -> None:
        """Keep the ties that a descent met, and look where it found the sides to meet, or nearly so."""
        if not self._looks_for_doubts or self.failure is not None or self.doubt:
            return
        for coordinates in sorted(descent.undecided, key=height)[:4]:
            if self.outcome(coordinates) is UNDECIDED:
                self._undecided.note(coordinates, self.judge.obstacle)
        boundary, is_strict = Boundary(self.judge, self.space, inequality), inequality.op != "<="
        # A descent also runs up to an open end, where the sides only tend to each other.
        zeros = (zero for zero in descent.zeros if is_strict and self._undecided.can_follow(zero[0]))
        self.look_at_zeros(tally, boundary, filter(boundary.is_interior, zeros))
        if descent.tightest and not self.exhausted and (is_strict or self.formula.assumptions):
            slack, start = descent.tightest
            if slack.gap < _TIGHT * (1 + slack.scale):
                self._look_at_tangencies(
                    tally, Tangencies(self.judge, self.space, boundary, start), is_strict
                )

    def _look_at_tangencies(self, tally: Tally, tangencies: Tangencies, is_strict: bool) -> None:
        for place in tangencies.places(is_inside_too=is_strict):
            if self.failure is None:
                self.judge_batch(tally, [c for c in tangencies.approach(place) if self.outcome(c) is BROKEN])
            # Newton's method also settles beside a degenerate point, where coordinates nearly meet.
            is_distinct = self._undecided.can_follow([rounded(arb(x), 36) for x in place])
            if self.failure is None and not self.doubt and is_distinct:
                self.doubt = tangencies.doubt_at(place)

    def look_at_zeros(self, tally: Tally, boundary: Boundary, zeros: Iterable[Zero]) -> None:
        """Judge each rational one as a case. At any other, doubt the claim if it seems to fail."""
        for zero in zeros:
            if self.failure is not None:
                return
            self.judge_batch(tally, [c for c in boundary.sides(zero) if self.outcome(c) in self._failing])
            if simple := boundary.simple_point(zero):
                self.judge_batch(tally, [simple])
            elif self._looks_for_doubts and not self.doubt:
                self.doubt = boundary.doubt_at(zero)

    @cached_property
    def _absorbed(self) -> tuple[str, Point] | None:
        return absorbed(self.formula, list(map(self.space.point, sorted(self._tied, key=remoteness))))

    @property
    def shows_every_term(self) -> bool:
        """Whether it has ties, and rounding absorbs no term in all of them."""
        return bool(self._tied) and not self._absorbed

    def look_for_absorption(self, tally: Tally) -> None:
        """Doubt an identity whose ties never show one of its terms, unless exact algebra decides it."""
        if self.failure is None and self._absorbed:
            reason, point = self._absorbed
            outcome = looked_closer(self.judge, point, more_work=False)[0]
            if outcome is BROKEN:
                tally.add(BROKEN, self._names, [point])
                self.failure = next(c for c in self._tied if self.space.point(c) == point)
                self._needs_algebra = True
            elif outcome is not HOLDS and not self.doubt:
                self.doubt = doubt(
                    reason, {e.name: exact_text(x) for e, x in zip(self.formula.inputs, point, strict=True)}
                )

    def look_far_out(self, tally: Tally) -> None:
        """Try magnitudes beyond those that are drawn. A failure too far out to write down is a doubt."""
        if self.failure is None and not self.doubt and not self.exhausted:
            starts = [*sorted(self._undecided.holding, key=remoteness)[:1], self.sampler.draw_moderate()]
            match far_failure(self.formula, self.space, starts):
                case str(place):
                    self.doubt = f"it fails at {place}, which is too long for an exact witness"
                case list(coordinates):
                    self.judge_batch(tally, [coordinates])

    def look_for_doubts(self, tally: Tally, shares: int) -> None:
        """Go back to the undecided cases. One may fail after all, or show a place where the claim might."""
        if self.failure is not None:
            return
        match self._undecided.gravest(shares):
            case Outcome.UNDECIDED, _, coordinates:
                self.doubt = self._undecided.doubt_at(coordinates)
            case outcome, judge, coordinates:
                tally.add(outcome, self._names, [self.space.point(coordinates)])
                self.failure = coordinates
                self._needs_highest, self._needs_algebra = judge is self.judge, judge is not self.judge

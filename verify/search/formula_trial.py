"""Tries one kind of a formula: its structures, their points, and the cross-check."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from verify.kernel.evidence import KindEvidence
from verify.kernel.graph import Cost
from verify.kernel.judge import UNDECIDED
from verify.kernel.statement import Formula, Statement, trace
from verify.kernel.verdict import ENOUGH
from verify.search.crosscheck import Disagreement, agreeing_digits
from verify.search.encoding import fingerprint, numbers_of
from verify.search.equations.charts import Chart
from verify.search.equations.sweeps import sweeps_of
from verify.search.points.slack import Tightness
from verify.search.points.space import Coordinates
from verify.search.points.sweep import Sweep
from verify.search.settings import Settings
from verify.search.structures import Structure, every_structure, explore
from verify.search.tally import Tally
from verify.search.trial import Trial, described

_LEAST_PER_KIND = 16
_FEW_KINDS = 10
_MOST_LISTED = 1000
_SMALL_WORK = 200
_MOST_CHARTS = 4
_JUMP_EFFORT = 10


class FormulaTrial(Trial):
    def __init__(self, claim: Statement, kind: str, settings: Settings) -> None:
        super().__init__(claim, kind, settings)
        self.formulas: list[tuple[Structure, Formula]] = []
        self.sweeps: list[tuple[Structure, Sweep]] = []
        self.has_all_structures = False
        # Whether its domain is shown to have no point, at any structure that was drawn.
        self.is_empty = False
        self._failing: tuple[Structure, Sweep] | None = None

    def prepare(self) -> None:
        """Draw the structures and trace the claim at each."""
        drawn: dict[str, Structure] = {}

        def keep(structure: Structure) -> bool:
            drawn.setdefault(fingerprint(structure), structure)
            return False

        # Hypothesis begins with its smallest examples, so draw many and keep a spread of them.
        most = self.budget.structures * max(1, 8 // len(self.claim.kinds))
        self.has_all_structures = explore(self.parameters, keep, seed=self.seed, most=4 * most).exhausted
        structures = list(drawn.values())
        if len(structures) > most:
            structures = [structures[index * len(structures) // most] for index in range(most)]
            self.has_all_structures = False
        self.formulas = [(structure, trace(self.claim, structure)) for structure in structures]

    @property
    def cost(self) -> Cost:
        return max((formula.cost for _, formula in self.formulas), default=Cost.CLOSED)

    def _share(self, closed_kinds: int) -> int:
        """The decided cases that fall to this kind."""
        budget, kinds = self.budget, len(self.claim.kinds)
        if kinds == len(self.formulas) == 1 and self.formulas[0][1].work < _SMALL_WORK:
            return budget.scalar_points
        if self.cost is Cost.CLOSED:
            return max(math.ceil(budget.points / max(closed_kinds, 1)), min(_LEAST_PER_KIND, budget.points))
        if self.cost is Cost.SOLVED:
            return max(math.ceil(budget.examples / kinds), budget.solved)
        return max(math.ceil(3 * budget.integrated / kinds), budget.integrated)

    def run(self, closed_kinds: int, *, effort: int = 1) -> None:
        kinds = len(self.claim.kinds)
        self.wanted = effort * self._share(closed_kinds)
        groups = [self._sweeps(structure, formula, effort) for structure, formula in self.formulas]
        self.sweeps = [
            (s, sweep) for (s, _), group in zip(self.formulas, groups, strict=True) for sweep in group
        ]
        sweeps = [sweep for _, sweep in self.sweeps]
        if len(sweeps) > len(groups):
            # Each case has equations to solve.
            self.wanted = min(self.wanted, effort * self.budget.points)
        # What one structure leaves undone falls to the next, and in a second pass to those that had cases.
        fruitful = self._share_out(range(len(sweeps)), sweeps, least=1)
        if len(sweeps) > 1:
            self._share_out(fruitful or range(len(sweeps)), sweeps, least=0)
        # A kind with one structure, such as a size of vectors, has no other try, and so gets more.
        shares = kinds * len(groups) if len(groups) > 1 or kinds > _FEW_KINDS else math.sqrt(kinds)
        shares *= math.sqrt((len(sweeps) - len(groups)) / len(groups)) if len(sweeps) > len(groups) else 1
        for structure, sweep in self.sweeps:
            if self._failing is None:
                with self._counting_for(structure):
                    self._search(sweep, sweeps, effort, shares)
                self.note_failure(structure, sweep)
            if sweep.doubt and not self.doubt:
                setting = ", ".join(f"{name} = {value}" for name, value in described(structure).items())
                self.doubt = f"with {setting}, " * (len(groups) > 1) + sweep.doubt
        self._visit_the_rest(effort * self.budget.search * 2 // kinds**2)
        self.exhausted = self.has_all_structures and all(sweep.exhausted for sweep in sweeps)
        self.is_empty = self.exhausted and self.may_have_unseen_points
        if effort == 1 and (self.failure is None or self.claim.expected == "refuted"):
            self._cross_check([group[-1] for group in groups])

    def _search(self, sweep: Sweep, sweeps: Sequence[Sweep], effort: int, shares: float) -> None:
        """Look for a failure where random cases would miss it. `sweep` is one of `sweeps`."""
        kinds = len(self.claim.kinds)
        work = int(effort * self.budget.search / shares)
        sweep.tighten(self.tally, work)
        # A kind with one structure has no other try.
        more = _JUMP_EFFORT if len(self.formulas) == 1 else 1
        sweep.look_beside_jumps(self.tally, more * work, more**2 * work)
        # Far points are dear, so a claim gets them at one structure.
        if kinds == 1 and sweep is sweeps[-1] and self.cost is not Cost.CLOSED:
            if not sweep.exhausted:
                sweep.reach_out(self.tally)
            sweep.look_within_costly_ties(self.tally)
        elif kinds == len(sweeps) == 1:
            sweep.go_through(self.tally)
            sweep.bound_regions(self.tally, effort * self.budget.search)
        sweep.look_for_doubts(self.tally, math.ceil(shares))
        if sweep is sweeps[-1]:
            # One extreme structure has few ties, in which a term may well stay hidden.
            if not any(other.shows_every_term for other in reversed(sweeps)):
                sweep.look_for_absorption(self.tally)
            sweep.look_far_out(self.tally)

    @property
    def may_have_unseen_points(self) -> bool:
        """Whether it met no point of its domain, which is not known to be empty."""
        counts = self.tally.counts
        return not (counts.decided or counts.undecided or counts.trivial or self.is_empty)

    def evidence(self) -> KindEvidence:
        return replace(super().evidence(), may_have_unseen_points=self.may_have_unseen_points)

    def _share_out(self, indices: Sequence[int], sweeps: Sequence[Sweep], *, least: int) -> list[int]:
        """Divide the cases still wanted among these sweeps. Returns those of them that decided some."""
        fruitful = []
        for done, index in enumerate(indices):
            goal = min(self.wanted, ENOUGH) if self._failing else self.wanted
            sweep, before = sweeps[index], self.tally.counts.decided
            share = math.ceil((goal - before) / (len(indices) - done))
            if not sweep.exhausted and max(share, least) > 0:
                with self._counting_for(self.sweeps[index][0]):
                    sweep.cover(self.tally, max(share, least), after_failure=min(share, ENOUGH))
                self.note_failure(*self.sweeps[index])
            if self.tally.counts.decided > before and not sweep.exhausted:
                fruitful.append(index)
        return fruitful

    def _visit_the_rest(self, work: int) -> None:
        """Give a few cases to each listed structure that was not drawn, as far as `work` goes."""
        drawn = {fingerprint(structure) for structure, _ in self.formulas}
        listed = None if self.has_all_structures else every_structure(self.parameters, _MOST_LISTED)
        for structure in listed or ():
            if work > 0 and self._failing is None and fingerprint(structure) not in drawn:
                sweep = self._sweeps(structure, trace(self.claim, structure))[-1]
                work -= _LEAST_PER_KIND * sweep.formula.work
                if work > 0:
                    with self._counting_for(structure):
                        sweep.cover(self.tally, _LEAST_PER_KIND // 2)
                    self.note_failure(structure, sweep)

    def _sweeps(self, structure: Structure, formula: Formula, effort: int = 1) -> list[Sweep]:
        charts = _MOST_CHARTS if len(self.claim.kinds) == len(self.formulas) == 1 else 1
        return sweeps_of(formula, f"{self.seed}/{effort}/{numbers_of(structure)}", charts)

    def note_failure(self, structure: Structure, sweep: Sweep) -> None:
        """Record the failure of `sweep`, if it has one and it is the first."""
        if self._failing is None and sweep.failure is not None:
            self._failing = structure, sweep
            self._record(structure, sweep, sweep.failure)

    def _record(self, structure: Structure, sweep: Sweep, coordinates: Coordinates) -> None:
        outcome, judge = sweep.judged(coordinates)
        self._record_failure(outcome, structure, judge, sweep.space.point(coordinates))

    def shrink(self) -> None:
        """Simplify the structure of the failure, then its point."""
        if self._failing is None:
            return
        found = {fingerprint(self._failing[0]): self._failing}

        def fails(structure: Structure) -> bool:
            if fingerprint(structure) not in found:
                sweep = self._sweeps(structure, trace(self.claim, structure))[-1]
                sweep.cover(Tally(), max(4, min(ENOUGH, 100_000 // sweep.formula.work)))
                if sweep.failure is None or sweep.outcome(sweep.failure) is not self.failure:
                    return False
                found[fingerprint(structure)] = structure, sweep
            return True

        smallest = explore(self.parameters, fails, seed=self.seed, most=20, shrinks=20).smallest_failure
        structure, sweep = self._failing if smallest is None else found[fingerprint(smallest)]
        assert sweep.failure is not None
        self._record(structure, sweep, sweep.shrunk(sweep.failure))

    def _cross_check(self, sweeps: list[Sweep]) -> None:
        cases = max(self.budget.references, 3 // len(self.claim.kinds))
        # The last structures are the least simple ones.
        for index in range(cases if sweeps else 0):
            structure, sweep = self.formulas[-1 - index % len(sweeps)][0], sweeps[-1 - index % len(sweeps)]
            for point in islice(sweep.moderate_points(), 1):
                formula = sweep.formula.original if isinstance(sweep.formula, Chart) else sweep.formula
                try:
                    self.reference_digits += agreeing_digits(formula, point)
                except Disagreement as disagreement:
                    self._failing = None
                    self._record_failure(UNDECIDED, structure, sweep.judge, point)
                    self.error = str(disagreement)
                    return


def tightness_of(trials: Sequence[FormulaTrial]) -> Tightness | None:
    """The smallest slack that was found in any kind. Its point may turn out to be a witness."""
    searched = [(trial, structure, sweep) for trial in trials for structure, sweep in trial.sweeps]
    if searched and not any(sweep.tightest for _, _, sweep in searched):
        # Costly formulas get no descent, but a few of their points can still be measured.
        searched[0][2].measure()
    measured = [
        (sweep.tightest[0].gap, index) for index, (*_, sweep) in enumerate(searched) if sweep.tightest
    ]
    if not measured:
        return None
    trial, structure, sweep = searched[min(measured)[1]]
    tightness = sweep.tightness(trial.tally)
    trial.note_failure(structure, sweep)
    return tightness and replace(tightness, kind=trial.kind, setting=described(structure))

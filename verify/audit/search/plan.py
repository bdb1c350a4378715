"""Shares out the work of an audit among its references and stages."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain
from random import Random

from verify.audit.judging import Judge
from verify.audit.search.aims import cells, edges, grid
from verify.audit.search.batches import Batches
from verify.audit.search.constants import constants_in
from verify.audit.search.inputs import Inputs
from verify.audit.search.long_inputs import long_draws
from verify.audit.search.passes import Pass, Stage
from verify.audit.truth.reference import Reference
from verify.kernel.graph import Cost
from verify.search.settings import Settings

_CASES = {Cost.CLOSED: 3600, Cost.SOLVED: 600, Cost.INTEGRATED: 90}
_DEEP = 20
# Of the cases that are asked for. The aimed stages come on top.
_FIXED_SHARE, _CELL_SHARE, _AIMED_SHARE = 2 / 3, 1 / 4, 1
# A size of long vectors gets about so many entries in all, but no fewer cases than this.
_LONG_ENTRIES, _LEAST_LONG_CASES = 100_000, 75


class Plan:
    def __init__(self, references: Sequence[Reference], settings: Settings, *, has_known: bool) -> None:
        self._seed = settings.seed
        self._usual = _CASES[max(reference.formula.cost for reference in references)]
        self.cases = settings.cases or self._usual * (_DEEP if settings.profile == "deep" else 1)
        # A known fault must get its usual chance to show, or it would pass for fixed.
        self._unseeded = self._usual if has_known else min(self.cases, self._usual)
        self.passes: list[Pass] = []

    @property
    def is_thorough(self) -> bool:
        """Whether more than the usual work was asked for."""
        return self.cases > self._usual

    def _begun(self, judge: Judge, stage: Stage) -> Pass:
        self.passes.append(Pass(judge, stage))
        return self.passes[-1]

    def run(self, judges: Sequence[Judge]) -> None:
        """Short vectors get more of the work."""
        weights = {judge: 1 / max(judge.reference.size, 1) for judge in judges if not judge.reference.is_long}
        fixed = _FIXED_SHARE * self._unseeded
        seeded = max(self.cases - fixed, self.cases * (1 - _FIXED_SHARE))
        constants = constants_in(judges[0].subject.caller.target.function)
        for stage, seed, budget in ((Stage.FIXED, "fixed", fixed), (Stage.SEEDED, self._seed, seeded)):
            for judge in judges:
                reference, random = judge.reference, Random(f"{seed} {judge.reference.size}")
                inputs = Inputs(reference, constants, random)
                if reference.is_long:
                    cases = (
                        max(_LONG_ENTRIES / reference.size, _LEAST_LONG_CASES) * budget / _CASES[Cost.CLOSED]
                    )
                    self._begun(judge, stage).visit(
                        long_draws(inputs, reference.layout, random), max(cases, 10)
                    )
                    continue
                share = weights[judge] / sum(weights.values())
                self._begun(judge, stage).explore(inputs, budget * share)
                if stage is Stage.FIXED:
                    self._aim(judge, constants, self._unseeded * share)
        for judge in judges:
            unseeded = (p for p in self.passes if p.judge is judge and p.stage is not Stage.SEEDED)
            # Batches may need another convention, so they get a judge of their own.
            batches = Batches(Judge(judge.subject, judge.max_ulps), [c for p in unseeded for c in p.cases])
            self.passes.append(batches)
            batches.run(is_brief=judge.reference.size != judges[0].reference.size)

    def _aim(self, judge: Judge, constants: Sequence[float], budget: float) -> None:
        inputs, most = Inputs(judge.reference, (), Random(0)), int(budget * _CELL_SHARE)
        self._begun(judge, Stage.CELLS).visit(cells(inputs, constants, most), 2 * most)
        self._begun(judge, Stage.AIMED).visit(
            chain(edges(judge.reference, inputs), grid(inputs)), budget * _AIMED_SHARE
        )

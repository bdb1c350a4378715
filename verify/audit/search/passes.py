"""Tries inputs of a function, and climbs toward its largest error."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from enum import Enum, auto

from verify.audit.judging import NON_FINITE, Case, Judge, Skipped
from verify.audit.search.inputs import Inputs
from verify.audit.truth.layout import Floats

# A case counts as several once it takes more elementary operations than this.
CASE_WORK = 250
_DISCARD_COST = 0.25
_CLIMB_SHARE = 0.3
_STEPS = 25


class Stage(Enum):
    """In the order in which their examples are preferred. Only the last depends on the seed."""

    FIXED = auto()
    CELLS = auto()
    AIMED = auto()
    BATCHES = auto()
    SEEDED = auto()


class Pass:
    """One pass over the inputs of one reference. Budgets count cases."""

    def __init__(self, judge: Judge, stage: Stage) -> None:
        self.judge, self.stage = judge, stage
        self.outcomes: dict[Floats, Case | Skipped] = {}
        self._spent = 0.0

    @property
    def cases(self) -> list[Case]:
        """The inputs that were judged so far."""
        return [outcome for outcome in self.outcomes.values() if isinstance(outcome, Case)]

    def visit(self, inputs: Iterable[Floats | None], budget: float) -> None:
        for floats in inputs:
            self._try(floats)
            if self._spent >= budget:
                return

    def explore(self, inputs: Inputs, budget: float) -> None:
        """First draws, then climbs from the worst of them."""
        self.visit((inputs.draw() for _ in iter(int, 1)), budget * (1 - _CLIMB_SHARE))
        for best in self._starts():
            if self._spent >= budget:
                break
            for _ in range(_STEPS):
                case = self._try(inputs.step(best.floats))
                if (
                    case
                    and case.kind != NON_FINITE
                    and case.scale == best.scale
                    and case.gravity > best.gravity
                ):
                    best = case

    def _try(self, floats: Floats | None) -> Case | None:
        if floats is None or floats in self.outcomes:
            self._spent += _DISCARD_COST
            return None
        before = self.judge.work
        outcome = self.outcomes[floats] = self.judge(floats)
        cost = _DISCARD_COST if outcome is Skipped.DISCARDED else 1
        self._spent += cost + (self.judge.work - before) / CASE_WORK
        return outcome if isinstance(outcome, Case) else None

    def _starts(self) -> Iterator[Case]:
        """Where to climb from: at each scale in turn, the case of most excess and the one most ulps off."""
        rankings = []
        for scale in sorted({case.scale for case in self.cases}, reverse=True):
            cases = [case for case in self.cases if case.scale == scale and case.kind != NON_FINITE]
            rankings.append(sorted(cases, key=lambda case: case.excess))
            rankings.append(sorted((case for case in cases if not case.kind), key=lambda case: case.ulps))
        while any(rankings):
            yield from (ranking.pop() for ranking in rankings if ranking)

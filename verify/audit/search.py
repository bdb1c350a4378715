"""Sweeps the inputs of a function, climbs toward its largest error, and shrinks what it finds."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from random import Random

from verify.audit.inputs import Inputs
from verify.audit.judging import NON_FINITE, WRONG_VALUE, Case, Judge, Skipped
from verify.audit.reference import Floats

# A case counts as several once it takes more elementary operations than this.
_CASE_WORK = 250
_DISCARD_COST = 0.25
_CLIMB_SHARE = 0.3
_STEPS = 25
_SHRINK_TRIES = 200
# Shrinking keeps an error this many times the allowance, so that the example stays convincing.
_CLEAR_EXCESS = 1000


class Search:
    """One pass over the inputs of one size."""

    def __init__(self, judge: Judge, constants: Sequence[float], seed: str) -> None:
        self.judge, self._inputs = judge, Inputs(judge.reference, constants, Random(seed))
        self.outcomes: dict[Floats, Case | Skipped] = {}
        self._spent = 0.0

    @property
    def cases(self) -> list[Case]:
        """The inputs that were judged so far."""
        return [outcome for outcome in self.outcomes.values() if isinstance(outcome, Case)]

    def run(self, budget: float) -> None:
        """Spend `budget`, counted in cases: first on draws, then on climbs from the worst of them."""
        while self._spent < budget * (1 - _CLIMB_SHARE):
            self._try(self._inputs.draw())
        for case in self._starts():
            if self._spent >= budget:
                break
            self._climb(case)

    def _try(self, floats: Floats | None) -> Case | None:
        if floats is None or floats in self.outcomes:
            self._spent += _DISCARD_COST
            return None
        before = self.judge.work
        outcome = self.outcomes[floats] = self.judge(floats)
        cost = _DISCARD_COST if outcome is Skipped.DISCARDED else 1
        self._spent += cost + (self.judge.work - before) / _CASE_WORK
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

    def _climb(self, best: Case) -> None:
        for _ in range(_STEPS):
            case = self._try(self._inputs.step(best.floats))
            if case and case.kind != NON_FINITE and case.scale == best.scale and case.gravity > best.gravity:
                best = case

    def shrunk(self, case: Case) -> Case:
        """A case of the same kind and region with shorter numbers."""
        least = min(case.excess / 2, _CLEAR_EXCESS) if case.kind == WRONG_VALUE else 0
        least_ulps = min(case.ulps / 2, 1 / self.judge.reference.format.unit / _CLEAR_EXCESS)
        limit = self._spent + _SHRINK_TRIES
        for index in [*range(len(case.floats))] * 2:
            for entries in _simpler(case.floats, index):
                floats = self._inputs.settled(entries)
                if floats is None or self._length(floats) >= self._length(case.floats):
                    continue
                if self._spent > limit:
                    return case
                before, found = self.judge.work, self.judge(floats)
                self._spent += 1 + (self.judge.work - before) / _CASE_WORK
                if not isinstance(found, Case) or (found.kind, found.region) != (case.kind, case.region):
                    continue
                if found.excess >= least and (least or found.ulps >= least_ulps):
                    case = found
                    break
        return case

    def _length(self, floats: Floats) -> tuple[int, float]:
        digits = (self.judge.reference.format.text(x).partition("e")[0].replace(".", "") for x in floats)
        return sum(len(text.strip("-0")) for text in digits), sum(abs(math.log(abs(x))) for x in floats if x)


def _simpler(floats: Floats, index: int) -> Iterator[list[float]]:
    """One entry made shorter, alone and together with those that are nearly equal to it."""
    old = floats[index]
    if not old:
        return
    power = math.floor(math.log10(abs(old)))
    powers = [0, power // 2, power * 3 // 4, round(power, -2), round(power, -1), power]
    values = [math.copysign(float(f"1e{exponent}"), old) for exponent in powers]
    for new in dict.fromkeys([*values, *(float(f"{old:.{digits}e}") for digits in range(16))]):
        together = [new * (x / old) if abs(x - old) <= abs(old) / 100 else x for x in floats]
        alone = [*floats[:index], new, *floats[index + 1 :]]
        yield from [together, alone] if together != alone else [alone]

"""Tries one kind of a check, whose whole cases Hypothesis draws."""

from __future__ import annotations

import math
from typing import Any

from verify.kernel.judge import BROKEN, DISCARDED, TIE, UNDECIDED, UNDEFINED, Judge
from verify.kernel.numbers.truth import Undecided, Undefined
from verify.kernel.statement import trace
from verify.run.claims import Claim
from verify.search.encoding import fingerprint, leaves, numbers_of
from verify.search.settings import Settings
from verify.search.structures import Structure, explore
from verify.search.trial import Trial, explain_exception

_DRAWS_PER_EXAMPLE = 8


class CheckTrial(Trial):
    def __init__(self, claim: Claim, kind: str, settings: Settings) -> None:
        super().__init__(claim, kind, settings)
        self._seen: set[int] = set()

    def run(self, *, shrinks: int = 300) -> None:
        least = min(self.budget.integrated, self.budget.examples)
        self.wanted = (
            least
            if self.claim.costly
            else max(math.ceil(self.budget.examples / len(self.claim.kinds)), least)
        )
        exploration = explore(
            self.parameters,
            self._fails,
            seed=self.seed,
            most=_DRAWS_PER_EXAMPLE * self.wanted,
            enough=lambda: self.tally.counts.decided >= self.wanted,
            shrinks=shrinks // 20 if self.claim.costly else shrinks,
        )
        self.exhausted = exploration.exhausted
        if exploration.smallest_failure is not None:
            self._fails(exploration.smallest_failure)

    def _fails(self, structure: Structure) -> bool:
        from hypothesis.errors import UnsatisfiedAssumption

        # Different draws can make one case, which is no new evidence.
        key = hash(fingerprint(structure))
        if self.failure is None and key in self._seen:
            return False
        judge, reason = None, ""
        try:
            judge = Judge(trace(self.claim, _copied(structure)))
            outcome, reason = judge(()), judge.reason
        except UnsatisfiedAssumption:
            outcome = DISCARDED
        except Undecided as error:
            outcome, reason = UNDECIDED, str(error)
        except Exception as error:
            judge, outcome = None, UNDEFINED
            reason = (
                f"a side is undefined: {error}" if isinstance(error, Undefined) else explain_exception(error)
            )
        if self.failure is None:
            self._seen.add(key)
            numbers = [
                (name, leaf) for name, value in numbers_of(structure).items() for leaf in leaves(value)
            ]
            self.tally.add(outcome, [name for name, _ in numbers], [[leaf for _, leaf in numbers]])
            if outcome is UNDECIDED:
                self.tally.why_undecided = reason
            if judge and outcome is TIE:
                self.tally.note_agreement(int(judge.agreement))
        # Shrinking must not slip from a refutation into an error, or back.
        if outcome not in (BROKEN, UNDEFINED) or self.failure not in (None, outcome):
            return False
        self.error = reason if outcome is UNDEFINED else ""
        self._record_failure(outcome, structure, judge, ())
        return True


def _copied(value: Any) -> Any:
    """A check may change the lists that it is given; its witness must show them as they were drawn."""
    if type(value) is dict:
        return {key: _copied(entry) for key, entry in value.items()}
    return [_copied(entry) for entry in value] if type(value) is list else value

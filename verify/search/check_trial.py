"""Tries one kind of a check, whose whole cases Hypothesis draws."""

from __future__ import annotations

import math
from typing import Any

from verify.kernel.judge import BROKEN, DISCARDED, HOLDS, TIE, UNDECIDED, UNDEFINED, Judge, Outcome
from verify.kernel.numbers.truth import TooLong, Undecided, Undefined
from verify.kernel.statement import Statement, trace
from verify.search.encoding import fingerprint, leaves, numbers_of
from verify.search.points.absorption import absorbed
from verify.search.points.undecided_cases import (
    Obstacles,
    doubt,
    looked_closer,
    outcome_at_equality,
    ties_as_equalities,
)
from verify.search.settings import Settings
from verify.search.structures import Structure, every_structure, explore
from verify.search.trial import Trial, described, explain_exception

_DRAWS_PER_EXAMPLE = 8
_MOST_LISTED, _LISTED_PER_EXAMPLE = 4096, 20
_SHRINKS = 300


class CheckTrial(Trial):
    def __init__(self, claim: Statement, kind: str, settings: Settings) -> None:
        super().__init__(claim, kind, settings)
        self._seen: set[int] = set()
        # The undecided cases at which the claim may fail, and whether precision could be all that they lack.
        self._open: list[tuple[Structure, bool]] = []
        # Why the first ties say nothing, and where. It is cleared by a tie that does.
        self._absorbing: tuple[str, Structure] | None = None

    def run(self, *, shrinks: int | None = None) -> None:
        """A hunt, which has many mutants to try, limits `shrinks` and gets only the cases that are drawn."""
        is_thorough = shrinks is None and not self.claim.costly
        least = min(self.budget.integrated, self.budget.examples)
        in_all = 3 * least if self.claim.costly else self.budget.examples
        self.wanted = max(math.ceil(in_all / len(self.claim.kinds)), least)
        shrinks = (_SHRINKS if shrinks is None else shrinks) // (20 if self.claim.costly else 1)
        exploration = explore(
            self.parameters,
            self._fails,
            seed=self.seed,
            most=_DRAWS_PER_EXAMPLE * self.wanted,
            enough=lambda: self.tally.counts.decided >= self.wanted,
            shrinks=shrinks,
        )
        self.exhausted = exploration.exhausted
        if exploration.smallest_failure is not None:
            self._fails(exploration.smallest_failure)
        elif is_thorough and not self.exhausted:
            listed = every_structure(
                self.parameters, min(_MOST_LISTED, _LISTED_PER_EXAMPLE * self.budget.examples)
            )
            self.exhausted = listed is not None and not any(map(self._fails, listed))
        if self.failure is None and self._open and shrinks:
            self._look_for_doubt(shrinks)
        if self.failure is None and not self.doubt and self._absorbing:
            reason, structure = self._absorbing
            self.doubt = doubt(reason, described(structure))

    def _judged(self, structure: Structure) -> tuple[Outcome, Judge | None, Exception | None]:
        """The outcome, and the judge that gave it or else what the body raised."""
        from hypothesis.errors import UnsatisfiedAssumption

        try:
            judge = Judge(trace(self.claim, _copied(structure)))
            if (outcome := judge(())) is UNDECIDED and not isinstance(judge.obstacle, TooLong):
                outcome, judge = looked_closer(judge, (), more_work=False)
            return outcome, judge, judge.obstacle
        except UnsatisfiedAssumption:
            return DISCARDED, None, None
        except Exception as error:
            return UNDECIDED if isinstance(error, Undecided) else UNDEFINED, None, error

    def _fails(self, structure: Structure) -> bool:
        # Different draws can make one case, which is no new evidence.
        key = hash(fingerprint(structure))
        if self.failure is None and key in self._seen:
            return False
        outcome, judge, obstacle = self._judged(structure)
        if self.failure is None:
            self._seen.add(key)
            numbers = [
                (name, leaf) for name, value in numbers_of(structure).items() for leaf in leaves(value)
            ]
            with self._counting_for(structure):
                self.tally.add(outcome, [name for name, _ in numbers], [[leaf for _, leaf in numbers]])
            if outcome is UNDECIDED:
                self.tally.why_undecided = str(obstacle)
                self._open += [(structure, _is_tie(judge))] if _is_open(judge, obstacle) else []
            if judge and outcome is TIE:
                self.tally.note_agreement(int(judge.agreement))
                if self._absorbing or self.tally.counts.ties == 1:
                    found = absorbed(judge.formula, [()])
                    is_open = found and looked_closer(judge, (), more_work=False)[0] is not HOLDS
                    self._absorbing = (found[0], structure) if found and is_open else None
        # Shrinking must not slip from a refutation into an error, or back.
        if outcome not in (BROKEN, UNDEFINED) or self.failure not in (None, outcome):
            return False
        remark = ""
        if obstacle and not judge:
            remark = (
                f"a side is undefined: {obstacle}"
                if isinstance(obstacle, Undefined)
                else explain_exception(obstacle)
            )
        self._record_failure(outcome, structure, judge, (), remark)
        return True

    def _look_for_doubt(self, shrinks: int) -> None:
        """Shrink an open case. Ties come last, as the simplest one may lack only precision."""
        found, is_tie = min(self._open, key=lambda case: case[1])

        def is_alike(structure: Structure) -> bool:
            outcome, judge, obstacle = self._judged(structure)
            return outcome is UNDECIDED and _is_open(judge, obstacle) and _is_tie(judge) == is_tie

        most = _DRAWS_PER_EXAMPLE * self.wanted
        structure = (
            explore(self.parameters, is_alike, seed=self.seed, most=most, shrinks=shrinks).smallest_failure
            or found
        )
        outcome, judge, obstacle = self._judged(structure)
        if judge:
            outcome, judge = looked_closer(Judge(judge.formula), ())
        if outcome is UNDECIDED:
            place = described(structure)
            self.doubt = doubt(
                str(obstacle),
                place,
                [f"{name} != {value}" for name, value in place.items() if name in numbers_of(structure)],
            )
        elif outcome in (BROKEN, UNDEFINED):
            self.tally.add(outcome, [], [[]])
            self._record_failure(outcome, structure, judge, ())


def _is_open(judge: Judge | None, obstacle: Exception | None) -> bool:
    return bool(Obstacles(judge.formula).open_parts(())) if judge else not isinstance(obstacle, TooLong)


def _is_tie(judge: Judge | None) -> bool:
    return (
        judge is not None
        and outcome_at_equality(Judge(judge.formula, ties_as_equalities), ()) is not UNDECIDED
    )


def _copied(value: Any) -> Any:
    """A check may change the lists that it is given; its witness must show them as they were drawn."""
    if type(value) is dict:
        return {key: _copied(entry) for key, entry in value.items()}
    return [_copied(entry) for entry in value] if type(value) is list else value

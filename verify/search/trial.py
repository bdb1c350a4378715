"""The evidence about one kind of a claim, and the verdict that it supports."""

from __future__ import annotations

import traceback
from dataclasses import asdict
from pathlib import Path

import verify
from verify.kernel.judge import BROKEN, UNDEFINED, Judge, Outcome
from verify.kernel.statement import Formula, Point
from verify.run.claims import Claim
from verify.run.results import Counterexample, KindResult, Verdict
from verify.search.encoding import describe, encode
from verify.search.settings import Settings
from verify.search.structures import Structure
from verify.search.tally import Tally

# With this many decided cases a kind is tested, even if it fell short of a larger request.
ENOUGH = 200


def explain_exception(error: BaseException) -> str:
    """The exception in one line, with the last place outside this package that it passed through."""
    package = Path(verify.__file__).parent
    frames = [f for f in traceback.extract_tb(error.__traceback__) if not f.filename.startswith("<frozen")]
    own = [
        f
        for f in frames
        if not Path(f.filename).is_relative_to(package) and "site-packages" not in f.filename
    ]
    place = f" ({Path(own[-1].filename).name}, line {own[-1].lineno})" if own else ""
    return f"{type(error).__name__}: {' '.join(str(error).split())}".removesuffix(": ") + place


def described(structure: Structure) -> dict[str, str]:
    return {name: describe(value) for name, value in structure.items()}


def counterexample_at(
    kind: str, structure: Structure, judge: Judge | None, point: Point, outcome: Outcome
) -> Counterexample:
    return Counterexample(
        kind,
        described(structure),
        encode(structure)["dict"],
        judge.formula.values(point) if judge else {},
        **(asdict(judge.violation(point)) if judge and outcome is BROKEN else {}),
    )


class Trial:
    """What is common to formulas and checks. `run` fills in the evidence, and `result` weighs it."""

    def __init__(self, claim: Claim, kind: str, settings: Settings) -> None:
        self.claim, self.kind, self.budget = claim, kind, settings.budget
        self.parameters = claim.kinds[kind]
        self.seed = f"{settings.seed}/{claim.id}/{kind}"
        self.tally = Tally()
        self.wanted = 0
        self.exhausted = False
        self.failure: Outcome | None = None
        self.error = ""
        self.reference_digits: list[int] = []
        self.structure: Structure = {}
        self.counterexample: Counterexample | None = None
        self.failing_case: tuple[Formula, Point] | None = None

    def _record_failure(
        self, outcome: Outcome, structure: Structure, judge: Judge | None, point: Point
    ) -> None:
        self.failure, self.structure = outcome, structure
        self.failing_case = (judge.formula, point) if judge else None
        self.counterexample = counterexample_at(self.kind, structure, judge, point, outcome)
        if judge and outcome is UNDEFINED:
            self.error = f"a side is undefined: {judge.reason}"

    def adopt(self, structure: Structure, judge: Judge, point: Point) -> None:
        """Take a case that was found elsewhere to break the claim."""
        self.tally.counts.decided += 1
        self.tally.counts.broken += 1
        self._record_failure(BROKEN, structure, judge, point)

    def result(self) -> KindResult:
        verdict, reason = self._verdict()
        return KindResult(verdict, self.tally.counts, self.tally.reach, reason)

    def _verdict(self) -> tuple[Verdict, str]:
        counts = self.tally.counts
        if self.error:
            return Verdict.ERROR, self.error
        if self.failure is BROKEN:
            by_word = self.counterexample is not None and self.counterexample.part == "False"
            return Verdict.REFUTED, "its Python returned False, which is taken on trust" if by_word else ""
        if not (counts.decided or counts.undecided or counts.trivial):
            return Verdict.VACUOUS, "no case that was tried satisfies the hypotheses"
        if self.tally.doubt:
            return Verdict.UNDECIDED, self.tally.doubt
        needed = (counts.decided + counts.undecided + 1) // 2 if self.exhausted else min(self.wanted, ENOUGH)
        if counts.decided >= max(needed, 1):
            return Verdict.TESTED, ""
        cause = self.tally.why_undecided or (
            "the rest say nothing" if counts.trivial else "few satisfy the hypotheses"
        )
        return Verdict.UNDECIDED, f"{counts.decided} cases were decided, of {max(needed, 1)} needed: {cause}"

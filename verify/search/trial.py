"""The evidence about one kind of a claim."""

from __future__ import annotations

import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path

import verify
from verify.kernel.evaluate import real_arithmetic
from verify.kernel.evidence import Counterexample, KindEvidence, Witness
from verify.kernel.judge import BROKEN, UNDEFINED, Judge, Outcome
from verify.kernel.statement import Point, Statement
from verify.search.encoding import describe, encode, numbers_of
from verify.search.equations.witnesses import plainest, remark_on
from verify.search.exhibits import tables_at
from verify.search.families_tried import FamilyCases, families_in
from verify.search.settings import Settings
from verify.search.structures import Structure
from verify.search.tally import Tally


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
        tables=tables_at(judge.formula, point) if judge else [],
    )


class Trial:
    """What is common to formulas and checks. `run` fills in the evidence, and `evidence` hands it in."""

    def __init__(self, claim: Statement, kind: str, settings: Settings) -> None:
        self.claim, self.kind, self.budget = claim, kind, settings.budget
        self.parameters = claim.kinds[kind]
        self.seed = f"{settings.seed}/{claim.id}/{kind}"
        self.tally = Tally()
        self.wanted = 0
        self.exhausted = False
        self.failure: Outcome | None = None
        self.error = self.doubt = ""
        self.reference_digits: list[int] = []
        self.witness: Witness | None = None
        self.failing_case: tuple[Judge, Point] | None = None
        self.families: dict[str, FamilyCases] = {}

    def _cases_of(self, structure: Structure) -> list[FamilyCases]:
        return [self.families.setdefault(name, FamilyCases()) for name in families_in(structure)]

    @contextmanager
    def _counting_for(self, structure: Structure) -> Iterator[None]:
        """Credit the cases that the block decides to the families of `structure`."""
        before = self.tally.counts.decided
        yield
        for cases in self._cases_of(structure):
            cases.decided += self.tally.counts.decided - before

    def _record_failure(
        self, outcome: Outcome, structure: Structure, judge: Judge | None, point: Point, remark: str = ""
    ) -> None:
        if judge:
            judge, point = plainest(judge, point, outcome)
        if judge and outcome is UNDEFINED:
            remark = f"a side is undefined: {judge.obstacle}"
        elif judge and outcome is BROKEN and judge.arithmetic is not real_arithmetic:
            remark = "exact algebra shows it, where balls cannot"
        elif judge and outcome is BROKEN and judge.failing_conjunct(point).op == "truth":
            remark = "its Python returned False, which is taken on trust"
        remark = "; ".join(filter(None, [remark, remark_on(judge.formula) if judge else ""]))
        for cases in self._cases_of(structure) if outcome is BROKEN else ():
            cases.is_broken = True
        example = counterexample_at(self.kind, structure, judge, point, outcome)
        self.failure, self.failing_case = outcome, (judge, point) if judge else None
        self.witness = Witness(numbers_of(structure) | example.point, example, outcome is BROKEN, remark)

    def evidence(self) -> KindEvidence:
        tally = self.tally
        return KindEvidence(
            tally.counts,
            tally.reach,
            self.wanted,
            self.exhausted,
            self.witness,
            self.error,
            self.doubt,
            tally.why_undecided,
        )

    def adopt(self, structure: Structure, judge: Judge, point: Point) -> None:
        """Take a case that was found elsewhere to break the claim."""
        with self._counting_for(structure):
            self.tally.counts.decided += 1
        self.tally.counts.broken += 1
        self._record_failure(BROKEN, structure, judge, point)

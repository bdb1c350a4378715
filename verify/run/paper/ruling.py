"""Turns the results of typed claims, and the doubts on them, into a paper's verdicts."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

from verify.kernel.verdict import Verdict
from verify.probability.random.any_law import is_continuous
from verify.prove.coq.scripts import file_name
from verify.run.baseline.digest import digest
from verify.run.paper.records import PartResult, PassageResult
from verify.run.results import Result
from verify.search.settings import Memory
from verify.syntax.paper.meaning.drafts import POSSIBLE
from verify.syntax.paper.meaning.parts import Part
from verify.syntax.paper.meaning.records import Doubt
from verify.syntax.paper.reading import Passage

# A passage has the first of these that one of its parts has.
_GRAVITY = [
    *(Verdict.REFUTED, Verdict.SUSPECT, Verdict.ERROR, Verdict.UNDECIDED, Verdict.VACUOUS),
    *(Verdict.UNREAD, Verdict.TESTED, Verdict.PROVED),
]
_MOST_QUOTED = 3


@dataclass
class Findings:
    """All that was found out about one part."""

    part: Part
    result: Result | None = None
    # The readings of `drafts` under which `result` was reached.
    readings: tuple[str, ...] = ()
    # Of a refutation: the result under each other reading.
    rivals: dict[tuple[str, ...], Result] = field(default_factory=dict)
    # Why it could not be judged under some readings.
    refusals: dict[tuple[str, ...], str] = field(default_factory=dict)

    def applies(self, reading: str) -> bool:
        return bool(self.part.draft and self.part.draft.applies(reading))

    @property
    def excluding(self) -> list[Doubt]:
        """The doubts that may rule out its counterexample."""
        example = self.result.counterexample if self.result else None
        is_continuous_law = example and is_continuous(example.kind.rpartition(", ")[2])
        finite_laws = [self.part.finite_laws] if self.part.finite_laws and is_continuous_law else []
        return [*(own for own in self.part.doubts if own.excludes), *finite_laws]


def _listed(doubts: list[Doubt]) -> str:
    """The last are the nearest."""
    more = len(doubts) - _MOST_QUOTED
    return "; ".join(map(str, doubts[-_MOST_QUOTED:])) + f"; and {more} more" * (more > 0)


def _rule(findings: Findings) -> tuple[Verdict, str, list[Doubt]]:
    """The verdict on a part, why, and the doubts that decided it."""
    part, result = findings.part, findings.result
    if result is None:
        return Verdict.UNREAD, part.unread or findings.refusals[()], []
    excluding, changing = findings.excluding, [own for own in part.doubts if own.changes]
    if result.verdict is Verdict.REFUTED:
        if excluding:
            return Verdict.SUSPECT, _listed(excluding), excluding
        for readings, rival in findings.rivals.items():
            # Conditions that cannot hold together were not meant together.
            is_absurd = POSSIBLE in readings and rival.verdict is Verdict.VACUOUS
            if rival.verdict is not Verdict.REFUTED and not is_absurd:
                outcome = "it holds" if rival.status == 0 else "no counterexample was found"
                return Verdict.SUSPECT, f"{outcome} if {' and '.join(readings)}", []
        for readings, refusal in findings.refusals.items():
            return Verdict.SUSPECT, f"it could not be judged where {readings[-1]}: {refusal}", []
    elif result.status == 0:
        if changing:
            return Verdict.UNREAD, f"it holds as far as it was read, but {_listed(changing)}", changing
    elif (doubts := excluding or changing) and (result.counterexample or result.verdict is not Verdict.ERROR):
        found = "has no value somewhere" if result.counterexample else f"is {result.verdict}"
        return Verdict.UNREAD, f"as far as it was read it {found}, but {_listed(doubts)}", doubts
    return result.verdict, result.reason, []


def _part_result(findings: Findings) -> PartResult:
    part, result = findings.part, findings.result
    verdict, reason, doubts = _rule(findings)
    unknowns = [*part.unknowns, *(own.unknown for own in doubts if own.unknown)]
    typed = result.origin["typed"] if result else None
    return PartResult(
        part.place,
        part.latex,
        verdict,
        reason,
        typed,
        result.typeset if result else None,
        [*part.draft.usual_conventions(), *findings.readings] if part.draft else [],
        list(map(str, part.doubts)),
        list(dict.fromkeys((table, key) for table, key in unknowns)),
    )


def result_of(passage: Passage, findings: list[Findings]) -> Result:
    """Its evidence is that of the part that fares worst."""
    parts = list(map(_part_result, findings))
    at = min(range(len(parts)), key=lambda index: _GRAVITY.index(parts[index].verdict))
    worst, result = parts[at], findings[at].result
    if result is None or worst.verdict is Verdict.UNREAD:
        result = Result(passage.id, Verdict.UNREAD, "holds", "", result.statement if result else "", [])
    held = sum(own.verdict in (Verdict.TESTED, Verdict.PROVED) for own in parts)
    rest = f"; {held} of its {len(parts)} parts {'hold' if held > 1 else 'holds'}" * (0 < held < len(parts))
    # Words that were not understood may narrow it too.
    words = [[doubt.words for doubt in own.part.doubts] for own in findings]
    readings = list(zip((own.typed for own in parts), words, strict=True))
    return replace(
        result,
        id=passage.id,
        verdict=worst.verdict,
        reason=(worst.reason + rest).removeprefix("; "),
        source=f"{passage.title}, {worst.place}",
        covers=[passage.id],
        proofs=[replace(own, file=file_name(passage.id)) if own.source else own for own in result.proofs],
        memory=Memory(digest(repr(readings))),
        label=passage.label,
        place=worst.place,
        step=passage.step,
        passage=PassageResult(passage.title, passage.note, passage.text, parts),
    )

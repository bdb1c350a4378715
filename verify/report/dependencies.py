"""How the claims of a run rest on each other, and so what each erratum costs."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from verify.kernel.statement import AS_PRINTED
from verify.kernel.verdict import Verdict
from verify.run.claims import ERRATUM_SORTS
from verify.run.results import Result

ON_THE_BOUNDARY = "-on-the-boundary"


def document_of(source: str) -> str:
    """The document in a source of the form "document: place". Empty for any other source."""
    document, separator, _ = source.partition(": ")
    return document if separator else ""


@dataclass(frozen=True)
class RankedErratum:
    label: str
    sort: str
    repair: str
    may_stand_in_original: bool
    printed: list[str]
    corrected: list[str]
    # The claims whose proofs use a corrected statement, directly or not.
    touches: list[str]
    # Whether the run refuted every printed form, and whether all that the repair must carry holds.
    confirmed: bool
    survives: bool | None
    # As its author gives it, or else made from the printed statement.
    fault: str
    document: str

    @property
    def consequence(self) -> str:
        if not self.confirmed:
            return "not confirmed by this run"
        if self.survives is None:
            return "the corrected statement is not in this run"
        if not self.survives:
            return "the corrected statement, or a claim that uses it, is not established"
        if not self.touches:
            return "the corrected statement passes its checks, and no other claim of this run rests on it"
        others = f"do the {len(self.touches)} claims of this run that rest"
        if len(self.touches) == 1:
            others = "does the claim of this run that rests"
        return f"the corrected statement passes its checks, and so {others} on it"


class Steps:
    def __init__(self, results: Sequence[Result]) -> None:
        self.results = results
        self._by_id = {result.id: result for result in results}
        self._by_statement = {row: result for result in results for row in result.covers} | self._by_id
        self._users = defaultdict(list)
        self._followers = defaultdict(list)
        for result in results:
            for step in self.uses(result):
                self._users[step.id].append(result)
            if leader := self.leader(result):
                self._followers[leader.id].append(result)

    def find(self, statement: str) -> Result | None:
        """The claim of that id, or else one that covers it."""
        return self._by_statement.get(statement)

    def uses(self, result: Result) -> list[Result]:
        """The claims of the run that the proof of `result` cites."""
        found = (self.find(statement) for statement in result.uses)
        return list({step.id: step for step in found if step and step is not result}.values())

    def users(self, result: Result) -> list[Result]:
        """The claims that cite `result`. In the text, those that cite a correction cite the false step."""
        own = self._users[result.id]
        twin = self.corrected(result)
        inherited = [user for user in self._users[twin.id] if user.expected == "holds"] if twin else []
        # The boundary cases of the correction are a part of it.
        inherited = [user for user in inherited if self.leader(user) is not twin]
        return list({user.id: user for user in own + inherited}.values())

    def users_of(self, ids: Sequence[str]) -> list[str]:
        """The claims that cite one of `ids`, directly or through others."""
        reached, waiting = set(ids), list(ids)
        while waiting:
            new = {user.id for user in self._users[waiting.pop()]} - reached
            reached |= new
            waiting += new
        return [result.id for result in self.results if result.id in reached and result.id not in ids]

    def corrected(self, printed: Result) -> Result | None:
        """The true form of a claim `<id>-as-printed`."""
        twin = self.find(printed.id.removesuffix(AS_PRINTED)) if printed.expected == "refuted" else None
        return twin if twin and twin.expected == "holds" else None

    def boundary(self, result: Result) -> Result | None:
        """The claim that tests the boundary cases which `result` leaves out."""
        return self._by_id.get(result.id + ON_THE_BOUNDARY)

    def leader(self, result: Result) -> Result | None:
        """The theorem under which a report shows a printed form, an example or boundary cases."""
        if result.example_for:
            theorem = self.find(result.example_for)
            return theorem if theorem and theorem.expected == "holds" else None
        if result.id.endswith(ON_THE_BOUNDARY):
            return self._by_id.get(result.id.removesuffix(ON_THE_BOUNDARY))
        return self.corrected(result)

    def followers(self, result: Result) -> list[Result]:
        """The claims whose `leader` is `result`."""
        return self._followers[result.id]

    def errata(self) -> list[RankedErratum]:
        """The gravest sort first, and within a sort those that touch the most claims."""
        groups = defaultdict(list)
        for result in self.results:
            if result.erratum:
                groups[document_of(result.source), result.erratum.label].append(result)
        return sorted(
            map(self._ranked, groups.values()),
            key=lambda e: (ERRATUM_SORTS.index(e.sort), -len(e.touches), len(e.label), e.label, e.document),
        )

    def _ranked(self, printed: list[Result]) -> RankedErratum:
        corrected = list(dict.fromkeys(twin.id for twin in map(self.corrected, printed) if twin))
        touches = [id for id in self.users_of(corrected) if self._by_id[id].expected == "holds"]
        survives = all(self._by_id[id].status == 0 for id in corrected + touches)
        errata = [result.erratum for result in printed if result.erratum]
        fault = " ".join(dict.fromkeys(erratum.fault for erratum in errata if erratum.fault))
        return RankedErratum(
            errata[0].label,
            errata[0].sort,
            " ".join(dict.fromkeys(erratum.repair for erratum in errata)),
            any(erratum.may_stand_in_original for erratum in errata),
            [result.id for result in printed],
            corrected,
            touches,
            confirmed=all(result.verdict is Verdict.REFUTED for result in printed),
            survives=survives if corrected else None,
            fault=fault or _fault_of(min(printed, key=lambda result: result.id)),
            document=document_of(printed[0].source),
        )


def _fault_of(printed: Result) -> str:
    judgement = "is false" if printed.verdict is Verdict.REFUTED else "is said to be false"
    statement = " ".join(printed.statement.split("\n\n")[0].split())
    return f"This {judgement}: “{statement}”" if statement else f"The statement {printed.id} {judgement}."

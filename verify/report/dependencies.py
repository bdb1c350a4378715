"""How the claims of a run rest on each other, and so what each erratum costs."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from verify.kernel.statement import AS_PRINTED
from verify.run.claims import ERRATUM_SORTS
from verify.run.results import Result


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

    @property
    def consequence(self) -> str:
        if not self.confirmed:
            return "not confirmed by this run"
        if self.survives is None:
            return "the corrected statement is not in this run"
        if not self.survives:
            return "the corrected statement, or a claim that uses it, is not established"
        if not self.touches:
            return "the corrected statement holds, and no other claim uses it"
        if len(self.touches) == 1:
            return "the corrected statement holds, and so does the claim that uses it"
        return f"the corrected statement holds, and so do the {len(self.touches)} claims that use it"


class Steps:
    def __init__(self, results: Sequence[Result]) -> None:
        self.results = results
        self._by_statement = {row: result for result in results for row in result.covers}
        self._by_statement |= {result.id: result for result in results}

    def find(self, statement: str) -> Result | None:
        """The claim of that id, or else one that covers it."""
        return self._by_statement.get(statement)

    def used_by(self, result: Result) -> list[Result]:
        found = (self.find(statement) for statement in result.uses)
        return list({step.id: step for step in found if step and step is not result}.values())

    def users_of(self, ids: Sequence[str]) -> list[str]:
        reached = set(ids)
        while new := {r.id for r in self.results if any(s.id in reached for s in self.used_by(r))} - reached:
            reached |= new
        return [result.id for result in self.results if result.id in reached and result.id not in ids]

    def errata(self) -> list[RankedErratum]:
        """The gravest sort first, and within a sort those that touch the most claims."""
        groups = defaultdict(list)
        for result in self.results:
            if result.erratum:
                groups[result.erratum.label].append(result)
        ranked = map(self._ranked, groups.values())
        return sorted(
            ranked, key=lambda e: (ERRATUM_SORTS.index(e.sort), -len(e.touches), len(e.label), e.label)
        )

    def _ranked(self, printed: list[Result]) -> RankedErratum:
        twins = [self.find(result.id.removesuffix(AS_PRINTED)) for result in printed]
        corrected = list(dict.fromkeys(twin.id for twin in twins if twin and twin.expected == "holds"))
        touches = [id for id in self.users_of(corrected) if self._by_statement[id].expected == "holds"]
        survives = all(self._by_statement[id].status == 0 for id in corrected + touches)
        errata = [result.erratum for result in printed if result.erratum]
        return RankedErratum(
            errata[0].label,
            errata[0].sort,
            " ".join(dict.fromkeys(erratum.repair for erratum in errata)),
            any(erratum.may_stand_in_original for erratum in errata),
            [result.id for result in printed],
            corrected,
            touches,
            confirmed=all(result.status == 0 for result in printed),
            survives=survives if corrected else None,
        )

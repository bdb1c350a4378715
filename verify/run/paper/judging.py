"""Judges each part of a paper as it was read, and a refuted one under each other reading too."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import combinations
from pathlib import Path

from verify.errors import InputError
from verify.kernel.verdict import Verdict
from verify.run import runner
from verify.run.claims import Located
from verify.run.coq_checks import CoqChecks
from verify.run.paper.ruling import Findings, result_of
from verify.run.results import Result
from verify.run.typed_claims import claim_of
from verify.search.settings import Settings
from verify.syntax.paper.meaning.drafts import DOMAINS, HAS_VALUE, INTEGERS, POSSIBLE, VALUES, ZERO_LOG
from verify.syntax.paper.meaning.parts import reason_of
from verify.syntax.paper.reading import Passage
from verify.syntax.typed.arguments import Typed

Readings = tuple[str, ...]


class _Judge:
    """A claim that stands in several places is judged once."""

    def __init__(
        self, settings: Settings, jobs: int | None, on_result: Callable[[Result], None], coq: CoqChecks
    ) -> None:
        self._settings, self._jobs, self._on_result, self._coq = settings, jobs, on_result, coq
        self._results: dict[Typed, Result] = {}

    def __call__(
        self, tasks: Iterable[tuple[Findings, Readings]], *, is_rival: bool = False
    ) -> Iterator[tuple[Findings, Readings, Result]]:
        """A reading under which the claim is past a limit gives no result, and is noted."""
        asked: list[tuple[Findings, Readings, Typed]] = []
        entries: dict[Typed, Located] = {}
        for findings, readings in tasks:
            assert findings.part.draft
            try:
                typed = findings.part.draft.typed(readings)
                if typed not in self._results and typed not in entries:
                    entries[typed] = Located(claim_of(typed.to_dict()), Path(), typed)
                asked.append((findings, readings, typed))
            except InputError as error:
                findings.refusals[readings] = reason_of(error)
        # A proof for some sizes of vectors would not be one of the paper's statement.
        provable = [
            own for own in entries if not (is_rival or own.dim or entries[own].claim.has_default_sizes)
        ]
        others = sorted(entries.keys() - {*provable}, key=lambda own: entries[own].claim.id)
        for group, settings in ((provable, self._settings), (others, replace(self._settings, proofs=False))):
            by_id = {entries[own].claim.id: entries[own] for own in group}
            results = runner.run(
                [*by_id.values()], settings, jobs=self._jobs, on_result=self._on_result, coq=self._coq
            )
            found = {result.id: result for result in results}
            self._results |= {own: found[entries[own].claim.id] for own in group}
        return ((findings, readings, self._results[typed]) for findings, readings, typed in asked)


def _has_no_value(findings: Findings) -> bool:
    return bool(
        findings.result and findings.result.verdict is Verdict.ERROR and findings.result.counterexample
    )


def _rivals(findings: Findings) -> Iterator[Readings]:
    """Each way in which a refuted claim may have been meant otherwise."""
    draft = findings.part.draft
    assert draft
    values = [own for own in VALUES if draft.applies(own)]
    for narrowing in (DOMAINS, POSSIBLE):
        yield from [(narrowing,)] * draft.applies(narrowing)
    for count in range(1, len(values) + 1):
        yield from (own for own in combinations(values, count) if draft.may_combine(own))


def judge_paper(
    passages: Sequence[Passage],
    settings: Settings,
    *,
    jobs: int | None = None,
    on_result: Callable[[Result], None] = lambda result: None,
) -> list[Result]:
    """One result for each passage. `on_result` gets that of each typed claim."""
    by_passage = [[Findings(part) for part in passage.parts] for passage in passages]
    read = [own for findings in by_passage for own in findings if own.part.draft]
    with closing(CoqChecks(settings)) as coq:
        judge = _Judge(replace(settings, rations_extrema=True), jobs, on_result, coq)
        for findings, _, result in judge((own, ()) for own in read):
            findings.result = result
        # Where a side has no value, the author may rely on a convention. Failing that, it may still be false.
        for reading in (ZERO_LOG, INTEGERS, HAS_VALUE):
            open_ = (
                own
                for own in read
                if _has_no_value(own)
                and own.applies(reading)
                and not (reading == HAS_VALUE and own.excluding)
            )
            for findings, readings, result in judge((own, (*own.readings, reading)) for own in open_):
                if result.verdict is Verdict.REFUTED or reading != HAS_VALUE:
                    findings.result, findings.readings = result, readings
        refuted = [own for own in read if own.result and own.result.verdict is Verdict.REFUTED]
        # A counterexample in integers stands whether or not they were meant.
        counted = (own for own in refuted if INTEGERS not in own.readings and own.applies(INTEGERS))
        for findings, readings, result in judge(
            ((own, (*own.readings, INTEGERS)) for own in counted), is_rival=True
        ):
            if result.verdict is Verdict.REFUTED:
                findings.result, findings.readings = result, readings
            else:
                findings.rivals[INTEGERS,] = result
        accused = [own for own in refuted if not own.excluding and not own.rivals]
        tasks = [(own, (*own.readings, HAS_VALUE, *rival)) for own in accused for rival in _rivals(own)]
        for findings, readings, result in judge(tasks, is_rival=True):
            findings.rivals[readings[len(findings.readings) + 1 :]] = result
    return [result_of(*pair) for pair in zip(passages, by_passage, strict=True)]

"""What the commands do with a baseline."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from os.path import lexists, relpath
from pathlib import Path

import click

from verify.kernel.verdict import Verdict
from verify.report.document import label
from verify.report.files import replace_files, require_writable
from verify.run.audit_findings import SuiteClaim, SuiteTerms
from verify.run.baseline.file import baseline_text, read_baseline
from verify.run.baseline.gate import NOT_COMPARED, REGRESSED, Change, Comparison, accept, compare
from verify.run.baseline.origins import Absence, Origins
from verify.run.claims import Located
from verify.run.results import Result, exit_status
from verify.run.selection import matches, select
from verify.search.settings import Settings
from verify.syntax.paper.source.text import Problem


class Gate:
    """A baseline during one command. A bad file is refused at once, before the run."""

    def __init__(
        self, file: Path, settings: Settings, *, accepting: bool = False, prune: bool = False
    ) -> None:
        self._file, self._prune = file, prune
        self._baseline = {} if accepting and not lexists(file) else read_baseline(file)
        if accepting:
            require_writable(file.parent)
        memories = {id: entry.memory for id, entry in self._baseline.items()}
        self.settings = replace(settings, memories=memories, accepting=accepting)
        self._origins: dict[str, str] = {}
        self._suites: dict[str, SuiteTerms] = {}
        self._absent: dict[str, Absence] = {}

    def select(self, paths: Sequence[Path], claims: Sequence[Located], keyword: str) -> list[Located]:
        """The claims to run. `keyword` may select none of them, if it selects one that is gone."""
        origins = Origins(self._file, paths, claims)
        self._origins = {entry.claim.id: origins.of(entry) for entry in claims}
        self._suites = {e.claim.id: e.claim.terms for e in claims if isinstance(e.claim, SuiteClaim)}
        for id, entry in self._baseline.items():
            if id not in self._origins and not entry.standalone and matches(keyword, id):
                absence = origins.absence(id, entry.origin, may_import=self._prune)
                # A run without -k answers for the whole baseline, so that no file drops out of CI unseen.
                if absence is not Absence.ELSEWHERE or not (keyword.strip() or self.settings.accepting):
                    self._absent[id] = absence
        if self._absent:
            return [entry for entry in claims if matches(keyword, entry.claim.id)]
        return select(claims, keyword)

    def _gone(self, id: str) -> Change:
        message = "the claim is gone"
        if self._absent[id] is Absence.ELSEWHERE:
            message = f"its file {self._baseline[id].origin} was not run: add its path, or select with -k"
        return Change(id, "gone", REGRESSED, message)

    def compare(self, results: Sequence[Result]) -> Comparison:
        """How `results` differ from the baseline."""
        gone = map(self._gone, self._absent)
        return compare(self._baseline, str(self._file), results, gone, self.settings, self._suites)

    def paper(
        self, file: Path, results: Sequence[Result], problems: Sequence[Problem], *, is_whole: bool
    ) -> tuple[Comparison | None, int]:
        """Compares or accepts the statements of a paper. Steps are left out, as each edit renumbers them."""
        is_accepting = self.settings.accepting
        unread = {own.id for own in results if own.verdict is Verdict.UNREAD}
        # A typo must not take a statement out of the baseline.
        faulty = {own.place for own in problems}
        kept = [
            own
            for own in results
            if not own.step
            and (
                own.id not in unread
                or (own.id in self._baseline and (not is_accepting or own.place in faulty))
            )
        ]
        self._origins = {own.id: Path(relpath(file, self._file.parent)).as_posix() for own in kept}
        for id, entry in self._baseline.items():
            # An audit's entry has no origin.
            if entry.standalone and entry.origin and id not in self._origins and (is_whole or id in unread):
                self._absent[id] = Absence.REMOVED
        return (None, self.accept(kept, standalone=True)) if is_accepting else (self.compare(kept), 0)

    def accept(self, results: Sequence[Result], *, standalone: bool = False) -> int:
        """Rewrite the file, and say on standard error what changes. Returns the exit status."""
        lost = [id for id, absence in self._absent.items() if absence is Absence.LOST and not self._prune]
        entries = {id: entry for id, entry in self._baseline.items() if id not in self._absent or id in lost}
        refused = {}
        for result in results:
            if entry := accept(entries.get(result.id), result, self.settings):
                origin, suite = self._origins.get(result.id, ""), self._suites.get(result.id)
                entries[result.id] = replace(entry, standalone=standalone, origin=origin, suite=suite)
            else:
                refused[result.id] = result
        replace_files({self._file: baseline_text(entries)})

        unlisted = {"format"} if self._baseline else {"new"}
        lines = [
            f"{'kept' if change.status == NOT_COMPARED else 'accepted'}: {change.id}: {change.message}"
            for change in self.compare(results).changes
            if change.id not in (*refused, *lost) and change.sort not in unlisted
        ]
        lines += [f"kept: {id}: its file is unknown or gone; --prune removes it" for id in lost]
        if any(proof.status == "not-run" for result in results for proof in result.proofs):
            lines.append("Some Coq proofs were not run. Those that the baseline had are kept; none is added.")
        if not self.settings.budget.mutant_work and not standalone:
            lines.append(f"The profile {self.settings.profile} keeps the stored mutants, and adds none.")
        lines += [f"not accepted: {id} is {label(result)}" for id, result in refused.items()]
        mutants = sum(len(entry.memory.mutants) for entry in entries.values())
        lines.append(f"Wrote {self._file} (claims: {len(entries)}, refuted mutants: {mutants}).")
        click.echo("\n".join(lines), err=True)
        return exit_status(result.status or NOT_COMPARED for result in refused.values())

"""What the commands do with a baseline."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from os.path import lexists
from pathlib import Path

import click

from verify.report.document import label
from verify.report.files import replace_files, require_writable
from verify.run.baseline.file import Baseline, baseline_text, read_baseline
from verify.run.baseline.gate import NOT_COMPARED, Comparison, accept, compare
from verify.run.results import Result, exit_status
from verify.run.selection import matches
from verify.search.settings import Settings


@dataclass(frozen=True)
class Gate:
    file: Path
    baseline: Baseline
    # The settings of the run, with the stored witnesses.
    settings: Settings

    @classmethod
    def open(cls, file: Path, settings: Settings, *, accepting: bool = False) -> Gate:
        """Refuse a bad file now, before the run."""
        baseline = {} if accepting and not lexists(file) else read_baseline(file)
        if accepting:
            require_writable(file.parent)
        memories = {id: entry.memory for id, entry in baseline.items()}
        return cls(file, baseline, replace(settings, memories=memories, accepting=accepting))

    def missing(self, ids: Collection[str], keyword: str | None) -> list[str]:
        """The claims of the baseline that `keyword` selects, and that are not among `ids`."""
        return [
            id
            for id, entry in self.baseline.items()
            if id not in ids
            and not entry.standalone
            and (not (keyword or "").strip() or matches(keyword or "", id))
        ]

    def compare(self, results: Sequence[Result], gone: Sequence[str] = ()) -> Comparison:
        return compare(self.baseline, str(self.file), results, gone, self.settings)

    def accept(self, results: Sequence[Result], gone: Sequence[str] = (), *, standalone: bool = False) -> int:
        """Rewrite the file, and say on standard error what changes. Returns the exit status."""
        changes = self.compare(results, gone).changes
        entries = {id: entry for id, entry in self.baseline.items() if id not in gone}
        refused = {}
        for result in results:
            if entry := accept(entries.get(result.id), result, self.settings):
                entries[result.id] = replace(entry, standalone=standalone)
            else:
                refused[result.id] = result
        replace_files({self.file: baseline_text(entries)})

        lines = [
            f"{'kept' if change.status == NOT_COMPARED else 'accepted'}: {change.id}: {change.message}"
            for change in changes
            if change.id not in refused and (change.sort != "new" or self.baseline)
        ]
        if any(proof.status == "not-run" for result in results for proof in result.proofs):
            lines.append("Some Coq proofs were not run. Those that the baseline had are kept; none is added.")
        if not self.settings.budget.mutant_work and not standalone:
            lines.append(f"The profile {self.settings.profile} keeps the stored mutants, and adds none.")
        lines += [f"not accepted: {id} is {label(result)}" for id, result in refused.items()]
        mutants = sum(len(entry.memory.mutants) for entry in entries.values())
        lines.append(f"Wrote {self.file} (claims: {len(entries)}, refuted mutants: {mutants}).")
        click.echo("\n".join(lines), err=True)
        return exit_status(result.status or NOT_COMPARED for result in refused.values())

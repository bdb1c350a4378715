"""How a report sorts the results of a run: by what they establish, and by the document they come from."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from verify.kernel.verdict import Verdict
from verify.report.document import Run
from verify.run.audit_findings import Finding
from verify.run.results import Result

MEANINGS = {
    Verdict.PROVED: "A checked proof covers the whole statement. "
    "A Coq theorem counts only if Coq matched it to the statement generated from the claim.",
    Verdict.TESTED: "Enough cases were decided in every family named, none breaks the claim, "
    "and no doubt is open. This is no proof.",
    Verdict.REFUTED: "An exact witness certainly lies in the domain and breaks the claim. "
    "Where there is a certificate, it has been run.",
    Verdict.UNDECIDED: "Too few cases were decided, a doubt is open, or a required proof was not run. "
    "The claim may be true or false.",
    Verdict.VACUOUS: "No case that was tried satisfies the hypotheses.",
    Verdict.ERROR: "The claim raised or has no value at a point of its domain, "
    "or the reference, a proof or a certificate failed.",
}
_MOST_COLUMNS = 16


def faults(result: Result) -> list[Finding]:
    """The failing findings of an audit, including those that are accepted as known."""
    return [finding for finding in result.audit.findings if finding.fails] if result.audit else []


def standing(result: Result) -> Literal["holds", "false", "open"]:
    """Which part of a report a result belongs in."""
    if result.verdict is Verdict.REFUTED or faults(result):
        return "false"
    return "open" if result.status else "holds"


def with_standing(run: Run, wanted: str) -> list[Result]:
    """The results whose `standing` is `wanted`."""
    return [result for result in run.results if standing(result) == wanted]


def place_of(result: Result) -> str:
    """The place in a source of the form "document: place"."""
    return result.source.split(": ", 1)[-1]


def documents(results: Iterable[Result]) -> dict[str, list[Result]]:
    """The results by document: the one with most claims first, and last the claims that name none."""
    groups = defaultdict(list)
    for result in results:
        document, separator, _ = result.source.partition(": ")
        groups[document if separator else ""].append(result)
    return dict(sorted(groups.items(), key=lambda group: (not group[0], -len(group[1]), group[0])))


def attribution(run: Run) -> list[str]:
    """Sentences that say to which text the errata are attributed."""
    sentences = []
    for document, results in documents(run.results).items():
        if any(result.erratum for result in results):
            text = f"the text of “{document}”" if document else "the text"
            sentences.append(f"These errata are attributed to {text} that was checked, and to no other copy.")
            if any(result.reconstructed for result in results):
                sentences.append(
                    "Theorem statements are missing from that text, and were reconstructed from the proofs."
                )
    return sentences


def clusters(results: Sequence[Result], keys: Callable[[Result], Iterable[Hashable]]) -> list[list[Result]]:
    """The connected groups of results, where a shared key connects two. The largest comes first."""
    groups: list[set[Hashable]] = []
    for result in results:
        own = {("claim", result.id), *keys(result)}
        groups = [*(g for g in groups if not g & own), own.union(*(g for g in groups if g & own))]
    members = ([result for result in results if ("claim", result.id) in group] for group in groups)
    return sorted(members, key=len, reverse=True)


@dataclass(frozen=True)
class Matrix:
    """A table of claims against the kinds in which they were tried."""

    rows: list[Result]
    columns: list[str]

    def others(self, result: Result) -> list[str]:
        """The kinds of `result` that have no column."""
        return [kind for kind in result.kinds if kind not in self.columns]


def matrices(results: Sequence[Result]) -> list[Matrix]:
    """A table for each group of claims that share kinds. A wide one omits kinds that only one claim has."""
    found = []
    for rows in clusters([result for result in results if result.kinds], lambda result: result.kinds):
        uses = Counter(kind for result in rows for kind in result.kinds)
        is_narrow = len(uses) <= _MOST_COLUMNS or len(rows) == 1
        found.append(Matrix(rows, [kind for kind, times in uses.most_common() if is_narrow or times > 1]))
    return found

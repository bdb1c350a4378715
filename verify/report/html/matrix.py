"""Tables of claims against the families, or the other kinds of case, in which they were tried."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from verify.kernel.statement import ANY_KIND
from verify.kernel.verdict import Verdict
from verify.report.grouping import clusters
from verify.report.plain_text import counted
from verify.run.results import Result

# As many as fit across a sheet of paper.
_MOST_COLUMNS = 22


@dataclass(frozen=True)
class Cell:
    """How a claim fared in one family or kind."""

    verdict: Verdict
    decided: int
    # Of a family: the kinds whose cases held it.
    kinds: Sequence[str] = ()

    @property
    def words(self) -> str:
        cases = counted(self.decided, "case")
        fates = {
            Verdict.PROVED: "proved",
            Verdict.TESTED: f"held in {cases}",
            Verdict.REFUTED: f"false, found by trying {cases}",
            Verdict.UNDECIDED: f"no answer from {cases}",
        }
        return fates.get(self.verdict, f"{self.verdict}, after {cases}")


@dataclass(frozen=True)
class Matrix:
    """Claims, each with its cells by column."""

    columns: list[str]
    rows: list[tuple[Result, dict[str, Cell]]]

    @property
    def has_other_kinds(self) -> bool:
        """Whether some of its claims also have kinds in which no family was seen."""
        return any(by_other_kind(result) for result, _ in self.rows)


def _verdict_in(result: Result, kind: str) -> Verdict:
    """A false claim may well be false too where a few cases missed it, so there they are no pass."""
    verdict = result.kinds.get(kind, result).verdict
    return Verdict.UNDECIDED if (result.verdict, verdict) == (Verdict.REFUTED, Verdict.TESTED) else verdict


def by_family(result: Result) -> dict[str, Cell]:
    """A family passes only if it had cases of its own, and every kind that held it passed."""
    kinds = defaultdict(list)
    for kind, families in result.tried_on.items():
        for family in families:
            kinds[family].append(kind)
    cells = {}
    for family, own in kinds.items():
        cases = [result.tried_on[kind][family] for kind in own]
        decided = sum(each.decided for each in cases)
        verdicts = {_verdict_in(result, kind) for kind in own}
        if any(each.is_broken for each in cases) and Verdict.REFUTED in verdicts:
            verdict = Verdict.REFUTED
        elif decided and verdicts <= {Verdict.TESTED, Verdict.PROVED}:
            verdict = Verdict.TESTED
        else:
            verdict = Verdict.UNDECIDED
        cells[family] = Cell(verdict, decided, [kind for kind in own if kind != ANY_KIND])
    return cells


def by_other_kind(result: Result) -> dict[str, Cell]:
    """The kinds in whose cases no family was seen."""
    kinds = {name: kind for name, kind in result.kinds.items() if name not in result.tried_on}
    return {name: Cell(_verdict_in(result, name), kind.cases.decided) for name, kind in kinds.items()}


def _tables(rows: Sequence[tuple[Result, dict[str, Cell]]]) -> list[Matrix]:
    """The commonest columns first. A table that is too wide goes on in another, with the rows it needs."""
    columns = [name for name, _ in Counter(name for _, cells in rows for name in cells).most_common()]
    parts = (columns[start : start + _MOST_COLUMNS] for start in range(0, len(columns), _MOST_COLUMNS))
    return [Matrix(part, [row for row in rows if row[1].keys() & set(part)]) for part in parts]


def family_matrices(results: Sequence[Result]) -> list[Matrix]:
    """The claims that were tried on some family."""
    return _tables([(result, by_family(result)) for result in results])


def kind_matrices(results: Sequence[Result]) -> list[Matrix]:
    """A table for each group of claims that share kinds without a family."""
    groups = clusters([result for result in results if by_other_kind(result)], by_other_kind)
    return [table for group in groups for table in _tables([(r, by_other_kind(r)) for r in group])]

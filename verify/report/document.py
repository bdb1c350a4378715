"""The record of a run, which every report is made from."""

from __future__ import annotations

import json
import platform
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from importlib.metadata import version
from typing import Any

from verify.kernel.verdict import Verdict
from verify.report.dependencies import RankedErratum, Steps
from verify.run.baseline.gate import Comparison
from verify.run.claims import Claim, OpenStatement
from verify.run.paper.records import PaperSource
from verify.run.results import Result, exit_status
from verify.search.settings import Settings

FORMAT = 1
_DISTRIBUTIONS = ("mdl-verify", "python-flint", "mpmath", "hypothesis", "numpy", "scipy")
_FEW_CLAIMS = 20


@dataclass(frozen=True)
class LeftOut:
    """A claim of the files that were loaded, which -k did not select."""

    id: str
    title: str
    source: str
    main: bool
    # The label of its erratum, if it has one.
    erratum: str

    @classmethod
    def of(cls, claim: Claim) -> LeftOut:
        """What a report needs to know of `claim`."""
        erratum = claim.erratum.label if claim.erratum else ""
        return cls(claim.id, claim.names[0] if claim.names else claim.id, claim.source, claim.main, erratum)


def is_few(claims: int) -> bool:
    """Whether a terminal has room for a line on each of so many claims."""
    return claims <= _FEW_CLAIMS


@dataclass(frozen=True)
class Run:
    """The settings and results of a run, and how they compare with the baseline."""

    settings: Settings
    results: Sequence[Result]
    open: Sequence[OpenStatement] = ()
    baseline: Comparison | None = None
    left_out: Sequence[LeftOut] = ()
    paper: PaperSource | None = None

    @property
    def is_short(self) -> bool:
        """Whether it has only a few claims."""
        return is_few(len(self.results))

    @cached_property
    def steps(self) -> Steps:
        """Which claims use which."""
        return Steps(self.results)

    @cached_property
    def errata(self) -> list[RankedErratum]:
        """The errata, the gravest first."""
        return self.steps.errata()

    def errata_beneath(self, result: Result) -> list[RankedErratum]:
        """The confirmed errata on which the proof of `result` rests, directly or not."""
        return [erratum for erratum in self.errata if erratum.confirmed and result.id in erratum.touches]

    @property
    def status(self) -> int:
        """The exit status of the whole run. What is unread of a paper counts only if all of it is."""
        checked = [result for result in self.results if result.verdict is not Verdict.UNREAD]
        statuses = [part.status for part in (*checked, self.baseline) if part]
        return exit_status([*statuses, 3] if self.paper and not checked else statuses)

    @property
    def versions(self) -> dict[str, str]:
        """The versions of Python and of the libraries that can affect a result."""
        return {"python": platform.python_version()} | {name: version(name) for name in _DISTRIBUTIONS}

    @property
    def headline(self) -> str:
        """Like "17 claims: 15 tested, 2 refuted as expected. All as expected." """
        return self.totals(label)

    def totals(self, named: Callable[[Result], str]) -> str:
        """The headline, with each verdict as `named` calls it."""
        ordered = sorted(self.results, key=lambda r: (list(Verdict).index(r.verdict), bool(r.example_for)))
        labels = Counter(map(named, ordered))
        wrong = sum(result.status != 0 for result in self.results)
        claims = f"{len(self.results)} claim{'s' * (len(self.results) != 1)}"
        closing = f"{wrong} not as expected." if wrong else "All as expected."
        if self.baseline:
            is_clean = not wrong and self.baseline.status == 0
            closing = f"{closing} {self.baseline.headline}" if wrong or is_clean else self.baseline.headline
        verdicts = ", ".join(f"{number} {name}" for name, number in labels.items())
        return f"{claims}{': ' * bool(verdicts)}{verdicts}. {closing}"

    def to_json(self) -> str:
        """The text of results.json."""
        run = {name: getattr(self.settings, name) for name in ("seed", "profile", "cases")}
        run["versions"] = self.versions
        lists: dict[str, Sequence[Any]] = {"claims": self.results, "errata": self.errata, "open": self.open}
        lists["left_out"] = self.left_out
        document = {name: list(map(asdict, entries)) for name, entries in lists.items()}
        baseline = self.baseline and asdict(self.baseline) | {"status": self.baseline.status}
        rest = {"baseline": baseline} | ({"paper": asdict(self.paper)} if self.paper else {})
        return json.dumps({"format": FORMAT, "run": run, **document, **rest}, indent=1) + "\n"


def label(result: Result) -> str:
    """The verdict, and whether a refutation was expected."""
    if result.expected == "holds":
        return result.verdict.value
    if result.example_for and result.status == 0:
        return "showing that a hypothesis is needed"
    return "refuted as expected" if result.status == 0 else f"{result.verdict.value} (expected refuted)"

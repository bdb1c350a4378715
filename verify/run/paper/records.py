"""What a result says of the passage of a paper that it comes from."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from verify.kernel.verdict import Verdict
from verify.syntax.paper.source.text import Place, Problem
from verify.syntax.typeset.statements import Typeset


@dataclass(frozen=True)
class PartResult:
    """One formula of a passage, or words that assert something else."""

    place: Place
    latex: str
    verdict: Verdict
    reason: str = ""
    # The arguments of `verify claim` that it was read as.
    typed: dict[str, Any] | None = None
    typeset: Typeset | None = None
    conventions: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    # The entries of a notation file that it lacks, each as a table and a key.
    unknowns: list[tuple[str, str]] = field(default_factory=list)


@dataclass(frozen=True)
class PassageResult:
    # Of the statement, as in "Lemma 1.3", and what stands in brackets after that.
    title: str
    note: str
    # As the author wrote it.
    text: str
    parts: list[PartResult]


@dataclass(frozen=True)
class PaperSource:
    file: str
    # Its bad input.
    problems: list[Problem]

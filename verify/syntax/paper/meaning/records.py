"""What is gathered from a paper before a claim is made of it."""

from __future__ import annotations

import re
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from verify.syntax.latex.meaning.context import stem_of
from verify.syntax.paper.prose.clauses import Clause
from verify.syntax.paper.prose.heads import Head
from verify.syntax.paper.prose.names import stems_in
from verify.syntax.paper.prose.pieces import quoted
from verify.syntax.paper.source.text import Place
from verify.syntax.typed.binders import mentions
from verify.syntax.typed.parser import Parser
from verify.syntax.typed.tokens import Source, spelled_out

_LONGEST_QUOTE = 300


class Unknown(NamedTuple):
    """An entry that a notation file could give."""

    table: str
    key: str


@dataclass(frozen=True)
class Doubt:
    """Words that were not understood, or that the claim does not capture."""

    words: str
    place: Place
    why: str = "was not understood"
    # Whether they may rule out a counterexample, and whether they may claim more or other than was read.
    excludes: bool = True
    changes: bool = False
    # If there are any, `changes` holds only of a claim that has one of these symbols.
    stems: frozenset[str] = frozenset()
    unknown: Unknown | None = None

    def __str__(self) -> str:
        words = self.words if len(self.words) <= _LONGEST_QUOTE else self.words[:_LONGEST_QUOTE] + "…"
        return f'"{words}" ({self.place}) {self.why}'


@dataclass(frozen=True, eq=False)
class Hypothesis:
    clause: Clause
    place: Place
    # Whether it may or may not be meant for this claim.
    is_possible: bool = False

    @property
    def words(self) -> str:
        own = self.clause.description
        sort = " ".join([*own.adjectives, own.noun]).strip() if own else ""
        return quoted(self.clause.formulas) + f" ({sort})" * bool(sort)

    def only(self, stem: str) -> Hypothesis:
        """Of a list of names, just those with that stem."""
        [formula, *others], subjects = self.clause.formulas, self.clause.subjects
        own = [subject for subject in subjects if stem_of(subject.name) == stem and not subject.size]
        if others or formula.links or not own or len(own) == len(subjects):
            return self
        names = replace(formula, text=", ".join(subject.latex for subject in own))
        return replace(self, clause=replace(self.clause, formulas=(names,)))

    def doubt(self, why: str, *, changes: bool = False, excludes: bool = True) -> Doubt:
        return Doubt(quoted(self.clause.formulas), self.place, why, excludes, changes)


@dataclass(frozen=True, eq=False)
class Definition:
    head: Head
    # In LaTeX, or in typed text if the reviewer gave it so. Empty if the paper defines it in words.
    body: str
    place: Place
    # What its own text assumes and defines.
    hypotheses: tuple[Hypothesis, ...] = ()
    doubts: tuple[Doubt, ...] = ()
    is_typed: bool = False

    @cached_property
    def stems(self) -> frozenset[str]:
        """Those of its body that are no parameters."""
        return stems_in_body(self.body, is_typed=self.is_typed) - {*map(stem_of, self.head.parameters)}


def stems_in_body(body: str, *, is_typed: bool) -> frozenset[str]:
    """Raises `InputError` if typed text cannot be parsed."""
    if not is_typed:
        return stems_in(body)
    tree = Parser().expression(Source(body, "its value"))
    return frozenset(stem_of(spelled_out(node.id)) for node, _ in mentions(tree))


@dataclass
class Context:
    """What a statement, or a proof so far, has said."""

    hypotheses: list[Hypothesis] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)
    # In a proof: the stems that its statement has.
    stated: frozenset[str] | None = None

    def extended(self, hypotheses: list[Hypothesis], doubts: list[Doubt]) -> Context:
        return Context([*self.hypotheses, *hypotheses], [*self.doubts, *doubts], self.stated)


def for_a_paper(reason: str) -> str:
    """Without the advice to use an option of `verify claim`, which `verify paper` does not have."""
    option = re.search(r" --([a-z]{3,})", reason)
    cuts = [*re.finditer(r"[:;] | or give |, declared with ", reason[: option.end() if option else 0])]
    if not (option and cuts):
        return reason
    kept = reason[: cuts[-1].start()]
    if cuts[-1][0] == " or give ":
        return f"{kept}, or define the function in a notation file"
    is_about_a_symbol = option[1] in ("let", "vector", "simplex", "matrix", "function", "random")
    return kept + "; a notation file can explain it" * is_about_a_symbol


class NotRead(Exception):
    def __init__(self, reason: str, *unknowns: Unknown) -> None:
        super().__init__(reason)
        self.reason, self.unknowns = for_a_paper(reason), unknowns

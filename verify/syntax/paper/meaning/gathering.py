"""Gathers from the rest of the paper what bears on the symbols of one claim."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

from verify.syntax.latex.meaning.context import Signature, stem_of
from verify.syntax.paper.meaning.notation import Notation
from verify.syntax.paper.meaning.records import Context, Definition, Hypothesis
from verify.syntax.paper.meaning.surroundings import Surroundings
from verify.syntax.paper.prose.heads import definition_in
from verify.syntax.paper.prose.names import stems_in
from verify.syntax.paper.prose.outermost import sides_of


def defines(hypothesis: Hypothesis) -> str:
    """The stem that it gives a definition, or empty."""
    text = hypothesis.clause.formulas[0].text
    found = definition_in(text)
    return found[0].stem if found and (hypothesis.clause.binds or sides_of(text)[1][0] != "=") else ""


def _within_domain_of(papers: Definition | None, reviewers: Definition) -> Definition:
    """The reviewer gives a formula, but the paper may still say for which numbers it is meant."""
    if papers is None or papers.head.parameters != reviewers.head.parameters:
        return reviewers
    parameters = {*map(stem_of, papers.head.parameters)}
    bounds = (
        own
        for own in papers.hypotheses
        if own.clause.binds and own.clause.formulas[0].links and own.clause.stems <= parameters
    )
    return replace(reviewers, hypotheses=tuple(bounds))


class Gathering:
    """`later` has the definitions of the whole paper, for notation that is used before it is defined."""

    def __init__(
        self,
        context: Context,
        stems: Iterable[str],
        surroundings: Surroundings,
        notation: Notation,
        later: Surroundings,
    ) -> None:
        self._surroundings, self._notation, self._later = surroundings, notation, later
        self.hypotheses = list(context.hypotheses)
        self.definitions: dict[Signature | str, Definition] = {}
        # The definitions whose own helpers have names that are taken here.
        self.clashing: set[Definition] = set()
        sure = [own for own in context.hypotheses if not own.is_possible]
        # The stems that the statement brings in, those that it gives a sort, and those in any hypothesis.
        self.bound = {defines(own) for own in sure} - {""}
        self._sorted = set(self.bound)
        self.restricted = {stem for own in sure for stem in own.clause.stems}
        for clause in (own.clause for own in sure):
            subjects, words = {stem_of(own.name) for own in clause.subjects}, clause.description
            signs = {sign for own in clause.formulas for sign in sides_of(own.text)[1]}
            if (words and words.noun) or signs & {"in", ":", "sim", "subset"}:
                self._sorted |= subjects
            if (clause.binds and (words or signs)) or (words and words.noun):
                self.bound |= subjects | (stems_in(words.tails.get("values", "")) if words else frozenset())
        # Of `bound`, those that "let" or "for all" brings in.
        self.anew = {
            stem_of(name.name)
            for own in sure
            if own.clause.is_emphatic and own.clause.binds
            for name in own.clause.subjects
        }
        self._defined = {
            found[0].key
            for own in sure
            if defines(own) and (found := definition_in(own.clause.formulas[0].text))
        }
        # The stems that the reviewer or a standing assumption gives a meaning.
        self.settled: set[str] = set()
        self._own = frozenset(stems) | {stem for own in context.hypotheses for stem in own.clause.stems}
        self._seen: set[str] = set()
        self._opened: set[Definition] = set()
        self._pending = sorted(self._own)
        self._pull_all()

    def _pull_all(self) -> None:
        while self._pending:
            if (stem := self._pending.pop()) not in self._seen:
                self._seen.add(stem)
                self._pull(stem)

    def open(self, definition: Definition) -> bool:
        """Adds what a definition needs, once the claim is known to use it. Whether that is anything."""
        before = len(self.hypotheses), len(self.definitions)
        self._take_context(definition)
        self._pull_all()
        return before != (len(self.hypotheses), len(self.definitions))

    def _take(self, hypothesis: Hypothesis, *, is_possible: bool = False) -> None:
        if not any(own.clause == hypothesis.clause for own in self.hypotheses):
            self.hypotheses.append(replace(hypothesis, is_possible=is_possible))
            self._pending += sorted(hypothesis.clause.stems)

    def _subjects_are_free(self, hypothesis: Hypothesis, taken: set[str]) -> bool:
        return taken.isdisjoint(stem_of(own.name) for own in hypothesis.clause.subjects)

    def _pull(self, stem: str) -> None:
        given = self._notation.symbols.get(stem, [])
        for hypothesis in given if stem not in self._sorted else ():
            # One entry may list several symbols, of which the statement brings in some.
            self._take(hypothesis.only(stem))
        self.settled |= {stem} if given else set()
        for hypothesis, is_general, _ in self._surroundings.standing.get(stem, ()):
            if not given and stem not in self.bound:
                self._take(hypothesis.only(stem))
                self.settled |= {stem} if hypothesis.clause.subjects else set()
            elif is_general or stem not in self.anew:
                self._take(hypothesis.only(stem), is_possible=True)
        ours = self._surroundings.definitions.get(stem, {})
        later = {
            key: own for key, own in self._later.definitions.get(stem, {}).items() if own.head.parameters
        }
        papers = later | ours
        reviewers = self._notation.definitions.get(stem, {})
        reviewers = {key: _within_domain_of(papers.get(key), own) for key, own in reviewers.items()}
        for key, definition in (papers | reviewers).items():
            is_hidden = (stem in self.bound or given) and (key if isinstance(key, str) else key.name) == stem
            is_variable = is_hidden and (isinstance(key, str) or not key.indices or not key.marks)
            if key not in self._defined and not is_variable:
                self.definitions[key] = definition
                if isinstance(key, str):
                    self._take_context(definition)

    def _take_context(self, definition: Definition) -> None:
        if definition in self._opened:
            return
        self._opened.add(definition)
        self._pending += sorted(definition.stems)
        parameters = {*map(stem_of, definition.head.parameters)}
        for hypothesis in definition.hypotheses:
            if helper := defines(hypothesis):
                if helper in self._own or any(
                    helper == defines(own) and own.clause is not hypothesis.clause for own in self.hypotheses
                ):
                    self.clashing.add(definition)
                else:
                    self.bound.add(helper)
                    self._sorted.add(helper)
                    self._take(hypothesis)
            elif hypothesis.clause.stems & definition.stems and not hypothesis.clause.stems & parameters:
                is_free = self._subjects_are_free(hypothesis, self.bound | self._notation.symbols.keys())
                self._take(
                    hypothesis,
                    is_possible=not is_free or not hypothesis.clause.stems <= definition.stems | {"R", "N"},
                )

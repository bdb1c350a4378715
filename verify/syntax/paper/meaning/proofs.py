"""Reads a proof: each link of its displayed chains, with what has been assumed by then."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest

from verify.syntax.latex.meaning.context import stem_of
from verify.syntax.paper.meaning.gathering import defines
from verify.syntax.paper.meaning.records import Context, Doubt, Hypothesis
from verify.syntax.paper.meaning.statements import possible, requantified
from verify.syntax.paper.meaning.surroundings import Surroundings
from verify.syntax.paper.prose import vocabulary as known
from verify.syntax.paper.prose.clauses import Clause, Leftover, Sentence
from verify.syntax.paper.prose.displays import Link, Piece
from verify.syntax.paper.prose.heads import definition_in
from verify.syntax.paper.prose.names import stems_in, subjects_of
from verify.syntax.paper.prose.outermost import sides_of
from verify.syntax.paper.prose.pieces import ITEM
from verify.syntax.paper.prose.sentences import read_sentence
from verify.syntax.paper.prose.splitting import split_sentences

# Past these, the oldest are dropped and leave a doubt, so that a step costs no more in a long proof.
_MOST_HYPOTHESES, _MOST_DOUBTS = 60, 12
_CHOOSING = {"choose", "choosing", "pick"}
_RENAMING = {
    "replace",
    "replacing",
    "redefine",
    "abuse",
    "relabel",
    "rename",
    "complex",
    "matrix",
    "operator",
}


def _gives_only_reasons(leftover: Leftover, sentence: Sentence) -> bool:
    def is_name(piece: Piece) -> bool:
        """As in "by Jensen's inequality"."""
        return piece.text[0].isupper() and (
            piece is not sentence.pieces[0] or piece.text.endswith(("'s", "’s"))
        )

    words = (
        code
        for piece, code in zip(leftover.pieces, leftover.codes, strict=True)
        if not is_name(piece) or code in known.TURNING | known.NO_NAMES
    )
    return (
        bool(leftover.pieces)
        and {*words} <= known.REASONING | {"§s", "§r"}
        and not known.RESTRICTING.search(sentence.code)
    )


def _for_an_earlier_row(context: Context, conditions: list[Hypothesis]) -> Context:
    """A condition beside the last row of a chain may be meant for that row alone."""
    beside = [own for own in conditions if own.clause.formulas[0].is_beside_a_row]
    others = [own for own in context.hypotheses if own not in beside]
    return replace(context, hypotheses=[*others, *possible(beside)])


class _Reader:
    def __init__(self, surroundings: Surroundings, context: Context) -> None:
        self._around, self._given = surroundings, context
        self._own: list[Hypothesis] = []
        # Of these, the ones that hold only in the case under way.
        self._assumed: list[Hypothesis] = []
        self._doubts: list[Doubt] = []

    def _introduced(self) -> set[str]:
        sure = [own for own in (*self._given.hypotheses, *self._own) if not own.is_possible]
        return {stem_of(subject.name) for own in sure for subject in own.clause.subjects} | {
            *map(defines, sure)
        }

    def _end_case(self) -> None:
        self._doubts += [own.doubt("was assumed earlier in the proof") for own in self._assumed]
        self._own = [own for own in self._own if own not in self._assumed]
        self._assumed = []

    def _doubts_of(self, sentence: Sentence, *, has_definition: bool) -> Iterator[Doubt]:
        for leftover in (own for own in sentence.leftovers if not _gives_only_reasons(own, sentence)):
            doubt = self._around.doubt(leftover.pieces or sentence.pieces)
            # Words after "let" may give a new symbol another sort.
            new = (
                sentence.stems - self._introduced()
                if leftover.mode in ("let", "for", "where")
                else frozenset()
            )
            is_narrowing = {*leftover.codes} <= known.NARROWING
            stems = sentence.stems if _RENAMING & {*leftover.codes} else frozenset() if is_narrowing else new
            yield replace(doubt, changes=bool(stems), stems=stems)
        if _CHOOSING & {*sentence.codes} and not has_definition:
            yield self._around.doubt(sentence.pieces, "is a choice, which a step may rest on")

    def _sorted_out(self, clauses: Sequence[Clause]) -> tuple[list[Hypothesis], list[Hypothesis]]:
        """Those that bring in or define something new, and those that restrict what is there."""
        new, restricting = list[Hypothesis](), list[Hypothesis]()
        introduced = self._introduced()
        fixed = {stem_of(subject.name) for own in self._given.hypotheses for subject in own.clause.subjects}
        for hypothesis in self._around.hypotheses(clauses):
            clause = hypothesis.clause
            found = definition_in(clause.formulas[0].text)
            if found and defines(hypothesis) and str(found[0].key) not in fixed:
                # A later value takes the place of an earlier one, and of what was said of the name.
                self._own = [
                    own
                    for own in self._own
                    if not (
                        defines(own)
                        and (other := definition_in(own.clause.formulas[0].text))
                        and other[0].key == found[0].key
                    )
                    and found[0].key not in [subject.name for subject in own.clause.subjects]
                ]
                new.append(hypothesis)
            elif found and clause.mode in ("let", "where", "for"):
                self._doubts.append(hypothesis.doubt("gives a value to a symbol of the statement"))
            elif clause.subjects and (fixed if clause.binds else introduced).isdisjoint(
                stem_of(own.name) for own in clause.subjects
            ):
                (restricting if clause.mode == "if" else new).append(hypothesis)
            else:
                restricting.append(hypothesis)
        return new, restricting

    def _afterthoughts(self, sentence: Sentence, following: Sentence | None) -> list[Doubt]:
        """Those of the next sentence that are fully read become clauses of this one."""
        if not (following and sentence.conclusions and known.AFTERTHOUGHT.match(following.code)):
            return []
        if following.opening == "where" and not (following.leftovers or following.conclusions):
            for conclusion in sentence.conclusions:
                conclusion.clauses += following.clauses
            following.clauses = []
            return []
        is_harmless = not following.clauses and all(
            _gives_only_reasons(own, following) for own in following.leftovers
        )
        return [self._around.doubt(following.pieces, "may restrict the step before it")] * (not is_harmless)

    def links(
        self, sentence: Sentence, following: Sentence | None, belated: list[Doubt], *, is_inline: bool
    ) -> Iterator[tuple[Link, Context | None]]:
        """`belated` is what a later sentence says was taken for granted."""
        later = self._afterthoughts(sentence, following)
        is_turning = known.TURNING & {*sentence.codes} or sentence.codes[0] == ITEM
        new, restricting = self._sorted_out(sentence.clauses)
        if is_turning or any(own.clause.mode in ("assume", "if") for own in restricting):
            self._end_case()
        self._doubts += self._doubts_of(sentence, has_definition=any(map(defines, new)))
        self._own = [*requantified(self._own, new), *new, *restricting]
        self._assumed += restricting
        steps = [
            own for own in sentence.conclusions if not own.shape and (own.formula.is_display or is_inline)
        ]
        # As in "since x < 1", which may recall an assumption.
        recalled = [
            Clause("if", (own.formula,))
            for own in sentence.conclusions
            if not own.formula.is_display and subjects_of(own.formula.text)
        ]
        recalled += [
            Clause("if", (piece,)) for own in sentence.leftovers for piece in own.pieces if piece.links
        ]
        shown = [
            own for clause in sentence.clauses for own in clause.formulas if own.is_display and own.links[1:]
        ]
        yield from ((link, None) for own in shown if not definition_in(own.text) for link in own.links)
        for conclusion in sentence.conclusions:
            defined, conditions = self._sorted_out(conclusion.clauses)
            self._own += defined
            # What "we used" is a fact, which may be false, and no condition.
            conditions = possible(conditions) if {"used", "use", "using"} & {*sentence.codes} else conditions
            if conclusion in steps:
                nearby = [
                    own for own in (*recalled, *conclusion.possible) if conclusion.formula not in own.formulas
                ]
                own = [*self._own, *conditions, *possible(self._around.hypotheses(nearby))]
                context = self._given.extended(own, [*self._doubts, *later, *belated * (not self._assumed)])
                sides, signs = sides_of(conclusion.formula.text)
                if signs == ["="] and not all(map(stems_in, sides)):
                    context.doubts.append(
                        self._around.doubt([conclusion.formula], "may be an equation to solve")
                    )
                if conclusion.may_be_condition:
                    context.doubts.append(
                        self._around.doubt([conclusion.formula], "may be a condition, and no step")
                    )
                *earlier, last = conclusion.formula.links
                yield from ((link, _for_an_earlier_row(context, conditions)) for link in earlier)
                yield last, context
            self._doubts += [own.doubt("was assumed earlier in the proof") for own in conditions]
        if not all(own.clause.mode in ("assume", "let") for own in restricting):
            self._end_case()
        if len(self._own) > _MOST_HYPOTHESES:
            self._doubts.append(
                replace(
                    self._own[0].doubt("lies too far back in the proof"),
                    changes=True,
                    stems=frozenset().union(*(own.clause.stems for own in self._own[:-_MOST_HYPOTHESES])),
                )
            )
            self._own = self._own[-_MOST_HYPOTHESES:]
        lasting = [own for own in self._doubts[:-_MOST_DOUBTS] if own.changes]
        self._doubts = [*lasting[-_MOST_HYPOTHESES:], *self._doubts[-_MOST_DOUBTS:]]


def read_proof(
    pieces: Sequence[Piece], surroundings: Surroundings, context: Context, *, is_inline: bool = False
) -> Iterator[tuple[Link, Context | None]]:
    """`context` is that of the statement. With `is_inline`, relations within a line count too.

    A link has no context if its chain was taken for an assumption.
    """
    reader = _Reader(surroundings, context)
    sentences = list(map(read_sentence, split_sentences(pieces)))
    last = max(
        (at for at, own in enumerate(sentences) if own.leftovers and known.BELATED.search(own.code)),
        default=0,
    )
    belated = [
        surroundings.doubt(own.pieces, "may say what was assumed before")
        for own in sentences[last : last + 1]
    ]
    for at, (own, following) in enumerate(zip_longest(sentences, sentences[1:])):
        yield from reader.links(own, following, belated * (at < last), is_inline=is_inline)

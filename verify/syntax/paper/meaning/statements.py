"""Reads a statement: which hypotheses and doubts go with each of its conclusions."""

from __future__ import annotations

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field, replace

from verify.syntax.paper.meaning.gathering import defines
from verify.syntax.paper.meaning.records import Context, Doubt, Hypothesis
from verify.syntax.paper.meaning.redefinitions import redefined_signs
from verify.syntax.paper.meaning.surroundings import Surroundings
from verify.syntax.paper.prose import vocabulary as known
from verify.syntax.paper.prose.bounds import are_apart, bounds_in
from verify.syntax.paper.prose.clauses import ASSERT, Conclusion, Leftover, Sentence
from verify.syntax.paper.prose.descriptions import Cursor
from verify.syntax.paper.prose.displays import Piece
from verify.syntax.paper.prose.heads import definition_in
from verify.syntax.paper.prose.names import STANDARD_STEMS, stems_in, subjects_of
from verify.syntax.paper.prose.outermost import sides_of
from verify.syntax.paper.prose.pieces import ITEM, LIST_END, REFERENCE
from verify.syntax.paper.prose.sentences import read_sentence
from verify.syntax.paper.prose.splitting import split_sentences

_UNDER_ASSUMPTIONS = known.phrase(
    "(?:under )?(?:the )?(?:assumption|condition|hypothes[ie])s? @(?: (?:,|and|, and) @)*"
)
_CONSTANTS = {*"cCKLM"}
_HYPOTHESES = ("let", "assume", "where")


@dataclass
class Statement:
    conclusions: list[tuple[Conclusion, Context]] = field(default_factory=list)
    # The sentences that assert something else, or that may deny their formula.
    unread: list[Doubt] = field(default_factory=list)
    # What its proof may assume.
    context: Context = field(default_factory=Context)


def possible(hypotheses: Sequence[Hypothesis]) -> list[Hypothesis]:
    return [replace(own, is_possible=True) for own in hypotheses]


def requantified(
    earlier: list[Hypothesis], later: list[Hypothesis], modes: Container[str] = ("for",)
) -> list[Hypothesis]:
    """`earlier`, where what `modes` said of a name is only possible once `later` brings that name in anew."""
    names = {
        subject.name
        for own in later
        if own.clause.binds and own.clause.formulas[0].links
        for subject in own.clause.subjects
    }
    return [
        replace(own, is_possible=True) if own.clause.mode in modes and own.clause.stems & names else own
        for own in earlier
    ]


def _before_another_case(earlier: list[Hypothesis], later: list[Hypothesis]) -> list[Hypothesis]:
    """What is left of `earlier` after a conclusion, once `later` is said."""
    texts = [own.clause.formulas[0].text for own in later]
    over = [own for own in earlier if any(are_apart(own.clause.formulas[0].text, text) for text in texts)]
    # One that also gives a sort is still needed for that.
    kept = [own for own in earlier if own not in over] + possible(
        [own for own in over if own.clause.description]
    )
    return requantified(kept, later, ("for", "let"))


def _names_something_settled(leftover: Leftover, sentence: Sentence) -> bool:
    """As in "Let 0 < β < 1 be the momentum". With one bound, the name may stand for the other."""
    if not (leftover.is_title and leftover.mode in ("let", "where")):
        return False
    text = sentence.pieces[sentence.pieces.index(leftover.pieces[0]) - 1].text
    return bool(definition_in(text)) or any(map(all, bounds_in(text).values()))


def _asserts_its_formulas(sentence: Sentence, leftovers: list[Leftover]) -> bool:
    """Unread words may deny them, say that a constant exists, or make them part of a description."""
    words = {code for own in leftovers if own.mode not in ("let", "assume") for code in own.codes}
    trailing = [clause for own in sentence.conclusions for clause in own.clauses if clause.mode == "where"]
    has_constant = any(own.description and own.description.is_constant for own in trailing)
    first = sentence.conclusions[0].formula
    before = [own for own in leftovers if own.pieces and own.pieces[0].start < first.start]
    is_described = not first.is_display and (definition_in(first.text) or subjects_of(first.text))
    is_remark = any(own.mode == ASSERT and known.ADDING.match(own.code) for own in before)
    is_guess = (
        is_described
        and any(not {*own.codes} <= known.NARROWING for own in before)
        and not known.THEN.search(sentence.code)
    )
    return not (words & known.NEGATING or has_constant or is_remark or is_guess)


def _other_readings(
    conclusion: Conclusion, before: list[Hypothesis], after: list[Hypothesis]
) -> Iterator[Doubt]:
    """A hypothesis may say that something exists, and one after the conclusion may be a second claim."""
    brought_in = {
        stem
        for own in before
        if not own.is_possible
        for stem in (defines(own), *(s.name for s in own.clause.subjects))
    }
    text = conclusion.formula.text
    for own in (*before, *after):
        clause, names = own.clause, {subject.name for subject in own.clause.subjects}
        words = clause.description
        is_some = (
            clause.mode == "for" and words and words.is_indefinite and (words.is_constant or own in after)
        )
        is_free = own in after and clause.mode == "where" and names and not names & brought_in
        has_others = stems_in(text) - STANDARD_STEMS - names
        if is_some or (is_free and has_others and (names & _CONSTANTS or sides_of(text)[1] == ["="])):
            yield own.doubt("may say that there is such a value")
        is_aside = own in after and (clause.is_appended or clause.mode == "where") and not words
        about = names or (
            frozenset() if definition_in(clause.formulas[0].text) else clause.stems - STANDARD_STEMS
        )
        signs = sides_of(clause.formulas[0].text)[1]
        is_defined_and_bounded = signs[:1] in (["="], [":="]) and {*signs} & {"<", "<=", ">", ">="}
        if is_aside and ((about and about <= brought_in) or is_defined_and_bounded):
            yield own.doubt("may be a second claim, and no condition", changes=True, excludes=False)


class _Reader:
    def __init__(self, surroundings: Surroundings, context: Context) -> None:
        self._around, self._context, self.statement = surroundings, context, Statement()
        # The conditions of the last "if", and what held before the items of a list.
        self._conditions: list[Hypothesis] = []
        self._before_items: Context | None = None
        self._is_item = False
        # What has been assumed since the last conclusion.
        self._trailing = Context()

    def read(self, pieces: Sequence[Piece]) -> Statement:
        mode = item_mode = ASSERT
        previous = None
        for own in split_sentences(pieces):
            if redefined_signs(own):
                doubt = self._around.doubt(own, "may give a sign another meaning")
                self._context.doubts.append(replace(doubt, changes=True))
            if self._around.note_log_base(own) and not any(piece.links for piece in own):
                continue
            if own[0].text == ITEM:
                mode = item_mode = item_mode if self._is_item else mode
                if not (self._is_item and known.FURTHER.search(Cursor(own).code)):
                    self._begin_item(are_hypotheses=mode != ASSERT)
            elif own[0].text == LIST_END:
                self._begin_item(are_hypotheses=item_mode != ASSERT)
                self._is_item, self._before_items = False, None
            sentence = read_sentence(own, mode if own[0].text == ITEM else ASSERT, previous)
            self._sentence(sentence)
            mode = sentence.closing
            previous = sentence.conclusions[0].formula if len(sentence.conclusions) == 1 else None
        for _, context in self.statement.conclusions:
            context.hypotheses += possible(
                [own for own in self._trailing.hypotheses if own not in context.hypotheses]
            )
            context.doubts += self._trailing.doubts
        self.statement.context = self._for_proof()
        return self.statement

    def _begin_item(self, *, are_hypotheses: bool) -> None:
        self._is_item = True
        if not are_hypotheses:
            self._before_items = self._before_items or self._context
            self._context, self._conditions, self._trailing = self._before_items, [], Context()

    def _doubt(self, sentence: Sentence, leftover: Leftover) -> Doubt:
        if not leftover.pieces:
            return replace(
                self._around.doubt(sentence.pieces, "has two readings of what is assumed"), changes=True
            )
        is_narrowing = leftover.mode != ASSERT and {*leftover.codes} <= known.NARROWING - {"not"}
        # Without symbols, a hypothesis can give none of them another sort.
        changes = not is_narrowing and (
            leftover.mode == ASSERT or bool(sentence.stems) or bool(sentence.conclusions)
        )
        is_adding = leftover.mode == ASSERT and known.ADDING.match(leftover.code)
        stems = frozenset() if sentence.conclusions else sentence.stems
        return replace(
            self._around.doubt(leftover.pieces), excludes=not is_adding, changes=changes, stems=stems
        )

    def _cited(self, leftover: Leftover) -> Context | None:
        """What the assumptions say that it only refers to."""
        labels = [own.text[1:].split(",") for own in leftover.pieces if own.text.startswith(REFERENCE)]
        cited = [self._around.assumptions.get(label.strip()) for own in labels for label in own]
        if not _UNDER_ASSUMPTIONS.fullmatch(leftover.code) or not all(cited):
            return None
        contexts = list(filter(None, cited))
        return Context(
            [h for own in contexts for h in own.hypotheses], [d for own in contexts for d in own.doubts]
        )

    def _sentence(self, sentence: Sentence) -> None:
        leftovers = []
        for leftover in sentence.leftovers:
            if cited := self._cited(leftover):
                self._context = self._context.extended(cited.hypotheses, cited.doubts)
            elif not _names_something_settled(leftover, sentence):
                leftovers.append(leftover)
        hypotheses = self._around.hypotheses(sentence.clauses)
        doubts = [self._doubt(sentence, own) for own in leftovers]
        words = {code for own in leftovers for code in own.codes}
        is_asserting = any(own.mode == ASSERT for own in leftovers)
        is_adding = bool(known.ADDING.match(sentence.code.lstrip(f"{ITEM}{LIST_END} ")))
        if sentence.conclusions:
            if _asserts_its_formulas(sentence, leftovers):
                self._conclude(sentence, hypotheses, doubts)
                return
        elif not leftovers or (sentence.opening in _HYPOTHESES and not is_asserting):
            self._assume(sentence, hypotheses, doubts)
            return
        doubt = self._around.doubt(sentence.pieces)
        self.statement.unread.append(doubt)
        if sentence.opening in _HYPOTHESES or not self.statement.conclusions:
            # As in "Let x > 0, then f is bounded", whose hypotheses its proof needs.
            self._context = self._context.extended(
                [own for own in hypotheses if own.clause.mode in _HYPOTHESES], []
            )
        if not is_adding and not (self._is_item and self._before_items):
            is_denying = (
                bool(words & known.NEGATING) and not sentence.conclusions and not self.statement.conclusions
            )
            own = [replace(doubt, changes=is_denying)]
            self._context, self._trailing = self._context.extended([], own), self._trailing.extended([], own)
        if words & {"equivalent", "either"} and not self._is_item:
            self.statement.unread[-1] = replace(doubt, why="makes its formulas conditions, and no claims")
            self._context.doubts.append(self.statement.unread[-1])

    def _assume(self, sentence: Sentence, hypotheses: list[Hypothesis], doubts: list[Doubt]) -> None:
        if sentence.opening == "where":
            for _, context in self.statement.conclusions:
                context.hypotheses += hypotheses
                context.doubts += doubts
        else:
            self._trailing = self._trailing.extended(hypotheses, doubts)
        earlier = (
            _before_another_case(self._context.hypotheses, hypotheses)
            if self.statement.conclusions
            else self._context.hypotheses
        )
        self._context = Context([*earlier, *hypotheses], [*self._context.doubts, *doubts])

    def _conclude(self, sentence: Sentence, hypotheses: list[Hypothesis], doubts: list[Doubt]) -> None:
        conditions = [own for own in hypotheses if own.clause.mode == "if"]
        # Another condition on the same symbols is another case.
        cased = frozenset().union(*(own.clause.stems for own in conditions))
        apart = [own for own in self._conditions if not own.clause.stems & cased]
        before = self._conditions if sentence.is_consequence else possible(apart)
        trailing = {id(own): self._around.hypotheses(own.clauses) for own in sentence.conclusions}
        later = [*hypotheses, *(own for group in trailing.values() for own in group)]
        earlier = (_before_another_case if self.statement.conclusions else requantified)(
            self._context.hypotheses, later
        )
        for at, conclusion in enumerate(sentence.conclusions):
            nearby = self._around.hypotheses(conclusion.possible)
            nearby += [
                own
                for other in sentence.conclusions[:at]
                if not conclusion.clauses
                for own in trailing[id(other)]
            ]
            own = [*earlier, *before, *hypotheses, *trailing[id(conclusion)], *possible(nearby)]
            context = Context(own, [*self._context.doubts, *doubts])
            context.doubts += _other_readings(conclusion, [*earlier, *hypotheses], trailing[id(conclusion)])
            if conclusion.may_be_condition:
                context.doubts.append(
                    self._around.doubt([conclusion.formula], "may be a condition, and no claim")
                )
            self.statement.conclusions.append((conclusion, context))
        last = trailing[id(sentence.conclusions[-1])]
        is_shared = all(len(own) == len(last) for own in trailing.values()) and len(
            {id(c) for own in sentence.conclusions for c in own.clauses}
        ) == len(last)
        lasting = [own for own in (*hypotheses, *(last if is_shared else ())) if own.clause.mode != "if"]
        kept = [replace(own, changes=False) for own in doubts if own.excludes]
        self._context = Context([*earlier, *lasting], [*self._context.doubts, *kept])
        self._conditions = [*before[-20:], *conditions, *(own for own in last if own not in lasting)]
        self._trailing = Context()

    def _for_proof(self) -> Context:
        """What all its conclusions assume. What only some do is possible."""
        contexts = [own for _, own in self.statement.conclusions] or [self._context]
        clauses = [
            {id(own.clause) for own in context.hypotheses if not own.is_possible} for context in contexts
        ]
        shared = set.intersection(*clauses)
        every = {id(own.clause): own for context in contexts for own in context.hypotheses}
        hypotheses = [replace(own, is_possible=key not in shared) for key, own in every.items()]
        doubts = [
            own if own.stems else replace(own, changes=False)
            for context in contexts
            for own in context.doubts
        ]
        doubts += self.statement.unread
        for conclusion, _ in self.statement.conclusions:
            if {*sides_of(conclusion.formula.text)[1]} & {"iff", "implies", "or"}:
                doubts.append(
                    self._around.doubt([conclusion.formula], "has a side that its proof may assume")
                )
        return Context(hypotheses, list(dict.fromkeys(doubts)))


def read_statement(pieces: Sequence[Piece], surroundings: Surroundings, context: Context) -> Statement:
    """`context` is what it starts from."""
    return _Reader(surroundings, context).read(pieces)

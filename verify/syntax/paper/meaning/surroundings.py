"""What the paper says outside its statements: definitions, standing assumptions, and mentions of symbols."""

from __future__ import annotations

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from verify.syntax.latex.meaning.context import Signature, stem_of
from verify.syntax.paper.meaning.records import Context, Definition, Doubt, Hypothesis, Unknown
from verify.syntax.paper.meaning.redefinitions import log_base_in, redefined_signs
from verify.syntax.paper.prose import vocabulary as known
from verify.syntax.paper.prose.clauses import ASSERT, Clause, Sentence
from verify.syntax.paper.prose.descriptions import Cursor
from verify.syntax.paper.prose.displays import Piece
from verify.syntax.paper.prose.heads import definition_in, head_of
from verify.syntax.paper.prose.names import names_in, stems_in, subjects_of
from verify.syntax.paper.prose.outermost import sides_of
from verify.syntax.paper.prose.pieces import quoted
from verify.syntax.paper.prose.running_text import (
    ABOUT,
    ANY_SORT,
    is_sweeping,
    only_names,
    unread_words,
    with_definitions,
    without_standing,
)
from verify.syntax.paper.prose.sentences import read_sentence
from verify.syntax.paper.prose.splitting import split_sentences
from verify.syntax.paper.source.text import Place

_OTHER_SORTS = re.compile(
    r"\b(?:matri(?:x|ces)|vectors?|complex|operators?|tensors?|group|ring|polynomials?|random)\b"
)
_DECLARING = {"let", "fix", "denote", "denotes", "consider", "all", "work", "take", "write", "be"}
# These have a usual meaning, unless a sentence says what they are.
_STANDARD = {"pi", "e", "Phi", "Gamma", "H", "I", "D", "B"}
_NAME_IS = known.phrase("§n (?:is|be|denotes?|will|stands|for)")
# With more of either, each statement would cost more than the last.
_MOST_KEPT = 8


class Standing(NamedTuple):
    hypothesis: Hypothesis
    # Whether it also holds where a statement brings in the symbol anew.
    is_general: bool
    ends_with_section: bool


def _clauses_of(sentence: Sentence) -> list[Clause]:
    return [*sentence.clauses, *(clause for own in sentence.conclusions for clause in own.clauses)]


class Surroundings:
    """It is told of the blocks in order, and holds what applies from there on."""

    def __init__(self, place_of: Callable[[int], Place]) -> None:
        self._place_of = place_of
        # These are all by stem, and `doubts` also by sort.
        self.definitions: defaultdict[str, dict[Signature | str, Definition]] = defaultdict(dict)
        self.standing: defaultdict[str, list[Standing]] = defaultdict(list)
        self.doubts: defaultdict[str, list[tuple[Doubt, bool]]] = defaultdict(list)
        # The last unread sentence with the symbol, and the last statement that brought it in.
        self.mentions: dict[str, Doubt] = {}
        self.earlier: dict[str, Doubt] = {}
        # What running text has said of a symbol's size since the last statement.
        self.nearby: dict[str, Doubt] = {}
        # What each assumption says, by its label.
        self.assumptions: dict[str, Context] = {}
        self.log_base = ""
        # What may say anything of a symbol that a statement does not bring in.
        self.gap: Doubt | None = None
        self._in_section: set[str] = set()
        # The stems that have been defined under the last heading.
        self._defined_here: set[str] = set()

    def doubt(self, pieces: Sequence[Piece], why: str = "was not understood") -> Doubt:
        words = quoted(pieces)
        return Doubt(words, self._place_of(pieces[0].start), why, unknown=Unknown("words", words))

    def hypotheses(self, clauses: Iterable[Clause]) -> list[Hypothesis]:
        return [Hypothesis(own, self._place_of(own.formulas[0].start)) for own in clauses]

    def define(self, definition: Definition) -> None:
        self._defined_here.add(definition.head.stem)
        own = self.definitions[definition.head.stem]
        own.pop(definition.head.key, None)
        own[definition.head.key] = definition
        if len(own) > 4 * _MOST_KEPT:
            self.mentions[definition.head.stem] = Doubt(
                own.pop(next(iter(own))).head.latex, definition.place, "has many definitions", changes=True
            )

    def _keep(self, key: str, doubt: Doubt, ends_with_section: bool) -> None:
        kept = self.doubts[key]
        kept.append((doubt, ends_with_section))
        kept[:] = sorted(kept, key=lambda own: own[1])[:_MOST_KEPT]
        self._in_section.add(key)

    def begin_section(self, title: Sequence[Piece], *, is_major: bool) -> None:
        for key in self._in_section if is_major else ():
            for hypothesis, _, ends in self.standing[key]:
                if ends:
                    self.mentions[key] = hypothesis.doubt("may still hold from an earlier section")
            for doubt in (doubt for doubt, ends in self.doubts[key] if ends):
                self.mentions[key] = doubt
            self.standing[key] = [own for own in self.standing[key] if not own.ends_with_section]
            self.doubts[key] = [own for own in self.doubts[key] if not own[1]]
        self._in_section = set() if is_major else self._in_section
        stems = [stem for own in title if own.links for stem in stems_in(own.text)]
        words, self.nearby, self._defined_here = {own.text.lower() for own in title}, {}, set()
        sorts = [sort for word in words if words & known.SIGNED for sort in ABOUT.get(word, ())]
        for key in stems or sorts or [ANY_SORT] * ("case" in words):
            self._keep(key, self.doubt(title, "is the title of this section"), True)

    def mention(self, stems: Iterable[str], doubt: Doubt) -> None:
        self.mentions |= dict.fromkeys(
            {*stems} - {"e", "pi"}, replace(doubt, changes=bool(_OTHER_SORTS.search(doubt.words)))
        )

    def pass_over(self, stems: frozenset[str], doubt: Doubt, kind: str) -> None:
        """Of a block that is bad input. If it defines or assumes, no later statement is rid of it."""
        self.mention(stems, doubt)
        for stem in stems if kind in ("definition", "assumption") else ():
            self._keep(
                f"{stem}()" if kind == "definition" else stem,
                replace(doubt, changes=kind == "definition"),
                False,
            )

    def note_statement(self, context: Context) -> None:
        """A later statement may take over its symbols and its functions without a word."""
        self.nearby = {}
        for own in context.hypotheses:
            found = definition_in(own.clause.formulas[0].text) if own.clause.binds else None
            if found and found[0].parameters and found[0].stem not in ("f", "g"):
                others = tuple(
                    other for other in context.hypotheses if other.clause.stems & stems_in(found[1])
                )
                is_closed = stems_in(found[1]) <= {*found[0].parameters, "e", "pi", "log", "exp", "ln"}
                if is_closed:
                    self.define(
                        Definition(*found, own.place, tuple(other for other in others if other is not own))
                    )
            stems = [found[0].stem] if found else [stem_of(subject.name) for subject in own.clause.subjects]
            self.earlier |= dict.fromkeys(stems, own.doubt("is said of this symbol in an earlier statement"))

    def note_log_base(self, pieces: Sequence[Piece]) -> bool:
        if (base := log_base_in(pieces)) == "?":
            self._keep("log", replace(self.doubt(pieces), changes=True), False)
        elif base:
            self.log_base = base
        return bool(base)

    def _note_redefinitions(self, cursor: Cursor) -> None:
        """As in "Let π denote the prior", or "Now f is the exponential function"."""
        pieces, keys = cursor.pieces, redefined_signs(cursor.pieces)
        is_unusual = {*cursor.codes} - known.NAMING - {".", "let"}
        if is_unusual and _NAME_IS.search(cursor.code):
            for at, piece in enumerate(pieces):
                for name in (own.name for own in names_in(piece.text) if piece.kind == "formula"):
                    keys += [f"{name}()"] * (name in _STANDARD)
                    is_over = {"now", "section"} & {*cursor.codes} or not (
                        name in self._defined_here or {"recall", "where"} & {*cursor.codes}
                    )
                    if is_over and cursor.peek(at + 2) == "the" and cursor.sees(_NAME_IS, at):
                        self.definitions[name].clear()
        for key in keys:
            self._keep(key, replace(self.doubt(pieces, "may give it another meaning"), changes=True), False)

    def read_running(self, pieces: Sequence[Piece], *, is_aside: bool = False) -> None:
        """An aside, such as an example, lends nothing but doubts."""
        for own in split_sentences(pieces):
            cursor = Cursor(own)
            self._note_redefinitions(cursor)
            if self.note_log_base(own):
                continue
            plain = with_definitions(without_standing(own))
            if known.ALWAYS_MET.fullmatch(Cursor(plain).code):
                continue
            is_marked, codes = len(plain) < len(own), {piece.text.lower() for piece in own}
            is_assuming = bool(
                codes & known.ASSUMING or is_sweeping(cursor) or known.PREFACING.search(cursor.code)
            )
            if not (is_marked or is_assuming or any(piece.kind == "formula" for piece in own)):
                continue
            sentence = read_sentence(plain, "assume" if is_marked else ASSERT)
            is_general = is_assuming or (
                is_marked
                and (
                    not sentence.leftovers
                    or bool(codes & _DECLARING)
                    or not known.ANNOUNCING.search(cursor.code)
                )
            )
            is_local = "section" in codes or "subsection" in codes or (not is_marked and bool(sentence.stems))
            is_example = bool(codes & {"example", "instance", "e.g."}) and not is_general
            if (
                is_aside
                or is_example
                or sentence.conclusions
                or not self._adopt(sentence, is_general, is_local, is_marked)
            ):
                self._leave_open(own, sentence, is_general and not (is_aside and not is_marked), is_local)

    def _adopt(self, sentence: Sentence, is_general: bool, is_local: bool, is_marked: bool) -> bool:
        hypotheses = self.hypotheses(sentence.clauses)
        is_hypothesis = (
            is_marked
            or sentence.opening in ("let", "assume")
            or any(own.clause.mode == "let" for own in hypotheses)
        )
        definitions = [
            own
            for own in hypotheses
            if definition_in(own.clause.formulas[0].text)
            and (own.clause.mode in ("let", "where") or is_marked)
            and not own.clause.is_restriction
        ]
        if definitions:
            is_plain = all(map(only_names, sentence.leftovers))
            return (
                self._add_definitions([sentence], definitions, hypotheses, may_be_constant=is_plain)
                and is_plain
            )
        if not (hypotheses and is_hypothesis) or sentence.leftovers:
            return not hypotheses and not unread_words(sentence) and not is_general
        for hypothesis in hypotheses:
            self._stand(Standing(hypothesis, is_general, is_local), hypotheses)
        return True

    def _stand(self, standing: Standing, together: list[Hypothesis]) -> None:
        clause = standing.hypothesis.clause
        bound = {stem_of(own.name) for own in clause.subjects}
        for stem in bound or clause.stems:
            is_anew = stem in bound and (clause.binds or (clause.description and clause.description.noun))
            kept = [
                own
                for own in self.standing[stem]
                if not is_anew or own.is_general or own.hypothesis in together
            ]
            self.standing[stem] = [*kept, standing]
            if len(kept) >= _MOST_KEPT:
                self._keep(stem, self.standing[stem].pop(0).hypothesis.doubt("may still hold"), False)
            self._in_section.add(stem)
            if is_anew:
                self.mentions.pop(stem, None)
                self.earlier.pop(stem, None)
                self.definitions[stem].pop(stem, None)

    def _leave_open(
        self, pieces: Sequence[Piece], sentence: Sentence, is_general: bool, is_local: bool
    ) -> None:
        doubt = self.doubt(pieces)
        self.mention(sentence.stems, doubt)
        bounded = {subject.name for own in pieces if own.links for subject in subjects_of(own.text)}
        self.nearby |= dict.fromkeys(
            sentence.stems if (known.BOUNDING | known.SIGNED) & {*sentence.codes} else bounded, doubt
        )
        if is_general:
            sorts = [sort for code in sentence.codes for sort in ABOUT.get(code, ())]
            is_about_all = not sentence.stems or bool({"all", "every"} & {*sentence.codes})
            for key in {*sentence.stems, *(sorts if is_about_all else ())}:
                self._keep(key, replace(doubt, changes="complex" in sentence.codes), is_local)
        elif {"denote", "denotes", "write", "define", "defined", "let"} & {*sentence.codes}:
            self._note_defined_in_words(sentence, changes=False)

    def _note_defined_in_words(self, sentence: Sentence, *, changes: bool) -> None:
        """Notation such as H(X) may then differ from the usual."""
        for piece in sentence.pieces if unread_words(sentence) else ():
            head = head_of(piece.text, frozenset()) if piece.kind == "formula" and not piece.links else None
            if head and head.parameters:
                doubt = self.doubt(sentence.pieces, f"may define {head.latex} in words")
                self._keep(
                    f"{head.stem}()",
                    replace(doubt, changes=changes, unknown=Unknown("definitions", head.latex)),
                    False,
                )

    def read_assumption(self, pieces: Sequence[Piece], label: str) -> None:
        context = self.assumptions[label] = Context()
        for own in split_sentences(pieces):
            if self.note_log_base(own):
                continue
            sentence = read_sentence(without_standing(own), "assume")
            if sentence.leftovers or sentence.conclusions:
                self._leave_open(own, sentence, True, False)
                context.doubts.append(self.doubt(own))
            elif self._adopt(sentence, True, False, True):
                context.hypotheses += self.hypotheses(sentence.clauses)

    def read_definition(self, pieces: Sequence[Piece]) -> None:
        sentences = []
        for own in split_sentences(pieces):
            self._note_redefinitions(Cursor(own))
            if not self.note_log_base(own):
                sentences.append(read_sentence(own, "let"))
        clauses = [own for sentence in sentences for own in _clauses_of(sentence)]
        clauses += [Clause("let", (own.formula,)) for sentence in sentences for own in sentence.conclusions]
        hypotheses = self.hypotheses(sorted(clauses, key=lambda own: own.formulas[0].start))
        bound = {
            subject.name
            for own in clauses
            for subject in own.subjects
            if own.description or not own.formulas[0].links
        }
        candidates = [
            own
            for own in hypotheses
            if (found := definition_in(own.clause.formulas[0].text))
            and found[0].key not in bound
            and own.clause.mode not in ("if", "assume")
        ]
        # One that follows "with" or "where" only serves the one before it.
        main = [
            own
            for at, own in enumerate(candidates)
            if not (at and (own.clause.is_restriction or own.clause.mode != "let"))
        ]
        self._add_definitions(sentences, main, hypotheses, may_be_constant=True)
        stems = {found[0].stem for own in main if (found := definition_in(own.clause.formulas[0].text))}
        for sentence in sentences:
            if not sentence.stems & stems and sentence.pieces:
                self._note_defined_in_words(sentence, changes=True)
                self.mention(() if main else sentence.stems, self.doubt(sentence.pieces))

    def _add_definitions(
        self,
        sentences: list[Sentence],
        main: list[Hypothesis],
        hypotheses: list[Hypothesis],
        *,
        may_be_constant: bool,
    ) -> bool:
        """Whether each was taken."""
        others, seen, is_whole = tuple(own for own in hypotheses if own not in main)[-50:], set(), True
        starts = [own.clause.formulas[0].start for own in main]
        for hypothesis in main:
            formula = hypothesis.clause.formulas[0]
            found = definition_in(formula.text)
            assert found
            if not (found[0].parameters or may_be_constant or sides_of(formula.text)[1][0] != "="):
                is_whole = False
                continue
            # Words after the next definition are about that one.
            until = min((own for own in starts if own > formula.start), default=math.inf)
            doubts = [
                replace(
                    self.doubt(own.pieces),
                    changes=own.pieces[0].start > formula.start,
                    unknown=Unknown("definitions", found[0].latex),
                )
                for sentence in sentences
                for own in sentence.leftovers
                if not only_names(own)
                and (
                    own.codes[0] == "be"
                    or (formula in sentence.pieces and formula.start < own.pieces[0].start < until)
                )
            ]
            if found[0].key in seen:
                doubts.append(
                    hypothesis.doubt("is one of several cases, which are read only in `cases`", changes=True)
                )
            seen.add(found[0].key)
            self.define(Definition(*found, hypothesis.place, others, tuple(doubts)))
            self.mentions.pop(found[0].stem, None)
        return is_whole

"""Reads a sentence into its hypotheses, its conclusions, and the words that are left over."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from verify.syntax.paper.prose import vocabulary as known
from verify.syntax.paper.prose.clauses import ASSERT, Clause, Conclusion, Leftover, Sentence, Shape
from verify.syntax.paper.prose.descriptions import Cursor, Description, read_description, read_tails
from verify.syntax.paper.prose.displays import GAP, LINE, Link, Piece
from verify.syntax.paper.prose.heads import definition_in
from verify.syntax.paper.prose.names import stems_in, subjects_of
from verify.syntax.paper.prose.outermost import sides_of
from verify.syntax.paper.prose.pieces import ITEM, LIST_END

_LINKING = (",", "and", ":", "(", ")", LINE, GAP, ".", ";", ITEM, LIST_END)
_RELATIONS = ("§s", "§d", "§r")
_OR, _IMPLIES = known.phrase("or"), known.phrase("implies(?: that)?")
_JOINED = known.phrase("(?:,|and|, and) §[ns]")
_ANY_BOUND = known.phrase(f"{known.QUANTIFIER.pattern}§s")
_BOUND = known.phrase("(?:, )?(?:for )?§s")
_CONDITIONS = known.phrase("§[sr](?: and §[sr])*")


def _formula(text: str, like: Piece) -> Piece:
    return replace(like, text=text, links=(Link(text, like.start),))


def _with_connectives(pieces: Sequence[Piece]) -> list[Piece]:
    """Makes one formula of "A or B" and of "A iff B", unless an "and" makes their reach unclear."""
    for pattern, sign in ((_OR, r"\lor"), (known.EQUIVALENT, r"\iff"), (_IMPLIES, r"\implies")):
        cursor, joined = Cursor(pieces), list[Piece]()
        while cursor.peek():
            word = cursor.sees(pattern) if cursor.peek(-1) in _RELATIONS and joined[-1].links else None
            count = word[0].count(" ") if word else 0
            is_listed = any(
                cursor.peek(near) == "and" and cursor.peek(far) in _RELATIONS
                for near, far in ((-2, -3), (count + 1, count + 2))
            )
            if word and cursor.peek(count) in _RELATIONS and not is_listed:
                right = cursor.advance(count + 1)[-1]
                joined[-1] = _formula(
                    rf"\left({joined[-1].text}\right) {sign} \left({right.text}\right)", joined[-1]
                )
            else:
                joined += cursor.advance()
        pieces = joined
    return list(pieces)


def _is_condition(clause: Clause) -> bool:
    """Unlike a declaration or a definition, it may be what a later "for all" quantifies."""
    text = clause.formulas[0].text
    return not (clause.description or definition_in(text) or (clause.binds and clause.subjects))


class _Parser:
    def __init__(self, pieces: Sequence[Piece], mode: str, previous: Piece | None) -> None:
        self._cursor = Cursor(_with_connectives(pieces))
        self.sentence = Sentence(self._cursor.pieces, self._cursor.codes, opening=mode)
        self._mode, self._previous = mode, previous
        # Whether a relation without "then" may yet be the conclusion, as in "For x > 0, ...".
        self._awaits_conclusion = False
        self._is_inner = self._is_restricting = self._is_appended = self._is_emphatic = False
        # Whether the words that opened the mode have a clause by now. A mode from outside counts so.
        self._has_clause = True
        self._chance: Piece | None = None
        # The conclusions that the clause under way belongs to, and those that it may belong to.
        self._owners: list[Conclusion] = []
        self._neighbours: list[Conclusion] = []
        self._leftover_end = -1

    def parse(self) -> Sentence:
        cursor, sentence = self._cursor, self.sentence
        while cursor.peek():
            if not (self._phrase() or self._opening() or self._declaration() or self._relation()):
                self._word()
        if self._chance and not sentence.conclusions:
            sentence.leftovers.append(Leftover([self._chance], ["§t"], ASSERT))
        is_hypothesis = self._mode in ("assume", "if") or self._is_restricting
        is_complete = sentence.clauses and cursor.codes[-1:] == ["."] and "following" not in cursor.codes
        sentence.closing = "assume" if is_hypothesis and not (sentence.conclusions or is_complete) else ASSERT
        return sentence

    def _leave(self, pieces: Sequence[Piece], mode: str = "") -> None:
        """They are those just behind the cursor."""
        cursor, leftovers = self._cursor, self.sentence.leftovers
        start = cursor.at - len(pieces)
        is_near = self._leftover_end >= 0 and all(
            own in _LINKING for own in cursor.codes[self._leftover_end : start]
        )
        if is_near and leftovers[-1].mode == (mode or self._mode):
            start = self._leftover_end
        else:
            leftovers.append(Leftover([], [], mode or self._mode))
        leftovers[-1].pieces += cursor.pieces[start : cursor.at]
        leftovers[-1].codes += cursor.codes[start : cursor.at]
        self._leftover_end = cursor.at

    def _word(self) -> None:
        code, pieces = self._cursor.peek(), self._cursor.advance()
        if code not in _LINKING:
            self._leave(pieces)

    def _phrase(self) -> bool:
        cursor, sentence = self._cursor, self.sentence
        if cursor.take(known.THEN):
            self._set_mode(ASSERT)
        elif found := cursor.take(known.CONSEQUENCE):
            if self._mode != ASSERT and self._has_clause and sentence.clauses and cursor.sees(_BOUND):
                # As in "Let x > 0, and hence x ≥ 1", which asserts the second.
                self._leave(found, ASSERT)
            sentence.is_consequence = True
            self._set_mode(ASSERT if sentence.conclusions else self._mode)
        elif cursor.take(known.ADDITION):
            sentence.is_consequence |= self._mode == "if"
        elif found := cursor.take(known.CHANCE):
            self._chance = found[-1]
            self._set_mode(ASSERT)
            if cursor.sees_later(known.OPENINGS["for"]) or sentence.conclusions:
                # A quantifier after it stands inside the probability.
                self._leave(found)
        elif cursor.sees(known.EQUIVALENT) or cursor.sees(known.phrase("only if|even (?:if|when|for)")):
            self._leave(cursor.take(known.EQUIVALENT) or cursor.advance(2), ASSERT)
        elif found := cursor.take(
            known.phrase("with respect to|with high probability|for (?:almost|sufficiently|large|small)")
        ):
            self._leave(found)
        elif not (self._equality() or self._shape()):
            # On the finite spaces that are tried, these hypotheses always hold.
            is_met = self._mode != ASSERT and (
                cursor.take(known.NICE_SPACES) or cursor.take(known.INTEGRABLE)
            )
            return bool(is_met or cursor.take(known.FILLER))
        return True

    def _equality(self) -> bool:
        cursor = self._cursor
        relation = self.sentence.conclusions[0].formula if self.sentence.conclusions else self._previous
        sides, signs = sides_of(relation.text if relation else "")
        if not (found := cursor.sees(known.EQUALITY)):
            return False
        words = cursor.take(known.EQUALITY)
        conditions = [own for own in cursor.take(_CONDITIONS) if own.links]
        if signs not in (["<="], [">="]) or self.sentence.conclusions[1:]:
            self._leave([*words, *cursor.pieces[cursor.at - 2 * len(conditions) + 1 : cursor.at]], ASSERT)
            return True
        parts = [
            f"{sides[0]} = {sides[1]}",
            r" \land ".join(rf"\left({own.text}\right)" for own in conditions),
        ]
        first, second = parts if found["both"] or found["only"] else parts[::-1]
        sign = r"\iff" if found["both"] else r"\implies"
        conclusion = Conclusion(
            _formula(rf"\left({first}\right) {sign} \left({second}\right)", conditions[0])
        )
        conclusion.clauses += [own for before in self.sentence.conclusions for own in before.clauses]
        self.sentence.is_consequence |= not self.sentence.conclusions
        self._set_mode(ASSERT)
        self.sentence.conclusions.append(conclusion)
        return True

    def _shape(self) -> bool:
        cursor = self._cursor
        is_asserted = self._mode == ASSERT or (self._may_conclude() and cursor.peek(-1) == ",")
        if not (is_asserted and (found := cursor.sees(known.SHAPE))):
            return False
        function, *rest = (own for own in cursor.take(known.SHAPE) if own.kind == "formula")
        variable, within = rest[0].text if found["variable"] else "", rest[-1].text if found["range"] else ""
        self._conclude(
            function, Shape(found["shape"].replace("-", ""), bool(found["strictly"]), variable, within)
        )
        return True

    def _set_mode(self, mode: str) -> None:
        sentence = self.sentence
        is_first = (
            not (sentence.clauses or sentence.conclusions or sentence.leftovers) and self._mode == ASSERT
        )
        if is_first and sentence.opening == ASSERT:
            sentence.opening = mode
        is_under_hypothesis = self._mode in ("assume", "if") or self._is_restricting
        self._is_inner = mode == "for" and is_under_hypothesis and not self._has_clause
        self._has_clause = False
        if mode in ("for", "if") and self._mode == ASSERT and not sentence.conclusions:
            self._awaits_conclusion = True
        elif mode in (ASSERT, "let", "assume"):
            self._awaits_conclusion = False
        if self._mode == ASSERT and mode != ASSERT:
            self._find_owners(mode)
        self._mode, self._is_restricting, self._is_appended = mode, False, False
        self._is_emphatic = mode == "let" or any(self._cursor.sees(known.QUANTIFIER, at) for at in (-1, 0))

    def _find_owners(self, mode: str) -> None:
        """A condition after conclusions belongs to those that have none yet, back to the last break."""
        conclusions = self.sentence.conclusions
        self._owners, self._neighbours = list(conclusions), []
        if mode in ("for", "if"):
            bare = [own for own in conclusions if not any(c.mode in ("for", "if") for c in own.clauses)]
            cut = max((at for at, own in enumerate(bare) if own.is_apart), default=0)
            self._owners, self._neighbours = bare[cut:] or conclusions[-1:], bare[:cut]

    def _opening(self) -> bool:
        cursor, conclusions = self._cursor, self.sentence.conclusions
        if (
            self._mode != ASSERT
            and cursor.sees(known.SATISFIES)
            and self._may_conclude()
            and self._mode == "for"
        ):
            cursor.take(known.SATISFIES)
            self._set_mode(ASSERT)
        elif cursor.take(known.SUCH_THAT) or (self._mode != ASSERT and cursor.take(known.SATISFIES)):
            if self._mode == ASSERT:
                self._leave(cursor.pieces[cursor.at - 1 : cursor.at])
            self._is_restricting, self._has_clause = True, False
        elif (
            cursor.peek() == "given"
            and cursor.peek(1) == "§n"
            and cursor.pieces[cursor.at + 1].text[0] in "UVWXYZ"
        ):
            # This conditions on a random variable.
            self._leave(cursor.advance(2), ASSERT)
        elif cursor.peek() == "assuming" and self._mode == ASSERT and not conclusions:
            cursor.take(known.OPENINGS["assume"])
            self._set_mode("assume")
            self._awaits_conclusion = True
        elif self._mode == "for" and cursor.peek(-1) in (",", "and") and cursor.sees(_ANY_BOUND):
            cursor.advance()
        elif cursor.take(known.CASE):
            self._set_mode("assume")
        elif self._mode == ASSERT and not conclusions and cursor.sees(known.QUANTIFIER):
            self._set_mode("for")
            cursor.advance()
        elif not cursor.at and cursor.sees(known.phrase("with §[rd] ,")):
            self._set_mode("let")
            cursor.advance()
        elif cursor.peek() in ("with", "where") and self._mode != ASSERT and not conclusions:
            cursor.advance()
            self._is_restricting = True
        elif (
            cursor.sees(known.phrase("for some"))
            and self._mode in ("let", "assume", "if")
            and not conclusions
        ):
            cursor.advance(2)
        elif not cursor.sees(known.phrase("for (?:some|which|example|instance)")) and (
            found := cursor.take_any(known.OPENINGS)
        ):
            # As in "A, and for x > 0, B".
            is_new = conclusions and cursor.peek(-len(found[1]) - 1) in ("and", "while", "whereas", LINE)
            if (
                is_new and found[0] in ("for", "if") and cursor.sees_later(known.phrase(", §r|then|we have"))
            ) or self._is_second_range(found[0]):
                self._leave(found[1], ASSERT)
            self._set_mode(found[0])
        else:
            return False
        return True

    def _is_second_range(self, mode: str) -> bool:
        """As in "for x > 1 and for x < 0", where either will do. The cursor is behind the second "for"."""
        cursor = self._cursor
        if mode not in ("for", "if") or not cursor.sees(known.phrase("(?:both )?§s")):
            return False
        earlier = (self._owners[-1].clauses if self._owners else self.sentence.clauses)[-1:]
        names = {own.name for clause in earlier for own in clause.subjects if clause.mode == mode}
        later = subjects_of(cursor.pieces[cursor.at].text)
        return cursor.peek() == "both" or (self._mode == mode and any(own.name in names for own in later))

    def _add(self, formulas: Sequence[Piece], description: Description | None = None) -> None:
        clause = Clause(
            self._mode,
            tuple(formulas),
            description,
            self._is_restricting,
            self._is_inner,
            self._is_appended,
            self._is_emphatic,
        )
        self._has_clause = True
        names = {own.name for own in clause.subjects} if clause.mode == "for" and clause.binds else set()
        for clauses in [owner.clauses for owner in self._owners] or [self.sentence.clauses]:
            quantified = [at for at, own in enumerate(clauses) if own.stems & names and _is_condition(own)]
            for at in quantified:
                clauses[at] = replace(clauses[at], is_inner=True)
            clauses.append(replace(clause, is_inner=True) if quantified else clause)
        for neighbour in self._neighbours:
            neighbour.possible.append(clause)

    def _subjects(self) -> list[Piece]:
        """Those before a verb. A relation among them starts the list anew, unless the noun is plural."""
        cursor = self._cursor
        found = list(cursor.advance())
        while cursor.sees(_JOINED):
            found.append(cursor.take(_JOINED)[-1])
        return found

    def _declaration(self) -> bool:
        cursor = self._cursor
        if self._mode == ASSERT:
            return False
        start = cursor.at
        if description := read_description(cursor, needs_noun=True):
            return self._named(description, start)
        if cursor.peek() not in ("§n", "§s"):
            return False
        subjects = self._subjects()
        verb = cursor.take(known.BE)
        description = read_description(cursor, needs_noun=False)
        # In "x > 0 and integers n", the noun has names of its own.
        if description is None or (not verb and cursor.peek() in ("§n", "§s")):
            cursor.at = start
            if cursor.peek() == "§s" or (
                self._may_conclude() and not (self._mode == "for" and cursor.peek(1) != "is")
            ):
                return False
            self._add(cursor.advance())
            return True
        is_plural = description.is_plural or (not description.noun and (not verb or verb[0].text != "is"))
        is_complete = len(subjects_of(subjects[-1].text)) > 1 and cursor.codes[start] == "§s"
        if subjects[1:] and (not is_plural or is_complete):
            cursor.at = start
            self._add(cursor.advance())
        elif (
            self._may_conclude()
            and verb
            and cursor.codes[start - 1] == ","
            and not cursor.sees_later(known.phrase("§[rs]"))
        ):
            self._leave(cursor.pieces[start : cursor.at], ASSERT)
        else:
            self._add(subjects, description)
        return True

    def _named(self, description: Description, start: int) -> bool:
        """As in "positive integers m and n", where the names follow."""
        cursor = self._cursor
        if cursor.peek() not in ("§n", "§s"):
            self._leave(cursor.pieces[start : cursor.at])
            return True
        subjects = list(cursor.advance())
        while description.is_plural and (found := cursor.sees(_JOINED)):
            count, before = found[0].count(" "), cursor.at
            following = cursor.pieces[before + count - 1]
            cursor.advance(count)
            has_own_noun = cursor.sees(known.BE) or read_description(cursor, needs_noun=True)
            cursor.at = before
            is_count = all(own.name in "jklmn" for own in subjects_of(following.text))
            is_alike = "and" in found[0] and (description.noun not in ("integer", "natural") or is_count)
            is_number = (
                description.noun in ("real", "integer", "natural") and len(subjects_of(subjects[0].text)) == 1
            )
            if has_own_noun or (following.links and not (is_alike and is_number)):
                break
            subjects.append(cursor.advance(count)[-1])
        read_tails(cursor, description)
        self._add(subjects, description)
        return True

    def _may_conclude(self) -> bool:
        return (
            self._awaits_conclusion
            and not self._cursor.sees_later(known.THEN)
            and not (self._cursor.sees_later(known.CHANCE))
        )

    def _is_conclusion(self, formula: Piece) -> bool:
        """Of a relation within a hypothesis, where no word says that the conclusion begins."""
        cursor, before = self._cursor, self._cursor.peek(-1)
        is_simple = cursor.peek() != "§r"
        is_last = not any(code in _RELATIONS for code in cursor.codes[cursor.at + 1 :])
        if self.sentence.conclusions:
            is_apart = before == LINE or (before == "and" and cursor.peek(-2) == ",")
            has_own = any(cursor.sees(known.OPENINGS[mode], 1) for mode in ("for", "if"))
            has_own |= (cursor.peek(1), cursor.peek(2)) == (GAP, "§s") and self._is_appended
            is_open = before in (",", "and", GAP) and self._mode != "where" and not self._is_restricting
            if not is_simple and is_open and not (is_apart or has_own or self._mode == "if"):
                self._leave([], ASSERT)
            return not is_simple and self._mode != "where" and (is_apart or (is_open and has_own))
        if self._mode == "let" and formula.is_display and not (self._is_restricting or is_simple):
            # As in "Taking t = 1, ...".
            return not definition_in(formula.text) and (before == "," or self._leftover_end == cursor.at)
        if not self._may_conclude():
            return False
        is_direct = before.startswith("§") or before in (":", GAP, LINE, ")")
        if (
            formula.is_display
            and not (is_simple and not is_last)
            and before not in ("and", "all", "for", "if")
        ):
            return is_direct or before == "," or not self._is_restricting
        if before != "," and not is_direct:
            return False
        if not is_simple and cursor.peek(1) == "," and cursor.peek(2) == "§r":
            # It may as well be one more hypothesis.
            self._leave([], ASSERT)
            return False
        return is_last or not is_simple or cursor.peek(1) not in (",", "and")

    def _conclude(self, formula: Piece, shape: Shape | None = None, *, is_apart: bool = False) -> None:
        if self._chance and not shape:
            if self.sentence.conclusions:
                self._leave([], ASSERT)
            formula = _formula(rf"\Pr\left({formula.text}\right) \ge {self._chance.text}", formula)
        self._set_mode(ASSERT)
        self._owners, self._neighbours = [], []
        self.sentence.conclusions.append(Conclusion(formula, shape, is_apart=is_apart))

    def _relation(self) -> bool:
        cursor, conclusions = self._cursor, self.sentence.conclusions
        if (code := cursor.peek()) not in _RELATIONS:
            return False
        formula, before = cursor.pieces[cursor.at], cursor.peek(-1)
        if formula.goes_on and conclusions:
            self._conclude(cursor.advance()[0], is_apart=True)
            return True
        is_apart = before == LINE or (before == "and" and cursor.peek(-2) == ",")
        is_explained = before == "," and known.CONSEQUENCE.search(
            " ".join(cursor.codes[max(cursor.at - 4, 0) : cursor.at])
        )
        is_appended = (
            self._mode == ASSERT and bool(conclusions) and before in (GAP, ",", "(") and not is_explained
        )
        if is_appended and code == "§s":
            # As in "f(x) < 1, \quad x > 0".
            last, names = conclusions[-1].formula.text, {own.name for own in subjects_of(formula.text)}
            if names & stems_in(last) and names.isdisjoint(own.name for own in subjects_of(last)):
                self._set_mode("for")
                self._is_appended = True
        if code == "§d" and self._mode == ASSERT:
            self.sentence.clauses.append(Clause("let", tuple(cursor.advance())))
        elif code == "§d":
            self._add(cursor.advance())
        elif (
            self._mode == ASSERT
            and (code == "§s" or definition_in(formula.text))
            and self._leftover_end == cursor.at
            and not formula.is_display
        ):
            self._leave(cursor.advance())
        elif self._mode == ASSERT or self._is_conclusion(formula):
            self._conclude(cursor.advance()[0], is_apart=is_apart)
            if is_appended and (code == "§s" or not stems_in(sides_of(formula.text)[0][-1])):
                conclusions[-1].may_be_condition = True
                for other in conclusions[:-1]:
                    other.possible.append(Clause("if", (formula,)))
        else:
            self._add(cursor.advance())
        return True


def read_sentence(pieces: Sequence[Piece], mode: str = ASSERT, previous: Piece | None = None) -> Sentence:
    """`previous` is the last conclusion, which words such as "equality holds" refer to."""
    return _Parser(pieces, mode, previous).parse()

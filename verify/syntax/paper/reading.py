"""Reads a whole paper into passages: its statements, and the steps of their proofs."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import zip_longest
from pathlib import Path

from verify.errors import InputError
from verify.syntax.paper.meaning.frames import comment_key, frame_of
from verify.syntax.paper.meaning.notation import (
    Entry,
    Notation,
    entries_of_comment,
    entries_of_file,
    macros_of,
)
from verify.syntax.paper.meaning.parts import Part, Translator
from verify.syntax.paper.meaning.proofs import read_proof
from verify.syntax.paper.meaning.records import Context, Doubt
from verify.syntax.paper.meaning.statements import read_statement
from verify.syntax.paper.meaning.surroundings import Surroundings
from verify.syntax.paper.prose.displays import Link, Piece, stems_of
from verify.syntax.paper.prose.names import stems_in
from verify.syntax.paper.prose.pieces import Unparsed, pieces_of
from verify.syntax.paper.source.expansion import expanded
from verify.syntax.paper.source.outline import Block, outline, unbalanced_braces
from verify.syntax.paper.source.text import Place, Problem, Text

_OTHER_FORMATS = (".pdf", ".docx", ".doc", ".zip", ".gz", ".tar", ".dvi", ".ps")
_REFERENCE = re.compile(r"\\(?:c|C|auto|name)?ref\*?\{([^{}]*)\}")
_OPEN_FORMULA = re.compile(r"this (?:\$|\\[(\[]|(?:align|equation|gather))")
_NUMBERED = re.compile(r"\b(Theorem|Lemma|Proposition|Corollary|Claim)[ ~]+([A-Z]?[0-9.]*[0-9A-Z])\b")


@dataclass
class Passage:
    """A statement, or one relation in its proof."""

    id: str
    # These two are of the statement. Without a \label, the label is the title.
    label: str
    title: str
    step: int | None
    place: Place
    # As the author wrote it.
    text: str
    parts: list[Part]
    # What stands in brackets after the title.
    note: str = ""


@dataclass
class Paper:
    passages: list[Passage] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)


@dataclass
class _Proved:
    """A statement, as its proof needs it."""

    passage: Passage
    context: Context
    steps: int = 0
    has_proof: bool = False


class _Reading:
    def __init__(self, text: Text, entries: Sequence[Entry], comments: Sequence[tuple[int, Entry]]) -> None:
        self._text, self._blocks = text, list(outline(text))
        self.paper = Paper(problems=[problem for _, problem in text.problems])
        self._notation = Notation(text.expand)
        self._faults: dict[int, Problem] = {}
        for entry in entries:
            self._notation.add(entry)
        self._add_comments(comments)
        self._require_labels([*entries, *(entry for _, entry in comments)])
        self._around, later = Surroundings(text.place), Surroundings(text.place)
        self._translator = Translator(self._around, self._notation, later)
        for block in (own for own in self._blocks if own.kind == "definition"):
            later.read_definition(self._pieces(block, is_silent=True) or [])
        self._ids: Counter[str] = Counter()
        self._statements: dict[str, _Proved] = {}
        self._by_block: dict[int, _Proved] = {}
        self._last: _Proved | None = None
        self._section = ""

    def _add_comments(self, comments: Sequence[tuple[int, Entry]]) -> None:
        claims = [own for own in self._blocks if own.kind == "claim"]
        for position, entry in comments:
            at = bisect_right(claims, position, key=lambda own: own.opening) - 1
            is_inside = at >= 0 and not self._text.string[claims[at].end : position][:200].strip()
            block = claims[at] if is_inside else None
            self._notation.add(entry, comment_key(block) if block else "")

    def _require_labels(self, entries: Sequence[Entry]) -> None:
        known = {name for own in self._blocks if own.kind == "claim" for name in (own.label, own.title)}
        for entry in (own for own in entries if own.table == "assume" and own.key and own.key not in known):
            raise entry.error("no statement has this label")

    def _pieces(self, block: Block, *, is_silent: bool = False) -> list[Piece] | None:
        """None if it is bad input, which is then noted."""
        problems = self._text.problems_in(block.opening, block.end) if block.kind != "text" else []
        problems = [
            own
            for own in problems
            if not any(own in self._text.problems_in(c.opening, c.end) for c in block.children)
        ]
        try:
            if block.fault:
                raise Unparsed(block.fault, block.opening)
            if not problems:
                return self._notation.reworded(pieces_of(block.body(self._text), block.start))
        except Unparsed as why:
            problems = [Problem(self._text.place(why.position), why.reason)]
            # Running text may open a list in one paragraph and close it in the next.
            is_certain = (
                block.fault
                or block.kind not in ("text", "aside", "section")
                or _OPEN_FORMULA.match(why.reason)
            )
            self.paper.problems += problems * bool(is_certain and not is_silent)
        self._faults[id(block)] = problems[0]
        return None

    def _add(
        self, label: str, title: str, step: int | None, place: Place, text: str, parts: list[Part]
    ) -> Passage:
        id = re.sub(r"[^a-z0-9_.+-]+", "-", label.lower()).strip("-.+")[:100] or "statement"
        id += f".step-{step}" * bool(step)
        self._ids[id] += 1
        id += f".{self._ids[id]}" * (self._ids[id] > 1)
        self.paper.passages.append(Passage(id, label, title, step, place, text, parts))
        return self.paper.passages[-1]

    def read(self) -> Paper:
        has_statements = any(own.kind == "claim" for own in self._blocks)
        gaps = self._text.gaps[::-1]
        for block, following in zip_longest(self._blocks, self._blocks[1:]):
            while gaps and gaps[-1][0] <= block.opening:
                problem = gaps.pop()[1]
                self._around.gap = Doubt(problem.message, problem.place, "and may say what this symbol is")
            pieces = self._pieces(block)
            if block.kind == "claim":
                self._statement(block, pieces, following)
            elif pieces is None and block.kind != "section":
                self._pass_over(block)
            elif block.kind == "proof" and (has_statements or not pieces):
                self._proof(block, pieces or [])
            elif block.kind == "section":
                self._around.begin_section(pieces or [], is_major=block.title in ("section", "chapter"))
                self._section, self._last = block.body(self._text), None
            elif block.kind == "definition":
                self._around.read_definition(pieces or [])
            elif block.kind == "assumption":
                self._around.read_assumption(pieces or [], block.label)
            else:
                if not has_statements:
                    self._loose_formulas(pieces or [])
                self._around.read_running(pieces or [], is_aside=block.kind == "aside")
        self.paper.problems += unbalanced_braces(self._text, self._blocks)
        self.paper.problems += [
            Problem(own.place, f"[words] {own.key}: the paper has no such phrase")
            for own in self._notation.unused.values()
        ]
        return self.paper

    def _pass_over(self, block: Block) -> None:
        """Of a block that cannot be parsed, only its symbols are known."""
        body, fault = block.body(self._text), self._faults[id(block)]
        # A dollar may be missing, so all but the words after the first formula's start may be mathematics.
        start = re.search(r"\$|\\[(\[]|\\begin|$", body)
        stems = stems_in(re.sub(r"(?<![\\a-zA-Z])[a-zA-Z]{3,}", " ", body[start.start() if start else 0 :]))
        is_assuming = block.kind == "text" and re.search(r"(?i)\b(?:throughout|assume|from now on)\b", body)
        if block.kind != "proof":
            self._around.pass_over(
                stems,
                Doubt(fault.message, fault.place, "so that passage was not read"),
                "assumption" if is_assuming else block.kind,
            )

    def _statement(self, block: Block, pieces: list[Piece] | None, following: Block | None) -> None:
        place, stems = self._text.place(block.opening), stems_of(pieces or [])
        after = self._pieces(following, is_silent=True) if following and following.kind == "text" else None
        context = frame_of(block, place, stems, after or [], self._around, self._notation)
        if pieces is None:
            fault = self._faults[id(block)]
            parts = [Part(fault.place, "", unread=fault.message)]
            context.doubts.append(Doubt(fault.message, fault.place, "so the statement was not read"))
        else:
            statement = read_statement(pieces, self._around, context)
            is_void = any(own.why != Doubt.why for own in statement.unread)
            parts = [
                self._translator.part(own.formula.text, self._text.place(own.formula.start), given, own.shape)
                for own, given in statement.conclusions
                if not is_void
            ]
            parts += [
                Part(own.place, "", unread=str(own), unknowns=(own.unknown,) if parts and own.unknown else ())
                for own in statement.unread
            ]
            context = replace(statement.context, stated=stems)
            self._around.note_statement(context)
        parts = parts or [Part(place, "", unread="it asserts no formula")]
        text = self._text.as_written(block.start, block.end)
        passage = self._add(block.label or block.title, block.title, None, place, text, parts)
        passage.note = block.note
        proved = self._by_block[id(block)] = _Proved(passage, context)
        self._statements |= dict.fromkeys(filter(None, (block.label, block.title)), proved)
        self._last = proved if not block.parent else self._last

    def _named_in(self, words: str) -> _Proved | None:
        names = [*_REFERENCE.findall(words), *map(" ".join, _NUMBERED.findall(words))]
        return self._statements.get(names[0].strip()) if len(names) == 1 else None

    def _proof(self, block: Block, pieces: list[Piece]) -> None:
        is_named = _REFERENCE.search(block.note) or _NUMBERED.search(block.note)
        siblings = [
            own
            for own in (block.parent.children if block.parent else ())
            if own.kind == "claim" and own.end <= block.opening
        ]
        proved = (
            self._by_block.get(id(siblings[-1])) if siblings else self._last or self._named_in(self._section)
        )
        proved = self._named_in(block.note) if is_named else proved
        place = self._text.place(block.opening)
        if proved is None:
            self.paper.problems.append(
                Problem(place, "it is not clear what this proves, so its steps are not checked")
            )
            return
        context, own = proved.context, proved.passage
        if proved.has_proof and not is_named:
            context = context.extended(
                [], [Doubt(block.title, place, f"may be of another statement than {own.title}")]
            )
        elif block.note and not re.fullmatch(
            r"(?i)\s*(?:proof\.?)?(?: ?of [a-z]*[ ~]*(?:\\\w+\{[^{}]*\}|[\w.]+)\.?)?\s*", block.note
        ):
            context = context.extended([], [Doubt(block.note, place, "is the title of the proof")])
        proved.has_proof = True
        for link, given in read_proof(pieces, self._around, context):
            proved.steps += 1
            place = self._text.place(link.start)
            self._add(
                own.label,
                own.title,
                proved.steps,
                place,
                " ".join(link.text.split()),
                [self._step(link, place, given)],
            )

    def _step(self, link: Link, place: Place, given: Context | None, *, is_loose: bool = False) -> Part:
        if given is None:
            return Part(place, link.text, unread="it was taken for an assumption")
        return self._translator.part(link.text, place, given, is_loose=is_loose)

    def _loose_formulas(self, pieces: list[Piece]) -> None:
        """In a text without statements, each relation that a sentence asserts counts as one."""
        for link, given in read_proof(pieces, self._around, Context(), is_inline=True):
            place = self._text.place(link.start)
            title = f"Formula {len(self.paper.passages) + 1}"
            part = self._step(link, place, given, is_loose=True)
            self._add(title, title, None, place, " ".join(link.text.split()), [part])


def _comments(text: Text) -> Iterator[tuple[int, Entry]]:
    for position, place, entry in text.directives:
        yield from ((position, own) for own in entries_of_comment(entry, place))


def read_paper(path: Path, notation: Path | None = None) -> Paper:
    """Raises `InputError` if the main file or the notation cannot be used, or if the paper is too large."""
    if path.suffix.lower() in _OTHER_FORMATS:
        raise InputError(f"{path} is not read: give the paper's main .tex file, or Markdown")
    entries = entries_of_file(notation) if notation else []
    text = expanded(path, macros_of(entries))
    if own := macros_of([entry for _, entry in _comments(text)]):
        text = expanded(path, own | macros_of(entries))
    return _Reading(text, entries, list(_comments(text))).read()

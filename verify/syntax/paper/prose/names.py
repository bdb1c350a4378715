"""The symbols that a formula mentions, and those that it is about."""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from verify.syntax.latex.layout.boxes import Box, Row, Unread, label, split
from verify.syntax.latex.layout.grammar import boxes_of
from verify.syntax.latex.layout.vocabulary import ACCENTS, GREEK, OPERATORS, RELATIONS
from verify.syntax.latex.meaning.names import spelled
from verify.syntax.paper.prose.outermost import outermost, sides_of
from verify.syntax.typed.tokens import spelled_out

_ACCENT = "|".join(re.escape(command) for command in ACCENTS)
_SYMBOL = re.compile(
    r"\\(?:begin|end|label|ref|eqref)\{[^{}]*\}|\\mathbb[m]?\s*\{?[A-Z1]"
    r"|\\(?:operatorname\*?|math(?:rm|sf|it)|text(?:rm|up)?)"
    r"\s*\{\s*(?P<word>[a-zA-Z]{2,}|[a-zA-Z]+ [^{}$]*)\s*\}"
    rf"|(?:(?P<accent>{_ACCENT}|\\cal)(?![a-zA-Z])[\s{{]*)?(?:\\(?P<command>[a-zA-Z]+)|(?P<letter>KL|TV|[^\W\d_]))"
)
# The stems that are no variables.
STANDARD_STEMS = frozenset({"e", "pi", *OPERATORS})


class Subject(NamedTuple):
    name: str
    latex: str
    # Of a list such as x_1, …, x_n: the n. Its name is then x.
    size: str = ""

    @property
    def entry(self) -> str:
        """In a condition, it stands for each member of a list."""
        return f"{self.latex}_i" if self.size else self.latex


@lru_cache(maxsize=4096)
def stems_in(text: str) -> frozenset[str]:
    """Each letter with its accent, and each word such as KL."""
    found = set()
    for own in _SYMBOL.finditer(text):
        command = own["command"] or ""
        word = command.removeprefix("var") if command.removeprefix("var") in GREEK else command
        if own["letter"]:
            word = spelled_out(unicodedata.normalize("NFKC", own["letter"]))
        if own["word"] or own["letter"] or word in GREEK or word in OPERATORS:
            found.add(
                own["word"] or word + (f"_{ACCENTS.get(own['accent'], 'cal')}" if own["accent"] else "")
            )
    return frozenset(found)


def row_of(text: str) -> Row:
    """Empty if it cannot be parsed."""
    try:
        return boxes_of(text, stems_in(text) & {"KL", "TV"})
    except (Unread, RecursionError):
        return []


def _list(text: str, first: Box, size: Row | None) -> Subject:
    latex = text[first.start : first.end].rpartition("_")[0]
    return Subject(first.text, latex, text[size[0].start : size[-1].end].strip("{} ") if size else "n")


@lru_cache(maxsize=4096)
def names_in(text: str) -> tuple[Subject, ...]:
    """Empty unless `text` is nothing but names, as "x, y" and "x_1, …, x_n" are."""
    row = row_of(text)
    if len(row) == 1 and row[0].is_fence("()", "{}") and row[0].rows[0]:
        whole, row = row[0], row[0].rows[0]
        if len(row) == 1 and label(whole.sub) == f"{label(row[0].sub)}=1" and label(whole.sup).isalnum():
            return (_list(text, row[0], whole.sup),)
        if whole.has_scripts or not any(box.is_sign("...") for box in row):
            return ()
    try:
        boxes = [part[0] if len(part) == 1 else None for part in split(row, (",",))[0]]
    except Unread:
        return ()
    found: list[Subject] = []
    while boxes:
        if (box := boxes.pop(0)) is None or box.kind != "letter" or box.text == "inf":
            return ()
        shown = 0 if label(box.sub) != "1" else 2 if boxes and boxes[0] and label(boxes[0].sub) == "2" else 1
        if shown and (dots := next(iter(boxes[shown - 1 :]), None)) and dots.is_sign("..."):
            last = next(iter(boxes[shown:]), None)
            if boxes[shown:] and not (last and last.text == box.text and label(last.sub).isalnum()):
                return ()
            found.append(_list(text, box, last.sub if last else None))
            del boxes[: shown + 1]
        elif (name := spelled(box)) and label(box.sup) in ("", "*", "star"):
            found.append(Subject(name, text[box.start : box.end]))
        else:
            return ()
    return tuple(found)


def is_range(text: str) -> bool:
    """As the right side of k = 1, …, n is, and that of x = (x_1, …, x_n) is not."""
    return not re.fullmatch(r"\d+(?:,\d{3})+", text) and any(own[0] == "," for own in outermost(text))


def subjects_of(text: str) -> tuple[Subject, ...]:
    """The names that a formula lists, bounds or places in a set."""
    sides, signs = sides_of(text)
    if signs[:1] in ([], ["in"], [":"], ["sim"], ["subset"]) or (signs == ["=", "in"] and names_in(sides[1])):
        return names_in(sides[0])
    if signs == ["="]:
        is_listed = re.search(r"\\[lc]?dots|\.\.\.", sides[1]) and "," in sides[1]
        return names_in(sides[0]) if is_listed or is_range(sides[1]) else ()
    named = tuple(own for side in sides for own in names_in(side))
    if signs in (["ll"], ["perp"]) or {*signs} == {"to"}:
        return named if all(map(names_in, sides)) and signs != ["to"] else ()
    others = frozenset().union(*(stems_in(side) for side in sides if not names_in(side)))
    if not {*signs} <= {*RELATIONS} - {"="} or any(own.name in others for own in named):
        return ()
    return named if names_in(sides[0]) or signs[1:] or not stems_in(sides[0]) else ()

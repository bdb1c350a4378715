"""Reads a description such as "two independent random variables with values in [0, 1]"."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate

from verify.syntax.paper.prose import vocabulary as known
from verify.syntax.paper.prose.displays import Piece
from verify.syntax.paper.prose.names import names_in, subjects_of
from verify.syntax.paper.prose.outermost import sides_of
from verify.syntax.paper.prose.pieces import REFERENCE

_SEPARATOR = known.phrase(",|and|, and")
_COUNT = known.phrase("§n(?= [a-z])")


def code_of(piece: Piece) -> str:
    """As `vocabulary` describes it."""
    if piece.kind != "formula":
        word = unicodedata.normalize("NFKC", piece.text).lower().replace("’", "'")
        return REFERENCE if word.startswith(REFERENCE) else re.sub("-+|–", "-", word).replace(" ", "")
    signs = sides_of(piece.text)[1]
    if signs[:1] == [":="] or signs == ["=:"] or signs[:2] == [":", "mapsto"]:
        return "§d"
    if piece.links:
        return "§s" if subjects_of(piece.text) else "§r"
    return "§n" if names_in(piece.text) else "§t"


class Cursor:
    """A place in a sentence."""

    def __init__(self, pieces: Sequence[Piece]) -> None:
        self.pieces, self.at = pieces, 0
        self.codes = list(map(code_of, pieces))
        self.code = "".join(f"{code} " for code in self.codes)
        self._offsets = list(accumulate((len(code) + 1 for code in self.codes), initial=0))

    def peek(self, ahead: int = 0) -> str:
        return self.codes[self.at + ahead] if 0 <= self.at + ahead < len(self.codes) else ""

    def sees(self, pattern: re.Pattern[str], ahead: int = 0) -> re.Match[str] | None:
        return pattern.match(self.code, self._offsets[max(min(self.at + ahead, len(self.codes)), 0)])

    def sees_later(self, pattern: re.Pattern[str]) -> bool:
        return any(self.sees(pattern, ahead) for ahead in range(min(len(self.codes) - self.at, 200)))

    def take(self, pattern: re.Pattern[str]) -> Sequence[Piece]:
        """The pieces that match here, which are then behind."""
        found = self.sees(pattern)
        return self.advance(found[0].count(" ") if found else 0)

    def take_any(self, patterns: Mapping[str, re.Pattern[str]]) -> tuple[str, Sequence[Piece]] | None:
        return next(((name, own) for name, pattern in patterns.items() if (own := self.take(pattern))), None)

    def advance(self, count: int = 1) -> Sequence[Piece]:
        self.at += count
        return self.pieces[self.at - count : self.at]


@dataclass
class Description:
    # A key of `vocabulary.NOUNS`, or empty.
    noun: str = ""
    is_plural: bool = False
    is_constant: bool = False
    # Whether it starts with "a", which may mean "some".
    is_indefinite: bool = False
    adjectives: list[str] = field(default_factory=list)
    # For keys of `vocabulary.TAILS`, the LaTeX that follows, if any.
    tails: dict[str, str] = field(default_factory=dict)


def _value(pieces: Sequence[Piece]) -> str:
    numbers = {"zero": "0", "one": "1", "unit": "1"}
    values = [own.text if own.kind == "formula" else numbers.get(own.text, "") for own in pieces]
    return next(filter(None, reversed(values)), "")


def read_tails(cursor: Cursor, description: Description) -> None:
    while True:
        start = cursor.at
        cursor.advance(cursor.peek() == "," and cursor.peek(1) in ("with", "taking"))
        cursor.advance(cursor.peek() == "each")
        found = cursor.take_any(known.TAILS)
        is_copy = found and found[0] == "of" and code_of(cursor.pieces[start - 1]) == "copies"
        if not found or (found[0] == "of" and not is_copy) or description.tails.get(found[0]):
            cursor.at = start
            return
        description.tails[found[0]] = _value(found[1]) * (found[0] != "plain")


def read_description(cursor: Cursor, *, needs_noun: bool) -> Description | None:
    """None if there is none here, and then the cursor stays."""
    start, found = cursor.at, Description(is_indefinite=cursor.peek() in ("a", "an"))
    while cursor.take(known.DETERMINER):
        pass
    if not needs_noun and any(cursor.sees(own, 1) for own in known.ADJECTIVES.values()):
        cursor.take(_COUNT)
    end = start
    while not found.noun:
        if noun := cursor.take_any(known.NOUNS):
            found.noun, found.is_plural = noun[0], noun[1][-1].text.endswith("s")
            found.is_constant = noun[1][-1].text.startswith("constant")
        elif adjective := cursor.take_any(known.ADJECTIVES):
            found.adjectives.append(adjective[0])
            found.tails |= {"values": _value(adjective[1])} if adjective[0] == "valued" else {}
            found.tails |= (
                {"parameter": _value(adjective[1])}
                if adjective[1][-1].text == ")" and adjective[0] != "iid"
                else {}
            )
        elif not (found.adjectives and cursor.at == end and cursor.take(_SEPARATOR)):
            break
        end = cursor.at if noun or adjective else end
    cursor.at = end
    # As in "for positive a and b".
    is_bare = bool(found.adjectives) and not found.noun and cursor.peek() in ("§n", "§s")
    found.is_plural |= is_bare and needs_noun
    if needs_noun and not (found.noun or is_bare):
        cursor.at = start
        return None
    read_tails(cursor, found)
    return found if cursor.at > start else None

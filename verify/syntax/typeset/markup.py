"""Pieces of MathML, and how they are put side by side."""

from __future__ import annotations

import re
import unicodedata
from contextlib import suppress
from html import escape, unescape
from typing import NamedTuple

# How tightly a formula binds. An `OPEN` one, such as a sum over i, reaches to the end of its term.
IF, OR, AND, NOT, RELATION, SUM, SIGN, OPEN, PRODUCT, FRACTION, POWER, ATOM = range(12)
# In characters: what surely fits a printed line, with room for a fence or a fraction around it.
LONGEST_UNBROKEN = 44
THIN_SPACE = '<mspace width="0.17em"></mspace>'
_TALL = ("<mfrac", "<mtable", "<munder", "∫")


class TooLongToShow(Exception):
    """The formula would not fit on a page."""


class Written(NamedTuple):
    # Browsers do not break a formula, so it is kept in pieces that a line may end between.
    pieces: tuple[str, ...]
    binding: int = ATOM

    @property
    def row(self) -> str:
        return tag("mrow", *self.pieces)

    @property
    def width(self) -> int:
        return sum(map(width_of, self.pieces))

    @property
    def markup(self) -> str:
        return "".join(f'<math displaystyle="true">{piece}</math>' for piece in self.pieces)


def plain(markup: str) -> str:
    return unescape(re.sub("<[^>]*>", "", markup))


def width_of(markup: str) -> int:
    return len(plain(markup))


def tag(name: str, *children: str) -> str:
    return f"<{name}>{''.join(children)}</{name}>"


def leaf(name: str, content: object) -> str:
    return tag(name, escape(str(content)))


def whole(markup: str, binding: int = ATOM) -> Written:
    return Written((markup,), binding)


def linked(key: str, markup: str) -> str:
    """The first name in `markup` leads to its definition. Only HTML has links that every browser follows."""
    return re.sub(r"(<mi[^>]*>)([^<]*)", rf'\1<a href="#def:{key}">\2</a>', markup, count=1)


def side_by_side(*parts: Written | str, binding: int = ATOM) -> Written:
    """One piece if that is short. Otherwise a line may end wherever it could within a part."""
    pieces = [""]
    for part in parts:
        first, *rest = (part,) if isinstance(part, str) else part.pieces
        pieces[-1:] = [pieces[-1] + first, *rest]
    joined = Written(tuple(pieces), binding)
    return whole(joined.row, binding) if joined.width <= LONGEST_UNBROKEN else joined


def fence(sign: str, *, stretches: bool = False) -> str:
    return f'<mo stretchy="{str(stretches).lower()}" lspace="0" rspace="0">{escape(sign)}</mo>'


def fenced(inside: Written, fences: str = "()") -> Written:
    is_tall = inside.width <= LONGEST_UNBROKEN - 2 and any(mark in inside.row for mark in _TALL)
    return side_by_side(fence(fences[0], stretches=is_tall), inside, fence(fences[1], stretches=is_tall))


def infix(left: Written, symbol: str, right: Written, binding: int) -> Written:
    operator = f'<mo form="infix">{escape(symbol)}</mo>' if symbol else THIN_SPACE
    operator = leaf("mtext", f"\xa0{symbol}\xa0") if symbol.isalpha() else operator
    written = Written((*left.pieces, operator + right.pieces[0], *right.pieces[1:]), binding)
    return side_by_side(written, binding=binding) if binding >= PRODUCT else written


def listed(items: list[Written], separator: str = ",") -> Written:
    pieces: list[str] = []
    for item in items:
        pieces[-1:] = [*(piece + leaf("mo", separator) for piece in pieces[-1:]), *item.pieces]
    return side_by_side(Written(tuple(pieces or [""])), binding=IF)


def _letters(word: str) -> str:
    """A Greek letter for its name."""
    case = "CAPITAL" if word.istitle() else "SMALL"
    with suppress(KeyError):
        return unicodedata.lookup(f"GREEK {case} LETTER {word.upper().replace('LAMBDA', 'LAMDA')}")
    return word


def is_letter(text: str) -> bool:
    """Whether a name and its subscripts are single letters."""
    return all(len(_letters(word)) == 1 for word in re.findall(r"[^\W\d_]+", text))


def name(text: str) -> str:
    """A name with its digits, its indices and what follows an underscore as subscripts."""
    parts = re.fullmatch(r"([^\W\d_]+)(?:_(\w+)|(\d+))?((?:\[\d+\])*)('*)", text)
    if not parts:
        return leaf("mi", text)
    base = leaf("mi", _letters(parts[1]) + "′" * len(parts[5]))
    words = [*filter(None, (parts[2] or parts[3] or "").split("_")), *re.findall(r"\d+", parts[4])]
    scripts = [leaf("mn", word) if word.isdigit() else leaf("mi", _letters(word)) for word in words]
    return tag("msub", base, tag("mrow", leaf("mo", ",").join(scripts))) if scripts else base


def number(words: str) -> Written:
    if words.startswith("-"):
        return whole(tag("mrow", '<mo form="prefix">−</mo>', number(words[1:]).row), SIGN)
    if "/" in words:
        return whole(tag("mfrac", *(leaf("mn", part) for part in words.split("/"))), FRACTION)
    if scientific := re.fullmatch(r"([\d.]+)e\+?(-?\d+)", words):
        power = whole(tag("msup", leaf("mn", 10), number(scientific[2]).row), POWER)
        return power if scientific[1] == "1" else infix(number(scientific[1]), "×", power, PRODUCT)
    return whole(leaf("mn", "∞" if words == "inf" else words))

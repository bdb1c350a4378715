"""Cuts a formula into the statements and the words that it holds, and a chain into its links."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from verify.syntax.latex.layout.vocabulary import PHRASES
from verify.syntax.paper.prose.decorations import RELATION, plain
from verify.syntax.paper.prose.names import names_in, stems_in, subjects_of
from verify.syntax.paper.prose.outermost import LINKING, STATING, outermost, sides_of, sign_of

# The marks for a new line and for a wide space between two formulas.
LINE, GAP = "↵", "⌇"
_GIVING_REASONS = re.compile(r"\{\W*(?:since|by|because|as|using|if|for)\b")
_CONNECTING = {
    *PHRASES,
    "where",
    "with",
    "since",
    "by",
    "because",
    "hence",
    "so",
    "then",
    "thus",
    "a.s",
    "i.e",
}
_WRAPPED = re.compile(r"^\{|\\(?:begin|A?boxed|resizebox|scalebox)")
_OPERATIONS = ("+", "-", "*", "times", "/")


class Link(NamedTuple):
    text: str
    start: int


@dataclass(frozen=True)
class Piece:
    """`words` are those of a \\text, which are still to be split."""

    kind: Literal["word", "mark", "formula", "words"]
    text: str
    start: int
    is_display: bool = False
    # The single relations of a formula that states something.
    links: tuple[Link, ...] = ()
    # Whether its first side is the last of a chain before it.
    goes_on: bool = False
    # Whether it stands beside one row of a display that has several.
    is_beside_a_row: bool = False

    def placed(self, start: int) -> Piece:
        return replace(self, start=start, links=tuple(Link(own.text, start) for own in self.links))


def stems_of(pieces: Iterable[Piece]) -> frozenset[str]:
    return frozenset().union(*(stems_in(own.text) for own in pieces if own.kind == "formula"))


@dataclass
class _Chunk:
    """What stands between two places at which a new statement may begin."""

    before: list[re.Match[str]]
    tokens: list[re.Match[str]] = field(default_factory=list)

    @property
    def states(self) -> bool:
        return any(sign_of(token) in STATING for token in self.tokens)

    @property
    def starts_line(self) -> bool:
        return any(token.lastgroup == "line" for token in self.before)

    @property
    def starts_column(self) -> bool:
        return not self.starts_line and sum(token[0] == "&" for token in self.before) > 1

    def text(self, whole: str) -> str:
        return whole[self.tokens[0].start() : self.tokens[-1].end()]

    def is_remark(self, whole: str) -> bool:
        """Whether it stands beside a line of a chain, as a reason or a condition does."""
        if not (self.before and self.tokens) or self.starts_line or sign_of(self.tokens[0]) in STATING:
            return False
        marks = "".join(token[0] for token in self.before)
        return bool(
            re.search("&|quad", marks) or _GIVING_REASONS.search(marks) or subjects_of(self.text(whole))
        )


def _is_prose(token: re.Match[str]) -> bool:
    """Unlike a name such as \\text{KL}."""
    words = token[0].partition("{")[2][:-1]
    return token.lastgroup == "words" and (
        not re.fullmatch(r"[a-zA-Z0-9-]+", words) or words.lower() in _CONNECTING or "intertext" in token[0]
    )


def _chunks(text: str) -> list[_Chunk]:
    chunks, is_quantified = [_Chunk([])], False
    for token in outermost(text):
        sign = sign_of(token)
        is_stop = sign == "." and not text[token.end() : token.end() + 1].isdigit()
        is_cut = sign in (",", ";", "for") or is_stop or (sign == ":" and is_quantified)
        is_quantified |= sign == "for"
        if is_cut or token.lastgroup in ("line", "gap") or _is_prose(token):
            chunks += [_Chunk([])] * bool(chunks[-1].tokens)
            chunks[-1].before.append(token)
        else:
            chunks[-1].tokens.append(token)
    return chunks


def has_shared_bounds(text: str) -> bool:
    """As in 0 < p, q < 1."""
    sides, signs = sides_of(text)
    if len(signs) != 2 or not {*signs} <= {"<", "<="} or re.search(r"\\q?quad|\\\\|&", sides[1]):
        return False
    names = {own.name for own in names_in(sides[1])}
    return len(names) > 1 and names.isdisjoint(stems_in(f"{sides[0]} {sides[2]}"))


def _is_aside(text: str, chunk: _Chunk) -> bool:
    """As the condition in f(x) < 1 \\quad (x > 0) is."""
    own = chunk.text(text)
    return (
        len(chunk.tokens) == 2 and own[0] + own[-1] == "()" and bool({*sides_of(own[1:-1])[1]} & {*STATING})
    )


def _is_negated_side(rest: list[_Chunk]) -> bool:
    """Whether a line that starts with a minus has a left side of its own, and goes on with no sum."""
    chunk, following = rest[0], rest[1:2]
    has_relation = chunk.states or any(own.states and not own.starts_line for own in following)
    return sign_of(chunk.tokens[0]) == "-" and chunk.before[-1].lastgroup == "line" and has_relation


def _begins_anew(text: str, group: _Chunk, rest: list[_Chunk], has_rows: bool) -> bool:
    """`has_rows` is false where a line break may fall anywhere, as in `multline`."""
    chunk, first = rest[0], sign_of(rest[0].tokens[0])
    if any(token.lastgroup == "words" or sign_of(token) in ("for", ":") for token in chunk.before):
        return True
    if (
        chunk.starts_line
        and group.states
        and (group.is_remark(text) or (has_rows and _is_negated_side(rest)))
    ):
        return True
    if chunk.starts_column and group.states and first in LINKING:
        return True
    has_comma = any(sign_of(token) in (",", ";", ".") for token in chunk.before)
    is_spaced = any(token.lastgroup for token in chunk.before)
    if first in STATING or (first in _OPERATIONS and not (has_comma and chunk.states)):
        return False
    if _is_aside(text, group) or (is_spaced and any(sign_of(token) == "for" for token in group.before)):
        return True
    if not group.states or sign_of(group.tokens[-1]) in (*STATING, *_OPERATIONS, "..."):
        return False
    if is_spaced and _is_aside(text, chunk):
        return True
    # A list of names belongs to the relation after it, and so does the left side of a new line or column.
    stating = next((at for at, own in enumerate(rest) if own.states), None)
    if stating is None or not stating:
        return stating is not None
    if not any(token.lastgroup == "line" or sign_of(token) == "," for token in rest[stating].before):
        return has_comma or is_spaced
    is_list = has_comma and all(own.tokens and names_in(own.text(text)) for own in rest[:stating])
    is_indented = any("quad" in token[0] for token in chunk.before)
    return is_list or (has_rows and chunk.starts_line and rest[stating].starts_line and not is_indented)


def _between(tokens: list[re.Match[str]], start: int, *, is_inner: bool) -> Iterator[Piece]:
    for token in tokens:
        if token.lastgroup == "words":
            words = token[0].partition("{")[2][:-1]
            yield Piece("words", words, start + token.end() - 1 - len(words))
        elif sign_of(token) == "for":
            yield Piece("words", "for all", start + token.start())
        elif not token.lastgroup:
            yield Piece("mark", "," if token[0] == ";" else sign_of(token), start + token.start())
    sorts = {token.lastgroup for token in tokens}
    if is_inner and "words" not in sorts and sorts & {"line", "gap"} and "for" not in map(sign_of, tokens):
        yield Piece("mark", LINE if "line" in sorts else GAP, start + tokens[-1].start())


def _formula(text: str, start: int, is_display: bool, previous: str) -> Piece:
    """A chain that goes on after some words starts from the `previous` side."""
    signs = [token for token in outermost(text) if sign_of(token) in STATING]
    goes_on = previous and signs and not signs[0].start() and sign_of(signs[0]) in LINKING
    prefix = f"{previous} " if goes_on else ""
    # Relations in a system or a box are not read, but must be counted.
    is_wrapped = is_display and _WRAPPED.search(text) and re.search(RELATION, text)
    links = [Link(prefix + text, start)] * bool(signs or is_wrapped)
    if signs and all(sign_of(token) in LINKING for token in signs):
        lefts = [0, *(token.end() for token in signs[:-1])]
        rights = [*(token.start() for token in signs[1:]), len(text)]
        links = [
            Link(prefix * (not left) + text[left:right].strip(), start + sign.start())
            for left, sign, right in zip(lefts, signs, rights, strict=True)
        ]
    return Piece("formula", prefix + text, start, is_display, tuple(links), bool(goes_on))


def continued(pieces: Iterable[Piece]) -> list[Piece]:
    """A formula that starts with a relation or a plus, right after a chain, goes on with that chain."""
    found: list[Piece] = []
    for piece in pieces:
        is_next = piece.kind == "formula" and found and found[-1].links
        sign = next(map(sign_of, outermost(piece.text)), "") if is_next else ""
        if sign in LINKING:
            piece = _formula(piece.text, piece.start, piece.is_display, sides_of(found[-1].text)[0][-1])
        elif sign in ("+", "*", "times"):
            last = found.pop()
            piece = _formula(f"{last.text} {piece.text}", last.start, last.is_display, "")
        found.append(piece)
    return found


def cut(text: str, start: int, *, is_display: bool) -> Iterator[Piece]:
    """The pieces of a formula that starts at that position of the paper."""
    has_rows, text = bool(re.search(r"&|\\begin\{gather", text)), plain(text)
    chunks, letters = _chunks(text), list(text)
    if any(own.starts_column and own.tokens and sign_of(own.tokens[0]) in _OPERATIONS for own in chunks[1:]):
        # Their rows cannot be told apart, and these words leave a doubt.
        yield Piece("word", "columns that go on in the next row", start)
    has_lines = any(own.starts_line and own.tokens for own in chunks)
    groups, is_one = [chunks[0]], has_shared_bounds(text)
    for at, chunk in enumerate(chunks[1:], 1):
        if not chunk.tokens or (
            not is_one and _begins_anew(text, groups[-1], chunks[at : at + 20], has_rows)
        ):
            groups.append(chunk)
            continue
        is_continued = sign_of(chunk.tokens[0]) in STATING
        for token in (own for own in chunk.before if own.lastgroup or is_continued):
            letters[token.start() : token.end()] = " " * len(token[0])
        groups[-1].tokens += chunk.tokens
    text, previous = "".join(letters), ""
    for group in groups:
        is_later = group is not groups[0]
        yield from _between(group.before, start, is_inner=is_later and bool(group.tokens))
        if group.tokens:
            own, at = group.text(text), start + group.tokens[0].start()
            own = own[1:-1] if is_later and _is_aside(text, group) else own
            formula = _formula(own, at, is_display, previous * (not group.starts_column))
            is_remark = group.is_remark(text)
            yield replace(formula, is_beside_a_row=is_remark and has_lines)
            is_chain = formula.links and (not previous or len(formula.links) > 1 or formula.text != own)
            if (is_chain or group.starts_line) and not is_remark:
                previous = sides_of(own)[0][-1]

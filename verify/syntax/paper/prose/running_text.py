"""What a sentence of running text does: whether it defines, names, or speaks of all symbols of a sort."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from verify.syntax.paper.prose import vocabulary as known
from verify.syntax.paper.prose.clauses import Leftover, Sentence
from verify.syntax.paper.prose.descriptions import Cursor
from verify.syntax.paper.prose.displays import Piece
from verify.syntax.paper.prose.heads import definition_in
from verify.syntax.paper.prose.names import stems_in

ANY_SORT = "any"
# For a word, the sorts that an assumption in such words may be about.
ABOUT = {
    word: sorts.split()
    for words, sorts in {
        "measure measures distribution distributions densities": "measure probability",
        "kernel kernels channel channels matrices": "kernel markov posdef",
        "function functions": "function field",
        "vectors sequences": "vector",
        "variables numbers quantities parameters constants scalars reals integers letters symbols": ANY_SORT,
        "variable number quantity parameter angles arithmetic operations computations": ANY_SORT,
    }.items()
    for word in words.split()
}


def without_standing(pieces: Sequence[Piece]) -> list[Piece]:
    cursor, kept = Cursor(pieces), list[Piece]()
    while cursor.peek():
        kept += [] if cursor.take(known.STANDING) else cursor.advance()
    return kept


def unread_words(sentence: Sentence) -> set[str]:
    return {code for own in sentence.leftovers for code in own.codes} - known.NAMING


def only_names(leftover: Leftover) -> bool:
    return leftover.is_title or {*leftover.codes} <= known.NAMING


def with_definitions(pieces: Sequence[Piece]) -> list[Piece]:
    """As in "The logistic loss is l(z) = …"."""
    codes, found = Cursor(pieces).codes, list(pieces)
    for at, piece in enumerate(pieces):
        own = definition_in(piece.text) if codes[at] == "§r" else None
        is_function = own and own[0].parameters and {*own[0].parameters} <= stems_in(own[1])
        if own and is_function and known.INTRODUCING.search(" ".join([*codes[max(at - 9, 0) : at], ""])):
            found[at] = replace(piece, text=f"{own[0].latex} := {own[1]}")
    return found


def is_sweeping(cursor: Cursor) -> bool:
    """Whether it is about all symbols of a sort, as "All variables are positive" is."""
    codes = {*cursor.codes}
    if found := cursor.sees(known.SWEEPING):
        return bool((codes if cursor.peek() == "we" else {*found[0].split()}) & ABOUT.keys())
    is_general = {"every", "all"} & codes or ABOUT.keys() & {*cursor.codes[:2]}
    has_formulas = any(code.startswith("§") for code in codes)
    is_restricting = codes & {*known.SIGNED, "between"} and codes & {"are", "is", "lie", "lies"}
    return bool(is_general and is_restricting and codes & ABOUT.keys() and not has_formulas)

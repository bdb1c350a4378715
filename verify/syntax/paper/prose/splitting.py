"""Cuts a passage into sentences."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from verify.syntax.paper.prose import vocabulary as known
from verify.syntax.paper.prose.descriptions import Cursor
from verify.syntax.paper.prose.displays import LINE, Piece
from verify.syntax.paper.prose.pieces import ITEM, LIST_END
from verify.syntax.paper.prose.sentences import read_sentence

_ITEM_LABEL = known.phrase(r"\( (?:[a-e]|[iv]+|§t) \)")


_AND = known.phrase(f"(?:[,{LINE}] )*(?:and|while|whereas|but)")
_NEW_CASE = known.phrase(f"{_AND.pattern}(?:if|when|whenever|for)(?: [^. ]+){{1,12}}? (?:, §r|then|we have)")


def _ends_a_claim(cursor: Cursor, sentence: list[Piece]) -> bool:
    """As the comma in "A, and if B then C" does."""
    return bool(
        sentence and sentence[-1].links and cursor.sees(_NEW_CASE) and read_sentence(sentence).conclusions
    )


def split_sentences(pieces: Sequence[Piece]) -> Iterator[list[Piece]]:
    """An item and the end of a list each start one."""
    sentence: list[Piece] = []
    labels = Cursor(pieces)
    while labels.peek():
        if _ends_a_claim(labels, sentence):
            yield sentence
            sentence = []
            labels.take(_AND)
        is_label = labels.peek(-1) in ("", ".", ":", ";", ITEM) and labels.sees(_ITEM_LABEL)
        if is_label and len(pieces[labels.at + 1].text) < 5:
            piece = replace(labels.take(_ITEM_LABEL)[0], text=ITEM)
        else:
            [piece] = labels.advance()
        is_mark = piece.kind == "mark"
        if is_mark and piece.text in (ITEM, LIST_END) and sentence and sentence[-1].text != ITEM:
            yield sentence
            sentence = []
        sentence.append(piece)
        if is_mark and piece.text in (".", ";"):
            yield sentence
            sentence = []
    yield from [sentence] * bool(sentence)

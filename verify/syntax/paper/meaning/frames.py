"""What bears on a statement from just outside its text: its title, its neighbours, and added assumptions."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice

from verify.syntax.paper.meaning.notation import Notation
from verify.syntax.paper.meaning.records import Context, Doubt, Hypothesis
from verify.syntax.paper.meaning.surroundings import Surroundings
from verify.syntax.paper.prose.displays import Piece, stems_of
from verify.syntax.paper.prose.names import STANDARD_STEMS
from verify.syntax.paper.prose.splitting import split_sentences
from verify.syntax.paper.source.outline import Block
from verify.syntax.paper.source.text import Place

_LAW = re.compile(r"\b(?:Bernoulli|Gaussian|[Nn]ormal|Poisson|[Bb]inomial|Rademacher)\b(?!['’])")
_RESTRICTING_TITLE = re.compile(r"[<>=]|\\(?:[lg]eq?|in)\b|(?i:\b(?:case|for|when|if|informal)\b)")


def comment_key(block: Block) -> str:
    """Of a statement, for the comments in it. No label has a brace."""
    return f"{{{block.opening}"


def _mistyped(
    assumed: list[Hypothesis], stems: frozenset[str], around: Surroundings, notation: Notation
) -> Iterator[Doubt]:
    """The added assumptions that are about something else than the statement."""
    tables = around.definitions, notation.definitions
    defined = [own.stems for stem in stems for table in tables for own in table.get(stem, {}).values()]
    for own in assumed:
        others = stems_of(own.clause.formulas).difference(stems, *defined, STANDARD_STEMS)
        if foreign := [
            stem for stem in others if not (stem.endswith("_cal") or any(table.get(stem) for table in tables))
        ]:
            yield own.doubt(f"has {min(foreign)}, which is not in the statement")


def frame_of(
    block: Block,
    place: Place,
    stems: frozenset[str],
    after: list[Piece],
    around: Surroundings,
    notation: Notation,
) -> Context:
    """`stems` are those of the statement, and `after` is the paragraph that follows it."""
    keys = dict.fromkeys((block.label, block.title, comment_key(block)))
    assumed = [own for key in keys for own in notation.assumed.get(key, ())]
    doubts = [*_mistyped(assumed, stems, around, notation)]
    if block.parent:
        doubts.append(Doubt(block.parent.title, place, "stands around it, and may assume more"))
    if block.may_assert_nothing:
        doubts.append(Doubt(block.title, place, "may be an assumption or an example, and no claim"))
    if _RESTRICTING_TITLE.search(block.note) or (_LAW.search(block.note) and stems & {*"XYZ"}):
        doubts.append(Doubt(block.note, place, "is its title"))
    for sentence in islice(split_sentences(after), 1):
        if sentence[0].text.lower() in ("here", "where") and stems_of(sentence) & stems:
            doubts.append(around.doubt(sentence, "follows the statement, and may restrict it"))
    return Context(assumed, doubts)

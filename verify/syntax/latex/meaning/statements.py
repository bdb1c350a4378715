"""Logic, chains of relations, and lists such as x, y > 0."""

from __future__ import annotations

import ast
from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import TYPE_CHECKING

from verify.syntax.latex.layout.boxes import Row, Unread, label, operands, split, two_readings
from verify.syntax.latex.layout.vocabulary import ADVICE, BRACKETS, QUAD, RELATIONS, STATING, THICK
from verify.syntax.latex.meaning import arithmetic, functions, measures, sets, trees
from verify.syntax.latex.meaning.ellipses import progression

if TYPE_CHECKING:
    from verify.syntax.latex.meaning.reader import RowReader


def is_statement(row: Row) -> bool:
    while len(row) == 1 and (row[0].is_fence(*BRACKETS) or row[0].kind == "group"):
        row = row[0].rows[0]
    return any(box.is_sign(*STATING) for box in row)


def statement(reader: RowReader, row: Row) -> ast.expr:
    """A number, if the row states nothing."""
    return reader.placed(_connected(reader, row), row[0])


def _connected(reader: RowReader, row: Row) -> ast.expr:
    # A comma before a connective is punctuation.
    words = ("and", "or", "implies", "iff")
    row = [
        a for a, b in zip(row, [*row[1:], row[-1]], strict=True) if not (a.is_sign(",") and b.is_sign(*words))
    ]
    for word in ("iff", "implies"):
        parts, marks = operands(row, (word,))
        if marks[1:]:
            raise two_readings(marks[1], "brackets around the first two parts", "the last two")
        if marks:
            return trees.call(word, *(statement(reader, part) for part in parts))
    for word, twin, op in (("or", "vee", ast.Or), ("and", "wedge", ast.And)):
        parts, marks = operands(row, (word, twin))
        if not all(map(is_statement, parts)):
            # Between numbers, the twin is the larger or the smaller.
            parts, marks = operands(row, (word,))
        for mark, (left, right) in zip(marks, pairwise(parts), strict=True):
            if mark.text == twin and left[-1].kind != "number" and _may_be_one_chain(left, right):
                extreme = r"\max" if word == "or" else r"\min"
                raise two_readings(mark, rf"\l{word} between relations", f"{extreme}(a, b) between numbers")
        if marks and word == "or" and (commas := split(row, (",",))[1]):
            raise two_readings(commas[0], "brackets around the list", "around the alternatives")
        if marks:
            return ast.BoolOp(op(), [statement(reader, part) for part in parts])
    if any(box.is_sign(",") for box in row):
        return _listed(reader, row)
    if row[0].is_sign("not") and row[1:]:
        return ast.UnaryOp(ast.Not(), statement(reader, row[1:]))
    return _relation(reader, row)


def _may_be_one_chain(left: Row, right: Row) -> bool:
    before, after = (label(split(row, RELATIONS)[1]) for row in (left, right))
    return bool(before and after) and not ("<" in before + after and ">" in before + after)


def _listed(reader: RowReader, row: Row) -> ast.expr:
    parts, commas = operands(row, (",",))
    found: list[ast.expr] = []
    subjects: Row = []
    for index, part in enumerate(parts):
        comma = commas[index - 1]
        first, *rest = split(part, STATING)[0]
        if not is_statement(part):
            if part[0].kind == "number" or index == len(commas):
                advice = "write decimals with a point, and a list as in x, y > 0"
                raise Unread(f"this comma is not read: {advice}", comma if index else commas[0])
            subjects += [*part, commas[index]]
            continue
        if found and not (comma.space == QUAD or (subjects or part)[0].space == QUAD):
            _refuse_shared_bounds(reader, parts[index - 1 - len(split(subjects, (",",))[1])], subjects, part)
        if subjects and rest and first:
            for subject in functions.items(reader, [*subjects, *first]):
                found.append(_relation(reader, part, partial(trees.rewritten, subject, lambda _: None)))
        elif subjects:
            raise Unread("this comma is not read: write a list as in x, y > 0", comma)
        else:
            found.append(statement(reader, part))
        subjects = []
    return trees.marked(trees.joined(found), is_list=True)


def _refuse_shared_bounds(reader: RowReader, left: Row, between: Row, right: Row) -> None:
    """0 < x, y < 1 may bound both names on both sides."""
    (*_, last), marks = split(left, RELATIONS)
    (first, *_), others = split(right, RELATIONS)
    are_names = all(len(side) == 1 and side[0].kind == "letter" for side in (last, first))
    is_one_way = marks and others and marks[-1].text[0] == others[0].text[0] in "<>"
    if are_names and is_one_way and last[0].text != "inf":
        names = f"{reader.text(last)}, {reader.text([*between, *first])}"
        apart = rf"{reader.text(left)} \land {reader.text([*between, *right])}"
        raise two_readings(first[0], rf"{names} \in (a, b) for bounds on each", apart)


def _relation(reader: RowReader, row: Row, subject: Callable[[], ast.expr] | None = None) -> ast.expr:
    """`subject` stands in for the first side."""
    parts, marks = operands(row, (*RELATIONS, "in", "notin", "perp", "ll", "to"))

    def side(index: int) -> ast.expr:
        if subject and not index:
            return subject()
        return reader.placed(arithmetic.value(reader, parts[index]), parts[index][0])

    for index, part in enumerate(parts):
        _refuse_gap(part, is_between=0 < index < len(marks))
    signs = [mark.text for mark in marks]
    if signs in (["in"], ["notin"]):
        if (members := sets.members(reader, parts[1])) is None:
            raise Unread(sets.USAGE, parts[1][0])
        holds = members.holding(reader, partial(side, 0))
        return holds if signs == ["in"] else ast.UnaryOp(ast.Not(), holds)
    is_structure = signs == ["perp"] or (len(signs) > 1 and {*signs} == {"to"})
    if is_structure and not subject and all(map(reader.is_random, parts)):
        groups = [functions.together(reader, part) for part in parts]
        return functions.of_chance("independent" if signs == ["perp"] else "markov", groups)
    if signs in (["ll"], ["perp"]) and (found := measures.relation(reader, signs[0], side(0), side(1))):
        return found
    for mark in marks:
        if mark.text == "ll":
            raise Unread(r"\ll is not read: " + ADVICE[r"\ll"], mark)
        if mark.text == "to":
            raise Unread(r"write \lim_{x \to a} for a limit; a Markov chain needs --random X,Y,Z", mark)
        if mark.text not in RELATIONS:
            raise Unread(r"\in stands alone in a relation, and \perp between two random variables", mark)
    if signs.count("!=") > 1:
        raise two_readings(marks[1], r"a \ne b \land b \ne c", r"also a \ne c")
    dots = next((at for at, part in enumerate(parts) if label(part) == "..." and 0 < at < len(marks)), 0)
    sides = [side(index) for index in range(len(parts)) if not dots or index != dots]
    if not dots:
        return _chain(sides, signs)
    alike = sides[:dots] if signs[dots - 1] == signs[dots] else []
    terms = progression(alike, sides[dots], parts[dots][0])
    step = trees.compare(terms.term, signs[dots], terms.at(trees.plus(trees.name(terms.counter), 1)))
    steps = trees.loop(terms.counter, trees.integer(terms.first), trees.plus(terms.last, -1))
    start = dots - terms.shown
    if len({*signs[start : dots + 1]}) > 1:
        raise Unread("the relations around these dots differ", parts[dots][0])
    chains = _chain(sides[: start + 1], signs[:start]), _chain(sides[dots:], signs[dots + 1 :])
    links = [chains[0]] * bool(start) + [trees.call("all", trees.looped(step, [steps]))]
    return trees.marked(trees.joined(links + [chains[1]] * bool(signs[dots + 1 :])), is_list=True)


def _refuse_gap(side: Row, *, is_between: bool) -> None:
    """A wide space may start a condition, as in f(x) < 1 \\quad x > 0, which is no product."""
    for before, box in pairwise(side):
        may_start = box.kind != "sign" or (is_between and box.is_sign("-"))
        if before.ends_value and may_start and box.space >= (THICK if is_between else QUAD):
            raise two_readings(box, r"\text{for} before a condition", "no wide space within a term")


def _chain(sides: list[ast.expr], signs: list[str]) -> ast.expr:
    return (
        ast.Compare(sides[0], [trees.COMPARISONS[sign]() for sign in signs], sides[1:]) if signs else sides[0]
    )

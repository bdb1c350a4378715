"""Values that depend on a condition: `cases` and indicators."""

from __future__ import annotations

import ast
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from verify.syntax.latex.layout.boxes import Box, Row, Unread, split
from verify.syntax.latex.layout.grammar import without_punctuation
from verify.syntax.latex.layout.vocabulary import BRACKETS
from verify.syntax.latex.meaning import sets, trees

if TYPE_CHECKING:
    from verify.syntax.latex.meaning.reader import RowReader

_OPPOSITES = [{ast.Lt, ast.GtE}, {ast.LtE, ast.Gt}, {ast.Eq, ast.NotEq}]


def _condition(reader: RowReader, row: Row, around: Box) -> ast.expr:
    if not trees.is_condition(node := reader.read(row, around)):
        raise Unread("a relation is needed here, such as x > 0", row[0])
    return node


def _are_opposite(a: ast.expr | None, b: ast.expr | None) -> bool:
    match a, b:
        case ast.Compare(left, [op], [right]), ast.Compare(other_left, [other], [other_right]):
            same_sides = trees.is_same(left, other_left) and trees.is_same(right, other_right)
            return same_sides and {type(op), type(other)} in _OPPOSITES
    return False


def cases(reader: RowReader, box: Box) -> ast.expr:
    branches: list[tuple[ast.expr, ast.expr | None]] = []
    for line in filter(None, split(box.rows[0], ("break",))[0]):
        cells = [cell for cell in map(without_punctuation, split(line, ("&",))[0]) if cell]
        if len(cells) != 2 or (branches and branches[-1][1] is None):
            raise Unread(r"write each case as VALUE & CONDITION, and \text{otherwise} only last", line[0])
        value, test = cells[0], cells[1][cells[1][0].is_sign("if", "for") :]
        is_rest = len(test) == 1 and test[0].is_sign("otherwise")
        branches.append((reader.read(value, box), None if is_rest else _condition(reader, test, line[-1])))
    if not branches:
        raise Unread("there are no cases here", box)
    result = trees.over(trees.integer(0), trees.integer(0))
    if branches[-1][1] is None or any(_are_opposite(test, branches[-1][1]) for _, test in branches):
        result = branches.pop()[0]
    else:
        reader.note("where no case applies there is no value, written 0/0")
    if branches[1:]:
        reader.note("the first case that applies counts")
    for then, condition in reversed(branches):
        assert condition
        result = ast.IfExp(condition, then, result)
    return result


def indicator(reader: RowReader, row: Row, at: int) -> tuple[ast.expr, int]:
    box, end = row[at], at + 1
    bracket = row[end] if row[end:] and row[end].is_fence(*BRACKETS) else None
    if box.sub and bracket and (members := sets.members(reader, box.sub)) and not box.sup:
        test, last = members.holding(reader, partial(reader.read, bracket.rows[0], bracket)), bracket
    elif box.sub:
        is_braced = len(box.sub) == 1 and box.sub[0].is_fence(*BRACKETS) and not box.sub[0].has_scripts
        test, last = (
            _condition(reader, box.sub[0].rows[0] if is_braced else box.sub, box),
            replace(box, sub=None),
        )
        if bracket and bracket.text == "()" and len(bracket.rows[0]) == 1:
            raise Unread("this indicator has its relation already: leave out the argument", bracket)
        bracket = None
    elif bracket and not box.has_scripts:
        test, last = _condition(reader, bracket.rows[0], bracket), bracket
    else:
        raise Unread(r"write an indicator as \mathbb{1}\{x > 0\}; a vector of ones is not read", box)
    return reader.scripted(ast.IfExp(test, trees.integer(1), trees.integer(0)), last), end + bool(bracket)

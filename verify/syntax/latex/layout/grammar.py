"""Parses tokens into boxes. The grammar is TeX's: it knows arguments, scripts and brackets, and no sums."""

from __future__ import annotations

import re
from collections.abc import Container, Iterator
from dataclasses import replace
from functools import cache
from typing import Any

import lark
from lark.lexer import Lexer

from verify.syntax.latex.layout import vocabulary as known
from verify.syntax.latex.layout.boxes import Box, Row, Unread, label, operands, split, two_readings
from verify.syntax.latex.layout.tokens import Token, tokens_of

_GRAMMAR = """
row: item*
?item: argument
     | OPEN row CLOSE                   -> fence
     | BEGIN row END                    -> cases
     | item SCRIPT argument             -> scripted
     | item PRIME                       -> primed
?argument: SYMBOL                       -> symbol
     | LBRACE row RBRACE                -> group
     | STYLE argument                   -> styled
     | STACKED argument argument        -> stacked
     | ROOT argument                    -> root
     | INDEXED_ROOT row CLOSE argument  -> indexed_root
%declare SYMBOL OPEN CLOSE BEGIN END SCRIPT PRIME LBRACE RBRACE STYLE STACKED ROOT INDEXED_ROOT
"""


class _Scanned(Lexer):
    def __init__(self, _: object) -> None:
        pass

    def lex(self, tokens: list[Token]) -> Iterator[lark.Token]:  # type: ignore[override]
        return (lark.Token(terminal, box, box.start) for terminal, box in tokens)


def _content(argument: Box) -> Row:
    if argument.kind == "group" and not argument.has_scripts:
        return argument.rows[0]
    return [argument]


@lark.v_args(inline=True)
class _Boxes(lark.Transformer[lark.Token, Any]):
    def row(self, *items: Box) -> Row:
        """Digits come one by one, as TeX takes them, and are joined here."""
        row: Row = []
        for box in items:
            last = row[-1] if row and box.kind == "number" and row[-1].end == box.start else None
            if last and last.kind == "number" and not (last.has_scripts or last.style or box.style):
                row[-1] = replace(box, text=last.text + box.text, start=last.start, space=last.space)
            else:
                row.append(box)
        return row

    def symbol(self, token: lark.Token) -> Box:
        return token.value

    def fence(self, left: lark.Token, row: Row, right: lark.Token) -> Box:
        return replace(left.value, text=left.value.text + right.value.text, end=right.value.end, rows=(row,))

    def cases(self, begin: lark.Token, row: Row, end: lark.Token) -> Box:
        return replace(begin.value, end=end.value.end, rows=(row,))

    def group(self, left: lark.Token, row: Row, right: lark.Token) -> Box:
        whole = replace(left.value, end=right.value.end, rows=(row,))
        parts, marks = operands(row, ("over", "choose"))
        if len(marks) == 1:
            return replace(whole, kind="fraction" if marks[0].text == "over" else "binomial", rows=(*parts,))
        if len(row) == 1 and row[0].sup is None:
            style = "braced" if row[0].kind == "number" else row[0].style
            return replace(row[0], start=whole.start, end=whole.end, space=whole.space, style=style)
        return whole

    def scripted(self, base: Box, mark: lark.Token, argument: Box) -> Box:
        script, is_raised = _content(argument), mark.value.text == "^"
        if (base.sup if is_raised else base.sub) is not None:
            raise two_readings(mark.value, *(f.replace("^", mark.value.text) for f in ("x^{a^b}", "(x^a)^b")))
        if not script:
            raise Unread("this script is empty", argument)
        if is_raised and all(box.is_sign("prime") for box in script):
            return replace(base, primes=base.primes + len(script), end=argument.end)
        if is_raised:
            return replace(base, sup=script, end=argument.end)
        return replace(base, sub=script, end=argument.end)

    def primed(self, base: Box, prime: lark.Token) -> Box:
        return replace(base, primes=base.primes + 1, end=prime.value.end)

    def stacked(self, command: lark.Token, above: Box, below: Box) -> Box:
        head = command.value
        return replace(head, kind=head.text, end=below.end, rows=(_content(above), _content(below)))

    def root(self, command: lark.Token, argument: Box) -> Box:
        return replace(command.value, kind="root", end=argument.end, rows=(_content(argument),))

    def indexed_root(self, command: lark.Token, index: Row, _: lark.Token, argument: Box) -> Box:
        return replace(command.value, end=argument.end, rows=(_content(argument), index))

    def styled(self, command: lark.Token, box: Box) -> Box:
        head, style, inside = command.value, command.value.text, _content(box)
        box = replace(box, start=head.start, space=head.space)
        if style in ("abs", "norm"):
            bars = "||" if style == "abs" else "‖‖"
            return Box("fence", bars, head.start, box.end, (inside,), space=head.space)
        if style in ("bold", "blackboard") and box.text in ("1", "I" if style == "blackboard" else "1"):
            return replace(box, kind="indicator")
        if style == "blackboard" and box.text in known.SETS:
            return replace(box, kind="set")
        if box.kind == "letter" and box.text in known.BLACKBOARD and style == "blackboard":
            return replace(box, kind="operator", text=known.BLACKBOARD[box.text])
        if style == "plain" or (style == "upright" and box.kind != "letter"):
            return inside[0] if len(inside) == 1 and box.kind == "group" else box
        if box.kind != "letter" or box.text == "inf" or style == "blackboard":
            what = "this blackboard letter" if style == "blackboard" else "an accent or a font on this"
            raise Unread(f"{what} is not read", head)
        if style in ("upright", "bold"):
            return replace(box, style=f"{box.style} {style}".strip())
        return replace(box, text=f"{box.text}_{style}")


@cache
def _parser() -> lark.Lark:
    return lark.Lark(_GRAMMAR, start="row", parser="lalr", lexer=_Scanned, transformer=_Boxes())


def boxes_of(text: str, names: Container[str] = ()) -> Row:
    """The formula as one row, without alignment and final punctuation. A comma parts its statements."""
    tokens = tokens_of(text, names)
    _refuse_split_numbers(tokens)
    try:
        row: Any = _parser().parse(tokens)
    except lark.UnexpectedToken as error:
        at = len(text.rstrip()) if error.token.type == "$END" else error.token.value.start
        if "OPEN" in error.expected:
            raise Unread("a script needs something before it", at) from None
        raise Unread(
            r"an argument is missing here; put it in braces, as in x^{n+1} or \sqrt{x}", at
        ) from None
    if not (row := _joined(row)):
        raise Unread("the formula is empty", 0)
    return row


def _refuse_split_numbers(tokens: list[Token]) -> None:
    """TeX sets x^23 as x² 3, which is seldom what was meant."""
    for index, (terminal, mark) in enumerate(tokens):
        if terminal not in ("SCRIPT", "ROOT"):
            continue
        run: Row = []
        for _, box in tokens[index + 1 : index + 12]:
            is_part = box.kind == "number" or (not run and box.is_sign("-"))
            if not is_part or (run and run[-1].end != box.start):
                break
            run.append(box)
        if re.fullmatch(r"-[0-9.]+", number := label(run)):
            raise Unread(f"put this in braces: {mark.text}{{{number}}}", run[0])
        if run[1:]:
            apart = rf"{mark.text}{{{number[0]}}} \cdot {number[1:]}"
            raise two_readings(run[0], f"{mark.text}{{{number}}}", apart)


def without_punctuation(row: Row) -> Row:
    while row and row[-1].is_sign(".", ",", ";") and not row[-1].has_scripts:
        row = row[:-1]
    return row


def _joined(row: Row) -> Row:
    """A line continues the last one if a sign links them."""
    result: Row = []
    # A new column is a wide space, except before a sign.
    columns = [
        replace(box, space=known.QUAD) if before.is_sign("&") and box.kind != "sign" else box
        for before, box in zip([*row[:1], *row], row, strict=False)
    ]
    lines, breaks = split([box for box in columns if not (box.is_sign("&") or _is_blank(box))], ("break",))
    for line, mark in zip(lines, [None, *breaks], strict=True):
        if result and line and mark:
            is_closed = result[-1].ends_value or result[-1].is_sign(",", ".", ";")
            if line[0].is_sign("+", "-") and is_closed and any(box.is_sign(*known.STATING) for box in line):
                if result[-1].ends_value:
                    raise two_readings(line[0], "a comma before the line break", "both parts in one line")
            elif line[0].kind == "sign" and not line[0].is_sign("|", "‖", "not"):
                is_closed, result = False, without_punctuation(result)
            if is_closed:
                result = [
                    *without_punctuation(result),
                    replace(mark, text=",", space=known.QUAD, style="line"),
                ]
        result += line
    return without_punctuation(result)


def _is_blank(box: Box) -> bool:
    return box.kind == "group" and not box.rows[0] and not box.has_scripts

"""Functions that a paper defines, whose arguments may also stand in a subscript, as in R_α(μ, ν)."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from verify.syntax.latex.layout.boxes import Box, Row, Unread, label, operands, split, two_readings
from verify.syntax.latex.meaning import trees
from verify.syntax.latex.meaning.context import Signature

if TYPE_CHECKING:
    from verify.syntax.latex.meaning.reader import RowReader


def arguments_of(bracket: Box) -> tuple[list[Row], str]:
    """The arguments, and a sign for each: a bar if it is given, and else a comma."""
    row = bracket.rows[0]
    bars = [at for at, box in enumerate(row) if box.is_sign("|")]
    if len(bars) == 2 and bars[0] + 1 == bars[1]:
        row = [*row[: bars[0]], replace(row[bars[0]], text=","), *row[bars[1] + 1 :]]
    signs = [",", ";", "mid"] + ["|"] * (len(bars) == 1) + ["‖"] * (len(split(row, ("‖",))[1]) == 1)
    parts, marks = operands(row, signs)
    return parts, "," + "".join("|" if mark.text in ("mid", "|") else "," for mark in marks)


def signature_of(box: Box, marks: str, *, has_indices: bool, has_power: bool = False) -> Signature:
    """The subscript holds arguments if it `has_indices`, and else is part of the name."""
    indices = len(split(box.sub, (",",))[0]) if has_indices and box.sub else 0
    name = box.text + "'" * box.primes + f"_{label(box.sub)}" * bool(box.sub and not indices)
    return Signature(name + f"^{label(box.sup)}" * bool(box.sup and not has_power), indices, marks)


def _candidates(box: Box, bracket: Box | None) -> Iterator[tuple[Signature, list[Row], bool]]:
    """Each with the arguments in the bracket, and whether the superscript is a power."""
    for parts, marks in [*([arguments_of(bracket)] if bracket else []), ([], "")]:
        for has_indices in (False, True):
            for has_power in (False, True):
                yield signature_of(box, marks, has_indices=has_indices, has_power=has_power), parts, has_power


def called(reader: RowReader, row: Row, at: int) -> tuple[ast.expr, int] | None:
    """None unless the letter at `at` is such a function."""
    box, known = row[at], reader.symbols.signatures
    if box.kind != "letter" or box.text in reader.scope or not any(own.stem == box.text for own in known):
        return None
    bracket = row[at + 1] if row[at + 1 :] and row[at + 1].is_fence("()", "[]") else None
    for signature, parts, has_power in _candidates(box, bracket):
        if signature not in known:
            continue
        indices = operands(box.sub or [], (",",))[0] if signature.indices else []
        node: ast.expr = trees.call(
            known[signature], *(_value(reader, part, box) for part in (*indices, *parts))
        )
        if has_power and box.sup:
            if len(parts) == 1 or (parts and not label(box.sup).isdigit()):
                raise two_readings(box, "the power after the bracket", "a definition of this function")
            node = reader.scripted(node, replace(box, sub=None, primes=0))
        return (reader.scripted(node, bracket), at + 2) if parts and bracket else (node, at + 1)
    if box.text in reader.symbols.words:
        raise Unread(f"{reader.text([box])} is not defined with these arguments", box)
    return None


def _value(reader: RowReader, row: Row, around: Box) -> ast.expr:
    """A list in brackets is a vector."""
    is_bracketed = len(row) == 1 and row[0].is_fence("()") and not row[0].has_scripts
    if is_bracketed and (parts := operands(row[0].rows[0], (",",))[0])[1:]:
        return ast.List([reader.read(part, around) for part in parts], ast.Load())
    return reader.read(row, around)

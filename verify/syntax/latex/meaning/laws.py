"""Declarations of random variables, such as X ~ N(m, s²), in the parameters of the typed laws."""

from __future__ import annotations

import ast
import math
from dataclasses import replace

from verify.syntax.latex.layout.boxes import Box, Row, Unread, label, operands, two_readings
from verify.syntax.latex.meaning import functions, names, trees
from verify.syntax.latex.meaning.reader import RowReader

_LAWS = {
    spelling: law
    for law, spellings in {
        "Normal": "N Normal Gaussian",
        "Bernoulli": "Bernoulli Bern Ber",
        "Binomial": "Binomial Binom Bin",
        "Poisson": "Poisson Pois Poi Po",
        "Uniform": "Uniform Unif U",
        "Exponential": "Exponential Exp",
        "Beta": "Beta",
        "Gamma": "Gamma Ga",
        "Geometric": "Geometric Geom Geo",
        "Categorical": "Categorical Cat",
    }.items()
    for spelling in spellings.split()
}
# Authors differ on these, so only the typed spelling, whose convention is documented, is read.
_UNSETTLED = {
    "Gamma": ("Gamma(shape, rate)", "Gamma(shape, 1/scale)"),
    "Geometric": ("Geometric(p), which counts from 0,", "that with X + 1 in the claim"),
    "Categorical": ("Categorical(p), which counts from 0,", "that with X + 1 in the claim"),
}
_USAGE = r"write X, Y for any law, X \sim \mathcal{N}(0, 1) for a named one, or X_1, \dots, X_n \sim ..."


def declared(reader: RowReader, row: Row) -> tuple[list[tuple[str, Box]], Row | None, Row]:
    """The names, the size if they are a sample, and the law."""
    parts = operands([box for box in row if not box.is_sign("iid")], ("sim",))[0]
    heads = operands(parts[0], (",",))[0]
    if parts[2:] or not parts[0]:
        raise Unread(_USAGE, row[0])
    law = parts[1] if parts[1:] else []
    if law[-1:] and law[-1].is_sign(","):
        law = law[:-1]
    if "..." not in map(label, heads):
        return [(names.variable(reader, head, row[0]), head[0]) for head in heads], None, law
    *before, _, last = (head[0] for head in heads)
    stems = {names.variable(reader, [replace(box, sub=None)], box) for box in (*before, last) if box.sub}
    is_counted = [label(box.sub) for box in before] == [str(n + 1) for n in range(len(before))]
    if len(stems) != 1 or not (before and is_counted and last.sub and law) or any(head[1:] for head in heads):
        raise Unread(_USAGE, row[0])
    return [(stems.pop(), before[0])], last.sub, law


def law_of(reader: RowReader, row: Row) -> ast.expr:
    *head, bracket = row
    spelling = label(head).replace("_cal", "")
    if (
        not bracket.is_fence("()", "[]")
        or bracket.has_scripts
        or spelling not in _LAWS
        or not bracket.rows[0]
    ):
        raise Unread(
            f"this is no known law; they are {', '.join([*dict.fromkeys(_LAWS.values())][:7])}", row[0]
        )
    name, inside = _LAWS[spelling], bracket.rows[0]
    if name in _UNSETTLED:
        raise two_readings(row[0], *_UNSETTLED[name], "give it as typed text, without LaTeX")
    if name == "Uniform" and len(inside) == 1 and inside[0].is_fence("[]", "()") and inside[0].rows[0]:
        inside = inside[0].rows[0]
    arguments = functions.items(reader, inside)
    if name == "Normal" and len(arguments) == 2:
        deviation, is_square = _root(arguments[1])
        if spelling != "N" and not is_square:
            raise two_readings(
                row[0], r"\mathcal{N}(m, v) for a variance", r"\mathcal{N}(m, s^2) for a deviation"
            )
        reader.note("the second parameter of 𝒩 is the variance")
        arguments[1] = deviation
    return trees.call(name, *arguments)


def _root(variance: ast.expr) -> tuple[ast.expr, bool]:
    """The deviation, and whether the variance shows itself to be one."""
    match variance:
        case ast.BinOp(ast.Name() | ast.Constant() as base, ast.Pow(), ast.Constant(2)):
            return base, True
        case ast.Constant(int(value)) if math.isqrt(value) ** 2 == value:
            return trees.integer(math.isqrt(value)), value == 1
    return trees.call("sqrt", variance), False

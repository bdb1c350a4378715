"""Functions with and without brackets, the operators of probability, and divergences."""

from __future__ import annotations

import ast
from dataclasses import replace
from itertools import pairwise
from typing import TYPE_CHECKING

from verify.syntax.latex.layout.boxes import Box, Row, Unread, label, operands, split, two_readings, within
from verify.syntax.latex.layout.pairing import paired
from verify.syntax.latex.layout.vocabulary import BRACKETS, CHANCE, DIVERGENCES, NAMED, STATING
from verify.syntax.latex.meaning import trees
from verify.syntax.latex.meaning.ellipses import progression

if TYPE_CHECKING:
    from verify.syntax.latex.meaning.reader import RowReader

_OF_MATRICES = ("det", "trace", "logdet", "inv", "sum", "len", "mean")
_LOGARITHMS = {"2": "log2", "10": "log10", "e": "ln"}
# Letters that are a function where a bracket follows and the caller gives them no other meaning.
_SPECIAL = {"Gamma": "Gamma", "Phi": "normal_cdf"}


def items(reader: RowReader, row: Row) -> list[ast.expr]:
    """The values between commas. Those that dots stand for are one vector."""
    found: list[ast.expr] = []
    pending = operands(row, (",",))[0][::-1]
    while pending:
        if label(part := pending.pop()) != "...":
            found.append(reader.read(part, row[0]))
            continue
        terms = progression(found, reader.read(pending.pop(), part[0]) if pending else None, part[0])
        found[-terms.shown :] = [trees.marked(reader.placed(terms.listed(), part[0]), is_spread=True)]
    return found


def _arguments(reader: RowReader, bracket: Box) -> list[ast.expr]:
    if not bracket.rows[0]:
        raise Unread("a value is missing in these brackets", bracket)
    return items(reader, bracket.rows[0])


def entrywise(reader: RowReader, argument: ast.expr, at: Box) -> ast.expr:
    if reader.rank(argument) == 2:
        raise Unread("this function of a matrix is not read: write it for an entry A_{ij}", at)
    return argument


def _bracket(row: Row, at: int) -> Box | None:
    return row[at] if row[at:] and row[at].is_fence(*BRACKETS) else None


def called(reader: RowReader, name: str, row: Row, at: int, head: Box) -> tuple[ast.expr, int]:
    """A function that needs its brackets. `head` has the scripts that are not part of its name."""
    if (bracket := _bracket(row, at + 1)) is None:
        raise Unread(f"{name} is a function: write {reader.text([row[at]])}(...)", head)
    if head.has_scripts:
        argument, raised = reader.text([bracket]), reader.text(head.sup or [])
        other = "define the inverse, the iterate or the derivative with --let"
        raise two_readings(head, f"{name}{argument}^{{{raised}}} for a power", other)
    return reader.scripted(trees.call(name, *_arguments(reader, bracket)), bracket), at + 2


def applied(reader: RowReader, row: Row, at: int) -> tuple[ast.expr, int]:
    box, bracket = row[at], _bracket(row, at + 1)
    if box.style == "bare" and not bracket:
        advice = "a command needs its backslash, which a shell keeps in single quotes"
        raise two_readings(box, f"\\{box.text}", " ".join(box.text), advice)
    if box.text in DIVERGENCES:
        return _divergence(reader, DIVERGENCES[box.text], row, at, box)
    if box.text in (*CHANCE, "H", "I"):
        return _chance(reader, CHANCE.get(box.text, box.text), row, at)
    name = {"sup": "max", "inf": "min"}.get(box.text) or NAMED[box.text]
    base = None
    if box.sub and name == "log":
        name = _LOGARITHMS.get(label(box.sub), name)
        base = reader.read(box.sub, box) if name == "log" else None
    elif box.sub or box.primes:
        raise Unread(r"a subscript or a prime is not read on this; a derivative is \frac{d}{dx}", box)
    if box.sup and (box.sup[0].kind == "sign" or box.sup[0].is_fence("()")):
        power = f"(\\{box.text} x)^{{{reader.text(box.sup)}}} for a power"
        raise two_readings(box.sup[0], power, r"the inverse or the iterate itself, as in \arcsin")
    if bracket:
        arguments, end = _arguments(reader, bracket), at + 2
        if len(arguments) == 1 and name not in ("max", "min", "abs", "det"):
            _require_end_at_bracket(reader, row, at)
    else:
        argument, end = _operand(reader, row, at)
        arguments = [argument]
    if name in ("max", "min") and arguments[1:]:
        arguments = [trees.call(name, own) if trees.has_mark(own, "is_spread") else own for own in arguments]
    if name not in _OF_MATRICES:
        arguments = [entrywise(reader, own, box) for own in arguments]
    if name == "sign" and len(arguments) == 1:
        again = _arguments(reader, bracket)[0] if bracket else _operand(reader, row, at)[0]
        below = ast.IfExp(trees.compare(again, "<", trees.integer(0)), trees.integer(-1), trees.integer(0))
        node: ast.expr = ast.IfExp(
            trees.compare(arguments[0], ">", trees.integer(0)), trees.integer(1), below
        )
    else:
        node = trees.call(name, *arguments, *filter(None, [base]))
    node = reader.scripted(node, replace(box, sub=None))
    return reader.scripted(node, bracket) if bracket else node, end


def _require_end_at_bracket(reader: RowReader, row: Row, at: int) -> None:
    """A function that needs no brackets may also take more than the bracket after it."""
    head, bracket, following = row[at], row[at + 1], row[at + 2] if row[at + 2 :] else None
    is_sum = any(box.is_sign("+", "-") for box in bracket.rows[0][1:])
    is_continued = following and is_sum and following.is_fence(bracket.text) and head.text in ("log", "ln")
    if bracket.sup is not None or is_continued or (following and following.is_sign("!")):
        whole = reader.text(row[at + 1 : at + 2 + (bracket.sup is None)])
        inner = f"{reader.text([head])}({reader.text(bracket.rows[0])})"
        rest = f"^{{{reader.text(bracket.sup)}}}" if bracket.sup else reader.text(row[at + 2 : at + 3])
        raise two_readings(bracket, f"({inner}){rest}", f"{reader.text([head])}({whole})")


def _operand(reader: RowReader, row: Row, at: int) -> tuple[ast.expr, int]:
    """The argument without brackets of the function at `at`: one factor, or a multiple such as 2x."""
    node, end = reader.factor(row, at + 1, is_operand=True)
    head, first = row[at], row[at + 1]
    if end == at + 2 and not first.has_scripts and (first.kind == "number" or first.text == "pi"):
        while row[end:] and row[end].kind == "letter" and not row[end].space and not _bracket(row, end + 1):
            letter, end = reader.factor(row, end, is_operand=True)
            node = ast.BinOp(node, ast.Mult(), letter)
    if end == len(row):
        return node, end
    sign = row[end].text if row[end].is_sign("*", "times", "/") else ""
    following = row[end + bool(sign) :][:1]
    is_function = bool(following) and following[0].kind in ("operator", "integral")
    if CHANCE.get(head.text) == "E":
        is_over = not reader.is_random(row[end:]) or (bool(following) and following[0].text in CHANCE)
    elif first.kind == "operator" and sign in ("", "/"):
        is_over = is_function and following[0].text in (head.text, first.text) and head.text == first.text
    else:
        is_over = is_function or sign in ("*", "times")
    if is_over or not following or (following[0].kind == "sign" and not sign):
        return node, end
    name, argument, rest = reader.text([head]), reader.text(row[at + 1 : end]), reader.text(row[end:])
    raise two_readings(row[end], f"{name}({argument} {rest})", f"({name} {argument}) {rest}")


def of_letter(reader: RowReader, row: Row, at: int) -> tuple[ast.expr, int] | None:
    """The call that a letter without a meaning of the caller's stands for, as H, D or Γ may."""
    box, bracket = row[at], _bracket(row, at + 1)
    letter, sub = box.text, label(box.sub)
    if reader.is_known(letter) and not (box.sub and bracket and letter in ("D", "d")):
        return None
    if letter == "E" and not bracket and reader.is_random(row[at + 1 : at + 2]):
        if box.style:
            return _chance(reader, letter, row, at)
        raise two_readings(box, r"\mathbb{E}[X] for an expectation", r"E \cdot X")
    if not bracket:
        return None
    inside, plain = bracket.rows[0], replace(box, sub=None)
    has_bars = len(_sides(inside, ("‖",))) == 2
    if letter in ("D", "d", "delta") and sub in DIVERGENCES:
        return _divergence(reader, DIVERGENCES[sub], row, at, plain)
    if letter in ("D", "d") and has_bars and not box.sub:
        return _divergence(reader, "kl", row, at, box)
    # Other subscripts name other divergences, as in D_f and D_H.
    orders = ("alpha", "beta", "gamma", "lambda", "inf", *"apqrst")
    is_order = all(
        own.kind != "operator" and (own.kind != "letter" or own.text in orders)
        for own in within(box.sub or [])
    )
    if letter == "D" and has_bars and box.sub and is_order:
        reader.note("D with a subscript is the Rényi divergence of that order")
        return _divergence(reader, "renyi", row, at, plain, reader.read(box.sub, box))
    is_squared = label(box.sup) == "2" and len(_sides(inside, ("‖", ","))) == 2
    if letter in ("chi", "H") and is_squared and not reader.is_random(inside):
        name = "chi2" if letter == "chi" else "hellinger2"
        return _divergence(reader, name, row, at, replace(box, sup=None))
    is_arithmetic = any(own.is_sign("+", "-") for own in inside) and not any(
        own.is_sign(*STATING, ",", ";") for own in inside
    )
    if letter in ("E", "P", "H", "I") and (
        reader.is_random(inside) or not (is_arithmetic or box.has_scripts)
    ):
        return _chance(reader, letter, row, at)
    if letter in _SPECIAL and not box.sub and not box.primes:
        if letter == "Phi":
            reader.note("Φ is the standard normal distribution function")
        reader.reserved.setdefault(
            letter, reader.doubt(two_readings(box, r"\cdot for a product", "another name"))
        )
        return called(reader, _SPECIAL[letter], row, at, box)
    return None


def _sides(row: Row, signs: tuple[str, ...]) -> list[Row]:
    """Two bars side by side count as a double one."""
    for at, (a, b) in enumerate(pairwise(row)):
        if a.is_sign("|") and b.is_sign("|") and sum(box.is_sign("|") for box in row) == 2:
            return [row[:at], row[at + 2 :]]
    return split(row, signs)[0]


def _divergence(
    reader: RowReader, name: str, row: Row, at: int, head: Box, *order: ast.expr
) -> tuple[ast.expr, int]:
    bracket = _bracket(row, at + 1)
    sides = _sides(bracket.rows[0], ("‖", ",", ";", "mid", "|")) if bracket else []
    if not bracket or len(sides) != 2:
        raise Unread(r"a divergence takes two arguments, as in D(p \| q)", head)
    p, q = (reader.read(side, bracket) for side in sides)
    if name == "kl" and row[at].text in ("kl", "d") and not (reader.rank(p) or reader.rank(q)):
        name = "binary_kl"
    return reader.scripted(reader.scripted(trees.call(name, *order, p, q), head), bracket), at + 2


def of_chance(name: str, arguments: list[ast.expr]) -> ast.expr:
    return ast.Call(trees.marked(trees.name(name), is_operator=True), arguments, [])


def expectation(inside: ast.expr) -> ast.expr:
    return ast.Subscript(trees.marked(trees.name("E"), is_operator=True), inside, ast.Load())


def together(reader: RowReader, row: Row) -> ast.expr:
    """A random variable, or several in brackets."""
    is_bracketed = len(row) == 1 and row[0].is_fence("()") and not row[0].has_scripts
    found = _arguments(reader, row[0]) if is_bracketed else [reader.read(row, row[0])]
    return ast.List(found, ast.Load()) if found[1:] else found[0]


def _group(reader: RowReader, row: Row) -> list[ast.expr]:
    """Variables or events between commas. One event may have commas itself, as x, y > 0 has."""
    if not any(box.is_sign(*STATING) for box in row):
        return items(reader, row)
    node = reader.read(row, row[0])
    return node.values if isinstance(node, ast.BoolOp) and trees.has_mark(node, "is_list") else [node]


def _one(nodes: list[ast.expr]) -> ast.expr:
    return ast.Tuple(nodes, ast.Load()) if nodes[1:] else nodes[0]


def _chance(reader: RowReader, name: str, row: Row, at: int) -> tuple[ast.expr, int]:
    head, bracket = row[at], _bracket(row, at + 1)
    if head.has_scripts:
        raise Unread(
            f"a script on {name} is not read: give the law with --random, and a power after it", head
        )
    if not bracket:
        if name not in ("E", "Var"):
            raise Unread(f"{name} needs brackets", head)
        argument, end = _operand(reader, row, at)
        return expectation(argument) if name == "E" else of_chance(name, [argument]), end
    if not bracket.rows[0]:
        raise Unread("a value is missing in these brackets", bracket)
    (main, *given), bars = operands(paired(bracket.rows[0], may_condition=True), ("mid",))
    groups, semicolons = operands(main, (";",))
    if bars[1:] or len(semicolons) != (name == "I"):
        raise Unread(r"write one bar for `given`, and a semicolon just in I(X; Y \mid Z)", bracket)
    arguments = _group(reader, groups[0])
    if name == "H" and not reader.is_random(main) and any(map(reader.rank, arguments)):
        if given or arguments[1:]:
            raise Unread(r"H takes one probability vector; write H^2(p, q) for the Hellinger distance", head)
        return reader.scripted(trees.call("entropy", *arguments), bracket), at + 2
    if name == "E" and not given:
        _require_end_of_expectation(reader, row, at)
    if semicolons:
        arguments = [ast.BinOp(_one(arguments), ast.BitAnd(), _one(_group(reader, groups[1])))]
    if given:
        arguments = [ast.BinOp(_one(arguments), ast.BitOr(), _one(_group(reader, given[0])))]
    node = expectation(_one(arguments)) if name == "E" else of_chance(name, arguments)
    return reader.scripted(node, bracket), at + 2


def _require_end_of_expectation(reader: RowReader, row: Row, at: int) -> None:
    """Many authors write E(X - m)^2 and E(X - a)(Y - b) for the expectation of all of it."""
    head, bracket, following = reader.text([row[at]]), row[at + 1], row[at + 2 : at + 3]
    inside, is_round = bracket.rows[0], bracket.text == "()"
    is_compound = any(box.is_sign("+", "-") for box in inside) or (is_round and len(inside) > 1)
    if bracket.sup and is_compound:
        text, raised = reader.text(inside), f"^{{{reader.text(bracket.sup)}}}"
        raise two_readings(bracket, f"{head}[({text}){raised}]", f"({head}[{text}]){raised}")
    is_continued = reader.is_random(following) and following[0].kind in ("letter", "fence")
    if is_continued and (is_round or following[0].is_fence(bracket.text)):
        first, second = reader.text([bracket]), reader.text(following)
        raise two_readings(following[0], f"{head}[{first} {second}]", rf"{head}{first} \cdot {second}")

"""Sums, products, powers and what brackets and bars enclose."""

from __future__ import annotations

import ast
import re
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from verify.syntax.latex.layout.boxes import Box, Row, Unread, label, operands, two_readings, within
from verify.syntax.latex.layout.vocabulary import BINDERS, BRACKETS
from verify.syntax.latex.meaning import binders, functions, measures, names, piecewise, signatures, trees
from verify.syntax.latex.meaning.ellipses import progression
from verify.syntax.typed import limits
from verify.syntax.typed.parser import DecimalLiteral

if TYPE_CHECKING:
    from verify.syntax.latex.meaning.reader import RowReader

_TOO_MANY = f"operations nest more than {limits.NESTING} deep, where each term and each factor counts"
_MISPLACED = {
    "sim": r"a law is given with --random 'X \sim \mathcal{N}(0, 1)'",
    "to": r"an arrow is read in \lim_{x \to a}, and in a Markov chain of random variables",
    "mid": "a bar for `given` is read only in E, P, Var, Cov, H and I",
    "for": "`for all` is read only around a whole claim",
    ":=": "a definition is given with --let",
    ":": r"a set with a colon is not read: write \sup_{x > 0} f(x)",
}


class Factor(NamedTuple):
    # The sign before it, which is empty in a product that is implied.
    sign: str
    # None for dots.
    node: ast.expr | None
    start: int
    end: int


def value(reader: RowReader, row: Row) -> ast.expr:
    """A row without relations."""
    parts, marks = operands(row, ("wedge", "vee", "mod"))
    if not marks:
        return _sum(reader, row)
    is_loose = any(box.is_sign("+", "-") for box in row) or any(
        box.kind == "operator" for part in parts[:-1] for box in part
    )
    if is_loose or (marks[1:] and {mark.text for mark in marks} not in ({"wedge"}, {"vee"})):
        raise two_readings(marks[0], "brackets around each side", "around this operation")
    values = [_sum(reader, part) for part in parts]
    if marks[0].text == "mod":
        return ast.BinOp(values[0], ast.Mod(), values[1])
    return trees.call("min" if marks[0].text == "wedge" else "max", *values)


def _sum(reader: RowReader, row: Row) -> ast.expr:
    cuts = [at for at in range(1, len(row)) if row[at].is_sign("+", "-") and row[at - 1].ends_value]
    if len(cuts) > limits.NESTING:
        raise Unread(_TOO_MANY, row[cuts[limits.NESTING]])
    terms: list[tuple[str, ast.expr]] = []
    outer, reader.reaching = reader.reaching, []
    dots: Box | None = None
    for cut, end in zip([-1, *cuts], [*cuts, len(row)], strict=True):
        sign, part = row[cut].text if cut >= 0 else "+", row[cut + 1 : end]
        if not part or (cut >= 0 and row[cut].has_scripts):
            raise Unread("a value is missing after this sign", row[cut])
        if len(part) == 1 and part[0].is_sign("...") and not dots:
            dots, dots_sign = part[0], sign
            continue
        reaching = list(reader.reaching)
        node = reader.placed(_term(reader, part), part[0])
        for variable, binder in reaching:
            if variable in trees.free_names(node):
                head, at = reader.text([binder]), row.index(binder)
                whole = f"{head} ({reader.text(row[at + 1 : end])})"
                first = f"({reader.text(row[at:cut])}) {reader.text(row[cut:end])}"
                raise two_readings(row[cut], whole, first)
        if dots:
            others = [-1, *(at for at, (own, _) in enumerate(terms) if own != sign)]
            alike = [term for _, term in terms[others[-1] + 1 :]]
            found = progression(alike if sign == dots_sign else [], node, dots)
            if sign == "+" and not any(map(trees.places_of, ast.walk(node))) and found.shown < len(terms):
                raise Unread(r"the signs before these dots differ: write \sum with its ends", dots)
            node, dots = trees.call("sum", found.terms()), None
            del terms[-found.shown :]
        terms.append((sign, node))
    if dots:
        progression([], None, dots)
    reader.reaching = outer
    result = terms[0][1] if terms[0][0] == "+" else trees.negated(terms[0][1])
    for sign, node in terms[1:]:
        if reader.rank(node) != reader.rank(result) and 2 in (reader.rank(node), reader.rank(result)):
            raise Unread("only a matrix can be added to a matrix; an identity matrix is not read", row[0])
        result = ast.BinOp(result, ast.Add() if sign == "+" else ast.Sub(), node)
    return result


def _term(reader: RowReader, row: Row) -> ast.expr:
    if row[0].is_sign("+", "-") and row[1:] and not row[0].has_scripts:
        return trees.negated(_term(reader, row[1:])) if row[0].text == "-" else _term(reader, row[1:])
    return product(reader, factors(reader, row, 0), row)


def factors(reader: RowReader, row: Row, at: int) -> list[Factor]:
    """All from `at` to the end of a term."""
    found: list[Factor] = []
    while at < len(row) or not found:
        if len(found) > limits.NESTING:
            raise Unread(_TOO_MANY, row[at])
        start, sign = at, ""
        if (
            found
            and row[at].is_sign("*", "times", "/", "circ", "otimes", "cap", "cup")
            and not row[at].has_scripts
        ):
            sign, at = row[at].text, at + 1
        node: ast.expr | None = None
        if at < len(row) and row[at].is_sign("..."):
            end = at + 1
        else:
            node, end = reader.factor(row, at, is_operand=sign == "/")
        if found and not sign:
            _require_product(reader, row[found[0].start : end], row[found[-1].start : at], row[at:end])
        found.append(Factor(sign, node, start, end))
        at = end
    return found


def _require_product(reader: RowReader, whole: Row, before: Row, after: Row) -> None:
    """Refuses factors side by side where they may be something else."""
    left, right, last, first = reader.text(before), reader.text(after), before[-1], after[0]
    if before[0].is_sign("/"):
        above, below = reader.text(whole[: -len(before) - len(after)]), reader.text(before[1:])
        raise two_readings(
            first, rf"\frac{{{above}}}{{{below}}} {right}", rf"\frac{{{above}}}{{{below} {right}}}"
        )
    if last.has_scripts or first.has_scripts or after[1:]:
        return
    if first.kind == "number" and last.kind in ("number", "letter"):
        joined = last.text + first.text if last.kind == "number" else f"{left}_{{{right}}}"
        raise two_readings(first, joined, rf"{left} \cdot {right}")
    if (
        last.kind == "number"
        and first.kind == "fraction"
        and all(label(part).isdigit() for part in first.rows)
    ):
        raise two_readings(first, f"{left} + {right}", rf"{left} \cdot {right}")


def product(reader: RowReader, found: list[Factor], row: Row) -> ast.expr:
    done: list[tuple[Factor, ast.expr]] = []
    pending = found[::-1]
    while pending:
        own = pending.pop()
        if (node := own.node) is None:
            last = pending.pop() if pending and "/" not in (own.sign, pending[-1].sign) else own
            before = [] if any(f.sign == "/" for f, _ in done) else [node for _, node in done]
            terms = progression(before, last.node, row[own.end - 1])
            own, node = done[-terms.shown][0], trees.call("prod", terms.terms())
            del done[-terms.shown :]
        done.append((own, node))
    result = done[0][1]
    for own, node in done[1:]:
        result = _times(reader, result, own.sign, node, row[own.start])
    return result


def _times(reader: RowReader, left: ast.expr, sign: str, right: ast.expr, at: Box) -> ast.expr:
    if sign == "/":
        return _quotient(reader, left, right, at)
    if found := measures.product(reader, left, sign, right, at):
        return found
    is_row = trees.has_mark(left, "is_row"), trees.has_mark(right, "is_row")
    if not (reader.rank(right) and reader.rank(left)):
        return trees.marked(ast.BinOp(left, ast.Mult(), right), is_row=any(is_row))
    has_matrix = 2 in (reader.rank(left), reader.rank(right))
    if is_row[1] or not (has_matrix or is_row[0] or sign == "*"):
        raise Unread(
            r"this product of vectors is not read: write x^\top y, or entries as in \sum_i x_i y_i", at
        )
    return trees.marked(ast.BinOp(left, ast.MatMult(), right), is_row=is_row[0] and has_matrix)


def _quotient(reader: RowReader, above: ast.expr, below: ast.expr, at: Box) -> ast.expr:
    if reader.rank(below) == 2:
        raise Unread("a matrix is no divisor: write A^{-1}", at)
    return trees.over(above, below)


def factor(reader: RowReader, row: Row, at: int, is_operand: bool) -> tuple[ast.expr, int]:
    box, end = row[at], at + 1
    if box.is_sign("+", "-") and not box.has_scripts:
        node, end = reader.factor(row, end, is_operand=is_operand)
        return trees.negated(node) if box.text == "-" else node, end
    if box.kind == "operator" and box.text in BINDERS and (box.sub or box.text in ("sum", "prod", "lim")):
        return binders.bound(reader, row, at, is_operand)
    if found := signatures.called(reader, row, at) or (
        reader.symbols.measures and measures.factor(reader, row, at)
    ):
        return found
    if box.kind == "fraction" and (derivative := binders.derivative(reader, row, at)):
        return derivative
    if box.kind == "operator":
        node, end = functions.applied(reader, row, at)
    elif box.kind == "letter":
        node, end = names.named(reader, row, at)
    elif box.kind == "indicator" or (box.kind == "number" and box.text == "1" and box.sub):
        node, end = piecewise.indicator(reader, row, at)
    elif box.kind == "integral":
        node = measures.integral(reader, box) or binders.integral(reader, box)
    elif box.is_fence("‖‖"):
        node = _norm(reader, box)
    elif box.is_fence(*BRACKETS) and label(box.sub) == "+":
        node = scripted(
            reader, trees.call("max", _enclosed(reader, box), trees.integer(0)), replace(box, sub=None)
        )
    else:
        node = scripted(reader, _atom(reader, box, is_alone=len(row) == 1), box)
    if end < len(row) and row[end].is_sign("!"):
        if row[end + 1 :] and row[end + 1].is_sign("!"):
            raise Unread("a double factorial is not read; for the factorial of one write (n!)!", row[end])
        if row[end - 1].sup is not None:
            raise two_readings(row[end], f"({reader.text(row[at:end])})!", "the ! inside the exponent")
        node, end = scripted(reader, trees.call("factorial", node), row[end]), end + 1
    return node, end


def _atom(reader: RowReader, box: Box, *, is_alone: bool) -> ast.expr:
    match box.kind:
        case "number":
            return _number(box)
        case "fence":
            return _enclosed(reader, box)
        case "group":
            node, inside = reader.read(box.rows[0], box), reader.text(box.rows[0])
            is_sum = any(own.is_sign("+", "-") for own in box.rows[0])
            is_product = isinstance(node, ast.BinOp) and box.rows[0][1:]
            if (is_sum and not is_alone) or ((is_sum or is_product) and box.has_scripts):
                raise two_readings(box, f"({inside})", inside, "braces are not printed")
            return node
        case "fraction":
            above, below = (reader.read(part, box) for part in box.rows)
            return _quotient(reader, above, below, box)
        case "binomial":
            return trees.call("binomial", *(reader.read(part, box) for part in box.rows))
        case "root":
            radicand = functions.entrywise(reader, reader.read(box.rows[0], box), box)
            if not box.rows[1:]:
                return trees.call("sqrt", radicand)
            reader.note("an n-th root is the power 1/n, which a negative number does not have")
            return trees.power(radicand, trees.over(trees.integer(1), reader.read(box.rows[1], box)))
        case "cases":
            return piecewise.cases(reader, box)
        case "words" if box.style == "bare":
            advice = "a command needs its backslash, which a shell keeps in single quotes"
            raise two_readings(box, f"{box.text} with a backslash", " ".join(box.text), advice)
        case "words":
            raise Unread(f'the words "{box.text}" are not read', box)
    raise Unread(_MISPLACED.get(box.text, f"{reader.text([box])} is not read here"), box)


def _number(box: Box) -> ast.expr:
    if len(box.text) > limits.DIGITS:
        raise Unread(f"a number has more than {limits.DIGITS} digits", box)
    if not re.fullmatch(r"0|[1-9][0-9]*|[0-9]*\.[0-9]+", box.text):
        raise Unread("this is no number: write decimals with one point, as in 0.05, and no commas", box)
    if box.text.isdigit():
        return ast.Constant(int(box.text))
    literal = DecimalLiteral(box.text)
    literal.text = box.text
    return ast.Constant(literal)


def _enclosed(reader: RowReader, box: Box) -> ast.expr:
    row = box.rows[0]
    parts = operands(row, (",",))[0]
    if box.text == "⟨⟩":
        values = [reader.read(part, box) for part in parts]
        if list(map(reader.rank, values)) != [1, 1]:
            raise Unread(r"\langle x, y \rangle needs two vectors, declared with --vector", box)
        return ast.BinOp(values[0], ast.MatMult(), values[1])
    if box.text in ("(]", "[)"):
        raise Unread(r"these brackets do not match; an interval is read only after \in", box)
    node = reader.read(row, box)
    if box.text == "{}" and len(row) == 1 and row[0].kind != "group":
        raise two_readings(box, "round brackets", r"x - \lfloor x \rfloor for a fractional part")
    if box.text == "[]" and len(row) == 1 and row[0].kind == "letter" and not (row[0].sup or box.has_scripts):
        raise two_readings(box, "round brackets", r"\lfloor x \rfloor for an integer part")
    if box.text in BRACKETS:
        return trees.marked(node, is_bracketed=True)
    if box.text == "||" and (reader.rank(node) or getattr(node, "id", "").endswith("_cal")):
        raise Unread(
            r"these bars may be a norm, a size or a determinant: write \|x\|_2, |x_i| or \det A", box
        )
    function = {"||": "abs", "⌊⌋": "floor", "⌈⌉": "ceil"}[box.text]
    return trees.call(function, functions.entrywise(reader, node, box))


def _norm(reader: RowReader, box: Box) -> ast.expr:
    inside, order, plain = reader.read(box.rows[0], box), label(box.sub), replace(box, sub=None)
    rank, size = reader.rank(inside), trees.call("abs", inside)
    match inside:
        case ast.BinOp(p, ast.Sub(), q) if order in ("TV", "tv"):
            return scripted(reader, trees.call("tv", p, q), plain)
    is_random = not rank and reader.is_random(box.rows[0]) and box.sub and order != "inf"
    if not (rank == 1 or is_random or (rank == 2 and order == "F")):
        raise Unread(
            r"a norm is read of a vector, declared with --vector, as \|A\|_F of a matrix, "
            r"and as \|X\|_p of a random variable",
            box,
        )
    is_named = any(own.kind == "letter" for own in within(box.sub or []))
    if is_named and rank != 2 and (order not in (*"kpqrs", "alpha", "inf") or reader.axes(order)):
        raise Unread(r"the order of a norm is a number, \infty, or one of p, q, r, s, k and \alpha", box)
    if order == "0":
        raise Unread(r"write \sum_i \mathbb{1}\{x_i \ne 0\} for the number of entries that are not 0", box)
    if order == "inf":
        return scripted(reader, trees.call("max", size), plain)
    if not box.sub:
        reader.note("a norm without a subscript is Euclidean")
    powers = [] if order == "1" else [replace(box, kind="number", text="2", sub=None, sup=None, rows=())]
    powers = box.sub if powers and box.sub and rank != 2 else powers
    is_square = label(powers) == "2"
    term = trees.power(inside if is_square else size, reader.read(powers, box)) if powers else size
    total = functions.expectation(term) if is_random else trees.call("sum", term)
    if not powers or reader.text(box.sup or []) == (reader.text(box.sub) if box.sub and rank != 2 else "2"):
        return total if powers else scripted(reader, total, plain)
    root = trees.power(total, trees.over(trees.integer(1), reader.read(powers, box)))
    return scripted(reader, trees.call("sqrt", total) if is_square else root, plain)


def scripted(reader: RowReader, base: ast.expr, box: Box) -> ast.expr:
    if box.sub is not None or box.primes:
        raise Unread(r"a subscript or a prime is not read on this; a derivative is \frac{d}{dx}", box)
    if box.sup is None:
        return base
    rank, raised = reader.rank(base), label(box.sup)
    if rank and raised in ("T", "top"):
        if rank == 2:
            return ast.Attribute(base, "T", ast.Load())
        return trees.marked(base, is_row=not trees.has_mark(base, "is_row"))
    if rank == 2 and raised == "-1":
        return trees.call("inv", base)
    if rank:
        raise Unread(
            r"this power of a vector or a matrix is not read: write x_i^2, \|x\|^2 or A A", box.sup[0]
        )
    if raised == "top":
        raise Unread("only a vector or a matrix has a transpose: declare it with --vector or --matrix", box)
    if raised == "+" and box.is_fence(*BRACKETS):
        return trees.call("max", base, trees.integer(0))
    if raised in ("+", "-"):
        raise Unread(r"for a positive part write (x)^+ or \max(x, 0)", box.sup[0])
    is_bracketed = len(box.sup) == 1 and box.sup[0].is_fence("()") and not box.sup[0].has_scripts
    if is_bracketed and box.kind == "letter" and box.text != "e":
        inside = reader.text(box.sup[0].rows[0])
        raise two_readings(box.sup[0], f"^{{{inside}}} for a power", f"_{{{inside}}} for an index")
    return trees.power(base, functions.entrywise(reader, reader.read(box.sup, box), box))

"""What a letter is with its scripts and the bracket after it: a name, an entry, a call or a factor."""

from __future__ import annotations

import ast
from dataclasses import replace
from typing import TYPE_CHECKING

from verify.syntax.latex.layout.boxes import Box, Row, Unread, label, operands, two_readings, within
from verify.syntax.latex.layout.vocabulary import GREEK, NAMED, STATING
from verify.syntax.latex.meaning import functions, trees

if TYPE_CHECKING:
    from verify.syntax.latex.meaning.reader import RowReader

# The letters that stand for every entry where nothing binds them. Any other is the size.
INDICES = ("i", "j", "k")
_ORDERS = ("O", "o", "O_cal", "O_tilde", "Theta", "Omega")


def _is_starred(box: Box) -> bool:
    return label(box.sup) in ("*", "star")


def _stem(box: Box) -> str:
    return box.text + "_prime" * box.primes + "_star" * _is_starred(box)


def spelled(box: Box) -> str | None:
    """The name that a letter has with its subscript, if that is made of letters and digits."""
    if box.sub is None:
        return _stem(box)
    kinds = ("letter", "number", "operator", "words")
    if not all((own.kind in kinds or own.is_sign(",")) and not own.has_scripts for own in box.sub):
        return None
    name = f"{_stem(box)}_{label(box.sub).replace(',', '_')}"
    return name if name.isidentifier() else None


def variable(reader: RowReader, row: Row, around: Box) -> str:
    """The name that is all of `row`, where one is declared or bound."""
    is_name = len(row) == 1 and row[0].kind == "letter" and (row[0].sup is None or _is_starred(row[0]))
    if not is_name or (name := spelled(row[0])) in (None, "inf"):
        raise Unread("the name of a variable is needed here", row[0] if row else around)
    assert name
    reader.require_one_style(name, row[0])
    return name


def named(reader: RowReader, row: Row, at: int) -> tuple[ast.expr, int]:
    box, end = row[at], at + 1
    stem, name = _stem(box), spelled(box)
    bracket = row[end] if row[end:] and row[end].is_fence("()", "[]") else None
    # What is left of the scripts once the name is read.
    rest = replace(box, sub=None, primes=0, sup=None if _is_starred(box) else box.sup)
    letters = [own.text for own in within(box.sub or []) if own.kind == "letter"]
    bound = [letter for letter in letters if letter in reader.scope]
    is_own = name is not None and reader.is_known(name) and (name in reader.scope or not bound)
    if not is_own and (found := functions.of_letter(reader, row, at)):
        return found
    if box.primes and not is_own and (reader.is_function(box.text) or reader.axes(box.text)):
        raise Unread(r"a prime is not read on this: write \frac{d}{dx} f(x), or x^\top for a transpose", box)
    if stem in NAMED and reader.is_function(stem) and (box.sub or not bracket):
        return functions.applied(reader, row, at)
    if name and is_own and reader.is_function(name):
        return functions.called(reader, name, row, at, rest)
    if not is_own and box.text.endswith("_bar") and reader.axes(whole := box.text.removesuffix("_bar")) == 1:
        if label(box.sub) not in ("", "n") or bound or stem != box.text:
            raise Unread("a bar is read as the mean of all entries, with no subscript but n", box)
        reader.note("a bar over a vector is its mean")
        return reader.scripted(trees.call("mean", trees.name(whole)), rest), end
    if box.sub and not is_own and reader.axes(stem):
        return reader.scripted(_entry(reader, stem, box.sub, box), rest), end
    if box.sub and not is_own and reader.is_function(stem):
        if bracket:
            raise Unread(rf"write all arguments of {stem} in its brackets, or \cdot for a product", box)
        return reader.scripted(trees.call(stem, *functions.items(reader, box.sub)), rest), end
    if name is None or (bound and not is_own):
        advice = f'declare it with --vector {stem}, or define it with --let "{stem}(n)=..."'
        raise Unread(f"this subscript would make {stem} a vector or a sequence: {advice}", box)
    if not is_own and "text" in box.style.split() and (box.space or (at and row[at - 1].ends_value)):
        raise Unread(rf'the word "{box.text}" is not read; for a name write \mathrm{{{box.text}}}', box)
    if not is_own and (name, box.style) == ("i", "upright"):
        raise Unread("complex numbers are not read", box)
    reader.require_one_style(name, box)
    node = trees.marked(trees.name(name), subscripts=letters)
    if box.sub and name not in reader.scope:
        reader.subscripts.setdefault(stem, {}).setdefault(label(box.sub), reader.doubt(Unread("", box)))
    if bracket and reader.axes(name) and not box.sup and _are_indices(reader, bracket.rows[0]):
        return reader.scripted(_entry(reader, name, bracket.rows[0], box), bracket), end + 1
    # As in \mathrm{rank} A, where a word may be a function.
    is_word = len(box.text.split("_")[0]) > 1 and box.text.split("_")[0] not in (*GREEK, "inf")
    if bracket or (is_word and row[end:] and row[end].kind != "sign"):
        _require_factor(reader, name, box, row[end])
    elif name not in reader.scope:
        reader.numbers.add(name)
    return reader.scripted(node, rest), end


def _are_indices(reader: RowReader, row: Row) -> bool:
    """As in p(x) under a sum over x."""
    return bool(row) and all(own.is_sign(",") or reader.scope.get(label([own])) == 0 for own in row)


def _require_factor(reader: RowReader, name: str, box: Box, bracket: Box) -> None:
    """A name before a bracket is a factor only if it is known as a number, from here or from elsewhere."""
    inside, head, rest = (
        bracket.rows[0] if bracket.kind == "fence" else [],
        reader.text([box]),
        reader.text([bracket]),
    )
    if box.text in _ORDERS and not reader.is_known(name):
        why = Unread(f"{head}(...) has no value: for f = O(g), claim f <= C g with --best C", box)
    else:
        function = f'--let "{name}(x)=..." or --function {name} for a function'
        why = two_readings(box, rf"{head} \cdot {rest} for a product", f"give {function}")
    # Nobody brackets one symbol to multiply by it.
    is_argument = any(own.is_sign(",", ";", "mid", *STATING) for own in inside) or (
        len(inside) == 1 and inside[0].kind in ("letter", "number") and inside[0].sup is None
    )
    is_argument |= sum(own.is_sign("‖") for own in inside) == 1
    if reader.axes(name) == 1 and not box.sup:
        raise Unread(f"{name} is a vector: write {head}_i for an entry, and \\cdot for a product", box)
    if is_argument and not reader.axes(name):
        raise why
    # A function would not have a power both before and after its bracket.
    if box.sup and bracket.sup and name not in reader.scope:
        reader.numbers.add(name)
    elif not reader.is_known(name):
        reader.multiplied.setdefault(name, reader.doubt(why))


def _entry(reader: RowReader, name: str, row: Row, box: Box) -> ast.expr:
    parts = operands(row, (",",))[0]
    if reader.axes(name) == 2 and len(parts) == 1:
        if len(row) == 1 and row[0].kind == "number" and len(row[0].text) == 2:
            parts = [[replace(row[0], text=digit)] for digit in row[0].text]
        elif len(row) == 2 and all(own.kind in ("letter", "number") for own in row):
            parts = [[own] for own in row]
    is_product = any(sum(own.kind == "letter" for own in part) == len(part) > 1 for part in parts)
    if len(parts) != reader.axes(name) or is_product:
        raise Unread("an entry of a vector has one index, and that of a matrix two, as in A_{ij}", box)
    reader.note("subscripts count from 1, so x_1 is x[0]")
    places = []
    for axis, part in enumerate(parts):
        letters = [own.text for own in within(part) if own.kind == "letter"]
        taken = {*reader.scope, *reader.symbols.defined, *reader.symbols.random, *reader.sizes}
        free = [letter for letter in letters if letter in INDICES and letter not in taken]
        reader.free_indices |= dict.fromkeys(free, box)
        with reader.binding(dict.fromkeys(free, 0)):
            place = reader.read(part, box)
            if reader.is_random(part):
                raise Unread("a random index is read only in typed text, as L[Z], which counts from 0", box)
            reader.take_as_size(place, trees.name(name), axis, box)
        base, rest = trees.offset(place)
        if base is None and rest < 1:
            raise Unread(f"subscripts count from 1, so {name} has no entry {rest}", box)
        if isinstance(base, ast.Name) and base.id in reader.sizes:
            trees.marked(base, is_size=True)
        places.append(trees.plus(place, -1))
    return trees.entry(trees.name(name), places)

"""Finds the terms that dots stand for, if just one progression fits those that are written."""

from __future__ import annotations

import ast
import math
import operator
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

from verify.syntax.latex.layout.boxes import Box, Unread, two_readings
from verify.syntax.latex.meaning import trees
from verify.syntax.typed.parser import written

_EXACT = {ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Div: operator.truediv}
_LARGEST_TERM, _MOST_TERMS, _LARGEST_POWER = 80, 12, 64


class Progression(NamedTuple):
    term: ast.expr
    counter: str
    first: int
    last: ast.expr
    # How many of the terms before the dots belong to it.
    shown: int

    def at(self, value: ast.expr) -> ast.expr:
        return _replaced(self.term, trees.name(self.counter), value)

    def terms(self) -> ast.GeneratorExp:
        return trees.looped(self.term, [trees.loop(self.counter, trees.integer(self.first), self.last)])

    def listed(self) -> ast.expr:
        """As a vector. That of x_1, ..., x_n is x."""
        match terms := self.terms():
            case ast.GeneratorExp(
                ast.Subscript(vector, ast.Name()),
                [ast.comprehension(iter=ast.Call(args=[ast.Name() as end]))],
            ) if trees.has_mark(end, "is_size"):
                return vector
        return ast.ListComp(terms.elt, terms.generators)


def _replaced(node: ast.expr, part: ast.expr, by: ast.expr) -> ast.expr:
    return trees.rewritten(
        node, lambda own: by if type(own) is type(part) and trees.is_same(own, part) else None
    )


def _folded(node: ast.expr) -> object:
    """A form that is equal for x^1 and x, or for 1/2^2 and 1/4."""
    match node:
        case ast.Constant(int(value)):
            return Fraction(value)
        case ast.UnaryOp(ast.USub(), inner):
            return -a if isinstance(a := _folded(inner), Fraction) else ("-", a)
        case ast.Call(ast.Name(name), arguments):
            values = [_folded(argument) for argument in arguments]
            if name == "factorial" and values[0] in range(_LARGEST_POWER):
                return Fraction(math.factorial(int(str(values[0]))))
            return Fraction(1) if (name, values) == ("sqrt", [1]) else (name, *values)
        case ast.Subscript(vector) if trees.places_of(node):
            return (ast.dump(vector), *map(_folded, trees.places_of(node)))
        case ast.BinOp(left, op, right):
            a, b, kind = _folded(left), _folded(right), type(op)
            if isinstance(a, Fraction) and isinstance(b, Fraction):
                if kind in _EXACT and (b or kind is not ast.Div):
                    return _EXACT[kind](a, b)
                if kind is ast.Pow and b in range(_LARGEST_POWER) and len(str(a)) < _LARGEST_POWER:
                    return a ** int(b)
            if (kind, b) == (ast.Pow, 0) or (kind, a) == (ast.Pow, 1):
                return Fraction(1)
            if b == (0 if kind in (ast.Add, ast.Sub) else 1) and kind is not ast.Mod:
                return a
            return b if (kind, a) == (ast.Mult, 1) else (kind, a, b)
    return ast.dump(node)


def _counts(last: ast.expr) -> Iterator[ast.expr]:
    """The parts of the last term that may be where the counting ends."""
    whole = (ast.Name, ast.Constant, ast.BinOp, ast.Add, ast.Sub, ast.Mult, ast.Pow, ast.Load)
    seen = set()
    for part in ast.walk(last):
        if isinstance(part, ast.expr) and all(isinstance(own, whole) for own in ast.walk(part)):
            count = trees.offset(part)[0] or part
            if (key := ast.dump(count)) not in seen:
                seen.add(key)
                yield count


def _vectors(node: ast.expr) -> set[str]:
    return {
        ast.dump(own.value)
        for own in ast.walk(node)
        if isinstance(own, ast.Subscript) and trees.places_of(own)
    }


def progression(before: Sequence[ast.expr], last: ast.expr | None, dots: Box) -> Progression:
    """`before` may start with terms that have none of the vectors of `last`, which are left out."""
    if last is None or not before:
        raise Unread(r"dots need a term on each side, as in x_1 + \dots + x_n; or write \sum or \prod", dots)
    vectors, names = _vectors(last), trees.free_names(last)
    if vectors:
        others = [at for at, term in enumerate(before) if not vectors & _vectors(term)]
        before = before[others[-1] + 1 :] if others else before
    used = {getattr(own, "id", "") for term in (*before, last) for own in ast.walk(term)}
    counter = next(
        c for c in (*("ik" if vectors else "ki"), *("k" * n for n in range(2, 99))) if c not in used
    )
    found = []
    if (
        before
        and len(before) <= _MOST_TERMS
        and all(len([*ast.walk(t)]) <= _LARGEST_TERM for t in (*before, last))
    ):
        shown = list(map(_folded, before))
        numbers = {own.value for own in ast.walk(before[0]) if isinstance(own, ast.Constant)}
        starts = {n + step for n in {0, *numbers} if isinstance(n, int) for step in (-1, 0, 1, 2)} - {-1}
        for count in _counts(last):
            term = _replaced(last, count, trees.name(counter))
            for first in sorted(starts):
                own = Progression(term, counter, first, count, len(before))
                rises = not isinstance(count, ast.Constant) or first + len(shown) <= trees.offset(count)[1]
                if rises and all(
                    _folded(own.at(trees.integer(first + step))) == value for step, value in enumerate(shown)
                ):
                    found.append(own)
    if found[1:]:
        one, other = (
            f"{written(p.term)} for {counter} from {p.first} to {written(p.last)}" for p in found[:2]
        )
        raise two_readings(dots, one, other, r"show more terms, or use \sum or \prod")
    if not found:
        bases = sorted({own.split("_")[0] for own in names if "_" in own})
        advice = (
            f"declare {', '.join(bases)} with --vector" if bases else r"write \sum or \prod with its ends"
        )
        raise Unread(f"the terms around these dots show no progression in steps of 1: {advice}", dots)
    return found[0]

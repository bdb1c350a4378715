"""Builds and inspects nodes in the shapes that typed text has, so that both spellings give one statement."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator, Mapping, Sequence
from copy import copy

from verify.syntax.typed.binders import mentions

COMPARISONS: dict[str, type[ast.cmpop]] = {
    **{"<": ast.Lt, "<=": ast.LtE, "=": ast.Eq},
    **{"!=": ast.NotEq, ">=": ast.GtE, ">": ast.Gt},
}


def name(text: str) -> ast.Name:
    return ast.Name(text, ast.Load())


def integer(value: int) -> ast.expr:
    return ast.Constant(value) if value >= 0 else ast.UnaryOp(ast.USub(), ast.Constant(-value))


def call(function: str, *arguments: ast.expr) -> ast.Call:
    return ast.Call(name(function), list(arguments), [])


def over(above: ast.expr, below: ast.expr) -> ast.expr:
    return ast.BinOp(above, ast.Div(), below)


def power(base: ast.expr, exponent: ast.expr) -> ast.expr:
    return ast.BinOp(base, ast.Pow(), exponent)


def compare(left: ast.expr, sign: str, right: ast.expr) -> ast.Compare:
    return ast.Compare(left, [COMPARISONS[sign]()], [right])


def joined(conditions: Sequence[ast.expr], op: type[ast.boolop] = ast.And) -> ast.expr:
    return ast.BoolOp(op(), list(conditions)) if conditions[1:] else conditions[0]


def marked(node: ast.expr, **marks: object) -> ast.expr:
    vars(node).update(marks)
    return node


def has_mark(node: ast.AST, mark: str) -> bool:
    return bool(vars(node).get(mark))


def negated(node: ast.expr) -> ast.expr:
    """The sign goes to the first factor, as in typed text."""
    match node:
        case ast.BinOp(left, ast.Mult() | ast.Div() | ast.MatMult() as op, right) if not has_mark(
            node, "is_bracketed"
        ):
            return ast.BinOp(negated(left), op, right)
    return ast.UnaryOp(ast.USub(), node)


def offset(node: ast.expr) -> tuple[ast.expr | None, int]:
    """`node` as something plus an integer."""
    match node:
        case ast.Constant(int(value)):
            return None, value
        case ast.UnaryOp(ast.USub(), ast.Constant(int(value))):
            return None, -value
        case ast.BinOp(left, ast.Add() | ast.Sub() as op, ast.Constant(int(value))):
            base, rest = offset(left)
            return base, rest + (value if isinstance(op, ast.Add) else -value)
    return node, 0


def plus(node: ast.expr, amount: int) -> ast.expr:
    base, rest = offset(node)
    if base is None:
        return integer(rest + amount)
    if is_infinite(base) or not rest + amount:
        return base
    return ast.BinOp(base, ast.Add() if rest + amount > 0 else ast.Sub(), integer(abs(rest + amount)))


def is_infinite(node: ast.expr) -> bool:
    return getattr(node.operand if isinstance(node, ast.UnaryOp) else node, "id", "") == "inf"


def is_condition(node: ast.expr) -> bool:
    if isinstance(node, ast.Call):
        return getattr(node.func, "id", "") in ("implies", "iff", "all", "independent", "markov")
    return isinstance(node, ast.Compare | ast.BoolOp) or isinstance(getattr(node, "op", None), ast.Not)


def is_same(a: ast.AST, b: ast.AST) -> bool:
    return ast.dump(a) == ast.dump(b)


def free_names(node: ast.AST) -> set[str]:
    """With the letters in the subscript of a name such as a_n."""
    found = [own for own, is_called in mentions(node) if not is_called]
    return {letter for own in found for letter in (own.id, *vars(own).get("subscripts", ()))}


def rewritten(node: ast.expr, rule: Callable[[ast.expr], ast.expr | None]) -> ast.expr:
    """A copy, in which what `rule` gives stands for a node."""

    def visit(part: object) -> object:
        if isinstance(part, list):
            return list(map(visit, part))
        if not isinstance(part, ast.AST):
            return part
        if isinstance(part, ast.expr) and (found := rule(part)):
            return found
        vars(twin := copy(part)).update({field: visit(value) for field, value in ast.iter_fields(part)})
        return twin

    result = visit(node)
    assert isinstance(result, ast.expr)
    return result


def substituted(node: ast.expr, values: Mapping[str, ast.expr]) -> ast.expr:
    """A copy, with `values` for its free names."""
    free = {id(own) for own, is_called in mentions(node) if own.id in values and not is_called}
    return rewritten(
        node,
        lambda own: rewritten(values[getattr(own, "id", "")], lambda _: None) if id(own) in free else None,
    )


def entry(vector: ast.expr, places: Sequence[ast.expr]) -> ast.expr:
    """`places` count from 0, and never from the end."""
    places = [marked(copy(place), is_from_start=True) for place in places]
    index = ast.Tuple(list(places), ast.Load()) if places[1:] else places[0]
    return marked(ast.Subscript(vector, index, ast.Load()), is_entry=True)


def places_of(node: ast.AST) -> list[ast.expr]:
    if not (isinstance(node, ast.Subscript) and has_mark(node, "is_entry")):
        return []
    return node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]


def indexed_by(index: str, node: ast.expr) -> Iterator[tuple[ast.expr, int]]:
    """The vectors and matrices in `node` whose entries `index` picks, each with the axis."""
    for part in ast.walk(node):
        for axis, place in enumerate(places_of(part)):
            if isinstance(part, ast.Subscript) and index in free_names(place):
                yield part.value, axis


def size_of(vector: ast.expr, axis: int) -> ast.expr:
    return call("len", ast.Attribute(copy(vector), "T", ast.Load()) if axis else copy(vector))


def loop(index: str, first: ast.expr, last: ast.expr, tests: Sequence[ast.expr] = ()) -> ast.comprehension:
    return ast.comprehension(name(index), call("range", first, plus(last, 1)), list(tests), 0)


def looped(term: ast.expr, loops: list[ast.comprehension]) -> ast.GeneratorExp:
    """An index that only picks entries counts from 0, which is how a sample needs it."""
    for own in loops:
        index, ends = getattr(own.target, "id", ""), getattr(own.iter, "args", [])

        def is_index(node: ast.AST | None, index: str = index) -> bool:
            return getattr(node, "id", "") == index

        def shifted(node: ast.expr) -> ast.expr | None:
            if not (isinstance(node, ast.Subscript) and (places := places_of(node))):
                return None
            return marked(
                entry(node.value, [plus(p, 1) if is_index(offset(p)[0]) else p for p in places]),
                place=vars(node).get("place"),
            )

        parts = list(ast.walk(ast.GeneratorExp(term, loops)))
        picks = sum(is_index(offset(place)[0]) for part in parts for place in places_of(part))
        is_tested = any(index in free_names(test) for other in loops for test in other.ifs)
        if picks and len(ends) == 2 and not is_tested and picks + 1 == sum(map(is_index, parts)):
            term, (first, stop) = rewritten(term, shifted), (plus(end, -1) for end in ends)
            own.iter = call("range", stop) if offset(first) == (None, 0) else call("range", first, stop)
    return ast.GeneratorExp(term, loops)

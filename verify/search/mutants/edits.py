"""Small edits to the syntax of a statement. Each is named by its text, so names outlive other changes."""

from __future__ import annotations

import ast
import copy
from collections import Counter
from collections.abc import Collection, Iterator
from typing import TypeVar

Tree = TypeVar("Tree", bound=ast.AST)

# Swapping their arguments changes nothing, or only reverses a relation.
_UNSWAPPABLE = {
    *("beta", "dot", "max", "maximum", "min", "minimum", "tv", "zip"),
    *("equal", "iff", "implies", "isinstance", "trivial_if"),
}
_LONGEST_QUOTE = 60


def _plus(node: ast.expr, amount: int) -> ast.expr:
    if isinstance(node, ast.Constant) and type(node.value) is int:
        return ast.Constant(node.value + amount)
    return ast.BinOp(node, ast.Add() if amount > 0 else ast.Sub(), ast.Constant(abs(amount)))


def _with(node: Tree, **fields: object) -> Tree:
    changed = copy.copy(node)
    vars(changed).update(fields)
    return changed


def _replaced(items: list[Tree], index: int, item: Tree) -> list[Tree]:
    return [*items[:index], item, *items[index + 1 :]]


def _called(node: ast.AST) -> str:
    if not isinstance(node, ast.Call):
        return ""
    return node.func.id if isinstance(node.func, ast.Name) else getattr(node.func, "attr", "")


def _operand_edits(operand: ast.expr, integers: Collection[str]) -> Iterator[tuple[str, ast.expr]]:
    if isinstance(operand, ast.Constant) and not isinstance(operand.value, str | bool | None):
        yield "constant", _plus(operand, 1)
    elif isinstance(operand, ast.Name) and operand.id in integers:
        yield "index", _plus(operand, 1)


def _edits_of(node: ast.AST, integers: Collection[str]) -> Iterator[tuple[str, ast.AST]]:
    """The sort of each edit, and what it puts in the place of `node`."""
    match node:
        case ast.BinOp(left, op, right):
            if isinstance(op, ast.Add | ast.Sub):
                yield "sign", _with(node, op=ast.Sub() if isinstance(op, ast.Add) else ast.Add())
            if isinstance(op, ast.Div):
                yield "swap", _with(node, left=right, right=left)
            for side in ("left", "right"):
                for sort, operand in _operand_edits(getattr(node, side), integers):
                    yield sort, _with(node, **{side: operand})
        case ast.UnaryOp(ast.USub(), operand):
            yield "sign", operand
            for sort, changed in _operand_edits(operand, integers):
                yield sort, _with(node, operand=changed)
        case ast.Call(args=args) if _called(node) == "range" and args:
            last = min(len(args), 2) - 1
            yield "index", _with(node, args=_replaced(args, last, _plus(args[last], -1)))
        case ast.Call(args=args):
            if len(set(map(ast.dump, args[:2]))) > 1 and _called(node) not in _UNSWAPPABLE:
                yield "swap", _with(node, args=[args[1], args[0], *args[2:]])
            if _called(node) == "equal" and len(args) == 2:
                yield "constant", _with(node, args=[args[0], ast.BinOp(ast.Constant(2), ast.Mult(), args[1])])
            for index, argument in enumerate(args):
                for sort, changed in _operand_edits(argument, integers):
                    yield sort, _with(node, args=_replaced(args, index, changed))
        case ast.Subscript(slice=ast.Slice(upper=ast.expr() as upper) as span, ctx=ast.Load()):
            yield "index", _with(node, slice=_with(span, upper=_plus(upper, -1)))
        case ast.Subscript(slice=ast.Name() | ast.Constant(int()) as index, ctx=ast.Load()):
            yield "index", _with(node, slice=_plus(index, -1))
        case ast.Compare():
            yield from _relation_edits(node)


def _relation_edits(node: ast.Compare) -> Iterator[tuple[str, ast.AST]]:
    sides = [node.left, *node.comparators]
    for index, op in enumerate(node.ops):
        if isinstance(op, ast.LtE | ast.GtE):
            strict = ast.Lt() if isinstance(op, ast.LtE) else ast.Gt()
            yield "strict", _with(node, ops=_replaced(node.ops, index, strict))
        is_finiteness = "inf" in map(ast.unparse, sides[index : index + 2])
        if isinstance(op, ast.Lt | ast.LtE | ast.Gt | ast.GtE | ast.Eq | ast.NotEq) and not is_finiteness:
            # Raising the smaller side is what can make an inequality false.
            smaller = index if isinstance(op, ast.Lt | ast.LtE) else index + 1
            side = sides[smaller]
            raised = [_plus(side, 1)]
            if not isinstance(side, ast.Constant):
                raised.append(ast.BinOp(ast.Constant(2), ast.Mult(), side))
            for changed in raised:
                first, *rest = _replaced(sides, smaller, changed)
                yield "constant", _with(node, left=first, comparators=rest)


def _is_setting(node: ast.AST) -> bool:
    """Whether `node` declares variables or hypotheses, or could loop for ever: it is not the statement."""
    if isinstance(node, ast.Assign | ast.AnnAssign | ast.Expr):
        return any(isinstance(inner, ast.Name) and inner.id == "let" for inner in ast.walk(node))
    return isinstance(node, ast.While | ast.JoinedStr | ast.arguments) or _called(node) == "let"


def _quote(node: ast.AST) -> str:
    text = ast.unparse(node)
    return (
        text
        if len(text) <= _LONGEST_QUOTE
        else f"{text[: _LONGEST_QUOTE // 2]} … {text[-_LONGEST_QUOTE // 2 :]}"
    )


def _selects_cases(node: ast.AST, field: str, index: int | None, parent: ast.AST | None) -> bool:
    """Whether a child of `node` only says where the statement applies, or is no part of it at all."""
    if field == "args" and index == 0:
        return _called(node) in ("implies", "trivial_if")
    if field == "generators":
        return parent is not None and _called(parent) == "all_of"
    return field in ("annotation", "returns", "decorator_list")


def _rebuilt(
    node: Tree, integers: Collection[str], parent: ast.AST | None = None
) -> Iterator[tuple[str, Tree]]:
    """Copies of `node` with one edit each, which share all that the edit leaves alone."""
    if _is_setting(node):
        return
    for sort, edited in _edits_of(node, integers):
        yield f"{sort}: {_quote(node)} → {_quote(edited)}", edited  # type: ignore[misc]
    for field, value in ast.iter_fields(node):
        for index, child in enumerate(value) if isinstance(value, list) else [(None, value)]:
            if isinstance(child, ast.AST) and not _selects_cases(node, field, index, parent):
                for name, edited in _rebuilt(child, integers, node):
                    new = edited if index is None else _replaced(value, index, edited)
                    yield name, _with(node, **{field: new})


def edits(tree: Tree, integers: Collection[str]) -> Iterator[tuple[str, Tree]]:
    """Each edited tree with its name. The variables in `integers` count as indices."""
    seen: Counter[str] = Counter()
    for name, edited in _rebuilt(tree, integers):
        seen[name] += 1
        yield (name if seen[name] == 1 else f"{name} (#{seen[name]})"), edited

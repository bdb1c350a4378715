"""Expressions as text, in Python's notation."""

from __future__ import annotations

from inspect import isroutine

from verify.expr.binding import opened_binder
from verify.expr.graph import Expr, as_written, walk
from verify.numbers.digits import exact_text
from verify.numbers.reals import Infinity

_IF, _OR, _AND, _NOT, _RELATION, _SUM, _PRODUCT, _SIGN, _POWER, _ATOM = range(10)
_INFIX = {
    "or": _OR,
    "and": _AND,
    **dict.fromkeys(("<", "<=", "==", "!="), _RELATION),
    **dict.fromkeys("+-", _SUM),
    **dict.fromkeys("*/", _PRODUCT),
    "**": _POWER,
}
# Shared nodes are written out at each use, which can double the text at every level.
_LONGEST = 4000


def text(root: Expr) -> str:
    written: dict[Expr, tuple[str, int]] = {}
    for node in walk(root, stop=lambda node: node.op == "call"):
        words, binding = _write(node, written)
        written[node] = (words if len(words) <= _LONGEST else words[:_LONGEST] + "...", binding)
    return written[root][0]


def _write(node: Expr, written: dict[Expr, tuple[str, int]]) -> tuple[str, int]:
    def operand(index: int, least: int = _IF) -> str:
        words, binding = written[node.args[index]]
        return words if binding >= least else f"({words})"

    match node.op:
        case "number":
            words = repr(node.data) if isinstance(node.data, Infinity) else exact_text(node.data)
            return words, _PRODUCT if "/" in words else _SIGN if words[0] == "-" else _ATOM
        case "variable":
            return node.data, _ATOM
        case "pi":
            return "pi", _ATOM
        case "truth":
            return node.data.name.capitalize(), _ATOM
        case "call":
            # The repr of a function holds its address, which differs from run to run.
            shown = ("<function>" if isroutine(value) else repr(value) for value in node.data.arguments)
            return f"{node.data.name}({', '.join(shown)})", _ATOM
        case "neg":
            return "-" + operand(0, _SIGN), _SIGN
        case "not":
            return "not " + operand(0, _NOT), _NOT
        case "if":
            return f"{operand(1, _OR)} if {operand(0, _OR)} else {operand(2)}", _IF
        case "item":
            return f"{operand(0, _ATOM)}[{operand(1)}]", _ATOM
        case "xlog_ratio":
            ratio = operand(1) if operand(2) == "1" else f"{operand(1, _PRODUCT)}/{operand(2, _SIGN)}"
            return f"xlogy({operand(0)}, {ratio})", _ATOM
        case "**":
            return f"{operand(0, _ATOM)}**{operand(1, _SIGN)}", _POWER
        case "<" | "<=" if node.data:
            return f"{operand(1, _SUM)} {as_written(node)[1]} {operand(0, _SUM)}", _RELATION
        case op if op in _INFIX:
            binding = _INFIX[op]
            symbol = op if binding == _PRODUCT else f" {op} "
            return operand(0, binding) + symbol + operand(1, binding + (op not in ("and", "or"))), binding
    if opened := opened_binder(node):
        bound, body, others = opened
        return f"{node.data.name}({', '.join(map(text, (body, bound, *others)))})", _ATOM
    name = node.data.name if node.op in ("routine", "test") else node.op
    return f"{name}({', '.join(operand(index) for index in range(len(node.args)))})", _ATOM

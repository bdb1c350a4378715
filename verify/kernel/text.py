"""Expressions as text, in Python's notation."""

from __future__ import annotations

from inspect import isroutine

from verify.kernel.binders import opened_binder
from verify.kernel.graph import Expr, ModelCall, as_written, walk
from verify.kernel.numbers.digits import exact_text
from verify.kernel.numbers.truth import Truth

# How tightly Python's operators bind, from the loosest up.
IF, OR, AND, NOT, RELATION, SUM, PRODUCT, SIGN, POWER, ATOM = range(10)
_INFIX = {
    "or": OR,
    "and": AND,
    **dict.fromkeys(("<", "<=", "==", "!="), RELATION),
    **dict.fromkeys("+-", SUM),
    **dict.fromkeys("*/", PRODUCT),
    "**": POWER,
}
# Shared nodes are written out at each use, which can double the text at every level.
_LONGEST = 4000


def text(root: Expr) -> str:
    """`root` in Python's notation. A very long part is cut short."""
    written: dict[Expr, tuple[str, int]] = {}
    for node in walk(root, stop=lambda node: node.op == "call"):
        words, binding = _write(node, written)
        written[node] = (words if len(words) <= _LONGEST else words[:_LONGEST] + "...", binding)
    return written[root][0]


def _write(node: Expr, written: dict[Expr, tuple[str, int]]) -> tuple[str, int]:
    def operand(index: int, least: int = IF) -> str:
        words, binding = written[node.args[index]]
        return words if binding >= least else f"({words})"

    match node.op:
        case "number":
            words = repr(node.data) if node.number is None else exact_text(node.number)
            return words, PRODUCT if "/" in words else SIGN if words[0] == "-" else ATOM
        case "variable" | "pi":
            return node.name, ATOM
        case "routine" | "test" if node.routine and node.routine.is_shown_by_name:
            return node.name, ATOM
        case "truth" if isinstance(node.data, Truth):
            return node.data.name.capitalize(), ATOM
        case "call" if isinstance(node.data, ModelCall):
            # The repr of a function holds its address, which differs from run to run.
            shown = ("<function>" if isroutine(value) else repr(value) for value in node.data.arguments)
            return f"{node.name}({', '.join(shown)})", ATOM
        case "neg":
            return "-" + operand(0, SIGN), SIGN
        case "not":
            return "not " + operand(0, NOT), NOT
        case "if":
            return f"{operand(1, OR)} if {operand(0, OR)} else {operand(2)}", IF
        case "item":
            return f"{operand(0, ATOM)}[{operand(1)}]", ATOM
        case "xlog_ratio":
            ratio = operand(1) if node.args[2].integer == 1 else f"{operand(1, PRODUCT)}/{operand(2, SIGN)}"
            return f"xlogy({operand(0)}, {ratio})", ATOM
        case "**":
            return f"{operand(0, ATOM)}**{operand(1, SIGN)}", POWER
        case "<" | "<=" if node.data:
            return f"{operand(1, SUM)} {as_written(node)[1]} {operand(0, SUM)}", RELATION
        case op if op in _INFIX:
            binding = _INFIX[op]
            symbol = op if binding == PRODUCT else f" {op} "
            return operand(0, binding) + symbol + operand(1, binding + (op not in ("and", "or"))), binding
    if opened := opened_binder(node):
        bound, body, others = opened
        return f"{node.name}({', '.join(map(text, (body, bound, *others)))})", ATOM
    return f"{node.name}({', '.join(operand(index) for index in range(len(node.args)))})", ATOM

"""The tables of a witness: a law by its outcomes, and a function by its formula."""

from __future__ import annotations

from contextlib import suppress

from verify.kernel.evaluate import enclose
from verify.kernel.graph import Expr, as_expr, walk
from verify.kernel.numbers.digits import decimal_text
from verify.kernel.numbers.truth import Undecided, Undefined
from verify.kernel.statement import Formula, Point
from verify.probability.random.folding import at
from verify.probability.random.sources import Outcome, merged


def _without_zeros(root: Expr) -> Expr:
    new: dict[Expr, Expr] = {}
    for node in walk(root):
        args = tuple(new[argument] for argument in node.args)
        numbers = [argument.integer for argument in args]
        if node.op == "*" and numbers[0] in (0, 1):
            new[node] = args[numbers[0]]
        elif node.op in ("+", "-") and 0 in numbers:
            new[node] = args[0] if numbers[1] == 0 else args[1] if node.op == "+" else -args[1]
        else:
            new[node] = Expr(node.op, args, node.data)
    return new[root]


def _text(value: Expr) -> str:
    return decimal_text(enclose(value), 8) if value.is_constant else repr(_without_zeros(value))


def tables_at(formula: Formula, point: Point) -> list[list[list[str]]]:
    """Outcomes without mass are left out, and equal ones are joined."""
    values, tables = dict(zip(formula.inputs, map(as_expr, point), strict=True)), []
    for exhibit in getattr(formula, "original", formula).exhibits:
        rows = [[at(cell, values) for cell in row] for row in exhibit.rows]
        with suppress(Undecided, Undefined):
            if exhibit.heads[-1] == "probability":
                outcomes = merged(Outcome(mass, tuple(own)) for *own, mass in rows)
                rows = [[*own, mass] for mass, own in outcomes if mass]
            tables.append([list(exhibit.heads), *([*map(_text, row)] for row in rows)])
    return tables

"""Puts values for random variables, and works out what that settles. A sum over outcomes stays short."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from operator import is_not

from flint import fmpq

from verify.kernel.evaluate import enclose, real_arithmetic
from verify.kernel.graph import CONDITIONS, RELATIONS, Expr, as_condition, as_expr, walk
from verify.kernel.numbers.truth import FALSE, TRUE, Undecided, Undefined
from verify.kernel.operators.record import operator_of

_LONGEST_FOLDED = 256
# These give a finite value wherever their arguments have one.
_TOTAL = RELATIONS | {
    "variable",
    "truth",
    "+",
    "-",
    "*",
    "neg",
    "abs",
    "min",
    "max",
    "exp",
    "if",
    "and",
    "or",
    "not",
}


def _folded(node: Expr, args: tuple[Expr, ...]) -> Expr:
    """Only in ways that keep it undefined wherever it was."""
    op, first = node.op, args[0]
    if op == "call":
        return first
    if op == "if" and (first.data is TRUE or first.data is FALSE):
        return args[1] if first.data is TRUE else args[2]
    if op in ("and", "or") and (first.data is TRUE or first.data is FALSE):
        return args[1] if (first.data is TRUE) == (op == "and") else first
    if op == "not" and (first.data is TRUE or first.data is FALSE):
        return as_condition(first.data is FALSE)
    if op in RELATIONS and first is args[1] and first.op == "variable":
        return as_condition(op in ("==", "<="))
    is_exact = op in RELATIONS or (not node.routine and operator_of(node).exact == "always")
    if is_exact and all(argument.number is not None for argument in args):
        with suppress(Undefined, Undecided):
            value = real_arithmetic(node)(*(argument.number for argument in args))
            if op in RELATIONS:
                return as_condition(value)
            if type(value) is fmpq and value.height_bits() < _LONGEST_FOLDED:
                return as_expr(value)
    return Expr(op, args, node.data)


def at(root: Expr, values: Mapping[Expr, Expr]) -> Expr:
    new = dict(values)
    for node in walk(root, stop=lambda node: node.is_constant or node in values):
        if node not in new:
            args = tuple(new.get(argument, argument) for argument in node.args)
            new[node] = _folded(node, args) if any(map(is_not, args, node.args)) else node
    return new[root]


def settled(value: Expr) -> Expr:
    """A constant such as 10**6 as the integer that it is."""
    with suppress(Undefined, Undecided):
        if value.is_constant and type(number := enclose(value)) is fmpq and number.q == 1:
            return as_expr(number)
    return value


def same(a: Expr, b: Expr) -> Expr:
    """The condition a == b, which is plainly true or false where that shows."""
    return as_condition(True) if a is b else _folded(a == b, (a, b))


def only_if(condition: Expr, value: Expr) -> Expr:
    """`value` where the condition holds, and else 0."""
    args = condition, value, as_expr(0)
    return _folded(Expr("if", args), args)


def weighted(mass: Expr, value: Expr, *, may_vanish: bool) -> Expr:
    """mass·value. What happens at mass 0 does not count, be it infinite or undefined."""
    if value.integer in (0, 1):
        return mass if value.integer else value
    is_indicator = value.op == "if" and value.args[1].integer == 1 and value.args[2].integer == 0
    term = only_if(value.args[0], mass) if is_indicator else mass * value
    if not may_vanish or all(node.op in _TOTAL or node.number is not None for node in walk(value)):
        return term
    return Expr("if", (mass == 0, as_expr(0), term))


def is_safe_to_iterate(value: Expr) -> bool:
    """Whether it is plainly not negative, or grows like a polynomial, as every named law can bear."""

    def is_even_power(node: Expr) -> bool:
        return node.op == "**" and (node.args[1].integer or 1) % 2 == 0

    def is_tame(node: Expr) -> bool:
        if node.op == "**":
            return node.is_constant or (node.args[1].integer or -1) > 0
        is_sum = node.op in _TOTAL - {"exp"} or node.op in ("number", "sin", "cos", "tanh")
        return is_sum or node.is_constant or (node.op == "/" and node.args[1].is_constant)

    parts = walk(value, stop=lambda node: node.op in CONDITIONS or node.is_constant)
    is_polynomial = all(node.op in CONDITIONS or is_tame(node) for node in parts)
    return is_polynomial or value.op in ("abs", "exp", "sqrt") or is_even_power(value)

"""Rewrites a function in fewer operations, so that each analysis of it has less to know."""

from __future__ import annotations

from functools import lru_cache

from verify.kernel.binders import Lambda
from verify.kernel.graph import RELATIONS, Expr, as_condition, as_expr, walk
from verify.kernel.operators.record import operator_of


def _simpler(node: Expr, args: tuple[Expr, ...]) -> Expr:
    match node.op:
        case "call":
            return args[0]
        case "and" | "or":
            # A branch is taken on the whole set or not at all, whatever the other operand is.
            branches = (args[1], as_condition(False)) if node.op == "and" else (as_condition(True), args[1])
            return Expr("if", (args[0], *branches))
        case op if op in RELATIONS:
            return Expr(op, (args[0] - args[1], as_expr(0)), node.data)
    operator = operator_of(node)
    if operator.definition and not operator.series:
        return as_expr(operator.definition(*args))
    return Expr(node.op, args, node.data)


@lru_cache(maxsize=512)
def lowered(function: Lambda, *, all_vary: bool = False) -> Lambda:
    """The same function of its variable, or of all its inputs. Each relation that varies compares with 0."""
    new = {slot: slot for slot in function.inputs[: None if all_vary else 1]}
    for node in walk(function.body):
        if any(argument in new for argument in node.args):
            new[node] = _simpler(node, tuple(new.get(argument, argument) for argument in node.args))
    return Lambda(new.get(function.body, function.body), function.arity, function.parameter_count)

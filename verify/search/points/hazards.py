"""Conditions inside a formula whose edges are worth aiming at: poles, ends of domains, and branches."""

from __future__ import annotations

from verify.kernel.graph import Expr, free_variables, walk
from verify.kernel.judge import relations
from verify.kernel.operators.functions import maximum
from verify.kernel.statement import Formula


def _opposite(relation: Expr) -> Expr:
    left, right = relation.args
    return left != right if relation.op in ("==", "!=") else right <= left


def hazards(formula: Formula) -> list[Expr]:
    """Inequalities that fail where the conclusion is undefined or changes its branch. Models stay whole."""
    found: list[Expr] = []
    for node in walk(formula.conclusion, stop=lambda node: node.op == "call"):
        match node.op:
            case "/":
                found.append(node.args[1] != 0)
            case "log" | "log2" | "sqrt" | "loggamma":
                found.append(node.args[0] > 0)
            case "if":
                for relation in relations(node.args[0]):
                    found += [_opposite(relation), _opposite(_opposite(relation))]
    # A variable alone meets its ends and the constants of the formula in plain sampling.
    return [h for h in dict.fromkeys(found) if any(side.args and free_variables(side) for side in h.args)]


def infeasibility(formula: Formula) -> Formula | None:
    """The claim that the hypotheses cannot all hold, as one inequality whose slack can be minimised."""
    excesses = [
        abs(relation.args[0] - relation.args[1])
        if relation.op == "=="
        else relation.args[0] - relation.args[1]
        for assumption in formula.assumptions
        for relation in relations(assumption)
        if relation.op != "!="
    ]
    if not excesses:
        return None
    # The second operand is always true. It is there to give the descent a slack to follow.
    return Formula(formula.variables, (), ~formula.admissible & ((maximum(excesses) > 0) | True))

"""Conditions inside a formula whose edges are worth aiming at: poles, ends of domains, and branches."""

from __future__ import annotations

from itertools import islice

from verify.analysis.approximation import has_reference
from verify.analysis.signs import is_evident
from verify.kernel.graph import Expr, conjuncts, free_variables, relations, walk
from verify.kernel.operators.arithmetic import maximum
from verify.kernel.operators.record import domain_edges
from verify.kernel.statement import Formula

_MOST_HAZARDS = 16


def _opposite(relation: Expr) -> Expr:
    left, right = relation.args
    return left != right if relation.op in ("==", "!=") else right <= left


def hazards(formula: Formula) -> list[Expr]:
    """Inequalities that fail where the conclusion is undefined or changes its branch. Models stay whole."""
    outer = walk(formula.conclusion, stop=lambda node: node.op == "call")
    found: dict[frozenset[Expr], Expr] = {}
    branches: list[Expr] = []
    for node in dict.fromkeys([*outer, *walk(formula.conclusion, stop=has_reference)]):
        for edge in domain_edges(node):
            if edge.op != "==":
                found.setdefault(frozenset(edge.args), edge)
        for relation in relations(node.args[0]) if node.op == "if" else ():
            branches += [_opposite(relation), _opposite(_opposite(relation))]
    # A variable alone meets its ends and the constants of the formula in plain sampling.
    moving = (
        h
        for h in dict.fromkeys([*found.values(), *branches])
        if any(s.args and free_variables(s) for s in h.args)
    )
    facts = conjuncts(formula.admissible)
    return [h for h in islice(moving, _MOST_HAZARDS) if not is_evident(h, facts)]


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

"""Conditions inside a formula whose edges are worth aiming at: poles, ends of domains, and branches."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from verify.analysis.approximation import has_reference
from verify.analysis.signs import is_evident
from verify.kernel.binders import Binder
from verify.kernel.graph import Cost, Expr, as_expr, conjuncts, free_variables, relations, walk
from verify.kernel.numbers.reals import Infinity
from verify.kernel.operators.arithmetic import maximum
from verify.kernel.operators.record import domain_edges
from verify.kernel.statement import Formula
from verify.kernel.vectors import mean

_MOST_HAZARDS = 16


def _opposite(relation: Expr) -> Expr:
    left, right = relation.args
    return left != right if relation.op in ("==", "!=") else right <= left


def _inner_nodes(root: Expr) -> Iterator[Expr]:
    """Also those of each binder, at its first term or in the middle of its interval."""
    for node in walk(root, stop=has_reference):
        yield node
        if isinstance(binder := node.data, Binder):
            split = len(node.args) - binder.function.parameter_count
            ends = [end for end in node.args[:split] if not isinstance(end.data, Infinity)]
            if ends and (binder.is_sum or len(ends) == 2):
                yield from _inner_nodes(
                    binder.function(ends[0] if binder.is_sum else as_expr(mean(ends)), *node.args[split:])
                )


def hazards(formula: Formula) -> list[Expr]:
    """Inequalities that fail where the conclusion is undefined or changes its branch. Models stay whole."""
    outer = walk(formula.conclusion, stop=lambda node: node.op == "call")
    found: dict[frozenset[Expr], Expr] = {}
    branches: list[Expr] = []
    for node in dict.fromkeys([*outer, *_inner_nodes(formula.conclusion)]):
        for edge in domain_edges(node):
            if edge.op != "==":
                found.setdefault(frozenset(edge.args), edge)
        # Each crossing of a branch is a case to judge, which a costly formula cannot afford.
        for relation in (
            relations(node.args[0]) if node.op == "if" and formula.cost is not Cost.INTEGRATED else ()
        ):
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

"""Conditions inside a formula whose edges are worth aiming at: poles, ends of domains, and branches."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from verify.analysis.approximation import has_reference
from verify.analysis.lattice import scalar_intervals
from verify.analysis.signs import is_evident
from verify.kernel.binders import Binder
from verify.kernel.graph import (
    RELATIONS,
    Cost,
    Expr,
    as_condition,
    as_expr,
    conjuncts,
    negated,
    operands,
    relations,
    walk,
)
from verify.kernel.numbers.reals import Infinity
from verify.kernel.operators.arithmetic import floor, maximum
from verify.kernel.operators.elementary import pi
from verify.kernel.operators.record import domain_edges, operator_of
from verify.kernel.statement import Formula, Hypothesis
from verify.kernel.vectors import mean, total
from verify.search.points.slack import inequalities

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


def _edges(node: Expr, facts: list[Expr]) -> list[Expr]:
    """Those of its domain, unless one way to have a value is evident, as a positive base is."""
    domain = operator_of(node).domain
    ways = operands(domain(*node.args), "or") if domain else []
    return [] if len(ways) > 1 and is_evident(ways[0], facts) else domain_edges(node)


def hazards(formula: Formula) -> list[Expr]:
    """Inequalities that fail where the conclusion is undefined or changes its branch. Models stay whole."""
    facts = conjuncts(formula.admissible)
    outer = walk(formula.conclusion, stop=lambda node: node.op == "call")
    found: dict[frozenset[Expr], Expr] = {}
    branches: list[Expr] = []
    for node in dict.fromkeys([*outer, *_inner_nodes(formula.conclusion)]):
        for edge in _edges(node, facts):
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
        if any(s.args and not s.is_constant for s in h.args)
    )
    return [h for h in islice(moving, _MOST_HAZARDS) if not is_evident(h, facts)]


def branch_changes(formula: Formula) -> list[Expr]:
    """The inequalities that choose a branch. At equality, each branch has the value of one side."""
    conditions = (node.args[0] for node in _inner_nodes(formula.conclusion) if node.op == "if")
    return [part for part in walk(*conditions) if part.op in ("<", "<=")]


def boundaries(formula: Formula) -> list[Expr]:
    """The relations at whose equality a claim may fail, although it holds on both sides.

    They are its strict relations, its hypotheses, its irrational ends, and its poles, jumps and branches.
    """
    intervals, facts = scalar_intervals(formula) or {}, conjuncts(formula.admissible)
    ends = [part for entry, interval in intervals.items() for part in conjuncts(interval.contains(entry))]
    found = [end for end in ends if end.op == "<=" and all(side.number is None for side in end.args)]
    found += [relation for relation in inequalities(formula) if relation.op != "<="]
    found += [node for node in walk(*formula.assumptions, stop=has_reference) if node.op in RELATIONS]
    for node in _inner_nodes(formula.conclusion):
        found += [edge for edge in _edges(node, facts) if edge.op in ("<", "!=")]
        found += [part for part in walk(node.args[0]) if part.op in RELATIONS] if node.op == "if" else []
        if operator_of(node).exact == "always" and operator_of(node).jumps(*node.args):
            found.append(floor(node.args[0]) != node.args[0])
    distinct: dict[frozenset[Expr], Expr] = {}
    for relation in found:
        distinct.setdefault(frozenset(relation.args), relation)
    # A variable alone meets a rational constant, or another variable, in plain sampling.
    return [r for r in distinct.values() if any(side.args or side is pi for side in r.args)]


def centres(formula: Formula) -> list[Expr]:
    """Where a peak or a well may lie: the zeros of what is squared, or stands in an even function."""
    inner = (
        node.args[0]
        for node in _inner_nodes(formula.conclusion)
        if node.op == "abs"
        or (node.op == "**" and (node.args[1].integer or 1) % 2 == 0)
        or getattr(operator_of(node).branch, "is_even", False)
    )
    # A variable alone meets 0 in plain sampling.
    return [part == 0 for part in dict.fromkeys(inner) if part.op in ("+", "-") and not part.is_constant]


def has_waves(formula: Formula) -> bool:
    """Whether a sine or a cosine of a variable is in it."""
    return any(node.op in ("sin", "cos") and not node.is_constant for node in formula.nodes)


def _alternatives(condition: Expr, *, is_denied: bool = False) -> list[Expr]:
    """Conditions of which one holds just where `condition` does, or its denial."""
    if condition.op == "not":
        return _alternatives(condition.args[0], is_denied=not is_denied)
    if condition.op == ("and" if is_denied else "or"):
        parts = operands(condition, condition.op)
        return [way for part in parts for way in _alternatives(part, is_denied=is_denied)]
    return [_denial(condition) if is_denied else condition]


def _denial(condition: Expr) -> Expr:
    if condition.op in RELATIONS:
        return negated(condition)
    return condition.args[0] if condition.op == "not" else ~condition


def implications(formula: Formula) -> list[Formula]:
    """For each `a or b` that it claims, b under the hypothesis that a fails, which may be on a thin set."""
    found = []
    for ways in map(_alternatives, conjuncts(formula.conclusion)):
        # Of many, the last may be as thin as the rest, so the search is for a point where all fail.
        if len(ways) > 1:
            *denied, last = ways if len(ways) == 2 else [*ways, as_condition(False)]
            hypotheses = (*formula.hypotheses, *(Hypothesis("", _denial(way)) for way in denied))
            found.append(replace(formula, hypotheses=hypotheses, conclusion=last))
    return found


def _denied_at(formula: Formula, distance: Expr) -> Formula:
    # The second operand is always true. It is there to give the descent a slack to follow.
    return replace(formula, hypotheses=(), conclusion=~formula.admissible & (distance | True), trivial=None)


def infeasibilities(formula: Formula) -> Iterator[tuple[Formula, Expr]]:
    """The claim that the hypotheses cannot all hold, and an inequality whose slack leads to where they do."""
    bounds = [part for assumption in formula.assumptions for part in relations(assumption) if part.op != "!="]
    if not bounds:
        return
    # Between two bounds, the way to the middle is smooth, however narrow they are.
    lower_ends = {part.args[1]: part.args[0] for part in bounds if part.op != "=="}
    bands = [(lower_ends[x], x, upper) for x, upper in (part.args for part in bounds) if x in lower_ends]
    if bands := [band for band in bands if not band[1].is_constant]:
        offset = total(((2 * x - lower - upper) / (upper - lower)) ** 2 for lower, x, upper in bands) > 1
        yield _denied_at(formula, offset), offset
    gaps = [(part.op, part.args[0] - part.args[1]) for part in bounds]
    excess = maximum([abs(gap) if op == "==" else gap for op, gap in gaps]) > 0
    yield _denied_at(formula, excess), excess

"""The search for inequalities with logarithms, exponentials and angles, which may be tight."""

from __future__ import annotations

from verify.analysis.algebra.ratios import Budget, NotProved
from verify.kernel.graph import free_variables, walk
from verify.prove.checker.goals import REAL, Goal
from verify.prove.checker.steps import Step

_TRANSCENDENTAL = ("exp", "log", "sin", "cos", "atan", "sinh", "cosh", "tanh", "pi")
_MOST_NODES, _MOST_VARIABLES = 150, 6


def calculus(goal: Goal, budget: Budget) -> Step:
    """A proof of the relation that is the goal's target. Raises `NotProved`."""
    nodes = walk(goal.gap)
    if not any(node.op in _TRANSCENDENTAL or node.data is REAL for node in nodes):
        raise NotProved("it has no logarithm, exponential or angle")
    if len(nodes) > _MOST_NODES or len(free_variables(goal.gap)) > _MOST_VARIABLES:
        raise NotProved("it is too long for calculus")
    # It loads NumPy, which a run without proofs does not need.
    from verify.prove.searches.calculus.search import search

    return search(goal, budget)

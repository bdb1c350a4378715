"""The search for certificates of rational and radical inequalities.

Any other atom, such as log(u), is an unknown of which only the facts tell anything.
"""

from __future__ import annotations

from contextlib import suppress

from verify.analysis.algebra.ratios import Budget, NotProved
from verify.prove.checker.goals import Goal
from verify.prove.checker.signs import OF_GAP
from verify.prove.checker.steps import Known, Step
from verify.prove.searches.builder import Builder


def algebraic(goal: Goal, budget: Budget) -> Step:
    """A proof of the relation that is the goal's target. Raises `NotProved`."""
    if goal.target in goal.known:
        return Known()
    proof = Builder(goal, budget)
    if proof.signs(goal.gap) <= OF_GAP[goal.target.op]:
        with suppress(NotProved):
            return proof.show(goal.gap)
    # It loads NumPy, which a run without proofs does not need.
    from verify.prove.searches.algebra.atoms import by_atoms

    return by_atoms(goal, budget)

"""Halves a bounded box until interval arithmetic settles each cell. Coq can check such a proof."""

from __future__ import annotations

from contextlib import suppress

from flint import fmpq

from verify.analysis.algebra.ratios import Budget, NotProved
from verify.analysis.integration.singularities import simplest_between
from verify.analysis.lattice import outer_end
from verify.kernel.compiler import compile_graph
from verify.kernel.evaluate import real_arithmetic
from verify.kernel.graph import Expr, free_variables, walk
from verify.kernel.numbers.reals import finite, precision
from verify.kernel.numbers.truth import Undecided, Undefined
from verify.prove.checker import steps
from verify.prove.checker.enclosures import bounds, is_enclosed, ranges_of
from verify.prove.checker.goals import REAL, Goal, Invalid, gap_of
from verify.prove.checker.signs import is_atom
from verify.prove.checker.steps import Step
from verify.prove.coq.scripts import MOST_ENCLOSURES, has_enclosure
from verify.prove.searches.builder import BoundedFractions, Builder
from verify.prove.searches.identities.laws import DEFINITIONS

_MOST_VARIABLES = 4
# Halvings of one side. A gap that needs more most likely reaches 0.
_DEEPEST = 16
_NODE_COST = 45
# A bound that is not rational is rounded outwards to a multiple of 1/_GRID.
_GRID = fmpq(1024)
_Box = list[tuple[fmpq, fmpq]]


def cells(goal: Goal, budget: Budget) -> Step:
    """Raises `NotProved`."""
    if goal.target.op == "==":
        raise NotProved("it is not an inequality")
    variables = free_variables(goal.gap)
    if len(variables) > _MOST_VARIABLES or not all(
        has_enclosure(n) or _definition(n) for n in walk(goal.gap)
    ):
        raise NotProved("it has too many variables, or a function that Coq does not enclose")
    proof = Builder(goal, budget)
    for variable in free_variables(*goal.facts)[: 2 * _MOST_VARIABLES]:
        _bound(proof, variable)
    while (node := next(filter(_definition, walk(proof.goal.target)), None)) is not None:
        left, right = proof.use(_definition(node), *node.args).args
        proof.rewrite(left, right, steps.Known())
    return proof.close(_Halving(proof.goal, budget).proof())


def _definition(node: Expr) -> str:
    """The lemma that writes `node` in functions that Coq encloses, if it needs one."""
    return "power_by_exp" if node.data is REAL else DEFINITIONS.get(node.op, "")


def _bound(proof: Builder, variable: Expr) -> None:
    """Give `variable` literal bounds where it has others, such as −1/2, pi or sqrt(x)."""
    for fact in proof.goal.facts:
        if fact.op in ("<", "<=") and any(side is variable for side in fact.args):
            is_upper = fact.args[0] is variable
            if bounds(proof.goal.facts, variable)[is_upper] is None:
                with suppress(NotProved, Invalid):
                    _bound_by(proof, fact, is_upper)


def _bound_by(proof: Builder, fact: Expr, is_upper: bool) -> None:
    variable, end = fact.args if is_upper else fact.args[::-1]
    proof.budget.spend(_NODE_COST * len(nodes := walk(end)))

    def beyond(term: Expr, limit: fmpq) -> Expr:
        return term <= limit if is_upper else term >= limit

    form = gap_of(fact)
    if not any(map(is_atom, nodes)):
        limit = BoundedFractions(proof.budget, end)(end).above.leading_coefficient()
    else:
        reach = ranges_of(end, proof.goal.facts)[end][is_upper]
        rounded = outer_end(reach * _GRID, 1 if is_upper else -1, closed=True, integer=True)
        if rounded is None or not all(map(has_enclosure, nodes)):
            return
        limit = (rounded + (2 if is_upper else -2)) / _GRID
        if not is_enclosed(proof.goal.towards(beyond(end, limit))):
            return
        form += gap_of(proof.have(beyond(end, limit), steps.Enclosure()))
    proof.have(beyond(variable, limit), lambda goal: Builder(goal, proof.budget).show(form))


class _Halving:
    def __init__(self, goal: Goal, budget: Budget) -> None:
        self._goal, self._budget = goal, budget
        self._variables, nodes = free_variables(goal.gap), walk(goal.gap)
        self._box = list(map(self._side, self._variables))
        self._gap = compile_graph(goal.gap, self._variables, real_arithmetic)
        self._cost, self._cells = _NODE_COST * len(nodes), 1

    def _side(self, variable: Expr) -> tuple[fmpq, fmpq]:
        lower, upper = bounds(self._goal.facts, variable)
        if lower is None or upper is None:
            raise NotProved(f"{variable} has no rational bounds")
        least, greatest = lower.args[0].number, upper.args[1].number
        assert least is not None
        assert greatest is not None
        return least, greatest

    def _slack(self, point: list[fmpq]) -> float:
        """Raises `NotProved` where there is none. Hypotheses may exclude the point, but cells ignore them."""
        with precision(64), suppress(Undecided, Undefined):
            gap = finite(self._gap(*point))
            if gap > 0 or (gap < 0 and self._goal.target.op == "!="):
                return abs(float(gap))
        raise NotProved("there is no slack at a point of the box")

    def proof(self) -> Step:
        for end in (0, 1):
            self._slack([side[end] for side in self._box])
        return self._within(self._goal, self._box, 0)

    def _within(self, goal: Goal, box: _Box, depth: int) -> Step:
        self._budget.spend(self._cost + 5 * len(goal.facts))
        if is_enclosed(goal):
            return steps.Enclosure()
        self._cells += 1
        axes = [axis for axis, (lower, upper) in enumerate(box) if lower < upper]
        if depth >= _DEEPEST * len(axes) or self._cells > MOST_ENCLOSURES:
            raise NotProved("there is too little slack for a few cells")
        self._slack(middle := _middle(box))
        axis = axes[depth % len(axes)]
        (lower, upper), cut = box[axis], middle[axis]
        below = self._variables[axis] <= cut
        halves = {
            fact: [*box[:axis], side, *box[axis + 1 :]]
            for fact, side in ((below, (lower, cut)), (~below, (cut, upper)))
        }
        # The half with less slack goes first, so that a point of equality ends the search early.
        order = sorted(halves, key=lambda fact: self._slack(_middle(halves[fact])))
        proofs = {fact: self._within(goal.assuming(fact), halves[fact], depth + 1) for fact in order}
        return steps.Cases(below, *map(proofs.__getitem__, halves))


def _middle(box: _Box) -> list[fmpq]:
    """Short numbers near the middle."""
    return [a if a >= b else simplest_between((5 * a + 3 * b) / 8, (3 * a + 5 * b) / 8) for a, b in box]

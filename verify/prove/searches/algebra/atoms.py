"""Takes a goal down to variables: by cases for `abs`, `min` and `max`, and by bounds or names for roots."""

from __future__ import annotations

from contextlib import suppress
from functools import partial
from itertools import islice

from verify.analysis.algebra.ratios import Budget, NotProved
from verify.kernel.graph import RELATIONS, Expr, fresh_variable, substitute, walk
from verify.kernel.vectors import total
from verify.prove.checker import steps
from verify.prove.checker.goals import Goal
from verify.prove.checker.steps import Lemma, Step
from verify.prove.searches.algebra import algebraic
from verify.prove.searches.algebra.facts import tidied
from verify.prove.searches.algebra.polynomials import Hopeless, attempt, related
from verify.prove.searches.algebra.radicals import Relaxation, Root, describe, relaxations, root_of
from verify.prove.searches.algebra.rational import rational
from verify.prove.searches.algebra.samples import Samples, is_opaque
from verify.prove.searches.builder import Builder, atoms_of, evident, shown_as

_MOST_UNKNOWNS, _MOST_NODES, _MOST_RELAXATIONS = 24, 3000, 3
_PIECES = {
    "abs": ("abs_above", "abs_below"),
    "min": ("min_first", "min_second"),
    "max": ("max_first", "max_second"),
}


def by_atoms(goal: Goal, budget: Budget) -> Step:
    """`algebraic`, where the gap has no evident sign."""
    nodes = walk(goal.gap, stop=is_opaque)
    budget.spend(20 + 3 * len(nodes) + 10 * len(goal.facts))
    if len(nodes) > _MOST_NODES or sum(map(is_opaque, nodes)) > _MOST_UNKNOWNS:
        raise NotProved("the relation is too large")
    proof = Builder(goal, budget)
    proof.examine(*(node for node in nodes if is_opaque(node) and node.args))
    goal = tidied(proof)
    samples = Samples(goal, budget)
    if samples.breaks(goal.target):
        raise NotProved("it fails at a sample, where functions other than roots are unknowns")
    with attempt(budget, 0.05) as own:
        return proof.close(evident(goal, own))
    return proof.close(_by_pieces(goal, budget, samples))


def _by_pieces(goal: Goal, budget: Budget, samples: Samples | None = None) -> Step:
    """Splits on the first `abs`, `min` or `max` whose value no fact gives, and goes on with the roots."""
    settled = {fact.args[0] for fact in goal.facts if fact.op == "=="}
    nodes = walk(goal.gap, *goal.facts, stop=lambda node: node.op not in RELATIONS and is_opaque(node))
    budget.spend(3 * len(nodes))
    node = next((node for node in nodes if node.op in _PIECES and node not in settled), None)
    if node is None:
        return _by_roots(goal, budget, samples)
    u, v = node.args[0], node.args[-1]

    def piece(lemma: str, case: Goal) -> Step:
        proof = Builder(case, budget)
        equation = proof.use(lemma, *node.args)
        proof.rewrite(node, equation.args[1])
        # Only a `!=` may be lost, since the search shows again that a divisor is not 0.
        others = tuple(fact for fact in case.facts if node not in set(walk(fact)))
        is_gone = all(fact.op == "!=" for fact in case.known.difference(others))
        return proof.close(_by_pieces(Goal(others, proof.goal.target) if is_gone else proof.goal, budget))

    condition = {"abs": u >= 0, "min": u <= v, "max": v <= u}[node.op]
    return Builder(goal, budget).cases(condition, *(partial(piece, lemma) for lemma in _PIECES[node.op]))


def _by_roots(goal: Goal, budget: Budget, samples: Samples | None) -> Step:
    """A few roots often go by powers at once. Otherwise bounds are tried before that."""
    roots = [root for atom in atoms_of(goal.gap) if (root := root_of(atom))]
    varying = [root for root in roots if not root.atom.is_constant]
    if varying and goal.target.op in ("<", "<="):
        if len(varying) <= 2 or all(not root.atom.args[0].args for root in varying):
            with suppress(Hopeless), attempt(budget, 0.15) as own:
                return _by_names(goal, own)
        with suppress(Hopeless), attempt(budget, 0.7) as own:
            return _by_bounds(goal, own, roots, samples or Samples(goal, own))
    return _by_names(goal, budget)


def _by_bounds(goal: Goal, budget: Budget, roots: list[Root], samples: Samples) -> Step:
    """A bound divides by its weight, so the origin is a case of its own if it is a corner of the domain."""
    proof, size = Builder(goal, budget), total(samples.unknowns)
    has_origin = proof.signs(size) == {0, 1} and all(fact.op != "==" for fact in goal.facts)

    def at_origin(case: Goal) -> Step:
        inner = Builder(case, budget)
        for x in samples.unknowns:
            inner.have(
                x <= 0, partial(shown_as, total(y for y in samples.unknowns if y is not x) - size, budget)
            )
            inner.have(x == 0, partial(shown_as, -x, budget))
        return inner.close(_by_names(inner.goal, budget))

    for bounds in islice(relaxations(goal, roots, samples, budget), _MOST_RELAXATIONS):
        with suppress(Hopeless), attempt(budget, 0.5) as own:
            if not has_origin or all(bound.start is None or bound.weight.is_constant for bound in bounds):
                return Relaxation(goal, bounds, samples, own, algebraic).proof()
            shown = Relaxation(goal.assuming(size > 0), bounds, samples, own, algebraic).proof()
            return proof.cases(size > 0, shown, at_origin)
    raise NotProved("no bounds on the roots keep it true")


def _by_names(goal: Goal, budget: Budget) -> Step:
    """Each atom becomes a variable of a lemma, and a root brings its equation."""
    proof, described = Builder(goal, budget), set[Expr]()
    while new := [
        root
        for fact in (goal.target, *related(proof.goal).facts)
        for atom in atoms_of(*fact.args)
        if atom not in described and (root := root_of(atom))
    ]:
        described.add(new[0].atom)
        with suppress(NotProved):
            inner = Goal(tuple(f for f in proof.goal.facts if new[0].atom not in set(walk(f))), goal.target)
            describe(proof, new[0], partial(_without, inner))
    goal = related(proof.goal)
    atoms = atoms_of(goal.gap, *(side for fact in goal.facts for side in fact.args))
    if len(atoms) > _MOST_UNKNOWNS:
        raise NotProved("the relation is too large")
    if all(atom.op == "variable" for atom in atoms):
        return proof.close(rational(goal, budget))
    names = {atom: fresh_variable() if atom.op != "variable" else atom for atom in atoms}
    named = Goal(tuple(substitute(fact, names) for fact in goal.facts), substitute(goal.target, names))
    lemma = Lemma(tuple(names.values()), named.facts, named.target, rational(named, budget))
    proof.use(lemma, *atoms, proofs=[steps.Known()] * len(named.facts))
    return proof.close(steps.Known())


def _without(known: Goal, goal: Goal, budget: Budget) -> Step:
    """The sign of a radicand is proved without the facts on its root, which would need it in turn."""
    return steps.Known() if goal.target in goal.known else algebraic(known.towards(goal.target), budget)

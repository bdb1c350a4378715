"""Takes a goal down to variables: by cases for `abs`, `min` and `max`, and by bounds or names for roots."""

from __future__ import annotations

from contextlib import suppress
from functools import partial
from itertools import islice

from verify.analysis.algebra.ratios import Budget, NotProved
from verify.kernel.graph import RELATIONS, Expr, fresh_variable, substitute, walk
from verify.prove.checker import steps
from verify.prove.checker.goals import Goal
from verify.prove.checker.steps import Lemma, Step
from verify.prove.searches.algebra import algebraic
from verify.prove.searches.algebra.facts import tidied
from verify.prove.searches.algebra.polynomials import Hopeless, atoms_of, attempt, related
from verify.prove.searches.algebra.radicals import Relaxation, describe, relaxations, root_of
from verify.prove.searches.algebra.rational import rational
from verify.prove.searches.algebra.samples import Samples, is_opaque
from verify.prove.searches.builder import Builder, evident

_MOST_UNKNOWNS, _MOST_NODES, _MOST_RELAXATIONS = 24, 3000, 3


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


def _by_pieces(goal: Goal, budget: Budget, samples: Samples) -> Step:
    """Splits on the first `abs`, `min` or `max` whose value no fact gives, and goes on with the roots."""
    settled = {fact.args[0] for fact in goal.facts if fact.op == "=="}
    for node in walk(goal.gap, *goal.facts, stop=lambda node: node.op not in RELATIONS and is_opaque(node)):
        if node.op in ("abs", "min", "max") and node not in settled:
            u, v = node.args[0], node.args[-1]
            condition = {"abs": u >= 0, "min": u <= v, "max": v <= u}[node.op]
            names = (
                ("abs_above", "abs_below") if node.op == "abs" else (f"{node.op}_first", f"{node.op}_second")
            )

            def piece(name: str, goal: Goal, node: Expr = node) -> Step:
                proof = Builder(goal, budget)
                proof.use(name, *node.args)
                return proof.close(algebraic(proof.goal, budget))

            return Builder(goal, budget).cases(condition, *(partial(piece, name) for name in names))
    roots = [root for atom in atoms_of(goal.gap) if (root := root_of(atom)) and not atom.is_constant]
    if not roots or goal.target.op not in ("<", "<=") or not samples.count:
        return _by_names(goal, budget)
    is_simple = len(roots) <= 2 or all(not root.atom.args[0].args for root in roots)
    with suppress(Hopeless), attempt(budget, 0.6 * is_simple) as own:
        return _by_names(goal, own)
    for bounds in islice(relaxations(goal, roots, samples, budget), _MOST_RELAXATIONS):
        with suppress(Hopeless), attempt(budget, 0.6) as own:
            return Relaxation(goal, bounds, samples, own, algebraic).proof()
    if is_simple:
        raise NotProved("neither powers nor bounds remove its roots")
    return _by_names(goal, budget)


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

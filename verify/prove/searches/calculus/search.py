"""Factors the gap, and proves the sign of each factor by the first move that works."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

import numpy as np

from verify.analysis.algebra.ratios import Budget, NotProved
from verify.kernel.graph import RELATIONS, Expr, depends, free_variables, walk
from verify.kernel.numbers import meter
from verify.kernel.operators.elementary import cos
from verify.prove.checker import steps
from verify.prove.checker.goals import REAL, ZERO, Goal, gap_of
from verify.prove.checker.signs import OF_GAP
from verify.prove.checker.steps import Step
from verify.prove.searches.algebra import algebraic
from verify.prove.searches.builder import atoms_of, evident
from verify.prove.searches.calculus.algebraic import (
    algebraic_moves,
    by_coefficients,
    by_relation,
    rational_ends,
    sign_atoms,
)
from verify.prove.searches.calculus.attempt import Attempt, Cases, Fails, Move, Shared, cut
from verify.prove.searches.calculus.equality import short_number, zeros
from verify.prove.searches.calculus.lemmas import above_zero
from verify.prove.searches.calculus.monotonicity import concave_moves, rising_moves, turning_points
from verify.prove.searches.calculus.polynomials import Powers, Ring, is_transcendental
from verify.prove.searches.calculus.regions import Region, is_readable
from verify.prove.searches.calculus.rewriting import choice_of
from verify.prove.searches.calculus.substitutions import logarithm_moves, substitution_moves
from verify.prove.searches.calculus.tangents import (
    enclosed,
    fact_moves,
    pade_moves,
    range_moves,
    tangent_moves,
)
from verify.prove.searches.cells import cells
from verify.prove.searches.finding import Search

# What the moves on one branch may cost, in each round. The first choice costs 1, and later ones more.
_DEPTHS, _LATER_MOVE, _DEAREST_MOVE = (7, 11, 16, 24), 3, 6


class _Prover:
    def __init__(self) -> None:
        # The greatest depth at which a polynomial's sign was not proved, or is being sought.
        self._failed: dict[tuple[Region, Expr, Powers], int] = {}
        self._proved: dict[tuple[Region, Expr], tuple[Goal, Step]] = {}
        self._handed_on: set[tuple[Search, Region, Expr]] = set()
        self.was_cut_short = False

    def prove(self, proof: Attempt) -> Step:
        """The whole proof of a relation."""
        meter.cases += 1
        proof.budget.spend(60)
        region, op, gap = proof.region, proof.goal.target.op, proof.goal.gap
        if proof.signs(gap) <= OF_GAP[op] or (op == "==" and len(set(proof.goal.target.args)) == 1):
            return proof.show(gap if proof.signs(gap) <= OF_GAP[op] else 0)
        if region.is_empty:
            return _absurd(proof)
        if not region.signs(gap) <= OF_GAP[op]:
            raise Fails("it fails at a sample")
        if (split := _open_case(proof)) is not None:
            return split
        proof.simplify()
        content, powers = factored = region.oriented(proof.goal.gap)
        if content and not region.signs(factored.term) and (reduced := by_relation(proof)):
            return reduced
        if op == "==" and content:
            raise NotProved("it is no identity of its atoms")
        is_strict = op in ("<", "!=")
        needed = [(f, k) for f, k in powers if k % 2 or k < 0 or is_strict]
        for factor, power in needed:
            if len(region.signs(factor)) == 2:
                if (is_strict or power < 0) and 0 in proof.signs(factor):
                    raise Fails("a factor seems to be 0 somewhere")
                if power % 2 and op != "!=":
                    return proof.split(_side_of(proof, factor))
        given = tuple((factor, -power) for factor, power in powers if power < 0)
        for factor, power in needed:
            target = above_zero(factor, is_strict or power < 0)
            if len(region.signs(factor)) < 2 and not proof.signs(factor) <= OF_GAP[target.op]:
                proof.have(target, self._sign(proof.fork(proof.goal.towards(target)), given * (power > 0)))
        return proof.show(factored.term)

    def _sign(self, proof: Attempt, given: Powers) -> Step:
        """The target is 0 < p or 0 <= p for an irreducible polynomial, which was found divided by `given`."""
        goal, key = proof.goal, (proof.region, proof.goal.target)
        if key in self._proved and self._proved[key][0].known <= goal.known:
            return self._proved[key][1]
        if self._failed.get((*key, given), -1) >= proof.depth:
            raise NotProved("no move proves it")
        self._failed[*key, given] = proof.depth
        step = self._first_move(proof, given)
        del self._failed[*key, given]
        self._proved[key] = goal, step
        return step

    def _first_move(self, proof: Attempt, given: Powers) -> Step:
        target = proof.goal.target
        polynomial, is_strict = target.args[1], target.op == "<"
        if is_strict and above_zero(polynomial, False) in set(proof.region.facts):
            raise Fails("it is 0 on the boundary")
        sign_atoms(proof, polynomial)
        if step := by_coefficients(proof, polynomial) or by_relation(proof):
            return step
        if polynomial.is_constant:
            proof.budget.spend(60 * len(walk(polynomial)))
            return proof.close(enclosed)
        if (
            len(atoms := atoms_of(polynomial)) == 1
            and atoms[0].op == "log"
            and proof.ring.size(polynomial) == 1
        ):
            with suppress(NotProved):
                proof.use("log_positive" if polynomial is atoms[0] else "log_negative", *atoms[0].args)
                return proof.show(polynomial)
        moves, cost = self._moves(proof, polynomial, is_strict, given), 1
        while cost <= proof.depth:
            if (move := next(moves, None)) is None:
                break
            try:
                return proof.close(move(proof.fork(cost=cost)))
            except NotProved as reason:
                if isinstance(reason, Fails) and isinstance(move, Cases):
                    raise
            proof.budget.spend(1)
            cost = min(cost + _LATER_MOVE, _DEAREST_MOVE)
        else:
            self.was_cut_short = True
        raise NotProved("no move proves it")

    def _moves(self, proof: Attempt, polynomial: Expr, is_strict: bool, given: Powers) -> Iterator[Move]:
        """Those that most often work come first."""
        atoms, by_algebra = atoms_of(polynomial), partial(self._by_search, algebraic)
        if not any(map(is_transcendental, atoms)):
            yield from algebraic_moves(proof, polynomial, is_strict)
            yield from fact_moves(proof, polynomial, is_strict)
            yield from [by_algebra] * (len(atoms) > 1)
            yield from rising_moves(proof, polynomial, is_strict, given)
            yield by_algebra
        else:
            bold_tangents, other_tangents = tangent_moves(proof, polynomial, is_strict)
            yield from bold_tangents
            yield from logarithm_moves(proof, polynomial, is_strict)
            yield from rising_moves(proof, polynomial, is_strict, given)
            yield from other_tangents
            yield from concave_moves(proof, polynomial, is_strict, given)
            yield from range_moves(proof, polynomial, is_strict)
            yield from fact_moves(proof, polynomial, is_strict)
            yield from pade_moves(proof, polynomial, is_strict)
            yield from substitution_moves(proof, polynomial)
            yield from algebraic_moves(proof, polynomial, is_strict)
            if all(atom.op in ("sin", "cos") or atom.is_constant for atom in atoms):
                yield by_algebra
            if _has_slack(proof, polynomial):
                yield partial(self._by_search, cells)
        yield from _cuts(proof, polynomial, is_strict, given)

    def _by_search(self, search: Search, proof: Attempt) -> Step:
        """Another search gets one try and a part of the work. Cells need each bound as a literal."""
        if (key := (search, proof.region, proof.goal.target)) in self._handed_on:
            raise NotProved("that search does not prove it")
        self._handed_on.add(key)
        facts = list(proof.region.facts)
        for x in free_variables(proof.goal.target) if search is cells else ():
            for side, (end, distance) in rational_ends(proof, x).items():
                facts.append(proof.have_as(x >= end if side > 0 else x <= end, distance))
        for atom in atoms_of(proof.goal.gap) if search is algebraic else ():
            if atom.op in ("sin", "cos"):
                facts.append(proof.use("sin_cos_squares", *atom.args))
        own = Budget(share := proof.budget.left // 4)
        try:
            step = search(Goal(tuple(facts), proof.goal.target), own)
        finally:
            proof.budget.left -= share - own.left
        self._handed_on.remove(key)
        return proof.close(step)


def _cuts(proof: Attempt, polynomial: Expr, is_strict: bool, given: Powers) -> Iterator[Move]:
    """The last resort: smaller regions, in which another move may work."""
    region, variables = proof.region, free_variables(polynomial)
    closed = [f for f in region.orders if f.op == "<=" and any(depends(f, x) for x in variables)]
    if is_strict and closed:
        yield Cases(partial(Attempt.split_boundary, gap=closed[0].args[1]))
    yield from map(cut, turning_points(proof, polynomial, given))
    if len(variables) == 1:
        [x] = variables
        angles = dict.fromkeys(atom.args[0] for atom in atoms_of(polynomial) if atom.op in ("sin", "cos"))
        points = [point for angle in angles for point in zeros(region, cos(angle), x)]
        points.append(short_number(*np.quantile(region.values(x), [0.35, 0.65])))
        yield from (cut(point <= x) for point in points if len(region.signs(x - point)) == 2)


def _has_slack(proof: Attempt, polynomial: Expr) -> bool:
    """Whether it stays well above 0 on a bounded box of few variables."""
    variables, values = free_variables(polynomial), proof.region.values(polynomial)
    is_box = len(variables) <= 2 and all(len(rational_ends(proof, x)) == 2 for x in variables)
    return is_box and bool(values.min() > 1e-4 * values.max())


def _absurd(proof: Attempt) -> Step:
    """Where no sample meets the facts, one of them may evidently contradict the others."""
    for fact in reversed(proof.region.facts):
        with suppress(NotProved):
            others = Goal(tuple(f for f in proof.region.facts if f is not fact), fact).towards(~fact)
            denial = proof.have(~fact, evident(others, proof.budget))
            form = (
                gap_of(fact) + gap_of(denial) if fact.op != "!=" else gap_of(fact) ** 2 - gap_of(denial) ** 2
            )
            return proof.close(steps.Absurd(proof.fork(proof.goal.towards(ZERO < ZERO)).show(form)))
    raise NotProved("no sample meets its conditions")


def _side_of(proof: Attempt, factor: Expr) -> Expr:
    """A condition that settles the sign of `factor`, if possible a bound of a variable."""
    region = proof.region
    for x in free_variables(factor) if any(atom.args for atom in atoms_of(factor)) else ():
        for zero in zeros(region, factor, x):
            if len(region.signs(x - zero)) == 2:
                return zero <= x
    return above_zero(factor, False)


def _open_case(proof: Attempt) -> Step | None:
    """The whole proof by cases, if an absolute value has two, or an argument of log may be 0."""
    region, nodes = proof.region, walk(proof.goal.gap)
    closed = {fact.args[1] for fact in region.orders if fact.op == "<="}
    for node in nodes:
        if (choice := choice_of(node)) is not None and len(region.signs(gap_of(choice))) == 2:
            powers = region.oriented(gap_of(choice)).powers
            changing = [factor for factor, power in powers if power % 2 and len(region.signs(factor)) == 2]
            return proof.split(_side_of(proof, changing[0]) if changing and node.op != "if" else choice)
        if closed and (node.op in ("log", "sqrt") or node.data is REAL):
            for factor, _ in region.oriented(node.args[0]).powers:
                if factor in closed:
                    return proof.split_boundary(factor)
    return None


def _relevant(goal: Goal) -> list[Expr]:
    """The facts that the search can read, and that are linked to the target by their variables."""
    facts = [fact for fact in goal.facts if fact.op in RELATIONS and is_readable(gap_of(fact))]
    variables = set(free_variables(goal.target))
    for _ in range(2):
        linked = [fact for fact in facts if not variables.isdisjoint(free_variables(fact))]
        variables.update(free_variables(*linked))
    return linked


def _start(goal: Goal, shared: Shared) -> Attempt:
    """An attempt whose facts are in order, and have no equation that can be solved."""
    facts = _relevant(goal)
    proof = Attempt(Goal(tuple(facts), goal.target), shared, shared.region(()), 2)
    proof.enter(facts)
    equations = [fact for fact in facts if fact.op == "=="]
    while equations:
        with suppress(NotProved):
            variable, value = proof.eliminate(gap_of(equations.pop()))
            moved = (proof.moved(fact, variable, value) for fact in equations)
            equations = [fact for fact in moved if fact is not None]
    return proof


def search(goal: Goal, budget: Budget) -> Step:
    """In rounds that allow longer and longer proofs. Raises `NotProved`."""
    if not is_readable(goal.gap):
        raise NotProved("it has a function that calculus is not tried on")
    prover = _Prover()
    shared = Shared(Ring(budget), prover.prove)
    proof = _start(goal, shared)
    nodes = walk(proof.goal.gap)
    rational = [node for node in nodes if all(not a.args or a.is_constant for a in atoms_of(node))]
    plain = set(rational)
    shared.arguments = {
        op: [n.args[0] for n in nodes if n.op == op and n.args[0] in plain] for op in ("log", "exp")
    }
    shared.hints = [*(a - 1 for a in shared.arguments["log"]), *(n for n in rational if n.op in ("+", "-"))]
    for proof.depth in _DEPTHS[:-1]:
        prover.was_cut_short = False
        try:
            return proof.close()
        except NotProved as reason:
            if isinstance(reason, Fails) or not prover.was_cut_short:
                raise
    proof.depth = _DEPTHS[-1]
    return proof.close()

"""Proves relations between rational functions of variables."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import partial

from flint import fmpq_mpoly

from verify.analysis.algebra.ratios import Budget, NotProved
from verify.kernel.graph import Expr, as_expr, walk
from verify.kernel.numbers import meter
from verify.prove.checker import steps
from verify.prove.checker.goals import ONE, Goal
from verify.prove.checker.signs import OF_GAP, EvidentSigns, divisors
from verify.prove.checker.steps import Step
from verify.prove.searches.algebra.cones import Cones
from verify.prove.searches.algebra.equations import Equations
from verify.prove.searches.algebra.polynomials import Hopeless, Polynomials, attempt, power, related, times
from verify.prove.searches.algebra.samples import Samples
from verify.prove.searches.algebra.squares import sum_of_squares
from verify.prove.searches.algebra.symmetry import by_symmetry
from verify.prove.searches.builder import Builder, atoms_of

_MOST_FACTORED = 600
# Each use of a symmetry writes the target twice, which does not pay for a long one in few variables.
_LONGEST_SYMMETRIC = 400


def rational(goal: Goal, budget: Budget) -> Step:
    """A proof of a relation whose atoms are all variables."""
    goal = _needed(goal, budget)
    proof, op, (first, second) = Builder(goal, budget), goal.target.op, goal.target.args
    if op == "==":
        with attempt(budget, 0.5) as own:
            return _reduced(goal, own)
        proof.have(first <= second, partial(rational, budget=budget))
        proof.have(second <= first, rational(goal.towards(second <= first), budget))
        return proof.show(goal.gap)
    if op == "!=":
        for sign in Samples(goal, budget).signs(goal.gap):
            with suppress(NotProved):
                proof.have(first < second if sign > 0 else second < first, partial(rational, budget=budget))
                return proof.show(goal.gap)
        raise NotProved("the gap was not shown to keep a sign")
    if _has_free_variable(goal):
        with attempt(budget, 0.5) as own:
            return _reduced(goal, own, by_cones=False)
    with attempt(budget, 0.1) as own:
        if op == "<" or len(walk(goal.gap)) < 20:
            return _reduced(goal, own)
    if len(atoms_of(goal.gap)) < 4 and len(walk(goal.gap)) > _LONGEST_SYMMETRIC:
        return _reduced(goal, budget)
    return by_symmetry(goal, budget, _reduced)


def _has_free_variable(goal: Goal) -> bool:
    bounded = {x for fact in goal.facts if fact.op in ("<", "<=") for x in fact.args}
    return not bounded.issuperset(atoms_of(goal.gap))


def _needed(goal: Goal, budget: Budget) -> Goal:
    """Without the facts that are unrelated, or evident from the signs of the variables."""
    budget.spend(50 + 6 * len(walk(goal.target, *goal.facts)))
    goal = related(goal)
    plain = {fact for fact in goal.facts if all(not side.args for side in fact.args) and fact.op != "!="}
    signs = EvidentSigns(plain)
    kept = (f for f in goal.facts if f in plain or not signs(f.args[1] - f.args[0]) <= OF_GAP[f.op])
    return Goal(tuple(kept), goal.target)


def _reduced(goal: Goal, budget: Budget, *, by_cones: bool = True) -> Step:
    """Uses the equations and clears the divisors, until a polynomial is left."""
    meter.cases += 1
    goal = _needed(goal, budget)
    proof, ring = Builder(goal, budget), Polynomials(goal, budget)
    if proof.signs(goal.gap) <= OF_GAP[goal.target.op]:
        return proof.show(goal.gap)
    go_on = partial(_reduced, by_cones=by_cones)
    if substitution := Equations(proof, ring, go_on).substitution():
        return substitution(budget)
    target, form = _cleared(proof, ring)
    if target.is_zero() and goal.target.op != "<":
        return proof.show(0)
    # What clearing found out follows from the other facts, and would only slow the search.
    facts = [fact for source, fact in ring.facts(proof).items() if source in goal.known]
    if goal.target.op == "==":
        for fact in facts:
            if fact.op == "==" and not divmod(target, fact.polynomial)[1]:
                return proof.show(form(ring.term(target / fact.polynomial) * fact.term))
        raise NotProved("the gap is no multiple of an equation")
    if any(fact.op == "==" for fact in facts):
        for method in Equations(proof, ring, go_on).methods(target, form):
            with attempt(budget, 0.7) as ring.budget:
                return proof.close(method(ring.budget))
            ring.budget = budget

    def by_cones_with(share: float, by_squares: bool) -> Step | None:
        with attempt(budget, share) as ring.budget:
            cones = Cones(ring, goal.target.op == "<", lambda term: steps.Evident(form(term)), by_squares)
            return proof.close(cones.prove(target, facts))
        return None

    if by_cones and (step := by_cones_with(0.6, False) or by_cones_with(0.7, True)):
        return step
    for extra in (0, 2) if facts else (0,):
        with attempt(budget) as own:
            return proof.show(form(sum_of_squares(target, facts, ring.atoms, own, extra)))
    raise NotProved("no cones or squares show the sign of a polynomial")


def _cleared(proof: Builder, ring: Polynomials) -> tuple[fmpq_mpoly, Callable[[Expr], Expr]]:
    """A polynomial with the sign of the gap, and what turns a term for it into one for the gap."""
    goal, budget = proof.goal, proof.budget
    for divisor in divisors(goal.gap):
        if 0 in proof.signs(divisor):
            proof.have(divisor != 0, rational(proof.goal.towards(divisor != 0), budget))
    target, below = ring.lowest(goal.gap)
    budget.spend(100 + 20 * len(below))
    scale, factors = below.factor()
    target, divisor, squares = target / scale, ONE, ONE
    for factor, count in factors:
        term, sign = _signed(proof, ring, factor, needs_sign=count % 2 == 1 and goal.target.op != "==")
        if count % 2 and not sign:
            target, count = target * factor, count + 1
        target, divisor = (
            target * (sign or 1) ** count,
            times(divisor, power(-term if sign < 0 else term, count)),
        )
    if goal.target.op == "<=" and 1 < len(target) <= _MOST_FACTORED:
        budget.spend(100 + 5 * len(target))
        for factor, count in target.factor_squarefree()[1]:
            if count > 1:
                target /= factor ** (count - count % 2)
                squares = times(squares, ring.term(factor) ** int(count - count % 2))
    return target, lambda term: times(squares, term) if divisor is ONE else times(squares, term) / divisor


def _signed(proof: Builder, ring: Polynomials, factor: fmpq_mpoly, *, needs_sign: bool) -> tuple[Expr, int]:
    """A term for a factor of a divisor that evidently is not 0, and its sign if that can be shown."""
    goal, budget, term = proof.goal, proof.budget, ring.term(factor)
    sums = [node for node in walk(*divisors(goal.gap)) if node.op in ("+", "-")]
    budget.spend(10 * len(sums))
    for node in sums if 0 in proof.signs(term) else ():
        above, below = ring.lowest(node)
        ratio = factor.leading_coefficient() / above.leading_coefficient() if above else 0
        if below.is_one() and above * ratio == factor and 0 not in proof.signs(node):
            term = times(as_expr(ratio), node)
            break
    if 0 in proof.signs(term):
        for divisor in divisors(goal.gap):
            above, below = ring.lowest(divisor)
            if not divmod(above, factor)[1] and 0 not in proof.signs(rest := ring.term(below)):
                # Were the factor 0, this would be 1, but it is 0 as a rational function.
                absurd = 1 - term * ring.term(above / factor) / rest / divisor
                proof.have(
                    term != 0, steps.Cases(term == 0, steps.Absurd(steps.Evident(absurd)), steps.Known())
                )
                break
        else:
            proof.have(term != 0, partial(rational, budget=budget))
    if len(proof.signs(term)) > 1 and needs_sign:
        for sign in Samples(goal, budget).signs(term):
            with suppress(Hopeless), attempt(budget, 0.3) as own:
                proof.have(term >= 0 if sign > 0 else term <= 0, partial(_reduced, budget=own))
                break
    signs = proof.signs(term)
    return term, min(signs) if len(signs) == 1 else 0

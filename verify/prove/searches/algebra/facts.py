"""Puts a goal's facts in the form that the search works on.

A domain has its conditions solved for one variable after another, as in max(0, a − b) < c. That hides both
their equations and their symmetry.
"""

from __future__ import annotations

from collections.abc import Container
from contextlib import suppress
from functools import partial

from verify.analysis.algebra.ratios import NotProved
from verify.kernel.graph import Expr, walk
from verify.prove.checker import steps
from verify.prove.checker.goals import Goal, gap_of
from verify.prove.checker.signs import divisors
from verify.prove.checker.steps import Step
from verify.prove.searches.algebra.polynomials import Fact, Polynomials, related, stated, terms_of
from verify.prove.searches.algebra.samples import is_opaque
from verify.prove.searches.builder import Builder, content_of, shown_as


def _about(goal: Goal, without: Container[Expr] = ()) -> Goal:
    """With only the facts that bear on the target, even from inside roots."""
    return related(Goal(tuple(fact for fact in goal.facts if fact not in without), goal.target), is_opaque)


def tidied(proof: Builder) -> Goal:
    """Proves plainer facts, and returns the goal without those that they make needless."""
    needless, pending = set[Expr](), list(_about(proof.goal).facts)
    for fact in pending:
        with suppress(NotProved):
            if parts := _unpacked(proof, fact):
                needless.add(fact)
                pending += parts
    for fact in pending:
        if (
            fact.op == "<="
            and fact not in needless
            and (back := fact.args[1] <= fact.args[0]) in proof.goal.known
        ):
            with suppress(NotProved):
                equation = fact.args[0] == fact.args[1]
                proof.have(equation, partial(shown_as, gap_of(fact), proof.budget))
                needless |= {fact, back}
    goal = _about(proof.goal, needless)
    ring = Polynomials(goal, proof.budget)
    facts = ring.facts(Builder(goal, proof.budget))
    for source, own in list(facts.items()):
        others = [other for key, other in facts.items() if key is not source]
        if _is_repeated(source, own, facts) or (
            len(own.polynomial) > 1 and _is_implied(own, others, ring, proof)
        ):
            needless.add(source)
            del facts[source]
        elif any(not divisor.is_constant for divisor in divisors(*source.args)):
            scale = content_of(own.polynomial)
            proof.have(stated(own.op, ring.term(own.polynomial / scale)), steps.Evident(own.term / scale))
            needless.add(source)
    return _about(proof.goal, needless)


def _unpacked(proof: Builder, fact: Expr) -> list[Expr]:
    """Proves u < x and v < x from max(u, v) < x, and the like for a minimum."""
    side = int(fact.args[0].op != "max")
    extreme, other = fact.args[side], fact.args[1 - side]
    if fact.op not in ("<", "<=") or extreme.op != ("max", "min")[side]:
        return []
    u, v = extreme.args

    def by(lemma: str, part: Expr, goal: Goal) -> Step:
        inner = Builder(goal, proof.budget)
        value = inner.use(f"{extreme.op}_{lemma}", u, v).args[1]
        if side:
            return inner.show(gap_of(fact) + (value - extreme) + (0 if value is part else part - value))
        return inner.show(gap_of(fact) + (extreme - value) + (0 if value is part else value - part))

    parts = [Expr(fact.op, (other, part) if side else (part, other)) for part in (u, v)]
    for relation, part in zip(parts, (u, v), strict=True):
        inner = Builder(proof.goal.towards(relation), proof.budget)
        sides = (partial(by, lemma, part) for lemma in ("first", "second"))
        proof.have(relation, inner.cases(u <= v if side else v <= u, *sides))
    return parts


def _is_repeated(source: Expr, own: Fact, facts: dict[Expr, Fact]) -> bool:
    """Whether a fact that is written no longer says the same, or more."""
    return any(
        key is not source
        and other.polynomial == own.polynomial
        and (other.op == own.op or (other.op, own.op) == ("<", "<="))
        and len(walk(key)) <= len(walk(source))
        for key, other in facts.items()
    )


def _is_implied(fact: Fact, others: list[Fact], ring: Polynomials, proof: Builder) -> bool:
    """Whether it is a multiple of one other fact, plus monomials that are evidently not negative."""
    if fact.op == "==":
        return False
    signs = [proof.signs(atom) for atom in ring.atoms]
    own = terms_of(fact.polynomial)
    proof.budget.spend(5 * len(own) + 10 * len(others))
    for other in (fact._replace(polynomial=fact.polynomial * 0), *others):
        powers = next((m for m, c in own.items() if c < 0), None)
        weight = own[powers] / c if powers and (c := other.polynomial[powers]) else 0
        if weight < 0 and other.op != "==":
            continue
        rest = terms_of(fact.polynomial - weight * other.polynomial)
        proof.budget.spend(5 * len(rest))
        factors = [{s for own_signs, n in zip(signs, m, strict=False) if n for s in own_signs} for m in rest]
        if all(c > 0 for c in rest.values()) and all(-1 not in possible for possible in factors):
            is_positive = (weight > 0 and other.op == "<") or any(0 not in possible for possible in factors)
            if fact.op == "<=" or is_positive:
                return True
    return False

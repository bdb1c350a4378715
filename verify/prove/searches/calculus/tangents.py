"""Replaces an atom by a bound: a tangent of log or exp, a rational bound of log, or a fact."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice, permutations
from math import floor, isfinite
from typing import NamedTuple

from flint import fmpq

from verify.analysis.algebra.ratios import NotProved
from verify.kernel.graph import Expr, as_expr, free_variables, operands, substitute, walk
from verify.kernel.operators.elementary import exp, log, sqrt
from verify.prove.checker import steps
from verify.prove.checker.enclosures import is_enclosed
from verify.prove.checker.goals import Goal, gap_of
from verify.prove.checker.lemmas import LEMMAS
from verify.prove.checker.replay import instance
from verify.prove.checker.steps import Step
from verify.prove.searches.builder import atoms_of
from verify.prove.searches.calculus.attempt import Attempt, Move, divided
from verify.prove.searches.calculus.lemmas import above_zero, u
from verify.prove.searches.calculus.polynomials import is_transcendental
from verify.prove.searches.calculus.rewriting import rules_for

_MOST_TRIED = 3
# None is negative for u >= 1. The search proves those that it uses.
_PADE_GAPS = (
    log(u) - 2 * (u - 1) / (u + 1),
    (u - 1 / u) / 2 - log(u),
    (u - 1) * (u + 5) / (4 * u + 2) - log(u),
    log(u) - 3 * (u**2 - 1) / (u**2 + 4 * u + 1),
)


class _Slack(NamedTuple):
    """A term that is not negative. `show` makes that evident, and its flag asks for more than 0."""

    term: Expr
    show: Callable[[Attempt, bool], object]


class _Replacement(NamedTuple):
    """The polynomial is rest + weight*plain, where `plain` is the slack with its atoms in order."""

    slack: _Slack
    plain: Expr
    weight: Expr
    rest: Expr


def _tangent(op: str, argument: Expr) -> _Slack:
    def show(proof: Attempt, is_strict: bool) -> None:
        proof.use(f"{op}_strict_tangent" if is_strict else f"{op}_tangent", argument)

    return _Slack(argument - 1 - log(argument) if op == "log" else exp(argument) - (1 + argument), show)


def _pade(gap: Expr, argument: Expr) -> _Slack:
    def show(proof: Attempt, is_strict: bool) -> None:
        premise = above_zero(proof.ring.term(proof.ring(u - 1).above), is_strict)
        proof.use(proof.fork(cost=-2).lemma([premise], above_zero(gap, is_strict)), argument)

    return _Slack(substitute(gap, {u: argument}), show)


def _within_range(atom: Expr, proof: Attempt, is_strict: bool) -> None:
    proof.use(f"{atom.op}_bounds", *atom.args)


def enclosed(goal: Goal) -> Step:
    """The step `Enclosure`, if it proves `goal`."""
    if not is_enclosed(goal):
        raise NotProved("ranges do not show it")
    return steps.Enclosure()


def _numeric(term: Expr) -> _Slack:
    return _Slack(term, lambda proof, _: proof.have(above_zero(term, True), enclosed))


def _arguments(proof: Attempt, polynomial: Expr, op: str) -> list[Expr]:
    """Where to bound log or exp: at the claim's own arguments, at those of atoms, and between two atoms."""
    ring, atoms = proof.ring, atoms_of(polynomial)
    own = [atom for atom in atoms if atom.op == op]
    variables = set(free_variables(*own))
    found = [a for a in proof.shared.arguments[op] if variables.issuperset(free_variables(a))]
    for first, second in permutations(own, 2):
        a, b = first.args[0], second.args[0]
        if op == "exp":
            found.append(a - b)
        elif not ring.factored(
            ring.coefficients(polynomial, first)[-1] / ring.coefficients(polynomial, second)[-1]
        ).powers:
            found.append(a / b)
    found += [atom.args[0] for atom in own]
    for atom in own if op == "log" else ():
        if 1 < len(summands := operands(atom.args[0], "+")) <= 3:
            found += [atom.args[0] / part for part in summands if proof.region.signs(part) == {1}]
    found += [1 / argument if op == "log" else -argument for argument in found]
    return list(dict.fromkeys(ring.factored(a).term for a in found if not a.is_constant))


def _tangents(proof: Attempt, polynomial: Expr) -> Iterator[_Slack]:
    atoms = atoms_of(polynomial)
    has_roots = any(atom.op == "sqrt" and not atom.is_constant for atom in atoms)
    for op in ("log", "exp"):
        for argument in _arguments(proof, polynomial, op):
            yield _tangent(op, argument)
            if op == "log" and has_roots:
                yield _tangent(op, sqrt(argument))
    if _functions_in(polynomial) == 1:
        yield from _ranges(polynomial)


def _ranges(polynomial: Expr) -> Iterator[_Slack]:
    for atom in atoms_of(polynomial):
        if atom.op in ("sin", "cos", "atan"):
            for side in instance(LEMMAS[f"{atom.op}_bounds"], atom.args)[1].args:
                yield _Slack(gap_of(side), partial(_within_range, atom))
        elif atom.op == "exp":
            yield _Slack(atom, partial(_needed, atom))


def _needed(term: Expr, proof: Attempt, is_strict: bool) -> None:
    proof.need(term, is_strict)


def _facts(proof: Attempt, polynomial: Expr) -> Iterator[_Slack]:
    for fact in proof.region.orders:
        yield _Slack(fact.args[1], partial(_needed, fact.args[1]))
    for atom in atoms_of(polynomial):
        if atom.is_constant and isfinite(value := float(proof.region.values(atom)[0]) * 10**4):
            yield _numeric(atom - fmpq(floor(value - 0.1), 10**4))
            yield _numeric(as_expr(fmpq(floor(value + 1.1), 10**4)) - atom)


def _by_bound(replacement: _Replacement, strict: tuple[bool, bool], proof: Attempt) -> Step:
    """`strict` says whether the rest is to be positive, and whether the product is."""
    slack, plain, weight, rest = replacement
    proof.need(weight, strict[1])
    slack.show(proof, strict[1])
    proof.need(rest, strict[0])
    if plain is slack.term:
        return proof.show(rest + weight * plain)
    return proof.show(rest + weight * (slack.term + gap_of(proof.have(slack.term == plain))))


def _replacements(
    proof: Attempt, polynomial: Expr, slacks: Iterator[_Slack], *, by_facts: bool = False
) -> list[_Replacement]:
    """The best few that leave a claim that seems true."""
    found: list[_Replacement] = []
    for slack in slacks:
        with suppress(NotProved):
            found += islice(_by_slack(proof, polynomial, slack, by_facts), 1)
    return sorted(found, key=lambda one: (_functions_in(one.rest), len(walk(one.rest))))[:_MOST_TRIED]


def _functions_in(term: Expr) -> int:
    return sum(map(is_transcendental, atoms_of(term)))


def _by_slack(proof: Attempt, polynomial: Expr, slack: _Slack, is_fact: bool) -> Iterator[_Replacement]:
    """Divides the polynomial by the slack, in an atom in which that is linear."""
    ring, region, atoms = proof.ring, proof.region, set(atoms_of(polynomial))
    inner = set(walk(*(argument for atom in atoms for argument in atom.args)))
    plain = slack.term if is_fact else rules_for(region, slack.term)[1]
    above, below = map(ring.term, ring.lowest_terms(plain))
    if any(atom.op != "variable" and atom not in atoms | inner for atom in atoms_of(above)):
        return
    for atom in atoms_of(above):
        # A variable inside an atom is the business of the mean value theorem.
        is_fit = atom not in inner if is_fact else is_transcendental(atom)
        if is_fit and atom in atoms and (linear := ring.linear(above, atom)):
            rest, quotient = divided(ring.coefficients(polynomial, atom), atom, -linear.rest / linear.slope)
            weight = quotient * below / linear.slope
            if region.may_hold(weight) and region.may_hold(rest):
                yield _Replacement(slack, plain, weight, ring.factored(rest).term)


def _moves(proof: Attempt, replacements: Iterable[_Replacement], is_strict: bool) -> Iterator[Move]:
    for replacement in replacements:
        if not is_strict or proof.region.signs(replacement.rest):
            yield partial(_by_bound, replacement, (is_strict, False))
        if is_strict:
            yield partial(_by_bound, replacement, (False, True))


def tangent_moves(proof: Attempt, polynomial: Expr, is_strict: bool) -> tuple[list[Move], list[Move]]:
    """Those that leave at most one function or remove several, and the others, which seldom lead far."""
    found, most = (
        _replacements(proof, polynomial, _tangents(proof, polynomial)),
        max(_functions_in(polynomial) - 2, 1),
    )
    bold = [one for one in found if _functions_in(one.rest) <= most]
    return list(_moves(proof, bold, is_strict)), list(_moves(proof, found[len(bold) :], is_strict))


def range_moves(proof: Attempt, polynomial: Expr, is_strict: bool) -> Iterator[Move]:
    """With the ends of a function's range. For one function alone, they count as tangents."""
    if _functions_in(polynomial) > 1:
        yield from _moves(proof, _replacements(proof, polynomial, _ranges(polynomial)), is_strict)


def fact_moves(proof: Attempt, polynomial: Expr, is_strict: bool) -> Iterator[Move]:
    """With the bounds of variables, and with decimals for constants such as pi."""
    return _moves(
        proof, _replacements(proof, polynomial, _facts(proof, polynomial), by_facts=True), is_strict
    )


def pade_moves(proof: Attempt, polynomial: Expr, is_strict: bool) -> Iterator[Move]:
    """With closer bounds of log, on one side of 1. They are for a sum of several logarithms."""
    if sum(atom.op == "log" and not atom.is_constant for atom in atoms_of(polynomial)) > 1:
        arguments = [a for a in _arguments(proof, polynomial, "log") if proof.region.may_hold(a - 1)]
        slacks = (_pade(gap, argument) for argument in arguments for gap in _PADE_GAPS)
        yield from _moves(proof, _replacements(proof, polynomial, slacks), is_strict)

"""Without loss of generality: a symmetric goal is proved where one variable is the least of its orbit."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial, reduce
from itertools import combinations, permutations
from typing import TypeAlias

from flint import fmpq

from verify.analysis.algebra.ratios import Budget, NotProved
from verify.kernel.graph import Expr, as_expr, substitute
from verify.kernel.operators.logic import all_of
from verify.prove.checker import steps
from verify.prove.checker.goals import Goal, gap_of
from verify.prove.checker.steps import Lemma, Step
from verify.prove.searches.algebra.polynomials import Polynomials, Prover
from verify.prove.searches.builder import Builder, by_parts

Renaming: TypeAlias = dict[Expr, Expr]
_LARGEST_ORBIT = 6


def _candidates(size: int) -> Iterator[Sequence[int]]:
    """All permutations of a few variables. Of more, rotations and swaps, alike in each of equal blocks."""
    if size <= 4:
        yield from permutations(range(size))
        return
    for length in (n for n in range(2, size + 1) if size % n == 0):
        orders = [[(i + 1) % length for i in range(length)]]
        orders += [
            [b if i == a else a if i == b else i for i in range(length)]
            for a, b in combinations(range(length), 2)
        ]
        yield from ([start + i for start in range(0, size, length) for i in order] for order in orders)


def _orbit(x: Expr, variables: list[Expr], symmetries: list[Renaming]) -> dict[Expr, Renaming]:
    """Where the symmetries and their products take x, each with one that does."""
    orbit, pending = {x: {y: y for y in variables}}, [x]
    for y in pending:
        for symmetry in symmetries:
            if symmetry[y] not in orbit:
                orbit[symmetry[y]] = {z: symmetry[image] for z, image in orbit[y].items()}
                pending.append(symmetry[y])
    return orbit


def _symmetries(goal: Goal, ring: Polynomials, variables: list[Expr]) -> list[Renaming]:
    """The renamings that keep the target and the set of facts, to judge by their values at one point."""
    relations = [(r.op, ring.lowest(gap_of(r))) for r in (goal.target, *goal.facts)]
    point = {x: fmpq(pow(7, 20 + 3 * i, 1_000_003)) for i, x in enumerate(variables)}

    def values(renaming: Renaming) -> Iterator[tuple[str, str]]:
        at = [point[renaming[x]] for x in ring.atoms]
        for op, (above, below) in relations:
            ring.budget.spend(15 + (len(above) + len(below)) // 2)
            value = above(*at) / (below(*at) or 1)
            yield op, str(abs(value) if op in ("==", "!=") else value)

    target, *facts = values({x: x for x in variables})
    found = []
    for order in _candidates(len(variables)):
        own = values(renaming := {x: variables[i] for x, i in zip(variables, order, strict=True)})
        if next(own) == target and all(value in facts for value in own):
            found.append(renaming)
    return found


def by_symmetry(goal: Goal, budget: Budget, prove: Prover) -> Step:
    """`prove` gets the goal with as many orders between its variables as may be assumed."""
    ring = Polynomials(goal, budget)
    variables = sorted(ring.atoms, key=lambda x: (len(x.name), x.name))
    symmetries = _symmetries(goal, ring, variables) if len(variables) > 1 else []
    orbits = (_orbit(x, variables, symmetries) for x in variables)
    if not (orbit := next((orbit for orbit in orbits if 1 < len(orbit) <= _LARGEST_ORBIT), None)):
        return prove(goal, budget)
    least, *others = orbit
    orders = [least <= x for x in others]
    shown = by_symmetry(goal.assuming(*orders), budget, prove)
    lemma = Lemma(tuple(variables), (*goal.facts, *orders), goal.target, shown)
    gaps = {fact: ring.lowest(gap_of(fact)) for fact in goal.facts}

    def as_fact(premise: Goal) -> Step:
        above, below = ring.lowest(premise.gap)
        for fact, known in gaps.items():
            for sign in (1, -1) if fact.op in ("==", "!=") else (1,):
                if fact.op == premise.target.op and (sign * above, below) == known:
                    return Builder(premise, budget).show(gap_of(fact) if sign > 0 else -gap_of(fact))
        raise NotProved("the facts are not symmetric")

    cases, uses = [], []
    for renaming in orbit.values():
        cases.append(all_of(substitute(order, renaming) for order in orders))
        proof = Builder(goal.assuming(cases[-1]), budget)
        for fact in goal.facts:
            proof.have(substitute(fact, renaming), as_fact)
        known = [steps.Known()] * len(lemma.premises)
        conclusion = proof.use(lemma, *(renaming[x] for x in variables), proofs=known)
        uses.append(
            proof.close(steps.Known()) if conclusion is goal.target else proof.show(gap_of(conclusion))
        )
    options, step = cases[-1], uses[-1]
    for case, use in zip(cases[-2::-1], uses[-2::-1], strict=True):
        options = case | options
        step = steps.Split(options, use, step)
    members = list(orbit)
    budget.spend(100 * len(members) * 2 ** len(members))
    return steps.Have(options, _tournament(members, cases, 0, {members[0]: as_expr(0)}), step)


def _tournament(members: list[Expr], cases: list[Expr], best: int, excess: dict[Expr, Expr]) -> Step:
    """One of `cases` holds. `excess` has the lead of each member so far over the least of them."""
    if len(excess) == len(members):
        step = by_parts(Goal((), cases[best]), lambda goal: steps.Evident(excess[goal.target.args[1]]))
        step = steps.Either(0, step) if best < len(members) - 1 else step
        return reduce(lambda inner, _: steps.Either(1, inner), range(best), step)
    least, new = members[best], members[len(excess)]
    go_on = partial(_tournament, members, cases)
    behind = {x: lead + (least - new) for x, lead in excess.items()} | {new: as_expr(0)}
    return steps.Cases(least <= new, go_on(best, excess | {new: new - least}), go_on(len(excess), behind))

"""Splits a goal at its branches, rewrites each case by laws, and divides by the equations that are left."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress

from verify.analysis.algebra.ratios import Budget, NotProved
from verify.kernel.graph import Expr, free_variables, walk
from verify.kernel.vectors import total
from verify.prove.checker.enclosures import bounds
from verify.prove.checker.fractions import Fraction
from verify.prove.checker.goals import Goal, Invalid, gap_of, normal
from verify.prove.checker.signs import divisors, is_atom
from verify.prove.checker.steps import Absurd, Evident, Known, Step
from verify.prove.searches.builder import BoundedFractions, Builder, evident, term_of
from verify.prove.searches.identities.laws import Laws, has_law, product_of

# For each function by cases: the lemma where a condition holds, and the one where it fails.
_BRANCHES = {
    "if": ("if_true", "if_false"),
    "abs": ("abs_above", "abs_below"),
    "min": ("min_first", "min_second"),
    "max": ("max_first", "max_second"),
}
# Rewriting seldom settles an inequality that has no branches, and then early.
_MOST_WORK, _MOST_WORK_ON_INEQUALITY = 400_000, 15_000
_MOST_NODES = 400


def identities(goal: Goal, budget: Budget) -> Step:
    """Raises `NotProved`."""
    nodes = walk(goal.target)
    has_branches = any(node.op in _BRANCHES for node in nodes)
    if len(nodes) > _MOST_NODES or not (has_branches or any(map(has_law, nodes)) or _equations(goal)):
        raise NotProved("there is nothing to rewrite, or too much")
    is_likely = has_branches or goal.target.op == "=="
    own = Budget(work := min(budget.left, _MOST_WORK if is_likely else _MOST_WORK_ON_INEQUALITY))
    try:
        return _rewritten(goal, own)
    finally:
        budget.left -= work - own.left


def _rewritten(goal: Goal, budget: Budget) -> Step:
    laws = Laws(proof := Builder(goal, budget))
    if (impossible := _without_a_sign(proof)) is not None:
        return Absurd(Evident(impossible - impossible))
    while True:
        outside = walk(proof.goal.target, stop=lambda node: node.op == "if")
        if (branch := next((node for node in outside if node.op in _BRANCHES), None)) is not None:
            return _by_branch(proof, branch)
        if (atom := laws.next_atom()) is None:
            return _by_division(laws)
        if (end := _closed_end(proof, atom)) is not None:
            return _by_end(proof, end)
        laws.simplify(atom)


def _without_a_sign(proof: Builder) -> Expr | None:
    """A term that shows the facts of a case to contradict each other."""
    gaps = [gap_of(fact) for fact in proof.goal.facts if fact.op in ("<", "<=")]
    proof.budget.spend(5 * len(nodes := walk(*gaps, stop=is_atom)))
    return next((node for node in nodes if not proof.signs(node) and not divisors(node)), None)


def _by_branch(proof: Builder, branch: Expr) -> Step:
    a, b = branch.args[0], branch.args[-1]
    condition = (
        a if branch.op == "if" else a >= 0 if branch.op == "abs" else a <= b if branch.op == "min" else b <= a
    )

    def side(lemma: str) -> Callable[[Goal], Step]:
        def tactic(goal: Goal) -> Step:
            inner = Builder(goal, proof.budget)
            left, right = inner.use(lemma, *branch.args).args
            inner.rewrite(left, right, Known())
            return inner.close(_rewritten(inner.goal, proof.budget))

        return tactic

    for lemma in _BRANCHES[branch.op]:
        try:
            proof.use(lemma, *branch.args)
        except NotProved:
            continue
        return proof.close(side(lemma))
    return proof.cases(condition, *map(side, _BRANCHES[branch.op]))


def _closed_end(proof: Builder, atom: Expr) -> Expr | None:
    """The bound of a variable at which the argument of a logarithm may be 0, as in x*log(x)."""
    if atom.op != "log":
        return None
    proof.examine(*atom.args)
    if 0 not in proof.signs(atom.args[0]):
        return None
    ends = (end for variable in free_variables(atom) for end in bounds(proof.goal.facts, variable))
    return next((end for end in ends if end is not None and 0 in proof.signs(gap_of(end))), None)


def _by_end(proof: Builder, end: Expr) -> Step:
    lower, upper = end.args

    def at_end(goal: Goal) -> Step:
        inner = Builder(goal, proof.budget)
        inner.rewrite(*((lower, upper) if lower.number is None else (upper, lower)))
        return inner.close(_rewritten(inner.goal, proof.budget))

    return proof.cases(normal(lower < upper), lambda goal: _rewritten(goal, proof.budget), at_end)


def _equations(goal: Goal) -> list[Expr]:
    """Between rational functions of the variables. A domain may give one as two bounds."""
    facts = [fact for fact in goal.facts if fact.op == "=="]
    orders = [fact.args for fact in goal.facts if fact.op == "<="]
    facts += [a == b for a, b in orders if b.op == "variable" and (b <= a) in goal.known]
    return [fact for fact in facts if not any(node.args and is_atom(node) for node in walk(*fact.args))]


def _by_division(laws: Laws) -> Step:
    """The gap is a remainder plus multiples of gaps that are 0."""
    proof, gap = laws.proof, laws.proof.goal.gap
    # An atom leads in the division if it comes before those that its relation gives it in.
    atoms = [node for node in reversed(walk(gap)) if has_law(node)]
    relations = {atom: fact for atom in atoms if (fact := laws.relation(atom)) is not None}
    zeros = [gap_of(fact) for fact in (*relations.values(), *map(proof.have, _equations(proof.goal)))]
    with suppress(NotProved, Invalid):
        fractions = BoundedFractions(proof.budget, *relations, gap, *zeros)
        (above, below), multiples = fractions(gap), []
        for zero in zeros:
            if not (divisor := fractions(zero)).above.is_zero():
                proof.budget.spend(len(above) * len(divisor.above) * (1 + int(above.total_degree())))
                quotient, above = divmod(above, divisor.above)
                multiples += [term_of(quotient * divisor.below, fractions.atoms) * zero] * bool(quotient)
        if multiples and (above.is_zero() or proof.goal.target.op != "=="):
            form = total([term_of(above, fractions.atoms), *multiples])
            factors = laws.factors(Fraction(below, below**0), fractions.atoms)
            return proof.show(form / product_of(factors) if factors else form)
    return proof.close(evident(proof.goal, proof.budget))

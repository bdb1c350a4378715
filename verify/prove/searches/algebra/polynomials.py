"""Goals as polynomials, and polynomials as terms."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import reduce
from typing import NamedTuple, Protocol, TypeAlias

from flint import fmpq, fmpq_mpoly

from verify.analysis.algebra.ratios import Budget, NotProved
from verify.kernel.graph import RELATIONS, Expr, as_expr, walk
from verify.prove.checker.fractions import Fraction, Fractions
from verify.prove.checker.goals import ONE, ZERO, Goal, Invalid, gap_of
from verify.prove.checker.signs import divisors, is_atom
from verify.prove.checker.steps import Step
from verify.prove.searches.builder import Builder, content_of

Powers: TypeAlias = tuple[int, ...]
MOST_TERMS, _HIGHEST_DEGREE = 3000, 64
TOO_LARGE = "the polynomials are too large"


class Prover(Protocol):
    """Proves the subgoals that a method leaves open."""

    def __call__(self, goal: Goal, budget: Budget) -> Step: ...


class Hopeless(NotProved):
    """The target fails at a point that meets the facts, so no other method need try."""


class Fact(NamedTuple):
    """`0 op polynomial`. `term` has the same value, and the checker sees its sign."""

    polynomial: fmpq_mpoly
    term: Expr
    op: str


@contextmanager
def attempt(budget: Budget, share: float = 1) -> Iterator[Budget]:
    """A part of the budget for a method that may fail. Only `Hopeless` gets out."""
    own = Budget(given := int(max(budget.left, 0) * share))
    try:
        yield own
    except Hopeless:
        raise
    except NotProved:
        pass
    finally:
        budget.left -= given - max(own.left, 0)


def short_gap(relation: Expr) -> Expr:
    """Its gap, without a `- 0`."""
    return relation.args[1] if relation.args[0].integer == 0 else gap_of(relation)


def related(goal: Goal, is_unknown: Callable[[Expr], bool] = is_atom) -> Goal:
    """With only the relations that a chain of shared unknowns links to the target."""
    relations = (fact for fact in goal.facts if fact.op in RELATIONS)
    others = {fact: set(filter(is_unknown, walk(*fact.args, stop=is_unknown))) for fact in relations}
    reached, kept = set(walk(goal.gap, stop=is_unknown)), set[Expr]()
    while new := [fact for fact in others if fact not in kept and not reached.isdisjoint(others[fact])]:
        kept.update(new)
        reached.update(*(others[fact] for fact in new))
    return Goal(tuple(fact for fact in goal.facts if fact in kept), goal.target)


def terms_of(polynomial: fmpq_mpoly) -> dict[Powers, fmpq]:
    """The coefficient of each monomial."""
    return {tuple(map(int, m)): c for m, c in zip(polynomial.monoms(), polynomial.coeffs(), strict=True)}


def degree(polynomial: fmpq_mpoly) -> int:
    """The total degree, which is 0 for 0."""
    return max(int(polynomial.total_degree()), 0)


def homogeneous_parts(polynomial: fmpq_mpoly) -> dict[int, fmpq_mpoly]:
    """By rising degree."""
    parts: defaultdict[int, dict[Powers, fmpq]] = defaultdict(dict)
    for powers, coefficient in terms_of(polynomial).items():
        parts[sum(powers)][powers] = coefficient
    return {n: polynomial.context().from_dict(parts[n]) for n in sorted(parts)}


def coefficients_in(polynomial: fmpq_mpoly, index: int) -> dict[int, fmpq_mpoly]:
    """The coefficient of each power of one variable."""
    parts: defaultdict[int, dict[Powers, fmpq]] = defaultdict(dict)
    for powers, coefficient in terms_of(polynomial).items():
        parts[powers[index]][(*powers[:index], 0, *powers[index + 1 :])] = coefficient
    return {n: polynomial.context().from_dict(parts[n]) for n in sorted(parts)}


def times(*factors: Expr) -> Expr:
    """Their product, without the factors 1."""
    return reduce(lambda a, b: a * b, [factor for factor in factors if factor is not ONE] or [ONE])


def power(base: Expr, exponent: int) -> Expr:
    """base^exponent, without the exponents 0 and 1."""
    return ONE if not exponent or base is ONE else base if exponent == 1 else base**exponent


def horner(polynomial: fmpq_mpoly, atoms: Sequence[Expr]) -> Expr:
    """In Horner's form over the integers, which is short, and quick to expand where the atoms are sums."""

    def nested(terms: list[tuple[Powers, fmpq]], index: int) -> Expr:
        if len(terms) == 1:
            [(powers, coefficient)] = terms
            return times(as_expr(coefficient), *map(power, atoms[index:], powers[index:]))
        groups = defaultdict(list)
        for term in terms:
            groups[term[0][index]].append(term)
        last, *lower = sorted(groups, reverse=True)
        result = nested(groups[last], index + 1)
        for exponent in lower:
            result = times(result, power(atoms[index], last - exponent)) + nested(groups[exponent], index + 1)
            last = exponent
        return times(result, power(atoms[index], last))

    if polynomial.is_zero():
        return ZERO
    scale = content_of(polynomial) if len(polynomial) > 1 else fmpq(1)
    return times(as_expr(scale), nested(list(terms_of(polynomial / scale).items()), 0))


class Polynomials(Fractions):
    """The fractions of a goal's terms, within a budget."""

    def __init__(self, goal: Goal, budget: Budget) -> None:
        sides = [side for fact in (goal.target, *goal.facts) if fact.op in RELATIONS for side in fact.args]
        budget.spend(50 + 3 * len(walk(*sides, stop=is_atom)))
        super().__init__(*sides)
        self.budget = budget

    def _times(self, p: fmpq_mpoly, q: fmpq_mpoly) -> fmpq_mpoly:
        self.budget.spend(3 + len(p) * len(q) // 30)
        product = super()._times(p, q)
        if len(product) > MOST_TERMS or product.total_degree() > _HIGHEST_DEGREE:
            raise NotProved(TOO_LARGE)
        return product

    def raised(self, base: fmpq_mpoly, exponent: int) -> fmpq_mpoly:
        """base^exponent."""
        return reduce(self._times, [base] * exponent, self.context.constant(1))

    def lowest(self, term: Expr) -> Fraction:
        """In lowest terms, and with a monic divisor."""
        try:
            above, below = self(term)
        except Invalid as reason:
            raise NotProved(str(reason)) from None
        if below.is_one():
            return Fraction(above, below)
        self.budget.spend(20 + 2 * len(above) + 2 * len(below))
        common = above.gcd(below) * below.leading_coefficient()
        return Fraction(above / common, below / common)

    def term(self, polynomial: fmpq_mpoly) -> Expr:
        """The polynomial in the atoms."""
        self.budget.spend(10 + 25 * len(polynomial))
        return horner(polynomial, self.atoms)

    def facts(self, proof: Builder) -> dict[Expr, Fact]:
        """The equations and inequalities whose divisors have evident signs, each without its divisor."""
        found = {}
        for fact in proof.goal.facts:
            if fact.op in ("<", "<=", "==") and all(0 not in proof.signs(d) for d in divisors(*fact.args)):
                with suppress(NotProved):
                    above, below = self.lowest(gap := short_gap(fact))
                    divisor = self.term(below)
                    if len(signs := proof.signs(divisor)) == 1 and not above.is_zero():
                        sign = min(signs)
                        found[fact] = Fact(sign * above, times(gap, divisor, as_expr(sign)), fact.op)
        return found


def stated(op: str, term: Expr) -> Expr:
    """The relation `0 op term`."""
    return Expr(op, (ZERO, term))

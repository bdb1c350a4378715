"""Ways to use an equation among the facts. Each leaves a goal without it, or with one root fewer."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

from flint import fmpq_mpoly

from verify.analysis.algebra.ratios import Budget, NotProved
from verify.kernel.graph import Expr, substitute
from verify.kernel.vectors import total
from verify.prove.checker import steps
from verify.prove.checker.goals import Goal
from verify.prove.checker.signs import OF_GAP, divisors
from verify.prove.checker.steps import Step
from verify.prove.searches.algebra.polynomials import (
    Hopeless,
    Polynomials,
    Prover,
    coefficients_in,
    degree,
    homogeneous_parts,
    power,
    stated,
    times,
)
from verify.prove.searches.algebra.samples import Samples
from verify.prove.searches.builder import Builder, atoms_of, content_of, shown_as

Method = Callable[[Budget], Step]


class Equations:
    """`prove` is given the goals that are left. The atoms of the goal are variables."""

    def __init__(self, proof: Builder, ring: Polynomials, prove: Prover) -> None:
        self._goal, self._ring, self._prove, self._signs = proof.goal, ring, prove, proof.signs
        self._facts = ring.facts(proof)
        self._equations = {source: fact for source, fact in self._facts.items() if fact.op == "=="}

    def _solutions(self) -> Iterator[tuple[Expr, int, fmpq_mpoly]]:
        """The equations that are linear in a variable, whose coefficient has an evident sign."""
        for source, fact in self._equations.items():
            for index in reversed(range(len(self._ring.atoms))):
                if fact.polynomial.degrees()[index] == 1:
                    slope = fact.polynomial.derivative(index)
                    if self._signs(self._ring.term(slope)) in ({1}, {-1}):
                        yield source, index, slope

    def substitution(self) -> Method | None:
        """Solving an equation that is linear, or says that a variable is a monomial. Nothing is better."""
        for source, index, slope in self._solutions():
            equation = self._equations[source].polynomial
            if degree(equation) == 1 or (slope.is_constant() and len(equation) == 2):
                return partial(self._solved, source, index, slope)
        return None

    def methods(self, target: fmpq_mpoly, form: Callable[[Expr], Expr]) -> Iterator[Method]:
        """The others, the most promising first. `form` turns a term for `target` into one for the gap."""
        solutions = list(self._solutions())
        solvable = {source for source, _, slope in solutions if len(slope) == 1}
        ordered = sorted(self._equations, key=solvable.__contains__)
        roots = [
            (source, i)
            for source in ordered
            for i in range(len(self._ring.atoms))
            if self._is_root(source, i)
        ]
        removals = [
            (self._has_twin(s, i), method)
            for s, i in roots
            if (method := self._without_root(s, i, target, form))
        ]
        yield from [method for is_late, method in removals if not is_late][:1]
        squaring = None
        for source, fact in self._equations.items() if len(self._equations) == 1 else ():
            if len(parts := list(homogeneous_parts(fact.polynomial))) == 2:
                degrees = homogeneous_parts(target)
                if len({n % (parts[1] - parts[0]) for n in degrees}) <= 1:
                    yield partial(self._homogenised, source, target, form)
                elif parts[1] - parts[0] == 2:
                    even = sum((part for n, part in degrees.items() if n % 2 == 0), target * 0)
                    squaring = partial(self._by_powers, even, target - even, 2, None, form)
        yield from [squaring] if squaring else []
        for solution in sorted(solutions, key=lambda solution: len(solution[2]))[:1]:
            yield partial(self._solved, *solution)
        yield from [method for is_late, method in removals if is_late][:1]

    def _solved(self, source: Expr, index: int, slope: fmpq_mpoly, budget: Budget) -> Step:
        ring, (equation, zero, _) = self._ring, self._equations[source]
        if slope.leading_coefficient() < 0:
            slope, equation, zero = -slope, -equation, -zero
        x, proof = ring.atoms[index], Builder(self._goal, budget)
        dividend, divisor = slope * ring.context.gen(index) - equation, ring.term(slope)
        value = ring.term(dividend / slope) if slope.is_constant() else ring.term(dividend) / divisor
        proof.rewrite(x, value, lambda goal: Builder(goal, budget).show(-zero / divisor))
        for other, fact in self._facts.items():
            if other is not source and (highest := int(fact.polynomial.degrees()[index])) > 0:
                parts = coefficients_in(fact.polynomial, index).items()
                new = sum(
                    (c * ring.raised(dividend, n) * slope ** (highest - n) for n, c in parts), slope * 0
                )
                multiple = ring.term((new - slope**highest * fact.polynomial) / equation)
                form = (times(power(divisor, highest), fact.term) + multiple * zero) / content_of(new)
                proof.have(stated(fact.op, ring.term(new / content_of(new))), partial(shown_as, form, budget))
        for old in divisors(self._goal.gap):
            if 0 in proof.signs(new_divisor := substitute(old, {x: value})) and 0 not in proof.signs(old):
                back = steps.Rewrite(value, x, steps.Evident(zero / divisor), steps.Evident(-old))
                if substitute(new_divisor, {value: x}) is old and value.number is None:
                    proof.have(new_divisor != 0, back)
        kept = tuple(
            fact for fact in proof.goal.facts if fact.op in OF_GAP and x not in set(atoms_of(*fact.args))
        )
        return proof.close(self._prove(Goal(kept, proof.goal.target), budget))

    def _homogenised(
        self, source: Expr, target: fmpq_mpoly, form: Callable[[Expr], Expr], budget: Budget
    ) -> Step:
        """With low == high, a part of lower degree is multiplied by high/low. The scale is then free."""
        ring, (equation, zero, _), proof = self._ring, self._equations[source], Builder(self._goal, budget)
        low, high = homogeneous_parts(equation).values()
        if low.leading_coefficient() > 0:
            low, high, equation, zero = -low, -high, -equation, -zero
        low, parts = -low, homogeneous_parts(target)
        rises = {n: (degree(target) - n) // (degree(high) - degree(low)) for n in parts}
        most = max(rises.values(), default=0)
        new = sum(
            (p * ring.raised(high, rises[n]) * low ** (most - rises[n]) for n, p in parts.items()), low * 0
        )
        proof.have((scale := ring.term(low)) > 0, partial(self._prove, budget=budget))
        proof.have(ring.term(high) > 0, partial(shown_as, scale + zero, budget))
        others = tuple(fact for fact in proof.goal.facts if fact is not source)
        shown = stated(self._goal.target.op, term := ring.term(new))
        # A fact that is not homogeneous may have needed the equation.
        with suppress(Hopeless):
            proof.have(shown, self._prove(Goal(others, shown), budget))
            multiple = ring.term((low**most * target - new) / equation)
            return proof.show(form((term + multiple * zero) / power(scale, most)))
        raise NotProved("it does not hold without its equation")

    def _is_root(self, source: Expr, index: int) -> bool:
        """Whether the equation is r^k == radicand, and the other facts tell no more of r than its sign."""
        equation = self._equations[source].polynomial
        if equation.degrees()[index] < 2 or len(parts := coefficients_in(equation, index)) != 2 or min(parts):
            return False
        others = (fact.polynomial for other, fact in self._facts.items() if other is not source)
        is_free = not any(len(other) > 1 and other.degrees()[index] > 0 for other in others)
        return is_free and self._signs(self._ring.term(parts[max(parts)])) in ({1}, {-1})

    def _has_twin(self, source: Expr, index: int) -> bool:
        """As a has in a² + b² == 1. To take it for the root then breaks a symmetry."""
        equation = self._equations[source].polynomial
        k = equation.degrees()[index]
        weights = [equation[(x**k).degrees()] for x in self._ring.context.gens()]
        return bool(weights[index]) and weights.count(weights[index]) > 1

    def _without_root(
        self, source: Expr, index: int, target: fmpq_mpoly, form: Callable[[Expr], Expr]
    ) -> Method | None:
        """For a target that comes to a + b·r^j."""
        k, highest = int(self._equations[source].polynomial.degrees()[index]), target.degrees()[index]
        self._ring.budget.spend(5 * len(target))
        parts = coefficients_in(target, index)
        powers = {n % k for n in parts} - {0}
        if highest <= 0 or len(powers) > 1 or (powers and not self._signs(self._ring.atoms[index]) <= {0, 1}):
            return None
        if highest >= k:
            return partial(self._reduction, source, index, target, form)
        free = parts.get(0, target * 0)
        return partial(self._by_powers, free, target - free, k, (source, index), form)

    def _reduced(
        self, polynomial: fmpq_mpoly, source: Expr, index: int
    ) -> tuple[fmpq_mpoly, Callable[[Expr], Expr]]:
        """A positive multiple of its remainder by r^k == radicand, and the way back from a term for it."""
        ring, (equation, zero, _) = self._ring, self._equations[source]
        (_, constant), (k, leading) = coefficients_in(equation, index).items()
        if leading.leading_coefficient() < 0:
            constant, leading, equation, zero = -constant, -leading, -equation, -zero
        most, root = max(int(polynomial.degrees()[index]), 0) // k, ring.context.gen(index)
        rest = polynomial * 0
        for n, part in coefficients_in(polynomial, index).items():
            rest += part * root ** (n % k) * ring.raised(-constant, n // k) * leading ** (most - n // k)

        def back(term: Expr) -> Expr:
            multiple = ring.term((leading**most * polynomial - rest) / equation)
            return (term + multiple * zero) / power(ring.term(leading), most)

        return rest, back

    def _have_reduced(
        self, proof: Builder, op: str, polynomial: fmpq_mpoly, root: tuple[Expr, int] | None
    ) -> Expr:
        """Proves `0 op polynomial`, and returns a term for it that has this sign."""
        rest, back = self._reduced(polynomial, *root) if root else (polynomial, lambda term: term)
        shown = stated(op, term := self._ring.term(rest))
        proof.have(shown, self._prove(self._without(proof.goal.towards(shown), root), proof.budget))
        return back(term)

    def _reduction(
        self, source: Expr, index: int, target: fmpq_mpoly, form: Callable[[Expr], Expr], budget: Budget
    ) -> Step:
        proof = Builder(self._goal, budget)
        return proof.show(form(self._have_reduced(proof, self._goal.target.op, target, (source, index))))

    def _by_powers(
        self,
        first: fmpq_mpoly,
        second: fmpq_mpoly,
        k: int,
        root: tuple[Expr, int] | None,
        form: Callable[[Expr], Expr],
        budget: Budget,
    ) -> Step:
        """The target is u − v, with u ≥ 0. Where v > 0, it has the sign of u^k − v^k."""
        ring, op, samples = self._ring, self._goal.target.op, Samples(self._goal, budget)
        proof = Builder(self._goal, budget)
        if not first or 1 not in samples.signs(ring.term(first)):
            first, second = second, first
        (u, sign_of_u), (v, sign_of_v) = (self._parted(part, root) for part in (first, -second))

        def without_root(goal: Goal) -> Step:
            return self._prove(self._without(goal, root), budget)

        try:
            if not proof.signs(u) <= {0, 1}:
                proof.have(sign_of_u >= 0, without_root)
        except Hopeless:
            raise NotProved("neither part of the target keeps its sign") from None

        def elsewhere(goal: Goal) -> Step:
            inner = Builder(goal, budget)
            if op == "<" and inner.signs(u - v) != {1}:
                inner.have(sign_of_u > 0, without_root)
            return inner.show(form(u - v))

        if proof.signs(v) <= {0, -1}:
            return proof.close(elsewhere)
        difference = ring.raised(first, k) - ring.raised(-second, k)
        divisor = total(times(power(u, n), power(v, k - 1 - n)) for n in range(k))

        def by_difference(goal: Goal) -> Step:
            inner = Builder(goal, budget)
            gap = self._have_reduced(inner, op, difference, root)
            shown = partial(shown_as, form(gap / divisor), budget)
            return inner.close(shown) if inner.signs(v) == {1} else inner.cases(v > 0, shown, elsewhere)

        # Where the fact v > 0 is not needed, it would only slow the search.
        if proof.signs(sign_of_v) == {1} or not samples.breaks(stated(op, ring.term(difference))):
            return proof.close(by_difference)
        return proof.cases(sign_of_v > 0, by_difference, elsewhere)

    def _parted(self, polynomial: fmpq_mpoly, root: tuple[Expr, int] | None) -> tuple[Expr, Expr]:
        """A term for r^j·b, and one for b."""
        j, rest = (
            next(iter(coefficients_in(polynomial, root[1]).items()))
            if root and polynomial
            else (0, polynomial)
        )
        term = self._ring.term(rest)
        return times(power(self._ring.atoms[root[1]], j), term) if root else term, term

    def _without(self, goal: Goal, root: tuple[Expr, int] | None) -> Goal:
        """Without the facts on a root that the target does not have."""
        atom = self._ring.atoms[root[1]] if root else None
        if atom in set(atoms_of(goal.gap)):
            return goal
        return Goal(tuple(fact for fact in goal.facts if atom not in set(atoms_of(*fact.args))), goal.target)

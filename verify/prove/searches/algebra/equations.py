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
    atoms_of,
    coefficients_in,
    content,
    degree,
    homogeneous_parts,
    power,
    stated,
    times,
)
from verify.prove.searches.algebra.samples import Samples
from verify.prove.searches.builder import Builder, shown_as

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
        for source in sorted(self._equations, key=solvable.__contains__):
            if root := self._without_root(source, target, form):
                yield root
                break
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
                form = (times(power(divisor, highest), fact.term) + multiple * zero) / content(new)
                proof.have(stated(fact.op, ring.term(new / content(new))), partial(shown_as, form, budget))
        for old in divisors(self._goal.gap):
            if 0 in proof.signs(new_divisor := substitute(old, {x: value})):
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

    def _without_root(self, source: Expr, target: fmpq_mpoly, form: Callable[[Expr], Expr]) -> Method | None:
        """For r^k == radicand, where the target comes to a + b·r^j."""
        ring, equation = self._ring, self._equations[source].polynomial
        for index, root in enumerate(ring.atoms):
            parts = coefficients_in(equation, index)
            if len(parts) != 2 or min(parts) or (k := max(parts)) < 2 or target.degrees()[index] <= 0:
                continue
            others = (fact for other, fact in self._facts.items() if other is not source)
            if any(len(f.polynomial) > 1 and f.polynomial.degrees()[index] > 0 for f in others):
                continue
            # Where every variable could be the root, to take one would break the symmetry.
            if (
                all(sum(map(bool, powers)) <= 1 for powers in equation.monoms())
                and len(set(equation.degrees()) - {0}) == 1
                and len(equation) > 3
            ):
                continue
            if self._signs(ring.term(parts[k])) in ({1}, {-1}):
                rest = coefficients_in(self._reduced(target, source, index)[0], index)
                if set(rest) <= {0}:
                    return partial(self._reduction, source, index, target, form)
                if len(set(rest) - {0}) == 1 and self._signs(root) <= {0, 1}:
                    if target.degrees()[index] >= k:
                        return partial(self._reduction, source, index, target, form)
                    free = rest.get(0, target * 0)
                    return partial(self._by_powers, free, target - free, k, (source, index), form)
        return None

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
        facts = proof.goal.facts
        if root and rest.degrees()[root[1]] <= 0:
            facts = tuple(f for f in facts if self._ring.atoms[root[1]] not in set(atoms_of(*f.args)))
        shown = stated(op, term := self._ring.term(rest))
        proof.have(shown, self._prove(Goal(facts, shown), proof.budget))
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
        if 1 not in samples.signs(ring.term(first)):
            first, second = second, first
        u, v = ring.term(first), ring.term(-second)
        try:
            if not proof.signs(u) <= {0, 1}:
                proof.have(u >= 0, partial(self._prove, budget=budget))
        except Hopeless:
            raise NotProved("neither part of the target keeps its sign") from None

        def where_positive(goal: Goal) -> Step:
            inner = Builder(goal, budget)
            gap = self._have_reduced(inner, op, ring.raised(first, k) - ring.raised(-second, k), root)
            return inner.show(form(gap / total(times(power(u, n), power(v, k - 1 - n)) for n in range(k))))

        def elsewhere(goal: Goal) -> Step:
            inner = Builder(goal, budget)
            if op == "<" and inner.signs(u - v) != {1}:
                inner.have(u > 0, partial(self._prove, budget=budget))
            return inner.show(form(u - v))

        if proof.signs(v) == {1}:
            return proof.close(where_positive)
        if 1 in samples.signs(v):
            # The proof is shorter without the fact v > 0, and should not need it.
            gap = self._have_reduced(proof, op, ring.raised(first, k) - ring.raised(-second, k), root)
            quotient = gap / total(times(power(u, n), power(v, k - 1 - n)) for n in range(k))
            return proof.cases(v > 0, partial(shown_as, form(quotient), budget), elsewhere)
        return proof.cases(v > 0, where_positive, elsewhere)

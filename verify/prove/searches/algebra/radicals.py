"""Roots: their equations, and rational bounds on them that are tight at a point of equality."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import islice, product
from typing import NamedTuple

import numpy as np
from flint import fmpq

from verify.analysis.algebra.ratios import Budget, NotProved
from verify.kernel.graph import Expr, as_expr, fresh_variable, walk
from verify.kernel.operators.elementary import sqrt
from verify.kernel.vectors import total
from verify.prove.checker.fractions import Fractions
from verify.prove.checker.goals import ONE, REAL, ZERO, Goal, gap_of, integer_exponent, real_power
from verify.prove.checker.signs import is_atom
from verify.prove.checker.steps import Step
from verify.prove.searches.algebra.polynomials import (
    Polynomials,
    Prover,
    degree,
    homogeneous_parts,
    horner,
    power,
    stated,
    times,
)
from verify.prove.searches.algebra.samples import Samples
from verify.prove.searches.algebra.squares import simplest
from verify.prove.searches.builder import Builder, atoms_of, shown_as

_HIGHEST_INDEX, _MOST_CHOICES = 12, 400
# How far a weight lies from the root's own tangent, towards the mean of all variables.
_BLENDS = fmpq(1), fmpq(0), fmpq(1, 2), fmpq(1, 4), fmpq(3, 4), fmpq(-1, 2)


class Root(NamedTuple):
    """atom^index == base^exponent."""

    atom: Expr
    exponent: int
    index: int  # type: ignore[assignment]

    @property
    def radicand(self) -> Expr:
        """atom^index."""
        return power(self.atom.args[0], self.exponent)


def root_of(atom: Expr) -> Root | None:
    """None unless it is a square root, or a power with a small rational exponent."""
    if atom.op == "sqrt":
        return Root(atom, 1, 2)
    if atom.data is REAL and not atoms_of(atom.args[1]):
        value = Fractions()(atom.args[1]).above.leading_coefficient()
        if value and max(abs(value.p), value.q) <= _HIGHEST_INDEX:
            return Root(atom, int(value.p), int(value.q))
    return None


def describe(proof: Builder, root: Root, prove: Prover) -> Expr:
    """Adds the sign and the equation of a root to the facts, and returns the gap of that equation."""
    atom, base = root.atom, root.atom.args[0]
    shown = partial(prove, budget=proof.budget)
    if atom.op == "sqrt":
        proof.use("sqrt_positive" if proof.signs(base) == {1} else "sqrt_not_negative", base)
        return gap_of(proof.use("sqrt_squared", base, proofs=[shown]))
    proof.have(base > 0, shown)
    proof.use("power_positive", *atom.args)
    identity = partial(shown_as, ZERO, proof.budget)
    return gap_of(proof.use("power_as_root", *atom.args, root.index, root.exponent, proofs=[None, identity]))


class Bound(NamedTuple):
    """A bound on (root/weight)^sign in x = radicand/weight^index, which is exact at x = 1.

    It is the weighted mean of x^start and x^(start + 1) with the same slope there, or 1 without a `start`.
    If it `is_inverted`, it is the inverse of such a bound for the opposite sign.
    """

    root: Root
    weight: Expr
    is_above: bool
    sign: int
    start: int | None
    is_inverted: bool = False

    def _mean(self, x: Expr) -> Expr:
        if self.start is None:
            return ONE
        share = fmpq(-self.sign if self.is_inverted else self.sign, self.root.index) - self.start
        if self.is_inverted:
            return power(x, -self.start) / (as_expr(1 - share) + as_expr(share) * x)
        return times(power(x, self.start), as_expr(1 - share) + as_expr(share) * x)

    @property
    def term(self) -> Expr:
        """The bound on root^sign."""
        mean = self._mean(self.root.radicand / power(self.weight, self.root.index))
        return times(self.weight, mean) if self.sign > 0 else mean / self.weight

    def slack(self, proof: Builder, prove: Prover) -> Expr:
        """A term of evident sign for the distance from root^sign to the bound."""
        (atom, _, k), weight, shown = self.root, self.weight, partial(prove, budget=proof.budget)
        zero = describe(proof, self.root, prove)
        proof.examine(weight)
        if self.start is None:
            u, v = (atom, weight) if self.is_above else (weight, atom)
            if self.is_above:
                proof.have(weight >= 0, shown)
            gap = weight**k - self.root.radicand if self.is_above else self.root.radicand - weight**k
            proof.have(gap >= 0, shown)
            powers = partial(shown_as, gap + zero if self.is_above else gap - zero, proof.budget)

            def by_powers(goal: Goal) -> Step:
                inner = Builder(goal, proof.budget)
                inner.use("power_order", u, v, k, proofs=[None, None, powers, None])
                return inner.close()

            order = Builder(proof.goal.towards(u <= v), proof.budget)
            is_signed = proof.signs(u) <= {0, 1}
            return gap_of(proof.have(u <= v, by_powers if is_signed else order.cases(u >= 0, by_powers)))
        proof.have(weight > 0, shown)
        radicand = self.root.radicand
        if not proof.signs(radicand) <= {0, 1}:
            proof.have(radicand >= 0, partial(shown_as, atom**k + zero, proof.budget))
        # In y = root/weight, the distance is (y − 1)² times a quotient with coefficients of one sign.
        y = atom / weight
        ring = Fractions(atom)
        above, below = ring((self._mean(atom**k) - power(atom, self.sign)) * (1 if self.is_above else -1))
        common = above.gcd(below)
        above, below = above / common / (ring.context.gen(0) - 1) ** 2, below / common
        distance = (y - 1) ** 2 * horner(above, [y]) / horner(below, [y])
        distance = distance * weight if self.sign > 0 else distance / weight
        own = power(atom, self.sign)
        relation = own <= self.term if self.is_above else self.term <= own
        inner = Builder(proof.goal.towards(relation), proof.budget)
        # The radicand is also inside the root, so the two bounds are compared without a rewrite.
        x, z = radicand / power(weight, k), y**k
        slope = _divided_difference(self, x, z) * zero / power(weight, k)
        slope = slope * weight if self.sign > 0 else slope / weight
        proof.have(relation, inner.show(distance + slope if self.is_above else distance - slope))
        return gap_of(relation)


def _divided_difference(bound: Bound, x: Expr, z: Expr) -> Expr:
    """(mean(x) − mean(z))/(x − z), without that divisor."""
    first, second = fresh_variable(), fresh_variable()
    ring = Fractions(first, second)
    above, below = ring(bound._mean(first) - bound._mean(second))
    return horner(above / ring(first - second).above, [x, z]) / horner(below, [x, z])


def _tight_points(goal: Goal, samples: Samples) -> Iterator[dict[Expr, fmpq]]:
    """A sample where the sides are equal. Without one, a central sample, and then where the gap is least."""
    is_tight = abs(samples.slack(goal.target)) < 1e-12
    yield _short(samples.point(int(np.argmax(is_tight))), 1e-6)
    if not is_tight.any():
        least = samples.tightest(goal.target)
        # Where the scale is free, only the ratios are short.
        unit = min(map(abs, least.values())) or 1
        scaled = {x: value / unit for x, value in least.items()}
        slacks = [samples.slack(goal.target, {x: np.array(v) for x, v in p.items()}) for p in (least, scaled)]
        is_free = abs(slacks[0] - slacks[1]).max() < 1e-12 and all(fact.op != "==" for fact in goal.facts)
        yield _short(scaled if is_free else least, 2e-3)


def _short(point: dict[Expr, float], tolerance: float) -> dict[Expr, fmpq]:
    """Short rationals: those that the point is close to, or else any nearby."""
    near = {x: simplest(value, tolerance * abs(value)) for x, value in point.items()}
    return (
        near
        if all(x.q <= 100 for x in near.values())
        else {x: simplest(v, 0.03 * abs(v)) for x, v in point.items()}
    )


def _weights(
    root: Root, unit: Root | None, samples: Samples, at: dict[Expr, fmpq], budget: Budget
) -> Iterator[Expr]:
    """Rational multiples of `unit` that are equal to the root at a point, or nearly so."""
    radicand = root.radicand / unit.radicand if unit else root.radicand
    ring = Polynomials(Goal((), stated("<=", total([radicand, *at]))), budget)
    if set(ring.atoms) != set(at):
        return
    point = [at[x] for x in ring.atoms]
    above, below = ring.lowest(radicand)
    budget.spend(1000 + 50 * len(above) + 50 * len(below))
    if not above(*point) or not below(*point):
        return
    # A factor whose root is rational is taken as it is.
    outer = unit.atom if unit else ONE
    for polynomial, sign in ((above, 1), (below, -1)):
        for factor, count in polynomial.factor()[1]:
            if (whole := int(count) // root.index) and len(signs := samples.signs(ring.term(factor))) == 1:
                outer = times(outer, power(ring.term(factor * signs[0]), sign * whole))
                taken = (factor * signs[0]) ** (whole * root.index)
                above, below = (above / taken, below) if sign > 0 else (above, below / taken)
    size = abs(float(above(*point) / below(*point))) ** (1 / root.index)
    scale = simplest(size, 1e-9 * size)
    outer = times(as_expr(scale if scale.q <= 1000 else simplest(size, 0.01 * size)), outer)
    yield outer
    order = fmpq(degree(above) - degree(below), root.index)
    is_homogeneous = len(homogeneous_parts(above)) == len(homogeneous_parts(below)) == 1
    exponent = int(order.p) if is_homogeneous and order.q == 1 and order else 1
    tangent = one = ring.context.constant(1)
    for i, x in enumerate(ring.context.gens()):
        slope = sum(p.derivative(i)(*point) / p(*point) * sign for p, sign in ((above, 1), (below, -1)))
        tangent += (x - point[i]) * slope / (root.index * exponent)
    whole_sum = sum(point, fmpq(0))
    mean = sum(ring.context.gens(), one * 0) / whole_sum if whole_sum and order == exponent else one
    for blend in _BLENDS:
        yield times(outer, power(ring.term(tangent + (mean - tangent) * blend), exponent))


def _bounds(
    root: Root, weights: Iterable[Expr], goal: Goal, samples: Samples, budget: Budget
) -> dict[tuple[int, int], Bound]:
    """Those that hold at the samples, by the ranks of their shape and their weight."""
    atom = root.atom
    change = samples(goal.gap, {atom: samples(atom) * 1.001}) - samples(goal.gap)
    is_above = not (change > 0).any()
    if not is_above and (change < 0).any():
        return {}
    users = [node for node in walk(goal.gap, stop=is_atom) if not is_atom(node) and atom in set(node.args)]
    shapes: list[tuple[bool, int, int | None, bool]] = [(is_above, 1, None, False)]
    if is_above and all(node.op == "/" and node.args[0] is not atom for node in users):
        shapes.append((False, -1, 0, False))
    shapes += (
        [(True, 1, 0, False)]
        if is_above
        else [(False, 1, -1, False), (False, 1, 1, False), (False, 1, -1, True)]
    )
    found = {}
    ranks: dict[Expr, int] = {}
    for rank, weight in enumerate(weights):
        ranks.setdefault(weight, rank)
    for weight, rank in ranks.items():
        budget.spend(200)
        is_positive = np.all(samples(weight) > 0)
        is_bound = not samples.breaks(atom <= weight if is_above else weight <= atom)
        for kind, shape in enumerate(shapes):
            if is_positive if kind else is_bound:
                found[kind, rank] = Bound(root, weight, *shape)
    return found


def relaxations(goal: Goal, roots: Sequence[Root], samples: Samples, budget: Budget) -> Iterator[list[Bound]]:
    """Bounds for the roots, with which the target still holds at the samples. The simplest come first.

    At most one root is left as it is. The bounds may be multiples of it, as (a + b)/√2 is for √(a² + b²).
    """
    if not samples.count:
        return
    varying = [root for root in roots if not root.atom.is_constant]
    forms = [_form(root) for root in roots]
    units = [root for root, form in zip(roots, forms, strict=True) if forms.count(form) == 1]
    for at in _tight_points(goal, samples):
        for unit in (None, *units, *_new_units(varying[0], at, samples)):
            others = [root for root in varying if not unit or root.atom is not unit.atom]
            if others and all(not unit or root.index == unit.index for root in others):
                weights = [[*_weights(root, unit, samples, at, budget), ONE] for root in others]
                bounds = [_bounds(*pair, goal, samples, budget) for pair in zip(others, weights, strict=True)]
                may_leave = not unit or unit.atom.is_constant
                yield from islice(_choices(others, bounds, goal, samples, may_leave=may_leave), 2)


def _new_units(root: Root, at: dict[Expr, fmpq], samples: Samples) -> Iterator[Root]:
    """The root's value at the point if that is irrational, and the like root of the mean of the variables."""
    size = float(samples(root.radicand, {x: np.array(float(value)) for x, value in at.items()}))
    bases = [mean] if samples.signs(mean := total(at) / len(at)) == [1] else []
    if 0 < size < 1e9 and simplest(size ** (1 / root.index), 1e-9).q > 1000:
        bases.insert(0, as_expr(simplest(size, 1e-9 * size)))
    for base in bases:
        yield Root(sqrt(base) if root.index == 2 else real_power(base, fmpq(1, root.index)), 1, root.index)


def _form(root: Root) -> tuple[object, ...]:
    return root.index, *sorted(node.op for node in walk(root.radicand) if node.args), root.atom.is_constant


def _choices(
    roots: Sequence[Root],
    candidates: Sequence[dict[tuple[int, int], Bound]],
    goal: Goal,
    samples: Samples,
    *,
    may_leave: bool,
) -> Iterator[list[Bound]]:
    """Roots of one form get bounds of one kind, which keeps a symmetry."""
    families = defaultdict(list)
    for root, bounds in zip(roots, candidates, strict=True):
        families[_form(root), *{bound.is_above == (bound.sign > 0) for bound in bounds.values()}].append(
            bounds
        )
    options = []
    for family in families.values():
        shared = [key for key in family[0] if all(key in bounds for bounds in family)]
        own = [
            (3 * kind + (kind > 0) * rank, [bounds[kind, rank] for bounds in family]) for kind, rank in shared
        ]
        options.append(
            sorted([*own, *[(5, [])] * (may_leave and len(family) == 1)], key=lambda option: option[0])
        )
    choices = sorted(islice(product(*options), 10 * _MOST_CHOICES), key=lambda c: sum(cost for cost, _ in c))
    for choice in choices[:_MOST_CHOICES]:
        chosen = [bound for _, bounds in choice for bound in bounds]
        if chosen and len(chosen) >= len(roots) - 1:
            with np.errstate(all="ignore"):
                instead = {bound.root.atom: samples(bound.term) ** bound.sign for bound in chosen}
            if not samples.breaks(goal.target, instead):
                yield chosen


class Relaxation:
    """Puts bounds for roots in a term, and keeps a term of evident sign for what that gives away."""

    def __init__(self, goal: Goal, bounds: Sequence[Bound], samples: Samples, budget: Budget, prove: Prover):
        self._goal, self._samples, self._search = goal, samples, prove
        self._proof = Builder(goal, budget)
        self._bounds = {bound.root.atom: bound for bound in bounds}

    def proof(self) -> Step:
        """The whole proof, by one of the goal with the bounds."""
        (first, more), (second, less) = map(self._bounded, self._goal.target.args, (True, False))
        relaxed = Expr(self._goal.target.op, (first, second))
        self._require(relaxed)
        return self._proof.show(gap_of(relaxed) + more + less)

    def _prove(self, goal: Goal, budget: Budget) -> Step:
        """With the first facts alone. Those on the bounded roots would hide a symmetry."""
        gone = self._bounds.keys() - set(walk(goal.target))
        return self._search(
            Goal(tuple(f for f in self._goal.facts if gone.isdisjoint(walk(f))), goal.target), budget
        )

    def _require(self, relation: Expr) -> None:
        self._proof.have(relation, partial(self._prove, budget=self._proof.budget))

    def _is_free(self, term: Expr) -> bool:
        return self._bounds.keys().isdisjoint(atoms_of(term))

    def _bounded(self, term: Expr, is_above: bool) -> tuple[Expr, Expr]:
        """A bound on `term`, and its distance."""
        self._proof.budget.spend(100)
        if self._is_free(term):
            return term, ZERO
        if (bound := self._bounds.get(term)) and (bound.sign, bound.is_above) == (1, is_above):
            return bound.term, bound.slack(self._proof, self._prove)
        if term.op == "neg":
            new, slack = self._bounded(term.args[0], not is_above)
            return -new, slack
        if term.op in ("+", "-"):
            first, second = map(self._bounded, term.args, (is_above, is_above == (term.op == "+")))
            return Expr(term.op, (first[0], second[0])), first[1] + second[1]
        if term.op == "/" and term.args[0] is ONE:
            return self._inverse(term.args[1], is_above)
        if term.op in ("*", "/"):
            return self._product(term.args[0], term.args[1] if term.op == "*" else 1 / term.args[1], is_above)
        if n := integer_exponent(term):
            base = term.args[0]
            return (
                self._product(base, power(base, n - 1), is_above)
                if n > 0
                else self._inverse(power(base, -n), is_above)
            )
        raise NotProved("a root is bounded on the wrong side")

    def _inverse(self, term: Expr, is_above: bool) -> tuple[Expr, Expr]:
        if (bound := self._bounds.get(term)) and (bound.sign, bound.is_above) == (-1, is_above):
            self._require(bound.root.atom.args[0] > 0)
            return bound.term, bound.slack(self._proof, self._prove)
        new, slack = self._bounded(term, not is_above)
        self._require(term > 0)
        self._require(new > 0)
        return 1 / new, slack / (term * new)

    def _product(self, u: Expr, v: Expr, is_above: bool) -> tuple[Expr, Expr]:
        u, v = (v, u) if self._is_free(v) else (u, v)
        if self._is_free(u):
            is_positive = 1 in self._samples.signs(u)
            self._require(u >= 0 if is_positive else u <= 0)
            new, slack = self._bounded(v, is_above == is_positive)
            return u * new, (u if is_positive else -u) * slack
        (new_u, slack_u), (new_v, slack_v) = self._bounded(u, is_above), self._bounded(v, is_above)
        self._require(u >= 0)
        self._require(new_v >= 0)
        return new_u * new_v, slack_u * new_v + u * slack_v

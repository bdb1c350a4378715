"""Cuts a domain into cones, on each of which a polynomial has no negative coefficient.

The coordinates of a cone are linear facts, such as a, b − a and 1. A cut replaces one of two coordinates by
their difference. This is the method of successive difference substitutions.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import combinations
from math import comb, prod

from flint import fmpq, fmpq_mat, fmpq_mpoly, fmpq_mpoly_ctx

from verify.analysis.algebra.ratios import NotProved
from verify.kernel.graph import Expr
from verify.kernel.numbers import meter
from verify.kernel.vectors import total
from verify.prove.checker import steps
from verify.prove.checker.goals import ONE
from verify.prove.checker.steps import Step
from verify.prove.searches.algebra.means import binomial_squares
from verify.prove.searches.algebra.multiples import multipliers
from verify.prove.searches.algebra.polynomials import (
    MOST_TERMS,
    TOO_LARGE,
    Fact,
    Hopeless,
    Polynomials,
    degree,
    horner,
    terms_of,
    times,
)
from verify.prove.searches.algebra.squares import sum_of_squares

_DEEPEST, _MOST_WRITTEN = 16, 6000
_UNSETTLED = "a polynomial keeps a negative coefficient"


@dataclass(frozen=True)
class _Cone:
    """Only the coordinates are polynomials in the atoms. The others are homogeneous in the coordinates."""

    # One that is known to be 0 has the relation ==.
    coordinates: tuple[Fact, ...]
    target: fmpq_mpoly
    facts: tuple[Fact, ...]
    one: fmpq_mpoly
    # For each corner, the depth of the cut that made it.
    ages: tuple[int, ...]

    @property
    def terms(self) -> list[Expr]:
        return [coordinate.term for coordinate in self.coordinates]

    def live(self, polynomial: fmpq_mpoly) -> fmpq_mpoly:
        """Without the terms that are 0."""
        zeros: dict[str | int, int] = {
            i: 0 for i, coordinate in enumerate(self.coordinates) if coordinate.op == "=="
        }
        return polynomial.subs(zeros) if zeros else polynomial

    def doubtful(self, polynomial: fmpq_mpoly) -> list[int]:
        """The fewest coordinates that must yet be positive for a term of the polynomial to be."""
        weak = [i for i, coordinate in enumerate(self.coordinates) if coordinate.op != "<"]
        return min(([i for i in weak if powers[i]] for powers in polynomial.monoms()), key=len)

    def knowing(self, index: int, coordinate: Fact) -> _Cone:
        return replace(
            self, coordinates=(*self.coordinates[:index], coordinate, *self.coordinates[index + 1 :])
        )


def _negatives(polynomial: fmpq_mpoly) -> int:
    return sum(coefficient < 0 for coefficient in polynomial.coeffs())


class Cones:
    """`finish` makes the step for a term that equals the target and evidently has its sign.

    With `by_squares`, only the linear facts cut, and a sum of squares is sought on each cone.
    """

    def __init__(self, ring: Polynomials, is_strict: bool, finish: Callable[[Expr], Step], by_squares: bool):
        self._ring, self._budget, self._finish = ring, ring.budget, finish
        self._is_strict, self._by_squares = is_strict, by_squares
        self._size = len(ring.atoms) + 1
        self._context = fmpq_mpoly_ctx.get(("y", self._size), "lex")
        self._written = 0

    def prove(self, target: fmpq_mpoly, facts: Sequence[Fact]) -> Step:
        """A proof that the target is positive, or not negative."""
        one = Fact(self._ring.context.constant(1), ONE, "<")
        linear = [fact for fact in facts if degree(fact.polynomial) == 1 and fact.op != "=="]
        linear.sort(key=lambda fact: -len(fact.polynomial))
        unsigned = [
            Fact(x, atom, "") for x, atom in zip(self._ring.context.gens(), self._ring.atoms, strict=False)
        ]
        candidates = [*linear, one, *unsigned]
        self._budget.spend(100 + 10 * self._size * len(candidates))
        units = [tuple(int(i == j) for j in range(self._ring.context.nvars())) for i in range(self._size - 1)]
        units.append((0,) * self._ring.context.nvars())
        vectors = [[terms_of(fact.polynomial).get(unit, 0) for unit in units] for fact in candidates]
        echelon = fmpq_mat(vectors).transpose().rref()[0].tolist()
        chosen = [next(i for i, x in enumerate(row) if x) for row in echelon]
        for x, atom, op in (candidates[i] for i in chosen):
            if not op:
                sides = Fact(x, atom, "<="), Fact(-x, -atom, "<")
                return steps.Cases(atom >= 0, *(self.prove(target, [*facts, side]) for side in sides))
        inverse = fmpq_mat([vectors[i] for i in chosen]).inv().tolist()
        zero = self._context.constant(0)
        forms = [
            sum((y * c for y, c in zip(self._context.gens(), row, strict=True)), zero) for row in inverse
        ]
        others = tuple(f._replace(polynomial=self._homogeneous(f.polynomial, forms)) for f in (*facts, one))
        coordinates = tuple(candidates[i] for i in chosen)
        cone = _Cone(coordinates, self._homogeneous(target, forms), others, forms[-1], (0,) * self._size)
        return self._prove(cone, 0)

    def _homogeneous(self, polynomial: fmpq_mpoly, forms: Sequence[fmpq_mpoly]) -> fmpq_mpoly:
        highest = degree(polynomial)
        terms = {(*m[: self._size - 1], highest - sum(m)): c for m, c in terms_of(polynomial).items()}
        return self._composed(self._context.from_dict(terms), forms)

    def _composed(self, polynomial: fmpq_mpoly, forms: Sequence[fmpq_mpoly]) -> fmpq_mpoly:
        sums = [(i, len(form) - 1) for i, form in enumerate(forms) if len(form) > 1]
        highest = polynomial.degrees()
        growth = prod(comb(max(int(highest[i]), 0) + more, more) for i, more in sums)
        used = sum(
            any(f.degrees()[i] > 0 and n > 0 for f, n in zip(forms, highest, strict=True))
            for i in range(self._size)
        )
        size = min(len(polynomial) * growth, comb(degree(polynomial) + max(used, 1) - 1, degree(polynomial)))
        if size > 4 * MOST_TERMS:
            raise NotProved(TOO_LARGE)
        self._budget.spend(40 + size * (2 + degree(polynomial) * len(sums) // 6))
        return polynomial.compose(*forms)

    def _written_out(self, polynomial: fmpq_mpoly, cone: _Cone) -> Expr:
        self._written += len(polynomial) + 20
        if self._written > _MOST_WRITTEN:
            raise NotProved("the proof would be too long")
        self._budget.spend(20 * len(polynomial))
        return horner(polynomial, cone.terms)

    def _prove(self, cone: _Cone, depth: int) -> Step:
        meter.cases += 1
        self._budget.spend(50 + len(cone.target) + 15 * len(cone.facts))
        target = cone.live(cone.target)
        is_settled = not _negatives(target)
        if is_settled and not (self._is_strict and (target.is_zero() or cone.doubtful(target))):
            return self._finish(self._written_out(cone.target, cone))
        if step := self._by_contradiction(cone, depth):
            return step
        if is_settled and not target.is_zero():
            return self._on_faces(cone, cone.doubtful(target)[0], depth)
        cutting = [f for f in cone.facts if _negatives(p := cone.live(f.polynomial)) or (f.op == "==" and p)]
        if linear := [fact for fact in cutting if degree(fact.polynomial) == 1 and fact.op != "=="]:
            return self._within(cone, linear, depth)
        if not cutting and (is_settled or self._has_negative_corner(cone)):
            raise Hopeless("it fails at a corner of the domain")
        if not is_settled and (step := self._by_means(cone)):
            return step
        if self._by_squares:
            return self._as_squares(cone, cutting)
        if cutting and (step := self._by_multiples(cone, cutting, depth)):
            return step
        if depth >= _DEEPEST:
            raise NotProved(_UNSETTLED)
        return self._cut(cone, *self._best_cut(cone, bool(cutting)), depth + 1)

    def _by_means(self, cone: _Cone) -> Step | None:
        if not (found := binomial_squares(target := cone.live(cone.target), self._budget)):
            return None
        squares, rest = found
        if self._is_strict and (not rest or cone.doubtful(rest)):
            return None
        self._budget.spend(100 * len(squares))
        rest_term = self._written_out(rest + cone.target - target, cone)
        return self._finish(total([rest_term, *(square.term(cone.terms) for square in squares)]))

    def _has_negative_corner(self, cone: _Cone) -> bool:
        target, highest = cone.live(cone.target), degree(cone.target)
        return any(
            target[tuple(highest * (i == j) for j in range(self._size))] < 0 for i in range(self._size)
        )

    def _by_contradiction(self, cone: _Cone, depth: int) -> Step | None:
        """A proof for a cone on which some fact holds nowhere, or only on faces."""
        faces = []
        for polynomial, term, op in cone.facts:
            for sign in (1, -1) if op == "==" else (1,):
                if not _negatives(opposite := -sign * cone.live(polynomial)):
                    if op == "<" or (opposite and not cone.doubtful(opposite)):
                        rest = self._written_out(-sign * polynomial, cone)
                        return steps.Absurd(steps.Evident(rest + term if sign > 0 else rest - term))
                    faces += cone.doubtful(opposite) if opposite else []
        return self._on_faces(cone, faces[0], depth) if faces else None

    def _on_faces(self, cone: _Cone, index: int, depth: int) -> Step:
        coordinate = cone.coordinates[index]
        sides = (cone.knowing(index, coordinate._replace(op=op)) for op in ("<", "=="))
        return steps.Cases(coordinate.term > 0, *(self._prove(side, depth) for side in sides))

    def _within(self, cone: _Cone, linear: Sequence[Fact], depth: int) -> Step:
        """A fact with one positive coefficient can be a coordinate. Any other loses a term by a cut."""

        def weights(fact: Fact, sign: int) -> dict[int, fmpq]:
            terms = terms_of(cone.live(fact.polynomial))
            return {powers.index(1): c * sign for powers, c in terms.items() if c * sign > 0}

        fact = min(linear, key=lambda fact: (len(weights(fact, 1)), len(fact.polynomial)))
        (i, p), *others = weights(fact, 1).items()
        if others:
            j, q = next(iter(weights(fact, -1).items()))
            return self._cut(cone, i, j, p / q, depth)
        y = self._context.gen(i)
        value = fact.polynomial.compose(*(c.polynomial for c in cone.coordinates), ctx=self._ring.context)
        return self._prove(
            self._changed(cone, i, fact._replace(polynomial=value), (y - fact.polynomial) / p + y), depth
        )

    def _changed(self, cone: _Cone, index: int, coordinate: Fact, old: fmpq_mpoly) -> _Cone:
        """With a new coordinate. `old` is the one that it replaces, in the new ones."""
        forms = list(self._context.gens())
        forms[index] = old
        # A fact without a negative coefficient can only serve to rule out a face.
        facts = [
            f
            for f in cone.facts
            if f.op == "==" or (f.op == "<" and self._is_strict) or _negatives(f.polynomial)
        ]
        return replace(
            cone.knowing(index, coordinate),
            target=self._composed(cone.target, forms),
            facts=tuple(fact._replace(polynomial=self._composed(fact.polynomial, forms)) for fact in facts),
            one=cone.one.compose(*forms),
        )

    def _halves(self, cone: _Cone, i: int, j: int, ratio: fmpq) -> tuple[Expr, list[_Cone]]:
        """Where coordinate j is at least `ratio` times coordinate i, and where it is less."""
        y, p, q = self._context.gens(), ratio.p, ratio.q
        difference = cone.coordinates[j].polynomial * q - cone.coordinates[i].polynomial * p
        term, age = self._ring.term(difference), max(cone.ages) + 1
        halves = [
            self._changed(cone, j, Fact(difference, term, "<="), (y[j] + y[i] * p) / q),
            self._changed(cone, i, Fact(-difference, -term, "<"), (y[i] + y[j] * q) / p),
        ]
        ages = [(*cone.ages[:k], age, *cone.ages[k + 1 :]) for k in (i, j)]
        return term >= 0, [replace(half, ages=own) for half, own in zip(halves, ages, strict=True)]

    def _cut(self, cone: _Cone, i: int, j: int, ratio: fmpq, depth: int) -> Step:
        condition, halves = self._halves(cone, i, j, ratio)
        return steps.Cases(condition, *(self._prove(half, depth) for half in halves))

    def _best_cut(self, cone: _Cone, has_facts: bool) -> tuple[int, int, fmpq]:
        """Through a point of equality on an edge. Otherwise that which leaves the least negative terms."""
        target = cone.live(cone.target)
        parts = [target, *(cone.live(fact.polynomial) for fact in cone.facts if has_facts)]
        self._budget.spend(3 * sum(map(len, parts)))
        negative = [m for part in parts for m, c in terms_of(part).items() if c < 0]
        edges = [
            (i, j)
            for i, j in combinations(range(self._size), 2)
            if has_facts or any(m[i] and m[j] for m in negative)
        ]
        edges = [edge for edge in edges if all(any(part.degrees()[k] > 0 for part in parts) for k in edge)]
        if not edges:
            raise NotProved(_UNSETTLED)
        for i, j in edges:
            for ratio in self._roots(target, i, j):
                return i, j, ratio
        edges.sort(key=lambda edge: sorted((cone.ages[k] for k in edge), reverse=True))
        if has_facts:
            return *edges[0], fmpq(1)

        def left(edge: tuple[int, int]) -> tuple[int, int]:
            counts = [_negatives(cone.live(half.target)) for half in self._halves(cone, *edge, fmpq(1))[1]]
            return sum(counts), max(counts)

        return *min(edges[:6], key=left), fmpq(1)

    def _roots(self, target: fmpq_mpoly, i: int, j: int) -> Iterator[fmpq]:
        """The rational ratios of two coordinates at which the target is 0, where the others are."""
        edge = target.subs({k: 0 for k in range(self._size) if k not in (i, j)})
        self._budget.spend(20 + len(target) // 4)
        if _negatives(edge):
            self._budget.spend(100 + 2 * len(edge) ** 2)
            for factor, _ in edge.factor()[1]:
                if degree(factor) == 1 and len(factor) == 2 and _negatives(factor) == 1:
                    first, second = factor.coeffs()
                    yield -first / second

    def _padded(self, cone: _Cone, facts: Sequence[Fact]) -> fmpq_mpoly:
        """The target times a power of 1, which is Pólya's multiplier, up to the degree of each fact."""
        return cone.target * cone.one ** max(
            0, *(degree(f.polynomial) - degree(cone.target) for f in facts), 0
        )

    def _by_multiples(self, cone: _Cone, facts: Sequence[Fact], depth: int) -> Step | None:
        target = self._padded(cone, facts)
        live = [fact._replace(polynomial=cone.live(fact.polynomial)) for fact in facts]
        if not cone.live(target) or not (found := multipliers(cone.live(target), live, self._budget)):
            return None
        pairs = [(q, fact) for q, fact in zip(found, facts, strict=True) if q]
        rest = target - sum((q * fact.polynomial for q, fact in pairs), target * 0)
        parts = [rest, *(q for q, fact in pairs if fact.op == "<")]
        is_positive = any(part and not cone.doubtful(part) for part in map(cone.live, parts))
        if _negatives(cone.live(rest)) or (self._is_strict and not is_positive):
            return None
        products = (times(self._written_out(q, cone), fact.term) for q, fact in pairs)
        return self._finish(total([self._written_out(rest, cone), *products]))

    def _as_squares(self, cone: _Cone, facts: Sequence[Fact]) -> Step:
        target = self._padded(cone, facts)
        parts = [target, *(fact.polynomial for fact in facts)]
        known = [
            c._replace(polynomial=y) for y, c in zip(self._context.gens(), cone.coordinates, strict=True)
        ]
        if not self._is_strict:
            # The coordinate 1 is of no use to a goal that is homogeneous.
            used = [c for i, c in enumerate(known) if any(part.degrees()[i] > 0 for part in parts)]
            with suppress(NotProved):
                return self._finish(sum_of_squares(target, [*used, *facts], cone.terms, self._budget))
        # The denial of the target is one more fact, whose weight acts as a multiplier of the target.
        term = self._written_out(target, cone)
        known += [*facts, Fact(-target, -term, "<=")]
        for extra in range(0 if self._is_strict else 1, 4):
            with suppress(NotProved):
                if self._is_strict:
                    form = sum_of_squares(
                        -(cone.one ** (degree(target) + extra)), known, cone.terms, self._budget
                    )
                    return steps.Cases(term > 0, self._finish(term), steps.Absurd(steps.Evident(1 + form)))
                form = sum_of_squares(target * cone.one**extra, known, cone.terms, self._budget)
                return steps.Cases(term >= 0, self._finish(term), self._finish(form))
        raise NotProved(_UNSETTLED)

"""Turns conditions into domains that the search can draw from, and hypotheses for what is left.

Variables are eliminated one at a time, as by Fourier and Motzkin: the conditions that bound one become its
interval, and that this interval is not empty bounds the earlier ones. No step changes the set of points.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice, product

from flint import fmpq

from verify.kernel.domains import Domain, Interval, Simplex, Vectors
from verify.kernel.graph import Expr, Value, as_expr, free_variables, inf, rational, substitute, walk
from verify.kernel.numbers.reals import NEG_INF
from verify.kernel.operators.arithmetic import maximum, minimum
from verify.kernel.operators.logic import all_of
from verify.kernel.operators.record import operator_of
from verify.kernel.vectors import Vector, flatten, total
from verify.search.points.space import approximation
from verify.syntax.typed.bounds import Bound, atoms, certainly, signs_of, solve

_MOST_IMPLIED = 9
# Beyond this many single relations, a condition stays a hypothesis.
_MOST_ATOMS = 1100


def _alike(interval: Interval, count: int, columns: int) -> Vectors:
    return Vectors(Vectors(interval, columns), count // columns) if columns else Vectors(interval, count)


@dataclass(frozen=True, eq=False)
class Entries(Domain):
    """Vectors with an interval for each entry. An equation may fix one entry by the others."""

    intervals: tuple[Interval, ...]
    fixed: tuple[int, Callable[[Sequence[fmpq]], fmpq | None]] | None = None
    # Of a matrix: the length of its rows, and whether it is a table of probabilities.
    columns: int = 0
    has_unit_sum: bool = False

    @property
    def coordinates(self) -> Sequence[Interval]:
        return self.intervals

    parts = coordinates

    def declare(self, name: str) -> Vector:
        return _alike(self.intervals[0], len(self.intervals), self.columns).declare(name)

    def contains(self, value: Value) -> Expr:
        return all_of(
            interval.contains(entry) for interval, entry in zip(self.intervals, flatten(value), strict=True)
        )

    def place(self, coordinates: Sequence[fmpq]) -> Sequence[fmpq]:
        if self.has_unit_sum:
            return Simplex(len(coordinates)).place(coordinates)
        if self.fixed is None:
            return coordinates
        index, formula = self.fixed
        value = formula(coordinates)
        return coordinates if value is None else [*coordinates[:index], value, *coordinates[index + 1 :]]

    def __repr__(self) -> str:
        return " × ".join(map(repr, self.intervals))


@dataclass(frozen=True, eq=False)
class _Atom:
    condition: Expr
    # The text of the condition that it is part of. None if it only follows from others.
    label: str | None

    @cached_property
    def variables(self) -> frozenset[Expr]:
        return frozenset(free_variables(self.condition))


@dataclass
class Region:
    """The set that a claim ranges over: domains, and the hypotheses that they do not express."""

    # In an order in which each depends only on those before it.
    domains: dict[str, Domain] = field(default_factory=dict)
    # Variables that an equation sets to an irrational value, which no exact point could hold.
    determined: dict[str, Expr] = field(default_factory=dict)
    hypotheses: dict[str, Expr] = field(default_factory=dict)


def region(declared: Mapping[str, Domain], conditions: Mapping[str, Expr]) -> Region:
    """The points of the `declared` domains at which all `conditions`, by label, hold."""
    return _Elimination(declared, conditions).region


def _is_rational(value: Expr) -> bool:
    return all(
        node.op in ("variable", "number")
        or operator_of(node).exact == "always"
        or (node.op == "**" and node.args[1].integer is not None)
        for node in walk(value)
    )


def _tightest(bounds: list[Bound]) -> list[Bound]:
    """`bounds`, all on one side, without those that another one implies."""

    def implies(a: Bound, b: Bound) -> bool:
        if a.end is b.end:
            return b.closed or not a.closed
        low, high = (b.end, a.end) if a.is_lower else (a.end, b.end)
        return certainly(low <= high if b.closed or not a.closed else low < high)

    kept: list[Bound] = []
    for bound in bounds:
        if not any(implies(other, bound) for other in kept):
            kept = [*(other for other in kept if not implies(bound, other)), bound]
    return kept


class _Elimination:
    def __init__(self, declared: Mapping[str, Domain], conditions: Mapping[str, Expr]) -> None:
        self._declared = dict(declared)
        self._entries = {name: flatten(domain.declare(name)) for name, domain in declared.items()}
        self._atoms: list[_Atom] = []
        self._assumed: list[_Atom] = []
        for label, condition in conditions.items():
            parts = list(islice(atoms(condition), _MOST_ATOMS + 1))
            self._atoms += [
                _Atom(part, label) for part in ([condition] if len(parts) > _MOST_ATOMS else parts)
            ]
        self._signs = signs_of([atom.condition for atom in self._atoms])
        self.region = Region()
        self._substitute_irrationals()
        while self._declared:
            name = max(reversed(self._declared), key=self._priority)
            self.region.domains = {name: self._eliminate(name), **self.region.domains}
        for label in conditions:
            if left := [atom.condition for atom in self._assumed + self._atoms if atom.label == label]:
                self.region.hypotheses[label] = all_of(left)

    def _substitute_irrationals(self) -> None:
        for index, (name, domain) in product(range(len(self._atoms)), reversed(self._declared.items())):
            atom, x = self._atoms[index], self._entries[name][0]
            if atom.condition.op != "==" or not isinstance(domain, Interval) or domain.integer:
                continue
            bounds = solve(atom.condition, x, self._signs) if x in atom.variables else []
            if bounds and not _is_rational(value := bounds[0].end):
                self._atoms[index] = _Atom(abs(value) < inf, atom.label)
                self._atoms = [_Atom(substitute(a.condition, {x: value}), a.label) for a in self._atoms]
                earlier = self.region.determined.items()
                self.region.determined = {n: substitute(v, {x: value}) for n, v in earlier} | {name: value}
                del self._declared[name]

    def _about(self, name: str) -> list[_Atom]:
        return [atom for atom in self._atoms if not atom.variables.isdisjoint(self._entries[name])]

    def _bounds(self, atom: _Atom, name: str) -> tuple[Expr, list[Bound]]:
        x, *others = atom.variables.intersection(self._entries[name])
        has_intervals = self._declared[name].coordinates[0].lower.data is NEG_INF
        return x, solve(atom.condition, x, self._signs) if has_intervals and not others else []

    def _priority(self, name: str) -> tuple[int, ...]:
        """A sort key: eliminate first the variable whose bounds absorb the conditions that it shares."""
        shared = [atom for atom in self._about(name) if not atom.variables <= set(self._entries[name])]
        taken = [len(self._bounds(atom, name)[1]) for atom in shared]
        equations = [n for n, atom in zip(taken, shared, strict=True) if atom.condition.op == "=="]
        real = not self._declared[name].coordinates[0].integer
        return 0 not in equations, real and 2 in taken, 0 not in taken, real

    def _eliminate(self, name: str) -> Domain:
        about, entries = self._about(name), self._entries[name]
        solved = [(atom, *self._bounds(atom, name)) for atom in about]
        declared = self._declared.pop(name)
        taken = set(about)
        self._atoms = [atom for atom in self._atoms if atom not in taken]
        if declared.coordinates[0].lower.data is not NEG_INF:
            return self._probabilities(declared, entries, about)
        self._assumed += [atom for atom, _, bounds in solved if not bounds]
        intervals = tuple(
            self._interval([(a, b) for a, x, bounds in solved if x is entry for b in bounds], free.integer)
            for entry, free in zip(entries, declared.coordinates, strict=True)
        )
        if isinstance(declared, Interval):
            return intervals[0]
        columns = getattr(getattr(declared, "entry", None), "size", 0)
        is_table = columns and all(interval.lower.integer == 0 for interval in intervals)
        if is_table and any(atom.condition is (total(entries) == 1) for atom in about):
            return Entries(intervals, None, columns, has_unit_sum=True)
        for atom, index in product(about, reversed(range(len(entries)))):
            own = atom.condition.op == "==" and len(atom.variables) > 1 and atom.variables <= set(entries)
            if own and (bounds := solve(atom.condition, entries[index], self._signs)):
                return Entries(intervals, (index, approximation(bounds[0].end, entries)), columns)
        # Equal expressions are one object.
        distinct = {(id(i.lower), id(i.upper), i.lower_closed, i.upper_closed) for i in intervals}
        alike = len(distinct) == 1 and not free_variables(intervals[0].lower, intervals[0].upper)
        return _alike(intervals[0], len(entries), columns) if alike else Entries(intervals, None, columns)

    def _probabilities(self, declared: Domain, entries: list[Expr], about: list[_Atom]) -> Domain:
        positive = {rational(0) < entry for entry in entries}
        if not isinstance(declared.parts[0], Simplex) or not positive <= {atom.condition for atom in about}:
            self._assumed += about
            return declared
        self._assumed += [atom for atom in about if atom.condition not in positive]
        rows = Simplex(len(declared.parts[0].coordinates), interior=True)
        return rows if isinstance(declared, Simplex) else Vectors(rows, len(declared.parts))

    def _interval(self, found: list[tuple[_Atom, Bound]], integer: bool) -> Interval:
        # An equation leaves one value, which the other conditions only accept or reject.
        equation = next((atom for atom, _ in found if atom.condition.op == "=="), None)
        lowers, uppers = (_tightest([b for _, b in found if b.is_lower is side]) for side in (True, False))
        for low, high in islice(product(lowers, uppers), _MOST_IMPLIED):
            if low.end is not high.end:
                gap = low.end <= high.end if low.closed and high.closed else low.end < high.end
                self._atoms.append(_Atom(gap, None))
        if equation is not None:
            self._assumed += [atom for atom, _ in found if atom is not equation]
            value = next(bound.end for atom, bound in found if atom is equation)
            return Interval(value, value, True, True, integer)
        lower_closed, upper_closed = (
            any(b.closed and b.end.data is not NEG_INF and b.end is not inf for b in side)
            for side in (lowers, uppers)
        )
        # One end cannot be both open and closed, so it is closed and the strict bounds stay hypotheses.
        self._assumed += [
            atom
            for atom, bound in found
            if not bound.closed and bound in (lowers if bound.is_lower else uppers)
            if (lower_closed if bound.is_lower else upper_closed)
        ]
        lower = maximum(*[bound.end for bound in lowers] or [as_expr(NEG_INF)])
        upper = minimum(*[bound.end for bound in uppers] or [inf])
        return Interval(lower, upper, lower_closed, upper_closed, integer)

"""A function on an open simplex, as an affine part plus multiples of atoms such as log(u) or max(u, v).

A point is given by its weights on the corners. Every form is finite and continuous on the open simplex. Its
value at a point of the boundary is its limit along a segment from inside.
"""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterable, Sequence
from functools import cached_property, reduce
from typing import NamedTuple, TypeAlias

from flint import arb, arb_mat, fmpq

from verify.kernel.numbers import meter
from verify.kernel.numbers.reals import ONE, ZERO, Finite, Real, finite, less, less_equal, maximum, minimum
from verify.kernel.numbers.truth import TRUE

CONVEX, CONCAVE = 1, -1
Bounds: TypeAlias = tuple[Real, Real]
Table: TypeAlias = Sequence[Sequence[Finite]]
# In operations on short numbers, for each corner.
_ATOM_WORK = 8


class Atom:
    """A function of forms."""

    def __init__(self, *arguments: Form) -> None:
        self.arguments = arguments

    @abstractmethod
    def value(self, *values: Real) -> Real:
        """Its value, or its limit at the edge of its domain, given the values of its arguments."""

    @abstractmethod
    def tangent(self, probe: Probe, *values: Finite) -> tuple[Finite, Sequence[Finite]]:
        """Its value, and its derivative in each argument."""

    @abstractmethod
    def bends(self, probe: Probe, *values: Finite) -> Table:
        """Its second derivatives, which only guide the search."""

    @abstractmethod
    def bounds(self) -> Bounds:
        """Two numbers that its values lie between."""

    @abstractmethod
    def curvature(self) -> int:
        """CONVEX or CONCAVE as a function of the point, or 0 if no rule shows either."""

    def is_positive(self) -> bool:
        """Whether it is known to be above 0 on the open simplex."""
        return False


class Form:
    """The affine function with the values `corners`, plus a multiple of each atom of `terms`."""

    def __init__(self, corners: Iterable[Finite], terms: dict[Atom, Finite] | None = None) -> None:
        self.corners, self.terms = list(corners), terms or {}
        first = self.corners[0]
        # The affine part, if that is a constant. A ball is known to be one only by being one object.
        self.offset = first if all(corner is first or corner == first for corner in self.corners) else None
        self._curvatures: dict[int, bool] = {}

    @staticmethod
    def of(atom: Atom, weight: Finite = ONE) -> Form:
        return Form([ZERO] * len(atom.arguments[0].corners), {atom: weight})

    def constant(self, value: Finite) -> Form:
        """A constant on the same simplex."""
        return Form([value] * len(self.corners))

    def __add__(self, other: Form | Finite) -> Form:
        if not isinstance(other, Form):
            other = self.constant(other)
        terms = dict(self.terms)
        for atom, weight in other.terms.items():
            terms[atom] = terms[atom] + weight if atom in terms else weight
            if terms[atom] == 0:
                del terms[atom]
        if self.offset is not None and other.offset is not None:
            return Form([self.offset + other.offset] * len(self.corners), terms)
        return Form([a + b for a, b in zip(self.corners, other.corners, strict=True)], terms)

    def __mul__(self, factor: Finite) -> Form:
        if factor == 0:
            return self.constant(ZERO)
        if self.offset is None or self.offset is ZERO:
            corners = [corner if corner is ZERO else corner * factor for corner in self.corners]
        else:
            corners = [self.offset * factor] * len(self.corners)
        return Form(corners, {atom: weight * factor for atom, weight in self.terms.items()})

    def __neg__(self) -> Form:
        return self * -ONE

    @property
    def lone_term(self) -> tuple[Atom, Finite] | None:
        """The atom and its weight, if there is nothing else."""
        return next(iter(self.terms.items())) if len(self.terms) == 1 and self.offset == 0 else None

    @cached_property
    def support(self) -> list[tuple[int, Finite]]:
        """The corners at which the affine part may not be 0."""
        return [(index, corner) for index, corner in enumerate(self.corners) if not corner == 0]  # noqa: SIM201

    @cached_property
    def bounds(self) -> Bounds:
        lower: Real = reduce(minimum, self.corners)
        upper: Real = reduce(maximum, self.corners)
        for atom, weight in self.terms.items():
            a, b = (end * weight for end in atom.bounds())
            lower, upper = lower + minimum(a, b), upper + maximum(a, b)
        return lower, upper

    @cached_property
    def is_nonnegative(self) -> bool:
        if not self.terms:
            return all(corner >= 0 for corner in self.corners)
        return less_equal(ZERO, self.bounds[0]) is TRUE

    @cached_property
    def is_positive(self) -> bool:
        """On the open simplex, where an affine function that is not constant stays above its least corner."""
        if not self.is_nonnegative:
            return False
        if not self.terms:
            return any(corner > 0 for corner in self.corners)
        return (
            less(ZERO, self.bounds[0]) is TRUE
            or any(corner > self.corners[0] or corner < self.corners[0] for corner in self.corners)
            or any(w > 0 and atom.is_positive() and atom.bounds()[0] == 0 for atom, w in self.terms.items())
        )

    def has_curvature(self, wanted: int) -> bool:
        """Whether the rules show it to be CONVEX, or CONCAVE. An affine form is both."""
        if wanted not in self._curvatures:
            self._curvatures[wanted] = self._term_by_term(self.terms, wanted) or self._as_quadratic(wanted)
        return self._curvatures[wanted]

    def _term_by_term(self, atoms: Iterable[Atom], wanted: int) -> bool:
        return all(self.terms[atom] * (atom.curvature() * wanted) > 0 for atom in atoms)

    def _as_quadratic(self, wanted: int) -> bool:
        """Products of two affine forms count together, by their matrix along the edges from one corner."""
        pairs = {atom: atom.factors() for atom in self.terms if isinstance(atom, Multiplying)}
        products = {atom: pair for atom, pair in pairs.items() if pair}
        if not (products and self._term_by_term((a for a in self.terms if a not in products), wanted)):
            return False
        edges = range(len(self.corners) - 1)
        matrix: list[list[Finite]] = [[ZERO for _ in edges] for _ in edges]
        for atom, pair in products.items():
            u, v = ([corner - form.corners[0] for corner in form.corners[1:]] for form in pair)
            weight = self.terms[atom] * wanted
            matrix = [[matrix[i][j] + weight * (u[i] * v[j] + u[j] * v[i]) for j in edges] for i in edges]
        return _is_semidefinite(matrix)


class Multiplying(Atom):
    """An atom that may be a product of two affine forms."""

    @abstractmethod
    def factors(self) -> tuple[Form, ...] | None:
        """The two, if it is."""


def _is_semidefinite(matrix: list[list[Finite]]) -> bool:
    while matrix:
        (pivot, *top), *rows = matrix
        if pivot > 0:
            matrix = [[b - head * a / pivot for a, b in zip(top, row, strict=True)] for head, *row in rows]
        elif pivot == 0 and all(entry == 0 for entry in top):
            matrix = [row[1:] for row in rows]
        else:
            return False
    return True


class Jet(NamedTuple):
    value: Finite
    # One for each corner. Only their differences have a meaning.
    slopes: list[Finite]
    bends: arb_mat | None


class Probe:
    """Evaluates forms at one point.

    A jet takes each max(u, v) as θ·u + (1 − θ)·v, with θ from `shares`. That is never above the maximum. So
    where the rules show a form to be concave, the tangent plane of its jet lies above it.
    """

    def __init__(self, point: Sequence[Finite], shares: dict[Atom, Finite] | None = None) -> None:
        self.point, self.shares = point, shares or {}
        self._values: dict[Atom, Real] = {}
        self._jets: dict[Atom, Jet] = {}

    def _affine(self, form: Form) -> tuple[Finite, list[Finite]]:
        return sum((corner * self.point[index] for index, corner in form.support), ZERO), form.corners

    def value(self, form: Form) -> Real:
        total: Real = self._affine(form)[0]
        for atom, weight in form.terms.items():
            if atom not in self._values:
                self._values[atom] = atom.value(*map(self.value, atom.arguments))
            total = total + self._values[atom] * weight
        return total

    def jet(self, form: Form) -> Jet:
        (value, slopes), bends = self._affine(form), None
        for atom, weight in form.terms.items():
            if atom not in self._jets:
                meter.work += _ATOM_WORK * len(slopes)
                self._jets[atom] = self._composed(atom, list(map(self.jet, atom.arguments)))
            part = self._jets[atom]
            value, slopes = value + weight * part.value, _plus(slopes, weight, part.slopes)
            if part.bends is not None:
                bends = part.bends * weight if bends is None else bends + part.bends * weight
        return Jet(value, slopes, bends)

    def _composed(self, atom: Atom, inner: list[Jet]) -> Jet:
        value, derivatives = atom.tangent(self, *(jet.value for jet in inner))
        return Jet(finite(value), _chained(derivatives, inner), None)

    def plane(self, form: Form) -> list[Finite]:
        """The values of the tangent plane at the corners."""
        jet = self.jet(form)
        base = jet.value - sum((x * slope for x, slope in zip(self.point, jet.slopes, strict=True)), ZERO)
        return [finite(base + slope) for slope in jet.slopes]


def _plus(slopes: list[Finite], factor: Finite, others: list[Finite]) -> list[Finite]:
    return [a if b is ZERO else a + factor * b for a, b in zip(slopes, others, strict=True)]


def _chained(derivatives: Sequence[Finite], inner: list[Jet]) -> list[Finite]:
    slopes: list[Finite] = [ZERO] * len(inner[0].slopes)
    for derivative, jet in zip(derivatives, inner, strict=True):
        slopes = _plus(slopes, derivative, jet.slopes)
    return slopes


class Smoothed(Probe):
    """For the search alone: jets with second derivatives, of a form whose kinks are rounded off."""

    def __init__(self, point: Sequence[Finite], softness: arb, scales: dict[Atom, arb]) -> None:
        super().__init__(point)
        # A kink is rounded over `softness` times its scale, which is set where it is first met.
        self.softness, self.scales = softness, scales

    def _composed(self, atom: Atom, inner: list[Jet]) -> Jet:
        values = [arb(jet.value).mid() for jet in inner]
        value, derivatives = atom.tangent(self, *values)
        rows = arb_mat([jet.slopes for jet in inner])
        bends = rows.transpose() * arb_mat(atom.bends(self, *values)) * rows
        for derivative, jet in zip(derivatives, inner, strict=True):
            if jet.bends is not None:
                bends += jet.bends * derivative
        return Jet(finite(value), _chained(derivatives, inner), bends)


class Everywhere(Probe):
    """Jets that hold the values and the slopes at all points of the simplex."""

    def __init__(self) -> None:
        super().__init__(())

    def _affine(self, form: Form) -> tuple[Finite, list[Finite]]:
        first = form.corners[0]
        value = form.offset if form.offset is not None else reduce(arb.union, map(arb, form.corners))
        return value, [corner - first for corner in form.corners]


def centre(size: int) -> list[Finite]:
    return [fmpq(1, size)] * size


def corner_values(form: Form) -> list[Real]:
    indices = range(len(form.corners))
    return [Probe([ONE if i == k else ZERO for i in indices]).value(form) for k in indices]

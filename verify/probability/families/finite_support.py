"""The family that a measure on a few integer points generates."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import Any

from flint import arb

from verify.analysis.approximation import Converter
from verify.analysis.derivatives import hessian
from verify.analysis.memory import remembered
from verify.analysis.polytopes import Hull, Points, facets, free_axes
from verify.analysis.roots.tilting import centring_tilt
from verify.kernel.domains import Domain, Vectors, reals
from verify.kernel.graph import Expr, Routine, Value, as_expr
from verify.kernel.numbers.reals import ONE, ZERO, Finite, Infinity, Real, exact, finite, sign
from verify.kernel.numbers.truth import Undefined
from verify.kernel.operators.arithmetic import provided
from verify.kernel.operators.elementary import exp, log
from verify.kernel.operators.logic import where
from verify.kernel.vectors import Vector, dot, flatten
from verify.probability.field_checks import integer, positive, sequence, store
from verify.probability.measures import Atoms
from verify.probability.polytope_family import PolytopeFamily
from verify.reference import finite_support as reference

MAX_POINTS, MAX_DIMENSION, MAX_COORDINATE = 27, 3, 10**6


class FiniteSupport(PolytopeFamily):
    """Positive `weights` on distinct `points` that span their space. Means are vectors, also on the line."""

    points: Points
    weights: tuple[Fraction, ...]

    name = "finite-support"

    def __post_init__(self) -> None:
        count = len(sequence("points", self.points, 2, MAX_POINTS))
        size = len(sequence("each of points", self.points[0], 1, MAX_DIMENSION))
        points = tuple(
            tuple(
                integer("each coordinate of points", entry, -MAX_COORDINATE, MAX_COORDINATE)
                for entry in sequence("each of points", point, size, size)
            )
            for point in self.points
        )
        if len(set(points)) < count:
            raise ValueError("points must be distinct")
        if len(free_axes(points)) < size:
            raise ValueError(f"points must span all {size} dimensions")
        weights = sequence("weights", self.weights, count, count)
        store(self, points=points, weights=tuple(positive("weights", weight) for weight in weights))

    @property
    def dimension(self) -> int:
        return len(self.points[0])

    @property
    def parameters(self) -> Domain:
        return Vectors(reals(), self.dimension)

    @property
    def means(self) -> Domain:
        return Hull(self.points, interior=True)

    @property
    def core(self) -> Domain:
        return Hull(self.points)

    @property
    def base(self) -> Atoms:
        return Atoms(self.points, self.weights)

    @property
    def extreme_points(self) -> list[Value]:
        def least_face(point: tuple[int, ...]) -> list[tuple[int, ...]]:
            touched = [facet for facet in facets(self.points) if not facet.slack(point)]
            return [other for other in self.points if not any(facet.slack(other) for facet in touched)]

        return [Vector(point) for point in sorted(self.points) if least_face(point) == [point]]

    def log_partition(self, b: Value) -> Value:
        return log(dot(self.weights, exp(Vector(self.points) @ b)))

    def _canonical(self, y: Value) -> Value:
        # No parameter has a mean on the boundary.
        return where(self.means.contains(y), self._face_parameter(y), log(0))

    def _solution(self, y: Value) -> list[Expr]:
        solved = Expr("routine", tuple(flatten(y)), MeanInverse(self))
        return [Expr("item", (solved, as_expr(index))) for index in range(self.dimension + len(self.points))]

    def _face(self, y: Value) -> list[Expr]:
        return [flag > 0 for flag in self._solution(y)[self.dimension :]]

    def _face_parameter(self, y: Value) -> Vector:
        return Vector(self._solution(y)[: self.dimension])

    def reference(self, convert: Converter) -> Any:
        return reference.FiniteSupport(self.points, convert(self.weights))


@dataclass(frozen=True)
class MeanInverse(Routine):
    """From a mean: a parameter on its face, then for each point 1 if it lies on that face and else −1."""

    family: FiniteSupport
    name = "mean_inverse"

    @remembered
    def enclose(self, *mean: Real) -> tuple[Real, ...]:
        points = self.family.points
        if any(type(entry) is Infinity for entry in mean):
            raise Undefined("a mean outside the hull of the support")
        slacks = {facet: facet.slack(mean) for facet in facets(points)}
        if any(sign(slack) < 0 for slack in slacks.values()):
            raise Undefined("a mean outside the hull of the support")
        touched = [facet for facet, slack in slacks.items() if sign(slack) == 0]
        face = {
            point: exact(weight)
            for point, weight in zip(points, self.family.weights, strict=True)
            if not any(facet.slack(point) for facet in touched)
        }
        parameter: dict[int, Real] = {}
        if axes := free_axes(tuple(face)):
            offsets = [[point[axis] - finite(mean[axis]) for axis in axes] for point in face]
            smallest = min(_log2(slack) for slack in slacks.values() if sign(slack))
            spread = _log2(max(face.values()) / min(face.values()))
            tilt = centring_tilt(offsets, list(face.values()), max(0, -smallest) + spread)
            parameter = dict(zip(axes, tilt, strict=True))
        flags = [ONE if point in face else -ONE for point in points]
        return *(parameter.get(axis, ZERO) for axis in range(len(mean))), *flags

    def partial(self, result: Expr, index: int) -> Expr:
        """Inside the hull, the Jacobian of the parameter is the inverse of the covariance."""
        if result.op != "item":
            return as_expr(0)
        family, y, row = self.family, Vector(result.args[0].args), result.args[1].integer or 0
        if row >= family.dimension:
            return provided(family.means.contains(y), 0)
        return _jacobian(family, result.args[0].args)[row][index]


@lru_cache(maxsize=16)
def _jacobian(family: FiniteSupport, mean: tuple[Expr, ...]) -> list[list[Expr]]:
    y, axes = Vector(mean), range(family.dimension)
    covariance = [flatten(entries) for entries in hessian(family.log_partition, family.canonical(y))]
    is_inside, determinant = family.means.contains(y), _determinant(covariance)
    return [[provided(is_inside, _cofactor(covariance, i, j) / determinant) for j in axes] for i in axes]


def _log2(x: Finite) -> int:
    mantissa, exponent = arb(x).mid().man_exp()
    return int(mantissa.bit_length() + exponent)


# Not the recurrence of analysis/matrices.py: the shape of this graph enters stored statement digests.
def _cofactor(matrix: list[list[Expr]], row: int, column: int) -> Expr:
    minor = _determinant([line[:column] + line[column + 1 :] for line in matrix[:row] + matrix[row + 1 :]])
    return -minor if (row + column) % 2 else minor


def _determinant(matrix: list[list[Expr]]) -> Expr:
    if not matrix:
        return as_expr(1)
    return dot(matrix[0], [_cofactor(matrix, 0, column) for column in range(len(matrix))])

"""The normal laws of one known covariance matrix."""

from __future__ import annotations

from fractions import Fraction
from typing import Any

from flint import fmpq_mat

from verify.analysis.approximation import Converter
from verify.kernel.domains import Domain, Vectors, reals
from verify.kernel.graph import Expr, Value, ValueLike, as_condition, as_expr
from verify.kernel.numbers.reals import exact
from verify.kernel.operators.elementary import log, pi
from verify.kernel.vectors import Vector, as_value, dot, product, total
from verify.probability.families.continuous import Gaussian
from verify.probability.family import Family, Member
from verify.probability.field_checks import fraction, sequence, store
from verify.probability.measures import Function
from verify.reference import families as reference

MAX_DIMENSION = 16


class MultivariateGaussian(Family):
    """The normal laws of a known covariance. It has no `base`, as a `Density` lives on the line."""

    covariance: tuple[tuple[Fraction, ...], ...]

    name = "multivariate-gaussian"

    def __post_init__(self) -> None:
        size = len(sequence("covariance", self.covariance, 1, MAX_DIMENSION))
        rows = [sequence("each row of covariance", row, size, size) for row in self.covariance]
        store(self, covariance=tuple(tuple(fraction("covariance", entry) for entry in row) for row in rows))
        if self.covariance != tuple(zip(*self.covariance, strict=True)):
            raise ValueError("covariance must be symmetric")
        self._independent_parts()

    def _independent_parts(self) -> list[tuple[list[Fraction], Fraction]]:
        """Linear forms that are independent under every member, each with its variance. They form a basis."""
        size = self.dimension
        rows = [[*row, *(Fraction(i == j) for j in range(size))] for i, row in enumerate(self.covariance)]
        for i, pivot in enumerate(rows):
            if pivot[i] <= 0:
                raise ValueError("covariance must be positive definite")
            for row in rows[i + 1 :]:
                row[:] = [a - row[i] / pivot[i] * b for a, b in zip(row, pivot, strict=True)]
        return [(row[size:], row[i]) for i, row in enumerate(rows)]

    @property
    def dimension(self) -> int:
        return len(self.covariance)

    @property
    def parameters(self) -> Domain:
        return Vectors(reals(), self.dimension)

    means = core = interior = convex_support = parameters

    @property
    def extreme_points(self) -> list[Value]:
        return []

    @property
    def _factors(self) -> list[tuple[Gaussian, Value]]:
        """Independent families, each with a direction. An observation is Σ coordinate·direction."""
        return [
            (Gaussian(variance), Vector(self.covariance) @ form / variance)
            for form, variance in self._independent_parts()
        ]

    @property
    def _inverse_covariance(self) -> Vector:
        return Vector(fmpq_mat([list(map(exact, row)) for row in self.covariance]).inv().tolist())

    def log_base(self, point: Value) -> Expr:
        """The log density at `point` of the member of mean 0, which stands for the base."""
        # The forms make a triangular map of determinant 1.
        parts = self._independent_parts()
        return as_expr(-total(dot(form, point) ** 2 / v + log(2 * pi * v) for form, v in parts) / 2)

    def log_partition(self, b: Value) -> Value:
        return dot(b, Vector(self.covariance) @ b) / 2

    def partition(self, b: ValueLike) -> Expr:
        b = self.shaped("b", b, self.parameters)
        return product(part.partition(dot(b, direction)) for part, direction in self._factors)

    def _canonical(self, y: Value) -> Value:
        return self._inverse_covariance @ y

    def variance(self, y: ValueLike) -> Value:
        return Vector(self.covariance)

    def _moment(self, b: Value, polynomial: Function) -> Expr:
        centre = self.integrated_mean(b)
        result = at_centre = as_value(polynomial(centre))
        # Between independent coordinates the mixed terms of a quadratic have mean 0.
        for part, direction in self._factors:
            curvature = polynomial(centre + direction) - 2 * at_centre + polynomial(centre - direction)
            result += curvature * part.canonical_fisher(dot(b, direction)) / 2
        return as_expr(result)

    def integrated_mean(self, b: ValueLike) -> Value:
        b = self.checked("b", b, self.parameters)
        return total(part.integrated_mean(dot(b, direction)) * direction for part, direction in self._factors)

    def _trace_member(self, y: Value) -> Member:
        return self.interior_member(y)

    def is_carried(self, x: Value, y: Value) -> Expr:
        return as_condition(True)

    def _divergence(self, x: Value, y: Value) -> Value:
        return dot(x - y, self._inverse_covariance @ (x - y)) / 2

    def _integrated_kl(self, x: Value, y: Value) -> Value:
        # KL is unchanged by an invertible map, and adds over independent parts.
        return total(
            Gaussian(variance).integrated_kl(dot(form, x), dot(form, y))
            for form, variance in self._independent_parts()
        )

    def reference(self, convert: Converter) -> Any:
        return reference.MultivariateGaussian(convert(self.covariance))

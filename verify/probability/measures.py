"""Measures that can be integrated against: base measures of families, and priors."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, TypeAlias

from verify.analysis.approximation import Converter, NoReference
from verify.analysis.integrals import converges, integral
from verify.analysis.series import series
from verify.kernel.domains import Interval
from verify.kernel.general.meanings import attribute, constructor, method
from verify.kernel.general.sorts import FUNCTION, POINT, REAL, TRUTH, Sort, list_of
from verify.kernel.graph import Expr, Scalar, Value, ValueLike, as_expr, inf
from verify.kernel.operators.elementary import exp
from verify.kernel.operators.logic import where
from verify.kernel.vectors import Vector, as_value, total
from verify.reference import measures as reference

Function: TypeAlias = Callable[[Value], Scalar]
# `density` hands it the point as it was given, which may be a plain number.
_LogDensity: TypeAlias = Callable[[Any], Scalar]

MEASURE = Sort("a measure")
_HAS_MASS = ["has_finite_mass {0}"]
attribute(MEASURE, "mass", REAL, "mass {0}", needs=_HAS_MASS, finite=_HAS_MASS)
_SUPPORT = "everywhere {0}"


class Measure(ABC):
    """A measure that functions can be integrated against."""

    @method([MEASURE, FUNCTION], REAL, "integrate {0} {1}", needs=["is_integrable {0} {1}"], within=_SUPPORT)
    @abstractmethod
    def integrate(self, function: Function) -> Expr:
        """∫ function d(self), enclosed. It is inf where the integral diverges upward."""

    @method([MEASURE, FUNCTION], MEASURE, "reweighted {0} {1}", within=_SUPPORT)
    @abstractmethod
    def reweighted(self, log_factor: Function) -> Measure:
        """The measure of density exp(log_factor) relative to this one."""

    def reference(self, convert: Converter) -> Any:
        """The same measure in the independent mpmath reference."""
        raise NoReference

    @method([MEASURE, FUNCTION], TRUTH, "is_integrable {0} {1}", within=_SUPPORT)
    def is_integrable(self, function: Function) -> Expr:
        """Whether ∫ |function| d(self) is finite."""
        return self.integrate(lambda point: abs(as_expr(function(point)))) < inf

    @method([MEASURE, POINT], REAL, "density {0} {1}")
    def density(self, point: ValueLike) -> Expr:
        """The mass at `point`, or for a `Density` its value there."""
        raise TypeError(f"{self!r} has no density")

    @property
    def plain(self) -> Measure:
        """This measure as `Atoms`, `Counting`, `Density` or `Sum`."""
        return self

    @property
    def mass(self) -> Expr:
        """The total mass, which may be inf."""
        return self.integrate(lambda point: 1)

    def __add__(self, other: Measure) -> Sum:
        return Sum((self, other))


class Atoms(Measure):
    """Finitely many points with their masses, which may be 0."""

    def __init__(self, points: Iterable[ValueLike], masses: Iterable[ValueLike]) -> None:
        self.points, self.masses = Vector(points), Vector(masses)
        if len(self.points) != len(self.masses):
            raise ValueError(f"{len(self.points)} points need as many masses, not {len(self.masses)}")

    def _weighted(self, function: Function) -> list[Value]:
        # What happens on a null set does not count, be it infinite or undefined.
        pairs = zip(self.points, self.masses, strict=True)
        return [where(mass == 0, 0, mass * function(point)) for point, mass in pairs]

    def integrate(self, function: Function) -> Expr:
        return as_expr(total(self._weighted(function)))

    def reweighted(self, log_factor: Function) -> Atoms:
        return Atoms(self.points, self._weighted(lambda point: exp(log_factor(point))))

    def density(self, point: ValueLike) -> Expr:
        pairs = list(zip(self.points, self.masses, strict=True))
        # Equal numbers are one node, so a table is looked up once and not in every case.
        if all(isinstance(at, Expr) and at.op == "number" for at in (as_value(point), *self.points)):
            return as_expr(total(mass for at, mass in pairs if at is as_value(point)))
        return as_expr(total(where(at == point, mass, 0) for at, mass in pairs))

    def reference(self, convert: Converter) -> Any:
        return reference.Atoms(convert(self.points), convert(self.masses))

    def __repr__(self) -> str:
        return f"Atoms({self.points}, {self.masses})"


# Coq has no definition of it. A statement with one can be typeset all the same.
constructor(Atoms, [list_of(POINT), list_of(REAL)], MEASURE, "")


@dataclass(frozen=True, eq=False)
class Counting(Measure):
    """Mass exp(log_mass(k)) at each integer k ≥ start."""

    log_mass: _LogDensity
    start: int = 0

    def integrate(self, function: Function) -> Expr:
        return series(lambda k: self.density(k) * function(k), self.start, inf)

    def reweighted(self, log_factor: Function) -> Counting:
        return Counting(lambda k: as_value(self.log_mass(k)) + log_factor(k), self.start)

    def density(self, point: ValueLike) -> Expr:
        return as_expr(exp(self.log_mass(point)))

    def reference(self, convert: Converter) -> Any:
        return reference.Counting(convert(self.log_mass), self.start)

    def __repr__(self) -> str:
        return f"Counting(from {self.start})"


@dataclass(frozen=True, eq=False)
class Density(Measure):
    """Lebesgue density exp(log_density(x)) on the interval `on`."""

    log_density: _LogDensity
    on: Interval

    def integrate(self, function: Function) -> Expr:
        return integral(lambda x: self.density(x) * function(x), self.on.lower, self.on.upper)

    def is_integrable(self, function: Function) -> Expr:
        return converges(lambda x: self.density(x) * function(x), self.on.lower, self.on.upper)

    def reweighted(self, log_factor: Function) -> Density:
        return Density(lambda x: as_value(self.log_density(x)) + log_factor(x), self.on)

    def density(self, point: ValueLike) -> Expr:
        return as_expr(exp(self.log_density(point)))

    def reference(self, convert: Converter) -> Any:
        return reference.Density(convert(self.log_density), convert(self.on.lower), convert(self.on.upper))

    def __repr__(self) -> str:
        return f"Density(on {self.on})"


@dataclass(frozen=True, eq=False)
class Sum(Measure):
    """Mutually singular parts, such as an atom and a density. Made by adding measures."""

    parts: tuple[Measure, ...]

    def integrate(self, function: Function) -> Expr:
        return total(part.integrate(function) for part in self.parts)

    def reweighted(self, log_factor: Function) -> Sum:
        return Sum(tuple(part.reweighted(log_factor) for part in self.parts))

    def reference(self, convert: Converter) -> Any:
        return reference.Sum([convert(part) for part in self.parts])


class Derived(Measure):
    """A measure that leaves integration to `plain`, and has its own `density` or `reference`."""

    def integrate(self, function: Function) -> Expr:
        return self.plain.integrate(function)

    def is_integrable(self, function: Function) -> Expr:
        return self.plain.is_integrable(function)

    def reweighted(self, log_factor: Function) -> Measure:
        return self.plain.reweighted(log_factor)

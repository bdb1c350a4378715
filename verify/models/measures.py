"""Measures that can be integrated against: base measures of families, and priors."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Self, TypeAlias

from verify import reference
from verify.calculus.integrals import integral
from verify.calculus.series import series
from verify.expr.approximate import Converter
from verify.expr.domains import Interval
from verify.expr.functions import exp, inf, where
from verify.expr.graph import Expr, as_expr
from verify.expr.vectors import Value, Vector, as_value, total

Function: TypeAlias = Callable[[Value], Any]


class Measure(ABC):
    @abstractmethod
    def integrate(self, function: Function) -> Expr:
        """∫ function d(self), enclosed. It is inf where the integral diverges upward."""

    @abstractmethod
    def reweighted(self, log_factor: Function) -> Self:
        """The measure of density exp(log_factor) relative to this one."""

    @abstractmethod
    def reference(self, convert: Converter) -> Any: ...

    @property
    def mass(self) -> Expr:
        return self.integrate(lambda point: 1)

    def __add__(self, other: Measure) -> Sum:
        return Sum((self, other))


class Atoms(Measure):
    """Finitely many points with their masses, which may be 0."""

    def __init__(self, points: Iterable[Any], masses: Iterable[Any]) -> None:
        self.points, self.masses = Vector(points), Vector(masses)
        if len(self.points) != len(self.masses):
            raise ValueError(f"{len(self.points)} points need as many masses, not {len(self.masses)}")

    def _weighted(self, function: Function) -> list[Expr]:
        # What happens on a null set does not count, be it infinite or undefined.
        pairs = zip(self.points, self.masses, strict=True)
        return [where(mass == 0, 0, mass * function(point)) for point, mass in pairs]

    def integrate(self, function: Function) -> Expr:
        return as_expr(total(self._weighted(function)))

    def reweighted(self, log_factor: Function) -> Self:
        return type(self)(self.points, self._weighted(lambda point: exp(log_factor(point))))

    def reference(self, convert: Converter) -> Any:
        return reference.Atoms(convert(self.points), convert(self.masses))

    def __repr__(self) -> str:
        return f"Atoms({self.points}, {self.masses})"


@dataclass(frozen=True, eq=False)
class Counting(Measure):
    """Mass exp(log_mass(k)) at each integer k ≥ start."""

    log_mass: Function
    start: int = 0

    def integrate(self, function: Function) -> Expr:
        return series(lambda k: exp(self.log_mass(k)) * function(k), self.start, inf)

    def reweighted(self, log_factor: Function) -> Self:
        return type(self)(lambda k: as_value(self.log_mass(k)) + log_factor(k), self.start)

    def reference(self, convert: Converter) -> Any:
        return reference.Counting(convert(self.log_mass), self.start)


@dataclass(frozen=True, eq=False)
class Density(Measure):
    """Lebesgue density exp(log_density(x)) on the interval `on`."""

    log_density: Function
    on: Interval

    def integrate(self, function: Function) -> Expr:
        return integral(lambda x: exp(self.log_density(x)) * function(x), self.on.lower, self.on.upper)

    def reweighted(self, log_factor: Function) -> Self:
        return type(self)(lambda x: as_value(self.log_density(x)) + log_factor(x), self.on)

    def reference(self, convert: Converter) -> Any:
        return reference.Density(convert(self.log_density), convert(self.on.lower), convert(self.on.upper))


@dataclass(frozen=True, eq=False)
class Sum(Measure):
    """Mutually singular parts, such as an atom and a density. Made by adding measures."""

    parts: tuple[Measure, ...]

    def integrate(self, function: Function) -> Expr:
        return as_expr(total(part.integrate(function) for part in self.parts))

    def reweighted(self, log_factor: Function) -> Self:
        return type(self)(tuple(part.reweighted(log_factor) for part in self.parts))

    def reference(self, convert: Converter) -> Any:
        return reference.Sum([convert(part) for part in self.parts])

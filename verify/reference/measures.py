"""Measures: finitely many atoms, masses on the integers, a density on an interval, and sums of these."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from mpmath import mp

from verify.reference.accuracy import GUARD_DIGITS, Function, Integrands, OutOfReach, Point, Real, Totals
from verify.reference.quadrature import integrals_between
from verify.reference.series import sums_from


class Measure(ABC):
    """A measure that functions can be integrated against."""

    def integrate(self, f: Function) -> Real:
        """∫ f, with an error that is small against ∫ |f|."""
        try:
            # With 1 as a second integrand, a stretch where f vanishes is not mistaken for the tail.
            integrals = self.integrals(lambda point: (f(point), 1))
        except OutOfReach:
            integrals = self.integrals(lambda point: (f(point),))
        return +integrals[0] if integrals else mp.zero

    def total_mass(self) -> Real:
        """∫ 1"""
        return mp.fsum(self.integrals(lambda _: (1,)))

    def integrals(self, integrands: Integrands, digits: int | None = None) -> list[Real]:
        """Several integrals in one pass, by default to the current precision. Empty if there is no mass."""
        digits = digits or mp.dps
        with mp.extradps(GUARD_DIGITS):
            return self._integrals(integrands, digits)

    @abstractmethod
    def _integrals(self, integrands: Integrands, digits: int) -> list[Real]: ...

    @abstractmethod
    def reweighted(self, log_factor: Function) -> Self:
        """The measure whose density against this one is exp(log_factor)."""

    @abstractmethod
    def ends(self) -> list[tuple[Real, Real]]:
        """Points with their masses, whose least and greatest bound the support of a measure on the line."""


@dataclass(frozen=True)
class Atoms(Measure):
    """Masses, which may be 0, at finitely many numbers or vectors."""

    points: Sequence[Point]
    masses: Sequence[Real]

    def _integrals(self, integrands: Integrands, digits: int) -> list[Real]:
        totals = Totals()
        for point, mass in zip(self.points, self.masses, strict=True):
            if mass:
                totals.add([mp.mpf(mass) * value for value in integrands(point)])
        return totals.sums

    def reweighted(self, log_factor: Function) -> Self:
        with mp.extradps(GUARD_DIGITS):
            pairs = zip(self.points, self.masses, strict=True)
            masses = [mass * mp.exp(log_factor(point)) if mass else mp.zero for point, mass in pairs]
        return replace(self, masses=masses)

    def ends(self) -> list[tuple[Real, Real]]:
        return [(point, mass) for point, mass in zip(self.points, self.masses, strict=True) if mass]


@dataclass(frozen=True)
class Counting(Measure):
    """Masses on the integers from `start` up.

    `smooth` promises that `log_mass` and every integrand are analytic and vary slowly to the right of
    `start`. That brings within reach the tails too long to add up, such as 1/k².
    """

    log_mass: Function
    start: Real
    smooth: bool = False

    def _integrals(self, integrands: Integrands, digits: int) -> list[Real]:
        return sums_from(self.log_mass, integrands, self.start, digits, self.smooth)

    def reweighted(self, log_factor: Function) -> Self:
        return replace(self, log_mass=_log_product(self.log_mass, log_factor))

    def ends(self) -> list[tuple[Real, Real]]:
        return [(self.start, mp.exp(self.log_mass(mp.mpf(self.start)))), (mp.inf, 0)]


@dataclass(frozen=True)
class Density(Measure):
    """A density on an interval, possibly improper. It and every integrand are smooth except at `kinks`.

    A single peak is found however narrow. With several, list them in `kinks`: a scan can miss a spike.
    """

    log_density: Function
    lower: Real
    upper: Real
    kinks: Sequence[Real] = (0,)

    def _integrals(self, integrands: Integrands, digits: int) -> list[Real]:
        inside = sorted({kink for kink in self.kinks if self.lower < kink < self.upper})
        cuts = [mp.mpf(cut) for cut in (self.lower, *inside, self.upper)]
        return integrals_between(self.log_density, integrands, cuts, digits)

    def reweighted(self, log_factor: Function) -> Self:
        return replace(self, log_density=_log_product(self.log_density, log_factor))

    def ends(self) -> list[tuple[Real, Real]]:
        return [(self.lower, 0), (self.upper, 0)]


@dataclass(frozen=True)
class Sum(Measure):
    """A sum of mutually singular measures, such as an atom and a density."""

    parts: Sequence[Measure]

    def _integrals(self, integrands: Integrands, digits: int) -> list[Real]:
        totals = Totals()
        for part in self.parts:
            totals.add(part._integrals(integrands, digits))
        return totals.sums

    def reweighted(self, log_factor: Function) -> Self:
        return replace(self, parts=[part.reweighted(log_factor) for part in self.parts])

    def ends(self) -> list[tuple[Real, Real]]:
        return [end for part in self.parts for end in part.ends()]


def _entries(point: Point) -> list[Real]:
    return list(point) if isinstance(point, Sequence) else [point]


def log_weight(measure: Measure, point: Point) -> Real:
    """The log of the mass or of the density at a point of the support. In a sum, an atom comes first."""
    match measure:
        case Atoms():
            atoms = zip(measure.points, measure.masses, strict=True)
            return mp.log(mp.fsum(mass for atom, mass in atoms if _entries(atom) == _entries(point)))
        case Counting():
            return measure.log_mass(point)
        case Density():
            return measure.log_density(point)
        case Sum():
            parts = sorted(measure.parts, key=lambda part: isinstance(part, Density))
            return next(value for part in parts if (value := log_weight(part, point)) > mp.ninf)
    raise OutOfReach(f"{type(measure).__name__} has no density")


def _log_product(log_density: Function, log_factor: Function) -> Function:
    def log_product(point: Point) -> Real:
        first = log_density(point)
        if first == mp.ninf:
            return first
        total = first + log_factor(point)
        # Far out, a growing prior and a falling likelihood may cancel to all but their last digits.
        size = mp.mag(first)
        if size > 32 and size > mp.mag(total) + 16:
            with mp.extraprec(size):
                return log_density(point) + log_factor(point)
        return total

    return log_product

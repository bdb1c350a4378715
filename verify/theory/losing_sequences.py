"""Finds data on which one mixture loses to another. So no mixture is better than another on all data."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from flint import fmpq

from verify.analysis.derivatives import derivative
from verify.kernel.evaluate import decide, enclose
from verify.kernel.graph import Expr, Value, as_expr, inf
from verify.kernel.numbers.reals import ZERO, as_fraction, less
from verify.kernel.numbers.truth import TRUE, Undecided, Undefined
from verify.kernel.operators.arithmetic import ceil, floor, maximum
from verify.kernel.operators.logic import all_of
from verify.kernel.vectors import Vector, as_value, flatten
from verify.probability.families import Family, MultivariateGaussian
from verify.probability.field_checks import integer
from verify.probability.measures import Atoms, Counting, Density, Measure
from verify.probability.support import point_inside
from verify.theory.comparison import atom_at, mass_of, parts_of, require_comparable, unscaled_ratio
from verify.theory.priors import Prior

# In each density or counting measure.
MAX_CANDIDATES = 255
MAX_TERMS = 100_000


@dataclass(frozen=True, eq=False)
class LosingSequence:
    """Possible observations whose averages tend to `target`, along which Q₁/Q₂ tends to `limit` < 1."""

    family: Family
    target: Value
    limit: Expr

    def terms(self, n: int) -> list[Any]:
        """The first n, as `Fraction`s or tuples of them. Their sum stays within a constant of n·target."""
        n, target = integer("n", n, 0, MAX_TERMS), _coordinates(self.target)
        outcomes = [_coordinates(outcome) for outcome in _outcomes(self.family, self.target)]
        shown = [tuple(map(as_fraction, outcome)) for outcome in outcomes]
        steps = [[a - z for a, z in zip(outcome, target, strict=True)] for outcome in outcomes]
        drift, chosen = [ZERO] * len(target), []
        # The target is inside the hull of the outcomes, so some step always leads back toward it.
        for _ in range(n):
            moved = [[d + s for d, s in zip(drift, step, strict=True)] for step in steps]
            _, best = min((sum((d * d for d in after), ZERO), index) for index, after in enumerate(moved))
            drift = moved[best]
            chosen.append(shown[best])
        return chosen if isinstance(self.target, Vector) else [entry for (entry,) in chosen]


def losing_sequence(first: Prior, second: Prior) -> LosingSequence:
    """A sequence on which the mixture of `first` ends up less likely than that of `second`.

    One exists whenever the normalised priors differ: aim the averages where `density_ratio` is below 1. The
    search tries the rational atoms of `second` and a grid in its densities, or else raises `Undecided`.

    >>> from verify import Bernoulli, reals
    >>> flat = Prior(Bernoulli(), Density(lambda y: 0, reals(above=0, below=1)))
    >>> low = Prior(Bernoulli(), Density(lambda y: 0, reals(above=0, below=Fraction(1, 2))))
    >>> found = losing_sequence(low, flat)
    >>> found.target, float(found.limit), [int(x) for x in found.terms(8)]
    (3/4, 0.0, [1, 0, 1, 1, 1, 0, 1, 1])
    """
    require_comparable(first, second)
    family, first_mass, second_mass = first.family, mass_of("first", first), mass_of("second", second)
    # Enclosed once: where the ratio is exactly 1, deciding would integrate again at every precision.
    even = enclose(first_mass / second_mass)
    for part in parts_of(second.measure):
        for point in _candidates(part):
            target = family.checked("each point of second", point, family.core)
            ratio = unscaled_ratio(first.measure, second.measure, target)
            with suppress(Undefined, Undecided):
                if less(enclose(ratio), even) is TRUE and _is_limit(first.measure, second.measure, target):
                    return LosingSequence(family, target, second_mass / first_mass * ratio)
    raise Undecided("no point was found at which first has less weight than second; the priors may be equal")


def _is_limit(first: Measure, second: Measure, at: Value) -> bool:
    """Whether the mixtures' ratio tends to the priors' ratio: at an atom, or where no density jumps."""
    densities = [part for part in parts_of(first + second) if isinstance(part, Density)]
    is_smooth = all_of(
        (at < part.on.lower)
        | (at > part.on.upper)
        | ((at > part.on.lower) & (at < part.on.upper) & (abs(derivative(part.log_density, at)) < inf))
        for part in densities
    )
    return decide(atom_at(second, at) > 0) is TRUE or decide(is_smooth) is TRUE


def _candidates(part: Measure) -> Iterator[Value]:
    if isinstance(part, Atoms):
        yield from part.points
    elif isinstance(part, Counting):
        yield from map(as_expr, range(part.start, part.start + MAX_CANDIDATES))
    elif isinstance(part, Density):
        for index in range(1, MAX_CANDIDATES + 1):
            # 1/2, 1/4, 3/4, 1/8, ...
            cells = 2 ** index.bit_length()
            yield point_inside(part.on, Fraction(2 * index + 1 - cells, cells))


def _outcomes(family: Family, target: Value) -> list[Value]:
    """Points of the support of the member of mean `target`, with that mean in their hull."""
    if isinstance(family, MultivariateGaussian):
        return [target]
    points: list[Value] = []
    for part in parts_of(family.base):
        if isinstance(part, Atoms):
            points += [
                x for x, mass in zip(part.points, part.masses, strict=True) if decide(mass > 0) is TRUE
            ]
        elif isinstance(part, Counting):
            points += [maximum(part.start, floor(target)), maximum(part.start, ceil(target))]
        elif isinstance(part, Density):
            is_inside = decide(part.on.contains(target)) is TRUE
            points.append(target if is_inside else point_inside(part.on))
    return [point for point in points if decide(family.is_carried(point, target)) is TRUE]


def _coordinates(point: Value) -> list[fmpq]:
    coordinates = [enclose(entry) for entry in flatten(as_value(point))]
    if not all(isinstance(entry, fmpq) for entry in coordinates):
        raise ValueError(f"terms are listed only where target and support are rational, got {point}")
    return coordinates

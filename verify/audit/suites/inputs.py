"""Draws floats with short mantissas, so that the averages and sums that an identity needs are exact."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from random import Random
from typing import Any, TypeAlias

import numpy as np

from verify.audit.formats import FORMATS, Format
from verify.errors import InputError
from verify.kernel.domains import Domain, Interval, Simplex
from verify.kernel.graph import free_variables
from verify.kernel.numbers.reals import INF, NEG_INF

# A float, or a list of them.
Point: TypeAlias = Any

_EXTREME_SHARE = 0.1


def format_of(dtype: Any) -> Format:
    """The format for a NumPy dtype or its name."""
    try:
        return FORMATS[np.dtype(dtype).name]
    except (KeyError, TypeError):
        raise InputError(f'dtype must be "float64" or "float32", not {dtype!r}') from None


def short(random: Random, least: int, most: int) -> float:
    """A float of up to 8 bits, between 2^least and 2^most, uniform in its exponent."""
    return math.ldexp(random.randrange(128, 256), random.randrange(least, most) - 7)


def scale(random: Random, octaves: int, *, far: bool = False) -> float:
    """A positive float. Unless `far`, most are moderate, where rounding hides a fault least."""
    reach = octaves if far else random.choice([1, 2, 4, octaves // 4, octaves // 2, octaves])
    return short(random, -reach, reach)


def closeness(random: Random, format: Format) -> float:
    """A random relative gap. A divergence grows with its square, which is at least the unit roundoff."""
    return short(random, -format.bits // 2, -1)


def probabilities(random: Random, size: int, format: Format, *, far: bool = False) -> list[float]:
    """A random probability vector, whose entries may differ by many orders of magnitude."""
    scales = (scale(random, format.octaves, far=far) for _ in range(size))
    return normalised([min(weight, 1 / weight) for weight in scales], format)


def normalised(weights: list[float], format: Format) -> list[float]:
    """`weights` divided by their sum, and rounded to the format."""
    mass = math.fsum(weights)
    return [format.rounded(weight / mass) for weight in weights]


@dataclass(frozen=True)
class Line:
    """An interval. Points are drawn inside it; `closed` lists the ends that belong to it."""

    low: float
    high: float
    closed: tuple[float, ...]
    format: Format
    shape: tuple[int, ...] = ()

    @property
    def ends(self) -> list[float]:
        """The finite ends."""
        return [end for end in (self.low, self.high) if math.isfinite(end)]

    @property
    def extent(self) -> float:
        """The size of the ends, which a formula may subtract from its arguments."""
        return sum(map(abs, self.ends))

    def room(self, x: float) -> float:
        """The distance to the nearest end or, on the whole line, the size of x."""
        return min((abs(x - end) for end in self.ends), default=max(abs(x), 1))

    def inside(self, x: float) -> bool:
        """Whether x is in the interval, and more than a few hundred roundings from its ends."""
        return self.low < x < self.high and self.room(x) > math.ldexp(abs(x), 8 - self.format.bits)

    def draw(self, random: Random, *, least: float = 0, most: float = math.inf, far: bool = False) -> float:
        """A point at least `least` from each end, and at most `most` from an end or from 0."""
        if random.random() < _EXTREME_SHARE:
            x = self._extreme(random, least, most)
            if self.inside(x) and self.room(x) >= least:
                return x
        for _ in range(1000):
            offset = random.choice([-1, 1]) * scale(random, self.format.octaves, far=far)
            if len(self.ends) == 2:
                offset *= self.high - self.low
            elif math.isfinite(most) and random.random() < 0.5:
                offset = most * random.randint(-256, 256) / 256
            x = self.format.rounded(random.choice([0, *self.ends]) + offset)
            if self.inside(x) and self.room(x) >= least and (abs(offset) <= most or len(self.ends) == 2):
                return x
        raise InputError(f"there are too few {self.format.name} numbers between {self.low} and {self.high}")

    def _extreme(self, random: Random, least: float, most: float) -> float:
        """A point in the last two octaves that `draw` reaches, which lie beyond every threshold."""
        end, octaves = random.choice(self.ends or [0.0]), self.format.octaves
        if len(self.ends) < 2 and random.random() < 0.5:
            offset = min(most, 2.0**octaves) * short(random, -2, 0)
        else:
            width = self.high - self.low if len(self.ends) == 2 else 1
            nearest = max(least, math.ldexp(width, -octaves), math.ldexp(abs(end), 9 - self.format.bits))
            offset = nearest * short(random, 0, 2)
        inwards = 1 if end == self.low else -1 if end == self.high else random.choice([-1, 1])
        return self.format.rounded(end + inwards * offset)

    def near(self, random: Random, x: float) -> float:
        """A random point close to x."""
        room = self.room(x) if self.ends else abs(x)
        return self.format.rounded(x + random.choice([-1, 1]) * room * closeness(random, self.format))

    def spread(self, random: Random, centre: float, *, wide: bool = False) -> tuple[float, float]:
        """Two points whose average is a float, at or next to `centre`. One may be a closed end.

        If `wide`, one is nearer to an end, or on the whole line to 0, by many orders of magnitude.
        """
        end = random.choice(self.closed) if self.closed and random.random() < 0.2 else None
        if end is not None and abs(centre - end) == self.room(centre):
            other = 2 * Fraction(centre) - Fraction(end)
            if self.format.rounded(float(other)) == other and self.inside(float(other)):
                return end, float(other)
        points = _either_side(random, centre, self.room(centre), self.format, wide=wide)
        return self.spread(random, centre) if wide and not all(map(self.inside, points)) else points

    def probes(self, point: Point) -> Iterator[tuple[int, Point, float]]:
        """For each entry: its index, the point with it moved a quarter of the way to an end, and the step."""
        for index, x in enumerate(point if self.shape else [point]):
            target = min(self.ends, key=lambda end: abs(x - end), default=0.0)
            moved = self.format.rounded(x + (target - x) / 4)
            if moved != x:
                whole = [*point[:index], moved, *point[index + 1 :]] if self.shape else moved
                yield index, whole, abs(moved - x)


@dataclass(frozen=True)
class Probabilities:
    """Vectors whose sum is 1 to within rounding."""

    shape: tuple[int]
    has_zeros: bool
    format: Format
    extent = 1.0

    def inside(self, point: list[float]) -> bool:
        """Whether every entry is positive, and more than a few hundred roundings below 1."""
        return all(0 < entry < 1 - 2.0 ** (8 - self.format.bits) for entry in point)

    def draw(self, random: Random, *, far: bool = False) -> list[float]:
        """A random vector without zeros."""
        return probabilities(random, self.shape[0], self.format, far=far)

    def near(self, random: Random, point: list[float]) -> list[float]:
        """A random vector close to `point`."""
        gap = closeness(random, self.format)
        return normalised([entry * (1 + gap * random.uniform(-1, 1)) for entry in point], self.format)

    def spread(
        self, random: Random, centre: list[float], *, wide: bool = False
    ) -> tuple[list[float], list[float]]:
        """Two points with an exact average. They differ in how they share the mass of two entries."""
        small, large = sorted(random.sample(range(len(centre)), 2), key=centre.__getitem__)
        a, b = list(centre), list(centre)
        if self.has_zeros and random.random() < 0.2:
            a[small], b[small] = 0.0, 2 * centre[small]
        else:
            a[small], b[small] = _either_side(random, centre[small], centre[small], self.format, wide=wide)
        unit = math.ldexp(1, math.frexp(centre[large])[1] + 1 - self.format.bits)
        middle, step = (
            math.trunc(value / unit) * unit for value in (centre[large], (b[small] - a[small]) / 2)
        )
        a[large], b[large] = middle + step, middle - step
        return a, b

    def probes(self, point: list[float]) -> Iterator[tuple[int, Point, float]]:
        """For each entry but zeros: its index, the vector with it lowered by a quarter, and the step."""
        for index, entry in enumerate(point):
            if entry:
                lowered = [*point[:index], entry * 3 / 4, *point[index + 1 :]]
                yield index, normalised(lowered, self.format), entry / 4


Space: TypeAlias = Line | Probabilities


def _either_side(
    random: Random, centre: float, room: float, format: Format, *, wide: bool
) -> tuple[float, float]:
    if wide:
        share = 1 - short(random, 4 - format.bits, -4)
    else:
        share = random.choice([closeness(random, format), random.randrange(1, 15) / 16])
    unit = math.ldexp(1, math.frexp(abs(centre) + room * share)[1] - format.bits)
    middle, step = round(centre / unit) * unit, math.trunc(room * share / unit) * unit
    return middle - step, middle + step


def line_of(name: str, domain: Domain, format: Format, shape: tuple[int, ...] = ()) -> Line:
    """The interval that the user gave as the argument `name`."""
    if not isinstance(domain, Interval) or domain.integer or free_variables(domain.lower, domain.upper):
        raise InputError(f"{name} must be like reals(above=0), not {domain!r:.80}")
    low = -math.inf if domain.lower.data is NEG_INF else format.rounded(float(domain.lower))
    high = math.inf if domain.upper.data is INF else format.rounded(float(domain.upper))
    if not low < high:
        raise InputError(f"{name} must hold more than one number, and {domain!r} does not")
    closed = (low,) * domain.lower_closed + (high,) * domain.upper_closed
    return Line(low, high, closed, format, shape)


def means_of(domain: Domain, format: Format) -> Space:
    """The interval or simplex that the user gave as `means`."""
    if not isinstance(domain, Simplex):
        return line_of("means, unless a Simplex,", domain, format)
    if domain.size < 2:
        raise InputError(f"a Simplex of means needs at least 2 entries, not {domain.size}")
    return Probabilities((domain.size,), not domain.interior, format)

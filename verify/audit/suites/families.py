"""The log-partition, mean map, variance and divergence of an exponential family must agree."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from random import Random
from typing import Any

import numpy as np

from verify.audit.suites.identities import Case, Comparison, Draws, Known, suite
from verify.audit.suites.inputs import Line, Point, Space, closeness, format_of, line_of, means_of
from verify.audit.suites.measuring import Measured, NoValue, Subject, weighted
from verify.kernel.domains import Domain
from verify.run.claims import Claim

_BOOLE = [Fraction(weight, 90) for weight in (7, 32, 12, 32, 7)]
_SIMPSON = [Fraction(weight, 6) for weight in (1, 0, 4, 0, 1)]


@dataclass(frozen=True)
class _Family:
    log_partition: Subject
    mean_map: Subject
    variance_function: Subject
    divergence_function: Subject
    parameters: Line
    means: Space

    def _draw_entries(self, random: Random) -> list[float]:
        # What matters in a vector is the difference of two entries.
        most = self.parameters.format.natural / (2 if self.means.shape else 1)
        # Nearer an end, a formula such as log(1 − exp θ) has lost half of its digits.
        least = self.parameters.format.cancelled
        count = math.prod(self.means.shape)
        return [self.parameters.draw(random, least=least, most=most) for _ in range(count)]

    def _point(self, entries: list[float]) -> Point:
        return entries if self.means.shape else entries[0]

    def draw_step(self, random: Random) -> Case:
        """Two parameters that differ in one entry, between which the quarters are floats."""
        a, bits = self._draw_entries(random), self.parameters.format.bits
        index = random.randrange(len(a))
        reach = min(self.parameters.room(a[index]), 1)
        quarter = math.ldexp(1, math.frexp(reach)[1] - random.randint(bits // 6, bits // 6 + 3))
        unit = math.ldexp(1, math.frexp(abs(a[index]) + 4 * quarter)[1] + 1 - bits)
        a[index] = round(a[index] / unit) * unit
        b = [*a[:index], a[index] + 4 * max(quarter, unit), *a[index + 1 :]]
        return {"a": self._point(a), "b": self._point(b)}

    def draw_pair(self, random: Random) -> Case:
        a, b, format = self._draw_entries(random), self._draw_entries(random), self.parameters.format
        if random.random() < 0.6:
            gap = closeness(random, format)
            b = [format.rounded(x + gap * random.uniform(-1, 1) * min(self.parameters.room(x), 1)) for x in a]
        return {"a": self._point(a), "b": self._point(b)}

    def _of_parameter(self, subject: Subject, theta: Point) -> list[Measured]:
        # Rounding exp θ is like moving θ by a rounding of 1.
        computed = [Measured(Fraction(entry), 1 + abs(entry)) for entry in np.ravel(theta).tolist()]
        return subject.measure(self.parameters, theta, computed=[computed])

    def _mean(self, theta: Point) -> list[Measured]:
        return self._of_parameter(self.mean_map, theta)

    def _rise(self, a: Point, b: Point) -> Measured:
        [before], [after] = (self._of_parameter(self.log_partition, theta) for theta in (a, b))
        return after - before

    def _of_means(self, subject: Subject, *thetas: Point, logs: bool = False) -> list[Measured] | None:
        """`subject` at the means of `thetas`. None if a mean is within rounding of an end."""
        means = [self._mean(theta) for theta in thetas]
        points = [self._point([float(entry.value) for entry in mean]) for mean in means]
        if all(map(self.means.inside, points)):
            return subject.measure(self.means, *points, computed=means, logs=logs)
        slack = 2.0 ** (8 - self.means.format.bits)
        low, high = (self.means.low, self.means.high) if isinstance(self.means, Line) else (0, 1)
        for theta, mean, point in zip(thetas, means, points, strict=True):
            if any(not low - slack * x.size <= x.value <= high + slack * x.size for x in mean):
                raise NoValue(f"{self.mean_map.written(theta)} returned {point}, which is outside `means`")
        return None

    def mean(self, a: Point, b: Point) -> Comparison:
        """log_partition(b) − log_partition(a) = ∫ mean(θ)·dθ from a to b"""
        slopes = [weighted(self._mean(theta), _gap(a, b)) for theta in _quarters(a, b)]
        return _integrated(self._rise(a, b), slopes)

    def variance(self, a: Point, b: Point) -> list[Comparison]:
        """mean(b) − mean(a) = ∫ variance(mean(θ))·dθ from a to b"""
        gap, matrices = _gap(a, b), []
        for theta in _quarters(a, b):
            if (matrix := self._of_means(self.variance_function, theta)) is None:
                return []
            matrices.append(matrix)
        rows = range(0, len(gap) ** 2, len(gap))
        return [
            _integrated(after - before, [weighted(matrix[row : row + len(gap)], gap) for matrix in matrices])
            for row, before, after in zip(rows, self._mean(a), self._mean(b), strict=True)
        ]

    def divergence(self, a: Point, b: Point) -> list[Comparison]:
        """divergence(mean(a), mean(b)) = log_partition(b) − log_partition(a) − mean(a)·(b − a)"""
        left = self._of_means(self.divergence_function, a, b, logs=True)
        right = self._rise(a, b) - weighted(self._mean(a), _gap(a, b))
        return [Comparison(left[0], "==", right)] if left else []


def _gap(a: Point, b: Point) -> list[Fraction]:
    return [Fraction(y) - Fraction(x) for x, y in zip(np.ravel(a), np.ravel(b), strict=True)]


def _quarters(a: Point, b: Point) -> list[Point]:
    return [(np.array(a) + k * (np.array(b) - np.array(a)) / 4).tolist() for k in range(5)]


def _integrated(change: Measured, slopes: list[Measured]) -> Comparison:
    """Boole's rule errs by the 7th power of the step, and is allowed its gap to Simpson's, of the 5th."""
    fine, coarse = weighted(slopes, _BOOLE), weighted(slopes, _SIMPSON)
    return Comparison(change, "==", fine, truncation=abs(fine.value - coarse.value))


def exponential_family_suite(
    id: str,
    /,
    *,
    log_partition: Callable[..., Any],
    mean: Callable[..., Any],
    variance: Callable[..., Any],
    divergence: Callable[..., Any],
    parameters: Domain,
    means: Domain,
    dtype: Any = "float64",
    roundings: float = 64,
    known: Known | None = None,
) -> list[Claim]:
    """Claims that `log_partition(θ)`, `mean(θ)`, `variance(mean)` and `divergence(x, y)` are of one family.

    θ lies in the interval `parameters`. If `means` is a `Simplex`, θ is a vector of the same size and the
    variance is a matrix. The claims are `<id>-mean`, `-variance` and `-divergence`.
    """
    format = format_of(dtype)
    space = means_of(means, format)
    subjects = (
        Subject("log_partition", log_partition, ("theta",), (), format),
        Subject("mean", mean, ("theta",), space.shape, format),
        Subject("variance", variance, ("mean",), space.shape * 2, format),
        Subject("divergence", divergence, ("x", "y"), (), format),
    )
    family = _Family(*subjects, line_of("parameters", parameters, format, space.shape), space)
    draws: Draws = {
        family.mean: family.draw_step,
        family.variance: family.draw_step,
        family.divergence: family.draw_pair,
    }
    return suite(id, draws, subjects, [family.parameters, space], format, roundings, known)

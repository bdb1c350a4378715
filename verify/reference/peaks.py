"""Finds the peaks of an integrand from its logarithm, which still slopes where the integrand underflows."""

from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

from verify.reference.accuracy import OutOfReach

_GRID = (-8.0, -5.5, -4.0, -3.0, -2.0, -1.0, 0.0, 1.0, 2.0, 3.0, 4.0, 5.5, 8.0)


class Peak(NamedTuple):
    """A local maximum of a logarithm. The width is that of a Gaussian with the same curvature."""

    height: float
    centre: float
    width: float


def find_peaks(log_size: Callable[[float], float], limit: float) -> list[Peak]:
    """The local maxima that a coarse scan reveals. The function must fall at both ends within ±`limit`."""
    height = cache(log_size)
    grid = list(_GRID)
    while height(grid[0]) > height(grid[1]) and -grid[0] < limit:
        grid.insert(0, 2 * grid[0])
    while height(grid[-1]) > height(grid[-2]) and grid[-1] < limit:
        grid.append(2 * grid[-1])
    if max(-grid[0], grid[-1]) >= limit:
        raise OutOfReach("the integrand does not fall off")
    peaks = [_sharpened(height, *bracket) for bracket in _brackets(height, grid)]
    # One cell of the grid may hold several narrow peaks, so look again around each that was found.
    centres = [peak.centre for peak in peaks]
    finer = sorted({*grid, *centres, *(probe for peak in peaks for probe in _surroundings(peak))})
    return peaks + [
        _sharpened(height, left, centre, right)
        for left, centre, right in _brackets(height, finer)
        if centre not in centres
    ]


def _brackets(height: Callable[[float], float], grid: list[float]) -> list[tuple[float, float, float]]:
    triples = zip(grid, grid[1:], grid[2:], strict=False)
    return [(a, b, c) for a, b, c in triples if height(a) < height(b) >= height(c)]


def _surroundings(peak: Peak) -> Iterator[float]:
    distance = 8 * peak.width
    while distance < 2:
        yield from (peak.centre - distance, peak.centre + distance)
        distance *= 1.4


def _sharpened(height: Callable[[float], float], left: float, centre: float, right: float) -> Peak:
    """Shrink a bracket until the function is nearly level across it."""
    for _ in range(100):
        left_drop, right_drop = height(centre) - height(left), height(centre) - height(right)
        if max(left_drop, right_drop) < 2:
            curvature = 2 * (left_drop / (centre - left) + right_drop / (right - centre)) / (right - left)
            return Peak(height(centre), centre, max(curvature, 1e-6) ** -0.5)
        # The wider side may hide a higher point even when its end is level with the centre.
        if centre - left > right - centre:
            probe = (left + centre) / 2
            higher = height(probe) > height(centre)
            left, centre, right = (left, probe, centre) if higher else (probe, centre, right)
        else:
            probe = (centre + right) / 2
            higher = height(probe) > height(centre)
            left, centre, right = (centre, probe, right) if higher else (left, centre, probe)
        if not left < centre < right:
            break
    raise OutOfReach("the integrand jumps at its peak, or the peak is too narrow")

"""Where on the real line a function has its mass, found from its logarithm, which shows a peak from afar."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from verify.reference.accuracy import OutOfReach

_GRID = (-8.0, -5.5, -4.0, -3.0, -2.0, -1.0, 0.0, 1.0, 2.0, 3.0, 4.0, 5.5, 8.0)


class Peak(NamedTuple):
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
    return [
        _sharpened(height, left, centre, right)
        for left, centre, right in zip(grid, grid[1:], grid[2:], strict=False)
        if height(left) < height(centre) >= height(right)
    ]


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

"""The faces of the convex hull of a few integer points, in exact arithmetic."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import combinations
from math import gcd

from mpmath import mp

from verify.reference.accuracy import Real, is_rounding_error

Vector = tuple[int, ...]
Face = tuple[Vector, ...]


def directions(points: Face) -> list[Vector]:
    """An orthogonal basis of the directions within the affine hull."""
    return _orthogonal_extension([], (_difference(point, points[0]) for point in points))


def face_of(points: Face, mean: Sequence[Real]) -> Face:
    """The points on the least face that holds `mean`, up to rounding."""
    size = max(1, *(abs(coordinate) for point in points for coordinate in point))
    for normal, offset in _bounds(points):
        excess = mp.fdot(normal, mean) - offset
        if is_rounding_error(excess, size * sum(map(abs, normal))):
            face = tuple(point for point in points if _dot(normal, point) == offset)
            if face != points:
                return face_of(face, mean)
        elif excess > 0:
            raise ValueError(f"mean {mean} is outside the hull of the points")
    return points


@lru_cache(maxsize=256)
def _bounds(points: Face) -> list[tuple[Vector, int]]:
    """The hull, as inequalities normal · z ≤ offset."""
    within, axes = directions(points), range(len(points[0]))
    normals = _orthogonal_extension(within, (tuple(int(i == j) for i in axes) for j in axes))
    candidates = [(normal, points[0]) for normal in normals]
    if within:
        for corners in combinations(points, len(within)):
            across = _orthogonal_extension(directions(corners), within)
            if len(across) == 1:
                candidates.append((across[0], corners[0]))
    return [
        (outward, _dot(outward, corner))
        for normal, corner in candidates
        for outward in (normal, tuple(-entry for entry in normal))
        if all(_dot(outward, point) <= _dot(outward, corner) for point in points)
    ]


def _orthogonal_extension(basis: list[Vector], vectors: Iterable[Vector]) -> list[Vector]:
    """Gram–Schmidt without division: what the vectors add to an orthogonal basis."""
    added: list[Vector] = []
    for vector in vectors:
        for known in basis + added:
            length, overlap = _dot(known, known), _dot(known, vector)
            vector = tuple(length * v - overlap * k for v, k in zip(vector, known, strict=True))
        if divisor := gcd(*vector):
            added.append(tuple(entry // divisor for entry in vector))
    return added


def _dot(a: Vector, b: Vector) -> int:
    return sum(x * y for x, y in zip(a, b, strict=True))


def _difference(a: Vector, b: Vector) -> Vector:
    return tuple(x - y for x, y in zip(a, b, strict=True))

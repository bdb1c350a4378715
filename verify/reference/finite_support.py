"""The family of a base measure on a few integer points, whose hull is found in exact arithmetic."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import combinations
from math import gcd
from operator import sub

from mpmath import mp

from verify.reference.accuracy import GUARD_DIGITS, Function, OutOfReach, Real, is_rounding_error
from verify.reference.family import Family
from verify.reference.measures import Atoms, Measure

Vector = tuple[int, ...]
Face = tuple[Vector, ...]


class _Located(list[Real]):
    """A mean with the face that it lies on, which a rounded mean may miss."""

    def __init__(self, mean: Sequence[Real], face: Face) -> None:
        super().__init__(mean)
        self.face = face


class FiniteSupport(Family):
    """weightⱼ · exp(b · pointⱼ) / Z on the least face of the hull that holds the mean."""

    def __init__(self, points: Sequence[Sequence[Real]], weights: Sequence[Real]) -> None:
        pairs = [(point, weight) for point, weight in zip(points, weights, strict=True) if weight]
        self.points = tuple(tuple(map(int, point)) for point, _ in pairs)
        self.weights = tuple(weight for _, weight in pairs)

    def base(self, mean: Sequence[Real]) -> Measure:
        return Atoms(self.points, self.weights)

    def snapped(self, mean: Sequence[Real]) -> _Located:
        return mean if isinstance(mean, _Located) else _Located(mean, _face_of(self.points, mean))

    def log_density(self, mean: Sequence[Real]) -> Function:
        face = self.snapped(mean).face
        weights = tuple(
            weight for point, weight in zip(self.points, self.weights, strict=True) if point in face
        )
        tilt, log_total = _solve(face, weights, tuple(mean), mp.dps)

        def log_density(z: Sequence[Real]) -> Real:
            if tuple(z) in self.points:
                is_on_face = tuple(z) in face
            else:
                is_on_face = set(self.snapped(z).face) <= set(face)
            return mp.fdot(tilt, z) - log_total if is_on_face else mp.ninf

        return log_density


@lru_cache(maxsize=256)
def _solve(
    face: Face, weights: tuple[Real, ...], mean: tuple[Real, ...], digits: int
) -> tuple[list[Real], Real]:
    """b and log Z for a mean inside the face, by Newton's method on the convex log Z(b) − b · mean."""
    axes = _directions(face)
    with mp.workdps(digits + GUARD_DIGITS):
        offsets = [[z - centre for z, centre in zip(point, mean, strict=True)] for point in face]
        features = [[mp.fdot(axis, offset) for offset in offsets] for axis in axes]
        masses, tilt = list(weights), [mp.zero] * len(mean)
        for _ in range(200):
            step = _newton_step(features, masses)
            moves = [mp.fdot(step, row) for row in zip(*features, strict=True)] or [mp.zero] * len(face)
            length, masses = _descend(masses, moves)
            tilt = [b + length * mp.fdot(step, [axis[i] for axis in axes]) for i, b in enumerate(tilt)]
            if max(map(abs, moves)) < mp.mpf(10) ** -(digits // 2):
                return tilt, mp.log(mp.fdot(weights, [mp.exp(mp.fdot(tilt, point)) for point in face]))
    raise OutOfReach("no member of the family was found with this mean")


def _newton_step(features: list[list[Real]], masses: list[Real]) -> list[Real]:
    total = mp.fsum(masses)
    means = [mp.fdot(feature, masses) / total for feature in features]
    rows = []
    for feature, mean in zip(features, means, strict=True):
        deviations = [(value - mean) * mass for value, mass in zip(feature, masses, strict=True)]
        rows.append([*(mp.fdot(deviations, other) for other in features), -mean * total])
    # Gauss–Jordan: a covariance needs no pivoting, and mpmath's matrices would cost most of the time.
    for index in range(len(rows)):
        if not rows[index][index] > 0:
            raise OutOfReach("the mean is too close to a face of the hull")
        pivot = [entry / rows[index][index] for entry in rows[index]]
        rows = [
            pivot if other == index else [a - row[index] * b for a, b in zip(row, pivot, strict=True)]
            for other, row in enumerate(rows)
        ]
    return [row[-1] for row in rows]


def _descend(masses: list[Real], moves: list[Real]) -> tuple[Real, list[Real]]:
    """A step length that lowers the total mass, and the masses after that step."""
    largest = max(map(abs, moves))
    length = min(mp.one, 4 / largest) if largest else mp.one
    while True:
        moved = [mass * mp.exp(length * move) for mass, move in zip(masses, moves, strict=True)]
        # A short Newton step always descends, though perhaps by less than rounding can show.
        if length * largest < 0.5 or mp.fsum(moved) < mp.fsum(masses):
            return length, moved
        length /= 2


def _directions(points: Face) -> list[Vector]:
    """An orthogonal basis of the directions within the affine hull."""
    return _orthogonal_extension([], (tuple(map(sub, point, points[0])) for point in points))


def _face_of(points: Face, mean: Sequence[Real]) -> Face:
    """The points on the least face that holds `mean`, up to rounding."""
    size = max(1, *(abs(coordinate) for point in points for coordinate in point))
    for normal, offset in _bounds(points):
        excess = mp.fdot(normal, mean) - offset
        if is_rounding_error(excess, size * sum(map(abs, normal))):
            face = tuple(point for point in points if _dot(normal, point) == offset)
            if face != points:
                return _face_of(face, mean)
        elif excess > 0:
            raise ValueError(f"mean {mean} is outside the hull of the points")
    return points


@lru_cache(maxsize=256)
def _bounds(points: Face) -> list[tuple[Vector, int]]:
    """The hull, as inequalities normal · z ≤ offset."""
    within, axes = _directions(points), range(len(points[0]))
    normals = _orthogonal_extension(within, (tuple(int(i == j) for i in axes) for j in axes))
    candidates = [(normal, points[0]) for normal in normals]
    if within:
        for corners in combinations(points, len(within)):
            across = _orthogonal_extension(_directions(corners), within)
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

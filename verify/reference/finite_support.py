"""The family of a base measure on a few integer points."""

from collections.abc import Sequence
from functools import lru_cache

from mpmath import mp

from verify.reference.accuracy import GUARD_DIGITS, Function, OutOfReach, Real
from verify.reference.family import IntegratedFamily
from verify.reference.hull import Face, directions, face_of
from verify.reference.measures import Atoms, Measure


class _Located(list[Real]):
    """A mean that remembers its face: no binary fraction may lie exactly on it."""

    def __init__(self, mean: Sequence[Real], face: Face) -> None:
        super().__init__(mean)
        self.face = face


class FiniteSupport(IntegratedFamily):
    """weightⱼ · exp(b · pointⱼ) / Z on the least face of the hull that holds the mean."""

    def __init__(self, points: Sequence[Sequence[Real]], weights: Sequence[Real]) -> None:
        pairs = [(point, weight) for point, weight in zip(points, weights, strict=True) if weight]
        self.points = tuple(tuple(map(int, point)) for point, _ in pairs)
        self.weights = tuple(weight for _, weight in pairs)

    def base(self, mean: Sequence[Real]) -> Measure:
        return Atoms(self.points, self.weights)

    def snapped(self, mean: Sequence[Real]) -> _Located:
        return mean if isinstance(mean, _Located) else _Located(mean, face_of(self.points, mean))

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
    axes = directions(face)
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

"""The named families whose means are vectors."""

from collections.abc import Sequence
from dataclasses import dataclass

from mpmath import mp

from verify.reference.accuracy import Function, Real, is_rounding_error
from verify.reference.family import Family, IntegratedFamily
from verify.reference.measures import Atoms, Measure
from verify.reference.scalar_families import Gaussian


@dataclass(frozen=True)
class Categorical(IntegratedFamily):
    """∏ meanᵢ^zᵢ on the unit vectors z. A mean is the full probability vector."""

    def base(self, mean: Sequence[Real]) -> Measure:
        cells = range(len(mean))
        return Atoms([[int(cell == hit) for cell in cells] for hit in cells], [mp.one] * len(mean))

    def log_density(self, mean: Sequence[Real]) -> Function:
        # Rounded shares do not add up to exactly 1, which would swamp a small divergence.
        total = mp.fsum(mean)
        logs = [mp.log(share / total) for share in mean]
        return lambda z: mp.fsum(share * log for share, log in zip(z, logs, strict=True) if share)

    def snapped(self, mean: Sequence[Real]) -> list[Real]:
        return [mp.zero if is_rounding_error(share) else share for share in mean]


@dataclass(frozen=True)
class MultivariateGaussian(Family):
    """exp(−(z − mean)ᵀ S⁻¹ (z − mean) / 2), up to a constant."""

    covariance: Sequence[Sequence[Real]]

    def log_density(self, mean: Sequence[Real]) -> Function:
        return lambda z: -mp.fsum(self._whitened_shift(mean, z), squared=True) / 2

    def kl(self, x: Sequence[Real], y: Sequence[Real]) -> Real:
        # Whitened coordinates are independent under both members, so their divergences add.
        return mp.fsum(Gaussian(mp.one).kl(mp.zero, shift) for shift in self._whitened_shift(x, y))

    def chernoff_information(self, x: Sequence[Real], y: Sequence[Real]) -> Real:
        # After a rotation the members differ in one whitened coordinate, and the others integrate to 1.
        return Gaussian(mp.one).chernoff_information(mp.zero, mp.norm(self._whitened_shift(x, y)))

    def _whitened_shift(self, x: Sequence[Real], y: Sequence[Real]) -> list[Real]:
        """L⁻¹(y − x), where L Lᵀ is the covariance."""
        factor = mp.cholesky(mp.matrix([list(row) for row in self.covariance])).tolist()
        shift: list[Real] = []
        for row, start, end in zip(factor, x, y, strict=True):
            shift.append((end - start - mp.fdot(row, shift)) / row[len(shift)])
        return shift

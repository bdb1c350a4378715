"""The families with a textbook density, which is split into a base measure and the rest, and `Tilted`."""

from collections.abc import Sequence
from dataclasses import dataclass

from mpmath import mp

from verify.reference.accuracy import Function, OutOfReach, Real, is_rounding_error
from verify.reference.family import Family
from verify.reference.measures import Atoms, Counting, Density, Measure, Sum
from verify.reference.tilting import centring_tilt


def _log_power(exponent: Real, log_base: Real) -> Real:
    """log(base^exponent), with 0^0 = 1."""
    return exponent * log_base if exponent else mp.zero


@dataclass(frozen=True)
class Gaussian(Family):
    """exp(−(z − mean)² / 2v) / √(2πv)"""

    variance: Real

    def base(self, mean: Real) -> Measure:
        constant = -mp.log(2 * mp.pi * self.variance) / 2
        return Density(lambda _: constant, mp.ninf, mp.inf, kinks=())

    def log_density(self, mean: Real) -> Function:
        return lambda z: -((z - mean) ** 2) / (2 * self.variance)


@dataclass(frozen=True)
class Binomial(Family):
    """C(n, k) pᵏ (1 − p)ⁿ⁻ᵏ, with p = mean / n"""

    trials: Real

    def base(self, mean: Real) -> Measure:
        counts = [mp.mpf(k) for k in range(int(self.trials) + 1)]
        return Atoms(counts, [mp.binomial(self.trials, k) for k in counts])

    def log_density(self, mean: Real) -> Function:
        n = self.trials
        log_success, log_failure = mp.log(mean / n), mp.log((n - mean) / n)
        return lambda k: _log_power(k, log_success) + _log_power(n - k, log_failure)

    def snapped(self, mean: Real) -> Real:
        return mp.mpf(self.trials) if is_rounding_error(self.trials - mean, self.trials) else mean


@dataclass(frozen=True)
class Poisson(Family):
    """meanᵏ exp(−mean) / k!"""

    def base(self, mean: Real) -> Measure:
        return Counting(lambda k: -mp.loggamma(k + 1), 0)

    def log_density(self, mean: Real) -> Function:
        log_mean = mp.log(mean)
        return lambda k: _log_power(k, log_mean) - mean


@dataclass(frozen=True)
class Gamma(Family):
    """rateᵏ zᵏ⁻¹ exp(−rate · z) / Γ(k), with rate = k / mean"""

    shape: Real

    def base(self, mean: Real) -> Measure:
        log_gamma = mp.loggamma(self.shape)
        return Density(lambda z: (self.shape - 1) * mp.log(z) - log_gamma, 0, mp.inf)

    def log_density(self, mean: Real) -> Function:
        rate = self.shape / mean
        constant = self.shape * mp.log(rate)
        return lambda z: constant - rate * z


@dataclass(frozen=True)
class NegativeBinomial(Family):
    """Γ(k + r) / (k! Γ(r)) pʳ (1 − p)ᵏ, with p = r / (r + mean)"""

    successes: Real

    def base(self, mean: Real) -> Measure:
        r, log_gamma = self.successes, mp.loggamma(self.successes)
        return Counting(lambda k: mp.loggamma(k + r) - mp.loggamma(k + 1) - log_gamma, 0, smooth=True)

    def log_density(self, mean: Real) -> Function:
        r = self.successes
        constant, log_failure = r * mp.log(r / (r + mean)), mp.log(mean / (r + mean))
        return lambda k: constant + _log_power(k, log_failure)


@dataclass(frozen=True)
class InverseGaussian(Family):
    """√(λ / 2πz³) exp(−λ(z − mean)² / (2 mean² z))"""

    shape: Real

    def base(self, mean: Real) -> Measure:
        constant = self.shape / (2 * mp.pi)
        return Density(lambda z: mp.log(constant / z**3) / 2, 0, mp.inf)

    def log_density(self, mean: Real) -> Function:
        factor = -self.shape / (2 * mean**2)
        return lambda z: factor * (z - mean) ** 2 / z


@dataclass(frozen=True)
class Tweedie(Family):
    """The sum of Poisson(2√mean) many exponentials of rate 2/√mean, which has variance mean^(3/2).

    Intensity times rate is 4, so the density of n terms is exp(−intensity − rate · z) 4ⁿ zⁿ⁻¹ / (n! (n−1)!).
    """

    def base(self, mean: Real) -> Measure:
        no_terms = Atoms([mp.zero], [mp.one])
        over_all_counts = Density(lambda z: mp.log(4 * mp.hyp0f1(2, 4 * z)), 0, mp.inf)
        return Sum([no_terms, over_all_counts]) if mean else no_terms

    def log_density(self, mean: Real) -> Function:
        intensity, rate = 2 * mp.sqrt(mean), 2 / mp.sqrt(mean) if mean else mp.inf
        return lambda z: _log_power(z, -rate) - intensity


@dataclass(frozen=True)
class Categorical(Family):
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

    def base(self, mean: Sequence[Real]) -> Measure:
        raise OutOfReach("there is no quadrature over vectors")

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
        factor = mp.cholesky(mp.matrix([list(row) for row in self.covariance]))
        return list(mp.lu_solve(factor, [end - start for start, end in zip(x, y, strict=True)]))


class Tilted(Family):
    """exp(b · z) base(dz) / Z(b) for lower < b < upper, and the point mass at an end that is an atom."""

    def __init__(self, base: Measure, lower: Real, upper: Real) -> None:
        self._base, self.lower, self.upper = base, lower, upper
        self._tilts: dict[tuple[Real, int], tuple[Real, Real]] = {}

    def base(self, mean: Real) -> Measure:
        return Atoms([mean], [mass]) if (mass := self._end_atoms().get(mean)) else self._base

    def log_density(self, mean: Real) -> Function:
        if mass := self._end_atoms().get(mean):
            return lambda z: -mp.log(mass) if z == mean else mp.ninf
        if (key := (mean, mp.prec)) not in self._tilts:
            self._tilts[key] = centring_tilt(self._base, lambda z: z - mean, self.lower, self.upper)
        tilt, log_total = self._tilts[key]
        return lambda z: tilt * (z - mean) - log_total

    def snapped(self, mean: Real) -> Real:
        return next((end for end in self._end_atoms() if is_rounding_error(mean - end, abs(end))), mean)

    def _end_atoms(self) -> dict[Real, Real]:
        """The mass at each end of the support that has any."""
        ends = [(mp.mpf(point), mass) for point, mass in self._base.ends()]
        outermost = min(ends)[0], max(ends)[0]
        masses = {end: mp.fsum(mass for point, mass in ends if point == end) for end in outermost}
        return {end: mass for end, mass in masses.items() if mass}

"""The named families on the line. Each textbook density is split into a base measure and the rest."""

from dataclasses import dataclass

from mpmath import mp

from verify.reference.accuracy import Function, Real, is_rounding_error
from verify.reference.family import IntegratedFamily
from verify.reference.measures import Atoms, Counting, Density, Measure, Sum


def _log_power(exponent: Real, log_base: Real) -> Real:
    """log(base^exponent), with 0^0 = 1."""
    return exponent * log_base if exponent else mp.zero


@dataclass(frozen=True)
class Gaussian(IntegratedFamily):
    """exp(−(z − mean)² / 2v) / √(2πv)"""

    variance: Real

    def base(self, mean: Real) -> Measure:
        constant = -mp.log(2 * mp.pi * self.variance) / 2
        return Density(lambda _: constant, mp.ninf, mp.inf, kinks=())

    def log_density(self, mean: Real) -> Function:
        return lambda z: -((z - mean) ** 2) / (2 * self.variance)


@dataclass(frozen=True)
class Binomial(IntegratedFamily):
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
class Poisson(IntegratedFamily):
    """meanᵏ exp(−mean) / k!"""

    def base(self, mean: Real) -> Measure:
        return Counting(lambda k: -mp.loggamma(k + 1), 0)

    def log_density(self, mean: Real) -> Function:
        log_mean = mp.log(mean)
        return lambda k: _log_power(k, log_mean) - mean


@dataclass(frozen=True)
class Gamma(IntegratedFamily):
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
class NegativeBinomial(IntegratedFamily):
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
class InverseGaussian(IntegratedFamily):
    """√(λ / 2πz³) exp(−λ(z − mean)² / (2 mean² z))"""

    shape: Real

    def base(self, mean: Real) -> Measure:
        constant = self.shape / (2 * mp.pi)
        return Density(lambda z: mp.log(constant / z**3) / 2, 0, mp.inf)

    def log_density(self, mean: Real) -> Function:
        factor = -self.shape / (2 * mean**2)
        return lambda z: factor * (z - mean) ** 2 / z


@dataclass(frozen=True)
class Tweedie(IntegratedFamily):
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

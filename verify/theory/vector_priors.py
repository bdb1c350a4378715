"""Prior densities in several dimensions whose integrals reduce exactly to integrals on the line."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from verify.analysis.matrices import logdet
from verify.kernel.domains import reals
from verify.kernel.graph import Expr, Scalar, Value, ValueLike, as_expr, model_call
from verify.kernel.operators.elementary import log, pi
from verify.kernel.operators.logic import all_of, where
from verify.kernel.operators.special import hyp0f1, loggamma
from verify.kernel.vectors import product, total
from verify.probability.families import Bernoulli, Categorical, MultivariateGaussian
from verify.probability.measures import Density, Function
from verify.theory.priors import AbstractPrior, Prior


@dataclass(frozen=True, eq=False)
class RadialPrior(AbstractPrior):
    """Lebesgue density exp(log_density(‖y‖)) on the means of a Gaussian family, where ‖y‖² = yᵀS⁻¹y.

    In coordinates that make S the identity, D(x‖y) = (‖x‖² + ‖y‖²)/2 − x·y, and over the sphere of radius r
    in d dimensions exp(m·x·y) averages ₀F₁(; d/2; m²‖x‖²r²/4). That leaves an integral over r.

    >>> flat = RadialPrior(MultivariateGaussian([[1, 0], [0, 1]]), lambda r: 0)
    >>> round(float(flat.integral([3, 4], 2)), 6)
    3.141593
    """

    family: MultivariateGaussian
    log_density: Function

    def __post_init__(self) -> None:
        if not isinstance(self.family, MultivariateGaussian):
            raise TypeError(f"the family of a RadialPrior must be a MultivariateGaussian, got {self.family}")

    def _over_radii(self, x: ValueLike, m: Scalar) -> Density:
        family, m = self.family, as_expr(m)
        half, from_origin = Fraction(family.dimension, 2), family.divergence(x, [0] * family.dimension)
        log_area = log(2) + half * log(pi) - loggamma(half) + logdet(family.covariance) / 2

        def log_shell(r: Value) -> Value:
            average = log(hyp0f1(half, m**2 * from_origin / 2 * r**2)) - m * (from_origin + r**2 / 2)
            return log_area + (family.dimension - 1) * log(r) + self.log_density(r) + average

        return Density(log_shell, reals(above=0))

    def integral(self, x: ValueLike, m: Scalar) -> Expr:
        return model_call("I", (x, m), self._over_radii(x, m).mass, model=self)

    def _is_finite(self, x: Value, m: Value) -> Expr:
        return self._over_radii(x, m).is_integrable(lambda r: 1)


@dataclass(frozen=True, eq=False)
class StickBreakingPrior(AbstractPrior):
    """A prior on the simplex under which the shares tₖ = yₖ/(yₖ + yₖ₊₁ + …) are independent.

    `log_densities` holds the log density on (0, 1) of each share but the last, which is 1. With
    Rₖ = xₖ + xₖ₊₁ + …, the chain rule gives D(x‖y) = Σ Rₖ·D(xₖ/Rₖ‖tₖ) in the Bernoulli family. So by
    Tonelli's theorem I_m(x) is a product of Bernoulli prior integrals, and is finite just if each of them is.
    """

    family: Categorical
    log_densities: Sequence[Function]

    def __post_init__(self) -> None:
        _require_one_each("log_densities", self.log_densities, _cells(self.family) - 1)

    @classmethod
    def from_powers(cls, family: Categorical, powers: Sequence[Scalar]) -> StickBreakingPrior:
        """The density ∏ yᵢ^powers[i] against Lebesgue measure on all cells but the last.

        >>> prior = StickBreakingPrior.from_powers(Categorical(3), [-1, -1, -1])
        >>> half = Fraction(1, 2)
        >>> bool(prior.is_proper([half, half / 2, half / 2], 4)), bool(prior.is_proper([half, half, 0], 4))
        (True, False)
        """
        _require_one_each("powers", powers, _cells(family))

        def log_density(k: int) -> Function:
            # 1 − tₖ is a factor of every later cell, and of the Jacobian once for each later share.
            own, later = as_expr(powers[k]), total(powers[k + 1 :]) + (family.cells - 2 - k)
            return lambda t: own * log(t) + later * log(1 - t)

        return cls(family, [log_density(k) for k in range(family.cells - 1)])

    @cached_property
    def _shares(self) -> list[Prior]:
        return [Prior(Bernoulli(), Density(each, reals(above=0, below=1))) for each in self.log_densities]

    def _splits(self, x: Value, m: Scalar) -> list[tuple[Prior, Value, Value]]:
        """For each share its prior, and the average and the number of the observations that bear on it."""
        rests = [total(x[k:]) for k in range(len(self._shares))]
        return [
            (prior, where(rest > 0, x[k] / rest, 0), rest * m)
            for k, (prior, rest) in enumerate(zip(self._shares, rests, strict=True))
        ]

    def integral(self, x: ValueLike, m: Scalar) -> Expr:
        x = self.family.checked("x", x, self.family.core)
        factors = [prior.integral(share, count) for prior, share, count in self._splits(x, m)]
        return model_call("I", (x, m), product(factors), model=self)

    def _is_finite(self, x: Value, m: Value) -> Expr:
        return all_of(prior._is_finite(share, count) for prior, share, count in self._splits(x, m))


def _cells(family: Categorical) -> int:
    if not isinstance(family, Categorical):
        raise TypeError(f"the family of a StickBreakingPrior must be a Categorical, got {family}")
    return family.cells


def _require_one_each(name: str, values: Sequence[object], count: int) -> None:
    if len(values) != count:
        raise ValueError(f"{name} must have {count} entries, not {len(values)}")

"""The named laws."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from typing import Any

from verify.analysis.series import series
from verify.kernel.domains import Simplex
from verify.kernel.graph import Expr, Scalar, as_expr, inf
from verify.kernel.numbers.reals import NEG_INF
from verify.kernel.operators.arithmetic import floor
from verify.kernel.operators.elementary import exp, expm1, log, pi, sqrt
from verify.kernel.operators.special import betainc, binomial, erfc, gammainc, gammaincc, loggamma
from verify.kernel.vectors import Vector, as_value
from verify.probability.random.continuous import Continuous, Shape
from verify.probability.random.folding import at, settled, weighted
from verify.probability.random.sources import Outcome, Source, Table

_ZERO, _ONE = as_expr(0), as_expr(1)
# A binomial law of up to so many trials is written out, and one of more than the second is refused.
_SHORT_BINOMIAL, MOST_TRIALS = 12, 100_000


@dataclass(frozen=True, eq=False)
class Counts(Source):
    """A variable on the integers from 0 to before `stop`."""

    variable: Expr
    mass: Callable[[Expr], Expr]
    stop: Expr

    @property
    def variables(self) -> Sequence[Expr]:  # type: ignore[override]
        return [self.variable]

    def expectation(self, body: Expr) -> Expr:
        def term(k: Expr) -> Expr:
            return weighted(self.mass(k), at(body, {self.variable: k}), may_vanish=self.stop is not inf)

        return series(term, 0, self.stop)


class Law(ABC):
    """Its fields are its parameters."""

    def __post_init__(self) -> None:
        for field in fields(self):  # type: ignore[arg-type]
            given = getattr(self, field.name)
            vars(self)[field.name] = (
                as_value(given) if isinstance(self, Categorical) else settled(as_expr(given))
            )

    @property
    @abstractmethod
    def conditions(self) -> dict[str, Expr]:
        """The conditions on its parameters, each keyed by its description."""

    @abstractmethod
    def source(self, variable: Expr) -> Source: ...

    def of_sum(self, n: Expr) -> Law | None:
        """The law of the sum of n copies, if that is a named one."""
        return None


def _is_probability(p: Any) -> dict[str, Expr]:
    return {"a probability from 0 to 1": (p >= 0) & (p <= 1)}


@dataclass(frozen=True, eq=False)
class Bernoulli(Law):
    p: Scalar

    @property
    def conditions(self) -> dict[str, Expr]:
        return _is_probability(self.p)

    def source(self, variable: Expr) -> Source:
        p = as_expr(self.p)
        return Table([variable], [Outcome(1 - p, (_ZERO,)), Outcome(p, (_ONE,))])


@dataclass(frozen=True, eq=False)
class Categorical(Law):
    """It counts from 0."""

    p: Any

    @property
    def conditions(self) -> dict[str, Expr]:
        if not isinstance(self.p, Vector) or len(self.p.shape) != 1:
            raise ValueError("Categorical takes a probability vector, as from --simplex")
        return {"probabilities that sum to 1": Simplex(len(self.p)).contains(self.p)}

    def source(self, variable: Expr) -> Source:
        return Table([variable], [Outcome(mass, (as_expr(index),)) for index, mass in enumerate(self.p)])


@dataclass(frozen=True, eq=False)
class Binomial(Law):
    n: Scalar
    p: Scalar

    @property
    def conditions(self) -> dict[str, Expr]:
        n = as_expr(self.n)
        if (n.integer or 0) > MOST_TRIALS:
            raise ValueError(f"Binomial takes at most {MOST_TRIALS} trials")
        return {"a whole number of trials": (n >= 0) & (floor(n) == n)} | _is_probability(self.p)

    def source(self, variable: Expr) -> Source:
        n, p = as_expr(self.n), as_expr(self.p)

        def mass(k: Expr) -> Expr:
            return binomial(n, k) * p**k * (1 - p) ** (n - k)

        if n.integer is not None and n.integer <= _SHORT_BINOMIAL:
            return Table([variable], [Outcome(mass(k), (k,)) for k in map(as_expr, range(n.integer + 1))])
        return Counts(variable, mass, n + 1)

    def of_sum(self, n: Expr) -> Law:
        return Binomial(n * self.n, self.p)


@dataclass(frozen=True, eq=False)
class Poisson(Law):
    mean: Scalar

    @property
    def conditions(self) -> dict[str, Expr]:
        return {"a positive mean": as_expr(self.mean) > 0}

    def source(self, variable: Expr) -> Source:
        mean = as_expr(self.mean)
        return Counts(variable, lambda k: exp(k * log(mean) - mean - loggamma(k + 1)), inf)

    def of_sum(self, n: Expr) -> Law:
        return Poisson(n * self.mean)


@dataclass(frozen=True, eq=False)
class Geometric(Law):
    """The failures before the first success."""

    p: Scalar

    @property
    def conditions(self) -> dict[str, Expr]:
        return {"a probability above 0 and at most 1": (as_expr(self.p) > 0) & (as_expr(self.p) <= 1)}

    def source(self, variable: Expr) -> Source:
        p = as_expr(self.p)
        return Counts(variable, lambda k: p * (1 - p) ** k, inf)

    def of_sum(self, n: Expr) -> Law:
        return _NegativeBinomial(self.p, n)


@dataclass(frozen=True, eq=False)
class _NegativeBinomial(Geometric):
    successes: Scalar

    def source(self, variable: Expr) -> Source:
        p, r = as_expr(self.p), as_expr(self.successes)

        def mass(k: Expr) -> Expr:
            return exp(loggamma(k + r) - loggamma(r) - loggamma(k + 1)) * p**r * (1 - p) ** k

        return Counts(variable, mass, inf)


class _Flat(Shape):
    lower, upper = _ZERO, _ONE

    def density(self, z: Expr) -> Expr:
        return _ONE

    def below(self, z: Expr) -> Expr:
        return z

    def above(self, z: Expr) -> Expr:
        return 1 - z


@dataclass(frozen=True, eq=False)
class Uniform(Law):
    a: Scalar
    b: Scalar

    @property
    def conditions(self) -> dict[str, Expr]:
        return {"a lower end below its upper end": as_expr(self.a) < self.b}

    def source(self, variable: Expr) -> Source:
        return Continuous(variable, _Flat(), as_expr(self.a), as_expr(self.b) - as_expr(self.a))


class _Bell(Shape):
    lower, upper = as_expr(NEG_INF), inf

    def density(self, z: Expr) -> Expr:
        return exp(-(z**2) / 2) / sqrt(2 * pi)

    def below(self, z: Expr) -> Expr:
        return self.above(-z)

    def above(self, z: Expr) -> Expr:
        return erfc(z / sqrt(2)) / 2


@dataclass(frozen=True, eq=False)
class Normal(Law):
    mean: Scalar
    deviation: Scalar

    @property
    def conditions(self) -> dict[str, Expr]:
        return {"a positive standard deviation": as_expr(self.deviation) > 0}

    def source(self, variable: Expr) -> Source:
        return Continuous(variable, _Bell(), as_expr(self.mean), as_expr(self.deviation))

    def of_sum(self, n: Expr) -> Law:
        return Normal(n * self.mean, sqrt(n) * self.deviation)


@dataclass(frozen=True, eq=False)
class _GammaShape(Shape):
    a: Expr
    lower, upper = _ZERO, inf

    def density(self, z: Expr) -> Expr:
        return exp(-z) if self.a is _ONE else z ** (self.a - 1) * exp(-z - loggamma(self.a))

    def below(self, z: Expr) -> Expr:
        return -expm1(-z) if self.a is _ONE else gammainc(self.a, z)

    def above(self, z: Expr) -> Expr:
        return exp(-z) if self.a is _ONE else gammaincc(self.a, z)


@dataclass(frozen=True, eq=False)
class Gamma(Law):
    shape: Scalar
    rate: Scalar

    @property
    def conditions(self) -> dict[str, Expr]:
        return {"a positive shape": as_expr(self.shape) > 0, "a positive rate": as_expr(self.rate) > 0}

    def source(self, variable: Expr) -> Source:
        rate = as_expr(self.rate)
        return Continuous(
            variable, _GammaShape(as_expr(self.shape)), _ZERO, rate if rate is _ONE else 1 / rate
        )

    def of_sum(self, n: Expr) -> Law:
        return Gamma(n * self.shape, self.rate)


@dataclass(frozen=True, eq=False)
class Exponential(Law):
    rate: Scalar

    @property
    def conditions(self) -> dict[str, Expr]:
        return {"a positive rate": as_expr(self.rate) > 0}

    def source(self, variable: Expr) -> Source:
        return Gamma(1, self.rate).source(variable)

    def of_sum(self, n: Expr) -> Law:
        return Gamma(n, self.rate)


@dataclass(frozen=True, eq=False)
class _BetaShape(Shape):
    a: Expr
    b: Expr
    lower, upper = _ZERO, _ONE

    def density(self, z: Expr) -> Expr:
        a, b = self.a, self.b
        return z ** (a - 1) * (1 - z) ** (b - 1) * exp(loggamma(a + b) - loggamma(a) - loggamma(b))

    def below(self, z: Expr) -> Expr:
        return betainc(self.a, self.b, z)

    def above(self, z: Expr) -> Expr:
        return betainc(self.b, self.a, 1 - z)


@dataclass(frozen=True, eq=False)
class Beta(Law):
    a: Scalar
    b: Scalar

    @property
    def conditions(self) -> dict[str, Expr]:
        return {"positive parameters": (as_expr(self.a) > 0) & (as_expr(self.b) > 0)}

    def source(self, variable: Expr) -> Source:
        return Continuous(variable, _BetaShape(as_expr(self.a), as_expr(self.b)), _ZERO, _ONE)


@dataclass(frozen=True, eq=False)
class ParetoShape(Shape):
    """The tail (1 + z)^−index. No moment of that order or above is finite."""

    index: Expr
    lower, upper = _ZERO, inf

    def density(self, z: Expr) -> Expr:
        return self.index * (1 + z) ** (-self.index - 1)

    def below(self, z: Expr) -> Expr:
        return 1 - self.above(z)

    def above(self, z: Expr) -> Expr:
        return (1 + z) ** -self.index


LAWS: dict[str, type[Law]] = {
    law.__name__: law
    for law in (
        Bernoulli,
        Binomial,
        Categorical,
        Poisson,
        Geometric,
        Uniform,
        Normal,
        Exponential,
        Gamma,
        Beta,
    )
}

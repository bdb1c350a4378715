"""Jeffreys' measure for each sort of family, in coordinates that bring its integrals onto the line."""

from __future__ import annotations

from abc import abstractmethod
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations
from typing import Any

from verify.analysis.approximation import Converter
from verify.analysis.derivatives import derivative
from verify.analysis.matrices import logdet
from verify.kernel.domains import Interval, reals
from verify.kernel.graph import Expr, Value, ValueLike, as_expr, inf, model_call, substitute, walk
from verify.kernel.operators.elementary import exp, log
from verify.kernel.operators.logic import where
from verify.kernel.vectors import Vector, as_value, dot, flatten, product, total
from verify.probability.families import Categorical, Family, FiniteSupport, MultivariateGaussian
from verify.probability.family import is_never
from verify.probability.information import entropy
from verify.probability.measures import Atoms, Counting, Density, Derived, Function, Measure
from verify.reference import priors as reference

_HALF, _ZERO = Fraction(1, 2), as_expr(0)


@dataclass(frozen=True, eq=False)
class Jeffreys(Measure):
    """The density det V(y)^(−1/2). For a categorical family it is one in all cells but the last."""

    family: Family

    def factors(self, x: Value | None, m: Expr) -> list[Measure]:
        """Measures on the line whose masses multiply to J_m(x), or to J if there is no x."""
        raise ValueError(
            f"family has {self.family.dimension} dimensions: beyond one, Jeffreys integrals are computed "
            "only for Categorical and MultivariateGaussian"
        )

    def integral_reference(self, x: Value, m: Expr) -> Callable[[Converter], Any] | None:
        """How the independent reference computes J_m(x), if it can."""
        return None

    @property
    def mass(self) -> Expr:
        value = product(factor.mass for factor in self.factors(None, _ZERO))
        return model_call("J", (), value, self.integral_reference(_ZERO, _ZERO), model=self)

    def density(self, point: ValueLike) -> Expr:
        variance, size = as_value(self.family.variance(point)), self.family.dimension
        if isinstance(variance, Vector):
            return exp(-logdet([row[:size] for row in variance[:size]]) / 2)
        return as_expr(exp(-log(variance) / 2))

    def integrate(self, function: Function) -> Expr:
        raise TypeError(
            f"no function can be integrated over the means of {self.family.name}: they are vectors"
        )

    def reweighted(self, log_factor: Function) -> Measure:
        raise TypeError(f"Jeffreys' prior for {self.family.name} cannot be reweighted: its means are vectors")


@dataclass(frozen=True, eq=False)
class _OnTheLine(Derived, Jeffreys):
    over: Interval

    @property
    @abstractmethod
    def plain(self) -> Measure: ...

    def reference(self, convert: Converter) -> Any:
        return convert(self.plain)


class _InTheMean(_OnTheLine):
    @property
    def plain(self) -> Measure:
        return Density(lambda y: -log(self.family.variance(y)) / 2, self.over)

    def factors(self, x: Value | None, m: Expr) -> list[Measure]:
        return [self.plain if x is None else self.reweighted(lambda y: -m * self.family.divergence(x, y))]

    def integral_reference(self, x: Value, m: Expr) -> Callable[[Converter], Any] | None:
        means, over = ([on.lower, on.upper] for on in (_mean_interval(self.family), self.over))
        return lambda convert: reference.jeffreys_integral(
            convert(self.family), list(map(convert, means)), list(map(convert, over)), convert(x), convert(m)
        )


@dataclass(frozen=True, eq=False)
class _Image(Measure):
    """The image of the measure `source` under `mapping`."""

    source: Measure
    mapping: Callable[[Value], Value]

    def integrate(self, function: Function) -> Expr:
        return self.source.integrate(lambda u: function(self.mapping(u)))

    def is_integrable(self, function: Function) -> Expr:
        return self.source.is_integrable(lambda u: function(self.mapping(u)))

    def reweighted(self, log_factor: Function) -> Measure:
        return _Image(self.source.reweighted(lambda u: log_factor(self.mapping(u))), self.mapping)


class _InTheParameter(_OnTheLine):
    """√A''(b) db, for a family whose mean map has no closed inverse.

    For a discrete family the coordinate is u = exp(b). Its A'' is a difference that cancels far out, which a
    series in u can follow, and one in b cannot.
    """

    @property
    def _is_discrete(self) -> bool:
        return isinstance(self.family.base, Atoms | Counting)

    def _as_point(self, number: Expr) -> Value:
        return Vector([number]) if isinstance(self.family, FiniteSupport) else number

    def _parameter(self, u: Value) -> Expr:
        return as_expr(log(u) if self._is_discrete else u)

    def _log_partition(self, b: Expr) -> Expr:
        return as_expr(self.family.log_partition(self._as_point(b)))

    def _log_information(self, b: Expr) -> Expr:
        base = self.family.base
        if not isinstance(base, Atoms):
            return log(derivative(self._log_partition, b, 2))
        # Half the mean square difference of two draws, in which nothing cancels.
        points: list[Any] = [
            point if point.number is None else point.number for point in flatten(base.points)
        ]
        # Pairs of rational points with one sum share an exponential.
        by_sum = defaultdict(list)
        for (s, v), (t, w) in combinations(zip(points, base.masses, strict=True), 2):
            by_sum[s + t].append(v * w * (s - t) ** 2)
        spread = total(total(terms) * exp(b * both) for both, terms in by_sum.items())
        return as_expr(log(spread) - 2 * self._log_partition(b))

    def _coordinate(self, y: Expr) -> Expr:
        """The coordinate u of a mean, or of an end of the means."""
        means, parameters = _mean_interval(self.family), self.family.parameters.coordinates[0]
        ends = (means.lower, parameters.lower), (means.upper, parameters.upper)
        for end, edge in ends:
            if y is end or is_never(y != end):
                return self._from_edge(edge)
        [b] = flatten(as_value(self.family.canonical(self._as_point(y))))
        result = exp(b) if self._is_discrete else b
        for end, edge in ends:
            result = where(y == end, self._from_edge(edge), result)
        return result

    def _from_edge(self, b: Expr) -> Expr:
        return (where(b == -inf, 0, where(b == inf, inf, exp(b)))) if self._is_discrete else b

    @property
    def _source(self) -> Density:
        def log_density(u: Value) -> Expr:
            b = self._parameter(u)
            return _without_exp_of_log(self._log_information(b) / 2 - (b if self._is_discrete else 0))

        return Density(
            log_density, Interval(self._coordinate(self.over.lower), self._coordinate(self.over.upper))
        )

    @property
    def plain(self) -> Measure:
        return _Image(self._source, lambda u: self.family.mean(self._as_point(self._parameter(u))))

    def factors(self, x: Value | None, m: Expr) -> list[Measure]:
        if x is None:
            return [self._source]
        best = self.family.member(x).log_density(x)

        def log_weight(u: Value) -> Expr:
            b = self._parameter(u)
            return m * (dot(self._as_point(b), x) - _without_exp_of_log(self._log_partition(b)) - best)

        return [self._source.reweighted(log_weight)]


class _OnTheSimplex(Jeffreys):
    def factors(self, x: Value | None, m: Expr) -> list[Measure]:
        # det V is the product of all cells. Giving each cell a share u of what is left separates them.
        counts = [_ZERO] * (self.family.dimension + 1) if x is None else flatten(m * x)
        shapes = [count + _HALF for count in counts]

        def share(own: Expr, rest: Expr) -> Measure:
            return Density(lambda u: (own - 1) * log(u) + (rest - 1) * log(1 - u), reals(above=0, below=1))

        first, *others = (share(shapes[i], total(shapes[i + 1 :])) for i in range(len(shapes) - 1))
        return [first if x is None else first.reweighted(lambda _: m * entropy(x)), *others]


class _Whitened(Jeffreys):
    def factors(self, x: Value | None, m: Expr) -> list[Measure]:
        # With y = x + L·z and L·Lᵀ = V, the Jacobian cancels the density, and D(x‖y) is Σ zᵢ²/2.
        return [Density(lambda z: -m * z**2 / 2, reals())] * self.family.dimension


def _without_exp_of_log(formula: Expr) -> Expr:
    """`formula` with u for exp(log u), whose loose bounds are costly where it is subtracted from 1."""
    shifts = {"exp": 0, "expm1": 1}
    nested = (node for node in walk(formula) if node.op in shifts and node.args[0].op == "log")
    return substitute(formula, {node: node.args[0].args[0] - shifts[node.op] for node in nested})


def _mean_interval(family: Family) -> Interval:
    if isinstance(family, FiniteSupport):
        return reals(above=min(family.points)[0], below=max(family.points)[0])
    return family.means.coordinates[0]


def _has_closed_inverse(family: Family) -> bool:
    y = family.means.declare("y")
    return not any(node.routine for node in walk(*flatten(as_value(family.canonical(y)))))


def jeffreys_measure(family: Family, over: Interval | None) -> Jeffreys:
    """Jeffreys' measure on the means in `over`, in the coordinates that suit `family`."""
    if not isinstance(family, Family):
        raise TypeError(f"family must be a family, such as Poisson(); got {family!r}")
    if isinstance(family, Categorical | MultivariateGaussian) or family.dimension > 1:
        if over is not None:
            raise ValueError(f"over needs a family on the line, and the means of {family.name} are vectors")
        if isinstance(family, Categorical):
            return _OnTheSimplex(family)
        return _Whitened(family) if isinstance(family, MultivariateGaussian) else Jeffreys(family)
    means = _mean_interval(family)
    if over is None:
        over = means
    elif not isinstance(over, Interval) or over.integer:
        raise TypeError(f"over must be an interval, such as reals(at_least=1, at_most=2); got {over!r}")
    elif is_never(over.lower <= over.upper):
        raise ValueError(f"over must have its lower end first, got {over}")
    elif is_never(means.lower <= over.lower) or is_never(over.upper <= means.upper):
        raise ValueError(f"over must lie between the ends of the means {means} of {family.name}, got {over}")
    return (_InTheMean if _has_closed_inverse(family) else _InTheParameter)(family, over)

"""Natural exponential families, indexed by their means and extended by the members on the boundary."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from operator import itemgetter
from typing import Any, ClassVar, NamedTuple

from verify.analysis.approximation import Converter
from verify.analysis.derivatives import derivative, gradient, hessian, slope
from verify.analysis.roots.root import increasing_root
from verify.kernel.domains import Domain, Interval, reals
from verify.kernel.evaluate import decide
from verify.kernel.general.meanings import attribute, method
from verify.kernel.general.sorts import DOMAIN, POINT, REAL, TRUTH, Sort
from verify.kernel.graph import (
    Expr,
    Scalar,
    Value,
    ValueLike,
    as_expr,
    fresh_variable,
    inf,
    model_call,
    substitute,
)
from verify.kernel.numbers.reals import Infinity
from verify.kernel.numbers.truth import FALSE
from verify.kernel.operators.elementary import exp, log
from verify.kernel.operators.logic import all_of, equal, where
from verify.kernel.vectors import Vector, as_value, dot, entrywise, flatten
from verify.probability.measures import Function, Measure
from verify.probability.model import Model
from verify.probability.support import End, require_steep, support_ends
from verify.reference import families as reference

FAMILY = Sort("a family", type="family")
attribute(FAMILY, "means", DOMAIN, "mean_range {0}", type="point {0}")
attribute(FAMILY, "core", DOMAIN, "core {0}", type="point {0}")
attribute(FAMILY, "interior", DOMAIN, "core_interior {0}", type="point {0}")
attribute(FAMILY, "convex_support", DOMAIN, "", type="point {0}")
attribute(FAMILY, "parameters", DOMAIN, "is_parameter {0}", type="point {0}")
_ONE, _TWO = [FAMILY, POINT], [FAMILY, POINT, POINT]
_PARAMETER, _MEAN = "is_parameter {0} {1}", "mean_range {0} {1}"
# Coq has no members on the boundary of the core. Data may lie there.
_DATA_AND_MEMBER = ["core {0} {1}", "mean_range {0} {2}"]
_MEAN_OF = method(
    _ONE, POINT, "mean_of {0} (member {0} {1})", needs=[_PARAMETER, "has_mean {0} (member {0} {1})"]
)
_KL = method(
    _TWO,
    REAL,
    "KL (P {0} {1}) (P {0} {2})",
    needs=[_MEAN, "mean_range {0} {2}", "has_finite_KL (P {0} {1}) (P {0} {2})"],
)


class Member(NamedTuple):
    """The law of density exp(parameter·t − log_partition) against the base measure, on a face of the core."""

    parameter: Value
    log_partition: Expr
    mean: Value

    def log_density(self, point: Value) -> Expr:
        """The log density at `point`, against the base measure."""
        return dot(self.parameter, point) - self.log_partition


class Family(Model):
    """The laws exp(b·t − A(b)) against a base measure. Pʸ is the member of mean y.

    A subclass in one dimension needs only `name`, `parameters`, `base` and `log_partition`. It must be
    steep: its means fill the interior of the hull of the support.
    """

    name: ClassVar[str]
    is_steep: ClassVar[bool] = True
    general_sort: ClassVar[Sort] = FAMILY

    def __post_init__(self) -> None:
        if not isinstance(getattr(self, "name", None), str):
            raise TypeError(f'{type(self).__name__} needs a name, such as name = "logarithmic"')

    @property
    def parameters(self) -> Domain:
        """The canonical parameters b at which A(b) is finite."""
        raise TypeError(f"{type(self).__name__} needs parameters, such as parameters = reals(below=0)")

    @property
    def base(self) -> Measure:
        """The measure that the members have densities against."""
        raise TypeError(f"{type(self).__name__} has no base measure, such as base = Counting(lambda k: 0)")

    @method(_ONE, REAL, "log_partition {0} {1}", needs=[_PARAMETER])
    def log_partition(self, b: Value) -> Value:
        """A(b) = log ∫ exp(b·t) d base(t)."""
        raise TypeError(f"{type(self).__name__} needs a method log_partition(self, b)")

    @property
    def dimension(self) -> int:
        """The number of free coordinates of a parameter."""
        return 1

    @property
    def means(self) -> Domain:
        """The range of the finite means of the laws exp(b·t − A(b)). In a steep family it is `interior`."""
        return _steep_means(self)

    @property
    def core(self) -> Domain:
        """The convex core: the means, and those of the members on the boundary."""
        lower, upper = _ends(self)
        return Interval(lower.point, upper.point, lower.mass is not None, upper.mass is not None)

    @property
    def interior(self) -> Domain:
        """The interior of the convex core."""
        lower, upper = _ends(self)
        return Interval(lower.point, upper.point)

    @property
    def convex_support(self) -> Domain:
        """The least closed convex set of full measure, which is the closure of the core."""
        lower, upper = (end.point for end in _ends(self))
        return reals(at_least=lower, at_most=upper)

    @property
    def extreme_points(self) -> list[Value]:
        """The points of the convex support that lie between no two others, in increasing order."""
        return [end.point for end in _ends(self) if type(end.point.data) is not Infinity]

    @method(_ONE, REAL, "partition {0} {1}", needs=[_PARAMETER])
    def partition(self, b: ValueLike) -> Expr:
        """Z(b) by its definition, ∫ exp(b·t) d base(t). It is inf outside `parameters`."""
        b = self.shaped("b", b, self.parameters)
        return self.base.reweighted(lambda t: dot(b, t)).mass

    @_MEAN_OF
    def mean(self, b: ValueLike) -> Value:
        """∇A(b)."""
        b = as_value(b)
        if isinstance(b, Vector):
            return gradient(self.log_partition, b)
        return model_call("mean", (b,), derivative(self.log_partition, b), model=self)

    @method(_ONE, TRUTH, "has_mean {0} (member {0} {1})", needs=[_PARAMETER])
    def has_mean(self, b: ValueLike) -> Expr:
        """Whether the member of parameter b has a finite mean. At an end of `parameters` it may have none."""
        return all_of(abs(entry) < inf for entry in flatten(self.mean(b)))

    @_MEAN_OF
    def integrated_mean(self, b: ValueLike) -> Value:
        """The mean of the member of parameter b by its definition, a sum or an integral. It may be inf."""
        b = self.checked("b", b, self.parameters)
        if isinstance(b, Vector):
            return Vector(self._moment(b, itemgetter(axis)) for axis in range(len(b)))
        return self._moment(b, lambda t: t)

    @method(_ONE, POINT, "canonical {0} {1}", needs=[_MEAN])
    def canonical(self, y: ValueLike) -> Value:
        """The parameter b of mean y, for y in `means`."""
        return self._canonical(self.checked("y", y, self.means))

    def variance(self, y: ValueLike) -> Value:
        """The variance, or the covariance matrix, of Pʸ, for y in `means`."""
        return self._variance(self.checked("y", y, self.means))

    def canonical_fisher(self, b: ValueLike) -> Value:
        """Fisher information in the parameter, by its definition as the covariance of the score."""
        b = self.checked("b", b, self.parameters)
        return self._score_covariance(as_value, b, self._unit_axes(b))

    def mean_fisher(self, y: ValueLike) -> Value:
        """Fisher information in the mean, by its definition as the covariance of the score."""
        y = self.checked("y", y, self.means)
        return self._score_covariance(self.canonical, y, self._mean_axes(y))

    def expectation(self, y: ValueLike, function: Function) -> Expr:
        """∫ function dPʸ, for y in the core. On its boundary, Pʸ lives on the least face that holds y."""
        return as_expr(self._expectation(self.checked("y", y, self.core), function))

    @method(_TWO, REAL, "log_likelihood {0} {1} {2}", needs=[_PARAMETER, "core {0} {2}"])
    def log_likelihood(self, b: ValueLike, x: ValueLike) -> Expr:
        """b·x − A(b): the log density at x against the base measure, or its average over data of mean x."""
        b, x = self.checked("b", b, self.parameters), self.checked("x", x, self.convex_support)
        return model_call("log_likelihood", (b, x), dot(b, x) - self.log_partition(b), model=self)

    @method(_ONE, POINT, "canonical {0} {1}", needs=[_MEAN])
    def maximum_likelihood(self, x: ValueLike) -> Value:
        """The parameter b that maximises `log_likelihood(b, x)`. There is one only for x in `interior`."""
        return self.canonical(self.checked("x", x, self.means))

    @method(_ONE, REAL, "conjugate {0} {1}", needs=["core {0} {1}", "has_conjugate {0} {1}"])
    def conjugate(self, x: ValueLike) -> Expr:
        """A*(x), the supremum of b·x − A(b), for x in the convex support. Outside the core it is inf."""
        x = self.checked("x", x, self.convex_support)
        if is_never(self.core.contains(x)):
            return inf
        return model_call(
            "conjugate", (x,), where(self.core.contains(x), self.member(x).log_density(x), inf), model=self
        )

    @method(_TWO, REAL, "D {0} {1} {2}", needs=_DATA_AND_MEMBER)
    def divergence(self, x: ValueLike, y: ValueLike) -> Expr:
        """D(x‖y) in closed form, or else as A*(x) − b(y)·x + A(b(y))."""
        x, y = self._pair(x, y, self.core)
        return self._call("divergence", x, y, self._divergence(x, y), twin="kl")

    @_KL
    def kl(self, x: ValueLike, y: ValueLike) -> Expr:
        """KL(Pˣ‖Pʸ) as (b(x) − b(y))·∇A(b(x)) − A(b(x)) + A(b(y)), which uses no closed form of D."""
        x, y = self._pair(x, y, self.core)
        p, q = self.member(x), self.member(y)
        expected = dot(p.parameter - q.parameter, p.mean) - p.log_partition + q.log_partition
        return self._call("kl", x, y, where(self.is_carried(x, y), expected, inf))

    @_KL
    def integrated_kl(self, x: ValueLike, y: ValueLike) -> Expr:
        """KL(Pˣ‖Pʸ) by its definition, the sum or integral of p·log(p/q) against the base measure."""
        x, y = self._pair(x, y, self.core)
        return self._call("integrated_kl", x, y, self._integrated_kl(x, y), twin="kl")

    @method(_TWO, REAL, "likelihood_ratio {0} {1} {2}", needs=_DATA_AND_MEMBER)
    def likelihood_ratio(self, x: ValueLike, y: ValueLike) -> Expr:
        """Pʸ(x) / Pˣ(x), from the likelihoods exp(b·x − A(b))."""
        x, y = self._pair(x, y, self.core)
        under_x, under_y = (exp(self.member(mean).log_density(x)) for mean in (x, y))
        return self._call("likelihood_ratio", x, y, where(self.is_carried(x, y), under_y / under_x, 0))

    @method(_TWO, REAL, "")
    def chernoff_information(self, x: ValueLike, y: ValueLike) -> Expr:
        """−log of the least ∫ p^(1−s)·q^s over 0 < s < 1, for x and y in `means`."""
        x, y = self._pair(x, y, self.means)
        start, end, A = self.canonical(x), self.canonical(y), self.log_partition

        def log_affinity(s: Expr) -> Expr:
            return as_expr(A((1 - s) * start + s * end) - (1 - s) * A(start) - s * A(end))

        # It is strictly convex in s, unless the members are one.
        best = increasing_root(lambda s: slope(log_affinity(s), s), 0, 1)
        return self._call("chernoff_information", x, y, where(equal(x, y), 0, -log_affinity(best)))

    def reference(self, convert: Converter) -> Any:
        """The same family in the independent mpmath reference."""
        parameters = _parameter_interval(self)
        return reference.Tilted(convert(self.base), convert(parameters.lower), convert(parameters.upper))

    def _pair(self, x: ValueLike, y: ValueLike, domain: Domain) -> tuple[Value, Value]:
        return self.checked("x", x, domain), self.checked("y", y, domain)

    def _call(self, name: str, x: Value, y: Value, formula: Value, twin: str = "") -> Expr:
        """`formula` as the model call `name`. The reference has it as the method `twin`, or else `name`."""
        return model_call(
            name,
            (x, y),
            formula,
            lambda convert: getattr(convert(self), twin or name)(convert(x), convert(y)),
            model=self,
        )

    def shaped(self, name: str, value: ValueLike, domain: Domain) -> Value:
        """`value` as a `Value`. Raises ValueError if the points of `domain` have another shape."""
        value, like = as_value(value), domain.declare(name)
        if value.shape != like.shape:
            kind = f"a vector of {len(like)} entries" if isinstance(like, Vector) else "a number"
            raise ValueError(f"{name} must be {kind} in the {self.name} family, got {value}")
        return value

    def checked(self, name: str, value: ValueLike, domain: Domain) -> Value:
        """`value` as a `Value`. Raises ValueError if it certainly lies outside `domain`."""
        value = self.shaped(name, value, domain)
        if is_never(domain.contains(value)):
            raise ValueError(f"{name} must lie in {domain} in the {self.name} family, got {value}")
        return value

    def _canonical(self, y: Value) -> Value:
        parameters = _parameter_interval(self)
        # A is strictly convex, as the support has more than one point.
        return increasing_root(
            lambda b: slope(as_expr(self.log_partition(b)), b) - y, parameters.lower, parameters.upper
        )

    def _variance(self, y: Value) -> Value:
        b, A = self.canonical(y), self.log_partition
        return hessian(A, b) if isinstance(b, Vector) else derivative(A, b, 2)

    def _moment(self, b: Value, polynomial: Function) -> Expr:
        """The expectation under the parameter b of a polynomial of degree 2 at most."""
        return self.base.reweighted(lambda t: dot(b, t) - self.log_partition(b)).integrate(polynomial)

    def _mean_axes(self, y: Value) -> list[Value]:
        """How a mean moves with each of its free coordinates."""
        return self._unit_axes(y)

    def _unit_axes(self, like: Value) -> list[Value]:
        if not isinstance(like, Vector):
            return [as_expr(1)]
        return [Vector(int(index == axis) for index in range(len(like))) for axis in range(self.dimension)]

    def _score_covariance(self, parameter: Callable[[Value], Value], at: Value, axes: list[Value]) -> Value:
        """E[sᵢ·sⱼ], where sᵢ(t) is the slope of b·t − A(b), for b = parameter(at), along axis i."""

        def score_along(axis: Value) -> Callable[[Value], Value]:
            step = fresh_variable()
            moved = parameter(at + step * axis)
            tilt, shift = (
                entrywise(lambda entry: substitute(slope(entry, step), {step: as_expr(0)}), value)
                for value in (moved, self.log_partition(moved))
            )
            return lambda t: dot(tilt, t) - shift

        b, scores, indices = parameter(at), list(map(score_along, axes)), range(len(axes))

        def covariance(i: int, j: int) -> Expr:
            return self._moment(b, lambda t: scores[i](t) * scores[j](t))

        if not isinstance(at, Vector):
            return covariance(0, 0)
        return Vector([covariance(min(i, j), max(i, j)) for j in indices] for i in indices)

    def interior_member(self, y: Value) -> Member:
        """Pʸ, for y in `means`."""
        b = self.maximum_likelihood(y)
        return Member(b, as_expr(self.log_partition(b)), self.mean(b))

    def member(self, y: Value) -> Member:
        """Pʸ, for y anywhere in the core."""
        return _traced_member(self, y.entries if isinstance(y, Vector) else y)

    def _trace_member(self, y: Value) -> Member:
        atoms = [
            (end.point, Member(as_expr(0), log(end.mass), end.point))
            for end in _ends(self)
            if end.mass is not None
        ]
        for point, member in atoms:
            if is_never(y != point):
                return member
        member = self.interior_member(y)
        for point, point_mass in atoms:
            member = either(y == point, point_mass, member)
        return member

    def is_carried(self, x: Value, y: Value) -> Expr:
        """Whether Pˣ is absolutely continuous with respect to Pʸ."""
        return all_of((y != end.point) | (x == end.point) for end in _ends(self) if end.mass is not None)

    def _divergence(self, x: Value, y: Value) -> Value:
        return where(
            self.is_carried(x, y), self.member(x).log_density(x) - self.member(y).log_density(x), inf
        )

    def _integrated_kl(self, x: Value, y: Value) -> Value:
        p, q = self.member(x), self.member(y)
        integral = self._expectation(x, lambda t: p.log_density(t) - q.log_density(t))
        # No number of digits would show that the logarithm of a ratio of equal irrationals is 0.
        return where(equal(x, y), 0, where(self.is_carried(x, y), integral, inf))

    def _expectation(self, y: Value, function: Function) -> Value:
        """∫ function dPʸ."""
        member = self.member(y)
        result = self.base.reweighted(member.log_density).integrate(function)
        for end in _ends(self):
            if end.mass is not None:
                result = where(y == end.point, as_expr(function(end.point)), result)
        return result


def is_never(condition: Expr) -> bool:
    """Whether a condition has no variables and is false."""
    return condition.is_constant and decide(condition) is FALSE


def checked_number(name: str, value: Scalar, allowed: Interval, requirement: str) -> Expr:
    """`value` as an `Expr`. Raises ValueError if it certainly lies outside `allowed`."""
    number = as_expr(value)
    if is_never(allowed.contains(number)):
        raise ValueError(f"{name} must {requirement}, got {number}")
    return number


def non_negative(name: str, value: Scalar) -> Expr:
    """`value` as an `Expr`. Raises ValueError if it is certainly below 0."""
    return checked_number(name, value, reals(at_least=0), "be at least 0")


def either(condition: Expr, then: Member, otherwise: Member) -> Member:
    """The member `then` where `condition` holds, and `otherwise` elsewhere."""
    b, log_partition, mean = (where(condition, *pair) for pair in zip(then, otherwise, strict=True))
    return Member(b, as_expr(log_partition), mean)


# The caches are not attributes, so that a family holds only the data that a witness stores.
@lru_cache(maxsize=256)
def _traced_member(family: Family, y: Expr | tuple[Expr, ...]) -> Member:
    return family._trace_member(as_value(y))


@lru_cache(maxsize=256)
def _ends(family: Family) -> tuple[End, End]:
    return support_ends(family.base)


@lru_cache(maxsize=256)
def _steep_means(family: Family) -> Interval:
    ends = _ends(family)
    require_steep(family.name, _parameter_interval(family), ends, family.mean)
    return Interval(ends[0].point, ends[1].point)


def _parameter_interval(family: Family) -> Interval:
    if not isinstance(family.parameters, Interval) or family.parameters.integer:
        raise TypeError(
            f"the parameters of {family.name} must be an interval of reals, such as reals(below=0)"
        )
    return family.parameters

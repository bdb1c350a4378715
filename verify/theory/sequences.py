"""The likelihood of a sequence, and the most that any member gives it."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache
from itertools import islice
from typing import Any

from verify.kernel.domains import Interval, integers
from verify.kernel.general.meanings import general
from verify.kernel.general.sorts import POINT, REAL, list_of
from verify.kernel.graph import Expr, Value, ValueLike, as_expr, inf, model_call
from verify.kernel.numbers.reals import INF, NEG_INF
from verify.kernel.operators.arithmetic import maximum, minimum
from verify.kernel.operators.elementary import exp, log
from verify.kernel.operators.logic import any_of, where
from verify.kernel.vectors import Vector, as_value, mean, product, total
from verify.probability.families import Binomial, Categorical, Family, MultivariateGaussian
from verify.probability.family import FAMILY, is_never
from verify.probability.measures import Atoms, Counting, Density, Measure, Sum
from verify.reference import regret as reference

MAX_LENGTH = 1000


def _in_support(measure: Measure, point: Value) -> Expr:
    match measure:
        case Sum():
            return any_of(_in_support(part, point) for part in measure.parts)
        case Counting():
            return integers(at_least=measure.start).contains(point)
        case Density():
            return measure.on.contains(point)
    return measure.density(point) > 0


def log_base(measure: Measure, point: Value) -> Expr:
    """The logarithm of the mass at `point`, or of the density where there is no mass."""
    match measure:
        case Sum():
            *first, last = sorted(measure.parts, key=lambda part: isinstance(part, Density))
            result = log_base(last, point)
            for part in reversed(first):
                result = where(_in_support(part, point), log_base(part, point), result)
            return result
        case Counting():
            return as_expr(measure.log_mass(point))
        case Density():
            return as_expr(measure.log_density(point))
    return log(measure.density(point))


def log_base_total(family: Family, points: list[Value]) -> Expr:
    """The sum of `log_base` over `points`."""
    if isinstance(family, MultivariateGaussian):
        return as_expr(total(map(family.log_base, points)))
    return as_expr(total(log_base(family.base, point) for point in points))


def listed(name: str, points: Any, most: int) -> list[Any]:
    """The argument `name` as a list of at most `most` points. An endless iterator is refused too."""
    if isinstance(points, str | Expr) or not isinstance(points, Iterable):
        raise TypeError(f"{name} must be a list of observations, got {points!r}")
    first = list(islice(points, most + 1))
    if len(first) > most:
        raise ValueError(f"{name} may have at most {most} observations")
    return first


def observations(family: Family, name: str, sequence: Any, *, least: int = 1) -> list[Value]:
    """The argument `name` as a list of points of the support."""
    points = listed(name, sequence, MAX_LENGTH)
    if len(points) < least:
        raise ValueError(f"{name} must have {least} to {MAX_LENGTH} observations, got {len(points)}")
    values = map(as_value, points)
    return [_observation(family, name, x.entries if isinstance(x, Vector) else x) for x in values]


# Sequences repeat a few letters many times.
@lru_cache(maxsize=256)
def _observation(family: Family, name: str, entries: Expr | tuple[Value, ...]) -> Value:
    point = family.checked(f"each of {name}", entries, family.core)
    if not isinstance(family, MultivariateGaussian) and is_never(_in_support(family.base, point)):
        raise ValueError(f"{name} holds {point}, which the {family.name} family never gives")
    return point


def check_restriction(family: Family, over: Interval | None) -> None:
    """Raises unless `over` is None, or an interval of the family's means that is not empty."""
    if over is None:
        return
    if not isinstance(over, Interval) or over.integer:
        raise TypeError(f"over must be an interval such as reals(at_least=1, at_most=2), got {over!r}")
    if not isinstance(family.core, Interval):
        raise ValueError(f"over needs means that are numbers, but those of {family.name} are vectors")
    if is_never(over.lower <= over.upper) or is_never(over.contains(over.lower) | (over.lower < over.upper)):
        raise ValueError(f"over must not be empty, got {over}")
    for end in (over.lower, over.upper):
        if end.data is not INF and end.data is not NEG_INF:
            family.checked("each end of over", end, family.core)


def best_mean(average: Value, over: Interval | None) -> Value:
    """The mean of greatest likelihood in the closure of `over`: D(x‖y) grows as y leaves x."""
    if over is not None and over.lower.data is not NEG_INF:
        average = maximum(average, over.lower)
    if over is not None and over.upper.data is not INF:
        average = minimum(average, over.upper)
    return average


def log_best_density(family: Family, summed: Value, n: int, over: Interval | None = None) -> Expr:
    """The greatest b·s − n·A(b): the log density against the base of n observations that sum to s."""
    average = as_value(summed) / n
    return n * family.member(best_mean(average, over)).log_density(average)


def best_density(family: Family, summed: Value, n: int, over: Interval | None = None) -> Expr:
    """exp(`log_best_density`), as an exact rational in the binomial and categorical families."""
    y = best_mean(as_value(summed) / n, over)
    if isinstance(family, Binomial):
        p = y / family.trials
        return as_expr(p**summed * (1 - p) ** (n * family.trials - summed))
    if isinstance(family, Categorical):
        return as_expr(product(y**summed))
    return exp(log_best_density(family, summed, n, over))


def base_product(family: Family, points: list[Value]) -> Expr:
    """The product of the base measure's masses or densities at `points`."""
    base = family.base
    if isinstance(base, Atoms):
        return product(map(base.density, points))
    return exp(log_base_total(family, points))


@general(
    [FAMILY, list_of(POINT), POINT],
    REAL,
    "sequence_log_likelihood {0} {1} {2}",
    needs=["{1} <> []", "each {1} (fun t1 => (core {0} t1))", "mean_range {0} {2}"],
)
def sequence_log_likelihood(family: Family, sequence: Iterable[ValueLike], y: ValueLike) -> Expr:
    """ln Pʸ(xⁿ): a log probability, or for continuous data a log density. y lies in the convex core.

    >>> from verify import Bernoulli, exp
    >>> float(exp(sequence_log_likelihood(Bernoulli(), [0, 1, 1], as_expr(1) / 2)))
    0.125
    """
    points, y = observations(family, "sequence", sequence), family.checked("y", y, family.core)
    average = mean(points)
    value = len(points) * family.member(y).log_density(average) + log_base_total(family, points)
    return model_call(
        "log_likelihood",
        (Vector(points), y),
        where(family.is_carried(average, y), value, -inf),
        lambda convert: reference.log_likelihood(convert(family), convert(points), convert(y)),
        model=(family,),
    )

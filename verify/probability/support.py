"""Where a base measure on the line lives, and whether the means of its family fill that range."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple

from flint import arb, fmpq

from verify.kernel.domains import Interval
from verify.kernel.evaluate import enclose
from verify.kernel.graph import Expr, Value, as_expr, inf
from verify.kernel.numbers.reals import Infinity, precision
from verify.kernel.operators.logic import where
from verify.kernel.vectors import total
from verify.probability.measures import Atoms, Counting, Density, Measure, Sum


class End(NamedTuple):
    """An end of the support, with its mass if it is an atom."""

    point: Expr
    mass: Expr | None = None


def _candidates(measure: Measure) -> list[End]:
    match measure:
        case Sum():
            return [end for part in measure.parts for end in _candidates(part)]
        case Atoms():
            atoms = [atom for atom in zip(measure.points, measure.masses, strict=True) if atom[1] > 0]
            if any(point.shape for point, _ in atoms):
                raise TypeError(
                    "base must be a measure on the line; FiniteSupport takes points that are vectors"
                )
            return [End(as_expr(point), as_expr(mass)) for point, mass in atoms]
        case Counting():
            start = as_expr(measure.start)
            mass = measure.density(start)
            if not mass > 0:
                raise ValueError(f"base has no mass at its start, {start}")
            return [End(start, mass), End(inf)]
        case Density():
            return [End(measure.on.lower), End(measure.on.upper)]
    raise TypeError(f"base must be Atoms, Counting, Density or a sum of them, got {measure!r}")


def support_ends(measure: Measure) -> tuple[End, End]:
    """The least and the greatest point of the support."""
    candidates = _candidates(measure)
    points = [end.point for end in candidates] or [inf]
    least, greatest = min(points), max(points)
    if not least < greatest:
        raise ValueError("base must have more than one point in its support")

    def end_at(point: Expr) -> End:
        masses = [mass for at, mass in candidates if mass is not None and (at is point or at == point)]
        return End(point, total(masses) if masses else None)

    return end_at(least), end_at(greatest)


def point_inside(interval: Interval, share: Fraction = Fraction(1, 2)) -> Expr:
    """A rational point that crosses the interval as `share` goes from 0 to 1."""
    lower, upper, odds = interval.lower, interval.upper, share / (1 - share)
    point = enclose(
        where(
            lower > -inf,
            where(upper < inf, lower + share * (upper - lower), lower + odds),
            where(upper < inf, upper - 1 / odds, odds - 1 / odds),
        )
    )
    return as_expr(point.mid().fmpq() if isinstance(point, arb) else point)


def require_steep(
    name: str, parameters: Interval, ends: tuple[End, End], mean: Callable[[Expr], Value]
) -> None:
    """Refuse a family whose mean seems to settle at a finite end of its parameters.

    This is a probe, for the sake of a clear message. Without it, a mean out of reach would be undecided.
    """
    for edge, end, inward in ((parameters.lower, ends[0], 1), (parameters.upper, ends[1], -1)):
        if type(edge.data) is Infinity:
            continue
        if type(end.point.data) is not Infinity:
            raise ValueError(
                f"the parameters of {name} cannot end at {edge}: its support ends at {end.point}"
            )
        near, nearer = (enclose(mean(edge + inward * fmpq(1, 2**bits))) for bits in (1000, 2000))
        with precision(64):
            if abs(arb(nearer - near)) < 2**-20 * abs(arb(nearer)) + 2**-500:
                raise ValueError(
                    f"{name} is not steep: its mean stays near {float(nearer):g} as the parameter nears "
                    f"{edge}, so some points of the core are the mean of no member"
                )

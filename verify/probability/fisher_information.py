"""Fisher information as the covariance of the score, in any coordinates of a family."""

from __future__ import annotations

from collections.abc import Callable

from verify.analysis.derivatives import slope
from verify.kernel.binders import fresh_variable
from verify.kernel.graph import Expr, as_expr, substitute
from verify.kernel.vectors import Value, Vector, dot, entrywise
from verify.probability.measures import Function


def unit_axes(like: Value, count: int) -> list[Value]:
    """The first `count` unit vectors of the shape of `like`, or 1 for a number."""
    if not isinstance(like, Vector):
        return [as_expr(1)]
    return [Vector(int(index == axis) for index in range(len(like))) for axis in range(count)]


def score_covariance(
    log_partition: Callable[[Value], Value],
    moment: Callable[[Value, Function], Expr],
    parameter_of: Callable[[Value], Value],
    at: Value,
    axes: list[Value],
) -> Value:
    """E[sᵢ·sⱼ], where sᵢ(t) is the slope of b·t − A(b), for b = parameter_of(at), along axis i."""

    def score_along(axis: Value) -> Callable[[Value], Value]:
        step = fresh_variable()
        moved = parameter_of(at + step * axis)
        tilt, shift = (
            entrywise(lambda entry: substitute(slope(entry, step), {step: as_expr(0)}), value)
            for value in (moved, log_partition(moved))
        )
        return lambda t: dot(tilt, t) - shift

    b, scores, indices = parameter_of(at), list(map(score_along, axes)), range(len(axes))

    def covariance(i: int, j: int) -> Expr:
        return moment(b, lambda t: scores[i](t) * scores[j](t))

    if not isinstance(at, Vector):
        return covariance(0, 0)
    return Vector([covariance(min(i, j), max(i, j)) for j in indices] for i in indices)

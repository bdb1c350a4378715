"""Judges a formula at one point, or at each point of a finite integer domain."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from flint import fmpq

from verify.analysis.algebra.ratios import NotProved
from verify.analysis.lattice import integer_points
from verify.kernel.compiler import compile_graph
from verify.kernel.evaluate import decide_at, real_arithmetic
from verify.kernel.graph import Expr
from verify.kernel.numbers.reals import exact_if_possible
from verify.kernel.numbers.truth import FALSE, UNKNOWN, Undefined
from verify.kernel.statement import Formula
from verify.prove.checker.goals import Invalid


@dataclass(frozen=True)
class EachPoint:
    """The domain has at most `count` points, all of integers, and one of `precisions` decides each."""

    count: int
    precisions: tuple[int, ...]


def exact_arithmetic(node: Expr) -> Callable[..., Any]:
    """Turns exact balls into rationals, so that cos(0)/3 − 1/3 is exactly 0."""
    operation = real_arithmetic(node)
    return lambda *arguments: exact_if_possible(operation(*arguments))


class PointCheck:
    """Judges a formula at single points. A tie decides nothing here, not even for an identity."""

    def __init__(self, formula: Formula, precisions: Sequence[int]) -> None:
        self._admissible = compile_graph(formula.admissible, formula.inputs, exact_arithmetic)
        self._conclusion = compile_graph(formula.conclusion, formula.inputs, exact_arithmetic)
        self._precisions = precisions

    def confirm(self, point: Sequence[fmpq]) -> bool:
        """False if `point` is certainly outside, and True if the conclusion holds there. Else `NotProved`."""
        try:
            if decide_at(self._admissible, point, self._precisions) is FALSE:
                return False
        except Undefined:
            return False
        try:
            truth = decide_at(self._conclusion, point, self._precisions)
        except Undefined as error:
            raise NotProved(f"a side is undefined at a point: {error}") from None
        if truth is UNKNOWN:
            raise NotProved("the sides could not be told apart at a point")
        if truth is FALSE:
            raise NotProved("it fails at a point")
        return True


def check_points(formula: Formula, certificate: EachPoint) -> None:
    """The checker lists the points itself. Raises `Invalid` or `NotProved`."""
    points = integer_points(formula, certificate.count)
    if points is None:
        raise Invalid(f"the domain is not a set of at most {certificate.count} integer points")
    check = PointCheck(formula, certificate.precisions)
    for point in points:
        check.confirm(point)

"""Definite integrals, and whether they converge."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from verify.expr.binding import Lambda, bind
from verify.expr.graph import Expr, Scalar, as_expr
from verify.numbers.reals import Real
from verify.numbers.truth import Undecided


@dataclass(frozen=True)
class _Routine:
    function: Lambda
    name: str

    def enclose(self, *arguments: Real) -> Real:
        raise Undecided(f"{self.name} is not evaluated")


def _node(op: str, name: str, function: Callable[[Expr], Any], lower: Scalar, upper: Scalar) -> Expr:
    bound, parameters = bind(function)
    return Expr(op, (as_expr(lower), as_expr(upper), *parameters), _Routine(bound, name))


def integral(function: Callable[[Expr], Any], lower: Scalar, upper: Scalar) -> Expr:
    return _node("routine", "integral", function, lower, upper)


def converges(function: Callable[[Expr], Any], lower: Scalar, upper: Scalar) -> Expr:
    return _node("test", "converges", function, lower, upper)

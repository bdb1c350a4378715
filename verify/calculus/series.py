"""Finite and infinite sums."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from verify.calculus.integrals import _node
from verify.expr.graph import Expr, Scalar


def series(function: Callable[[Expr], Any], start: Scalar, stop: Scalar) -> Expr:
    return _node("routine", "series", function, start, stop)

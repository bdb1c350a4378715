"""Shifts and scales a variable so that it has the moments that a hypothesis gives it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from verify.kernel.graph import Expr, Scalar, as_expr
from verify.kernel.operators.elementary import sqrt
from verify.kernel.operators.logic import all_of


@dataclass(frozen=True)
class Moments:
    """What is given of one variable. The `square`, which is E[X²], counts only without a `variance`."""

    mean: Scalar | None = None
    variance: Scalar | None = None
    square: Scalar | None = None

    def fitted(self, mean: Expr, variance: Expr) -> tuple[Callable[[Expr], Expr], Expr]:
        """The increasing linear map that fits a variable with this mean and variance, and when it exists."""
        wanted, own = self.variance, variance
        if wanted is None and self.square is not None:
            if self.mean is None:
                wanted, own = self.square, variance + mean**2
            else:
                wanted = as_expr(self.square) - as_expr(self.mean) ** 2

        def fit(x: Expr) -> Expr:
            x = x if self.mean is None else x - mean
            x = x if wanted is None else sqrt(as_expr(wanted) / own) * x
            return x if self.mean is None else x + as_expr(self.mean)

        return fit, all_of([] if wanted is None else [own > 0, as_expr(wanted) >= 0])

"""Certified roots of functions of one variable."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from verify.analysis.derivatives import bare_slope_in
from verify.analysis.ranges import open_range, range_arithmetic
from verify.analysis.roots.bracketing import Span, enclose_root
from verify.analysis.roots.uniqueness import isolate_root
from verify.kernel.binders import Binder, bind
from verify.kernel.evaluate import real_arithmetic
from verify.kernel.graph import Expr, as_expr, walk
from verify.kernel.numbers.reals import Real, less
from verify.kernel.numbers.truth import Undefined
from verify.kernel.operators.arithmetic import provided


def root(function: Callable[[Expr], Any], lower: Any, upper: Any) -> Expr:
    """The only root strictly between `lower` and `upper`, which may be infinite or singular.

    Evaluating it is `Undecided` unless the root is shown to exist and to be the only one.

    >>> from verify.kernel.evaluate import enclose
    >>> enclose(root(lambda x: x**2 - 2, 0, 5)).str(10, radius=False)
    '1.414213562'
    >>> enclose(root(lambda x: 1 / x - 3, 0, 1))
    1/3
    """
    return _node(function, lower, upper, is_increasing=False)


def increasing_root(function: Callable[[Expr], Any], lower: Any, upper: Any) -> Expr:
    """Like `root`, but the caller vouches that the function is continuous and strictly increasing."""
    return _node(function, lower, upper, is_increasing=True)


def _node(function: Callable[[Expr], Any], lower: Any, upper: Any, *, is_increasing: bool) -> Expr:
    bound, parameters = bind(function)
    return Expr("routine", (as_expr(lower), as_expr(upper), *parameters), Root(bound, is_increasing))


@dataclass(frozen=True)
class Root(Binder):
    is_increasing: bool
    name = "root"

    def __post_init__(self) -> None:
        # A function without a derivative is refused when the formula is written, not when it is evaluated.
        bare_slope_in(self.function, 0)

    def enclose(self, lower: Real, upper: Real, *parameters: Real) -> Real:
        if not less(lower, upper):
            raise Undefined("a root in an empty interval")
        span, direction, slope = Span(lower, upper), 1, bare_slope_in(self.function, 0)
        if not self.is_increasing:
            ranges = [open_range(parameter, parameter) for parameter in parameters]
            value, rate = self.function.compiled(range_arithmetic), slope.compiled(range_arithmetic)
            span, direction = isolate_root(
                lambda x: value(x, *ranges), lambda x: rate(x, *ranges), span, len(walk(slope.body))
            )
        value, rate = self.function.compiled(real_arithmetic), slope.compiled(real_arithmetic)
        return enclose_root(lambda x: value(x, *parameters), lambda x: rate(x, *parameters), span, direction)

    def partial(self, result: Expr, index: int) -> Expr:
        """By the implicit function theorem. The ends do not move a root that lies between them."""
        function, point = self.function, (result, *result.args[2:])
        rate = bare_slope_in(function, 0)(*point)
        return provided(rate != 0, 0 if index < 2 else -bare_slope_in(function, index - 1)(*point) / rate)

"""Definite integrals, and whether they converge.

These are Lebesgue integrals: single points do not count, and ∫|f| must be finite for a finite value.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from verify.calculus.convergence import Behaviour, behaviours
from verify.calculus.integrand import Integrand, OutOfWork, exact_if_possible, good_bits, working_bits
from verify.calculus.quadrature import enclosure
from verify.calculus.wording import describe
from verify.expr.binding import Lambda, bind
from verify.expr.compiler import compile_graph
from verify.expr.evaluate import real_arithmetic
from verify.expr.graph import Expr, Scalar, as_expr
from verify.numbers.reals import INF, ZERO, Real, equal, less, precision
from verify.numbers.truth import TRUE, Truth, Undecided, Undefined


class _Problem:
    """One integral, at the precision in force when it is made."""

    def __init__(self, function: Lambda, lower: Real, upper: Real, parameters: Sequence[Real]) -> None:
        self._bits = good_bits()
        self._precision = working_bits()
        self._integrand = Integrand(function, parameters)
        self._empty = equal(lower, upper) is TRUE
        self._orientation = -1 if less(upper, lower) else 1
        self._ends = (exact_if_possible(lower), exact_if_possible(upper))[:: self._orientation]
        self.behaviours: list[Behaviour] = [] if self._empty else self._run(behaviours)
        self.divergent = [place for place in self.behaviours if place.divergence]
        self.doubtful = [place for place in self.behaviours if place.divergence is None]

    def _run(self, analysis: Callable[..., Any], *arguments: Any) -> Any:
        try:
            with precision(self._precision):
                return analysis(self._integrand, *self._ends, *arguments)
        except OutOfWork:
            raise Undecided("the integrand needs more work than the limit allows") from None

    def _require_certainty(self, name: str) -> None:
        if self.doubtful:
            raise Undecided(f"{describe(self.doubtful[0], name)}, which does not settle convergence")

    def converges(self, name: str = "x") -> bool:
        if not self.divergent:
            self._require_certainty(name)
        return not self.divergent

    def value(self, name: str = "x") -> Real:
        directions = {place.divergence or 0 for place in self.divergent}
        if len(directions) > 1:
            raise Undefined("the positive and the negative part of the integral are both infinite")
        self._require_certainty(name)
        if directions:
            return INF * (directions.pop() * self._orientation)
        return ZERO if self._empty else self._run(enclosure, self._bits) * self._orientation


@dataclass(frozen=True)
class Integral:
    function: Lambda
    name = "integral"

    def enclose(self, lower: Real, upper: Real, *parameters: Real) -> Real:
        return _Problem(self.function, lower, upper, parameters).value()


@dataclass(frozen=True)
class Converges:
    function: Lambda
    name = "converges"

    def enclose(self, lower: Real, upper: Real, *parameters: Real) -> Truth:
        return Truth.of(_Problem(self.function, lower, upper, parameters).converges())


def integral(function: Callable[[Expr], Any], lower: Scalar, upper: Scalar) -> Expr:
    """∫ function from `lower` to `upper`: a ball, or the infinity that it certainly diverges to.

    >>> from verify.expr.evaluate import enclose
    >>> enclose(integral(lambda x: x**2, 0, 3)).str(10, radius=False)
    '9.000000000'
    >>> enclose(integral(lambda x: 1 / x, 0, 1))
    inf
    """
    bound, parameters = bind(function)
    return Expr("routine", (as_expr(lower), as_expr(upper), *parameters), Integral(bound))


def converges(function: Callable[[Expr], Any], lower: Scalar, upper: Scalar) -> Expr:
    """The condition that ∫|function| is finite. It is decided without quadrature."""
    bound, parameters = bind(function)
    return Expr("test", (as_expr(lower), as_expr(upper), *parameters), Converges(bound))


@dataclass(frozen=True)
class Finding:
    """Whether ∫|f| is finite, and why. `value` is None where the integral has none or it was not enclosed."""

    verdict: Literal["finite", "infinite", "undecided"]
    value: Real | None
    reason: str


def examine(function: Callable[[Expr], Any], lower: Scalar, upper: Scalar, *, name: str = "x") -> Finding:
    """An integral without free variables, at the current precision. The reason calls the variable `name`.

    Raises `Undefined` if the integrand certainly has no value on a part of the range.

    >>> examine(lambda x: 1 / (3 * x - 1) ** 2, 1, 0).reason
    'near x = 1/3 the integrand behaves like (x - 1/3)^-2'
    """
    node = integral(function, lower, upper)
    try:
        start, stop, *parameters = (compile_graph(part, (), real_arithmetic)() for part in node.args)
        problem = _Problem(node.data.function, start, stop, parameters)
        is_finite = problem.converges(name)
    except Undecided as error:
        return Finding("undecided", None, str(error))
    # One side of a place stands for both.
    places = {str(place.approach.place.value): place for place in problem.divergent or problem.behaviours}
    reasons = [describe(place, name) for place in places.values()] or ["the integrand is bounded"]
    try:
        value = problem.value(name)
    except (Undecided, Undefined) as error:
        value = None
        reasons.append(f"no value is given: {error}")
    return Finding("finite" if is_finite else "infinite", value, "; ".join(reasons))

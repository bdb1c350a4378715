"""Definite integrals, and whether they converge.

Single points do not count. The value is that of Lebesgue's integral, except that a tail which oscillates, as
sin(x)/x does, is taken as a limit.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

from flint import arb, fmpq

from verify.analysis.derivatives import slope_in
from verify.analysis.integration.convergence import behaviours
from verify.analysis.integration.end_values import Pin, pins_at
from verify.analysis.integration.explanation import describe, is_ordinary
from verify.analysis.integration.integrand import Integrand, analysing
from verify.analysis.integration.quadrature import Quadrature
from verify.analysis.integration.singularities import Place, end_place
from verify.analysis.memory import remembered
from verify.analysis.nesting.detection import is_nested, perhaps_nested
from verify.analysis.ranges import neighbourhood, padded
from verify.analysis.varying import lowered
from verify.kernel.binders import Binder, Lambda, bind
from verify.kernel.compiler import compile_graph
from verify.kernel.evaluate import real_arithmetic
from verify.kernel.graph import Cost, Expr, Scalar, as_expr
from verify.kernel.numbers.reals import INF, ZERO, Infinity, Real, equal, exact_if_possible, finite, less
from verify.kernel.numbers.truth import (
    FALSE,
    TRUE,
    UNKNOWN,
    MayNotExist,
    TooLong,
    Truth,
    Undecided,
    Undefined,
)

# What is known exactly at the lower end, and at the upper one.
_Pins: TypeAlias = tuple[tuple[Pin, ...], ...]
_NO_PINS: _Pins = ((), ())


class _Evaluation:
    """One integral at the current precision. Making it finds out where it diverges."""

    def __init__(
        self, function: Lambda, lower: Real, upper: Real, parameters: Sequence[Real], pins: _Pins = _NO_PINS
    ) -> None:
        self.is_out_of_work = False
        self._integrand = Integrand(function, parameters)
        self._empty = equal(lower, upper) is TRUE
        self._orientation = -1 if less(upper, lower) else 1
        self._slivers = arb(0)
        with analysing("the integrand"):
            ends = zip(map(exact_if_possible, (lower, upper)), pins, strict=True)
            self._ends = [self._place(*end) for end in ends][:: self._orientation]
            self.behaviours = [] if self._empty else behaviours(self._integrand, *self._ends)
        self.divergent = [place for place in self.behaviours if place.divergence]
        self.doubtful = [place for place in self.behaviours if place.divergence is None]

    def _place(self, end: Real, pins: tuple[Pin, ...]) -> Place:
        """A ball around which the integrand is analytic gives way to its middle, and a bound on the rest."""
        if type(end) is arb and type(middle := exact_if_possible(end.mid())) is fmpq and end.is_finite():
            with suppress(Undecided, Undefined):
                bound = finite(self._integrand.on_disc(middle, 2 * end.rad()).bound())
                self._slivers += arb(0, (bound * end.rad()).upper())
                return Place(middle, singular=False)
        return end_place(self._integrand, end, pins)

    def _require_certainty(self, name: str) -> None:
        if self.doubtful:
            raise MayNotExist(f"{describe(self.doubtful[0], name)}, which does not settle convergence")

    def is_finite(self, name: str = "x") -> bool:
        if not self.divergent:
            self._require_certainty(name)
        return not self.divergent

    def converges(self) -> bool:
        """Whether ∫|f| is finite."""
        if self.is_finite() and any(place.is_improper for place in self.behaviours):
            raise Undecided("the integral converges by oscillation, and perhaps not absolutely")
        return not self.divergent

    def value(self, name: str = "x") -> Real:
        directions = {place.divergence or 0 for place in self.divergent}
        if len(directions) > 1:
            raise Undefined("the positive and the negative part of the integral are both infinite")
        self._require_certainty(name)
        if directions:
            return INF * (directions.pop() * self._orientation)
        if self._empty:
            return ZERO
        with analysing("the integrand") as bits:
            value, self.is_out_of_work = Quadrature(self._integrand, bits).run(*self._ends)
        return (value + self._slivers) * self._orientation


@dataclass(frozen=True)
class Integral(Binder):
    pins: _Pins = _NO_PINS
    # The integrands that were differentiated to give this one, and the parameters in which they were.
    origins: tuple[Lambda, ...] = ()
    moved: frozenset[int] = frozenset()
    name = "integral"

    def cost(self, node: Expr) -> Cost:
        return Cost.INTEGRATED

    @remembered
    def enclose(self, lower: Real, upper: Real, *parameters: Real) -> Real:
        if self.moved and not self._is_dominated(lower, upper, neighbourhood(parameters, self.moved)):
            raise MayNotExist("differentiating under the integral sign could not be justified")
        if equal(lower, upper) is FALSE:
            return perhaps_nested(self, self.directly, lower, upper, *parameters)
        return self.directly(lower, upper, *parameters)

    def directly(self, lower: Real, upper: Real, *parameters: Real) -> Real:
        """By quadrature of the function as it stands."""
        if equal(lower, upper) is UNKNOWN:
            # The ends may be equal, as log(a) and log(b) are at a = b. One ball holds all that lies between.
            between = arb(finite(lower)).union(arb(finite(upper)))
            with suppress(Undefined):
                return (upper - lower) * finite(self.function.compiled(real_arithmetic)(between, *parameters))
        return _Evaluation(self.function, lower, upper, parameters, self.pins).value()

    def _is_dominated(self, lower: Real, upper: Real, nearby: list[Real]) -> bool:
        """Whether, for all of `nearby`, nothing inside is singular and one bound holds at each end."""
        ends = (upper, lower) if less(upper, lower) else (lower, upper)
        with suppress(Undefined):
            return all(
                Integrand(function, nearby).is_plainly_continuous(*ends)
                and _Evaluation(function, *ends, nearby).converges()
                for function in (*self.origins, self.function)
            )
        return False

    def partial(self, result: Expr, index: int) -> Expr:
        """By Leibniz's rule, whose conditions are checked when the result is evaluated."""
        if index < 2:
            value = Expr("routine", (result.args[index], *result.args[2:]), _Smooth(self.function))
            return value if index else -value
        origins, moved = (*self.origins, self.function), self.moved | {index - 2}
        return Expr(
            "routine", result.args, Integral(slope_in(self.function, index - 1), _NO_PINS, origins, moved)
        )


@dataclass(frozen=True)
class _Smooth(Binder):
    """The value of an integrand at a point around which it is smooth."""

    name = "integrand"

    def enclose(self, x: Real, *parameters: Real) -> Real:
        with suppress(Undecided, Undefined):
            if type(x) is not Infinity:
                Integrand(self.function, parameters).on_disc(padded(x).mid(), 2 * padded(x).rad())
                return self.function.compiled(real_arithmetic)(x, *parameters)
        raise Undecided("an integrand may not be smooth at an end that moves")

    def partial(self, result: Expr, index: int) -> Expr:
        return Expr("routine", result.args, _Smooth(slope_in(self.function, index)))


@dataclass(frozen=True)
class Converges(Binder):
    pins: _Pins
    name = "converges"

    @remembered
    def enclose(self, lower: Real, upper: Real, *parameters: Real) -> Truth:
        return Truth.of(_Evaluation(self.function, lower, upper, parameters, self.pins).converges())


def _traced(function: Callable[[Expr], Any], *ends: Scalar) -> tuple[tuple[Expr, ...], Lambda, _Pins]:
    bound, parameters = bind(function)
    pins = tuple(pins_at(lowered(bound), as_expr(end), parameters) for end in ends)
    return (*map(as_expr, ends), *parameters), bound, pins


def integral(function: Callable[[Expr], Any], lower: Scalar, upper: Scalar) -> Expr:
    """∫ function from `lower` to `upper`: a ball, or the infinity that it certainly diverges to.

    >>> from verify.kernel.evaluate import enclose
    >>> enclose(integral(lambda x: x**2, 0, 3)).str(10, radius=False)
    '9.000000000'
    >>> enclose(integral(lambda x: 1 / x, 0, 1))
    inf
    """
    arguments, bound, pins = _traced(function, lower, upper)
    return Expr("routine", arguments, Integral(bound, pins))


def converges(function: Callable[[Expr], Any], lower: Scalar, upper: Scalar) -> Expr:
    """The condition that ∫|function| is finite. It is decided without quadrature."""
    arguments, bound, pins = _traced(function, lower, upper)
    return Expr("test", arguments, Converges(bound, pins))


@dataclass(frozen=True)
class Finding:
    """Whether an integral is finite, and why. `value` is None where it has none or it was not enclosed."""

    verdict: Literal["finite", "infinite", "undecided"]
    value: Real | None
    reason: str
    # If so, more precision will not help.
    is_out_of_work: bool = False


def examine(function: Callable[[Expr], Any], lower: Scalar, upper: Scalar, *, name: str = "x") -> Finding:
    """An integral without free variables, at the current precision. The reason calls the variable `name`.

    Raises `Undefined` if the integrand certainly has no value on a part of the range.

    >>> examine(lambda x: 1 / (3 * x - 1) ** 2, 1, 0).reason
    'near x = 1/3 the integrand behaves like (x - 1/3)^-2'
    """
    arguments, bound, pins = _traced(function, lower, upper)
    try:
        start, stop, *parameters = (compile_graph(part, (), real_arithmetic)() for part in arguments)
        if is_nested(bound):
            total = Integral(bound, pins).enclose(start, stop, *parameters)
            verdict: Literal["finite", "infinite"] = "infinite" if type(total) is Infinity else "finite"
            return Finding(verdict, total, "the inner integral or sum is taken first")
        problem = _Evaluation(bound, start, stop, parameters, pins)
        is_finite = problem.is_finite(name)
    except Undecided as error:
        return Finding("undecided", None, str(error), isinstance(error, TooLong))
    notable = [place for place in problem.behaviours if not is_ordinary(place)]
    # One side of a place stands for both.
    places = {str(place.approach.place.value): place for place in problem.divergent or notable}
    reasons = [describe(place, name) for place in places.values()] or ["the integrand is bounded"]
    try:
        value = problem.value(name)
    except (Undecided, Undefined) as error:
        value, problem.is_out_of_work = None, isinstance(error, TooLong)
        reasons.append(f"no value is given: {error}")
    return Finding("finite" if is_finite else "infinite", value, "; ".join(reasons), problem.is_out_of_work)

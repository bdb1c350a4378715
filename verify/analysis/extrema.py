"""The global supremum of a function of one variable, by always refining the piece that may reach highest."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

from flint import arb

from verify.analysis.derivatives import bare_slope_in
from verify.analysis.expansions.exact_logarithms import without_form
from verify.analysis.expansions.monomials import UNIT
from verify.analysis.expansions.tails import ORDERS
from verify.analysis.integration.end_values import Pin
from verify.analysis.integration.integrand import Integrand, OutOfWork, analysing
from verify.analysis.integration.singularities import Approach, Place, end_place
from verify.analysis.integration.subdivision import Panel, Subdivision
from verify.analysis.nesting.detection import perhaps_nested
from verify.analysis.roots.bracketing import Span, enclose_root
from verify.kernel.binders import Binder, Lambda, bind, is_sum
from verify.kernel.graph import Expr, NotDifferentiable, Scalar, as_expr
from verify.kernel.numbers import meter, reals
from verify.kernel.numbers.reals import INF, NEG_INF, ONE, Infinity, Real, exact_if_possible
from verify.kernel.numbers.truth import TRUE, TooLong, Undecided, Undefined

_STEPS_PER_BIT = 8
_DEEPEST_LEVEL = 2048


class _Search(Subdivision):
    """The priority of a piece is an upper bound of the function on it.

    `best` encloses the greatest value or limit recorded. What is not in `pieces` does not exceed it.
    """

    def __init__(self, function: Integrand, slopes: list[Integrand], step_work: int) -> None:
        super().__init__(function)
        self.slopes, self.step_work = slopes, step_work
        self.best: Real = NEG_INF
        self.reason = "the function could not be bounded"
        # Whether the value at some place is unknown. Only an infinite supremum does not depend on it.
        self.has_gap = False
        # The ends at which only the limit counts.
        self.left_out: list[Place] = []

    def _push_values(self, values: arb, refine: Callable[[], None]) -> None:
        self._push(values.upper() if values.is_finite() else arb.pos_inf(), values, refine)

    def _record(self, *points: Real) -> None:
        for x in points:
            self.best = reals.maximum(self.best, self.integrand.value(x))

    def _add_end(self, approach: Approach) -> None:
        place = approach.place
        if type(place.value) is not Infinity and not any(place is end for end in self.left_out):
            try:
                with suppress(Undefined):
                    self._record(approach.place.value)
            except Undecided:
                self.has_gap = True
        self._bound_end(approach)

    def _bound_end(self, approach: Approach) -> None:
        try:
            germ = approach.values(self.integrand, approach.tail(ORDERS[approach.level > 16]))
            if not germ.is_unbounded():
                values = germ.flattened()
                ceiling, rest = values.range(), values.select(lambda m: m < UNIT)
                if rest or not values.loose:
                    self.best = reals.maximum(self.best, without_form(values.coefficient(UNIT)))
                    if not rest or rest.range(rest.leading) < 0:
                        return
            elif germ.sign() > 0:
                self.best, ceiling = INF, arb(0)
            else:
                ceiling = -1 / germ.power(-ONE).flattened().range().abs_upper()
        except Undecided as error:
            ceiling, self.reason = arb.pos_inf(), str(error)
        self._push_values(ceiling, partial(self._refine_end, approach))

    def _refine_end(self, approach: Approach) -> None:
        if approach.level > _DEEPEST_LEVEL:
            raise OutOfWork
        deeper = approach.deeper(2 + approach.level // 8)
        self._add_panel(Panel(*sorted((approach.cut, deeper.cut))))
        self._bound_end(deeper)

    def _add_panel(self, panel: Panel) -> None:
        with panel.precision():
            try:
                values = self.integrand.on_disc(panel.middle, panel.radius).values()
                self._record(panel.lower, panel.upper)
                self._push_values(values, partial(self._refine_panel, panel))
            except Undecided as obstacle:
                self.reason = str(obstacle)
                self._push_values(arb.pos_inf(), partial(self._split, panel, obstacle))

    def _refine_panel(self, panel: Panel) -> None:
        """Drops a panel where the function is monotone, convex or concave. Its ends are recorded."""
        for order, derivative in enumerate(self.slopes, 1):
            with panel.precision(), suppress(Undecided):
                is_concave = derivative.on_disc(panel.middle, panel.radius).sign() < 0 and order == 2
                if is_concave and not (self.slopes[0](panel.lower) <= 0 or self.slopes[0](panel.upper) >= 0):
                    span = Span(panel.lower, panel.upper)
                    self._record(enclose_root(self.slopes[0], self.slopes[1], span, direction=-1))
                return
        self._split(panel)

    def run(self, lower: Place, upper: Place, bits: int) -> Real:
        self._add_interval(lower, upper)
        tolerance = arb(2) ** -bits
        for _ in range(_STEPS_PER_BIT * bits):
            if not self.pieces:
                break
            ceiling = self._top_priority()
            if ceiling.is_finite() and type(self.best) is not Infinity:
                best = arb(self.best)
                if ceiling - best.upper() <= tolerance * (best.abs_lower() if best != 0 else tolerance):
                    break
            elif ceiling.is_finite() and self.best is INF:
                return INF
            meter.spend_on_extremum(self.step_work)
            self._refine_top()
        if self.has_gap and self.best is not INF:
            raise Undecided("an extremum depends on the value at an irrational singularity")
        if not self.pieces:
            return self.best
        ceiling = self._top_priority()
        if not ceiling.is_finite() or self.best is NEG_INF:
            raise Undecided(f"an extremum could not be enclosed: {self.reason}")
        return self.best if type(self.best) is Infinity or ceiling <= self.best else ceiling.union(self.best)


def _slopes(function: Lambda, parameters: Sequence[Real]) -> list[Integrand]:
    """The first and the second derivative, if there are rules for both."""
    with suppress(NotDifferentiable):
        first = bare_slope_in(function, 0)
        return [Integrand(first, parameters), Integrand(bare_slope_in(first, 0), parameters)]
    return []


def supremum_inside(
    function: Lambda,
    parameters: Sequence[Real],
    ends: Sequence[tuple[Real, tuple[Pin, ...]]],
    *,
    with_ends: bool = False,
) -> Real:
    """Between two ends, each with what is exactly true at it."""
    integrand = Integrand(function, parameters)
    for node in integrand.nodes:
        if node.routine and not is_sum(node):
            raise Undecided(f"{node.name} of a varying argument cannot be analysed")
    search = _Search(integrand, _slopes(function, parameters), len(integrand.nodes))
    with analysing("an extremum") as bits, suppress(OutOfWork):
        left, right = (end_place(integrand, exact_if_possible(end), pins) for end, pins in ends)
        search.left_out = [] if with_ends else [left, right]
        return search.run(left, right, bits)
    raise TooLong(f"an extremum could not be enclosed: {search.reason}")


@dataclass(frozen=True)
class Supremum(Binder):
    name = "supremum"

    def enclose(self, lower: Real, upper: Real, *parameters: Real) -> Real:
        if reals.equal(lower, upper) is TRUE:
            return Integrand(self.function, parameters).value(lower)
        if not reals.less(lower, upper):
            raise Undefined("an extremum over an empty interval")
        return perhaps_nested(self, self._directly, lower, upper, *parameters)

    def _directly(self, lower: Real, upper: Real, *parameters: Real) -> Real:
        return supremum_inside(self.function, parameters, [(lower, ()), (upper, ())], with_ends=True)


def supremum(function: Callable[[Expr], Any], lower: Scalar, upper: Scalar) -> Expr:
    """The least upper bound from `lower` to `upper`, ends included. A lone point without a value is left out.

    >>> from verify.kernel.evaluate import enclose
    >>> enclose(supremum(lambda x: x * (1 - x), 0, 3)), enclose(supremum(lambda x: 1 - 1 / x, 0, INF))
    (1/4, 1)
    """
    bound, parameters = bind(function)
    return Expr("routine", (as_expr(lower), as_expr(upper), *parameters), Supremum(bound))


def infimum(function: Callable[[Expr], Any], lower: Scalar, upper: Scalar) -> Expr:
    """The greatest lower bound, as for `supremum`."""
    return -supremum(lambda x: -as_expr(function(x)), lower, upper)

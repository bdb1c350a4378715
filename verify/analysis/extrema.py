"""The global supremum of a function of one variable, by always refining the piece that may reach highest."""

from __future__ import annotations

import heapq
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import count
from typing import Any

from flint import arb, fmpq

from verify.analysis.derivatives import slope
from verify.analysis.expansions.exact_logarithms import plain
from verify.analysis.expansions.monomials import UNIT
from verify.analysis.expansions.tails import ORDERS
from verify.analysis.integration.integrand import Integrand, OutOfWork, good_bits, working_bits
from verify.analysis.integration.singularities import (
    Approach,
    Place,
    approaches,
    between,
    end_place,
    locate,
    precision_for,
    split_at,
)
from verify.analysis.roots.bracketing import Span, enclose_root
from verify.kernel.binders import Binder, Lambda, bind
from verify.kernel.graph import Expr, NotDifferentiable, Scalar, as_expr
from verify.kernel.numbers.reals import (
    INF,
    NEG_INF,
    ONE,
    Infinity,
    Real,
    equal,
    exact_if_possible,
    less,
    maximum,
    precision,
)
from verify.kernel.numbers.truth import TRUE, TooLong, Undecided, Undefined

_STEPS_PER_BIT = 8
_DEEPEST_LEVEL = 2048


@dataclass(frozen=True)
class _Panel:
    lower: fmpq
    upper: fmpq
    obstacle: Undecided | None = None


class _Search:
    """`best` encloses the greatest value or limit seen. What is not in `pieces` does not exceed it."""

    def __init__(self, function: Integrand, slopes: list[Integrand]) -> None:
        self.function, self.slopes = function, slopes
        self.best: Real = NEG_INF
        self.pieces: list[tuple[arb, int, _Panel | Approach]] = []
        self.reason = "the function could not be bounded"
        # Whether the value at some place is unknown. Only an infinite supremum does not depend on it.
        self.has_gap = False
        self._serial = count(0, -1)

    def _push(self, ceiling: arb, piece: _Panel | Approach) -> None:
        ceiling = ceiling.upper() if ceiling.is_finite() else arb.pos_inf()
        heapq.heappush(self.pieces, (-ceiling, next(self._serial), piece))

    def _see(self, *points: Real) -> None:
        for x in points:
            self.best = maximum(self.best, self.function(x))

    def add_interval(self, left: Place, right: Place) -> None:
        ends = approaches(left, right)
        for approach in ends:
            if type(approach.place.value) is not Infinity:
                try:
                    with suppress(Undefined):
                        self._see(approach.place.value)
                except Undecided:
                    self.has_gap = True
            self._add_end(approach)
        self._add_panel(*between(left, right, ends))

    def _add_end(self, approach: Approach) -> None:
        try:
            germ = approach.values(self.function, approach.tail(ORDERS[approach.level > 16]))
            if not germ.is_unbounded():
                values = germ.flattened()
                ceiling, rest = values.range(), values.select(lambda m: m < UNIT)
                if rest or not values.loose:
                    self.best = maximum(self.best, plain(values.coefficient(UNIT)))
                    if not rest or rest.range(rest.leading) < 0:
                        return
            elif germ.sign() > 0:
                self.best, ceiling = INF, arb(0)
            else:
                ceiling = -1 / germ.power(-ONE).flattened().range().abs_upper()
        except Undecided as error:
            ceiling, self.reason = arb.pos_inf(), str(error)
        self._push(ceiling, approach)

    def _add_panel(self, lower: fmpq, upper: fmpq) -> None:
        with precision_for(lower, upper):
            try:
                values = self.function.on_disc((lower + upper) / 2, (upper - lower) / 2).values()
                self._see(lower, upper)
                self._push(values, _Panel(lower, upper))
            except Undecided as obstacle:
                self.reason = str(obstacle)
                self._push(arb.pos_inf(), _Panel(lower, upper, obstacle))

    def _settle(self, lower: fmpq, upper: fmpq) -> bool:
        """Finishes a panel on which the function is monotone, convex or concave. Its ends have been seen."""
        for order, derivative in enumerate(self.slopes, 1):
            with suppress(Undecided):
                if derivative.on_disc((lower + upper) / 2, (upper - lower) / 2).sign() < 0 and order == 2:
                    rate = self.slopes[0]
                    if not (rate(lower) <= 0 or rate(upper) >= 0):
                        self._see(
                            enclose_root(partial(self._fall, 0), partial(self._fall, 1), Span(lower, upper))
                        )
                return True
        return False

    def _fall(self, index: int, x: Real) -> Real:
        return -self.slopes[index](x)

    def _refine(self, piece: _Panel | Approach) -> None:
        if isinstance(piece, Approach):
            if piece.level > _DEEPEST_LEVEL:
                raise OutOfWork
            deeper = piece.deeper(2 + piece.level // 8)
            self._add_panel(*sorted((piece.cut, deeper.cut)))
            self._add_end(deeper)
            return
        lower, upper = piece.lower, piece.upper
        place = Place((lower + upper) / 2, singular=False)
        with precision_for(lower, upper):
            if piece.obstacle:
                place = locate(self.function, piece.obstacle, lower, upper) or place
            elif self._settle(lower, upper):
                return
        for left, right in split_at(place, lower, upper):
            self.add_interval(left, right)

    def run(self, bits: int) -> Real:
        tolerance = arb(2) ** -bits
        for _ in range(_STEPS_PER_BIT * bits):
            if not self.pieces:
                break
            ceiling = -self.pieces[0][0]
            if ceiling.is_finite() and type(self.best) is not Infinity:
                best = arb(self.best)
                if ceiling - best.upper() <= tolerance * (best.abs_lower() if best != 0 else tolerance):
                    break
            elif ceiling.is_finite() and self.best is INF:
                return INF
            self._refine(heapq.heappop(self.pieces)[-1])
        if self.has_gap and self.best is not INF:
            raise Undecided("an extremum depends on the value at an irrational singularity")
        if not self.pieces:
            return self.best
        ceiling = -self.pieces[0][0]
        if not ceiling.is_finite() or self.best is NEG_INF:
            raise Undecided(f"an extremum could not be enclosed: {self.reason}")
        return self.best if self.best is INF or ceiling <= self.best else ceiling.union(arb(self.best))


@dataclass(frozen=True)
class Supremum(Binder):
    name = "supremum"

    @cached_property
    def _slopes(self) -> list[Lambda]:
        function = self.function
        try:
            first = slope(function.body, function.inputs[0])
            bodies = first, slope(first, function.inputs[0])
        except NotDifferentiable:
            return []
        return [Lambda(body, 1, function.parameter_count) for body in bodies]

    def enclose(self, lower: Real, upper: Real, *parameters: Real) -> Real:
        function, bits = Integrand(self.function, parameters), good_bits()
        if equal(lower, upper) is TRUE:
            return function(lower)
        if not less(lower, upper):
            raise Undefined("an extremum over an empty interval")
        for inner in (
            node
            for node in function.nodes
            if node.routine and not (isinstance(node.data, Binder) and node.data.is_sum)
        ):
            raise Undecided(f"{inner.name} of a varying argument cannot be analysed")
        search = _Search(function, [Integrand(derivative, parameters) for derivative in self._slopes])
        with precision(working_bits()), suppress(OutOfWork):
            search.add_interval(*(end_place(function, exact_if_possible(end)) for end in (lower, upper)))
            return search.run(bits)
        raise TooLong(f"an extremum could not be enclosed: {search.reason}")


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

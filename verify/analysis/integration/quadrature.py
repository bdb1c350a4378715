"""Encloses a convergent integral by always refining the piece that is least well known.

A piece starts with a bound on its size, so a peak cannot be missed, however narrow or far away it is.
"""

from __future__ import annotations

import heapq
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import count

from flint import arb, ctx, fmpq

from verify.analysis.expansions.tails import ORDERS, falls_soon, order_for, tail_integral
from verify.analysis.integration.integrand import Integrand, OutOfWork
from verify.analysis.integration.oscillating_tails import wave_integral
from verify.analysis.integration.singularities import (
    Approach,
    Place,
    approaches,
    between,
    locate,
    log2_above,
    precision_for,
    split_at,
)
from verify.kernel.numbers.reals import precision
from verify.kernel.numbers.truth import Undecided

# A disc of twice an interval's radius holds its Bernstein ellipse of parameter 2 + √3, which is above this.
_ELLIPSE = fmpq(373, 100)
_BITS_PER_NODE = 3.79
_LEAST_GOOD_BITS = 10
_DEEPEST_LEVEL = 1 << 13


@lru_cache(maxsize=256)
def _gauss_legendre(nodes: int, bits: int) -> list[tuple[arb, arb]]:
    """The positive nodes of a rule of even size, with their weights."""
    with precision(bits):
        return [arb.legendre_p_root(nodes, index, weight=True) for index in range(nodes // 2)]


@dataclass(frozen=True)
class _Panel:
    lower: fmpq
    upper: fmpq
    value: arb
    obstacle: Undecided | None = None


@dataclass(frozen=True)
class _End:
    approach: Approach
    order: int
    value: arb
    falls_soon: bool = False
    # The bits that the last step gained for each level.
    gain: float = 0


class _Quadrature:
    def __init__(self, integrand: Integrand, bits: int) -> None:
        self.integrand, self.bits = integrand, bits
        self.finished = arb(0)
        # An estimate of ∫|f| so far. It only steers the work: every piece carries its own error.
        self.size = arb(0)
        self.pieces: list[tuple[arb, int, _Panel | _End]] = []
        self._serial = count(0, -1)

    def _push(self, piece: _Panel | _End) -> None:
        heapq.heappush(self.pieces, (-piece.value.rad(), next(self._serial), piece))

    def add_interval(self, left: Place, right: Place) -> None:
        ends = approaches(left, right)
        for approach in ends:
            self._push(self._end(approach, ORDERS[0]))
        self._add_panel(*between(left, right, ends))

    def _add_panel(self, lower: fmpq, upper: fmpq) -> None:
        width = upper - lower
        with precision_for(lower, upper):
            try:
                bound = self.integrand.on_disc((lower + upper) / 2, width).bound()
                self._push(
                    _Panel(lower, upper, arb(0, (bound * width).upper() if bound.is_finite() else bound))
                )
            except Undecided as obstacle:
                self._push(_Panel(lower, upper, arb(0, arb.pos_inf()), obstacle))

    def _end(self, approach: Approach, order: int) -> _End:
        value, soon = arb(0, arb.pos_inf()), False
        with suppress(Undecided):
            density = approach.density(approach.values(self.integrand, approach.tail(order)))
            soon = falls_soon(density, self.bits, 32)
            value = tail_integral(density)
        with suppress(Undecided):
            if not soon:
                value = min(value, wave_integral(self.integrand, approach, approach.tail(order)), key=arb.rad)
        self.size = self.size.max(value.abs_lower())
        return _End(approach, order, value, soon)

    def _missing_bits(self, error: arb, size: arb) -> int | None:
        if not (error.is_finite() and size > 0):
            return None
        return log2_above(error / size) + self.bits

    def _refine_end(self, end: _End) -> None:
        missing = self._missing_bits(end.value.rad(), self.size)
        order, levels = end.order, 2 + end.approach.level // 8
        if not end.falls_soon and missing is not None:
            order = max(order, order_for(self.bits))
            needed = min(missing, 4 * self.bits) / (end.gain or order)
            levels = int(min(needed + 2, end.approach.level + 4))
        elif missing is None and end.approach.level > 16:
            order = max(order, ORDERS[1])
        if end.approach.level > _DEEPEST_LEVEL:
            raise OutOfWork
        deeper = self._end(end.approach.deeper(levels), order)
        left = self._missing_bits(deeper.value.rad(), self.size)
        if order == end.order and missing is not None and left is not None:
            gain = max(min(missing - left, 4 * self.bits) / levels, 0.01)
            deeper = _End(deeper.approach, order, deeper.value, deeper.falls_soon, gain)
        self._add_panel(*sorted((end.approach.cut, deeper.approach.cut)))
        self._push(deeper)

    def _refine_panel(self, panel: _Panel) -> None:
        lower, upper = panel.lower, panel.upper
        place = Place((lower + upper) / 2, singular=False)
        with precision_for(lower, upper):
            if panel.obstacle:
                place = locate(self.integrand, panel.obstacle, lower, upper) or place
            elif panel.value.is_finite():
                with suppress(Undecided):
                    if self._apply_rule(panel):
                        return
        for left, right in split_at(place, lower, upper):
            self.add_interval(left, right)

    def _apply_rule(self, panel: _Panel) -> bool:
        """Finishes the panel by Gauss–Legendre quadrature, unless halving it is the cheaper way."""
        integrand, bound = self.integrand, panel.value.rad()
        middle, radius = arb((panel.lower + panel.upper) / 2), arb((panel.upper - panel.lower) / 2)
        missing = self._missing_bits(bound, self.size.max(arb(integrand(middle)).abs_upper() * radius / 8))
        if missing is None or missing > 1.5 * self.bits + 40:
            return False
        nodes = 2 * int(max(missing, 0) / _BITS_PER_NODE / 2) + 4
        integrand.spend(nodes)
        total, size = arb(0), arb(0)
        for node, weight in _gauss_legendre(nodes, ctx.prec):
            step = node * radius
            a, b = integrand(middle - step), integrand(middle + step)
            total += weight * (a + b)
            size += weight * (abs(a) + abs(b))
        if not total.is_finite():
            return False
        # Trefethen, Approximation Theory and Approximation Practice, theorem 19.3.
        error = bound * fmpq(32, 15) / (arb(_ELLIPSE) ** (2 * nodes - 2) * (_ELLIPSE**2 - 1))
        self.finished += total * radius + arb(0, error.upper())
        self.size += (size * radius).abs_upper()
        return True

    def run(self) -> tuple[arb, bool]:
        milestone, best = arb(2) ** -_LEAST_GOOD_BITS, None
        try:
            while self.pieces and not (error := -self.pieces[0][0]) <= self._tolerance():
                if error < self.size.mid() * milestone:
                    best, milestone = self._total(), error / self.size.mid() / 16
                piece = heapq.heappop(self.pieces)[-1]
                if isinstance(piece, _End):
                    self._refine_end(piece)
                else:
                    self._refine_panel(piece)
        except OutOfWork:
            if best is None:
                raise
            return best, True
        return self._total(), False

    def _tolerance(self) -> arb:
        """No piece need be far better than the finished ones, whose error may come from the parameters."""
        return (self.size.mid() * arb(2) ** -self.bits).max(self.finished.rad() / 1024)

    def _total(self) -> arb:
        return sum((piece.value for *_, piece in self.pieces), self.finished)


def enclosure(integrand: Integrand, lower: Place, upper: Place, bits: int) -> tuple[arb, bool]:
    """The integral to about `bits` bits of ∫|f|, or to fewer if the work ran out, and whether it did."""
    quadrature = _Quadrature(integrand, bits)
    quadrature.add_interval(lower, upper)
    return quadrature.run()

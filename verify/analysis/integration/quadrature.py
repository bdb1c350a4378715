"""Encloses a convergent integral by always refining the piece that is least well known.

A piece starts with a bound on its size, so a peak cannot be missed, however narrow or far away it is.
"""

from __future__ import annotations

from contextlib import suppress
from functools import lru_cache, partial
from operator import mul
from typing import NamedTuple

from flint import arb, ctx, fmpq

from verify.analysis.expansions.tails import ORDERS, falls_soon, order_for, tail_integral
from verify.analysis.integration.integrand import Integrand, OutOfWork
from verify.analysis.integration.oscillating_tails import wave_integral
from verify.analysis.integration.singularities import Approach, Place, log2_above
from verify.analysis.integration.subdivision import Panel, Subdivision
from verify.kernel.numbers.reals import precision
from verify.kernel.numbers.truth import Undecided

# A disc of 3/2 times an interval's radius holds its Bernstein ellipse of parameter (3 + √5)/2 > 2.61.
_REACH, _ELLIPSE = fmpq(3, 2), fmpq(261, 100)
_BITS_PER_NODE = 2.76
_LEAST_GOOD_BITS = 10
_DEEPEST_LEVEL = 1 << 13
_ANY_VALUE = arb(0, arb.pos_inf())


@lru_cache(maxsize=256)
def _gauss_legendre(nodes: int, bits: int) -> tuple[list[arb], list[arb]]:
    """The nodes of a rule of even size, and their weights."""
    with precision(bits):
        half = [arb.legendre_p_root(nodes, index, weight=True) for index in range(nodes // 2)]
        return [side * node for node, _ in half for side in (-1, 1)], [w for _, w in half for _ in (-1, 1)]


def _rule_size(bits: int) -> int:
    """Enough nodes to gain so many bits. Sizes are few, as finding a rule takes longer than using it."""
    nodes = int(max(bits, 0) / _BITS_PER_NODE) + 3
    grain = 1 << max(nodes.bit_length() - 3, 1)
    return -(-nodes // grain) * grain


class _End(NamedTuple):
    approach: Approach
    order: int
    value: arb
    falls_soon: bool = False
    # The bits that the last step gained for each level.
    gain: float = 0


class Quadrature(Subdivision):
    """The priority of a piece is the radius of the ball that holds its integral."""

    def __init__(self, integrand: Integrand, bits: int) -> None:
        super().__init__(integrand)
        self.bits, self.finished = bits, arb(0)
        # An estimate of ∫|f| so far. It only steers the work: every piece carries its own error.
        self.size = arb(0)

    def _add_end(self, approach: Approach) -> None:
        end = self._end(approach, ORDERS[0])
        self._push(end.value.rad(), end.value, partial(self._refine_end, end))

    def _add_panel(self, panel: Panel) -> None:
        with panel.precision():
            try:
                bound = self.integrand.on_disc(panel.middle, _REACH * panel.radius).bound()
                value = arb(0, (bound * (2 * panel.radius)).upper()) if bound.is_finite() else _ANY_VALUE
                self._push(value.rad(), value, partial(self._refine_panel, panel, value.rad()))
            except Undecided as obstacle:
                self._push(arb.pos_inf(), _ANY_VALUE, partial(self._split, panel, obstacle))

    def _end(self, approach: Approach, order: int) -> _End:
        value, soon = _ANY_VALUE, False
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
            # Each further term gains about a bit for each level so far.
            gained = (order - end.order) * (end.approach.level - 1)
            needed = max(min(missing - gained, 4 * self.bits), 0) / (end.gain or order)
            levels = int(min(needed + 1, end.approach.level + 4))
        elif missing is None and end.approach.level > 16:
            order = max(order, ORDERS[1])
        if end.approach.level > _DEEPEST_LEVEL:
            raise OutOfWork
        deeper = self._end(end.approach.deeper(levels), order)
        left = self._missing_bits(deeper.value.rad(), self.size)
        if order == end.order and missing is not None and left is not None:
            deeper = deeper._replace(gain=max(min(missing - left, 4 * self.bits) / levels, 0.01))
        self._add_panel(Panel(*sorted((end.approach.cut, deeper.approach.cut))))
        self._push(deeper.value.rad(), deeper.value, partial(self._refine_end, deeper))

    def _refine_panel(self, panel: Panel, bound: arb) -> None:
        with panel.precision(), suppress(Undecided):
            if bound.is_finite() and self._apply_rule(panel, bound):
                return
        self._split(panel)

    def _apply_rule(self, panel: Panel, bound: arb) -> bool:
        """Finishes the panel by Gauss–Legendre quadrature, unless halving it is the cheaper way.

        `bound` is the width of the panel times the greatest modulus on the disc around it.
        """
        integrand, middle, radius = self.integrand, arb(panel.middle), arb(panel.radius)
        size = self.size
        if not bound < 16 * size:
            size = size.max(arb(integrand(middle)).abs_upper() * radius / 8)
        missing = self._missing_bits(bound, size)
        if missing is None or missing > 1.5 * self.bits + 80:
            return False
        nodes = _rule_size(missing)
        places, weights = _gauss_legendre(nodes, -(-ctx.prec // 128) * 128)
        terms = list(map(mul, weights, integrand.at_all([middle + place * radius for place in places])))
        total, size = sum(terms, arb(0)), sum(map(abs, terms), arb(0))
        if not total.is_finite():
            return False
        # Trefethen, Approximation Theory and Approximation Practice, theorem 19.3.
        error = bound * fmpq(32, 15) / (arb(_ELLIPSE) ** (2 * nodes - 2) * (_ELLIPSE**2 - 1))
        self.finished += total * radius + arb(0, error.upper())
        self.size += (size * radius).abs_upper()
        return True

    def run(self, lower: Place, upper: Place) -> tuple[arb, bool]:
        """The integral to about `bits` bits of ∫|f|, or to fewer if the work ran out, and whether it did."""
        self._add_interval(lower, upper)
        milestone, best = arb(2) ** -_LEAST_GOOD_BITS, None
        try:
            while self.pieces and not (error := self._top_priority()) <= self._tolerance():
                if error < self.size.mid() * milestone:
                    best, milestone = self._total(), error / self.size.mid() / 16
                self._refine_top()
        except OutOfWork:
            if best is None:
                raise
            return best, True
        return self._total(), False

    def _tolerance(self) -> arb:
        """No piece need be far better than the finished ones, whose error may come from the parameters."""
        return (self.size.mid() * arb(2) ** -self.bits).max(self.finished.rad() / 1024)

    def _total(self) -> arb:
        return sum((piece.enclosure for piece in self.pieces), self.finished)

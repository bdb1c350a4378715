"""Integrals against a density: the trapezoid rule, centred on the mass, after mapping each piece to the line.

The maps turn a power at an end into an exponential tail, and a further sinh shortens that tail. On such an
integrand each halving of the step doubles the digits; a kink or a jump stalls it, and is out of reach.
"""

import math
from collections.abc import Sequence
from functools import lru_cache
from itertools import count, pairwise

from mpmath import mp

from verify.reference.accuracy import Function, Integrands, OutOfReach, Real, Totals, weighted
from verify.reference.peaks import Peak, find_peaks

_MAX_NODES = 2500


class _Piece:
    """The integrands on one interval, as functions of a coordinate that runs over the whole line."""

    def __init__(self, log_density: Function, integrands: Integrands, lower: Real, upper: Real) -> None:
        self.log_density, self.integrands = log_density, integrands
        self.lower, self.upper = lower, upper
        self.has_lower, self.has_upper = mp.isfinite(lower), mp.isfinite(upper)
        self.is_logarithmic = self.has_lower or self.has_upper
        self.limit = 5e3 if self.is_logarithmic else 1e9
        self.peaks = find_peaks(self._log_size, self.limit)

    def terms(self, coordinate: Real) -> list[Real]:
        if abs(coordinate) > self.limit:
            raise OutOfReach("the integrand falls off too slowly")
        if not self.is_logarithmic:
            return weighted(self.integrands, coordinate, self.log_density(coordinate))
        if self.has_lower and self.has_upper:
            odds, length = mp.exp(-abs(coordinate)), self.upper - self.lower
            distance = length * odds / (1 + odds)
            end, offset = (self.lower, distance) if coordinate < 0 else (self.upper, -distance)
            log_slope = mp.log(length / (1 + odds) ** 2) - abs(coordinate)
        else:
            distance, log_slope = mp.exp(coordinate), coordinate
            end, offset = (self.lower, distance) if self.has_lower else (self.upper, -distance)
        # The density must be able to recover the distance from a singular end.
        lost_bits = max(0, mp.mag(end) - mp.mag(distance)) if end else 0
        with mp.extraprec(64 * ((lost_bits + 48) // 64)):
            point = end + offset
            return weighted(self.integrands, point, self.log_density(point) + log_slope)

    def _log_size(self, coordinate: float) -> float:
        size = mp.fsum(self.terms(mp.mpf(coordinate)), absolute=True)
        if not mp.isfinite(size):
            raise OutOfReach("the integrand is infinite or undefined at a node")
        return float(mp.log(size))


def integrals_between(
    log_density: Function, integrands: Integrands, cuts: Sequence[Real], digits: int
) -> list[Real]:
    """Integrate from the first cut to the last. Between two cuts everything must be smooth."""
    pieces = [_Piece(log_density, integrands, lower, upper) for lower, upper in pairwise(cuts)]
    if not any(piece.peaks for piece in pieces):
        raise OutOfReach("no mass was found")
    floor = max(peak.height for piece in pieces for peak in piece.peaks) - math.log(10) * (digits + 10)
    totals = Totals()
    for piece in pieces:
        if peaks := [peak for peak in piece.peaks if peak.height > floor]:
            totals.add(_trapezoid(piece, peaks, digits))
    return totals.sums


def _trapezoid(piece: _Piece, peaks: list[Peak], digits: int) -> list[Real]:
    _, centre, width = max(peaks)
    # Past a flat peak, a logarithmic coordinate still has features of unit size.
    scale = min(4 * width, 2.0) if piece.is_logarithmic else 4 * width
    totals = Totals()

    def add_node(position: float) -> list[Real]:
        sinh, cosh = _sinh_cosh(position, mp.prec)
        terms = [term * cosh for term in piece.terms(centre + scale * sinh)]
        totals.add(terms)
        return terms

    def steps_to_the_end(step: float) -> int:
        last_peak = max(math.asinh((peak.centre - centre) / scale) / step for peak in peaks)
        return next(n for n in count(1) if totals.is_negligible(add_node(n * step), tiny) and n > last_peak)

    tiny, settled = mp.mpf(10) ** -digits, mp.mpf(10) ** -(digits // 2)
    resolving_step = min(peak.width / math.hypot(scale, peak.centre - centre) for peak in peaks)
    step = 0.25
    add_node(0)
    first, last = -steps_to_the_end(-step), steps_to_the_end(step)
    while 2 * (last - first) <= _MAX_NODES:
        coarse = list(totals.sums)
        step, first, last = step / 2, 2 * first, 2 * last
        added = [add_node(index * step) for index in range(first + 1, last, 2)]
        # The coarse walk overshoots the mass, and later halvings need not pay for that.
        first += totals.is_negligible(added[0], tiny)
        last -= totals.is_negligible(added[-1], tiny)
        changes = [fine - 2 * old for fine, old in zip(totals.sums, coarse, strict=True)]
        if step <= resolving_step and totals.is_negligible(changes, settled):
            return [total * step * scale for total in totals.sums]
    raise OutOfReach("the quadrature does not settle")


@lru_cache(maxsize=8192)
def _sinh_cosh(position: float, precision: int) -> tuple[Real, Real]:
    return mp.sinh(position, prec=precision), mp.cosh(position, prec=precision)

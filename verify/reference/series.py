"""Infinite sums: term by term, with the tail of a slow, smooth series taken as an integral."""

from functools import cache
from itertools import pairwise

from mpmath import mp

from verify.reference.accuracy import Function, Integrands, OutOfReach, Real, Totals, weighted
from verify.reference.quadrature import integrals_between

_MAX_TERMS = 8192
_TERMS_AS_COSTLY_AS_AN_INTEGRAL = 256
_TERMS_BEFORE_THE_TAIL = 64


def sums_from(
    log_mass: Function, integrands: Integrands, start: Real, digits: int, smooth: bool
) -> list[Real]:
    """Sum over start, start + 1, and so on. `smooth` allows evaluation at complex points."""

    @cache
    def terms(index: int) -> list[Real]:
        point = mp.mpf(start + index)
        return weighted(integrands, point, log_mass(point))

    def rises(earlier: int, later: int) -> bool:
        return bool(mp.fsum(terms(later), absolute=True) > mp.fsum(terms(earlier), absolute=True))

    # Probing far ahead finds slow tails and late peaks, at which a look at the next terms would stop early.
    tiny = mp.mpf(10) ** -digits
    probes, probed = [0, *(2**power for power in range(_MAX_TERMS.bit_length()))], Totals()
    for probe in probes:
        probed.add(terms(probe))
    reach = max(
        (b for a, b in pairwise(probes) if rises(a, b) or not probed.is_negligible(terms(b), tiny / b)),
        default=1,
    )
    if reach == _MAX_TERMS and not smooth:
        raise OutOfReach("the series converges too slowly, or not at all")

    totals = Totals()
    for index in range(_MAX_TERMS):
        if smooth and reach >= _TERMS_AS_COSTLY_AS_AN_INTEGRAL and index == _TERMS_BEFORE_THE_TAIL:
            totals.add(_smooth_tail(log_mass, integrands, mp.mpf(start + index), digits))
            return totals.sums
        totals.add(terms(index))
        is_past_the_mass = index > reach and any(totals.sizes)
        if (
            is_past_the_mass
            and totals.is_negligible(terms(index), tiny / index)
            and not rises(index - 1, index)
        ):
            return totals.sums
    raise OutOfReach("the series converges too slowly, or not at all")


def _smooth_tail(log_mass: Function, integrands: Integrands, first: Real, digits: int) -> list[Real]:
    """Abel–Plana: Σ f(k) over k ≥ n is f(n)/2 + ∫ₙ^∞ f − 2·∫₀^∞ Im f(n + it) / (exp(2πt) − 1) dt."""

    def across(t: Real) -> list[Real]:
        point = mp.mpc(first, t)
        return [-2 * mp.im(term) for term in weighted(integrands, point, log_mass(point))]

    totals = Totals()
    totals.add([term / 2 for term in weighted(integrands, first, log_mass(first))])
    totals.add(integrals_between(log_mass, integrands, [first, mp.inf], digits))
    totals.add(integrals_between(lambda t: -mp.log(mp.expm1(2 * mp.pi * t)), across, [0, mp.inf], digits))
    return totals.sums

"""Infinite sums: term by term, with the tail of a slow, smooth series taken as an integral."""

from fractions import Fraction
from functools import cache
from itertools import pairwise

from mpmath import mp

from verify.reference.accuracy import Function, Integrands, OutOfReach, Real, Totals, weighted
from verify.reference.quadrature import integrals_between

_MAX_TERMS = 8192
_TERMS_AS_COSTLY_AS_AN_INTEGRAL = 256


def sums_from(
    log_mass: Function, integrands: Integrands, start: Real, digits: int, smooth: bool
) -> list[Real]:
    """Sum over start, start + 1, and so on. `smooth` allows evaluation between the integers."""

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
        totals.add(terms(index))
        is_past_the_mass = index > reach and any(totals.sizes)
        if (
            is_past_the_mass
            and totals.is_negligible(terms(index), tiny / index)
            and not rises(index - 1, index)
        ):
            return totals.sums
        if smooth and reach >= _TERMS_AS_COSTLY_AS_AN_INTEGRAL and index and index % (2 * digits + 16) == 0:
            corrections, errors = _end_corrections([terms(index - back) for back in range(digits + 1)])
            if corrections and totals.is_negligible(errors, mp.mpf(10) ** -(3 * digits // 4)):
                totals.add(corrections)
                totals.add(integrals_between(log_mass, integrands, [start + index, mp.inf], digits))
                return totals.sums
    raise OutOfReach("the series converges too slowly, or not at all")


def _end_corrections(latest_first: list[list[Real]]) -> tuple[list[Real], list[Real]]:
    """Gregory's formula: the sum over k > n less the integral from n, and its error, from the terms to n."""
    if not all(latest_first):
        return [], []
    corrections, errors = [], []
    for column in zip(*latest_first, strict=True):
        differences, parts = list(column), []
        for order in range(len(column)):
            coefficient = _gregory_coefficient(order + 1)
            parts.append(-differences[0] * coefficient.numerator / coefficient.denominator)
            differences = [later - earlier for later, earlier in pairwise(differences)]
        corrections.append(mp.fsum(parts))
        errors.append(mp.fsum(parts[-2:], absolute=True))
    return corrections, errors


@cache
def _gregory_coefficient(n: int) -> Fraction:
    """The coefficient of zⁿ in z / log(1 − z): 1/2, 1/12, 1/24 and so on from n = 1."""
    if n == 0:
        return Fraction(-1)
    return -sum((_gregory_coefficient(k) / (n + 1 - k) for k in range(n)), Fraction(0))

"""The family over ½·δ₀ + ½·(the law of exp(C)), as integrals over the standard Cauchy variable C."""

from mpmath import mp

from verify.reference.accuracy import Real


def _moment(b: Real, order: int) -> Real:
    """∫ s^order·exp(b·s) over the continuous half. It is cut where exp(b·s) is below exp(−e⁸)."""
    edge = -mp.log(-b)
    # The atan makes the Cauchy law uniform, which takes care of its slow left tail.
    cuts = [-mp.pi / 2, *sorted({mp.zero, *(mp.atan(edge + step) for step in (-64, -16, -4, 0, 2, 4))})]

    def scaled(angle: Real) -> Real:
        v = mp.tan(angle) - edge
        return mp.exp(order * v - mp.exp(v)) if v < 8 else mp.zero

    return mp.quad(scaled, [*cuts, mp.atan(edge + 8)]) / (2 * mp.pi * (-b) ** order)


def partition(b: Real) -> Real:
    """Z(b) = ∫ exp(b·s) over the base measure, for b ≤ 0."""
    return mp.one / 2 + _moment(b, 0) if b else mp.one


def variance(b: Real) -> Real:
    """The variance of the member with natural parameter b < 0."""
    mass = partition(b)
    return _moment(b, 2) / mass - (_moment(b, 1) / mass) ** 2

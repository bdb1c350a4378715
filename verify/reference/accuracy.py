"""The types of the reference, and its checks on its own rounding errors."""

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

from mpmath import mp

Real: TypeAlias = Any  # an mpf: mpmath is untyped
Point: TypeAlias = Any  # a Real, or a list of them
Function: TypeAlias = Callable[[Point], Real]
# Several integrands at once, so that they share the nodes and the evaluations of the density.
Integrands: TypeAlias = Callable[[Point], Sequence[Real]]

GUARD_DIGITS = 10


class OutOfReach(Exception):
    """The reference cannot compute this value reliably. That says nothing about the value."""


def is_rounding_error(difference: Real, scale: Real = 1) -> bool:
    """Whether a few roundings of inputs of size `scale`, at the current precision, explain `difference`."""
    return bool(abs(difference) <= 1024 * mp.eps * scale)


def despite_cancellation(compute: Callable[[], Real]) -> Real:
    """Evaluate a divergence, again with more digits if it is far smaller than the terms that form it."""
    value = compute()
    if value and abs(value) < 1e-6:
        with mp.extraprec(min(-mp.mag(value), mp.prec)):
            value = compute()
    return +value


def weighted(integrands: Integrands, point: Point, log_weight: Real) -> list[Real]:
    """The terms of a sum or quadrature at one point. Empty where there is no mass."""
    if log_weight == mp.ninf:
        return []
    if not mp.isfinite(log_weight):
        raise OutOfReach("the density is infinite or undefined at a node")
    weight = mp.exp(log_weight)
    return [weight * value for value in integrands(point)]


class Totals:
    """Running sums of several integrands, and of their sizes, against which errors are measured."""

    def __init__(self) -> None:
        self.sums: list[Real] = []
        self.sizes: list[Real] = []

    def add(self, terms: Sequence[Real]) -> None:
        """Add one term to each sum."""
        if not self.sums:
            self.sums, self.sizes = [mp.zero] * len(terms), [mp.zero] * len(terms)
        for index, term in enumerate(terms):
            self.sums[index] += term
            self.sizes[index] += abs(term)

    def is_negligible(self, errors: Sequence[Real], tolerance: Real) -> bool:
        """Whether each error is at most `tolerance` times the size of its integrand."""
        if not all(map(mp.isfinite, self.sizes)):
            raise OutOfReach("the integrand is infinite or undefined at a node")
        return all(abs(error) <= tolerance * size for error, size in zip(errors, self.sizes, strict=False))

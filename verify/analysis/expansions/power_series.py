"""Composes two polynomials in a small quantity u, in FLINT's own arithmetic."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import takewhile
from typing import Any

from flint import arb, arb_poly, fmpq, fmpq_poly

from verify.kernel.numbers.reals import ZERO, Finite


def valuation(coefficients: Sequence[Finite]) -> int:
    """The least degree above 0 whose coefficient may not be 0."""
    return next((k for k, c in enumerate(coefficients) if k and not c == 0), len(coefficients))  # noqa: SIM201


def composition(outer: Sequence[Finite], inner: Sequence[Finite], degree: int, u: arb) -> list[Finite]:
    """The coefficients of outer(inner(u)) below `degree`, and then a ball that holds the rest over u^degree.

    `inner` has no constant term. The first coefficients are exact, as far as they depend on no ball.
    """
    step, lowest = arb_poly(list(inner)), valuation(inner)
    total: Any = arb_poly()
    for k in reversed(range(len(outer))):
        # This is yet to be multiplied by inner^k, which lifts all from `kept` on to `degree` or beyond.
        total, kept = total * step + outer[k], max(degree - k * lowest, 0)
        if len(total) > kept + 1:
            total = total.truncate(kept) + arb_poly([total.right_shift(kept)(u)]).left_shift(kept)
    exact = _exact_start([ZERO, *outer[1:]], inner, degree)
    return [outer[0], *exact[1:], *(total[k] for k in range(max(len(exact), 1), degree + 1))]


def _rationals(coefficients: Sequence[Any]) -> list[fmpq]:
    return list(takewhile(lambda c: type(c) is fmpq, coefficients))


def _exact_start(outer: Sequence[Finite], inner: Sequence[Finite], degree: int) -> list[fmpq]:
    a, b, lowest = _rationals(outer), _rationals(inner), valuation(inner)
    if len(a) < len(outer):
        degree = min(degree, len(a) * lowest)
    if len(b) < len(inner):
        degree = min(degree, len(b) + (valuation(outer) - 1) * lowest)
    step, total = fmpq_poly(b), fmpq_poly()
    for k in reversed(range(min(len(a), degree // lowest + 1))):
        total = total.mul_low(step, degree - k * lowest) + a[k]
    return [total[k] for k in range(degree)]

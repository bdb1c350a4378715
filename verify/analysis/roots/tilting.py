"""Solves ∇A(b) = x for A(b) = log Σ wⱼ·exp(b·aⱼ), certified by an interval Newton step."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from typing import Literal

from flint import arb, arb_mat, ctx

from verify.kernel.numbers.reals import Finite, precision
from verify.kernel.numbers.truth import Undecided

_SEARCH_STEPS = 200
_MAX_CONDITION_BITS = 1 << 14


def centring_tilt(
    offsets: Sequence[Sequence[Finite]], weights: Sequence[Finite], condition_bits: int
) -> list[Finite]:
    """The b with Σ wⱼ·exp(b·cⱼ)·cⱼ = 0, for the offsets cⱼ = aⱼ − x.

    It minimises the strictly convex Σ wⱼ·exp(b·cⱼ), so it is unique. `condition_bits` estimates the bits
    that are lost because x is near a face of the hull; it affects only whether the search succeeds.
    """
    if condition_bits > _MAX_CONDITION_BITS:
        raise Undecided("a mean is too close to a face of the hull")
    bits = ctx.prec
    try:
        with precision(bits // 3 + condition_bits):
            tilt = _Objective(offsets, weights).search()
        with precision(bits + 2 * condition_bits + 32):
            return _Objective(offsets, weights).certify(tilt, bits + condition_bits)
    except ZeroDivisionError:
        raise Undecided("the covariance of a member could not be inverted") from None


class _Objective:
    """Σ wⱼ·exp(b·cⱼ), at the current precision. A tilt b is a column."""

    def __init__(self, offsets: Sequence[Sequence[Finite]], weights: Sequence[Finite]) -> None:
        self.rows = [[arb(entry) for entry in offset] for offset in offsets]
        self.offsets = arb_mat(self.rows)
        self.columns = self.offsets.transpose()
        self.weights = [arb(weight) for weight in weights]

    def _exponents(self, tilt: arb_mat) -> list[arb]:
        return list((self.offsets * tilt).entries())

    def _masses(self, tilt: arb_mat) -> list[arb]:
        return [w * exponent.exp() for w, exponent in zip(self.weights, self._exponents(tilt), strict=True)]

    def _newton_step(
        self, masses: list[arb], curvature_masses: list[arb], algorithm: Literal["approx"] | None = None
    ) -> arb_mat:
        pairs = zip(curvature_masses, self.rows, strict=True)
        hessian = self.columns * arb_mat([[mass * entry for entry in row] for mass, row in pairs])
        return -hessian.solve(self.columns * arb_mat(len(masses), 1, masses), algorithm=algorithm)

    def _direction(self, tilt: arb_mat) -> tuple[list[arb], arb_mat, list[arb]]:
        """The masses, an approximate Newton step, and what that step adds to the logarithm of each mass."""
        masses = self._masses(tilt)
        step = self._newton_step(masses, masses, "approx").mid()
        return masses, step, self._exponents(step)

    def search(self) -> arb_mat:
        tilt, previous = arb_mat(self.offsets.ncols(), 1), None
        for _ in range(_SEARCH_STEPS):
            masses, step, moves = self._direction(tilt)
            largest = max(move.abs_upper() for move in moves)
            if largest < 2**-10:
                return (tilt + step).mid()
            is_steady = previous is not None and largest > 0.5 and _are_alike(moves, previous)
            length = _safe_length(masses, moves)
            if is_steady:
                length += self._leap(tilt, step, moves)
            tilt, previous = (tilt + step * length).mid(), moves
        raise Undecided("the canonical parameter was not found")

    def _leap(self, tilt: arb_mat, step: arb_mat, moves: list[arb]) -> int:
        """How often Newton's method would repeat this step, as it does all along an exponential tail."""

        def is_repeated(count: int) -> bool:
            with suppress(ZeroDivisionError):
                return _are_alike(self._direction((tilt + step * count).mid())[2], moves)
            return False

        count, stride = 0, 4
        while stride < _MAX_CONDITION_BITS and is_repeated(count + stride):
            count, stride = count + stride, 2 * stride
        while (stride := stride // 2) > 2:
            count += stride * is_repeated(count + stride)
        return count

    def certify(self, tilt: arb_mat, bits: int) -> list[Finite]:
        for _ in range(bits.bit_length() + 2):
            masses = self._masses(tilt)
            step = self._newton_step(masses, masses)
            size = max(entry.abs_upper() for entry in step.entries())
            if size < arb(2) ** -bits or all(entry.contains(0) for entry in step.entries()):
                break
            tilt = (tilt + step).mid()
        # If the Newton step over a whole box stays in that box, it encloses the root.
        radius = 4 * size
        box = tilt + arb_mat([[arb(0, radius)]] * tilt.nrows())
        step = self._newton_step(self._masses(tilt), self._masses(box))
        if not all(abs(entry) <= radius for entry in step.entries()):
            raise Undecided("the canonical parameter could not be enclosed")
        return list((tilt + step).entries())


def _are_alike(moves: list[arb], others: list[arb]) -> bool:
    return all(abs(a - b) < 0.25 for a, b in zip(moves, others, strict=True))


def _safe_length(masses: list[arb], moves: list[arb]) -> arb:
    """A share of the step that lowers the objective, as any does that raises no mass more than e-fold."""
    length = (1 / max(arb(1), *(move.upper() for move in moves))).mid()
    terms = list(zip(masses, moves, strict=True))
    for _ in range(_MAX_CONDITION_BITS.bit_length()):
        if not (length < 0.5 and sum(mass * move * (2 * length * move).exp() for mass, move in terms) < 0):
            break
        length *= 2
    return length

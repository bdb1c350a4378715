"""Moves a point until it nearly solves a system. Nothing here is certain."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from typing import TypeAlias

from flint import arb, arb_mat, fmpq, fmpq_mat

from verify.analysis.roots.bracketing import Span
from verify.analysis.roots.systems import System
from verify.kernel.graph import free_variables
from verify.kernel.numbers.digits import to_digits
from verify.kernel.numbers.reals import PRECISIONS, ZERO, as_fraction, exact, precision
from verify.kernel.numbers.truth import Undecided, Undefined

_NO_VALUE = (Undecided, Undefined, ZeroDivisionError)
_SETTLED, _SAME = arb(2) ** -34, fmpq(1, 2**56)
_MOST_STEPS = 40
_SHARES = (1, fmpq(1, 4), fmpq(1, 32))
# In the coordinate of a `Span`.
_STRIDES = (0.25, 1, 2, 4, 12, 50, 250, 1500)
_DIGITS = 20
_MOST_BITS = 5000
_Values: TypeAlias = list[arb]


class Guesser:
    """The `spans` are where the unknowns may lie. With more unknowns than equations, all move a little."""

    def __init__(self, system: System, spans: Sequence[Span]) -> None:
        self._system, self._spans, self._size = system, spans, len(system.unknowns)
        self._is_square = self._size == len(system.equations)
        self._is_linear = set(system.unknowns).isdisjoint(free_variables(*system.slopes))

    def __call__(self, values: Sequence[fmpq]) -> list[fmpq] | None:
        """The unknowns near a solution, found from `values`. A rational solution mostly comes out exact."""
        with precision(PRECISIONS[0]):
            with suppress(*_NO_VALUE):
                if self._is_square and self._is_linear and (solution := self._exactly(values)):
                    return solution
            start = list(map(arb, values))
            found = self._by_newton(start)
            if found is None and self._size == 1 and (beside := self._bracketed(start)):
                found = self._by_newton(beside)
            if found is None or any(abs(x.man_exp()[1]) > _MOST_BITS for x in found):
                return None
            return [_short(x.fmpq()) for x in found]

    def _exactly(self, values: Sequence[fmpq]) -> list[fmpq] | None:
        size, found = self._size, [*self._system.gaps_at(values), *self._system.slopes_at(values)]
        entries = [x for x in found if isinstance(x, fmpq)]
        if len(entries) < len(found):
            return None
        moves = fmpq_mat(size, size, entries[size:]).solve(fmpq_mat(size, 1, entries[:size])).entries()
        return [x - move for x, move in zip(values, moves, strict=False)]

    def _gaps(self, values: _Values) -> tuple[arb, _Values]:
        """How far the equations are from holding, or NaN; and the gap of each."""
        try:
            gaps = list(map(arb, self._system.gaps_at(values)))
        except _NO_VALUE:
            return arb.nan(), []
        return sum(map(abs, gaps), arb(0)), gaps

    def _moves(self, values: _Values, gaps: _Values) -> _Values:
        slopes = arb_mat(len(gaps), self._size, self._system.slopes_at(values))
        column = arb_mat(len(gaps), 1, gaps)
        if self._is_square:
            return list(slopes.solve(column).entries())
        # The shortest step, where a coordinate that is close to an end counts as hard to move.
        rooms = [_room(x, span) ** 2 for x, span in zip(values, self._spans, strict=False)]
        scaled = arb_mat(
            [[x * room for x in row] for row, room in zip(slopes.transpose().tolist(), rooms, strict=True)]
        )
        return list((scaled * (slopes * scaled).solve(column)).entries())

    def _by_newton(self, values: _Values) -> _Values | None:
        """Gives up as soon as a step gains little."""
        others, (distance, gaps) = values[self._size :], self._gaps(values)
        for _ in range(_MOST_STEPS if gaps else 0):
            if not distance > 0:
                return [x.mid() for x in values[: self._size]] if distance.is_finite() else None
            try:
                moves = self._moves(values, gaps)
            except _NO_VALUE:
                return None
            pairs = list(zip(values, moves, self._spans, strict=False))
            if all(abs(move) <= _SETTLED * abs(x) for x, move, _ in pairs):
                return [(x - move).mid() for x, move, _ in pairs]
            for share in _SHARES[: 1 if self._size == 1 else None]:
                moved = [_kept_inside(x, (x - share * move).mid(), span) for x, move, span in pairs] + others
                nearer, new_gaps = self._gaps(moved)
                if nearer < distance * (1 - share / fmpq(8)):
                    values, distance, gaps = moved, nearer, new_gaps
                    break
            else:
                return None
        return None

    def _bracketed(self, values: _Values) -> _Values | None:
        """`values` with the one unknown close to a change of sign, on whichever side comes first."""
        span, others = self._spans[0], values[1:]

        def sign(coordinate: float) -> int:
            gaps = self._gaps([span.point(coordinate), *others])[1]
            return (gaps[0] > 0) - (gaps[0] < 0) if gaps else 0

        middle = _coordinate(values[0], span)
        known = dict.fromkeys((1, -1), (middle, sign(middle)))
        for stride in _STRIDES:
            for side, (near, before) in known.items():
                if not (after := sign(far := middle + side * stride)):
                    continue
                if before == -after:
                    while abs(far - near) > 1 / 64:
                        half = (near + far) / 2
                        near, far = (half, far) if sign(half) == before else (near, half)
                    return [span.point(near), *others]
                known[side] = far, after
        return None


def _distances(x: arb, span: Span) -> list[arb]:
    return [abs(x - end) for end in (span.lower, span.upper) if isinstance(end, fmpq)]


def _room(x: arb, span: Span) -> arb:
    return min([abs(x) + 1, *_distances(x, span)])


def _kept_inside(x: arb, target: arb, span: Span) -> arb:
    """`target`, or most of the way to the end that it lies beyond."""
    for end, side in ((span.lower, -1), (span.upper, 1)):
        if isinstance(end, fmpq) and side * (target - end) > 0:
            return (end + (x - end) / 16).mid()
    return target


def _coordinate(x: arb, span: Span) -> float:
    """About where `x` lies in the coordinate of `span`."""
    match _distances(x, span):
        case [below, above]:
            coordinate = (below / above).log()
        case [distance]:
            coordinate = distance.log() * (1 if isinstance(span.lower, fmpq) else -1)
        case _:
            coordinate = x.asinh()
    return float(coordinate) if coordinate.is_finite() else 0.0


def _short(x: fmpq) -> fmpq:
    """The simple fraction that `x` seems to be, or else its first digits."""
    simple = exact(as_fraction(x).limit_denominator(10**6))
    return simple if abs(simple - x) <= _SAME * abs(x) else to_digits(x, _DIGITS) if x else ZERO

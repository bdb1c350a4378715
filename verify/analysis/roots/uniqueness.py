"""Proves that an interval holds at most one root, by covering it with pieces of one sign or one direction."""

from __future__ import annotations

import math
from collections.abc import Callable
from contextlib import suppress
from itertools import groupby
from typing import NamedTuple, TypeAlias

from verify.analysis.ranges import Range, open_range, padded
from verify.analysis.roots.bracketing import Span
from verify.kernel.numbers import meter
from verify.kernel.numbers.reals import Infinity, Real
from verify.kernel.numbers.truth import MayNotExist, Undecided

# The fixed cost of a root covers the usual pieces, and the meter counts the others.
_USUAL_PIECES, _MAX_PIECES = 8, 300
_WORK_ON_RANGES = 4
_END_COORDINATE = 64
_OnRanges: TypeAlias = Callable[[Range], Range]


class _Piece(NamedTuple):
    """The function has one `sign` here, or else is strictly monotone in one `direction`."""

    span: Span
    sign: int
    direction: int


def isolate_root(value: _OnRanges, slope: _OnRanges, span: Span, size: int) -> tuple[Span, int]:
    """The part of `span` outside which there is no root, and the direction of the function on it.

    `size` is the number of operations in `slope`.
    """
    pieces = _cover(value, slope, span, size)
    runs = [list(run) for _, run in groupby(pieces, key=lambda piece: (piece.sign, piece.direction))]
    signs = [
        _end_sign(value, slope, span, -1),
        *(run[0].sign for run in runs),
        _end_sign(value, slope, span, 1),
    ]
    candidates = [
        (Span(run[0].span.lower, run[-1].span.upper), direction)
        for run, before, after in zip(runs, signs, signs[2:], strict=False)
        if (direction := run[0].direction) and direction not in (before, -after)
    ]
    if len(candidates) != 1:
        raise MayNotExist("there may be several roots" if candidates else "there is no root in the interval")
    return candidates[0]


def _cover(value: _OnRanges, slope: _OnRanges, span: Span, size: int) -> list[_Piece]:
    """Pieces from left to right. Each is judged with its inner ends, so that neighbours overlap."""
    pieces: list[_Piece] = []
    stack = [(span, -math.inf, math.inf)]
    for count in range(_MAX_PIECES):
        meter.work += _WORK_ON_RANGES * size * (count >= _USUAL_PIECES)
        part, start, stop = stack.pop()
        points = open_range(
            part.lower if start == -math.inf else padded(part.lower),
            part.upper if stop == math.inf else padded(part.upper),
        )
        sign = direction = 0
        with suppress(Undecided):
            sign = value(points).sign
            direction = 0 if sign else slope(points).sign
        if sign or direction:
            pieces.append(_Piece(part, sign, direction))
            if not stack:
                return pieces
            continue
        middle = _middle(start, stop)
        if abs(middle) > 2**16 or not part.holds(cut := span.point(middle)):
            break
        stack += [(Span(cut, part.upper), middle, stop), (Span(part.lower, cut), start, middle)]
    raise Undecided("the root could not be shown to be the only one")


def _middle(start: float, stop: float) -> float:
    if math.isinf(start):
        return 0 if math.isinf(stop) else 2 * stop - 1
    return 2 * start + 1 if math.isinf(stop) else (start + stop) / 2


def _end_sign(value: _OnRanges, slope: _OnRanges, span: Span, side: int) -> int:
    """The sign next to the lower (−1) or upper (1) end, or 0 if it is not known."""
    end: Real = span.upper if side > 0 else span.lower
    inner = span.point(side * _END_COORDINATE)
    with suppress(Undecided):
        if span.holds(inner) and (sign := value(open_range(*(inner, end)[::side])).sign):
            return sign
        # A root at the end itself is not in the interval, and the slope tells the sign beside it.
        if type(end) is not Infinity and (at_end := value(open_range(end, end))).is_point and not at_end.sign:
            around = open_range(padded(end), padded(end))
            value(around)
            return -side * slope(around).sign
    return 0

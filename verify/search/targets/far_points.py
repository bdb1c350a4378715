"""Points far beyond those that are drawn. A ball's exponent has no limit, where a rational's digits have."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from flint import arb, fmpq

from verify.kernel.graph import Cost, conjuncts
from verify.kernel.judge import BROKEN, Judge
from verify.kernel.numbers.digits import exact_text
from verify.kernel.operators.arithmetic import floor
from verify.kernel.statement import Formula
from verify.search.points.space import Coordinates, Space

# The magnitudes are 2^(2^k).
_TOWERS = (11, 13, 16, 24, 48, 256, 4096)
_LONGEST_WRITTEN = 13
_MOST_AXES = 6


def _ways_out(space: Space, start: Coordinates) -> Iterator[dict[int, tuple[int, int]]]:
    """For some axes, the sign of the coordinate and of its exponent: one axis at a time, then all."""
    for sign, side in ((1, 1), (-1, 1), (1, -1), (-1, -1)):
        axes = [
            index
            for index, ends in enumerate(space.ends(start)[:_MOST_AXES])
            if (ends[sign > 0] is None if side > 0 else not space.axes[index].integer)
        ]
        for group in dict.fromkeys([*((index,) for index in axes), tuple(axes)] if axes else []):
            yield dict.fromkeys(group, (sign, side))


def far_failure(formula: Formula, space: Space, starts: Sequence[Coordinates]) -> Coordinates | str | None:
    """A point that breaks a closed formula far out or very near 0, or in words one too long to write."""
    if formula.cost is not Cost.CLOSED or not space.is_plain:
        return None
    # These powers of 2 are integers, though too long to round.
    whole = {
        floor(entry) == entry for entry, axis in zip(formula.inputs, space.axes, strict=True) if axis.integer
    }
    conditions = [part for part in conjuncts(formula.admissible) if part not in whole]
    judge = Judge(formula.unrestricted(formula.conclusion, *conditions))
    for start in starts:
        for way in _ways_out(space, start):
            for k in _TOWERS:
                point: list[Any] = list(start)
                words = list(map(exact_text, start))
                for index, (sign, side) in way.items():
                    point[index] = sign * arb((1, side * 2**k))
                    words[index] = f"{'-' * (sign < 0)}2^({'-' * (side < 0)}2^{k})"
                if judge(point, judge.ladder[:1]) is not BROKEN:
                    continue
                if k <= _LONGEST_WRITTEN:
                    return [x if type(x) is fmpq else x.fmpq() for x in point]
                return ", ".join(f"{e.name} = {word}" for e, word in zip(formula.inputs, words, strict=True))
    return None

"""Makes the example of a fault short."""

from __future__ import annotations

import math
from collections.abc import Iterator
from itertools import islice

from verify.audit.judging import WRONG_VALUE, Case, Judge
from verify.audit.search.passes import CASE_WORK
from verify.audit.truth.layout import Floats

_TRIES, _LONG_TRIES = 200, 10
# Shrinking keeps an error this many times the allowance, so that the example stays convincing.
_CLEAR_EXCESS = 1000


def shrunk(judge: Judge, case: Case) -> Case:
    """A case of the same kind and region with shorter numbers."""
    layout = judge.reference.layout
    least = min(case.excess / 2, _CLEAR_EXCESS) if case.kind == WRONG_VALUE else 0
    least_ulps = min(case.ulps / 2, 1 / layout.format.unit / _CLEAR_EXCESS)
    tries, identity, work = 0, (case.kind, case.region), judge.work

    def length(floats: Floats) -> tuple[int, float]:
        if judge.reference.is_long:
            return len(set(floats)), 0
        digits = (layout.format.text(x).partition("e")[0].replace(".", "") for x in floats)
        sizes = (abs(math.log(abs(x))) for x in floats if 0 < abs(x) < math.inf)
        return sum(len(text.strip("-0")) for text in digits), sum(sizes)

    for index in [0] * 2 if judge.reference.is_long else [*range(len(case.floats))] * 2:
        is_long = judge.reference.is_long
        candidates = islice(_plainer(judge, case), _LONG_TRIES) if is_long else _simpler(case.floats, index)
        for floats in map(layout.settled, candidates):
            if floats is None or length(floats) >= length(case.floats):
                continue
            if tries + (judge.work - work) / CASE_WORK > _TRIES:
                return case
            tries, found = tries + 1, judge(floats)
            if not isinstance(found, Case) or (found.kind, found.region) != identity:
                continue
            if found.excess >= least and (least or found.ulps >= least_ulps):
                case = found
                break
    return case


def _simpler(floats: Floats, index: int) -> Iterator[list[float]]:
    """One entry made shorter, alone and together with those that are nearly equal to it."""
    old = floats[index]
    if math.isinf(old):
        yield [*floats[:index], 1, *floats[index + 1 :]]
    if not 0 < abs(old) < math.inf:
        return
    power = math.floor(math.log10(abs(old)))
    powers = [0, power // 2, power * 3 // 4, round(power, -2), round(power, -1), power]
    values = [math.copysign(float(f"1e{exponent}"), old) for exponent in powers]
    for new in dict.fromkeys([*values, *(float(f"{old:.{digits}e}") for digits in range(16))]):
        together = [new * (x / old) if abs(x - old) <= abs(old) / 100 else x for x in floats]
        alone = [*floats[:index], new, *floats[index + 1 :]]
        yield from [together, alone] if together != alone else [alone]


def _plainer(judge: Judge, case: Case) -> Iterator[list[float]]:
    """Long vectors that are constant, or nearly so, in rounded entries of their own."""
    rows = [case.floats[row.start : row.stop] for row in judge.reference.layout.rows]
    for digits in (0, 16):
        rounded = [[float(f"{x:.{digits}e}") for x in (row[0], row[-1], min(row), max(row))] for row in rows]
        for most, last in ((0, 0), (0, 1), (3, 3), (2, 3), (3, 2)):
            yield [
                x
                for row, own in zip(rows, rounded, strict=True)
                for x in [own[most]] * (len(row) - 1) + [own[last]]
            ]

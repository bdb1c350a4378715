"""Second-order steps from finite differences, which high precision makes accurate."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import combinations
from typing import TypeAlias

from flint import arb, arb_mat, fmpq

from verify.kernel.numbers.reals import ZERO, precision
from verify.search.points.space import Coordinates

# Infinite where there is none.
Height: TypeAlias = Callable[[Coordinates], arb]

LONGEST_COORDINATE = 3000
_PROBE = fmpq(1, 2**30)
_SETTLED = fmpq(1, 2**52)
_MOST_STEPS = 12


def rounded(value: arb, bits: int = 48) -> fmpq:
    """`value` to `bits` bits, or 0 if it is too large or too small to be a coordinate."""
    if not value.is_finite():
        return ZERO
    with precision(bits):
        mantissa, exponent = (+value.mid()).mid().man_exp()
    return mantissa * fmpq(2) ** exponent if abs(exponent) < LONGEST_COORDINATE else ZERO


def shifted(coordinates: Coordinates, shifts: Mapping[int, fmpq]) -> Coordinates:
    """`coordinates`, with those in `shifts` moved by as much."""
    return [x + shifts[index] if index in shifts else x for index, x in enumerate(coordinates)]


def _newton_steps(
    height: Height, coordinates: Coordinates, here: arb, scales: Mapping[int, fmpq], dampings: Sequence[int]
) -> Iterator[tuple[Coordinates, bool]]:
    """Newton's step along the axes in `scales`, damped by 2^-each, and whether it leads uphill."""
    probes = {index: scale * _PROBE for index, scale in scales.items()}
    ahead = {index: height(shifted(coordinates, {index: probe})) for index, probe in probes.items()}
    behind = {index: height(shifted(coordinates, {index: -probe})) for index, probe in probes.items()}
    free = [index for index in probes if (ahead[index] + behind[index]).is_finite()]
    if not free:
        return
    hessian = arb_mat(len(free), len(free))
    for row, i in enumerate(free):
        hessian[row, row] = ahead[i] + behind[i] - 2 * here
    for (row, i), (column, j) in combinations(enumerate(free), 2):
        both = height(shifted(coordinates, {i: probes[i], j: probes[j]}))
        hessian[row, column] = hessian[column, row] = both - ahead[i] - ahead[j] + here
    descent = arb_mat([[(behind[index] - ahead[index]) / 2] for index in free])
    size = sum((abs(entry) for entry in (*hessian.entries(), *(descent * _PROBE).entries())), arb(0))
    for bits in dampings if size.is_finite() and size > 0 else ():
        damped = hessian.mid()
        for row in range(len(free)):
            damped[row, row] += size / 2**bits
        step = damped.solve(descent, nonstop=True, algorithm="approx").entries()
        moves = {index: rounded(entry * probes[index]) for index, entry in zip(free, step, strict=True)}
        is_uphill = sum(a * b for a, b in zip(step, descent.entries(), strict=True)) < 0
        yield [moves.get(index, ZERO) for index in range(len(coordinates))], is_uphill


def newton_directions(
    height: Height, coordinates: Coordinates, here: arb, scales: Mapping[int, fmpq]
) -> Iterator[Coordinates]:
    """Steps downhill, first barely damped and then more. Against negative curvature Newton's points up."""
    for step, is_uphill in _newton_steps(height, coordinates, here, scales, (64, 26, 10, 2)):
        yield [-move for move in step] if is_uphill else step


def stationary_point(height: Height, start: Coordinates, scales: Mapping[int, fmpq]) -> Coordinates | None:
    """A point near `start` where `height` is level, if Newton's method settles on one."""
    coordinates, before = start, None
    for attempt in range(_MOST_STEPS):
        # The damping keeps it from sliding along a whole curve of such points.
        step, _ = next(_newton_steps(height, coordinates, height(coordinates), scales, (22,)), ([], False))
        size = max((abs(move / scales[index]) for index, move in enumerate(step) if move), default=ZERO)
        if not step or (attempt > 3 and before and size > before / 2):
            return None
        coordinates, before = shifted(coordinates, dict(enumerate(step))), size
        if size < _SETTLED:
            return coordinates
    return None


def toward_zero(height: Height, coordinates: Coordinates, index: int, scale: fmpq) -> Coordinates:
    """Move one coordinate to a zero of `height` by Schröder's method, which suits any multiplicity."""
    for _ in range(7):
        probe = scale * _PROBE
        behind, here, ahead = (height(shifted(coordinates, {index: k * probe})) for k in (-1, 0, 1))
        slope = (ahead - behind) / 2
        move = rounded(-probe * here * slope / (slope * slope - here * (ahead + behind - 2 * here)))
        if not move:
            break
        coordinates, scale = shifted(coordinates, {index: move}), abs(move) * _PROBE
    return coordinates

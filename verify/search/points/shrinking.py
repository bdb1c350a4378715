"""Shortens the numbers of a witness while it stays one."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from flint import fmpq

from verify.kernel.numbers.digits import exact_text, magnitude, to_digits
from verify.kernel.numbers.reals import ONE, ZERO, as_fraction, exact
from verify.search.points.space import Coordinates, Space

_FAVOURITES = [
    exact(text)
    for text in ("1", "2", "0", "3", "4", "5", "-1", "-2", "1/2", "1/3", "1/4", "2/3", "3/4", "0.1", "10")
]
_RANK = {exact_text(value): rank for rank, value in enumerate(_FAVOURITES)}
_DIGITS = (1, 2, 3, 4, 5, 7, 9, 12, 16, 21, 31, 46, 71)
_MOST_NEIGHBOURS = 3


def _roundings(x: fmpq) -> list[fmpq]:
    """Short numbers close to `x`, as decimals and as fractions."""
    if not x:
        return []
    found = [to_digits(x, digits, upward=upward) for digits in _DIGITS for upward in (False, True)]
    return list(dict.fromkeys(found + convergents(x)))


def convergents(x: fmpq) -> list[fmpq]:
    """The best fractions for `x` with ever more digits, counted from its first."""
    unit = fmpq(10) ** magnitude(x) if x and abs(magnitude(x)) > 2 else ONE
    return [
        unit * exact(as_fraction(x / unit).limit_denominator(10**digits)) for digits in (1, 2, 4, 7, 12, 20)
    ]


def _rescalings(x: fmpq) -> list[fmpq]:
    """Powers of ten on the way from `x` to ±1."""
    exponent = magnitude(x)
    steps = {0, exponent // 8, exponent // 4, exponent // 2, 3 * exponent // 4, 9 * exponent // 10, exponent}
    return [fmpq(10) ** step * (1 if x > 0 else -1) for step in sorted(steps, key=abs)] if x else []


def length(x: fmpq) -> int:
    return len(exact_text(x))


def _moves(space: Space, coordinates: Coordinates, index: int) -> Iterator[Coordinates]:
    x = coordinates[index]
    others = [value for position, value in enumerate(coordinates) if position != index]
    anchors = sorted(others, key=lambda other: abs(other - x))[:_MOST_NEIGHBOURS]
    anchors += [end for end in space.ends(coordinates)[index] if end is not None] + _roundings(x)[:4]
    simpler = [*_FAVOURITES, *_roundings(x), *_rescalings(x)]
    beside = [
        a + gap for a in dict.fromkeys(anchors) for gap in (ZERO, *_rescalings(x - a), *_roundings(x - a)[:8])
    ]
    for value in dict.fromkeys(simpler + beside):
        yield [value if position == index else other for position, other in enumerate(coordinates)]
    # Where only the difference or the ratio of close values matters, they have to move together.
    close = [abs(other - x) * 4 <= abs(x) for other in coordinates]
    for value in simpler if x and others else ():
        if sum(close) > 1:
            yield [
                other + value - x if moves else other for other, moves in zip(coordinates, close, strict=True)
            ]
        yield [other * value / x for other in coordinates]


def shrink(
    space: Space, coordinates: Coordinates, is_witness: Callable[[Coordinates], bool], attempts: int
) -> Coordinates:
    """A witness with shorter numbers, off the boundary where that is possible."""

    # By identity, as hashing a rational is slow. Each entry keeps its number alive.
    sizes: dict[int, tuple[int, int, fmpq]] = {}

    def complexity(candidate: Coordinates) -> tuple[int, ...]:
        on_boundary = digits = rank = 0
        for axis, value, ends in zip(space.axes, candidate, space.ends(candidate), strict=True):
            if id(value) not in sizes:
                text = exact_text(value)
                sizes[id(value)] = len(text), _RANK.get(text, len(_RANK) + value.height_bits()), value
            on_boundary += not axis.integer and any(end is not None and value == end for end in ends)
            digits, rank = digits + sizes[id(value)][0], rank + sizes[id(value)][1]
        return on_boundary, digits, rank

    tried: set[tuple[str, ...]] = set()
    improved = True
    while improved:
        improved = False
        for index in range(len(coordinates)):
            current = complexity(coordinates)
            ranked = sorted(
                ((complexity(move), move) for move in _moves(space, coordinates, index)), key=lambda m: m[0]
            )
            for rank, move in ranked:
                if rank >= current:
                    break
                key = tuple(map(str, move))
                if key in tried:
                    continue
                if len(tried) >= attempts:
                    return coordinates
                tried.add(key)
                if is_witness(move):
                    coordinates, improved = move, True
                    break
    return coordinates

"""The sizes of vectors and matrices that a claim is tried at."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from itertools import combinations, islice, product
from typing import TypeAlias

from verify.errors import InputError
from verify.syntax.typed import limits

DEFAULT_SIZES = "2..8"
# One size for all, or one for each axis of each variable in turn.
Size: TypeAlias = int | Sequence[int]
_MOST_PROBES, _MOST_COMBINATIONS = 300, 16


def read_sizes(text: str, largest: int) -> list[int]:
    sizes: set[int] = set()
    for part in text.split(","):
        found = re.fullmatch(r"\s*([0-9]{1,9})\s*(?:(?:\.\.\.?|[-–…])\s*([0-9]{1,9})\s*)?", part)
        if not found or not 1 <= int(found[1]) <= int(found[2] or found[1]) <= largest:
            raise InputError(f"--dim takes sizes from 1 to {largest}, as in 4, 2..8 or 2,3,5")
        sizes.update(range(int(found[1]), int(found[2] or found[1]) + 1))
    if sum(size > limits.DIMENSION for size in sizes) > limits.LONG_SIZES:
        raise InputError(
            f"--dim takes at most {limits.LONG_SIZES} sizes above {limits.DIMENSION}, as in 2..8,1000"
        )
    return sorted(sizes)


def axes_of(shapes: Mapping[str, str]) -> list[str]:
    """The variable of each axis that has a size of its own."""
    return [name for name, shape in shapes.items() for _ in range(2 if shape == "matrix" else 1)]


def tied_axes(count: int, small: int, has_meaning: Callable[[list[int]], bool]) -> list[list[int]]:
    """The least groups of axes that the claim lets be longer, and also shorter, than the rest."""
    groups, free, probes = [], list(range(count)), 0
    for length in range(1, count // 2 + 1):
        for group in islice(combinations(free, length), max(_MOST_PROBES - probes, 0)):
            if set(group) < set(free):
                probes += 1
                sizes = (
                    [small + ((axis in group) == longer) for axis in range(count)] for longer in (True, False)
                )
                if all(map(has_meaning, sizes)):
                    groups.append(list(group))
                    free = [axis for axis in free if axis not in group]
    return sorted([*groups, free])


def combined(groups: Sequence[Sequence[int]], sizes: Sequence[int]) -> tuple[list[list[int]], bool]:
    """A size for each axis, in several ways, and whether these are all the ways."""
    is_whole = len(sizes) ** len(groups) <= _MOST_COMBINATIONS
    chosen = list(islice(product(sizes if is_whole else sizes[:2], repeat=len(groups)), _MOST_COMBINATIONS))
    if not is_whole:
        # Beside the small ones: all alike, and each group far longer than the others.
        chosen = chosen[: _MOST_COMBINATIONS // 2] + [
            (size,) * len(groups) for size in (sizes[len(sizes) // 2], sizes[-1])
        ]
        chosen += [
            tuple(sizes[-1 if own == long else 0] for own in range(len(groups)))
            for long in range(len(groups))
        ]
    group_of = {axis: index for index, group in enumerate(groups) for axis in group}
    return [[way[group_of[axis]] for axis in sorted(group_of)] for way in dict.fromkeys(chosen)], is_whole

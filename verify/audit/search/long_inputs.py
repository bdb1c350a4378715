"""Vectors of hundreds or thousands of entries, drawn after the pattern of short ones."""

from __future__ import annotations

import math
from collections.abc import Iterator
from random import Random

from verify.audit.search.inputs import Inputs
from verify.audit.truth.layout import Floats, Layout


def _pattern(random: Random, short: int, size: int) -> list[tuple[int, int, float]]:
    """For each long entry, the two short entries that it lies between, and where."""
    choice, some = random.random(), random.sample(range(short), random.choice((2, short)))
    if choice < 0.3:
        # All are equal, but for a few, which like the ends.
        pattern = [(some[0], some[0], 0.0)] * size
        for place in random.sample([0, -1, -1, random.randrange(size)], random.randrange(3)):
            pattern[place] = some[1], some[1], 0.0
        return pattern
    share = random.random if choice < 0.85 else float
    pattern = [(random.choice(some), random.choice(some), share()) for _ in range(size)]
    return sorted(pattern) if random.random() < 0.25 else pattern


def _between(a: float, b: float, share: float) -> float:
    return a * (1 - share) + b * share if a != b and math.isfinite(a) and math.isfinite(b) else a


def long_draws(model: Inputs, layout: Layout, random: Random) -> Iterator[Floats | None]:
    """All vectors of one input have the same pattern, which keeps a condition such as p <= q."""
    short, size = (max(map(len, of.rows)) for of in (model.layout, layout))
    while True:
        if (drawn := model.moderate() if random.random() < 0.3 else model.draw()) is None:
            continue
        pattern, entries = _pattern(random, short, size), list[float]()
        for row in model.layout.rows:
            values = drawn[row.start : row.stop]
            entries += (
                [_between(values[a], values[b], share) for a, b, share in pattern] if row[1:] else values
            )
        yield layout.settled(entries)

"""How long an exact number may grow before a ball takes its place. Either holds the true value."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from flint import ctx, fmpz

from verify.kernel.numbers import meter

MAX_EXACT_BITS = 1 << 17
# At this precision, a sum keeps as much exact as a case can afford that balls did not decide.
EXACTING_PRECISION = 1024
# Arithmetic on rationals of this many bits costs about one operation more than on short ones.
_UNIT_BITS = 400

# How often the present term is computed: the product of the lengths of the sums around it.
_repeats = 1
_longest = MAX_EXACT_BITS


@contextmanager
def repeated(times: int) -> Iterator[int]:
    """Scope the terms of a sum. Gives their number, times that of the sums around it.

    They share an allowance of work on long rationals, which grows with the precision.
    """
    global _repeats, _longest
    before = _repeats, _longest
    _repeats *= max(times, 1)
    share = ctx.prec**2 / 16 / _repeats
    _longest = min(max(4 * ctx.prec, int(_UNIT_BITS * share ** (2 / 3))), MAX_EXACT_BITS)
    try:
        yield _repeats
    finally:
        _repeats, _longest = before


def stays_exact(bits: int | fmpz) -> bool:
    """Whether a rational of so many bits is worth keeping. Within a sum, its cost or its loss is metered."""
    if _repeats == 1 or bits <= 128:
        return bits <= MAX_EXACT_BITS
    if bits > _longest:
        meter.roundings += 1
        return False
    meter.work += int(2 * (int(bits) / _UNIT_BITS) ** 1.5)
    return True

"""Draws floats across their whole range, and moves them to where code tends to go wrong."""

from __future__ import annotations

import inspect
import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from random import Random
from types import CodeType
from typing import Any

from flint import arb

from verify.audit.reference import Floats, Reference
from verify.search.points.sampling import Sampler
from verify.search.points.space import Coordinates, Space

# Code often loops up to an integer argument, so one is larger only if the stated bounds are.
_USUAL_INTEGERS = 100_000
_MOST_CONSTANTS = 60
_CALL_DEPTH = 3


def constants_in(function: Callable[..., Any], depth: int = _CALL_DEPTH) -> list[float]:
    """The numbers that a Python function and its helpers mention: its branches may switch there."""
    function = getattr(function, "__func__", getattr(function, "func", function))
    with suppress(ValueError):
        function = inspect.unwrap(function)
    if not inspect.isfunction(function) or not depth:
        return []
    mentioned: list[Any] = [function.__code__, *(function.__defaults__ or ())]
    mentioned += (function.__kwdefaults__ or {}).values()
    for cell in function.__closure__ or ():
        with suppress(ValueError):
            mentioned.append(cell.cell_contents)
    found: list[float] = []
    for item in mentioned:
        if isinstance(item, CodeType):
            mentioned += [*item.co_consts, *map(function.__globals__.get, item.co_names)]
        elif isinstance(item, int | float) and 0 < abs(item) < 1e308:
            found.append(float(item))
        elif inspect.isfunction(item):
            found += constants_in(item, depth - 1)
    return list(dict.fromkeys(found))[:_MOST_CONSTANTS]


class Inputs:
    """Draws and moves the inputs of an audit. A method gives None if it leaves the range of the format."""

    def __init__(self, reference: Reference, constants: Sequence[float], random: Random) -> None:
        self._reference, self._random, self._format = reference, random, reference.format
        self._space = Space(reference.formula)
        self._sampler = Sampler(reference.formula, self._space, random)
        self._ranges = [
            (
                -math.inf if lower is None else float(arb(lower)),
                math.inf if upper is None else float(arb(upper)),
            )
            for lower, upper in (axis.fixed_ends or (None, None) for axis in self._space.axes)
        ]
        ends = [end for pair in self._ranges for end in pair if math.isfinite(end)]
        own = [float(arb(landmark)) for landmark in self._sampler.landmarks]
        self._landmarks = [*own, *ends, *constants]
        self._most_integer = min(max([_USUAL_INTEGERS, *(10 * abs(end) for end in ends)]), 2.0**53)
        largest, tiny = self._format.largest, self._format.tiny
        normal = tiny / self._format.unit / 2
        self._extremes = [0, tiny, normal, largest, largest / 2, math.sqrt(largest), math.sqrt(normal)]
        # Where exp overflows, underflows or is lost beside 1.
        self._switches = [abs(math.log(x)) for x in (largest, tiny, normal, self._format.unit)]

    def moderate(self) -> Floats | None:
        """An input of ordinary size."""
        return self.settled(self._floats(self._sampler.draw_moderate()))

    def draw(self) -> Floats | None:
        """An input of any size, often at a place where code tends to go wrong."""
        choice = self._random.random()
        drawn = self._floats(self._sampler.draw_moderate() if choice < 0.3 else self._sampler.draw())
        entries, shared = list(drawn), self._extreme()
        for index, entry in enumerate(drawn):
            if choice > 0.94:
                entries[index] = math.copysign(shared * self._random.uniform(0.5, 1), entry)
            elif choice > 0.88 or abs(entry) > self._format.largest:
                entries[index] = math.copysign(self._extreme(), entry)
        for _ in range(self._random.choice((1, 1, 2) if choice < 0.3 else (0, 0, 1, 2))):
            self._jump(entries)
        for index, (lower, upper) in enumerate(self._ranges):
            if not lower <= entries[index] <= upper:
                entries[index] = drawn[index]
        return self.settled(entries, on_grid=self._random.random() < 0.4)

    def step(self, floats: Floats) -> Floats | None:
        """A random neighbour of `floats`, for the climb toward the largest error."""
        entries, choice = list(floats), self._random.random()
        index = self._random.randrange(len(entries))
        factor = 2 ** self._random.gauss(0, self._random.choice((0.1, 1, 8)))
        if choice < 0.2:
            self._jump(entries)
        elif choice < 0.4:
            entries[index] *= factor
        elif choice < 0.55:
            entries = [entry * factor for entry in entries]
        elif choice < 0.8:
            others = [*entries[:index], *entries[index + 1 :], *self._landmarks]
            anchor = min(others, key=lambda other: abs(other - entries[index]))
            entries[index] = anchor + (entries[index] - anchor) * factor
        else:
            entries[index] = self._beside(entries[index], self._gap())
        return self.settled(entries, on_grid=self._random.random() < 0.4)

    def settled(self, entries: Sequence[float], *, on_grid: bool = False) -> Floats | None:
        """`entries` in the format. Probabilities sum to 1 as nearly as can be, or `on_grid` exactly."""
        entries = list(entries)
        if not all(abs(entry) <= self._format.largest for entry in entries):
            return None
        for row in self._reference.unit_sums:
            shares = entries[row.start : row.stop]
            mass = sum(shares)
            if min(shares) < 0 or not 0 < mass < math.inf:
                return None
            if abs(mass - 1) > 1e-3:
                shares = [share / mass for share in shares]
            if on_grid:
                shares = [round(share / self._format.unit) * self._format.unit for share in shares]
            shares = [self._format.rounded(share) for share in shares]
            largest = shares.index(max(shares))
            shares[largest] = math.fsum([1, shares[largest], *(-share for share in shares)])
            entries[row.start : row.stop] = shares
        for index, whole in enumerate(self._reference.is_integer):
            if whole and abs(entries[index]) > self._most_integer:
                return None
            # Adding 0 turns -0.0 into 0.0, which the formula cannot tell apart.
            entries[index] = (round(entries[index]) if whole else self._format.rounded(entries[index])) + 0.0
        return tuple(entries)

    def _floats(self, coordinates: Coordinates) -> list[float]:
        return [float(arb(entry)) for entry in self._space.point(coordinates)]

    def _gap(self) -> float:
        return 2 ** -self._random.uniform(0, self._format.bits)

    def _beside(self, value: float, gap: float) -> float:
        return value + self._random.choice((-1, 1)) * gap * (value or 1)

    def _extreme(self) -> float:
        random, format = self._random, self._format
        choice = random.random()
        if choice < 0.35:
            return 2 ** random.uniform(format.least, math.log2(format.largest) - 1e-3)
        if choice < 0.5:
            return format.largest * self._gap()
        extreme = random.choice(self._extremes) * random.choice((1, 2 ** random.gauss(0, 2)))
        return min(extreme, format.largest)

    def _jump(self, entries: list[float]) -> None:
        random, choice = self._random, self._random.random()
        index, rows = random.randrange(len(entries)), self._reference.rows
        sign = math.copysign(1, entries[index])
        if choice < 0.35 and len(entries) > 1:
            # Nearly equal arguments, or nearly equal entries of one.
            row, model = random.sample(rows, 2) if len(rows) > 1 else (rows[0], rows[0])
            sources = model if len(row) == len(model) and row != model else [random.choice(model)] * len(row)
            gap = self._gap() if random.random() < 0.9 else 0
            for target, source in zip(row, sources, strict=True):
                entries[target] = entries[source] * (1 + gap * random.uniform(-1, 1))
        elif choice < 0.6:
            landmark = random.choice(self._landmarks) * random.choice((1, 1, 1, -1))
            entries[index] = self._beside(
                landmark, random.choice((0, self._gap(), self._gap(), random.random()))
            )
        elif choice < 0.75:
            entries[index] = sign * self._extreme()
        elif choice < 0.85:
            entries[index] = sign * self._beside(random.choice(self._switches), random.random() ** 3)
        else:
            entries[index] = sign * 10 ** random.uniform(*random.choice(((-20, 20), (-6, 6), (-1, 3))))

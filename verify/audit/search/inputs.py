"""Draws floats across their whole range, and moves them to where code tends to go wrong."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import lru_cache
from itertools import islice
from random import Random

from flint import arb, fmpq

from verify.audit.truth.layout import Floats
from verify.audit.truth.reference import Reference
from verify.kernel.graph import as_condition
from verify.kernel.numbers.reals import ZERO, as_fraction
from verify.kernel.statement import Formula
from verify.search.points.sampling import Sampler
from verify.search.points.space import Coordinates, Space
from verify.search.points.sweep import Sweep

# Code often loops up to an integer argument, so one is larger only if the stated bounds are.
_USUAL_INTEGERS = 100_000
_INFINITE_SHARE = 0.25
# A domain is thin if fewer of so many draws than this lie in it.
_TRIAL_DRAWS, _LEAST_ADMITTED = 200, 10


@lru_cache(maxsize=16)
def _footholds(formula: Formula) -> list[Coordinates]:
    """Points of a domain that draws seldom hit."""
    if not formula.hypotheses:
        return []
    sweep = Sweep(Formula(formula.variables, formula.hypotheses, as_condition(True)), "footholds")
    points = map(sweep.space.point, islice(sweep.sampler, _TRIAL_DRAWS))
    if sum(map(sweep.judge.admits, points)) < _LEAST_ADMITTED:
        sweep.find_foothold()
    return sweep.sampler.footholds


class Inputs:
    """Draws and moves the inputs of an audit. A method gives None if it leaves the range of the format."""

    def __init__(self, reference: Reference, constants: Sequence[float], random: Random) -> None:
        self.layout, self._random, self._format = reference.model, random, reference.format
        self._space = Space(reference.formula)
        self._sampler = Sampler(reference.formula, self._space, random)
        self._sampler.add_footholds(_footholds(reference.formula))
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
        normal = self._format.normal
        self._extremes = [0, tiny, normal, largest, largest / 2, math.sqrt(largest), math.sqrt(normal)]
        # Where exp overflows, underflows or is lost beside 1.
        self._switches = [abs(math.log(x)) for x in (largest, tiny, normal, self._format.unit)]

    def moderate(self) -> Floats | None:
        """An input of ordinary size."""
        return self.settled(self._floats(self._sampler.draw_moderate()))

    def within(self, shares: Sequence[float], reach: int, is_two_sided: bool) -> Floats | None:
        """The input at these `shares` of a box, which reaches so far from the domain's point nearest to 0."""
        coordinates: Coordinates = []
        entries: list[fmpq] = []
        for block in self._space.blocks:
            for axis, share in zip(self._space.axes[block.span], shares[block.span], strict=True):
                lower, upper = axis.ends(entries)
                centre = (
                    lower
                    if lower is not None and lower > 0
                    else upper
                    if upper is not None and upper < 0
                    else ZERO
                )
                start = centre - reach * (is_two_sided or (upper is not None and upper <= 0))
                start, stop = max(start, start if lower is None else lower), centre + reach
                stop = stop if upper is None else min(stop, upper)
                coordinates.append(start + (stop - start) * fmpq(round(share * 10**5), 10**5))
            entries += block.domain.place(coordinates[block.span])
        return self.settled([float(as_fraction(entry)) for entry in entries])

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
        if (ends := self.layout.infinities) and self._random.random() < _INFINITE_SHARE:
            count = self._random.choice((1, self._random.randint(1, len(ends))))
            entries = drawn if self._random.random() < 0.5 else entries
            for index, end in self._random.sample(ends, count):
                entries[index] = end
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
        if any(
            whole and abs(x) > self._most_integer
            for x, whole in zip(entries, self.layout.is_integer, strict=True)
        ):
            return None
        return self.layout.settled(entries, on_grid=on_grid)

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
        index, rows = random.randrange(len(entries)), self.layout.rows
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

"""How the arguments of an audit lie in one flat tuple of floats."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

from flint import fmpq

from verify.audit.formats import Format
from verify.kernel.numbers.reals import INF, NEG_INF, ZERO, Real

# The entries of all arguments, in the order of the variables. Integers are whole floats.
Floats: TypeAlias = tuple[float, ...]


@dataclass(frozen=True, eq=False)
class Layout:
    format: Format
    # Of each variable, in order.
    shapes: Mapping[str, tuple[int, ...]]
    integers: frozenset[str]
    # The variables whose rows sum to 1.
    probabilities: frozenset[str]
    # Each entry that may be infinite, with that infinity.
    infinities: Sequence[tuple[int, float]]

    @cached_property
    def names(self) -> list[str]:
        """The variable of each entry."""
        return [name for name, shape in self.shapes.items() for _ in range(math.prod(shape))]

    @cached_property
    def vectors(self) -> list[str]:
        return [name for name, shape in self.shapes.items() if shape]

    @cached_property
    def is_integer(self) -> list[bool]:
        return [name in self.integers for name in self.names]

    @cached_property
    def rows(self) -> list[range]:
        """The entries of each argument, or of each row of a matrix."""
        rows = [range(0)]
        for shape in self.shapes.values():
            for _ in range(math.prod(shape[:-1])):
                rows.append(range(rows[-1].stop, rows[-1].stop + math.prod(shape[-1:])))
        return rows[1:]

    @cached_property
    def unit_sums(self) -> list[range]:
        return [row for row in self.rows if self.names[row.start] in self.probabilities]

    @cached_property
    def _infinities(self) -> frozenset[tuple[int, float]]:
        return frozenset(self.infinities)

    def settled(self, entries: Sequence[float], *, on_grid: bool = False) -> Floats | None:
        """`entries` in the format, if they fit it. Probabilities sum to about 1, or `on_grid` exactly."""
        entries, format = list(entries), self.format
        if not all(abs(x) <= format.largest or (at, x) in self._infinities for at, x in enumerate(entries)):
            return None
        for row in self.unit_sums:
            shares = entries[row.start : row.stop]
            mass = sum(shares)
            if min(shares) < 0 or not 0 < mass < math.inf:
                return None
            if abs(mass - 1) > 1e-3:
                shares = [share / mass for share in shares]
            if on_grid:
                shares = [round(share / format.unit) * format.unit for share in shares]
            shares = list(map(format.rounded, shares))
            largest = shares.index(max(shares))
            shares[largest] = math.fsum([1, shares[largest], *(-share for share in shares)])
            if shares[largest] < 0:
                return None
            entries[row.start : row.stop] = shares
        pairs = zip(entries, self.is_integer, strict=True)
        # Adding 0 turns -0.0 into 0.0, which the formula cannot tell apart.
        return tuple(format.rounded(round(x) if whole else x) + 0.0 for x, whole in pairs)

    def point(self, floats: Floats) -> tuple[list[Real], bool]:
        """The exact point that `floats` stand for, and whether it is these very numbers.

        Floats seldom sum to exactly 1, so a probability vector is divided by its sum.
        """
        point: list[Any] = [
            fmpq(*x.as_integer_ratio()) if math.isfinite(x) else INF if x > 0 else NEG_INF for x in floats
        ]
        is_literal = True
        for row in self.unit_sums:
            mass = sum(point[row.start : row.stop], ZERO)
            if mass != 1:
                is_literal = False
                point[row.start : row.stop] = [point[index] / mass for index in row]
        return point, is_literal

    def _by_variable(self, entries: Sequence[Any]) -> dict[str, Any]:
        remaining = iter(entries)

        def shaped(shape: tuple[int, ...]) -> Any:
            return [shaped(shape[1:]) for _ in range(shape[0])] if shape else next(remaining)

        return {name: shaped(shape) for name, shape in self.shapes.items()}

    def numbers(self, floats: Floats) -> dict[str, Any]:
        """The arguments to call the function with, by variable."""
        pairs = zip(floats, self.is_integer, strict=True)
        return self._by_variable([int(x) if whole else x for x, whole in pairs])

    def texts(self, floats: Floats) -> dict[str, Any]:
        """The arguments as they are shown, by variable."""
        pairs = zip(floats, self.is_integer, strict=True)
        return self._by_variable([str(int(x)) if whole else self.format.text(x) for x, whole in pairs])

"""Aims the search at the boundary of a convex core, which it seldom hits by itself."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from flint import fmpq

from verify.analysis.polytopes import Hull, facets
from verify.kernel.domains import Domain, Interval, Simplex, integers
from verify.kernel.general.terms import Term
from verify.kernel.graph import Expr, Value
from verify.kernel.numbers.reals import ZERO

# Points share a face often only if one face takes most of the draws.
_ANYWHERE, _LAST_FACE, _MOST = 0, 1, 5


@dataclass(frozen=True, eq=False)
class FavouringBoundary(Domain):
    """The same set as `core`. One more coordinate moves most draws to its first face, some to its last."""

    core: Domain

    def __new__(cls, core: Any) -> Any:
        # A general statement is about the set, however it is drawn.
        return core if isinstance(core, Term) else super().__new__(cls)

    @property
    def coordinates(self) -> Sequence[Interval]:
        return (*self.core.coordinates, integers(at_least=_ANYWHERE, at_most=_MOST))

    def declare(self, name: str) -> Value:
        return self.core.declare(name)

    def contains(self, value: Value) -> Expr:
        return self.core.contains(value)

    def place(self, coordinates: Sequence[fmpq]) -> Sequence[fmpq]:
        *own, choice = coordinates
        moved = [] if choice == _ANYWHERE else self._on_each_face(own)
        return self.core.place(moved[-1 if choice == _LAST_FACE else 0] if moved else own)

    def _on_each_face(self, own: Sequence[fmpq]) -> list[list[fmpq]]:
        core = self.core
        if isinstance(core, Interval):
            ends = (core.lower, core.lower_closed), (core.upper, core.upper_closed)
            return [[end.number] for end, is_closed in ends if is_closed and end.number is not None]
        faces = []
        if isinstance(core, Simplex):
            faces = [[cell != empty for cell in range(core.size)] for empty in range(core.size)]
        elif isinstance(core, Hull):
            faces = [[not facet.slack(point) for point in core.points] for facet in facets(core.points)]
        return [[weight if kept else ZERO for weight, kept in zip(own, face, strict=True)] for face in faces]

    def relaxations(self) -> dict[str, Domain]:
        return self.core.relaxations()

    def __repr__(self) -> str:
        return repr(self.core)

"""What families on finitely many vectors share: every face of their hull carries members of its own."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable

from verify.kernel.domains import Domain
from verify.kernel.graph import Expr, Value, as_expr
from verify.kernel.operators.elementary import exp, log
from verify.kernel.operators.logic import all_of, implies, where
from verify.kernel.vectors import dot, total
from verify.probability.family import Family, Member, either, is_never
from verify.probability.measures import Atoms, Function


class PolytopeFamily(Family, ABC):
    """A family whose base measure is finitely many atoms at vectors."""

    @property
    @abstractmethod
    def base(self) -> Atoms: ...

    @property
    def interior(self) -> Domain:
        return self.means

    @property
    def convex_support(self) -> Domain:
        return self.core

    @abstractmethod
    def _face(self, y: Value) -> list[Expr]:
        """For each atom, whether it lies on the least face that holds y."""

    @abstractmethod
    def _face_parameter(self, y: Value) -> Value:
        """A parameter that tilts the atoms of that face to the mean y."""

    def _on_face(self, y: Value, term: Callable[[Value, Value], Value]) -> Value:
        """Σ term(point, mass) over the atoms of the face of y."""
        base = self.base
        atoms = zip(self._face(y), base.points, base.masses, strict=True)
        return total(where(is_on_face, term(point, mass), 0) for is_on_face, point, mass in atoms)

    def _trace_member(self, y: Value) -> Member:
        b = self._face_parameter(y)
        partition = self._on_face(y, lambda point, mass: mass * exp(dot(b, point)))
        moment = self._on_face(y, lambda point, mass: mass * exp(dot(b, point)) * point)
        on_face = Member(b, log(as_expr(partition)), moment / partition)
        is_interior = all_of(self._face(y))
        if is_never(is_interior):
            return on_face
        return either(is_interior, self.interior_member(y), on_face)

    def is_carried(self, x: Value, y: Value) -> Expr:
        return all_of(map(implies, self._face(x), self._face(y)))

    def _expectation(self, y: Value, function: Function) -> Value:
        member = self.member(y)
        return self._on_face(y, lambda point, mass: mass * exp(member.log_density(point)) * function(point))

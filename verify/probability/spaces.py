"""A parameter that stands for any measurable space. Each subclass supplies cases of it."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import ClassVar, TypeAlias

from verify.kernel.domains import reals
from verify.kernel.general.meanings import method
from verify.kernel.general.sorts import FUNCTION, NATURAL, POINT, REAL, TRUTH, Sort, list_of
from verify.kernel.graph import Expr, Value, as_expr
from verify.kernel.statement import Let
from verify.probability.measures import MEASURE, Function, Measure
from verify.probability.model import Model

Loss: TypeAlias = Function
SPACE = Sort("a space", type="space")
_FUNCTIONS = "outcome {0} -> R"


class Space(Model, ABC):
    """In a general statement each method gives any such thing. In a case it declares some with `let`."""

    general_sort: ClassVar[Sort] = SPACE

    @method([SPACE], MEASURE, "is_probability {1}", type="measure {0}")
    @abstractmethod
    def probability(self, let: Let, name: str) -> Measure:
        """A probability measure."""

    @method([SPACE], FUNCTION, "is_loss {1}", type=_FUNCTIONS)
    @abstractmethod
    def loss(self, let: Let, name: str) -> Loss:
        """A measurable function with real values."""

    @method(
        [SPACE, NATURAL], list_of(FUNCTION), r"{1} <> [] /\ each {1} is_loss", type=f"list ({_FUNCTIONS})"
    )
    def losses(self, let: Let, name: str, most: int) -> list[Loss]:
        """One loss or more. A case has no more than `most`."""
        return [self.loss(let, f"{name}{index}") for index in range(1, most + 1)]

    @method([SPACE], FUNCTION, "is_event {1}", type=_FUNCTIONS)
    @abstractmethod
    def event(self, let: Let, name: str) -> Function:
        """The indicator of a measurable set."""

    @method([SPACE], POINT, "", type="outcome {0}")
    @abstractmethod
    def point(self, let: Let, name: str) -> Value:
        """A point of the space."""

    @method([SPACE], REAL, "0 < {1}", type="R", promise=lambda space, w: as_expr(0) < w)
    def temperature(self, let: Let, name: str) -> Value:
        """A positive number."""
        return let(name, reals(above=0))

    @method([SPACE, MEASURE, MEASURE], TRUTH, "is_dominated {1} {2}")
    @abstractmethod
    def is_dominated(self, measure: Measure, by: Measure) -> Expr:
        """Whether the density of `measure` is 0 wherever that of `by` is."""

    @method([SPACE, MEASURE, MEASURE], TRUTH, "differ {1} {2}")
    @abstractmethod
    def differ(self, first: Measure, second: Measure) -> Expr:
        """Whether they are different measures."""

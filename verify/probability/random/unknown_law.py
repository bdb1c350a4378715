"""A joint law that is left unknown, so that a claim is traced once for all laws.

An entropy is then a single node that says what it is the entropy of, and that has no value.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, Literal, NoReturn

from verify.kernel.domains import reals
from verify.kernel.graph import Expr, Routine, as_expr, free_variables
from verify.kernel.numbers.truth import Undecided
from verify.kernel.statement import Let
from verify.kernel.vectors import flatten
from verify.probability.random.laws import Law
from verify.probability.random.networks import Independence
from verify.probability.random.sources import Source

IS_LAW_UNKNOWN = ContextVar("IS_LAW_UNKNOWN", default=False)
Group = tuple[Expr, ...]
Measure = Literal["H", "I", "independent"]


@contextmanager
def law_left_unknown() -> Iterator[None]:
    """An `Experiment` that is made inside this builds no law."""
    token = IS_LAW_UNKNOWN.set(True)
    try:
        yield
    finally:
        IS_LAW_UNKNOWN.reset(token)


@dataclass(eq=False)
class Declared:
    """What an `Experiment` was told of its random variables."""

    kind: Any
    # A variable that stands for the law. Since nodes depend on it, none is taken for a constant.
    law: Expr
    bare: list[Expr] = field(default_factory=list)
    independences: list[Independence] = field(default_factory=list)
    named: list[tuple[Expr, Law]] = field(default_factory=list)
    # The calls that declare the same in another experiment.
    calls: list[Callable[[Any], object]] = field(default_factory=list)

    @classmethod
    def on(cls, let: Let, kind: Any) -> Declared:
        return cls(kind, as_expr(let("the law", reals())))

    @property
    def variables(self) -> list[Expr]:
        return [*self.bare, *(own for own, _ in self.named)]

    @property
    def parameters(self) -> list[Expr]:
        """Of the named laws."""
        return [part for _, law in self.named for value in vars(law).values() for part in flatten(value)]

    def is_like(self, other: Declared) -> bool:
        """Whether both declare the same laws."""

        def summary(own: Declared) -> tuple[object, ...]:
            nodes = [*map(id, own.variables), *map(id, own.parameters)]
            return nodes, [type(law) for _, law in own.named], own.independences

        return summary(self) == summary(other)

    def node(self, measure: Measure, groups: Sequence[Sequence[Expr]], given: Sequence[Expr]) -> Expr:
        """H of one group, or I or the independence of two. `given` has events and random variables."""
        random = set(self.variables)
        inside = free_variables(*(member for group in groups for member in group), *given, *self.parameters)
        arguments = (self.law, *(own for own in inside if own not in random))
        quantity = Quantity(measure, tuple(map(tuple, groups)), tuple(given), self, arguments)
        return Expr("test" if measure == "independent" else "routine", arguments, quantity)


def written(measure: str, groups: Sequence[Sequence[object]], given: Sequence[object]) -> str:
    """Like I(X; Y, Z | W)."""
    main = "; ".join(", ".join(map(str, group)) for group in groups)
    return f"{measure}({main}{' | ' * bool(given)}{', '.join(map(str, given))})"


class _WithoutValue(Routine):
    is_shown_by_name = True

    def enclose(self, *arguments: object) -> NoReturn:
        raise Undecided("the law is unknown")


@dataclass(frozen=True, eq=False)
class Quantity(_WithoutValue):
    """An entropy, a mutual information, or the condition that two groups are independent."""

    measure: Measure
    groups: tuple[Group, ...]
    given: Group
    declared: Declared
    # Those that its node was made with. With others put in their place, the node is another quantity.
    arguments: Group

    @property
    def name(self) -> str:  # type: ignore[override]
        return written(self.measure, self.groups, self.given)

    @property
    def members(self) -> Group:
        return (*(member for group in self.groups for member in group), *self.given)


class _Expectation(_WithoutValue):
    name = "E[...]"


@dataclass(frozen=True, eq=False)
class UnknownLaw(Source):
    variables: Sequence[Expr]
    law: Expr

    def expectation(self, body: Expr) -> Expr:
        own = set(self.variables)
        others = (other for other in free_variables(body) if other not in own)
        return Expr("routine", (self.law, *others), _Expectation())

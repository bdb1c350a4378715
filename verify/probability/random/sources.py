"""Independent sources of randomness. Each can take the expectation over its own variables."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import product as combinations
from typing import NamedTuple

from verify.kernel.graph import Expr, as_expr, free_variables
from verify.kernel.operators.logic import all_of
from verify.kernel.vectors import product, total
from verify.probability.random.folding import at, only_if, weighted

MOST_OUTCOMES = 4096


class Source(ABC):
    variables: Collection[Expr]
    is_discrete = True

    @abstractmethod
    def expectation(self, body: Expr) -> Expr:
        """Over its variables. Any other variable stays free."""

    def almost_surely(self, condition: Expr) -> Expr:
        return self.expectation(only_if(~condition, as_expr(1))) == 0


class Outcome(NamedTuple):
    mass: Expr
    values: tuple[Expr, ...]


def merged(outcomes: Iterable[Outcome]) -> list[Outcome]:
    """Joins the outcomes whose values are the same nodes, and adds up their masses."""
    groups: dict[tuple[int, ...], list[Outcome]] = {}
    for outcome in outcomes:
        groups.setdefault(tuple(map(id, outcome.values)), []).append(outcome)
    return [Outcome(total(o.mass for o in group), group[0].values) for group in groups.values()]


@dataclass(frozen=True, eq=False)
class Table(Source):
    """Finitely many outcomes. Their values need not differ."""

    variables: Sequence[Expr]
    outcomes: Sequence[Outcome]
    # Whether a mass may be 0.
    may_vanish: bool = True

    def marginal(self, *roots: Expr) -> Table:
        """Of those of its variables that `roots` depend on."""
        used = set(free_variables(*roots))
        kept = [index for index, variable in enumerate(self.variables) if variable in used]
        outcomes = (Outcome(mass, tuple(values[index] for index in kept)) for mass, values in self.outcomes)
        return Table([self.variables[index] for index in kept], merged(outcomes), self.may_vanish)

    def law_of(self, roots: Sequence[Expr]) -> list[Outcome]:
        """The values of `roots` at each outcome."""
        table = self.marginal(*roots)
        places = ((mass, dict(zip(table.variables, values, strict=True))) for mass, values in table.outcomes)
        return merged(Outcome(mass, tuple(at(root, place) for root in roots)) for mass, place in places)

    def expectation(self, body: Expr) -> Expr:
        terms = (weighted(mass, value, may_vanish=self.may_vanish) for mass, (value,) in self.law_of([body]))
        return total(term for term in terms if term.integer != 0)

    def almost_surely(self, condition: Expr) -> Expr:
        return all_of(
            (mass == 0) | holds if self.may_vanish else holds for mass, (holds,) in self.law_of([condition])
        )


def joint(tables: Sequence[Table], roots: Sequence[Expr]) -> Table:
    """Of independent tables, as far as `roots` depend on them."""
    parts = [table.marginal(*roots) for table in tables]
    if math.prod(len(part.outcomes) for part in parts) > MOST_OUTCOMES:
        raise ValueError(f"the joint law has more than {MOST_OUTCOMES} outcomes")
    outcomes = [
        Outcome(product(o.mass for o in chosen), tuple(value for o in chosen for value in o.values))
        for chosen in combinations(*(part.outcomes for part in parts))
    ]
    variables = [variable for part in parts for variable in part.variables]
    return Table(variables, outcomes, any(part.may_vanish for part in parts))

"""Entropy, mutual information and independence, from the joint law of finitely many outcomes."""

from __future__ import annotations

from collections.abc import Sequence

from verify.kernel.graph import Expr, as_expr
from verify.kernel.numbers.truth import FALSE, TRUE
from verify.kernel.operators.elementary import xlogy
from verify.kernel.operators.logic import all_of
from verify.kernel.vectors import total
from verify.probability.random.folding import only_if, same
from verify.probability.random.sources import Outcome, Table, merged

Group = Sequence[Expr]


class _JointLaw:
    """Of three groups of random variables."""

    def __init__(self, table: Table, groups: Sequence[Group]) -> None:
        self.outcomes = table.law_of([member for group in groups for member in group])
        starts = [sum(map(len, groups[:index])) for index in range(len(groups))]
        self._places = [range(start, start + len(group)) for start, group in zip(starts, groups, strict=True)]
        self._marginals: dict[tuple[int, ...], list[Outcome]] = {}

    def key(self, outcome: Outcome, *groups: int) -> tuple[Expr, ...]:
        return tuple(outcome.values[place] for group in groups for place in self._places[group])

    def mass(self, values: Sequence[Expr], *groups: int) -> Expr:
        """The probability that these groups have these values."""
        if not values:
            return as_expr(1)
        if groups not in self._marginals:
            self._marginals[groups] = merged(Outcome(o.mass, self.key(o, *groups)) for o in self.outcomes)
        terms = []
        for mass, others in self._marginals[groups]:
            tests = [same(a, b) for a, b in zip(values, others, strict=True)]
            if not any(test.data is FALSE for test in tests):
                terms.append(only_if(all_of(test for test in tests if test.data is not TRUE), mass))
        return total(terms)

    def mass_at(self, outcome: Outcome, *groups: int) -> Expr:
        return self.mass(self.key(outcome, *groups), *groups)


def _term(mass: Expr, ratio: Expr) -> Expr:
    return as_expr(xlogy(mass, ratio))


def entropy(table: Table, of: Group, given: Group) -> Expr:
    law = _JointLaw(table, [of, given])
    return -total(_term(o.mass, law.mass_at(o, 0, 1) / law.mass_at(o, 1)) for o in law.outcomes)


def information(table: Table, first: Group, second: Group, given: Group) -> Expr:
    law = _JointLaw(table, [first, second, given])
    return total(
        _term(
            o.mass,
            law.mass_at(o, 0, 1, 2) * law.mass_at(o, 2) / (law.mass_at(o, 0, 2) * law.mass_at(o, 1, 2)),
        )
        for o in law.outcomes
    )


def independent(table: Table, first: Group, second: Group, given: Group) -> Expr:
    """It is enough that the law factorises at its own outcomes, since both sides then have mass 1."""
    law = _JointLaw(table, [first, second, given])
    return all_of(
        law.mass_at(o, 0, 1, 2) * law.mass_at(o, 2) == law.mass_at(o, 0, 2) * law.mass_at(o, 1, 2)
        for o in law.outcomes
    )

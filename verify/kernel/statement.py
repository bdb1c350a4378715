"""A claim at one structure: its variables, hypotheses and conclusion, as graphs."""

from __future__ import annotations

import re
import traceback
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property
from typing import Any

from flint import fmpq

from verify.kernel.domains import Domain, Vectors
from verify.kernel.graph import Condition, Expr, Scalar, as_condition, as_expr, free_variables, walk
from verify.kernel.numbers.digits import exact_text
from verify.kernel.numbers.reals import INF
from verify.kernel.operators.functions import all_of
from verify.kernel.vectors import Value, Vector, flatten
from verify.run.claims import Claim

Point = Sequence[fmpq]
# Drawing, placing and counting a case, in elementary operations.
_CASE_OVERHEAD = 25


@dataclass(frozen=True, eq=False)
class Variable:
    name: str
    domain: Domain
    value: Value
    landmarks: tuple[Expr, ...]


@dataclass(frozen=True, eq=False)
class Hypothesis:
    # The same at every structure, so that it can name the mutant that drops it.
    label: str
    condition: Expr


class Let:
    """What the body of a formula declares its variables and hypotheses with."""

    def __init__(self) -> None:
        self.variables: list[Variable] = []
        self.hypotheses: list[Hypothesis] = []

    def __call__(
        self, name: str, domain: Domain, *, size: int | None = None, near: Iterable[Scalar] = ()
    ) -> Value:
        """A variable in `domain`, or a vector of `size` of them. The search also aims `near` these."""
        if not isinstance(domain, Domain):
            raise TypeError(f"the domain of {name} must be like reals(above=0), not {domain!r}")
        if any(earlier.name == name for earlier in self.variables):
            raise ValueError(f"the variable {name} is declared twice")
        if size is not None:
            domain = Vectors(domain, size)
        self.variables.append(Variable(name, domain, domain.declare(name), tuple(map(as_expr, near))))
        return self.variables[-1].value

    def assume(self, condition: Condition, *, label: str | None = None) -> None:
        """A hypothesis. Cases where it fails are discarded. Its label is by default its line of source."""
        if label is None:
            line = traceback.extract_stack(limit=2)[0].line or ""
            written = re.search(r"\.assume\((.+)\)", line)
            label = written[1] if written else f"hypothesis {len(self.hypotheses) + 1}"
        self.hypotheses.append(Hypothesis(label, as_condition(condition)))


@dataclass(frozen=True, eq=False)
class TrivialIf:
    """What `trivial_if` returns."""

    trivial: Condition
    conclusion: Condition


def trivial_if(trivial: Condition, conclusion: Condition) -> TrivialIf:
    """The result of a claim whose cases say nothing where `trivial` holds.

    Such a case can still refute the claim. If it does not, it is counted apart from the decided ones.
    """
    return TrivialIf(trivial, conclusion)


class Cost(IntEnum):
    """About how many elementary operations a node is worth."""

    CLOSED = 1
    SOLVED = 2000
    INTEGRATED = 40_000


def _cost(node: Expr) -> Cost:
    if node.op not in ("routine", "test"):
        return Cost.CLOSED
    unbounded_sum = node.data.name == "series" and any(end.data is INF for end in node.args[:2])
    if unbounded_sum or node.data.name == "integral":
        return Cost.INTEGRATED
    inner = walk(node.data.function.body) if node.data.name in ("series", "root", "supremum") else []
    return max([Cost.SOLVED, *map(_cost, inner)])


@dataclass(frozen=True, eq=False)
class Formula:
    variables: tuple[Variable, ...]
    hypotheses: tuple[Hypothesis, ...]
    conclusion: Expr
    trivial: Expr | None = None

    @cached_property
    def inputs(self) -> list[Expr]:
        """The scalar variables, in the order of the entries of a point."""
        return [entry for variable in self.variables for entry in flatten(variable.value)]

    @cached_property
    def assumptions(self) -> list[Expr]:
        return [hypothesis.condition for hypothesis in self.hypotheses]

    @cached_property
    def admissible(self) -> Expr:
        return all_of([*(v.domain.contains(v.value) for v in self.variables), *self.assumptions])

    @cached_property
    def nodes(self) -> list[Expr]:
        return walk(*self.assumptions, self.conclusion)

    @cached_property
    def cost(self) -> Cost:
        return max(map(_cost, self.nodes))

    @cached_property
    def work(self) -> int:
        """About how many elementary operations one case takes."""
        return sum(map(_cost, self.nodes)) + 4 * len(self.inputs) + _CASE_OVERHEAD

    def droppable(self, variables: Collection[str] | None = None) -> dict[str, Formula]:
        """By label, the formula without one hypothesis, or without one bound of one of `variables`."""
        weaker = {}
        for hypothesis in self.hypotheses:
            rest = tuple(other for other in self.hypotheses if other.label != hypothesis.label)
            weaker[hypothesis.label] = replace(self, hypotheses=rest)
        for variable in self.variables:
            if variables is None or variable.name in variables:
                for restriction, domain in variable.domain.relaxations().items():
                    wider = replace(variable, domain=domain)
                    relaxed = tuple(wider if other is variable else other for other in self.variables)
                    weaker[f"the {restriction} of {variable.name}"] = replace(self, variables=relaxed)
        return weaker

    def values(self, point: Point) -> dict[str, Any]:
        """The point by variable, as exact text; vectors as lists."""
        entries = iter(point)

        def shaped(value: Value) -> Any:
            return (
                [shaped(entry) for entry in value] if isinstance(value, Vector) else exact_text(next(entries))
            )

        return {variable.name: shaped(variable.value) for variable in self.variables}


def trace(claim: Claim, structure: Mapping[str, Any]) -> Formula:
    """Call the body of `claim`. A check gives a formula without variables."""
    let = Let()
    result = claim.body(let, **structure) if claim.is_formula else claim.body(**structure)
    trivial = as_condition(result.trivial) if isinstance(result, TrivialIf) else None
    if result is None:
        raise TypeError("the claim returned None: end it with `return a <= b`, not with an assert")
    conclusion = as_condition(result.conclusion if isinstance(result, TrivialIf) else result)
    # A false premise is no evidence, so it discards the case.
    while conclusion.op == "or" and conclusion.args[0].op == "not":
        let.assume(conclusion.args[0].args[0], label="the premise")
        conclusion = conclusion.args[1]
    formula = Formula(tuple(let.variables), tuple(let.hypotheses), conclusion, trivial)
    if strays := set(free_variables(conclusion, *formula.assumptions)) - set(formula.inputs):
        raise ValueError(f"{min(stray.data for stray in strays)} is not declared with let()")
    return formula if claim.dropped is None else formula.droppable().get(claim.dropped, formula)

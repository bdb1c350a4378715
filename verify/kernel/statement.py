"""A statement in general, and the formula that it gives at one choice of its parameters."""

from __future__ import annotations

import ast
import inspect
import re
import traceback
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, Protocol, TypeAlias

from flint import fmpq

from verify.errors import InputError
from verify.kernel.domains import Domain, Vectors, reals
from verify.kernel.graph import (
    Condition,
    Cost,
    Expr,
    Scalar,
    Value,
    as_condition,
    as_expr,
    walk,
)
from verify.kernel.numbers import meter
from verify.kernel.numbers.digits import exact_text
from verify.kernel.operators.logic import all_of
from verify.kernel.vectors import Vector, flatten

Point: TypeAlias = Sequence[fmpq]
Body: TypeAlias = Callable[..., Any]
Expectation: TypeAlias = Literal["holds", "refuted"]
# The one kind of a claim that names none.
ANY_KIND = "all"
AS_PRINTED = "-as-printed"
_ID = re.compile(r"\w[\w.+-]*")
# Drawing, placing and counting a case, in elementary operations.
_CASE_OVERHEAD = 25
_PREMISE = "the premise"


@dataclass(frozen=True)
class Kinds:
    """Named strategies or values for one parameter. A claim is `tested` only if it is so in each kind.

    The engine goes through the kinds itself, because a random choice among many tends to miss one.
    """

    options: Mapping[str, Any]
    # Further tries, which count only if they give an answer.
    optional: frozenset[str] = field(default=frozenset(), repr=False)
    # Whether a kind in which nothing meets the hypotheses is left out too.
    may_be_empty: bool = field(default=False, repr=False)

    def __post_init__(self) -> None:
        if not self.options:
            raise InputError("Kinds needs at least one option")

    def __or__(self, other: Kinds) -> Kinds:
        if shared := self.options.keys() & other.options.keys():
            raise InputError(f"two kinds are named {min(shared)}")
        return Kinds({**self.options, **other.options})


class Syntax(Protocol):
    """The syntax tree that a body is made from, which mutants are edits of."""

    @property
    def tree(self) -> ast.AST: ...

    def rewritten(self, tree: ast.AST) -> Body: ...


def expectation(id: object) -> Expectation:
    """What a claim is expected to do unless it says otherwise."""
    return "refuted" if str(id).endswith(AS_PRINTED) else "holds"


@dataclass(frozen=True, eq=False)
class Statement:
    """What is claimed, whether it was typed or written in Python."""

    id: str
    # In words.
    statement: str
    body: Body
    # A formula is traced into a graph and swept over many points. A check is called once for each case.
    is_formula: bool
    parameters: Mapping[str, Any] = field(default_factory=dict)
    expected: Expectation = "holds"
    # Whether the kinds are default sizes, and so only some of those that the claim is about.
    has_default_sizes: bool = False
    # A check whose cases are as slow as integrals gets as few.
    costly: bool = False
    # False versions of a check's body, which show that it can fail.
    variants: Mapping[str, Body] = field(default_factory=dict)
    # Without one, mutants are made from the Python source of the body.
    syntax: Syntax | None = None
    # In a mutant, the label of the hypothesis that it goes without.
    dropped: str | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.id, str) or not _ID.fullmatch(self.id):
            raise InputError(
                f'a claim needs an id of letters, digits and hyphens, as in "my-lemma"; got {self.id!r}'
            )
        if self.expected not in ("holds", "refuted"):
            raise InputError(f'{self.id}: expected must be "holds" or "refuted", not {self.expected!r}')
        if sum(isinstance(value, Kinds) for value in self.parameters.values()) > 1:
            raise InputError(f"{self.id}: only one parameter may range over Kinds")
        try:
            inspect.signature(self.body).bind(*["let"] * self.is_formula, **self.parameters)
        except TypeError as error:
            wanted = ", ".join(["let"] * self.is_formula + list(self.parameters))
            raise InputError(f"{self.id}: its function must take ({wanted}): {error}") from None

    @property
    def kinds(self) -> dict[str, dict[str, Any]]:
        """For each kind, the strategy or value of every parameter."""
        for name, value in self.parameters.items():
            if isinstance(value, Kinds):
                return {kind: {**self.parameters, name: option} for kind, option in value.options.items()}
        return {ANY_KIND: dict(self.parameters)}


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


@dataclass(frozen=True, eq=False)
class Exhibit:
    heads: Sequence[str]
    rows: Sequence[Sequence[Expr]]


class Let:
    """What the body of a formula declares its variables and hypotheses with."""

    def __init__(self) -> None:
        self.variables: list[Variable] = []
        self.hypotheses: list[Hypothesis] = []
        self.exhibits: list[Exhibit] = []

    def exhibit(self, heads: Sequence[str], rows: Sequence[Sequence[Expr]]) -> None:
        """A table, such as that of a law, for a witness to print."""
        self.exhibits.append(Exhibit(heads, rows))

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


@dataclass(frozen=True, eq=False)
class Formula:
    variables: tuple[Variable, ...]
    hypotheses: tuple[Hypothesis, ...]
    conclusion: Expr
    trivial: Expr | None = None
    exhibits: tuple[Exhibit, ...] = ()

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
        return max(
            (node.cost for node in walk(self.admissible, self.conclusion) if node.routine),
            default=Cost.CLOSED,
        )

    @cached_property
    def work(self) -> int:
        """About how many elementary operations one case takes."""
        intervals = (interval for variable in self.variables for interval in variable.domain.coordinates)
        ends = walk(*(end for interval in intervals for end in (interval.lower, interval.upper)))
        return work_of({*self.nodes, *(node for node in ends if node.args)}) + 4 * len(self.inputs)

    def unrestricted(self, conclusion: Expr, *assumptions: Expr) -> Formula:
        """Another formula over the same inputs, which range over all reals."""
        variables = tuple(Variable(entry.name, reals(), entry, ()) for entry in self.inputs)
        return Formula(variables, tuple(Hypothesis("", condition) for condition in assumptions), conclusion)

    def with_premises(self, *, of_any_or: bool = False) -> Formula:
        """With the premise of an implication as a hypothesis, or also the `a` of `not a or b`.

        The two differ where `a` is undefined: a hypothesis leaves that point out of the domain.
        """
        hypotheses, conclusion = list(self.hypotheses), self.conclusion
        while conclusion.op == "or" and conclusion.args[0].op == "not" and (of_any_or or conclusion.data):
            hypotheses.append(Hypothesis(_PREMISE, conclusion.args[0].args[0]))
            conclusion = conclusion.args[1]
        return (
            self
            if conclusion is self.conclusion
            else replace(self, hypotheses=tuple(hypotheses), conclusion=conclusion)
        )

    def droppable(self, variables: Collection[str] | None = None) -> dict[str, Formula]:
        """By label, the formula without one hypothesis, or without one bound of one of `variables`."""
        weaker = {}
        for hypothesis in self.hypotheses:
            rest = tuple(other for other in self.hypotheses if other.label != hypothesis.label)
            weaker[hypothesis.label] = replace(self, hypotheses=rest)
        if (premised := self.with_premises(of_any_or=True)) is not self:
            weaker[_PREMISE] = replace(weaker.get(_PREMISE, self), conclusion=premised.conclusion)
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


def work_of(nodes: Iterable[Expr]) -> int:
    """About how many elementary operations a case takes that evaluates these nodes."""
    return _CASE_OVERHEAD + sum(1 if node.data is None else node.cost for node in nodes)


def trace(claim: Statement, structure: Mapping[str, Any]) -> Formula:
    """Call the body of `claim`. A check gives a formula without variables."""
    meter.cases += 1
    let = Let()
    result = claim.body(let, **structure) if claim.is_formula else claim.body(**structure)
    trivial = as_condition(result.trivial) if isinstance(result, TrivialIf) else None
    if result is None:
        raise TypeError("the claim returned None: end it with `return a <= b`, not with an assert")
    conclusion = as_condition(result.conclusion if isinstance(result, TrivialIf) else result)
    # A false premise is no evidence, so it discards the case.
    formula = Formula(tuple(let.variables), tuple(let.hypotheses), conclusion, trivial, tuple(let.exhibits))
    formula = formula.with_premises()
    if strays := {node for node in formula.nodes if node.op == "variable"} - set(formula.inputs):
        raise ValueError(f"{min(stray.name for stray in strays)} is not declared with let()")
    return formula if claim.dropped is None else formula.droppable().get(claim.dropped, formula)

"""Calls the body of a claim once, with its parameters left abstract."""

from __future__ import annotations

import operator
import sys
import traceback
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from verify.kernel.domains import Domain, Interval
from verify.kernel.general.sorts import (
    DOMAIN,
    NATURAL,
    POINT,
    REAL,
    TRUTH,
    Meaning,
    NotGeneral,
    Sort,
    list_of,
)
from verify.kernel.general.terms import CONTAINS, LENGTH, LOOPS, Loops, Term, function_of, node_of, value_of
from verify.kernel.graph import Expr, Scalar, Value, as_condition, fresh_variable, variable
from verify.kernel.operators.logic import all_of
from verify.kernel.statement import Formula, Hypothesis, Let, Statement, TrivialIf
from verify.kernel.vectors import flatten

_REVEALING = {"__hash__": "looked up in a set or a dict", "__repr__": "turned into text"}
_HAS_LENGTH = Meaning("has_length", (), TRUTH, "{0} = {1}", operator.eq)
_EACH = Meaning("each", (), TRUTH, "each {0} {1}", lambda items, f: all_of(map(f, items)), within="each {0}")
_IS_NOT_EMPTY = Meaning("is_not_empty", (), TRUTH, "{0} <> []", lambda items: len(items) > 0)
_AT_LEAST = Meaning("at_least", (), TRUTH, "({1} <= {0})%nat", operator.ge)


@dataclass(frozen=True)
class Abstract:
    """What a parameter is replaced by."""

    sort: Sort
    # Of a size.
    least: int = 0


@dataclass(frozen=True, eq=False)
class Declaration:
    """A variable that the statement is claimed for."""

    variable: Expr
    # In Coq, with {0} for the first of `arguments`.
    type: str
    arguments: tuple[Expr, ...] = ()
    # The conditions of its domain.
    conditions: tuple[Expr, ...] = ()
    # The method of a model that makes it in each case, from `arguments`.
    maker: Meaning | None = None
    is_parameter: bool = False


@dataclass(frozen=True, eq=False)
class GeneralStatement:
    """For all declared variables that meet the hypotheses, the conclusion holds."""

    declarations: tuple[Declaration, ...]
    hypotheses: tuple[Expr, ...]
    conclusion: Expr


def _declared_numbers(value: Value, domain: Domain) -> list[Declaration]:
    """The condition of the domain comes with the last entry."""
    entries, condition = flatten(value), domain.contains(value)
    return [Declaration(entry, "R", (), (condition,) * (entry is entries[-1])) for entry in entries]


def as_general(formula: Formula) -> GeneralStatement:
    """The statement of a claim that has only this formula."""
    declared = [part for v in formula.variables for part in _declared_numbers(v.value, v.domain)]
    return GeneralStatement(tuple(declared), tuple(formula.assumptions), formula.conclusion)


class _GeneralLet(Let):
    def __init__(self) -> None:
        super().__init__()
        self.declarations: list[Declaration] = []
        self._positive: set[Expr] = set()

    def add(self, declaration: Declaration, sort: Sort) -> Any:
        if any(earlier.variable is declaration.variable for earlier in self.declarations):
            raise NotGeneral(f"two things are named {declaration.variable}")
        self.declarations.append(declaration)
        return value_of(declaration.variable, sort)

    def __call__(self, name: str, domain: Any, *, size: Any = None, near: Iterable[Scalar] = ()) -> Any:
        if not isinstance(domain, Term) and not isinstance(size, Expr):
            value = super().__call__(name, domain, size=size)
            for declaration in _declared_numbers(value, self.variables[-1].domain):
                self.add(declaration, REAL)
            return value
        declared = variable(name)
        entry = declared if size is None else fresh_variable()
        if isinstance(domain, Term):
            node = node_of(domain, DOMAIN)
            assert isinstance(node.data, Meaning)
            sort, type, arguments, condition = POINT, node.data.type, node.args, CONTAINS.of(node, entry)
        elif isinstance(domain, Interval):
            sort, type, arguments, condition = REAL, "R", (), domain.contains(entry)
        else:
            raise NotGeneral(f"a list of any length cannot range over {domain}")
        if size is None:
            return self.add(Declaration(declared, type, arguments, (condition,)), sort)
        conditions = [_HAS_LENGTH.of(LENGTH.of(declared), node_of(size, NATURAL))]
        conditions += [_IS_NOT_EMPTY.of(declared)] * (size in self._positive)
        conditions += [_EACH.of(declared, function_of(entry, condition))] * (condition is not all_of([]))
        return self.add(Declaration(declared, f"list ({type})", arguments, tuple(conditions)), list_of(sort))

    def declare(self, name: str, maker: Meaning, *arguments: Any) -> Any:
        """A variable that a model makes, such as a prior."""
        nodes = tuple(node_of(argument, sort) for argument, sort in zip(arguments, maker.takes, strict=True))
        promise = Meaning(maker.name, (), TRUTH, maker.coq, lambda *arguments: True)
        conditions = (promise.of(nodes[0], variable(name)),) * bool(maker.coq)
        return self.add(Declaration(variable(name), maker.type, nodes, conditions, maker), maker.gives)

    def parameter(self, name: str, value: Any) -> Any:
        if not isinstance(value, Abstract):
            return value
        declared, bounds = variable(name), []
        if value.least > 0:
            bounds.append(_AT_LEAST.of(declared, node_of(value.least, NATURAL)))
            self._positive.add(value_of(declared, NATURAL))
        return self.add(
            Declaration(declared, value.sort.type, (), tuple(bounds), is_parameter=True), value.sort
        )


def _for_the_library_alone(method: Callable[[Expr], Any], use: str) -> Callable[[Expr], Any]:
    def guarded(node: Expr) -> Any:
        if LOOPS.get():
            modules = (
                frame.f_globals.get("__name__", "") for frame, _ in traceback.walk_stack(sys._getframe(1))
            )
            caller = next(name for name in modules if name.partition(".")[0] not in sys.stdlib_module_names)
            if not caller.startswith("verify.") or caller.startswith("verify.properties."):
                raise NotGeneral(f"a number that is left abstract is {use}")
        return method(node)

    return guarded


@contextmanager
def _tracing() -> Iterator[Loops]:
    """A table or a text would not know an abstract size by any of its values, and nothing would show it."""
    originals, token = {name: vars(Expr)[name] for name in _REVEALING}, LOOPS.set(loops := Loops())
    for name, method in originals.items():
        setattr(Expr, name, _for_the_library_alone(method, _REVEALING[name]))
    try:
        yield loops
    finally:
        for name, method in originals.items():
            setattr(Expr, name, method)
        LOOPS.reset(token)


def trace_in_general(claim: Statement, parameters: Mapping[str, Any]) -> GeneralStatement:
    """The statement for all values of those `parameters` that are `Abstract`. Raises `NotGeneral`."""
    let = _GeneralLet()
    with _tracing() as loops:
        structure = {name: let.parameter(name, value) for name, value in parameters.items()}
        result = claim.body(let, **structure) if claim.is_formula else claim.body(**structure)
        # A case that says nothing must hold all the same.
        conclusion = as_condition(result.conclusion if isinstance(result, TrivialIf) else result)
        hypotheses = tuple(Hypothesis("", all_of([h.condition])) for h in let.hypotheses)
    formula = Formula((), hypotheses, conclusion).with_premises()
    conditions = [condition for declaration in let.declarations for condition in declaration.conditions]
    if loops.running or any(map(loops.ended_in, [*conditions, *formula.assumptions, formula.conclusion])):
        raise NotGeneral("a loop over a list of any length must end in total, product, mean or all_of")
    return GeneralStatement(tuple(let.declarations), tuple(formula.assumptions), formula.conclusion)

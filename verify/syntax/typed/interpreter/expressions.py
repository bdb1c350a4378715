"""The meaning of names, arithmetic, conditions and entries."""

from __future__ import annotations

import ast
import operator
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Container, Mapping
from dataclasses import dataclass
from typing import TypeAlias

from flint import fmpq

from verify.errors import InputError
from verify.kernel.evaluate import decide, enclose
from verify.kernel.graph import RELATIONS, Expr, Value, as_expr, inf, is_condition, rational, walk
from verify.kernel.numbers.reals import NEG_INF
from verify.kernel.numbers.truth import UNKNOWN, Truth
from verify.kernel.operators.arithmetic import floor
from verify.kernel.operators.elementary import exp, pi
from verify.kernel.operators.logic import all_of, any_of, iff, implies, where
from verify.kernel.statement import Let
from verify.kernel.vectors import Vector
from verify.probability.random.experiment import Experiment
from verify.syntax.typed import limits
from verify.syntax.typed.parser import DecimalLiteral, links, refusal
from verify.syntax.typed.random.declarations import applied
from verify.syntax.typed.random.meanings import RandomVariables

Scope: TypeAlias = Mapping[str, Value]

CONSTANTS = {"pi": pi, "e": exp(1), "inf": inf}
ARITHMETIC: dict[type, Callable[[Value, Value], Value]] = {
    **{ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Div: operator.truediv},
    **{ast.Lt: operator.lt, ast.LtE: operator.le, ast.Gt: operator.gt, ast.GtE: operator.ge},
    **{ast.Eq: operator.eq, ast.NotEq: operator.ne, ast.Pow: operator.pow, ast.MatMult: operator.matmul},
    ast.FloorDiv: lambda a, b: floor(a / b),
    ast.Mod: lambda a, b: a - b * floor(a / b),
}
_EXACT_OPS = RELATIONS | {"number", "+", "-", "*", "/", "**", "neg", "floor", "ceil", "and", "or", "not"}
CONNECTIVES = {"implies": implies, "iff": iff}


@dataclass(frozen=True)
class Definition:
    """What --let gives a name. A constant has no parameters."""

    parameters: tuple[str, ...] | None
    body: ast.expr


@dataclass(frozen=True)
class Context:
    """What the other texts of a claim mean for one of them."""

    # The names that the claim uses outside its definitions.
    mentioned: Container[str] = ()
    # The variables that a law depends on.
    law_parameters: Container[str] = ()
    random_names: Container[str] = ()
    conditions: Collection[ast.expr] = ()
    integers: Container[str] = ()


def _is_constant(value: Expr) -> bool:
    return all(node.op in _EXACT_OPS for node in walk(value))


def fixed_integer(value: Value) -> int | None:
    """The integer that `value` is, whatever the variables are."""
    number = enclose(value) if isinstance(value, Expr) and _is_constant(value) else None
    return int(number.p) if type(number) is fmpq and number.q == 1 else None


def fixed_truth(condition: Expr) -> Truth:
    return decide(condition) if _is_constant(condition) else UNKNOWN


class Expressions(ABC):
    """Interprets trees over `variables`. Whatever has no meaning raises `InputError`."""

    def __init__(
        self,
        variables: Scope,
        definitions: Mapping[str, Definition],
        most_degree: float = limits.DEGREE,
        *,
        context: Context | None = None,
        random: RandomVariables | None = None,
        functions: Mapping[str, Callable[[Value], Value]] | None = None,
    ) -> None:
        self._context, self._functions = context or Context(), functions or {}
        self._random = random or RandomVariables(Experiment(Let()))
        self._variables, self._definitions = variables, definitions
        size = max((len(value) for value in variables.values() if isinstance(value, Vector)), default=0)
        self._budget = limits.Budget(most_degree, size)
        # Sums of at most this many terms are written out.
        self._short_sum = max(limits.DIMENSION, size)
        self._depth = 0
        # How often the sums that are being read evaluate their term.
        self._terms = 1
        # The names that are bound around the definition that is being read, and so are hidden from it.
        self._bound: frozenset[str] = frozenset()
        self._arguments: Scope = {}
        # The generic entries that stand for the index of a loop over a sample.
        self._positions: set[Value] = set()

    def condition(self, node: ast.expr, scope: Scope | None = None) -> Expr:
        """A relation, or a logical combination of relations."""
        value = self._value(node, scope or {})
        if not is_condition(value):
            raise refusal(node, "a relation is needed here, with one of < <= == != >= >")
        return value

    def statement(self, node: ast.expr) -> Expr:
        """A condition that is claimed. On a random variable it holds almost surely, also beside `implies`."""
        match node:
            case ast.Call(ast.Name(name), [left, right]) if self._is_connective(name):
                return CONNECTIVES[name](self.statement(left), self.statement(right))
        return self._almost_surely(node, is_assumed=False)

    def assumption(self, node: ast.expr) -> Expr:
        return self._almost_surely(node, is_assumed=True)

    def _almost_surely(self, node: ast.expr, *, is_assumed: bool) -> Expr:
        condition = self.condition(node)
        try:
            return self._random.almost_surely(condition, is_assumed=is_assumed)
        except ValueError as error:
            raise refusal(node, str(error)) from None

    def _is_connective(self, name: str) -> bool:
        return name in CONNECTIVES and name not in {*self._definitions, *self._functions}

    def number(self, node: ast.expr, scope: Scope | None = None) -> Value:
        """A number, a vector or a matrix."""
        value = self._value(node, scope or {})
        if is_condition(value):
            raise refusal(node, "a number is needed here; for an indicator write (1 if COND else 0)")
        return value

    def _value(self, node: ast.expr, scope: Scope) -> Value:
        self._depth += 1
        try:
            if self._depth > limits.NESTING:
                raise ValueError(f"with definitions written out, operations nest over {limits.NESTING} deep")
            value = self._meaning(node, scope)
            # A vector of the claim may be named once for each of its entries.
            is_given = isinstance(node, ast.Name) and value is self._variables.get(node.id)
            self._budget.admit(rational(0) if is_given and isinstance(value, Vector) else value)
            return value
        except InputError:
            raise
        except (ValueError, TypeError, ArithmeticError) as error:
            raise refusal(node, str(error)) from None
        finally:
            self._depth -= 1

    def _meaning(self, node: ast.expr, scope: Scope) -> Value:
        if operator := applied(node):
            return self._of_random_variables(*operator, scope)
        match node:
            case ast.Constant(value=DecimalLiteral(text=text)):
                return rational(text)
            case ast.Constant(value=int(value)):
                return rational(value)
            case ast.Name(id=name):
                return self._named(name, scope)
            case ast.UnaryOp(op=ast.Not(), operand=operand):
                return ~self.condition(operand, scope)
            case ast.UnaryOp(op=ast.UAdd(), operand=operand):
                return self.number(operand, scope)
            case ast.UnaryOp(op=ast.USub(), operand=operand):
                number = self.number(operand, scope)
                return as_expr(NEG_INF) if number is inf else -number
            case ast.BinOp(left=left, op=op, right=right) | ast.Compare(left, [op], [right]):
                if isinstance(op, ast.In):
                    raise ValueError(
                        "`in` is read only in maximum(E, r in simplex): write a range as 0 <= x <= 1"
                    )
                if isinstance(op, ast.BitOr | ast.BitAnd):
                    raise ValueError(
                        "a bar or a semicolon is read only in the built-in E, P, Var, Cov, H and I"
                    )
                a, b = self._paired(
                    [self.number(left, scope), self.number(right, scope)], isinstance(op, ast.MatMult)
                )
                if isinstance(op, ast.MatMult) and not (isinstance(a, Vector) and isinstance(b, Vector)):
                    raise ValueError("@ needs vectors, declared with --vector, --simplex or --stochastic")
                return ARITHMETIC[type(op)](a, b)
            case ast.Compare():
                return all_of([self.condition(link, scope) for link in links(node)])
            case ast.BoolOp(op=op, values=values):
                join = all_of if isinstance(op, ast.And) else any_of
                return join([self.condition(value, scope) for value in values])
            case ast.IfExp():
                return self._branch(node, scope)
            case ast.Call(func=ast.Name(id=name)):
                return self._call(name, node, scope)
            case ast.List(elts=entries):
                return vector_of([self.number(entry, scope) for entry in entries])
            case ast.GeneratorExp() | ast.ListComp():
                return self._listed(node, scope)
            case ast.Subscript(value=value, slice=index):
                entry = self.number(value, scope)
                for part in index.elts if isinstance(index, ast.Tuple) else [index]:
                    if isinstance(part, ast.Slice) and part is not index:
                        raise ValueError("write W[i] for a row and W.T[j] for a column")
                    entry = self._entry(entry, part, scope)
                return entry
            case ast.Attribute(value=value, attr="T") if isinstance(of := self.number(value, scope), Vector):
                return of.T
        raise ValueError("this cannot be read; for a product write *")

    def _of_random_variables(self, name: str, arguments: list[ast.expr], scope: Scope) -> Value:
        names = {
            part.id for argument in arguments for part in ast.walk(argument) if isinstance(part, ast.Name)
        }
        if not any(
            own in self._context.random_names or own in self._definitions or own in scope for own in names
        ):
            raise ValueError(f"{name} is applied to nothing random: declare a variable as in --random X")
        bound = {*self._bound, *(own for own in scope if scope[own] is not self._arguments.get(own))}
        if hidden := [own for own in sorted(bound) if own in self._context.law_parameters]:
            raise ValueError(
                f"{hidden[0]} is bound here and is also a parameter of a law, which cannot follow it"
            )
        return self._random.operator(name, arguments, lambda node: self._value(node, scope))

    def _paired(self, values: list[Value], needs_vectors: bool = False) -> list[Value]:
        """Beside a vector, a sample is one too."""
        if needs_vectors or any(isinstance(value, Vector) for value in values):
            return [value if isinstance(value, Vector) else self._random.as_vector(value) for value in values]
        return values

    def _named(self, name: str, scope: Scope) -> Value:
        if name in self._bound and name not in scope:
            raise ValueError(
                f"this is used where {name} is bound: make {name} a parameter, as in f({name})=..."
            )
        for known in (scope, self._variables):
            if name in known:
                return known[name]
        if name in self._definitions:
            if self._definitions[name].parameters is not None:
                raise ValueError(f"{name} is a function: write {name}(...)")
            return self._defined(self._definitions[name], {}, scope)
        if name in self._functions:
            raise ValueError(f"{name} is a function: write {name}(...)")
        if name not in CONSTANTS:
            raise ValueError(f"{name} is not a variable here")
        return CONSTANTS[name]

    def _defined(self, definition: Definition, arguments: Scope, scope: Scope) -> Value:
        """The value of a definition. Its body cannot see the names that are bound where it is used."""
        before = self._bound, self._arguments
        # A parameter may well be named after a variable of the claim, or after a constant.
        hidden = [n for n in scope if scope[n] is not self._arguments.get(n)]
        hidden += [n for n in scope if n in self._variables and n not in self._context.mentioned]
        self._bound, self._arguments = self._bound.union(hidden), arguments
        try:
            return self._value(definition.body, arguments)
        finally:
            self._bound, self._arguments = before

    def _branch(self, node: ast.IfExp, scope: Scope) -> Value:
        test = self.condition(node.test, scope)
        # An index in the branch that is not taken may be out of range.
        if (truth := fixed_truth(test)) is not UNKNOWN:
            return self._value(node.body if truth else node.orelse, scope)
        then = self._value(node.body, scope)
        if is_condition(then):
            return (test & then) | (~test & self.condition(node.orelse, scope))
        if isinstance(node.orelse, ast.Compare):
            raise refusal(node, "put brackets around `A if COND else B`")
        return where(test, then, self.number(node.orelse, scope))

    def _integer(self, node: ast.expr, scope: Scope) -> int:
        value = fixed_integer(self.number(node, scope))
        if value is None:
            raise refusal(node, "this must be a fixed integer, or run over range(len(v))")
        return value

    def _entry(self, vector: Value, index: ast.expr, scope: Scope) -> Value:
        place = None if isinstance(index, ast.Slice) else self.number(index, scope)
        if isinstance(vector, Expr) and self._random.sample_in(vector):
            if isinstance(index, ast.Name) and place in self._positions:
                return self._random.entry(vector, as_expr(place))
            if place is not None:
                if (at := self._integer(index, scope)) < 0 and vars(index).get("is_from_start"):
                    raise refusal(index, f"there is no entry {at + 1}: count from 1")
                return self._random.entry(vector, at)
            vector = self._random.as_vector(vector)
        if isinstance(vector, Vector) and isinstance(place, Expr) and self._random.is_random(place):
            return self._random.lookup(vector, place)
        if not isinstance(vector, Vector):
            raise ValueError("only a vector has entries: declare it with --vector, or write * for a product")
        if isinstance(index, ast.Slice):
            ends = (end and self._integer(end, scope) for end in (index.lower, index.upper, index.step))
            return vector_of(list(vector[slice(*ends)]))
        at = self._integer(index, scope)
        if vars(index).get("is_from_start") and not 0 <= at < len(vector):
            raise refusal(
                index, f"there is no entry {at + 1} at size {len(vector)}: count from 1, or set --dim"
            )
        if not -len(vector) <= at < len(vector):
            raise refusal(index, f"there is no such entry at size {len(vector)}: count from 0, or set --dim")
        return vector[at]

    @abstractmethod
    def _call(self, name: str, node: ast.Call, scope: Scope) -> Value: ...

    @abstractmethod
    def _listed(self, node: ast.GeneratorExp | ast.ListComp, scope: Scope) -> Vector: ...


def vector_of(entries: list[Value]) -> Vector:
    shapes = {entry.shape for entry in entries}
    if len(shapes) != 1 or len(shapes.pop()) > 1:
        raise ValueError("a vector needs one or more numbers, and a matrix rows of one length")
    return Vector(entries)

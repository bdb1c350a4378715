"""Gives a syntax tree its meaning, as a graph."""

from __future__ import annotations

import ast
import difflib
import operator
from collections.abc import Callable, Container, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias, TypeGuard

from flint import fmpq

from verify.analysis.derivatives import derivative
from verify.analysis.finite_sums import MAX_TERMS
from verify.analysis.series import series
from verify.errors import InputError
from verify.kernel.evaluate import decide, enclose
from verify.kernel.graph import CONDITIONS, RELATIONS, Expr, Value, as_expr, inf, rational, walk
from verify.kernel.numbers.reals import NEG_INF
from verify.kernel.numbers.truth import FALSE, TRUE, UNKNOWN, Truth
from verify.kernel.operators.arithmetic import floor
from verify.kernel.operators.elementary import exp, pi
from verify.kernel.operators.logic import all_of, any_of, where
from verify.kernel.vectors import Vector, product, total
from verify.syntax.typed import limits
from verify.syntax.typed.binders import CONVENTIONS, OVER_INTERVAL, bound_name, or_undecided
from verify.syntax.typed.functions import ALIASES, FUNCTIONS
from verify.syntax.typed.parser import DecimalLiteral, links, refusal, refuse_decimal_comma

Scope: TypeAlias = Mapping[str, Value]

CONSTANTS = {"pi": pi, "e": exp(1), "inf": inf}
_OPERATORS: dict[type, Callable[[Value, Value], Value]] = {
    **{ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Div: operator.truediv},
    **{ast.Lt: operator.lt, ast.LtE: operator.le, ast.Gt: operator.gt, ast.GtE: operator.ge},
    **{ast.Eq: operator.eq, ast.NotEq: operator.ne, ast.Pow: operator.pow, ast.MatMult: operator.matmul},
    ast.FloorDiv: lambda a, b: floor(a / b),
    ast.Mod: lambda a, b: a - b * floor(a / b),
}
_EXACT_OPS = RELATIONS | {"number", "+", "-", "*", "/", "**", "neg", "floor", "ceil", "and", "or", "not"}
_GATHERING: dict[str, Callable[[Any], Value]] = {"sum": total, "prod": product, "all": all_of, "any": any_of}
# The rest of a sum over several indices. It cannot be typed, so no definition can take its name.
_INNER_SUM = "∑"


@dataclass(frozen=True)
class Definition:
    """What --let gives a name. A constant has no parameters."""

    parameters: tuple[str, ...] | None
    body: ast.expr


def _is_constant(value: Expr) -> bool:
    return all(node.op in _EXACT_OPS for node in walk(value))


def _fixed_integer(value: Value) -> int | None:
    """The integer that `value` is, whatever the variables are."""
    number = enclose(value) if isinstance(value, Expr) and _is_constant(value) else None
    return int(number.p) if type(number) is fmpq and number.q == 1 else None


def _fixed_truth(condition: Expr) -> Truth:
    return decide(condition) if _is_constant(condition) else UNKNOWN


def _is_condition(value: Value) -> TypeGuard[Expr]:
    return isinstance(value, Expr) and value.op in CONDITIONS


class Interpreter:
    """Interprets trees over `variables`. Whatever has no meaning raises `InputError`."""

    def __init__(
        self,
        variables: Scope,
        definitions: Mapping[str, Definition],
        most_degree: float = limits.DEGREE,
        mentioned: Container[str] = (),
    ) -> None:
        self._variables, self._definitions = variables, definitions
        size = max((len(value) for value in variables.values() if isinstance(value, Vector)), default=0)
        self._budget = limits.Budget(most_degree, size)
        # Sums of at most this many terms are written out.
        self._short_sum = max(limits.DIMENSION, size)
        self._depth = 0
        # How often the sums that are being read evaluate their term.
        self._terms = 1
        # The names that the claim uses outside its definitions.
        self._mentioned = mentioned
        # The names that are bound around the definition that is being read, and so are hidden from it.
        self._bound: frozenset[str] = frozenset()
        self._arguments: Scope = {}

    def condition(self, node: ast.expr, scope: Scope | None = None) -> Expr:
        """A relation, or a logical combination of relations."""
        value = self._value(node, scope or {})
        if not _is_condition(value):
            raise refusal(node, "a relation is needed here, with one of < <= == != >= >")
        return value

    def number(self, node: ast.expr, scope: Scope | None = None) -> Value:
        """A number, a vector or a matrix."""
        value = self._value(node, scope or {})
        if _is_condition(value):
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
                a, b = self.number(left, scope), self.number(right, scope)
                if isinstance(op, ast.MatMult) and not (isinstance(a, Vector) and isinstance(b, Vector)):
                    raise ValueError("@ needs vectors, declared with --vector, --simplex or --stochastic")
                return _OPERATORS[type(op)](a, b)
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
                return _vector([self.number(entry, scope) for entry in entries])
            case ast.GeneratorExp() | ast.ListComp():
                cases = list(self._cases(node.generators, scope))
                if any(guards for _, guards in cases):
                    raise ValueError("an `if` on variables is read only inside sum, prod, all and any")
                return _vector([self.number(node.elt, inner) for inner, _ in cases])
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
        if name not in CONSTANTS:
            raise ValueError(f"{name} is not a variable here")
        return CONSTANTS[name]

    def _defined(self, definition: Definition, arguments: Scope, scope: Scope) -> Value:
        """The value of a definition. Its body cannot see the names that are bound where it is used."""
        before = self._bound, self._arguments
        # A parameter may well be named after a variable of the claim, or after a constant.
        hidden = [n for n in scope if scope[n] is not self._arguments.get(n)]
        hidden += [n for n in scope if n in self._variables and n not in self._mentioned]
        self._bound, self._arguments = self._bound.union(hidden), arguments
        value = self._value(definition.body, arguments)
        self._bound, self._arguments = before
        return value

    def _branch(self, node: ast.IfExp, scope: Scope) -> Value:
        test = self.condition(node.test, scope)
        # An index in the branch that is not taken may be out of range.
        if (truth := _fixed_truth(test)) is not UNKNOWN:
            return self._value(node.body if truth else node.orelse, scope)
        then = self._value(node.body, scope)
        if _is_condition(then):
            return (test & then) | (~test & self.condition(node.orelse, scope))
        if isinstance(node.orelse, ast.Compare):
            raise refusal(node, "put brackets around `A if COND else B`")
        return where(test, then, self.number(node.orelse, scope))

    def _integer(self, node: ast.expr, scope: Scope) -> int:
        value = _fixed_integer(self.number(node, scope))
        if value is None:
            raise refusal(node, "this must be a fixed integer, or run over range(len(v))")
        return value

    def _entry(self, vector: Value, index: ast.expr, scope: Scope) -> Value:
        if not isinstance(vector, Vector):
            raise ValueError("only a vector has entries: declare it with --vector, or write * for a product")
        if isinstance(index, ast.Slice):
            ends = (end and self._integer(end, scope) for end in (index.lower, index.upper, index.step))
            return _vector(list(vector[slice(*ends)]))
        at = self._integer(index, scope)
        if not -len(vector) <= at < len(vector):
            raise refusal(index, f"there is no such entry at size {len(vector)}: count from 0, or set --dim")
        return vector[at]

    def _call(self, name: str, node: ast.Call, scope: Scope) -> Value:
        if (definition := self._definitions.get(name)) and definition.parameters is not None:
            _require_count(node, name, ", ".join(definition.parameters), (len(definition.parameters),))
            arguments = [self.number(argument, scope) for argument in node.args]
            return self._defined(definition, dict(zip(definition.parameters, arguments, strict=True)), scope)
        name = "sum" if name is _INNER_SUM else ALIASES.get(name, name)
        # Forms that bind a variable come here, before their arguments are interpreted.
        match node.args:
            case [ast.GeneratorExp() | ast.ListComp() as terms] if name in _GATHERING:
                return self._gather(name, terms, scope)
        if name in CONVENTIONS:
            return self._calculus(name, node, scope)
        if name not in FUNCTIONS:
            raise ValueError(self._unknown(name, scope))
        function = FUNCTIONS[name]
        if name == "log" or (function.counts is None and len(node.args) > 2):
            refuse_decimal_comma(node)
        _require_count(node, name, function.usage, function.counts)
        arguments = [self.number(argument, scope) for argument in node.args]
        if name != "len":
            # It goes through them all, even where that gives no new node.
            self._budget.admit(arguments[0])
        return function.build(*arguments)

    def _calculus(self, form: str, node: ast.Call, scope: Scope) -> Expr:
        name, (body, _, *rest) = bound_name(form, node), node.args

        def function(x: Expr) -> Value:
            before = self._variables
            # A derivative in a variable of the claim also reaches it inside definitions.
            if form == "diff" and name not in scope:
                self._variables, inner = {**self._variables, name: x}, scope
            else:
                inner = {**scope, name: x}
            value = self.number(body, inner)
            self._variables = before
            return value

        if form != "diff":
            return or_undecided(OVER_INTERVAL[form], function, *(self.number(end, scope) for end in rest))
        if name not in {*scope, *self._variables} or isinstance(at := self._named(name, scope), Vector):
            raise ValueError(f"diff needs a real variable, which {name} is not")
        return or_undecided(derivative, function, at, *(self._integer(order, scope) for order in rest))

    def _unknown(self, name: str, scope: Scope) -> str:
        if name in _GATHERING or name == "range":
            return f"{name} is read only as in {name.replace('range', 'sum')}(E for k in range(a, b))"
        close = difflib.get_close_matches(name.lower(), [*FUNCTIONS, *CONVENTIONS, *self._definitions], n=1)
        guess = (
            f"did you mean {close[0]}? Otherwise " if close and name not in {*scope, *self._variables} else ""
        )
        advice = f'write {name}*(...) for a product, or --let "{name}(x)=..."'
        return f"{name} is not a known function: {guess}{advice}"

    def _gather(self, name: str, terms: ast.GeneratorExp | ast.ListComp, scope: Scope) -> Value:
        first, *rest = terms.generators
        ends = self._range_of(first.iter)
        if name == "sum" and isinstance(first.target, ast.Name) and len(ends) in (1, 2):
            start, stop = [rational(0), *(self.number(end, scope) for end in ends)][-2:]
            count = None if inf is stop else _fixed_integer(stop - start)
            if count is None or count > self._short_sum:
                inner_sum = ast.Call(ast.Name(_INNER_SUM), [ast.GeneratorExp(terms.elt, rest)], [])
                body: ast.expr = inner_sum if rest else terms.elt
                for test in reversed(first.ifs):
                    body = ast.IfExp(test, body, ast.Constant(0))
                return self._series(first.target.id, body, start, stop, count or 1, scope)
        values: list[Value] = []
        for inner, guards in self._cases(terms.generators, scope):
            if name == "all":
                values.append(any_of([*(~guard for guard in guards), self.condition(terms.elt, inner)]))
            elif name == "any":
                values.append(all_of([*guards, self.condition(terms.elt, inner)]))
            else:
                term = self.number(terms.elt, inner)
                values.append(where(all_of(guards), term, int(name == "prod")) if guards else term)
        return _GATHERING[name](values)

    def _series(
        self, index: str, body: ast.expr, start: Value, stop: Value, count: int, scope: Scope
    ) -> Expr:
        outer = self._terms
        self._terms *= count
        if self._terms > MAX_TERMS:
            raise ValueError(f"a sum has more than {MAX_TERMS} terms")
        result = series(lambda k: self.number(body, {**scope, index: k}), start, stop)
        self._terms = outer
        return result

    def _cases(self, loops: list[ast.comprehension], scope: Scope) -> Iterator[tuple[Scope, list[Expr]]]:
        """The scope of each turn of `loops`, with those of its `if`s that depend on variables."""
        if not loops:
            yield scope, []
            return
        for item in self._items(loops[0].iter, scope):
            self._budget.admit(rational(0))
            inner = {**scope, **_unpacked(loops[0].target, item)}
            tests = [self.condition(test, inner) for test in loops[0].ifs]
            if all(_fixed_truth(test) is not FALSE for test in tests):
                guards = [test for test in tests if _fixed_truth(test) is not TRUE]
                yield from ((deeper, guards + more) for deeper, more in self._cases(loops[1:], inner))

    def _items(self, node: ast.expr, scope: Scope) -> Iterator[Any]:
        if ends := self._range_of(node):
            return map(rational, range(*[self._integer(end, scope) for end in ends]))
        match node:
            case ast.Call(func=ast.Name(id="zip"), args=vectors) if "zip" not in self._definitions:
                return zip(*[self._items(vector, scope) for vector in vectors], strict=True)
        if not isinstance(vector := self.number(node, scope), Vector):
            raise refusal(node, "`for` runs over range(a, b), or over a vector declared with --vector")
        return iter(vector)

    def _range_of(self, node: ast.expr) -> list[ast.expr]:
        match node:
            case ast.Call(func=ast.Name(id="range"), args=ends) if "range" not in self._definitions:
                return ends
        return []


def _unpacked(target: ast.expr, item: Any) -> Scope:
    if isinstance(target, ast.Name) and not isinstance(item, tuple):
        return {target.id: item}
    if not (isinstance(target, ast.Tuple) and isinstance(item, tuple) and len(item) == len(target.elts)):
        raise refusal(target, "write `for x in v` or `for x, y in zip(u, v)`")
    return {
        k: v for name, part in zip(target.elts, item, strict=True) for k, v in _unpacked(name, part).items()
    }


def _vector(entries: list[Value]) -> Vector:
    shapes = {entry.shape for entry in entries}
    if len(shapes) != 1 or len(shapes.pop()) > 1:
        raise ValueError("a vector needs one or more numbers, and a matrix rows of one length")
    return Vector(entries)


def _require_count(node: ast.Call, name: str, usage: str, counts: tuple[int, ...] | None) -> None:
    if not node.args or (counts and len(node.args) not in counts):
        refuse_decimal_comma(node)
        raise ValueError(f"wrong number of arguments: write {name}({usage}), or {name}*(...) for a product")

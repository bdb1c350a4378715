"""Writes a typed claim from its syntax, as its graph holds only one size and one law."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Sequence
from functools import reduce
from typing import cast

from verify.kernel.graph import Expr, as_expr, fresh_variable, rational, variable
from verify.kernel.operators.logic import all_of, any_of, implies, where
from verify.kernel.operators.record import OPERATORS
from verify.syntax.typed.functions import ALIASES, FUNCTIONS
from verify.syntax.typed.interpreter import ARITHMETIC, CONSTANTS
from verify.syntax.typed.parser import DecimalLiteral, links
from verify.syntax.typed.random.declarations import applied, split
from verify.syntax.typed.reading import Reading
from verify.syntax.typeset import markup, notation
from verify.syntax.typeset.formulas import NoNotation, Writer
from verify.syntax.typeset.markup import IF, NOT, PRODUCT, RELATION, Written, fenced, infix, leaf, whole
from verify.syntax.typeset.templates import filled

_SHAPES = {
    "vector": "a vector",
    "simplex": "a probability vector",
    "stochastic": "a stochastic matrix",
    "matrix": "a matrix",
    "posdef": "a positive-definite matrix",
}
_BIG = {"sum": "∑", "prod": "∏", "all": "∀", "any": "∃", "maximum": r"\op{sup}", "minimum": r"\op{inf}"}
_OF_A_VECTOR = {"sum": "∑_i", "prod": "∏_i", "max": r"\op{max}_i", "min": r"\op{min}_i"}


def _words(text: str) -> Written:
    return whole(leaf("mtext", text.replace(" ", "\xa0")))


class TypedWriter(Writer):
    """Arithmetic becomes a graph, in which whatever has no node stands as a variable."""

    def __init__(self, reading: Reading) -> None:
        super().__init__(reading.variables)
        self._reading, self._parts = reading, dict[Expr, Written]()
        self._own = {*reading.variables, *reading.definitions, *reading.functions, *reading.random.laws}

    def layout(self, node: Expr) -> Written:
        return self._parts.get(node) or super().layout(node)

    def shown(self, node: ast.expr) -> Written:
        return self.write(self._graph(node))

    def _listed(self, nodes: Sequence[ast.expr]) -> Written:
        return markup.listed(list(map(self.shown, nodes)))

    def _graph(self, node: ast.expr) -> Expr:
        found = self._of_chance(*use) if (use := applied(node)) else self._of(node)
        if isinstance(found, Expr):
            return found
        self._parts[place := fresh_variable()] = found
        return place

    def _condition(self, node: ast.expr) -> Expr:
        self._parts[place := fresh_variable() == 0] = self.shown(node)
        return place

    def _of(self, node: ast.expr) -> Expr | Written:
        graph, shown = self._graph, self.shown
        match node:
            case ast.Constant(DecimalLiteral(text=text)):
                return markup.number(text)
            case ast.Constant(int(number)):
                return as_expr(number)
            case ast.Name(name):
                return variable(name) if name in self._own or name not in CONSTANTS else CONSTANTS[name]
            case ast.UnaryOp(op, operand):
                if isinstance(op, ast.Not):
                    return ~self._condition(operand)
                return -graph(operand) if isinstance(op, ast.USub) else graph(operand)
            case ast.BinOp(left, ast.MatMult(), right):
                return self.noted(("$0 ⋅ $1", PRODUCT), [shown(left), shown(right)])
            case ast.BinOp(left, op, right) | ast.Compare(left, [op], [right]):
                return cast(Expr, ARITHMETIC[type(op)](graph(left), graph(right)))
            case ast.Compare():
                return all_of(map(self._condition, links(node)))
            case ast.BoolOp(op, values):
                return (all_of if isinstance(op, ast.And) else any_of)(map(self._condition, values))
            case ast.IfExp(test, body, otherwise):
                return as_expr(where(self._condition(test), graph(body), graph(otherwise)))
            case ast.List(entries):
                return fenced(self._listed(entries))
            case ast.Subscript(value, index) if not isinstance(index, ast.Slice):
                indices = index.elts if isinstance(index, ast.Tuple) else [index]
                return self.noted(("@0_{#1}", markup.ATOM), [shown(value), self._listed(indices)])
            case ast.Attribute(value):
                return self.noted((r"@0^{\op{T}}", markup.POWER), [shown(value)])
            case ast.Call(ast.Name(name), arguments) if name in {
                *self._reading.definitions,
                *self._reading.functions,
            }:
                return filled("#0(#1)", self.name(name), self._listed(arguments))
            case ast.Call(ast.Name(name), arguments):
                return self._binding(name, arguments) or self._call(ALIASES.get(name, name), arguments)
        raise NoNotation

    def _of_chance(self, name: str, arguments: list[ast.expr]) -> Written:
        groups, given = split(arguments)
        if name in ("independent", "markov"):
            sign = "⊥" if name == "independent" else "→"
            return reduce(lambda a, b: infix(a, sign, b, RELATION), map(self.shown, groups[0]))
        inside = markup.listed(list(map(self._listed, groups)), ";")
        inside = infix(inside, "∣", self._listed(given), IF) if given else inside
        return markup.side_by_side(filled(rf"\op{{{name}}}"), fenced(inside, "[]" if name == "E" else "()"))

    def _call(self, name: str, arguments: list[ast.expr]) -> Expr | Written:
        if name == "implies":
            return implies(*map(self._condition, arguments))
        if name == "iff":
            left, right = (self.operand(self._condition(side), NOT) for side in arguments)
            return infix(left, "⇔", right, IF)
        if name in _OF_A_VECTOR and len(arguments) == 1:
            entry = self.noted(("@0_i", markup.ATOM), [self.shown(arguments[0])])
            return self.big_operator(filled(_OF_A_VECTOR[name]), entry)
        if form := notation.OPERATORS.get((name, len(arguments))):
            return self.noted(form, list(map(self.shown, arguments)))
        if name in OPERATORS and name in FUNCTIONS:
            return as_expr(FUNCTIONS[name].build(*map(self._graph, arguments)))
        return self.applied(name, list(map(self.shown, arguments)))

    def _binding(self, name: str, arguments: list[ast.expr]) -> Written | None:
        """None unless the call binds a variable."""
        sign = _BIG.get(name, rf"\op{{{name}}}")
        match name, arguments:
            case _, [ast.GeneratorExp(term, loops) | ast.ListComp(term, loops)]:
                signs = (self._loop(sign, loop) for loop in reversed(loops))
                return reduce(lambda inner, own: self.big_operator(own, inner), signs, self.shown(term))
            case "maximum" | "minimum", [body, ast.Compare(bound)]:
                under = filled(sign + r"_{#0 ∈ \def{simplex}\op{Δ}}", self.shown(bound))
                return self.big_operator(under, self.shown(body))
            case "limit", [body, variable, place, side]:
                sign = "−" if isinstance(side, ast.UnaryOp) and isinstance(side.op, ast.USub) else "+"
                end = self.noted((f"@0^{{{sign}}}", markup.POWER), [self.shown(place)])
                return self.bound(name, self.shown(body), self.shown(variable), [end])
            case "maximum" | "minimum" | "limit" | "integral" | "root" | "diff", _:
                inside, x, *ends = map(self.shown, arguments)
                return self.bound(name, inside, x, ends)
        return None

    def _loop(self, sign: str, loop: ast.comprehension) -> Written:
        tests = [self.shown(test) for test in loop.ifs]
        match loop.iter:
            case ast.Call(ast.Name("range"), [*start, stop]) if len(start) < 2:
                first = filled(
                    "#0=#1",
                    self.shown(loop.target),
                    self.write(self._graph(start[0]) if start else rational(0)),
                )
                return filled(
                    sign + "_{#0}^{#1}", markup.listed([first, *tests]), self.last_before(self._graph(stop))
                )
        member = filled("#0 ∈ #1", self.shown(loop.target), self.shown(loop.iter))
        return filled(sign + "_{#0}", markup.listed([member, *tests]))

    def _law(self, law: ast.expr) -> Written:
        match law:
            case ast.Call(ast.Name("iid"), [one, size]):
                return filled(r"#0\text{ independent copies of }#1", self.shown(size), self.shown(one))
        return self.shown(law)

    def declarations(self) -> Iterator[Written]:
        reading, laws = self._reading, self._reading.random.laws
        for name in reading.variables:
            if shape := reading.shapes.get(name):
                kind = _SHAPES[shape] + " of integers" * (name in reading.integers)
                yield filled("#0#1#2", self.name(name), _words(", "), _words(kind))
            else:
                yield filled(r"#0 ∈ \op{ℤ}" if name in reading.integers else r"#0 ∈ \op{ℝ}", self.name(name))
        for name, shape in reading.functions.items():
            yield filled(r"#0\,#1", _words(f"{shape} function".removeprefix("any ")), self.name(name))
        for name, law in laws.items():
            if law is None:
                yield filled(r"\text{random variable }#0", self.name(name))
            else:
                sign = ":" if name in reading.random.samples else "∼"
                yield infix(self.name(name), sign, self._law(law), RELATION)

    def definitions(self) -> Iterator[Written]:
        for name, definition in self._reading.definitions.items():
            head = self.name(name)
            if definition.parameters:
                head = filled("#0(#1)", head, markup.listed(list(map(self.name, definition.parameters))))
            yield infix(head, "=", self.shown(definition.body), RELATION)

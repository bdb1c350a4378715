"""The meaning of a call: of a function, a definition, or a form that binds a variable."""

from __future__ import annotations

import ast
import difflib
from functools import partial

from verify.analysis.derivatives import derivative
from verify.analysis.limits import limit
from verify.errors import InputError
from verify.kernel.graph import Expr, Value, as_expr, substitute
from verify.kernel.numbers.truth import TRUE
from verify.kernel.vectors import Vector
from verify.probability.random.laws import LAWS
from verify.syntax.typed import limits
from verify.syntax.typed.binders import CONVENTIONS, OVER_INTERVAL, OVER_SIMPLEX, bound_name, or_undecided
from verify.syntax.typed.functions import ALIASES, FUNCTIONS
from verify.syntax.typed.interpreter.expressions import CONNECTIVES, Scope, fixed_truth
from verify.syntax.typed.interpreter.loops import GATHERING, INNER_SUM, Loops
from verify.syntax.typed.parser import refuse_decimal_comma
from verify.syntax.typed.random.declarations import signature
from verify.syntax.typed.random.meanings import STATISTICS

_ORDERS = ("O", "o", "Theta", "Θ", "Omega", "Ω")


class Interpreter(Loops):
    def _call(self, name: str, node: ast.Call, scope: Scope) -> Value:
        if (definition := self._definitions.get(name)) and definition.parameters is not None:
            _require_count(node, name, ", ".join(definition.parameters), (len(definition.parameters),))
            arguments = [self.number(argument, scope) for argument in node.args]
            return self._defined(definition, dict(zip(definition.parameters, arguments, strict=True)), scope)
        if name in self._functions:
            _require_count(node, name, "x", (1,))
            return self._functions[name](self.number(node.args[0], scope))
        if self._is_connective(name):
            _require_count(node, name, "A, B", (2,))
            return CONNECTIVES[name](*(self.condition(part, scope) for part in node.args))
        name = "sum" if name is INNER_SUM else ALIASES.get(name, name)
        # Forms that bind a variable come here, before their arguments are interpreted.
        match node.args:
            case [ast.GeneratorExp() | ast.ListComp() as terms] if name in STATISTICS:
                if (statistic := self._over_sample(name, terms, scope)) is not None:
                    return statistic
                if name in GATHERING:
                    return self._gather(name, terms, scope)
            case [body, ast.Compare(ast.Name(bound), [ast.In()], [simplex])] if name in OVER_SIMPLEX:
                return self._over_simplex(name, body, bound, simplex, scope)
        if name in CONVENTIONS:
            return self._calculus(name, node, scope)
        if name not in FUNCTIONS:
            raise ValueError(self._unknown(name, scope))
        function = FUNCTIONS[name]
        if name == "log" or (function.counts is None and len(node.args) > 2):
            refuse_decimal_comma(node)
        _require_count(node, name, function.usage, function.counts)
        arguments = [self.number(argument, scope) for argument in node.args]
        found = self._random.sample_in(arguments[0])
        if found and len(arguments) == 1 and name in (*STATISTICS, "len"):
            return found[1].size if name == "len" else self._random.statistic(name, arguments[0], found[0])
        arguments = self._paired(arguments, name == "dot")
        if name != "len":
            # It goes through them all, even where that gives no new node.
            self._budget.admit(arguments[0])
        return function.build(*arguments)

    def _over_simplex(self, form: str, body: ast.expr, name: str, simplex: ast.expr, scope: Scope) -> Expr:
        """Without a size, it takes that of the claim's vectors at which the body has a meaning."""
        match simplex:
            case ast.Name("simplex"):
                sizes = sorted({size for value in self._variables.values() for size in value.shape})
            case ast.Call(ast.Name("simplex"), [size]) if 1 <= self._integer(size, scope) <= limits.DIMENSION:
                sizes = [self._integer(size, scope)]
            case _:
                raise ValueError(f"write {form}(E, r in simplex), or simplex(N) with N <= {limits.DIMENSION}")
        found = []
        for length in sizes:
            try:
                found.append(
                    OVER_SIMPLEX[form](lambda r: as_expr(self.number(body, {**scope, name: r})), length)
                )
            except InputError:
                if not found and length == sizes[-1]:
                    raise
        if len(found) != 1:
            raise ValueError(f"give the size of {name}, as in {name} in simplex(3) or simplex(len(p))")
        return found[0]

    def _side(self, name: str, place: Value) -> int:
        """1 or −1 if a condition makes `place` the lower or the upper end of the variable, else 0."""
        for condition in self._context.conditions:
            match condition:
                case ast.Compare(left, [ast.Lt() | ast.LtE() | ast.Gt() | ast.GtE() as op], [right]):
                    low, high = (left, right) if isinstance(op, ast.Lt | ast.LtE) else (right, left)
                    for side, own, end in ((1, high, low), (-1, low, high)):
                        if getattr(own, "id", "") == name and _is_same(self.number(end), place):
                            return side
        return 0

    def _calculus(self, form: str, node: ast.Call, scope: Scope) -> Expr:
        name, (body, _, *rest) = bound_name(form, node), node.args

        def function(x: Expr) -> Value:
            before = self._variables
            # A derivative in a variable of the claim also reaches it inside definitions.
            if form == "diff" and name not in scope:
                self._variables, inner = {**self._variables, name: x}, scope
            else:
                inner = {**scope, name: x}
            try:
                value = self.number(body, inner)
            finally:
                self._variables = before
            # The laws were made before, from the variable itself.
            is_in_law = form == "diff" and name not in scope and name in self._context.law_parameters
            return substitute(as_expr(value), {as_expr(before[name]): x}) if is_in_law else value

        if form == "limit":
            place = self.number(rest[0], scope)
            build = partial(limit, integer=name in self._context.integers)
            side = self._integer(rest[1], scope) if rest[1:] else self._side(name, place)
            if rest[1:] and abs(side) != 1:
                raise ValueError("write limit(E, x, a, 1) from above, or limit(E, x, a, -1) from below")
            return or_undecided(build, function, place, side)
        if form != "diff":
            return or_undecided(OVER_INTERVAL[form], function, *(self.number(end, scope) for end in rest))
        if name not in {*scope, *self._variables} or isinstance(at := self._named(name, scope), Vector):
            raise ValueError(f"diff needs a real variable, which {name} is not")
        return or_undecided(derivative, function, at, *(self._integer(order, scope) for order in rest))

    def _unknown(self, name: str, scope: Scope) -> str:
        if name in GATHERING or name == "range":
            return f"{name} is read only as in {name.replace('range', 'sum')}(E for k in range(a, b))"
        if name in _ORDERS:
            return (
                f"{name}(...) has no value. For f = O(g), give the claim f <= C*g with --best C; "
                "for f = o(g), write limit(f/g, n, inf) == 0"
            )
        if name in LAWS:
            return f'{name} is a law: give it to a variable, as in --random "X ~ {signature(name)}"'
        close = difflib.get_close_matches(name.lower(), [*FUNCTIONS, *CONVENTIONS, *self._definitions], n=1)
        guess = (
            f"did you mean {close[0]}? Otherwise " if close and name not in {*scope, *self._variables} else ""
        )
        advice = f'write {name}*(...) for a product, or --let "{name}(x)=..."'
        return f"{name} is not a known function: {guess}{advice}"


def _is_same(a: Value, b: Value) -> bool:
    return a is b or (isinstance(a, Expr) and isinstance(b, Expr) and fixed_truth(a == b) is TRUE)


def _require_count(node: ast.Call, name: str, usage: str, counts: tuple[int, ...] | None) -> None:
    if not node.args or (counts and len(node.args) not in counts):
        refuse_decimal_comma(node)
        raise ValueError(f"wrong number of arguments: write {name}({usage}), or {name}*(...) for a product")

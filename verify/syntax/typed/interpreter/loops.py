"""The meaning of `for`: over a range, a vector or a sample."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator
from typing import Any

from verify.analysis.finite_sums import MAX_TERMS
from verify.analysis.series import series
from verify.kernel.graph import Expr, Value, inf, rational
from verify.kernel.numbers.truth import FALSE, TRUE
from verify.kernel.operators.logic import all_of, any_of, where
from verify.kernel.vectors import Vector, product, total
from verify.syntax.typed.interpreter.expressions import (
    Expressions,
    Scope,
    fixed_integer,
    fixed_truth,
    vector_of,
)
from verify.syntax.typed.parser import refusal

GATHERING: dict[str, Callable[[Any], Value]] = {"sum": total, "prod": product, "all": all_of, "any": any_of}
# The rest of a sum over several indices. It cannot be typed, so no definition can take its name.
INNER_SUM = "∑"


class Loops(Expressions):
    def _listed(self, node: ast.GeneratorExp | ast.ListComp, scope: Scope) -> Vector:
        cases = list(self._cases(node.generators, scope))
        if any(guards for _, guards in cases):
            raise ValueError("an `if` on variables is read only inside sum, prod, all and any")
        return vector_of([self.number(node.elt, inner) for inner, _ in cases])

    def _over_sample(self, name: str, terms: ast.GeneratorExp | ast.ListComp, scope: Scope) -> Value | None:
        """A statistic, if the first loop runs over a sample or over the positions of one."""
        first, *rest = terms.generators
        if not isinstance(first.target, ast.Name) or not self._context.random_names:
            return None
        index, source = first.target.id, first.iter
        if is_by_position := bool(ends := self._range_of(source)):
            # As in sum(f(S[i]) for i in range(n)), where i serves for nothing else.
            parts = [part for tree in (terms.elt, *first.ifs, *rest) for part in ast.walk(tree)]
            indexed = [
                p.value for p in parts if isinstance(p, ast.Subscript) and getattr(p.slice, "id", "") == index
            ]
            if len({*map(ast.dump, indexed)}) != 1 or len(indexed) != sum(
                getattr(p, "id", "") == index for p in parts
            ):
                return None
            source = indexed[0]
            if getattr(source, "id", "") not in self._context.random_names:
                return None
        elif isinstance(source, ast.Call) and getattr(source.func, "id", "") == "zip":
            return None
        items = self.number(source, scope)
        found = self._random.sample_in(items) if isinstance(items, Expr) else None
        if found is None:
            return None
        if is_by_position:
            start, stop = [rational(0), *(self.number(end, scope) for end in ends)][-2:]
            if ends[2:] or start is not rational(0) or stop is not found[1].size:
                return None
        item, generic = self._random.turn(items)
        self._positions |= {generic} if is_by_position else set()
        body: ast.expr = (
            ast.Call(ast.Name(name), [ast.GeneratorExp(terms.elt, rest)], []) if rest else terms.elt
        )
        if first.ifs and name != "sum":
            raise ValueError("an `if` in a loop over a sample is read only inside sum")
        for test in reversed(first.ifs):
            body = ast.IfExp(test, body, ast.Constant(0))
        read = self.condition if name in ("all", "any") else self.number
        return self._random.statistic(name, read(body, {**scope, index: item}), generic)

    def _gather(self, name: str, terms: ast.GeneratorExp | ast.ListComp, scope: Scope) -> Value:
        first, *rest = terms.generators
        ends = self._range_of(first.iter)
        if name == "sum" and isinstance(first.target, ast.Name) and len(ends) in (1, 2):
            start, stop = [rational(0), *(self.number(end, scope) for end in ends)][-2:]
            count = None if inf is stop else fixed_integer(stop - start)
            if count is None or count > self._short_sum:
                inner_sum = ast.Call(ast.Name(INNER_SUM), [ast.GeneratorExp(terms.elt, rest)], [])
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
        return GATHERING[name](values)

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
            if all(fixed_truth(test) is not FALSE for test in tests):
                guards = [test for test in tests if fixed_truth(test) is not TRUE]
                yield from ((deeper, guards + more) for deeper, more in self._cases(loops[1:], inner))

    def _items(self, node: ast.expr, scope: Scope) -> Iterator[Any]:
        if ends := self._range_of(node):
            return map(rational, range(*[self._integer(end, scope) for end in ends]))
        match node:
            case ast.Call(func=ast.Name(id="zip"), args=vectors) if "zip" not in self._definitions:
                return zip(*[self._items(vector, scope) for vector in vectors], strict=True)
        if not isinstance(vector := self._paired([self.number(node, scope)], True)[0], Vector):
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

"""Checks that a case is an instance of the general statement.

Python can tell an abstract parameter from a real one, say by counting the turns of a loop. So the general
statement counts only if it gives back, at real parameters, the very formula that the body gives.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from flint import fmpq

from verify.kernel.binders import Binder
from verify.kernel.evaluate import real_arithmetic
from verify.kernel.general.sorts import REAL, TRUTH, Meaning, Sort
from verify.kernel.general.tracing import GeneralStatement
from verify.kernel.graph import (
    CONDITIONS,
    RELATIONS,
    Expr,
    as_condition,
    as_expr,
    conjuncts,
    free_variables,
    variable,
    walk,
)
from verify.kernel.numbers.truth import Undecided, Undefined
from verify.kernel.operators.record import operator_of
from verify.kernel.statement import Formula, Let

_Values = dict[Expr, Any]
_AS_NODE: dict[Sort, Callable[[Any], Expr]] = {REAL: as_expr, TRUTH: as_condition}


def _value(root: Expr, values: _Values) -> Any:
    """`root` in one case. `values` holds those of the variables, and gains those of the other nodes."""
    for node in walk(root, stop=lambda node: node in values or node.op == "function"):
        if node in values:
            continue
        if node.op == "function":
            values[node] = _closure(node, values)
            continue
        arguments = [values[argument] for argument in node.args]
        if isinstance(node.data, Meaning):
            value = node.data.build(*arguments)
            values[node] = _AS_NODE[node.data.gives](value) if node.data.gives in _AS_NODE else value
        else:
            operands = (a if isinstance(a, Expr) else as_expr(a) for a in arguments)
            values[node] = Expr(node.op, tuple(operands), node.data)
    return values[root]


def _closure(function: Expr, values: _Values) -> Any:
    bound, body = function.args
    outer = {name: values[name] for name in free_variables(body) if name in values and name is not bound}
    return lambda point: _value(body, outer | {bound: point})


class _Normal:
    """Makes equal graphs one object: without the names of model calls, and with constants worked out."""

    def __init__(self, depth: int = 0) -> None:
        self._depth, self._inner = depth, list[_Normal]()
        self._done: dict[Expr, Expr] = {}

    def __call__(self, root: Expr) -> Expr:
        for node in walk(root, stop=lambda node: node in self._done or isinstance(node.data, Binder)):
            if node not in self._done:
                self._done[node] = self._opened(node) if isinstance(node.data, Binder) else self._folded(node)
        return self._done[root]

    def _opened(self, node: Expr) -> Expr:
        """Which parts of its function a binder takes as parameters depends on how constants were spelt."""
        assert isinstance(node.data, Binder)
        function, self._inner = node.data.function, self._inner or [_Normal(self._depth + 1)]
        ends = len(node.args) - function.parameter_count
        bound = [variable(f"#{self._depth}.{index}") for index in range(function.arity)]
        body = self._inner[0](function(*bound, *node.args[ends:]))
        rest = replace(node.data, function=replace(function, body=body, parameter_count=0))
        return Expr(node.op, tuple(map(self, node.args[:ends])), rest)

    def _folded(self, node: Expr) -> Expr:
        args = tuple(self._done[argument] for argument in node.args)
        is_exact = node.op in RELATIONS or operator_of(node).exact != "seldom"
        if args and is_exact and all(argument.number is not None for argument in args):
            with suppress(Undefined, Undecided):
                value = real_arithmetic(node)(*(argument.number for argument in args))
                if node.op in CONDITIONS or type(value) is fmpq:
                    return as_condition(value) if node.op in CONDITIONS else as_expr(value)
        return args[0] if node.op == "call" else Expr(node.op, args, node.data)


def difference(
    general: GeneralStatement,
    structure: Mapping[str, Any],
    formula: Formula,
    follows: Callable[[Expr, list[Expr]], bool],
) -> str:
    """Nothing, if `general` gives the conclusion of `formula` at `structure`, and assumes no more.

    `follows` may show that a condition holds under the hypotheses of `formula`.
    """
    declared = {v.name: v.value for v in formula.variables}
    values: _Values = {}
    let, normal, assumed = Let(), _Normal(), list[Expr]()
    facts = conjuncts(normal(formula.admissible))

    def is_met(condition: Expr) -> bool:
        parts = set(conjuncts(normal(condition))) - set(facts)
        return all(follows(part, facts) for part in parts)

    for declaration in general.declarations:
        name = declaration.variable.name
        if maker := declaration.maker:
            owner, *others = (_value(argument, values) for argument in declaration.arguments)
            values[declaration.variable] = value = maker.build(owner, let, name, *others)
            if not is_met(as_condition(maker.promise(owner, value))):
                return f"{name} is not shown to be what the docstring of `{maker.name}` promises"
        elif declaration.is_parameter or name in declared:
            values[declaration.variable] = (structure if declaration.is_parameter else declared)[name]
        assumed += declaration.conditions
    has_all = all(is_met(_value(part, values)) for part in (*assumed, *general.hypotheses))
    is_same = has_all and normal(_value(general.conclusion, values)) is normal(formula.conclusion)
    return "" if is_same else "its body states something else than it does in general"

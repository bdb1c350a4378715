"""Signs that the form of an expression shows, like that of (x − y)² + exp(z), in any number of variables."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from itertools import product

from flint import fmpq

from verify.kernel.graph import Expr, walk
from verify.kernel.numbers.reals import sign

# Each gives the signs that the result can have, from one sign of each argument. None: it may have no value.
_ANY = (-1, 0, 1)
_RULES: dict[str, Callable[..., Iterable[int] | None]] = {
    "variable": lambda: _ANY,
    "pi": lambda: [1],
    "+": lambda a, b: _ANY if a * b < 0 else [a or b],
    "-": lambda a, b: _ANY if a * b > 0 else [a or -b],
    "*": lambda a, b: [a * b],
    "/": lambda a, b: [a * b] if b else None,
    "**": lambda base, exponent: [base] if base > 0 or (base == 0 and exponent > 0) else None,
    "neg": lambda a: [-a],
    "abs": lambda a: [abs(a)],
    "min": lambda a, b: [min(a, b)],
    "max": lambda a, b: [max(a, b)],
    "sqrt": lambda a: [a] if a >= 0 else None,
    "log1p": lambda a: [a] if a >= 0 else None,
    "log": lambda a: _ANY if a > 0 else None,
    **dict.fromkeys(("exp", "cosh", "erfc"), lambda a: [1]),
    **dict.fromkeys(("sin", "cos"), lambda a: _ANY),
    **dict.fromkeys(("call", "expm1", "sinh", "tanh", "atan", "asinh", "erf"), lambda a: [a]),
}
_GAPS = {"<": {1}, "<=": {0, 1}, "!=": {-1, 1}}


def _rule(node: Expr) -> Callable[..., Iterable[int] | None]:
    if node.op == "number" and type(node.data) is fmpq:
        return lambda: [sign(node.data)]
    if node.op == "**" and type(n := node.args[1].data) is fmpq and n.q == 1:
        return lambda base, _: [base ** int(n.p % 2 or 2)] if n and (base or n > 0) else None
    return _RULES.get(node.op, lambda *_: None)


def is_evident(relation: Expr, facts: Iterable[Expr]) -> bool:
    """Whether signs show that `relation` has a value and holds wherever all of `facts` do."""
    if relation.op not in _GAPS:
        return False
    known: list[tuple[Expr, set[int]]] = []
    for fact in facts:
        if fact.op in _GAPS:
            (left, right), gap = fact.args, _GAPS[fact.op]
            known += [(right - left, gap), (left - right, {-s for s in gap})]
            for bound, node, side in ((left, right, 1), (right, left, -1)):
                if bound.op == "number" and sign(bound.data) == 0:
                    known.append((node, {side * s for s in gap}))
                elif bound.op == "number" and sign(bound.data) == side and fact.op != "!=":
                    known.append((node, {side}))
    signs: dict[Expr, set[int]] = {}
    for node in walk(difference := relation.args[1] - relation.args[0]):
        rule, signs[node] = _rule(node), set()
        for arguments in product(*(signs[argument] for argument in node.args)):
            if (results := rule(*arguments)) is None:
                return False
            signs[node].update(results)
        signs[node] = signs[node].intersection(*(allowed for other, allowed in known if other is node))
    return bool(signs[difference]) and signs[difference] <= _GAPS[relation.op]

"""The typed forms that bind a variable: diff, integral, limit, maximum, minimum and root."""

from __future__ import annotations

import ast
from collections.abc import Callable, Container, Iterator
from dataclasses import dataclass
from typing import Any

from verify.analysis.extrema import infimum, supremum
from verify.analysis.integrals import integral
from verify.analysis.roots.root import root
from verify.analysis.simplex_extrema import simplex_infimum, simplex_supremum
from verify.kernel.graph import Expr, NotDifferentiable, Routine
from verify.kernel.numbers.reals import Real
from verify.kernel.numbers.truth import Undecided
from verify.syntax.typed.parser import refuse_decimal_comma

OVER_INTERVAL: dict[str, Callable[..., Expr]] = {
    "integral": integral,
    "maximum": supremum,
    "minimum": infimum,
    "root": root,
}
OVER_SIMPLEX = {"maximum": simplex_supremum, "minimum": simplex_infimum}
CONVENTIONS = {
    "integral": "an integral is never a principal value",
    "maximum": "maximum is the supremum, ends included",
    "minimum": "minimum is the infimum, ends included",
    "root": "root is the only root strictly between the ends",
    "limit": "a limit is two-sided, except at an end of the domain, and its variable is real unless declared",
    "diff": "diff holds the other variables fixed",
}
_USAGES = {"diff": ("E, x, n", (2, 3)), "limit": ("E, x, a", (3, 4))}
_OTHERWISE = {
    "maximum": "; or maximum(E, r in simplex); for the larger of two numbers write max(a, b)",
    "minimum": "; or minimum(E, r in simplex); for the smaller of two numbers write min(a, b)",
    "root": "; for a radical write sqrt(x) or x^(1/n)",
}


def bound_name(form: str, node: ast.Call) -> str:
    """The variable that a call of `form` binds. Raises ValueError if its arguments do not fit."""
    usage, counts = _USAGES.get(form, ("E, x, a, b", (4,)))
    if len(node.args) in counts and isinstance(name := node.args[1], ast.Name) and name.id != "inf":
        return name.id
    if len(node.args) > counts[-1]:
        refuse_decimal_comma(node)
    raise ValueError(f"write {form}({usage}), where x is the name of a variable{_OTHERWISE.get(form, '')}")


@dataclass(frozen=True)
class _OutOfReach(Routine):
    reason: str
    name = "unknown"

    def enclose(self, *arguments: Real) -> Real:
        raise Undecided(self.reason)


def or_undecided(build: Callable[..., Expr], *arguments: Any) -> Expr:
    """`build(*arguments)`, or an undecided value if a derivative has no rule: the text is not at fault."""
    try:
        return build(*arguments)
    except NotDifferentiable as error:
        return Expr("routine", (), _OutOfReach(str(error)))


def mentions(
    node: ast.AST, bound: frozenset[str] = frozenset(), defined: Container[str] = ()
) -> Iterator[tuple[ast.Name, bool]]:
    """Each name that nothing in `node` binds, and whether it is called."""
    children = list(ast.iter_child_nodes(node))
    match node:
        case ast.Name(id=name) if name not in bound:
            yield node, False
        case ast.Call(ast.Name(id=name) as function, [body, ast.Name(id=x), *ends]) if (
            name not in defined
            and ((name in OVER_INTERVAL and len(ends) == 2) or (name == "limit" and len(ends) in (1, 2)))
        ):
            yield function, True
            yield from mentions(body, bound | {x}, defined)
            children = children[3:]
        case ast.Call(ast.Name() as function, [body, ast.Compare(ast.Name(id=x), [ast.In()], [simplex])]):
            yield function, True
            yield from mentions(body, bound | {x}, defined)
            children = list(getattr(simplex, "args", []))
        case ast.Subscript(ast.Name() as head) if vars(head).get("is_operator"):
            yield head, True
            children = children[1:]
        case ast.Call(func=ast.Name() as function):
            yield function, True
            children = children[1:]
        case ast.GeneratorExp() | ast.ListComp():
            for loop in node.generators:
                yield from mentions(loop.iter, bound, defined)
                bound |= {name.id for name in ast.walk(loop.target) if isinstance(name, ast.Name)}
                for test in loop.ifs:
                    yield from mentions(test, bound, defined)
            children = [node.elt]
    for child in children:
        yield from mentions(child, bound, defined)

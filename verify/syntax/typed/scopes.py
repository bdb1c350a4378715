"""Which names of a syntax tree are free."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from verify.syntax.typed.binders import OVER_INTERVAL


def mentions(node: ast.AST, bound: frozenset[str] = frozenset()) -> Iterator[tuple[ast.Name, bool]]:
    """Each name that nothing in `node` binds, and whether it is called."""
    children = list(ast.iter_child_nodes(node))
    match node:
        case ast.Name(id=name) if name not in bound:
            yield node, False
        case ast.Call(ast.Name(id=name) as function, [body, ast.Name(id=x), _, _]) if name in OVER_INTERVAL:
            yield function, True
            yield from mentions(body, bound | {x})
            children = children[3:]
        case ast.Call(func=ast.Name() as function):
            yield function, True
            children = children[1:]
        case ast.GeneratorExp() | ast.ListComp():
            for loop in node.generators:
                yield from mentions(loop.iter, bound)
                bound |= {name.id for name in ast.walk(loop.target) if isinstance(name, ast.Name)}
                for test in loop.ifs:
                    yield from mentions(test, bound)
            children = [node.elt]
    for child in children:
        yield from mentions(child, bound)

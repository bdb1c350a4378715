"""Which binders need rewriting before their function can be analysed."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache

from verify.kernel.binders import Binder, Lambda
from verify.kernel.graph import Cost, Expr, walk
from verify.kernel.numbers.reals import Real
from verify.kernel.numbers.truth import Undecided

# Operators that are the integral of their derivative in the last argument.
DISTRIBUTION_FUNCTIONS = frozenset({"gammainc", "gammaincc", "betainc"})


@lru_cache(maxsize=512)
def _inner(function: Lambda) -> tuple[Expr, ...]:
    """The integrals and sums that depend on the variable."""
    varying, found = {function.inputs[0]}, []
    for node in walk(function.body):
        if any(argument in varying for argument in node.args):
            varying.add(node)
            is_binder = isinstance(node.data, Binder) and node.name in ("integral", "series")
            if is_binder or node.op in DISTRIBUTION_FUNCTIONS:
                found.append(node)
    return tuple(found)


def is_nested(function: Lambda) -> bool:
    return bool(_inner(function))


def perhaps_nested(binder: Binder, directly: Callable[..., Real], *arguments: Real) -> Real:
    """`directly` at the arguments, unless an integral or a sum inside the binder depends on its variable."""
    # The rewriting makes integrals and sums, whose modules import this one.
    from verify.analysis.nesting.outermost import nested_value

    if inner := _inner(binder.function):
        try:
            return nested_value(binder, arguments)
        except Undecided:
            # Short sums and operators can also be analysed as they stand.
            if any(node.cost is Cost.INTEGRATED for node in inner):
                raise
    return directly(*arguments)

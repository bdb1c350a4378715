"""Functions of bound variables: what a sum, an integral or a root is taken of."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import count
from typing import Any, ClassVar

from verify.kernel.compiler import Arithmetic, compile_graph
from verify.kernel.graph import (
    CONDITIONS,
    Cost,
    Expr,
    Routine,
    as_expr,
    dependents,
    free_variables,
    fresh_variable,
    substitute,
    variable,
    walk,
)


def _slots(number: int) -> list[Expr]:
    return [variable(f"_{index}") for index in range(number)]


@dataclass(frozen=True)
class Lambda:
    """A graph over `inputs` alone: first the bound variables, then the parameters."""

    body: Expr
    arity: int
    parameter_count: int

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Lambda) or self.body is not other.body:
            return False
        return (self.arity, self.parameter_count) == (other.arity, other.parameter_count)

    def __hash__(self) -> int:
        return hash(self.body)

    @property
    def inputs(self) -> list[Expr]:
        """The variables of `body`, named by their position."""
        return _slots(self.arity + self.parameter_count)

    def __call__(self, *values: Expr) -> Expr:
        return substitute(self.body, dict(zip(self.inputs, values, strict=True)))

    def compiled(self, arithmetic: Arithmetic) -> Callable[..., Any]:
        """`body` as a Python function of `inputs`, in the given arithmetic."""
        return _compiled(self, arithmetic)


@lru_cache(maxsize=512)
def _compiled(function: Lambda, arithmetic: Arithmetic) -> Callable[..., Any]:
    return compile_graph(function.body, function.inputs, arithmetic)


@dataclass(frozen=True)
class Binder(Routine):
    """A routine that binds the variable of `function`: a sum, an integral, an extremum or a root.

    The arguments of its node are its ends, then the parameters of `function`. So `function` is closed, and
    binders nest without one capturing the variable of another.
    """

    function: Lambda
    # What its variable is called in print.
    letters: ClassVar[str] = "tuvz"
    is_sum: ClassVar[bool] = False

    def cost(self, node: Expr) -> Cost:
        return max(Cost.SOLVED, *(inner.cost for inner in walk(self.function.body)))


def is_sum(node: Expr) -> bool:
    """Whether it is a finite sum or a series."""
    return isinstance(node.data, Binder) and node.data.is_sum


def bind(function: Callable[..., Any], arity: int = 1) -> tuple[Lambda, tuple[Expr, ...]]:
    """Trace a Python function. Returns its graph, and the expressions that are its parameters."""
    bound = [fresh_variable() for _ in range(arity)]
    return abstract(as_expr(function(*bound)), bound)


def abstract(body: Expr, bound: Sequence[Expr]) -> tuple[Lambda, tuple[Expr, ...]]:
    """`body` as a function of `bound`. What does not depend on them becomes a parameter, computed once."""
    dependent = dependents(body, bound)

    # Only what is evaluated in any case may move out: an untaken branch need not be defined.
    unconditional = {body}
    for node in reversed(walk(body)):
        if node in unconditional and node in dependent:
            unconditional.update(node.args[:1] if node.op in ("if", "and", "or") else node.args)

    def is_parameter(node: Expr) -> bool:
        movable = node in unconditional and node.op != "number" and node.op not in CONDITIONS
        return node not in dependent and (movable or node.op == "variable")

    parameters = tuple(filter(is_parameter, walk(body, stop=is_parameter)))
    slots = _slots(len(bound) + len(parameters))
    closed = substitute(body, dict(zip((*bound, *parameters), slots, strict=True)))
    return Lambda(closed, len(bound), len(parameters)), parameters


def opened_binder(node: Expr) -> tuple[Expr, Expr, tuple[Expr, ...]] | None:
    """For an integral, a sum or the like: a name for its variable, its body, and its other arguments.

    Several bound variables are the entries of that name.
    """
    if not isinstance(node.data, Binder):
        return None
    function = node.data.function
    split = len(node.args) - function.parameter_count
    taken = {free.name.partition("[")[0] for free in free_variables(node)}
    names = (letter + "'" * primes for primes in count() for letter in node.data.letters)
    bound = variable(next(name for name in names if name not in taken))
    entries = [variable(f"{bound.name}[{index}]") for index in range(function.arity)]
    is_vector = function.arity > 1
    return bound, function(*(entries if is_vector else [bound]), *node.args[split:]), node.args[:split]

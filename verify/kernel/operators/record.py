"""What is known of an operator. Every analysis reads it here, and is undecided where a rule is missing."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import partial
from inspect import Parameter, Signature
from typing import Literal, NamedTuple, Protocol, cast, overload

from flint import arb, arb_series

from verify.kernel.graph import Expr, ExprLike, Value, ValueLike, apply, relations
from verify.kernel.numbers.reals import Real
from verify.kernel.vectors import entrywise

OPERATORS: dict[str, Operator] = {}
RISES, FALLS = 1, -1


class FormulaFunction(Protocol):
    """A function of numbers, which acts on vectors entry by entry."""

    @overload
    def __call__(self, *arguments: ExprLike) -> Expr: ...
    @overload
    def __call__(self, *arguments: ValueLike) -> Value: ...


class Branch(NamedTuple):
    """An open interval on which a function is continuous in its last argument."""

    lower: Real
    upper: Real
    # Its values there lie strictly between these.
    least: Real
    greatest: Real
    # RISES or FALLS if it is strictly monotone there.
    direction: int = 0
    # Whether f(-x) = f(x), and f is continuous at 0.
    is_even: bool = False


@dataclass(frozen=True, eq=False)
class Operator:
    """The rules of an operator. Making one registers it. Rules that give expressions also take them."""

    name: str
    # The docstring of its function. An operator that has one can also be typed by name.
    meaning: str = ""
    _: KW_ONLY
    parameters: str = "x"
    # The method of Arb's balls that encloses it, at finite arguments inside `domain`.
    method: str = ""
    # In place of `method`, a function that also knows exact and infinite values, and checks the domain.
    value: Callable[..., Real] | None = None
    # For speed, a function of balls that passes NaN on, and gives no finite ball outside the domain.
    bulk: Callable[..., arb] | None = None
    # Whether rational arguments give a rational: "always", or at "integers", as for gamma.
    exact: Literal["always", "integers", "seldom"] = "seldom"
    # The condition under which finite arguments have a value.
    domain: Callable[..., Expr] | None = None
    # The condition under which it is smooth, where that says more than `domain`.
    smooth: Callable[..., Expr] | None = None
    # Whether it can be discontinuous at a point where it has a value.
    jumps: Callable[..., bool] = lambda *arguments: False
    branch: Branch | None = None
    # The derivative in each argument. A rule takes the operator's own node, then the arguments.
    slopes: Sequence[Callable[..., ExprLike] | None] = ()
    # The same function, with the same domain, in simpler operators.
    definition: Callable[..., Expr] | None = None
    # The function on Arb's power series, which gives its expansions on `branch`.
    series: Callable[[arb_series], arb_series] | None = None
    # Its other typed names, and what the echo of a typed claim says of it.
    aliases: tuple[str, ...] = ()
    convention: str = ""
    # How it is typeset: by another name, or between two fences.
    symbol: str = ""
    fences: str = ""
    # Its term over Coq's reals, with {0} for the first argument. Without one, `definition` is translated.
    coq: str = ""

    def __post_init__(self) -> None:
        OPERATORS[self.name] = self

    @property
    def arity(self) -> int:
        """The number of its arguments."""
        return len(self.parameters.split())

    @property
    def function(self) -> FormulaFunction:
        """What a formula calls to make its node."""
        return formula_function(self.name, self.meaning, self.parameters, partial(apply, self.name))


def formula_function(name: str, meaning: str, parameters: str, build: Callable[..., Expr]) -> FormulaFunction:
    """`build` as a documented function, which also acts on vectors entry by entry."""
    names = parameters.split(", ")

    def function(*arguments: ValueLike) -> Value:
        if len(arguments) != len(names):
            raise TypeError(f"wrong number of arguments: write {name}({parameters})")
        return entrywise(build, *arguments)

    function.__name__ = function.__qualname__ = name
    function.__doc__ = meaning
    vars(function)["__signature__"] = Signature(
        [Parameter(word, Parameter.POSITIONAL_ONLY) for word in names]
    )
    return cast(FormulaFunction, function)


def operator_of(node: Expr) -> Operator:
    """The record for a node. That of a variable, a relation or a routine has no rules."""
    return OPERATORS.get(node.op, _WITHOUT_RULES)


def domain_edges(node: Expr) -> list[Expr]:
    """The relations on which it depends whether `node` has a value."""
    domain = operator_of(node).domain
    return relations(domain(*node.args)) if domain else []


_WITHOUT_RULES = OPERATORS.pop(Operator("").name)

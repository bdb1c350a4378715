"""What the body of a claim computes with when its parameters are left abstract.

Numbers and conditions are plain `Expr`s. Any other thing is a `Term`, which offers only what has a meaning.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cache, partial, reduce
from inspect import BoundArguments
from typing import Any, NoReturn, Self

from verify.kernel.general.sorts import (
    DOMAIN,
    FUNCTION,
    NATURAL,
    POINT,
    REAL,
    TRUTH,
    Meaning,
    NotGeneral,
    Sort,
    list_of,
)
from verify.kernel.graph import (
    CONDITIONS,
    Expr,
    Value,
    as_condition,
    as_expr,
    fresh_variable,
    is_condition,
    substitute,
    variable,
    walk,
)


@dataclass
class Loops:
    """A loop over a list of any length runs once, on an index that stands for each entry."""

    # The list of each index, from the outermost loop in.
    lists: dict[Expr, Expr] = field(default_factory=dict)
    running: set[Expr] = field(default_factory=set)

    def ended_in(self, node: Expr) -> list[Expr]:
        """The indices of the finished loops that `node` depends on, the innermost first."""
        used, ended = set(walk(node)), []
        for index in reversed(self.lists):
            if index in used and index not in self.running:
                ended.append(index)
                used.update(walk(self.lists[index]))
        return ended


# It is set only while a claim is traced in general.
LOOPS: ContextVar[Loops | None] = ContextVar("loops", default=None)


def _plain(name: str, coq: str, build: Callable[..., Any], gives: Sort = POINT, **more: Any) -> Meaning:
    return Meaning(name, (), gives, coq, build, **more)


AS_REAL = _plain("size", "INR {0}", as_expr, REAL)
LENGTH = _plain("len", "length {0}", len, NATURAL)
APPLY = _plain("apply", "{0} {1}", lambda function, point: function(point), REAL)
CONTAINS = _plain("contains", "{0} {1}", lambda domain, point: domain.contains(point), TRUTH)
_POINT_ARITHMETIC = {
    ("+", POINT, POINT): _plain("add", "add {0} {1}", operator.add),
    ("-", POINT, POINT): _plain("subtract", "subtract {0} {1}", operator.sub),
    ("*", REAL, POINT): _plain("scale", "scale {0} {1}", operator.mul),
    ("*", POINT, REAL): _plain("scale", "scale {1} {0}", operator.mul),
    ("/", POINT, REAL): _plain("divide", "scale (/ {1}) {0}", operator.truediv, needs=["{1} <> 0"]),
    ("==", POINT, POINT): _plain("equal", "{0} = {1}", operator.eq, TRUTH),
    ("!=", POINT, POINT): _plain("differ", "{0} <> {1}", operator.ne, TRUTH),
}
_NEGATE = _plain("negate", "scale (-1) {0}", operator.neg)
_SIZE_ARITHMETIC = {
    op: _plain(op, f"Nat.{name} {{0}} {{1}}", build, NATURAL)
    for op, name, build in [
        ("+", "add", operator.add),
        ("*", "mul", operator.mul),
        ("**", "pow", operator.pow),
    ]
}
_EMPTY, _SINGLE = _plain("list", "[]", list), _plain("list", "[{0}]", lambda entry: [entry])
_JOIN = _plain("join", "{0} ++ {1}", lambda first, second: [*first, *second])
_OVER = _plain("over", "over {0} {1}", lambda items, f: list(map(f, items)), within="each {0}")
_FLAT = _plain(
    "over",
    "concat (over {0} {1})",
    lambda items, f: [x for item in items for x in f(item)],
    within="each {0}",
)
_ALL_BUT_LAST = _plain("all_but_last", "removelast {0}", lambda items: items[:-1])


@cache
def _size(number: int) -> Expr:
    return _plain(str(number), f"{number}%nat", lambda: number, NATURAL).of()


@cache
def _last(entry: Sort) -> Meaning:
    return _plain("last", f"last {{0}} {entry.filler}", lambda items: items[-1], entry, needs=["{0} <> []"])


class Term(Value):
    """A family, a measure, a function, a point or a list, of which only the sort is known."""

    def __init__(self, node: Expr, sort: Sort) -> None:
        self.node, self.sort = node, sort

    def _refuse(self, reason: str) -> NoReturn:
        raise NotGeneral(f"{self.sort.words} {reason}")

    @property  # type: ignore[misc]
    def __class__(self) -> type[Self]:
        # `isinstance` asks for this before it says no. A branch on the answer would hold for some cases only.
        self._refuse("is taken for a number, or its type is asked for")

    def __bool__(self) -> NoReturn:
        self._refuse("is taken for a condition")

    def __len__(self) -> NoReturn:
        # Python asks for a length before it copies a list, and goes on after a TypeError.
        raise TypeError(f"{self.sort.words} has no fixed length; use the parameter that gives its size")

    def __getattr__(self, name: str) -> Any:
        meaning = self.sort.members.get(name)
        if meaning is None and self.sort.widened and name in self.sort.widened.gives.members:
            return getattr(called(self.sort.widened, self), name)
        if meaning is None and self.sort is DOMAIN and name == "contains":
            return lambda point: CONTAINS.of(self.node, node_of(point, POINT))
        if meaning is None:
            self._refuse(f"has no `{name}` with a definition in Coq")
        return partial(_call_method, meaning, self) if meaning.signature else called(meaning, self)

    def __call__(self, point: Value) -> Expr:
        return APPLY.of(node_of(self, FUNCTION), node_of(point, POINT))

    def _combine(self, op: str, other: Any, swapped: bool) -> Any:
        if self.sort.entry and not isinstance(other, Term):
            return self.mapped(lambda entry: entry._combine(op, other, swapped))
        operands = (other, self) if swapped else (self, other)
        sorts = sort_of(operands[0]), sort_of(operands[1])
        if (meaning := _POINT_ARITHMETIC.get((op, *sorts))) is None:
            raise NotGeneral(f"{op} between {sorts[0].words} and {sorts[1].words} has no definition in Coq")
        return value_of(meaning.of(*map(node_of, operands, sorts)), meaning.gives)

    def _compare(self, op: str, other: Any, swapped: bool) -> Any:
        if self.sort.entry:
            self._refuse("is compared; use all_of over its entries")
        return self._combine(op, other, swapped)

    def __neg__(self) -> Term:
        return self.mapped(operator.neg) if self.sort.entry else Term(_NEGATE.of(node_of(self, POINT)), POINT)

    def __abs__(self) -> Term:
        return self.mapped(abs)

    def mapped(self, function: Callable[[Any], Any]) -> Term:
        """The list of `function` at each entry."""
        return as_list([function(entry) for entry in self])

    def __iter__(self) -> Iterator[Any]:
        loops = LOOPS.get()
        if self.sort.entry is None or loops is None:
            self._refuse("has no entries in general")
        index = fresh_variable()
        loops.lists[index] = self.node
        loops.running.add(index)
        yield value_of(index, self.sort.entry)
        loops.running.remove(index)

    def __getitem__(self, index: int | slice) -> Any:
        if self.sort.entry and index == slice(-1):
            return Term(_ALL_BUT_LAST.of(self.node), self.sort)
        if not (self.sort.entry and self.sort.entry.filler and index == -1):
            self._refuse("can be indexed only by [-1] and [:-1], if it is a list of numbers or of updates")
        return value_of(_last(self.sort.entry).of(self.node), self.sort.entry)

    def __repr__(self) -> str:
        return repr(self.node)


def sort_of(value: Any) -> Sort:
    """The sort of a term, a condition or a number."""
    if isinstance(value, Term):
        return value.sort
    return TRUTH if type(value) is bool or is_condition(value) else REAL


def value_of(node: Expr, sort: Sort) -> Any:
    """What the body of a claim is handed for `node`."""
    if sort is TRUTH and node.op not in CONDITIONS:
        raise NotGeneral("a list of conditions can only be handed to all_of")
    return AS_REAL.of(node) if sort is NATURAL else node if sort in (REAL, TRUTH) else Term(node, sort)


def node_of(value: Any, sort: Sort) -> Expr:
    """`value` as an argument of this sort."""
    if isinstance(value, Term):
        if value.sort is sort:
            return value.node
        if value.sort.widened:
            return node_of(called(value.sort.widened, value), sort)
    elif sort in (REAL, TRUTH):
        return as_expr(value) if sort is REAL else as_condition(value)
    elif sort is NATURAL:
        return _natural(as_expr(value))
    elif sort is FUNCTION and callable(value):
        point = fresh_variable()
        return function_of(point, as_expr(value(Term(point, POINT))))
    elif sort.entry and isinstance(value, Iterable):
        return as_list(list(value), sort.entry).node
    raise NotGeneral(f"{sort.words} that is left abstract is needed, not {value!r:.60}")


def _natural(number: Expr) -> Expr:
    if number.data is AS_REAL:
        return number.args[0]
    if number.integer is not None and number.integer >= 0:
        return _size(number.integer)
    if number.op not in _SIZE_ARITHMETIC:
        raise NotGeneral(f"a size must be a sum, a product or a power of sizes, not {number}")
    return _SIZE_ARITHMETIC[number.op].of(*map(_natural, number.args))


def function_of(bound: Expr, body: Expr) -> Expr:
    """Its variable is named by the depth of the functions in it, so that equal functions are one node."""
    depth = max((int(str(node.args[0].data)[1:]) for node in walk(body) if node.op == "function"), default=0)
    named = variable(f"#{depth + 1}")
    return Expr("function", (named, substitute(body, {bound: named})))


def as_list(items: Sequence[Any], entry: Sort | None = None) -> Term:
    """A Python list as a term. An item that was made in a loop stands for one item for each entry."""
    loops, entry, pieces = LOOPS.get() or Loops(), entry or sort_of(items[0]), []
    for item in items:
        node = node_of(item, entry)
        ended = loops.ended_in(node)
        for index in ended:
            source, over = loops.lists[index], _OVER if index is ended[0] else _FLAT
            node = source if node is index else over.of(source, function_of(index, node))
        node = node if ended else _SINGLE.of(node)
        pieces.append(node)
    return Term(reduce(_JOIN.of, pieces) if pieces else _EMPTY.of(), list_of(entry))


def called(meaning: Meaning, *arguments: Any) -> Any:
    """The value of a model call."""
    nodes = (node_of(argument, sort) for argument, sort in zip(arguments, meaning.takes, strict=True))
    return value_of(meaning.of(*nodes), meaning.gives)


def stated_arguments(meaning: Meaning, bound: BoundArguments) -> list[Any]:
    """The arguments that `meaning` takes. Any further one must be left at its default."""
    values, parameters = list(bound.arguments.values()), list(bound.signature.parameters.values())
    for value, parameter in list(zip(values, parameters, strict=True))[len(meaning.takes) :]:
        if value is not parameter.default:
            raise NotGeneral(f"{meaning.name} with `{parameter.name}` has no definition in Coq")
    return values[: len(meaning.takes)]


def _call_method(meaning: Meaning, *arguments: Any, **named: Any) -> Any:
    assert meaning.signature
    bound = meaning.signature.bind(*arguments, **named)
    bound.apply_defaults()
    if meaning.type:
        owner, let, name, *others = bound.arguments.values()
        return let.declare(name, meaning, owner, *others)
    return called(meaning, *stated_arguments(meaning, bound))

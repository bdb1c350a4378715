"""The expression graph. Nothing is simplified as it is built: x/x stays x/x, so that x = 0 gets judged."""

from __future__ import annotations

import math
from abc import abstractmethod
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from functools import lru_cache, partial
from itertools import count
from operator import attrgetter, is_not
from typing import Any, Protocol, Self, TypeAlias, TypeGuard, TypeVar, Union, cast, overload
from weakref import ref

from flint import fmpq

from verify.kernel.numbers.reals import INF, NEG_INF, Exact, Infinity, Real, exact
from verify.kernel.numbers.truth import Truth

ExprLike: TypeAlias = Union["Expr", Exact]
# Where a number is needed. A `Value` that turns out to be a vector is refused when the formula is traced.
Scalar: TypeAlias = Union["Value", Exact]
ValueLike: TypeAlias = Union[Scalar, "Rows"]
Condition: TypeAlias = Union["Expr", Truth, bool]
_Kind = TypeVar("_Kind", bound="Value")
_Result = TypeVar("_Result", bound="Value", covariant=True)

RELATIONS = frozenset({"<", "<=", "==", "!="})
CONDITIONS = RELATIONS | {"and", "or", "not", "truth", "test"}
# The `data` of a relation that was written with > or >=. Its arguments stand in the order of < and <=.
REVERSED = "reversed"
# The `data` of an "or" that `implies` made. Only its first operand may be taken for a hypothesis.
IMPLICATION = "implication"

# A WeakValueDictionary does the same in Python code, which doubles the cost of a node.
_interned: dict[Hashable, ref[Expr]] = {}
_fresh = count()


class Cost(IntEnum):
    """About how many elementary operations a node is worth."""

    CLOSED = 1
    SOLVED = 2000
    INTEGRATED = 40_000


class NotDifferentiable(ValueError):
    """There is no rule for the derivative of a part of the expression."""


class Routine:
    """The `data` of a "routine" node, or of a "test" node if it gives a truth: an integral, a root...

    Subclasses are frozen dataclasses. Equal routines compute the same function of the node's arguments.
    """

    name: str
    # Whether it is printed without its arguments.
    is_shown_by_name = False
    # The rigorous result at Arb's current precision. It may raise `Undefined` or `Undecided`.
    enclose: Callable[..., Real | Truth | tuple[Real, ...]]

    def cost(self, node: Expr) -> Cost:
        """How much work it takes to evaluate `node`."""
        return Cost.SOLVED

    def partial(self, result: Expr, index: int) -> Expr:
        """The derivative of `result`, the routine's node or an item of it, in the argument at `index`."""
        raise NotDifferentiable(f"cannot differentiate {self.name}")


@dataclass(frozen=True, eq=False)
class ModelCall:
    """The `data` of a "call" node, whose one argument is the formula behind the name."""

    name: str
    arguments: tuple[Any, ...]
    # Given a converter from expressions and models to mpmath, the value by the independent reference.
    reference: Callable[[Any], Any] | None = None
    # The family or the prior that it is a call of. It tells apart two calls with the same arguments.
    model: object = field(default=None, repr=False, metadata={"stated": False})


# The `data` of a "number", a "variable", a "truth", a "call", and a "routine" or "test".
Data: TypeAlias = fmpq | Infinity | str | Truth | ModelCall | Routine | None


class Rows(Protocol):
    """A list or a tuple of entries. Unlike `Sequence` this excludes str, whose `in` takes only text."""

    def __getitem__(self, index: int, /) -> ValueLike: ...
    def __contains__(self, entry: object, /) -> bool: ...
    def __reversed__(self) -> Iterator[ValueLike]: ...


class _Arithmetic(Protocol[_Result]):
    """The type of a method such as `__add__`: a scalar operand keeps the type of the other one."""

    def __get__(self, instance: _Kind, owner: object) -> _Arithmetic[_Kind]: ...
    @overload
    def __call__(self, other: ExprLike, /) -> _Result: ...
    @overload
    def __call__(self, other: ValueLike, /) -> Value: ...


def _arithmetic(op: str, *, swapped: bool = False) -> _Arithmetic[Value]:
    return cast("_Arithmetic[Value]", lambda self, other: self._combine(op, other, swapped))


def _relation(op: str, *, swapped: bool = False) -> Callable[[Value, ValueLike], Expr]:
    return lambda self, other: self._compare(op, other, swapped)


class Value:
    """An `Expr` or a `Vector`. A formula over families is written once for both."""

    __slots__ = ()
    __array_ufunc__ = None  # NumPy scalars must defer to the operators below.

    __add__, __radd__ = _arithmetic("+"), _arithmetic("+", swapped=True)
    __sub__, __rsub__ = _arithmetic("-"), _arithmetic("-", swapped=True)
    __mul__, __rmul__ = _arithmetic("*"), _arithmetic("*", swapped=True)
    __truediv__, __rtruediv__ = _arithmetic("/"), _arithmetic("/", swapped=True)
    __pow__, __rpow__ = _arithmetic("**"), _arithmetic("**", swapped=True)
    __lt__, __gt__ = _relation("<"), _relation("<", swapped=True)
    __le__, __ge__ = _relation("<="), _relation("<=", swapped=True)
    __eq__, __ne__ = _relation("=="), _relation("!=")  # type: ignore[assignment]

    @abstractmethod
    def _combine(self, op: str, other: Any, swapped: bool) -> Value: ...
    @abstractmethod
    def _compare(self, op: str, other: Any, swapped: bool) -> Expr: ...
    @abstractmethod
    def __neg__(self) -> Self: ...
    @abstractmethod
    def __abs__(self) -> Self: ...

    def __pos__(self) -> Self:
        return self

    def __matmul__(self, other: ValueLike) -> Value:
        raise TypeError(f"@ needs a vector or a matrix on its left, got {self}")

    def __len__(self) -> int:
        raise TypeError(f"only a vector has a length, and {self} is a number")

    def __iter__(self) -> Iterator[Value]:
        raise TypeError(f"only a vector can be iterated over, and {self} is a number")

    def __getitem__(self, index: int | slice) -> Value:
        raise TypeError(f"only a vector has entries, and {self} is a number")

    @property
    def shape(self) -> tuple[int, ...]:
        """The length along each axis, as in NumPy. That of a number is ()."""
        return ()


class Expr(Value):
    """A real number or a condition, in terms of variables. Equal expressions are one object."""

    __slots__ = ("__weakref__", "args", "data", "is_constant", "op")

    op: str
    args: tuple[Expr, ...]
    data: Data
    # Whether no variable is in it.
    is_constant: bool

    def __new__(cls, op: str, args: tuple[Expr, ...] = (), data: Data = None) -> Expr:
        # Hashing an fmpq imports a module, which is slow, and fails while Python shuts down.
        key = (op, (int(data.p), int(data.q)) if type(data) is fmpq else data, *map(id, args))
        known = _interned.get(key)
        node = known() if known else None
        if node is None:
            node = object.__new__(cls)
            node.op, node.args, node.data, node.is_constant = op, args, data, op != "variable"
            for argument in args:
                node.is_constant &= argument.is_constant
            _interned[key] = ref(node, partial(_interned.pop, key))
        return node

    @property
    def number(self) -> fmpq | None:
        """The value of a rational constant."""
        return self.data if type(self.data) is fmpq else None

    @property
    def integer(self) -> int | None:
        """The value of an integer constant."""
        return int(self.data.p) if type(self.data) is fmpq and self.data.q == 1 else None

    @property
    def routine(self) -> Routine | None:
        """The routine of a "routine" or "test" node."""
        return self.data if isinstance(self.data, Routine) else None

    @property
    def name(self) -> str:
        """The name of the variable, the model call, the routine or the operator."""
        if isinstance(self.data, ModelCall | Routine):
            return self.data.name
        return str(self.data) if self.op == "variable" else self.op

    @property
    def cost(self) -> Cost:
        """How much work this node takes, without its arguments."""
        return self.data.cost(self) if isinstance(self.data, Routine) else Cost.CLOSED

    def _combine(self, op: str, other: Any, swapped: bool) -> Expr:
        if type(other) is not Expr and isinstance(other, Value):
            # Python then asks the vector.
            return cast(Expr, NotImplemented)
        if swapped:
            return Expr(op, (as_expr(other), as_expr(self)), REVERSED if op in RELATIONS else None)
        return Expr(op, (as_expr(self), as_expr(other)))

    _compare = _combine
    __hash__ = object.__hash__

    def __neg__(self) -> Expr:
        return apply("neg", self)

    def __abs__(self) -> Expr:
        return apply("abs", self)

    def __and__(self, other: Condition) -> Expr:
        return Expr("and", (as_condition(self), as_condition(other)))

    def __rand__(self, other: Condition) -> Expr:
        return as_condition(other) & self

    def __or__(self, other: Condition) -> Expr:
        return Expr("or", (as_condition(self), as_condition(other)))

    def __ror__(self, other: Condition) -> Expr:
        return as_condition(other) | self

    def __invert__(self) -> Expr:
        return Expr("not", (as_condition(self),))

    def __bool__(self) -> bool:
        from verify.kernel.evaluate import decide

        if not self.is_constant:
            raise TypeError(
                "Python cannot branch on a variable: write &, | and ~ for `and`, `or` and `not`, "
                "(a < b) & (b < c) for a < b < c, where() for `if`, and minimum() or maximum() for min or max"
            )
        return bool(decide(self if self.op in CONDITIONS else self != 0))

    def __float__(self) -> float:
        from verify.kernel.evaluate import enclose

        if not self.is_constant:
            raise TypeError("a variable has no float value: use the functions of verify, not of math")
        return float(enclose(self))

    def __repr__(self) -> str:
        from verify.kernel.text import text

        return text(self)


def rational(value: Exact | str | Expr) -> Expr:
    """An exact constant. An expression, such as a size that is left abstract, stays as it is.

    >>> rational("0.1") + rational("1/3")
    0.1 + 1/3
    """
    return as_expr(value) if isinstance(value, Expr) else Expr("number", data=exact(value))


def variable(name: str) -> Expr:
    """The variable of this name."""
    return Expr("variable", data=name)


def fresh_variable() -> Expr:
    """A variable that occurs nowhere else."""
    return variable(f"_t{next(_fresh)}")


def as_expr(value: ValueLike | Infinity | float) -> Expr:
    """`value` as a number. A vector, a condition and a finite float raise TypeError."""
    if isinstance(value, Expr):
        if value.op in CONDITIONS:
            raise TypeError(
                f"expected a number, got the condition {value}; put brackets around each side of &"
            )
        return value
    if type(value) is int:
        return _integer(value)
    if isinstance(value, float) and math.isinf(value):
        value = INF if value > 0 else NEG_INF
    if isinstance(value, str):
        raise TypeError(f"expected a number, got the text {value!r}")
    # `exact` refuses whatever else is no number.
    return Expr("number", data=value if isinstance(value, Infinity) else exact(cast(Exact, value)))


@lru_cache(maxsize=256)
def _integer(value: int) -> Expr:
    return Expr("number", data=fmpq(value))


inf = as_expr(INF)


def is_condition(value: object) -> TypeGuard[Expr]:
    """Whether it is an expression that is true or false, and not a number."""
    return isinstance(value, Expr) and value.op in CONDITIONS


def as_condition(value: Condition) -> Expr:
    """`value` as a condition. A number raises TypeError."""
    if isinstance(value, Expr) and value.op in CONDITIONS:
        return value
    if isinstance(value, Truth):
        return Expr("truth", data=value)
    # NumPy's bool is no subclass of Python's, but has its name.
    if type(value).__name__ == "bool":
        return Expr("truth", data=Truth.of(bool(value)))
    raise TypeError(f"expected a condition such as a <= b, got {value!r}")


def apply(op: str, *operands: Scalar) -> Expr:
    """The node of the operator `op` on numbers."""
    return Expr(op, tuple(map(as_expr, operands)))


def as_written(relation: Expr) -> tuple[Expr, str, Expr]:
    """The left side, the symbol and the right side, in the order in which they were typed."""
    first, second = relation.args
    return (second, relation.op.replace("<", ">"), first) if relation.data else (first, relation.op, second)


def negated(relation: Expr) -> Expr:
    """The relation that holds where this one fails."""
    return Expr({"<": "<=", "<=": "<", "==": "!=", "!=": "=="}[relation.op], relation.args[::-1])


def model_call(
    name: str,
    arguments: Iterable[Any],
    formula: Scalar,
    reference: Callable[[Any], Any] | None = None,
    *,
    model: object = None,
) -> Expr:
    """`formula`, shown and treated as the single node name(arguments)."""
    return Expr("call", (as_expr(formula),), ModelCall(name, tuple(arguments), reference, model))


def walk(*roots: Expr, stop: Callable[[Expr], bool] | None = None) -> list[Expr]:
    """Every node once, each after its arguments. The arguments of a `stop` node are not entered."""
    done: dict[Expr, None] = {}
    entered: list[tuple[Expr, Iterator[Expr]]] = []
    pending = iter(roots)
    while True:
        for node in pending:
            if node not in done:
                if node.args and not (stop and stop(node)):
                    entered.append((node, pending))
                    pending = iter(node.args)
                    break
                done[node] = None
        else:
            if not entered:
                return list(done)
            node, pending = entered.pop()
            done[node] = None


def free_variables(*roots: Expr) -> list[Expr]:
    """The variables that `roots` depend on, each once."""
    return [node for node in walk(*roots, stop=attrgetter("is_constant")) if node.op == "variable"]


def depends(node: Expr, variable: Expr) -> bool:
    """Whether `variable` is in `node`."""
    return any(free is variable for free in free_variables(node))


def dependents(root: Expr, sources: Iterable[Expr]) -> set[Expr]:
    """`sources`, and each node of `root` that has one of them in it."""
    found = set(sources)
    for node in walk(root):
        if not found.isdisjoint(node.args):
            found.add(node)
    return found


def operands(root: Expr, *ops: str) -> list[Expr]:
    """The nodes that `ops` join into `root`, from left to right."""
    return [node for node in walk(root, stop=lambda node: node.op not in ops) if node.op not in ops]


def conjuncts(*conditions: Expr) -> list[Expr]:
    """Conditions that all hold exactly where `conditions` do, none of them an `and` or plain True."""
    parts = (part for condition in conditions for part in operands(condition, "and"))
    return [part for part in dict.fromkeys(parts) if part.data is not Truth.TRUE]


def relations(condition: Expr) -> list[Expr]:
    """The relations that `and` and `or` join into `condition`."""
    return [part for part in operands(condition, "and", "or") if part.op in RELATIONS]


def substitute(root: Expr, replacements: Mapping[Expr, Expr]) -> Expr:
    """`root` with nodes replaced. A model call whose formula changes gives way to that formula."""
    new = dict(replacements)
    for node in walk(root, stop=replacements.__contains__):
        if node not in new:
            args = tuple(map(new.__getitem__, node.args))
            changed = any(map(is_not, args, node.args))
            new[node] = (
                node if not changed else args[0] if node.op == "call" else Expr(node.op, args, node.data)
            )
    return new[root]

"""The arithmetic of quantities that vary over a set, each kind of which is a `Varying`.

Constants stay plain numbers. An operation succeeds only if its result is defined on the whole set, and raises
`Undefined` only if it is defined nowhere on it.
"""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Sequence
from functools import lru_cache, partial, reduce
from typing import Any, TypeGuard

from flint import arb, fmpq

from verify.kernel.binders import Binder, Lambda
from verify.kernel.evaluate import COMPARISONS, real_arithmetic
from verify.kernel.graph import RELATIONS, Expr, Routine, as_condition, as_expr, walk
from verify.kernel.numbers import elementary, reals
from verify.kernel.numbers.reals import ONE, ZERO, Finite, Infinity, Real, finite
from verify.kernel.numbers.truth import TooLong, Undecided, Undefined
from verify.kernel.operators.record import operator_of

_MOST_TERMS = 32
_CONSTANT_TYPES = frozenset({fmpq, arb, Infinity, tuple})
# The `data` of a difference that stands for a comparison.
_GAP = "gap"


class Obstacle(Undecided):
    """An operation may be singular or not smooth on the set, though its arguments are not."""

    def __init__(self, reason: str, node: Expr | None = None) -> None:
        super().__init__(reason)
        self.node = node


class Varying:
    """A quantity that varies over a set.

    The other operand of + and * is of the same kind, or a finite number other than 0.
    """

    # No ABC, for which `isinstance` is several times slower.
    __slots__ = ()

    @abstractmethod
    def __add__(self, other: Any) -> Any: ...

    @abstractmethod
    def __mul__(self, other: Any) -> Any: ...

    @abstractmethod
    def sign(self) -> int:
        """The sign that holds on the whole set. Raises `Undecided` if the value may be 0 somewhere."""

    @abstractmethod
    def power(self, exponent: Finite) -> Any:
        """A constant power other than 0."""

    @abstractmethod
    def exp(self) -> Any: ...

    @abstractmethod
    def log(self) -> Any:
        """The logarithm, given that the sign is positive."""

    @abstractmethod
    def special(self, name: str, *constants: Finite) -> Any:
        """Any other operator, whose last argument this is. One without a rule raises `Undecided`."""

    def absolute(self) -> Any:
        return self if self.sign() > 0 else self * -ONE

    def times_log(self, base: Finite) -> Any:
        """self · log(base), for a positive constant."""
        return _multiply(self, elementary.log(base))

    def parity(self) -> int:
        """0 if it is an even integer on the whole set, and 1 if an odd one."""
        raise Undecided("the exponent of a negative number may not be an integer")

    def simplest(self) -> Any:
        """A plain number if this is known to be constant."""
        return self


class Extensible(Routine):
    """A routine that can also be enclosed where some of its arguments are `Varying`."""

    on_set: Callable[..., Any]
    # Whether its value is never infinite.
    is_finite = False


def _simpler(node: Expr, args: tuple[Expr, ...]) -> Expr:
    match node.op:
        case "call":
            return args[0]
        case "and" | "or":
            # A branch is taken on the whole set or not at all, whatever the other operand is.
            branches = (args[1], as_condition(False)) if node.op == "and" else (as_condition(True), args[1])
            return Expr("if", (args[0], *branches))
        case "min" | "max":
            return Expr("if", (_simpler(args[0] < args[1], args), *args[:: 1 if node.op == "min" else -1]))
        case op if op in RELATIONS:
            return Expr(op, (Expr("-", args, _GAP), as_expr(0)), node.data)
    operator = operator_of(node)
    if operator.definition and not operator.series:
        return as_expr(operator.definition(*args))
    return Expr(node.op, args, node.data)


@lru_cache(maxsize=512)
def lowered(function: Lambda, *, all_vary: bool = False) -> Lambda:
    """The same function in fewer operators, where it depends on its variable or, if `all_vary`, on any input.

    Each relation that varies compares with 0.
    """
    [body] = lowered_graphs([function.body], function.inputs[: None if all_vary else 1])
    return Lambda(body, function.arity, function.parameter_count)


def lowered_graphs(roots: Sequence[Expr], varying: Sequence[Expr]) -> list[Expr]:
    new = {variable: variable for variable in varying}
    for node in walk(*roots):
        if any(argument in new for argument in node.args):
            new[node] = _simpler(node, tuple(new.get(argument, argument) for argument in node.args))
    return [new.get(root, root) for root in roots]


def is_natural(x: Real) -> TypeGuard[fmpq]:
    return type(x) is fmpq and x.q == 1 and x.p >= 0


def _sign(x: Any) -> int:
    return x.sign() if isinstance(x, Varying) else reals.sign(x)


def _add(a: Any, b: Any) -> Any:
    if not isinstance(a, Varying):
        a, b = b, a
    if type(b) is Infinity:
        # What varies is finite.
        return b
    return a + b if isinstance(b, Varying) or not finite(b) == 0 else a  # noqa: SIM201


def _multiply(a: Any, b: Any) -> Any:
    if not isinstance(a, Varying):
        a, b = b, a
    return ZERO if not isinstance(b, Varying) and finite(b) == 0 else a * b


def _divide(a: Any, b: Any) -> Any:
    return _multiply(a, b.power(-ONE) if isinstance(b, Varying) else reals.divide(ONE, b))


def _exp(x: Any) -> Any:
    return x.exp() if isinstance(x, Varying) else elementary.exp(x)


def _log(x: Any) -> Any:
    if _sign(x) <= 0:
        raise Undefined("log of a number that is not positive")
    return x.log() if isinstance(x, Varying) else elementary.log(x)


def _power(base: Any, exponent: Any) -> Any:
    if not isinstance(exponent, Varying):
        return ONE if finite(exponent) == 0 else base.power(exponent)
    direction = _sign(base)
    if direction == 0:
        return elementary.power(ZERO, fmpq(exponent.sign()))
    if direction > 0:
        if isinstance(base, Varying):
            return _exp(_multiply(exponent, base.log()))
        return _exp(exponent.times_log(finite(base)))
    return _multiply(fmpq((-1) ** exponent.parity()), _power(base * -ONE, exponent))


def _xlog_ratio(x: Any, numerator: Any, denominator: Any) -> Any:
    above, below = _sign(numerator), _sign(denominator)
    if above * below <= 0:
        return elementary.xlog_ratio(fmpq(_sign(x)), fmpq(above), fmpq(below))
    if not isinstance(x, Varying) and x == 0:
        return ZERO
    # Dividing by inf gives 0, whose logarithm would pass for undefined.
    divisor = denominator if isinstance(denominator, Varying) else finite(denominator)
    return _multiply(x, _log(_divide(numerator, divisor)))


def _relation(op: str, difference: Varying, zero: Real) -> Any:
    return COMPARISONS[op](fmpq(difference.sign()), zero)


def _special(node: Expr, *arguments: Any) -> Any:
    *constants, last = arguments
    if node.routine or any(isinstance(constant, Varying) for constant in constants):
        raise Undecided(f"{node.name} of a varying argument cannot be analysed")
    return last.special(node.op, *map(finite, constants))


def _finite_sum(term: Lambda, start: Any, stop: Any, *parameters: Any) -> Any:
    if not (type(start) is fmpq and type(stop) is fmpq and start.q == stop.q == 1):
        raise Undecided("a sum with varying terms needs fixed, finite ends")
    if stop - start > _MOST_TERMS:
        raise TooLong(f"a sum with varying terms has more than {_MOST_TERMS} of them")
    evaluate, add = lowered(term, all_vary=True).compiled(varying_arithmetic), varying_arithmetic(Expr("+"))
    return reduce(add, (evaluate(fmpq(k), *parameters) for k in range(int(start), int(stop))), ZERO)


_OPERATIONS: dict[str, Callable[..., Any]] = {
    "+": _add,
    "-": lambda a, b: _add(a, b * -ONE),
    "*": _multiply,
    "/": _divide,
    "**": _power,
    "neg": lambda x: x * -ONE,
    "abs": lambda x: x.absolute(),
    "exp": _exp,
    "log": _log,
    "xlog_ratio": _xlog_ratio,
    **{op: partial(_relation, op) for op in RELATIONS},
}


def compares_equal_infinities(node: Expr, arguments: Sequence[Any]) -> bool:
    """Whether it is the difference in a lowered relation such as inf <= inf, which counts as 0."""
    return node.data is _GAP and type(arguments[0]) is Infinity and arguments[0] is arguments[1]


def varying_arithmetic(node: Expr) -> Callable[..., Any]:
    """The operation of a node of a lowered function. One that fails raises an `Obstacle` at that node."""
    constant = real_arithmetic(node)
    varying = _OPERATIONS.get(node.op) or partial(_special, node)
    if isinstance(node.data, Binder) and node.data.is_sum:
        varying = partial(_finite_sum, node.data.function)
    elif isinstance(node.data, Extensible):
        varying = node.data.on_set

    def operation(*arguments: Any) -> Any:
        if _CONSTANT_TYPES.issuperset(map(type, arguments)):
            return ZERO if compares_equal_infinities(node, arguments) else constant(*arguments)
        try:
            result = varying(*arguments)
        except TooLong:
            raise
        except Undecided as error:
            raise Obstacle(str(error), node) from None
        return result.simplest() if isinstance(result, Varying) else result

    return operation

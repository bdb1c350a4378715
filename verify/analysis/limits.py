"""Limits of a function of one real variable, read from its expansion on each side of the place."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import reduce
from itertools import combinations
from typing import Any, NamedTuple

from flint import arb, ctx, fmpq

from verify.analysis.algebra.exact_cases import HasClosedForm
from verify.analysis.expansions.closed_forms import Closed, ClosedForms, formula_of, plain
from verify.analysis.expansions.germs import Germ
from verify.analysis.expansions.monomials import LINEAR, LOG, UNIT, Monomial, Tail, over
from verify.analysis.expansions.tails import limit_of
from verify.analysis.memory import remembered
from verify.analysis.varying import compares_equal_infinities, lowered, varying_arithmetic
from verify.kernel.binders import Binder, Lambda, is_sum
from verify.kernel.compiler import compile_graph
from verify.kernel.graph import Expr, Scalar, as_expr, free_variables, fresh_variable, substitute, walk
from verify.kernel.numbers import meter, reals
from verify.kernel.numbers.elementary import rounded_middle
from verify.kernel.numbers.reals import ONE, ZERO, Infinity, Real, precision
from verify.kernel.numbers.truth import FALSE, TRUE, UNKNOWN, TooLong, Undecided, Undefined

_GUARD_BITS = 64
_MOST_TERMS = 64
# What stands for 1/distance, how many terms to keep, and log₂ log T. With log t, exp(−x) is a power and can
# cancel. On the later tail even 10⁻⁹⁰⁰·log t outweighs a constant.
_ATTEMPTS = ((LINEAR, 4, 120), (LINEAR, 10, 120), (LOG, 10, 120), (LINEAR, 4, 4000), (LINEAR, 24, 120))
# Points of the unit circle.
_PHASES = [
    {"cos": fmpq(cosine, 5), "sin": fmpq(sine, 5)} for cosine, sine in ((5, 0), (0, 5), (-5, 0), (3, -4))
]
_Pin = tuple[Expr, dict[str, fmpq]]


class _Shifted(NamedTuple):
    """constant + germ, kept apart because a sum would lose the tail of 1 − normal_cdf(x) in its remainder."""

    constant: Any
    germ: Germ


def _joined(x: Any) -> Any:
    return (x.germ + x.constant).simplest() if type(x) is _Shifted else x


def _kept_apart(op: str, *arguments: Any) -> Any:
    """The result of an operation that makes or keeps a `_Shifted`. Otherwise None."""
    match op, arguments:
        case "erf" | "erfc", [Germ() as z] if z.is_unbounded() and (op == "erf" or z.sign() < 0):
            sign = fmpq(z.sign())
            tail = (z * sign).special("erfc")
            return _Shifted(sign, tail * -sign) if op == "erf" else _Shifted(2 * ONE, tail * -ONE)
        case "neg", [_Shifted() as x]:
            return _Shifted(-x.constant, x.germ * -ONE)
        case "-", [_Shifted() as x, fmpq() | Closed() as c]:
            return _kept_apart("+", x, -c)
        case "-", [fmpq() | Closed() as c, _Shifted() as x]:
            return _kept_apart("+", _kept_apart("neg", x), c)
        case "/", [_Shifted() as x, fmpq() | Closed() as c] if c != 0:
            return _kept_apart("*", x, 1 / c)
        case "+" | "*", [_Shifted() as x, fmpq() | Closed() as c] | [fmpq() | Closed() as c, _Shifted() as x]:
            if op == "*":
                return _Shifted(x.constant * c, x.germ * c) if c != 0 else None
            return x.germ if (constant := x.constant + c) == 0 else _Shifted(constant, x.germ)
    return None


class _Expander:
    """Expands one function at given parameters, with coefficients that keep their formulas."""

    def __init__(self, function: Lambda, parameters: Sequence[Real]) -> None:
        self.forms = ClosedForms()
        self.parameters = list(map(self.forms.named, parameters))
        self.function = lowered(function)
        self._evaluate = self.compiled(self.function)
        # An angle, and the values of its cosine and sine at the only points that are looked at.
        self._pin: _Pin | None = None

    def compiled(self, function: Lambda) -> Callable[..., Any]:
        return compile_graph(function.body, function.inputs, self._arithmetic)

    def _arithmetic(self, node: Expr) -> Callable[..., Any]:
        varying = varying_arithmetic(node)

        def operation(*arguments: Any) -> Any:
            if (result := _kept_apart(node.op, *arguments)) is not None:
                return result
            if compares_equal_infinities(node, arguments):
                return ZERO
            arguments = tuple(map(_joined, arguments))
            if not any(isinstance(argument, Germ) for argument in arguments):
                return self.forms.named(self.forms.apply(node, *arguments))
            result = self._exception(node, *arguments)
            if result is None:
                result = varying(*(map(plain, arguments) if node.routine else arguments))
            return self.forms.named(result)

        return operation

    def _exception(self, node: Expr, *arguments: Any) -> Any:
        """The result of an operation that the arithmetic of germs lacks or would round. Otherwise None."""
        match node.op, arguments:
            case "+" | "-" | "*" | "/", [Infinity(), _] | [_, Infinity()]:
                is_additive = node.op in "+-"
                signs = (
                    x if type(x) is Infinity else ZERO if is_additive else fmpq(x.sign()) for x in arguments
                )
                return self.forms.apply(node, *signs)
            case "**", [base, Germ() as exponent] if _sign(base) < 0 and not exponent.is_unbounded():
                gap = exponent - rounded_middle(exponent.flattened().coefficient(UNIT))
                if gap.sign() and abs(gap.flattened().range()) < 1:
                    raise Undefined("fractional power of a negative number")
            case "xlog_ratio", [Germ() as x, fmpq() | Closed() as a, fmpq() | Closed() as b] if a * b > 0:
                return (x * self.forms.log(a / b)).simplest()
            case "sin" | "cos", [angle] if self._pin and self._pin[0] is node.args[0]:
                if not (angle.is_unbounded() and angle.sign()):
                    raise Undecided("an angle is bounded")
                return self._pin[1][node.op]
            case "routine", [fmpq() as start, fmpq() as stop, *parameters] if is_sum(node):
                return self._sum(node.data.function, start, stop, parameters)  # type: ignore[union-attr]
        return None

    def _sum(self, term: Lambda, start: fmpq, stop: fmpq, parameters: Sequence[Any]) -> Any:
        if start.q != 1 or stop.q != 1:
            return None
        if stop - start > _MOST_TERMS:
            raise TooLong(f"a sum in a limit has more than {_MOST_TERMS} terms")
        evaluate, add = self.compiled(lowered(term, all_vary=True)), self._arithmetic(Expr("+"))
        pin, self._pin = self._pin, None
        try:
            return reduce(add, (evaluate(fmpq(k), *parameters) for k in range(int(start), int(stop))), ZERO)
        finally:
            self._pin = pin

    def _germ(
        self, place: Any, side: int, attempt: tuple[Monomial, int, int], pin: _Pin | None = None
    ) -> Any:
        scale, order, lateness = attempt
        tail = Tail(arb(2) ** lateness, order)
        tail.constants, self._pin = self.forms, pin
        meter.work += order**2 * len(walk(self.function.body))
        if type(place) is Infinity:
            x = tail.term(fmpq(place.direction), scale)
        else:
            x = tail.term(place) + tail.term(fmpq(side), over(UNIT, scale))
        return _joined(self._evaluate(Germ(x), *self.parameters))

    def one_sided(self, place: Any, side: int) -> Any:
        """The limit from one side, or None if the function has no value anywhere near the place there."""
        reasons = []
        for attempt in _ATTEMPTS:
            try:
                return _limit(self._germ(place, side, attempt))
            except Undefined:
                return None
            except TooLong:
                raise
            except Undecided as error:
                reasons.append(str(error))
            if len(reasons) == 2 and self._swings(place, side):
                raise Undefined("a limit does not exist, as the function keeps swinging")
        raise Undecided(f"a limit could not be found: {reasons[0]}")

    def _swings(self, place: Any, side: int) -> bool:
        """Whether it tends to different values along the points at which an angle has one phase or another.

        An angle that is continuous and tends to infinity has each phase again and again.
        """
        waves = (node for node in walk(self.function.body) if node.op in ("sin", "cos"))
        for angle in dict.fromkeys(wave.args[0] for wave in waves):
            if any(node.op == "floor" or node.routine for node in walk(angle)):
                continue
            values = []
            for phase in _PHASES:
                with suppress(Undecided, Undefined):
                    values.append(plain(limit_of(self._germ(place, side, _ATTEMPTS[0], (angle, phase)))))
            if any(reals.equal(a, b) is FALSE for a, b in combinations(values, 2)):
                return True
        return False


def _sign(x: Any) -> int:
    return x.sign() if isinstance(x, Germ) else reals.sign(x)


def _limit(germ: Any) -> Any:
    if isinstance(germ, Germ) and not germ.is_unbounded():
        expansion = germ.flattened()
        if expansion.loose and expansion.terms[-1][0] >= UNIT:
            raise Undecided("the remainder of its expansion is not known to vanish")
    return limit_of(germ)


@dataclass(frozen=True)
class Limit(Binder, HasClosedForm):
    """Its arguments are the place, then the variables of the function and of the place."""

    # +1 from above, −1 from below, and 0 from each side on which the function has values.
    side: int
    # The formula of the place in the parameters, which shows that sin(x) is 0 at π.
    place: Lambda
    name = "limit"

    @remembered
    def _exactly(self, at: Real, *parameters: Real) -> Any:
        with precision(ctx.prec + _GUARD_BITS):
            expander = _Expander(self.function, parameters)
            forms, place = expander.forms, at
            if type(at) is arb:
                place = expander.compiled(self.place)(*expander.parameters)
                place = place if type(place) is not Infinity and at.overlaps(arb(place)) else forms.named(at)
            sides = [-at.direction] if type(at) is Infinity else [1, -1]
            found = (expander.one_sided(place, side) for side in sides if self.side in (0, side))
            values = [value for value in found if value is not None]
            if not values:
                raise Undefined("a limit of a function that has no value near the place")
            agree = forms.apply(Expr("=="), *values) if len(values) == 2 else TRUE
            if agree is UNKNOWN:
                raise Undecided("the limits from the two sides were not shown to be equal")
            if agree is FALSE:
                raise Undefined("a limit does not exist, as it differs between the two sides")
            return forms.settled(values[0])

    def enclose(self, at: Real, *parameters: Real) -> Real:
        value: Real = plain(self._exactly(at, *parameters))
        return value

    def closed_form(self, *arguments: Real) -> Expr | None:
        value = self._exactly(*arguments)
        return formula_of(value) if type(value) is Closed else None


@dataclass(frozen=True)
class SequenceLimit(Limit):
    """It equals the real limit where that exists. Elsewhere it may still exist, as for sin(πn)."""

    def enclose(self, at: Real, *parameters: Real) -> Real:
        try:
            return super().enclose(at, *parameters)
        except Undefined:
            raise Undecided("a limit along the integers is found only if the real limit exists") from None


def limit(function: Callable[[Expr], Scalar], at: Scalar, side: int = 0, *, integer: bool = False) -> Expr:
    """The limit of `function` as its real variable tends to `at`. Both may be ±inf.

    `side` is 1 for the limit from above and −1 for that from below. With 0 they must agree, but a side
    without values does not count. A limit that does not exist is undefined. An `integer` variable
    tends only to ±inf.

    >>> from verify import enclose, inf, log, sin
    >>> enclose(limit(lambda x: (x - sin(x)) / x**3, 0)), enclose(limit(log, 0))
    (1/6, -inf)
    >>> enclose(limit(lambda n: (1 + 1 / n) ** n, inf)).str(10, radius=False)
    '2.718281828'
    """
    if type(side) is not int or abs(side) > 1:
        raise ValueError(f"side must be 1 (from above), -1 (from below) or 0 (both), got {side!r}")
    x, at = fresh_variable(), as_expr(at)
    if integer and not isinstance((at.args[0] if at.op == "neg" else at).data, Infinity):
        raise ValueError("an integer can tend only to inf or -inf")
    body = as_expr(function(x))
    # Only variables become parameters. As one, log(2π) would arrive as a ball that cancels with nothing.
    parameters = [free for free in free_variables(body, at) if free is not x]

    def closed(root: Expr, *bound: Expr) -> Lambda:
        slots = Lambda(root, len(bound), len(parameters)).inputs
        inner = substitute(root, dict(zip((*bound, *parameters), slots, strict=True)))
        return Lambda(inner, len(bound), len(parameters))

    return Expr(
        "routine", (at, *parameters), (SequenceLimit if integer else Limit)(closed(body, x), side, closed(at))
    )

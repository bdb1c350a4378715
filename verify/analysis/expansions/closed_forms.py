"""Balls that remember their formula, so that coefficients such as log(2π) − log 2 − log π cancel exactly.

A sum whose ball holds 0 is handed to exact algebra. Any operation with a plain ball gives a plain ball.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Any

from flint import arb, fmpq

from verify.analysis.algebra.exact_cases import rational_values
from verify.analysis.expansions.constants import Constants, Taylor
from verify.kernel.evaluate import real_arithmetic
from verify.kernel.graph import RELATIONS, Expr, Routine, as_expr
from verify.kernel.numbers.reals import HALF, ONE, ZERO, Finite, Infinity, divide, exact_if_possible
from verify.kernel.operators.special import Polygamma

_WORK, _MOST_ATOMS = 400_000, 96
_LARGEST_HALF_INTEGER = 256


@dataclass(frozen=True, eq=False)
class _Unnamed(Routine):
    """A number of which only a ball is known."""

    ball: arb
    name = "constant"

    def enclose(self) -> arb:
        return self.ball


class Closed(arb):
    """The number scale·node."""

    scale: fmpq
    node: Expr
    forms: ClosedForms

    @property
    def formula(self) -> Expr:
        return self.node if self.scale == 1 else as_expr(self.scale) * self.node

    def __add__(self, other: Any) -> Any:
        ball = arb(self) + plain(other)
        if not _is_exact(other):
            return ball
        if type(other) is not Closed and other == 0:
            return self
        if type(other) is Closed and other.node is self.node:
            return self.forms.number(ball, self.node, self.scale + other.scale)
        total = self.forms.number(ball, self.formula + formula_of(other))
        return self.forms.settled(total) if ball.contains(0) else total

    def __mul__(self, other: Any) -> Any:
        ball = arb(self) * plain(other)
        if type(other) is Closed:
            return self.forms.number(ball, self.node * other.node, self.scale * other.scale)
        return self.forms.number(ball, self.node, self.scale * other) if _is_exact(other) else ball

    def __truediv__(self, other: Any) -> Any:
        if type(other) is not Closed:
            return self * (ONE / other)
        ball, scale = arb(self) / arb(other), self.scale / other.scale
        if other.node is self.node and ball.is_finite():
            return scale
        return self.forms.number(ball, self.node / other.node, scale)

    def __rtruediv__(self, other: Any) -> Any:
        return self.forms.number(1 / arb(self), 1 / self.node, 1 / self.scale) * other

    def __neg__(self) -> Any:
        return self * -ONE

    def __sub__(self, other: Any) -> Any:
        return self + -other

    def __rsub__(self, other: Any) -> Any:
        return -self + other

    __radd__, __rmul__ = __add__, __mul__


def _is_exact(x: Any) -> bool:
    return type(x) in (Closed, fmpq, int)


def plain(x: Any) -> Any:
    """Without its formula, which is what the kernel's tests of `type(x) is arb` expect."""
    return arb(x) if type(x) is Closed else x


def formula_of(x: Any) -> Expr:
    return x.formula if type(x) is Closed else as_expr(x)


class ClosedForms(Constants):
    """The constants of one computation at one precision, which share a budget for algebra."""

    def __init__(self) -> None:
        self._rational = rational_values({}, _WORK, _MOST_ATOMS)
        self._known: dict[Hashable, Any] = {}

    def number(self, ball: arb, node: Expr, scale: fmpq = ONE) -> Finite:
        """scale·node, which lies in `ball`."""
        if not ball.is_finite():
            return ball
        if type(exact := exact_if_possible(ball) if scale else ZERO) is fmpq:
            return exact
        result = Closed(ball)
        result.scale, result.node, result.forms = scale, node, self
        return result

    def named(self, x: Any) -> Any:
        """A plain ball that holds one fixed number, as an unknown of the algebra. Anything else as it is."""
        return self.number(x, Expr("routine", (), _Unnamed(x))) if type(x) is arb else x

    def settled(self, x: Any) -> Any:
        """A rational, if algebra shows `x` to be one."""
        return x if type(x) is not Closed or (exact := self._rational(x.formula)) is None else exact

    def apply(self, node: Expr, *arguments: Any) -> Any:
        """The operation of `node` on constants."""
        if not all(_is_exact(x) or type(x) is Infinity for x in arguments):
            return real_arithmetic(node)(*map(plain, arguments))
        if node.op in RELATIONS and Infinity not in map(type, arguments):
            return real_arithmetic(node)(plain(arguments[0] - arguments[1]), ZERO)
        key = Expr(node.op, tuple(map(formula_of, arguments)), node.data)
        if key not in self._known:
            self._known[key] = self._applied(key, arguments)
        return self._known[key]

    def _applied(self, node: Expr, arguments: Sequence[Any]) -> Any:
        value = real_arithmetic(node)(*map(plain, arguments))
        if type(value) is not arb:
            return value
        simpler = None if Infinity in map(type, arguments) else self._by_identity(node.op, *arguments)
        result = self.number(value, node) if simpler is None else simpler
        return self.settled(result) if value.contains_integer() and abs(value) < 2**32 else result

    def _by_identity(self, op: str, *arguments: Any) -> Any:
        """Steps that keep formulas short, and values that the algebra does not know."""
        match op, arguments:
            case "+" | "-" | "*" | "/" | "neg", _ if Closed in map(type, arguments):
                return real_arithmetic(Expr(op))(*arguments)
            case "exp", [Closed(node=Expr(op="log", args=[inner]))] if inner.number is not None:
                return self.power(inner.number, arguments[0].scale)
            case "atan", [fmpq() as x] if abs(x) == 1:
                return self.pi() * x / 4
            case "gamma", [fmpq() as x] if x.q == 2 and abs(x) < _LARGEST_HALF_INTEGER:
                steps = [HALF + k for k in range(*sorted((0, int(x - HALF))))]
                return self.power(self.pi(), HALF) * math.prod(steps, start=ONE) ** (1 if x > 0 else -1)
            case "loggamma", [fmpq() as x] if x.q <= 2 and x < _LARGEST_HALF_INTEGER:
                return self.log(self._of("gamma", x))
        return None

    def _of(self, op: str, *arguments: Finite) -> Any:
        return self.apply(Expr(op), *arguments)

    def pi(self) -> Finite:
        return self.number(arb.pi(), Expr("pi"))

    def exp(self, x: Finite) -> Any:
        return self._of("exp", x)

    def log(self, x: Finite) -> Any:
        return self._of("log", x)

    def power(self, base: Finite, exponent: Finite) -> Any:
        return ONE if type(base) is fmpq and base == 1 else self._of("**", base, exponent)

    def taylor(self, name: str, by_balls: Taylor, *parameters: Finite) -> Taylor:
        def coefficients(x: Finite, count: int) -> list[Finite]:
            balls = by_balls(plain(x), count)
            if not all(map(_is_exact, (x, *parameters))):
                return list(map(plain, balls))
            if name in _DERIVATIVES:
                return _DERIVATIVES[name](self, name, x, count)[:count]
            point = tuple(map(formula_of, (x, *parameters)))
            unnamed = [self._known.setdefault((name, point, k), self.named(c)) for k, c in enumerate(balls)]
            return [self._of(name, *parameters, x), *unnamed[1:]]

        return coefficients

    def _of_waves(self, name: str, x: Finite, count: int) -> list[Finite]:
        sine, cosine = self._of("sin", x), self._of("cos", x)
        cycle = sine, cosine, -sine, -cosine
        return [cycle[(k + (name == "cos")) % 4] / math.factorial(k) for k in range(count)]

    def _of_atan(self, name: str, x: Finite, count: int) -> list[Finite]:
        # (1 + x²)·f′ = 1
        slopes = [ZERO, inverse := divide(ONE, 1 + x * x)]
        for _ in range(count):
            slopes.append(-(2 * x * slopes[-1] + slopes[-2]) * inverse)
        return [self._of(name, x), *(slope / k for k, slope in enumerate(slopes) if k)]

    def _of_erf(self, name: str, x: Finite, count: int) -> list[Finite]:
        # f″ = −2x·f′
        slopes: list[Finite] = [ZERO, ONE]
        for k in range(1, count):
            slopes.append(-2 * (x * slopes[-1] + slopes[-2]) / k)
        first = self.exp(-x * x) * self.power(self.pi(), -HALF) * (2 if name == "erf" else -2)
        return [self._of(name, x), *(first * slope / k for k, slope in enumerate(slopes) if k)]

    def _of_gamma(self, name: str, x: Finite, count: int) -> list[Finite]:
        higher = (
            self.apply(Expr("routine", (), Polygamma(k)), x) / math.factorial(k) for k in range(1, count)
        )
        digamma = [self._of("digamma", x), *higher]
        if name != "gamma":
            integrated = (c / k for k, c in enumerate(digamma, 1))
            return digamma if name == "digamma" else [self._of(name, x), *integrated]
        # Γ′ = Γ·ψ
        shares: list[Finite] = [ONE]
        for k in range(1, count):
            shares.append(sum((a * b for a, b in zip(shares[::-1], digamma, strict=False)), ZERO) / k)
        return [self._of(name, x) * share for share in shares]


_DERIVATIVES: dict[str, Callable[[ClosedForms, str, Finite, int], list[Finite]]] = {
    **dict.fromkeys(("sin", "cos"), ClosedForms._of_waves),
    "atan": ClosedForms._of_atan,
    **dict.fromkeys(("erf", "erfc"), ClosedForms._of_erf),
    **dict.fromkeys(("gamma", "loggamma", "digamma"), ClosedForms._of_gamma),
}

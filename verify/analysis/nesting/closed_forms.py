"""The integral and the sum of one term in closed form, over a range that is not empty."""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce
from math import comb, factorial, perm
from typing import NamedTuple

from flint import fmpq

from verify.analysis.nesting.scope import Scope, is_infinity, times, total
from verify.analysis.nesting.terms import Expander, Term
from verify.kernel.graph import Expr, as_expr, depends, inf
from verify.kernel.operators.elementary import exp, log, pi, sqrt
from verify.kernel.operators.special import erfc, gamma

_0, _1 = as_expr(0), as_expr(1)


class Closed(NamedTuple):
    """It converges absolutely to `value` where all of `rates` are negative, and otherwise diverges.

    The term then has the sign of its coefficient times `direction` where it diverges, unless that is 0.
    """

    value: Expr
    rates: tuple[Expr, ...] = ()
    direction: int = 0


def _raised(base: Expr, n: int) -> Expr:
    return _1 if n == 0 else base if n == 1 else base**n


def _between(primitive: Callable[[Expr], Expr], lower: Expr, upper: Expr) -> Expr:
    """For a primitive that vanishes at an infinite end."""
    return total(
        [_0 if is_infinity(upper) else primitive(upper), _0 if is_infinity(lower) else -primitive(lower)]
    )


def _height(scope: Scope, term: Term, y: Expr) -> Expr:
    return exp(scope.tidy(total(c * _raised(y, n) for n, c in enumerate(term.exponent))))


def _direction(term: Term, lower: Expr, upper: Expr) -> int:
    if term.degree % 2 == 0 or not is_infinity(lower):
        return 1
    return 0 if is_infinity(upper) else -1


def integral_of(expander: Expander, scope: Scope, term: Term, lower: Expr, upper: Expr) -> Closed | None:
    """`scope` is that around the integral, and the expander's is that inside it."""
    if term.factors:
        closed = _power_integral(expander, scope, term, lower, upper)
    elif term.exponent[2] is not _0:
        closed = _gaussian_integral(scope, term, lower, upper)
    else:
        closed = _exponential_integral(scope, term, lower, upper)
    return closed and closed._replace(value=times(term.coefficient, closed.value))


def _exponential_integral(scope: Scope, term: Term, lower: Expr, upper: Expr) -> Closed:
    n, rate = term.degree, term.exponent[1]

    def primitive(y: Expr) -> Expr:
        parts = ((-1) ** i * perm(n, i) * _raised(y, n - i) / _raised(rate, i + 1) for i in range(n + 1))
        return scope.tidy(total(parts)) * _height(scope, term, y)

    def sloping() -> Expr:
        return _between(primitive, lower, upper)

    def level() -> Expr:
        return times(
            term._replace(coefficient=_1).scale, scope.tidy((upper ** (n + 1) - lower ** (n + 1)) / (n + 1))
        )

    if rates := (*[rate][: is_infinity(upper)], *[-rate][: is_infinity(lower)]):
        return Closed(sloping(), rates, _direction(term, lower, upper))
    return Closed(scope.by_sign(rate, sloping, level, sloping))


def _gaussian_integral(scope: Scope, term: Term, lower: Expr, upper: Expr) -> Closed | None:
    offset, slope, curve = term.exponent
    is_bounded = not (is_infinity(lower) or is_infinity(upper))
    # On a half line, a slope alone may make it converge where the curvature is 0.
    if scope.sign(curve) != -1 and (
        is_bounded or not (slope is _0 or is_infinity(lower) & is_infinity(upper))
    ):
        return None
    centre, width = scope.tidy(-slope / (2 * curve)), sqrt(-curve)

    def beyond(y: Expr, side: int) -> Expr:
        return as_expr(2) if is_infinity(y) else erfc(width * scope.tidy(side * (y - centre)))

    if is_infinity(lower) or is_infinity(upper):
        mass = beyond(lower, 1) if is_infinity(upper) else beyond(upper, -1)
    else:
        # The smaller tails lose fewer digits.
        side = -1 if scope.sign(lower + upper - 2 * centre) == -1 else 1
        mass = side * (beyond(lower, side) - beyond(upper, side))
    mass = sqrt(pi) / (2 * width) * mass * exp(scope.tidy(offset + slope * centre / 2))

    def moment(first: Expr, edge: Callable[[int], Expr]) -> Expr:
        # By parts, I(n + 1) = centre·I(n) + (edge(n) − n·I(n − 1))/(2·curve), and I(0) is `first`.
        before, now = _0, first
        for n in range(term.degree):
            before, now = now, scope.tidy(centre * now + (edge(n) - n * before) / (2 * curve))
        return now

    def primitive(y: Expr) -> Expr:
        return moment(_0, lambda n: _raised(y, n)) * _height(scope, term, y)

    edges = _between(primitive, lower, upper) if term.degree else _0
    value = total([times(moment(_1, lambda n: _0), mass), edges])
    return Closed(value, (curve,), _direction(term, lower, upper))


def _innermost(y: Expr, base: Expr, power: Expr) -> tuple[Expr, Expr]:
    """A power of a power as one power, which is right where the new base is positive."""
    while base.op == "**" and not depends(base.args[1], y):
        base, power = base.args[0], base.args[1] * power
    return base, power


def _power_integral(expander: Expander, scope: Scope, term: Term, lower: Expr, upper: Expr) -> Closed | None:
    """Of a power of u = a·y + b, which is positive between the ends, in the variable u."""
    factors = [_innermost(expander.y, *factor) for factor in term.factors]
    base = factors[0][0]
    line = expander.polynomial(base, 1)
    if not line or any(other is not base for other, _ in factors) or term.exponent[2] is not _0:
        return None
    (b, a), power = line, scope.tidy(total(power for _, power in factors))
    if not (side := scope.sign(a)) or not scope.is_defined(b):
        return None
    near, far = (lower, upper)[::side]
    if is_infinity(near) or (sign := scope.sign(start := scope.tidy(a * near + b))) not in (0, 1):
        return None
    stop = inf if is_infinity(far) else scope.tidy(a * far + b)
    decay = scope.tidy(term.exponent[1] / a)
    # With b ≠ 0, the parts of yⁿ diverge apart at u = 0 no worse than the whole.
    shares = [
        (scope.tidy(power + i + 1), comb(term.degree, i) * _raised(-b, term.degree - i))
        for i in range(term.degree if b is _0 else 0, term.degree + 1)
    ]
    if len(shares) > 1 and sign == 0 and scope.sign(shares[0][0]) != 1:
        return None
    rates: tuple[Expr, ...] = (-shares[0][0],) if sign == 0 else ()

    def plain(q: Expr) -> Expr:
        def sloping() -> Expr:
            return total([_0 if stop is inf else stop**q, -(start**q) if sign else _0]) / q

        if stop is inf or not sign:
            return sloping()
        return scope.by_sign(q, sloping, lambda: log(stop) - log(start), sloping)

    if decay is _0:
        parts = [share * plain(q) for q, share in shares]
        rates += (shares[-1][0],) if stop is inf else ()
    elif sign == 0 and stop is inf and scope.sign(shares[-1][0]) == 1:
        parts = [share * gamma(q) * (-decay) ** -q for q, share in shares]
        rates += (decay,)
    else:
        return None
    scale = exp(scope.tidy(term.exponent[0] - decay * b)) * side / _raised(a, term.degree + 1)
    return Closed(scale * total(parts), rates, side**term.degree)


def _falling(x: Expr, n: int) -> Expr:
    return reduce(times, (x - i for i in range(n)), _1)


def _in_falling_powers(n: int, moment: Callable[[int], Expr]) -> Expr:
    """The sum with kⁿ, from those with k·(k − 1)···(k − i + 1), by Stirling's numbers."""
    shares = (sum((-1) ** j * comb(i, j) * (i - j) ** n for j in range(i + 1)) for i in range(n + 1))
    return total(times(as_expr(fmpq(s, factorial(i))), moment(i)) for i, s in enumerate(shares) if s)


def sum_of(expander: Expander, scope: Scope, term: Term, start: Expr, stop: Expr) -> Closed | None:
    """Polynomial, geometric, exponential, binomial and negative binomial series."""
    (offset, rate, curve), n = term.exponent, term.degree
    ratio = exp(rate)

    def is_shift(node: Expr, by: int) -> bool:
        line = expander.polynomial(node, 1)
        return line is not None and line[0].integer == by and line[1] is _1

    def rest(k: Expr) -> Expr:
        """The geometric series from k on, or what continues it where the ratio is above 1."""

        def moment(i: int) -> Expr:
            return factorial(i) * _raised(ratio, i) / _raised(1 - ratio, i + 1)

        parts = (comb(n, j) * _raised(k, n - j) * _in_falling_powers(j, moment) for j in range(n + 1))
        return total(parts) * _height(scope, term, k)

    if curve is not _0:
        return None
    if len(term.factors) > 1:
        gammas = {power.integer: base.args[0] for base, power in term.factors if base.op == "gamma"}
        if not (len(term.factors) == 2 and gammas.keys() == {1, -1} and start is _0 and stop is inf):
            return None
        line = expander.polynomial(gammas[1], 1)
        if not (line and line[1] is _1 and scope.sign(shape := line[0]) == 1 and is_shift(gammas[-1], 1)):
            return None
        # With the ratio 1, the terms are of the order of k^(shape − 1), whose sum diverges.
        value = _in_falling_powers(
            n, lambda i: gamma(shape + i) * _raised(ratio, i) * (1 - ratio) ** scope.tidy(-shape - i)
        )
        return Closed(term.scale * value, (rate,), 1)
    base, power = term.factors[0] if term.factors else (None, _0)
    if base is None and stop is inf:
        return Closed(times(term.coefficient, rest(start)), (rate,), 1)
    if base is None and rate is _0:
        value = _in_falling_powers(n, lambda i: (_falling(stop, i + 1) - _falling(start, i + 1)) / (i + 1))
        return Closed(term.scale * value)
    if base is None:
        return Closed(times(term.coefficient, rest(start) - rest(stop))) if scope.sign(rate) else None
    if start is not _0:
        return None
    if base.op == "gamma" and power.integer == -1 and stop is inf and is_shift(base.args[0], 1):
        value = _in_falling_powers(n, lambda i: _raised(ratio, i)) * exp(offset + ratio)
        return Closed(times(term.coefficient, value))
    if base.op == "binomial" and power is _1 and is_shift(base.args[1], 0) and stop is not inf:
        size = base.args[0]
        if scope.tidy(size + 1 - stop) is _0:
            value = _in_falling_powers(
                n, lambda i: _falling(size, i) * _raised(ratio, i) * (1 + ratio) ** scope.tidy(size - i)
            )
            return Closed(term.scale * value)
    return None

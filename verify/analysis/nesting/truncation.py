"""A double integral or sum over an unbounded region, as that over a box and a bound on the rest."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce
from math import ceil
from typing import NamedTuple

from flint import arb, fmpq

from verify.analysis.integrals import Integral
from verify.analysis.nesting.elimination import eliminated
from verify.analysis.nesting.scope import Scope, constant, is_infinity, times, total
from verify.analysis.series import Series
from verify.kernel.graph import RELATIONS, Expr, as_expr, free_variables, fresh_variable, walk
from verify.kernel.numbers.reals import INF, Infinity, Real, finite
from verify.kernel.numbers.truth import Undecided, Undefined

_FARTHEST = 1 << 24
_BISECTIONS = 4


class _Axis(NamedTuple):
    variable: Expr
    is_sum: bool
    lower: Expr
    upper: Expr


def _opened(binder: Integral | Series, args: Sequence[Expr]) -> tuple[list[_Axis], Expr]:
    """The variables from the outside in, and the function of them, where a binder is a factor of the body."""
    x = fresh_variable()
    axis, factors, pending = _Axis(x, binder.is_sum, *args[:2]), [], [binder.function(x, *args[2:])]
    while pending:
        node = pending.pop()
        if node.op == "*":
            pending += node.args
        elif node.op == "/" and node.args[0].integer != 1:
            pending += [node.args[0], 1 / node.args[1]]
        else:
            factors.append(node)
    for index, node in enumerate(factors):
        if isinstance(node.data, Integral | Series) and not (node.is_constant or node.data.moved):
            axes, factors[index] = _opened(node.data, node.args)
            return [axis, *axes], reduce(times, factors)
    return [axis], reduce(times, factors)


def _majorant(scope: Scope, node: Expr) -> Expr:
    """At least |node|, mostly as a sum of products of functions of one variable. It shows `node` defined."""
    if len(free_variables(node)) < 2 and (not node.args or scope.is_defined(node)):
        return node if scope.sign(node) == 1 else abs(node)
    values, args = scope.range(node), node.args
    if node.op == "*":
        return _majorant(scope, args[0]) * _majorant(scope, args[1])
    if node.op == "exp" and scope.is_defined(node) and all(map(_is_polynomial, walk(args[0]))):
        return node
    if Infinity not in map(type, values):
        return constant(reduce(arb.max, (arb(finite(end)).abs_upper() for end in values)))
    match node.op:
        case "+" | "-" | "min" | "max" | "neg" | "abs" | "call":
            return total(_majorant(scope, argument) for argument in args)
        case "if" if _has_truth(scope, args[0]):
            return _majorant(scope, args[1]) + _majorant(scope, args[2])
        case "/" if len(free_variables(args[1])) < 2 or Infinity not in map(type, scope.range(1 / args[1])):
            if args[0].integer != 1:
                return _majorant(scope, args[0]) * _majorant(scope, 1 / args[1])
        case "**" if (power := args[1].number) is not None and power > 0:
            if power.q == 1 or _is_natural_or_positive(scope, args[0]):
                return (1 + _majorant(scope, args[0])) ** ceil(power)
        case "sqrt" if _is_natural_or_positive(scope, args[0]):
            return 1 + _majorant(scope, args[0])
        case "log" | "log1p" | "log2" if type(values.lower) is not Infinity:
            return constant(arb(values.lower).abs_upper()) + 2 * _majorant(scope, args[0])
    raise Undecided("the integrand has no bound that can be integrated")


def _is_natural_or_positive(scope: Scope, node: Expr) -> bool:
    return scope.sign(node + 1 if scope.is_integer(node) else node) == 1


def _is_polynomial(node: Expr) -> bool:
    return node.is_constant or node.op in ("variable", "+", "-", "*", "/", "**", "neg")


def _has_truth(scope: Scope, condition: Expr) -> bool:
    if condition.op in RELATIONS:
        return all(map(scope.is_defined, condition.args))
    return condition.op != "test" and all(_has_truth(scope, part) for part in condition.args)


def _over(scope: Scope, axes: Sequence[_Axis], body: Expr) -> Real:
    for axis in reversed(axes):
        function, parameters = scope.function(body, axis.variable)
        binder = Series(function) if axis.is_sum else Integral(function)
        body = Expr("routine", (axis.lower, axis.upper, *parameters), binder)
    return scope.value(eliminated(scope, binder, body.args))


def truncated(scope: Scope, binder: Integral | Series, args: Sequence[Expr], bits: int) -> Real | None:
    """The value to about so many bits of its majorant's, or None if it has no such form."""
    axes, body = _opened(binder, args)
    inside: Scope | None = scope
    for index, axis in enumerate(axes):
        lower, upper = (scope.folded(end) if end.is_constant else end for end in axis[2:])
        if not (inside and lower.is_constant and upper.is_constant and scope.is_less(lower, upper)):
            return None
        if axis.is_sum and not (
            lower.integer is not None and (upper.data is INF or upper.integer is not None)
        ):
            return None
        axes[index] = axis._replace(lower=lower, upper=upper)
        inside = inside.within(axis.variable, lower, upper, integer=axis.is_sum)
    if not (inside and len(axes) > 1 and any(is_infinity(end) for axis in axes for end in axis[2:])):
        return None
    try:
        majorant = _majorant(inside, body)
        allowed = arb(finite(_over(scope, axes, majorant))) * arb(2) ** -bits
        cuts = [
            [_cut(scope, axes, index, side, majorant, allowed) for side in (-1, 1)]
            for index in range(len(axes))
        ]
    except (Undecided, Undefined):
        return None
    box = [axis._replace(lower=a, upper=b) for axis, ((a, _), (b, _)) in zip(axes, cuts, strict=True)]
    if not all(scope.is_less(axis.lower, axis.upper) for axis in box):
        return None
    rest = sum((size for pair in cuts for _, size in pair), arb(0))
    return finite(_over(scope, box, body)) + arb(0, rest.abs_upper())


def _cut(
    scope: Scope, axes: list[_Axis], index: int, side: int, majorant: Expr, allowed: arb
) -> tuple[Expr, arb]:
    """A finite end for one side of one axis, and the majorant's mass beyond it."""
    axis = axes[index]
    other, end = (axis.lower, axis.upper)[::side]
    if not is_infinity(end):
        return end, arb(0)
    origin = fmpq(0) if is_infinity(other) else arb(finite(scope.value(other))).mid().fmpq()

    def beyond(distance: fmpq) -> tuple[Expr, arb]:
        cut = as_expr(origin + side * (distance.ceil() if axis.is_sum else distance))
        outside = axis._replace(lower=cut) if side > 0 else axis._replace(upper=cut)
        return cut, arb(finite(_over(scope, [*axes[:index], outside, *axes[index + 1 :]], majorant)))

    far = fmpq(8)
    while not (best := beyond(far))[1].abs_upper() <= allowed.abs_upper():
        if (far := 4 * far) > _FARTHEST:
            raise Undecided("the integrand falls too slowly")
    near = fmpq(0)
    for _ in range(_BISECTIONS):
        if (trial := beyond(middle := (near + far) / 2))[1].abs_upper() <= allowed.abs_upper():
            best, far = trial, middle
        else:
            near = middle
    return best

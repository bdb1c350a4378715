"""The value of an integral, a series or a supremum that has an integral or a sum inside it."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

from verify.analysis.extrema import supremum_inside
from verify.analysis.integrals import Integral
from verify.analysis.integration.integrand import good_bits, shared_budget
from verify.analysis.nesting.elimination import bound, eliminated, first_cut, simplified
from verify.analysis.nesting.scope import Scope, constant
from verify.analysis.nesting.terms import Expander, has_exponential_factor, logarithm
from verify.analysis.nesting.truncation import truncated
from verify.analysis.series import Series
from verify.kernel.binders import Binder
from verify.kernel.evaluate import real_arithmetic
from verify.kernel.graph import Expr, fresh_variable, substitute
from verify.kernel.numbers import elementary, reals
from verify.kernel.numbers.reals import INF, Infinity, Real
from verify.kernel.numbers.truth import Undecided, Undefined


def nested_value(binder: Binder, arguments: Sequence[Real]) -> Real:
    """For ends that are known to differ, and in an extremum or a sum to rise."""
    nodes = [constant(argument) for argument in arguments]
    if isinstance(binder, Integral | Series):
        return _total(binder, nodes)
    t = fresh_variable()
    with shared_budget():
        best = _supremum(Scope(), binder.function(t, *nodes[2:]), t, *nodes[:2])
    for end in arguments[:2]:
        if type(end) is not Infinity and best is not INF:
            with suppress(Undefined):
                best = reals.maximum(best, binder.function.compiled(real_arithmetic)(end, *arguments[2:]))
    return best


def _total(binder: Integral | Series, arguments: list[Expr]) -> Real:
    try:
        with shared_budget():
            return (scope := Scope()).value(eliminated(scope, binder, arguments))
    except Undecided:
        with shared_budget():
            if (value := truncated(Scope(), binder, arguments, good_bits())) is None:
                raise
    return value


def _supremum(scope: Scope, body: Expr, t: Expr, lower: Expr, upper: Expr) -> Real:
    """Over the open interval."""
    inside = scope.within(t, lower, upper)
    assert inside is not None
    body = simplified(inside, body)
    if body.is_constant:
        return scope.value(body)
    if cut := first_cut(scope, Expander(inside, t), body):
        if not scope.is_less(lower, cut.point):
            return _supremum(scope, cut.above, t, lower, upper)
        if not scope.is_less(cut.point, upper):
            return _supremum(scope, cut.below, t, lower, upper)
        best = reals.maximum(
            _supremum(scope, cut.below, t, lower, cut.point), _supremum(scope, cut.above, t, cut.point, upper)
        )
        with suppress(Undefined):
            best = reals.maximum(best, scope.value(substitute(cut.at, {t: cut.point})))
        return best
    sign, size = (-1, body.args[0]) if body.op == "neg" else (1, body)
    if has_exponential_factor(size) and inside.sign(size) == 1:
        # The logarithm of a moment generating function grows slowly enough to be expanded.
        exponent = _searched(scope, sign * logarithm(inside, size), t, lower, upper)
        return sign * elementary.exp(sign * exponent)
    return _searched(scope, body, t, lower, upper)


def _searched(scope: Scope, body: Expr, t: Expr, lower: Expr, upper: Expr) -> Real:
    function, parameters, pins = bound(scope, body, t, lower, upper)
    ends = list(zip(map(scope.value, (lower, upper)), pins, strict=True))
    return supremum_inside(function, list(map(scope.value, parameters)), ends)

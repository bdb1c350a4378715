"""Rewrites an inner integral or sum as a function of the variables around it, equal to it at every point.

The order of the binders is never changed, so nothing rests on Fubini's theorem.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, partial
from typing import NamedTuple

from flint import arb, fmpq

from verify.analysis.integrals import Integral
from verify.analysis.integration.end_values import Pin, pins_at
from verify.analysis.integration.integrand import Integrand
from verify.analysis.integration.singularities import simplest_between
from verify.analysis.nesting.closed_forms import Closed, integral_of, sum_of
from verify.analysis.nesting.detection import DISTRIBUTION_FUNCTIONS
from verify.analysis.nesting.remaining import PartialSum, PlainIntegral, PlainSeries, Primitive
from verify.analysis.nesting.scope import Scope, is_infinity, times, total
from verify.analysis.nesting.terms import Expander, Term, has_exponential_factor, logarithm
from verify.analysis.series import Series
from verify.analysis.varying import lowered
from verify.kernel.binders import Lambda
from verify.kernel.evaluate import COMPARISONS
from verify.kernel.graph import (
    RELATIONS,
    Expr,
    as_expr,
    depends,
    free_variables,
    fresh_variable,
    inf,
    substitute,
    walk,
)
from verify.kernel.numbers.reals import HALF, INF, ZERO, Infinity, exact_if_possible, finite
from verify.kernel.operators.arithmetic import ceil, floor, maximum, minimum
from verify.kernel.operators.elementary import exp
from verify.kernel.operators.record import operator_of
from verify.kernel.operators.special import gamma

_MOST_WRITTEN_OUT = 600
_WRITTEN_OUT = frozenset({"min", "max", "sqrt", "sinh", "cosh", "expm1"})
_0, _1 = as_expr(0), as_expr(1)


def simplified(scope: Scope, root: Expr, replacements: Mapping[Expr, Expr] | None = None) -> Expr:
    """With kinks written as branches, the branches that the scope decides taken, and binders rewritten."""
    new = dict(replacements or {})
    for node in walk(root, stop=new.__contains__):
        if node not in new:
            scope.spend(1)
            args = tuple(new[argument] for argument in node.args)
            new[node] = args[0] if node.op == "call" else _rewritten(scope, Expr(node.op, args, node.data))
    return new[root]


def _rewritten(scope: Scope, node: Expr) -> Expr:
    routine, args = node.data, node.args
    if type(routine) in (Integral, Series) and isinstance(routine, Integral | Series) and not routine.moved:
        return scope.folded(eliminated(scope, routine, args))
    if node.is_constant:
        return scope.folded(node)
    if node.op in _WRITTEN_OUT and (definition := operator_of(node).definition):
        if all(map(scope.is_never_infinite, args)):
            return simplified(scope, definition(*args), {argument: argument for argument in args})
    elif node.op in DISTRIBUTION_FUNCTIONS:
        return _as_integral(scope, node)
    elif node.op == "abs":
        return scope.folded(Expr("if", (scope.folded(args[0] < 0), -args[0], args[0])))
    elif node.op == "**" and args[0] is _0:
        return Expr("if", (args[1] == 0, _1, Expr("if", (args[1] < 0, _0**-1, _0))))
    elif node.op == "log" and has_exponential_factor(args[0]) and scope.sign(args[0]) == 1:
        return logarithm(scope, args[0])
    return scope.folded(node)


def _as_integral(scope: Scope, node: Expr) -> Expr:
    """An incomplete gamma or beta function of fixed shape, where its argument is inside its range."""
    *shapes, u = node.args
    positive = [*shapes, u, *([1 - u] if node.op == "betainc" else [])]
    if not (all(shape.is_constant for shape in shapes) and all(scope.sign(part) == 1 for part in positive)):
        return node
    y, a, b = fresh_variable(), shapes[0], shapes[-1]
    if node.op == "betainc":
        density = gamma(a + b) / (gamma(a) * gamma(b)) * y ** (a - 1) * (1 - y) ** (b - 1)
    else:
        density = y ** (a - 1) * exp(-y) / gamma(a)
    return _Integrals(scope, y)(density, *((u, inf) if node.op == "gammaincc" else (_0, u)))


def eliminated(scope: Scope, binder: Integral | Series, args: Sequence[Expr]) -> Expr:
    """What stands for the node of `binder` with these arguments."""
    (lower, upper, *parameters), y = args, fresh_variable()
    is_sum, body = binder.is_sum, binder.function(y, *parameters)
    over = _Sums(scope, y) if is_sum else _Integrals(scope, y)

    def is_allowed(end: Expr) -> bool:
        return scope.is_never_infinite(end) and (not is_sum or scope.is_integer(end))

    if not all(
        is_allowed(end) or (is_infinity(end) and (not is_sum or end is upper is inf)) for end in args[:2]
    ):
        return over.plain(body, lower, upper)
    # A parameter is evaluated even if the range is empty, or no branch that is taken needs it.
    doubtful = [p for p in parameters if not (is_infinity(p) or scope.is_defined(p))]
    if not all(map(scope.is_never_infinite, doubtful)):
        return over.plain(body, lower, upper)

    def backwards() -> Expr:
        return _0 if is_sum else scope.if_less(upper, lower, lambda: -over(body, upper, lower), lambda: _0)

    result = scope.if_less(lower, upper, lambda: over(body, lower, upper), backwards)
    return total([result, *(0 * parameter for parameter in doubtful)])


class Cut(NamedTuple):
    """A point at which relations change, and the expression below it, at it and above it."""

    point: Expr
    below: Expr
    at: Expr
    above: Expr


def _relations(expander: Expander, body: Expr) -> Iterator[tuple[Expr, list[Expr]]]:
    """Those that have a truth all over the scope and compare c + b·y + a·y² with 0, with c, b and a."""
    scope = expander.scope
    for node in walk(body):
        if node.op in RELATIONS and not node.is_constant and all(map(scope.is_defined, node.args)):
            above, _ = _as_quotient(expander, node.args[0] - node.args[1])
            coefficients = expander.polynomial(above, 2)
            if coefficients and all(map(scope.is_defined, coefficients)):
                yield node, coefficients


def _as_quotient(expander: Expander, node: Expr) -> tuple[Expr, Expr]:
    """A numerator and a positive denominator, which takes the divisors that depend on y."""
    if node.op == "/" and depends(node.args[1], expander.y) and (sign := expander.scope.sign(node.args[1])):
        return sign * node.args[0], sign * node.args[1]
    if node.op in ("+", "-"):
        (a, b), (c, d) = (_as_quotient(expander, argument) for argument in node.args)
        return Expr(node.op, (times(a, d), times(c, b))), times(b, d)
    return node, _1


def _truth(relation: Expr, sign: int) -> Expr:
    """The truth of `relation` where left − right has this sign."""
    return Expr("truth", data=COMPARISONS[relation.op](fmpq(sign), ZERO))


def first_cut(scope: Scope, expander: Expander, body: Expr) -> Cut | None:
    """`scope` is that around the variable, and the expander's is that with it."""
    lines = [
        (relation, scope.tidy(-c / b), side)
        for relation, (c, b, a) in _relations(expander, body)
        if a is _0 and (side := scope.sign(b))
    ]
    if not lines:
        return None
    point = lines[0][1]

    def beside(sign: int) -> Expr:
        truths = {
            relation: _truth(relation, sign * side) for relation, other, side in lines if other is point
        }
        return simplified(expander.scope, body, truths)

    return Cut(point, beside(-1), beside(0), beside(1))


def bound(
    scope: Scope, body: Expr, y: Expr, *ends: Expr
) -> tuple[Lambda, tuple[Expr, ...], tuple[tuple[Pin, ...], ...]]:
    """`body` as a function of y, its parameters, and what is exactly true at each end."""
    function, parameters = scope.function(body, y)
    return function, parameters, tuple(pins_at(lowered(function), end, parameters) for end in ends)


class _Integrals:
    """Call it with a body and two ends, for an expression that is right where the range is not empty."""

    is_sum = False

    def __init__(self, scope: Scope, y: Expr) -> None:
        self.scope, self.y = scope, y

    def __call__(self, body: Expr, lower: Expr, upper: Expr) -> Expr:
        inside = self.scope.within(self.y, lower, upper, integer=self.is_sum)
        if inside is None:
            return _0
        body, expander = simplified(inside, body), Expander(inside, self.y)
        if body is _0 or is_infinity(body):
            return body
        if cut := first_cut(self.scope, expander, body):
            return self._split(cut, lower, upper)
        for relation, coefficients in _relations(expander, body):
            if _chooses(relation, body, self.y) and (cases := self._cases(body, relation, *coefficients)):
                return cases(lower, upper)
        scale, rest = _without_scale(self.scope, body)
        return times(scale, self._by_terms(expander, rest, lower, upper))

    def _cases(
        self, body: Expr, relation: Expr, c: Expr, b: Expr, a: Expr
    ) -> Callable[[Expr, Expr], Expr] | None:
        """By the sign of what is free of y and decides how c + b·y + a·y² changes sign."""
        scope, y = self.scope, self.y

        def having(condition: Expr) -> Expr:
            return substitute(body, {relation: condition})

        def like(difference: Expr) -> Expr:
            return Expr(relation.op, (difference, _0))

        if a is _0 and b is _0:
            key, bodies = c, [having(_truth(relation, sign)) for sign in (-1, 0, 1)]
        elif a is _0 and not b.is_constant:
            key, bodies = b, [body, having(like(c)), body]
        elif (side := scope.sign(a)) and not _is_in(relation, y):
            centre = scope.tidy(-b / (2 * a))
            key = scope.tidy(centre**2 - c / a)
            # It is a·((y − centre)² − key), which has the sign of a·(|y − centre| − √key).
            roots = [like(side * (abs(y - centre) - width)) for width in (_0, key**HALF)]
            bodies = [having(condition) for condition in (_truth(relation, side), *roots)]
        else:
            return None
        if not scope.is_defined(key) or (key.is_constant and scope.sign(key) is None):
            return None

        def result(lower: Expr, upper: Expr) -> Expr:
            def case(sign: int) -> Expr:
                is_narrowed = sign and not key.is_constant and not b is a is _0
                part = scope.assuming(key, sign) if is_narrowed else scope
                return type(self)(part, y)(bodies[sign + 1], lower, upper)

            thunks = [partial(case, sign) for sign in (-1, 0, 1)]
            for index in (0, 2):
                if bodies[index] is bodies[1] and b is a is _0:
                    thunks[1] = thunks[index]
            return scope.by_sign(key, *thunks)

        return result

    def plain(self, body: Expr, lower: Expr, upper: Expr) -> Expr:
        function, parameters, pins = bound(self.scope, body, self.y, lower, upper)
        return Expr("routine", (lower, upper, *parameters), PlainIntegral(function, pins))

    def _closed(self, expander: Expander, term: Term, lower: Expr, upper: Expr) -> Closed | None:
        return integral_of(expander, self.scope, term, lower, upper)

    def _halves(self, below: Expr, above: Expr, lower: Expr, point: Expr, upper: Expr) -> Expr:
        scope = self.scope

        def is_close(end: Expr) -> bool:
            return end.is_constant and not is_infinity(end) and scope.sign(scope.tidy(point - end)) is None

        if point.is_constant and not self.is_sum and lower.is_constant and upper.is_constant:
            if is_close(lower) and not is_close(upper):
                point = minimum(maximum(point, lower), upper)
                return self.plain(below, lower, point) + self(above, point, upper)
            if is_close(upper) and not is_close(lower):
                point = maximum(minimum(point, upper), lower)
                return self(below, lower, point) + self.plain(above, point, upper)

        def both() -> Expr:
            return total([self(below, lower, point), self(above, point, upper)])

        def from_lower() -> Expr:
            return scope.if_less(point, upper, both, lambda: self(below, lower, upper))

        return scope.if_less(lower, point, from_lower, lambda: self(above, lower, upper))

    def _split(self, cut: Cut, lower: Expr, upper: Expr) -> Expr:
        return self._halves(cut.below, cut.above, lower, cut.point, upper)

    def _by_terms(self, expander: Expander, body: Expr, lower: Expr, upper: Expr) -> Expr:
        """Term by term where each term converges, and as a whole elsewhere."""
        scope, whole = self.scope, cache(lambda: self._whole(expander, body, lower, upper))
        if not expander.scope.is_never_infinite(body):
            return whole()
        is_outermost = lower.is_constant and upper.is_constant and _is_in(body, self.y)
        terms, parts = expander.terms(body), []
        for term in terms:
            closed = self._closed(expander, term, lower, upper)
            if not closed and not is_outermost:
                closed = self._separated(expander, term, lower, upper)
            if not closed:
                return whole()
            parts.append(closed)

        def divergent() -> Expr:
            if len(parts) > 1 or not parts[0].direction or not expander.scope.is_defined(body):
                return whole()
            infinity = as_expr(INF * parts[0].direction)
            return scope.by_sign(
                terms[0].coefficient, lambda: scope.folded(-infinity), lambda: _0, lambda: infinity
            )

        def checked(rates: list[Expr]) -> Expr:
            if not rates:
                return total(part.value for part in parts)
            return scope.if_less(rates[0], _0, lambda: checked(rates[1:]), divergent)

        result = checked(list(dict.fromkeys(rate for part in parts for rate in part.rates)))
        return whole() if is_outermost and scope.known(result) is None else result

    def _whole(self, expander: Expander, body: Expr, lower: Expr, upper: Expr) -> Expr:
        return self.plain(body, lower, upper)

    def _separated(self, expander: Expander, term: Term, lower: Expr, upper: Expr) -> Closed | None:
        """For a term f(x)·g(y)."""
        shape = term.shape(self.y)
        if not _is_in(shape, self.y):
            return None
        if lower.is_constant and upper.is_constant:
            value: Expr | None = self.plain(shape, lower, upper)
        else:
            value = self._between(expander.scope, shape, lower, upper)
        if value is None or (value.is_constant and not self.scope.is_defined(value)):
            return None
        return Closed(times(term.scale, value))

    def _between(self, inside: Scope, shape: Expr, lower: Expr, upper: Expr) -> Expr | None:
        if not inside.is_defined(shape):
            return None
        least, greatest = (exact_if_possible(end) for end in inside.range(self.y))
        finite_ends = [end for end in (least, greatest) if type(end) is fmpq]
        if len(finite_ends) == 2:
            anchor = simplest_between(*((2 * a + b) / 3 for a, b in (finite_ends, finite_ends[::-1])))
        elif finite_ends:
            anchor = finite_ends[0] + (1 if type(greatest) is Infinity else -1)
        elif type(least) is type(greatest) is Infinity:
            anchor = ZERO
        else:
            return None
        function, parameters = self.scope.function(shape, self.y)
        primitive = Primitive(function, tuple(map(self.scope.value, parameters)), [anchor])
        ends = [
            self.plain(shape, as_expr(anchor), end) if end.is_constant else Expr("routine", (end,), primitive)
            for end in (lower, upper)
        ]
        return ends[1] - ends[0] if all(self.scope.is_defined(e) for e in ends if e.is_constant) else None


class _Sums(_Integrals):
    is_sum = True

    def plain(self, body: Expr, lower: Expr, upper: Expr) -> Expr:
        function, parameters = self.scope.function(body, self.y)
        return Expr("routine", (lower, upper, *parameters), PlainSeries(function))

    def _closed(self, expander: Expander, term: Term, lower: Expr, upper: Expr) -> Closed | None:
        return sum_of(expander, self.scope, term, lower, upper)

    def _split(self, cut: Cut, lower: Expr, upper: Expr) -> Expr:
        scope, point = self.scope, cut.point
        is_whole = scope.is_integer(point)
        first, after = (
            scope.tidy(end) for end in ((point, point + 1) if is_whole else (ceil(point), floor(point) + 1))
        )
        if cut.at is cut.above or cut.at is cut.below:
            return self._halves(cut.below, cut.above, lower, first if cut.at is cut.above else after, upper)

        def part(body: Expr, start: Expr, stop: Expr) -> Expr:
            """Over what two ranges have in common."""

            def until(start: Expr, stop: Expr) -> Expr:
                return scope.if_less(start, stop, lambda: self(body, start, stop), lambda: _0)

            def beginning(start: Expr) -> Expr:
                return scope.if_less(stop, upper, lambda: until(start, stop), lambda: until(start, upper))

            return scope.if_less(lower, start, lambda: beginning(start), lambda: beginning(lower))

        def single() -> Expr:
            return scope.if_less(first, upper, lambda: simplified(scope, cut.at, {self.y: first}), lambda: _0)

        at = scope.if_less(first, after, lambda: scope.if_less(first, lower, lambda: _0, single), lambda: _0)
        sides = ((cut.below, lower, first), (cut.above, after, upper))
        return total([at, *(part(*side) for side in sides if side[0] is not _0)])

    def _whole(self, expander: Expander, body: Expr, lower: Expr, upper: Expr) -> Expr:
        count = None if is_infinity(upper) else self.scope.tidy(upper - lower).integer
        if count is None or count > _MOST_WRITTEN_OUT or (lower.is_constant and _is_in(body, self.y)):
            return self.plain(body, lower, upper)
        return total(simplified(self.scope, body, {self.y: self.scope.tidy(lower + k)}) for k in range(count))

    def _between(self, inside: Scope, shape: Expr, lower: Expr, upper: Expr) -> Expr | None:
        least = inside.range(self.y).lower
        if type(least) is Infinity or (start := arb(least).upper().ceil().unique_fmpz()) is None:
            return None
        size = self.plain(abs(shape), as_expr(start), inf)
        if not self.scope.is_defined(size):
            return None
        function, parameters = self.scope.function(shape, self.y)
        term = Integrand(function, list(map(self.scope.value, parameters)))
        sums = PartialSum(term, int(start), arb(finite(self.scope.value(size))))
        ends = [
            self.plain(shape, as_expr(start), end) if end.is_constant else Expr("routine", (end,), sums)
            for end in (lower, upper)
        ]
        return ends[1] - ends[0]


def _without_scale(scope: Scope, node: Expr) -> tuple[Expr, Expr]:
    """A positive constant and the other factor. The ball of the first would keep terms from cancelling."""
    if node.is_constant and scope.sign(node) == 1 and scope.is_defined(node):
        return node, _1
    if node.op == "*":
        (a, b), (c, d) = (_without_scale(scope, argument) for argument in node.args)
        return times(a, c), times(b, d)
    if node.op == "/":
        (a, b), (c, d) = (_without_scale(scope, argument) for argument in node.args)
        return a if c is _1 else a / c, b if d is _1 else b / d
    return _1, node


def _is_in(node: Expr, y: Expr) -> bool:
    """Whether no other variable is in it."""
    return all(variable is y for variable in free_variables(node))


def _chooses(relation: Expr, body: Expr, y: Expr) -> bool:
    """Whether a branch that depends on y is chosen by it."""
    return any(
        node.op == "if" and any(part is relation for part in walk(node.args[0])) and depends(node, y)
        for node in walk(body)
    )

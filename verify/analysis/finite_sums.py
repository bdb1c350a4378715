"""Finite sums, and the work that they take."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain

from flint import arb, ctx, fmpq

from verify.analysis.memory import remembered
from verify.kernel.binders import Binder, Lambda, is_sum
from verify.kernel.evaluate import real_arithmetic
from verify.kernel.graph import Expr, as_expr, inf, walk
from verify.kernel.numbers import meter
from verify.kernel.numbers.lengths import repeated, stays_exact
from verify.kernel.numbers.reals import ZERO, Real
from verify.kernel.numbers.truth import TooLong
from verify.kernel.operators.arithmetic import floor, maximum

MAX_TERMS = 200_000
# In operations, for a sum with those inside it.
MAX_WORK = 4_000_000
_OPERATION_COSTS = {"binomial": 10, "gamma": 4, "**": 3}
# The cost of a node is that of a hard integral or root. One that is summed over is mostly an easy one.
_EASE = 20
_LEAST_REMEMBERED = 100


def _is_finite_sum(node: Expr) -> bool:
    return is_sum(node) and node.args[1] is not inf


@lru_cache(maxsize=512)
def _term_cost(function: Lambda) -> int:
    """Without the terms of the sums inside it."""
    return 2 + sum(
        10 if _is_finite_sum(node) else _OPERATION_COSTS.get(node.op, max(node.cost // _EASE, 1))
        for node in walk(function.body)
        if node.args
    )


def _kept(x: Real) -> Real:
    return arb(x) if type(x) is fmpq and not stays_exact(x.height_bits()) else x


def _added(function: Lambda, start: int, stop: int, *parameters: Real) -> Real:
    term, parameters = function.compiled(real_arithmetic), tuple(map(_kept, parameters))
    total: Real = ZERO
    # An inner sum is mostly longest at one of the ends.
    for k in chain([stop - 1], range(start, stop - 1)):
        total = _kept(total + term(fmpq(k), *parameters))
    return total


_remembered = remembered(_added)


def finite_sum(function: Lambda, start: int, stop: int, parameters: Sequence[Real]) -> Real:
    """The sum over a range that is not empty. Raises `TooLong` as soon as its size shows."""
    if stop - start > MAX_TERMS:
        raise TooLong(f"a sum has more than {MAX_TERMS} terms")
    cost = _term_cost(function) * (1 + ctx.prec // 512)
    with repeated(stop - start) as repeats:
        if repeats * cost > MAX_WORK:
            raise TooLong("a sum needs more work than the limit allows")
        meter.terms += stop - start
        meter.work += (stop - start) * cost
        if repeats > stop - start or repeats < _LEAST_REMEMBERED:
            return _added(function, start, stop, *parameters)
        # A long witness is judged many times.
        return _remembered(function, start, stop, *parameters)


def planned_work(nodes: Iterable[Expr]) -> Expr:
    """A guess at the operations that the finite sums among `nodes` take, from their ends alone."""
    work = as_expr(0)
    for node in filter(_is_finite_sum, nodes):
        start, stop, *parameters = node.args
        assert isinstance(node.data, Binder)
        if not any(part.routine for part in walk(start, stop)):
            function, computed_once = node.data.function, set(walk(*parameters))
            middle = function(floor((start + stop) / 2), *parameters)
            inner = planned_work(part for part in walk(middle) if part not in computed_once)
            work += maximum(stop - start, 0) * (_term_cost(function) + inner)
    return work

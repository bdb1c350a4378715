"""Divergences of probability vectors beside KL and total variation, with their values where entries are 0."""

from __future__ import annotations

from contextlib import suppress

from verify.kernel.graph import Expr, Scalar, Value, ValueLike, as_expr, inf, model_call, walk
from verify.kernel.numbers.reals import Infinity
from verify.kernel.numbers.truth import Undecided, Undefined
from verify.kernel.operators.arithmetic import maximum
from verify.kernel.operators.elementary import exp, log, sqrt, xlogy
from verify.kernel.operators.logic import any_of, where
from verify.kernel.vectors import as_value, flatten, total

# Beyond this order, the ratios are divided by the largest of them before they are raised to a power.
_HIGH_ORDER = 2**20


def _pairs(p: Value, q: Value) -> list[tuple[Expr, Expr]]:
    if p.shape != q.shape:
        raise ValueError(f"the shapes {p.shape} and {q.shape} do not match")
    return list(zip(flatten(p), flatten(q), strict=True))


def _may_be_infinite(x: Expr) -> bool:
    return any(node.routine or node.op == "xlog_ratio" or type(node.data) is Infinity for node in walk(x))


def _either(condition: Expr, then: Expr, otherwise: Expr) -> Expr:
    """`where`, without the branch that a constant order excludes."""
    with suppress(Undecided, Undefined):
        if condition.is_constant and not any(node.routine for node in walk(condition)):
            return then if condition else otherwise
    return where(condition, then, otherwise)


def renyi(a: Scalar, p: ValueLike, q: ValueLike) -> Expr:
    """log(Σ pᵢᵃ·qᵢ¹⁻ᵃ)/(a − 1), and at the orders 0, 1 and inf its limit. It has no value for a < 0.

    >>> from verify.kernel.evaluate import enclose
    >>> enclose(renyi(2, [1, 0], [0, 1])), enclose(renyi(inf, [1, 0], [1, 0]))
    (inf, 0)
    """
    a, p, q = as_expr(a), as_value(p), as_value(q)
    pairs = _pairs(p, q)
    largest = maximum(*(where(x == 0, 0, x / y) for x, y in pairs))

    def of_order(scale: Expr | None) -> Expr:
        # Entries where p or q is 0 add nothing, unless the divergence is infinite.
        mass = total(
            where((x == 0) | (y == 0), 0, x * exp((a - 1) * log(x / y if scale is None else x / y / scale)))
            for x, y in pairs
        )
        return log(mass) / (a - 1) if scale is None else log(scale) + log(mass) / (a - 1)

    moderate = of_order(None)
    # A ball cannot hold exp(a·x) for a huge a, unless x is 0 or negative.
    above_one = _either(a < _HIGH_ORDER, moderate, of_order(largest))
    if _may_be_infinite(a):
        above_one = _either(a < inf, above_one, log(largest))
    above_one = where(any_of((x != 0) & (y == 0) for x, y in pairs), inf, above_one)
    at_zero = -log(total(where(x == 0, 0, y) for x, y in pairs))
    overlaps = any_of((x != 0) & (y != 0) for x, y in pairs)
    below_one = where(overlaps, _either(a == 0, at_zero, moderate), inf)
    at_one = total(xlogy(x, x / y) for x, y in pairs)
    formula = _either(a > 1, above_one, _either(a == 1, as_expr(at_one), below_one))
    return model_call("renyi", (a, p, q), _either(a < 0, log(a), formula))


def hellinger2(p: ValueLike, q: ValueLike) -> Expr:
    """The squared Hellinger distance, ½·Σ (√pᵢ − √qᵢ)², which is at most 1."""
    p, q = as_value(p), as_value(q)
    return model_call("hellinger2", (p, q), total((sqrt(x) - sqrt(y)) ** 2 for x, y in _pairs(p, q)) / 2)


def chi2(p: ValueLike, q: ValueLike) -> Expr:
    """Σ (pᵢ − qᵢ)²/qᵢ, where 0/0 is 0 and p/0 is inf."""
    p, q = as_value(p), as_value(q)
    terms = (where(y == 0, where(x == 0, 0, inf), (x - y) ** 2 / y) for x, y in _pairs(p, q))
    return model_call("chi2", (p, q), total(terms))


def js(p: ValueLike, q: ValueLike) -> Expr:
    """The Jensen–Shannon divergence: the mean KL divergence of p and q to their midpoint."""
    p, q = as_value(p), as_value(q)
    terms = (xlogy(x, 2 * x / (x + y)) + xlogy(y, 2 * y / (x + y)) for x, y in _pairs(p, q))
    return model_call("js", (p, q), total(terms) / 2)

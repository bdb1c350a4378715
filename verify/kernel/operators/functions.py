"""The functions that formulas are written with. Each builds a node, entry by entry for vectors."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from verify.kernel.graph import Condition, Expr, apply, as_condition, as_expr, model_call
from verify.kernel.numbers.reals import INF
from verify.kernel.vectors import Value, Vector, as_value, entrywise, flatten, fold, total

pi = Expr("pi")
inf = as_expr(INF)


def _primitive(op: str) -> Callable[..., Value]:
    return partial(entrywise, partial(apply, op))


exp = _primitive("exp")
expm1 = _primitive("expm1")
log = _primitive("log")
log1p = _primitive("log1p")
log2 = _primitive("log2")
sqrt = _primitive("sqrt")
floor = _primitive("floor")
ceil = _primitive("ceil")
sin = _primitive("sin")
cos = _primitive("cos")
tan = _primitive("tan")
asin = _primitive("asin")
acos = _primitive("acos")
atan = _primitive("atan")
sinh = _primitive("sinh")
cosh = _primitive("cosh")
tanh = _primitive("tanh")
asinh = _primitive("asinh")
acosh = _primitive("acosh")
atanh = _primitive("atanh")
erf = _primitive("erf")
erfc = _primitive("erfc")
gamma = _primitive("gamma")
loggamma = _primitive("loggamma")
digamma = _primitive("digamma")
lambertw = _primitive("lambertw")
binomial = _primitive("binomial")
hyp0f1 = _primitive("hyp0f1")


def _xlogy(x: Expr, y: Expr) -> Expr:
    # The quotient stays apart, so that p·log(p/0) is inf where p/0 alone is undefined.
    return apply("xlog_ratio", x, *(y.args if y.op == "/" else (y, 1)))


def xlogy(x: Any, y: Any) -> Value:
    """x·log(y), where 0·log 0 = 0 and p·log(p/0) = inf."""
    return entrywise(_xlogy, x, y)


def kl(p: Any, q: Any) -> Expr:
    """Σ pᵢ·log(pᵢ/qᵢ)."""
    p, q = as_value(p), as_value(q)
    return model_call("kl", (p, q), total(flatten(xlogy(p, p / q))))


def _extreme(op: str, values: tuple[Any, ...]) -> Value:
    if len(values) == 1:
        values = tuple(flatten(as_value(values[0])))
    return fold(_primitive(op), list(values))


def minimum(*values: Any) -> Value:
    """The least of several values, or of the entries of one vector."""
    return _extreme("min", values)


def maximum(*values: Any) -> Value:
    """The greatest of several values, or of the entries of one vector."""
    return _extreme("max", values)


def where(condition: Condition, then: Any, otherwise: Any) -> Value:
    """`then if condition else otherwise`. Only the branch that is taken has to be defined."""
    return entrywise(lambda a, b: Expr("if", (as_condition(condition), a, b)), then, otherwise)


def equal(a: Any, b: Any) -> Expr:
    """a == b, also for plain numbers and lists."""
    a, b = as_value(a), as_value(b)
    return as_condition(b == a if isinstance(b, Vector) and not isinstance(a, Vector) else a == b)


def all_of(conditions: Iterable[Condition]) -> Expr:
    return fold(operator.and_, [as_condition(c) for c in conditions] or [as_condition(True)])


def any_of(conditions: Iterable[Condition]) -> Expr:
    return fold(operator.or_, [as_condition(c) for c in conditions] or [as_condition(False)])


def implies(premise: Condition, conclusion: Condition) -> Expr:
    """As the whole of a claim, this makes `premise` a hypothesis: where it fails, the case is discarded."""
    return ~as_condition(premise) | conclusion


def iff(a: Condition, b: Condition) -> Expr:
    return implies(a, b) & implies(b, a)

"""Powers, exponentials and logarithms, and the trigonometric and hyperbolic functions."""

from __future__ import annotations

from flint import arb, arb_series, fmpq

from verify.kernel.graph import Expr, Value, ValueLike, apply, as_condition, as_expr
from verify.kernel.numbers import elementary
from verify.kernel.numbers.reals import HALF, INF, NEG_INF, ONE, ZERO
from verify.kernel.operators.arithmetic import floor, provided
from verify.kernel.operators.logic import where
from verify.kernel.operators.record import FALLS, RISES, Branch, FormulaFunction, Operator
from verify.kernel.vectors import entrywise

_ABOVE_ONE, _ABOVE_HALF_PI = 1 + HALF**128, fmpq(11, 7)


def _power_domain(base: Expr, exponent: Expr) -> Expr:
    if exponent.integer is not None:
        return base != 0 if exponent.integer < 0 else as_condition(True)
    if exponent.number is not None:
        return base > 0 if exponent.number < 0 else base >= 0
    return (base > 0) | ((base == 0) & (exponent >= 0)) | ((base < 0) & (floor(exponent) == exponent))


def _power_in_base(value: Expr, base: Expr, exponent: Expr) -> Expr:
    if (power := exponent.number) is None:
        return provided(base != 0, exponent * base ** (exponent - 1))
    if not power:
        return exponent
    lowered = exponent * (base if power == 2 else base ** (power - 1))
    return lowered if power.q == 1 else provided(base != 0, lowered)


def _asin(x: Expr) -> Expr:
    return 2 * atan(x / (1 + (1 - x**2) ** HALF))


Operator("pi", parameters="", value=arb.pi, symbol="π", coq="PI")
pi = Expr("pi")
Operator(
    "**",
    parameters="base, exponent",
    value=elementary.power,
    exact="integers",
    domain=_power_domain,
    jumps=lambda base, exponent: not exponent.is_constant,
    slopes=[_power_in_base, lambda value, base, exponent: provided(base > 0, value * log(base))],
)
sqrt = Operator(
    "sqrt",
    "The square root of x ≥ 0.",
    value=elementary.sqrt,
    bulk=arb.sqrt,
    domain=lambda x: as_expr(0) <= x,
    branch=Branch(ZERO, INF, ZERO, INF, RISES),
    slopes=[lambda value, x: provided(x != 0, 1 / (2 * value))],
    definition=lambda x: x**HALF,
    aliases=("√",),
    coq="(sqrt {0})",
).function
exp = Operator(
    "exp",
    "The exponential function.",
    value=elementary.exp,
    bulk=arb.exp,
    branch=Branch(NEG_INF, INF, ZERO, INF, RISES),
    slopes=[lambda value, x: value],
    coq="(exp {0})",
).function
expm1 = Operator(
    "expm1",
    "exp(x) − 1.",
    value=elementary.expm1,
    branch=Branch(NEG_INF, INF, -ONE, INF, RISES),
    slopes=[lambda value, x: exp(x)],
    definition=lambda x: exp(x) - 1,
).function
log: FormulaFunction = Operator(
    "log",
    "The natural logarithm of x > 0.",
    value=elementary.log,
    bulk=arb.log,
    domain=lambda x: as_expr(0) < x,
    branch=Branch(ZERO, INF, NEG_INF, INF, RISES),
    slopes=[lambda value, x: 1 / x],
    aliases=("ln",),
    convention="logarithms are natural; log(0) is undefined",
    symbol="ln",
    coq="(ln {0})",
).function
log1p = Operator(
    "log1p",
    "log(1 + x), for x > −1.",
    value=elementary.log1p,
    bulk=arb.log1p,
    domain=lambda x: as_expr(0) < 1 + x,
    branch=Branch(-ONE, INF, NEG_INF, INF, RISES),
    slopes=[lambda value, x: 1 / (1 + x)],
    definition=lambda x: log(1 + x),
).function
log2 = Operator(
    "log2",
    "The logarithm of x > 0 to base 2.",
    value=elementary.log2,
    domain=lambda x: as_expr(0) < x,
    branch=Branch(ZERO, INF, NEG_INF, INF, RISES),
    slopes=[lambda value, x: 1 / (x * log(2))],
    definition=lambda x: log(x) / log(2),
    coq="(ln {0} / ln 2)",
).function
Operator(
    "xlog_ratio",
    parameters="x, above, below",
    value=elementary.xlog_ratio,
    bulk=lambda x, above, below: x * (above / below).log(),
    domain=lambda x, above, below: (
        ((above >= 0) & (below >= 0) & ((x == 0) | (above > 0) | (below > 0))) | ((above < 0) & (below < 0))
    ),
    jumps=lambda x, above, below: x is not above or not below.is_constant,
    slopes=[
        lambda value, x, above, below: provided((above != 0) & (below != 0), log(above / below)),
        lambda value, x, above, below: provided(above != 0, 1 if x is above else x / above),
        lambda value, x, above, below: provided(below != 0, -x / below),
    ],
)
sin: FormulaFunction = Operator(
    "sin",
    "The sine, in radians.",
    method="sin",
    branch=Branch(NEG_INF, INF, -_ABOVE_ONE, _ABOVE_ONE),
    slopes=[lambda value, x: cos(x)],
    coq="(sin {0})",
).function
cos: FormulaFunction = Operator(
    "cos",
    "The cosine, in radians.",
    method="cos",
    branch=Branch(NEG_INF, INF, -_ABOVE_ONE, _ABOVE_ONE),
    slopes=[lambda value, x: -sin(x)],
    coq="(cos {0})",
).function
tan = Operator(
    "tan",
    "The tangent, in radians.",
    method="tan",
    domain=lambda x: cos(x) != 0,
    slopes=[lambda value, x: 1 + value**2],
    definition=lambda x: sin(x) / cos(x),
).function
asin = Operator(
    "asin",
    "The inverse sine of −1 ≤ x ≤ 1.",
    method="asin",
    domain=lambda x: (x >= -1) & (x <= 1),
    branch=Branch(-ONE, ONE, -_ABOVE_HALF_PI, _ABOVE_HALF_PI, RISES),
    slopes=[lambda value, x: provided(x**2 < 1, 1 / sqrt(1 - x**2))],
    definition=_asin,
    aliases=("arcsin",),
).function
acos = Operator(
    "acos",
    "The inverse cosine of −1 ≤ x ≤ 1.",
    method="acos",
    domain=lambda x: (x >= -1) & (x <= 1),
    branch=Branch(-ONE, ONE, ZERO, 2 * _ABOVE_HALF_PI, FALLS),
    slopes=[lambda value, x: provided(x**2 < 1, -1 / sqrt(1 - x**2))],
    definition=lambda x: 2 * _asin(((1 - x) / 2) ** HALF),
    aliases=("arccos",),
).function
atan = Operator(
    "atan",
    "The inverse tangent.",
    method="atan",
    branch=Branch(NEG_INF, INF, -_ABOVE_HALF_PI, _ABOVE_HALF_PI, RISES),
    slopes=[lambda value, x: 1 / (1 + x**2)],
    series=arb_series.atan,
    aliases=("arctan",),
    coq="(atan {0})",
).function
sinh: FormulaFunction = Operator(
    "sinh",
    "The hyperbolic sine.",
    method="sinh",
    branch=Branch(NEG_INF, INF, NEG_INF, INF, RISES),
    slopes=[lambda value, x: cosh(x)],
    definition=lambda x: (exp(x) - exp(-x)) / 2,
    coq="(sinh {0})",
).function
cosh: FormulaFunction = Operator(
    "cosh",
    "The hyperbolic cosine.",
    method="cosh",
    branch=Branch(ZERO, INF, ONE, INF, RISES, is_even=True),
    slopes=[lambda value, x: sinh(x)],
    definition=lambda x: (exp(x) + exp(-x)) / 2,
    coq="(cosh {0})",
).function
tanh = Operator(
    "tanh",
    "The hyperbolic tangent.",
    method="tanh",
    branch=Branch(NEG_INF, INF, -ONE, ONE, RISES),
    slopes=[lambda value, x: 1 / cosh(x) ** 2],
    definition=lambda x: 1 - 2 / (exp(2 * x) + 1),
    coq="(tanh {0})",
).function
asinh = Operator(
    "asinh",
    "The inverse hyperbolic sine.",
    method="asinh",
    branch=Branch(NEG_INF, INF, NEG_INF, INF, RISES),
    slopes=[lambda value, x: 1 / sqrt(1 + x**2)],
    definition=lambda x: where(x < 0, -log((x**2 + 1) ** HALF - x), log((x**2 + 1) ** HALF + x)),
    aliases=("arcsinh",),
).function
acosh = Operator(
    "acosh",
    "The inverse hyperbolic cosine of x ≥ 1.",
    method="acosh",
    domain=lambda x: x >= 1,
    branch=Branch(ONE, INF, ZERO, INF, RISES),
    slopes=[lambda value, x: provided(x > 1, 1 / sqrt(x**2 - 1))],
    definition=lambda x: log(x + (x - 1) ** HALF * (x + 1) ** HALF),
    aliases=("arccosh",),
).function
atanh = Operator(
    "atanh",
    "The inverse hyperbolic tangent of −1 < x < 1.",
    method="atanh",
    domain=lambda x: (x > -1) & (x < 1),
    branch=Branch(-ONE, ONE, NEG_INF, INF, RISES),
    slopes=[lambda value, x: 1 / (1 - x**2)],
    definition=lambda x: (log(1 + x) - log(1 - x)) / 2,
    aliases=("arctanh",),
).function


def xlogy(x: ValueLike, y: ValueLike) -> Value:
    """x·log(y), where 0·log 0 = 0 and p·log(p/0) = inf."""
    # The quotient stays apart, so that p·log(p/0) is inf where p/0 alone is undefined.
    return entrywise(lambda a, b: apply("xlog_ratio", a, *(b.args if b.op == "/" else (b, 1))), x, y)

"""Any function of a class, as a search can range over it: a line with hinges, steps, powers and exp."""

from __future__ import annotations

from collections.abc import Callable

from verify.kernel.domains import integers, reals
from verify.kernel.graph import Expr, Value, ValueLike, as_expr, variable
from verify.kernel.operators.arithmetic import maximum, minimum
from verify.kernel.operators.elementary import exp
from verify.kernel.operators.logic import where
from verify.kernel.statement import Let
from verify.kernel.vectors import entrywise, total

CLASSES = ("convex", "concave", "increasing", "decreasing", "any")
# Of a function as it is shown. No typed name has this letter, so no variable of the claim stands in for it.
ARGUMENT = "𝑥"


def any_function(let: Let, name: str, shape: str) -> Callable[[ValueLike], Value]:
    """A function on the reals whose coefficients are variables. A monotone one need not be strictly so."""
    if shape not in CLASSES:
        raise ValueError(f"a function is {', '.join(CLASSES[:-1])} or {CLASSES[-1]}, not {shape!r}")
    is_monotone, sign = shape.endswith("creasing"), -1 if shape in ("concave", "decreasing") else 1
    free = let(f"{name}_line", reals(), size=1 if is_monotone else 2)
    weights = let(f"{name}_weights", reals() if shape == "any" else reals(at_least=0), size=5 + is_monotone)
    first, second = let(f"{name}_knots", reals(), size=2)
    rate = let(f"{name}_rate", integers(at_least=-1, at_most=1))

    def parts(x: Expr) -> list[Value]:
        # A step may be open on either side, and the exponential outgrows each power.
        steps, growth = [where(x >= first, 1, 0), where(x > first, 1, 0)], exp(rate * x)
        if is_monotone:
            return [maximum(x - first, 0), minimum(x - second, 0), *steps, x**3, rate * growth]
        if shape == "any":
            return [abs(x - second), x**2, *steps, growth]
        return [abs(x - first), maximum(second - x, 0), x**2, maximum(x - second, 0) ** 3, growth]

    def value(x: Expr) -> Expr:
        bends = total(weight * part for weight, part in zip(weights, parts(x), strict=True))
        straight = free[0] if is_monotone else free[0] + free[1] * x
        return as_expr(straight + bends if sign > 0 else straight - bends)

    let.exhibit((f"{name}({ARGUMENT})",), [(value(variable(ARGUMENT)),)])
    return lambda x: entrywise(value, x)

"""Functions that are made of the primitive ones, and that print by their own name."""

from __future__ import annotations

from collections.abc import Callable
from inspect import signature

from verify.kernel.graph import Expr, Value, model_call
from verify.kernel.operators.elementary import cos, cosh, log, sin, sinh, sqrt
from verify.kernel.operators.record import FormulaFunction, formula_function
from verify.kernel.operators.special import erfc, gamma

# By name. Each can also be typed.
DERIVED: dict[str, FormulaFunction] = {}


def derived(name: str, meaning: str, formula: Callable[..., Value]) -> FormulaFunction:
    """Register `formula` as a function that prints as `name`, with `meaning` as its docstring."""

    def build(*arguments: Expr) -> Expr:
        return model_call(name, arguments, formula(*arguments))

    DERIVED[name] = formula_function(name, meaning, ", ".join(signature(formula).parameters), build)
    return DERIVED[name]


log10 = derived("log10", "The logarithm of x > 0 to base 10.", lambda x: log(x) / log(10))
factorial = derived("factorial", "n!, which for real n is gamma(n + 1).", lambda n: gamma(n + 1))
beta = derived("beta", "The beta function.", lambda a, b: gamma(a) * gamma(b) / gamma(a + b))
normal_cdf = derived("normal_cdf", "P(Z ≤ x) for a standard normal Z.", lambda x: erfc(-x / sqrt(2)) / 2)
derived("cot", "The cotangent.", lambda x: cos(x) / sin(x))
derived("sec", "The secant.", lambda x: 1 / cos(x))
derived("csc", "The cosecant.", lambda x: 1 / sin(x))
derived("coth", "The hyperbolic cotangent.", lambda x: cosh(x) / sinh(x))
derived("sech", "The hyperbolic secant.", lambda x: 1 / cosh(x))
derived("csch", "The hyperbolic cosecant.", lambda x: 1 / sinh(x))

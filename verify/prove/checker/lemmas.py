"""The library of lemmas. Each row has a lemma of the same name in proofs/CertificateLemmas.v.

The parameters are in the order u, v, k, m. In Coq, k and m are integers, so give literals for them.
"""

from __future__ import annotations

from verify.kernel.graph import Expr, variable, walk
from verify.kernel.operators.arithmetic import floor, maximum, minimum
from verify.kernel.operators.elementary import atan, cos, cosh, exp, log, pi, sin, sinh, sqrt, tanh
from verify.prove.checker.goals import ONE, ZERO, real_power
from verify.prove.checker.steps import Lemma

LEMMAS: dict[str, Lemma] = {}
CONDITION = variable("condition")
u, v, k, m = map(variable, "uvkm")
INTEGERS = frozenset({k, m})


def _lemma(name: str, premises: list[Expr], conclusion: Expr, *, is_in_coq: bool = True) -> None:
    nodes = set(walk(*premises, conclusion))
    parameters = tuple(parameter for parameter in (CONDITION, u, v, k, m) if parameter in nodes)
    LEMMAS[name] = Lemma(parameters, tuple(premises), conclusion, None, name, is_in_coq)


_lemma("exp_positive", [], exp(u) > 0)
_lemma("exp_zero", [], exp(ZERO) == 1)
_lemma("exp_sum", [], exp(u + v) == exp(u) * exp(v))
_lemma("exp_multiple", [], exp(k * u) == exp(u) ** k)
_lemma("exp_tangent", [], 1 + u <= exp(u))
_lemma("exp_strict_tangent", [u != 0], 1 + u < exp(u))
_lemma("exp_rises", [u < v], exp(u) < exp(v))
_lemma("exp_monotone", [u <= v], exp(u) <= exp(v))
_lemma("exp_of_log", [u > 0], exp(log(u)) == u)
_lemma("log_of_exp", [], log(exp(u)) == u)
_lemma("log_one", [], log(ONE) == 0)
_lemma("log_product", [u > 0, v > 0], log(u * v) == log(u) + log(v))
_lemma("log_quotient", [u > 0, v > 0], log(u / v) == log(u) - log(v))
_lemma("log_power", [u > 0], log(u**k) == k * log(u))
_lemma("log_tangent", [u > 0], log(u) <= u - 1)
_lemma("log_strict_tangent", [u > 0, u != 1], log(u) < u - 1)
_lemma("log_rises", [u > 0, u < v], log(u) < log(v))
_lemma("log_monotone", [u > 0, u <= v], log(u) <= log(v))
_lemma("log_positive", [u > 1], log(u) > 0)
_lemma("log_negative", [u > 0, u < 1], log(u) < 0)

_lemma("sqrt_not_negative", [], sqrt(u) >= 0)
_lemma("sqrt_positive", [u > 0], sqrt(u) > 0)
_lemma("sqrt_squared", [u >= 0], sqrt(u) ** 2 == u)
_lemma("sqrt_product", [u >= 0, v >= 0], sqrt(u * v) == sqrt(u) * sqrt(v))
_lemma("sqrt_of_square", [], sqrt(u**2) == abs(u))
_lemma("sqrt_by_exp", [u > 0], sqrt(u) == exp(log(u) / 2))
_lemma("power_positive", [u > 0], real_power(u, v) > 0)
_lemma("power_by_exp", [u > 0], real_power(u, v) == exp(v * log(u)))
_lemma("power_as_root", [u > 0, v * k == m], real_power(u, v) ** k == u**m)
_lemma("power_order", [k > 0, v >= 0, u**k <= v**k, u >= 0], u <= v)
_lemma("power_of_zero", [u == 0, v > 0], real_power(u, v) == 0, is_in_coq=False)

_lemma("abs_not_negative", [], abs(u) >= 0)
_lemma("abs_above", [u >= 0], abs(u) == u)
_lemma("abs_below", [u <= 0], abs(u) == -u)
_lemma("min_first", [u <= v], minimum(u, v) == u)
_lemma("min_second", [v <= u], minimum(u, v) == v)
_lemma("max_first", [v <= u], maximum(u, v) == u)
_lemma("max_second", [u <= v], maximum(u, v) == v)
_lemma("if_true", [CONDITION], Expr("if", (CONDITION, u, v)) == u)
_lemma("if_false", [Expr("not", (CONDITION,))], Expr("if", (CONDITION, u, v)) == v)
_lemma("floor_bounds", [], (floor(u) <= u) & (u < floor(u) + 1))
_lemma("integer_gap", [floor(u) == u, floor(v) == v, u < v], u + 1 <= v)

_lemma("pi_bounds", [], (pi > 3) & (pi <= 4))
_lemma("sin_cos_squares", [], sin(u) ** 2 + cos(u) ** 2 == 1)
_lemma("sin_bounds", [], (sin(u) >= -1) & (sin(u) <= 1))
_lemma("cos_bounds", [], (cos(u) >= -1) & (cos(u) <= 1))
_lemma("sin_zero", [], sin(ZERO) == 0)
_lemma("cos_zero", [], cos(ZERO) == 1)
_lemma("atan_zero", [], atan(ZERO) == 0)
_lemma("atan_one", [], atan(ONE) == pi / 4)
_lemma("atan_bounds", [], (-pi / 2 < atan(u)) & (atan(u) < pi / 2))
_lemma("sin_right_angle", [], sin(pi / 2) == 1)
_lemma("cos_right_angle", [], cos(pi / 2) == 0)
_lemma("sin_of_negative", [], sin(-u) == -sin(u))
_lemma("cos_of_negative", [], cos(-u) == cos(u))
_lemma("sin_sum", [], sin(u + v) == sin(u) * cos(v) + cos(u) * sin(v))
_lemma("cos_sum", [], cos(u + v) == cos(u) * cos(v) - sin(u) * sin(v))
_lemma("sin_opposite", [], sin(-u) == -sin(u))
_lemma("cos_opposite", [], cos(-u) == cos(u))
_lemma("sin_half_pi", [], sin(pi / 2) == 1)
_lemma("cos_half_pi", [], cos(pi / 2) == 0)
_lemma("sin_positive", [u > 0, u < pi], sin(u) > 0)
_lemma("sin_not_negative", [u >= 0, u <= pi], sin(u) >= 0)
_lemma("cos_positive", [-pi < 2 * u, 2 * u < pi], cos(u) > 0)
_lemma("sinh_by_exp", [], sinh(u) == (exp(u) - exp(-u)) / 2)
_lemma("cosh_by_exp", [], cosh(u) == (exp(u) + exp(-u)) / 2)
_lemma("cosh_positive", [], cosh(u) > 0)
_lemma("tanh_as_quotient", [], tanh(u) == sinh(u) / cosh(u))

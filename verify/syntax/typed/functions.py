"""The functions that typed text can name. Those that bind a variable are in the interpreter."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from verify.kernel.graph import as_expr
from verify.kernel.operators import derived, functions
from verify.kernel.vectors import Value, Vector, dot, flatten, mean, product, total


@dataclass(frozen=True)
class Function:
    build: Callable[..., Value]
    usage: str
    # How many arguments it takes; None for any number.
    counts: tuple[int, ...] | None = (1,)
    # What the echo says when the claim uses it.
    convention: str = ""


def _log(x: Value, base: Value = None) -> Value:
    if base is None:
        return functions.log(x)
    return functions.log2(x) if base is as_expr(2) else functions.log(x) / functions.log(base)


def _of_vectors(name: str, build: Callable[..., Any]) -> Callable[..., Value]:
    def checked(*values: Value) -> Value:
        if not all(isinstance(value, Vector) and len(value) for value in values):
            raise ValueError(
                f"{name} needs vectors, declared with --vector or --simplex{_BINARY.get(name, '')}"
            )
        result = build(*values)
        return as_expr(result) if isinstance(result, int) else result

    return checked


def _extreme(name: str, build: Callable[..., Value]) -> Callable[..., Value]:
    return lambda *values: build(*values) if len(values) > 1 else _of_vectors(name, build)(*values)


_BINARY = {"kl": "; for two numbers write binary_kl", "entropy": "; for a number write binary_entropy"}
_NATURAL = "logarithms are natural"
_ZEROS = f"{_NATURAL}; 0*log(0) is 0 and p*log(p/0) is inf in xlogy, entropies and divergences"
_PRIMITIVE = (
    *(
        "exp",
        "expm1",
        "log1p",
        "log2",
        "sqrt",
        "floor",
        "ceil",
        "erf",
        "erfc",
        "gamma",
        "loggamma",
        "digamma",
    ),
    *("sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh", "asinh", "acosh", "atanh"),
)
_DERIVED = ("log10", "factorial", "normal_cdf", "cot", "sec", "csc", "coth", "sech", "csch")

FUNCTIONS: dict[str, Function] = {
    **{name: Function(getattr(functions, name), "x") for name in _PRIMITIVE},
    **{name: Function(getattr(derived, name), "x") for name in _DERIVED},
    "abs": Function(abs, "x"),
    "log": Function(_log, "x", (1, 2), f"{_NATURAL}; log(0) is undefined"),
    "lambertw": Function(functions.lambertw, "x", (1,), "lambertw is the principal branch"),
    "binomial": Function(functions.binomial, "n, k", (2,)),
    "beta": Function(derived.beta, "a, b", (2,)),
    "min": Function(_extreme("min", functions.minimum), "a, b", None),
    "max": Function(_extreme("max", functions.maximum), "a, b", None),
    "xlogy": Function(functions.xlogy, "x, y", (2,), _ZEROS),
    "binary_kl": Function(derived.binary_kl, "p, q", (2,), _ZEROS),
    "binary_entropy": Function(derived.binary_entropy, "p", (1,), _ZEROS),
    "kl": Function(_of_vectors("kl", functions.kl), "p, q", (2,), _ZEROS),
    "entropy": Function(_of_vectors("entropy", derived.entropy), "p", (1,), _ZEROS),
    "tv": Function(_of_vectors("tv", derived.tv), "p, q", (2,), "tv is half the L1 distance"),
    "len": Function(_of_vectors("len", len), "v"),
    "dot": Function(_of_vectors("dot", dot), "u, v", (2,)),
    "sum": Function(_of_vectors("sum", lambda v: total(flatten(v))), "v"),
    "prod": Function(_of_vectors("prod", lambda v: product(flatten(v))), "v"),
    "mean": Function(_of_vectors("mean", lambda v: mean(flatten(v))), "v"),
}

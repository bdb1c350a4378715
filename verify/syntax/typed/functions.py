"""The functions that typed text can name. Those that bind a variable are in the interpreter."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from inspect import signature

from verify.analysis.matrices import det, inv, logdet, trace
from verify.kernel.graph import Value, as_expr
from verify.kernel.operators.arithmetic import maximum, minimum
from verify.kernel.operators.derived import DERIVED
from verify.kernel.operators.elementary import log, log2, xlogy
from verify.kernel.operators.record import OPERATORS
from verify.kernel.vectors import Vector, as_value, dot, flatten, mean, product, total
from verify.probability.divergences import chi2, hellinger2, js, renyi
from verify.probability.information import binary_entropy, binary_kl, entropy, kl, tv


@dataclass(frozen=True)
class Function:
    """A function that typed text can call. `usage` lists its parameters for error messages."""

    build: Callable[..., Value]
    usage: str
    # How many arguments it takes; None for any number.
    counts: tuple[int, ...] | None = (1,)
    # What the echo says when the claim uses it.
    convention: str = ""


def _entrywise(function: Callable[..., Value], convention: str = "") -> Function:
    parameters = signature(function).parameters
    return Function(function, ", ".join(parameters), (len(parameters),), convention)


def _log(x: Value, base: Value | None = None) -> Value:
    if base is None:
        return log(x)
    return log2(x) if base is as_expr(2) else log(x) / log(base)


def _of_vectors(name: str, build: Callable[..., Value | int]) -> Callable[..., Value]:
    def checked(*values: Value) -> Value:
        if not all(isinstance(value, Vector) and len(value) for value in values):
            raise ValueError(
                f"{name} needs vectors, declared with --vector or --simplex{_BINARY.get(name, '')}"
            )
        return as_value(build(*values))

    return checked


def _extreme(name: str, build: Callable[..., Value]) -> Callable[..., Value]:
    return lambda *values: build(*values) if len(values) > 1 else _of_vectors(name, build)(*values)


def _renyi(a: Value, p: Value, q: Value) -> Value:
    if isinstance(a, Vector):
        raise ValueError("the order comes first: write renyi(a, p, q)")
    return _of_vectors("renyi", partial(renyi, a))(p, q)


_BINARY = {"kl": "; for two numbers write binary_kl", "entropy": "; for a number write binary_entropy"}
_ZEROS = "logarithms are natural; 0*log(0) is 0 and p*log(p/0) is inf in xlogy, entropies and divergences"

FUNCTIONS: dict[str, Function] = {
    **{
        name: Function(operator.function, operator.parameters, (operator.arity,), operator.convention)
        for name, operator in OPERATORS.items()
        if operator.meaning
    },
    **{name: _entrywise(function) for name, function in DERIVED.items()},
    "log": Function(_log, "x", (1, 2), OPERATORS["log"].convention),
    "min": Function(_extreme("min", minimum), "a, b", None),
    "max": Function(_extreme("max", maximum), "a, b", None),
    "xlogy": _entrywise(xlogy, _ZEROS),
    "binary_kl": _entrywise(binary_kl, _ZEROS),
    "binary_entropy": _entrywise(binary_entropy, _ZEROS),
    "kl": Function(_of_vectors("kl", kl), "p, q", (2,), _ZEROS),
    "entropy": Function(_of_vectors("entropy", entropy), "p", (1,), _ZEROS),
    "tv": Function(_of_vectors("tv", tv), "p, q", (2,), "tv is half the L1 distance"),
    "renyi": Function(_renyi, "a, p, q", (3,), f"{_ZEROS}; renyi at the orders 0, 1 and inf is its limit"),
    "hellinger2": Function(
        _of_vectors("hellinger2", hellinger2), "p, q", (2,), "hellinger2 is sum((sqrt(p) - sqrt(q))^2)/2"
    ),
    "chi2": Function(
        _of_vectors("chi2", chi2), "p, q", (2,), "chi2 is sum((p - q)^2/q), where 0/0 is 0 and p/0 is inf"
    ),
    "js": Function(_of_vectors("js", js), "p, q", (2,), f"{_ZEROS}; js is the mean kl to the midpoint"),
    "det": Function(det, "A"),
    "inv": Function(inv, "A"),
    "trace": Function(trace, "A"),
    "logdet": Function(logdet, "A", (1,), "logdet is the natural logarithm of a positive determinant"),
    "len": Function(_of_vectors("len", len), "v"),
    "dot": Function(_of_vectors("dot", dot), "u, v", (2,)),
    "sum": Function(_of_vectors("sum", lambda v: total(flatten(v))), "v"),
    "prod": Function(_of_vectors("prod", lambda v: product(flatten(v))), "v"),
    "mean": Function(_of_vectors("mean", lambda v: mean(flatten(v))), "v"),
}


ALIASES = {"KL": "kl"} | {alias: name for name, operator in OPERATORS.items() for alias in operator.aliases}

"""Argument checks, and arithmetic that neither cancels nor overflows on the way to its result."""

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import reduce

import numpy as np
from flint import fmpq
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Factors = Sequence[Floats | float]

_BLOCK_SIZE = 16_000
_SERIES_RADIUS = 1 / 8


def positive(name: str, value: ArrayLike) -> Floats:
    """The argument called `name` as floats, all of which must be positive and finite."""
    floats = np.asarray(value, dtype=np.float64)
    if not np.all((floats > 0) & (floats < np.inf)):
        raise ValueError(f"{name} must be positive and finite, got {value!r}")
    return floats


def vectors(**arguments: ArrayLike) -> tuple[Floats, ...]:
    """The arguments as floats of one shape, whose last axis is not empty."""
    arrays = np.broadcast_arrays(*(np.asarray(value, dtype=np.float64) for value in arguments.values()))
    if arrays[0].ndim == 0 or arrays[0].shape[-1] == 0:
        raise ValueError(f"{' and '.join(arguments)} must be non-empty vectors, got shape {arrays[0].shape}")
    return tuple(arrays)


def elementwise(formula: Callable[..., Floats], *arguments: ArrayLike) -> Floats:
    """Broadcast `formula` over the arguments, in blocks small enough that its temporaries stay in cache."""
    inputs = [np.asarray(argument, dtype=np.float64) for argument in arguments]
    blocks = np.nditer(
        [*inputs, None],
        flags=["external_loop", "buffered", "zerosize_ok"],
        order="C",
        buffersize=_BLOCK_SIZE,
    )
    with blocks, np.errstate(all="ignore"):
        for *block, output in blocks:
            # Adding 0.0 turns -0.0 into 0.0, whose reciprocal has the right sign.
            output[...] = formula(*(values + 0.0 for values in block)) + 0.0
        result: Floats = blocks.operands[-1]
    return result[()]


def quotient(numerators: Factors, denominators: Factors = ()) -> Floats:
    """∏ numerators / ∏ denominators, which overflows or underflows only if the result does."""
    try:
        return _plain_quotient(numerators, denominators)
    except FloatingPointError:
        return np.asarray(np.ldexp(*_split_quotient(numerators, denominators)))


def log_quotient(numerators: Factors, denominators: Factors) -> Floats:
    """log(∏ numerators / ∏ denominators), even where the quotient does not fit a float."""
    try:
        return np.log(_plain_quotient(numerators, denominators))
    except FloatingPointError:
        mantissa, exponent = _split_quotient(numerators, denominators)
        return np.asarray(np.log(mantissa) + exponent * math.log(2))


def _plain_quotient(numerators: Factors, denominators: Factors) -> Floats:
    with np.errstate(over="raise", under="raise"):
        return np.asarray(reduce(np.divide, denominators, reduce(np.multiply, numerators)))


def _split_quotient(numerators: Factors, denominators: Factors) -> tuple[Floats, NDArray[np.intc]]:
    above, below = [np.frexp(factor) for factor in numerators], [np.frexp(factor) for factor in denominators]
    mantissa = _plain_quotient([m for m, _ in above], [m for m, _ in below])
    return mantissa, np.asarray(sum(e for _, e in above) - sum(e for _, e in below))


def log_deficit(u: Floats, log1p_u: Floats) -> Floats:
    """1 − log(1 + u)/u, which has the sign of u; it is 1 where u is `inf` or 0/0.

    With u = (b − a)/a, it gives a·log(a/b) − a + b = (b − a)·log_deficit without cancellation.
    The caller supplies the logarithm, because 1 + u cannot be recovered from a rounded u near −1.
    """
    # log(1 + u) = 2·atanh(v), and the first term of its series cancels on paper.
    v = u / (2 + u)
    s = v * v
    series = v - s * (1 - v) * (1 / 3 + s * (1 / 5 + s * (1 / 7 + s * (1 / 9 + s * (1 / 11)))))
    return np.where(np.abs(u) < _SERIES_RADIUS, series, np.fmin(1 - log1p_u / u, 1))


def rounded(exact: Fraction | fmpq) -> float:
    """The nearest float, or ±inf."""
    try:
        return int(exact.numerator) / int(exact.denominator)
    except OverflowError:
        return math.inf if exact > 0 else -math.inf

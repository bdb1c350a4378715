"""Checks of the exact data that a family is made of."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from verify.kernel.graph import Expr
from verify.kernel.numbers.reals import as_fraction, exact


def fraction(name: str, value: Any) -> Fraction:
    """The argument `name` as a Fraction. A float is refused."""
    if isinstance(value, bool):
        raise TypeError(f"{name} must be a number, got {value}")
    try:
        return as_fraction(
            exact(value.number if isinstance(value, Expr) and value.number is not None else value)
        )
    except TypeError as error:
        raise TypeError(f"{name}: {error}") from None
    except (ValueError, ArithmeticError):
        raise ValueError(f"{name} must be a rational number, got {value!r}") from None


def positive(name: str, value: Any) -> Fraction:
    """The argument `name` as a Fraction above 0."""
    number = fraction(name, value)
    if number <= 0:
        raise ValueError(f"{name} must be positive, got {number}")
    return number


def integer(name: str, value: Any, least: int, most: int) -> int:
    """The argument `name` as an int from `least` to `most`."""
    number = fraction(name, value)
    if number.denominator != 1 or not least <= number <= most:
        raise ValueError(f"{name} must be an integer from {least} to {most}, got {number}")
    return int(number)


def sequence(name: str, value: Any, least: int, most: int) -> Sequence[Any]:
    """The argument `name`, which must be a list or a tuple of `least` to `most` entries."""
    if not isinstance(value, list | tuple):
        raise TypeError(f"{name} must be a list or a tuple, got {value!r}")
    if not least <= len(value) <= most:
        lengths = least if least == most else f"{least} to {most}"
        raise ValueError(f"{name} must have {lengths} entries, got {len(value)}")
    return value


def store(model: object, **values: Any) -> None:
    """Put checked values in the fields of a frozen dataclass."""
    for name, value in values.items():
        object.__setattr__(model, name, value)

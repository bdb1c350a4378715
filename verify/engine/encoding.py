"""Structures as JSON, so that a witness can be stored and judged again."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import fields
from fractions import Fraction
from typing import Any

from flint import fmpq

from verify.models.model import Model
from verify.numbers.digits import exact_text
from verify.numbers.reals import exact


def _fields(model: Model) -> dict[str, Any]:
    return {field.name: getattr(model, field.name) for field in fields(model)}  # type: ignore[arg-type]


def encode(value: Any) -> Any:
    """JSON for plain data and models. Anything else is kept as its repr only."""
    match value:
        case None | bool() | int() | str():
            return value
        case Fraction():
            return {"fraction": str(value)}
        case float():
            return {"float": repr(float(value))}
        case list():
            return [encode(entry) for entry in value]
        case tuple():
            return {"tuple": [encode(entry) for entry in value]}
        case dict() if all(isinstance(key, str) for key in value):
            return {"dict": {key: encode(entry) for key, entry in value.items()}}
        case Model():
            return {"model": type(value).__name__, "fields": encode(_fields(value))["dict"]}
    return {"opaque": repr(value)}


def fingerprint(structure: Mapping[str, Any]) -> str:
    """Equal for equal structures. Objects that are not data are told apart by identity, not by their repr."""
    text = repr(encode(dict(structure)))
    return text if "'opaque'" not in text else f"{text}{[id(value) for value in structure.values()]}"


def _as_numbers(value: Any) -> Any:
    """Text for a finite number, nested lists of it for a sequence of them, None for anything else."""
    if isinstance(value, float):
        return repr(float(value)) if value - value == 0 else None
    if isinstance(value, int | Fraction):
        return exact_text(exact(value))
    if isinstance(value, list | tuple):
        entries = [_as_numbers(entry) for entry in value]
        return None if None in entries else entries
    return None


def numbers_of(structure: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """The numbers in a structure, by dotted name."""
    found: dict[str, Any] = {}
    for name, value in structure.items():
        if isinstance(value, Model | dict):
            found |= numbers_of(_fields(value) if isinstance(value, Model) else value, f"{prefix}{name}.")
        elif (numbers := _as_numbers(value)) is not None:
            found[f"{prefix}{name}"] = numbers
    return found


def leaves(numbers: Any) -> Iterator[fmpq]:
    if isinstance(numbers, list):
        for entry in numbers:
            yield from leaves(entry)
    else:
        yield exact(numbers)


def describe(value: Any) -> str:
    """Like repr, with fractions as people write them."""
    match value:
        case Fraction():
            return exact_text(exact(value))
        case list() | tuple():
            return f"[{', '.join(map(describe, value))}]"
        case Model():
            arguments = (f"{name}={describe(entry)}" for name, entry in _fields(value).items())
            return f"{type(value).__name__}({', '.join(arguments)})"
    return repr(value)

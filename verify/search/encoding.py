"""Structures as JSON, so that a witness can be stored and judged again."""

from __future__ import annotations

import re
from collections import namedtuple
from collections.abc import Iterator, Mapping
from dataclasses import fields
from decimal import Decimal
from fractions import Fraction
from typing import Any

from flint import fmpq

from verify.errors import InputError
from verify.kernel.numbers.digits import exact_text
from verify.kernel.numbers.reals import as_fraction, exact
from verify.probability.model import Model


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
        case Decimal():
            return {"decimal": str(value)}
        case list():
            return [encode(entry) for entry in value]
        case tuple() if hasattr(value, "_fields"):
            return {"tuple": [encode(entry) for entry in value], "names": list(value._fields)}
        case tuple():
            return {"tuple": [encode(entry) for entry in value]}
        case dict() if all(isinstance(key, str) for key in value):
            return {"dict": {key: encode(entry) for key, entry in value.items()}}
        case Model():
            kind = type(value)
            return {
                "model": kind.__name__,
                "module": kind.__module__,
                "fields": encode(_fields(value))["dict"],
            }
    return {"opaque": repr(value)}


def decode(data: Any, *, home: str = "") -> Any:
    """The inverse of `encode`. Of several models of one name, one from the module `home` is preferred."""
    match data:
        case None | bool() | int() | str():
            return data
        case list():
            return [decode(entry, home=home) for entry in data]
        case {"fraction": text}:
            return as_fraction(read_number("a fraction", text))
        case {"float": str(text)} | {"decimal": str(text)}:
            try:
                return float(text) if "float" in data else Decimal(text)
            except (ValueError, ArithmeticError):
                raise InputError(f"{text!r} is not a number") from None
        case {"tuple": list(entries), "names": list(names)}:
            return namedtuple("Stored", names, rename=True)(*decode(entries, home=home))
        case {"tuple": list(entries)}:
            return tuple(decode(entries, home=home))
        case {"dict": dict(entries)}:
            return {key: decode(entry, home=home) for key, entry in entries.items()}
        case {"model": str(name), "fields": dict(entries)}:
            kind = _model_type(name, str(data.get("module", "")), home)
            return _build(kind, decode({"dict": entries}, home=home))
        case {"opaque": text}:
            raise InputError(f"only the text {text} was kept; draw plain data or a Model, or use Kinds")
    raise InputError(f"{data!r:.80} is not a stored value")


def _model_type(name: str, module: str, home: str) -> type[Model]:
    def is_built_in(module: str) -> bool:
        return module.startswith("verify.") and not module.startswith("verify.properties.")

    # A module's name changes when its file moves. Still, a user's class must never pass for one of ours.
    named = [
        kind
        for kind in Model.types
        if kind.__name__ == name and (not module or is_built_in(kind.__module__) == is_built_in(module))
    ]
    if not named:
        raise InputError(f"no model is named {name}")
    for place in (module, home):
        named = [kind for kind in named if kind.__module__ == place] or named
    if len(named) > 1:
        places = " and ".join(f"{kind.__module__}.{kind.__qualname__}" for kind in named)
        raise InputError(f"the model {name} could be any of {places}; give them different names")
    return named[0]


def _build(kind: type[Model], values: dict[str, Any]) -> Model:
    derived = {field.name for field in fields(kind) if not field.init}  # type: ignore[arg-type]
    try:
        model = kind(**{name: value for name, value in values.items() if name not in derived})
    except Exception as error:
        raise InputError(f"{kind.__name__}: {error}") from None
    for name in derived & values.keys():
        if encode(getattr(model, name)) != encode(values[name]):
            raise InputError(f"{name} of this {kind.__name__} is {describe(getattr(model, name))}")
    return model


def read_number(name: str, stored: Any) -> fmpq:
    """A number of a witness, which may have been typed by hand. A decimal means what it spells."""
    text = str(stored).strip().replace("−", "-")
    if re.search(r"[eE][-+]?0*[1-9]\d{6}", text.replace("_", "")):
        raise InputError(f"the exponent of {name} has more than 6 digits")
    try:
        # Python refuses to read very long integers.
        return fmpq(text) if re.fullmatch(r"-?[0-9]+(/[0-9]+)?", text) else exact(text)
    except (ValueError, ZeroDivisionError):
        raise InputError(f'{name} must be a number like "1/3" or "2e-9", not {stored!r:.80}') from None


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

"""Finds the families in a structure, so that a report can say on which of them a claim was tried."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, fields, is_dataclass
from typing import Any

from verify.probability.family import Family


@dataclass
class FamilyCases:
    """The cases of one kind in which one family took part."""

    decided: int = 0
    is_broken: bool = False


def _parts(value: Any) -> Iterable[Any]:
    if isinstance(value, dict):
        return value.values()
    if isinstance(value, list | tuple):
        return value
    if is_dataclass(value) and not isinstance(value, type):
        # A class may fix its family or derive it, which is then no field.
        fixed = {name: entry for kind in reversed(type(value).__mro__) for name, entry in vars(kind).items()}
        own = {field.name: getattr(value, field.name, None) for field in fields(value)}
        with suppress(Exception):
            own["family"] = value.family  # type: ignore[attr-defined]
        return ({name: entry for name, entry in fixed.items() if isinstance(entry, Family)} | own).values()
    return ()


def families_in(structure: Any) -> list[str]:
    """The names of the families that `structure` holds. One that is built from another counts alone."""
    names, waiting = set(), [structure]
    seen: dict[int, Any] = {}
    while waiting:
        value = waiting.pop()
        if isinstance(value, Family):
            names.add(value.name)
        elif (parts := _parts(value)) and id(value) not in seen:
            seen[id(value)] = value
            waiting += parts
    return sorted(names)

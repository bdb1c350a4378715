"""The numbers that a Python function and its helpers mention. Its branches may switch there."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from contextlib import suppress
from types import CodeType
from typing import Any

_MOST_CONSTANTS = 60
_CALL_DEPTH = 3
# A longer list is a table of coefficients.
_LONGEST_LIST = 8


def constants_in(function: Callable[..., Any], depth: int = _CALL_DEPTH) -> list[float]:
    if not inspect.isroutine(function):
        function = getattr(function, "func", None) or getattr(function, "forward", function)
    function = getattr(function, "__func__", function)
    with suppress(ValueError):
        function = inspect.unwrap(function)
    if not inspect.isfunction(function):
        function = type(function).__call__
    if not inspect.isfunction(function) or not depth:
        return []
    mentioned: list[Any] = [function.__code__, *(function.__defaults__ or ())]
    mentioned += (function.__kwdefaults__ or {}).values()
    for cell in function.__closure__ or ():
        with suppress(ValueError):
            mentioned.append(cell.cell_contents)
    found: list[float] = []
    for item in mentioned:
        if isinstance(item, CodeType):
            mentioned += [*item.co_consts, *map(function.__globals__.get, item.co_names)]
        elif isinstance(item, int | float) and 0 < abs(item) < 1e308:
            found.append(float(item))
        elif type(item) in (tuple, list) and len(item) <= _LONGEST_LIST:
            mentioned += [entry for entry in item if isinstance(entry, int | float)]
        elif inspect.isfunction(item):
            found += constants_in(item, depth - 1)
    return list(dict.fromkeys(found))[:_MOST_CONSTANTS]

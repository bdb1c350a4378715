"""The arguments of the call, as `--args` gives them."""

from __future__ import annotations

import ast
import inspect
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from verify.errors import InputError


@dataclass(frozen=True)
class Argument:
    """A variable of the formula or, without one, a `constant`. It is passed by position or by `keyword`."""

    variable: str
    keyword: str = ""
    constant: object = None

    def written(self, value: str) -> str:
        """As it stands in a call, where `value` is the text of its variable."""
        return f"{self.keyword}={value if self.variable else repr(self.constant)}".removeprefix("=")


def _argument(word: str) -> Argument:
    keyword, text = word.split("=", 1) if "=" in word else ("", word)
    if keyword and not keyword.isidentifier():
        raise InputError(f"{keyword!r} in --args is not the name of a parameter")
    with suppress(ValueError, SyntaxError):
        if isinstance(constant := ast.literal_eval(text), int | float | str | None):
            return Argument("", keyword, constant)
    if not text.isidentifier():
        raise InputError(f"{word!r} in --args is neither a variable nor a constant, as in x,y,dim=0")
    return Argument(text, keyword)


def arguments_of(args: str | Sequence[str]) -> list[Argument]:
    """Reads "y,m,power=p,axis=0", in which p and 0 are passed by keyword."""
    texts = [args] if isinstance(args, str) else args
    if not isinstance(texts, list | tuple) or not all(isinstance(text, str) for text in texts):
        raise InputError('args must be a text such as "x,y", or a list of names')
    arguments = list(map(_argument, re.findall(r"[^,\s]+", re.sub(r"\s*=\s*", "=", ",".join(texts)))))
    if not any(argument.variable for argument in arguments):
        raise InputError("--args names no variable, so there is nothing to search")
    return arguments


def misfit(function: Callable[..., Any], arguments: Sequence[Argument]) -> str:
    """Why `function` cannot be called with `arguments`. Empty if it can, or if it has no signature."""
    positional = [argument for argument in arguments if not argument.keyword]
    # A ufunc would take one argument too many as the place for its result.
    if isinstance(function, np.ufunc) and function.nin != len(positional):
        return f"{function.__name__} takes {function.nin} argument(s), not {len(positional)}"
    with suppress(TypeError, ValueError):
        signature = inspect.signature(function)
        try:
            signature.bind(*positional, **{a.keyword: a for a in arguments if a.keyword})
        except TypeError as error:
            return f"{error}, as it takes {signature}"
    return ""

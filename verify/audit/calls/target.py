"""Imports the audited function by its name, or finds the source that imports a given one."""

from __future__ import annotations

import ast
import importlib
import inspect
import keyword
import pickle
import runpy
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial, reduce
from pathlib import Path
from typing import Any

import cloudpickle

from verify.audit.calls.silence import output_diverted
from verify.errors import InputError
from verify.run.loading import import_root
from verify.search.trial import explain_exception


@dataclass(frozen=True)
class Target:
    """The audited function, and how a reproduction refers to it."""

    function: Callable[..., Any]
    name: str
    # After the statements of `setup`, `expression` is the function. Empty if no source can name it.
    setup: tuple[str, ...] = ()
    expression: str = ""
    # Where it was looked for, if it was given by its name.
    folder: Path | None = None


def target_of(function: Callable[..., Any] | str, folder: Path) -> Target:
    """The target for a callable or its name. A file or module is looked for in `folder`, then here."""
    if isinstance(function, str):
        return replace(_loaded(function.strip(), folder), folder=folder)
    if not callable(function):
        raise InputError(f'give a callable or a text such as "module:function", not {function!r:.60}')
    name = getattr(function, "__name__", type(function).__name__)
    if _is_lambda(function):
        return _lambda(function) or Target(function, "lambda")
    if module := _home(function):
        return Target(function, f"{module}:{name}", (f"from {module} import {name}",), name)
    if inspect.isfunction(function) and function.__globals__.get(name) is function:
        with suppress(KeyError):
            return _in_file(function, name, Path(function.__globals__["__file__"]), name)
    return Target(function, name)


def loader_of(target: Target) -> Callable[[], Callable[..., Any]]:
    """A call that can be pickled, and gives the function in a new interpreter."""
    if target.folder:
        return partial(_function_named, target.name, target.folder)
    # A claim file or a test module may not be importable by its name, so its code goes along.
    module = inspect.getmodule(target.function)
    own = [module] if module and not _is_library(module.__name__) else []
    for module in own:
        cloudpickle.register_pickle_by_value(module)
    try:
        return partial(pickle.loads, cloudpickle.dumps(target.function))
    finally:
        for module in own:
            cloudpickle.unregister_pickle_by_value(module)


def _function_named(text: str, folder: Path) -> Callable[..., Any]:
    return _loaded(text, folder).function


def _is_dotted_name(text: str) -> bool:
    return all(part.isidentifier() and not keyword.iskeyword(part) for part in text.split("."))


def _loaded(text: str, folder: Path) -> Target:
    place, _, path = text.rpartition(":")
    if not _is_dotted_name(path) or not (place.endswith(".py") or _is_dotted_name(place)):
        raise InputError(f"name the function as in scipy.special:kl_div or file.py:function, not {text!r}")
    first, *rest = path.split(".")
    file = folder / place if (folder / place).is_file() else Path(place)
    if place.endswith(".py") and not file.is_file():
        raise InputError(f"{place} does not exist")
    try:
        with output_diverted(2), import_root((file if place.endswith(".py") else folder / place).resolve()):
            if place.endswith(".py"):
                names = runpy.run_path(str(file))
                if first not in names:
                    raise AttributeError(f"{place} does not define {first}")
                found = names[first]
            else:
                found = getattr(importlib.import_module(place), first)
            function = reduce(getattr, rest, found)
    except KeyboardInterrupt:
        raise
    except BaseException as error:
        raise InputError(f"{text} cannot be imported: {explain_exception(error)}") from error
    if not callable(function):
        raise InputError(f"{text} is not a function but of type {type(function).__name__}")
    if place.endswith(".py"):
        return _in_file(function, text, file, path)
    return Target(function, text, (f"from {place} import {first}",), path)


def _in_file(function: Callable[..., Any], name: str, file: Path, path: str) -> Target:
    first = path.partition(".")[0]
    shown = file.relative_to(Path.cwd()) if file.is_relative_to(Path.cwd()) else file
    setup = ("import runpy", f"{first} = runpy.run_path({str(shown)!r})[{first!r}]")
    return Target(function, name, setup, path)


def _home(value: Any) -> str:
    """The shortest public module that can be imported by name and offers `value` under its own name."""
    name = getattr(value, "__name__", "")
    package = (getattr(value, "__module__", None) or "").partition(".")[0]
    homes = [
        path
        for path, module in list(sys.modules.items())
        if getattr(module, "__dict__", {}).get(name) is value and "._" not in f".{path}" and _is_library(path)
    ]
    return min(homes, key=lambda path: (path.partition(".")[0] != package, len(path), path), default="")


def _is_library(module: str) -> bool:
    top = module.partition(".")[0]
    root = sys.modules.get(top)
    is_installed = "site-packages" in (getattr(root, "__file__", None) or "")
    return top in sys.stdlib_module_names or hasattr(root, "__path__") or is_installed


def _lambda(function: Callable[..., Any]) -> Target | None:
    """A lambda as its own source, if all that it mentions can be imported or written down."""
    try:
        tree = ast.parse("".join(inspect.findsource(function)[0]))
        mentioned = inspect.getclosurevars(function)
    except (OSError, SyntaxError, TypeError, ValueError):
        return None
    line = function.__code__.co_firstlineno
    nodes = [node for node in ast.walk(tree) if isinstance(node, ast.Lambda) and node.lineno == line]
    if len(nodes) != 1:
        return None
    source, setup = ast.unparse(nodes[0]), list[str]()
    known = {**function.__globals__, **mentioned.nonlocals}
    used = {node.id for node in ast.walk(nodes[0]) if isinstance(node, ast.Name)}
    used -= {node.arg for node in ast.walk(nodes[0]) if isinstance(node, ast.arg)}
    for name in sorted(used & known.keys()):
        value = known[name]
        if inspect.ismodule(value):
            setup.append(f"import {value.__name__}" + f" as {name}" * (name != value.__name__))
        elif type(value) in (int, float, str, bool):
            setup.append(f"{name} = {value!r}")
        elif callable(value) and not _is_lambda(value) and (inner := target_of(value, Path())).expression:
            setup += [*inner.setup, *[f"{name} = {inner.expression}"] * (name != inner.expression)]
        else:
            return Target(function, source)
    if function.__defaults__ or function.__kwdefaults__:
        return Target(function, source)
    return Target(function, source, tuple(dict.fromkeys(setup)), f"({source})")


def _is_lambda(function: Callable[..., Any]) -> bool:
    return getattr(function, "__name__", "") == "<lambda>"

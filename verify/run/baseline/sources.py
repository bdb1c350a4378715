"""The source that a claim rests on, without its comments, layout, docstrings and annotations."""

from __future__ import annotations

import ast
import importlib.util
import inspect
import sys
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import cache
from types import ModuleType
from typing import Any

from verify.run.claims import ABOUT, Claim

_IGNORED_FIELDS = ("annotation", "returns", "type_comment", "type_params", "kind", "ctx")
# Its name once it is installed.
_CATALOGUE = "verify.properties"
_DEFINITIONS = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
_COMPREHENSIONS = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp


def _makes_claim(node: ast.AST) -> bool:
    match node:
        case ast.Call(ast.Name("claim" | "check") | ast.Attribute(attr="claim" | "check")):
            return True
    return False


def _fields(node: ast.AST) -> Iterator[tuple[str, Any]]:
    """Those that bear on what the code does. Empty ones are left out, as each Python adds some."""
    for name, value in sorted(ast.iter_fields(node)):
        if name == "keywords" and _makes_claim(node):
            value = [keyword for keyword in value if keyword.arg not in ABOUT]
        elif name == "body" and isinstance(node, _DEFINITIONS) and ast.get_docstring(node) is not None:
            value = value[1:]
        elif name == "values" and isinstance(node, ast.JoinedStr):
            value = [part for part in value if getattr(part, "value", None) != ""]
        if name not in _IGNORED_FIELDS and value is not None and value != []:
            yield name, value


def _text(node: Any) -> str:
    if isinstance(node, list):
        return f"[{','.join(map(_text, node))}]"
    if not isinstance(node, ast.AST):
        return ascii(node)
    return f"{type(node).__name__}({','.join(f'{name}={_text(value)}' for name, value in _fields(node))})"


def _children(node: ast.AST) -> Iterator[ast.AST]:
    for _, value in _fields(node):
        yield from (v for v in (value if isinstance(value, list) else [value]) if isinstance(v, ast.AST))


def _in_scope(node: ast.AST) -> Iterator[ast.AST]:
    yield node
    if not isinstance(node, _DEFINITIONS | _COMPREHENSIONS | ast.Lambda):
        for child in _children(node):
            yield from _in_scope(child)


def _assigned(*nodes: ast.AST) -> set[str]:
    inner = [part for node in nodes for part in _in_scope(node)]
    return {n.id for n in inner if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)} | {
        n.name for n in inner if isinstance(n, _DEFINITIONS)
    }


def _free_names(node: ast.AST) -> set[str]:
    if isinstance(node, ast.Name):
        return {node.id}
    inside: list[Any] = []
    local: set[str] = set()
    if isinstance(node, ast.FunctionDef | ast.Lambda):
        inside = node.body if isinstance(node.body, list) else [node.body]
        local = {part.arg for part in _children(node.args) if isinstance(part, ast.arg)} | _assigned(*inside)
    elif isinstance(node, _COMPREHENSIONS):
        local = _assigned(*(loop.target for loop in node.generators))
        inside = [child for child in _children(node) if child is not node.generators[0]]
    return {
        name
        for child in _children(node)
        for name in _free_names(child) - (local if child in inside else set())
    }


def _changed(statement: ast.stmt) -> set[str]:
    """The names that a statement binds, and those whose value it may alter, as `table[key] = ...` does."""
    names = _assigned(statement)
    for node in _in_scope(statement):
        match node:
            case (
                ast.Subscript(ast.Name(name), ctx=ast.Store() | ast.Del())
                | ast.Attribute(ast.Name(name), ctx=ast.Store())
                | ast.Expr(ast.Call(ast.Attribute(ast.Name(name))))
            ):
                names.add(name)
    return names


@cache
def _statements(module: ModuleType) -> list[tuple[ast.stmt, set[str]]]:
    with suppress(OSError, TypeError, SyntaxError):
        return [(statement, _changed(statement)) for statement in ast.parse(inspect.getsource(module)).body]
    return []


@cache
def _imports(module: ModuleType) -> list[tuple[str, str, str]]:
    """The local name, the module and the name in it, which is empty for the module itself."""
    found = []
    for node in (node for statement, _ in _statements(module) for node in _in_scope(statement)):
        if isinstance(node, ast.Import):
            for alias in node.names:
                top = alias.name.partition(".")[0]
                found.append((alias.asname, alias.name, "") if alias.asname else (top, top, ""))
        elif isinstance(node, ast.ImportFrom):
            with suppress(ImportError):
                origin = importlib.util.resolve_name(
                    "." * node.level + (node.module or ""), module.__package__
                )
                found += [(alias.asname or alias.name, origin, alias.name) for alias in node.names]
    return found


def _holds_helpers(module: ModuleType) -> bool:
    """A file that imports verify or Hypothesis helps to state claims. Any other is code under test."""
    top, _, rest = module.__name__.partition(".")
    if top == "verify" and not module.__name__.startswith(_CATALOGUE):
        return rest == "strategies"
    if top == "hypothesis" or top in sys.stdlib_module_names:
        return False
    origins = (origin for _, origin, _ in _imports(module) if not origin.startswith(_CATALOGUE))
    return any(origin.partition(".")[0] in ("verify", "hypothesis") for origin in origins)


class _Collector:
    def __init__(self) -> None:
        self.texts: set[str] = set()
        self._seen: set[tuple[ModuleType, str]] = set()

    def add(self, module: ModuleType, statements: list[ast.stmt]) -> None:
        self.texts.add(_text(statements))
        for statement in statements:
            attributes = {node.attr for node in ast.walk(statement) if isinstance(node, ast.Attribute)}
            for name in _free_names(statement):
                self._follow(module, name)
                self._enter(vars(module).get(name), attributes)

    def _enter(self, value: object, attributes: set[str]) -> None:
        """Follow `helpers.bound` and `package.helpers.bound`."""
        if isinstance(value, ModuleType):
            for name in attributes & vars(value).keys():
                if _holds_helpers(value):
                    self._follow(value, name)
                self._enter(vars(value)[name], attributes - {name})

    def _follow(self, module: ModuleType, name: str) -> None:
        if (module, name) in self._seen or name not in vars(module):
            return
        self._seen.add((module, name))
        if binding := [statement for statement, names in _statements(module) if name in names]:
            self.add(module, binding)
        value = vars(module)[name]
        for local, origin, original in _imports(module):
            if local not in (name, "*") or origin not in sys.modules:
                continue
            original = name if local == "*" else original
            if original not in (name, ""):
                self.texts.add(f"{name} is {original}")
            if _holds_helpers(sys.modules[origin]):
                self._follow(sys.modules[origin], original)
            elif isinstance(value, int | float | str | Fraction):
                self.texts.add(f"{name} = {value!a}")


def source_of(claim: Claim) -> list[str]:
    """The statement that makes `claim`, and every definition that this reaches in files of helpers."""
    name, line = claim.made_at
    collector = _Collector()
    if module := sys.modules.get(name):
        # A decorator stands above the line on which its function begins.
        later = (statement for statement, _ in _statements(module) if line <= (statement.end_lineno or 0))
        if statement := next(later, None):
            collector.add(module, [statement])
    return sorted(collector.texts)

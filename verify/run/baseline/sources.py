"""The source that a claim rests on, without its comments, layout, docstrings and annotations."""

from __future__ import annotations

import ast
import importlib.util
import inspect
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import cache
from types import ModuleType
from typing import Any

from verify.run.claims import ABOUT, FOR_READERS, Claim

_IGNORED_FIELDS = ("annotation", "returns", "type_comment", "type_params", "kind", "ctx")
# Its name once it is installed.
_CATALOGUE = "verify.properties"
_ALTERING = re.compile(r"add|append|clear|discard|extend|insert|pop.*|remove|setdefault|update")
_DEFINITIONS = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
_COMPREHENSIONS = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp


def _makes_claim(node: ast.AST) -> bool:
    match node:
        case ast.Call(ast.Name("claim" | "check") | ast.Attribute(attr="claim" | "check")):
            return True
    return False


def _without_words_for_readers(decorator: ast.expr, body: ast.FunctionDef) -> ast.expr:
    if not (isinstance(decorator, ast.Call) and _makes_claim(decorator)):
        return decorator
    unread = set(FOR_READERS) - {part.arg for part in ast.walk(body.args) if isinstance(part, ast.arg)}
    return ast.Call(decorator.func, decorator.args, [k for k in decorator.keywords if k.arg not in unread])


def _fields(node: ast.AST) -> Iterator[tuple[str, Any]]:
    """Those that bear on what the code does. Empty ones are left out, as each Python adds some."""
    for name, value in sorted(ast.iter_fields(node)):
        if name == "keywords" and _makes_claim(node):
            value = [keyword for keyword in value if keyword.arg not in ABOUT]
        elif name == "decorator_list" and isinstance(node, ast.FunctionDef):
            value = [_without_words_for_readers(decorator, node) for decorator in value]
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


def _is_of_user(module: ModuleType) -> bool:
    return module.__name__.partition(".")[0] not in {"verify", "hypothesis", *sys.stdlib_module_names}


def _altered(node: ast.AST) -> list[str]:
    """The global names and the attributes that `node` itself writes to."""
    match node:
        case ast.Global(names):
            return names
        case ast.Attribute(attr=name, ctx=ast.Store()):
            return [name]
        case ast.Subscript(target, ctx=ast.Store() | ast.Del()):
            pass
        case ast.Call(ast.Attribute(target, method)) if _ALTERING.fullmatch(method):
            pass
        case _:
            return []
    while isinstance(target, ast.Subscript):
        target = target.value
    return [getattr(target, "id", getattr(target, "attr", ""))]


@cache
def _altered_by_functions(module: ModuleType) -> set[str]:
    nodes = (node for statement, _ in _statements(module) for node in ast.walk(statement))
    functions = (node for node in nodes if isinstance(node, ast.FunctionDef | ast.Lambda))
    return {name for function in functions for node in ast.walk(function) for name in _altered(node)}


def _as_imported(name: str, *route: ModuleType) -> object:
    """What `name` in the last module held before any case ran. None for what may have filled since."""
    module = route[-1]
    match [statement for statement, names in _statements(module) if name in names]:
        case [ast.Assign([ast.Name()], value) | ast.AnnAssign(value=ast.expr() as value)]:
            with suppress(ValueError, TypeError):
                return ast.literal_eval(value)
            if re.fullmatch(
                r"[\w.]*([dD]ict|list|Counter|deque)\(\)|[\w.]*defaultdict\(\w+\)", ast.unparse(value)
            ):
                return None
        case []:
            for local, origin, original in _imports(module):
                original, source = name if local == "*" else original, sys.modules.get(origin)
                if local in (name, "*") and source and source not in route and original in vars(source):
                    return _as_imported(original, *route, source)
    return None if any(name in _altered_by_functions(part) for part in route) else vars(module).get(name)


class _Collector:
    def __init__(self) -> None:
        self.texts: set[str] = set()
        # What is read from the code under test, with the name that it is read by.
        self.imported: list[tuple[str, object]] = []
        self._seen: set[tuple[ModuleType, str]] = set()

    def add(self, module: ModuleType, statements: list[ast.stmt]) -> None:
        self.texts.add(_text(statements))
        for statement in statements:
            attributes = {node.attr for node in ast.walk(statement) if isinstance(node, ast.Attribute)}
            for name in _free_names(statement):
                self._follow(module, name)
                self._enter(module, vars(module).get(name), attributes)

    def _enter(self, reader: ModuleType, value: object, attributes: set[str]) -> None:
        """Follow `helpers.bound` and `package.helpers.bound`."""
        if isinstance(value, ModuleType):
            for name in attributes & vars(value).keys():
                if _holds_helpers(value):
                    self._follow(value, name)
                elif _is_of_user(value) and not name.startswith("__"):
                    self.imported.append((name, _as_imported(name, reader, value)))
                self._enter(reader, vars(value)[name], attributes - {name})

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
                continue
            if isinstance(value, int | float | str | Fraction):
                self.texts.add(f"{name} = {value!a}")
            if _is_of_user(source := sys.modules[origin]) and original in vars(source):
                self.imported.append((name, _as_imported(original, module, source)))


def _collected(claim: Claim) -> _Collector:
    name, line = claim.made_at
    collector = _Collector()
    if module := sys.modules.get(name):
        # A decorator stands above the line on which its function begins.
        later = (statement for statement, _ in _statements(module) if line <= (statement.end_lineno or 0))
        if statement := next(later, None):
            collector.add(module, [statement])
    return collector


def read_ahead(module: ModuleType) -> None:
    """Parse `module` now, in a process that is to be copied for each of its claims."""
    _imports(module)
    _altered_by_functions(module)


def source_of(claim: Claim) -> list[str]:
    """The statement that makes `claim`, and every definition that this reaches in files of helpers."""
    return sorted(_collected(claim).texts)


def imported_by(claim: Claim) -> list[tuple[str, object]]:
    """The names that this source reads from the user's other files, with their values."""
    return _collected(claim).imported

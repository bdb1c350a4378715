"""The mutants of a claim: false or weakened versions, which show whether its test can fail."""

from __future__ import annotations

import ast
import inspect
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from itertools import islice
from types import CodeType, FunctionType

from verify.kernel.statement import Body, Formula, Statement, Syntax, trace
from verify.search.mutants.edits import edits
from verify.search.structures import Structure, explore

WITHOUT = "without "
_MOST_EDITS = 60


@dataclass(frozen=True)
class _PythonSource:
    function: FunctionType
    tree: ast.FunctionDef | ast.Lambda

    def rewritten(self, tree: ast.AST) -> Body:
        code = self.function.__code__
        # Compiled inside a function with the same free variables, it can take over the original's cells.
        module = ast.parse(f"def outer({', '.join(code.co_freevars)}): pass")
        definition = ast.parse(ast.unparse(tree)).body[0]
        vars(definition).update(decorator_list=[])
        vars(module.body[0]).update(body=[definition])
        outer = _inner_code(compile(module, "<mutant>", "exec"), "outer")
        inner = _inner_code(outer, code.co_name)
        cells = dict(zip(code.co_freevars, self.function.__closure__ or (), strict=True))
        closure = tuple(cells[name] for name in inner.co_freevars)
        mutant = FunctionType(inner, self.function.__globals__, None, self.function.__defaults__, closure)
        mutant.__kwdefaults__ = self.function.__kwdefaults__
        return mutant

    @property
    def own_variables(self) -> set[str]:
        """The variables that it declares itself, other than on the domain of a model."""
        names = set()
        for node in ast.walk(self.tree):
            match node:
                case ast.Call(ast.Name("let"), [ast.Constant(str() as name), ast.Call() | ast.Name(), *_]):
                    names.add(name)
        return names


def _inner_code(code: CodeType, name: str) -> CodeType:
    return next(inner for inner in code.co_consts if isinstance(inner, CodeType) and inner.co_name == name)


@cache
def _definitions(source: str) -> dict[tuple[str, int], list[ast.FunctionDef | ast.Lambda]]:
    """By name and first line."""
    found: dict[tuple[str, int], list[ast.FunctionDef | ast.Lambda]] = {}
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.FunctionDef | ast.Lambda):
            line = min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))
            found.setdefault((getattr(node, "name", "<lambda>"), line), []).append(node)
    return found


def source_of(body: Body) -> Syntax | None:
    """The syntax of a body in Python. Its file is parsed once."""
    if not isinstance(body, FunctionType):
        return None
    try:
        lines, _ = inspect.findsource(body)
    except OSError:
        return None
    found = _definitions("".join(lines)).get((body.__code__.co_name, body.__code__.co_firstlineno), [])
    return _PythonSource(body, found[0]) if len(found) == 1 else None


def _simplest(claim: Statement) -> Iterable[tuple[Structure, Formula]]:
    for parameters in claim.kinds.values():
        structure = explore(parameters, lambda _: True, seed="", most=20).smallest_failure
        if structure is not None:
            with suppress(Exception):
                yield structure, trace(claim, structure)


def mutants_of(
    claim: Statement, traced: Sequence[tuple[Structure, Formula]] | None = None
) -> dict[str, Statement]:
    """Each mutant by name. `traced` saves tracing `claim` again, at the simplest structure of each kind."""
    mutants = {name: replace(claim, body=body) for name, body in claim.variants.items()}
    if not claim.is_formula:
        return mutants
    traced = list(_simplest(claim)) if traced is None else traced
    source = claim.syntax or source_of(claim.body)
    if source is not None:
        integers = {
            name for structure, _ in traced for name, value in structure.items() if type(value) is int
        }
        integers |= {
            v.name for _, formula in traced for v in formula.variables if getattr(v.domain, "integer", 0)
        }
        for name, tree in islice(edits(source.tree, integers), _MOST_EDITS):
            mutants[name] = replace(claim, body=source.rewritten(tree))
    own = source.own_variables if isinstance(source, _PythonSource) else None
    for _, formula in traced:
        for label in formula.droppable(own):
            mutants[WITHOUT + label] = replace(claim, dropped=label)
    return mutants

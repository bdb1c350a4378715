"""Reads those texts of a typed claim that are LaTeX, with what its options say of the symbols."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterable, Sequence

from verify.syntax.latex import LatexTexts, is_latex, lost_backslash
from verify.syntax.latex.formulas import Reader, Symbols
from verify.syntax.latex.meaning import trees
from verify.syntax.typed.arguments import Typed
from verify.syntax.typed.parser import Parser
from verify.syntax.typed.random.declarations import Declarations
from verify.syntax.typed.tokens import Source, spelled_out


def _intact(text: str, role: str) -> Source:
    source = Source(text, role)
    if lost := lost_backslash(text):
        raise source.error(*lost)
    return source


def read_alone(source: Source) -> ast.expr:
    """A name or a value that shares its symbols with no other text."""
    reader = Reader()
    formula = reader.formula(_intact(source.text, source.role))
    reader.settle()
    if formula.conditions:
        raise source.error("a condition is not read here")
    return formula.tree


def _names(texts: Iterable[str], option: str) -> set[str]:
    parts = (part for text in texts for part in re.split(r"[,\s]+", text.strip()))
    nodes = (Parser().expression(Source(part, option)) for part in parts)
    return {spelled_out(node.id) for node in nodes if isinstance(node, ast.Name)}


def _spelled_out(tree: ast.expr) -> ast.expr:
    return trees.rewritten(tree, lambda n: trees.name(spelled_out(n.id)) if isinstance(n, ast.Name) else None)


def _symbols(typed: Typed, arguments: Sequence[str], random: Declarations) -> Symbols:
    def declared(*options: str) -> set[str]:
        return {name for option in options for name in _names(getattr(typed, option), f"--{option}")}

    vectors, matrices = declared("vector", "simplex"), declared("stochastic", "matrix", "posdef")
    return Symbols(
        functions=_names((text.partition(":")[0] for text in typed.function), "--function"),
        numbers=(declared("int") | _names(arguments, "--args")) - vectors - matrices,
        vectors=vectors,
        matrices=matrices,
        random={spelled_out(name) for name in random.laws if name not in random.samples},
        samples={*map(spelled_out, random.samples)},
    )


def read_texts(typed: Typed, arguments: Sequence[str]) -> LatexTexts:
    """The typed texts are parsed here too, for what they show of the names."""
    random = Declarations([text for text in typed.random if not is_latex(text)], Parser())
    reader, found = Reader(_symbols(typed, arguments, random)), LatexTexts()
    others = [node for nodes in random.parameters.values() for node in nodes]
    # The spelling of each function that typed text names, which may be a Greek letter.
    spellings = {
        spelled_out(name): name for text in typed.function for name in re.split(r"[,\s:]+", text) if name
    }
    bodies: dict[str, tuple[str, ast.expr, bool]] = {}
    for text in typed.let:
        if is_latex(text):
            reader.declare(_intact(text, "--let"))
            continue
        head, body = Parser().definition(Source(text, "--let"))
        name, parameters = getattr(getattr(head, "func", head), "id", ""), getattr(head, "args", [])
        spellings[spelled_out(name)] = name
        bodies[text] = spelled_out(name), _spelled_out(body), bool(parameters)
        reader.symbols.defined[spelled_out(name)] = None
        reader.symbols.functions |= {spelled_out(name)} if parameters else set()
        others.append(
            ast.GeneratorExp(body, [ast.comprehension(own, ast.Constant(0), [], 0) for own in parameters])
        )
    for text in filter(is_latex, typed.random):
        # A tilde is a space in LaTeX, but here it is the sign of typed text.
        own = text if re.search(r"\\sim|∼", text) else text.replace("~", "∼", 1)
        found.laws[text] = reader.laws(_intact(own, "--random"))
    # A definition may use a later one, whose sort is known only in the next round.
    for _ in range(2):
        for text in typed.let:
            if text in bodies:
                name, body, is_function = bodies[text]
                reader.define(name, body, is_function=is_function)
            else:
                found.definitions[text] = reader.definition(Source(text, "--let"))
    if is_latex(typed.relation):
        formula = reader.formula(_intact(typed.relation, "the claim"))
        found.relation, found.assumed = formula.tree, formula.conditions
    else:
        others.append(Parser().expression(Source(typed.relation, "the claim")))
    for text in typed.where:
        if is_latex(text):
            found.conditions[text] = reader.conditions(_intact(text, "--where"))
        else:
            others.append(Parser().expression(Source(text, "--where")))
    reader.settle({spelled_out(name) for tree in others for name in trees.free_names(tree)})
    found.integers, found.conventions = reader.integers, reader.conventions
    found.sizes = [(trees.name(name), size) for name, size in reader.sizes.items()]
    _respell_functions(found, spellings, reader.symbols.functions)
    return found


def _respell_functions(found: LatexTexts, spellings: dict[str, str], functions: set[str]) -> None:
    parts = [found.relation, *found.assumed, *(n for nodes in found.conditions.values() for n in nodes)]
    parts += [body for _, body in found.definitions.values()]
    for node in (node for tree in parts if tree for node in ast.walk(tree)):
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id in functions:
            node.func.id = spellings.get(node.func.id, node.func.id)

"""Reads all the texts of a claim together: its definitions, conditions, variables and sizes."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator, Mapping, Sequence

from verify.errors import InputError
from verify.kernel.domains import Domain, Simplex, Vectors, integers, reals
from verify.kernel.graph import Expr, Value
from verify.syntax.typed import limits
from verify.syntax.typed.arguments import Typed
from verify.syntax.typed.binders import mentions
from verify.syntax.typed.functions import ALIASES, FUNCTIONS
from verify.syntax.typed.interpreter import CONSTANTS, Definition, Interpreter
from verify.syntax.typed.parser import Parser, conjuncts, refusal
from verify.syntax.typed.region import Region, region
from verify.syntax.typed.tokens import Source

DEFAULT_SIZES = "2..8"
_SHAPES = ("vector", "simplex", "stochastic")
_ALSO_VARIABLES = {"gamma", "beta", "mean", "hyp0f1"}
_NOT_VARIABLES = {*FUNCTIONS, "ln", "√", "range", "True", "False", "None", "nan"} - _ALSO_VARIABLES


def _sizes(text: str, largest: int) -> list[int]:
    sizes: set[int] = set()
    for part in text.split(","):
        found = re.fullmatch(r"\s*([0-9]{1,9})\s*(?:(?:\.\.\.?|[-–…])\s*([0-9]{1,9})\s*)?", part)
        if not found or not 1 <= int(found[1]) <= int(found[2] or found[1]) <= largest:
            raise InputError(f"--dim takes sizes from 1 to {largest}, as in 4, 2..8 or 2,3,5")
        sizes.update(range(int(found[1]), int(found[2] or found[1]) + 1))
    if sum(size > limits.DIMENSION for size in sizes) > limits.LONG_SIZES:
        raise InputError(
            f"--dim takes at most {limits.LONG_SIZES} sizes above {limits.DIMENSION}, as in 2..8,1000"
        )
    return sorted(sizes)


class Reading:
    """The parsed texts of `typed`. Its `relation` may be any expression; a claim asks for a condition."""

    def __init__(self, typed: Typed, arguments: Sequence[str] = ()) -> None:
        """The `arguments` of an audited function are variables, whether or not the formula uses them."""
        if len(typed.where) + len(typed.let) > limits.TEXTS:
            raise InputError(f"a claim takes at most {limits.TEXTS} conditions and definitions")
        self._parser = Parser()
        self.relation = self._parser.expression(Source(typed.relation, "the claim"))
        self.where = [self._parser.expression(Source(text, "--where")) for text in typed.where]
        self.definitions: dict[str, Definition] = {}
        self._uses: dict[str, dict[str, ast.Name]] = {}
        for text in typed.let:
            self._define(Source(text, "--let"))
        self._respell_aliases()
        self.conditions = {ast.unparse(part): part for node in self.where for part in conjuncts(node)}
        self.integers = self._names(typed.int, "--int")
        self.shapes: dict[str, str] = {}
        for shape in _SHAPES:
            for name in self._names(getattr(typed, shape), f"--{shape}"):
                if self.shapes.setdefault(name, shape) != shape or (
                    name in self.integers and shape != "vector"
                ):
                    raise InputError(f"{name} is declared in two ways, one of them --{shape}")
        self.arguments = self._names(tuple(arguments), "--args")
        is_short = not arguments or "stochastic" in self.shapes.values()
        sizes = _sizes(typed.dim or DEFAULT_SIZES, limits.DIMENSION if is_short else limits.AUDITED_DIMENSION)
        if not self.shapes and typed.dim not in ("", DEFAULT_SIZES):
            raise InputError("--dim needs a variable declared with --vector, --simplex or --stochastic")
        self.sizes = sizes if self.shapes else []
        self.has_default_sizes = bool(self.shapes) and not typed.dim
        self.variables = self._variables()
        trees = (self.relation, *self.where)
        self._mentioned = {name.id for tree in trees for name, _ in mentions(tree, defined=self.definitions)}
        self._mentioned.update(self.integers, self.shapes, self.arguments)
        self._regions: dict[int, Region] = {}

    def region(self, size: int) -> Region:
        """The domain when vectors have `size` entries."""
        if size not in self._regions:
            declared = {name: self._declared(name, size) for name in self.variables}
            self._regions[size] = region(declared, self.conditions_at(size))
        return self._regions[size]

    def values(self, size: int) -> dict[str, Value]:
        """The variables, where vectors have `size` entries."""
        return {name: self._declared(name, size).declare(name) for name in self.variables}

    def conditions_at(self, size: int) -> dict[str, Expr]:
        """The conditions as they were typed, by label."""
        interpreter = self.interpreter(self.values(size))
        return {label: interpreter.condition(node) for label, node in self.conditions.items()}

    def interpreter(self, values: Mapping[str, Value]) -> Interpreter:
        """An interpreter with these definitions, in which the variables have `values`."""
        return Interpreter(values, self.definitions, mentioned=self._mentioned)

    def nodes(self) -> Iterator[ast.AST]:
        """Every node of the relation, the conditions and the definitions."""
        for tree in (self.relation, *self.where, *(entry.body for entry in self.definitions.values())):
            yield from ast.walk(tree)

    def free_names(self, node: ast.expr) -> dict[str, ast.Name]:
        """The variables and constants in `node`, and in the definitions that it uses."""
        return self._free(node, frozenset(), ())

    def _free(self, node: ast.expr, bound: frozenset[str], within: tuple[str, ...]) -> dict[str, ast.Name]:
        found: dict[str, ast.Name] = {}
        for name, called in mentions(node, bound, self.definitions):
            definition = self.definitions.get(name.id)
            if definition is None:
                found |= {} if called or name.id in found else {name.id: name}
                continue
            if name.id in within:
                raise refusal(name, f"{name.id} is defined in terms of itself")
            if len(within) > limits.NESTING:
                raise refusal(name, f"definitions nest more than {limits.NESTING} deep")
            if name.id not in self._uses:
                parameters = frozenset(definition.parameters or ())
                self._uses[name.id] = self._free(definition.body, parameters, (*within, name.id))
            found |= self._uses[name.id]
        return found

    def _define(self, source: Source) -> None:
        head, body = self._parser.definition(source)
        match head:
            case ast.Name(id=name):
                parameters = None
            case ast.Call(func=ast.Name(id=name), args=arguments) if arguments:
                parameters = tuple({a.id: None for a in arguments if isinstance(a, ast.Name)})
                if len(parameters) != len(arguments):
                    raise refusal(head, "the parameters of a function are different names")
            case _:
                raise refusal(head, 'write a definition as "c = 1/2" or "f(x) = x^2"')
        if name in self.definitions or name == "inf":
            raise refusal(head, f"{name} is defined twice")
        self.definitions[name] = Definition(parameters, body)

    def _respell_aliases(self) -> None:
        """Write ln as log, so that both give one statement, unless a definition takes either name."""
        for node in self.nodes():
            match node:
                case ast.Call(ast.Name(name) as called) if name in ALIASES:
                    called.id = name if self.definitions.keys() & {name, ALIASES[name]} else ALIASES[name]

    def _names(self, texts: tuple[str, ...], option: str) -> list[str]:
        names = []
        for part in (part for text in texts for part in re.split(r"[,\s]+", text.strip())):
            node = self._parser.expression(Source(part, option))
            if not isinstance(node, ast.Name) or node.id == "inf" or node.id in self.definitions:
                raise refusal(node, "the name of a variable is needed here; give its range with --where")
            names.append(node.id)
        return names

    def _is_bounded_by_number(self, name: str) -> bool:
        """Whether a condition such as e > 0 shows that a constant's name is meant as a variable."""
        pairs = [(c.left, c.comparators[0]) for c in self.conditions.values() if isinstance(c, ast.Compare)]
        return any(
            isinstance(a, ast.Name) and a.id == name and not self.free_names(b)
            for pair in pairs
            for a, b in (pair, pair[::-1])
        )

    def _variables(self) -> list[str]:
        declared = {*self.integers, *self.shapes, *self.arguments}
        constants = {
            name
            for name in CONSTANTS
            if name == "inf" or not (name in declared or self._is_bounded_by_number(name))
        }
        groups = [
            {name: node for name, node in self.free_names(tree).items() if name not in constants}
            for tree in (*self.conditions.values(), self.relation)
        ]
        names = {name: node for group in groups for name, node in group.items()}
        names |= {name: ast.Name(name) for name in self.arguments if name not in names}
        if len(names) > limits.VARIABLES:
            raise InputError(f"the claim has {len(names)} variables; the limit is {limits.VARIABLES}")
        constrained = declared.union(*groups[:-1])
        for name in (name for name in names if name not in constrained):
            if name in _NOT_VARIABLES:
                raise refusal(names[name], f"{name} is no variable: a function needs brackets, as in log(x)")
            if len(name) > 1 and all(letter in names for letter in name):
                advice = f"write {'*'.join(name)} for a product, or give {name} a range with --where"
                raise refusal(names[name], f"{name} would be a variable of its own: {advice}")
        # A name that has no bearing on the claim is a slip, which leaves the intended variable unbounded.
        linked = {*groups[-1], *self.arguments}
        while more := {name for group in groups if linked & group.keys() for name in group} - linked:
            linked |= more
        theirs = f"its variables are {', '.join(groups[-1])}" if groups[-1] else "it has no variables"
        for name in (name for name in (*names, *sorted(declared)) if name not in linked):
            raise refusal(names.get(name, ast.Name(name)), f"{name} does not occur in the claim; {theirs}")
        return list(names)

    def _declared(self, name: str, size: int) -> Domain:
        numbers = integers() if name in self.integers else reals()
        return {
            None: numbers,
            "vector": Vectors(numbers, size),
            "simplex": Simplex(size),
            "stochastic": Vectors(Simplex(size), size),
        }[self.shapes.get(name)]

"""Reads all the texts of a claim together: its definitions, conditions, variables and sizes."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator, Sequence
from copy import copy

from verify.analysis.function_classes import CLASSES
from verify.analysis.matrices import PositiveDefinite
from verify.errors import InputError
from verify.kernel.domains import Domain, Simplex, Vectors, integers, reals
from verify.syntax.latex import LatexTexts, is_latex
from verify.syntax.typed import limits
from verify.syntax.typed.arguments import Typed
from verify.syntax.typed.binders import mentions
from verify.syntax.typed.functions import ALIASES, FUNCTIONS
from verify.syntax.typed.interpreter import CONSTANTS, Context, Definition
from verify.syntax.typed.parser import Parser, conjuncts, refusal, written
from verify.syntax.typed.random.declarations import Declarations, mark_operators
from verify.syntax.typed.sizes import DEFAULT_SIZES, Size, axes_of, read_sizes
from verify.syntax.typed.tokens import Source

_SHAPES = ("vector", "simplex", "stochastic", "matrix", "posdef")
# Names of functions that are common names of variables too.
_ALSO_VARIABLES = {
    "gamma",
    "beta",
    "mean",
    "hyp0f1",
    "js",
    "det",
    "inv",
    "trace",
    "renyi",
    "chi2",
    "hellinger2",
}
_ALSO_VARIABLES |= {"logdet", "gammainc", "gammaincc", "betainc"}
_NOT_VARIABLES = {*FUNCTIONS, "ln", "√", "range", "True", "False", "None", "nan"} - _ALSO_VARIABLES


def _latex_of(typed: Typed, arguments: Sequence[str]) -> LatexTexts:
    if not any(map(is_latex, (typed.relation, *typed.where, *typed.let, *typed.random))):
        return LatexTexts()
    from verify.syntax.latex.claims import read_texts

    return read_texts(typed, arguments)


class Reading:
    """The parsed texts of `typed`. Its `relation` may be any expression; a claim asks for a condition."""

    def __init__(self, typed: Typed, arguments: Sequence[str] = ()) -> None:
        """The `arguments` of an audited function are variables, whether or not the formula uses them."""
        if len(typed.where) + len(typed.let) > limits.TEXTS:
            raise InputError(f"a claim takes at most {limits.TEXTS} conditions and definitions")
        parser = self._parser = Parser()
        latex = _latex_of(typed, arguments)
        self.latex_conventions = latex.conventions
        if latex.relation:
            self.relation = parser.adopted(latex.relation)
        else:
            self.relation = parser.expression(Source(typed.relation, "the claim"))
        self.where = list(map(parser.adopted, latex.assumed))
        for text in typed.where:
            if text in latex.conditions:
                self.where += map(parser.adopted, latex.conditions[text])
            else:
                self.where.append(parser.expression(Source(text, "--where")))
        self.definitions: dict[str, Definition] = {}
        self._uses: dict[str, dict[str, ast.Name]] = {}
        for text in typed.let:
            sides = latex.definitions.get(text)
            self._define(*(map(parser.adopted, sides) if sides else parser.definition(Source(text, "--let"))))
        integers = self._names(typed.int, "--int")
        integers += dict.fromkeys(
            own.id for own in map(parser.adopted, latex.integers) if own.id not in integers
        )
        lengths = {parser.adopted(name).id: parser.adopted(size) for name, size in latex.sizes}
        self.definitions |= {name: Definition(None, size) for name, size in lengths.items()}
        self._respell_aliases()
        self.conditions = {written(part): part for node in self.where for part in conjuncts(node)}
        self.random = Declarations(typed.random, parser, latex.laws)
        self.functions = self._functions(typed.function)
        self.integers = [name for name in integers if name not in lengths]
        self.shapes: dict[str, str] = {}
        for shape in _SHAPES:
            for name in self._names(getattr(typed, shape), f"--{shape}"):
                if self.shapes.setdefault(name, shape) != shape or (
                    name in self.integers and shape not in ("vector", "matrix")
                ):
                    raise InputError(f"{name} is declared in two ways, one of them --{shape}")
        self.arguments = self._names(tuple(arguments), "--args")
        own = [*self.definitions, *self.functions, *self.random.laws, *self.shapes]
        if twice := [
            name
            for name in own
            if own.count(name) > 1 or (name in self.random.laws and name in self.integers)
        ]:
            raise InputError(f"{twice[0]} is declared in two ways")
        if arguments and (self.random.laws or self.functions or typed.matrix or typed.posdef):
            raise InputError("an audit takes numbers, vectors and stochastic matrices")
        mark_operators(self.nodes(), [*self.definitions, *self.functions, *self.shapes, *self.random.samples])
        self.integers += [
            name for name in dict.fromkeys(self.random.counts) if name not in (*own, *self.integers)
        ]
        is_short = not arguments or "stochastic" in self.shapes.values()
        sizes = read_sizes(
            typed.dim or DEFAULT_SIZES, limits.DIMENSION if is_short else limits.AUDITED_DIMENSION
        )
        if not self.shapes and typed.dim not in ("", DEFAULT_SIZES):
            raise InputError("--dim needs a variable declared with --vector, --simplex or --stochastic")
        self.sizes = sizes if self.shapes else []
        self.has_default_sizes = bool(self.shapes) and not typed.dim
        self.variables = self._variables()
        self.moments = self._moments()
        self.context = self._context()
        # By label, what conditions such as markov(X, Y, Z) say. The laws are built to meet them.
        stated = {
            label: self.random.independences(node)
            for label, node in (self.conditions | self._premises()).items()
        }
        self.independences = {label: parts for label, parts in stated.items() if parts}

    @property
    def constructed(self) -> list[str]:
        """The labels of the conditions that the laws are built to meet."""
        return [label for label in self.conditions if label in self.independences or label in self.moments]

    def without(self, label: str) -> Reading:
        weaker = copy(self)
        for name in ("conditions", "independences", "moments"):
            setattr(weaker, name, {own: part for own, part in getattr(self, name).items() if own != label})
        return weaker

    def _moments(self) -> dict[str, tuple[str, str, ast.expr]]:
        """By label, the first equation for the mean of each bare name, and the first for its spread."""
        found: dict[tuple[str, bool], tuple[str, tuple[str, str, ast.expr]]] = {}
        for label, node in self.conditions.items():
            if (own := self.random.moment(node)) and self.free_names(own[2]).keys().isdisjoint(
                self.random.laws
            ):
                found.setdefault((own[0], own[1] == "mean"), (label, own))
        return dict(found.values())

    def _premises(self) -> dict[str, ast.expr]:
        match self.relation:
            case ast.Call(ast.Name("implies"), [premise, _]) if "implies" not in self.definitions:
                return {written(part): part for part in conjuncts(premise)}
        return {}

    def _context(self) -> Context:
        trees = (self.relation, *self.where)
        mentioned = {name.id for tree in trees for name, _ in mentions(tree, defined=self.definitions)}
        mentioned.update(self.integers, self.shapes, self.arguments)
        given = [node for nodes in self.random.parameters.values() for node in nodes]
        given += [node for *_, node in self.moments.values()]
        parameters = {name for node in given for name in self.free_names(node)} - {*self.random.laws}
        return Context(mentioned, parameters, {*self.random.laws}, [*self.conditions.values()], self.integers)

    def _functions(self, texts: tuple[str, ...]) -> dict[str, str]:
        functions: dict[str, str] = {}
        for heads, _, shape in (text.partition(":") for text in texts):
            if (shape := shape.strip() or "any") not in CLASSES:
                raise InputError(f'write --function "f: convex"; the classes are {", ".join(CLASSES)}')
            for name in self._names((heads,), "--function"):
                if functions.setdefault(name, shape) != shape:
                    raise InputError(f"{name} is declared in two ways; a function has one class")
        return functions

    def domains(self, size: Size) -> dict[str, Domain]:
        """Of the variables, before any condition."""
        axes = axes_of(self.shapes)
        lengths: dict[str, list[int]] = {}
        for name, length in zip(axes, [size] * len(axes) if isinstance(size, int) else size, strict=True):
            lengths.setdefault(name, []).append(length)
        return {name: self._declared(name, *lengths.get(name, [0])) for name in self.variables}

    def written_definitions(self) -> list[str]:
        """As typed text."""
        found = []
        for name, definition in self.definitions.items():
            parameters = f"({', '.join(definition.parameters)})" if definition.parameters else ""
            found.append(f"{name}{parameters} = {written(definition.body)}")
        return found

    def trees(self) -> list[ast.expr]:
        return [self.relation, *self.where, *(entry.body for entry in self.definitions.values())]

    def nodes(self) -> Iterator[ast.AST]:
        """Every node of the relation, the conditions and the definitions."""
        for tree in self.trees():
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

    def _define(self, head: ast.expr, body: ast.expr) -> None:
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
        declared = {*self.integers, *self.shapes, *self.arguments, *self.random.laws}
        constants = {
            name
            for name in CONSTANTS
            if name == "inf" or not (name in declared or self._is_bounded_by_number(name))
        }

        def named(*trees: ast.expr) -> dict[str, ast.Name]:
            found = {name: node for tree in trees for name, node in self.free_names(tree).items()}
            return {name: node for name, node in found.items() if name not in constants}

        # A random variable links the parameters of its law to the claim.
        groups = [named(ast.Name(name), *nodes) for name, nodes in self.random.parameters.items()]
        groups += map(named, (*self.conditions.values(), self.relation))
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
        linked = {*groups[-1], *self.arguments, *self._limit_variables()}
        while more := {name for group in groups if linked & group.keys() for name in group} - linked:
            linked |= more
        theirs = f"its variables are {', '.join(groups[-1])}" if groups[-1] else "it has no variables"
        for name in (name for name in (*names, *sorted(declared)) if name not in linked):
            raise refusal(names.get(name, ast.Name(name)), f"{name} does not occur in the claim; {theirs}")
        called = {name.id for tree in self.trees() for name, is_called in mentions(tree) if is_called}
        if unused := [name for name in self.functions if name not in called]:
            raise InputError(f"the function {unused[0]} does not occur in the claim")
        return [name for name in names if name not in self.random.laws and name not in self.functions]

    def _limit_variables(self) -> Iterator[str]:
        """A condition on one says from which side it comes."""
        for node in self.nodes():
            match node:
                case ast.Call(ast.Name("limit"), [_, ast.Name(name), *_]) if "limit" not in self.definitions:
                    yield name

    def _declared(self, name: str, size: int, columns: int = 0) -> Domain:
        numbers = integers() if name in self.integers else reals()
        match self.shapes.get(name):
            case None:
                return numbers
            case "simplex":
                return Simplex(size)
            case "posdef":
                return PositiveDefinite(size)
            case shape:
                rows = {"vector": numbers, "matrix": Vectors(numbers, columns), "stochastic": Simplex(size)}
                return Vectors(rows[shape], size)

"""A claim as it was read, from which its typed text is made under one convention or another."""

from __future__ import annotations

import ast
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field, replace
from typing import cast

from verify.errors import InputError
from verify.kernel.graph import rational
from verify.kernel.numbers.truth import FALSE
from verify.syntax.latex.meaning import trees
from verify.syntax.typed import limits
from verify.syntax.typed.arguments import Typed
from verify.syntax.typed.binders import mentions
from verify.syntax.typed.interpreter import Interpreter
from verify.syntax.typed.interpreter.expressions import fixed_truth
from verify.syntax.typed.parser import written
from verify.syntax.typed.random.declarations import applied

# The other ways to read a claim. Those in VALUES give its notation another value, and the rest narrow it.
BITS, BINARY_EXP, L1, HELLINGER = VALUES = (
    "logarithms are to base 2",
    "exp is to base 2",
    "total variation is the whole L1 distance",
    "the squared Hellinger distance has no factor 1/2",
)
INTEGERS = "letters such as n and k stand for positive integers"
DOMAINS = "each definition is used only where the paper gives it"
POSSIBLE = "conditions nearby hold for it too"
ZERO_LOG = "0 log 0 is 0"
HAS_VALUE = "it is claimed only where both sides have a value"

_USUAL = {
    BITS: "logarithms are natural",
    L1: "total variation is half the L1 distance",
    HELLINGER: "the squared Hellinger distance is half of Σ(√p − √q)²",
}
_IN_NATS = ("kl", "entropy", "js", "renyi", "binary_kl", "binary_entropy")
_OPTIONS = {"probability": "simplex", "markov": "stochastic", "kernel": "matrix", "posdef": "posdef"}
_OPTIONS |= dict.fromkeys(("vector", "measure", "event", "integers"), "vector")
_IMPLIED = {"measure": "{} >= 0", "kernel": "{} >= 0", "event": "0 <= {} <= 1"}
_USUAL_SIZES, _LONG_SIZE = range(2, 9), 20
# A space of n points has 2^n events.
_SIZES_FOR_ALL_EVENTS = range(2, 5)


@dataclass(frozen=True)
class Meaning:
    """A definition as a tree. A constant has no parameters."""

    parameters: tuple[str, ...]
    body: ast.expr
    domain: tuple[ast.expr, ...] = ()
    # Typed text says what it means, and so follows no convention.
    is_typed: bool = False


def _called(node: ast.AST) -> str:
    return node.func.id if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) else ""


def _everywhere(tree: ast.expr, rule: Callable[[ast.expr], ast.expr]) -> ast.expr:
    """`rule` is applied to each node after its parts."""

    class Rewriter(ast.NodeTransformer):
        def visit(self, node: ast.AST) -> ast.AST:
            self.generic_visit(node)
            return rule(node) if isinstance(node, ast.expr) else node

    return cast(ast.expr, Rewriter().visit(trees.rewritten(tree, lambda _: None)))


def _in_bits(node: ast.expr) -> ast.expr:
    if _called(node) == "log" and len(arguments := vars(node)["args"]) == 1:
        return trees.call("log2", *arguments)
    is_entropy = _called(node) in _IN_NATS or (applied(node) or ("",))[0] in ("H", "I")
    return trees.over(node, trees.call("ln", trees.integer(2))) if is_entropy else node


def _with_zero_log(node: ast.expr) -> ast.expr:
    match node:
        case ast.BinOp(factor, ast.Mult(), ast.Call(ast.Name("log" | "ln" | "log2" as name), [argument])):
            own = trees.call("xlogy", factor, argument)
            return trees.over(own, trees.call("ln", trees.integer(2))) if name == "log2" else own
    return node


def _doubled(name: str) -> Callable[[ast.expr], ast.expr]:
    return lambda node: ast.BinOp(trees.integer(2), ast.Mult(), node) if _called(node) == name else node


_RULES: dict[str, Callable[[ast.expr], ast.expr]] = {
    BITS: _in_bits,
    BINARY_EXP: lambda node: (
        trees.power(trees.integer(2), vars(node)["args"][0]) if _called(node) == "exp" else node
    ),
    L1: _doubled("tv"),
    HELLINGER: _doubled("hellinger2"),
    ZERO_LOG: _with_zero_log,
}


def _sides(node: ast.expr) -> Iterator[ast.expr]:
    if isinstance(node, ast.Compare):
        yield from (node.left, *node.comparators)
    elif isinstance(node, ast.BoolOp) or _called(node) in ("implies", "iff"):
        for part in vars(node).get("values") or vars(node)["args"]:
            yield from _sides(part)


@dataclass
class Draft:
    relation: ast.expr
    conditions: list[ast.expr] = field(default_factory=list)
    possible: list[ast.expr] = field(default_factory=list)
    definitions: dict[str, Meaning] = field(default_factory=dict)
    # Of each variable that is no real number: integer, or a key of `_OPTIONS`.
    sorts: dict[str, str] = field(default_factory=dict)
    laws: dict[str, ast.expr | None] = field(default_factory=dict)
    functions: dict[str, str] = field(default_factory=dict)
    # The variables that may be meant as integers, and the names for the size of the vectors.
    counts: set[str] = field(default_factory=set)
    sizes: set[str] = field(default_factory=set)
    # "e" or "2" if the paper says so.
    log_base: str = ""
    conventions: list[str] = field(default_factory=list)

    def names_in(self, *roots: ast.expr) -> set[str]:
        """With those in the definitions and the laws that they use."""
        found: set[str] = set()
        pending = [(root, frozenset[str]()) for root in roots]
        while pending:
            for node, _ in mentions(*pending.pop()):
                if node.id not in found:
                    found.add(node.id)
                    if meaning := self.definitions.get(node.id):
                        pending.append((meaning.body, frozenset(meaning.parameters)))
                    pending += [(law, frozenset())] if (law := self.laws.get(node.id)) else []
        return found

    def _variables_in(self, root: ast.expr) -> set[str]:
        called = {node.id for own in self._trees(root) for node, is_called in mentions(own) if is_called}
        constants = {"e", "pi", "inf", *self.definitions, *(called - self.functions.keys())}
        return self.names_in(root) - constants

    def _trees(self, *roots: ast.expr) -> list[ast.expr]:
        used = self.names_in(*roots)
        return [*roots, *(own.body for name, own in self.definitions.items() if name in used)]

    def linked(self, conditions: list[ast.expr]) -> list[ast.expr]:
        """Those that bear on the relation, directly or through others."""
        reached, groups = self._variables_in(self.relation), list(map(self._variables_in, conditions))
        while more := {name for group in groups if group & reached for name in group} - reached:
            reached |= more
        return [own for own, group in zip(conditions, groups, strict=True) if group <= reached]

    def applies(self, reading: str) -> bool:
        """Whether it would make any difference."""
        if self.log_base and reading in (BITS, BINARY_EXP) and (self.log_base, reading) != ("2", BINARY_EXP):
            return False
        is_idle = reading == BINARY_EXP and self.log_base != "2" and not self.applies(BITS)
        return not is_idle and self.typed({reading}) != self.typed()

    def may_combine(self, readings: Collection[str]) -> bool:
        """Only an author whose logarithm is binary has such an exp."""
        return BINARY_EXP not in readings or BITS in readings or self.log_base == "2"

    def usual_conventions(self) -> list[str]:
        """Those that the claim is judged under."""
        found = [*self.conventions, *(words for reading, words in _USUAL.items() if self.applies(reading))]
        found += [f"logarithms are to base {self.log_base}, as the paper says"] * bool(self.log_base)
        sorts = {self.sorts.get(name) for name in self.names_in(self.relation)}
        if sorts & {"probability", "measure", "kernel", "markov", "event"}:
            found.append("it was tried on finite spaces, all of one size")
        return found

    def typed(self, readings: Collection[str] = ()) -> Typed:
        """Raises `InputError` if no vector has a size that the conditions allow."""
        rules = [
            rule for name, rule in _RULES.items() if name in readings or (name, self.log_base) == (BITS, "2")
        ]

        def read(tree: ast.expr) -> ast.expr:
            for rule in rules:
                tree = _everywhere(tree, rule)
            return tree

        def meant(own: Meaning) -> Meaning:
            body = own.body
            if own.domain and DOMAINS in readings:
                body = ast.IfExp(
                    trees.joined(own.domain), body, trees.over(trees.integer(0), trees.integer(0))
                )
            return replace(own, body=body if own.is_typed else read(body))

        conditions = [*self.conditions, *(self.possible if POSSIBLE in readings else ())]
        if HAS_VALUE in readings:
            sides = (own for own in _sides(self.relation) if self._variables_in(own))
            conditions += [trees.compare(own, "<=", trees.name("inf")) for own in sides]
        counts = sorted(self.counts & self.names_in(self.relation, *self.linked(conditions))) * (
            INTEGERS in readings
        )
        bounded = self.names_in(*conditions) if HAS_VALUE not in readings else self.names_in(*self.conditions)
        conditions += [
            trees.compare(trees.name(own), ">=", trees.integer(1)) for own in counts if own not in bounded
        ]
        return replace(
            self,
            relation=read(self.relation),
            conditions=list(map(read, conditions)),
            definitions={name: meant(own) for name, own in self.definitions.items()},
            sorts=self.sorts | dict.fromkeys(counts, "integer"),
        )._written()

    def _written(self) -> Typed:
        conditions = self.linked(self.conditions)
        of_size = [
            own
            for own in conditions
            if (names := {n.id for n, is_called in mentions(own) if not is_called}) and names <= self.sizes
        ]
        conditions = [own for own in conditions if own not in of_size]
        used = self.names_in(self.relation, *conditions)
        sorts = {name: sort for name, sort in self.sorts.items() if name in used}
        options: dict[str, list[str]] = {
            "int": [name for name in sorts if sorts[name] in ("integer", "integers", "event")]
        }
        for name, sort in sorts.items():
            if sort in _OPTIONS:
                options.setdefault(_OPTIONS[sort], []).append(name)
        options["where"] = [_IMPLIED[sort].format(name) for name, sort in sorts.items() if sort in _IMPLIED]
        options["where"] += dict.fromkeys(map(written, conditions))
        options["let"] = [
            name + f"({', '.join(own.parameters)})" * bool(own.parameters) + f" = {written(own.body)}"
            for name, own in self.definitions.items()
            if name in used
        ]
        options["random"] = [
            name + (f" ~ {written(law)}" if law else "") for name, law in self.laws.items() if name in used
        ]
        options["function"] = [f"{name}: {shape}" for name, shape in self.functions.items() if name in used]
        dim = (
            self._dim(of_size, self._trees(self.relation, *conditions))
            if {*sorts.values()} & {*_OPTIONS}
            else ""
        )
        return Typed.from_dict({"relation": written(self.relation), "dim": dim, **options})

    def _dim(self, conditions: list[ast.expr], parts: list[ast.expr]) -> str:
        """The sizes to try. Size 1 is among them only if a condition on the size allows it."""

        def allows(size: int) -> bool:
            interpreter = Interpreter(dict.fromkeys(self.sizes, rational(size)), {})
            return all(fixed_truth(interpreter.condition(own)) is not FALSE for own in conditions)

        has_all_events = any(
            trees.has_mark(node, "is_over_events") for own in parts for node in ast.walk(own)
        )
        usual = _SIZES_FOR_ALL_EVENTS if has_all_events else _USUAL_SIZES
        is_bounded = any(
            isinstance(own, ast.Compare) and "floor" not in map(_called, ast.walk(own)) for own in conditions
        )
        sizes = list(filter(allows, range(usual.start - is_bounded, usual.stop)))
        # A constant that should grow with the size may be right at all the usual ones.
        is_plain = sizes and {self.sorts.get(own, "") for own in self.names_in(*parts)} <= {
            "",
            "vector",
            "integer",
        }
        sizes += [_LONG_SIZE] * bool(is_plain and allows(_LONG_SIZE))
        sizes = sizes or list(filter(allows, range(usual.stop, limits.DIMENSION + 1)))[:3]
        if not sizes:
            raise InputError(f"its vectors would have more than {limits.DIMENSION} entries")
        return "" if sizes == [*_USUAL_SIZES] else ",".join(map(str, sizes))

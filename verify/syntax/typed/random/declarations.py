"""What `--random` declares, and which laws the claim then calls for."""

from __future__ import annotations

import ast
import difflib
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import fields, replace
from itertools import permutations

from verify.errors import InputError
from verify.kernel.statement import Kinds
from verify.probability.random import networks
from verify.probability.random.any_law import MOST_VARIABLES, any_law
from verify.probability.random.laws import LAWS
from verify.syntax.typed.grouping import CONDITIONED
from verify.syntax.typed.parser import Parser, refusal, refuse_decimal_comma, written
from verify.syntax.typed.tokens import Source

Declared = tuple[ast.Name, ast.expr | None]
STRUCTURES = ("independent", "markov")
OPERATORS = (*CONDITIONED, *STRUCTURES)
_OTHER_NAMES = {"N": "Normal", "Gaussian": "Normal", "Exp": "Exponential", "U": "Uniform", "Ber": "Bernoulli"}
_USAGE = 'write "X,Y" for any law, "X ~ Normal(0, 1)" for a named one, or "S ~ iid(X, n)" for a sample'


def applied(node: ast.AST) -> tuple[str, list[ast.expr]] | None:
    """The name and the arguments of E[X], P(A) or the like, once `mark_operators` has seen it."""
    match node:
        case ast.Call(ast.Name(name) as head, arguments) if vars(head).get("is_operator"):
            return name, arguments
        case ast.Subscript(ast.Name(name) as head, inside) if vars(head).get("is_operator"):
            return name, inside.elts if isinstance(inside, ast.Tuple) else [inside]
    return None


def mark_operators(nodes: Iterable[ast.AST], taken: Iterable[str]) -> None:
    """E, P, H and I are operators where they are applied, unless the user has `taken` the name."""
    names = set(OPERATORS) - set(taken)
    for node in nodes:
        head = (
            node.func
            if isinstance(node, ast.Call)
            else node.value
            if isinstance(node, ast.Subscript)
            else None
        )
        if isinstance(head, ast.Name) and head.id in names:
            vars(head)["is_operator"] = True
        match node:
            case ast.BinOp(
                ast.Call(ast.Name("E"), [ast.BinOp(op=ast.Add() | ast.Sub()) as inside]), ast.Pow()
            ):
                if "E" in names:
                    text = written(inside)
                    raise refusal(node, f"this has two readings: write E[({text})^2] or E[{text}]^2")


def split(arguments: list[ast.expr]) -> tuple[list[list[ast.expr]], list[ast.expr]]:
    """The groups between the semicolons, and what follows the bar."""

    def members(node: ast.expr) -> list[ast.expr]:
        return node.elts if isinstance(node, ast.Tuple) else [node]

    given: list[ast.expr] = []
    match arguments:
        case [ast.BinOp(main, ast.BitOr(), condition)]:
            arguments, given = members(main), members(condition)
    match arguments:
        case [ast.BinOp(first, ast.BitAnd(), second)]:
            return [members(first), members(second)], given
    return [arguments], given


def _checked_law(node: ast.expr, *, may_be_sample: bool = True) -> ast.Call:
    if not (isinstance(node, ast.Call) and isinstance(node.func, ast.Name)):
        raise refusal(node, _USAGE)
    name = node.func.id
    if name == "iid" and may_be_sample:
        if len(node.args) != 2:
            raise refusal(node, "write iid(X, n) for n copies of X")
        if isinstance(first := node.args[0], ast.Call) and getattr(first.func, "id", "") in (
            *LAWS,
            *_OTHER_NAMES,
        ):
            _checked_law(first, may_be_sample=False)
        return node
    if name not in LAWS:
        close = _OTHER_NAMES.get(name) or next(iter(difflib.get_close_matches(name.title(), LAWS)), "")
        advice = f"did you mean {signature(close)}?" if close else f"the laws are {', '.join(LAWS)}"
        raise refusal(node, f"{name} is no known law: {advice}")
    if len(node.args) != len(fields(LAWS[name])):  # type: ignore[arg-type]
        refuse_decimal_comma(node)
        raise refusal(node, f"wrong number of parameters: write {signature(name)}")
    match name, node.args:
        case "Normal", [_, ast.BinOp(base, ast.Pow(), ast.Constant(2))]:
            root = written(base)
            advice = (
                f"write {root} for the variance {root}^2, or {root}*{root} if the square is the deviation"
            )
            raise refusal(node, f"Normal takes the standard deviation: {advice}")
    return node


def signature(law: str) -> str:
    return f"{law}({', '.join(field.name for field in fields(LAWS[law]))})"  # type: ignore[arg-type]


class Declarations:
    def __init__(
        self, texts: Sequence[str], parser: Parser, latex: Mapping[str, Sequence[Declared]] = {}
    ) -> None:
        """`latex` has what was read of the texts that are LaTeX."""
        # In order, each with its law. A bare name has none.
        self.laws: dict[str, ast.Call | None] = {}
        for text in texts:
            if text in latex:
                for name, own in latex[text]:
                    if parser.adopted(name).id in self.laws:
                        raise refusal(name, f"{name.id} is declared twice")
                    self.laws[name.id] = _checked_law(parser.adopted(own)) if own else None
                continue
            heads, sign, law = re.sub("[∼～]", "~", text).partition("~")
            # Blanks keep the law at its place in the text.
            source = Source(text, "--random")
            node = _checked_law(parser.expression(source, start=len(heads) + 1)) if sign else None
            for word in re.split(r"[,\s]+", heads.strip()):
                if not word.isidentifier() or (sign and not law.strip()):
                    raise source.error(_USAGE)
                head = parser.expression(replace(source, text=word))
                if not isinstance(head, ast.Name) or head.id == "inf" or head.id in self.laws:
                    raise source.error(f"{word} is declared twice, or is no name")
                self.laws[head.id] = node
        self.bare = [name for name, law in self.laws.items() if law is None]
        self.samples = [
            name for name, law in self.laws.items() if law and getattr(law.func, "id", "") == "iid"
        ]
        if len(self.bare) > MOST_VARIABLES:
            raise InputError(f"at most {MOST_VARIABLES} random variables can have any law")

    @property
    def parameters(self) -> dict[str, list[ast.expr]]:
        """Of each declared law, or of the law in an iid and its size."""
        found: dict[str, list[ast.expr]] = {}
        for name, law in self.laws.items():
            first, *rest = law.args if law else [ast.Constant(0)]
            is_law = (
                name in self.samples and isinstance(first, ast.Call) and getattr(first.func, "id", "") in LAWS
            )
            found[name] = [*(first.args if is_law and isinstance(first, ast.Call) else [first]), *rest]
        return found

    @property
    def counts(self) -> Iterator[str]:
        """The names that stand for a size or a number of trials, and so for integers."""
        for node in (node for law in self.laws.values() if law for node in ast.walk(law)):
            match node:
                case ast.Call(ast.Name("iid"), [_, ast.Name(name)]) | ast.Call(
                    ast.Name("Binomial"), [ast.Name(name), _]
                ):
                    yield name

    def independences(self, condition: ast.expr) -> list[networks.Independence]:
        """What a condition such as markov(X, Y, Z) says of the bare names, if it is about nothing else."""
        name, arguments = applied(condition) or ("", [])
        groups = [node.elts if isinstance(node, ast.List) else [node] for node in arguments]
        names = [frozenset(getattr(member, "id", "") for member in group) for group in groups]
        if name not in STRUCTURES or not all(group <= {*self.bare} for group in names):
            return []
        is_overlapping = sum(map(len, names)) > len(frozenset().union(*names))
        return (
            []
            if is_overlapping
            else list((networks.mutual if name == "independent" else networks.chain)(names))
        )

    def moment(self, condition: ast.expr) -> tuple[str, str, ast.expr] | None:
        """For an equation such as E[X] == 0: the bare name, its field of `Moments`, and the other side."""
        if not (isinstance(condition, ast.Compare) and isinstance(condition.ops[0], ast.Eq)):
            return None
        for side, value in permutations([condition.left, condition.comparators[0]]):
            match applied(side):
                case ("E" | "Var" as operator, [ast.Name(name)]) if name in self.bare:
                    return name, "mean" if operator == "E" else "variance", value
                case ("E", [ast.BinOp(ast.Name(name), ast.Pow(), ast.Constant(2))]) if name in self.bare:
                    return name, "square", value
        return None

    def kinds(self, trees: Iterable[ast.expr], *, has_independences: bool) -> Kinds | None:
        """The sorts of law to try for the bare names, by how `trees` use them."""
        if not self.bare:
            return None
        nodes = [node for tree in trees for node in ast.walk(tree)]
        as_symbols: set[int] = set()
        has_symbols = False
        for node in nodes:
            name, arguments = applied(node) or ("", [])
            groups, given = split(arguments)
            members = [*given, *(m for group in groups for m in group if name in ("H", "I", *STRUCTURES))]
            as_symbols.update(
                id(part) for m in members for part in (m.elts if isinstance(m, ast.List) else [m])
            )
            is_equation = isinstance(node, ast.Compare) and isinstance(node.ops[0], ast.Eq | ast.NotEq)
            sides = [node.left, *node.comparators] if isinstance(node, ast.Compare) else []
            has_symbols |= name in ("H", "I") or (
                is_equation and any(getattr(s, "id", "") in self.bare for s in sides)
            )
        has_numbers = any(
            isinstance(n, ast.Name) and n.id in self.bare and id(n) not in as_symbols for n in nodes
        )
        return any_law(
            len(self.bare),
            numbers=has_numbers or not has_symbols,
            symbols=has_symbols,
            independences=has_independences,
            samples=bool(self.samples),
        )

    def described(self, kinds: Iterable[str]) -> Mapping[str, str]:
        joint = f"any {'joint ' * (len(self.bare) > 1)}law, tried with {', '.join(kinds)}"
        named = {name: f"~ {written(law)}" for name, law in self.laws.items() if law}
        return ({", ".join(self.bare): joint} if self.bare else {}) | named

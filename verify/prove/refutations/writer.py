"""Graphs as Python source, in the arithmetic of `script_helpers`."""

from __future__ import annotations

import builtins
import keyword
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence
from functools import cache
from importlib.resources import files
from itertools import count
from typing import NamedTuple

from verify.analysis.integrals import Integral
from verify.analysis.limits import Limit
from verify.analysis.matrices import Determinant, Inverse
from verify.analysis.polytopes import facets
from verify.analysis.roots.root import Root
from verify.analysis.roots.systems import Solution, System
from verify.analysis.series import Series
from verify.analysis.simplex_extrema import SimplexSupremum
from verify.kernel.binders import Lambda
from verify.kernel.graph import CONDITIONS, RELATIONS, Expr, as_expr, as_written, inf, walk
from verify.kernel.numbers.digits import exact_text
from verify.kernel.numbers.truth import UNKNOWN
from verify.kernel.operators.record import operator_of
from verify.kernel.operators.special import Polygamma
from verify.kernel.text import AND, ATOM, IF, NOT, OR, POWER, PRODUCT, RELATION, SIGN, SUM
from verify.probability.families.finite_support import MeanInverse

_RENAMED = {"min": "minimum", "max": "maximum"}
_FLINT_NAMES = {name: name for name in ("acb", "arb", "arb_mat", "ctx", "fmpq_mat", "fmpz", "fmpz_mat")} | {
    "Q": "fmpq as Q"
}
_IMPORTS = {
    "Fraction": "from fractions import Fraction",
    "cache": "from functools import cache",
    "mpmath": "import mpmath",
}
# Longer expressions get a name, and so do shorter ones that are used twice.
_LONGEST, _LONGEST_REPEATED = 70, 14


class NotExportable(Exception):
    """No standalone script can check this honestly."""


def _names_in(source: str) -> set[str]:
    return set(re.findall(r"(?<![.\w])\w+", re.sub(r'""".*"""|"[^"\n]*"|#.*', "", source)))


@cache
def _helpers() -> dict[str, tuple[str, set[str]]]:
    """For each definition, its source and the names in it."""
    source = (files("verify.prove.refutations") / "script_helpers.py").read_text(encoding="utf-8")
    source = re.sub(
        r"(?m)^ *(def .*|\w+: Real)", lambda line: re.sub(r": \w+| -> [^:]+", "", line[0]), source
    )
    blocks = re.finditer(r"^(?:def |class |(?=\w+ =))(\w+).*(?:\n+ .*)*", source, re.MULTILINE)
    return {block[1]: (block[0], _names_in(block[0])) for block in blocks}


def preamble(code: str) -> tuple[list[str], dict[str, str]]:
    """The imports and the helpers that `code` needs."""
    helpers, needed, new = _helpers(), set[str](), _names_in(code)
    while new:
        needed |= new
        new = {name for helper in new & helpers.keys() for name in helpers[helper][1]} - needed
    imports = [line for name, line in _IMPORTS.items() if name in needed]
    imports.append("from flint import " + ", ".join(v for name, v in _FLINT_NAMES.items() if name in needed))
    return imports, {name: source for name, (source, _) in helpers.items() if name in needed}


def is_estimated(node: Expr) -> bool:
    """Whether a script leaves this node to mpmath."""
    if isinstance(node.data, SimplexSupremum):
        return node.data.temperature is None
    return isinstance(node.data, Integral | Limit) or (isinstance(node.data, Series) and node.args[1] is inf)


class _Code(NamedTuple):
    text: str
    binding: int = ATOM
    # A rational, or a comparison of rationals, which Python's own operators get right.
    is_exact: bool = False
    may_be_infinite: bool = False

    def within(self, least: int) -> str:
        return self.text if self.binding >= least else f"({self.text})"


class Writer:
    """Collects the functions of one script. No text of a user's gets into them, but for checked names."""

    def __init__(self, reserved: Collection[str]) -> None:
        self.functions: list[str] = []
        self._taken = {*reserved, *_helpers(), *_FLINT_NAMES, *_IMPORTS, *dir(builtins), *keyword.kwlist}
        self._counters: dict[str, count[int]] = {}
        self._variables: dict[Expr, _Code] = {}
        self._bound: dict[Lambda | System, str] = {}

    def _fresh(self, stem: str) -> str:
        numbered = (f"{stem}{index}" for index in self._counters.setdefault(stem, count(1)))
        name = next(name for name in numbered if name not in self._taken)
        self._taken.add(name)
        return name

    def declare(self, variable: Expr) -> str:
        """The name of a global that holds an exact rational."""
        name = unicodedata.normalize("NFKC", variable.name).replace("[", "_").replace("]", "")
        if not (name.isidentifier() and name[0].isalpha() and re.fullmatch(r"\w+", name)):
            name = self._fresh("v")
        elif name in self._taken:
            name = self._fresh(f"{name}_")
        self._taken.add(name)
        self._variables[variable] = _Code(name, is_exact=True)
        return name

    def define(
        self,
        name: str,
        roots: Sequence[Expr],
        *,
        verb: str = "return",
        parameters: Sequence[Expr] = (),
        shown: Collection[Expr] = (),
    ) -> None:
        """A function that returns or yields each root. It prints the sides of the relations in `shown`."""
        names = [self._fresh("a") for _ in parameters]
        codes = self._variables | {
            parameter: _Code(word, may_be_infinite=index > 0)
            for index, (parameter, word) in enumerate(zip(parameters, names, strict=True))
        }
        uses = Counter(argument for node in walk(*roots) for argument in node.args)
        lines = [f"def {name}({', '.join(names)}):"]
        for root in roots:
            nodes = [node for node in walk(root, stop=codes.__contains__) if node not in codes]
            certain = {root}
            for node in reversed(nodes):
                if node in certain and node.op not in ("and", "or"):
                    certain.update(node.args[:1] if node.op == "if" else node.args)
            for node in nodes:
                if parameters and is_estimated(node):
                    raise NotExportable("an integral or a series inside another routine")
                code = self._write(node, [codes[argument] for argument in node.args], node in shown)
                if node is not root and len(code.text) > (_LONGEST_REPEATED if uses[node] > 1 else _LONGEST):
                    word = self._fresh("t")
                    # A branch that is not taken need not have a value.
                    value = code.text if node in certain else f"cache(lambda: {code.text})"
                    lines.append(f"    {word} = {value}")
                    code = code._replace(text=word if node in certain else f"{word}()", binding=ATOM)
                codes[node] = code
            lines.append(f"    {verb} {codes[root].text}")
        self.functions.append("\n".join(lines))

    def _write(self, node: Expr, args: list[_Code], is_shown: bool) -> _Code:
        op = node.op
        is_exact = all(argument.is_exact for argument in args)
        infinite = op == "xlog_ratio" or any(argument.may_be_infinite for argument in args)

        def call(name: str, *texts: str) -> _Code:
            words = ", ".join(texts or [argument.text for argument in args])
            return _Code(f"{name}({words})", may_be_infinite=infinite and op not in CONDITIONS)

        def infix(binding: int) -> _Code:
            left, right = args[0].within(binding), args[1].within(binding + 1)
            # A plain integer will do beside a number of flint's.
            if _is_small_integer(node.args[1]):
                right = str(node.args[1].data)
            elif _is_small_integer(node.args[0]):
                left = str(node.args[0].data)
            return _Code(f"{left} {op} {right}", binding, is_exact, infinite)

        match op:
            case "number":
                return _number(node)
            case "pi":
                return _Code("arb.pi()")
            case "truth":
                return _Code("unknown()" if node.data is UNKNOWN else str(bool(node.data)), is_exact=True)
            case "call":
                return args[0]
            case "neg":
                return args[0]._replace(text="-" + args[0].within(SIGN), binding=SIGN)
            case "not":
                return args[0]._replace(text="not " + args[0].within(NOT), binding=NOT)
            case "abs":
                return call("abs")._replace(is_exact=is_exact)
            case "if":
                condition, then, otherwise = (argument.within(OR) for argument in args)
                return _Code(f"{then} if {condition} else {otherwise}", IF, is_exact, infinite)
            case "and" | "or" if args[0].is_exact:
                return infix(AND if op == "and" else OR)
            case "and" | "or":
                return call("both" if op == "and" else "either", *(f"lambda: {a.text}" for a in args))
            case _ if op in RELATIONS:
                if is_exact and not is_shown:
                    return infix(RELATION)
                left, right = reversed(args) if node.data else args
                return call(
                    "show" if is_shown else "holds", left.text, f'"{as_written(node)[1]}"', right.text
                )
            case "+" | "-":
                return infix(SUM)
            case "*" | "/":
                return call("times" if op == "*" else "over") if infinite else infix(PRODUCT)
            case "**" if is_exact and _is_small_integer(node.args[1]) and (node.args[1].integer or 0) <= 16:
                # Not marked exact, so that a tower of powers goes through `power`, which limits its size.
                return _Code(f"{args[0].within(ATOM)}**{node.args[1].data}", POWER)
            case "**":
                return call("power")
            case "item":
                return _Code(f"{args[0].within(ATOM)}[{node.args[1].integer}]")
            case "routine":
                name, *texts = self._routine(node, [argument.text for argument in args])
                return call(name, *texts)._replace(may_be_infinite=name in ("finite_sum", "gibbs_supremum"))
            case "floor" | "ceil" | "min" | "max":
                return call(_RENAMED.get(op, op))._replace(is_exact=is_exact)
            case _ if method := operator_of(node).method:
                return call("enclose", f"arb.{method}", args[0].text)
            case _ if op in _helpers():
                return call(op)
        raise NotExportable(op)

    def _routine(self, node: Expr, texts: list[str]) -> list[str]:
        """The helper that computes a routine, then its arguments."""
        match routine := node.data:
            case Series() if is_estimated(node):
                return ["infinite_sum", self._function(routine.function), texts[0], *texts[2:]]
            case Series():
                return ["finite_sum", self._function(routine.function), *texts]
            case Root() | Integral():
                return [routine.name, self._function(routine.function), *texts]
            case Solution(system, index):
                return ["certified_root", self._equations(system), str(len(system.gaps)), str(index), *texts]
            case Determinant() | Inverse():
                return [routine.name, *texts]
            case Limit():
                return ["limit", self._function(routine.function), str(routine.side), *texts]
            case SimplexSupremum(function, temperature=Lambda() as c):
                return ["gibbs_supremum", *map(self._function, (function, c)), str(function.arity), *texts]
            case SimplexSupremum(function):
                return ["simplex_supremum", self._function(function), str(function.arity), *texts]
            case Polygamma():
                return ["polygamma", str(routine.order), *texts]
            case MeanInverse(family):
                weights = ", ".join(_number(as_expr(weight)).text for weight in family.weights)
                sides = [tuple(facet) for facet in facets(family.points)]
                return ["tilt", repr(family.points), f"[{weights}]", repr(sides), *texts]
        raise NotExportable(node.name)

    def _equations(self, system: System) -> str:
        if system not in self._bound:
            self._bound[system] = name = self._fresh("equations")
            self.define(name, [*system.gaps, *system.slopes], verb="yield", parameters=system.inputs)
        return self._bound[system]

    def _function(self, function: Lambda) -> str:
        if function not in self._bound:
            self._bound[function] = self._fresh("f")
            self.define(self._bound[function], [function.body], parameters=function.inputs)
        return self._bound[function]


def _is_small_integer(node: Expr) -> bool:
    return node.integer is not None and 0 <= node.integer < 10**9


def _number(node: Expr) -> _Code:
    if (value := node.number) is None:
        return _Code(repr(node), SIGN, may_be_infinite=True)
    if value.height_bits() > 20:
        return _Code(f'number("{exact_text(value)}")', is_exact=True)
    return _Code(f"Q({value.p})" if value.q == 1 else f"Q({value.p}, {value.q})", is_exact=True)

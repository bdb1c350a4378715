"""What is known of the symbols, and what the formulas that share them have shown so far."""

from __future__ import annotations

import ast
import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, fields
from itertools import takewhile
from typing import NamedTuple

from verify.errors import InputError
from verify.syntax.latex.layout.boxes import Box, Row, Unread, two_readings, within
from verify.syntax.latex.layout.vocabulary import ACCENTS, GREEK
from verify.syntax.latex.meaning.trees import is_same, offset, places_of, size_of
from verify.syntax.typed.tokens import Source

# Functions that take a vector to a number.
_REDUCING = {"sum", "prod", "mean", "len", "dot", "det", "trace", "logdet", "entropy", "kl", "tv", "js"}
_REDUCING |= {"renyi", "chi2", "hellinger2", "maximum", "minimum", "all", "any", "P", "H", "I"}


class Signature(NamedTuple):
    """How a function of a paper is written."""

    # With its primes, and with the scripts that are no arguments, as in "h_2".
    name: str
    # How many arguments stand in the subscript.
    indices: int
    # A comma for each argument in the bracket, or a bar for one that is given.
    marks: str

    @property
    def stem(self) -> str:
        return stem_of(self.name)


def stem_of(name: str) -> str:
    """The letter or word with its accents, and without its scripts."""
    letter, *rest = re.split("[_'^]", name)
    return "_".join([letter, *takewhile({*ACCENTS.values()}.__contains__, rest)])


@dataclass
class Symbols:
    """Names as in typed text, with Greek letters in words. Of any other name, only its use tells."""

    functions: set[str] = field(default_factory=set)
    numbers: set[str] = field(default_factory=set)
    vectors: set[str] = field(default_factory=set)
    matrices: set[str] = field(default_factory=set)
    random: set[str] = field(default_factory=set)
    # Vectors of independent copies.
    samples: set[str] = field(default_factory=set)
    # The names that have a definition, which may be given.
    defined: dict[str, ast.expr | None] = field(default_factory=dict)

    # Those of the vectors and matrices that a paper calls so. A pair is a measure on {0, 1}.
    measures: set[str] = field(default_factory=set)
    pairs: set[str] = field(default_factory=set)
    kernels: set[str] = field(default_factory=set)
    events: set[str] = field(default_factory=set)
    spaces: set[str] = field(default_factory=set)
    # The typed name of each function that a paper defines.
    signatures: dict[Signature, str] = field(default_factory=dict)

    @property
    def words(self) -> set[str]:
        """The functions such as KL. Unlike a letter, such a word cannot be a variable too."""
        return {own.stem for own in self.signatures if len(own.stem.split("_")[0]) > 1} - GREEK

    def __contains__(self, name: object) -> bool:
        return name in self.words or any(name in getattr(self, own.name) for own in fields(self))


class LatexError(InputError):
    """A formula that is not read. `position` is in its `text`, and `readings` is empty unless it has two."""

    text: str
    reason: str
    position: int
    readings: tuple[str, ...]

    @classmethod
    def of(cls, source: Source, why: Unread) -> LatexError:
        error = cls(str(source.error(why.reason, why.position)))
        error.reason, error.position, error.readings = why.reason, why.position, why.readings
        error.text = source.text
        return error


class Doubt(NamedTuple):
    """A refusal that waits for the other formulas, which may settle it."""

    source: Source
    why: Unread


class Context:
    def __init__(self, symbols: Symbols) -> None:
        self.symbols, self.source = symbols, Source("", "")
        # The bound names, each with its number of axes.
        self.scope: dict[str, int] = {}
        self.conventions: dict[str, None] = {}
        self.sizes: dict[str, ast.expr] = {}
        # The names that stand somewhere as a number for sure.
        self.numbers: set[str] = set()
        # Names before a bracket, read as factors.
        self.multiplied: dict[str, Doubt] = {}
        # Names that were taken for something that a variable cannot also be.
        self.reserved: dict[str, Doubt] = {}
        self.subscripts: dict[str, dict[str, Doubt]] = {}
        self._styles: dict[str, str] = {}

    def text(self, row: Row) -> str:
        text = " ".join(self.source.text[row[0].start : row[-1].end].split()) if row else ""
        return text[1:-1] if len(row) == 1 and text[:1] + text[-1:] == "{}" and "}" not in text[:-1] else text

    def doubt(self, why: Unread) -> Doubt:
        return Doubt(self.source, why)

    def note(self, convention: str) -> None:
        self.conventions[convention] = None

    @contextmanager
    def binding(self, names: Mapping[str, int]) -> Iterator[None]:
        before, self.scope = self.scope, {**self.scope, **names}
        try:
            yield
        finally:
            self.scope = before

    def is_known(self, name: str) -> bool:
        return name in self.scope or name in self.symbols

    def is_function(self, name: str) -> bool:
        return name in self.symbols.functions and name not in self.scope

    def is_random(self, row: Row) -> bool:
        """Whether a random variable, or a definition that has one, stands in `row`."""
        random = self.symbols.random | self.symbols.samples
        random |= {name.split("_")[0] for name in random}
        return any(box.kind == "letter" and box.text.split("_")[0] in random for box in within(row))

    def axes(self, name: str) -> int:
        own = self.symbols
        return self.scope.get(name, 2 if name in own.matrices else int(name in own.vectors | own.samples))

    def rank(self, node: ast.expr) -> int:
        """0 for a number, 1 for a vector and 2 for a matrix."""
        match node:
            case ast.Name(name):
                return self.axes(name)
            case ast.BinOp(left, ast.MatMult(), right):
                return max(self.rank(left) + self.rank(right) - 2, 0)
            case ast.BinOp(left, _, right) | ast.IfExp(_, left, right):
                return max(self.rank(left), self.rank(right))
            case ast.UnaryOp(_, inner) | ast.Attribute(inner) | ast.Subscript(ast.Name("E"), inner) if (
                not places_of(node)
            ):
                return self.rank(inner)
            case ast.Subscript(vector, index):
                picks = 0 if isinstance(index, ast.Slice) else len(getattr(index, "elts", [index]))
                return max(self.rank(vector) - picks, 0)
            case ast.List([first, *_]) | ast.ListComp(first):
                return 1 + self.rank(first)
            case ast.Call(ast.Name(name), arguments) if name not in _REDUCING and not self.is_function(name):
                is_reduced = name in ("max", "min") and len(arguments) == 1
                return 0 if is_reduced else max(map(self.rank, arguments), default=0)
        return 0

    def require_one_style(self, name: str, box: Box) -> None:
        style = " ".join(word for word in box.style.split() if word in ("var", "bold"))
        if self._styles.setdefault(name, style) != style:
            raise Unread(
                f"{name} is written in two ways, which may be one name or two: "
                "spell them alike if they are one, and else rename one",
                box,
            )

    def take_as_size(self, end: ast.expr, vector: ast.expr, axis: int, at: Box) -> None:
        """In x_n, or in a sum over x_i up to n, the name n is the size of x."""
        name, own = getattr(offset(end)[0], "id", "inf"), self.symbols
        vector_name = getattr(vector, "id", "")
        if name == "inf" or name in self.scope or name in own.defined or vector_name in own.samples:
            return
        size = size_of(vector, axis)
        advice = f'for its size give --let "{name}={ast.unparse(size)}", and else a number for {name}'
        why = Unread(f"{name} may be the size of {vector_name}, or less: {advice}", at)
        rivals = [other for key, other in self.sizes.items() if key != name]
        if any(not own.matrices or is_same(size, other) for other in rivals):
            raise why
        if name in own.random or vector_name not in own.vectors | own.matrices:
            raise Unread(
                rf"{name} cannot be the size of {vector_name} here: write \sum_i over all entries", at
            )
        self.sizes.setdefault(name, size)
        if name != "n":
            self.reserved.setdefault("n", self.doubt(why))

    def doubts(self, numbers: Collection[str]) -> Iterator[Doubt]:
        """What stays open if `numbers` are numbers too."""
        sure = {*self.numbers, *numbers} - {*self.sizes}
        known = {*sure, *self.sizes, *self.symbols.numbers, "pi", "e"}
        yield from (doubt for name, doubt in self.multiplied.items() if name not in known)
        yield from (doubt for name, doubt in self.reserved.items() if name in sure)
        for base, own in self.subscripts.items():
            for index in (index for index in own if index in set("ijklmnt") & known and len(own) > 1):
                source, why = own[index]
                advice = f'a sequence needs --let "{base}({index})=..." or --vector {base}'
                yield Doubt(source, two_readings(why.position, f"{base}({index})", "another name", advice))

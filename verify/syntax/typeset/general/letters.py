"""Gives a letter to each thing of a general statement that would be too long to repeat."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Container, Mapping, Sequence
from dataclasses import dataclass
from itertools import count

from verify.kernel.general.sorts import Meaning
from verify.kernel.graph import Expr, free_variables
from verify.syntax.typeset import markup
from verify.syntax.typeset.formulas import NoNotation, Writer
from verify.syntax.typeset.markup import RELATION, Written, infix, whole

# They wrap their last argument, and are written as that.
WRAPPERS = {("size", 1), ("measure", 1), ("Mixture", 1), ("Prior", 2), ("codewords", 1)}


def meaning_of(node: Expr) -> tuple[str, int]:
    """The name of a model call, and its number of arguments."""
    return (node.data.name, len(node.args)) if isinstance(node.data, Meaning) else ("", 0)


def unwrapped(node: Expr) -> Expr:
    return unwrapped(node.args[-1]) if meaning_of(node) in WRAPPERS else node


def equation(left: Written, right: Written) -> Written:
    return infix(left, "=", right, RELATION)


@dataclass(frozen=True)
class Declared:
    """What the quantifiers of a statement say."""

    names: Mapping[Expr, str]
    # Of each list.
    lengths: Mapping[Expr, Expr]
    # The method that declares a variable, such as "loss".
    makers: Mapping[Expr, str]
    # The letters for a variable of integration.
    points: str
    has_several_priors: bool


class LetteringWriter(Writer):
    def __init__(self, declared: Declared, counts: Mapping[str, int], reserved: Container[str]) -> None:
        """`counts` are those of an earlier writing. Things that share a letter get numbers."""
        super().__init__(declared.names.values(), reserved)
        self.declared, self._earlier_counts = declared, counts
        self._letters: dict[tuple[object, ...], Written] = {}
        # The sequence of updates that is written with the letter of its prior, by that prior.
        self.sequences: dict[Expr, tuple[int, ...]] = {}
        self.counts: Counter[str] = Counter()
        # What the letters stand for.
        self.definitions: list[Written] = []

    def is_closed(self, *nodes: Expr) -> bool:
        """Whether they depend on no index and no variable of integration."""
        return all(v in self.declared.names or v.name.startswith("#") for v in free_variables(*nodes))

    def name_of(self, variable: Expr) -> Written:
        return self.name(self.declared.names[variable])

    def _numbered(self, letters: Sequence[str]) -> str:
        first = letters[0]
        self.counts[first] += 1
        number = str(self.counts[first]) * (self._earlier_counts.get(first, 0) > 1 and "_" not in first)
        return markup.name(self.free_name([letter + number for letter in letters]))

    def _with_script(self, letter: str, script: Written) -> str:
        bases = (markup.name(letter + "'" * primes) for primes in count())
        names = (markup.tag("msub", base, script.row) for base in bases if base not in self.taken)
        return next(name for name in names if name not in self.taken)

    def lettered(
        self,
        letters: Sequence[str],
        of: Sequence[Expr],
        define: Callable[[Written], list[Written]],
        link: str = "",
        script: Written | None = None,
    ) -> Written:
        """The first of `letters` that is free, for the thing that is made `of` these nodes."""
        first = letters[0]
        if (key := (first, *map(id, of))) not in self._letters:
            if not self.is_closed(*of):
                raise NoNotation
            name = self._with_script(first, script) if script else self._numbered(letters)
            self.taken.add(name)
            self._letters[key] = whole(markup.linked(link, name) if link else name)
            lines = define(self._letters[key])
            self.definitions += lines
        return self._letters[key]

    def of_prior(self, template: str) -> str:
        return template.replace("%0", "^{#0}" * self.declared.has_several_priors)

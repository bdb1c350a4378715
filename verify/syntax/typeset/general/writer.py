"""Writes the formulas of a general statement."""

from __future__ import annotations

from collections import Counter
from collections.abc import Container, Mapping, Sequence

from verify.kernel.general.sorts import Meaning
from verify.kernel.graph import Expr, free_variables, walk
from verify.syntax.typeset import markup, notation
from verify.syntax.typeset.formulas import NoNotation
from verify.syntax.typeset.general.letters import (
    WRAPPERS,
    Declared,
    LetteringWriter,
    equation,
    meaning_of,
    unwrapped,
)
from verify.syntax.typeset.general.lists import write_list
from verify.syntax.typeset.general.measures import write_measure
from verify.syntax.typeset.general.updates import write_update
from verify.syntax.typeset.markup import RELATION, Written
from verify.syntax.typeset.templates import filled

_ARITHMETIC = {"add": "+", "subtract": "-", "scale": "*", "divide": "/", "negate": "neg"}
_ARITHMETIC |= {op: op for op in ("+", "*", "**")}
# A sum that recurs gets a letter if it has more nodes than this.
_LONG_SUM = 12


def _recurring(roots: Sequence[Expr]) -> set[Expr]:
    """The sums of points, and the long sums of numbers, that are used twice."""
    nodes = walk(*roots)
    uses = Counter(argument for node in nodes for argument in node.args)
    sums = (node for node in nodes if uses[node] > 1)
    return {
        node
        for node in sums
        if (meaning_of(node) == ("add", 2) or (node.op in ("+", "-") and len(walk(node)) > _LONG_SUM))
        and not any(free.name.startswith("#") for free in free_variables(node))
    }


class GeneralWriter(LetteringWriter):
    def __init__(
        self, roots: Sequence[Expr], declared: Declared, counts: Mapping[str, int], reserved: Container[str]
    ) -> None:
        super().__init__(declared, counts, reserved)
        self._recurring = _recurring(roots)

    def layout(self, node: Expr) -> Written:
        if node in self.declared.lengths and self.declared.names[node] != "ℓ":
            return filled(
                "#0^{#1}", self.name_of(node), self.write(self.declared.lengths[node]), binding=markup.POWER
            )
        if node in self.declared.names:
            return self.name_of(node)
        if node in self._recurring:
            return self.lettered(
                self._letters_for(node), [node], lambda x: [equation(x, self._unlettered(node))]
            )
        return self._unlettered(node)

    def _letters_for(self, node: Expr) -> Sequence[str]:
        """(1 − s)·x₀ + s·x₁ is x_s."""
        if meaning_of(node) != ("add", 2):
            return "GH"
        names, (weight, point) = self.declared.names, (*node.args[1].args, node, node)[:2]
        is_plain = meaning_of(node.args[1]) == ("scale", 2) and unwrapped(weight) in names and point in names
        return [f"{names[point][0]}_{names[unwrapped(weight)]}"] if is_plain else "uzc"

    def _unlettered(self, node: Expr) -> Written:
        if node.op == "not" and meaning_of(node.args[0]) == ("contains", 2):
            return filled("#1 ∉ #0", *map(self.write, node.args[0].args), binding=RELATION)
        if not isinstance(meaning := node.data, Meaning):
            return super().layout(node)
        if meaning_of(node) in WRAPPERS:
            return self.write(node.args[-1])
        if meaning.name.isdigit():
            return markup.number(meaning.name)
        if meaning.name in _ARITHMETIC:
            return self.write(Expr(_ARITHMETIC[meaning.name], node.args))
        if written := write_update(self, node) or write_list(self, node) or write_measure(self, node):
            return written
        if meaning.takes and meaning.takes[0].type in ("family", "prior_space"):
            table, arguments = notation.OF_A_FAMILY, node.args[1:]
        else:
            table, arguments = notation.IN_GENERAL, node.args
        if (meaning.name, len(arguments)) not in table:
            raise NoNotation
        template, binding = table[meaning.name, len(arguments)]
        return self.noted((self.of_prior(template), binding), list(map(self.write, arguments)))

"""The signs that a term evidently has: by its form, and where a part of it is the gap of a fact."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from typing import TypeAlias

from verify.kernel.graph import RELATIONS, Expr, walk
from verify.prove.checker.goals import integer_exponent

# Those of −1, 0 and 1 that a term may have.
Signs: TypeAlias = frozenset[int]
ANY = frozenset({-1, 0, 1})
# Those of the gap b − a where a relation between a and b holds.
OF_GAP = {"<": frozenset({1}), "<=": frozenset({0, 1}), "==": frozenset({0}), "!=": frozenset({-1, 1})}


def is_atom(node: Expr) -> bool:
    """Whether it is no rational operation, and so stands for an unknown number."""
    return (
        node.op not in ("+", "-", "*", "/", "neg") and node.number is None and integer_exponent(node) is None
    )


def divisors(*terms: Expr) -> list[Expr]:
    """What `terms` divide by outside their atoms, the inner ones first."""
    nodes = (
        node for node in walk(*terms, stop=is_atom) if node.op == "/" or (integer_exponent(node) or 0) < 0
    )
    return list(dict.fromkeys(node.args[node.op == "/"] for node in nodes))


@cache
def _combined(op: str, first: Signs, second: Signs) -> Signs:
    # Contradictory facts leave a term no sign. Coq's rules then give these, and it must accept what we do.
    if not (first and second):
        other = first | (_flipped(second) if op == "-" else second)
        return other & {0} if op in ("*", "/") else other - {0}
    if op in ("*", "/"):
        return frozenset(a * b for a in first for b in second)
    pairs = [(a, b if op == "+" else -b) for a in first for b in second]
    return ANY if any(a * b < 0 for a, b in pairs) else frozenset(a or b for a, b in pairs)


def _flipped(signs: Signs) -> Signs:
    return frozenset(-sign for sign in signs)


class EvidentSigns:
    """Call it with a term. A fact a < b gives the signs of b − a and a − b, and of a side that faces 0."""

    def __init__(self, facts: Iterable[Expr]) -> None:
        self._told: defaultdict[Expr, list[tuple[Signs, Expr]]] = defaultdict(list)
        self._signs: dict[Expr, Signs] = {}
        # The facts that the answers so far rest on.
        self.used: dict[Expr, None] = {}
        for fact in facts:
            if fact.op in RELATIONS:
                (a, b), signs = fact.args, OF_GAP[fact.op]
                for term in (b - a, *[b] * (a.integer == 0)):
                    self._told[term].append((signs, fact))
                for term in (a - b, *[a] * (b.integer == 0)):
                    self._told[term].append((_flipped(signs), fact))

    def __call__(self, term: Expr) -> Signs:
        for node in walk(term, stop=lambda node: node in self._signs or is_atom(node)):
            if node not in self._signs:
                signs = self._by_form(node)
                for told, fact in self._told.get(node, ()):
                    if not signs <= told:
                        signs, self.used[fact] = signs & told, None
                self._signs[node] = signs
        return self._signs[term]

    def _by_form(self, node: Expr) -> Signs:
        if (number := node.number) is not None:
            return frozenset({(number > 0) - (number < 0)})
        if is_atom(node):
            return ANY
        first = self._signs[node.args[0]]
        if (power := integer_exponent(node)) is not None:
            return frozenset({sign ** abs(power) for sign in first} if power else {1})
        return _flipped(first) if node.op == "neg" else _combined(node.op, first, self._signs[node.args[1]])

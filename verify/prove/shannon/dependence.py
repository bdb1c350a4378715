"""What follows from how random variables are made of each other, and from their independences."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, product
from typing import TypeAlias, TypeVar

from verify.kernel.graph import Expr, walk
from verify.prove.shannon.scalars import rational_value

_Item = TypeVar("_Item")
# The first group is independent of the second, given the third.
Groups: TypeAlias = tuple[Sequence[Expr], Sequence[Expr], Sequence[Expr]]


def _subsets(items: Sequence[_Item]) -> Iterator[tuple[_Item, ...]]:
    return (subset for size in range(len(items) + 1) for subset in combinations(items, size))


def _rules(node: Expr) -> Iterator[tuple[Expr, Sequence[Expr]]]:
    """Values, each with others that determine it. All of them are finite."""
    yield node, node.args
    for at, argument in enumerate(node.args):
        others = [*node.args[:at], *node.args[at + 1 :]]
        is_scaled = (node.op == "*" or (node.op == "/" and at == 0)) and rational_value(others[0])
        if node.op in ("+", "-", "neg", "exp") or is_scaled:
            yield argument, [node, *others]


def functional_dependences(
    variables: Sequence[Expr], random: set[Expr]
) -> Iterator[tuple[Expr, Sequence[Expr]]]:
    """Each variable with each least set of the others that it is seen to be a function of."""
    rules = [rule for node in walk(*variables) if node not in random for rule in _rules(node)]
    found: dict[Expr, list[set[Expr]]] = {own: [] for own in variables}
    for given in _subsets(variables) if rules else ():
        known = set(given)
        while more := {value for value, others in rules if known.issuperset(others)} - known:
            known |= more
        for own in variables:
            if own in known.difference(given) and not any(less <= set(given) for less in found[own]):
                found[own].append(set(given))
                yield own, given


def semigraphoid(independences: Iterable[Groups], variables: Sequence[Expr]) -> list[Groups]:
    """The independences of two single variables that follow by rules which hold for every law.

    Shannon's inequalities give them too, but only where all entropies are finite.
    """
    index = {own: at for at, own in enumerate(variables)}
    known: set[tuple[int, int, frozenset[int]]] = set()
    for groups in independences:
        first, second, given = ({index[own] for own in group} for group in groups)
        for a, b in product(first - given, second - given):
            others = sorted((first | second) - given - {a, b})
            known |= {(a, b, frozenset([*given, *more])) for more in _subsets(others) if a != b}
    size = 0
    while size < len(known):
        size = len(known)
        known |= {(b, a, condition) for a, b, condition in known}
        for a, b, condition in list(known):
            # Each pair of statements says that a is independent of b and c together.
            for c in condition:
                if (a, c, rest := condition - {c}) in known:
                    known |= {(a, b, rest), (a, c, rest | {b})}
    ordered = sorted((a, b, sorted(condition)) for a, b, condition in known if a < b)
    return [([variables[a]], [variables[b]], [variables[c] for c in rest]) for a, b, rest in ordered]

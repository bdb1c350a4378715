"""A Bayesian network all of whose laws have given independences, and whether other laws have them too."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import combinations, permutations, product
from typing import NamedTuple

Names = frozenset[str]
Parents = Mapping[str, Names]


class Independence(NamedTuple):
    """`first` and `second` are independent given `given`."""

    first: Names
    second: Names
    given: Names = frozenset()


def mutual(groups: Sequence[Names]) -> Iterator[Independence]:
    """Each is independent of those before it."""
    return (Independence(frozenset().union(*groups[:at]), groups[at]) for at in range(1, len(groups)))


def chain(groups: Sequence[Names]) -> Iterator[Independence]:
    """Given the one before it, each is independent of the earlier ones."""
    for at in range(2, len(groups)):
        yield Independence(frozenset().union(*groups[: at - 1]), groups[at], groups[at - 1])


def holds(independence: Independence, parents: Parents) -> bool:
    """By d-separation: `given` separates the two in the moral graph of the ancestors."""
    first, second, given = independence
    ancestors = set(first | second | given)
    while more := {parent for name in ancestors for parent in parents[name]} - ancestors:
        ancestors |= more
    families = [(parents[name] | {name}) - given for name in ancestors]
    reached = set(first - given)
    while more := {name for family in families if family & reached for name in family} - reached:
        reached |= more
    return reached.isdisjoint(second - given)


def _network(order: Sequence[str], independences: Sequence[Independence]) -> Parents | None:
    """In this order, with arrows taken out until all hold, and then put back where they can be."""
    parents = {name: frozenset[str]() for name in order}
    if not all(holds(independence, parents) for independence in independences):
        return None
    # An arrow from what is given comes first, since two variables may depend on each other through it.
    given = {name for independence in independences for name in independence.given}
    for parent, child in sorted(combinations(order, 2), key=lambda arrow: given.isdisjoint(arrow)):
        wider = parents | {child: parents[child] | {parent}}
        if all(holds(independence, wider) for independence in independences):
            parents = wider
    return parents


def network(names: Sequence[str], independences: Sequence[Independence]) -> Parents:
    """The parents of each name, in an order that puts them first, with as many arrows as can be found."""
    networks = filter(None, (_network(order, independences) for order in permutations(names)))
    if (best := max(networks, key=lambda parents: sum(map(len, parents.values())), default=None)) is None:
        raise ValueError("a variable is to be independent of itself")
    return best


def _subsets(names: Names) -> Iterator[Names]:
    return (frozenset(some) for size in range(len(names) + 1) for some in combinations(sorted(names), size))


def _pairs(independences: Iterable[Independence]) -> set[tuple[str, str, Names]]:
    """The same as statements on two names each, in both orders."""
    return {
        (*pair, given | more)
        for first, second, given in independences
        for a, b in product(first, second)
        for more in _subsets((first | second) - {a, b})
        for pair in ((a, b), (b, a))
    }


def has_all_laws(parents: Parents, independences: Sequence[Independence]) -> bool:
    """Whether each law with these independences is one of the network's, by the semigraphoid rule."""
    known = _pairs(independences)
    while more := {
        derived
        for a, b, given in known
        for c in parents
        if (a, c, given | {b}) in known
        for x, rest in ((c, given), (b, given | {c}))
        for derived in ((a, x, rest), (x, a, rest))
    }.difference(known):
        known |= more
    order = list(parents)
    needed = (
        Independence(frozenset([name]), frozenset(order[:at]) - parents[name], parents[name])
        for at, name in enumerate(order)
    )
    return _pairs(needed) <= known


def unconstrained(names: Sequence[str], independences: Sequence[Independence]) -> list[Names]:
    """The sets of names that no independence is about as a whole. Their interaction is free."""
    scopes = [first | second | given for first, second, given in independences]
    return [some for some in _subsets(frozenset(names)) if not any(some <= scope for scope in scopes)]

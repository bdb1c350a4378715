"""Reads an expression as a sum of multiples of joint entropies."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping
from fractions import Fraction
from typing import TypeAlias, TypeVar

from verify.analysis.algebra.ratios import NotProved
from verify.kernel.graph import Expr, dependents, free_variables
from verify.probability.random.unknown_law import Quantity
from verify.prove.shannon.general import General, quantities
from verify.prove.shannon.problem import ONE, Linear, Term
from verify.prove.shannon.scalars import is_finite, rational_value

# A product of different scalars, times a joint entropy. With no random variables, it is that product alone.
Monomial: TypeAlias = tuple[frozenset[Expr], frozenset[Expr]]
Polynomial: TypeAlias = Mapping[Monomial, Fraction]
_Key = TypeVar("_Key")
_NONE: frozenset[Expr] = frozenset()
_NOT_LINEAR = "it is not linear in entropies"


def collected(terms: Iterable[tuple[_Key, Fraction]]) -> dict[_Key, Fraction]:
    sums: defaultdict[_Key, Fraction] = defaultdict(Fraction)
    for key, coefficient in terms:
        sums[key] += coefficient
    return {key: coefficient for key, coefficient in sums.items() if coefficient}


def information(first: Iterable[Expr], second: Iterable[Expr], given: Iterable[Expr]) -> Polynomial:
    """I(first; second | given). That of a group with itself is its entropy."""
    a, b, c = map(frozenset, (first, second, given))
    signs = [(a | c, 1), (b | c, 1), (a | b | c, -1), (c, -1)]
    return collected(((_NONE, group), Fraction(sign)) for group, sign in signs if group)


def scaled(form: Polynomial, factor: Fraction | int) -> Polynomial:
    return collected((monomial, factor * coefficient) for monomial, coefficient in form.items())


def _product(first: Polynomial, second: Polynomial) -> Polynomial:
    terms = []
    for (scalars, group), coefficient in first.items():
        for (others, other_group), factor in second.items():
            if (group and other_group) or scalars & others:
                raise NotProved(_NOT_LINEAR)
            terms.append(((scalars | others, group | other_group), coefficient * factor))
    return collected(terms)


def as_linear(form: Polynomial) -> Linear:
    """With each scalar as a term of its own. Raises `NotProved` if one is a factor."""
    terms: dict[Term, Fraction] = {}
    for (scalars, group), coefficient in form.items():
        if len(scalars) + bool(group) > 1:
            raise NotProved(_NOT_LINEAR)
        terms[group or next(iter(scalars), ONE)] = coefficient
    return terms


class Reader:
    """What it can read has a finite value for every law. All else raises `NotProved`."""

    def __init__(self, general: General) -> None:
        self._general = general
        self._random = set(general.declared.variables)
        # The hypotheses on numbers alone.
        others = general.stand_ins | {general.declared.law}
        self.conditions = [own for own in general.hypotheses if others.isdisjoint(free_variables(own))]

    def is_finite_variable(self, member: Expr) -> bool:
        """Whether it is a function of random variables with finitely many values."""
        random = self._random.intersection(free_variables(member))
        return random <= self._general.finite and is_finite(member, self.conditions)

    def quantity(self, quantity: Quantity) -> Polynomial:
        """Of an independence, the information that is 0 exactly where it holds."""
        for member in quantity.members:
            if not self.is_finite_variable(member):
                raise NotProved(f"{member} is not shown to be defined and to take finitely many values")
        return information(quantity.groups[0], quantity.groups[-1], quantity.given)

    def _scalar(self, node: Expr) -> Polynomial:
        if (number := rational_value(node)) is not None:
            return collected([((_NONE, _NONE), number)])
        if not self._general.stand_ins.isdisjoint(free_variables(node)):
            raise NotProved("any function is read only inside H and I")
        if not is_finite(node, self.conditions):
            raise NotProved(f"{node!r:.80} is no entropy, and is not shown to be a finite number")
        return {(frozenset([node]), _NONE): Fraction(1)}

    def read(self, root: Expr, branches: Mapping[Expr, Expr] | None = None) -> Polynomial:
        """`branches` says which value each min, max and abs of entropies takes."""
        forms: dict[Expr, Polynomial] = {}
        with_entropy = dependents(root, quantities(root))

        def form(node: Expr) -> Polynomial:
            if node not in forms:
                forms[node] = anew(node)
            return forms[node]

        def anew(node: Expr) -> Polynomial:
            if isinstance(node.data, Quantity):
                return self.quantity(node.data)
            if branches and node in branches:
                return form(branches[node])
            is_linear = node in with_entropy or any(rational_value(own) is not None for own in node.args)
            match node.op, node.args:
                case "neg", (a,):
                    return scaled(form(a), -1)
                case "+" | "-", (a, b):
                    return collected(
                        [*form(a).items(), *scaled(form(b), 1 if node.op == "+" else -1).items()]
                    )
                case "*", (a, b) if is_linear:
                    return _product(form(a), form(b))
                case "/", (a, b) if b not in with_entropy and (a in with_entropy or rational_value(b)):
                    return _product(form(a), self._scalar(1 / b))
            if node in with_entropy:
                raise NotProved(_NOT_LINEAR)
            return self._scalar(node)

        return form(root)

"""Turns a general statement into linear problems that together prove it.

Each part of the conclusion has to be read. A hypothesis that cannot be is left out, which only claims more.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import product
from typing import NamedTuple

from verify.analysis.algebra.ratios import NotProved
from verify.kernel.graph import RELATIONS, Expr, conjuncts, free_variables, variable, walk
from verify.probability.random.unknown_law import Quantity, written
from verify.prove.shannon.dependence import Groups, functional_dependences, semigraphoid
from verify.prove.shannon.general import General, quantities
from verify.prove.shannon.linear import Polynomial, Reader, as_linear, collected, information, scaled
from verify.prove.shannon.problem import ONE, Fact, Problem
from verify.prove.shannon.scalars import bounds

MOST_VARIABLES = 9
# Into which the minima and maxima of one relation may split it, and likewise its scalar factors.
_MOST_CASES = 16
_GIVEN = "by the conditions"


class Goal(NamedTuple):
    problem: Problem
    # For the reader: the gap, and the case that the problem is about.
    gap: str
    case: Sequence[str]


def _difference(smaller: Expr, larger: Expr) -> Expr:
    return larger if smaller.integer == 0 else -smaller if larger.integer == 0 else larger - smaller


def _vanishing(groups: Groups, why: str) -> Fact:
    first, second, given = groups
    text = written("H", [first], given) if first is second else written("I", [first, second], given)
    return Fact(as_linear(information(*groups)), True, text, why)


def _groups(quantity: Quantity) -> Groups:
    return quantity.groups[0], quantity.groups[1], quantity.given


def _at_most(count: int, what: str) -> None:
    if count > _MOST_CASES:
        raise NotProved(f"its {what} make more than {_MOST_CASES} cases")


def _alternatives(node: Expr) -> list[tuple[Expr, Expr]]:
    """The values of a min, a max or an abs, each with a condition under which it is that one."""
    a, b = (node.args[0], -node.args[0]) if node.op == "abs" else node.args
    return [(a, a <= b), (b, b <= a)] if node.op == "min" else [(a, b <= a), (b, a <= b)]


class _Corner(NamedTuple):
    """Takes `factor` times the terms that have `scalar`, and `rest` times the others."""

    scalar: Expr
    factor: Fraction
    rest: int
    words: str

    def of(self, form: Polynomial) -> Polynomial:
        return collected(
            ((scalars - {self.scalar}, group), value * (self.factor if self.scalar in scalars else self.rest))
            for (scalars, group), value in form.items()
        )


def _corners(scalar: Expr, conditions: Sequence[Expr]) -> list[_Corner]:
    """An affine function is at least 0 if it is so at each end, and does not fall towards an endless side."""
    lower, upper = bounds(scalar, conditions)
    ends = [end for end in (lower, upper) if end is not None] or [Fraction(0)]
    corners = [_Corner(scalar, end, 1, f"at {scalar} = {end}") for end in ends]
    corners += [_Corner(scalar, Fraction(1), 0, f"per unit of {scalar}")] * (upper is None)
    return corners + [_Corner(scalar, Fraction(-1), 0, f"per unit of {-scalar}")] * (lower is None)


class _Reading:
    def __init__(self, general: General) -> None:
        self._general, self._reader = general, Reader(general)
        self._random = set(general.declared.variables)
        found = quantities(general.conclusion, *general.hypotheses).values()
        members = dict.fromkeys([*general.declared.variables, *(m for own in found for m in own.members)])
        self._order = {member: at for at, member in enumerate(members)}

    def _relation(self, relation: Expr, why: str) -> Fact:
        left, right = relation.args
        gap = left if relation.op == "==" and right.integer == 0 else _difference(left, right)
        return Fact(as_linear(self._reader.read(gap)), relation.op == "==", repr(gap), why)

    def _independences(self, conditions: Sequence[Expr]) -> Iterator[Fact]:
        found: list[Groups] = [
            (first, second, given)
            for first, second, given in (
                [[variable(name) for name in sorted(names)] for names in own]
                for own in self._general.declared.independences
            )
        ]
        found += [_groups(own.data) for own in conditions if isinstance(own.data, Quantity)]
        members = self._sorted(member for groups in found for group in groups for member in group)
        finite = set(filter(self._reader.is_finite_variable, members))
        # A variable that stands under no H or I may have any law, and so has no entropy to reckon with.
        if len(finite) < len(members) <= MOST_VARIABLES:
            found += semigraphoid(found, members)
        yield from (_vanishing(groups, _GIVEN) for groups in found if all(map(finite.issuperset, groups)))

    def facts(self, conditions: Sequence[Expr]) -> list[Fact]:
        found = list(self._independences(conditions))
        for condition in conditions:
            with suppress(NotProved):
                found += [self._relation(condition, _GIVEN)] if condition.op in ("<", "<=", "==") else []
        return found

    def _sorted(self, members: Iterable[Expr]) -> list[Expr]:
        return sorted(set(members), key=self._order.__getitem__)

    def _problem(self, gap: Polynomial, facts: Sequence[Fact]) -> Problem:
        """The problem for `gap`. To `facts` it adds those that follow from how the variables are defined."""
        linear, facts = as_linear(gap), list(facts)
        terms = dict.fromkeys(term for form in (linear, *(fact.form for fact in facts)) for term in form)
        members = [member for term in terms if isinstance(term, frozenset) for member in term]
        variables = self._sorted([*members, *self._random.intersection(free_variables(*members))])
        if len(variables) > MOST_VARIABLES:
            raise NotProved(f"it has more than {MOST_VARIABLES} random variables and functions of them")
        for own, given in functional_dependences(variables, self._random):
            group = [own]
            why = (
                f"as {own} is a function of {', '.join(map(str, given))}" if given else "as it is not random"
            )
            facts.append(_vanishing((group, group, given), why))
        named, earlier = {own for own, _ in self._general.declared.named}, list[Expr]()
        for own in filter(self._random.__contains__, variables):
            if earlier and own in named:
                facts.append(_vanishing((earlier, [own], []), f"as {own} has a named law"))
            earlier.append(own)
        for scalar in (term for term in terms if isinstance(term, Expr) and term is not ONE):
            lower, upper = bounds(scalar, self._reader.conditions)
            signs = [(1, scalar)] * (lower == 0) + [(-1, -scalar)] * (upper == 0)
            facts += [Fact({scalar: Fraction(sign)}, False, repr(own), "by its form") for sign, own in signs]
        return Problem(variables, linear, facts)

    def _cases(self, gap: Expr) -> Iterator[tuple[Mapping[Expr, Expr], list[Fact], list[str]]]:
        """One for each way in which its minima and maxima can fall."""
        choices = [node for node in walk(gap) if node.op in ("min", "max", "abs") and quantities(node)]
        _at_most(2 ** len(choices), "minima and maxima")
        for chosen in product(*map(_alternatives, choices)):
            branches, facts = {node: own for node, (own, _) in zip(choices, chosen, strict=True)}, []
            for _, condition in chosen:
                form = self._reader.read(margin := _difference(*condition.args), branches)
                with suppress(NotProved):
                    facts.append(Fact(as_linear(form), False, repr(margin), "in its case"))
            yield branches, facts, [f"where {condition}" for _, condition in chosen]

    def _nonnegative(self, gap: Expr, facts: Sequence[Fact]) -> Iterator[Goal]:
        for branches, more, case in self._cases(gap):
            form = self._reader.read(gap, branches)
            factors = sorted({own for scalars, group in form if group for own in scalars}, key=repr)
            ranges = [_corners(scalar, self._reader.conditions) for scalar in factors]
            _at_most(math.prod(map(len, ranges)), "scalar factors")
            for corners in product(*ranges):
                part = form
                for corner in corners:
                    part = corner.of(part)
                words = [*case, *(corner.words for corner in corners)]
                if part or not form:
                    yield Goal(self._problem(part, [*facts, *more]), repr(gap), words)

    def _require_value(self, condition: Expr) -> None:
        """A premise inside the conclusion is no hypothesis: where it is undefined, so is the claim."""
        if isinstance(condition.data, Quantity):
            self._reader.quantity(condition.data)
        elif condition.op in RELATIONS:
            for branches, *_ in self._cases(gap := _difference(*condition.args)):
                self._reader.read(gap, branches)
        else:
            raise NotProved("a premise is neither a relation nor an independence")

    def goals(self, conclusion: Expr, conditions: Sequence[Expr], case: Sequence[str] = ()) -> Iterator[Goal]:
        facts = self.facts(conditions)
        for part in conjuncts(conclusion):
            found: list[Goal]
            if isinstance(part.data, Quantity):
                gap = scaled(self._reader.quantity(part.data), -1)
                text = "-" + written("I", part.data.groups, part.data.given)
                found = [Goal(self._problem(gap, facts), text, [])]
            elif part.op in ("<=", "=="):
                found = list(self._nonnegative(_difference(*part.args), facts))
                if part.op == "==" and any(goal.problem.gap for goal in found):
                    found += self._nonnegative(_difference(*part.args[::-1]), facts)
            elif part.op == "or" and part.args[0].op == "not":
                premises = conjuncts(premise := part.args[0].args[0])
                for own in premises:
                    self._require_value(own)
                found = list(self.goals(part.args[1], [*conditions, *premises], [f"if {premise}"]))
            elif part.op in ("<", "!="):
                raise NotProved("Shannon's inequalities give no strict relation")
            else:
                raise NotProved("its conclusion is not made of <=, >=, ==, and, and implies")
            yield from (goal._replace(case=[*case, *goal.case]) for goal in found)


def goals_of(general: General) -> list[Goal]:
    """Raises `NotProved`."""
    return list(_Reading(general).goals(general.conclusion, general.hypotheses))

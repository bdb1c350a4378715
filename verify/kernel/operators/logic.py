"""Branches and conditions."""

from __future__ import annotations

import operator
from collections.abc import Iterable
from typing import overload

from verify.kernel.general.meanings import general
from verify.kernel.general.sorts import TRUTH, list_of
from verify.kernel.graph import IMPLICATION, Condition, Expr, ExprLike, Value, ValueLike, as_condition
from verify.kernel.vectors import as_value, entrywise, fold


@overload
def where(condition: Condition, then: ExprLike, otherwise: ExprLike) -> Expr: ...
@overload
def where(condition: Condition, then: ValueLike, otherwise: ValueLike) -> Value: ...
def where(condition: Condition, then: ValueLike, otherwise: ValueLike) -> Value:
    """`then if condition else otherwise`. Only the branch that is taken has to be defined."""
    return entrywise(lambda a, b: Expr("if", (as_condition(condition), a, b)), then, otherwise)


def equal(a: ValueLike, b: ValueLike) -> Expr:
    """a == b as a condition, also between plain numbers and lists."""
    return as_value(a) == as_value(b)


@general([list_of(TRUTH)], TRUTH, "all_of {0}")
def all_of(conditions: Iterable[Condition]) -> Expr:
    """The condition that all of `conditions` hold."""
    return fold(operator.and_, [as_condition(c) for c in conditions] or [as_condition(True)])


def any_of(conditions: Iterable[Condition]) -> Expr:
    """The condition that at least one of `conditions` holds."""
    return fold(operator.or_, [as_condition(c) for c in conditions] or [as_condition(False)])


def implies(premise: Condition, conclusion: Condition) -> Expr:
    """As the whole of a claim, this makes `premise` a hypothesis: where it fails, the case is discarded."""
    return Expr("or", (~as_condition(premise), as_condition(conclusion)), IMPLICATION)


def iff(a: Condition, b: Condition) -> Expr:
    """The condition that a and b both hold, or both fail."""
    return implies(a, b) & implies(b, a)

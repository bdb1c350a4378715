"""Signs that the form of an expression shows, like that of (x − y)² + exp(z), in any number of variables."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache
from itertools import product

from flint import fmpq

from verify.analysis.ranges import Range, range_arithmetic
from verify.kernel.graph import Expr, walk
from verify.kernel.numbers.reals import INF, NEG_INF, ZERO, sign
from verify.kernel.numbers.truth import Undecided
from verify.kernel.operators.record import OPERATORS

_GAPS = {"<": {1}, "<=": {0, 1}, "!=": {-1, 1}}


_OF_SIGN = {-1: Range(NEG_INF, ZERO), 0: Range(ZERO, ZERO), 1: Range(ZERO, INF)}


def _possible_signs(node: Expr, signs: tuple[int, ...]) -> set[int]:
    """From one sign of each argument. Raises `Undecided` if `node` may have no finite value there."""
    if node.op in ("variable", "call"):
        return set(signs or _OF_SIGN)
    if node.number is not None:
        return {sign(node.number)}
    if node.op not in OPERATORS:
        raise Undecided
    return _signs_by_ranges(node.op, signs, node.args[1].integer if node.op == "**" else None)


@cache
def _signs_by_ranges(op: str, signs: tuple[int, ...], exponent: int | None) -> set[int]:
    ranges = [_OF_SIGN[s] for s in signs]
    if exponent is not None:
        ranges[1] = Range(fmpq(exponent), fmpq(exponent))
    values = range_arithmetic(Expr(op))(*ranges)
    return {values.sign} if values.sign or values.is_point else set(_OF_SIGN)


def is_evident(relation: Expr, facts: Iterable[Expr]) -> bool:
    """Whether signs show that `relation` has a value and holds wherever all of `facts` do."""
    if relation.op not in _GAPS:
        return False
    known: list[tuple[Expr, set[int]]] = []
    for fact in facts:
        if fact.op in _GAPS:
            (left, right), gap = fact.args, _GAPS[fact.op]
            known += [(right - left, gap), (left - right, {-s for s in gap})]
            for bound, node, side in ((left, right, 1), (right, left, -1)):
                if bound.number == 0:
                    known.append((node, {side * s for s in gap}))
                elif bound.number is not None and sign(bound.number) == side and fact.op != "!=":
                    known.append((node, {side}))
    signs: dict[Expr, set[int]] = {}
    for node in walk(difference := relation.args[1] - relation.args[0]):
        try:
            cases = product(*(signs[argument] for argument in node.args))
            signs[node] = {s for case in cases for s in _possible_signs(node, case)}
        except Undecided:
            return False
        signs[node] = signs[node].intersection(*(allowed for other, allowed in known if other is node))
    return bool(signs[difference]) and signs[difference] <= _GAPS[relation.op]

"""Puts a formula just beside one jump of an indicator in it.

A probability is flat between its jumps, so a descent has nothing to follow. With one variable solved for
the jump, the rest is smooth, and holds the extremes.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from flint import fmpq

from verify.analysis.derivatives import line
from verify.analysis.roots.root import root
from verify.analysis.signs import is_evident
from verify.kernel.binders import Binder, is_sum
from verify.kernel.domains import Interval, Vectors, reals
from verify.kernel.graph import (
    Expr,
    as_expr,
    conjuncts,
    free_variables,
    inf,
    negated,
    substitute,
    variable,
    walk,
)
from verify.kernel.operators.arithmetic import floor
from verify.kernel.operators.elementary import log
from verify.kernel.statement import Formula, Hypothesis, Variable
from verify.kernel.vectors import flatten
from verify.search.points.slack import inequalities
from verify.search.points.space import Coordinates, Space, approximation
from verify.search.targets.restrictions import Restriction, with_sizes

_MARGIN = as_expr(fmpq(1, 2**40))
_SHORT_SIZES, _LONG_SIZES = (0, 1, 2, 4), (30, 1000, 20_000)
_MOST_JUMPS = 8


class _Unknown(NamedTuple):
    entry: Expr
    axis: int
    interval: Interval


def _bounds(event: Expr, happens: bool = True) -> Iterator[Expr]:
    """The inequalities in it, each turned so that it helps the event to happen."""
    if event.op in ("and", "or", "not"):
        for part in event.args:
            yield from _bounds(part, happens != (event.op == "not"))
    elif event.op in ("<", "<="):
        yield event if happens else negated(event)


def _indicators(value: Expr) -> list[Expr]:
    branches = (node for node in walk(value) if node.op == "if")
    return [node for node in branches if node.args[2].integer == 0 and node.args[1] is not inf]


def _jumps(value: Expr) -> list[Expr]:
    return list(dict.fromkeys(bound for node in _indicators(value) for bound in _bounds(node.args[0])))


def _term(node: Expr, index: Expr) -> Expr:
    assert isinstance(node.data, Binder)
    return node.data.function(index, *node.args[2:])


def has_jumps(value: Expr) -> bool:
    """Also within its sums."""
    terms = (_term(node, node.args[0]) for node in walk(value) if is_sum(node))
    return bool(_jumps(value)) or any(map(has_jumps, terms))


def _unknowns(formula: Formula, space: Space) -> list[_Unknown]:
    """The real coordinates on which no range depends, with scalars first."""
    ends = free_variables(*(end for axis in space.axes for end in (axis.interval.lower, axis.interval.upper)))
    found = []
    for own, block in sorted(
        zip(formula.variables, space.blocks, strict=True), key=lambda p: p[0].value.shape
    ):
        interval = own.domain.entry if isinstance(own.domain, Vectors) else own.domain
        if isinstance(interval, Interval) and not interval.integer:
            found += [_Unknown(x, block.span.start + at, interval) for at, x in enumerate(flatten(own.value))]
    return [unknown for unknown in found if unknown.entry not in set(ends)]


def _solved(gap: Expr, unknowns: Sequence[_Unknown]) -> tuple[_Unknown, Expr] | None:
    """A coordinate, and its value where `gap` is 0."""
    in_routines = set(free_variables(*(node for node in walk(gap) if node.routine)))
    usable = [u for u in unknowns if u.entry in set(free_variables(gap)) - in_routines]
    scalars = [unknown for unknown in usable if "[" not in unknown.entry.name]
    for unknown in scalars or usable:
        if form := line(gap, unknown.entry):
            return unknown, -form[1] / form[0]
    for x, _, interval in (scalars or usable)[:1]:
        return usable[0], root(lambda own, x=x: substitute(gap, {x: own}), interval.lower, interval.upper)  # type: ignore[misc]
    return None


def _aims(inequality: Expr) -> list[tuple[Expr, Expr, bool]]:
    """What to search: an inequality, the side with the jumps, and whether their events should happen.

    A tail and its bound are compared by their logarithms, as both may be tiny or both close to 1.
    """
    low, high = inequality.args
    if has_jumps(low) and has_jumps(high):
        return [(inequality, low, True), (inequality, high, False)]
    if has_jumps(low):
        return [(log(low) <= log(high), low, True)]
    return [(log(1 - high) <= log(1 - low), high, False)] * has_jumps(high)


def _beside(
    formula: Formula, space: Space, conclusion: Expr, jump: Expr, happens: bool, index: Variable | None = None
) -> Iterator[Restriction]:
    low, high = jump.args
    solved = _solved(high - low + (-_MARGIN if happens else _MARGIN), _unknowns(formula, space))
    if solved is None:
        return
    (x, axis, interval), value = solved
    conditions = [*(substitute(part, {x: value}) for part in formula.assumptions), interval.contains(value)]
    variables = (*formula.variables, *([index] if index else []))
    part = Formula(
        variables, tuple(Hypothesis("", c) for c in conditions), substitute(conclusion, {x: value})
    )

    def lifted(coordinates: Coordinates) -> Coordinates:
        own = coordinates[: len(space.axes)]
        entries = [*space.point(own), *coordinates[len(own) :]]
        whole = {as_expr(index.value): floor(as_expr(index.value))} if index else {}
        found = approximation(substitute(value, whole), part.inputs)(entries)
        return [*own[:axis], own[axis] if found is None else found, *own[axis + 1 :]]

    yield Restriction(part, lifted)


def _is_at_an_end(jump: Expr, formula: Formula) -> bool:
    """As p > 0 is for a mass p. The ends of the domain have a search of their own."""
    low, high = jump.args
    facts = conjuncts(formula.admissible)
    return any(is_evident(relation, facts) for relation in (low <= high, high <= low))


def _on_short_sums(formula: Formula, space: Space) -> Iterator[Restriction]:
    for inequality in inequalities(formula):
        for conclusion, side, happens in _aims(inequality):
            jumps = [jump for jump in _jumps(side) if not _is_at_an_end(jump, formula)]
            # The rarest events come at the ends.
            for at in sorted(range(len(jumps)), key=lambda at: min(at, len(jumps) - 1 - at))[:_MOST_JUMPS]:
                yield from _beside(formula, space, conclusion, jumps[at], happens)


def _on_one_term(formula: Formula, space: Space) -> Iterator[Restriction]:
    """The term at the jump sets the exponent of a long tail, and costs the same at any length."""
    index = variable("the index at the jump")
    for inequality in inequalities(formula):
        for _, side, happens in _aims(inequality)[: 2 - sum(map(has_jumps, inequality.args))]:
            sums = [node for node in walk(side) if is_sum(node) and _jumps(_term(node, index))]
            for node in sums[:1]:
                term, (start, stop) = _term(node, index), node.args[:2]
                mass = substitute(term, {part: part.args[1] for part in _indicators(term)})
                low, high = inequality.args
                conclusion = log(substitute(side, {node: mass})) <= log(high if happens else 1 - low)
                domain = reals(at_least=start) if stop is inf else reals(at_least=start, at_most=stop - 1)
                for jump in _jumps(term)[:2]:
                    yield from _beside(
                        formula, space, conclusion, jump, happens, Variable(index.name, domain, index, ())
                    )


def at_short_sizes(formula: Formula, space: Space) -> Iterator[Restriction]:
    """With each sum written out, from the shortest on."""
    for short in with_sizes(formula, space, _SHORT_SIZES):
        yield from _on_short_sums(short, space)


def at_long_sizes(formula: Formula, space: Space) -> Iterator[Restriction]:
    for long in with_sizes(formula, space, _LONG_SIZES):
        yield from _on_one_term(long, space)

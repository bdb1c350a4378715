"""Small parts of a domain on which bounds are usually sharp: the least sizes, and laws on two points."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from operator import is_not
from random import Random
from typing import Any, NamedTuple

from flint import fmpq

from verify.kernel.binders import Binder, is_sum
from verify.kernel.domains import Interval, Simplex, Vectors, integers
from verify.kernel.evaluate import enclose
from verify.kernel.graph import Cost, Expr, as_expr, free_variables, substitute, walk
from verify.kernel.numbers.reals import ZERO
from verify.kernel.numbers.truth import Undecided, Undefined
from verify.kernel.operators.logic import where
from verify.kernel.statement import Formula, Variable
from verify.kernel.vectors import flatten, total
from verify.search.points.space import Bound, Coordinates, Space

_SIZES = 3
_MOST_TERMS = 12


class Restriction(NamedTuple):
    """A formula on a part of the domain, and what its coordinates are in the whole."""

    formula: Formula
    lifted: Callable[[Coordinates], Coordinates] = list


def _small_integer(end: Expr) -> int | None:
    with suppress(Undefined, Undecided):
        if end.is_constant and type(value := enclose(end)) is fmpq and value.q == 1:
            return int(value)
    return None


def _terms(binder: Binder, start: Expr, stop: Expr, *parameters: Expr) -> list[Expr] | None:
    """Of a short sum. Where one end still moves, they are the natural numbers that the other end allows."""
    first, last = _small_integer(start), _small_integer(stop)
    if last is None:
        # Cut off at each level, nested sums would still be long.
        if first is None or stop.is_constant or any(map(is_sum, walk(binder.function.body))):
            return None
        last = first + _MOST_TERMS
    elif first is None and start.is_constant:
        return None
    indices = range(first or 0, last)
    if last - (first or 0) > _MOST_TERMS:
        return None
    terms = [_written_out(binder.function(as_expr(k), *parameters)) for k in indices]
    if start.is_constant and stop.is_constant:
        return terms
    return [where((start <= k) & (k < stop), term, 0) for k, term in zip(indices, terms, strict=True)]


def _written_out(root: Expr) -> Expr:
    """`root` with each short sum as its terms. Where that cuts one off, the search can only miss."""
    new: dict[Expr, Expr] = {}
    for node in walk(root):
        new[node] = Expr(node.op, tuple(new[argument] for argument in node.args), node.data)
        if isinstance(node.data, Binder) and node.data.is_sum:
            terms = _terms(node.data, *new[node].args)
            new[node] = new[node] if terms is None else total(terms)
    return new[root]


def _substituted(formula: Formula, variables: Sequence[Variable], values: Mapping[Expr, Expr]) -> Formula:
    def rewritten(condition: Expr) -> Expr:
        return _written_out(substitute(condition, values))

    hypotheses = tuple(replace(h, condition=rewritten(h.condition)) for h in formula.hypotheses)
    return Formula(tuple(variables), hypotheses, rewritten(formula.conclusion))


def with_sizes(formula: Formula, space: Space, steps: Iterable[int]) -> Iterator[Formula]:
    """With the lengths of its sums so far above their least values, or else at their greatest."""
    lengths = set(free_variables(*(end for node in formula.nodes if is_sum(node) for end in node.args[:2])))
    ranges = {
        index: ends
        for index, (variable, block) in enumerate(zip(formula.variables, space.blocks, strict=True))
        if isinstance(variable.domain, Interval) and variable.domain.integer and variable.value in lengths
        if (ends := space.axes[block.span.start].fixed_ends)
    }

    def size(step: int, lower: Bound, upper: Bound) -> fmpq:
        wanted = max(lower or ZERO, ZERO) + step
        return wanted if upper is None else min(wanted, upper)

    for sizes in dict.fromkeys(tuple(size(step, *ends) for ends in ranges.values()) for step in steps):
        variables, values = list(formula.variables), {}
        for index, own in zip(ranges, map(as_expr, sizes), strict=True):
            values[as_expr(variables[index].value)] = own
            variables[index] = replace(variables[index], domain=integers(at_least=own, at_most=own))
        yield _substituted(formula, variables, values)


def least_sizes(formula: Formula, space: Space) -> Iterator[Restriction]:
    """With the lengths of its sums fixed at their first values, a formula is closed, and cheap to search."""
    for fixed in with_sizes(formula, space, range(_SIZES)) if formula.cost is not Cost.CLOSED else ():
        if fixed.cost is Cost.CLOSED and any(map(is_not, fixed.variables, formula.variables)):
            yield Restriction(fixed)


def _length(variable: Variable) -> int:
    """Of a probability vector, or of a vector of numbers. Else 0."""
    domain = variable.domain
    is_vector = isinstance(domain, Vectors) and isinstance(domain.entry, Interval)
    return len(variable.value) if is_vector or isinstance(domain, Simplex) else 0


def _on_two_points(formula: Formula, space: Space, first: int, second: int | None) -> Restriction:
    """Entry `first` of each vector stands apart. The rest are alike, or have no mass except at `second`."""

    def spread(variable: Variable, pair: Sequence[Any]) -> list[Any]:
        size, rest = _length(variable), [pair[1]] * _length(variable)
        if isinstance(variable.domain, Simplex):
            rest = [
                pair[1] / (size - 1) if second is None else pair[1] * int(i == second) for i in range(size)
            ]
        return [pair[0] if index == first else entry for index, entry in enumerate(rest)]

    variables, values = list(formula.variables), dict[Expr, Expr]()
    for index, variable in enumerate(variables):
        if _length(variable) > 2:
            domain = replace(variable.domain, size=2)  # type: ignore[type-var]
            variables[index] = replace(variable, domain=domain, value=domain.declare(f"{variable.name}'"))
            values.update(
                zip(flatten(variable.value), spread(variable, flatten(variables[index].value)), strict=True)
            )

    def lifted(coordinates: Coordinates) -> Coordinates:
        remaining, whole = iter(coordinates), list[fmpq]()
        for variable, block in zip(formula.variables, space.blocks, strict=True):
            is_spread = _length(variable) > 2
            own = [next(remaining) for _ in range(2 if is_spread else block.span.stop - block.span.start)]
            whole += spread(variable, own) if is_spread else own
        return whole

    return Restriction(_substituted(formula, variables, values), lifted)


def two_point_laws(formula: Formula, space: Space, random: Random) -> Iterator[Restriction]:
    """Each vector with two values only, and each probability vector on an edge of its simplex."""
    long = [variable for variable in formula.variables if _length(variable) > 2]
    ends = free_variables(*(end for axis in space.axes for end in (axis.interval.lower, axis.interval.upper)))
    if long and set(ends).isdisjoint(entry for variable in long for entry in flatten(variable.value)):
        first, second = random.sample(range(min(map(_length, long))), 2)
        yield _on_two_points(formula, space, first, None)
        if any(isinstance(variable.domain, Simplex) and not variable.domain.interior for variable in long):
            yield _on_two_points(formula, space, first, second)

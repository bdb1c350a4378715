"""The search over laws: finite supports first, where counterexamples nearly always are."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache, reduce
from itertools import compress
from itertools import product as combinations
from operator import call

from verify.kernel.domains import Domain, Simplex, Vectors, integers, reals
from verify.kernel.graph import Expr, Scalar, Value, as_expr, variable
from verify.kernel.operators.arithmetic import minimum
from verify.kernel.operators.logic import all_of, where
from verify.kernel.statement import Kinds
from verify.kernel.vectors import flatten, product, total
from verify.probability.random.continuous import Continuous
from verify.probability.random.information import independent
from verify.probability.random.laws import Exponential, Law, Normal, ParetoShape, Uniform
from verify.probability.random.moments import Moments
from verify.probability.random.networks import (
    Independence,
    Names,
    Parents,
    has_all_laws,
    network,
    unconstrained,
)
from verify.probability.random.sources import Outcome, Source, Table

Declare = Callable[[str, Domain], Value]
MOST_VARIABLES = 6
_MOST_CELLS = 81
# With the mean and the variance.
_STANDARD: dict[str, tuple[Law, Scalar, Scalar]] = {
    "uniform": (Uniform(0, 1), Fraction(1, 2), Fraction(1, 12)),
    "normal": (Normal(0, 1), 0, 1),
    "exponential": (Exponential(1), 1, 1),
}
_CONTINUOUS = (*_STANDARD, "Pareto", "mirrored Pareto")
_POINTS, _GRID, _ALPHABET = "{} points", "{} values each", "{} symbols"
_PARITIES = _NUMBER_PARITIES, _SYMBOL_PARITIES = "2 values set by parities", "2 symbols set by parities"
_HIDDEN_BITS = 3


def any_law(
    variables: int = 1,
    *,
    numbers: bool = True,
    symbols: bool = False,
    independences: bool = False,
    samples: bool = False,
) -> Kinds:
    """The sorts of law to try for so many variables of an `Experiment`.

    Their values count as `numbers`, or as `symbols` as they do in an entropy, or as both. The other two say
    whether the claim declares `independences`, and whether it draws `samples`.
    """
    if not 1 <= variables <= MOST_VARIABLES:
        raise ValueError(f"from 1 to {MOST_VARIABLES} variables can have any law, not {variables}")
    sizes = [
        size
        for size in ((2, 3, 5, 12, 64) if variables == 1 else (2, 3, 4, 8))
        if size**variables <= _MOST_CELLS
    ]
    sizes = sizes[: 2 if variables > 2 or samples else None]
    points = [_POINTS.format(size) for size in (2, 3, 4)] * (numbers and not independences)
    grids = [_GRID.format(size) for size in sizes[: 1 + independences]] * (numbers and variables > 1)
    alphabets = [_ALPHABET.format(size) for size in sizes] * symbols
    continuous = [*_CONTINUOUS] * (numbers and variables == 1 and not symbols)
    parities = [_NUMBER_PARITIES] * (numbers and independences) + [_SYMBOL_PARITIES] * symbols
    parities *= variables > 2
    names = [*points, *grids, *alphabets, *parities, *continuous]
    # A sample from a larger support can be summed only while it is short.
    further = [name for name in names if samples and not is_smallest(name)]
    return Kinds(
        {name: name for name in names}, frozenset([*parities, *continuous, *further]), may_be_empty=True
    )


def is_kind(value: object) -> bool:
    """Whether it names a sort of law."""
    if not isinstance(value, str):
        return False
    return value in (*_CONTINUOUS, *_PARITIES) or re.sub(r"^\d+", "{}", value) in (_POINTS, _GRID, _ALPHABET)


def is_continuous(kind: str) -> bool:
    return kind in _CONTINUOUS


def is_smallest(kind: str) -> bool:
    """Whether each variable has two values at most."""
    return kind.startswith("2 ")


def has_free_grid(kind: str) -> bool:
    return kind.endswith(_GRID.format(""))


def _masses_name(names: Sequence[str], given: Sequence[str] = ()) -> str:
    return f"P({','.join(names)}{'|' * bool(given)}{','.join(given)})"


@lru_cache(maxsize=64)
def _network(names: tuple[str, ...], independences: tuple[Independence, ...]) -> tuple[Parents, list[Names]]:
    """With the interactions that take its laws toward those that it lacks."""
    parents = network(names, independences)
    return parents, [] if has_all_laws(parents, independences) else unconstrained(names, independences)


def _with_interactions(
    declare: Declare, names: Sequence[str], size: int, masses: Sequence[Expr], interactions: Sequence[Names]
) -> list[Expr]:
    """Each moves mass so that the law of any variables that lack one of its own stays as it is."""
    strengths = flatten(declare("interactions", Vectors(reals(at_least=-1, at_most=1), len(interactions))))

    def sign(cell: Sequence[int], interaction: Names) -> int:
        return math.prod({0: 1, 1: -1}.get(cell[names.index(name)], 0) for name in interaction)

    shifts = [
        total(sign(cell, own) * strength for own, strength in zip(interactions, strengths, strict=True))
        for cell in combinations(range(size), repeat=len(names))
    ]
    pairs = list(zip(masses, shifts, strict=True))
    step = minimum(*(where(mass + shift < 0, -mass / shift, 1) for mass, shift in pairs))
    return [mass + step * shift for mass, shift in pairs]


def _cell_masses(
    declare: Declare, names: Sequence[str], size: int, independences: Sequence[Independence]
) -> list[Expr]:
    """Of each cell in dictionary order. With independences it is a product of conditional masses."""
    if not independences:
        return flatten(declare(_masses_name(names), Simplex(size ** len(names))))
    factors = []
    arrows, interactions = _network(tuple(names), tuple(independences))
    for name, parents in arrows.items():
        given = [other for other in names if other in parents]
        rows = Vectors(Simplex(size), size ** len(given)) if given else Simplex(size)
        factors.append(
            (
                names.index(name),
                [names.index(other) for other in given],
                declare(_masses_name([name], given), rows),
            )
        )

    def factor(cell: Sequence[int], own: int, given: Sequence[int], masses: Value) -> Expr:
        row = sum(cell[place] * size**power for power, place in enumerate(reversed(given)))
        return as_expr((masses[row] if given else masses)[cell[own]])

    masses = [
        product(factor(cell, *part) for part in factors)
        for cell in combinations(range(size), repeat=len(names))
    ]
    return _with_interactions(declare, names, size, masses, interactions) if interactions else masses


def _parities(declare: Declare, name: str, values: Sequence[Expr]) -> list[Expr]:
    """One of two `values` at each outcome of the bits, by the parity of a choice among them and a 1."""
    choice = flatten(declare(f"{name}_parity", Vectors(integers(at_least=0, at_most=1), _HIDDEN_BITS + 1)))
    odd = (
        reduce(lambda a, b: abs(a - b), compress(choice, (*bits, 1)))
        for bits in combinations((0, 1), repeat=_HIDDEN_BITS)
    )
    return [as_expr(where(parity == 0, *values)) for parity in odd]


def _continuous(declare: Declare, name: str, kind: str, moments: Moments | None) -> tuple[Source, Expr]:
    """A continuous law of this kind, and the condition under which it has these `moments`."""
    location, scale = (
        as_expr(declare(f"{name}_{part}", domain))
        for part, domain in (("location", reals()), ("scale", reals(above=0)))
    )
    if kind.endswith("Pareto"):
        least = 0 if moments is None else 1 if moments.variance is None and moments.square is None else 2
        index = as_expr(declare(f"{name}_tail_index", reals(above=least, at_most=8)))
        shape, mean, variance = ParetoShape(index), 1 / (index - 1), index / ((index - 1) ** 2 * (index - 2))
    else:
        law, first, second = _STANDARD[kind]
        shape, mean, variance = vars(law.source(variable(name)))["shape"], as_expr(first), as_expr(second)
    sign, exists = -1 if kind.startswith("mirrored") else 1, all_of([])
    if moments:
        fit, exists = moments.fitted(location + sign * scale * mean, scale**2 * variance)
        location, scale = fit(location), fit(location + scale) - fit(location)
        exists &= scale > 0
    return Continuous(variable(name), shape, location, scale if sign > 0 else -scale, sign < 0), exists


def _fitted(table: Table, moments: Mapping[str, Moments]) -> tuple[Table, Expr]:
    fits, conditions = [], []
    for own in table.variables:
        mean = table.expectation(own)
        fit, exists = moments.get(own.name, Moments()).fitted(mean, table.expectation((own - mean) ** 2))
        fits.append(fit)
        conditions.append(exists)
    outcomes = [Outcome(mass, tuple(map(call, fits, values))) for mass, values in table.outcomes]
    return replace(table, outcomes=outcomes), all_of(conditions)


def source_of(
    declare: Declare,
    names: Sequence[str],
    kind: str,
    independences: Sequence[Independence],
    moments: Mapping[str, Moments],
) -> tuple[Source, Expr]:
    """The joint law of that kind, and when it exists. Its points and masses become variables of the claim."""
    if kind in _CONTINUOUS and len(names) == 1:
        return _continuous(declare, names[0], kind, moments.get(names[0]))

    def points(name: str, size: int) -> list[Expr]:
        return flatten(declare(f"{name}_unfitted" if name in moments else name, Vectors(reals(), size)))

    found = re.fullmatch(r"(\d+) .*", kind)
    size, variables = int(found[1]) if found else 0, list(map(variable, names))
    symbols = list(map(as_expr, range(size)))
    if kind in _PARITIES:
        columns = [
            _parities(declare, name, points(name, size) if kind == _NUMBER_PARITIES else symbols)
            for name in names
        ]
        mass = as_expr(Fraction(1, 2**_HIDDEN_BITS))
        table = Table(variables, [Outcome(mass, row) for row in zip(*columns, strict=True)], may_vanish=False)
        table, exists = _fitted(table, moments)
        groups = ([[*map(variable, sorted(group))] for group in own] for own in independences)
        return table, all_of([exists, *(independent(table, *own) for own in groups)])
    if kind == _POINTS.format(size) and not independences:
        values = [points(name, size) for name in names]
        # Equal points make up for masses that cannot be 0.
        masses = flatten(declare(_masses_name(names), Simplex(size, interior=True)))
        outcomes = [Outcome(mass, tuple(own)) for mass, *own in zip(masses, *values, strict=True)]
        return _fitted(Table(variables, outcomes, may_vanish=False), moments)
    if kind not in (_GRID.format(size), _ALPHABET.format(size)):
        raise ValueError(f"{kind!r} is no law for {', '.join(names)}: say in any_law() what the claim needs")
    axes = [points(name, size) if kind == _GRID.format(size) else symbols for name in names]
    cells = zip(_cell_masses(declare, names, size, independences), combinations(*axes), strict=True)
    return _fitted(Table(variables, [Outcome(mass, values) for mass, values in cells]), moments)

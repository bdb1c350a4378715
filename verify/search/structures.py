"""Hypothesis draws and shrinks the structure of a case: shapes, sizes, random families, priors."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import product
from random import Random
from typing import Any, TypeAlias

from verify.kernel.numbers import meter
from verify.search.encoding import fingerprint

Structure: TypeAlias = dict[str, Any]


@dataclass(frozen=True)
class Exploration:
    # Whether every possible structure was visited.
    exhausted: bool
    smallest_failure: Structure | None


def is_strategy(value: Any) -> bool:
    # By its module, so that a claim without strategies does not pay for importing Hypothesis.
    return any(base.__module__.startswith("hypothesis.") for base in type(value).__mro__)


def every_structure(parameters: Mapping[str, Any], most: int) -> list[Structure] | None:
    """All structures, if each parameter is fixed or an explicit finite list, and there are at most `most`."""
    combinations = _combinations([_values(value, most) for value in parameters.values()], most)
    return (
        None
        if combinations is None
        else [dict(zip(parameters, values, strict=True)) for values in combinations]
    )


def _combinations(lists: list[list[Any] | None], most: int) -> list[tuple[Any, ...]] | None:
    known = [values for values in lists if values is not None]
    return list(product(*known)) if len(known) == len(lists) and math.prod(map(len, known)) <= most else None


def _values(strategy: Any, most: int) -> list[Any] | None:
    """What a strategy lists: choices, integer ranges, and their tuples, unions, (flat) maps and filters.

    Hypothesis has no public way to ask. Whatever is not known here by its class has no list.
    """
    from hypothesis.errors import UnsatisfiedAssumption

    if not is_strategy(strategy):
        return [strategy]
    steps: Sequence[Sequence[Any]] = ()
    values: list[Any] | None = None
    match type(strategy).__name__:
        case "LazyStrategy":
            return _values(strategy.wrapped_strategy, most)
        case "BooleansStrategy":
            return [False, True]
        case "IntegersStrategy" if None not in (strategy.start, strategy.end):
            return (
                list(range(strategy.start, strategy.end + 1))
                if strategy.end - strategy.start < most
                else None
            )
        case "TupleStrategy":
            return _combinations([_values(part, most) for part in strategy.element_strategies], most)
        case "OneOfStrategy":
            parts = [_values(part, most) for part in strategy.original_strategies]
            return None if None in parts else [value for part in parts for value in part or ()]
        case "FlatMapStrategy" if (bases := _values(strategy.base, most)) is not None:
            return _flattened(bases, strategy.expand, most)
        case "SampledFromStrategy" | "JustStrategy" if len(strategy.elements) <= most:
            values, steps = list(strategy.elements), strategy._transformations
        case "MappedStrategy":
            values, steps = _values(strategy.mapped_strategy, most), [("map", strategy.pack)]
        case "FilteredStrategy":
            values, steps = _values(strategy.filtered_strategy, most), [("filter", strategy.condition)]
        case "BuildsStrategy" if not strategy.kwargs:
            values = _combinations([_values(part, most) for part in strategy.args], most)
            steps = [("map", lambda arguments: strategy.target(*arguments))]
    for name, function, *_ in steps if values is not None else ():
        earlier, values = values or [], []
        for value in earlier:
            meter.cases += 1
            with suppress(UnsatisfiedAssumption):
                values += [function(value)] if name == "map" else [value] * bool(function(value))
    return values


def _flattened(bases: list[Any], expand: Callable[[Any], Any], most: int) -> list[Any] | None:
    from hypothesis.errors import UnsatisfiedAssumption

    values: list[Any] = []
    for base in bases:
        meter.cases += 1
        with suppress(UnsatisfiedAssumption):
            if (more := _values(expand(base), most - len(values))) is None:
                return None
            values += more
    return values


class _Sealed:
    """Keeps a structure from Hypothesis's printer, which is slow and fails on some dataclasses."""

    def __init__(self, structure: Structure) -> None:
        self.structure = structure


class _Enough(BaseException):
    """Ends an exploration early. Hypothesis would take an `Exception` for a failure, and shrink it."""


def explore(
    parameters: Mapping[str, Any],
    fails: Callable[[Structure], bool],
    *,
    seed: str,
    most: int,
    enough: Callable[[], bool] = lambda: False,
    shrinks: int = 0,
) -> Exploration:
    """Call `fails` on up to `most` structures, until `enough`. A failure gets `shrinks` more calls."""
    strategies = {name: value for name, value in parameters.items() if is_strategy(value)}
    if not strategies:
        structure = dict(parameters)
        return Exploration(True, structure if fails(structure) else None)

    from hypothesis import HealthCheck, Phase, Verbosity, find, settings
    from hypothesis import strategies as st
    from hypothesis.errors import NoSuchExample, Unsatisfiable

    failures: dict[str, Structure] = {}
    visited: set[str] = set()
    calls_since_failure = 0

    @st.composite
    def structures(draw: st.DrawFn) -> _Sealed:
        # A draw is a sign of life, even if it is rejected or seen before.
        meter.cases += 1
        return _Sealed({n: draw(value) if n in strategies else value for n, value in parameters.items()})

    def condition(sealed: _Sealed) -> bool:
        nonlocal calls_since_failure
        structure = sealed.structure
        visited.add(fingerprint(structure))
        if failures:
            if fingerprint(structure) in failures:
                return True
            calls_since_failure += 1
            if calls_since_failure > shrinks:
                raise _Enough
        if fails(structure):
            failures[fingerprint(structure)] = structure
            return True
        if not failures and enough():
            raise _Enough
        return False

    options = settings(
        settings.get_profile("default"),
        max_examples=most,
        database=None,
        deadline=None,
        derandomize=False,
        phases=(Phase.generate, Phase.shrink),
        suppress_health_check=list(HealthCheck),
        verbosity=Verbosity.quiet,
    )
    try:
        return Exploration(
            False, find(structures(), condition, settings=options, random=Random(seed)).structure
        )
    except (NoSuchExample, Unsatisfiable):
        # Hypothesis also stops when it rejects too many draws, so its stopping shows nothing.
        listed = every_structure(parameters, most)
        failure = next((s for s in listed or () if fingerprint(s) not in visited and fails(s)), None)
        return Exploration(listed is not None and failure is None, failure)
    except _Enough:
        return Exploration(False, next(reversed(failures.values()), None))

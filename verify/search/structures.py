"""Hypothesis draws and shrinks the structure of a case: shapes, sizes, random families, priors."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from random import Random
from typing import Any, TypeAlias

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

    started = 0
    failures: dict[str, Structure] = {}
    calls_since_failure = 0

    @st.composite
    def structures(draw: st.DrawFn) -> _Sealed:
        nonlocal started
        started += 1
        return _Sealed({n: draw(value) if n in strategies else value for n, value in parameters.items()})

    def condition(sealed: _Sealed) -> bool:
        nonlocal calls_since_failure
        structure = sealed.structure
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
        # Short of `most`, Hypothesis stops only when it has run out of new choices.
        return Exploration(started < most, None)
    except _Enough:
        return Exploration(False, next(reversed(failures.values()), None))

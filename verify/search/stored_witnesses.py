"""Witnesses in the short form that a baseline keeps, and their use in a later run."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import Any

from verify.kernel.evidence import Counterexample
from verify.kernel.judge import BROKEN
from verify.kernel.numbers import meter
from verify.kernel.statement import ANY_KIND, Statement
from verify.search.replay import broken_case, rejudge, structure_of
from verify.search.settings import Stored
from verify.search.structures import is_strategy
from verify.search.trial import Trial


def _example(stored: Stored) -> Counterexample:
    return Counterexample(stored.get("kind", ANY_KIND), {}, stored.get("drawn", {}), stored.get("point", {}))


def refuting(claim: Statement, stored: Stored | None) -> Counterexample | None:
    """`stored` as a counterexample, if it breaks `claim` today."""
    if stored is None or "seed" in stored:
        return None
    meter.cases += 1
    try:
        return _example(stored) if rejudge(claim, _example(stored)) is BROKEN else None
    except Exception:
        return None


def _without_modules(data: Any) -> Any:
    """The name of a module depends on where its file is."""
    if isinstance(data, dict):
        is_model = data.keys() == {"model", "module", "fields"}
        return {key: _without_modules(v) for key, v in data.items() if not (is_model and key == "module")}
    return list(map(_without_modules, data)) if isinstance(data, list) else data


def storable(claim: Statement, example: Counterexample) -> Stored | None:
    """The short form of `example`, unless it cannot be rebuilt from that."""
    drawn = {n: example.structure[n] for n, value in claim.kinds[example.kind].items() if is_strategy(value)}
    parts = {"kind": example.kind, "drawn": _without_modules(drawn), "point": example.point}
    stored = json.loads(json.dumps({key: part for key, part in parts.items() if part not in ({}, ANY_KIND)}))
    return stored if refuting(claim, stored) else None


def recall_refutation(claim: Statement, trials: Sequence[Trial], stored: Stored | None) -> None:
    """Let a stored witness stand in where the search for an expected refutation found none."""
    if any(trial.failure or trial.error for trial in trials) or not (example := refuting(claim, stored)):
        return
    if case := broken_case(claim, example):
        [trial] = [trial for trial in trials if trial.kind == example.kind]
        trial.adopt(structure_of(claim, example), *case)

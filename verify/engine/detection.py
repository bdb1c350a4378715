"""Hunts the mutants of a claim, pooling over its kinds."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from verify.engine.check_trial import CheckTrial
from verify.engine.claims import Claim
from verify.engine.encoding import numbers_of
from verify.engine.formula import Formula, trace
from verify.engine.formula_trial import FormulaTrial
from verify.engine.judge import BROKEN
from verify.engine.mutation import WITHOUT, mutants_of
from verify.engine.results import Counterexample
from verify.engine.settings import Settings
from verify.engine.structures import Structure
from verify.engine.sweep import Sweep
from verify.engine.tally import Tally
from verify.engine.trial import Trial, counterexample_at

# Tracing a node costs about as much as evaluating it this many times.
_TRACING_COST = 10
# The counterexample of a refuted mutant, else whether it has a value and decided cases, and so counts.
Finding = Counterexample | bool


def detection_power(claim: Claim, trials: Sequence[Trial], settings: Settings) -> dict[str, Any]:
    """The `mutants` entry of a result. A mutant that only raises or is undefined is listed, not counted."""
    formula_trials = [trial for trial in trials if isinstance(trial, FormulaTrial) and trial.formulas]
    # The cheapest first, and among those the least simple structure of each kind, as m = 1 hides faults.
    settings_of = sorted(
        (
            (formula.cost, age, index, trial.kind, structure, formula)
            for index, trial in enumerate(formula_trials)
            for age, (structure, formula) in enumerate(reversed(trial.formulas))
        ),
        key=lambda entry: entry[:3],
    )
    places = [(kind, structure, formula) for *_, kind, structure, formula in settings_of]
    listed = []
    for name, mutant in mutants_of(claim, [trial.formulas[0] for trial in formula_trials]).items():
        found = (
            _hunt_formula(mutant, name, places, settings)
            if claim.is_formula
            else _hunt_check(mutant, settings)
        )
        status = "refuted" if isinstance(found, Counterexample) else "survived" if found else "undefined"
        witness = asdict(found) if isinstance(found, Counterexample) else None
        listed.append({"name": name, "status": status, "counterexample": witness})
    statuses = [entry["status"] for entry in listed]
    return {
        "tried": len(listed) - statuses.count("undefined"),
        "refuted": statuses.count("refuted"),
        "list": listed,
    }


def _hunt_formula(
    mutant: Claim, name: str, places: Sequence[tuple[str, Structure, Formula]], settings: Settings
) -> Finding:
    budget = remaining = settings.budget.mutant_work
    tally, undefined = Tally(), False
    for visited, (kind, structure, original) in enumerate(places):
        if remaining <= 0 and visited > 1:
            break
        if mutant.dropped is not None and mutant.dropped not in original.droppable():
            continue
        try:
            formula = trace(mutant, structure)
            sweep = Sweep(
                formula, f"{settings.seed}/{name}/{kind}/{numbers_of(structure)}", failing=(BROKEN,)
            )
            share = budget // min(len(places), 12) // 2
            cases = max(3, min(300, share // formula.work))
            sweep.cover(tally, cases)
            sweep.tighten(tally, share)
            remaining -= share + cases * formula.work + _TRACING_COST * len(formula.nodes)
            undefined |= sweep.met_undefined
            if sweep.failure is not None:
                # The witness of a dropped hypothesis is for people to read; the others only for replay.
                failure = sweep.shrunk(sweep.failure) if name.startswith(WITHOUT) else sweep.failure
                return counterexample_at(kind, structure, sweep.judge, sweep.space.point(failure), BROKEN)
        except Exception:
            undefined, remaining = True, remaining - budget // 3
    return bool(tally.counts.decided) and not undefined


def _hunt_check(mutant: Claim, settings: Settings) -> Finding:
    trials = [CheckTrial(mutant, kind, settings) for kind in mutant.kinds]
    for trial in trials:
        trial.run(shrinks=0)
        if trial.failure is BROKEN and trial.counterexample is not None:
            return trial.counterexample
    return any(trial.tally.counts.decided for trial in trials) and not any(trial.error for trial in trials)

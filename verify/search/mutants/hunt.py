"""Hunts the mutants of a claim, pooling over its kinds."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from functools import cached_property
from typing import Any

from verify.kernel.evidence import Counterexample
from verify.kernel.judge import BROKEN
from verify.kernel.statement import Formula, Statement, trace
from verify.search.check_trial import CheckTrial
from verify.search.encoding import numbers_of
from verify.search.equations.sweeps import sweeps_of
from verify.search.equations.witnesses import plainest
from verify.search.formula_trial import FormulaTrial
from verify.search.mutants.mutation import WITHOUT, mutants_of
from verify.search.points.shrinking import shrink
from verify.search.points.space import Coordinates
from verify.search.points.sweep import Sweep
from verify.search.settings import Memory, Settings, Stored
from verify.search.stored_witnesses import refuting, storable
from verify.search.structures import Structure
from verify.search.tally import Tally
from verify.search.trial import Trial, counterexample_at

# Tracing a node costs about as much as evaluating it this many times.
_TRACING_COST = 10
# The counterexample of a refuted mutant, else whether it has a value and decided cases, and so counts.
Finding = Counterexample | bool
Place = tuple[str, Structure, Formula]
_MOST_SHARED = 4
_MOST_SHRINKS = 300


def _places(trials: Sequence[Trial]) -> list[Place]:
    """The cheapest first, and among those the least simple structure of each kind, as m = 1 hides faults."""
    ranked = sorted(
        (
            (formula.cost, age, index, trial.kind, structure, formula)
            for index, trial in enumerate(trials)
            if isinstance(trial, FormulaTrial)
            for age, (structure, formula) in enumerate(reversed(trial.formulas))
        ),
        key=lambda entry: entry[:3],
    )
    return [(kind, structure, formula) for *_, kind, structure, formula in ranked]


def _status(found: Finding) -> str:
    return "refuted" if isinstance(found, Counterexample) else "survived" if found else "undefined"


class Hunt:
    """Each mutant is judged once, first at its witness in `memory`."""

    def __init__(self, claim: Statement, trials: Sequence[Trial], settings: Settings, memory: Memory) -> None:
        self._claim, self._trials, self._memory = claim, trials, memory
        # A profile without mutants still has to hunt one whose stored witness has failed.
        self._settings = settings if settings.budget.mutant_work else replace(settings, profile="ci")
        self._found: dict[str, Finding] = {}
        self._stored: dict[str, Stored | None] = {}

    @cached_property
    def _mutants(self) -> dict[str, Statement]:
        traced = [t.formulas[0] for t in self._trials if isinstance(t, FormulaTrial) and t.formulas]
        mutants = mutants_of(self._claim, traced)
        # A hypothesis is named by its line, which may have been laid out anew, or belong to other structures.
        for name, stored in self._memory.mutants.items():
            if name.startswith(WITHOUT) and name not in mutants and self._claim.is_formula:
                heirs = {name: replace(self._claim, dropped=name.removeprefix(WITHOUT))} | {
                    new: m for new, m in mutants.items() if m.dropped and new not in self._memory.mutants
                }
                if heir := next((new for new, mutant in heirs.items() if refuting(mutant, stored)), None):
                    mutants.pop(heir, None)
                    mutants[name] = heirs[heir]
        return mutants

    def detection_power(self) -> dict[str, Any]:
        """The `mutants` entry of a result. One that only raises or is undefined is listed, not counted."""
        listed = []
        for name in self._mutants:
            found = self._judge(name)
            witness = asdict(found) if isinstance(found, Counterexample) else None
            listed.append({"name": name, "status": _status(found), "counterexample": witness})
        statuses = [entry["status"] for entry in listed]
        return {
            "tried": len(listed) - statuses.count("undefined"),
            "refuted": statuses.count("refuted"),
            "list": listed,
        }

    def remembered(self) -> tuple[dict[str, Stored | None], dict[str, str]]:
        """The refuted mutants with their witnesses, and what became of the others of `memory`."""
        statuses = {
            name: _status(self._judge(name)) if name in self._mutants else "gone"
            for name in self._memory.mutants
        }
        return self._stored, {name: status for name, status in statuses.items() if status != "refuted"}

    def _judge(self, name: str) -> Finding:
        if name not in self._found:
            stored = self._memory.mutants.get(name)
            if example := refuting(self._mutants[name], stored) or self._find_again(name, stored):
                self._found[name], self._stored[name] = example, stored
            else:
                self._found[name] = found = self._hunt(name, self._trials, self._settings)
                if isinstance(found, Counterexample):
                    self._stored[name] = self._to_store(name, found) if self._settings.accepting else None
        return self._found[name]

    def _hunt(self, name: str, trials: Sequence[Trial], settings: Settings) -> Finding:
        if self._claim.is_formula:
            return _hunt_formula(self._mutants[name], name, _places(trials), settings)
        return _hunt_check(self._mutants[name], settings)

    def _find_again(self, name: str, stored: Stored | None) -> Counterexample | None:
        if stored is None or "seed" not in stored:
            return None
        settings = Settings(seed=stored["seed"], profile="ci")
        kinds = self._claim.kinds if self._claim.is_formula else ()
        trials = [FormulaTrial(self._claim, kind, settings) for kind in kinds]
        for trial in trials:
            with suppress(Exception):
                trial.prepare()
        found = self._hunt(name, trials, settings)
        return found if isinstance(found, Counterexample) else None

    def _to_store(self, name: str, found: Counterexample) -> Stored:
        """One witness often refutes many mutants, which keeps a baseline small."""
        mutant = self._mutants[name]
        known = [stored for stored in self._stored.values() if stored is not None]
        for stored in [s for index, s in enumerate(known) if s not in known[:index]][:_MOST_SHARED]:
            if refuting(mutant, stored):
                return stored
        stored_anew = storable(mutant, found)
        return {"seed": self._settings.seed} if stored_anew is None else stored_anew


def _shortened(sweep: Sweep, failure: Coordinates, work: int) -> Coordinates:
    attempts = max(6, min(_MOST_SHRINKS, work // sweep.formula.work))
    return shrink(sweep.space, failure, lambda candidate: sweep.outcome(candidate) is BROKEN, attempts)


def _hunt_formula(mutant: Statement, name: str, places: Sequence[Place], settings: Settings) -> Finding:
    budget = remaining = settings.budget.mutant_work
    tally, undefined = Tally(), False
    for visited, (kind, structure, original) in enumerate(places):
        if remaining <= 0 and visited > 1:
            break
        if mutant.dropped is not None and mutant.dropped not in original.droppable():
            continue
        try:
            formula = trace(mutant, structure)
            seed = f"{settings.seed}/{name}/{kind}/{numbers_of(structure)}"
            sweep = sweeps_of(formula, seed, charts=1, failing=(BROKEN,))[-1]
            share = budget // min(len(places), 12) // 2
            cases = max(3, min(300, share // formula.work))
            sweep.cover(tally, cases)
            sweep.tighten(tally, share)
            sweep.look_beside_jumps(tally, share, share)
            remaining -= share + cases * formula.work + _TRACING_COST * len(formula.nodes)
            undefined |= sweep.met_undefined
            if sweep.failure is not None:
                # The witness of a dropped hypothesis is for people to read; the others only for replay.
                failure = sweep.shrunk(sweep.failure) if mutant.dropped else sweep.failure
                if settings.accepting and not mutant.dropped:
                    failure = _shortened(sweep, failure, 2 * budget)
                judge, point = plainest(sweep.judged(failure)[1], sweep.space.point(failure), BROKEN)
                return counterexample_at(kind, structure, judge, point, BROKEN)
        except Exception:
            undefined, remaining = True, remaining - budget // 3
    return bool(tally.counts.decided) and not undefined


def _hunt_check(mutant: Statement, settings: Settings) -> Finding:
    trials = [CheckTrial(mutant, kind, settings) for kind in mutant.kinds]
    for trial in trials:
        trial.run(shrinks=_MOST_SHRINKS // 10 if settings.accepting else 0)
        if trial.failure is BROKEN and trial.witness and trial.witness.example:
            return trial.witness.example
    return any(trial.tally.counts.decided for trial in trials) and not any(trial.failure for trial in trials)

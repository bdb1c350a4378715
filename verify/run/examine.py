"""Gathers the evidence on a whole claim, in this process."""

from __future__ import annotations

import math
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any

from verify.kernel.evidence import Counts, Evidence, KindEvidence
from verify.kernel.graph import Cost
from verify.kernel.judge import BROKEN
from verify.kernel.numbers import meter
from verify.kernel.statement import Kinds
from verify.kernel.verdict import Ruling, Verdict, rule
from verify.prove.attempts import Attempts, attempt_proofs
from verify.prove.emptiness import is_empty
from verify.prove.refutations.certificate import certified
from verify.run.baseline.digest import built_in_digest, digest, ranges_digest, statement_digest
from verify.run.claims import Claim
from verify.run.coq_checks import listed_proofs
from verify.run.guard.process import Stopped
from verify.run.guard.watch import sharing
from verify.run.results import Examination, ReferenceAgreement, Result
from verify.search.check_trial import CheckTrial
from verify.search.formula_trial import FormulaTrial, tightness_of
from verify.search.mutants.hunt import Hunt
from verify.search.points.slack import Tightness
from verify.search.settings import Memory, Settings, Stored
from verify.search.stored_witnesses import recall_refutation, refuting, storable
from verify.search.tally import Tally
from verify.search.trial import Trial, explain_exception
from verify.syntax.typeset.statements import typeset

# How much harder the search tries before it concedes that an expected refutation is not there.
_PERSISTENCE = 4
_OUT_OF_ALLOWANCE = Stopped(
    budget="its extrema need more work than a claim of a paper gets; judge it on its own"
)


def examine(claim: Claim, settings: Settings | None = None) -> Result:
    """The verdict on `claim`, with its evidence. Its Coq proofs are listed, and not run."""
    return Result.of(claim, gather(claim, settings or Settings()))


def gather(claim: Claim, settings: Settings) -> Examination:
    started = time.perf_counter()
    if claim.examiner is None:
        trials = [(FormulaTrial if claim.is_formula else CheckTrial)(claim, k, settings) for k in claim.kinds]
        stages = [""]
        with sharing(partial(_so_far, trials, stages)):
            meter.extremum_work_left = settings.budget.extremum_work if settings.rations_extrema else math.inf
            try:
                examination = _search_and_prove(claim, trials, settings, stages)
            except meter.OutOfAllowance:
                examination = Examination.stopped(_OUT_OF_ALLOWANCE, _so_far(trials, stages))
    elif settings.memories is None:
        examination = claim.examiner(claim, settings)
    else:
        # The digest takes its words, as its source would take in the very function that is to be judged.
        examination = claim.examiner(claim, _as_accepted(claim.id, settings))
        words = examination.statement or claim.statement
        examination = examination.with_details(memory=Memory(digest(words), inputs=examination.graded_inputs))
    return examination.with_details(seconds=round(time.perf_counter() - started, 3))


def _so_far(trials: Sequence[Trial], stages: Sequence[str]) -> Examination:
    """What is decided by now. It does no arithmetic, whose precision belongs to the thread that searches."""
    kinds = {t.kind: KindEvidence(replace(t.tally.counts), witness=t.witness, error=t.error) for t in trials}
    total = Counts(*map(sum, zip(*(vars(kind.counts).values() for kind in kinds.values()), strict=True)))
    return Examination(Evidence(kinds), {"cases": total}, stage=stages[-1])


def _as_accepted(id: str, settings: Settings) -> Settings:
    """An audit's findings can only be compared with accepted ones if they come from the same search."""
    if ran := (settings.memories or {}).get(id, Memory()).audit:
        return replace(settings, seed=ran["seed"], profile=ran["profile"], cases=None)
    return settings


def _usable(claim: Claim, memory: Memory, ranges: str) -> Memory:
    """What still applies of `memory`. After a change, a drawn value may be outside its strategy."""
    statement = statement_digest(claim)
    if statement == memory.statement and memory.ranges in (ranges, ""):
        return replace(memory, ranges=ranges)

    def kept(stored: Stored | None) -> Stored | None:
        return None if stored is None or "drawn" in stored else stored

    mutants = {name: kept(stored) for name, stored in memory.mutants.items()}
    return replace(memory, statement=statement, ranges=ranges, witness=kept(memory.witness), mutants=mutants)


def _search_and_prove(
    claim: Claim, trials: Sequence[Trial], settings: Settings, stages: list[str]
) -> Examination:
    # The cases may change the data that it reads, as by filling a cache.
    ranges = "" if settings.memories is None else ranges_digest(claim)
    formula_trials = [trial for trial in trials if isinstance(trial, FormulaTrial)]
    tightness, remark = None, ""
    if claim.is_formula:
        _run_formula(claim, formula_trials)
        trials, remark = formula_trials, _leave_out_further_tries(claim, formula_trials)
        tightness = _finish_formula(claim, formula_trials)
    for trial in trials:
        if isinstance(trial, CheckTrial):
            with _blaming(trial):
                trial.run()
    memories = settings.memories
    memory = None if memories is None else _usable(claim, memories.get(claim.id, Memory()), ranges)
    if memory and claim.expected == "refuted":
        recall_refutation(claim, trials, memory.witness)
    deciding = _deciding(claim, trials)
    if deciding.failure is BROKEN and deciding.witness and deciding.failing_case:
        deciding.witness = certified(claim, deciding.witness, *deciding.failing_case, settings.timeout)

    attempts = Attempts([], set(), {})
    if settings.proofs and (on_cases := _ruling(claim, trials).verdict) not in (
        Verdict.ERROR,
        Verdict.VACUOUS,
    ):
        stages.append(f"{on_cases}, and seeking a proof" * (on_cases is not Verdict.REFUTED))
        has_own = any(proof.whole for proof in claim.proofs)
        attempts = attempt_proofs(formula_trials, settings.budget, has_own_proof=has_own)
        stages.append("")
    tested = [case for trial in formula_trials for case in trial.formulas]
    evidence = Evidence(
        {trial.kind: replace(trial.evidence(), is_proved=trial.kind in attempts.kinds) for trial in trials},
        (*attempts.proofs, *listed_proofs(claim, tested if settings.proofs else None)),
    )

    shown = typeset(claim, formula_trials, is_for_all=any(proof.whole for proof in claim.proofs))
    details = _totals(trials) | {"proof_attempts": attempts.reasons, "typeset": shown}
    verdict, hunt = rule(claim, evidence).verdict, Hunt(claim, trials, settings, memory or Memory())
    if verdict in (Verdict.TESTED, Verdict.PROVED):
        details["tightness"] = tightness
        if settings.budget.mutant_work and claim.expected == "holds":
            details["mutants"] = hunt.detection_power()
    if memory:
        details["memory"] = kept = Memory(
            memory.statement, ranges=memory.ranges, built_in=built_in_digest(claim)
        )
        if claim.expected == "holds" and not any(trial.failure or trial.error for trial in trials):
            kept.mutants, kept.escaped = hunt.remembered()
        elif settings.accepting and claim.expected == "refuted" and verdict is Verdict.REFUTED:
            if refuting(claim, memory.witness):
                kept.witness = memory.witness
            elif deciding.witness and deciding.witness.example:
                kept.witness = storable(claim, deciding.witness.example)
    return Examination(evidence, details, remark * (verdict is not Verdict.REFUTED))


@contextmanager
def _blaming(trial: Trial) -> Iterator[None]:
    try:
        yield
    except (Exception, SystemExit) as error:
        trial.error = explain_exception(error)


def _kinds_of(claim: Claim) -> Kinds | None:
    return next((value for value in claim.parameters.values() if isinstance(value, Kinds)), None)


def _leave_out_further_tries(claim: Claim, trials: list[FormulaTrial]) -> str:
    """Removes the kinds that need not give an answer and gave none, and says which they are."""
    kinds, rulings = _kinds_of(claim), _ruling(claim, trials).kinds
    answered = [t for t in trials if rulings[t.kind].verdict in (Verdict.TESTED, Verdict.REFUTED)]
    # Too few cases are no answer, but they show that the hypotheses can be met, and a proof needs no more.
    telling = [t for t in trials if t in answered or t.tally.counts.decided]
    if kinds is None or all(t.kind in kinds.optional and not (t.witness and t in answered) for t in telling):
        return ""
    empty = [
        t.kind
        for t in trials
        if kinds.may_be_empty and not t.error and (t.is_empty or t.may_have_unseen_points)
    ]
    silent = [
        t.kind for t in trials if t.kind in kinds.optional and t not in answered and t.kind not in empty
    ]
    trials[:] = [trial for trial in trials if trial in answered or trial.kind not in (*empty, *silent)]
    parts = (
        ("no case met the hypotheses with", empty),
        ("there was no answer, and so no evidence, with", silent),
    )
    return "; ".join(f"{words} {', '.join(names)}" for words, names in parts if names)


def _run_formula(claim: Claim, trials: Sequence[FormulaTrial]) -> None:
    for trial in trials:
        with _blaming(trial):
            trial.prepare()
    closed_kinds = sum(trial.cost is Cost.CLOSED for trial in trials)
    kinds = _kinds_of(claim)
    for trial in trials:
        # One law that breaks it is enough.
        is_needless = (
            kinds is not None and kinds.may_be_empty and any(other.failure is BROKEN for other in trials)
        )
        if not (trial.error or is_needless):
            with _blaming(trial):
                trial.run(closed_kinds)
    for trial in trials if claim.expected == "refuted" else ():
        if not any(other.failure or other.error for other in trials):
            with _blaming(trial):
                trial.run(closed_kinds, effort=_PERSISTENCE)


def _finish_formula(claim: Claim, trials: Sequence[FormulaTrial]) -> Tightness | None:
    for trial in trials:
        if trial.may_have_unseen_points and not trial.error:
            with _blaming(trial):
                trial.is_empty = all(
                    is_empty(formula, trial.budget.proof_work) for _, formula in trial.formulas
                )
    tightness = None if any(trial.failure or trial.error for trial in trials) else tightness_of(trials)
    deciding = _deciding(claim, trials)
    assert isinstance(deciding, FormulaTrial)
    with _blaming(deciding):
        deciding.shrink()
    return tightness


def _ruling(claim: Claim, trials: Sequence[Trial]) -> Ruling:
    """The ruling from the cases alone, without any proof."""
    return rule(claim, Evidence({trial.kind: trial.evidence() for trial in trials}))


def _deciding(claim: Claim, trials: Sequence[Trial]) -> Trial:
    kind = _ruling(claim, trials).kind
    return next(trial for trial in trials if trial.kind == kind)


def _totals(trials: Sequence[Trial]) -> dict[str, Any]:
    total = Tally()
    for trial in trials:
        total.merge(trial.tally)
    digits = [number for trial in trials for number in trial.reference_digits]
    return {
        "cases": total.counts,
        "reach": total.reach,
        "tried_on": {trial.kind: trial.families for trial in trials if trial.families},
        "agreement_bits": tuple(total.agreement) or None,
        "reference": ReferenceAgreement(len(digits), min(digits, default=None)),
    }

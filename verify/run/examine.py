"""Judges a whole claim, in this process."""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from verify.kernel.statement import Cost
from verify.prove.attempts import attempt_proofs, weigh_proofs
from verify.prove.certificates.certificate import certificate
from verify.run.claims import ANY_KIND, Claim
from verify.run.coq_checks import listed_proofs
from verify.run.results import Memory, ReferenceAgreement, Result, Verdict
from verify.search.check_trial import CheckTrial
from verify.search.encoding import numbers_of
from verify.search.formula_trial import FormulaTrial, tightness_of
from verify.search.mutants.hunt import Hunt
from verify.search.settings import Settings
from verify.search.stored_witnesses import (
    audit_memory,
    audit_settings,
    recall_refutation,
    refuting,
    storable,
    usable,
)
from verify.search.tally import Tally
from verify.search.trial import Trial, explain_exception
from verify.syntax.typesetting import typeset

# How much harder the search tries before it concedes that an expected refutation is not there.
_PERSISTENCE = 4


def examine(claim: Claim, settings: Settings | None = None) -> Result:
    """The verdict on `claim`, with its evidence. Coq proofs are listed, and left for the runner to check."""
    settings = settings or Settings()
    started = time.perf_counter()
    if claim.examiner:
        audited: Result = claim.examiner(claim, audit_settings(claim.id, settings))
        if settings.memories is not None:
            audited.memory = audit_memory(audited)
        audited.seconds = round(time.perf_counter() - started, 3)
        return audited
    trials = _try_formula(claim, settings) if claim.is_formula else _try_check(claim, settings)
    memory = None if settings.memories is None else usable(claim, settings.memories.get(claim.id, Memory()))
    if memory and claim.expected == "refuted":
        recall_refutation(claim, trials, memory.witness)
    result = _weigh(claim, trials)
    hunt = Hunt(claim, trials, settings, memory or Memory())
    formula_trials = [trial for trial in trials if isinstance(trial, FormulaTrial)]
    if result.verdict is Verdict.TESTED:
        result.tightness = tightness_of(formula_trials)
        if settings.budget.mutant_work and claim.expected == "holds":
            result.mutants = hunt.detection_power()
    if memory:
        result.memory = Memory(memory.statement)
        if claim.expected == "holds" and result.verdict in (Verdict.TESTED, Verdict.UNDECIDED):
            result.memory.mutants, result.memory.escaped = hunt.remembered()
        elif settings.accepting and result.status == 0 and result.counterexample:
            is_current = refuting(claim, memory.witness)
            result.memory.witness = memory.witness if is_current else storable(claim, result.counterexample)
    if claim.is_formula and settings.proofs and result.verdict not in (Verdict.ERROR, Verdict.VACUOUS):
        attempt_proofs(result, formula_trials, settings.budget.proof_work)
        weigh_proofs(result)
    formulas = (formula for trial in formula_trials for _, formula in trial.formulas)
    result.proofs += listed_proofs(claim, next(formulas, None))
    result.typeset = typeset(formula_trials)
    result.seconds = round(time.perf_counter() - started, 3)
    return result


@contextmanager
def _blaming(trial: Trial) -> Iterator[None]:
    try:
        yield
    except (Exception, SystemExit) as error:
        trial.error = explain_exception(error)


def _try_check(claim: Claim, settings: Settings) -> Sequence[Trial]:
    trials = [CheckTrial(claim, kind, settings) for kind in claim.kinds]
    for trial in trials:
        with _blaming(trial):
            trial.run()
    return trials


def _try_formula(claim: Claim, settings: Settings) -> Sequence[Trial]:
    trials = [FormulaTrial(claim, kind, settings) for kind in claim.kinds]
    for trial in trials:
        with _blaming(trial):
            trial.prepare()
    closed_kinds = sum(trial.cost is Cost.CLOSED for trial in trials)
    for trial in trials:
        if not trial.error:
            with _blaming(trial):
                trial.run(closed_kinds)
    for trial in trials if claim.expected == "refuted" else ():
        if not any(other.failure or other.error for other in trials):
            with _blaming(trial):
                trial.run(closed_kinds, effort=_PERSISTENCE)
    deciding = _deciding(claim, trials)
    assert isinstance(deciding, FormulaTrial)
    with _blaming(deciding):
        deciding.shrink()
    return trials


def _deciding(claim: Claim, trials: Sequence[Trial]) -> Trial:
    """The first kind with the gravest verdict. An expected refutation must not hide an error."""
    grave = (
        [Verdict.REFUTED, Verdict.ERROR] if claim.expected == "holds" else [Verdict.ERROR, Verdict.REFUTED]
    )
    order = [*grave, Verdict.UNDECIDED, Verdict.VACUOUS, Verdict.TESTED]
    return min(trials, key=lambda trial: order.index(trial.result().verdict))


def _weigh(claim: Claim, trials: Sequence[Trial]) -> Result:
    kinds = {trial.kind: trial.result() for trial in trials}
    deciding = _deciding(claim, trials)
    verdict, reason = kinds[deciding.kind].verdict, kinds[deciding.kind].reason
    if verdict is Verdict.VACUOUS and any(kind.verdict is not verdict for kind in kinds.values()):
        verdict = Verdict.UNDECIDED
    named = list(kinds) != [ANY_KIND]
    result = Result.of(claim, verdict, f"in {deciding.kind}, {reason}" if named and reason else reason)

    total = Tally()
    for trial in trials:
        total.merge(trial.tally)
    result.cases, result.reach = total.counts, total.reach
    if named:
        result.kinds = kinds
        result.families = {name: kind.cases.decided for name, kind in kinds.items()}
    if total.agreement:
        result.agreement_bits = total.agreement[0], total.agreement[1]
    digits = [number for trial in trials for number in trial.reference_digits]
    result.reference = ReferenceAgreement(len(digits), min(digits, default=None))
    if deciding.counterexample:
        result.counterexample = deciding.counterexample
        result.witness = numbers_of(deciding.structure) | deciding.counterexample.point
        if verdict is Verdict.REFUTED and deciding.failing_case:
            result.counterexample.script = certificate(claim, *deciding.failing_case, result.counterexample)
    return result

"""Tries the automatic provers on a formula, and weighs proofs against the verdict of the tests."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence

from verify.engine import heartbeat
from verify.engine.claims import ANY_KIND
from verify.engine.formula import Formula
from verify.engine.formula_trial import FormulaTrial
from verify.engine.results import Proof, Result, Verdict
from verify.engine.trial import described
from verify.provers import exhaustive, interval, symbolic
from verify.provers.goal import Goal, NotProved

# The cheapest first.
PROVERS: dict[str, Callable[[Goal, int], None]] = {
    "exhaustive": exhaustive.prove,
    "symbolic": symbolic.prove,
    "interval": interval.prove,
}


def goal_of(formula: Formula) -> Goal:
    variables = [(variable.value, variable.domain) for variable in formula.variables]
    return Goal(variables, formula.assumptions, formula.conclusion)


def _first_to_prove(formula: Formula, work: int, reasons: dict[str, str]) -> str | None:
    for method, prove in PROVERS.items():
        heartbeat.count += 1
        try:
            prove(goal_of(formula), work)
            return method
        except NotProved as reason:
            reasons.setdefault(method, str(reason))
    return None


def attempt_proofs(result: Result, trials: Sequence[FormulaTrial], work: int) -> None:
    """Try each kind at its simplest structure, or at all of them where there are no others."""
    proved: defaultdict[str, list[str]] = defaultdict(list)
    is_whole = bool(trials)
    for trial in trials:
        tried = trial.formulas if trial.has_all_structures else trial.formulas[:1]
        is_whole &= trial.has_all_structures and bool(tried)
        for structure, formula in tried:
            method = _first_to_prove(formula, work // len(trials) // len(tried), result.proof_attempts)
            if method is None:
                is_whole = False
                break
            setting = ", ".join(f"{name} = {value}" for name, value in described(structure).items())
            proved[method].append(setting or trial.kind)
    for method, settings in proved.items():
        result.proof_attempts.pop(method, None)
        alone = is_whole and len(proved) == 1
        scope = "the whole domain" if alone or settings == [ANY_KIND] else "for " + "; ".join(settings)
        result.proofs.append(Proof(method, "checked", scope, whole=is_whole))


def weigh_proofs(result: Result) -> None:
    """Let a proof of the whole claim decide the verdict, and a failed or contradicted one make it an error."""
    failed = [proof for proof in result.proofs if proof.status == "failed"]
    whole = [proof for proof in result.proofs if proof.status == "checked" and proof.whole]
    has_no_value = result.verdict is Verdict.ERROR and result.reason.startswith("a side is undefined")
    if whole and (result.verdict is Verdict.REFUTED or has_no_value):
        result.verdict = Verdict.ERROR
        result.reason = (
            f"INTERNAL ERROR: this claim has both a {whole[0].method} proof and a counterexample. "
            "Trust neither, and please report it."
        )
    elif failed and result.status == 0:
        result.verdict, result.reason = (
            Verdict.ERROR,
            f"its {failed[0].method} proof failed: {failed[0].reason}",
        )
    elif whole and result.verdict in (Verdict.TESTED, Verdict.UNDECIDED) and not result.timed_out:
        result.verdict, result.reason = Verdict.PROVED, ""

"""The evidence for a claim in one sentence: what was proved, and what was only tested."""

from __future__ import annotations

from collections.abc import Iterator

from verify.kernel.verdict import Verdict
from verify.report.dependencies import ON_THE_BOUNDARY
from verify.report.document import Run
from verify.report.plain_text import counted, is_unmatched
from verify.run.results import Result

_NO_ANSWER = {
    Verdict.UNDECIDED: "the run could not tell whether it is true",
    Verdict.VACUOUS: "no case that was tried meets its hypotheses, so nothing is known of it",
    Verdict.ERROR: "it could not be checked, so nothing is known of it",
}


def _cases(result: Result) -> str:
    families = {name for kind in result.tried_on.values() for name, cases in kind.items() if cases.decided}
    spread = f" from {counted(len(families), 'family', 'families')}" * bool(families)
    return counted(result.cases.decided, "input" if result.audit else "case") + spread


def _of_an_audit(result: Result) -> str:
    found = result.faults
    if not found:
        fixed = ", but a fault that is listed as known is gone" * (result.verdict is Verdict.REFUTED)
        return f"the function was only tested, and shows no fault that counts on {_cases(result)}{fixed}"
    known = sum(finding.known for finding in found)
    accepted = f", {known} of them accepted as known" * bool(known)
    return f"the function has {counted(len(found), 'fault')}{accepted}, found by trying {_cases(result)}"


def _main_clause(result: Result) -> str:
    if result.verdict in _NO_ANSWER:
        return _NO_ANSWER[result.verdict]
    if result.audit:
        lesser = len(result.audit.findings) - len(result.faults)
        besides = f"; {counted(lesser, 'finding is', 'findings are')} no fault unless the audit is strict"
        return _of_an_audit(result) + besides * bool(lesser)
    if result.verdict is Verdict.PROVED:
        prover = result.checker or "a checker that was not recorded"
        return f"{prover} proved the whole of this statement"
    if result.verdict is Verdict.TESTED:
        surprise = ", although it was expected to be false" * bool(result.status)
        return f"it is not proved, only tested: it held in {_cases(result)}{surprise}"
    if result.example_for:
        return "a counterexample breaks it, which shows that the dropped hypothesis is needed"
    return "it is false, as a counterexample shows"


def _other_proofs(result: Result) -> Iterator[str]:
    """The proofs that fall short of a verdict."""
    for proof in result.proofs if result.verdict is not Verdict.PROVED else ():
        if proof.is_about_the_claim and not proof.refutes:
            yield f"{'Coq' if proof.method == 'coq' else 'an automatic prover'} proved only special cases"
        elif proof.status == "not-run":
            yield "a proof that comes with it was not run"
        elif proof.status == "checked" and is_unmatched(proof) and result.verdict is not Verdict.REFUTED:
            yield "Coq accepted a related theorem, which does not count, as it is not matched to this one"


def _boundary_clause(result: Result, run: Run) -> str:
    subject = "the boundary cases, which this statement leaves out,"
    if not (boundary := run.steps.boundary(result)):
        is_absent = any(claim.id == result.id + ON_THE_BOUNDARY for claim in run.left_out)
        return f"{subject} are not in this run" * is_absent
    if not boundary.covers:
        subject = "the boundary cases, which neither this statement nor its source includes,"
    fates = {
        Verdict.PROVED: "are proved separately",
        Verdict.TESTED: f"were only tested, and held in {_cases(boundary)}",
        Verdict.REFUTED: "are false",
    }
    return f"{subject} {fates.get(boundary.verdict, 'got no answer')}"


def evidence(result: Result, run: Run) -> str:
    """The sentence for `result`, which takes in its claim `<id>-on-the-boundary`."""
    clauses = [_main_clause(result), *dict.fromkeys(_other_proofs(result)), _boundary_clause(result, run)]
    sentence = "; ".join(filter(None, clauses))
    return f"{sentence[0].upper()}{sentence[1:]}."

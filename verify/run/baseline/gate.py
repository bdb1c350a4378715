"""Compares results with a baseline, and makes the next baseline of them."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from verify.kernel.evidence import Proof
from verify.kernel.verdict import Verdict
from verify.run.audit_findings import Finding
from verify.run.baseline.file import Accepted, Baseline
from verify.run.results import Result, exit_status
from verify.search.settings import Settings

REGRESSED, NOT_COMPARED, NOTE = 1, 3, 0
_LABELS = {REGRESSED: "regressed", NOT_COMPARED: "not compared", NOTE: "note"}
_FATES = {"survived": "now survives", "undefined": "now has no value", "gone": "is gone"}


@dataclass(frozen=True)
class Change:
    id: str
    # One of: new, gone, verdict, statement, family, mutant, proof, finding, fixed, time.
    sort: str
    status: int
    message: str

    def __str__(self) -> str:
        return f"{_LABELS[self.status]}: {self.id}: {self.message}"


@dataclass(frozen=True)
class Comparison:
    file: str
    # The gravest last.
    changes: list[Change]
    # How many claims were in both, and how many of their stored mutants were refuted again.
    claims: int
    mutants: int

    @property
    def status(self) -> int:
        return exit_status(change.status for change in self.changes)

    @property
    def headline(self) -> str:
        statuses = [change.status for change in self.changes]
        found = [f"{n} regression{'s' * (n != 1)}" for n in [statuses.count(REGRESSED)] if n]
        found += [f"{n} not compared" for n in [statuses.count(NOT_COMPARED)] if n]
        scope = f"claims: {self.claims}, mutants refuted again: {self.mutants}"
        return f"Against {self.file}: {', '.join(found) or 'no regression'} ({scope})."


def _name(proof: Proof) -> str:
    return f"{proof.file}: {proof.theorem}"


def _coq_proofs(result: Result) -> dict[str, Proof]:
    return {_name(proof): proof for proof in result.proofs if proof.method == "coq"}


def _lacks_only_a_run(result: Result, settings: Settings) -> bool:
    """Whether a proof that was not run could still make it `proved`."""
    skipped = not settings.proofs or any(p.whole and p.status == "not-run" for p in result.proofs)
    return skipped and result.verdict in (Verdict.TESTED, Verdict.UNDECIDED)


def _verdict_changes(old: Accepted, result: Result, settings: Settings) -> Iterator[Change]:
    words = f"it was {old.verdict}, and is now {result.verdict}"
    if result.timed_out:
        yield Change(result.id, "time", NOT_COMPARED, "a time limit was hit")
    if result.verdict is old.verdict or (result.timed_out and result.verdict is Verdict.UNDECIDED):
        return
    if (old.verdict, result.verdict) == (Verdict.TESTED, Verdict.PROVED):
        yield Change(result.id, "verdict", NOTE, words)
    elif old.verdict is Verdict.PROVED and _lacks_only_a_run(result, settings):
        yield Change(result.id, "proof", NOT_COMPARED, "it was proved, and its proof was not run")
    elif result.awaits_proof:
        yield Change(result.id, "proof", NOT_COMPARED, result.reason)
    elif not (result.audit and result.verdict is Verdict.REFUTED):
        yield Change(result.id, "verdict", REGRESSED, words)


def _proof_changes(old: Accepted, result: Result) -> Iterator[Change]:
    proofs = _coq_proofs(result)
    for name in old.proofs:
        if name not in proofs or proofs[name].status == "failed":
            fate = "fails" if name in proofs else "is gone"
            yield Change(result.id, "proof", REGRESSED, f"the proof {name} {fate}")
        elif proofs[name].status == "not-run":
            reason = proofs[name].reason
            yield Change(result.id, "proof", NOT_COMPARED, f"the proof {name} was not run: {reason}")


def _evidence_changes(old: Accepted, result: Result) -> Iterator[Change]:
    if result.memory is None:
        # Its process gave no result, as its verdict says.
        return
    if result.memory.statement != old.memory.statement:
        yield Change(result.id, "statement", REGRESSED, "its statement or its domain changed")
    if gone := [name for name in old.families if name not in result.families]:
        yield Change(result.id, "family", REGRESSED, f"it no longer covers {', '.join(gone)}")
    for name, fate in result.memory.escaped.items():
        yield Change(result.id, "mutant", REGRESSED, f'the mutant "{name}" was refuted, and {_FATES[fate]}')


def _open_findings(result: Result) -> list[Finding]:
    return (
        [f for f in result.audit.findings if f.fails and (f.in_baseline or not f.known)]
        if result.audit
        else []
    )


def _audit_changes(old: Accepted, result: Result) -> list[Change]:
    if (
        result.audit is None
        or result.verdict is Verdict.ERROR
        or (result.audit.doubt and not _open_findings(result))
    ):
        return []
    accepted = old.memory.audit["findings"] if old.memory.audit else {}
    changes, findings = [], _open_findings(result)
    for finding in findings:
        limit = accepted.get(finding.identity)
        if limit is None:
            changes.append(Change(result.id, "finding", REGRESSED, f"a new finding: {finding.identity}"))
        elif finding.is_worse_than(limit):
            growth = f"from 2^{limit} to 2^{math.ceil(finding.severity)} ulps"
            changes.append(Change(result.id, "finding", REGRESSED, f"{finding.identity} grew {growth}"))
    unseen = accepted.keys() - {finding.identity for finding in findings}
    for identity in () if result.timed_out else sorted(unseen):
        changes.append(
            Change(result.id, "fixed", REGRESSED, f"{identity} no longer fails: accept again, to remove it")
        )
    return changes


def compare(
    baseline: Baseline, file: str, results: Sequence[Result], gone: Iterable[str], settings: Settings
) -> Comparison:
    """What changed."""
    changes = [Change(id, "gone", REGRESSED, "the claim is gone") for id in gone]
    claims = mutants = 0
    for result in results:
        if (old := baseline.get(result.id)) is None:
            changes.append(Change(result.id, "new", NOTE, "it is not in the baseline"))
            continue
        changes += _audit_changes(old, result)
        changes += _verdict_changes(old, result, settings)
        changes += [*_evidence_changes(old, result), *_proof_changes(old, result)]
        claims += 1
        mutants += len(old.memory.mutants.keys() & result.memory.mutants) if result.memory else 0
    changes.sort(key=lambda change: (NOTE, NOT_COMPARED, REGRESSED).index(change.status))
    return Comparison(file, changes, claims, mutants)


def accept(old: Accepted | None, result: Result, settings: Settings) -> Accepted | None:
    """The entry for `result`, unless it failed. What `old` had and this run could not check is kept."""
    findings = _open_findings(result)
    if result.status or result.timed_out or result.memory is None:
        return None
    ran = (old and old.memory.audit) or {"seed": settings.seed, "profile": settings.profile}
    sizes = {finding.identity: math.ceil(finding.severity) for finding in findings}
    memory = replace(result.memory, escaped={}, audit=ran | {"findings": sizes} if sizes else None)
    proofs = [
        name
        for name, proof in _coq_proofs(result).items()
        if proof.status == "checked" or (old and name in old.proofs)
    ]
    stays_proved = old and old.verdict is Verdict.PROVED and _lacks_only_a_run(result, settings)
    return Accepted(Verdict.PROVED if stays_proved else result.verdict, memory, list(result.families), proofs)

"""Compares results with a baseline, and makes the next baseline of them."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from verify.kernel.evidence import Proof
from verify.kernel.verdict import Verdict
from verify.run.audit_findings import SuiteTerms
from verify.run.baseline.file import Accepted, Baseline
from verify.run.results import Result, exit_status
from verify.search.settings import Settings

REGRESSED, NOT_COMPARED, NOTE = 1, 3, 0
_LABELS = {REGRESSED: "regressed", NOT_COMPARED: "not compared", NOTE: "note"}
# Format 1 does not record them. These are of the claims of its release whose text has not changed since.
_BUILT_IN_OF_FORMAT_1 = ["b96a1b46f624c142", "d3be5d2ef7e58069"]
_FATES = {"survived": "now survives", "undefined": "now has no value", "gone": "is gone"}


@dataclass(frozen=True)
class Change:
    """One way in which a claim differs from its entry."""

    id: str
    # One of: new, gone, verdict, statement, family, mutant, proof, finding, fixed, time, format.
    sort: str
    status: int
    message: str

    def __str__(self) -> str:
        return f"{_LABELS[self.status]}: {self.id}: {self.message}"


@dataclass(frozen=True)
class Comparison:
    """How a run differs from a baseline."""

    file: str
    # The gravest last.
    changes: list[Change]
    # How many claims were in both, and how many of their stored mutants were refuted again.
    claims: int
    mutants: int

    @property
    def status(self) -> int:
        """The exit status of the gravest change."""
        return exit_status(change.status for change in self.changes)

    @property
    def headline(self) -> str:
        """The totals, in one sentence."""
        statuses = [change.status for change in self.changes]
        found = [f"{n} regression{'s' * (n != 1)}" for n in [statuses.count(REGRESSED)] if n]
        found += [f"{n} not compared" for n in [statuses.count(NOT_COMPARED)] if n]
        scope = f"claims: {self.claims}, mutants refuted again: {self.mutants}"
        return f"Against {self.file}: {', '.join(found) or 'no regression'} ({scope})."


def _coq_proofs(result: Result) -> dict[str, Proof]:
    """Those that come with the claim. Of a proof that a search found, only the verdict is compared."""
    attached = (proof for proof in result.proofs if proof.method == "coq" and not proof.source)
    return {f"{proof.file}: {proof.theorem}": proof for proof in attached}


def _unrecorded(result: Result, what: str) -> Change:
    """A note on what an entry from format 1 cannot be compared in."""
    return Change(result.id, "format", NOTE, f"the baseline does not record {what}: accept again")


def _lacks_only_a_run(result: Result, settings: Settings) -> bool:
    """Whether a proof that was not run could still make it `proved`."""
    skipped = not settings.proofs or any(p.whole and p.status == "not-run" for p in result.proofs)
    return skipped and result.verdict in (Verdict.TESTED, Verdict.UNDECIDED)


def _verdict_changes(old: Accepted, result: Result, settings: Settings) -> Iterator[Change]:
    words = f"it was {old.verdict}, and is now {result.verdict}"
    if result.timed_out:
        yield Change(result.id, "time", NOT_COMPARED, "a time limit was hit, or the run was interrupted")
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
        elif name not in old.theorems:
            yield _unrecorded(result, f"what {name} states")
        elif proofs[name].digest != old.theorems[name]:
            message = f"the statement of {name} changed, or a definition that it reaches"
            yield Change(result.id, "proof", REGRESSED, message)


def _suite_changes(old: Accepted, result: Result, terms: SuiteTerms | None) -> Iterator[Change]:
    if terms and old.suite:
        if terms.domain != old.suite.domain:
            yield Change(result.id, "statement", REGRESSED, "its domain, dtype or roundings changed")
        if kinds := [kind for kind in terms.known if kind not in old.suite.known]:
            yield Change(result.id, "finding", REGRESSED, f"a known fault now excuses {' and '.join(kinds)}")
    elif terms:
        yield _unrecorded(result, "the domain and the known faults of its suite")


def _evidence_changes(old: Accepted, result: Result) -> Iterator[Change]:
    if result.memory is None:
        # Its process gave no result, as its verdict says.
        return
    has_same_ranges = old.memory.ranges in (result.memory.ranges, "")
    accepted_texts = [old.memory.built_in] if old.memory.built_in else _BUILT_IN_OF_FORMAT_1
    if has_same_ranges and result.memory.built_in not in ("", *accepted_texts):
        # Its mutants went with the old text.
        yield Change(
            result.id, "statement", NOTE, "this release states the built-in claim anew: accept again"
        )
        return
    if result.memory.statement != old.memory.statement or not has_same_ranges:
        yield Change(result.id, "statement", REGRESSED, "its statement or its domain changed")
    if gone := [name for name in old.families if name not in result.families]:
        yield Change(result.id, "family", REGRESSED, f"it no longer covers {', '.join(gone)}")
    for name, fate in result.memory.escaped.items():
        yield Change(result.id, "mutant", REGRESSED, f'the mutant "{name}" was refuted, and {_FATES[fate]}')


def _audit_changes(old: Accepted, result: Result) -> Iterator[Change]:
    faults = result.faults
    if result.audit is None or result.verdict is Verdict.ERROR or (result.audit.doubt and not faults):
        return
    accepted = old.memory.audit["findings"] if old.memory.audit else {}
    for finding in faults:
        limit = accepted.get(finding.identity)
        is_excused = finding.known and not finding.in_baseline
        # An entry without an origin is from format 1, which left out what `known_fault` excuses.
        if limit is None and is_excused and not old.origin:
            yield _unrecorded(result, f"the known fault {finding.identity}")
        elif limit is None:
            excuse = ", though a known fault excuses it" * is_excused
            yield Change(result.id, "finding", REGRESSED, f"a new finding: {finding.identity}{excuse}")
        elif finding.is_worse_than(limit):
            growth = f"from 2^{limit} to 2^{math.ceil(finding.severity)} ulps"
            yield Change(result.id, "finding", REGRESSED, f"{finding.identity} grew {growth}")
    if result.audit.decline:
        yield Change(result.id, "finding", REGRESSED, result.audit.decline)
    elif not old.memory.inputs:
        yield _unrecorded(result, "the inputs at which the function was right")
    unseen = accepted.keys() - {finding.identity for finding in faults}
    for identity in () if result.timed_out else sorted(unseen):
        yield Change(result.id, "fixed", REGRESSED, f"{identity} no longer fails: accept again, to remove it")


def compare(
    baseline: Baseline,
    file: str,
    results: Sequence[Result],
    gone: Iterable[Change],
    settings: Settings,
    suites: Mapping[str, SuiteTerms],
) -> Comparison:
    """How `results` differ from `baseline`. `gone` has the changes of the claims that the run lacks."""
    changes = list(gone)
    claims = mutants = 0
    for result in results:
        if (old := baseline.get(result.id)) is None:
            changes.append(Change(result.id, "new", NOTE, "it is not in the baseline"))
            continue
        changes += _audit_changes(old, result)
        changes += _suite_changes(old, result, suites.get(result.id))
        changes += _verdict_changes(old, result, settings)
        changes += [*_evidence_changes(old, result), *_proof_changes(old, result)]
        claims += 1
        mutants += len(old.memory.mutants.keys() & result.memory.mutants) if result.memory else 0
    changes.sort(key=lambda change: (NOTE, NOT_COMPARED, REGRESSED).index(change.status))
    return Comparison(file, changes, claims, mutants)


def accept(old: Accepted | None, result: Result, settings: Settings) -> Accepted | None:
    """The entry for `result`, unless it failed. What `old` had and this run could not check is kept."""
    if result.status or result.timed_out or result.memory is None:
        return None
    ran = (old and old.memory.audit) or {"seed": settings.seed, "profile": settings.profile}
    sizes = {finding.identity: math.ceil(finding.severity) for finding in result.faults}
    memory = replace(result.memory, escaped={}, audit=ran | {"findings": sizes} if sizes else None)
    old = old or Accepted(result.verdict, memory)
    digests = {
        name: proof.digest or old.theorems.get(name, "")
        for name, proof in _coq_proofs(result).items()
        if proof.status == "checked" or name in old.proofs
    }
    stays_proved = old.verdict is Verdict.PROVED and _lacks_only_a_run(result, settings)
    verdict = Verdict.PROVED if stays_proved else result.verdict
    theorems = {name: digest for name, digest in digests.items() if digest}
    return Accepted(verdict, memory, list(result.families), list(digests), theorems=theorems)

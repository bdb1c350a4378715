"""What a run finds out about a claim. `dataclasses.asdict` of a `Result` is its entry in results.json."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from verify.kernel.evidence import Counterexample, Counts, Evidence, KindEvidence, Proof, Reach
from verify.kernel.statement import ANY_KIND, Expectation
from verify.kernel.verdict import Verdict, exit_status_of, rule
from verify.prove.refutations.certificate import with_origin
from verify.run.audit_findings import AuditResult, Finding
from verify.run.claims import Claim, Erratum
from verify.run.guard.process import Stopped
from verify.run.paper.records import PassageResult
from verify.run.plots import Plot
from verify.search.families_tried import FamilyCases
from verify.search.points.slack import Tightness
from verify.search.settings import Memory
from verify.syntax.paper.source.text import Place
from verify.syntax.typeset.statements import Typeset


@dataclass
class KindResult:
    verdict: Verdict
    cases: Counts
    reach: dict[str, Reach]
    reason: str = ""


@dataclass
class ReferenceAgreement:
    values: int = 0
    digits: int | None = None


@dataclass(frozen=True)
class Examination:
    """All that was found out about a claim, before any verdict."""

    evidence: Evidence
    # The fields of its `Result` that have no bearing on the verdict.
    details: Mapping[str, Any] = field(default_factory=dict)
    # Added to the reason.
    remark: str = ""
    # A suite with a known fault is expected to fail, but not by another fault.
    expected: Expectation | None = None
    # An audit's statement names the precision, which only a call shows.
    statement: str = ""
    # What a baseline is to keep of an audit's inputs.
    graded_inputs: list[dict[str, Any]] = field(default_factory=list)
    # While a proof is sought or checked: the verdict on the cases, and what goes on.
    stage: str = ""

    @classmethod
    def stopped(cls, why: Stopped, so_far: Examination | None = None) -> Examination:
        """Of a claim that was not judged to its end. It keeps what `so_far` decided, and is never a pass."""
        doubt = why.budget or "the run was interrupted"
        if why.timeout:
            doubt = f"one case took over {why.timeout:g} s, so the claim was stopped"
        found = so_far or cls(Evidence({}))
        kinds = {
            name: replace(
                kind,
                witness=None if why.death else kind.witness,
                error=why.death or kind.error,
                doubt=doubt,
                is_proved=False,
            )
            # The first kind gives the reason, which is then about the whole claim.
            for name, kind in {ANY_KIND: KindEvidence(), **found.evidence.kinds}.items()
        }
        cases = found.details.get("cases", Counts())
        return cls(Evidence(kinds, was_stopped=not why.death), {"cases": cases})

    @classmethod
    def failed(cls, error: str) -> Examination:
        return cls(Evidence({ANY_KIND: KindEvidence(error=error)}))

    def with_details(self, **details: Any) -> Examination:
        return replace(self, details={**self.details, **details})


@dataclass(frozen=True)
class Result:
    """The verdict on a claim, with its evidence."""

    id: str
    verdict: Verdict
    expected: Expectation
    source: str
    statement: str
    covers: list[str]
    reason: str = ""
    uses: list[str] = field(default_factory=list)
    erratum: Erratum | None = None
    reconstructed: bool = False
    asymptotic: str = ""
    names: list[str] = field(default_factory=list)
    main: bool = False
    example_for: str = ""
    families: dict[str, int] = field(default_factory=dict)
    cases: Counts = field(default_factory=Counts)
    witness: dict[str, Any] | None = None
    counterexample: Counterexample | None = None
    reach: dict[str, Reach] = field(default_factory=dict)
    tightness: Tightness | None = None
    kinds: dict[str, KindResult] = field(default_factory=dict)
    # By kind, and then by the name of each family that its structures held.
    tried_on: dict[str, dict[str, FamilyCases]] = field(default_factory=dict)
    # The fewest and the most bits to which the sides of an identity agreed.
    agreement_bits: tuple[int, int] | None = None
    reference: ReferenceAgreement = field(default_factory=ReferenceAgreement)
    mutants: dict[str, Any] = field(default_factory=lambda: {"tried": 0, "refuted": 0})
    proofs: list[Proof] = field(default_factory=list)
    # Of `proved`: what checked the proof.
    checker: str = ""
    # Whether it is `undecided` only because a proof was not run.
    awaits_proof: bool = False
    # Why each search for a proof that was tried gave up.
    proof_attempts: dict[str, str] = field(default_factory=dict)
    audit: AuditResult | None = None
    typeset: Typeset | None = None
    plot: Plot | None = None
    # Why a claim that has a plot shows none.
    plot_failure: str = ""
    # Where to get the claim again: {"catalogue": True}, {"path": ...} or {"typed": {...}}.
    origin: dict[str, Any] = field(default_factory=dict)
    # Only in a run with a baseline.
    memory: Memory | None = None
    timed_out: bool = False
    rerun: str = ""
    # The commands that check the witness again, once it is saved.
    replay: list[str] = field(default_factory=list)
    seconds: float = 0.0
    # Of a paper: the label of the statement, and for a relation in its proof the number of that.
    label: str = ""
    place: Place | None = None
    step: int | None = None
    passage: PassageResult | None = None

    @classmethod
    def of(
        cls, claim: Claim, examination: Examination, origin: dict[str, Any] | None = None, rerun: str = ""
    ) -> Result:
        """The result that the kernel's ruling on the evidence gives."""
        claim = replace(claim, expected=examination.expected or claim.expected)
        evidence, ruling = examination.evidence, rule(claim, examination.evidence)
        witness = evidence.kinds[ruling.kind].witness
        kinds = {
            name: KindResult(ruling.kinds[name].verdict, kind.counts, kind.reach, ruling.kinds[name].reason)
            for name, kind in evidence.kinds.items()
            if name != ANY_KIND
        }
        return cls(
            claim.id,
            ruling.verdict,
            claim.expected,
            claim.source,
            examination.statement or claim.statement,
            list(claim.covers),
            "; ".join(filter(None, [ruling.reason, examination.remark])),
            list(claim.uses),
            claim.erratum,
            claim.reconstructed,
            claim.asymptotic,
            list(claim.names),
            claim.main,
            claim.example_for,
            families={name: kind.cases.decided for name, kind in kinds.items()},
            witness=witness.values if witness else None,
            counterexample=with_origin(witness.example, origin or {})
            if witness and witness.example
            else None,
            kinds=kinds,
            proofs=list(evidence.proofs),
            checker=ruling.checker,
            awaits_proof=ruling.awaits_proof,
            origin=origin or {},
            timed_out=evidence.timed_out,
            rerun=rerun,
            **examination.details,
        )

    @property
    def faults(self) -> list[Finding]:
        """The findings that fail an audit, or would if nothing excused them."""
        return [finding for finding in self.audit.findings if finding.fails] if self.audit else []

    @property
    def status(self) -> int:
        """The exit status: 0 as expected, 1 the opposite of what is expected, 3 no answer."""
        return exit_status_of(self.verdict, self.expected)


def exit_status(statuses: Iterable[int]) -> int:
    """A definite failure outranks a missing answer."""
    seen = set(statuses)
    return 1 if 1 in seen else 3 if 3 in seen else 0

"""What a run finds out about a claim. `dataclasses.asdict` of a `Result` is its entry in results.json."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, Literal, TypeAlias

from verify.run.audit_findings import AuditResult
from verify.run.claims import Claim, Erratum, Expectation
from verify.run.plots import Plot

# Of a stored counterexample. Every later release must read every earlier one.
WITNESS_FORMAT = 1


class Verdict(StrEnum):
    PROVED = "proved"
    TESTED = "tested"
    REFUTED = "refuted"
    UNDECIDED = "undecided"
    VACUOUS = "vacuous"
    ERROR = "error"


@dataclass
class Counts:
    decided: int = 0
    ties: int = 0  # among the decided: identities whose sides agree to 128 bits or more
    broken: int = 0  # among the decided
    undecided: int = 0
    discarded: int = 0
    trivial: int = 0


@dataclass
class Reach:
    """The least and the greatest value of a variable, over the decided cases and over the undecided ones."""

    decided: tuple[str, str] | None = None
    undecided: tuple[str, str] | None = None


@dataclass
class Counterexample:
    """A case that breaks a claim, or at which it has no value."""

    kind: str
    # The structure for people, and as data that can be judged again.
    setting: dict[str, str]
    structure: dict[str, Any]
    point: dict[str, Any]
    # The part of the conclusion that fails and, if that is a relation, its sides.
    part: str | None = None
    relation: str | None = None
    left: str | None = None
    right: str | None = None
    # A standalone script that confirms a refutation, where there can be one.
    script: str | None = None
    format: int = WITNESS_FORMAT


@dataclass
class Tightness:
    """The smallest slack found for an inequality that holds, and where."""

    part: str
    slack: str
    point: dict[str, Any]
    kind: str = ""
    setting: dict[str, str] = field(default_factory=dict)


@dataclass
class Proof:
    method: str
    status: Literal["checked", "failed", "not-run"]
    scope: str
    # Whether it covers the whole stated domain, which makes the verdict `proved`.
    whole: bool = False
    reason: str = ""
    # Whether it proves a counterexample.
    refutes: bool = False
    # Of a Coq proof: where it is, and its statement as Coq prints it.
    file: str = ""
    theorem: str = ""
    statement: str = ""
    # Whether Coq checked it against a statement generated from the claim. If not, the reader compares them.
    generated: bool = False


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


@dataclass
class Typeset:
    """A formula at one structure. Each line is MathML."""

    setting: dict[str, str]
    domains: list[str]
    hypotheses: list[str]
    conclusions: list[str]


# A witness as its "kind", "drawn" parameters and "point"; if it is no data, the "seed" that finds one.
Stored: TypeAlias = dict[str, Any]


@dataclass
class Memory:
    """What a baseline keeps of a claim, so that the next run need not be as lucky as the last."""

    # The digest of the statement.
    statement: str = ""
    # Of an expected refutation.
    witness: Stored | None = None
    # The refuted mutants by name.
    mutants: dict[str, Stored | None] = field(default_factory=dict)
    # Those that the baseline has as refuted, and that now have "survived", or are "undefined" or "gone".
    escaped: dict[str, str] = field(default_factory=dict)
    # Of an audit with accepted faults: its "seed" and "profile", and the severity of its "findings".
    audit: dict[str, Any] | None = None


@dataclass
class Result:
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
    families: dict[str, int] = field(default_factory=dict)
    cases: Counts = field(default_factory=Counts)
    witness: dict[str, Any] | None = None
    counterexample: Counterexample | None = None
    reach: dict[str, Reach] = field(default_factory=dict)
    tightness: Tightness | None = None
    kinds: dict[str, KindResult] = field(default_factory=dict)
    # The fewest and the most bits to which the sides of an identity agreed.
    agreement_bits: tuple[int, int] | None = None
    reference: ReferenceAgreement = field(default_factory=ReferenceAgreement)
    mutants: dict[str, Any] = field(default_factory=lambda: {"tried": 0, "refuted": 0})
    proofs: list[Proof] = field(default_factory=list)
    # Why each automatic prover that was tried gave up.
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

    @classmethod
    def of(cls, claim: Claim, verdict: Verdict, reason: str = "") -> Result:
        return cls(
            claim.id,
            verdict,
            claim.expected,
            claim.source,
            claim.statement,
            list(claim.covers),
            reason,
            list(claim.uses),
            claim.erratum,
            claim.reconstructed,
            claim.asymptotic,
        )

    @property
    def status(self) -> int:
        """The exit status: 0 as expected, 1 the opposite of what is expected, 3 no answer."""
        if self.verdict not in (Verdict.PROVED, Verdict.TESTED, Verdict.REFUTED):
            return 3
        return 0 if (self.verdict is Verdict.REFUTED) == (self.expected == "refuted") else 1


def exit_status(statuses: Iterable[int]) -> int:
    """A definite failure outranks a missing answer."""
    seen = set(statuses)
    return 1 if 1 in seen else 3 if 3 in seen else 0

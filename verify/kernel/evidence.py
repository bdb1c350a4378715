"""What searches, audits and provers hand in. None of it is a verdict."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

# Of a stored counterexample. Every later release must read every earlier one.
WITNESS_FORMAT = 1
# The method of a proof whose certificates only the exact checker has replayed.
EXACT = "exact"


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


@dataclass(frozen=True)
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
    # Such as the law of its random variables. The first row of each has the heads.
    tables: list[list[list[str]]] = field(default_factory=list)


@dataclass(frozen=True)
class Proof:
    method: str
    status: Literal["checked", "failed", "not-run"]
    scope: str
    # Whether it covers the whole stated domain.
    whole: bool = False
    reason: str = ""
    # Whether it proves a counterexample.
    refutes: bool = False
    # Of a Coq proof: where it is, and its statement as Coq prints it.
    file: str = ""
    theorem: str = ""
    statement: str = ""
    # Once it is checked: a digest of that statement, and of the definitions that this reaches.
    digest: str = ""
    # Whether Coq checked it against a statement generated from the claim. If not, the reader compares them.
    generated: bool = False
    # Why it was not run.
    obstacle: Literal["", "no Coq", "switched off", "time"] = ""
    # The proof itself, in lines that a reader can check.
    steps: list[str] = field(default_factory=list, hash=False)
    # Of a proof from certificates: the text of its Coq file, where it has one.
    source: str = ""

    @property
    def is_about_the_claim(self) -> bool:
        """A prover is given the claim itself. A Coq theorem may say anything, unless it was matched."""
        return self.status == "checked" and (self.method != "coq" or self.generated)


@dataclass(frozen=True)
class Witness:
    """A case at which the claim certainly fails, or certainly has no value."""

    values: dict[str, Any] | None
    example: Counterexample | None = None
    has_value: bool = True
    # What a reader should know of it, such as which side is undefined.
    remark: str = ""
    # What its exact certificate printed, if that did not confirm it.
    denial: str = ""


@dataclass(frozen=True)
class KindEvidence:
    counts: Counts = field(default_factory=Counts)
    reach: dict[str, Reach] = field(default_factory=dict)
    # How many decided cases were asked for.
    wanted: int = 0
    # Whether every case was tried, from a list that the engine went through itself.
    exhausted: bool = False
    witness: Witness | None = None
    # What the claim raised, or where the reference disagrees.
    error: str = ""
    # A place where the claim may fail, although no witness shows it.
    doubt: str = ""
    why_undecided: str = ""
    # Whether an automatic prover covers all of this kind.
    is_proved: bool = False
    # Whether no case was found, in a domain that is not shown to be empty.
    may_have_unseen_points: bool = False


@dataclass(frozen=True)
class Evidence:
    kinds: Mapping[str, KindEvidence]
    proofs: tuple[Proof, ...] = ()
    # Whether the search was stopped, by the time limit or an interrupt.
    was_stopped: bool = False
    # Whether a proof that was not run keeps the claim from passing.
    requires_proofs: bool = False

    @property
    def timed_out(self) -> bool:
        return self.was_stopped or any(proof.obstacle == "time" for proof in self.proofs)

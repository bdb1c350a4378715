"""What an audit finds out about a function."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Literal

from verify.run.claims import Claim

AuditVerdict = Literal["agrees", "faulty", "undecided"]
# From the gravest to the slightest. The last is an error that only `max_ulps` objects to.
KINDS = ("non-finite", "wrong-value", "wrong-sign", "cancellation", "flushed", "inaccurate")


@dataclass
class Finding:
    """One example of a fault. Its kind and its region identify it from run to run."""

    kind: str
    region: str
    # By argument, each float as its `repr`; vectors and batches as lists.
    inputs: dict[str, Any]
    got: str
    expected: str
    # log2 of the largest error seen in this kind and region, in ulps, and at most 64.
    severity: float
    # Whether the options make it a fault. A known one is then accepted.
    fails: bool
    known: bool = False
    # The reason that `known_fault` gives.
    excuse: str = ""
    # Whether it is the baseline that accepts it.
    in_baseline: bool = False
    # A line of Python, and the source of a pytest test that fails until the fault is fixed.
    reproduce: str = ""
    test: str = ""

    @property
    def identity(self) -> str:
        """Its name in a baseline."""
        return f"{self.kind}, {self.region}"

    def is_worse_than(self, accepted: int) -> bool:
        """Machines differ in their last bits, so a finding may double before it counts as worse."""
        return self.severity > accepted + 1


@dataclass
class Sample:
    """A point of the plot of error against input."""

    # By argument; a vector is shown by its entry of least size that is not 0.
    inputs: dict[str, float]
    # At most 2^64, which also stands for a result that is not finite.
    ulps: float
    # The kind of the finding at this point, if there is one.
    kind: str = ""


@dataclass
class AuditResult:
    """The findings of an audit, and what they come to."""

    # "faulty" if a finding fails and is not known, or if a known fault is gone.
    verdict: AuditVerdict
    function: str
    formula: str
    dtype: str = "float64"
    findings: list[Finding] = field(default_factory=list)
    # The known faults that no longer show.
    fixed: list[str] = field(default_factory=list)
    # Why the search cannot vouch for the function, whatever becomes of its findings.
    doubt: str = ""
    samples: list[Sample] = field(default_factory=list)
    # How the function was called and judged, where the statement does not say.
    notes: list[str] = field(default_factory=list)
    # Where it is worse than at the inputs that a baseline stores.
    decline: str = ""


@dataclass(frozen=True)
class SuiteTerms:
    """What a claim of a suite promises, besides the words of its identity."""

    # The digest of its ranges, its dtype and its allowance.
    domain: str
    # The kinds of fault that `known_fault` excuses.
    known: list[str]


@dataclass(frozen=True, eq=False, kw_only=True)
class SuiteClaim(Claim):
    """One identity of a suite."""

    terms: SuiteTerms

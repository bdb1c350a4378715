"""How much work a run does. Budgets count cases and operations, never seconds."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, TypeAlias

from verify.errors import InputError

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
    # The digest of what its strategies range over. Format 1 has none.
    ranges: str = ""
    # Of a copy that `claims_over` made: the digest of the built-in claim. `ranges` is then of the family.
    built_in: str = ""


@dataclass(frozen=True)
class Profile:
    points: int  # decided cases of a closed formula, shared among its kinds
    scalar_points: int  # the same for a small formula with no structure to draw, whose cases cost little
    examples: int  # decided cases of a check, shared likewise
    solved: int  # decided cases of each kind that needs a certified root or a finite sum
    integrated: int  # decided cases of each kind that needs an integral or a series
    structures: int  # shapes and sizes drawn for each kind of a formula
    search: int  # operations spent on minimising the slack of an inequality
    references: int  # cases of each kind that mpmath evaluates again
    mutant_work: int  # operations spent on each mutant; 0 for no mutants
    proof_work: int  # operations that each automatic prover may spend on a claim


PROFILES = {
    "quick": Profile(600, 3000, 210, 16, 8, 4, 300_000, 1, 0, 300_000),
    "ci": Profile(800, 3000, 240, 16, 8, 4, 400_000, 1, 50_000, 300_000),
    "deep": Profile(100_000, 500_000, 5000, 400, 100, 40, 20_000_000, 10, 2_000_000, 5_000_000),
}


@dataclass(frozen=True)
class Settings:
    """The options of a run."""

    seed: int = 0
    profile: str = "quick"
    cases: int | None = None
    # Seconds that a single case may take before its claim counts as hanging.
    timeout: float = 30
    proofs: bool = True
    # Whether a proof that was not run fails the run.
    require_proofs: bool = False
    # In a run with a baseline, what that keeps of each claim, by id.
    memories: Mapping[str, Memory] | None = field(default=None, compare=False, repr=False)
    # Whether the results are to be the next baseline, which wants short witnesses.
    accepting: bool = False

    def __post_init__(self) -> None:
        if self.profile not in PROFILES:
            raise InputError(f"profile must be one of {', '.join(PROFILES)}, not {self.profile!r}")
        if self.require_proofs and not self.proofs:
            raise InputError("proofs cannot be both required and switched off")
        if self.cases is not None and self.cases < 1:
            raise InputError(f"cases must be at least 1, not {self.cases}")

    @property
    def budget(self) -> Profile:
        profile = PROFILES[self.profile]
        if self.cases is None:
            return profile
        return replace(profile, points=self.cases, scalar_points=self.cases, examples=self.cases)

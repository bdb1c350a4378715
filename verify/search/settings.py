"""The options of a run, and how much work it does. Budgets count cases and operations, never seconds.

`verify --help` and every pytest run import this module, so it must stay light.
"""

from __future__ import annotations

import os
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from math import inf
from numbers import Integral, Real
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
    # Of an audit: groups of inputs, each with how right the function was there. Format 1 has none.
    inputs: list[dict[str, Any]] = field(default_factory=list)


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
    proof_work: int  # operations that each search for a direct certificate may spend on a claim
    certificate_work: int  # about the microseconds of all searches for the certificate of a whole claim
    extremum_work: int  # operations that the extrema in a claim of a paper may take, over all its cases


PROFILES = {
    "quick": Profile(600, 3000, 210, 16, 8, 4, 300_000, 1, 0, 300_000, 2_000_000, 400_000),
    "ci": Profile(800, 3000, 240, 16, 8, 4, 400_000, 1, 50_000, 300_000, 2_000_000, 400_000),
    "deep": Profile(
        100_000, 500_000, 5000, 400, 100, 40, 20_000_000, 10, 2_000_000, 5_000_000, 30_000_000, 10**8
    ),
}


@dataclass(frozen=True)
class Option:
    """A field of `Settings` that users set. The command line and pytest make their options from these."""

    name: str
    # A bool is a flag, which turns its default round.
    type: type
    help: str
    metavar: str = ""
    choices: tuple[str, ...] = ()
    # A number must be more than the first, and at most the second.
    limits: tuple[float, float] | None = None

    @property
    def default(self) -> Any:
        return getattr(Settings, self.name)

    def flag(self, prefix: str = "") -> str:
        """Its spelling on a command line, such as --no-proofs."""
        return f"--{prefix}{'no-' * (self.default is True)}{self.name.replace('_', '-')}"

    def require_valid(self, value: Any) -> None:
        if value is self.default:
            return
        if self.choices and value not in self.choices:
            wanted = f"one of {', '.join(self.choices)}"
        elif self.type in (int, float) and not isinstance(value, Integral if self.type is int else Real):
            wanted = "an integer" if self.type is int else "a number"
        elif self.limits and not self.limits[0] < value:
            wanted = f"more than {self.limits[0]}"
        elif self.limits and value > self.limits[1]:
            wanted = f"at most {self.limits[1]}"
        else:
            return
        raise InputError(f"{self.name} must be {wanted}, not {value!r}")


OPTIONS = {
    option.name: option
    for option in (
        Option("seed", int, "Same seed, same verdicts.", "N"),
        Option("profile", str, "How much work.", choices=tuple(PROFILES)),
        Option("cases", int, "Decided cases to aim for in a claim.", "N", limits=(0, inf)),
        Option("proofs", bool, "Only test; try no proof."),
        Option("require_proofs", bool, "Fail if a Coq proof cannot be run."),
        Option("exact_checker_only", bool, "Do not run Coq on the proofs that verify finds."),
        Option(
            "timeout",
            float,
            "A claim with a case that takes longer is stopped, and undecided.",
            "SECONDS",
            limits=(0, 10**6),
        ),
    )
}


@dataclass(frozen=True)
class Settings:
    """The options of a run. `OPTIONS` describes those that users set."""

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
    exact_checker_only: bool = False
    # Whether the claim is one of many in a paper, which must not wait minutes for a hard extremum.
    rations_extrema: bool = False

    def __post_init__(self) -> None:
        for name, option in OPTIONS.items():
            option.require_valid(getattr(self, name))
        if self.require_proofs and not self.proofs:
            raise InputError("proofs cannot be both required and switched off")

    def arguments(self, always: Collection[str] = ()) -> list[str]:
        """The words that ask the command line for these settings. Defaults are left out, but for `always`."""
        words = []
        for name, option in OPTIONS.items():
            if (value := getattr(self, name)) != option.default or name in always:
                text = f"{float(value):.15g}" if option.type is float else str(value)
                words += [option.flag()] if option.type is bool else [option.flag(), text]
        return words

    @property
    def sends_certificates_to_coq(self) -> bool:
        """The variable is read here, so that it holds for the command line, pytest and the API alike."""
        is_set = os.environ.get("VERIFY_EXACT_CHECKER_ONLY", "").lower() in ("1", "true", "yes", "on")
        return not (self.exact_checker_only or is_set)

    @property
    def budget(self) -> Profile:
        profile = PROFILES[self.profile]
        if self.cases is None:
            return profile
        return replace(profile, points=self.cases, scalar_points=self.cases, examples=self.cases)

"""Makes a claim of each identity, and says of a failure what both sides were."""

from __future__ import annotations

import inspect
import math
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from itertools import islice
from random import Random
from typing import Any, Literal, TypeAlias

from flint import arb

from verify.audit.formats import Format
from verify.audit.known import KnownFault
from verify.audit.suites.inputs import Line, Space
from verify.audit.suites.measuring import Measured, NoValue, Subject
from verify.errors import InputError
from verify.kernel.numbers.digits import distinguishing_text
from verify.kernel.numbers.reals import PRECISIONS, exact, precision
from verify.kernel.statement import ANY_KIND, Expectation, TrivialIf, trivial_if
from verify.kernel.verdict import Verdict, rule
from verify.run.audit_findings import SuiteClaim, SuiteTerms
from verify.run.baseline.digest import digest
from verify.run.claims import Claim, register
from verify.run.examine import gather
from verify.run.results import Examination
from verify.search.encoding import decode
from verify.search.settings import Settings

Case: TypeAlias = dict[str, Any]
Known: TypeAlias = Mapping[str, KnownFault | Sequence[KnownFault]]

# A case is evidence only if an error of one part in this many would have shown.
_RESOLUTION = 16
# A narrow branch gets about one case in fifty, so a suite takes this many times the cases of a check.
_EFFORT = 3
# Rounding never explains a gap of more than this share of an identity's terms, or of 1 if they are less.
_GROSS = Fraction(1, 1000)
_KINDS = ("non-finite", "wrong-value")


@dataclass(frozen=True)
class Comparison:
    left: Measured
    relation: Literal["==", ">=", ">"]
    right: Measured
    # The error of a quadrature rule, which is allowed on top of rounding.
    truncation: Fraction = Fraction(0)
    # The size of the values in question, if the sides do not show it.
    stake: Fraction = Fraction(0)
    where: str = ""

    def allowance(self, unit: Fraction) -> Fraction:
        rounding = unit * Fraction(self.left.size + self.right.size)
        scale = sum(max(abs(side.value), Fraction(side.scale)) for side in (self.left, self.right))
        return min(rounding, _GROSS * max(scale, 1)) + self.truncation

    def holds(self, unit: Fraction) -> bool:
        excess, allowance = self.left.value - self.right.value, self.allowance(unit)
        if self.relation == ">":
            return excess > allowance
        return excess >= -allowance and (self.relation == ">=" or excess <= allowance)

    def is_evidence(self, unit: Fraction) -> bool:
        return _RESOLUTION * self.allowance(unit) < max(
            abs(self.left.value), abs(self.right.value), self.stake
        )


# It gives no comparison for a useless case. Its name and its docstring are those of the claim.
Identity: TypeAlias = Callable[..., Comparison | list[Comparison]]
# Each identity of a suite, with the function that draws its cases.
Draws: TypeAlias = dict[Identity, Callable[[Random], Case]]


@dataclass(frozen=True)
class _Failure:
    kind: str
    reason: str
    comparison: Comparison | None = None


@dataclass(frozen=True)
class _Trial:
    identity: Identity
    # The error that is allowed for each unit of size.
    unit: Fraction
    known: Sequence[KnownFault]
    subjects: Collection[Subject]

    def judge(self, inputs: Case) -> _Failure | bool:
        """The first failure. If there is none, whether the case counts as evidence."""
        try:
            sides = self.identity(**inputs)
        except NoValue as error:
            return _Failure("non-finite", str(error))
        comparisons = sides if isinstance(sides, list) else [sides]
        for comparison in comparisons:
            if not comparison.holds(self.unit):
                allowance = comparison.allowance(self.unit)
                excuse = (
                    f", and rounding explains a gap of at most {float(allowance):.2g}" if allowance else ""
                )
                return _Failure("wrong-value", f"it fails {comparison.where}".strip() + excuse, comparison)
        return any(comparison.is_evidence(self.unit) for comparison in comparisons)

    def body(self, inputs: Case, *, excused: Collection[str] = ()) -> TrivialIf | bool:
        found = self.judge(inputs)
        if isinstance(found, _Failure):
            return trivial_if(True, True) if found.kind in excused else False
        return trivial_if(not found, True)

    def examiner(self, claim: Claim, settings: Settings) -> Examination:
        settings = replace(settings, cases=settings.cases or _EFFORT * settings.budget.examples)

        def excusing(kinds: set[str], expected: Expectation) -> tuple[Examination, Verdict]:
            variant = replace(claim, body=partial(self.body, excused=kinds), expected=expected, examiner=None)
            examination = replace(gather(variant, settings), expected=expected)
            return self._explained(claim, examination), rule(variant, examination.evidence).verdict

        kinds = _kinds(*self.known)
        examination, verdict = excusing(kinds, "holds")
        if not self.known or verdict in (Verdict.REFUTED, Verdict.ERROR):
            return examination
        for fault in self.known:
            examination, verdict = excusing(kinds - _kinds(fault), "refuted")
            if verdict is not Verdict.REFUTED:
                return replace(
                    examination, remark=f"{fault} no longer shows, so remove it" * (verdict is Verdict.TESTED)
                )
        return replace(examination, remark=f"known: {'; '.join(fault.reason for fault in self.known)}")

    def _explained(self, claim: Claim, examination: Examination) -> Examination:
        """With the inputs and both sides in its witness, where the check gave only False."""
        kind = examination.evidence.kinds[ANY_KIND]
        if not ((witness := kind.witness) and witness.has_value and (example := witness.example)):
            return examination
        inputs = decode(example.structure["inputs"])
        example = replace(example, setting={name: repr(value) for name, value in inputs.items()})
        remark = "it failed once, and then held on the same inputs"
        for subject in self.subjects:
            subject.returned_types.clear()
        if isinstance(failure := self.judge(inputs), _Failure):
            narrow = filter(None, (subject.precision_remark() for subject in self.subjects))
            remark = "; ".join([f"{failure.kind}: {failure.reason}", *islice(narrow, 1)])
            if sides := failure.comparison:
                with precision(PRECISIONS[-1]):
                    left, right = distinguishing_text(
                        *(arb(exact(side.value)) for side in (sides.left, sides.right))
                    )
                example = replace(
                    example, part=claim.statement, relation=sides.relation, left=left, right=right
                )
        kinds = {ANY_KIND: replace(kind, witness=replace(witness, example=example, remark=remark))}
        return replace(examination, evidence=replace(examination.evidence, kinds=kinds))


def _kinds(*faults: KnownFault) -> set[str]:
    return {kind for fault in faults for kind in _KINDS if fault.kind in (None, kind)}


def suite(
    id: str,
    draws: Draws,
    subjects: Collection[Subject],
    spaces: Sequence[Space],
    format: Format,
    roundings: float,
    known: Known | None,
) -> list[Claim]:
    """Register a claim "<id>-<name>" for each identity in `draws`, whose inputs lie in `spaces`."""
    from hypothesis import strategies as st

    if not isinstance(id, str):
        raise InputError(f'a suite needs an id first, as in "my-function"; got {id!r:.80}')
    if not isinstance(roundings, int | float) or not 0 < roundings < math.inf:
        raise InputError(f"roundings must be a positive number, not {roundings!r}")
    named = {identity.__name__: identity for identity in draws}
    faults = _faults({} if known is None else known, list(named))
    ranges = [(s.low, s.high, s.closed) if isinstance(s, Line) else (s.shape, s.has_zeros) for s in spaces]
    domain = digest(f"{ranges} {format.name} {Fraction(roundings)}")
    claims: list[Claim] = []
    for name, identity in named.items():
        trial = _Trial(identity, Fraction(roundings) / 2**format.bits, faults.get(name, ()), subjects)
        # Hypothesis favours a few simple choices, and a narrow branch needs every scale to get its share.
        cases = st.integers(0, 2**64).map(Random).map(draws[identity])
        claim = SuiteClaim(
            f"{id}-{name}",
            inspect.getdoc(identity) or "",
            trial.body,
            is_formula=False,
            parameters={"inputs": cases},
            expected="refuted" if trial.known else "holds",
            examiner=trial.examiner,
            terms=SuiteTerms(domain, sorted(_kinds(*trial.known))),
        )
        claims.append(register(claim))
    return claims


def _faults(known: Known, names: list[str]) -> dict[str, list[KnownFault]]:
    usage = f'known must name each identity, as in {{"{names[0]}": known_fault("why")}}'
    if not isinstance(known, Mapping):
        raise InputError(usage)
    faults = {name: list(given) if isinstance(given, Sequence) else [given] for name, given in known.items()}
    for name, listed in faults.items():
        if name not in names:
            raise InputError(f"known names {name!r}, but the identities are {', '.join(names)}")
        if not all(isinstance(fault, KnownFault) for fault in listed):
            raise InputError(usage)
        if any(fault.region or not _kinds(fault) for fault in listed):
            raise InputError(f"a known fault of a suite has no region, and its kind is {' or '.join(_KINDS)}")
    return faults

"""Makes a claim of each identity, and says of a failure what both sides were."""

from __future__ import annotations

import inspect
import math
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from random import Random
from typing import Any, Literal, TypeAlias

from flint import arb

from verify.audit.known import KnownFault
from verify.audit.suites.inputs import RangedFormat
from verify.audit.suites.measuring import Measured, NoValue
from verify.errors import InputError
from verify.kernel.numbers.digits import distinguishing_text
from verify.kernel.numbers.reals import PRECISIONS, exact, precision
from verify.kernel.statement import TrivialIf, trivial_if
from verify.run.claims import Claim, Expectation, register
from verify.run.examine import examine
from verify.run.results import Result, Verdict
from verify.search.encoding import decode
from verify.search.settings import Settings

Case: TypeAlias = dict[str, Any]
Known: TypeAlias = Mapping[str, KnownFault | Sequence[KnownFault]]

# A case is evidence only if an error of one part in this many would have shown.
_RESOLUTION = 16
# A narrow branch gets about one case in fifty, so a suite takes this many times the cases of a check.
_EFFORT = 3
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
        return unit * Fraction(self.left.size + self.right.size) + self.truncation

    def holds(self, unit: Fraction) -> bool:
        excess, allowance = self.left.value - self.right.value, self.allowance(unit)
        if self.relation == ">":
            return excess > allowance
        return excess >= -allowance and (self.relation == ">=" or excess <= allowance)

    def is_evidence(self, unit: Fraction) -> bool:
        return _RESOLUTION * self.allowance(unit) < max(
            abs(self.left.value), abs(self.right.value), self.stake
        )


@dataclass(frozen=True)
class Identity:
    """The name and the docstring of `sides` are the identity's. It gives no comparison for a useless case."""

    sides: Callable[..., Comparison | list[Comparison]]
    draw: Callable[[Random], Case]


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

    def judge(self, inputs: Case) -> _Failure | bool:
        """What fails, or else whether the case is evidence."""
        try:
            sides = self.identity.sides(**inputs)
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

    def examiner(self, claim: Claim, settings: Settings) -> Result:
        settings = replace(settings, cases=settings.cases or _EFFORT * settings.budget.examples)

        def excusing(kinds: set[str], expected: Expectation) -> Result:
            body = partial(self.body, excused=kinds)
            return self._explained(
                examine(replace(claim, body=body, expected=expected, examiner=None), settings)
            )

        kinds = {kind for fault in self.known for kind in _kinds(fault)}
        result = excusing(kinds, "holds")
        if not self.known or result.verdict in (Verdict.REFUTED, Verdict.ERROR):
            return result
        for fault in self.known:
            result = excusing(kinds - _kinds(fault), "refuted")
            if result.verdict is Verdict.TESTED:
                result.reason = f"{fault} no longer shows, so remove it"
            if result.status:
                return result
        result.reason += f"; known: {'; '.join(fault.reason for fault in self.known)}"
        return result

    def _explained(self, result: Result) -> Result:
        if result.verdict is Verdict.REFUTED and (example := result.counterexample):
            inputs = decode(example.structure["inputs"])
            example.setting = {name: repr(value) for name, value in inputs.items()}
            failure = self.judge(inputs)
            if not isinstance(failure, _Failure):
                result.reason = "it failed once, and then held on the same inputs"
                return result
            result.reason = f"{failure.kind}: {failure.reason}"
            if sides := failure.comparison:
                example.part, example.relation = result.statement, sides.relation
                with precision(PRECISIONS[-1]):
                    balls = (arb(exact(side.value)) for side in (sides.left, sides.right))
                    example.left, example.right = distinguishing_text(*balls)
        return result


def _kinds(fault: KnownFault) -> set[str]:
    return {fault.kind} if fault.kind else set(_KINDS)


def suite(
    id: str,
    identities: Sequence[Identity],
    format: RangedFormat,
    roundings: float,
    known: Known | None,
) -> list[Claim]:
    from hypothesis import strategies as st

    if not isinstance(id, str):
        raise InputError(f'a suite needs an id first, as in "my-function"; got {id!r:.80}')
    if not isinstance(roundings, int | float) or not 0 < roundings < math.inf:
        raise InputError(f"roundings must be a positive number, not {roundings!r}")
    named = {identity.sides.__name__: identity for identity in identities}
    faults = _faults({} if known is None else known, list(named))
    claims = []
    for name, identity in named.items():
        trial = _Trial(identity, Fraction(roundings) / 2**format.bits, faults.get(name, ()))
        # Hypothesis favours a few simple choices, and a narrow branch needs every scale to get its share.
        cases = st.integers(0, 2**64).map(Random).map(identity.draw)
        claim = Claim(
            f"{id}-{name}",
            inspect.getdoc(identity.sides) or "",
            trial.body,
            is_formula=False,
            parameters={"inputs": cases},
            expected="refuted" if trial.known else "holds",
            examiner=trial.examiner,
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
        if any(fault.region or not _kinds(fault) <= set(_KINDS) for fault in listed):
            raise InputError(f"a known fault of a suite has no region, and its kind is {' or '.join(_KINDS)}")
    return faults

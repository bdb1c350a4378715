"""The one function that turns a statement and its evidence into a verdict."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum

from verify.kernel.evidence import Evidence, KindEvidence, Proof
from verify.kernel.statement import ANY_KIND, Expectation, Statement

# With this many decided cases a kind is tested, even if it fell short of a larger request.
ENOUGH = 200


class Verdict(StrEnum):
    """What the evidence establishes. Only `proved` and `tested` say that a claim holds."""

    PROVED = "proved"
    TESTED = "tested"
    REFUTED = "refuted"
    UNDECIDED = "undecided"
    VACUOUS = "vacuous"
    ERROR = "error"
    # Only of a paper: a counterexample that unread words may rule out, and what could not be checked.
    SUSPECT = "suspect"
    UNREAD = "unread"


@dataclass(frozen=True)
class Ruling:
    verdict: Verdict
    reason: str = ""
    # The kind that decided it, and the ruling on each.
    kind: str = ANY_KIND
    kinds: Mapping[str, Ruling] = field(default_factory=dict)
    # Of `proved`: "Coq" or "the exact checker".
    checker: str = ""
    # Whether it is `undecided` only because a proof was not run.
    awaits_proof: bool = False


def exit_status_of(verdict: Verdict, expected: Expectation) -> int:
    """0 as expected, 1 the opposite of what is expected, 3 no answer."""
    if verdict not in (Verdict.PROVED, Verdict.TESTED, Verdict.REFUTED):
        return 3
    return int((verdict is Verdict.REFUTED) != (expected == "refuted"))


def rule(statement: Statement, evidence: Evidence) -> Ruling:
    """The verdict that `evidence` supports. Whatever it leaves open is `undecided`."""
    tested = _on_cases(statement, evidence)
    whole = [proof for proof in evidence.proofs if proof.is_about_the_claim and proof.whole]
    if any(kind.witness and (whole or kind.is_proved) for kind in evidence.kinds.values()):
        reason = "INTERNAL ERROR: it has both a proof and a counterexample. Trust neither, and report it."
        if statement.parameters and any(proof.generated for proof in whole):
            reason = (
                "Coq proved its general statement, yet a case breaks it. If the family or the space of that "
                "case is your own, check its log_partition and what its methods promise. Else report it."
            )
        return replace(tested, verdict=Verdict.ERROR, reason=reason)
    passes = exit_status_of(tested.verdict, statement.expected) == 0
    for proof in evidence.proofs:
        if proof.status == "failed" and (passes or tested.verdict is Verdict.UNDECIDED):
            return replace(
                tested, verdict=Verdict.ERROR, reason=f"its {proof.method} proof failed: {proof.reason}"
            )
    # Anything follows from hypotheses that nothing satisfies.
    is_inhabited = all(kind.verdict is not Verdict.VACUOUS for kind in tested.kinds.values()) and not any(
        kind.may_have_unseen_points for kind in evidence.kinds.values()
    )
    may_be_proved = tested.verdict in (Verdict.TESTED, Verdict.UNDECIDED) and is_inhabited
    ruling = tested
    if whole and may_be_proved and not evidence.was_stopped and not statement.has_default_sizes:
        ruling = replace(tested, verdict=Verdict.PROVED, reason="", checker=_checker(whole))
    if evidence.was_stopped and exit_status_of(ruling.verdict, statement.expected) == 0:
        reason = evidence.kinds[tested.kind].doubt or "it was stopped"
        return replace(tested, verdict=Verdict.UNDECIDED, reason=reason)
    for proof in evidence.proofs:
        is_needed = proof.status == "not-run" and (evidence.requires_proofs or proof.obstacle == "time")
        if is_needed and exit_status_of(ruling.verdict, statement.expected) == 0:
            reason = f"its {proof.method} proof was not run: {proof.reason}"
            return replace(tested, verdict=Verdict.UNDECIDED, reason=reason, awaits_proof=True)
    return ruling


def _checker(proofs: Sequence[Proof]) -> str:
    return "Coq" if any(proof.method == "coq" for proof in proofs) else "the exact checker"


def _on_cases(statement: Statement, evidence: Evidence) -> Ruling:
    """The ruling on the first kind that fares worst. An expected refutation must not hide an error."""
    kinds = {name: _on_kind(kind) for name, kind in evidence.kinds.items()}
    grave = [Verdict.REFUTED, Verdict.ERROR][:: 1 if statement.expected == "holds" else -1]
    order = [*grave, Verdict.UNDECIDED, Verdict.VACUOUS, Verdict.TESTED]
    name = min(kinds, key=lambda name: order.index(kinds[name].verdict))
    verdict, reason = kinds[name].verdict, kinds[name].reason
    if verdict is Verdict.VACUOUS and any(kind.verdict is not verdict for kind in kinds.values()):
        verdict = Verdict.UNDECIDED
    return Ruling(verdict, f"in {name}, {reason}" if reason and name != ANY_KIND else reason, name, kinds)


def _on_kind(kind: KindEvidence) -> Ruling:
    counts, witness = kind.counts, kind.witness
    if kind.error:
        return Ruling(Verdict.ERROR, kind.error)
    if witness and witness.denial:
        return Ruling(Verdict.ERROR, f"INTERNAL ERROR: the certificate of the witness says: {witness.denial}")
    if witness:
        return Ruling(Verdict.REFUTED if witness.has_value else Verdict.ERROR, witness.remark)
    if kind.doubt and not kind.is_proved:
        return Ruling(Verdict.UNDECIDED, kind.doubt)
    if not (counts.decided or counts.undecided or counts.trivial):
        if kind.may_have_unseen_points:
            return Ruling(
                Verdict.UNDECIDED, "no point was found that satisfies the hypotheses, but there may be one"
            )
        return Ruling(Verdict.VACUOUS, "no case that was tried satisfies the hypotheses")
    needed = max(
        (counts.decided + counts.undecided + 1) // 2 if kind.exhausted else min(kind.wanted, ENOUGH), 1
    )
    if counts.decided >= needed or kind.is_proved:
        return Ruling(Verdict.TESTED)
    cause = (
        "few satisfy the hypotheses" if counts.discarded else "its strategies gave no others; list them all"
    )
    cause = kind.why_undecided or ("the rest say nothing" if counts.trivial else cause)
    return Ruling(Verdict.UNDECIDED, f"{counts.decided} cases were decided, of {needed} needed: {cause}")

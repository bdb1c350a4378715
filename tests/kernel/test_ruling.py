"""Evidence in, verdict out."""

import dataclasses
import re
from pathlib import Path

import pytest

import verify as v
from verify.kernel.evidence import Counts, Evidence, KindEvidence, Proof, Witness
from verify.kernel.statement import Statement
from verify.kernel.verdict import rule

CLAIM = Statement("claim", "", lambda: True, False)
ENOUGH = KindEvidence(Counts(decided=200), wanted=200)
MATCHED = Proof("coq", "checked", "", whole=True, generated=True)
AUTOMATIC = Proof("interval", "checked", "", whole=True)


def but(record, **changes):
    return dataclasses.replace(record, **changes)


@pytest.mark.parametrize(
    ("kind", "proofs", "verdict"),
    [
        (ENOUGH, [], "tested"),
        (but(ENOUGH, counts=Counts(decided=199)), [], "undecided"),
        (but(ENOUGH, counts=Counts(decided=3), exhausted=True), [], "tested"),
        (but(ENOUGH, doubt="at x = 1"), [], "undecided"),
        (but(ENOUGH, doubt="at x = 1"), [AUTOMATIC], "proved"),
        (KindEvidence(), [MATCHED], "vacuous"),
        (ENOUGH, [MATCHED], "proved"),
        (ENOUGH, [but(MATCHED, generated=False)], "tested"),
        (ENOUGH, [but(AUTOMATIC, whole=False)], "tested"),
        (ENOUGH, [but(MATCHED, status="not-run")], "tested"),
        (ENOUGH, [but(MATCHED, status="not-run", obstacle="time")], "undecided"),
        (ENOUGH, [but(MATCHED, status="failed")], "error"),
        (ENOUGH, [AUTOMATIC, Proof("coq", "checked", "", refutes=True)], "proved"),
        (but(ENOUGH, witness=Witness({})), [but(MATCHED, generated=False)], "refuted"),
        (but(ENOUGH, witness=Witness({})), [MATCHED], "error"),
        (but(ENOUGH, witness=Witness({}), is_proved=True), [], "error"),
        (but(ENOUGH, witness=Witness({}, denial="NOT confirmed")), [], "error"),
        (but(ENOUGH, witness=Witness({}, has_value=False)), [], "error"),
    ],
)
def test_the_verdict_follows_from_the_evidence(kind, proofs, verdict):
    assert rule(CLAIM, Evidence({"all": kind}, tuple(proofs))).verdict == verdict


def test_a_proof_names_its_checker():
    checkers = [rule(CLAIM, Evidence({"all": ENOUGH}, (proof,))).checker for proof in (MATCHED, AUTOMATIC)]
    assert checkers == ["Coq", "the exact checker"]


def test_default_sizes_are_not_the_whole_statement():
    assert (
        rule(but(CLAIM, has_default_sizes=True), Evidence({"all": ENOUGH}, (AUTOMATIC,))).verdict == "tested"
    )


def test_nothing_outside_the_kernel_sets_a_verdict():
    with pytest.raises(dataclasses.FrozenInstanceError):
        v.examine(v.check("true")(lambda: True)).verdict = v.Verdict.PROVED
    package = Path(v.__file__).parent
    setting = [
        file.name
        for file in package.rglob("*.py")
        if re.search(r"verdict=|\bRuling\(", file.read_text("utf-8"))
    ]
    # The ruling on a paper can only weaken a verdict, as tests/paper/test_paper_ruling.py checks.
    assert sorted(setting) == ["ruling.py", "verdict.py"]

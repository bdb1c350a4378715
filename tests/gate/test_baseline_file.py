"""The committed sample must stay readable by every later release."""

from copy import deepcopy
from pathlib import Path

import pytest

from verify.errors import InputError
from verify.kernel.evidence import Proof
from verify.kernel.verdict import Verdict
from verify.run.audit_findings import AuditResult, Finding
from verify.run.baseline.file import baseline_text, read_baseline
from verify.run.baseline.gate import accept, compare
from verify.run.results import Result
from verify.search.settings import Settings

SAMPLE = Path(__file__).parent / "samples" / "format-1.json"
TEXT = SAMPLE.read_text(encoding="utf-8")
BASELINE = read_baseline(SAMPLE)


def test_the_sample_is_read_and_written_again():
    assert BASELINE["powers"].memory.mutants["strict: x ** n >= 0 → x ** n > 0"]["point"] == {"x": "0"}
    assert BASELINE["rare-as-printed"].memory.witness == {"drawn": {"n": 6}}
    assert baseline_text(BASELINE) == TEXT.replace('"format": 1', '"format": 2')


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_as_windows_saves_it(tmp_path, encoding):
    (tmp_path / "b.json").write_text(TEXT, encoding=encoding, newline="\r\n")
    assert read_baseline(tmp_path / "b.json") == BASELINE


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "damaged"),
        (TEXT[:200], "damaged"),
        ("[]", "not written by"),
        ('{"format": 1, "run": {}, "claims": []}', "not written by"),
        (TEXT.replace('"format": 1', '"format": 3'), "upgrade"),
        (TEXT.replace('"standalone": true', '"origin": 1'), 'no valid field "origin"'),
        (TEXT.replace('"standalone": true', '"theorems": {"a": 1}'), 'no valid field "theorems"'),
        (TEXT.replace('"standalone": true', '"suite": {"domain": "a"}'), 'no valid field "suite"'),
        (TEXT.replace('"format": 1', '"format": true'), "format number"),
        (TEXT.replace('"proved"', '"error"'), 'powers has no valid field "verdict"'),
        (TEXT.replace('"mutants"', '"mutant"'), 'powers has no valid field "mutant"'),
        (TEXT.replace('{"seed": 0}', "[]"), 'powers has no valid field "mutants"'),
        (TEXT.replace(": 40", ": NaN"), 'log1p has no valid field "audit"'),
        (TEXT.replace('"log1p"', '"powers"'), "stands twice"),
    ],
    ids=lambda value: value[:20],
)
def test_refusals(tmp_path, text, cause):
    (tmp_path / "b.json").write_text(text, encoding="utf-8")
    with pytest.raises(InputError, match=cause):
        read_baseline(tmp_path / "b.json")


def result_of(id, verdict, **fields):
    memory, families = deepcopy(BASELINE[id].memory), dict.fromkeys(BASELINE[id].families, 9)
    return Result(id, verdict, "holds", "", "", [], memory=memory, families=families, **fields)


def changes_of(result):
    return {
        (change.sort, change.status) for change in compare(BASELINE, "", [result], [], Settings(), {}).changes
    }


@pytest.mark.parametrize(
    ("status", "verdict", "changes"),
    [
        ("checked", Verdict.PROVED, {("format", 0)}),
        ("not-run", Verdict.TESTED, {("proof", 3)}),
        ("not-run", Verdict.REFUTED, {("proof", 3), ("verdict", 1)}),
        ("failed", Verdict.ERROR, {("proof", 1), ("verdict", 1)}),
        (None, Verdict.TESTED, {("proof", 1), ("verdict", 1)}),
    ],
)
def test_coq_proofs(status, verdict, changes):
    proofs = [Proof("coq", status, "all", True, file="Powers.v", theorem="even_power")] if status else []
    result = result_of("powers", verdict, proofs=proofs)
    assert changes_of(result) == changes
    if changes == {("proof", 3)}:
        assert accept(BASELINE["powers"], result, Settings()) == BASELINE["powers"]


@pytest.mark.parametrize(
    ("found", "verdict", "changes", "status"),
    [
        ({"cancellation": 40.5}, Verdict.TESTED, set(), 0),
        ({"cancellation": 45}, Verdict.REFUTED, {("finding", 1)}, 1),
        ({"cancellation": 40, "wrong-sign": 1}, Verdict.REFUTED, {("finding", 1)}, 1),
        ({}, Verdict.TESTED, {("fixed", 1)}, 0),
        ({"cancellation": 40}, Verdict.UNDECIDED, {("verdict", 1)}, 3),
    ],
)
def test_audit_findings(found, verdict, changes, status):
    findings = [Finding(kind, "extreme inputs", {}, "", "", size, True) for kind, size in found.items()]
    result = result_of("log1p", verdict, audit=AuditResult("faulty", "f", "log1p(x)", findings=findings))
    # Format 1 has no inputs, which is worth a note.
    assert (changes_of(result), result.status) == (changes | {("format", 0)}, status)

"""Every report names the checker of a proof, and gives an unmatched Coq theorem no credit."""

import json
from dataclasses import replace
from html import unescape
from pathlib import Path
from xml.etree import ElementTree

import pytest

from verify import Result, Settings, Verdict
from verify.kernel.evidence import Counterexample, Proof
from verify.report.document import Run
from verify.report.findings_page import overview
from verify.report.grouping import MEANINGS
from verify.report.html.page import page
from verify.report.junit import junit
from verify.report.markdown import summary
from verify.report.plain_text import details, explanation
from verify.report.saved_results import read_run

RELEASED = Path(__file__).parents[1] / "stored/format-1/catalogue/results.json"
THEOREM = Proof("coq", "checked", "every real x", file="T.v", theorem="square", statement="0 <=\n  1")
READERS = {
    "index.html": lambda run: unescape(page(run)),
    "summary.md": summary,
    "junit.xml": lambda run: "".join(ElementTree.fromstring(junit(run)).itertext()),
    "findings": lambda run: overview(run).replace("\\", ""),
    "terminal": lambda run: "\n".join(map(explanation, run.results)),
}
every_report = pytest.mark.parametrize("report", READERS)


def result(verdict, **fields):
    return Result("claim", verdict, "holds", "", "A statement.", [], **fields)


def text(report, *results):
    return " ".join(READERS[report](Run(Settings(), results)).split())


@every_report
@pytest.mark.parametrize("checker", ["Coq", "the exact checker"])
def test_the_verdict_line_names_the_checker(report, checker):
    assert f"proved, checked by {checker}" in text(report, result(Verdict.PROVED, checker=checker))


@every_report
def test_a_stored_result_without_a_checker_says_so(report, tmp_path):
    stored = json.loads(RELEASED.read_text("utf-8"))
    assert "checker" not in stored["claims"][0]
    stored["claims"][0]["verdict"], stored["claims"][0]["expected"] = "proved", "holds"
    (tmp_path / "results.json").write_text(json.dumps(stored))
    written = READERS[report](read_run(tmp_path / "results.json"))
    assert "proved, checker not recorded" in written
    assert "checked by" not in written


@every_report
@pytest.mark.parametrize("flags", [{}, {"whole": True}, {"refutes": True}])
def test_an_unmatched_theorem_is_shown_and_gets_no_credit(report, flags):
    written = text(report, result(Verdict.TESTED, proofs=[replace(THEOREM, **flags)]))
    assert "unmatched, so it is no evidence for the verdict" in written
    assert "0 <= 1" in written
    for praise in ("matched to the claim", "matched by Coq", "checked by", ", checked", "Coq proof"):
        assert praise not in written
    assert written.count(THEOREM.scope) == written.count("its author's unchecked description")


@every_report
def test_a_matched_theorem_is_called_matched(report):
    proof = replace(THEOREM, whole=True, generated=True)
    written = text(report, result(Verdict.PROVED, checker="Coq", proofs=[proof]))
    assert "matched to the claim by Coq" in written
    assert "unmatched" not in written


@pytest.mark.parametrize(
    ("verdict", "condition"),
    [
        (Verdict.PROVED, "only if Coq matched it"),
        (Verdict.TESTED, "no doubt is open"),
        (Verdict.REFUTED, "certificate, it has been run"),
        (Verdict.UNDECIDED, "a doubt is open"),
    ],
)
def test_a_verdict_is_described_with_all_that_it_needs(verdict, condition):
    assert MEANINGS.keys() == set(Verdict) - {Verdict.SUSPECT, Verdict.UNREAD}
    assert condition in MEANINGS[verdict]
    report = "findings" if verdict is Verdict.REFUTED else "index.html"
    assert MEANINGS[verdict] in text(report, result(verdict))


@pytest.mark.parametrize("reason", ["", "it ran out of time", "its coq proof was not run: time"])
def test_the_line_of_a_proof_does_not_depend_on_the_words_of_the_reason(reason):
    proof = replace(THEOREM, status="not-run", reason="time")
    assert ("proof", "coq, not-run: time") in details(
        result(Verdict.UNDECIDED, reason=reason, proofs=[proof])
    )


@pytest.mark.parametrize(("typed", "shown"), [("x^2.5 > 0", "x^2.5 > 0"), ("x**2.5 > 0", "x ** 2.5 > 0")])
def test_the_page_keeps_the_sign_for_powers_that_was_typed(typed, shown):
    claim = replace(result(Verdict.TESTED, origin={"typed": {"relation": typed}}), statement="x ** 2.5 > 0")
    assert f"<code>{shown}</code>" in text("index.html", claim)


@pytest.mark.parametrize("note", ["", "# Limits are NUMERICAL estimates.\n"])
def test_the_page_repeats_what_a_certificate_does_not_prove(note):
    example = Counterexample(
        "", {}, {}, {"n": "300"}, script=f"# A certificate.\n# It needs mpmath.\n{note}x = 1"
    )
    claim = result(Verdict.REFUTED, counterexample=example)
    written = text("index.html", replace(claim, statement="It holds.\n\nIn the counterexample, n is a size."))
    assert ("confirms this" in written, "It is not a full proof" in written) == (not note, bool(note))
    assert "<dt>how to read it</dt><dd>In the counterexample, n is a size." in written

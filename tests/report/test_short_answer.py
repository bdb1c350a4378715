"""The short answer never says more than the run shows, and every report gives it."""

from dataclasses import replace

import pytest

from verify import Erratum, Result, Settings, Verdict
from verify.kernel.evidence import Proof
from verify.report.document import LeftOut, Run
from verify.report.evidence import evidence
from verify.report.findings_page import overview
from verify.report.html.page import page
from verify.report.markdown import summary
from verify.report.saved_results import read_run
from verify.report.short_answer import MODEL_DERIVED, short_answer
from verify.run.baseline.gate import Change, Comparison
from verify.run.claims import OpenStatement

GAP = Erratum("E1", "proof gap", "Use G.", fault="C is too small.")
NOT_RUN = [Proof("coq", "not-run", "all")]


def result(id, verdict="tested", expected="holds", source="Paper: here", covers=None, **fields):
    covers = [id] if covers is None else covers
    checker = "Coq" * (verdict == "proved")
    return Result(id, Verdict(verdict), expected, source, "", covers, checker=checker, **fields)


def main(verdict, **fields):
    return result("theorem", verdict, main=True, **fields)


def left_out(id, *, main=False, erratum="", source="Paper: here"):
    return LeftOut(id, id, source, main, erratum)


def said(*results, **fields):
    return "\n".join(short_answer(Run(Settings(), results, **fields)).paragraphs())


@pytest.mark.parametrize(
    ("results", "opening", "state"),
    [
        ([main("proved")], "Yes. The one named here is proved.", "Proved by Coq:"),
        ([main("tested")], "Yes, as far as tests can tell.", "Only tested:"),
        ([main("tested", proofs=NOT_RUN)], "Yes, as far as tests", "Only tested, as the proof was not run:"),
        ([main("refuted")], "No.", "False:"),
        ([main("refuted", expected="refuted")], "No.", "False:"),
        ([main("tested", expected="refuted")], "This run cannot say.", "No clear answer:"),
        *[([main(v)], "This run cannot say.", "No clear answer:") for v in ("undecided", "vacuous", "error")],
        ([main("proved"), result("theorem-on-the-boundary")], "Yes.", "(boundary cases only tested)"),
        ([main("proved"), result("theorem-on-the-boundary", "refuted")], "No.", "False on the boundary:"),
        ([main("proved"), result("theorem-on-the-boundary", "error")], "This run cannot", "on the boundary:"),
        ([main("tested", uses=["a"]), result("a", "refuted")], "This run cannot", "is not established:"),
        ([main("proved", uses=["a"]), result("a", "refuted")], "Yes.", "is not established)"),
        (
            [main("proved"), result("theorem-as-printed", "refuted", "refuted", erratum=GAP)],
            "Yes, once the errata are repaired.",
            "theorem (corrected in E1)",
        ),
    ],
)
def test_a_main_theorem_reads_as_what_is_known_of_it(results, opening, state):
    text = said(*results)
    assert f"Do the main theorems stand? {opening}" in text
    assert state in text


def test_what_a_selection_leaves_out_does_not_stand():
    absent = [left_out("other", main=True), left_out("far", main=True, source="Book: there")]
    text = said(main("proved"), left_out=[*absent, left_out("theorem-as-printed", erratum="E7")])
    assert text.count("This run cannot say.") == text.count("Not in this run:") == 2
    assert "theorem (corrected in E7)" in text
    assert "leaves out 2 claims, which bear on 1 erratum" in text
    assert "No answer on the boundary" in said(main("proved"), left_out=[left_out("theorem-on-the-boundary")])


def test_a_theorem_that_no_claim_checks_is_named_counted_and_linked():
    theorem = OpenStatement("converse", "The converse holds.", "Paper: there", "too hard", main=True)
    step = OpenStatement("cited", "A cited step.", "Paper: there", "it is cited")
    text = said(main("proved"), open=[theorem, step])
    assert "Those that were checked do. Of the 2 named here, 1 is proved and 1 is not checked." in text
    assert "Not checked:\n      The converse holds\n" in text
    assert "Not checked: A cited step" in text
    assert "This run cannot say. The one named here is not checked." in said(result("a"), open=[theorem])
    written = page(Run(Settings(), [main("proved")], [theorem, step]))
    for id in ("converse", "cited"):
        assert written.index(f'href="#open:{id}"') < written.index(f'id="open:{id}"')


def test_boundary_cases_beyond_the_text_leave_its_theorem_whole():
    assert "boundary" not in said(main("proved"), result("theorem-on-the-boundary", covers=[]))


def test_a_repair_that_redefines_a_symbol_is_told():
    erratum = replace(GAP, convention="D is the Bregman form.")
    assert erratum.convention in said(result("a-as-printed", "refuted", "refuted", erratum=erratum))


def test_an_erratum_that_was_not_refuted_is_not_counted():
    text = said(result("step-as-printed", "undecided", "refuted", erratum=GAP))
    assert "1 erratum" not in text
    assert "Errata that this run does not confirm: E1" in text


def test_two_texts_may_use_one_label():
    printed = [result(f"{d}-as-printed", "refuted", "refuted", f"{d}: 1", erratum=GAP) for d in "ab"]
    assert said(*printed).count("1 erratum: 1 proof gap.") == 2
    written = page(Run(Settings(), printed))
    assert (written.count('id="E1"'), written.count('id="erratum:2"')) == (1, 1)


def test_an_example_is_in_no_count_of_false_things():
    run = Run(Settings(), [main("proved"), result("needs", "refuted", "refuted", example_for="theorem")])
    assert "No error was found" in said(*run.results)
    assert "refuted" not in run.headline
    assert "## False" not in overview(run)


def test_regressions_and_surprises_come_first():
    baseline = Comparison("baseline.json", [Change("lost", "gone", 1, "it is gone")], 1, 0)
    lines = said(main("proved"), result("lemma", "refuted"), baseline=baseline).splitlines()
    assert lines[:3] == ["Worse than the baseline, or not compared: lost", "Not as expected: lemma", "Paper"]


@pytest.mark.parametrize("write", [page, summary, overview])
@pytest.mark.parametrize("origin", [{"catalogue": True}, {"path": "mine.py"}])
def test_every_report_gives_the_answer_and_says_who_derived_the_catalogue(write, origin):
    run = Run(
        Settings(), [main("tested", origin=origin), result("a-as-printed", "refuted", "refuted", erratum=GAP)]
    )
    text = " ".join(write(run).replace("&#39;", "'").split())
    assert (
        text.index("1 erratum")
        < text.index(GAP.fault)
        < text.index("as far as tests")
        < text.index(GAP.repair)
    )
    assert (MODEL_DERIVED in text) == ("catalogue" in origin)


@pytest.mark.parametrize(
    ("claim", "words"),
    [
        (main("proved"), "Coq proved the whole of this statement."),
        (
            main("tested", proofs=NOT_RUN),
            "only tested: it held in 0 cases; a proof that comes with it was not run.",
        ),
        (main("tested", proofs=[Proof("coq", "checked", "all")]), "which does not count"),
        (main("tested", proofs=[Proof("symbolic", "checked", "n = 2")]), "proved only special cases"),
        (main("undecided"), "could not tell"),
    ],
)
def test_the_sentence_of_evidence_credits_only_a_proof_of_the_claim(claim, words):
    assert words in evidence(claim, Run(Settings(), [claim]))


def test_a_long_run_ends_with_the_answer_and_has_no_row_for_each_claim(paper):
    answer = short_answer(read_run(paper.reports / "results.json")).paragraphs()
    *paragraphs, totals = paper.finished.stdout.split("\n\n")
    assert paragraphs == answer
    assert totals.startswith("47 claims: ")
    assert "filler" not in paper.finished.stdout + paper.finished.stderr


def test_a_long_run_prints_what_is_unexpected_in_full_and_the_table_on_request(paper, capsys):
    from verify.cli.terminal import print_results

    run = read_run(paper.reports / "results.json")
    surprise = replace(run.results[1], id="surprise", expected="holds", erratum=None)
    print_results(replace(run, results=[*run.results, surprise]))
    text = capsys.readouterr().out
    assert text.index("surprise: refuted") < text.index("witness:") < text.index("What is wrong?")
    listed = paper.verify("paper.py", "-k", "filler", "--table", "--no-proofs", "--jobs", 1, "--out", "part")
    assert listed.stdout.count("filler-") == 40
    assert "Not in this run:\n      F_m is convex" in listed.stdout
    assert "Not in this run" in overview(read_run(paper.folder / "part/results.json"))


def test_the_page_of_an_audit_accounts_for_every_finding_and_calls_it_faulty(run):
    [audited] = [result for result in run.results if result.audit]
    first = audited.audit.findings[0]
    findings = [first, replace(first, fails=False)]
    written = page(Run(Settings(), [replace(audited, audit=replace(audited.audit, findings=findings))]))
    assert "has 1 fault, found" in written
    assert "1 finding is no fault unless the audit is strict" in written
    assert "1 claim: 1 faulty." in written

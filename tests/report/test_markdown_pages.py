"""summary.md, and the page of `verify findings`."""

import json
from dataclasses import replace

import pytest
from click.testing import CliRunner
from markdown_it import MarkdownIt

from verify import InputError, Settings, Verdict
from verify.cli.findings import findings
from verify.kernel.evidence import Counts, Proof
from verify.report.findings_page import overview
from verify.report.markdown import summary
from verify.report.saved_results import read_run
from verify.run.baseline.gate import Change, Comparison


def test_a_run_reads_back_as_it_was_written(run, reports):
    assert run.to_json() == (reports / "results.json").read_text("utf-8")


@pytest.mark.parametrize("write", [summary, overview])
def test_text_stays_text(write, run, hostile):
    blocks = MarkdownIt("commonmark").enable("table").parse(write(run))
    tokens = [token for block in blocks for token in block.children or [block]]
    assert not {token.type for token in tokens} & {"html_inline", "html_block", "link_open", "em_open"}
    assert any(hostile in token.content for token in tokens)


@pytest.mark.parametrize("filler", ["x", "`", "*"])
def test_the_summary_of_any_run_fits_a_comment(filler, run):
    long, failing = filler * 70_000, run.results[2]
    results = [replace(failing, id=f"claim-{n}", statement=long) for n in range(100)]
    baseline = Comparison(long, [Change("lost", "gone", 1, long)] * 100, 1, 0)
    left_open = [replace(run.open[0], reason=long)] * 100
    theorem = Proof("coq", "checked", "all", theorem="t", statement=long)
    proved = replace(run.results[0], verdict=Verdict.PROVED, checker=long, proofs=[theorem])
    text = summary(replace(run, results=results + [proved] * 100, open=left_open, baseline=baseline))
    assert len(text) < 60_000
    assert text.count("And 96 more") == 5


def test_the_findings_hold_nothing_that_a_seed_changes(run):
    partial = [Proof("symbolic", "checked", "for n = 3")]
    varied = {"cases": Counts(7), "witness": None, "counterexample": None, "seconds": 9, "proofs": partial}
    results = [replace(result, reason="other", rerun="other", **varied) for result in reversed(run.results)]
    assert overview(replace(run, settings=Settings(seed=5), results=results)) == overview(run)


def test_check_fails_on_a_stale_page_and_never_passes_without_the_proofs(run, tmp_path):
    results, page = tmp_path / "results.json", tmp_path / "README.md"

    def status(*options):
        results.write_text(run.to_json())
        arguments = [str(results), "--out", str(page), *options]
        return CliRunner().invoke(findings, arguments, standalone_mode=False, catch_exceptions=False)

    assert [status(*options).return_value for options in (["--check"], [], ["--check"])] == [1, 0, 0]
    written = page.read_bytes()
    run.results[0] = replace(run.results[0], verdict=Verdict.PROVED)
    stale = status("--check")
    assert (stale.return_value, "+## Proved" in stale.output) == (1, True)
    run.results[0] = replace(run.results[0], proofs=[Proof("coq", "not-run", "all")])
    assert (status("--check").return_value, status().return_value, page.read_bytes()) == (3, 3, written)
    run.results[0] = replace(run.results[0], proofs=[])
    page.write_text("My own notes")
    with pytest.raises(InputError, match="was not written by"):
        status()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("{", "not JSON"),
        ("[]", "not written by"),
        (json.dumps({"format": 2, "run": {}}), "upgrade"),
        (json.dumps({"format": 1, "run": {"seed": 0, "profile": "ci"}, "claims": [{}]}), "claims.0.id"),
    ],
)
def test_bad_results_are_refused_with_the_cause(content, cause, tmp_path):
    (tmp_path / "results.json").write_text(content)
    with pytest.raises(InputError, match=cause):
        read_run(tmp_path / "results.json")

"""index.html in headless Chromium, for a run with hostile text and unexpected results."""

from dataclasses import replace
from pathlib import Path

import pytest
from playwright.sync_api import expect

from verify.report.files import write_reports
from verify.report.html.page import page as rendered
from verify.report.plain_text import details
from verify.report.saved_results import read_run
from verify.run.baseline.gate import Change, Comparison


@pytest.fixture
def page(visit, reports):
    return visit(reports)


def hits(page):
    return {link.get_attribute("href") for link in page.locator(".hits a:visible").all()}


def test_search_and_filters_narrow_the_claims(page):
    page.get_by_role("searchbox").fill("PAPER  two")
    assert hits(page) == {"#square", "#square-as-printed"}
    page.get_by_label("verdict").select_option("refuted")
    assert hits(page) == {"#square-as-printed"}
    page.get_by_label("feature").select_option("audit")
    assert (hits(page), page.locator("output").inner_text()) == (set(), "Nothing was found.")
    page.get_by_role("link", name="Dependencies").click()
    page.locator('.graph a[data-claim="größer+1"]').first.click()
    expect(page.locator('[id="größer+1"] > dl')).to_be_in_viewport()


def test_every_link_has_a_target_and_an_address_opens_its_claim(page):
    targets = page.evaluate("""[...document.querySelectorAll("a")]
        .map(a => document.getElementById(decodeURIComponent(a.getAttribute("href").slice(1)))?.id)""")
    assert None not in targets
    assert {"square", "naive", "größer+1"} <= set(targets)
    assert page.locator('[id="erratum:1"]').count() == 1
    page.goto(page.url + "#square")
    page.reload()
    expect(page.locator("#square math").first).to_be_in_viewport()


def test_hostile_text_stays_text(page, hostile):
    assert page.title() == "Verification results"
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 1)
    for place in ("mi", ".chart text", ".legend span", ".graph text", ".matrix span", ".text h2", "h3"):
        assert hostile in map(str.strip, page.locator(place).all_text_contents()), place


def test_the_page_fits_a_phone_and_prints_unfolded(page):
    page.set_viewport_size({"width": 360, "height": 700})
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert page.locator(".claim[open]").count() == 5
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.evaluate("dispatchEvent(new Event('afterprint'))")
    assert page.locator(".claim[open]").count() == 0


def test_the_graph_marks_what_rests_on_a_false_claim(page):
    graph = page.locator(".graph").first
    assert graph.locator(".shaky title").all_text_contents() == ["theorem: only tested"]
    assert graph.locator(".false .mark").all_text_contents() == ["✗", "✗"]


def test_an_audit_shows_its_findings_and_their_plot(page, run):
    [audit] = [result.audit for result in run.results if result.audit]
    text = page.locator("#naive").text_content()
    assert audit.findings
    assert all(finding.reproduce in text and finding.test in text for finding in audit.findings)
    assert audit.findings[0].kind in page.locator("#naive .legend").first.text_content()


def test_an_audit_says_what_to_do_in_the_words_of_the_terminal(visit, run, tmp_path):
    result = run.results[-1]
    result = replace(result, audit=replace(result.audit, notes=["judged in float32"], decline="it is worse"))
    write_reports(replace(run, results=[result]), tmp_path)
    text = visit(tmp_path).locator("#naive").inner_text()
    lines = [(name.strip(), words) for name, words in details(result) if name[0] == " " or name == "note"]
    assert {"at", "got", "true", "python", "accept", "note"} == {name for name, _ in lines}
    assert all(f"{name}\n{words}" in text for name, words in lines)
    assert "Fix the function, or accept the fault." in text
    assert "it is worse" in text


def test_regressions_come_first_and_no_part_is_empty(page, run):
    baseline = Comparison("baseline.json", [Change("lost", "gone", 1, "it is gone")], 1, 0)
    page.set_content(rendered(replace(run, results=run.results[2:3], open=(), baseline=baseline)))
    headings = [
        "Changes from the baseline",
        "Not as expected",
        run.results[2].source.partition(": ")[0],
        "The claim",
    ]
    assert page.locator("h2").all_inner_texts() == headings


def test_the_results_of_the_last_release_still_make_a_page(visit, tmp_path):
    stored = read_run(Path(__file__).parents[1] / "stored/format-1/catalogue/results.json")
    write_reports(stored, tmp_path)
    page = visit(tmp_path, "#E1")
    expect(page.locator("#E1 .side").first).to_be_in_viewport()
    assert "This is false: “" in page.locator("#E1 > summary").inner_text()
    assert "main theorems" not in page.locator(".texts").inner_text()

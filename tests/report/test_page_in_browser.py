"""index.html in headless Chromium."""

import os
import shutil
from dataclasses import replace

import pytest
from playwright.sync_api import expect, sync_playwright

from verify.report.html.page import page as rendered
from verify.run.baseline.gate import Change, Comparison

FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("chromium is not on PATH")
    with sync_playwright() as playwright:
        # Playwright itself passes the flag that lets Chromium start as root.
        yield playwright.chromium.launch(executable_path=chromium, args=FLAGS)


@pytest.fixture
def page(browser, reports):
    """Each test also fails on a script error, and on a request for anything but the page."""
    page, problems, address = browser.new_page(offline=True), [], (reports / "index.html").as_uri()
    page.on("pageerror", lambda error: problems.append(error))
    page.on("console", lambda message: problems.append(message.text))
    page.on("request", lambda request: request.url.startswith(address) or problems.append(request.url))
    page.goto(address)
    yield page
    page.close()
    assert not problems


def shown(page):
    return set(page.locator(".claim:visible > summary > b").all_inner_texts())


def test_search_and_filters_narrow_the_claims_and_a_link_undoes_them(page):
    page.get_by_role("searchbox").fill("LEMMA  two")
    assert shown(page) == {"square", "square-as-printed"}
    page.get_by_label("verdict").select_option("refuted")
    assert shown(page) == {"square-as-printed"}
    page.get_by_label("feature").select_option("audit")
    assert (shown(page), page.locator("output").inner_text()) == (set(), "0 of 5")
    page.locator('.graph a[data-claim="größer+1"]').first.click()
    expect(page.locator('[id="größer+1"] > dl')).to_be_in_viewport()
    assert len(shown(page)) == 5


def test_every_link_has_a_target_and_an_address_opens_its_claim(page):
    targets = page.evaluate("""[...document.querySelectorAll("a")]
        .map(a => document.getElementById(decodeURIComponent(a.getAttribute("href").slice(1)))?.id)""")
    assert None not in targets
    assert {"square", "naive", "größer+1", "erratum:1"} <= set(targets)
    page.goto(page.url + "#square")
    page.reload()
    expect(page.locator("#square math").first).to_be_in_viewport()


def test_hostile_text_stays_text(page, hostile):
    assert page.title() == "Verification results"
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 1)
    for place in ("mi", ".chart text", ".legend span", ".graph text", ".matrix span", ".digest td", "h3"):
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
    assert graph.locator(".shaky title").all_text_contents() == ["theorem: tested"]
    assert graph.locator(".false .mark").all_text_contents() == ["✗"]


def test_an_audit_shows_its_findings_and_their_plot(page, run):
    [audit] = [result.audit for result in run.results if result.audit]
    text = page.locator("#naive").text_content()
    assert audit.findings
    assert all(finding.reproduce in text and finding.test in text for finding in audit.findings)
    assert audit.findings[0].kind in page.locator("#naive .legend").text_content()


def test_regressions_come_first_and_no_part_is_empty(page, run):
    baseline = Comparison("baseline.json", [Change("lost", "gone", 1, "it is gone")], 1, 0)
    page.set_content(rendered(replace(run, results=run.results[2:3], open=(), baseline=baseline)))
    headings = ["Changes from the baseline", "Not as expected", "✗ 1 false", "The claim"]
    assert page.locator("h2").all_inner_texts() == headings

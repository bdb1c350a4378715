"""What a reviewer does with index.html, in Chromium from a file."""

import os
import re
import subprocess
import sys

import pytest
from playwright.sync_api import expect


@pytest.fixture
def page(visit, paper):
    return visit(paper.reports)


def links(place):
    return [link.get_attribute("href")[1:] for link in place.locator("a").all()]


def row(page, id, name):
    return page.locator(f"#{id} > dl > dt:text-is('{name}') + dd")


def test_the_first_screen_answers_for_each_text(page):
    first, second = page.locator(".text").all()
    for text in (first, second):
        expect(text).to_be_in_viewport(ratio=1)
    assert re.search(r"(?s)First paper.*1 erratum.*below its base.*Yes, once.*Proved by", first.inner_text())
    assert re.search(r"(?s)Second paper.*No error.*Only tested.*Gibbs' inequality", second.inner_text())
    assert "divergence-without-a-sign" not in links(page.locator(".texts"))
    assert "language model" not in page.locator("main").text_content()


def test_an_example_stands_under_its_theorem_and_is_not_called_false(page):
    example = page.locator("#divergence + .follower")
    assert example.get_attribute("id") == "divergence-without-a-sign"
    assert example.locator("summary .badge").inner_text() == "◇ example"
    assert links(row(page, "divergence", "why its hypotheses are needed")) == ["divergence-without-a-sign"]
    page.get_by_label("verdict").select_option("refuted")
    assert links(page.locator(".hits")) == ["step-as-printed"]


@pytest.mark.parametrize("anchor", ["#E1", "#e1", "#erratum:1"])
def test_a_label_opens_its_erratum_with_the_fault_before_the_repair(visit, paper, anchor):
    erratum = visit(paper.reports, anchor).locator("#E1")
    expect(erratum.get_by_text("As printed", exact=True)).to_be_in_viewport()
    text = erratum.inner_text()
    assert text.index("A square can be below its base.") < text.index("Take x above 1.")
    assert re.search(r"1/\d+ ≥ 1/\d+ \(about", text)


def test_a_claim_gives_one_sentence_and_folds_the_engine_away(visit, paper):
    claim = visit(paper.reports, "#theorem").locator("#theorem")
    sentence = claim.locator(".evidence").inner_text()
    assert re.fullmatch(
        r"The exact checker proved the whole [^.]*; the boundary [^.]* only tested[^.]*\.", sentence
    )
    assert not re.search("mutant|decided|mpmath", claim.inner_text())
    claim.get_by_text("How it was checked").click()
    assert "decided, that is" in claim.inner_text()


def test_a_witness_shows_no_python(page):
    witness = row(page, "divergence-without-a-sign", "counterexample").text_content()
    assert "family = Inverse Gaussian (shape = 1); loss = a function;" in witness


def test_a_false_step_points_at_what_rests_on_it(page):
    edges = page.locator('.edge[data-used="step-as-printed"]').all()
    assert [edge.get_attribute("data-user") for edge in edges] == ["fm-lemma"]
    assert "fm-lemma" in links(row(page, "step-as-printed", "what rests on it"))
    assert links(row(page, "fm-lemma", "used by").locator(".chips")) == ["theorem"]
    assert links(row(page, "theorem", "errata beneath it")) == ["E1"]
    page.goto(page.url + "#fm-lemma")
    page.locator("#fm-lemma").get_by_text("Show it in the graph").click()
    expect(page.locator('.graph .traced[data-claim="step-as-printed"]')).to_be_in_viewport()


def test_the_graph_keeps_its_target_whatever_comes_under_a_resting_pointer(visit, paper):
    page = visit(paper.reports, "#fm-lemma")
    page.locator("#fm-lemma").get_by_text("Show it in the graph").click()
    target = page.locator('.graph [data-claim="fm-lemma"]')
    page.locator('.graph [data-claim="theorem-on-the-boundary"]').dispatch_event("mouseover")
    page.locator(".graph").first.dispatch_event("mouseover")
    page.locator(".graph").first.dispatch_event("mouseleave")
    expect(target).to_have_class(re.compile("(?=.*current).*traced"))
    expect(target.locator("rect")).to_have_css("stroke-width", "4px")
    page.get_by_role("searchbox").focus()
    target.hover()
    expect(target).to_have_class(re.compile("traced"))


def test_a_numbered_place_is_searched_as_a_phrase(page):
    found = {"lemma 2": ["fm-lemma"], "theorem 2": [], "equation (3)": ["step", "step-as-printed"]}
    for query, ids in found.items():
        page.get_by_role("searchbox").fill(query)
        assert links(page.locator(".hits")) == ids, query


def test_the_matrix_goes_by_family_whatever_the_kind_is_called(page):
    table = page.locator('.matrix:has([data-claim="divergence"])').first
    cells = table.locator('[data-claim="divergence"] td').all_inner_texts()
    marks = dict(zip(table.locator("thead span").all_text_contents(), cells, strict=True))
    assert marks == {"poisson": "✓", "gaussian": "✓", "inverse-gaussian": "", "other kinds of case": "1"}
    assert "in pole" in table.locator('td[title^="poisson"]').get_attribute("title")


@pytest.mark.parametrize("width", [1280, 400])
def test_the_headings_of_the_matrix_and_the_search_stay_in_view(page, width):
    page.set_viewport_size({"width": width, "height": 600})
    page.locator('.matrix [data-claim="filler-39"]').evaluate("row => row.scrollIntoView(false)")
    expect(page.locator('.matrix [data-claim="filler-0"]')).not_to_be_in_viewport()
    heading = page.locator(".matrix thead span").first
    expect(heading).to_be_in_viewport(ratio=1)
    expect(page.get_by_role("searchbox")).to_be_in_viewport(ratio=1)
    bar = page.locator(".bar").bounding_box()
    assert heading.bounding_box()["y"] >= bar["y"] + bar["height"]


def test_search_knows_either_spelling_and_puts_the_theorem_first(page):
    queries = {
        "divergence": [
            *("Gibbs", "gibbs' inequality", "Gibbs’s inequality", "Gibbs inequality", "Gibbs's theorem"),
            *("Jeffrey's", "jeffreys", "holder-minkowski", "Hoelder Minkowski", "normalizing constant"),
        ],
        "theorem": ["Fm convex", "F_m is convex", "fₘ", "convex", "convexity"],
        "fm-lemma": ["normaliser", "fm-lemma"],
        "step": ["squaring"],
        "step-as-printed": ["step-as-printed"],
        "E1": ["e1"],
    }
    for id, query in ((id, query) for id, spellings in queries.items() for query in spellings):
        page.get_by_role("searchbox").fill(query)
        assert page.locator(".hits a").first.get_attribute("href") == f"#{id}", query
    page.get_by_role("searchbox").press("Enter")
    expect(page.locator("#E1 .side").first).to_be_in_viewport()


def test_back_returns_to_the_same_place_with_the_search_intact(page):
    box, scrolled = page.get_by_role("searchbox"), lambda: page.evaluate("scrollY")
    page.locator("#filler-20 > summary").click()
    reading = scrolled()
    page.keyboard.press("/")
    page.keyboard.type("filler")
    hit = page.locator('.hits a[href="#filler-35"]')
    hit.scroll_into_view_if_needed()
    searching = scrolled()
    hit.click()
    expect(page.locator("#filler-35 .evidence")).to_be_in_viewport()
    page.get_by_role("link", name="Errata", exact=True).click()
    page.go_back()
    expect(page.locator("#filler-35 .evidence")).to_be_in_viewport()
    page.go_back()
    expect(hit).to_be_in_viewport()
    assert (box.input_value(), scrolled()) == ("filler", searching)
    page.reload()
    expect(hit).to_be_in_viewport()
    page.go_back()
    expect(page.locator("#filler-20 .evidence")).to_be_visible()
    assert (box.input_value(), scrolled()) == ("", reading)
    assert min(reading, searching) > 0


def test_clearing_the_search_uncovers_the_page_where_it_was(page):
    page.locator("#filler-30").scroll_into_view_if_needed()
    before = page.evaluate("scrollY")
    page.get_by_role("searchbox").click()
    page.keyboard.type("x")
    page.keyboard.press("Backspace")
    assert page.evaluate("scrollY") == before > 0


def test_one_click_copies_or_downloads_a_certificate(visit, paper):
    page = visit(paper.reports, "#E1")
    script = (paper.reports / "witnesses/step-as-printed.py").read_text("utf-8")
    with page.expect_download() as download:
        page.locator("#E1").get_by_role("button", name="Download").click()
    assert download.value.suggested_filename == "step-as-printed.py"
    assert download.value.path().read_text("utf-8") == script
    page.locator("#E1").get_by_role("button", name="Copy the certificate").click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    page.evaluate("document.querySelector('#E1').append(document.createElement('textarea'))")
    page.locator("textarea").press("ControlOrMeta+v")
    assert page.locator("textarea").input_value() == script


def test_the_commands_work_from_the_folder_of_the_page(page, paper):
    def status(*arguments):
        return subprocess.run([sys.executable, *arguments], cwd=paper.reports, check=False).returncode

    program, file = page.locator("#E1 .copyable pre").text_content().split()
    assert (program, os.path.isabs(file), status(file)) == ("python", False, 0)
    assert status("-m", "verify", "replay", "results.json", "-k", "step-as-printed") == 1


SMALL_OR_CUT = """() => {
    const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), found = [];
    for (let node; node = walker.nextNode();) {
        const element = node.parentElement, range = document.createRange();
        if (!node.data.trim() || !element.checkVisibility()) continue;
        if (element.closest("math, sub, sup, title")) continue;
        range.selectNode(node);
        const scale = element.closest("svg")?.getScreenCTM().a ?? 1;
        const points = parseFloat(getComputedStyle(element).fontSize) * scale * 0.75;
        const isCut = range.getBoundingClientRect().right > innerWidth + 1;
        if (points < 8.99 || isCut) found.push([node.data, points]);
    }
    return found;
}"""


@pytest.mark.parametrize("folder", ["paper", "reports"])
def test_print_is_9_points_or_more_with_nothing_cut_off(visit, request, folder):
    page = visit(getattr(found := request.getfixturevalue(folder), "reports", found))
    page.get_by_role("searchbox").fill("step")
    # The width of A4 within margins of 15 mm.
    page.set_viewport_size({"width": 680, "height": 900})
    page.emulate_media(media="print")
    page.evaluate("for (const fold of document.querySelectorAll('details')) fold.open = true")
    expect(page.locator(".graph").first).to_be_visible()
    assert page.evaluate(SMALL_OR_CUT) == []

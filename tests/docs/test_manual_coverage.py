"""The manual's links resolve, and it names what the product has."""

import re
import tomllib
from itertools import pairwise
from urllib.parse import urlsplit

import pytest
from manual import PAGES, ROOT, code_spans, inline_tokens, tokens

import verify
from verify.cli import verify as command_line
from verify.search.settings import OPTIONS

OPTION = re.compile(r"(?<![\w-])--?[a-z][a-z-]*")


def links(page):
    targets = [token.attrGet("href") or token.attrGet("src") for token in inline_tokens(page)]
    return [urlsplit(target) for target in targets if target and not urlsplit(target).scheme]


def anchors(path):
    headings = [text.content for start, text in pairwise(tokens(path)) if start.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def options_of(command):
    return {name for parameter in command.params for name in parameter.opts if name.startswith("-")}


@pytest.mark.parametrize("page", PAGES)
def test_links_resolve(page):
    broken = []
    for link in links(page):
        target = (ROOT / page).parent / link.path if link.path else ROOT / page
        if not target.exists() or (link.fragment and link.fragment not in anchors(target)):
            broken.append(link.geturl())
    assert broken == []


def test_the_readme_lists_every_page():
    assert {page for page in PAGES if page.startswith("docs/")} <= {link.path for link in links("README.md")}


def test_the_api_page_lists_exactly_the_public_names():
    page = tokens("docs/api.md")
    first_cells = [page[index + 2] for index, token in enumerate(page) if token.type == "tr_open"]
    spans = [child.content for cell in first_cells for child in cell.children if child.type == "code_inline"]
    assert sorted(span.partition("(")[0] for span in spans) == sorted(verify.__all__)


def test_the_running_page_lists_every_command_and_exactly_their_options():
    spans = code_spans("docs/running.md")
    commands = {span.split()[1].strip("[]") for span in spans if span.startswith("verify ")}
    assert commands >= set(command_line.commands)
    listed = {option for span in spans for option in OPTION.findall(span)}
    of_pytest = {option for option in listed if option.startswith("--verify-")} | {"-m"}
    offered = set().union(*map(options_of, [command_line, *command_line.commands.values()]))
    assert listed - of_pytest == offered | {"--help"}


def test_the_running_page_lists_the_pytest_options():
    offered = {option.flag("verify-") for option in OPTIONS.values()}
    assert {span for span in code_spans("docs/running.md") if span.startswith("--verify-")} == offered


def test_the_architecture_page_has_the_layers_that_are_enforced():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    enforced = [layer.split(" | ") for layer in project["tool"]["importlinter"]["contracts"][0]["layers"]]
    text = (ROOT / "docs/architecture.md").read_text(encoding="utf-8")
    table = text.partition("## Layers")[2].partition("\n## ")[0]
    assert [re.findall(r"`(\w+)`", cell) for cell in re.findall(r"^\| (`.*?) \|", table, re.M)] == enforced

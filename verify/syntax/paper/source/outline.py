"""Cuts the text of a paper into blocks: statements, proofs, definitions, headings and running text."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import groupby

from verify.syntax.paper.source.kinds import STANDARD, Kind, kind_of
from verify.syntax.paper.source.markdown import HEADING
from verify.syntax.paper.source.text import Problem, Text, Theorem

_BRACED = r"\{((?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\}){0,1000})\}"
_MARK = re.compile(
    r"\\(?P<side>begin|end)\{(?P<name>[^{}]*)\}|(?P<appendix>\\appendix)(?![a-zA-Z])"
    rf"|\\(?P<level>chapter|(?:sub)*section)(?P<star>\*?)\s*(?:\[[^\]]{{0,300}}\]\s*)?(?P<title>{_BRACED})"
    r"|\\setcounter\{(?P<counter>\w+)\}\{(?P<value>[0-9]{1,4})\}"
)
_NOTE = re.compile(
    r"[ \t]*\n?[ \t]*\[((?:[^\[\]{}$]|\$[^$]*\$|\[[^\[\]]*\]|\{(?:[^{}]|\{[^{}]*\})*\}){0,1000})\]"
)
_ARGUMENT = re.compile(rf"\s*{_BRACED}")
_LABEL = re.compile(r"\\label\s*(?:\[\w*\])?\{([^{}]*)\}")
_INNER = re.compile(r"\\begin\{|\\\[|\$\$|\\item")
_TITLES = (
    "Theorem|Lemma|Proposition|Corollary|Claim|Fact|Conjecture|Definition|Assumption|Remark|Example|Proof"
)
# As in "**Lemma 2** (Gibbs)." or \textbf{Lemma 2.}, at the start of a line.
_RUN_IN = re.compile(
    rf"^[ \t]*(?P<bullet>•[ \t]*)?(?P<heading>{HEADING}[ \t]*)?"
    r"(?P<font>(?:\\(?:textbf|textit|textsc|emph|paragraph\*?)\{|\{\\(?:bf|it|em|sc)[a-z]* ))?"
    rf"(?P<title>(?i:{_TITLES}))(?P<of> of (?:{_TITLES}))?"
    rf"(?:[ ~](?P<number>[A-Z]?[0-9.]*[0-9A-Z]|\\ref\{{[^{{}}]*\}}))?"
    r"(?P<end>[ \t]*[.:]?(?(font)[ \t]*(?:\([^()\n]*\))?[.:]?\})"
    r"[ \t]*(?:\((?P<note>[^()\n]*)\)[ \t]*)?[.:]?[ \t]*)",
    re.MULTILINE,
)
_MARKDOWN_HEADING = re.compile(f"^{HEADING}(.*)", re.MULTILINE)
_QED = re.compile(r"[∎□■]|\$?\\(?:qed|square|blacksquare|Box)(?![a-zA-Z])\$?|\bQ\.?E\.?D\b")
_CONTINUED = re.compile(
    r"\s*(?:\$\$|\\\[|\\begin|•|\(\d+\)|[a-z]|(?:Then|Moreover|Here|Further|In particular)\w*\b)"
)
_PARAGRAPH_END = re.compile(r"\n[ \t]*\n\s*")
_BRACE = re.compile(r"\\.|[{}]", re.DOTALL)
_LEVELS = ("chapter", "section", "subsection", "subsubsection")


@dataclass
class Block:
    kind: Kind
    # Of its body in the text.
    start: int
    end: int
    # Where its heading starts.
    opening: int
    title: str = ""
    # What stands in brackets after the title.
    note: str = ""
    label: str = ""
    # Why it cannot be read.
    fault: str = ""
    # Of a claim whose environment may as well hold assumptions or examples.
    may_assert_nothing: bool = False
    parent: Block | None = None
    children: list[Block] = field(default_factory=list)

    def body(self, text: Text) -> str:
        """With the blocks inside it left blank."""
        parts, at = [], self.start
        for child in self.children:
            parts += [text.string[at : child.opening], r"\nested".ljust(child.end - child.opening)]
            closing = _MARK.match(text.string, child.end)
            at = closing.end() if closing and closing["side"] == "end" else child.end
            parts.append(" " * (at - child.end))
        return "".join([*parts, text.string[at : self.end]])


class _Numbers:
    def __init__(self, text: Text) -> None:
        self._within, self.values = dict(text.within), Counter[str]()
        self._top = "chapter" if re.search(r"\\chapter[{\[]", text.string) else "section"
        self._within |= dict(zip(_LEVELS[1:], _LEVELS, strict=False))
        if self._top == "section":
            del self._within["section"]
        self._is_appendix = False

    def begin_appendix(self) -> None:
        self._is_appendix, self.values[self._top] = True, 0

    def _chain(self, counter: str) -> list[str]:
        chain = [counter]
        while chain[0] in self._within and self._within[chain[0]] not in chain:
            chain.insert(0, self._within[chain[0]])
        return chain

    def next(self, counter: str) -> str:
        self.values[counter] += 1
        for other in self._within:
            self.values[other] *= counter not in self._chain(other)[:-1]
        return ".".join(
            chr(ord("A") + (self.values[own] - 1) % 26)
            if self._is_appendix and own == self._top
            else str(self.values[own])
            for own in self._chain(counter)
        )


def _theorem_of(text: Text, name: str) -> tuple[Kind | None, Theorem] | None:
    standard = STANDARD.get(name.rstrip("*").lower())
    if theorem := text.theorems.get(name):
        return kind_of(theorem.title) or (standard[0] if standard else None), theorem
    if standard:
        is_numbered = standard[0] != "proof" and not name.endswith("*")
        return standard[0], Theorem(standard[1], standard[1] * is_numbered)
    return None


def _environment(text: Text, mark: re.Match[str], end: int, numbers: _Numbers) -> Block:
    name, at, note, label = mark["name"], mark.end(), "", ""
    if own := _NOTE.match(text.string, at, end):
        at, note = own.end(), own[1]
    declared = text.theorems.get(name)
    arguments = []
    for _ in range(
        2 if name.startswith("restatable") or (declared and declared.has_arguments) else name == "proofof"
    ):
        if own := _ARGUMENT.match(text.string, at, end):
            at = own.end()
            arguments.append(own[1])
    if name.startswith("restatable"):
        name = arguments[0] if arguments else "theorem"
    elif arguments:
        note, label = arguments[0], "".join(arguments[1:])
    kind, theorem = _theorem_of(text, name) or (None, Theorem(name))
    title = " ".join(re.sub(r"\\[a-zA-Z]+|\\.|[{}]", "", theorem.title).split()) or name
    inner = _INNER.search(text.string, at, end)
    labelled = _LABEL.search(text.string, at, inner.start() if inner else end) or _last_label(text, at, end)
    return Block(
        kind or "claim",
        at,
        end,
        mark.start(),
        f"{title} {numbers.next(theorem.counter)}" if theorem.counter else title,
        note,
        labelled[1].strip() if labelled else label,
        may_assert_nothing=kind is None and theorem.style in ("definition", "remark"),
    )


def _last_label(text: Text, start: int, end: int) -> re.Match[str] | None:
    """One that ends the body is not that of an equation."""
    found = _LABEL.match(text.string, max(text.string.rfind(r"\label", start, end), start), end)
    return found if found and not text.string[found.end() : end].strip() else None


def _environments(text: Text, start: int) -> Iterator[Block]:
    """In order, with the headings. One that is never closed ends at the next of either."""
    marks = [
        mark
        for mark in _MARK.finditer(text.string, start)
        if not mark["side"] or mark["name"].startswith("restatable") or _theorem_of(text, mark["name"])
    ]
    ends: dict[int, int] = {}
    opened: defaultdict[str, list[int]] = defaultdict(list)
    for index, mark in enumerate(marks):
        if mark["side"] == "begin":
            opened[mark["name"]].append(index)
        elif mark["side"] and opened[mark["name"]]:
            ends[opened[mark["name"]].pop()] = mark.start()
        elif mark["level"]:
            opened.clear()
    numbers, closings = _Numbers(text), {*ends.values()}
    for index, mark in enumerate(marks):
        if mark["appendix"]:
            numbers.begin_appendix()
        elif mark["counter"]:
            numbers.values[mark["counter"]] = int(mark["value"])
        elif mark["level"]:
            if not mark["star"]:
                numbers.next(mark["level"])
            yield Block("section", mark.start("title") + 1, mark.end() - 1, mark.start(), mark["level"])
        elif mark["side"] == "begin":
            following = marks[index + 1].start() if index + 1 < len(marks) else len(text.string)
            block = _environment(text, mark, ends.get(index, following), numbers)
            yield block if index in ends else replace(block, fault=f"{mark[0]} is never closed")
        elif mark.start() not in closings:
            yield Block("aside", mark.start(), mark.start(), mark.start(), fault=f"{mark[0]} has no \\begin")


def _run_in_end(text: Text, kind: Kind, start: int, limit: int) -> int:
    if kind == "proof":
        return found.start() if (found := _QED.search(text.string, start, limit)) else limit
    at = start
    for gap in _PARAGRAPH_END.finditer(text.string, start, limit):
        last = text.string[at : gap.start()].rstrip("$\\] \t\n")
        if last.endswith(".") and not _CONTINUED.match(text.string, gap.end()):
            return gap.start()
        at = gap.end()
    return limit


def _running(text: Text, start: int, end: int) -> Iterator[Block]:
    """The paragraphs between environments, and the statements among them that have only a heading."""
    heads = {
        found.start(): found
        for found in (_MARKDOWN_HEADING.finditer(text.string, start, end) if text.is_markdown else ())
    }
    for found in _RUN_IN.finditer(text.string, start, end):
        before = text.string[max(found.start() - 40, start) : found.start()]
        is_first = not before.strip() or before.rstrip(" \t").endswith("\n\n") or found["title"] == "Proof"
        is_marked = found["end"].strip() or "  " in found["end"] or text.string[found.end() :][:1] == "\n"
        if (
            found["font"]
            or found["heading"]
            or (text.is_markdown and (is_first or found["bullet"]) and is_marked)
        ):
            heads[found.start()] = found
    ordered, at = [heads[position] for position in sorted(heads)], start
    for found, limit in zip(ordered, [*(own.start() for own in ordered[1:]), end], strict=False):
        yield from _paragraphs(text, at, found.start())
        if found.re is _MARKDOWN_HEADING:
            block = Block("section", found.start(1), found.end(), found.start(), "section")
        else:
            kind, number = STANDARD[found["title"].lower()][0], found["number"] or ""
            block = Block(kind, found.end(), _run_in_end(text, kind, found.end(), limit), found.start())
            block.title = f"{found['title'].title()} {number}".strip()
            block.note = f"{found['of']} {number}" if found["of"] else found["note"] or ""
            labelled = _LABEL.search(text.string, block.start, block.end)
            block.label = labelled[1] if labelled else ""
        yield block
        at = block.end
    yield from _paragraphs(text, at, end)


def _paragraphs(text: Text, start: int, end: int) -> Iterator[Block]:
    gaps = [
        gap
        for gap in _PARAGRAPH_END.finditer(text.string, start, end)
        if not (text.is_markdown and _CONTINUED.match(text.string, gap.end()))
    ]
    for first, last in zip([start, *(g.end() for g in gaps)], [*(g.start() for g in gaps), end], strict=True):
        if text.string[first:last].strip():
            yield Block("text", first, last, first)


def _blocks(text: Text) -> Iterator[Block]:
    at = found.end() if (found := re.search(r"\\begin\{document\}", text.string)) else 0
    blocks = list(_environments(text, at))
    around: list[Block] = []
    for block in blocks:
        while around and around[-1].end <= block.opening:
            around.pop()
        if around:
            block.parent, block.end = around[-1], max(min(block.end, around[-1].end), block.start)
            around[-1].children.append(block)
        around.append(block)
    for block in blocks:
        if not block.parent:
            yield from _running(text, at, block.opening)
            closing = _MARK.match(text.string, block.end)
            at = (
                closing.end()
                if closing and closing["side"] == "end"
                else block.end + (block.kind == "section")
            )
        yield block
    yield from _running(text, at, len(text.string))


def outline(text: Text) -> Iterator[Block]:
    """In the order of their starts. The text under "Proof of Lemma 2" is a proof, unless one follows it."""
    runs = [list(run) for _, run in groupby(_blocks(text), key=lambda own: own.kind == "text")]
    for before, run, after in zip([[], *runs], runs, [*runs[1:], []], strict=False):
        title = before[-1].body(text).strip() if before and before[-1].kind == "section" else ""
        if re.match(rf"(?i)proof of (?:{_TITLES}|\\)", title) and not (after and after[0].kind == "proof"):
            yield Block("proof", run[0].start, run[-1].end, run[0].start, "Proof", title)
        else:
            yield from run


def unbalanced_braces(text: Text, blocks: Iterable[Block]) -> Iterator[Problem]:
    """In running text, where a group may span paragraphs."""
    opened = []
    for block in (own for own in blocks if own.kind == "text"):
        for found in _BRACE.finditer(text.string, block.start, block.end):
            if found[0] == "{":
                opened.append(found.start())
            elif found[0] == "}" and not opened:
                yield Problem(text.place(found.start()), "this } has no {")
            elif found[0] == "}":
                opened.pop()
    yield from (Problem(text.place(at), "this { is never closed") for at in opened)

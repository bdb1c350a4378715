"""summary.md, which fits a pull-request comment."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterable
from dataclasses import replace

from verify.report.document import Run
from verify.report.grouping import attribution
from verify.report.plain_text import coq_lines, erratum_summary, explanation, proved_lines
from verify.report.short_answer import short_answer

# In characters. GitHub refuses a comment of more than 65,536.
_LONGEST_ENTRY, _LONGEST_SECTION = 1500, 6100
_ROOM_FOR_ERRATA = 11_000
_COLUMNS = 100


def inline(text: str) -> str:
    """`text` on one line, with whatever Markdown would read as markup escaped."""
    return re.sub(r"([\\`*_\[\]<>|&~#$])", r"\\\1", " ".join(text.split()))


def _clipped(text: str) -> str:
    return text if len(text) <= _LONGEST_ENTRY else text[:_LONGEST_ENTRY] + "…"


def _wrapped(line: str) -> str:
    """A code block does not wrap by itself."""
    indent = " " * (len(line) - len(line.lstrip()) + 4)
    return textwrap.fill(_clipped(line), _COLUMNS, subsequent_indent=indent, break_on_hyphens=False)


def section(
    title: str, entries: Iterable[str], separator: str = "\n", note: str = "", room: int = _LONGEST_SECTION
) -> list[str]:
    """Entries go in a code block, where they can neither make a link nor mention anyone."""
    every = list(map(_clipped, entries))
    shown, length = [], 0
    for entry in every:
        if (length := length + len(entry) + len(separator)) > room:
            break
        shown.append(entry)
    left_out = f"And {len(every) - len(shown)} more, in `index.html`." * (len(shown) < len(every))
    # The fence must be longer than any run of backticks inside it, so long runs are broken up.
    text = re.sub("(`{20})(?=`)", r"\1 ", separator.join(shown))
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    block = f"{fence}text\n{text}\n{fence}"
    return [f"## {title}", inline(_clipped(note)), block, left_out] if every else []


def summary(run: Run) -> str:
    """The text of summary.md."""
    changes = sorted(run.baseline.changes if run.baseline else [], key=lambda c: (not c.status, c.status))
    unexpected = sorted((result for result in run.results if result.status), key=lambda r: r.status)
    accepted = [f"{r.id}: {finding.identity}" for r in run.results for finding in r.faults if finding.known]
    errata = [_wrapped(f"{e.label}, a {e.sort}. {erratum_summary(e)}") for e in run.errata]
    # The sections before it have told of the alarms in full.
    answer = "\n\n".join(replace(short_answer(run), alarms=[]).paragraphs())
    blocks = [
        "# Verification results",
        f"**{inline(_clipped(run.headline))}** Seed {run.settings.seed}, profile `{run.settings.profile}`.",
        *section("Changes from the baseline", map(str, changes)),
        *section("Not as expected", map(explanation, unexpected), "\n\n"),
        *section("The short answer", map(_wrapped, answer.splitlines())),
        *section("Errata", errata, note=" ".join(attribution(run)), room=_ROOM_FOR_ERRATA),
        *section("Proved", proved_lines(run.results)),
        *section("Coq theorems", coq_lines(run.results)),
        *section("Accepted faults", accepted),
        *section("Not checked", (f"{statement.id}: {statement.reason}" for statement in run.open)),
        "The evidence for each claim is in `index.html`.",
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"

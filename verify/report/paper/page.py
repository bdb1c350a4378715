"""index.html and summary.md for a paper."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

from verify.kernel.verdict import Verdict
from verify.report.document import Run
from verify.report.html.page import environment
from verify.report.markdown import inline, section
from verify.report.paper import lines
from verify.report.paper.starter import ranked
from verify.run.results import Result
from verify.syntax.typed.arguments import LISTS

_MOST_UNKNOWNS = 10
# For a verdict: its CSS class, and its name for a reader.
_BADGES = {
    Verdict.PROVED: ("proved", "★ proved"),
    Verdict.TESTED: ("tested", "✓ only tested"),
    Verdict.REFUTED: ("false", "✗ false"),
    Verdict.UNREAD: ("unread", "– not read"),
}


def _with_steps(run: Run) -> list[tuple[Result, list[Result]]]:
    """A proof in an appendix goes with its statement."""
    found: list[tuple[Result, list[Result]]] = []
    steps: dict[tuple[str, str], list[Result]] = {}
    for result in run.results:
        key = result.label, result.passage.title if result.passage else ""
        if result.step and key in steps:
            steps[key].append(result)
        else:
            found.append((result, []))
            steps |= {} if result.step else {key: found[-1][1]}
    return found


def page(run: Run, certificates: Mapping[str, Path], coq_files: Mapping[str, Path]) -> str:
    templates = environment(run, certificates, coq_files)
    templates.globals.update(lines=lines, LISTS=LISTS)
    templates.globals.update(badge_of=lambda verdict: _BADGES.get(verdict, ("open", f"? {verdict}")))
    return templates.get_template("paper.html").render(
        statements=_with_steps(run), unknowns=ranked(run)[:_MOST_UNKNOWNS]
    )


def summary(run: Run) -> str:
    unread = [own for own in lines.statements(run) if own.verdict is Verdict.UNREAD]
    blocks = [
        "# Verification results",
        f"**{inline(lines.headline(run))}** Seed {run.settings.seed}, profile `{run.settings.profile}`.",
        lines.step_totals(run),
        *section("Changes from the baseline", map(str, run.baseline.changes if run.baseline else ())),
        *section("Faults of the source", map(str, run.paper.problems if run.paper else ())),
        *section("Findings", map(lines.line, sorted(lines.findings(run), key=lambda own: own.status))),
        *section("Not read", map(lines.line, unread)),
        "The text and the reading of each statement are in `index.html`.",
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"

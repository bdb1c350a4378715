"""summary.md."""

from __future__ import annotations

import re

from verify.report.document import Run, label
from verify.report.words import agreement_summary, case_summary, explanation


def code_block(text: str) -> str:
    """`text` in a fence longer than any run of backticks inside it, so that it stays text."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}text\n{text}\n{fence}"


def summary(run: Run) -> str:
    rows = [
        f"| `{result.id}` | {'**' * bool(result.status)}{label(result)}{'**' * bool(result.status)} "
        f"| {case_summary(result.cases)} | {agreement_summary(result)} |"
        for result in run.results
    ]
    noteworthy = sorted((r for r in run.results if r.status or r.counterexample), key=lambda r: not r.status)
    blocks = [
        "# Verification results",
        f"{run.headline} Seed {run.settings.seed}, profile `{run.settings.profile}`.",
        *(
            [code_block("\n".join(map(str, run.baseline.changes)))]
            if run.baseline and run.baseline.changes
            else []
        ),
        "\n".join(["| claim | verdict | cases | agreement |", "|---|---|---|---|", *rows]),
        *(code_block(explanation(result)) for result in noteworthy),
    ]
    return "\n\n".join(blocks) + "\n"

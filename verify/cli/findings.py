"""The command that keeps a page of current findings."""

from __future__ import annotations

import difflib
from itertools import islice
from pathlib import Path

import click

from verify.cli import options
from verify.errors import InputError

_STALE, _NOT_COMPARED = 1, 3
_MOST_LINES = 40


@click.command()
@click.argument("results", type=options.PATH, default="reports/latest/results.json")
@options.path("--out", default="reports/README.md", help="The page.")
@click.option("--check", is_flag=True, help="Write nothing, and exit 1 if the page is stale.")
def findings(results: Path, out: Path, check: bool) -> int:
    """Write the errata, and what is proved, tested and open, as Markdown.

    RESULTS is the results.json of a run, by default that in reports/latest.
    """
    from verify.report.files import replace_files
    from verify.report.findings_page import FIRST_LINES, incomplete, overview
    from verify.report.saved_results import read_run

    run = read_run(results)
    if run.paper:
        raise InputError(f"{results} is of a paper, whose findings are in summary.md beside it")
    if ids := incomplete(run):
        cause = f"a proof was not run or time ran out, as for {ids[0]}"
        click.echo(f"{out} was not {'checked' if check else 'written'}: {cause}.", err=True)
        return _NOT_COMPARED
    # As it will read back from the file.
    current = overview(run).encode(errors="backslashreplace").decode()
    try:
        kept = out.read_text(encoding="utf-8-sig", errors="replace") if out.exists() else ""
    except OSError as error:
        raise InputError(f"cannot read {out}: {error.strerror}") from None
    if kept == current:
        click.echo(f"{out} is up to date.")
        return 0
    if check:
        changes = difflib.unified_diff(
            kept.splitlines(), current.splitlines(), str(out), str(results), n=0, lineterm=""
        )
        click.echo("\n".join([*islice(changes, _MOST_LINES), f"{out} is stale: run this without --check."]))
        return _STALE
    if kept and not kept.startswith(FIRST_LINES):
        raise InputError(f"{out} was not written by `verify findings`; remove it, or name another with --out")
    replace_files({out: current})
    click.echo(f"Wrote {out}.")
    return 0

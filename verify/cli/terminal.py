"""What a run prints: its progress, the table of verdicts and the short answer."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from textwrap import fill

import click
from rich import box
from rich.console import Console, RenderableType
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn
from rich.table import Column, Table
from rich.text import Text

from verify.cli.progress import slow_claims
from verify.report.document import Run, is_few, label
from verify.report.plain_text import (
    agreement_summary,
    case_summary,
    erratum_summary,
    explanation,
    mutant_summary,
)
from verify.report.short_answer import short_answer
from verify.run.guard.watch import is_interrupted
from verify.run.results import Result
from verify.search.settings import Settings

# With more, the expected ones are left to the report.
_MOST_WITNESSES = 5
_WIDEST_PROSE = 110
# A log of a long run gets about so many lines of progress.
_MILESTONES = 10
_STYLES = {0: "green", 1: "bold red", 3: "bold yellow"}


def _console(*, stderr: bool = False) -> Console:
    # Without markup, brackets in a user's text stay text. A log is not cut to a terminal's width.
    console = Console(stderr=stderr, markup=False, highlight=False, emoji=False)
    if not console.is_terminal:
        console.width = 200
    return console


class _Bar(Progress):
    def get_renderables(self) -> Iterable[RenderableType]:
        yield from super().get_renderables()
        yield from map(Text, slow_claims())


@contextmanager
def progress(
    total: int, origin: str, settings: Settings, *, names_claims: bool = True
) -> Iterator[Callable[[Result], None]]:
    """On standard error: a bar and the slow claims in a terminal, lines in a log."""
    console = _console(stderr=True)
    claims = f"{total} claim{'s' * (total != 1)}"
    console.print(
        f"Checking {claims} from {origin} (seed {settings.seed}, profile {settings.profile})", soft_wrap=True
    )
    columns = BarColumn(), MofNCompleteColumn(), TimeElapsedColumn(), "{task.description}"
    with _Bar(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("", total=total)

        def advance(result: Result) -> None:
            bar.update(task, advance=1, description=result.id * names_claims)
            done = round(bar.tasks[0].completed)
            if console.is_terminal or done > total:
                return
            if names_claims and (is_few(total) or result.status):
                console.print(f"[{done}/{total}] {result.id}: {label(result)}")
            elif not is_few(total) and done * _MILESTONES % total < _MILESTONES:
                console.print(f"[{done}/{total}]")

        yield advance


def print_lines(lines: Iterable[str], *, stderr: bool) -> None:
    """Control characters in an author's text must not reach the terminal."""
    for line in lines:
        click.echo("".join(own if own.isprintable() else " " for own in line), err=stderr)


def _table(run: Run) -> Table:
    headers = [Column(name, overflow="fold") for name in ("verdict", "cases", "agreement")]
    table = Table(Column("claim", no_wrap=True), *headers, box=box.SIMPLE_HEAD, pad_edge=False)
    if has_mutants := any(result.mutants["tried"] for result in run.results):
        table.add_column("mutants")
    for result in run.results:
        verdict = Text(label(result) + f" by {result.checker}" * bool(result.checker), _STYLES[result.status])
        table.add_row(
            result.id,
            verdict,
            case_summary(result.cases),
            agreement_summary(result),
            *[mutant_summary(result)] * has_mutants,
        )
    return table


def _expected_paragraphs(run: Run) -> Iterator[str]:
    """The errata, what is not checked, and the witnesses that were expected, if they are few."""
    for erratum in run.errata:
        heading = f"{erratum.label}, a {erratum.sort}, in {', '.join(erratum.printed)}"
        yield f"{heading}\n  {erratum_summary(erratum)}"
    for statement in run.open:
        yield f"{statement.id} is not checked: {statement.reason}"
    refuted = [result for result in run.results if result.counterexample]
    if len(refuted) <= _MOST_WITNESSES:
        yield from (explanation(result) for result in refuted if not result.status)


def _hanging(paragraph: str, width: int) -> str:
    """Wrapped so that each line keeps its indentation."""
    indents = ((line, " " * (len(line) - len(line.lstrip()) + 4)) for line in paragraph.splitlines())
    return "\n".join(
        fill(line, width, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False)
        for line, indent in indents
    )


def print_results(run: Run, *, table: bool = False) -> None:
    """All that is unexpected, and then the short answer. A short run, or `table`, first lists every claim."""
    console = _console()
    say = partial(console.print, end="\n\n", soft_wrap=True)
    if table or run.is_short:
        console.print(_table(run))
        for paragraph in _expected_paragraphs(run):
            say(paragraph)
    for result in run.results:
        if result.status and not (is_interrupted() and result.timed_out and not result.counterexample):
            say(explanation(result))
    changes = run.baseline.changes if run.baseline else []
    for change in changes:
        console.print(str(change), style=_STYLES[change.status], soft_wrap=True)
    if (answer := short_answer(run)).texts:
        console.line(bool(changes))
        for paragraph in answer.paragraphs():
            say(_hanging(paragraph, min(console.width, _WIDEST_PROSE)) if console.is_terminal else paragraph)
    console.print(run.headline, style=_STYLES[run.status], soft_wrap=True)

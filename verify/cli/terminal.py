"""Progress and the table of verdicts."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from rich import box
from rich.console import Console, RenderableType
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn
from rich.table import Column, Table
from rich.text import Text

from verify.cli.progress import slow_claims
from verify.report.document import Run, label
from verify.report.plain_text import (
    agreement_summary,
    case_summary,
    erratum_summary,
    explanation,
    mutant_summary,
)
from verify.run.guard.watch import is_interrupted
from verify.run.results import Result
from verify.search.settings import Settings

# With more, the expected ones are left to the report.
_MOST_WITNESSES = 5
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
def progress(total: int, origin: str, settings: Settings) -> Iterator[Callable[[Result], None]]:
    """On standard error: a bar and the slow claims in a terminal, a line for each claim in a log."""
    console = _console(stderr=True)
    claims = f"{total} claim{'s' * (total != 1)}"
    console.print(
        f"Checking {claims} from {origin} (seed {settings.seed}, profile {settings.profile})", soft_wrap=True
    )
    columns = BarColumn(), MofNCompleteColumn(), TimeElapsedColumn(), "{task.description}"
    with _Bar(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("", total=total)

        def advance(result: Result) -> None:
            bar.update(task, advance=1, description=result.id)
            if not console.is_terminal:
                console.print(f"[{bar.tasks[0].completed:.0f}/{total}] {result.id}: {label(result)}")

        yield advance


def print_results(run: Run) -> None:
    console = _console()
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
    console.print(table)
    for erratum in run.errata:
        heading = f"{erratum.label}, a {erratum.sort}, in {', '.join(erratum.printed)}"
        console.print(f"{heading}\n  {erratum_summary(erratum)}", end="\n\n", soft_wrap=True)
    for statement in run.open:
        console.print(f"{statement.id} is not checked: {statement.reason}", end="\n\n", soft_wrap=True)
    are_few = sum(result.counterexample is not None for result in run.results) <= _MOST_WITNESSES
    # What went wrong comes last, where the reader is.
    for result in sorted(run.results, key=lambda result: bool(result.status)):
        if is_interrupted() and result.timed_out and not result.counterexample:
            continue
        if result.status or (result.counterexample and are_few):
            console.print(explanation(result), end="\n\n", soft_wrap=True)
    for change in run.baseline.changes if run.baseline else ():
        console.print(str(change), style=_STYLES[change.status], soft_wrap=True)
    console.print(run.headline, style=_STYLES[run.status], soft_wrap=True)

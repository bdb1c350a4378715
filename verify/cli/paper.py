"""The `paper` command."""

from __future__ import annotations

from os.path import lexists
from pathlib import Path

import click

from verify.cli import options
from verify.cli.typed import require_new_claim_file, save_new
from verify.errors import InputError
from verify.search.settings import Settings


@click.command()
@click.argument("file", type=options.PATH)
@options.path("--notation", help="A TOML file that explains the paper's notation.")
@options.path("--starter", help="Write a new notation file, with what was not understood.")
@options.keyword
@options.settings(options.any_profile, options.cases, options.no_proofs, options.exact_checker_only)
@options.jobs
@options.baseline
@click.option("--accept", is_flag=True, help="Write the statements that hold to the --baseline file.")
@options.as_json
@options.out(default="reports/latest", help="Folder for reports.")
@options.path("--save", metavar="FILE.py", help="Write what was read to a new claim file.")
def paper(
    file: Path,
    notation: Path | None,
    starter: Path | None,
    keyword: str,
    settings: Settings,
    jobs: int | None,
    baseline: Path | None,
    accept: bool,
    as_json: bool,
    out: Path,
    save: Path | None,
) -> int:
    """Check the statements and the proof steps of a LaTeX or Markdown file.

    \b
    verify paper main.tex --starter notation.toml
    verify paper main.tex --notation notation.toml

    \b
    Exit status: 1 something is false or has regressed; 2 bad input; 3 something is suspect, undecided,
    vacuous or in error, or nothing could be checked; else 0. Unread statements are only counted.
    """
    from verify.cli.gate import Gate
    from verify.cli.progress import keeping_results
    from verify.cli.terminal import print_lines, progress
    from verify.report.document import Run
    from verify.report.files import require_writable, write_reports
    from verify.report.paper import lines
    from verify.report.paper import starter as files
    from verify.report.plain_text import missing_coq
    from verify.run.guard.watch import is_interrupted
    from verify.run.paper.judging import judge_paper
    from verify.run.paper.records import PaperSource
    from verify.run.selection import matches
    from verify.syntax.paper.reading import read_paper

    if accept and baseline is None:
        raise InputError("--accept needs --baseline FILE")
    if save:
        require_new_claim_file(save)
    if starter and lexists(starter):
        raise InputError(f"cannot write to {starter}: it exists already; choose another name")
    for path in filter(None, (save, starter)):
        require_writable(path.parent)
    gate = Gate(baseline, settings, accepting=accept) if baseline else None
    read = read_paper(file, notation)
    passages = [own for own in read.passages if keyword in (own.label, own.title)] or [
        own for own in read.passages if matches(keyword.replace(":", "-"), own.id)
    ]
    if read.passages and not passages:
        raise InputError(f"no statement has the label {keyword}, or an id that matches it")
    keeping_results()
    formulas = sum(bool(part.draft) for own in passages for part in own.parts)
    with progress(formulas, str(file), settings, names_claims=False) as advance:
        results = judge_paper(passages, settings, jobs=jobs, on_result=advance)
    comparison, status = None, 0
    if gate and not is_interrupted():
        comparison, status = gate.paper(file, results, read.problems, is_whole=not keyword)
    run = write_reports(
        Run(settings, results, baseline=comparison, paper=PaperSource(str(file), read.problems)), out
    )
    if as_json:
        click.echo(run.to_json(), nl=False)
    if advice := missing_coq(results):
        click.echo(advice, err=True)
    written = []
    for target, text in ((starter, files.starter), (save, files.claims)):
        if target:
            save_new(target, text(run))
            written.append(f"Wrote {target}.")
    last = f"{lines.headline(run)} Report: {out / 'index.html'}"
    print_lines([*lines.terminal_lines(run), *written, last], stderr=as_json)
    return run.status or status

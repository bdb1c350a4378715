"""The commands that work on claim files: run, accept, list and show."""

from __future__ import annotations

import json
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from verify.cli import options
from verify.errors import InputError
from verify.search.settings import Settings

if TYPE_CHECKING:
    from verify.cli.gate import Gate
    from verify.run.claims import Located


def resolve(paths: Sequence[Path], catalogue: bool) -> tuple[Sequence[Path], str]:
    """The paths that the arguments ask for, and the same in words."""
    from verify.run.loading import catalogue_path, project_paths

    origins = [str(path) for path in paths]
    if not paths and not catalogue and (paths := project_paths()):
        origins = [f"[tool.verify] paths ({', '.join(map(str, paths))})"]
    if catalogue or not paths:
        paths, origins = [catalogue_path(), *paths], ["the built-in catalogue", *origins]
    return paths, ", ".join(origins)


def gather(
    paths: Sequence[Path], catalogue: bool, keyword: str = "", gate: Gate | None = None
) -> tuple[list[Located], list[Located], str]:
    """The claims that the arguments select, those that -k leaves out, and where they come from in words."""
    from verify.run.loading import load, require_known_uses
    from verify.run.selection import select

    paths, origin = resolve(paths, catalogue)
    claims = load(paths)
    require_known_uses(claims, paths)
    selected = gate.select(paths, claims, keyword) if gate else select(claims, keyword)
    ids = {entry.claim.id for entry in selected}
    return selected, [entry for entry in claims if entry.claim.id not in ids], origin


@click.command()
@options.paths
@options.catalogue
@options.keyword
@options.settings(
    options.any_profile, options.cases, options.no_proofs, options.require_proofs, options.exact_checker_only
)
@options.jobs
@options.scheduler
@options.baseline
@options.as_json
@click.option("--table", is_flag=True, help="List every claim and erratum, even in a long run.")
@options.out(default="reports/latest", help="Folder for reports.")
def run(
    paths: Sequence[Path],
    catalogue: bool,
    keyword: str,
    jobs: int | None,
    scheduler: str | None,
    as_json: bool,
    table: bool,
    out: Path,
    baseline: Path | None,
    settings: Settings,
) -> int:
    """Judge claims and write reports.

    With no PATH: the [tool.verify] paths of this project, or else the built-in catalogue.
    """
    from verify.cli.cluster import cluster
    from verify.cli.gate import Gate
    from verify.cli.progress import keeping_results
    from verify.cli.terminal import print_results, progress
    from verify.report.document import LeftOut, Run
    from verify.report.files import with_replay_commands, write_reports
    from verify.report.plain_text import missing_coq
    from verify.run import runner
    from verify.run.guard.watch import is_interrupted
    from verify.run.loading import open_statements

    gate = Gate(baseline, settings) if baseline else None
    claims, others, origin = gather(paths, catalogue, keyword, gate)
    left_open = () if keyword else open_statements(resolve(paths, catalogue)[0])
    keeping_results()
    with cluster(scheduler, settings.timeout) as executor, progress(len(claims), origin, settings) as advance:
        results = runner.run(
            claims, gate.settings if gate else settings, jobs=jobs, executor=executor, on_result=advance
        )
    # With nothing to tell, the last reports stay.
    if is_interrupted() and all(result.timed_out and not result.cases.decided for result in results):
        raise click.Abort
    left_out = [LeftOut.of(entry.claim) for entry in others]
    outcome = Run(settings, results, left_open, gate.compare(results) if gate else None, left_out)
    outcome = with_replay_commands(outcome, out)
    if as_json:
        click.echo(outcome.to_json(), nl=False)
    else:
        print_results(outcome, table=table)
    if advice := missing_coq(results):
        click.echo(advice, err=True)
    write_reports(outcome, out)
    click.echo(f"Reports: {out / 'index.html'}", err=as_json)
    return outcome.status


@click.command()
@options.paths
@options.catalogue
@options.keyword
@options.settings(
    # What only a deep run can refute or prove would fail every ordinary one.
    options.setting("profile", type=click.Choice(["quick", "ci"]), default="ci"),
    options.no_proofs,
    options.require_proofs,
    options.exact_checker_only,
)
@options.jobs
@options.path("--baseline", default="reports/baseline.json", help="The file to rewrite.")
@click.option("--prune", is_flag=True, help="Also remove the entries whose file is unknown or gone.")
def accept(
    paths: Sequence[Path],
    catalogue: bool,
    keyword: str,
    jobs: int | None,
    baseline: Path,
    prune: bool,
    settings: Settings,
) -> int:
    """Judge claims and make the results the baseline.

    An entry goes only when its own file no longer has the claim. A claim that does not come out as expected
    is never accepted.
    """
    from verify.cli.gate import Gate
    from verify.cli.terminal import progress
    from verify.run import runner

    gate = Gate(baseline, settings, accepting=True, prune=prune)
    claims, _, origin = gather(paths, catalogue, keyword, gate)
    with progress(len(claims), origin, gate.settings) as advance:
        results = runner.run(claims, gate.settings, jobs=jobs, on_result=advance)
    return gate.accept(results)


def _description(entry: Located) -> dict[str, Any]:
    claim, erratum = entry.claim, entry.claim.erratum
    about = [f"{erratum.label}, a {erratum.sort}.", erratum.fault, erratum.repair] if erratum else []
    return {
        "id": claim.id,
        "statement": claim.statement,
        "expected": claim.expected,
        "source": claim.source,
        "covers": list(claim.covers),
        "uses": list(claim.uses),
        "erratum": " ".join(filter(None, about)),
        "asymptotic": claim.asymptotic,
        "kinds": list(claim.kinds),
        "file": str(entry.path),
    }


@click.command("list")
@options.paths
@options.catalogue
@options.keyword
@options.as_json
def list_claims(paths: Sequence[Path], catalogue: bool, keyword: str, as_json: bool) -> None:
    """List claims without judging them."""
    claims, _, origin = gather(paths, catalogue, keyword)
    click.echo(f"Claims from {origin}", err=True)
    if as_json:
        click.echo(json.dumps({"claims": list(map(_description, claims))}, indent=1))
        return
    width = max(len(entry.claim.id) for entry in claims)
    for entry in claims:
        first_paragraph = " ".join(entry.claim.statement.split("\n\n")[0].split())
        click.echo(f"{entry.claim.id:<{width}}  {first_paragraph}".rstrip())


@click.command()
@click.argument("id")
@options.paths
@options.catalogue
@options.as_json
def show(id: str, paths: Sequence[Path], catalogue: bool, as_json: bool) -> None:
    """Show the statement, source and kinds of one claim, and the Coq statement that would prove it."""
    from verify.kernel.general.sorts import NotGeneral
    from verify.run.coq_checks import coq_statement
    from verify.run.loading import suggestion

    claims, _, origin = gather(paths, catalogue)
    by_id = {entry.claim.id: entry for entry in claims}
    if id not in by_id:
        raise InputError(f"no claim in {origin} has the id {id}{suggestion(id, by_id)}")
    description = _description(by_id[id]) | {"coq": "", "no_coq": ""}
    try:
        description["coq"] = coq_statement(by_id[id].claim)
    except NotGeneral as reason:
        description["no_coq"] = str(reason)
    if as_json:
        click.echo(json.dumps(description, indent=1))
        return
    for name, value in description.items():
        words = ", ".join(value) if isinstance(value, list) else value.replace("\n", "\n" + " " * 12)
        if words:
            click.echo(f"{name.replace('_', ' ') + ':':<12}{words}")

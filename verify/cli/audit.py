"""The `audit` command."""

from __future__ import annotations

import json
import sys
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import click

from verify.cli import options
from verify.errors import InputError
from verify.search.settings import Settings
from verify.shell import command_line


@click.command()
@click.argument("function", metavar="MODULE:FUNCTION")
@click.option("--as", "formula", required=True, metavar="EXPR", help="What the function should compute.")
@click.option("--args", required=True, metavar="NAMES", help="Its arguments in order, as x,y or z,axis=0.")
@options.domain
@click.option("--strict", is_flag=True, help="Also fail on a wrong sign or on cancellation.")
@click.option("--max-ulps", type=float, metavar="N", help="Fail on any error above N ulps, and on no other.")
@click.option("--dtype", type=click.Choice(["float64", "float32"]), help="By default, what comes back.")
@click.option("--gradient", is_flag=True, help="Judge its derivatives by PyTorch or JAX, not its values.")
@click.option("--batch-axis", type=int, metavar="N", help="Pass vectors in batches along this axis.")
@options.settings(options.any_profile, options.cases)
@options.baseline
@click.option("--accept", is_flag=True, help="Write today's findings to the --baseline file.")
@options.as_json
@options.out()
def audit(
    settings: Settings, as_json: bool, out: Path | None, baseline: Path | None, accept: bool, **given: Any
) -> int:
    """Judge a floating-point function against a formula. It may also be named as FILE.py:FUNCTION.

    \b
    verify audit scipy.special:kl_div --as "x*log(x/y) - x + y" --args x,y --where "x>0" --where "y>0"

    \b
    Exit status: 0 agrees; 1 faulty; 2 bad input; 3 undecided.
    """
    from verify.audit.entry_points import AuditAnswer, claim_for
    from verify.cli.gate import Gate
    from verify.cli.progress import keeping_results, ticker
    from verify.report.document import Run
    from verify.report.files import write_reports
    from verify.run.examine import examine
    from verify.run.guard.watch import is_interrupted
    from verify.syntax.typed.arguments import LISTS

    if accept and (baseline is None or settings.cases):
        raise InputError("--accept needs --baseline FILE, and does not go with --cases")
    gate = Gate(baseline, settings, accepting=accept) if baseline else None
    named = {name: given.pop(name) for name in [*given] if name not in {*LISTS, "dim"} - {"function"}}
    claim = claim_for(folder=Path(), known=(), domain=given, **named)
    keeping_results()
    with ticker():
        result = examine(claim, gate.settings if gate else settings)
    if gate and accept and not is_interrupted():
        gate.accept([result], standalone=True)
    comparison = gate.compare([result]) if gate and not accept else None
    if out:
        result = replace(result, rerun=command_line(["verify", *sys.argv[1:]]))
    answer, outcome = AuditAnswer(result), Run(settings, [result], baseline=comparison)
    if out:
        write_reports(outcome, out)
    document = answer.to_dict() | {"baseline": comparison and asdict(comparison)}
    click.echo(json.dumps(document, indent=1) if as_json else repr(answer))
    if comparison:
        click.echo("\n".join([*map(str, comparison.changes), comparison.headline]), err=as_json)
    if out:
        click.echo(f"reports:   {out / 'index.html'}", err=as_json)
    return outcome.status

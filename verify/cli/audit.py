"""The `audit` command."""

from __future__ import annotations

import json
import shlex
import sys
from pathlib import Path
from typing import Any

import click

from verify.cli import options
from verify.engine.settings import Settings


@click.command()
@click.argument("function", metavar="MODULE:FUNCTION")
@click.option("--as", "formula", required=True, metavar="EXPR", help="What the function should compute.")
@click.option("--args", required=True, metavar="NAMES", help="Its arguments in order, as x,y or y,m,power=p.")
@options.domain
@click.option("--strict", is_flag=True, help="Also fail on a wrong sign or on cancellation.")
@click.option("--max-ulps", type=float, metavar="N", help="Fail on any error above N ulps, and on no other.")
@click.option("--dtype", type=click.Choice(["float64", "float32"]), default="float64", show_default=True)
@options.cases
@options.seed
@options.profile
@options.timeout
@options.as_json
@click.option("--out", type=click.Path(path_type=Path), metavar="DIR", help="Also write reports here.")
def audit(as_json: bool, out: Path | None, **given: Any) -> int:
    """Judge a floating-point function against a formula. It may also be named as FILE.py:FUNCTION.

    \b
    verify audit scipy.special:kl_div --as "x*log(x/y) - x + y" --args x,y --where "x>0" --where "y>0"

    \b
    Exit status: 0 agrees; 1 faulty; 2 bad input; 3 undecided.
    """
    from verify.audit.calls import audit_function
    from verify.report.document import Run
    from verify.report.files import require_writable, write_reports

    if out:
        require_writable(out)
    answer = audit_function(**given)
    if out:
        answer.result.rerun = shlex.join(["verify", *sys.argv[1:]])
        settings = Settings(**{name: given[name] for name in ("seed", "profile", "cases", "timeout")})
        write_reports(Run(settings, [answer.result]), out)
    click.echo(json.dumps(answer.to_dict(), indent=1) if as_json else repr(answer))
    if out:
        click.echo(f"reports:   {out / 'index.html'}", err=as_json)
    return answer.result.status

"""The `integral` command."""

from __future__ import annotations

import json
from dataclasses import asdict

import click

from verify.cli import options
from verify.cli.typed import FormulaCommand

_UNDECIDED = 3


@click.command(cls=FormulaCommand)
@click.argument("integrand", metavar="EXPR")
@click.option(
    "--over", required=True, metavar="RANGE", help='The variable and its ends, as in "0 < x < inf".'
)
@options.timeout
@options.as_json
def integral(integrand: str, over: str, timeout: float, as_json: bool) -> int:
    """Decide whether an integral is finite, and enclose it.

    \b
    verify integral "1/(y*log(y)^2)" --over "2 < y < inf"
    """
    from verify.run.typed_integrals import answer_integral

    answer = answer_integral(integrand, over, timeout, fork=True)
    click.echo(json.dumps(asdict(answer), indent=1) if as_json else repr(answer))
    return _UNDECIDED if answer.verdict == "undecided" else 0

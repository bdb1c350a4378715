"""Options that several commands share."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import fields
from functools import partial, wraps
from pathlib import Path
from typing import Any, TypeAlias

import click

from verify.search.settings import PROFILES, Settings

_Function: TypeAlias = Callable[..., Any]


def _report_folder(_context: click.Context, _option: click.Parameter, folder: Path | None) -> Path | None:
    if folder:
        from verify.report.files import require_report_folder

        require_report_folder(folder)
    return folder


PATH = click.Path(path_type=Path)
# These are still to be called, with what differs among the commands.
path = partial(click.option, type=PATH, metavar="FILE", show_default=True)
out = partial(path, "--out", metavar="DIR", callback=_report_folder, help="Also write reports here.")
profile = partial(click.option, "--profile", show_default=True, help="How much work.")

paths = click.argument("paths", metavar="[PATH]...", nargs=-1, type=PATH)
catalogue = click.option(
    "--catalogue", is_flag=True, help="Take the built-in claims, whatever the project lists."
)
keyword = click.option(
    "-k", "keyword", default="", metavar="EXPR", help='Select by id, as in -k "fm and not bound".'
)
any_profile = profile(type=click.Choice(list(PROFILES)), default=Settings.profile)
seed = click.option(
    "--seed", type=int, default=Settings.seed, show_default=True, help="Same seed, same verdicts."
)
cases = click.option(
    "--cases", type=click.IntRange(min=1), metavar="N", help="Decided cases to aim for in a claim."
)
jobs = click.option(
    "--jobs", type=click.IntRange(min=1), metavar="N", help="Processes.  [default: the usable cores]"
)
timeout = click.option(
    "--timeout",
    type=click.FloatRange(min=1, max=10**6),
    default=Settings.timeout,
    show_default=True,
    metavar="SECONDS",
    help="A claim with a case that takes longer is stopped, and undecided.",
)
no_proofs = click.option(
    "--no-proofs", "proofs", flag_value=False, default=True, help="Only test; try no proof."
)
require_proofs = click.option(
    "--require-proofs",
    is_flag=True,
    envvar="VERIFY_REQUIRE_PROOFS",
    help="Fail if a Coq proof cannot be run.",
)
baseline = path("--baseline", help="Fail on a regression from this file.")
scheduler = click.option("--scheduler", metavar="ADDRESS", help="Spread the claims over this Dask cluster.")
as_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON object and nothing else.")


def settings(*others: _Function) -> Callable[[_Function], _Function]:
    """`others`, --seed and --timeout, which reach the command as its one argument `settings`."""

    def decorate(command: _Function) -> _Function:
        @wraps(command)
        def with_settings(**given: Any) -> Any:
            chosen = {field.name: given.pop(field.name) for field in fields(Settings) if field.name in given}
            return command(settings=Settings(**chosen), **given)

        for option in reversed((*others, seed, timeout)):
            option(with_settings)
        return with_settings

    return decorate


def domain(command: _Function) -> _Function:
    """The options that say what typed variables range over."""
    repeated = [
        ("--where", "COND", 'A condition, such as "0 < p < 1".'),
        ("--int", "NAME", "An integer variable."),
        ("--vector", "NAME", "A vector of reals."),
        ("--simplex", "NAME", "A probability vector."),
        ("--stochastic", "NAME", "A matrix whose rows sum to 1."),
        ("--let", "NAME=EXPR", 'A definition, such as "f(x)=x*log(x)".'),
    ]
    sizes = click.option(
        "--dim", default="", metavar="SIZES", help="Sizes of vectors. Without it, 2..8 are tried."
    )
    command = sizes(command)
    for name, metavar, meaning in reversed(repeated):
        command = click.option(name, multiple=True, metavar=metavar, help=f"{meaning} Repeats.")(command)
    return command

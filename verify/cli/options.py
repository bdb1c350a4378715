"""Options that several commands share."""

from __future__ import annotations

import glob
from collections.abc import Callable
from functools import partial, wraps
from pathlib import Path
from typing import Any, TypeAlias

import click

from verify import shell
from verify.search.settings import OPTIONS, Settings

_Function: TypeAlias = Callable[..., Any]


def _report_folder(_context: click.Context, _option: click.Parameter, folder: Path | None) -> Path | None:
    if folder:
        from verify.report.files import require_report_folder

        require_report_folder(folder)
    return folder


def _expanded(_context: click.Context, _argument: click.Parameter, paths: list[Path]) -> list[Path]:
    """The shells of Windows leave a pattern such as *.py to the program."""

    def matches(path: Path) -> list[Path]:
        is_pattern = shell.IS_WINDOWS and not path.exists()
        return sorted(map(Path, glob.glob(str(path.expanduser()), recursive=True))) if is_pattern else []

    return [match for path in paths for match in matches(path) or [path]]


def setting(name: str, **changes: Any) -> _Function:
    """The option for a field of `Settings`, which checks its value."""
    option = OPTIONS[name]
    form: dict[str, Any] = {"flag_value": not option.default, "is_flag": True}
    if option.type is not bool:
        kind = click.Choice(option.choices) if option.choices else option.type
        form = {"type": kind, "metavar": option.metavar or None, "show_default": True}
    return click.option(option.flag(), name, help=option.help, **form | {"default": option.default} | changes)


PATH = click.Path(path_type=Path)
# These are still to be called, with what differs among the commands.
path = partial(click.option, type=PATH, metavar="FILE", show_default=True)
out = partial(path, "--out", metavar="DIR", callback=_report_folder, help="Also write reports here.")

paths = click.argument("paths", metavar="[PATH]...", nargs=-1, type=PATH, callback=_expanded)
catalogue = click.option(
    "--catalogue", is_flag=True, help="Take the built-in claims, whatever the project lists."
)
keyword = click.option(
    "-k", "keyword", default="", metavar="EXPR", help='Select by id, as in -k "fm and not bound".'
)
any_profile, cases, no_proofs = map(setting, ("profile", "cases", "proofs"))
require_proofs = setting("require_proofs", envvar="VERIFY_REQUIRE_PROOFS")
exact_checker_only = setting("exact_checker_only")
jobs = click.option(
    "--jobs", type=click.IntRange(min=1), metavar="N", help="Processes.  [default: the usable cores]"
)
baseline = path("--baseline", help="Fail on a regression from this file.")
scheduler = click.option("--scheduler", metavar="ADDRESS", help="Spread the claims over this Dask cluster.")
as_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON object and nothing else.")


def settings(*others: _Function) -> Callable[[_Function], _Function]:
    """`others`, --seed and --timeout, which reach the command as its one argument `settings`."""

    def decorate(command: _Function) -> _Function:
        @wraps(command)
        def with_settings(**given: Any) -> Any:
            chosen = {name: given.pop(name) for name in OPTIONS if name in given}
            return command(settings=Settings(**chosen), **given)

        for option in reversed((*others, setting("seed"), setting("timeout"))):
            option(with_settings)
        return with_settings

    return decorate


def _repeated(command: _Function, options: list[tuple[str, str, str]]) -> _Function:
    for name, metavar, meaning in reversed(options):
        command = click.option(name, multiple=True, metavar=metavar, help=f"{meaning} Repeats.")(command)
    return command


def claim_domain(command: _Function) -> _Function:
    """`domain`, and what only a claim can range over."""
    further = [
        ("--matrix", "NAME", "A matrix of reals, which may be rectangular."),
        ("--posdef", "NAME", "A symmetric positive-definite matrix."),
        ("--random", "NAME[~LAW]", 'A random variable, as in "X,Y", "X ~ Normal(0, 1)" or "S ~ iid(X, n)".'),
        ("--function", "NAME:CLASS", 'Any function of a class, as in "f: convex".'),
    ]
    return domain(_repeated(command, further))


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
    return _repeated(sizes(command), repeated)

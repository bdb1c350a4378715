"""The `verify` command. Its modules import the engine only once a command runs, so that --help is quick."""

from __future__ import annotations

import io
import math
import os
import signal
import sys
import time
from tempfile import TemporaryDirectory
from typing import NoReturn

import click

from verify.cli.audit import audit
from verify.cli.claims import accept, list_claims, run, show
from verify.cli.findings import findings
from verify.cli.paper import paper
from verify.cli.replay import replay
from verify.cli.typed import claim, integral
from verify.errors import InputError

_BAD_INPUT, _NO_ANSWER, _INTERRUPTED = 2, 3, 130
_interrupted_at = -math.inf


class _RunByDefault(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if not args or args[0] not in {*self.commands, "-h", "--help", "--version"}:
            args = ["run", *args]
        return super().parse_args(ctx, args)


@click.group(
    cls=_RunByDefault,
    commands=[run, accept, paper, claim, integral, audit, list_claims, show, replay, findings],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="mdl-verify")
def verify() -> None:
    """Check mathematical claims in exact and ball arithmetic.

    Without a command, `verify [PATH]... [OPTIONS]` is `verify run`; see `verify run --help`.

    \b
    Exit status: 0 all as expected; 1 refuted or regressed; 2 bad input; 3 undecided, vacuous or error.
    """


def _interrupt(_number: int, _frame: object) -> None:
    """A second signal close behind the first must not break into the cleaning up."""
    global _interrupted_at
    if time.monotonic() - _interrupted_at > 1:
        _interrupted_at = time.monotonic()
        raise KeyboardInterrupt


def main() -> NoReturn:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    signal.signal(signal.SIGTERM, _interrupt)
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, _interrupt)
    try:
        with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            # Hypothesis would keep its caches in the current folder.
            os.environ.setdefault("HYPOTHESIS_STORAGE_DIRECTORY", scratch)
            # On Windows, Click would take x*y for a pattern of file names.
            sys.exit(verify.main(prog_name="verify", standalone_mode=False, windows_expand_args=False))
    except (InputError, click.ClickException) as error:
        message = error.format_message() if isinstance(error, click.ClickException) else error
        click.echo(f"verify: {message}", err=True)
        sys.exit(_BAD_INPUT)
    except (click.Abort, KeyboardInterrupt):
        # Or Python would put the default back as it shuts down, and a late signal would change the status.
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, signal.SIG_IGN)
        click.echo("verify: interrupted", err=True)
        sys.exit(_INTERRUPTED)
    except Exception:
        # Python's own status for this is 1, which here would say that a claim is false.
        sys.excepthook(*sys.exc_info())
        sys.exit(_NO_ANSWER)

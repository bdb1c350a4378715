"""The commands that take a formula: claim and integral."""

from __future__ import annotations

import json
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import click

from verify.cli import options
from verify.errors import InputError
from verify.search.settings import Settings

_UNDECIDED = 3


class FormulaCommand(click.Command):
    """Takes "-log(x) >= 0" or "-h <= 1" as its argument, where click would see options."""

    allow_extra_args = True

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        valued = {
            name for p in self.params if isinstance(p, click.Option) and not p.is_flag for name in p.opts
        }
        named: list[str] = []
        plain: list[str] = []
        words = iter(args)
        for word in words:
            if word == "--":
                plain += words
            elif word in valued:
                if (value := next(words, None)) is None:
                    raise click.UsageError(f"{word} needs a value")
                named += [word, value]
            else:
                (named if word.startswith("--") or word == "-h" else plain).append(word)
        if extra := super().parse_args(ctx, [*named, "--", *plain]):
            raise click.UsageError(
                f'put each formula in plain quotes, as in "x <= 1"; {extra[0]} is left over'
            )
        return []


def require_new_claim_file(path: Path) -> None:
    if path.suffix != ".py":
        raise InputError(f"the name of a claim file ends in .py, unlike {path}")
    if path.exists():
        raise InputError(f"cannot write to {path}: it exists already; choose another name")


def save_new(path: Path, source: str) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("x", encoding="utf-8") as file:
            file.write(source)
    except OSError as error:
        cause = "it exists already; choose another name" if path.exists() else error.strerror
        raise InputError(f"cannot write to {path}: {cause}") from None


@click.command(cls=FormulaCommand)
@click.argument("relation")
@options.claim_domain
@click.option("--best", metavar="NAME", help="Find the best value of this constant.")
@options.settings(options.any_profile, options.cases, options.no_proofs, options.exact_checker_only)
@options.as_json
@options.out()
@options.path("--save", metavar="FILE.py", help="Write a new claim file.")
def claim(
    settings: Settings, as_json: bool, out: Path | None, save: Path | None, best: str | None, **texts: Any
) -> int:
    """Judge one typed claim.

    \b
    verify claim "binary_kl(p,q) >= 2*(p-q)^2" --where "0<p<1" --where "0<q<1"
    verify claim "kl(p@W, q@W) <= kl(p, q)" --simplex p --simplex q --stochastic W
    verify claim "kl(p, q) >= C*tv(p, q)^2" --simplex p --simplex q --best C
    """
    from verify.cli.progress import keeping_results, ticker
    from verify.report.answer import Question, aligned
    from verify.run.typed_claims import claim_file
    from verify.syntax.typed.arguments import Typed

    question = Question(Typed.from_dict(texts), best)
    if save:
        require_new_claim_file(save)
    if save and best is None:
        save_new(save, claim_file(question.typed))
    click.echo(aligned(question.reading.lines()), err=as_json)
    keeping_results()
    with ticker():
        answer = question.answer(settings, fork=True)
    if save and answer.best and answer.best.value:
        save_new(save, claim_file(Typed.from_dict(answer.result.origin["typed"])))
    if out:
        from verify.report.document import Run
        from verify.report.files import write_reports

        result, *others = write_reports(Run(settings, answer.results), out).results
        answer = replace(answer, result=result, refutation=next(iter(others), None))
    click.echo(json.dumps(answer.to_dict(), indent=1) if as_json else aligned(answer.findings()))
    is_saved = not answer.best or answer.best.value
    coq_file = next((proof.file for proof in answer.result.proofs if proof.source), None)
    written = {
        "coq file": coq_file and (out / "witnesses" / coq_file if out else "add --out DIR to get it"),
        "saved": save and (save if is_saved else "nothing, as no best constant was found"),
        "reports": out and out / "index.html",
    }
    for name, path in written.items():
        if path:
            click.echo(aligned([(name, str(path))]), err=as_json)
    return answer.result.status


@click.command(cls=FormulaCommand)
@click.argument("integrand", metavar="EXPR")
@click.option(
    "--over", required=True, metavar="RANGE", help='The variable and its ends, as in "0 < x < inf".'
)
@options.setting("timeout")
@options.as_json
def integral(integrand: str, over: str, timeout: float, as_json: bool) -> int:
    """Decide whether an integral is finite, and enclose it.

    \b
    verify integral "1/(y*log(y)^2)" --over "2 < y < inf"
    """
    from verify.cli.progress import ticker
    from verify.run.typed_integrals import answer_integral

    with ticker():
        answer = answer_integral(integrand, over, timeout, fork=True)
    click.echo(json.dumps(asdict(answer), indent=1) if as_json else repr(answer))
    return _UNDECIDED if answer.verdict == "undecided" else 0

"""`verify replay`: judges saved witnesses again."""

from __future__ import annotations

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from verify.cli import options
from verify.errors import InputError

# For each outcome of the judge: its name here, its exit status and what it means.
_OUTCOMES = {
    "broken": ("refuted", 1, "the witness refutes the claim"),
    "suspect": ("suspect", 3, "the witness breaks the statement as it was read, which is in doubt"),
    "holds": ("holds", 0, "the claim holds at the witness"),
    "trivial": ("holds", 0, "the claim holds at the witness"),
    "tie": ("tie", 0, "the sides of the identity agree at the witness, to the highest precision tried"),
    "discarded": ("outside", 0, "the witness is outside the domain, or fails a hypothesis"),
    "undecided": ("undecided", 3, "the claim could not be decided at the witness"),
    "undefined": ("undefined", 3, "the claim has no value at the witness"),
    "unreadable": ("unreadable", 2, "the witness cannot be replayed"),
}


def _replayed(entry: dict[str, Any], file: Path, mutant: str | None) -> dict[str, Any]:
    from verify.kernel.statement import Statement
    from verify.report import saved_witnesses as witnesses
    from verify.search.encoding import describe
    from verify.search.mutants.mutation import mutants_of
    from verify.search.replay import replay, structure_of

    example = witnesses.counterexample_of(entry)
    claim: Statement = witnesses.claim_of(entry, file)
    notes = []
    if entry.get("statement", claim.statement) != claim.statement:
        notes.append("the statement has changed since the run")
    if mutant is not None:
        if mutant not in (mutants := mutants_of(claim)):
            raise InputError(f"the claim no longer has the mutant {mutant!r}")
        claim = mutants[mutant]
    witnesses.require_agreement(claim, example, entry.get("witness"))
    result = replay(claim, example)
    notes += [
        f"{name} is taken from the claim, which fixes it at another value than the stored one"
        for name in witnesses.changed_parameters(claim, example)
    ]
    setting = {name: describe(value) for name, value in structure_of(claim, example).items()}
    return {
        "outcome": result.outcome.value,
        "statement": " ".join(claim.statement.split()),
        "reason": result.reason,
        "witness": setting | example.point,
        **(asdict(result.violation) if result.violation else {}),
        "notes": notes,
    }


def _words(report: dict[str, Any]) -> str:
    from verify.report.plain_text import assignments, headed

    shown = report | {"witness": assignments(report.get("witness", {})), "fails": report.get("part")}
    names = ("statement", "mutant", "witness", "reason", "fails", "left", "right")
    lines = [(name, shown.get(name)) for name in names] + [("note", note) for note in report.get("notes", ())]
    return headed(f"{report['id']}: {report['outcome']}: {report['meaning']}", lines)


@click.command()
@click.argument("file", type=options.PATH)
@options.keyword
@click.option("--mutant", metavar="NAME", help="Replay the witness of this mutant, against that mutant.")
@options.as_json
def replay(file: Path, keyword: str, mutant: str | None, as_json: bool) -> int:
    """Judge saved witnesses again.

    FILE is a results.json, the output of `verify claim --json`, or a certificate.

    \b
    Exit status: 1 a witness refutes its claim; 2 bad input; 3 undecided or undefined;
    0 each claim holds at its witness, or the witness is outside the domain.
    """
    from verify.report.saved_witnesses import read_entries

    try:
        entries = read_entries(file, keyword, mutant)
    except InputError as error:
        raise InputError(f"{file}: {error}") from None
    reports, statuses = [], set()
    for entry in entries:
        try:
            report = _replayed(entry, file, mutant)
        except InputError as error:
            if len(entries) == 1:
                raise InputError(f"{file}: {entry['id']}: {error}") from None
            report = {"outcome": "unreadable", "reason": str(error)}
        if report["outcome"] == "broken" and entry.get("verdict") == "suspect":
            report |= {"outcome": "suspect", "reason": entry.get("reason")}
        outcome, status, meaning = _OUTCOMES[report["outcome"]]
        statuses.add(status)
        reports.append(
            {"id": entry["id"], "mutant": mutant, **report, "outcome": outcome, "meaning": meaning}
        )
    click.echo(json.dumps({"witnesses": reports}, indent=1) if as_json else "\n\n".join(map(_words, reports)))
    return min(statuses - {0}, default=0)

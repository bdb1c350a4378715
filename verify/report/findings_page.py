"""The findings of a run as a page to commit. It holds nothing that varies with the seed or the machine."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from verify.kernel.verdict import Verdict
from verify.report.document import Run, label
from verify.report.grouping import (
    EXAMPLES,
    MEANINGS,
    UNNAMED,
    attribution,
    documents,
    place_of,
    with_standing,
)
from verify.report.markdown import inline
from verify.report.plain_text import theorem_lines, verdict_words
from verify.report.short_answer import short_answer
from verify.run.results import Result

# A file that does not begin with these was written by someone else, and is not replaced.
FIRST_LINES = "# Findings\n\nWritten by `verify findings`"


def incomplete(run: Run) -> list[str]:
    """The claims that might get a stronger verdict elsewhere: a proof was not run, or time ran out."""
    return [r.id for r in run.results if r.timed_out or any(p.status == "not-run" for p in r.proofs)]


def _table(heads: str, rows: Iterable[Iterable[str]]) -> str:
    lines = [heads, "|".join(["---"] * (heads.count("|") + 1)), *(" | ".join(row) for row in rows)]
    return "\n".join(f"| {line} |" for line in lines)


def _row(result: Result) -> list[str]:
    marks = {
        verdict_words(result): result.verdict is Verdict.PROVED,
        label(result): result.status,
        "has faults": result.faults,
        "reconstructed": result.reconstructed,
        "asymptotic": result.asymptotic,
    }
    notes = [name for name, applies in marks.items() if applies]
    notes += [f"Coq theorem {inline(line)}" for line in theorem_lines(result)]
    notes += [f"shows why {inline(result.example_for)} needs a hypothesis"] * bool(result.example_for)
    name = "".join(f"{inline(name)}, " for name in result.names[:1])
    return [f"{name}`{result.id}`", inline(result.statement.split("\n\n")[0]), "; ".join(notes)]


def _section(title: str, meaning: str, results: list[Result]) -> Iterator[str]:
    if results:
        yield from (f"## {title}", meaning)
    groups = documents(results)
    for document, members in groups.items():
        if document or len(groups) > 1:
            yield f"### {inline(document) or UNNAMED}"
        yield _table("claim | statement | notes", map(_row, sorted(members, key=lambda result: result.id)))


def _short_answer(run: Run) -> Iterator[str]:
    answer = short_answer(run)
    yield from (f"**{inline(alarm.lines[0])}**" for alarm in answer.alarms)
    yield from map(inline, answer.notes)
    for text in answer.texts:
        yield f"## {inline(text.name)}"
        for reply in text.replies:
            yield f"**{reply.question}** {inline(reply.sentence)}"
            yield "\n".join("- " + "\n  - ".join(map(inline, point.lines)) for point in reply.points)
        yield inline(" ".join(text.notes))


def _errata(run: Run) -> Iterator[str]:
    rows = [
        [
            inline(erratum.label),
            erratum.sort + " (may stand in the original)" * erratum.may_stand_in_original,
            ", ".join(f"`{id}`" for id in sorted(erratum.printed)),
            inline("; ".join(sorted({place_of(r) for r in run.results if r.id in erratum.printed} - {""}))),
            inline(erratum.fault),
            inline(erratum.repair),
            erratum.consequence,
        ]
        for erratum in run.errata
    ]
    if rows:
        yield from ("## Errata", inline(" ".join(attribution(run))))
        yield _table("erratum | sort | printed form | where | what is wrong | repair | consequence", rows)


def overview(run: Run) -> str:
    """The text of the page."""
    holding = with_standing(run.results, "holds")
    proved, tested = ([r for r in holding if r.verdict is v] for v in (Verdict.PROVED, Verdict.TESTED))
    false = [result for result in with_standing(run.results, "false") if not result.erratum]
    unchecked = [map(inline, (s.id, s.statement, s.reason)) for s in sorted(run.open, key=lambda s: s.id)]
    blocks = [
        f"{FIRST_LINES} from the results of a run; do not edit it. "
        "The witnesses and the evidence are in that run's `index.html`.",
        *_short_answer(run),
        *_errata(run),
        *_section(
            "Open", "The run gave no answer, or not the expected one.", with_standing(run.results, "open")
        ),
        *(["## Not checked", _table("id | statement | why", unchecked)] if unchecked else []),
        *_section("False", MEANINGS[Verdict.REFUTED], false),
        *_section("Proved", MEANINGS[Verdict.PROVED], proved),
        *_section("Tested", MEANINGS[Verdict.TESTED], tested),
        *_section("Why the hypotheses are needed", EXAMPLES, with_standing(run.results, "example")),
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"

"""index.html: one file that works offline."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from verify.kernel.verdict import Verdict
from verify.report import grouping
from verify.report import plain_text as words
from verify.report.document import Run, label
from verify.report.evidence import evidence
from verify.report.html import matrix, witness_words
from verify.report.html.audit_charts import error_charts
from verify.report.html.charts import chart
from verify.report.html.graph import graphs
from verify.report.html.mathematics import Mathematics
from verify.report.short_answer import short_answer
from verify.run.results import Result
from verify.search.mutants.mutation import WITHOUT
from verify.shell import command_line

# A tone is the CSS class that colours a verdict. Each has a mark, for readers who cannot see the colour.
_MARKS = {"proved": "★", "tested": "✓", "false": "✗", "open": "?", "example": "◇"}
_TONES = dict.fromkeys(Verdict, "open") | {
    Verdict.PROVED: "proved",
    Verdict.TESTED: "tested",
    Verdict.REFUTED: "false",
}
# What a reader can filter by: for each tag, its name and whether a result has it.
_FEATURES: dict[str, tuple[str, Callable[[Result], object]]] = {
    "unexpected": ("not as expected", lambda result: result.status),
    "main": ("main theorem", lambda result: result.main),
    "erratum": ("erratum", lambda result: result.erratum),
    "coq": (
        "matched by Coq",
        lambda result: any(p.generated and p.status == "checked" for p in result.proofs),
    ),
    "unmatched": ("unmatched Coq theorem", lambda result: any(map(words.is_unmatched, result.proofs))),
    "reconstructed": ("reconstructed", lambda result: result.reconstructed),
    "asymptotic": ("asymptotic", lambda result: result.asymptotic),
    "audit": ("audit", lambda result: result.audit),
}


def _tone(result: Result) -> str:
    standing = grouping.standing(result)
    return _TONES[result.verdict] if standing == "holds" else standing


def _badge(result: Result) -> str:
    """The verdict in a reader's words."""
    if result.faults:
        return "faulty" if result.status else "has accepted faults"
    if result.verdict is Verdict.REFUTED:
        return "example" if result.example_for else "false as printed" if result.erratum else "false"
    if result.verdict is Verdict.PROVED and not result.status:
        return f"proved by {result.checker}" if result.checker else "proved"
    return "only tested" if result.status == 0 else label(result)


def _label(result: Result) -> str:
    return "faulty" if result.audit and label(result) == Verdict.REFUTED else label(result)


def _as_typed(result: Result) -> str:
    """The statement of a typed claim, with the sign for powers that its author used. Else empty."""
    if not (typed := result.origin.get("typed")):
        return ""
    return result.statement if "**" in str(typed) else result.statement.replace(" ** ", "^")


def _tags(result: Result) -> list[str]:
    verdict = "example" if grouping.standing(result) == "example" else result.verdict.value
    return [verdict, *(tag for tag, (_, applies) in _FEATURES.items() if applies(result))]


def _filters(run: Run) -> dict[str, dict[str, str]]:
    """For each menu, the tags that some claim has, with their names."""
    present = {tag for result in run.results for tag in _tags(result)}
    verdicts = {name: name for name in [*map(str, Verdict), "example"]}
    menus = {"verdict": verdicts, "feature": {tag: name for tag, (name, _) in _FEATURES.items()}}
    return {name: {tag: menu[tag] for tag in menu if tag in present} for name, menu in menus.items()}


def _erratum_anchors(run: Run) -> dict[tuple[str, str], str]:
    """By document and label. The anchor is the label, unless a claim or an earlier erratum has taken it."""
    taken, anchors = {result.id for result in run.results}, {}
    for number, erratum in enumerate(run.errata, 1):
        is_free = erratum.label and erratum.label not in taken and ":" not in erratum.label
        anchors[erratum.document, erratum.label] = erratum.label if is_free else f"erratum:{number}"
        taken.add(erratum.label)
    return anchors


def environment(run: Run, certificates: Mapping[str, Path], coq_files: Mapping[str, Path]) -> Environment:
    """The templates, with all that their macros need."""
    templates = Environment(
        loader=PackageLoader("verify.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals.update(grouping=grouping, matrix=matrix, witness_words=witness_words, words=words)
    templates.globals.update(MARKS=_MARKS, TONES=_TONES, WITHOUT=WITHOUT)
    templates.globals.update(as_typed=_as_typed, badge_words=_badge, label=_label, tags=_tags, tone=_tone)
    templates.globals.update(chart=chart, command_line=command_line, error_charts=error_charts)
    templates.globals.update(
        run=run,
        mathematics=Mathematics(run.results),
        title=partial(grouping.title, steps=run.steps),
        evidence=partial(evidence, run=run),
        certificates=certificates,
        coq_files=coq_files,
        erratum_anchors=_erratum_anchors(run),
        shaky=grouping.shaky(run),
    )
    return templates


def page(
    run: Run, certificates: Mapping[str, Path] | None = None, coq_files: Mapping[str, Path] | None = None
) -> str:
    """The text of index.html. The files are those that are written, by id and from its folder."""
    templates = environment(run, certificates or {}, coq_files or {})
    documents = {
        name: grouping.in_reading_order(results, run.steps)
        for name, results in grouping.documents(run.results).items()
    }
    laid_out = {name: graphs(results, run.steps) for name, results in documents.items()}
    tables = {
        name: (matrix.family_matrices(results), matrix.kind_matrices(results))
        for name, results in documents.items()
    }
    return templates.get_template("index.html").render(
        answer=short_answer(run),
        documents=documents,
        drawn={
            node.result.id for parts, _ in laid_out.values() for g in parts for node in g.nodes if node.result
        },
        graphs={name: (connected, alone) for name, (connected, alone) in laid_out.items() if connected},
        matrices={name: both for name, both in tables.items() if any(both) and run.results[1:]},
        filters=_filters(run),
    )

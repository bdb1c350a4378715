"""index.html: one file that works offline."""

from __future__ import annotations

from collections.abc import Callable

from jinja2 import Environment, PackageLoader, StrictUndefined

from verify.kernel.statement import AS_PRINTED
from verify.kernel.verdict import Verdict
from verify.report import grouping
from verify.report import plain_text as words
from verify.report.document import Run, label
from verify.report.html.charts import charts
from verify.report.html.graph import graphs
from verify.report.html.mathematics import Mathematics
from verify.run.results import Result
from verify.search.mutants.mutation import WITHOUT

# A tone is the CSS class that colours a verdict. Each has a mark, for readers who cannot see the colour.
_MARKS = {"proved": "★", "tested": "✓", "false": "✗", "open": "?"}
_TONES = dict.fromkeys(Verdict, "open") | {
    Verdict.PROVED: "proved",
    Verdict.TESTED: "tested",
    Verdict.REFUTED: "false",
}
# What a reader can filter by: for each tag, its name and whether a result has it.
_FEATURES: dict[str, tuple[str, Callable[[Result], object]]] = {
    "unexpected": ("not as expected", lambda result: result.status),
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


def _tags(result: Result) -> list[str]:
    return [result.verdict.value, *(tag for tag, (_, applies) in _FEATURES.items() if applies(result))]


def _filters(run: Run) -> dict[str, dict[str, str]]:
    """For each menu, the tags that some claim has, with their names."""
    present = {tag for result in run.results for tag in _tags(result)}
    features = {tag: name for tag, (name, _) in _FEATURES.items()}
    menus = {"verdict": {verdict.value: verdict.value for verdict in Verdict}, "feature": features}
    return {name: {tag: menu[tag] for tag in menu if tag in present} for name, menu in menus.items()}


def page(run: Run) -> str:
    """The text of index.html."""
    templates = Environment(
        loader=PackageLoader("verify.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals.update(label=label, grouping=grouping, tags=_tags, tone=_tone, words=words)
    templates.globals.update(AS_PRINTED=AS_PRINTED, MARKS=_MARKS, TONES=_TONES, WITHOUT=WITHOUT)
    templates.globals["mathematics"] = Mathematics(run.results)
    documents = grouping.documents(run.results)
    laid_out = {name: graphs(results, run.steps) for name, results in documents.items()}
    matrices = {name: grouping.matrices(results) for name, results in documents.items() if run.results[1:]}
    return templates.get_template("index.html").render(
        run=run,
        documents=documents,
        graphs={name: (connected, alone) for name, (connected, alone) in laid_out.items() if connected},
        matrices={name: tables for name, tables in matrices.items() if tables},
        charts={result.id: charts(result) for result in run.results},
        shaky=run.steps.users_of([r.id for r in run.results if grouping.standing(r) != "holds"]),
        filters=_filters(run),
    )

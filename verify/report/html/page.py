"""index.html: one file that works offline."""

from __future__ import annotations

from jinja2 import Environment, PackageLoader, StrictUndefined

from verify.kernel.statement import AS_PRINTED
from verify.kernel.verdict import Verdict
from verify.report import outline
from verify.report import plain_text as words
from verify.report.document import Run, label
from verify.report.html.charts import charts
from verify.report.html.graph import graphs
from verify.run.results import Result
from verify.search.mutants.mutation import WITHOUT

# A tone is a colour. Its mark says the same to a reader who cannot see it.
_MARKS = {"proved": "★", "tested": "✓", "false": "✗", "open": "?"}
_TONES = dict.fromkeys(Verdict, "open") | {
    Verdict.PROVED: "proved",
    Verdict.TESTED: "tested",
    Verdict.REFUTED: "false",
}
_FEATURES = {
    "unexpected": "not as expected",
    "erratum": "erratum",
    "coq": "checked in Coq",
    "reconstructed": "reconstructed",
    "asymptotic": "asymptotic",
    "audit": "audit",
}


def _tone(result: Result) -> str:
    standing = outline.standing(result)
    return _TONES[result.verdict] if standing == "holds" else standing


def _tags(result: Result) -> list[str]:
    features = {
        "unexpected": result.status,
        "erratum": result.erratum,
        "coq": any(proof.theorem and proof.status == "checked" for proof in result.proofs),
        "reconstructed": result.reconstructed,
        "asymptotic": result.asymptotic,
        "audit": result.audit,
    }
    return [result.verdict.value, *(tag for tag, applies in features.items() if applies)]


def _filters(run: Run) -> dict[str, dict[str, str]]:
    """For each menu, the tags that some claim has, with their names."""
    present = {tag for result in run.results for tag in _tags(result)}
    menus = {"verdict": {verdict.value: verdict.value for verdict in Verdict}, "feature": _FEATURES}
    return {name: {tag: menu[tag] for tag in menu if tag in present} for name, menu in menus.items()}


def page(run: Run) -> str:
    templates = Environment(
        loader=PackageLoader("verify.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals.update(label=label, outline=outline, tags=_tags, tone=_tone, words=words)
    templates.globals.update(AS_PRINTED=AS_PRINTED, MARKS=_MARKS, TONES=_TONES, WITHOUT=WITHOUT)
    documents = outline.documents(run.results)
    laid_out = {name: graphs(results, run.steps) for name, results in documents.items()}
    matrices = {name: outline.matrices(results) for name, results in documents.items() if run.results[1:]}
    return templates.get_template("index.html").render(
        run=run,
        documents=documents,
        graphs={name: (connected, alone) for name, (connected, alone) in laid_out.items() if connected},
        matrices={name: tables for name, tables in matrices.items() if tables},
        charts={result.id: charts(result) for result in run.results},
        shaky=run.steps.users_of([r.id for r in run.results if outline.standing(r) != "holds"]),
        filters=_filters(run),
    )

"""The plots of an audit, each around the place where a fault begins."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from verify.report.html.charts import Chart, chart
from verify.report.onset import View, views
from verify.run.audit_findings import KINDS, AuditResult, Sample
from verify.run.plots import Curve, Plot

_LEAST_ULPS = 0.1


def _apart(numbers: Sequence[float]) -> list[str]:
    """With enough digits to tell them apart."""
    texts = [f"{number:.6g}" for number in numbers]
    return texts if len(set(texts)) == len(set(numbers)) else list(map(repr, numbers))


def _caption(view: View) -> str:
    if not view.onset.kind:
        return "No input that was tried shows a fault. Those of ordinary size are drawn."
    inputs = view.onset.inputs
    if sound := view.last_sound:
        [name] = inputs
        without, within = (f"{sample.inputs[name]:.6g}" for sample in (sound, view.onset))
        stretch = (
            f"near {name} = {within}" if without == within else f"between {name} = {without} and {within}"
        )
        place = f"Among the inputs tried, it begins {stretch}"
    else:
        pairs = zip(inputs, _apart(list(inputs.values())), strict=True)
        place = "The most ordinary input found with it is " + ", ".join(map(" = ".join, pairs))
    return f"{place}, at the dashed line. Inputs far from there are not drawn."


def _charts(view: View) -> Iterator[Chart]:
    """Two arguments are drawn against each other, as a fault may depend on both. Any others, one by one."""
    kind, names = view.onset.kind, list(view.onset.inputs)

    def drawn(name: str, title: str, label: str, height: Callable[[Sample], float]) -> Chart:
        # Every kind has its curve, even if it is empty, so that it keeps its colour.
        curves = [
            Curve(
                own or "no finding",
                [(s.inputs[name], height(s)) for s in view.samples if s.kind == own],
                True,
            )
            for own in ("", *KINDS)
        ]
        plot = Plot(title, name, label, curves, _caption(view), view.is_logarithmic, True)
        return chart(plot, marked=view.onset.inputs[name] if kind else None)

    title = f"Where the fault “{kind}” begins" if kind else "The error"
    if kind and len(names) == 2:
        yield drawn(names[0], title, names[1], lambda sample: sample.inputs[names[1]])
    else:
        for name in names:
            yield drawn(
                name,
                title + f", against {name}" * (len(names) > 1),
                "error, in ulps",
                lambda s: max(s.ulps, _LEAST_ULPS),
            )


def error_charts(audit: AuditResult) -> list[Chart]:
    """The plots for the gravest kinds of fault, or of the error at ordinary inputs if there is none."""
    return [each for view in views(audit.samples) for each in _charts(view)]

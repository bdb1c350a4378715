"""index.html: one file that works offline."""

from __future__ import annotations

from jinja2 import Environment, PackageLoader, StrictUndefined

from verify.report import words
from verify.report.document import Run, label


def page(run: Run) -> str:
    templates = Environment(
        loader=PackageLoader("verify.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return templates.get_template("index.html").render(run=run, label=label, words=words)

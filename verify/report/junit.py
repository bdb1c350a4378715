"""JUnit XML: one test case a claim, and one a regression. Only a claim that came out as expected passes."""

from __future__ import annotations

import re
from xml.etree import ElementTree

from verify.report.document import Run, label
from verify.report.plain_text import explanation

# XML 1.0 has no way to write these, not even escaped.
_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def junit(run: Run) -> str:
    changes = [change for change in run.baseline.changes if change.status] if run.baseline else []
    statuses = [result.status for result in run.results] + [change.status for change in changes]
    root = ElementTree.Element("testsuites")
    counts = {
        "tests": len(statuses),
        "failures": statuses.count(1),
        "errors": statuses.count(3),
        "skipped": 0,
    }
    suite = ElementTree.SubElement(
        root, "testsuite", {"name": "verify"} | {k: str(n) for k, n in counts.items()}
    )
    for result in run.results:
        case = ElementTree.SubElement(
            suite, "testcase", classname="verify", name=result.id, time=str(result.seconds)
        )
        if result.status:
            problem = ElementTree.SubElement(
                case, "failure" if result.status == 1 else "error", message=label(result)
            )
            problem.text = explanation(result)
    for change in changes:
        name = f"{change.id}: {change.message}"
        case = ElementTree.SubElement(suite, "testcase", classname="verify.baseline", name=name)
        ElementTree.SubElement(case, "failure" if change.status == 1 else "error", message=str(change))
    ElementTree.indent(root)
    return (
        _FORBIDDEN.sub("\ufffd", ElementTree.tostring(root, encoding="utf-8", xml_declaration=True).decode())
        + "\n"
    )

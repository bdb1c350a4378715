"""JUnit XML: a test case for each claim and each regression. A claim passes only if it is as expected."""

from __future__ import annotations

import re
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from verify.kernel.verdict import Verdict
from verify.report.document import Run, label
from verify.report.paper.lines import line
from verify.report.plain_text import coq_lines, explanation, proved_lines

# By exit status.
_TAGS = {1: "failure", 3: "error"}
# XML 1.0 has no way to write these, not even escaped.
_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def junit(run: Run) -> str:
    """The text of junit.xml."""
    root = Element("testsuites")
    suite = SubElement(root, "testsuite", name="verify")
    for result in run.results:
        case = SubElement(suite, "testcase", classname="verify", name=result.id, time=str(result.seconds))
        if result.verdict is Verdict.UNREAD:
            SubElement(case, "skipped", message=line(result))
        elif result.status:
            words = line(result) if result.passage else explanation(result)
            SubElement(case, _TAGS[result.status], message=label(result)).text = words
    for change in run.baseline.changes if run.baseline else ():
        if change.status:
            name = f"{change.id}: {change.message}"
            case = SubElement(suite, "testcase", classname="verify.baseline", name=name)
            SubElement(case, _TAGS[change.status], message=str(change))
    failures, errors, skipped = (str(len(suite.findall(f"*/{tag}"))) for tag in (*_TAGS.values(), "skipped"))
    suite.attrib.update(tests=str(len(suite)), failures=failures, errors=errors, skipped=skipped)
    # A passing case stays empty, so what was proved goes into the output of the suite.
    SubElement(suite, "system-out").text = "\n".join(proved_lines(run.results) + coq_lines(run.results))
    indent(root)
    text = _FORBIDDEN.sub("\ufffd", tostring(root, encoding="unicode"))
    return f"<?xml version='1.0' encoding='utf-8'?>\n{text}\n"

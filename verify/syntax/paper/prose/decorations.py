"""Takes from a formula what only lays it out, numbers it or comments on it."""

from __future__ import annotations

import re

from verify.syntax.latex.layout.vocabulary import DISPLAYS
from verify.syntax.paper.prose.outermost import BRACED

ENVIRONMENTS = (*sorted(DISPLAYS), "alignat", "alignedat", "flalign", "IEEEeqnarray", "dmath", "subequations")
RELATION = r"(?:[=<>]|\\(?:[lgn]eq?|in)(?![a-z]))"
_SILENT = "nonumber notag qedhere qed ensuremath lefteqn MoveEqLeft therefore IEEEyesnumber IEEEnonumber"
_BLANK = re.compile(
    # The number of an equation, typed out at the end of its line.
    r"(?:&&|\\q?quad|\\eqno)\s*\((?:\d+(?:\.\d+)*[a-z]?|[iv]+|\*+|\\ast|\\star)\)"
    r"(?=[\s.,]*(?:\\\\|\\end|$))"
    # Empty groups, which only give a sign its spacing.
    r"|\{\}(?=\s*&)|(?<![\^_a-zA-Z}])\{\}|\\mathrel\{\s*\}"
    rf"|\\(?:label|tag\*?)\s*{BRACED}|\\(?:{_SILENT.replace(' ', '|')})(?![a-zA-Z])"
    rf"|\\(?:begin|end)\{{(?:{'|'.join(ENVIRONMENTS)})\*?\}}(?:\{{(?:\d|[rclCL]{{2,}})\}})?"
)
# A sign at the end of a line that the next line repeats.
_REPEATED = re.compile(
    r"([-+=<>]|\\(?:cdot|times|[lg]eq?))(?=\s*\\\\[\s&]*(?:\\q?quad\s*)?\1(?<![a-z](?=[a-z])))"
)
# A box or an array around all of it.
_FRAME = re.compile(
    rf"\s*(?:\\boxed\s*(?P<boxed>{BRACED})"
    r"|\\begin\{array\}\{[lcr ]*\}(?P<rows>(?:(?!\\begin).)*)\\end\{array\})(?=[\s.,]*$)",
    re.DOTALL,
)
_UNDERBRACE = re.compile(rf"\\(?:under|over)brace\s*({BRACED})\s*[_^]\s*(?:{BRACED}|\w)")
# A sign with its reason on top. With a d or an a.s. there, it would be another relation.
_ANNOTATED = re.compile(
    rf"\\(?:overset|stackrel|underset)\s*(?P<above>{BRACED})\s*"
    r"(?:\{\s*(?P<braced>[=<>]|\\[lg]eq?(?:slant)?)\s*\}|(?P<bare>[=<>]|\\[lg]eq?(?:slant)?(?![a-zA-Z])))"
)
_NO_REASON = re.compile(rf"\b(?:d|D|law|dist\w*)\b|[?!]|{RELATION}")
_PRIMES = re.compile(r"\^\s*(?:\\prime(?![a-zA-Z])|\{(?:\s*(?:\\prime|\\mathrm\{\\prime\s*\}))+\s*\})")
_TAGGED_CONDITION = re.compile(
    rf"([.,;]?)\s*\\tag\*?\s*\{{([^{{}}$]*(?:\$[^$]*{RELATION}[^$]*\$|[Cc]ase)[^{{}}]*)\}}"
)


def _blank(found: re.Match[str]) -> str:
    return " " * len(found[0])


def _sign(found: re.Match[str]) -> str:
    own = ":=" if re.search("def|Delta|triangle", found["above"]) else found["braced"] or found["bare"]
    # What is left of another relation keeps its link from being read.
    return f"{own} {found[0]}" if _NO_REASON.search(found["above"]) else own.ljust(len(found[0]))


def plain(text: str) -> str:
    """About as long as before, so that each part keeps its line."""
    text = _TAGGED_CONDITION.sub(r" \\text{(\2)}\1", text)
    text = _PRIMES.sub(lambda found: ("'" * found[0].count("prime")).ljust(len(found[0])), text)
    text = _UNDERBRACE.sub(lambda found: found[1].ljust(len(found[0])), text)
    text = _REPEATED.sub(_blank, _BLANK.sub(_blank, text))
    if found := _FRAME.match(text):
        inside = found["boxed"][1:-1] if found["boxed"] else found["rows"]
        text = inside.rjust(found.end()) + text[found.end() :]
    return _ANNOTATED.sub(_sign, text)

"""What stands outside all brackets of a formula. It needs no meaning, so it works on any formula."""

from __future__ import annotations

import re
from collections.abc import Iterator

from verify.syntax.latex.layout.vocabulary import RELATIONS, SIGNS

BRACED = r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}"
_OTHER_RELATIONS = (
    "approx simeq asymp propto lesssim gtrsim gg equiv cong prec succ preceq succeq supset supseteq subsetneq"
)
_STANDARD = (
    SIGNS | {f"\\{name}": "other" for name in _OTHER_RELATIONS.split()} | {"=:": "=:", r"\eqqcolon": "=:"}
)
# The signs that link the sides of a chain, and all that make a formula a statement.
LINKING = (*RELATIONS, "other", ":=", "=:")
STATING = (
    *LINKING,
    "in",
    "notin",
    "perp",
    "ll",
    "sim",
    "subset",
    "to",
    "leadsto",
    "implies",
    "iff",
    "and",
    "or",
)
_DELIMITER = r"(?![a-zA-Z])\s*(?:\\[a-zA-Z]+|\\.|.)"
_TOKEN = re.compile(
    rf"(?P<words>\\(?:text(?:rm|it|normal|up|bf)?|[mh]box|(?:short)?intertext)\s*{BRACED})"
    rf"|(?P<opening>\\left{_DELIMITER}|\\begin\{{[^{{}}]*\}}|\\\{{|\\langle|[({{\[])"
    rf"|(?P<closing>\\right{_DELIMITER}|\\end\{{[^{{}}]*\}}|\\\}}|\\rangle|[)}}\]])"
    r"|(?P<line>\\\\(?:\[[-0-9. ]+[a-z]{2}\])?)|(?P<gap>\\q?quad(?![a-zA-Z])|\\hspace\*?\{[^{}]*\}|&)"
    r"|(?P<space>\\[,:;!> \n]|~|\s+)|\\not\s*=|\\perp(?:\s|\\!)*\\perp|\\[a-zA-Z]+|\\.|\.\.\.|[<>:]=|=:|.",
    re.DOTALL,
)


def outermost(text: str) -> Iterator[re.Match[str]]:
    """The tokens at depth 0, without spaces. Of a bracket, these are its two ends."""
    depth = 0
    for token in _TOKEN.finditer(text):
        depth -= token.lastgroup == "closing"
        if not depth and token.lastgroup != "space":
            yield token
        depth += token.lastgroup == "opening"


def sign_of(token: re.Match[str]) -> str:
    """Its standard spelling, or empty."""
    if token[0].startswith((r"\not=", r"\not ", r"\perp")):
        return "perp" if token[0].startswith(r"\perp") else "!="
    return _STANDARD.get(token[0], "")


def sides_of(text: str) -> tuple[list[str], list[str]]:
    """The parts between the signs that state something, a colon or ↦, and those signs."""
    tokens = [token for token in outermost(text) if sign_of(token) in (*STATING, ":", "mapsto")]
    ends = zip(
        [0, *(own.end() for own in tokens)], [*(own.start() for own in tokens), len(text)], strict=True
    )
    return [text[start:end].strip() for start, end in ends], list(map(sign_of, tokens))

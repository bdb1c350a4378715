"""Which entries of a notation file would let a formula be read."""

from __future__ import annotations

import re
from functools import lru_cache

from verify.syntax.latex.layout import vocabulary as known
from verify.syntax.latex.layout.boxes import Unread
from verify.syntax.latex.layout.tokens import tokens_of
from verify.syntax.paper.meaning.records import Unknown
from verify.syntax.paper.prose.outermost import BRACED, outermost

_STYLE = r"\\(?:operatorname|math[a-z]+|hat|bar|tilde|text[a-z]*)"
_ATOM = rf"(?:{_STYLE}\s*(?:{BRACED}|\\?[a-zA-Z]+)|\\[a-zA-Z]+|[a-zA-Z])"
_SYMBOL = re.compile(rf"({_ATOM})((?:'|[_^]\s*(?:{BRACED}|\\[a-zA-Z]+|.))*)\s*(?:\\left\s*)?")


@lru_cache(maxsize=1024)
def _is_unknown(command: str) -> bool:
    try:
        tokens_of(command, ())
    except Unread as why:
        is_structure = command in (r"\begin", r"\end", r"\hspace", r"\not", r"\overset", r"\stackrel")
        return (
            why.reason.startswith(f"{command} is not read")
            and command not in known.ADVICE
            and not is_structure
        )
    return False


def unknowns_in(latex: str, position: int) -> tuple[Unknown, ...]:
    """Its unknown macros, or else the symbol at `position`, where reading stopped."""
    commands = dict.fromkeys(re.findall(r"\\[a-zA-Z]+", latex.replace(r"\opaque", "")))
    opaque = re.findall(r"\\opaque(\\[a-zA-Z]+)", latex)
    if macros := [Unknown("macros", own) for own in commands if own in opaque or _is_unknown(own)]:
        return tuple(macros)
    if not (found := _SYMBOL.match(latex, position)) or found[1] in (
        *known.SIGNS,
        *known.STACKED,
        *known.ADVICE,
    ):
        return ()
    if found[1].lstrip("\\") in known.OPERATORS:
        return ()
    bracket = [own for own, _ in zip(outermost(latex[found.end() :]), range(2), strict=False)]
    if [own.lastgroup for own in bracket] == ["opening", "closing"] and bracket[0][0] in "([":
        inside = latex[found.end() + 1 : found.end() + bracket[1].start()]
        if (
            re.search(r"[,;|]|\\mid|\\Vert", inside)
            or found[2]
            or not re.search(r"\\math(?:cal)|^\s*[A-Z]", inside)
        ):
            return (Unknown("definitions", " ".join(f"{found[1]}{found[2]}({inside})".split())),)
    return (Unknown("symbols", " ".join(found[1].split())),)

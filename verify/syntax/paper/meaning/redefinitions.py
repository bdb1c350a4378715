"""Sentences that fix the base of logarithms, or give standard notation another meaning."""

from __future__ import annotations

import re
from collections.abc import Sequence

from verify.syntax.paper.prose.displays import Piece
from verify.syntax.paper.prose.outermost import sides_of

_BASES = {
    "2": re.compile(
        r"\bbase(?: |-)(?:- )?(?:2|two)\b|\bbinary log|\b(?:are|is) binary\b|\bbits\b|\\log_\{?2"
    ),
    "e": re.compile(r"\bnatural\b|\bbase e\b|\bnats\b|(?<![^ ])\\ln(?![^ ])"),
}
_OF_LN = re.compile(r"\\ln (?:for|is|denotes|means|stands for|to denote) (?:the )?natural \w+")
_NAMED_LOG = re.compile(r"\\log(?:\(\\cdot\))? (?:is|denotes|means|for|stands|to|will)\b")
_UNITS = re.compile(
    r"\b(?:all|information|entrop\w+|divergences?|quantities|rates?)\b.*\b(?:measured|expressed|are|is) in "
    r"(?:bits|nats)\b"
)
_BARS, _ANY = r"(?:\\\||\\[lr]?Vert)", r"(?:\\cdot|[a-zA-Z]|\\[a-z]+)"
_NORM = rf"{_BARS}\s*ARGUMENT\s*{_BARS}(?!\s*_)|\\norm\s*\{{ARGUMENT\}}(?!\s*_)"
# For a sign: how it stands where it is defined, how where it is used, and the words for its usual meaning.
_SIGNS = {
    "norm": (_NORM.replace("ARGUMENT", _ANY), _NORM.replace("ARGUMENT", ".+?"), r"euclid|\\ell[_^]\{?2"),
    "inner product": (rf"\\langle{_ANY},{_ANY}\\rangle", r"\\langle", "euclid|standard|usual"),
    "bars": (r"\|\\cdot\|", r"(?<!\\)\|", "absolute|cardinality|size|euclid"),
    "star": (rf"{_ANY}(?:\*|\\ast){_ANY}", r"(?<![\^{])(?:\*|\\ast)", "product"),
    "wedge": (rf"{_ANY}\\wedge{_ANY}", r"\\wedge", "min"),
    "vee": (rf"{_ANY}\\vee{_ANY}", r"\\vee", "max"),
}
_NAMING = re.compile(r"\b(?:write|denotes?|defined?|let|be|is|stands|means)\b|:=|\\triangleq|\\coloneq")


def log_base_in(pieces: Sequence[Piece]) -> str | None:
    """ "2" or "e" if the sentence fixes the base of logarithms, and "?" if it says something else of it."""
    text = " ".join(own.text.lower() for own in pieces)
    is_general = re.search(r"\blog(?:arithm)?s\b|\blogarithm\b.*\bbase\b", text) or (
        "logarithm" in text and re.search(r"\b(?:all|throughout|denotes?|means|stands|always|write)\b", text)
    )
    if not (is_general or _NAMED_LOG.search(text) or _UNITS.search(text)):
        return None
    said = _OF_LN.sub("", text)
    bases = [base for base, pattern in _BASES.items() if pattern.search(said)]
    if len(bases) == 1:
        return bases[0]
    return "?" if bases or "base" in said or _NAMED_LOG.search(said) else None


def redefined_signs(pieces: Sequence[Piece]) -> list[str]:
    """Those that the sentence may define, other than as usual."""
    text = " ".join(own.text for own in pieces).lower()
    found = []
    for piece in (own for own in pieces if own.kind == "formula" and _NAMING.search(text)):
        sides, signs = sides_of(piece.text)
        left = re.sub(r"\s|\\[,;!]|\\left|\\right", "", sides[0])
        # Without a dot for its argument, it is only defined by words such as "write".
        is_defining = (
            "\\cdot" in left or signs[:1] == [":="] or re.search(r"\b(?:write|denotes?|define)\b", text)
        )
        found += [
            sign
            for sign, (defined, _, usual) in _SIGNS.items()
            if is_defining
            and {*signs} <= {"=", ":="}
            and re.fullmatch(defined, left)
            and not re.search(usual, text)
        ]
    return found


def signs_in(latex: str) -> set[str]:
    plain = re.sub(r"\\left|\\right", "", latex)
    return {sign for sign, (_, used, _) in _SIGNS.items() if re.search(used, plain)}

"""Running text as HTML, with F_m set as a subscript and linked to its definition."""

from __future__ import annotations

import re
from collections.abc import Iterable
from html import escape

from verify.syntax.typeset.glossary import GLOSSARY

# A script follows a single or a Greek letter. A longer word with an underscore is a name from a program.
_AFTER_A_LETTER = r"(?<=[^\W\d_][_^])(?<![^\W_][A-Za-z][_^])(?<!_\w[_^])"
# Braces make a script after anything.
_SCRIPT = rf"(?<=\S[_^])\{{[^{{}}]{{1,40}}\}}|(?:{_AFTER_A_LETTER}|(?<=[∫∑∏][_^]))[^\W_]{{1,3}}(?!\w)"
_BEFORE, _AFTER = r"(?<![^\W\d])(?<![-/.])", r"(?![A-Za-z])(?!-[a-z]{2}-)"


def _scripted(text: str) -> str:
    def script(found: re.Match[str]) -> str:
        name = "sub" if found[1] == "_" else "sup"
        return f"<{name}>{found[2].strip('{}')}</{name}>"

    return re.sub(rf"([_^])({_SCRIPT})", script, text)


def prose(text: str, symbols: Iterable[str] = ()) -> str:
    """`symbols` are the keys of the glossary that the text may mean, the likeliest first."""
    keys = [key for key in dict.fromkeys(symbols) if key in GLOSSARY and GLOSSARY[key].spelling]
    spellings = "|".join(f"({GLOSSARY[key].spelling})" for key in keys) or "(?!)"
    # Private characters stand for the links while the text is escaped.
    plain = re.sub("[\ue000-\ue0ff]", "\ufffd", text)
    marked = re.sub(
        f"{_BEFORE}(?:{spellings}){_AFTER}",
        lambda found: chr(0xE000 + (found.lastindex or 1)) + found[0][:-1] + "\ue000" + found[0][-1],
        plain,
    )
    return re.sub(
        "([\ue001-\ue0ff])([^\ue000]*)\ue000(.)",
        lambda found: f'<a href="#def:{keys[ord(found[1]) - 0xE001]}">{found[2]}{found[3]}</a>',
        _scripted(escape(marked)),
    )

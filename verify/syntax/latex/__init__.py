"""LaTeX mathematics, read into the syntax tree of typed text. This file alone loads for typed text."""

from __future__ import annotations

import ast
import re
from dataclasses import dataclass, field

_ESCAPES = {"\a": "a", "\b": "b", "\f": "f", "\v": "v", "\t": "t", "\n": "n", "\r": "r"}
# Tabs and line breaks are also plain spacing, so they count only before the rest of a command.
_ESCAPED = re.compile(
    r"[\a\b\f\v][a-zA-Z]+"
    r"|\t(?:heta|au|imes|ext[a-z]*|frac|binom|anh?|op?|ilde|riangleq|ag)(?![a-zA-Z])"
    r"|\n(?:u|e[qg]?|ot(?:in|ag)?|abla|onumber|olimits|icefrac)(?![a-zA-Z])"
    r"|\r(?:ight[a-z]*|ho|angle|floor|ceil|[vV]ert|brace|m)(?![a-zA-Z])"
)


def is_latex(text: str) -> bool:
    """Typed text has none of these characters."""
    return any(character in text for character in "\\{}$")


def lost_backslash(text: str) -> tuple[str, int] | None:
    """What to say, and where, if an escape of Python or a shell has eaten the start of a command."""
    if found := _ESCAPED.search(text):
        letter = _ESCAPES[found[0][0]]
        cause = f"\\{letter}{found[0][1:]} seems to have arrived with the control character \\{letter}"
        return f'{cause}: use a raw string r"..." in Python, and single quotes in a shell', found.start()
    return None


@dataclass
class LatexTexts:
    """What those texts of a claim say that are LaTeX. The keys are the texts."""

    relation: ast.expr | None = None
    conditions: dict[str, list[ast.expr]] = field(default_factory=dict)
    definitions: dict[str, tuple[ast.expr, ast.expr]] = field(default_factory=dict)
    laws: dict[str, list[tuple[ast.Name, ast.expr | None]]] = field(default_factory=dict)
    # What the claim itself assumes, as in "for all x > 0".
    assumed: list[ast.expr] = field(default_factory=list)
    integers: list[ast.Name] = field(default_factory=list)
    # The names that stand for the size of a vector.
    sizes: list[tuple[ast.Name, ast.expr]] = field(default_factory=list)
    conventions: list[str] = field(default_factory=list)

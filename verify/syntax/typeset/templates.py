r"""A small notation, close to TeX, in which symbols and their definitions are written down.

`#0` is an argument, `_` and `^` are scripts, and braces group. The commands are `\frac{..}{..}`, `\bar{..}`,
`\op{ln}`, `\text{ if }`, `\,` and `\def{KEY}{..}`, which links to the glossary.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from html import escape

from verify.syntax.typeset.markup import ATOM, THIN_SPACE, Written, fence, leaf, linked, side_by_side, tag

_TOKEN = re.compile(r"\\(?:op|text|def)\{[^}]*\}|\\frac|\\bar|\\,|#\d|\d+|\S")
_WITH_LIMITS = ("∑", "∏", ">sup<", ">inf<", ">max<", ">min<", ">lim<")
_RELATIONS = "=≠<≤>≥∈∉≪⇒⇔"


def _row(part: Written | str) -> str:
    return part if isinstance(part, str) else part.row


class _Reader:
    def __init__(self, template: str, arguments: Sequence[Written]) -> None:
        self._tokens, self._arguments = _TOKEN.findall(template)[::-1], arguments
        self._previous = ""

    def parts(self) -> list[Written | str]:
        """Up to the closing brace or the end."""
        parts: list[Written | str] = []
        while self._tokens and self._tokens[-1] != "}":
            # A line may end before a relation.
            parts += [Written(("", ""))] * (self._tokens[-1] in _RELATIONS and bool(parts))
            if self._tokens[-1] == "−" and self._previous in ("", *"({=,"):
                parts.append(f'<mo form="prefix">{self._tokens.pop()}</mo>')
            parts.append(self._scripted(self._atom()))
        return parts

    def _scripted(self, base: Written | str) -> Written | str:
        scripts = {}
        while self._tokens and self._tokens[-1] in "_^":
            sign = self._tokens.pop()
            scripts[sign] = _row(self._atom())
        if not scripts:
            return base
        has_limits = isinstance(base, str) and any(sign in base for sign in _WITH_LIMITS)
        below, above = ("under", "over") if has_limits else ("sub", "sup")
        name = "m" + below * ("_" in scripts) + above * ("^" in scripts)
        return tag(name, _row(base), *(scripts[sign] for sign in "_^" if sign in scripts))

    def _atom(self) -> Written | str:
        token = self._previous = self._tokens.pop()
        command, _, inside = token[:-1].partition("{")
        match token if token == "{" else command if inside else token:
            case "{":
                group = tag("mrow", *map(_row, self.parts()))
                self._tokens.pop()
                return group
            case r"\frac":
                return tag("mfrac", _row(self._atom()), _row(self._atom()))
            case r"\bar":
                return f'<mover accent="true">{_row(self._atom())}<mo>‾</mo></mover>'
            case r"\op":
                return f'<mi mathvariant="normal">{escape(inside)}</mi>'
            case r"\text":
                return leaf("mtext", inside.replace(" ", "\xa0"))
            case r"\def":
                return linked(inside, _row(self._atom()))
            case r"\,":
                return THIN_SPACE
        if token.startswith("#"):
            return self._arguments[int(token[1])]
        if token in "()[]⟨⟩⟦⟧|":
            return fence(token.replace("⟦", "{").replace("⟧", "}"))
        return leaf("mn" if token.isdigit() or token == "∞" else "mi" if token.isalpha() else "mo", token)


def filled(template: str, *arguments: Written, binding: int = ATOM) -> Written:
    """⟦ and ⟧ stand for the braces of a set."""
    return side_by_side(*_Reader(template, arguments).parts(), binding=binding)


def symbols_in(markup: str) -> list[str]:
    """The keys of the glossary that it links to."""
    return list(dict.fromkeys(re.findall(r'href="#def:([\w-]+)"', markup)))


def linked_letters(markup: str) -> set[str]:
    """The letters that stand for a function or a set of the glossary, and so for no variable."""
    return set(
        re.findall(r'<mi><a href="#def:(?!likeliest|posterior|blocks|update|[ZJ]")[\w-]+">(\w)<', markup)
    )

"""Markdown and plain text with dollars, as a text that the LaTeX reader takes."""

from __future__ import annotations

import re

from verify.syntax.paper.source.text import File

HEADING = "§"
SUFFIXES = (".md", ".markdown", ".txt", ".text", ".rmd", ".qmd")
# Each is replaced by as many characters, so that every position stays that of the file.
_MARKUP = re.compile(
    r"(?P<directive><!--\s*verify\s*:(?P<entry>[^\n]*?)-->(?=[ \t]*$))"
    r"|(?P<formula>\$\$(?:[^$]|\$[^$])+?\$\$|\$(?:[^$\n\\]|\\.|\n(?!\s*\n))+\$"
    r"|\\\[(?:(?!\n\n).)+?\\\]|\\\((?:(?!\n\n).)+?\\\)|\\[a-zA-Z]+(?:\{[\w*: -]*\})?)"
    r"|(?P<fenced>^```math[ \t]*\n(?P<inside>.*?)^```)"
    r"|^(?P<fence>```|~~~).*?^(?P=fence)|<!--(?:(?!<!--).)*?-->|`[^`\n]*`|</?[a-z]+ ?/?>"
    r"|(?P<heading>^#+)|^[ \t]*>+|(?P<bullet>^[ \t]*(?:[-*+]|\(?(?:[a-e]|[iv]+|\d)[.)])(?=[ \t]))"
    r"|\\[^\n]|[%{}&#_*~^\\]",
    re.DOTALL | re.MULTILINE,
)
_DISPLAY = re.compile(
    r"(\\begin\{((?:equation|align|gather|multline)\*?)\}(?:(?!\n\n).)*?\\end\{\2\})", re.DOTALL
)


def markdown(file: File) -> File:
    """The same lines and positions, with the markup left blank."""
    displays = {found.start(): found.end() for found in _DISPLAY.finditer(file.text)}
    parts, at = [], 0
    while found := _MARKUP.search(file.text, at):
        end, own = displays.get(found.start(), found.end()), re.sub("[^\n]", " ", found[0])
        if found["directive"]:
            own = f"%verify:{found['entry']}".ljust(len(own))
        elif found["formula"]:
            own = re.sub(r"(?<=\n)>|(?<!\\)%", " ", file.text[found.start() : end])
        elif found["fenced"]:
            own = "$$".ljust(found.start("inside") - found.start() - 1) + f"\n{found['inside']}$$ "
        elif found["heading"] or found["bullet"]:
            own = (HEADING if found["heading"] else "•").ljust(len(own))
        parts += [file.text[at : found.start()], own]
        at = end
    return File(file.name, "".join([*parts, file.text[at:]]), original=file.text)

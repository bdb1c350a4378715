"""The words, punctuation and formulas of a block. pylatexenc parses it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any

from pylatexenc import latexwalker as nodes
from pylatexenc.macrospec import EnvironmentSpec, LatexContextDb, MacroSpec, MacroStandardArgsParser

from verify.syntax.paper.prose.decorations import ENVIRONMENTS
from verify.syntax.paper.prose.displays import Piece, continued, cut

# The marks for an item of a list, and for the end of one.
ITEM, LIST_END = "•", "¶"
# The word for a reference to a label, which follows it.
REFERENCE = "@"
LONGEST_BLOCK = 200_000

_REFERENCES = ("ref", "eqref", "cref", "Cref", "autoref", "pageref", "nameref")
_CITATIONS = ("cite", "citep", "citet", "citealp", "parencite", "textcite")
_LISTS = ("enumerate", "itemize", "description", "compactitem", "compactenum", "inparaenum")
_FONTS = "emph textbf textit textrm textsc textsl textup textnormal underline mbox text bf it em rm sc"
_LAYOUT = "itshape bfseries upshape normalfont small footnotesize par newline quad qquad centering"
# The commands that say nothing: also spaces and accents, which are one character.
_SILENT = {*f"{_FONTS} {_LAYOUT} qed qedhere maketitle".split(), *"\\,;:!/-@'`^\"~=. \n"}
_CASE = re.compile(r"\$|(?i:\b(?:case|if|when|for|positive|negative|even|odd|large|small)\b)")
_ABBREVIATION = (
    r"(?i:(?:[a-z]\.){2,}|i\.i\.d|(?:resp|cf|eqs?|thm|lem|prop|cor|def|sec|fig|viz|iid)\.(?!\s+(?-i:[A-Z])))"
)
_WORD = re.compile(
    rf"(?P<abbreviation>{_ABBREVIATION})|(?P<word>-?[^\W\d_]+(?:(?:-+|[–'’])[^\W\d_]+)*)"
    r"|(?P<number>[0-9]+(?:[./][0-9]+)?)|(?P<mark>[,.;:()•])|[`'\"“”‘’~\[\]§\u200b\ufeff]|-{2,}|[–—]|(?P<other>\S)"
)


class Unparsed(Exception):
    def __init__(self, reason: str, position: int) -> None:
        super().__init__(reason)
        self.reason, self.position = reason, position


@cache
def _context() -> Any:
    """It knows few arguments, so that no formula fails here for want of one."""
    in_text = MacroStandardArgsParser("{", args_math_mode=[False])
    context = LatexContextDb()
    context.add_context_category(
        "paper",
        macros=[
            *(
                MacroSpec(name, in_text)
                for name in ("text", "mbox", "textrm", "textit", "intertext", "textnormal")
            ),
            *(MacroSpec(name, "*{") for name in (*_REFERENCES, "hspace", "paragraph")),
            *(MacroSpec(name, "*[[{") for name in _CITATIONS),
            *(MacroSpec(name, "[{") for name in ("label", "footnote")),
            MacroSpec("ensuremath", "{"),
            MacroSpec("item", "["),
        ],
        environments=[EnvironmentSpec(name, "[") for name in _LISTS],
    )
    context.set_unknown_macro_spec(MacroSpec(""))
    context.set_unknown_environment_spec(EnvironmentSpec(""))
    return context


def _words(text: str, start: int) -> Iterator[Piece]:
    for found in _WORD.finditer(text):
        if found.lastgroup:
            at = start + found.start()
            if found.lastgroup == "number":
                yield Piece("formula", found[0], at)
            else:
                yield Piece("mark" if found.lastgroup == "mark" else "word", found[0], at)
        if found["abbreviation"] and re.match(
            r"\s+(?:Then|Let|If|For|Suppose|Assume|Moreover)\b", text[found.end() :][:20]
        ):
            yield Piece("mark", ".", start + found.end())


def _mathematics(text: str, start: int, *, is_display: bool) -> Iterator[Piece]:
    for piece in cut(text, start, is_display=is_display):
        yield from pieces_of(piece.text, piece.start) if piece.kind == "words" else [piece]


def _macro(node: Any, start: int) -> Iterator[Piece]:
    name, at = node.macroname, start + node.pos
    last = node.nodeargd.argnlist[-1] if node.nodeargd and node.nodeargd.argnlist else None
    inside = last.latex_verbatim().removeprefix("{").removesuffix("}") if last else ""
    if name in _REFERENCES:
        yield Piece("word", REFERENCE + inside, at)
    elif name == "item":
        yield Piece("mark", ITEM, at)
        # A label may hold the condition of its item.
        label = list(_pieces([last] if _CASE.search(inside) else [], start))
        is_bare = any(own.links for own in label) and all(own.kind != "word" for own in label)
        yield from [Piece("word", "if", at)] * is_bare + label
    elif name == "ensuremath":
        yield from _mathematics(inside, at, is_display=False)
    elif name == "footnote":
        own = (piece for piece in _pieces([last], start) if piece.text not in (".", ";"))
        yield from [Piece("mark", "(", at), *own, Piece("mark", ")", at)]
    elif name in _SILENT or name == "paragraph":
        yield from _pieces([last] if last else [], start)
        yield from [Piece("mark", ".", at)] * (name == "paragraph")
    elif name not in (*_CITATIONS, "label", "hspace"):
        yield Piece("word", f"\\{name}", at)


def _pieces(found: Iterable[Any], start: int) -> Iterator[Piece]:
    for node in found:
        at = start + node.pos
        if isinstance(node, nodes.LatexCharsNode):
            yield from _words(node.chars, at)
        elif isinstance(node, nodes.LatexMathNode):
            width = len(node.delimiters[0])
            is_display = node.displaytype == "display"
            yield from _mathematics(node.latex_verbatim()[width:-width], at + width, is_display=is_display)
        elif isinstance(node, nodes.LatexMacroNode):
            yield from _macro(node, start)
        elif isinstance(node, nodes.LatexEnvironmentNode):
            name = node.environmentname.rstrip("*")
            if name in (*ENVIRONMENTS, "numcases", "empheq") and name != "subequations":
                yield from _mathematics(node.latex_verbatim(), at, is_display=name != "math")
                continue
            is_known = name in (*_LISTS, "subequations", "center", "quote", "flushleft", "minipage")
            yield from [Piece("word", rf"\begin{{{name}}}", at)] * (not is_known)
            yield from _pieces(node.nodelist, start)
            yield from [Piece("mark", LIST_END, at + node.len)] * (name in _LISTS)
        elif isinstance(node, nodes.LatexGroupNode):
            yield from _pieces(node.nodelist, start)


def _fault(error: Any) -> tuple[str, int]:
    """In the author's terms, at the bracket that is left open if there is one."""
    opened = [(what, at) for what, at, *_ in error.open_contexts if not what.startswith("arguments")]
    if not opened:
        return f"this is not valid LaTeX: {error.msg[0].lower()}{error.msg[1:].rstrip('.')}", error.pos or 0
    # A brace that is left open in a formula hides the formula's end.
    what, at = next((own for own in opened[1:2] if "brace" in own[0] and opened[2:]), opened[0])
    sign = "{" if "brace" in what else "".join(re.findall('"(.*)"', what)) or what
    if "closing brace" in error.msg and sign != "{":
        return "this } has no {", error.pos
    return f"this {sign} is never closed", at


def pieces_of(text: str, start: int = 0) -> list[Piece]:
    """`start` is the position of `text` in the paper. Raises `Unparsed`."""
    if len(text) > LONGEST_BLOCK:
        raise Unparsed(f"this passage is longer than the limit of {LONGEST_BLOCK:,} characters", start)
    try:
        walker = nodes.LatexWalker(text, latex_context=_context(), tolerant_parsing=False)
        return continued(_pieces(walker.get_latex_nodes()[0], start))
    except nodes.LatexWalkerParseError as error:
        reason, position = _fault(error)
        raise Unparsed(reason, start + position) from None
    except nodes.LatexWalkerError:
        raise Unparsed("this ends before its last command has its argument", start + len(text)) from None
    except RecursionError:
        raise Unparsed("braces nest too deep here", start) from None


def quoted(pieces: Iterable[Piece]) -> str:
    """As a reader would cite them."""
    words = (
        f"${' '.join(piece.text.split())}$"
        if piece.kind == "formula" and not piece.text.isdigit()
        else rf"\ref{{{piece.text[1:]}}}"
        if piece.text.startswith(REFERENCE)
        else piece.text
        for piece in pieces
        if piece.kind != "mark" or piece.text in ",.;:()"
    )
    return re.sub(r"(?<=\() | (?=[,.;:)](?: |$)|-\w)", "", " ".join(words)).strip(",.;: ")

"""The left side of a definition: a name, or a function with its parameters."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache

from verify.syntax.latex.layout.boxes import Unread, label, split
from verify.syntax.latex.layout.vocabulary import BINDERS
from verify.syntax.latex.meaning.context import Signature, stem_of
from verify.syntax.latex.meaning.names import spelled
from verify.syntax.latex.meaning.signatures import arguments_of, signature_of
from verify.syntax.paper.prose.names import row_of, stems_in
from verify.syntax.paper.prose.outermost import sides_of

# In a subscript these name a function, as in D_f, and are no parameter.
_FUNCTION_LETTERS = ("f", "g", "h", "F", "G", "phi", "psi")


@dataclass(frozen=True)
class Head:
    latex: str
    # A constant has only its name.
    key: Signature | str
    parameters: tuple[str, ...] = ()

    @property
    def marks(self) -> str:
        return "" if isinstance(self.key, str) else self.key.marks

    @property
    def stem(self) -> str:
        return stem_of(self.key if isinstance(self.key, str) else self.key.name)


def head_of(text: str, used: frozenset[str]) -> Head | None:
    """`used` are the stems of the right side. A subscript of these holds parameters."""
    if not (whole := row_of(text)):
        return None
    box, *rest = whole
    if box.kind not in ("letter", "operator") or box.text in (*BINDERS, "inf") or rest[1:]:
        return None
    if rest and (not rest[0].is_fence("()", "[]") or rest[0].has_scripts):
        return None
    try:
        arguments, marks = arguments_of(rest[0]) if rest else ([], "")
        indices = split(box.sub or [], (",",))[0]
    except Unread:
        return None
    has_indices = all(label(own) in used and label(own) not in _FUNCTION_LETTERS for own in indices)
    rows = [*(indices if has_indices else ()), *arguments]
    names = [
        spelled(row[0]) if len(row) == 1 and row[0].kind == "letter" and not row[0].sup else ""
        for row in rows
    ]
    if not all(names) or len({*names}) < len(names) or "inf" in names:
        return None
    if not names:
        is_name = box.kind == "letter" and label(box.sup) in ("", "*", "star")
        return Head(text, name) if is_name and (name := spelled(box)) else None
    signature = signature_of(box, marks, has_indices=has_indices)
    return None if "?" in signature.name else Head(text, signature, tuple(filter(None, names)))


@lru_cache(maxsize=4096)
def definition_in(text: str) -> tuple[Head, str] | None:
    """The two sides of a formula that has the form of a definition."""
    sides, signs = sides_of(text)
    if signs == [":", "mapsto"]:
        sides, signs = [f"{sides[0]}({sides[1].removeprefix('(').removesuffix(')')})", sides[2]], [":="]
    elif signs == ["=:"]:
        sides, signs = sides[::-1], [":="]
    if not signs or not {*signs} <= {"=", ":="} or not sides[1]:
        return None
    used = stems_in(sides[1])
    head = head_of(sides[0], used)
    return (
        (head, sides[1])
        if head and (head.parameters or head.stem not in used or head.key != head.stem)
        else None
    )

"""The pieces of a formula as TeX sets them, and the refusal that points at one."""

from __future__ import annotations

from collections.abc import Container, Iterator
from dataclasses import dataclass
from typing import Literal, TypeAlias

Row: TypeAlias = "list[Box]"
Kind: TypeAlias = Literal[
    "letter", "number", "operator", "sign", "set", "indicator", "words",
    "group", "fence", "fraction", "binomial", "root", "cases", "integral",
]  # fmt: skip


@dataclass(frozen=True)
class Box:
    """`text` is a standard spelling: of a name, an operator, a sign, or the two brackets of a fence."""

    kind: Kind
    text: str
    start: int
    end: int
    rows: tuple[Row, ...] = ()
    sub: Row | None = None
    sup: Row | None = None
    primes: int = 0
    # What tells it from another symbol of the same name: a font, a variant, or "bare" without a backslash.
    style: str = ""
    # The widest spacing command before it, as in `vocabulary.SPACES`.
    space: int = 0

    @property
    def has_scripts(self) -> bool:
        return self.sub is not None or self.sup is not None or bool(self.primes)

    def is_sign(self, *texts: str) -> bool:
        return self.kind == "sign" and self.text in texts

    def is_fence(self, *texts: str) -> bool:
        return self.kind == "fence" and self.text in texts

    @property
    def ends_value(self) -> bool:
        return self.kind not in ("sign", "operator") or self.is_sign("!", "...")


class Unread(Exception):
    """Why a formula is not read, and the place. It has `readings` if there are several."""

    def __init__(self, reason: str, at: Box | int, readings: tuple[str, ...] = ()) -> None:
        super().__init__(reason)
        self.reason, self.readings = reason, readings
        self.position = at.start if isinstance(at, Box) else at


def two_readings(at: Box | int, first: str, second: str, advice: str = "") -> Unread:
    reason = f"this has two readings: write {first} or {second}"
    return Unread(f"{reason}; {advice}" if advice else reason, at, (first, second))


def split(row: Row, signs: Container[str]) -> tuple[list[Row], Row]:
    """The parts between `signs`, and the signs."""
    parts: list[Row] = [[]]
    marks = []
    for box in row:
        if box.kind == "sign" and box.text in signs:
            if box.has_scripts:
                raise Unread("a script on this sign is not read", box)
            marks.append(box)
            parts.append([])
        else:
            parts[-1].append(box)
    return parts, marks


def operands(row: Row, signs: Container[str]) -> tuple[list[Row], Row]:
    """As `split`, where each sign needs something on both sides."""
    parts, marks = split(row, signs)
    for index, mark in enumerate(marks):
        if not (parts[index] and parts[index + 1]):
            raise Unread("a value is missing beside this sign", mark)
    return parts, marks


def within(row: Row) -> Iterator[Box]:
    """Every box, at any depth."""
    pending = row[::-1]
    while pending:
        yield (box := pending.pop())
        pending += [part for inner in (*box.rows, box.sub or [], box.sup or []) for part in inner]


def label(row: Row | None) -> str:
    """The texts of a short row such as a script, run together."""
    return "".join("?" if box.rows or box.has_scripts else box.text for box in row or [])

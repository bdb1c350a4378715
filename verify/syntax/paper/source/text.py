"""The text of a paper, which knows the place in the author's files that each character comes from."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from verify.errors import InputError

# Of all files together, each as often as it is read.
MOST_BYTES = 10_000_000


@dataclass(frozen=True)
class Place:
    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


@dataclass(frozen=True)
class Problem:
    """Bad input, which costs only the statement that it is in."""

    place: Place
    message: str

    def __str__(self) -> str:
        return f"{self.place}: {self.message}"


class TooLarge(InputError):
    pass


@dataclass(frozen=True, eq=False)
class File:
    name: str
    text: str
    # What the author wrote, if `text` was made of it.
    original: str = ""

    @classmethod
    def read(cls, path: Path, name: str, most_bytes: int = MOST_BYTES) -> File:
        try:
            if not path.is_file():
                raise InputError(f"{name} is no file" if path.exists() else f"{name} does not exist")
            if path.stat().st_size > most_bytes:
                raise TooLarge(f"with {name}, the paper is larger than the limit of {MOST_BYTES // 10**6} MB")
            text = path.read_text(encoding="utf-8-sig")
        except UnicodeError:
            raise InputError(f"{name} is not in UTF-8: save it in that encoding") from None
        except OSError as error:
            raise InputError(f"{name} cannot be read: {error.strerror}") from None
        if "\0" in text:
            raise InputError(f"{name} is not text in UTF-8: save it in that encoding")
        return cls(name, text)

    @cached_property
    def _line_ends(self) -> list[int]:
        return [found.start() for found in re.finditer("\n", self.text)]

    def place(self, offset: int) -> Place:
        return Place(self.name, bisect_left(self._line_ends, offset) + 1)


class Token(NamedTuple):
    text: str
    file: File
    offset: int
    # How many macros lie between it and the file. If any, `offset` is that of the outermost call.
    depth: int = 0
    # Whether it keeps the meaning that LaTeX gives it, as after \let.
    is_frozen: bool = False


@dataclass(frozen=True)
class Theorem:
    """What \\newtheorem says of an environment."""

    title: str
    # Empty if it has no number.
    counter: str = ""
    style: str = "plain"
    # Whether its title and label are arguments, as with tcolorbox.
    has_arguments: bool = False


@dataclass
class Text:
    """Without comments, and with macros and included files written out."""

    string: str = ""
    # Each token, and where it starts in `string`.
    tokens: list[Token] = field(default_factory=list)
    starts: list[int] = field(default_factory=list)
    # These two are in order, each entry with its position in `string`.
    problems: list[tuple[int, Problem]] = field(default_factory=list)
    directives: list[tuple[int, Place, str]] = field(default_factory=list)
    # Where a file is missing from.
    gaps: list[tuple[int, Problem]] = field(default_factory=list)
    theorems: dict[str, Theorem] = field(default_factory=dict)
    # For a counter, the one that resets it.
    within: dict[str, str] = field(default_factory=dict)
    is_markdown: bool = False
    # Writes out the paper's macros in a text of the reviewer's.
    expand: Callable[[str], str] = str

    def _origin(self, position: int) -> tuple[File, int]:
        index = max(bisect_right(self.starts, position) - 1, 0)
        token = self.tokens[index]
        return token.file, token.offset + (0 if token.depth else position - self.starts[index])

    def place(self, position: int) -> Place:
        file, offset = self._origin(position)
        return file.place(offset)

    def as_written(self, start: int, end: int) -> str:
        """The author's own text, with macros and comments, if the stretch lies in one file."""
        (file, first), (other, last) = self._origin(start), self._origin(end)
        is_whole = not self.tokens[bisect_right(self.starts, end) - 1].depth
        own = (
            (file.original or file.text)[first:last]
            if file is other and first < last and is_whole
            else self.string[start:end]
        )
        return "\n".join(line.strip() for line in own.strip().splitlines())

    def problems_in(self, start: int, end: int) -> list[Problem]:
        first, last = (bisect_left(self.problems, at, key=lambda entry: entry[0]) for at in (start, end + 1))
        return [problem for _, problem in self.problems[first:last]]

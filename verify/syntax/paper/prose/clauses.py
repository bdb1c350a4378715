"""The parts of a sentence: hypotheses, conclusions, and the words that are left over."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from verify.syntax.paper.prose import vocabulary as known
from verify.syntax.paper.prose.descriptions import Description
from verify.syntax.paper.prose.displays import Piece, stems_of
from verify.syntax.paper.prose.names import Subject, stems_in, subjects_of

# The mode of what is no hypothesis.
ASSERT = "assert"


@dataclass(frozen=True)
class Clause:
    """A hypothesis: a formula, or what some names are."""

    # A key of `vocabulary.OPENINGS`.
    mode: str
    formulas: tuple[Piece, ...]
    description: Description | None = None
    # Whether it follows "such that" or "with".
    is_restriction: bool = False
    # Whether it is part of a hypothesis with a quantifier of its own: "suppose that f(x) > 0 for all x".
    is_inner: bool = False
    # Whether only a comma or a space puts it after a conclusion.
    is_appended: bool = False
    # Whether "let" or "for all" opens it, and so sets aside what was said of its names nearby.
    is_emphatic: bool = False

    @property
    def binds(self) -> bool:
        """Whether it brings in its subjects anew."""
        return self.mode in ("let", "for", "where") and not self.is_restriction

    @property
    def subjects(self) -> list[Subject]:
        return [own for formula in self.formulas for own in subjects_of(formula.text)]

    @property
    def stems(self) -> frozenset[str]:
        texts = [own.text for own in self.formulas] + [
            *(self.description.tails.values() if self.description else ())
        ]
        return frozenset().union(*map(stems_in, texts))


@dataclass(frozen=True)
class Shape:
    """What is said of a function, as in "is strictly convex in x on (0, 1)"."""

    name: str
    is_strict: bool
    variable: str
    range: str


@dataclass
class Conclusion:
    formula: Piece
    shape: Shape | None = None
    # The clauses after it that belong to it, and those that may.
    clauses: list[Clause] = field(default_factory=list)
    possible: list[Clause] = field(default_factory=list)
    # Whether more than an "and" parts it from the one before.
    is_apart: bool = False
    # Whether it may as well be a condition of that one.
    may_be_condition: bool = False


@dataclass
class Leftover:
    pieces: list[Piece]
    codes: list[str]
    mode: str

    @property
    def is_title(self) -> bool:
        """Whether it only gives a name, as "is the condition number" does."""
        return bool(known.TITLE.fullmatch(self.code)) and not {*self.codes} & (known.BOUNDING | known.SIGNED)

    @property
    def code(self) -> str:
        return "".join(f"{code} " for code in self.codes)


@dataclass
class Sentence:
    pieces: Sequence[Piece]
    codes: list[str]
    clauses: list[Clause] = field(default_factory=list)
    conclusions: list[Conclusion] = field(default_factory=list)
    leftovers: list[Leftover] = field(default_factory=list)
    # The mode of its first clause, and that in which the items of a list after it start.
    opening: str = ASSERT
    closing: str = ASSERT
    # Whether it goes on under the conditions of the sentence before.
    is_consequence: bool = False

    @property
    def code(self) -> str:
        return "".join(f"{code} " for code in self.codes)

    @property
    def stems(self) -> frozenset[str]:
        return stems_of(self.pieces)

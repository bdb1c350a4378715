"""Counts the cases of one kind, and the range of each variable over them, in constant memory."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import compress

from flint import arb, fmpq

from verify.kernel.evidence import Counts, Reach
from verify.kernel.judge import BROKEN, DISCARDED, TIE, TRIVIAL, UNDECIDED, UNDEFINED, Outcome
from verify.kernel.numbers.digits import exact_text, to_digits

_LONGEST_END = 30


class Ranges:
    def __init__(self) -> None:
        self.ends: dict[str, tuple[fmpq, fmpq]] = {}

    def include(self, name: str, values: Iterable[fmpq]) -> None:
        if seen := [*values, *self.ends.get(name, ())]:
            # Floats compare far faster than rationals, and leave only a few to compare exactly.
            rough = list(map(float, map(arb, seen)))
            least, greatest = (compress(seen, map(end.__eq__, rough)) for end in (min(rough), max(rough)))
            self.ends[name] = min(least), max(greatest)

    def text(self, name: str) -> tuple[str, str] | None:
        if name not in self.ends:
            return None
        least, greatest = self.ends[name]
        return _short(least, upward=True), _short(greatest, upward=False)


def _short(x: fmpq, *, upward: bool) -> str:
    """Rounded inward where it is long, so that a range never claims more than was seen."""
    if len(text := exact_text(x)) <= _LONGEST_END:
        return text
    return exact_text(to_digits(x, 17, upward=upward))


class Tally:
    def __init__(self, *, by_algebra: bool = True) -> None:
        # Whether its undecided cases are worth exact algebra, which those that are not counted are not.
        self.wants_algebra = by_algebra
        self.counts = Counts()
        self.decided, self.undecided = Ranges(), Ranges()
        self.agreement: list[int] = []
        self.why_undecided = ""
        # How often exact algebra did, and did not, decide a case that balls could not.
        self.by_algebra = {True: 0, False: 0}

    def add(self, outcome: Outcome, names: Sequence[str], points: Sequence[Sequence[fmpq]]) -> None:
        """Count `points`, whose entries belong to the variables `names`."""
        counts, number = self.counts, len(points)
        if outcome is DISCARDED:
            counts.discarded += number
        elif outcome is TRIVIAL:
            counts.trivial += number
        else:
            if outcome in (UNDECIDED, UNDEFINED):
                counts.undecided += number
                ranges = self.undecided
            else:
                counts.decided += number
                counts.ties += number * (outcome is TIE)
                counts.broken += number * (outcome is BROKEN)
                ranges = self.decided
            for name, column in zip(names, zip(*points, strict=True), strict=False):
                ranges.include(name, column)

    def note_agreement(self, *bits: int) -> None:
        if seen := [*bits, *self.agreement]:
            self.agreement = [min(seen), max(seen)]

    def merge(self, other: Tally) -> None:
        for name, number in vars(other.counts).items():
            setattr(self.counts, name, getattr(self.counts, name) + number)
        for mine, theirs in ((self.decided, other.decided), (self.undecided, other.undecided)):
            for name, ends in theirs.ends.items():
                mine.include(name, ends)
        self.note_agreement(*other.agreement)

    @property
    def reach(self) -> dict[str, Reach]:
        names = {**self.decided.ends, **self.undecided.ends}
        return {name: Reach(self.decided.text(name), self.undecided.text(name)) for name in names}

"""What a baseline keeps of an audit's inputs: how right the function was at each, and whether it still is."""

from __future__ import annotations

import heapq
import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import cycle
from typing import Any

from verify.audit.judging import MOST_ULPS, NON_FINITE, Case, Judge, Skipped
from verify.audit.search.passes import Pass, Stage
from verify.audit.truth.layout import Floats
from verify.errors import InputError
from verify.report.plain_text import assignments

_MOST_NUMBERS = 30_000
# Machines differ in their last bits, so an error may grow by so many doublings before it counts as worse.
_LEEWAY = 4
_NEIGHBOURS = 8
# Moving all entries alike keeps their ratios, and changes every rounding.
_SHIFTS = ((3.1e-5,), (-4.7e-5,), (7.3e-5,))


@dataclass(frozen=True)
class Grade:
    # Whether the error was within the allowance.
    is_right: bool
    log2_ulps: int

    def is_missed_by(self, case: Case, bits: int) -> bool:
        """Where half of the digits were noise already, the noise may grow until it is a fault of its own."""
        if case.is_gross and (self.is_right or (case.kind == NON_FINITE and 2**self.log2_ulps < MOST_ULPS)):
            return True
        is_noise = self.log2_ulps >= (bits - 1 if case.is_gross else bits // 2)
        return not is_noise and case.ulps > 2 ** (self.log2_ulps + _LEEWAY)


@dataclass(frozen=True)
class Decline:
    """An input at which the function is worse than was accepted."""

    judge: Judge
    case: Case
    grade: Grade

    @property
    def is_new_fault(self) -> bool:
        return self.grade.is_right and self.case.is_gross

    def __str__(self) -> str:
        place = assignments(self.judge.reference.layout.texts(self.case.floats))
        now = f"2^{math.ceil(math.log2(max(self.case.ulps, 1)))} ulps"
        return f"at {place} the error grew from 2^{self.grade.log2_ulps} to {now}"


def _outcomes(passes: Sequence[Pass], stages: Sequence[Stage]) -> dict[Judge, dict[Floats, Case | Skipped]]:
    outcomes: dict[Judge, dict[Floats, Case | Skipped]] = defaultdict(dict)
    for found in (found for found in passes if found.stage in stages):
        outcomes[found.judge] |= found.outcomes
    return outcomes


def _grade(judge: Judge, case: Case) -> Grade:
    """Some neighbours count too, as rounding errors may cancel by a luck that another machine lacks."""
    layout, cases = judge.reference.layout, [case]
    for shares in (
        () if case.kind == NON_FINITE else (*_SHIFTS, (6 * layout.format.unit, -6 * layout.format.unit))
    ):
        moved = [x * (1 + share) for x, share in zip(case.floats, cycle(shares))]
        if (
            (floats := layout.settled(moved))
            and floats != case.floats
            and isinstance(found := judge(floats), Case)
        ):
            cases.append(found)
    ulps = max(1, case.ulps, *(found.ulps for found in cases if found.kind != NON_FINITE))
    return Grade(not any(found.is_gross for found in cases), math.ceil(math.log2(ulps)))


def graded_inputs(passes: Sequence[Pass]) -> list[dict[str, Any]]:
    """The inputs that do not depend on the seed, in groups of one grade."""
    outcomes, groups = _outcomes(passes, (Stage.FIXED, Stage.CELLS, Stage.AIMED)), defaultdict(list)
    for judge, found in outcomes.items():
        layout, cases = judge.reference.layout, [case for case in found.values() if isinstance(case, Case)]
        for case in cases[:: len(cases) * len(layout.names) * len(outcomes) // _MOST_NUMBERS + 1]:
            grade = _grade(judge, case)
            text = " ".join(map(layout.format.text, case.floats))
            groups[judge.reference.label, grade.is_right, grade.log2_ulps].append(text)
    return [
        {"of": of, "right": right, "log2_ulps": ulps, "at": at}
        for (of, right, ulps), at in sorted(groups.items())
    ]


def _grades(judge: Judge, stored: Sequence[Mapping[str, Any]]) -> dict[Floats, Grade]:
    layout, grades = judge.reference.layout, {}
    for group in (group for group in stored if group["of"] == judge.reference.label):
        for text in group["at"]:
            try:
                floats = tuple(layout.format.rounded(float(word)) for word in text.split())
            except ValueError:
                floats = ()
            if len(floats) != len(layout.names) or layout.settled(floats) is None:
                raise InputError(f"the baseline is damaged: {text!r:.60} is no input of this audit")
            grades[floats] = Grade(group["right"], group["log2_ulps"])
    return grades


def _nearest(floats: Floats, grades: Mapping[Floats, Grade]) -> list[Grade]:
    """On a scale that is logarithmic in the size of each entry."""

    def distance(other: Floats) -> float:
        pairs = zip(floats, other, strict=True)
        return sum(abs(math.log(abs(a)) - math.log(abs(b))) if a * b > 0 else 1e4 for a, b in pairs if a != b)

    return [grades[other] for other in heapq.nsmallest(_NEIGHBOURS, grades, key=distance)]


def declines(passes: Sequence[Pass], stored: Sequence[Mapping[str, Any]]) -> Iterator[Decline]:
    """The stored inputs that got worse.

    A new branch may be too narrow to hold any. The constants of the code lead to it, and the stored
    inputs around it stand in.
    """
    between = _outcomes(passes, [Stage.CELLS])
    for judge, found in _outcomes(passes, (Stage.FIXED, Stage.CELLS, Stage.AIMED)).items():
        grades = _grades(judge, stored)
        for floats, grade in grades.items():
            case = found.get(floats) or judge(floats)
            if isinstance(case, Case) and grade.is_missed_by(case, judge.reference.format.bits):
                yield Decline(judge, case, grade)
        new = [
            c
            for c in between[judge].values()
            if isinstance(c, Case) and c.is_gross and c.floats not in grades
        ]
        for case in new[:: len(new) // 40 + 1] if grades else ():
            around = _nearest(case.floats, grades)
            if all(grade.is_right for grade in around):
                yield Decline(judge, case, max(around, key=lambda grade: grade.log2_ulps))
